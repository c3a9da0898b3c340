//! Trees and games.

use crate::case::Case;
use crate::contender::Contender;
use crate::endgame;

const PLAIN: &str = "connect4.game";
const TUNED: &str = "examples/connect4_tuned.game";
const CHESS: &str = "examples/chess.game";
const ENDGAME: &str = "let table = tablebase(endgame); print((table.states, table.wins, table.longest))";

pub fn cases() -> Vec<Case> {
    let six_by_five =
        |settings: &str| Contender::eval(format!("solve(connect4(6, 5), tuned({settings})).value"), TUNED);
    let within_ten_million = "let r = solve(connect4(6, 5)); assert r.value == 0 and r.nodes <= 10_000_000; r.nodes";
    vec![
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
            .expect("5306")
            .memory_under(200),
        Case::new("king and rook against king, tablebase", Contender::eval(ENDGAME, "endgame.game"))
            .expect("(402676, 376820, 32)")
            .against("hand-written Rust", Contender::rust(|| format!("{:?}", endgame::solve())))
            .at_most(4.0),
    ]
}

fn plain_six_by_five(settings: &str) -> Contender {
    Contender::eval(format!("solve(connect4(6, 5), tuned({settings})).value"), PLAIN)
}
