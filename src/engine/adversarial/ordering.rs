//! What a search remembers about good moves: killer moves for each ply, and history for each player.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ordering {
    #[default]
    Written,
    Reversed,
    Priority,
    BestFirst,
    WorstFirst,
    Shuffled,
}

/// The last two moves that caused a cut at each ply.
#[derive(Default)]
pub struct Killers(Vec<[Option<u64>; 2]>);

impl Killers {
    /// 2 for the latest killer, 1 for the one before it, and otherwise 0.
    #[inline]
    pub fn rank(&self, ply: usize, id: u64) -> u8 {
        match self.0.get(ply) {
            Some(&[Some(latest), _]) if latest == id => 2,
            Some(&[_, Some(earlier)]) if earlier == id => 1,
            _ => 0,
        }
    }

    #[inline]
    pub fn remember(&mut self, ply: usize, id: u64) {
        if self.0.len() <= ply {
            self.0.resize(ply + 1, [None; 2]);
        }
        if self.0[ply][0] != Some(id) {
            self.0[ply] = [Some(id), self.0[ply][0]];
        }
    }
}

const HISTORY_BITS: u32 = 14;

/// How much each player's moves have achieved anywhere in the tree. Moves share a counter now and then, which can
/// only make the order worse.
#[derive(Default)]
pub struct History(Vec<i64>);

impl History {
    /// The most that [`History::nudge`] lets a score reach, either way.
    pub const CEILING: i64 = 1 << 14;

    #[inline]
    fn slot(mover: usize, id: u64) -> usize {
        const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
        (id.wrapping_mul(SPREAD) >> (64 - HISTORY_BITS)) as usize ^ (mover & 1)
    }

    #[inline]
    pub fn score(&self, mover: usize, id: u64) -> i64 {
        self.0.get(History::slot(mover, id)).copied().unwrap_or(0)
    }

    #[inline]
    pub fn reward(&mut self, mover: usize, id: u64, amount: i64) {
        if self.0.is_empty() {
            self.0 = vec![0; 1 << HISTORY_BITS];
        }
        let score = &mut self.0[History::slot(mover, id)];
        *score = score.saturating_add(amount);
    }

    /// Moves a score some `steps` towards the ceiling, or the floor, so that old results fade.
    #[inline]
    pub fn nudge(&mut self, mover: usize, id: u64, steps: i64) {
        const STEPS_TO_CEILING: i64 = 256;
        let distance = steps.signum() * History::CEILING - self.score(mover, id);
        self.reward(mover, id, distance * steps.abs().min(STEPS_TO_CEILING) / STEPS_TO_CEILING);
    }
}

/// A finer name for a move than its id: the id, and the small changes that it makes to the state. It tells a stone
/// that is dropped onto the second row of a column from one that is dropped onto the fifth.
#[inline(always)]
pub fn footprint(id: u64, before: &[u64], after: &[u64]) -> u64 {
    const MOST_CHANGED_BITS: u32 = 2;
    before.iter().zip(after).fold(id, |print, (before, after)| {
        let change = before ^ after;
        let rest = (0..MOST_CHANGED_BITS).fold(change, |rest, _| rest & rest.wrapping_sub(1));
        print.rotate_left(21) ^ if rest == 0 { change } else { 0 }
    })
}
