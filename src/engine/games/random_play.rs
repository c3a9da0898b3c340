//! The weakest player: one game of moves at random, whose result stands for the value.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::game::{Moves, Turn};
use super::halt::{Halt, Walked};
use super::mcts::MAX_PLAYOUT_MOVES;
use super::outcome::{Counts, Outcome};
use super::plan::{Method, Task};
use super::score::{Payoff, Score};

pub fn play<V: Score>(task: &mut Task<V>, seed: u64) -> Walked<Outcome> {
    let Task { game, root, limits, .. } = task.at(task.root);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (mut state, mut moves) = (root.to_vec(), Moves::default());
    let mut played = Vec::new();
    let mut first_roll = None;
    let mut rewards = Vec::new();
    let mut capped = 0;
    let rest = loop {
        let turn = limits.check().and_then(|()| game.expand(&state, &mut moves));
        let ordinal = match turn.map_err(|fault| Halt::from(fault).through_line(&played))? {
            Turn::Over => break game.utility(&state),
            _ if played.len() == MAX_PLAYOUT_MOVES => {
                capped = 1;
                break game.estimate(&state);
            }
            Turn::Player(_) => random.random_range(0..moves.len()),
            Turn::Chance => {
                first_roll.get_or_insert(played.len());
                moves.roll(random.random())
            }
        };
        played.push(ordinal);
        rewards.extend(moves.reward(ordinal).cloned());
        state = moves.child(ordinal).to_vec();
    };
    let rest = rest.map_err(|fault| Halt::from(fault).through_line(&played))?.to_payoff();
    let value = rewards.iter().try_fold(rest, |sum: Payoff, reward| sum.plus(reward))?;
    let counts = Counts { nodes: played.len() as u64 + 1, leaves: 1, capped, ..Counts::default() };
    played.truncate(first_roll.unwrap_or(usize::MAX));
    Ok(Outcome { depth: played.len(), counts, ..Outcome::new(Method::RandomPlay, value, played) })
}
