//! `play`: a person against the engine.
//!
//! Each kind of model says, through [`Playable`], what can be done in a state and what the engine would do there.
//! `dialogue` does the rest: numbered moves, hints, undoing, dice, and the mistakes of a weakened engine.

pub mod dialogue;

use std::ops::RangeInclusive;

use super::Context;
use crate::base::Fallible;
use crate::language::value::Value;

/// At the top the engine always plays its best move, and at the bottom always a random one.
pub const STRENGTHS: RangeInclusive<i64> = 0..=10;

/// A model that can be played.
pub trait Playable {
    type State: Clone;

    /// The players' names, in their listed order. A puzzle or a peg board has one player.
    fn sides(&self) -> Vec<String>;

    /// The board, as a person should see it.
    fn show(&mut self, context: &mut Context, state: &Self::State) -> Fallible<String>;

    /// Whether a side may know only its [`Playable::sight`]: not the board, nor the moves of the others or of nature.
    fn keeps_secrets(&self) -> bool {
        false
    }

    /// What a side sees of a state, if it sees anything, in a model that keeps secrets.
    fn sight(&mut self, _context: &mut Context, _state: &Self::State, _side: usize) -> Fallible<Option<String>> {
        Ok(None)
    }

    fn turn(&mut self, context: &mut Context, state: &Self::State) -> Fallible<Turn<Self::State>>;

    /// What the engine would do in a state where a player chooses.
    fn advise(&mut self, context: &mut Context, state: &Self::State) -> Fallible<Advice>;
}

/// What happens next. No list of moves is empty.
pub enum Turn<State> {
    /// Play has ended, in the way that the text says, such as "X wins" or "solved".
    Over(String),
    /// A lone player has no move, and has not reached the goal.
    Stuck,
    /// A player, by its place in [`Playable::sides`], picks one of these named moves.
    Choice { side: usize, moves: Vec<(String, State)> },
    /// Nature picks one of these named moves, in proportion to their weights.
    Chance(Vec<(String, State, f64)>),
}

pub struct Advice {
    /// The place of the best move among those that [`Playable::turn`] lists, unless there is none to recommend.
    pub choice: Option<usize>,
    /// What the move leads to and how sure that is, such as "it wins, proved" or "no solution is left".
    pub reason: String,
}

impl Advice {
    pub fn none(reason: impl Into<String>) -> Advice {
        Advice { choice: None, reason: reason.into() }
    }

    pub fn unsolvable() -> Advice {
        Advice::none("it is proved that there is no solution from here")
    }

    pub fn undecided(seconds: f64) -> Advice {
        Advice::none(format!("no solution was found in {seconds} s, though there may be one"))
    }
}

/// The arguments of `play` after the first.
pub struct Settings {
    /// The person's side, by name or by number from 1, or "all".
    pub side: Option<String>,
    pub strength: i64,
    /// How long one piece of advice may take.
    pub seconds: f64,
    /// For a game or a tree: the search that the engine uses instead of its own choice.
    pub search: Option<Value>,
    /// For a Position: whoever cannot move wins.
    pub misere: bool,
    /// For a Position: the name of the side that starts.
    pub first: Option<String>,
}
