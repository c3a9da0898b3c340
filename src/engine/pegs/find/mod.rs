//! Looking for a potential that rules the goal out. Each family only proposes; [`check`] decides.

mod exponent;
mod geometric;
mod pagoda;
mod parity;

use std::sync::Arc;

pub use exponent::{Combine, Exponent};

use super::check::check_goal;
use super::{Board, Cases, CellSet, Checked, Evident, Obstacle, Potential, Shape, Weight, check};
use crate::engine::Claim;
use crate::number::Exact;
use geometric::GeometricSearch;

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
    pub checked: Checked,
}

#[derive(Clone, Debug)]
pub enum Finding {
    /// This potential rules the goal out.
    Proof(Box<Found>),
    Evident(Evident),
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
        match self {
            Finding::Proof(found) => found.checked.is_impossible(),
            Finding::Evident(evident) => !matches!(evident, Evident::AlreadyMet),
            Finding::Nothing { .. } => false,
        }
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
    let Some(weights) = pagoda::exact_weights(&BoardMatrix::new(board, cells)?, cases)? else { return Ok(None) };
    let potential =
        Potential { weight: Weight::table(cells.clone(), weights), claim: Claim::NeverRises, modulus: None };
    Ok(prove_by(board, Method::Pagoda, potential, cases)?.map(Finding::Proof))
}

fn table_cells(board: &Board) -> Option<&Arc<CellSet>> {
    board.listed.as_ref().filter(|cells| cells.len() <= MAX_TABLE_CELLS)
}

/// Tries everything but [`find_exact_pagoda`].
pub(super) fn find_quickly(board: &Board, cases: &mut Cases) -> Result<Finding, Obstacle> {
    if let Some(evident) = check_goal(board, cases)? {
        return Ok(Finding::Evident(evident));
    }
    let table = table_cells(board);
    let by_table = |cases: &Cases| table.map_or(Ok(None), |cells| BoardMatrix::new(board, cells)?.find(board, cases));
    // A goal that only fills is most plainly ruled out by distances, and one that clears too by a colouring.
    let clears = board.any_cell(&board.clear, cases)?.is_some();
    if clears && let Some(found) = by_table(cases)? {
        return Ok(Finding::Proof(found));
    }
    let mut search = GeometricSearch::new(board, cases)?;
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
    Ok(Box::new(Found { method, checked: check(board, potential, &mut cases.fresh())? }))
}

fn prove_by(board: &Board, by: Method, potential: Potential, cases: &Cases) -> Result<Option<Box<Found>>, Obstacle> {
    Ok(Some(examine(board, by, potential, cases)?).filter(|found| found.checked.is_impossible()))
}

/// A finite board as linear algebra over its numbered cells.
struct BoardMatrix {
    cells: Arc<CellSet>,
    /// What each placement adds to each cell that it changes.
    moves: Vec<Vec<(usize, i8)>>,
    /// For each cell, 1 if the goal fills it, less 1 if it starts full.
    wanted: Vec<i8>,
    /// Whether the goal leaves the cell open.
    is_free: Vec<bool>,
}

impl BoardMatrix {
    fn new(board: &Board, cells: &Arc<CellSet>) -> Result<BoardMatrix, Obstacle> {
        let mut table =
            BoardMatrix { cells: cells.clone(), moves: Vec::new(), wanted: Vec::new(), is_free: Vec::new() };
        for cell in cells.iter() {
            for placement in board.placements_through(cell, |rewrite| rewrite.cells().next())? {
                let placed = board.placed(&placement)?;
                let changes = placed.changes().filter(|(_, by)| *by != 0);
                let mut changes: Vec<_> = changes.filter_map(|(cell, by)| Some((cells.place(cell)?, by))).collect();
                changes.sort_unstable();
                table.moves.push(changes);
            }
            let fills = board.fill.holds_at(cell)?;
            table.wanted.push(i8::from(fills) - i8::from(board.start.holds_at(cell)?));
            table.is_free.push(!fills && !board.clear.holds_at(cell)?);
        }
        table.moves.sort_unstable();
        table.moves.dedup();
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
