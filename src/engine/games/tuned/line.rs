//! Finds the best line once the value is known, by asking at each step for a move that keeps it. The table holds
//! the proof of the value, so nearly every question is answered at once.

use std::cmp::Ordering;

use super::super::game::{Moves, Turn};
use super::super::halt::{Halted, Reason, Walked, false_promise};
use super::super::score::Score;
use super::super::tie_break::{best_defence, standing, standing_among};
use super::super::walk::{MAX_PLIES, UNLIMITED, Walker, below};
use super::pool::{Answer, Mode, Pool};
use super::worker::gain;
use crate::engine::StateSet;

/// What the players can force with no help from an estimate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Forcing {
    /// For each player, whether they can force the value or better.
    pub sure: [bool; 2],
    /// The player who is sure of it and should hurry, while the other holds out.
    pub winner: Option<usize>,
}

impl<V: Score> Pool<V> {
    /// The ordinals of the best moves from `root`, whose value at `depth` is `value`, and whether they end in a state
    /// that they have met before. They may only if there is a winner, who must then be found a way on.
    pub fn best_line(
        &mut self,
        root: &[u64],
        mut depth: i32,
        mut value: i64,
        forcing: Forcing,
    ) -> Walked<(Vec<usize>, bool)> {
        let (mut line, mut state, mut moves) = (Vec::new(), root.to_vec(), Moves::default());
        let mut seen = StateSet::default();
        while depth > 0 {
            if depth == UNLIMITED && (!seen.insert(&state, &self.walk().limits)?.1 || line.len() > MAX_PLIES) {
                if line.len() <= MAX_PLIES
                    && standing(&V::from_rank(value).to_payoff(), 0, self.game().traits()).is_ne()
                {
                    return Ok((line, true));
                }
                return Err(Halted::new(Reason::Cycle).through_line(&line));
            }
            let step = self.next_move(&state, &mut moves, depth, value, forcing);
            let Some(ordinal) = step.map_err(|halt| halt.through_line(&line))? else { break };
            line.push(ordinal);
            state = moves.child(ordinal).to_vec();
            value = value.saturating_sub(gain(&moves, ordinal));
            depth = below(depth);
        }
        Ok((line, false))
    }

    /// A best move of `state`, unless the game is over.
    fn next_move(
        &mut self,
        state: &[u64],
        moves: &mut Moves,
        depth: i32,
        value: i64,
        forcing: Forcing,
    ) -> Walked<Option<usize>> {
        let Turn::Player(mover) = self.game().expand(state, moves)? else {
            let is_kept = self.game().utility(state)?.rank() == value;
            return if is_kept { Ok(None) } else { Err(false_promise(self.game().traits()).into()) };
        };
        // A move that is sure of the value is better than one that an estimate makes look as good.
        let mode = match depth {
            UNLIMITED => Mode::Exact,
            _ if forcing.sure[mover] => worst_case_for(mover),
            _ => Mode::Heuristic,
        };
        if let Some(winner) = forcing.winner
            && let Some((needed, answer)) = self.quickest(state, depth, winner, value)?
        {
            if mover == winner {
                return Ok(answer.best.or(Some(0)));
            }
            if needed > 1
                && let Some(longest) = self.guarantee(state, needed - 1, worst_case_for(winner), winner, value)?.best
            {
                // The longest defence may also lose by more.
                let rest = value.saturating_sub(gain(moves, longest));
                let kept = self.guarantee(moves.child(longest), depth - 1, mode, mover, rest);
                if reaches(mover, kept.map_err(|halt| halt.through(longest))?.rank, rest) {
                    return Ok(Some(longest));
                }
            }
        }
        let answer = self.guarantee(state, depth, mode, mover, value)?;
        if answer.rank != value {
            return Err(false_promise(self.game().traits()).into());
        }
        let chosen = answer.best.unwrap_or(0);
        let score = V::from_rank(value);
        let result = score.to_payoff();
        let seen = self.leaves().endings.numbers();
        if depth == 1 || standing_among(&result, mover, self.game().traits(), seen) != Ordering::Less {
            return Ok(Some(chosen));
        }
        let keeps_value = |pool: &mut Pool<V>, child: &[u64], rest: V| {
            let rest = rest.rank();
            Ok(reaches(mover, pool.guarantee(child, below(depth), mode, mover, rest)?.rank, rest))
        };
        best_defence(self, moves, mover, &score, chosen, keeps_value).map(Some)
    }

    /// Asks whether `player` gets `value` or better.
    fn guarantee(&mut self, state: &[u64], depth: i32, mode: Mode, player: usize, value: i64) -> Walked<Answer> {
        let is_worst = mode == Mode::Exact && value == if player == 0 { self.range.0 } else { self.range.1 };
        let pivot = if player == 0 { value.checked_sub(1).map(|_| value) } else { value.checked_add(1) };
        match pivot.filter(|_| !is_worst) {
            Some(pivot) => self.ask(state, depth, mode, pivot),
            // Nothing is worse than `value`, so any move will do.
            None => Ok(Answer { rank: value, best: None, settled: false }),
        }
    }

    /// The proof, if `player` can force the game to end within `depth` with `value` or better.
    pub fn forces(&mut self, state: &[u64], depth: i32, player: usize, value: i64) -> Walked<Option<Answer>> {
        let answer = self.guarantee(state, depth, worst_case_for(player), player, value)?;
        Ok(reaches(player, answer.rank, value).then_some(answer))
    }

    /// The least depth, up to `limit`, within which `player` can force `value`, and the proof.
    fn quickest(&mut self, state: &[u64], limit: i32, player: usize, value: i64) -> Walked<Option<(i32, Answer)>> {
        for depth in 1..=limit {
            if let Some(answer) = self.forces(state, depth, player, value)? {
                return Ok(Some((depth, answer)));
            }
        }
        Ok(None)
    }
}

fn worst_case_for(player: usize) -> Mode {
    if player == 0 { Mode::Pessimistic } else { Mode::Optimistic }
}

fn reaches(player: usize, rank: i64, value: i64) -> bool {
    if player == 0 { rank >= value } else { rank <= value }
}
