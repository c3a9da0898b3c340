//! The exact check of a potential: first that every move keeps its claim, then whether that rules the goal out.

mod moves;
mod sign;
mod totals;

pub use moves::MoveKind;
pub use totals::{Bound, Side};
#[cfg(test)]
pub(super) use {sign::sign_of, totals::Totals};

use super::{Board, Cases, Cell, Extent, Formula, Obstacle, Placement, Total, Weight};
use crate::engine::Claim;
use crate::number::Exact;
use moves::MoveCheck;
use totals::compare_residues;

#[derive(Clone, Debug)]
pub struct Potential {
    pub weight: Weight,
    pub claim: Claim,
    /// Positive. With one, the weights are whole and the claim is `Constant`.
    pub modulus: Option<i64>,
}

#[derive(Clone, Debug)]
pub enum Conclusion {
    /// This move breaks the claim. It changes the potential by so much, unless that is too long a number to compute.
    Broken(Placement, Option<Exact>),
    /// The potential of the start or of the goal is a sum that diverges.
    Diverges,
    /// The start lies beyond the bound.
    Beyond(Bound),
    /// The start is at the bound, and a finite play cannot make the changes that would keep it there.
    EndlessTie(Bound),
    /// The start is at the bound without meeting the goal, and any move takes it beyond.
    StrictTie(Bound),
    /// The start is not beyond any bound that exists.
    Within(Vec<Bound>),
    /// The residues that the goal allows, and whether the start's is among them.
    Residues { goal: Vec<i64>, has_start: bool },
}

#[derive(Clone, Debug)]
pub struct Checked {
    pub potential: Potential,
    pub conclusion: Conclusion,
    /// `None` if it diverges. For a claim that is broken, also if it is too long a number to compute.
    pub start: Option<Total>,
    pub kinds: Vec<MoveKind>,
    /// How many tiles of placements were examined.
    pub move_cases: u64,
    pub focus: Cell,
    /// Private, so that no search can declare a proof.
    is_impossible: bool,
}

impl Checked {
    pub fn is_impossible(&self) -> bool {
        self.is_impossible
    }
}

/// What the start and the goal show with no potential.
#[derive(Clone, Debug)]
pub enum Evident {
    /// The goal needs this cell both full and empty.
    Contradiction(Cell),
    /// The goal differs from the start in infinitely many cells.
    EndlesslyFar,
    AlreadyMet,
}

pub fn check_goal(board: &Board, cases: &mut Cases) -> Result<Option<Evident>, Obstacle> {
    if let Some(cell) = board.any_cell(&Formula::all(vec![board.fill.clone(), board.clear.clone()]), cases)? {
        return Ok(Some(Evident::Contradiction(cell)));
    }
    Ok(match board.extent(&board.unmet(), 0, cases)? {
        Extent::Infinite => Some(Evident::EndlesslyFar),
        Extent::Listed(_) => Some(Evident::AlreadyMet),
        Extent::Large => None,
    })
}

pub fn check(board: &Board, potential: Potential, cases: &mut Cases) -> Result<Checked, Obstacle> {
    use Conclusion::*;
    let focus = board.focus(cases)?;
    // The sums come first because they visit every cell, so a weight that cannot be decided is always told as such.
    let compared = match potential.modulus {
        Some(modulus) => Ok(compare_residues(board, &potential.weight, modulus, &focus, cases)?),
        None => totals::Totals::new(board, &potential.weight, &focus, cases)?.compare(board, &potential, cases),
    };
    let mut moves = MoveCheck::new(&potential);
    let (start, conclusion) = match moves.first_breach(board, &focus, cases)? {
        Some(placement) => {
            let change = change_of(board, &potential, &placement).ok();
            (compared.ok().and_then(|(start, _)| start), Broken(placement, change))
        }
        None => compared?,
    };
    let is_impossible =
        matches!(conclusion, Beyond(_) | EndlessTie(_) | StrictTie(_) | Residues { has_start: false, .. });
    let MoveCheck { kinds, count: move_cases, .. } = moves;
    Ok(Checked { potential, conclusion, start, kinds, move_cases, focus, is_impossible })
}

fn change_of(board: &Board, potential: &Potential, placement: &Placement) -> Result<Exact, Obstacle> {
    let placed = board.placed(placement)?;
    let sum = |cells: &[Cell]| -> Result<Exact, Obstacle> {
        cells.iter().try_fold(Exact::ZERO, |sum, cell| Ok(sum.add(&potential.weight.at(cell)?)?))
    };
    Ok(sum(&placed.given)?.sub(&sum(&placed.taken)?)?)
}
