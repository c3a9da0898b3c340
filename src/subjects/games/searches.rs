//! The searches for games and trees, their settings, and the plan that a search stands for.

use std::time::Duration;

use crate::base::Fallible;
use crate::command::Context;
use crate::engine::games::{Ordering, Plan, Pruning, Reach, Sampling, Switches, Tuning};
use crate::language::value::{Family, ORDERING, SEED, Search, SearchKind, Setting, SettingKind, Value};

const DEFAULT_PLAYOUTS: u64 = 10_000;
const MAX_TABLE_MB: i64 = 1 << 24;

const DEPTH: Setting = Setting {
    name: "depth",
    kind: SettingKind::Int(0, i64::MAX),
    doc: "How many moves to look ahead before taking `evaluate`; by default, to the end of the game.",
};
const TRACE: Setting = switch("trace", "Print the search step by step.");
const QUIESCENCE: Setting =
    switch("quiescence", "Past the depth limit, follow `noisy` moves, and every move of a `forced` state.");

const fn switch(name: &'static str, doc: &'static str) -> Setting {
    Setting { name, kind: SettingKind::Bool, doc }
}

pub const SEARCHES: &[&SearchKind] = &[
    &SearchKind {
        name: "minimax",
        family: Family::Games,
        doc: "The plain recursion over the whole tree: expectiminimax at chance nodes, and max-n for `utility(p)`.",
        example: "tree lesson = [[3, 5], [2, 9]]\nsolve(lesson, minimax(trace: true))",
        settings: &[DEPTH, TRACE],
    },
    &SearchKind {
        name: "alphabeta",
        family: Family::Games,
        doc: "Alpha-beta as on paper: written order, fail-soft, and no refinement that is not switched on.",
        example: "tree lesson = [[3, 5], [2, 9]]\nsolve(lesson, alphabeta(trace: true))",
        settings: &[
            DEPTH,
            TRACE,
            switch("prune_ties", "Cut when a value reaches the far end of the window; `false` cuts only past it."),
            Setting {
                name: "ordering",
                kind: SettingKind::Choice(&ORDERING),
                doc: "The order in which moves are tried; by default `Written`.",
            },
            switch("table", "Remember the states that have been searched."),
            switch("deepening", "Search to depth 1, 2, 3 and so on, trying first what was best before."),
            switch("killer", "Try first the moves that last caused a cut at the same level."),
            switch("history", "Try first the moves that have caused most cuts anywhere."),
            QUIESCENCE,
            SEED.setting,
        ],
    },
    &SearchKind {
        name: "tuned",
        family: Family::Games,
        doc: "The value that `minimax` gives, as fast as possible: null windows, a table, `key` and `bounds`, learnt \
              move ordering and every core.",
        example: "game pile {\n  state left = 30\n  move take(k in 1..3) when k <= left { left -= k }\n  \
                  utility: if turn == MAX { -1 } else { 1 }\n}\nsolve(pile, tuned(table_mb: 16))",
        settings: &[
            DEPTH,
            QUIESCENCE,
            Setting {
                name: "table_mb",
                kind: SettingKind::Int(1, MAX_TABLE_MB),
                doc: "The most megabytes that the table may grow to; by default 1024.",
            },
        ],
    },
    &SearchKind {
        name: "retrograde",
        family: Family::Games,
        doc: "Solves the whole state graph backwards from its endings, so play may repeat a state. Endless play is \
              worth 0. The winner hurries and the loser holds out.",
        example: "game tug {\n  state knot = 1\n  move pull(d in [-1, 1]) { knot += d }\n  terminal: abs(knot) == 3\n  \
                  utility: sign(knot)\n}\nsolve(tug, retrograde)",
        settings: &[],
    },
    &SearchKind {
        name: "mcts",
        family: Family::Games,
        doc: "Monte Carlo tree search (UCT) with random playouts. It needs no `evaluate`, and proves nothing.",
        example: "tree lesson = [[3, 5], [2, 9]]\nsolve(lesson, mcts(playouts: 1000))",
        settings: &[
            Setting {
                name: "playouts",
                kind: SettingKind::Int(1, i64::MAX),
                doc: "How many games to play out; by default 10,000, or as many as fit in `time`.",
            },
            Setting {
                name: "exploration",
                kind: SettingKind::Float(0.0, 1e9),
                doc: "The weight of doubt against mean result, for results scaled to a span of 1; by default √2.",
            },
            SEED.setting,
        ],
    },
];

/// What to run for `search` on `subject`, a game or a tree. `record` asks for a record down to that depth.
pub fn plan(
    context: &Context,
    subject: &Value,
    search: Option<&Search>,
    record: Option<usize>,
) -> Fallible<(Plan, Reach)> {
    search.map_or(Ok(()), |search| search.kind.check_family(Family::Games))?;
    let setting = |name| search.and_then(|search| search.given(name));
    let is_on = |name| setting(name).is_some_and(Value::as_bool);
    let reach = Reach {
        depth: setting("depth").map(|depth| usize::try_from(depth.as_int()).unwrap_or(usize::MAX)),
        time: setting("time").map(|seconds| Duration::from_secs_f64(seconds.to_float())),
    };
    let list_leaves = matches!(subject, Value::Tree(_));
    let record = record.or(is_on("trace").then_some(usize::MAX));
    let quiescence = is_on("quiescence");
    let seed = context.seed(search) as u64;
    // A table leaves room for the rest of the search, since it only makes that quicker.
    let table_bytes = || match setting("table_mb") {
        Some(megabytes) => {
            (megabytes.as_int() as usize).saturating_mul(1 << 20).min(context.limits.memory_left() / 8 * 7)
        }
        None => Switches::TABLE_BYTES.min(context.limits.memory_left() / 2),
    };
    let tuning =
        || Tuning { quiescence, table_bytes: table_bytes(), threads: context.threads(search), record, list_leaves };
    let recording = Switches { record, list_leaves, ..Switches::default() };
    let plan = match search.map(|search| search.kind.name) {
        None if list_leaves => Plan::AlphaBeta(recording),
        None => Plan::Automatic(tuning()),
        Some("minimax") => Plan::Minimax(recording),
        Some("alphabeta") => Plan::AlphaBeta(Switches {
            pruning: if setting("prune_ties").is_none_or(Value::as_bool) { Pruning::OnTies } else { Pruning::Strict },
            ordering: setting("ordering").map_or(Ordering::Written, ordering),
            table_bytes: is_on("table").then(table_bytes),
            deepening: is_on("deepening"),
            killer: is_on("killer"),
            history: is_on("history"),
            quiescence,
            seed,
            ..recording
        }),
        Some("tuned") => Plan::Tuned(tuning()),
        Some("retrograde") => Plan::Retrograde,
        Some(_) => Plan::MonteCarlo(Sampling {
            playouts: setting("playouts")
                .map_or(reach.time.map_or(DEFAULT_PLAYOUTS, |_| u64::MAX), |count| count.as_int() as u64),
            exploration: setting("exploration").map_or(Sampling::EXPLORATION, Value::to_float),
            seed,
        }),
    };
    Ok((plan, reach))
}

fn ordering(choice: &Value) -> Ordering {
    match choice.variant_name() {
        "Reversed" => Ordering::Reversed,
        "Priority" => Ordering::Priority,
        "BestFirst" => Ordering::BestFirst,
        "WorstFirst" => Ordering::WorstFirst,
        "Shuffled" => Ordering::Shuffled,
        _ => Ordering::Written,
    }
}
