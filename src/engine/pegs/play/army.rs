//! The smallest army: the backward search with a rising cap on the starting pegs that a play may use.
//!
//! The [`prices`](super::prices) leave a small army so little to lose that most bags of moves are cut off at once.

use super::Outcome;
use super::backward::{BackwardSearch, Caps, MAX_MOVES};
use super::prices::{FloatPotential, RAISED_CELLS_PER_PEG};
use crate::engine::pegs::{Cases, Found, Obstacle, Placement};

const MAX_ARMY: usize = 2_000;
/// Once the smallest army cannot be proved, each larger one gets this share of the budget.
const UNPROVED_SHARE: u64 = 16;

pub(super) struct ArmySearch {
    potential: Option<FloatPotential>,
    /// No play has a smaller army.
    pub at_least: usize,
    /// The pegs at the start, if they are finitely many.
    pegs: Option<usize>,
}

impl ArmySearch {
    /// The search must have every cell that the goal fills in play.
    pub fn new(search: &BackwardSearch, nearest: Option<&Found>, pegs: Option<usize>) -> ArmySearch {
        let adds_pegs = search.graph.board.least_reduction() < 0;
        let at_least = search.army.max(if adds_pegs { 0 } else { search.graph.filled().count() });
        ArmySearch { potential: nearest.and_then(FloatPotential::new), at_least, pegs }
    }

    /// A play with as few starting pegs as can be found.
    pub fn smallest(&mut self, search: &mut BackwardSearch, budget: u64, cases: &Cases) -> Result<Outcome, Obstacle> {
        // If every move removes pegs, the size of the army bounds the length of a play. If not, a play is found first,
        // and smaller armies are given some more moves than it took.
        let reduction = search.graph.board.least_reduction();
        let mut known: Option<Vec<Placement>> = None;
        if reduction <= 0 {
            match search.any_line(budget / 2)? {
                Outcome::Found(line) => known = Some(line),
                other => return Ok(other),
            }
        }
        let spent_at_most = search.spent.saturating_add(if known.is_some() { budget / UNPROVED_SHARE } else { budget });
        let (filled, mut size) = (search.graph.filled().count(), self.at_least);
        while size <= self.pegs.unwrap_or(usize::MAX).min(MAX_ARMY) && search.spent < spent_at_most {
            search.limits.progress(|| (format!("trying armies of {size}"), None));
            let moves = match &known {
                Some(line) => (2 * line.len() + 8).min(MAX_MOVES),
                None => size.saturating_sub(filled) / reduction as usize,
            };
            let prices = self
                .potential
                .as_mut()
                .map_or(Ok(None), |potential| potential.prices(&mut search.graph, size, cases))?;
            let left = spent_at_most - search.spent;
            let share = if self.at_least == size { left / 2 } else { left.min(budget / UNPROVED_SHARE) };
            search.spent += (size * RAISED_CELLS_PER_PEG) as u64;
            match search.run(&mut Caps { moves, army: size, prices }, share)? {
                Outcome::Finished if !search.cuts.moves && !search.cuts.army => return Ok(Outcome::Finished),
                // Showing that this size is too few shows the same of every smaller one.
                Outcome::Finished if known.is_none() || !search.cuts.moves => self.at_least = size + 1,
                Outcome::Finished | Outcome::Budget => {}
                line => return Ok(line),
            }
            size += 1;
        }
        Ok(match known {
            Some(line) => Outcome::Found(line),
            None if self.pegs.is_some_and(|pegs| pegs < self.at_least) => Outcome::Finished,
            None => Outcome::Budget,
        })
    }
}
