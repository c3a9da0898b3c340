//! The searches that heed costs, and the test of promises, on random graphs against Bellman and Ford's relaxation.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::base::{Fallible, Limits};
use crate::engine::Ending;
use crate::engine::puzzles::promises::{Verdict, test};
use crate::engine::puzzles::{
    Allowance, BestFirst, Cost, Deepening, Flaw, Moves, Order, Outcome, Promises, StateSpace, Steps, Walk,
};
use crate::number::Exact;

const NODES: usize = 9;
const ORDERS: [Order; 5] = [Order::BreadthFirst, Order::DepthFirst, Order::UniformCost, Order::Greedy, Order::AStar];

/// Its numbers count quarters, which `unit` turns into one kind of cost.
#[derive(Clone)]
struct Graph {
    moves: Vec<Vec<(usize, i64)>>,
    is_goal: Vec<bool>,
    estimates: Vec<i64>,
    keys: Option<Vec<u64>>,
    unit: fn(i64) -> Cost,
}

impl StateSpace for Graph {
    fn steps(&mut self, state: &[u64], steps: &mut Steps) -> Fallible<()> {
        let moves = &self.moves[state[0] as usize];
        steps.words = moves.iter().map(|&(child, _)| child as u64).collect();
        steps.moves = (0..).zip(moves).map(|(place, &(_, cost))| (place..place + 1, (self.unit)(cost))).collect();
        Ok(())
    }

    fn is_goal(&mut self, state: &[u64]) -> Fallible<bool> {
        Ok(self.is_goal[state[0] as usize])
    }

    fn estimate(&mut self, state: &[u64]) -> Fallible<Cost> {
        Ok((self.unit)(self.estimates[state[0] as usize]))
    }

    fn has_key(&self) -> bool {
        self.keys.is_some()
    }

    fn key(&mut self, state: &[u64], out: &mut Vec<u64>) -> Fallible<()> {
        out.extend(self.keys.as_ref().map(|keys| keys[state[0] as usize]));
        Ok(())
    }
}

impl Graph {
    /// Many moves are free. The heuristic is admissible and seldom consistent, and a key joins all that it may.
    fn random(seed: u64) -> Graph {
        let random = &mut Random::seed_from_u64(seed);
        let mut moves = |_| {
            let count = random.random_range(0..=4);
            (0..count).map(|_| (random.random_range(0..NODES), random.random_range(-2..9).max(0))).collect()
        };
        let units: [fn(i64) -> Cost; 3] = [
            Cost::Whole,
            |quarters| Exact::from(quarters).div(&4.into()).unwrap().into(),
            |quarters| Cost::Float(quarters as f64 / 4.0),
        ];
        let mut graph = Graph {
            moves: (0..NODES).map(&mut moves).collect(),
            is_goal: (0..NODES).map(|node| node > 4 && random.random_bool(0.3)).collect(),
            estimates: Vec::new(),
            keys: None,
            unit: units[seed as usize % 3],
        };
        let distances = graph.distances(|cost| cost);
        let estimate = |distance: &Option<i64>| distance.unwrap_or(50) * random.random_range(0..=2) / 2;
        graph.estimates = distances.iter().map(estimate).collect();
        graph.keys = (seed % 2 == 1).then(|| distances.iter().map(|distance| distance.unwrap_or(-1) as u64).collect());
        graph
    }

    fn distances(&self, price: fn(i64) -> i64) -> Vec<Option<i64>> {
        let mut distances: Vec<_> = self.is_goal.iter().map(|is_goal| is_goal.then_some(0)).collect();
        for node in (0..NODES).cycle().take(NODES * NODES) {
            let through = self.moves[node].iter().filter_map(|&(child, cost)| Some(distances[child]? + price(cost)));
            distances[node] = through.chain(distances[node]).min();
        }
        distances
    }

    fn reachable(&self) -> Vec<usize> {
        let mut seen = vec![0];
        for place in 0..NODES {
            for &(child, _) in seen.get(place).map_or(&[][..], |&node| &self.moves[node]) {
                seen.extend((!seen.contains(&child)).then_some(child));
            }
        }
        seen
    }

    /// Where a line ends, and what it costs.
    fn follow(&self, choices: &[usize]) -> (usize, i64) {
        choices
            .iter()
            .fold((0, 0), |(node, total), &choice| (self.moves[node][choice].0, total + self.moves[node][choice].1))
    }

    /// The cost of the line that a search found, once that is confirmed.
    fn confirmed(&self, outcome: &Outcome) -> Option<i64> {
        let (end, cost) = self.follow(&outcome.choices);
        match outcome.ending.as_ref().unwrap() {
            Ending::Found(claimed) => assert!(self.is_goal[end] && *claimed == (self.unit)(cost)),
            Ending::Finished => return None,
            other => panic!("{other:?}"),
        }
        Some(cost)
    }
}

#[test]
fn every_search_finds_a_line_and_the_optimal_ones_a_cheapest() {
    let (limits, all) = (&Limits::default(), Allowance::of(u64::MAX));
    for seed in 0..3000 {
        let graph = &mut Graph::random(seed);
        let cheapest = graph.distances(|cost| cost)[0];
        for order in ORDERS {
            let outcome = BestFirst::new(order, &[0], limits).run(graph, all);
            let cost = graph.confirmed(&outcome);
            assert_eq!(cost.is_some(), cheapest.is_some(), "seed {seed}, {order:?}");
            if matches!(order, Order::UniformCost | Order::AStar) {
                assert_eq!(cost, cheapest, "seed {seed}, {order:?}");
            } else if order == Order::BreadthFirst && graph.keys.is_none() {
                assert_eq!(cost.map(|_| outcome.choices.len() as i64), graph.distances(|_| 1)[0], "seed {seed}");
            }
        }
        let newest = BestFirst::new(Order::AStar, &[0], limits).newest_first().run(graph, all);
        let deepened = Deepening::new(&[0], limits).run(graph, all);
        assert_eq!([graph.confirmed(&newest), graph.confirmed(&deepened)], [cheapest; 2], "seed {seed}");
    }
}

#[test]
fn a_search_that_is_cut_short_has_a_true_bound_and_can_go_on() {
    let limits = &Limits::default();
    for seed in 0..1000 {
        let graph = &mut Graph::random(seed);
        let cheapest = graph.distances(|cost| cost)[0].map(graph.unit);
        let mut check = |run: &mut dyn FnMut(&mut Graph, u64) -> Outcome, at_once: Outcome| {
            let mut outcomes = (0..).map(|states| run(graph, states));
            let last = outcomes.find(|outcome| {
                assert!(cheapest.as_ref().is_none_or(|cheapest| outcome.bound <= *cheapest), "seed {seed}");
                outcome.ending != Ok(Ending::Budget)
            });
            let summary = |outcome: Outcome| (outcome.ending, outcome.choices, outcome.states, outcome.expanded);
            assert_eq!(last.map(summary), Some(summary(at_once)), "seed {seed}");
        };
        let (copy, all) = (&mut Graph::random(seed), Allowance::of(u64::MAX));
        for order in ORDERS {
            let mut search = BestFirst::new(order, &[0], limits);
            let at_once = BestFirst::new(order, &[0], limits).run(copy, all);
            check(&mut |graph, states| search.run(graph, Allowance::of(states)), at_once);
        }
        let mut search = Deepening::new(&[0], limits);
        check(
            &mut |graph, states| search.run(graph, Allowance::of(states)),
            Deepening::new(&[0], limits).run(copy, all),
        );
    }
}

#[test]
fn a_flaw_is_reported_only_if_there_is_one_and_always_in_a_whole_region() {
    let (limits, mut flaws) = (&Limits::default(), [0; 2]);
    for seed in 0..3000 {
        let (graph, random) = (&mut Graph::random(seed), &mut Random::seed_from_u64(!seed));
        graph.estimates[random.random_range(0..NODES)] += random.random_range(0..4);
        let [changed, other] = [(); 2].map(|()| random.random_range(0..NODES));
        graph.keys.iter_mut().for_each(|keys| keys[changed] = keys[other]);

        let (distances, reachable) = (graph.distances(|cost| cost), graph.reachable());
        let overestimates = |graph: &Graph, node: usize| distances[node].is_some_and(|it| graph.estimates[node] > it);
        let clash = |graph: &Graph, a: usize, b: usize| {
            graph.keys.as_ref().is_some_and(|keys| keys[a] == keys[b]) && distances[a] != distances[b]
        };
        let is_flawed =
            reachable.iter().any(|&a| overestimates(graph, a) || reachable.iter().any(|&b| clash(graph, a, b)));
        let promises = Promises { heuristic: true, key: graph.keys.is_some() };
        for states in 1..=NODES {
            match test(graph, &[0], promises, Allowance::of(states as u64), limits).unwrap() {
                Verdict::Kept(kept) => assert!(!is_flawed && kept.len() == reachable.len(), "seed {seed}"),
                Verdict::Sampled => assert!(states < reachable.len(), "seed {seed}"),
                Verdict::Broken(Flaw::Overestimate { state, .. }) => {
                    assert!(overestimates(graph, graph.follow(&state).0), "seed {seed}");
                    flaws[0] += 1;
                }
                Verdict::Broken(Flaw::Key { near, far, .. }) => {
                    assert!(clash(graph, graph.follow(&near).0, graph.follow(&far).0), "seed {seed}");
                    flaws[1] += 1;
                }
                Verdict::Broken(Flaw::Cost(_)) => panic!("seed {seed} has no negative cost"),
            }
        }
    }
    assert!(flaws.iter().all(|&count| count > 100), "{flaws:?}");
}

/// Three counters, each in a word of its own and written by `spread`. Any may go up or down by 1 within its size.
struct Counters {
    sizes: [u64; 3],
    spread: u64,
}

impl Moves for Counters {
    fn children(&mut self, state: &[u64], out: &mut Vec<u64>) -> Fallible<u64> {
        let first = out.len();
        for (place, size) in self.sizes.into_iter().enumerate() {
            let count = state[place] / self.spread;
            for next in [count.wrapping_sub(1), count + 1].into_iter().filter(|&next| next < size) {
                out.extend((0..3).map(|word| if word == place { next * self.spread } else { state[word] }));
            }
        }
        Ok((out.len() - first) as u64 / 3)
    }
}

#[test]
fn a_large_census_is_right_whether_or_not_its_states_pack() {
    let limits = &Limits::default();
    // With the second spread, the bits outgrow a word only once the first counter is large.
    for (sizes, spread) in
        [([40, 30, 20], 1), ([9000, 2, 2], 0x1_0001_0001_0001), ([40, 30, 20], 0x0123_4567_89ab_cdef)]
    {
        let mut depths = vec![0; sizes.iter().sum::<u64>() as usize - 2];
        let all = || (0..sizes[0]).flat_map(|a| (0..sizes[1]).flat_map(move |b| (0..sizes[2]).map(move |c| [a, b, c])));
        all().for_each(|counts| depths[counts.iter().sum::<u64>() as usize] += 1);
        let census = |limit| {
            let mut walk = Walk::new(Counters { sizes, spread }, Some(3), &[vec![0; 3]], limit, limits).unwrap();
            walk.census(&mut |state| Ok(state[0] == state[1])).unwrap()
        };
        let states: u64 = sizes.iter().product();
        let found = census(states).unwrap();
        assert_eq!((found.depths, found.solutions), (depths, None));
        assert_eq!(found.goals, all().filter(|[a, b, _]| a == b).count() as u64);
        assert_eq!(found.moves, sizes.iter().map(|size| 2 * (size - 1) * states / size).sum::<u64>());
        assert_eq!(census(states - 1), None);
    }
}
