//! Rules written with lists, as one would first write them.

use crate::case::Case;
use crate::contender::Contender;

const TICTACTOE_SEARCHES: u64 = 100;

pub fn cases() -> Vec<Case> {
    let tictactoe = format!("sum(solve(tictactoe, minimax).nodes for _ in 1..{TICTACTOE_SEARCHES})");
    let by_hand = || (0..TICTACTOE_SEARCHES).map(|_| tictactoe_nodes()).sum::<u64>().to_string();
    let chess = || Contender::eval("perft(chess, 4)", "examples/chess.game");
    vec![
        Case::new(
            format!("tic-tac-toe on a list, {TICTACTOE_SEARCHES} whole trees"),
            Contender::eval(tictactoe, "tictactoe_lists.game"),
        )
        .against("hand-written Rust on an array", Contender::rust(by_hand))
        .at_most(3.0)
        .expect((549_946 * TICTACTOE_SEARCHES).to_string()),
        Case::new("chess on lists of rays, perft 4", chess())
            .against("nimply's interpreter", chess().arguments(["--backend", "interpreter"]))
            .at_most(1.0 / 3.0)
            .expect("197281"),
    ]
}

const LINES: [[usize; 3]; 8] = [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];

/// Plain minimax over the whole tree, with the board in an array that moves are made on and taken back from.
fn tictactoe_nodes() -> u64 {
    let mut nodes = 0;
    std::hint::black_box(negamax(&mut std::hint::black_box([0; 9]), 1, &mut nodes));
    nodes
}

fn negamax(board: &mut [i8; 9], mover: i8, nodes: &mut u64) -> i8 {
    *nodes += 1;
    if LINES.iter().any(|line| line.iter().all(|&cell| board[cell] == -mover)) {
        return -1;
    }
    let mut best = None;
    for cell in 0..9 {
        if board[cell] == 0 {
            board[cell] = mover;
            best = best.max(Some(-negamax(board, -mover, nodes)));
            board[cell] = 0;
        }
    }
    best.unwrap_or(0)
}
