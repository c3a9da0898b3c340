//! Trees and games.

use crate::case::Case;
use crate::contender::Contender;

const PLAIN: &str = "connect4.game";
const TUNED: &str = "examples/connect4_tuned.game";
const CHESS: &str = "examples/chess.game";

pub fn cases() -> Vec<Case> {
    let six_by_five =
        |settings: &str| Contender::eval(format!("solve(connect4(6, 5), tuned({settings})).value"), TUNED);
    let within_ten_million = "let r = solve(connect4(6, 5)); assert r.value == 0 and r.nodes <= 10_000_000; r.nodes";
    vec![
        Case::new("connect4, minimax to depth 9", Contender::eval("solve(connect4, minimax(depth: 9)).nodes", PLAIN))
            .expect("46028599")
            .against("hand-written Rust", Contender::rust(|| minimax_nodes(9).to_string()))
            .at_most(2.5)
            .memory_under(50),
        Case::new("connect4 5x5, plain rules", Contender::eval("solve(connect4(5, 5)).value", PLAIN))
            .expect("0")
            .against("the minimax crate", Contender::peer("minimax_connect4").arguments([5, 5]))
            .at_most(0.5),
        Case::new("connect4 6x5, tuned rules, nodes", Contender::eval(within_ten_million, TUNED)),
        Case::new("connect4 6x5, tuned rules, two threads", six_by_five("").threads(2))
            .expect("0")
            .against("one thread", six_by_five(""))
            .at_most(1.0 / 1.4),
        Case::new("connect4 6x5, plain rules, two threads", plain_six_by_five("").threads(2))
            .expect("0")
            .against("one thread", plain_six_by_five(""))
            .at_most(1.0 / 1.4),
        Case::new("connect4 6x5, plain rules, 32 MB table", plain_six_by_five("table_mb: 32"))
            .expect("0")
            .memory_under(32 + 50),
        Case::new("chess, perft 5", Contender::eval("perft(chess, 5)", CHESS)).expect("4865609"),
        Case::new("chess, perft 4 of Kiwipete", Contender::eval("perft(chess(KIWIPETE), 4)", CHESS)).expect("4085603"),
        Case::new("othello, perft 9", Contender::eval("perft(othello, 9)", "examples/othello.game")).expect("3005288"),
        Case::new("pig to 100, retrograde", Contender::eval("round(10_000 * solve(pig).value)", "examples/pig.game"))
            .expect("5306"),
    ]
}

fn plain_six_by_five(settings: &str) -> Contender {
    Contender::eval(format!("solve(connect4(6, 5), tuned({settings})).value"), PLAIN)
}

const WIDTH: u64 = 7;
const HEIGHT: u64 = 6;

/// The nodes of a minimax search of Connect Four, with the size of the board known to the compiler.
fn minimax_nodes(depth: u32) -> u64 {
    let mut nodes = 1;
    std::hint::black_box(minimax(0, 0, std::hint::black_box(depth), &mut nodes));
    nodes
}

/// The value for the player to move, whose stones are `mine`.
fn minimax(mine: u64, taken: u64, depth: u32, nodes: &mut u64) -> i32 {
    let mut best = None;
    for column in (0..WIDTH).filter(|column| taken >> (column * (HEIGHT + 1) + HEIGHT - 1) & 1 == 0) {
        let after = taken | (taken + (1 << (column * (HEIGHT + 1))));
        let theirs = mine ^ taken;
        *nodes += 1;
        let value = match depth {
            _ if has_four(theirs ^ after) => 1,
            1 => 0,
            _ => -minimax(theirs, after, depth - 1, nodes),
        };
        best = best.max(Some(value));
    }
    best.unwrap_or(0)
}

fn has_four(stones: u64) -> bool {
    [1, HEIGHT, HEIGHT + 1, HEIGHT + 2].into_iter().any(|step| {
        let pairs = stones & (stones >> step);
        pairs & (pairs >> (2 * step)) != 0
    })
}
