//! The textbook's searches for puzzles, with their settings.

use super::attempt::DEFAULT_STATES;
use super::space::{Space, Traits};
use crate::base::{Fallible, Limits};
use crate::command::{DeclaredSearch, planner};
use crate::engine::Ending;
use crate::engine::puzzles::{Allowance, BestFirst, Cost, Deepening, Order, Outcome, Promises, Record};
use crate::language::value::{Family, Search, SearchKind, Setting, SettingOf};

/// IDA* keeps no states, so only patience limits them.
const DEFAULT_DEEPENING_STATES: u64 = 2_000_000_000;

pub const TRACE: SettingOf<bool> = Setting::switch("trace", "Print each state that is expanded, and the frontier.");
pub const LIMIT: SettingOf<u64> = Setting::count("limit", 1, i64::MAX, "The most states; by default 20,000,000.");
const SETTINGS: &[Setting] = &[TRACE.setting, LIMIT.setting];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    BestFirst(Order),
    Deepening,
}

/// The example that ends with this assertion.
macro_rules! on_a_road {
    ($assertion:literal) => {
        concat!(
            "puzzle road {\n  state km = 0\n  move ride when km <= 2 with cost: 5 => km += 2\n  \
             move walk when km < 4 with cost: 2 => km += 1\n  goal: km == 4\n  heuristic: 2 * (4 - km)\n}\nassert ",
            $assertion
        )
    };
}

const fn search(
    name: &'static str,
    plan: Strategy,
    settings: &'static [Setting],
    doc: &'static str,
    example: &'static str,
) -> DeclaredSearch<Strategy> {
    DeclaredSearch { kind: SearchKind { name, family: Family::Puzzles, doc, example, settings }, plan }
}

static SEARCHES: &[DeclaredSearch<Strategy>] = &[
    search(
        "breadth_first",
        Strategy::BestFirst(Order::BreadthFirst),
        SETTINGS,
        "Expands the shallowest state first, and finds a line with the fewest moves. It tests for a goal as each state \
         is generated.",
        on_a_road!("solve(road, breadth_first).line == [\"ride\", \"ride\"]"),
    ),
    search(
        "depth_first",
        Strategy::BestFirst(Order::DepthFirst),
        SETTINGS,
        "Expands the deepest state first, in written order, and no state twice. It finds any line.",
        on_a_road!("not solve(road, depth_first).optimal"),
    ),
    search(
        "uniform_cost",
        Strategy::BestFirst(Order::UniformCost),
        SETTINGS,
        "Expands first the state with the least cost so far, and finds a cheapest line. It is Dijkstra's algorithm.",
        on_a_road!("solve(road, uniform_cost).cost == 8"),
    ),
    search(
        "greedy",
        Strategy::BestFirst(Order::Greedy),
        SETTINGS,
        "Expands first the state with the least `heuristic`. It finds any line.",
        on_a_road!("solve(road, greedy).cost == 10"),
    ),
    search(
        "astar",
        Strategy::BestFirst(Order::AStar),
        SETTINGS,
        "A*: expands first the state with the least cost so far plus `heuristic`, and finds a cheapest line.",
        on_a_road!("solve(road, astar).cost == 8"),
    ),
    search(
        "ida_star",
        Strategy::Deepening,
        &[TRACE.setting, LIMIT.with_doc("The most states to generate, counting repeats; by default 2,000,000,000.")],
        "IDA*: depth-first searches within a growing bound on the cost so far plus `heuristic`. It finds a cheapest \
         line, and remembers only the line that it is on.",
        on_a_road!("solve(road, ida_star).expanded == 4"),
    ),
];

pub fn kinds() -> Vec<&'static SearchKind> {
    SEARCHES.iter().map(|search| &search.kind).collect()
}

impl Strategy {
    pub fn of(search: &Search) -> Fallible<Strategy> {
        planner(SEARCHES, Family::Puzzles, search)
    }

    /// What the language calls it.
    pub fn name(self) -> &'static str {
        SEARCHES.iter().find(|search| search.plan == self).expect("every strategy is declared").kind.name
    }

    /// What a report calls it.
    pub fn title(self) -> &'static str {
        match self {
            Strategy::BestFirst(Order::BreadthFirst) => "a breadth-first search",
            Strategy::BestFirst(Order::DepthFirst) => "a depth-first search",
            Strategy::BestFirst(Order::UniformCost) => "a uniform-cost search",
            Strategy::BestFirst(Order::Greedy) => "a greedy search",
            Strategy::BestFirst(Order::AStar) => "an A* search",
            Strategy::Deepening => "an IDA* search",
        }
    }

    pub fn default_limit(self) -> u64 {
        if self == Strategy::Deepening { DEFAULT_DEEPENING_STATES } else { DEFAULT_STATES }
    }

    /// Whether it asks for estimates.
    pub fn is_informed(self) -> bool {
        matches!(self, Strategy::BestFirst(Order::Greedy | Order::AStar) | Strategy::Deepening)
    }

    /// Which of a puzzle's promises it reads.
    pub fn reads(self, traits: &Traits) -> Promises {
        let Promises { heuristic, key } = traits.promises;
        Promises { heuristic: heuristic && self.is_informed(), key: key && self != Strategy::Deepening }
    }

    /// Whether the line that it finds is a cheapest one.
    pub fn is_optimal(self, traits: &Traits) -> bool {
        match self {
            Strategy::BestFirst(Order::BreadthFirst) => traits.shared_cost.is_some(),
            Strategy::BestFirst(Order::DepthFirst | Order::Greedy) => false,
            Strategy::BestFirst(Order::UniformCost | Order::AStar) | Strategy::Deepening => true,
        }
    }

    /// Runs the search from the start of `space`, and adds its steps to `record`.
    pub fn run(self, space: &mut Space, allowance: Allowance, record: &mut Record, limits: &Limits) -> Outcome {
        let Strategy::BestFirst(order) = self else { return deepen(space, allowance, record, limits) };
        let mut search = BestFirst::new(order, &space.start, limits);
        std::mem::swap(record, &mut search.record);
        let mut outcome = search.run(space, allowance);
        if let (Order::BreadthFirst, Some(price)) = (order, &space.traits.shared_cost) {
            outcome.bound = search.bound_by_depth(price).unwrap_or(Cost::ZERO);
        }
        *record = search.record;
        outcome
    }
}

/// IDA* sees that there is no solution only by trying every line. So a graph search follows it at a small share of its
/// pace, and ends it if it runs out of states.
fn deepen(space: &mut Space, allowance: Allowance, record: &mut Record, limits: &Limits) -> Outcome {
    const FIRST_PAUSE: u64 = 1 << 18;
    const STATES_PER_KEPT: u64 = 64;
    const MOST_KEPT: u64 = 1 << 20;
    let mut search = Deepening::new(&space.start, limits);
    std::mem::swap(record, &mut search.record);
    // It has no use for a key, which has not been tested.
    let mut plain = space.fork(None, limits);
    plain.traits.promises = Promises::default();
    let mut follower = Some(BestFirst::new(Order::BreadthFirst, &space.start, limits));
    let mut pause = FIRST_PAUSE;
    let outcome = loop {
        let outcome = search.run(space, Allowance { states: pause.min(allowance.states), ..allowance });
        if outcome.ending != Ok(Ending::Budget) || pause >= allowance.states {
            break outcome;
        }
        let kept = Allowance { states: pause / STATES_PER_KEPT, ..allowance };
        match follower.as_mut().map(|follower| follower.run(&mut plain, kept).ending) {
            Some(Ok(Ending::Finished)) => break Outcome { ending: Ok(Ending::Finished), ..outcome },
            Some(Ok(Ending::Budget)) if kept.states < MOST_KEPT => {}
            _ => follower = None,
        }
        pause = pause.saturating_mul(2);
    };
    *record = search.record;
    outcome
}
