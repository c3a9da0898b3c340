//! Breadth-first search that keeps only the most promising states of each depth.

use super::Outcome;
use super::window::{Move, MoveIndex};
use crate::base::Limits;
use crate::engine::pegs::Obstacle;
use crate::engine::{StateSet, Trail};

/// Which states a beam keeps: those that cost least.
pub trait Ranking {
    /// The cost of `state`, to which the move `made` has led from a state that cost `before`.
    fn cost(&mut self, state: &[u64], made: &Move, before: f64) -> f64;

    /// Takes in a state that was kept.
    fn note(&mut self, _state: &[u64]) {}
}

pub struct Beam<'a> {
    pub moves: Vec<Move>,
    pub index: MoveIndex,
    pub starts: Vec<Vec<u64>>,
    /// The cells that the goal fills and those that it clears, unless it lies outside the window.
    pub goal: Option<(Vec<u64>, Vec<u64>)>,
    /// Every move removes pegs.
    pub reduces: bool,
    pub limits: &'a Limits,
}

impl Beam<'_> {
    #[inline]
    fn is_goal(&self, state: &[u64]) -> bool {
        self.goal.as_ref().is_some_and(|(fill, clear)| {
            state.iter().zip(fill).zip(clear).all(|((it, fill), clear)| it & (fill | clear) == *fill)
        })
    }

    /// Says how it ended and how many states it kept. It has `Finished` only if it never had to drop a state or a cell.
    pub fn run(&self, ranking: &mut impl Ranking, width: usize, most_states: u64) -> Result<(Outcome, u64), Obstacle> {
        let Beam { ref moves, ref index, reduces, limits, .. } = *self;
        if self.starts.iter().any(|start| self.is_goal(start)) {
            return Ok((Outcome::Found(Vec::new()), 1));
        }
        let (mut kept, mut layer) = (Trail::default(), Vec::new());
        for start in &self.starts {
            layer.push((0.0, kept.reach(start, None, limits)?.0));
        }
        let (mut state, mut playable) = (self.starts[0].clone(), Vec::new());
        let mut is_complete = true;
        while !layer.is_empty() && kept.states.len() as u64 <= most_states {
            let mut children = StateSet::default();
            let mut candidates: Vec<(f64, u32, u32)> = Vec::new();
            for &(cost, parent) in &layer {
                limits.check()?;
                state.copy_from_slice(kept.states.get(parent));
                index.playable(moves, &state, &mut playable);
                for &number in &playable {
                    let next = &moves[number as usize];
                    if next.leaves_window {
                        is_complete = false;
                        continue;
                    }
                    next.flip(&mut state);
                    if self.is_goal(&state) {
                        let path: Vec<&[u64]> =
                            kept.path_to(parent).into_iter().map(|it| kept.states.get(it)).collect();
                        let line = path.windows(2).map(|step| index.between(moves, step[0], step[1]));
                        let line = line.chain([next.placement.clone()]).collect();
                        return Ok((Outcome::Found(line), kept.states.len() as u64));
                    }
                    // Where every move removes pegs, a state seldom comes back at another depth.
                    if (reduces || kept.states.find(&state).is_none())
                        && let (child, true) = children.insert(&state, limits)?
                    {
                        candidates.push((ranking.cost(&state, next, cost), child as u32, parent as u32));
                    }
                    next.flip(&mut state);
                }
            }
            if candidates.len() > width {
                is_complete = false;
                candidates.select_nth_unstable_by(width, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
                candidates.truncate(width);
            }
            layer.clear();
            for (cost, child, parent) in candidates {
                let child = children.get(child as usize);
                if let (number, true) = kept.reach(child, Some(parent as usize), limits)? {
                    ranking.note(child);
                    layer.push((cost, number));
                }
            }
            limits.progress(|| (format!("{} positions, up to {width} at each depth", kept.states.len()), None));
        }
        Ok((
            if is_complete && layer.is_empty() { Outcome::Finished } else { Outcome::Budget },
            kept.states.len() as u64,
        ))
    }
}
