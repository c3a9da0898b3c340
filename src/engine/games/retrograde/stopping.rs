//! The quick way with a cycle through chance that play is sure to leave, whatever the players do.
//!
//! Such a component has just one set of values that agree with their children's. Swept in postorder, each member needs
//! only those before it, except for the *heads* of the few edges that lead back. So a sweep maps the heads' values to
//! better ones, by steps that shrink in a steady ratio, and Aitken's extrapolation jumps to where they would end.
//!
//! That is only a guess. The heads' bounds are then moved a little outwards and swept once more, rounding outwards. If
//! they all come back inside, further sweeps could only narrow them, so they hold the true values. Otherwise this
//! declines, and `intervals` does the work.

use super::super::game::Turn;
use super::super::graph::Graph;
use super::super::halt::Walked;
use super::intervals::{Interval, TIGHT, float_probabilities, mean};

/// The most jumps, each after two sweeps.
const JUMPS: usize = 24;
/// The most sweeps for seeing that play is sure to leave.
const LEAVING_SWEEPS: usize = 8;
/// Heads have come to rest when they move by no more than this share of the largest payoff.
const AT_REST: f64 = 4.0 * f64::EPSILON;
/// Each try moves the bounds outwards by this many times more than the last.
const WIDENING: f64 = 4.0;

struct Member {
    turn: Turn,
    /// Where its children end in `Sweeper::children`.
    end: usize,
    /// Where its probabilities start in `Sweeper::probabilities`.
    probabilities: usize,
}

/// One component at a time, copied so that it lies together in memory.
#[derive(Default)]
pub struct Sweeper {
    /// In postorder.
    members: Vec<Member>,
    /// Places in `bounds`.
    children: Vec<u32>,
    probabilities: Vec<f64>,
    /// The members', and then one for each move that leaves.
    bounds: Vec<Interval>,
    heads: Vec<usize>,
}

impl Sweeper {
    /// Bounds the `members` of a component, or gives false. `places` has each one's place
    /// among them.
    pub fn solve(
        &mut self,
        graph: &Graph,
        members: &[u32],
        places: &[u32],
        intervals: &mut [Interval],
        poll: &mut dyn FnMut() -> Walked<()>,
    ) -> Walked<bool> {
        self.load(graph, members, places, intervals);
        let exits = &self.bounds[members.len()..];
        let inherited = exits.iter().map(|exit| exit.width()).fold(0.0, f64::max);
        let largest = exits.iter().map(|exit| exit.high.max(-exit.low)).fold(0.0, f64::max);
        let is_finite = exits.iter().all(|exit| exit.width().is_finite());
        let is_solved = is_finite
            && self.is_sure_to_leave()
            && self.come_to_rest(AT_REST * largest, poll)?
            && self.prove(largest, poll)?
            && self.bounds[..members.len()].iter().all(|bounds| bounds.width() - inherited <= TIGHT * largest);
        if is_solved {
            members.iter().rev().zip(&self.bounds).for_each(|(&member, &bounds)| intervals[member as usize] = bounds);
        }
        Ok(is_solved)
    }

    fn load(&mut self, graph: &Graph, members: &[u32], places: &[u32], intervals: &[Interval]) {
        self.members.clear();
        self.children.clear();
        self.probabilities.clear();
        self.heads.clear();
        self.bounds.clear();
        self.bounds.resize(members.len(), Interval::default());
        let (mut last_kind, mut probabilities) = (None, 0);
        for (own, node) in members.iter().rev().map(|&member| member as usize).enumerate() {
            for child in graph.children.of(node) {
                let place = places[child] as usize;
                if members.get(place) == Some(&(child as u32)) {
                    let target = members.len() - 1 - place;
                    self.heads.extend((target >= own && self.heads.last() != Some(&target)).then_some(target));
                    self.children.push(target as u32);
                } else {
                    self.children.push(self.bounds.len() as u32);
                    self.bounds.push(intervals[child]);
                }
            }
            let (turn, kind) = (graph.turns[node], graph.turns.kind(node));
            if turn == Turn::Chance && last_kind.replace(kind) != Some(kind) {
                probabilities = self.probabilities.len();
                self.probabilities.extend(float_probabilities(graph, node));
            }
            self.members.push(Member { turn, end: self.children.len(), probabilities });
        }
        self.heads.sort_unstable();
        self.heads.dedup();
    }

    /// Whether play may leave from every member: by every move of a player, and by some outcome of chance.
    fn is_sure_to_leave(&self) -> bool {
        let mut may_leave = vec![false; self.members.len()];
        (0..LEAVING_SWEEPS).any(|_| {
            let mut start = 0;
            for (own, member) in self.members.iter().enumerate() {
                let mut children = self.children[std::mem::replace(&mut start, member.end)..member.end].iter();
                let leaves = |&child: &u32| may_leave.get(child as usize) != Some(&false);
                may_leave[own] = if member.turn == Turn::Chance { children.any(leaves) } else { children.all(leaves) };
            }
            !may_leave.contains(&false)
        })
    }

    /// Sweeps once, and gives the heads' new bounds.
    fn sweep(&mut self, poll: &mut dyn FnMut() -> Walked<()>) -> Walked<Vec<Interval>> {
        poll()?;
        let mut start = 0;
        for (own, member) in self.members.iter().enumerate() {
            let children = self.children[std::mem::replace(&mut start, member.end)..member.end].iter();
            let children = children.map(|&child| self.bounds[child as usize]);
            self.bounds[own] = match member.turn {
                Turn::Player(0) => children.reduce(Interval::max).unwrap_or_default(),
                Turn::Player(_) => children.reduce(Interval::min).unwrap_or_default(),
                Turn::Chance | Turn::Over => mean(children, &self.probabilities[member.probabilities..]),
            };
        }
        Ok(self.at_heads())
    }

    fn at_heads(&self) -> Vec<Interval> {
        self.heads.iter().map(|&head| self.bounds[head]).collect()
    }

    /// Sweeps and jumps until no head moves by more than `still`, and says whether that came about.
    fn come_to_rest(&mut self, still: f64, poll: &mut dyn FnMut() -> Walked<()>) -> Walked<bool> {
        let steps = |from: &[Interval], to: &[Interval]| -> Vec<[f64; 2]> {
            from.iter().zip(to).map(|(from, to)| [to.low - from.low, to.high - from.high]).collect()
        };
        let is_still = |steps: &[[f64; 2]]| steps.as_flattened().iter().all(|step| step.abs() <= still);
        for _ in 0..JUMPS {
            let (start, once) = (self.at_heads(), self.sweep(poll)?);
            let first = steps(&start, &once);
            if is_still(&first) {
                return Ok(true);
            }
            let second = steps(&once, &self.sweep(poll)?);
            if is_still(&second) {
                return Ok(true);
            }
            // How many times the second step is still to come, if each is the same share of the one before it.
            let [low, high] = [0, 1].map(|end| {
                let product =
                    |other: &[[f64; 2]]| first.iter().zip(other).map(|(one, other)| one[end] * other[end]).sum::<f64>();
                let ratio = product(&second) / product(&first);
                if (0.0..1.0).contains(&ratio) { ratio / (1.0 - ratio) } else { 0.0 }
            });
            for (&head, step) in self.heads.iter().zip(second) {
                self.bounds[head].low += low * step[0];
                self.bounds[head].high += high * step[1];
            }
        }
        Ok(false)
    }

    /// Makes the bounds true ones, if a margin of less than [`TIGHT`] of the `largest` payoff does that.
    fn prove(&mut self, largest: f64, poll: &mut dyn FnMut() -> Walked<()>) -> Walked<bool> {
        let guess = self.at_heads();
        let mut share = f64::EPSILON;
        while share < TIGHT {
            let widened =
                |guess: &Interval| Interval { low: guess.low - share * largest, high: guess.high + share * largest };
            self.heads.iter().zip(&guess).for_each(|(&head, guess)| self.bounds[head] = widened(guess));
            let is_inside = |(swept, guess): (&Interval, Interval)| guess.low <= swept.low && swept.high <= guess.high;
            if self.sweep(poll)?.iter().zip(guess.iter().map(widened)).all(is_inside) {
                return Ok(true);
            }
            share *= WIDENING;
        }
        Ok(false)
    }
}
