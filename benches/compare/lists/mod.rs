//! Rules written with lists, as one would first write them.

mod othello;
mod tictactoe;

use crate::case::Case;
use crate::contender::Contender;

const TICTACTOE_SEARCHES: u64 = 100;
const OTHELLO_DEPTH: u32 = 9;

pub fn cases() -> Vec<Case> {
    let tictactoe = format!("sum(solve(tictactoe, minimax).nodes for _ in 1..{TICTACTOE_SEARCHES})");
    let by_hand = || (0..TICTACTOE_SEARCHES).map(|_| tictactoe::nodes()).sum::<u64>().to_string();
    let othello = format!("let r = solve(othello, minimax(depth: {OTHELLO_DEPTH})); (r.value, r.nodes)");
    let chess = || Contender::eval("perft(chess, 4)", "examples/chess.game");
    vec![
        Case::new(
            format!("tic-tac-toe on a list, {TICTACTOE_SEARCHES} whole trees"),
            Contender::eval(tictactoe, "tictactoe_lists.game"),
        )
        .against("hand-written Rust on an array", Contender::rust(by_hand))
        .at_most(3.0)
        .expect((549_946 * TICTACTOE_SEARCHES).to_string()),
        Case::new(
            format!("Othello on lists, minimax to depth {OTHELLO_DEPTH}"),
            Contender::eval(othello, "othello_lists.game"),
        )
        .against("hand-written Rust on an array", Contender::rust(|| othello::on_array(OTHELLO_DEPTH)))
        .at_most(3.0)
        .against("hand-written Rust on bitboards", Contender::rust(|| othello::on_bitboards(OTHELLO_DEPTH))),
        Case::new("chess on lists of rays, perft 4", chess())
            .against("nimply's interpreter", chess().arguments(["--backend", "interpreter"]))
            .at_most(1.0 / 3.0)
            .expect("197281"),
    ]
}
