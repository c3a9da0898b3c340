//! Walks over random graphs, against plain recursion.

mod searches;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::{Evaluator, Moves, Walk};
use crate::base::{Fallible, Limits};
use crate::engine::{Claim, Ending};
use crate::number::Exact;

const NODES: usize = 7;

struct Graph {
    children: Vec<Vec<usize>>,
    is_goal: Vec<bool>,
    values: Vec<i64>,
}

impl Moves for &Graph {
    fn children(&mut self, state: &[u64], out: &mut Vec<u64>) -> Fallible<u64> {
        out.extend(self.children[state[0] as usize].iter().map(|&child| child as u64));
        Ok(out.len() as u64)
    }
}

impl Evaluator for &Graph {
    fn is_goal(&mut self, state: &[u64]) -> Fallible<bool> {
        Ok(self.is_goal[state[0] as usize])
    }

    fn value(&mut self, state: &[u64]) -> Fallible<Exact> {
        Ok(self.values[state[0] as usize].into())
    }
}

impl Graph {
    fn random(random: &mut Random) -> Graph {
        let mut children = |node: usize| -> Vec<usize> {
            let first = if random.random_bool(0.1) { 0 } else { node + 1 };
            (0..random.random_range(0..=3))
                .map(|_| random.random_range(first..=NODES))
                .filter(|it| *it < NODES)
                .collect()
        };
        Graph {
            children: (0..NODES).map(&mut children).collect(),
            is_goal: (0..NODES).map(|_| random.random_bool(0.2)).collect(),
            values: (0..NODES).map(|node| node as i64 / 2 + random.random_range(0..2)).collect(),
        }
    }

    /// Every line from node 0, the shortest first, up to a length that only a cycle allows.
    fn lines(&self) -> Vec<Vec<usize>> {
        let mut lines = vec![vec![0]];
        let mut next = 0;
        while let Some(line) = lines.get(next).filter(|line| line.len() <= NODES).cloned() {
            lines.extend(self.children[line[line.len() - 1]].iter().map(|&child| [&line[..], &[child]].concat()));
            next += 1;
        }
        lines
    }
}

#[test]
fn walks_agree_with_listing_every_line() {
    for seed in 0..500 {
        let mut graph = &Graph::random(&mut Random::seed_from_u64(seed));
        let lines = graph.lines();
        let limits = Limits::default();
        let walk = move |limits| Walk::new(graph, Some(1), &[vec![0]], 100, limits).unwrap();
        let solutions: Vec<_> = lines.iter().filter(|line| graph.is_goal[line[line.len() - 1]]).collect();

        let mut solver = walk(&limits);
        let length = match solver.solve(&mut |state| graph.is_goal(state)).unwrap() {
            Ending::Found(goal) => Some(solver.trail.path_to(goal).len()),
            _ => None,
        };
        assert_eq!(length, solutions.first().map(|line| line.len()), "seed {seed}");

        let census = walk(&limits).census(&mut |state| graph.is_goal(state)).unwrap().unwrap();
        let has_cycle = lines.iter().any(|line| line.len() > NODES);
        assert_eq!(census.solutions, (!has_cycle).then(|| solutions.len().into()), "seed {seed}");

        let falls = |line: &&Vec<usize>| line.windows(2).any(|pair| graph.values[pair[1]] < graph.values[pair[0]]);
        let shortest = lines.iter().find(falls).map(Vec::len);
        let mut checker = walk(&limits);
        let length = match checker.check(&mut graph, Claim::NeverFalls).unwrap().0 {
            Ending::Found(breach) => Some(checker.trail.path_to(breach.states[0]).len() + 1),
            _ => None,
        };
        assert_eq!(length, shortest, "seed {seed}");
    }
}
