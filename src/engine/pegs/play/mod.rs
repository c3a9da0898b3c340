//! Finding a play that meets the goal, or showing that there is none.
//!
//! A potential is looked for first. Then a `forward` search from the start and a `backward` one from the goal take
//! turns with growing budgets, since each is quick where the other is hopeless. From an infinite start only the
//! backward one is possible, and it finds the smallest army.

mod army;
mod backward;
mod beam;
mod both_ends;
mod forward;
mod graph;
mod prices;
mod window;

use std::collections::BTreeMap;

use super::find::{find_exact_pagoda, find_quickly};
use super::{Board, Cases, Cell, CellSet, Extent, Finding, Formula, Obstacle, Placement, Rewrite};
use crate::base::Diagnostic;
use crate::engine::Ending;
use army::ArmySearch;
use backward::BackwardSearch;

/// The most cells in which the start may differ from the goal, and the most pegs that a forward search starts with.
const MAX_LISTED_CELLS: usize = 100_000;
const FIRST_BUDGET: u64 = 2_000;
const BUDGET_GROWTH: u64 = 4;
/// Most plays are found sooner than an exact linear program is solved, so that waits for a round of this size to fail.
const EXACT_PAGODA_BUDGET: u64 = FIRST_BUDGET * BUDGET_GROWTH.pow(3);

#[derive(Clone, Debug)]
pub enum Solved {
    Play(Play),
    /// By a finding that [`Finding::is_impossible`].
    Impossible(Finding),
    /// Every possibility was tried, in this many states.
    Exhausted(u64),
}

#[derive(Clone, Debug)]
pub struct Play {
    /// Each with its cells on the board.
    pub moves: Vec<Rewrite>,
    /// Only from an infinite start.
    pub army: Option<Army>,
}

/// The starting pegs that a play moves, jumps over or leaves in the goal.
#[derive(Clone, Debug)]
pub struct Army {
    pub pegs: CellSet,
    /// No play does it with fewer than this many.
    pub at_least: usize,
}

impl Army {
    pub fn is_smallest(&self) -> bool {
        self.pegs.len() <= self.at_least
    }
}

/// How one search ended. `Finished` says that there is no play, whatever the budget.
type Outcome = Ending<Vec<Placement>>;

/// `states` is the budget of the searches, and `cases` that of each question about regions and potentials.
/// It gives `None` if the states run out.
pub fn solve(board: &Board, states: u64, cases: &mut Cases) -> Result<Option<Solved>, Obstacle> {
    let nearest = match find_quickly(board, &mut cases.fresh()) {
        Ok(finding) if finding.is_impossible() => return Ok(Some(Solved::Impossible(finding))),
        Ok(Finding::Nothing { nearest, .. }) => nearest,
        // Whatever is wrong with the board itself will stop the searches too.
        Ok(_) | Err(_) => None,
    };
    let Extent::Listed(unmet) = board.extent(&board.unmet(), MAX_LISTED_CELLS, cases)? else {
        return Ok(None);
    };
    let mut backward = BackwardSearch::new(board, &unmet, cases.limits)?;
    let start = board.extent(&board.start, MAX_LISTED_CELLS, cases)?;
    let standing = Formula::all(vec![board.start.clone(), board.fill.clone()]);
    let (mut spent, mut army) = (0, None);
    let outcome = match (start, board.extent(&standing, MAX_LISTED_CELLS, cases)?) {
        (Extent::Infinite, Extent::Listed(standing)) => {
            backward.involve(&standing)?;
            let mut armies = ArmySearch::new(&backward, nearest.as_deref(), None);
            let outcome = armies.smallest(&mut backward, states, cases)?;
            army = Some((standing, armies.at_least));
            outcome
        }
        (Extent::Listed(start), Extent::Listed(standing)) => {
            // Where most pegs may stay as they are, a small army is the easiest to find.
            let mut armies = None;
            if board.least_reduction() > 0 && board.any_cell(&board.clear, cases)?.is_none() {
                backward.involve(&standing)?;
                armies = Some(ArmySearch::new(&backward, nearest.as_deref(), Some(start.len())));
            }
            let mut budget = FIRST_BUDGET.min(states);
            loop {
                let mut outcome = match &mut armies {
                    Some(armies) => armies.smallest(&mut backward, budget, cases)?,
                    None => backward.any_line(budget / BUDGET_GROWTH)?,
                };
                if outcome == Outcome::Budget {
                    (outcome, spent) = forward::search(board, &start, &unmet, budget, cases.limits)?;
                }
                if outcome == Outcome::Budget
                    && budget == EXACT_PAGODA_BUDGET.min(states)
                    && let Some(finding) = find_exact_pagoda(board, cases)?
                {
                    return Ok(Some(Solved::Impossible(finding)));
                }
                if budget == states || outcome != Outcome::Budget {
                    break outcome;
                }
                budget = budget.saturating_mul(BUDGET_GROWTH).min(states);
            }
        }
        _ => backward.any_line(states)?,
    };
    Ok(match outcome {
        Outcome::Found(line) => Some(Solved::Play(replay(board, &line, &unmet, army)?)),
        Outcome::Finished => Some(Solved::Exhausted(spent + backward.spent)),
        _ => None,
    })
}

/// Plays a line by the rules alone, so that no fault in a search can be reported as a solution.
fn replay(
    board: &Board,
    line: &[Placement],
    unmet: &CellSet,
    army: Option<(CellSet, usize)>,
) -> Result<Play, Obstacle> {
    let mut is_full: BTreeMap<Cell, bool> = BTreeMap::new();
    let mut is_legal = true;
    let moves = line.iter().map(|placement| board.placed(placement)).collect::<Result<Vec<_>, _>>()?;
    for placed in &moves {
        for (cells, before, after) in
            [(&placed.taken, true, false), (&placed.kept, true, true), (&placed.given, false, true)]
        {
            for cell in cells {
                let was = is_full.insert(cell.clone(), after);
                is_legal &= board.cells.holds_at(cell)? && was.unwrap_or(board.start.holds_at(cell)?) == before;
            }
        }
    }
    is_legal &= unmet.iter().all(|cell| is_full.contains_key(cell));
    let mut used = Vec::new();
    for (cell, is_full) in is_full {
        is_legal &= !(if is_full { &board.clear } else { &board.fill }).holds_at(&cell)?;
        if board.start.holds_at(&cell)? {
            used.push(cell);
        }
    }
    let army = army.map(|(standing, at_least)| Army { pegs: standing.iter().cloned().chain(used).collect(), at_least });
    // An army below the bound would show the bound to be false.
    if !is_legal || army.as_ref().is_some_and(|army| army.pegs.len() < army.at_least) {
        return Err(Diagnostic::internal("the play that was found does not hold when it is replayed").into());
    }
    Ok(Play { moves, army })
}
