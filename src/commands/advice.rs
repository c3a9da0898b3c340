//! What to try when a command runs out of time or memory.

use crate::limits::Advice;
use crate::value::{ModelKind, Value};

const GAME_SEARCH: Advice = Advice {
    time: "give the search a `depth` or a `time`, as in `solve(g, tuned(time: 10))`, for its best answer so far",
    memory: "give the search a `depth`, or use `tuned`, whose table has a fixed size",
};
const GAME_WALK: Advice = Advice::for_both("this visits every state or line of the game: try a smaller game or depth");
const OPTIMISER: Advice = Advice {
    time: "give the search a `budget` or a `time`, as in `solve(p, annealing(time: 10))`, for the best that it finds",
    memory: "give the search a smaller `population`, `width` or `budget`, or try a smaller problem",
};
const RACE: Advice = Advice::for_both("give the race fewer `runs` or a smaller `budget`");
const PROBLEM_WALK: Advice = Advice::for_both("this visits every state that it counts: try a smaller problem");
const PROOF: Advice = Advice::for_both("give it a smaller `limit` on the states that it visits, or try a smaller case");
const HEAPS: Advice = Advice::for_both("ask for fewer heaps, or give `period` a smaller `limit`");
pub(super) const POSITIONS: Advice =
    Advice::for_both("this follows every line of play: try a smaller Position, or write it as a sum of its parts");
const PICTURE: Advice = Advice::for_both("draw something smaller, or give a tree a smaller `depth`");
const FILE: Advice = Advice::for_both("read a smaller file");
const PLAY: Advice = Advice::for_both("the limit covers the whole of `play`: give the engine less `time`");

/// For time that ran out in one of many brief calls.
pub(super) const REPEATED: &str =
    "the time went in many calls of this: make the loop around it shorter, or each case smaller";

/// The advice for the command of this name, whose first argument is `subject`.
pub(super) fn for_command(name: &str, subject: Option<&Value>) -> Advice {
    let kind = match subject {
        Some(Value::Model(model)) => Some(model.ty.kind),
        Some(Value::Tree(_)) => Some(ModelKind::Game),
        _ => None,
    };
    match (name, kind, subject) {
        ("draw", ..) => PICTURE,
        ("play", ..) => PLAY,
        ("race", ..) => RACE,
        ("solve", Some(ModelKind::Game), _) => GAME_SEARCH,
        ("solve", Some(ModelKind::Problem), _) => OPTIMISER,
        (_, Some(ModelKind::Game), _) => GAME_WALK,
        (_, Some(ModelKind::Problem), _) => PROBLEM_WALK,
        ("solve" | "prove" | "census", ..) => PROOF,
        (.., Some(Value::RuleSet(_))) => HEAPS,
        (.., Some(Value::Position(_))) => POSITIONS,
        (.., Some(Value::String(_))) => FILE,
        _ => Advice::ANY,
    }
}
