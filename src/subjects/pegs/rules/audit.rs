//! Checks what was traced, and what the engine made of it, against the rules as the interpreter runs them.
//!
//! A difference is a fault in nimply, and ends in an error so that it can never become a verdict.

use std::collections::HashSet;

use super::reader::{Failure, REGIONS, Reader};
use crate::base::{Diagnostic, Fallible, Fault, Severity};
use crate::engine::pegs::{
    Board, Cases, Cell, Checked, Conclusion, Obstacle, Placement, Play, Potential, cell_text, neighbours,
};
use crate::language::ir::{Rule, RuleName};
use crate::language::value::Value;
use crate::number::Exact;

/// How many cells are compared around each centre: in the plane, those within five steps.
const WINDOW_CELLS: usize = 61;
/// A board whose goal takes more cases than this to find is compared only around the origin.
const FOCUS_CASES: u64 = 10_000;

impl Reader<'_> {
    /// Compares the regions around the origin and around the goal.
    pub(super) fn audit_board(&mut self, board: &Board) -> Result<(), Failure> {
        let focus = board.focus(&mut Cases::new(self.limits, FOCUS_CASES)).ok();
        let centres = focus.filter(|focus| *focus != board.origin()).into_iter().chain([board.origin()]);
        centres.flat_map(window).try_for_each(|cell| self.compare_regions(board, &cell))
    }

    /// The engine has replayed the line on the board as it was read, so the regions must be right wherever it looked.
    pub(super) fn audit_play(&mut self, board: &Board, play: &Play) -> Result<(), Failure> {
        let touched = play.moves.iter().flat_map(|made| made.cells());
        let mut cells = touched.chain(play.army.iter().flat_map(|army| army.pegs.iter()));
        cells.try_for_each(|cell| self.compare_regions(board, cell))
    }

    /// Compares the weights around the goal, and makes a move that is said to break the claim.
    pub(super) fn audit_check(&mut self, board: &Board, checked: &Checked) -> Result<(), Failure> {
        let potential = &checked.potential;
        // The weights of a listed board were not traced.
        for cell in window(checked.focus.clone()).iter().filter(|_| board.listed.is_none()) {
            if self.computed(board.cells.holds_at(cell))? == Some(true) {
                self.compare(self.weight_rule(), cell, potential.weight.at(cell), |read, plain| {
                    Ok(sign_of(&plain.to_exact().sub(&read)?, potential.modulus)? == 0)
                })?;
            }
        }
        match &checked.conclusion {
            Conclusion::Broken(placement, Some(_)) => self.replay_breach(board, potential, placement),
            _ => Ok(()),
        }
    }

    fn compare_regions(&mut self, board: &Board, cell: &Cell) -> Result<(), Failure> {
        for (name, region) in REGIONS.into_iter().zip([&board.cells, &board.start, &board.fill, &board.clear]) {
            let read = region.holds_at(cell);
            let is_off_board = name == RuleName::Cells && !matches!(read, Ok(true));
            if let Some(rule) = self.condition_rule(name) {
                self.compare(rule, cell, read, |read, plain| Ok(read == plain.as_bool()))?;
            }
            if is_off_board {
                break;
            }
        }
        Ok(())
    }

    /// Where both ways fail, the error is left for the engine to meet, since it may never need that cell.
    fn compare<T>(
        &mut self,
        rule: &Rule,
        cell: &Cell,
        read: Result<T, Obstacle>,
        agree: impl FnOnce(T, Value) -> Fallible<bool>,
    ) -> Result<(), Failure> {
        let plain = self.at(rule, cell);
        let agrees = match (read, plain) {
            (Err(Obstacle::Undefined(_)), plain) => plain.is_err(),
            (Err(_), _) => true,
            (Ok(read), plain) => self.computed(plain.and_then(|plain| agree(read, plain)))?.unwrap_or(true),
        };
        self.limits.check()?;
        if agrees {
            return Ok(());
        }
        Err(Diagnostic::internal(format!("`{}` was misread at the cell {}", rule.name, cell_text(cell)))
            .at(rule.span)
            .into())
    }

    fn replay_breach(&mut self, board: &Board, potential: &Potential, placement: &Placement) -> Result<(), Failure> {
        let made = board.placed(placement)?;
        let mut fits = true;
        for cell in made.cells() {
            self.compare_regions(board, cell)?;
            fits &= board.cells.holds_at(cell)?;
        }
        let mut total = |cells: &[Cell]| {
            cells.iter().try_fold(Exact::ZERO, |total, cell| total.add(&self.at(self.weight_rule(), cell)?.to_exact()))
        };
        let change = total(&made.given).and_then(|given| sign_of(&given.sub(&total(&made.taken)?)?, potential.modulus));
        let keeps_claim = self.computed(change)?.is_some_and(|sign| potential.claim.allows(sign.cmp(&0)));
        if fits && !keeps_claim {
            return Ok(());
        }
        Err(Diagnostic::internal(format!("{} does not break the claim when it is replayed", made.name)).into())
    }

    /// `None` if there is nothing to compare: a proof takes Ints as unbounded, and powers without computing them.
    fn computed<T>(&self, outcome: Result<T, impl Into<Obstacle>>) -> Fallible<Option<T>> {
        let is_too_large = |fault: &Fault| fault.severity == Severity::Limit || fault.is_overflow;
        self.limits.check()?;
        match outcome.map_err(Into::into) {
            Err(Obstacle::Fault(fault)) if !is_too_large(&fault) => Err(fault),
            outcome => Ok(outcome.ok()),
        }
    }
}

/// Under a modulus, a number is 0 or else counts as 1.
fn sign_of(number: &Exact, modulus: Option<i64>) -> Fallible<i64> {
    modulus.map_or(Ok(number.signum()), |modulus| Ok((!number.div(&modulus.into())?.is_integer()).into()))
}

/// The cells nearest to a centre, by steps along the axes.
fn window(centre: Cell) -> Vec<Cell> {
    let mut seen = HashSet::from([centre.clone()]);
    let mut cells = vec![centre];
    let mut next = 0;
    while next < cells.len() && cells.len() < WINDOW_CELLS {
        cells.extend(neighbours(&cells[next].clone()).filter(|cell| seen.insert(cell.clone())));
        next += 1;
    }
    cells
}
