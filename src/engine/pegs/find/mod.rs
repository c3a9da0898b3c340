//! Looking for a potential that rules the goal out. Each family only proposes; [`check`] decides.

mod exponent;
mod geometric;
mod pagoda;
mod parity;
mod simplex;

use std::sync::Arc;

pub use exponent::{Combine, Exponent};

use super::board::{Board, Extent};
use super::cell::{Cell, CellSet};
use super::check::{Checked, Potential, check};
use super::formula::Formula;
use super::tile::{Cases, Obstacle};
use super::weight::{Shape, Weight};
use crate::engine::Claim;
use crate::number::Exact;

/// Linear algebra is tried on boards of up to this many cells.
const MAX_TABLE_CELLS: usize = 2_500;

#[derive(Clone, Debug)]
pub enum Method {
    /// `scale · base ** exponent`.
    Geometric { exponent: Exponent, base: Exact, scale: Exact },
    /// Every cell weighs 1.
    Count,
    /// A table of weights, compared mod a prime.
    Parity,
    /// A table of whole weights.
    Pagoda,
}

#[derive(Clone, Debug)]
pub struct Found {
    pub method: Method,
    pub potential: Potential,
    pub checked: Checked,
}

#[derive(Clone, Debug)]
pub enum Finding {
    /// This potential rules the goal out.
    Proof(Box<Found>),
    /// The goal needs this cell both full and empty.
    Contradiction(Cell),
    /// The goal differs from the start in infinitely many cells.
    EndlesslyFar,
    /// The start meets the goal.
    AlreadyMet,
    Nothing {
        /// The valid geometric potential that came nearest.
        nearest: Option<Box<Found>>,
        /// Whether the board was small enough for parity classes and pagoda functions.
        tried_tables: bool,
        /// How many exponents needed too many cases.
        abandoned: usize,
    },
}

impl Finding {
    pub fn is_impossible(&self) -> bool {
        matches!(self, Finding::Proof(_) | Finding::Contradiction(_) | Finding::EndlesslyFar)
    }
}

/// Every potential that is tried may use as many cases as `cases` allows.
pub fn find(board: &Board, cases: &mut Cases) -> Result<Finding, Obstacle> {
    match find_quickly(board, cases) {
        undecided @ (Ok(Finding::Nothing { .. }) | Err(_)) => find_exact_pagoda(board, cases)?.map_or(undecided, Ok),
        decided => decided,
    }
}

/// Floats miss a pagoda function whose weights differ greatly in size, so their failure decides nothing.
pub(super) fn find_exact_pagoda(board: &Board, cases: &Cases) -> Result<Option<Finding>, Obstacle> {
    let Some(cells) = table_cells(board) else { return Ok(None) };
    let Some(weights) = simplex::weights(&Table::new(board, cells)?, cases)? else { return Ok(None) };
    let potential =
        Potential { weight: Weight::table(cells.clone(), weights), claim: Claim::NeverRises, modulus: None };
    Ok(prove_by(board, Method::Pagoda, potential, cases)?.map(Finding::Proof))
}

fn table_cells(board: &Board) -> Option<&Arc<CellSet>> {
    board.listed.as_ref().filter(|cells| cells.len() <= MAX_TABLE_CELLS)
}

/// Tries everything but [`find_exact_pagoda`].
pub(super) fn find_quickly(board: &Board, cases: &mut Cases) -> Result<Finding, Obstacle> {
    if let Some(cell) = board.any_cell(&Formula::all(vec![board.fill.clone(), board.clear.clone()]), cases)? {
        return Ok(Finding::Contradiction(cell));
    }
    match board.extent(&board.unmet(), 0, cases)? {
        Extent::Infinite => return Ok(Finding::EndlesslyFar),
        Extent::Listed(_) => return Ok(Finding::AlreadyMet),
        Extent::Large => {}
    }
    let table = table_cells(board);
    let by_table = |cases: &Cases| table.map_or(Ok(None), |cells| Table::new(board, cells)?.find(board, cases));
    // A goal that only fills is most plainly ruled out by distances, and one that clears too by a colouring.
    let clears = board.any_cell(&board.clear, cases)?.is_some();
    if clears && let Some(found) = by_table(cases)? {
        return Ok(Finding::Proof(found));
    }
    let mut search = geometric::Search::new(board, cases)?;
    if let Some(found) = search.run()? {
        return Ok(Finding::Proof(found));
    }
    if !clears && let Some(found) = by_table(cases)? {
        return Ok(Finding::Proof(found));
    }
    for claim in [Claim::NeverRises, Claim::NeverFalls] {
        let weight = Weight { bases: Vec::new(), shape: Shape::Constant(Exact::ONE) };
        if let Some(found) = prove_by(board, Method::Count, Potential { weight, claim, modulus: None }, cases)? {
            return Ok(Finding::Proof(found));
        }
    }
    let (nearest, abandoned) = (search.nearest()?, search.abandoned.len());
    if let (None, Some(obstacle)) = (&nearest, search.abandoned.into_iter().next()) {
        return Err(obstacle);
    }
    Ok(Finding::Nothing { nearest, tried_tables: table.is_some(), abandoned })
}

fn examine(board: &Board, method: Method, potential: Potential, cases: &Cases) -> Result<Box<Found>, Obstacle> {
    let checked = check(board, &potential, &mut Cases::new(cases.limits, cases.allowed))?;
    Ok(Box::new(Found { method, potential, checked }))
}

fn prove_by(
    board: &Board,
    method: Method,
    potential: Potential,
    cases: &Cases,
) -> Result<Option<Box<Found>>, Obstacle> {
    Ok(Some(examine(board, method, potential, cases)?).filter(|found| found.checked.is_impossible()))
}

/// A finite board as linear algebra over its numbered cells.
struct Table {
    cells: Arc<CellSet>,
    /// What each placement adds to each cell that it changes.
    moves: Vec<Vec<(usize, i8)>>,
    /// For each cell, 1 if the goal fills it, less 1 if it starts full.
    wanted: Vec<i8>,
    /// Whether the goal leaves the cell open.
    is_free: Vec<bool>,
}

impl Table {
    fn new(board: &Board, cells: &Arc<CellSet>) -> Result<Table, Obstacle> {
        let mut table = Table { cells: cells.clone(), moves: Vec::new(), wanted: Vec::new(), is_free: Vec::new() };
        for placement in board.placements_on(cells)? {
            let placed = board.placed(&placement)?;
            let changes = placed.taken.iter().map(|cell| (cell, -1)).chain(placed.given.iter().map(|cell| (cell, 1)));
            let mut changes: Vec<_> = changes.filter_map(|(cell, by)| Some((cells.place(cell)?, by))).collect();
            changes.sort_unstable();
            table.moves.push(changes);
        }
        table.moves.sort_unstable();
        table.moves.dedup();
        for cell in cells.iter() {
            let fills = board.fill.holds_at(cell)?;
            table.wanted.push(i8::from(fills) - i8::from(board.start.holds_at(cell)?));
            table.is_free.push(!fills && !board.clear.holds_at(cell)?);
        }
        Ok(table)
    }

    fn find(&self, board: &Board, cases: &Cases) -> Result<Option<Box<Found>>, Obstacle> {
        for modulus in [Some(2), None, Some(3)] {
            let (method, claim, weights) = match modulus {
                Some(prime) => (Method::Parity, Claim::Constant, parity::weights(self, prime, cases.limits)?),
                None => (Method::Pagoda, Claim::NeverRises, pagoda::weights(self, cases.limits)?),
            };
            let Some(weights) = weights else { continue };
            let weight = Weight::table(self.cells.clone(), weights);
            if let Some(found) = prove_by(board, method, Potential { weight, claim, modulus }, cases)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}
