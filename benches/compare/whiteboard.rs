//! Board games as they are first written, each beside a specialist's C that visits the same nodes.

use crate::case::Case;
use crate::contender::Contender;

/// The C file that holds the first four games, and takes a game's name before the depth.
const FIRST_FOUR: &str = "specialists";
const PATIENCE_SECONDS: u64 = 30;
const OTHERS_TARGET: f64 = 10.0;

struct Game {
    /// The name of the model, and of its program in `benches/programs/whiteboard`.
    name: &'static str,
    depth: u32,
    specialist: &'static str,
    target: f64,
    /// Each has a program `NAME_SPELLING.game`.
    spellings: &'static [&'static str],
}

const fn other(name: &'static str, depth: u32) -> Game {
    Game { name, depth, specialist: name, target: OTHERS_TARGET, spellings: &[] }
}

const CONNECT4: Game = Game {
    name: "connect4",
    depth: 9,
    specialist: FIRST_FOUR,
    target: 5.0,
    spellings: &["last_move", "loops", "sets"],
};

const GAMES: &[Game] = &[
    CONNECT4,
    Game { name: "gomoku", depth: 3, specialist: FIRST_FOUR, target: 5.0, spellings: &["loops", "sets", "slices"] },
    Game {
        name: "breakthrough",
        depth: 6,
        specialist: FIRST_FOUR,
        target: 5.0,
        spellings: &["flat", "players", "rows"],
    },
    Game { name: "othello", depth: 10, specialist: FIRST_FOUR, target: 8.0, spellings: &["loops", "rays", "sets"] },
    other("amazons", 2),
    other("ataxx", 6),
    other("clobber", 5),
    other("domineering", 5),
    other("hex", 4),
    other("isolation", 3),
    other("knightthrough", 5),
    other("konane", 8),
    other("pente", 4),
    other("y", 5),
];

/// No pass was written or tuned with these in view. Their ratios say what to expect of a new program, for as long as
/// that stays so.
const KEPT_ASIDE: &[&str] =
    &["breakthrough_rows", "connect4_sets", "othello_rays", "isolation", "knightthrough", "pente", "y"];

pub fn cases() -> Vec<Case> {
    let on_whiteboard = |game, program: &str, target| {
        case(game, program, &format!("benches/programs/whiteboard/{program}.game"), target)
    };
    let mut cases = vec![case(&CONNECT4, "connect4 on bitboards", "connect4.game", 1.5)];
    for game in GAMES {
        cases.push(on_whiteboard(game, game.name, game.target));
        let programs = game.spellings.iter().map(|spelling| format!("{}_{spelling}", game.name));
        cases.extend(programs.map(|program| on_whiteboard(game, &program, OTHERS_TARGET)));
    }
    cases
}

fn case(&Game { name, depth, specialist, .. }: &Game, title: &str, file: &str, target: f64) -> Case {
    let search = format!("let r = solve({name}, minimax(depth: {depth})); print(r.value, r.nodes)");
    let in_c = Contender::c(specialist).arguments((specialist == FIRST_FOUR).then_some(name)).arguments([depth]);
    let remark = if KEPT_ASIDE.contains(&title) { " (kept aside)" } else { "" };
    Case::new(format!("{title}, depth {depth}{remark}"), Contender::eval(search, file))
        .against("a specialist's C", in_c)
        .at_most(target)
        .memory_under(50)
        .stop_after(PATIENCE_SECONDS)
}
