//! Peg boards and their potentials, read into the proof engine's terms, and the results of `prove` and `solve`.

mod audit;
mod junction;
mod operators;
mod reader;
mod symbol;
mod trace;

use std::sync::Arc;

pub use reader::{Failure, Reader};

use crate::base::{Diagnostic, Fallible, grouped};
use crate::engine::pegs::{self as proof, Board, Cases, Checked, Finding, Potential, Solved};
use crate::language::value::{ModelKind, ModelValue};

/// How many states `solve` may visit, unless it is told otherwise.
pub const DEFAULT_STATES: u64 = 10_000_000;

/// The result of `prove`, for a peg board or a potential on one.
#[derive(Debug)]
pub struct PegProof {
    /// The board, or the potential.
    pub model: Arc<ModelValue>,
    /// The board's name with its arguments.
    pub title: String,
    /// `None` if its regions could not be read.
    pub board: Option<Board>,
    pub argument: Argument,
}

#[derive(Debug)]
pub enum Argument {
    /// The user's potential, with the text of its weight.
    Given {
        potential: Box<Potential>,
        checked: Box<Checked>,
        source: String,
    },
    Sought(Finding),
    /// Nothing could be decided, for this reason.
    Unknown(String),
}

impl PegProof {
    /// `limit` is the most cases, if the user gave one.
    pub fn new(mut reader: Reader, limit: Option<u64>) -> Fallible<PegProof> {
        let mut read = None;
        let argument = reader.board().and_then(|board| {
            let board = read.insert(board);
            let mut cases = Cases::new(reader.limits, limit.unwrap_or_else(|| default_cases(Some(board))));
            if reader.model.ty.kind == ModelKind::Pegs {
                return Ok(Argument::Sought(proof::find(board, &mut cases)?));
            }
            let potential = Box::new(reader.potential(board)?);
            let checked = Box::new(proof::check(board, &potential, &mut cases)?);
            reader.audit_check(board, &potential, &checked)?;
            Ok(Argument::Given { potential, checked, source: reader.weight_source() })
        });
        let argument = argument.or_else(|failure| reader.reason(failure).map(Argument::Unknown))?;
        Ok(PegProof { model: reader.model.clone(), title: reader.title(), board: read, argument })
    }

    /// The potential that was given, or that was found or came nearest, with its check.
    pub fn potential(&self) -> Option<(&Potential, &Checked)> {
        match &self.argument {
            Argument::Given { potential, checked, .. } => Some((potential, checked)),
            Argument::Sought(Finding::Proof(found) | Finding::Nothing { nearest: Some(found), .. }) => {
                Some((&found.potential, &found.checked))
            }
            _ => None,
        }
    }
}

/// The result of `solve` for a peg board.
#[derive(Debug)]
pub struct PegSolution {
    pub model: Arc<ModelValue>,
    pub board: Board,
    pub solved: Solved,
}

impl PegSolution {
    pub fn new(mut reader: Reader, states: u64) -> Fallible<PegSolution> {
        let outcome = reader.board().and_then(|board| {
            let solved = proof::solve(&board, states, &mut Cases::new(reader.limits, default_cases(Some(&board))))?;
            if let Some(Solved::Play(play)) = &solved {
                reader.audit_play(&board, play)?;
            }
            Ok((board, solved))
        });
        let undecided = Diagnostic::limit(format!("whether `{}` can be solved was not decided", reader.title()));
        match outcome {
            Ok((_, None)) => Err(undecided
                .note(format!("no potential rules the goal out, and no play was found in {} states", grouped(states)))
                .help("try a smaller case, or look further with `solve(board, limit: n)`")),
            Ok((board, Some(solved))) => Ok(PegSolution { model: reader.model.clone(), board, solved }),
            Err(failure) => Err(undecided.note(reader.reason(failure)?)),
        }
    }
}

/// The budget of one check: enough for the tiles of any likely board, and for each placement on a listed one.
pub fn default_cases(board: Option<&Board>) -> u64 {
    const TILES: u64 = 1_000_000;
    const PASSES_OVER_CELLS: usize = 16;
    let listed =
        board.and_then(|board| Some(board.listed.as_ref()?.len() * (board.rewrites.len() + PASSES_OVER_CELLS)));
    TILES + listed.unwrap_or(0) as u64
}
