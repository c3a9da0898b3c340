//! What any method of solving a puzzle gives back.

use super::searches::Strategy;
use super::space::Traits;
use crate::base::{Diagnostic, Fault, counted};
use crate::command::potential::short_title;
use crate::engine::puzzles::{Outcome, Promises};
use crate::language::value::ModelValue;

/// How many states a search may keep, unless it is told otherwise.
pub const DEFAULT_STATES: u64 = 20_000_000;

#[derive(Debug)]
pub struct Attempt {
    pub outcome: Outcome,
    pub method: Method,
    /// Whether a line that it finds is a cheapest one.
    pub is_optimal: bool,
    /// The promises that it read.
    pub promises: Promises,
    /// More lines for the report.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Search(Strategy),
    /// With lower bounds that were derived from the rules.
    Bounded(Strategy),
    /// From the start and from the goals, on a table of the rules.
    BothEnds,
    /// An invariant rules out every goal. The notes are that proof, already laid out.
    Invariant,
}

impl Method {
    /// What a result's field calls it.
    pub fn name(self) -> &'static str {
        match self {
            Method::Search(strategy) | Method::Bounded(strategy) => strategy.name(),
            Method::BothEnds => "bidirectional",
            Method::Invariant => "invariant",
        }
    }

    /// What a report calls it, if it is a search.
    pub fn title(self) -> Option<&'static str> {
        match self {
            Method::Search(strategy) | Method::Bounded(strategy) => Some(strategy.title()),
            Method::BothEnds => Some("a bidirectional search"),
            Method::Invariant => None,
        }
    }
}

impl Attempt {
    pub fn by(strategy: Strategy, traits: &Traits, outcome: Outcome) -> Attempt {
        Attempt {
            outcome,
            method: Method::Search(strategy),
            is_optimal: strategy.is_optimal(traits),
            promises: strategy.reads(traits),
            notes: Vec::new(),
        }
    }
}

pub fn too_many_states(model: &ModelValue, limit: u64, command: &str) -> Fault {
    Diagnostic::limit(format!("`{}` has more than {}, which is the limit", short_title(model), counted(limit, "state")))
        .help(format!("check that the states are finitely many, or look further with `{command}(puzzle, limit: n)`"))
}
