//! Tests the promises of a large game on the endgames of random plays.
//!
//! One endgame seldom holds two states that a key folds together, such as a board and its mirror image. So a play
//! looks out for a *twin*, another state with the key of its own, and keeps the two in step until both can be solved.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;

use super::super::game::{Game, Moves, Turn};
use super::super::mcts::MAX_PLAYOUT_MOVES;
use super::super::score::Score;
use super::compare::{Comparison, Start, unless_it_fails};
use crate::base::Fallible;

/// An endgame may have one state for this many moves of the whole sample, so that there are many endgames.
const MOVES_PER_ENDGAME_STATE: u64 = 64;
const SMALLEST_ENDGAME_STATES: u64 = 64;
/// A rule that fails is run again to describe the fault, which costs far more than a move.
const MOST_FAILED_PLAYS: u64 = 8;
/// Twins are looked for among this many of the first states met, which are the likeliest to be met again.
const REMEMBERED_KEYS: usize = 1 << 12;

/// A state and the ordinals of the moves that led to it.
#[derive(Clone)]
struct Reached {
    state: Vec<u64>,
    line: Vec<usize>,
}

impl Reached {
    fn after(&self, moves: &Moves, ordinal: usize) -> Reached {
        Reached { state: moves.child(ordinal).to_vec(), line: [&self.line[..], &[ordinal]].concat() }
    }

    fn start(&self) -> Start<'_> {
        (&self.state, &self.line)
    }
}

/// One state of a random play, and its twin if it has one.
type Stage = (Reached, Option<Reached>);

struct Endgames {
    random: Xoshiro256PlusPlus,
    moves_left: u64,
    seeks_twins: bool,
    first_with_key: FxHashMap<Vec<u64>, Reached>,
}

/// Tests endgames until about `moves` moves have been made.
pub fn sample<V: Score>(comparison: &mut Comparison<V>, moves: u64, seed: u64) -> Fallible<()> {
    let mut endgames = Endgames {
        random: Xoshiro256PlusPlus::seed_from_u64(seed),
        moves_left: moves,
        seeks_twins: comparison.promises.key,
        first_with_key: FxHashMap::default(),
    };
    let most_states = (moves / MOVES_PER_ENDGAME_STATE).max(SMALLEST_ENDGAME_STATES);
    // Endgames start as early as they can: a move earlier after one that was solved, and later after one too large.
    let mut moves_to_go = 1usize;
    while endgames.moves_left > 0 && comparison.has_time()? {
        endgames.spend(1);
        let Some(play) = unless_it_fails(endgames.play(comparison.task.game, comparison.task.root))? else {
            endgames.spend((moves / MOST_FAILED_PLAYS) as usize);
            continue;
        };
        let (reached, twin) = &play[play.len().saturating_sub(1 + moves_to_go)];
        let starts: Vec<Start> = [reached].into_iter().chain(twin).map(Reached::start).collect();
        match comparison.compare(&starts, most_states as usize)? {
            Some(graphs) => {
                graphs.iter().for_each(|graph| endgames.spend(graph.len() + graph.children.edges()));
                moves_to_go = play.len().min(moves_to_go + 1);
            }
            None => {
                endgames.spend(most_states as usize);
                moves_to_go /= 2;
            }
        }
    }
    Ok(())
}

impl Endgames {
    fn spend(&mut self, moves: usize) {
        self.moves_left = self.moves_left.saturating_sub(moves as u64);
    }

    /// The stages of one random play, from the root.
    fn play<V: Score>(&mut self, game: &mut dyn Game<V>, root: &[u64]) -> Fallible<Vec<Stage>> {
        let mut play = vec![(Reached { state: root.to_vec(), line: Vec::new() }, None)];
        let mut moves = Moves::default();
        while let Some((reached, twin)) = play.last()
            && self.moves_left > 0
            && play.len() <= MAX_PLAYOUT_MOVES
            && game.expand(&reached.state, &mut moves)? != Turn::Over
        {
            self.spend(moves.len());
            let possible: Vec<usize> = moves.possible().collect();
            let next = reached.after(&moves, possible[self.random.random_range(0..possible.len())]);
            let twin = if self.seeks_twins { self.twin_of(&next, twin.as_ref(), game)? } else { None };
            play.push((next, twin));
        }
        Ok(play)
    }

    /// Another state with the key of `reached`: a child of the last twin, or else one that was met before.
    fn twin_of<V: Score>(
        &mut self,
        reached: &Reached,
        last_twin: Option<&Reached>,
        game: &mut dyn Game<V>,
    ) -> Fallible<Option<Reached>> {
        let (mut key, mut other_key) = (Vec::new(), Vec::new());
        game.key(&reached.state, &mut key)?;
        if let Some(last_twin) = last_twin {
            let mut moves = Moves::default();
            game.expand(&last_twin.state, &mut moves)?;
            self.spend(moves.len());
            for ordinal in moves.possible() {
                other_key.clear();
                game.key(moves.child(ordinal), &mut other_key)?;
                if other_key == key && moves.child(ordinal) != reached.state {
                    return Ok(Some(last_twin.after(&moves, ordinal)));
                }
            }
        }
        let met = self.first_with_key.get(&key);
        if met.is_none() && self.first_with_key.len() < REMEMBERED_KEYS {
            self.first_with_key.insert(key, reached.clone());
            return Ok(None);
        }
        Ok(met.filter(|met| met.state != reached.state).cloned())
    }
}
