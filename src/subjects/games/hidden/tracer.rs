//! Follows single plays of a game that may be too large to write out, to tell which a player cannot tell apart.

use super::super::rules::Rules;
use crate::base::{Fallible, Limits};
use crate::engine::games::hidden::{Memory, Observer, Recall};
use crate::engine::games::{Game, Moves, Payoff, Turn};

pub struct Tracer<'a> {
    rules: &'a Rules,
    game: Box<dyn Game<Payoff>>,
    observer: Box<dyn Observer>,
    recall: Recall,
    limits: &'a Limits,
}

impl<'a> Tracer<'a> {
    /// For `rules` that hide something.
    pub fn new(rules: &'a Rules, limits: &'a Limits) -> Self {
        Tracer { rules, game: rules.game(limits), observer: rules.observer(limits), recall: Recall::default(), limits }
    }

    /// The player who is to move after the ordinals of `line`, if any, with what they remember.
    pub fn information_set(&mut self, line: &[usize]) -> Fallible<Option<(usize, Memory)>> {
        let Tracer { rules, game, observer, recall, limits } = self;
        let (mut state, mut moves, mut line) = (rules.root.clone(), Moves::default(), line.iter());
        let mut memories = vec![Memory::default(); rules.players.len()];
        loop {
            let mover = match game.expand(&state, &mut moves)? {
                Turn::Over => return Ok(None),
                Turn::Chance => None,
                Turn::Player(player) => Some(player),
            };
            recall.look(&mut **observer, &state, &mut memories, limits)?;
            let Some(&ordinal) = line.next() else { return Ok(mover.map(|player| (player, memories[player]))) };
            if let Some(player) = mover {
                let menu = recall.menu_of(&mut **observer, &state, limits)?;
                recall.note_move(&mut memories[player], recall.menu(menu)[ordinal], limits)?;
            }
            state = moves.child(ordinal).to_vec();
        }
    }
}
