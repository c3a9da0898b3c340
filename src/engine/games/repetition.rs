//! Whether a winner's move might go round in a circle.
//!
//! A search that cuts, or that trusts `key` and `bounds`, can finish without meeting the game's cycles. Its move then
//! keeps the win, but may bring it no nearer. If every move after which play can come back is the quickest way to
//! win, following the best moves never repeats a state.
//!
//! Unless the rules show that there is no way back, a `survey` looks for one, and proves that there is none if it sees
//! every state. In a larger game, the win that a promise vouched for is then played out against every defence, which
//! finds a way round however much else there is to see.

use std::cmp::Ordering;

use super::game::{Moves, Turn};
use super::halt::{Halted, Reason, Walked, false_promise};
use super::outcome::Outcome;
use super::plan::Task;
use super::score::{Number, Score};
use super::survey::{Survey, dive_moves, is_dive_spent};
use super::tie_break::standing;
use super::walk::{UNLIMITED, Walk, Walker};
use crate::engine::StateSet;

/// How many moves are looked at for a way back where a promise may have hidden it, and at least how many elsewhere.
const MOVES_BEHIND_PROMISES: u64 = 1 << 18;
const FEWEST_MOVES: u64 = 1 << 13;
/// After a large search, one move is looked at for this many of its nodes.
const NODES_PER_MOVE: u64 = 16;

/// Whether it is known that no play leads back to the root from a state.
pub type Irreversible<'a> = &'a dyn Fn(&[u64]) -> bool;

/// Whether `outcome` is a win for the mover, with a best move after which play may go on for ever.
pub fn may_repeat<V: Score>(task: &mut Task<V>, outcome: &Outcome, is_irreversible: Irreversible) -> Walked<bool> {
    let (root, game) = (task.root, &mut *task.game);
    // Deepening meets the quickest win first.
    if outcome.depth_limited || !outcome.is_finished() || game.traits().has_payoffs {
        return Ok(false);
    }
    let mut moves = Moves::default();
    let (Turn::Player(mover), Some(&best)) = (game.expand(root, &mut moves)?, outcome.line.first()) else {
        return Ok(false);
    };
    let zero = Number::from(0);
    let beats_endless_play = if mover == 0 { *outcome.value.first() > zero } else { *outcome.value.first() < zero };
    if !beats_endless_play && standing(&outcome.value, mover, game.traits()) != Ordering::Greater {
        return Ok(false);
    }
    if is_irreversible(moves.child(best)) {
        return Ok(false);
    }
    let has_promises = game.traits().promises().any();
    let fewest = if has_promises { MOVES_BEHIND_PROMISES } else { FEWEST_MOVES };
    let most_moves = fewest.max(outcome.counts.nodes / NODES_PER_MOVE);
    let survey = Survey::from(task.at(root), moves.child(best), most_moves)?;
    if survey.meets_root || survey.is_whole || !has_promises || task.game.traits().has_chance {
        return Ok(survey.meets_root);
    }
    drop(survey);

    let mut walk = Walk::new(task.game, task.limits);
    walk.deadline = task.deadline;
    let (settled, answers) = Default::default();
    let mut proof = WinProof { walk, winner: mover, settled, answers, most_moves, moves_made: 0, words_made: 0 };
    let value = V::from_payoff(&outcome.value);
    match proof.descend(root, UNLIMITED, |proof, _, level| proof.forces_after(&level.moves, best, &value)) {
        Ok(true) => Ok(false),
        Ok(false) => Err(false_promise(task.game.traits()).into()),
        Err(halt) if halt.is_endless() => Ok(true),
        // The search had no need of a state whose rules fail.
        Err(_) => Ok(task.limits.check().map(|()| false)?),
    }
}

/// A search for the ends of a win, in which the winner picks moves as a search that trusts `bounds` does.
struct WinProof<V> {
    walk: Walk<V>,
    winner: usize,
    settled: StateSet,
    /// For each settled state, the value that was asked of it and whether the winner forces that.
    answers: Vec<(V, bool)>,
    most_moves: u64,
    moves_made: u64,
    words_made: usize,
}

impl<V: Score> Walker<V> for WinProof<V> {
    fn walk(&mut self) -> &mut Walk<V> {
        &mut self.walk
    }
}

impl<V: Score> WinProof<V> {
    fn forces_after(&mut self, moves: &Moves, ordinal: usize, value: &V) -> Walked<bool> {
        self.forces(moves.child(ordinal), moves.without_reward(ordinal, value.clone())?)
    }

    /// Whether the winner can end the game with `value` or better. It halts at a cycle, and is paused if it takes long.
    fn forces(&mut self, state: &[u64], value: V) -> Walked<bool> {
        self.walk.enter()?;
        if let Some((asked, answer)) = self.settled.find(state).map(|number| &self.answers[number])
            && *asked == value
        {
            return Ok(*answer);
        }
        if self.moves_made > dive_moves(self.most_moves, self.walk.deepest) || is_dive_spent(self.words_made) {
            return Err(Halted::new(Reason::Paused));
        }
        let answer = self.descend(state, UNLIMITED, |proof, turn, level| {
            proof.moves_made += level.moves.len() as u64;
            proof.words_made += level.moves.words.len();
            let Turn::Player(mover) = turn else {
                return Ok(!value.beats(&proof.walk.game.utility(state)?, proof.winner));
            };
            let is_winner = mover == proof.winner;
            let tried =
                if is_winner { proof.candidates(&level.moves, &value)? } else { level.moves.possible().collect() };
            for ordinal in tried {
                if proof.forces_after(&level.moves, ordinal, &value)? == is_winner {
                    return Ok(is_winner);
                }
            }
            Ok(!is_winner)
        })?;
        if self.settled.insert(state, &self.walk.limits)?.1 {
            self.answers.push((value, answer));
        }
        Ok(answer)
    }

    /// The winner's move that ends the game with `value`, or else the first that `bounds` vouch for, or else all that
    /// they do not rule out.
    fn candidates(&mut self, moves: &Moves, value: &V) -> Walked<Vec<usize>> {
        let (mut open, mut vouched) = (Vec::new(), None);
        for ordinal in 0..moves.len() {
            let (child, needed) = (moves.child(ordinal), moves.without_reward(ordinal, value.clone())?);
            let is_enough = |result: &V| !needed.beats(result, self.winner);
            match self.walk.game.ending(child)? {
                Some(result) if is_enough(&result) => return Ok(vec![ordinal]),
                Some(_) => {}
                None => match self.walk.game.bounds(child)?.map(|(low, high)| [is_enough(&low), is_enough(&high)]) {
                    Some([true, true]) => vouched = vouched.or(Some(ordinal)),
                    Some([false, false]) => {}
                    _ => open.push(ordinal),
                },
            }
        }
        Ok(vouched.map_or(open, |ordinal| vec![ordinal]))
    }
}
