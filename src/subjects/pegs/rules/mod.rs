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
use crate::engine::pegs::{Board, Checked, Finding, Solved, check, find, solve};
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
    /// The check of the user's potential, and the text of its weight.
    Given {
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
            let mut cases = board.cases(reader.limits);
            cases.allowed = limit.unwrap_or(cases.allowed);
            if reader.model.ty.kind == ModelKind::Pegs {
                return Ok(Argument::Sought(find(board, &mut cases)?));
            }
            let checked = Box::new(check(board, reader.potential(board)?, &mut cases)?);
            reader.audit_check(board, &checked)?;
            Ok(Argument::Given { checked, source: reader.weight_source() })
        });
        let argument = argument.or_else(|failure| reader.reason(failure).map(Argument::Unknown))?;
        Ok(PegProof { model: reader.model.clone(), title: reader.title(), board: read, argument })
    }

    /// The check of the potential that was given, or that was found or came nearest.
    pub fn checked(&self) -> Option<&Checked> {
        match &self.argument {
            Argument::Given { checked, .. } => Some(checked),
            Argument::Sought(Finding::Proof(found) | Finding::Nothing { nearest: Some(found), .. }) => {
                Some(&found.checked)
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
            let solved = solve(&board, states, &mut board.cases(reader.limits))?;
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
