//! Trees and games.

use crate::case::Case;
use crate::contender::Contender;
use crate::{endgame, middle_games};

const PLAIN: &str = "connect4.game";
const TUNED: &str = "examples/connect4_tuned.game";
const WHITEBOARD: &str = "benches/programs/whiteboard/connect4.game";
const CHESS: &str = "examples/chess.game";
const ENDGAME: &str = "let table = tablebase(endgame); print((table.states, table.wins, table.longest))";
const ENDGAME_STATES: u64 = 402_676;
const MIDDLE_GAMES: usize = 24;
const MIDDLE_GAME_STONES: usize = 10;

pub fn cases() -> Vec<Case> {
    let hex = || Contender::eval("solve(hex(5)).value", "hex.game");
    let breakthrough = || Contender::eval("solve(breakthrough(5, 5)).value", "breakthrough.game");
    let six_by_six = || Contender::eval("solve(connect4(6, 6)).value", TUNED);
    let pig = || Contender::eval("round(10_000 * solve(pig).value)", "examples/pig.game");
    let six_by_five =
        |settings: &str| Contender::eval(format!("solve(connect4(6, 5), tuned({settings})).value"), TUNED);
    let within_ten_million = "let r = solve(connect4(6, 5)); assert r.value == 0 and r.nodes <= 10_000_000; r.nodes";
    vec![
        Case::new("hex 5x5, no hints", hex()).expect("1").against_release(hex(), 0.25),
        Case::new("breakthrough 5x5, no hints", breakthrough()).expect("-1").against_release(breakthrough(), 0.25),
        Case::new("connect4 6x6, tuned rules", six_by_six()).expect("-1").against_release(six_by_six(), 0.5),
        Case::new("connect4 6x6, tuned rules, two threads", six_by_six().threads(2))
            .expect("-1")
            .against("one thread", six_by_six())
            .at_most(0.67),
        Case::new("connect4 7x6 middle games, tuned rules", middle_games()).against_release(middle_games(), 0.5),
        Case::new("connect4 7x6 middle games, tuned rules, two threads", middle_games().threads(2))
            .against("one thread", middle_games())
            .at_most(0.67),
        Case::new("connect4 6x5, whiteboard rules", Contender::eval("solve(connect4(6, 5)).value", WHITEBOARD))
            .expect("0")
            .against("tuned rules", six_by_five(""))
            .at_most(3.0),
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
        Case::new("pig to 100, retrograde", pig()).expect("5306").against_release(pig(), 0.2).memory_under(200),
        Case::new("king and rook against king, tablebase", Contender::eval(ENDGAME, "endgame.game"))
            .expect("(402676, 376820, 32)")
            .against("hand-written Rust", Contender::rust(|| format!("{:?}", endgame::solve())))
            .at_most(4.0)
            .against("a table of one state", Contender::eval("tablebase(at(endgame, prey: 9)).states", "endgame.game"))
            .answers_may_differ()
            .bytes_a_state(ENDGAME_STATES - 1, 40),
    ]
}

/// It prints each position's value.
fn middle_games() -> Contender {
    let positions = middle_games::positions(MIDDLE_GAMES, MIDDLE_GAME_STONES);
    let stones: Vec<(u64, u64)> = positions.iter().map(|position| (position.mine, position.taken)).collect();
    Contender::eval(format!("print([solve(at(connect4, mine: m, taken: t)).value for (m, t) in {stones:?}])"), TUNED)
}

fn plain_six_by_five(settings: &str) -> Contender {
    Contender::eval(format!("solve(connect4(6, 5), tuned({settings})).value"), PLAIN)
}
