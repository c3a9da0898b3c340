//! What any method of solving a puzzle gives back.

use crate::base::Fault;
use crate::engine::puzzles::Cost;
use crate::language::value::ModelValue;

#[derive(Debug)]
pub struct Attempt {
    pub finding: Finding,
    /// How many states it saw. A search that forgets counts a state each time.
    pub states: u64,
    /// How many states' moves it generated.
    pub expanded: u64,
    /// Such as "IDA* with pattern databases".
    pub method: String,
    /// Lines for the report.
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub enum Finding {
    /// The states from the start to a goal. The interpreter finds, names and prices the moves between them.
    Line(Vec<ModelValue>),
    Unsolvable,
    /// No line is cheaper than `bound`. Without a `stop`, it was the limit on states that ended the search.
    Limit {
        bound: Cost,
        stop: Option<Fault>,
    },
}
