//! The moves that led to a state: keeping them during a search, and telling them in an error.

use super::StateSet;
use crate::base::{Fallible, Fault, Limits, grouped};

/// An error names this many moves from each end of a longer line.
const MOVES_SHOWN: usize = 30;

/// States in the order in which a search reached them, each with the one from which it first did.
#[derive(Debug, Default)]
pub struct Trail {
    pub states: StateSet,
    /// A start is its own parent.
    parents: Vec<u32>,
}

impl Trail {
    /// The number of `state`, and whether it is new. One with no `parent` is a start.
    #[inline]
    pub fn reach(&mut self, state: &[u64], parent: Option<usize>, limits: &Limits) -> Fallible<(usize, bool)> {
        let (number, is_new) = self.states.insert(state, limits)?;
        if is_new {
            self.parents.push(parent.unwrap_or(number) as u32);
        }
        Ok((number, is_new))
    }

    /// The numbers of the states from a start to this one, both included.
    pub fn path_to(&self, number: usize) -> Vec<usize> {
        let parent = |&child: &usize| Some(self.parents[child] as usize).filter(|&parent| parent != child);
        let mut path: Vec<usize> = std::iter::successors(Some(number), parent).collect();
        path.reverse();
        path
    }
}

/// A line of `moves` moves as text. `name` is asked only for those that are shown, by their place, in order.
pub fn spell(moves: usize, mut name: impl FnMut(usize) -> String) -> String {
    let mut names = |places: std::ops::Range<usize>| places.map(&mut name).collect::<Vec<_>>().join(", ");
    match moves.saturating_sub(2 * MOVES_SHOWN) {
        0 => names(0..moves),
        hidden => {
            format!(
                "{}, ... {} more ..., {}",
                names(0..MOVES_SHOWN),
                grouped(hidden),
                names(moves - MOVES_SHOWN..moves)
            )
        }
    }
}

/// Adds to `fault` the text of the state in which it arose, and the line that led there, as [`spell`] gives it.
pub fn circumstances(fault: Fault, state: &str, line: &str) -> Fault {
    let separator = if state.contains('\n') { "\n" } else { " " };
    let fault = if state.is_empty() { fault } else { fault.note(format!("in the state{separator}{state}")) };
    fault.note(if line.is_empty() {
        "at the start, before any move".to_owned()
    } else {
        format!("after the moves {line}")
    })
}
