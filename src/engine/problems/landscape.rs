//! The lie of the land: around one state, and over a whole space.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::walker::Walker;
use super::{Amount, Gene, Problem, Scored, Space};
use crate::base::{Fallible, Limits};

/// The most genes that a neighbourhood keeps of its neighbours.
const KEPT_GENES: usize = 1 << 20;

#[derive(Clone, Debug)]
pub struct Neighbourhood {
    pub centre: Scored,
    pub better: u64,
    pub equal: u64,
    pub worse: u64,
    /// How many neighbours break the requirement. They are worse, or equal if the centre breaks it too.
    pub infeasible: u64,
    /// The neighbours, best first, or only the best of them if they are very many.
    pub neighbours: Vec<Scored>,
}

pub fn neighbourhood<P: Problem>(
    space: &Space,
    problem: &mut P,
    genes: &[Gene],
    limits: &Limits,
) -> Fallible<Neighbourhood> {
    let here = problem.evaluate(genes)?.score;
    let centre = Scored { genes: genes.to_vec(), value: problem.amount(&here) };
    let mut found = Neighbourhood { centre, better: 0, equal: 0, worse: 0, infeasible: 0, neighbours: Vec::new() };
    let room = (KEPT_GENES / genes.len().max(16)).max(8);
    let mut kept: Vec<(P::Score, Vec<Gene>)> = Vec::new();
    let keep_best = |kept: &mut Vec<(P::Score, Vec<Gene>)>| {
        kept.sort_by(|(one, _), (other, _)| other.cmp(one));
        kept.truncate(room);
    };
    let mut walker = Walker::new(space);
    walker.jump(problem, genes);
    for change in 0..walker.changes(space, problem)? {
        limits.check()?;
        if walker.try_change(space, problem, change)? {
            let score = problem.evaluate(&walker.genes)?.score;
            let is_infeasible = problem.value(&score).is_none();
            found.infeasible += u64::from(is_infeasible);
            match if is_infeasible && found.centre.value.is_none() { Ordering::Equal } else { score.cmp(&here) } {
                Ordering::Greater => found.better += 1,
                Ordering::Equal => found.equal += 1,
                Ordering::Less => found.worse += 1,
            }
            kept.push((score, walker.genes.clone()));
            if kept.len() == 2 * room {
                keep_best(&mut kept);
            }
            walker.undo();
        }
    }
    keep_best(&mut kept);
    found.neighbours = kept.into_iter().map(|(score, genes)| Scored { genes, value: problem.amount(&score) }).collect();
    Ok(found)
}

/// Optima, plateaus and basins are counted among the states that keep the requirement.
#[derive(Clone, Debug, Default)]
pub struct Landscape {
    pub states: u64,
    pub feasible: u64,
    pub optima: u64,
    /// The states that are not globally best and have no better neighbour, and those whose neighbours are all worse.
    pub local_optima: u64,
    pub strict_local_optima: u64,
    /// The groups of two or more equal states that are linked as neighbours.
    pub plateaus: u64,
    pub largest_plateau: u64,
    /// The highest first, and of those the largest.
    pub basins: Vec<Basin>,
}

/// The states from which steepest ascent, taking the first of equal choices, ends on one peak or one plateau.
#[derive(Clone, Debug)]
pub struct Basin {
    /// The number of a state at which it ends, for [`Space::state`].
    pub summit: u64,
    pub value: Amount,
    pub size: u64,
    pub is_global: bool,
}

/// Surveys a space of this many states.
pub fn landscape<P: Problem>(space: &Space, problem: &mut P, states: u32, limits: &Limits) -> Fallible<Landscape> {
    limits.reserve(states as usize, size_of::<P::Score>() + 3 * size_of::<u32>())?;
    let mut scores = Vec::with_capacity(states as usize);
    let mut genes = space.state(0);
    for _ in 0..states {
        limits.check()?;
        scores.push(problem.evaluate(&genes)?.score);
        space.advance(&mut genes);
    }
    let best = scores.iter().max().expect("no space is empty");

    let mut found = Landscape { states: states.into(), ..Landscape::default() };
    let mut uphill = Forest::new(states);
    let mut level = Forest::new(states);
    let mut walker = Walker::new(space);
    for (state, here) in (0..states).zip(&scores) {
        limits.progress(|| (format!("state {state} of {states}"), Some(f64::from(state) / f64::from(states))));
        walker.jump(problem, &genes);
        space.advance(&mut genes);
        if problem.value(here).is_none() {
            continue;
        }
        let (mut steepest, mut has_equal) = (state, false);
        for change in 0..walker.changes(space, problem)? {
            limits.check()?;
            if walker.try_change(space, problem, change)? {
                let neighbour = space.number(&walker.genes) as u32;
                walker.undo();
                if scores[neighbour as usize] > scores[steepest as usize] {
                    steepest = neighbour;
                } else if scores[neighbour as usize] == *here {
                    has_equal = true;
                    level.join(state, neighbour);
                }
            }
        }
        uphill.0[state as usize] = steepest;
        let is_local_optimum = steepest == state && here < best;
        found.feasible += 1;
        found.optima += u64::from(here == best);
        found.local_optima += u64::from(is_local_optimum);
        found.strict_local_optima += u64::from(is_local_optimum && !has_equal);
    }

    let mut plateau_sizes = vec![0u32; states as usize];
    let mut basins: FxHashMap<u32, Basin> = FxHashMap::default();
    for state in 0..states {
        limits.check()?;
        plateau_sizes[level.root(state) as usize] += 1;
        let summit = uphill.root(state);
        let score = &scores[summit as usize];
        // A state that breaks the requirement leads nowhere, and no other leads to it.
        if let Some(value) = problem.amount(score) {
            let basin = Basin { summit: summit.into(), value, size: 0, is_global: score == best };
            basins.entry(level.root(summit)).or_insert(basin).size += 1;
        }
    }
    for size in plateau_sizes.into_iter().filter(|&size| size > 1) {
        found.plateaus += 1;
        found.largest_plateau = found.largest_plateau.max(size.into());
    }
    found.basins = basins.into_values().collect();
    found.basins.sort_by_key(|basin| (std::cmp::Reverse((&scores[basin.summit as usize], basin.size)), basin.summit));
    Ok(found)
}

/// States that each point to another, or to themselves if they are roots.
struct Forest(Vec<u32>);

impl Forest {
    fn new(states: u32) -> Forest {
        Forest((0..states).collect())
    }

    fn root(&mut self, mut state: u32) -> u32 {
        while self.0[state as usize] != state {
            let grandparent = self.0[self.0[state as usize] as usize];
            self.0[state as usize] = grandparent;
            state = grandparent;
        }
        state
    }

    fn join(&mut self, one: u32, other: u32) {
        let (one, other) = (self.root(one), self.root(other));
        self.0[one.max(other) as usize] = one.min(other);
    }
}
