//! On seeded random tables: every bound against the true cost from every state, and every answer against that cost.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::hash::Hash;
use std::sync::Arc;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::both_ends::{BothEnds, Reversible};
use super::*;

/// The states that a start leads to, with the cost from each to a goal.
struct Graph<State> {
    states: Vec<State>,
    distances: Vec<Option<u64>>,
}

impl<State: Clone + Eq + Hash> Graph<State> {
    fn new(start: State, moves: impl Fn(&State) -> Vec<(State, u64)>, is_goal: impl Fn(&State) -> bool) -> Self {
        let (mut states, mut parents) = (vec![start.clone()], vec![Vec::new()]);
        let mut numbers = HashMap::from([(start, 0)]);
        let mut next = 0;
        while next < states.len() {
            for (child, cost) in moves(&states[next]) {
                let number = *numbers.entry(child.clone()).or_insert(states.len());
                if number == states.len() {
                    states.push(child);
                    parents.push(Vec::new());
                }
                parents[number].push((next, cost));
            }
            next += 1;
        }
        let mut distances = vec![None; states.len()];
        let mut open: BinaryHeap<_> =
            (0..states.len()).filter(|&it| is_goal(&states[it])).map(|it| Reverse((0, it))).collect();
        while let Some(Reverse((distance, state))) = open.pop() {
            if distances[state].is_none() {
                distances[state] = Some(distance);
                open.extend(parents[state].iter().map(|&(parent, cost)| Reverse((distance + cost, parent))));
            }
        }
        Graph { states, distances }
    }

    /// Gives how many bounds were above zero.
    fn check_bounds(&self, bound: impl Fn(&State) -> u64, seed: u64) -> usize {
        let is_positive = |(state, distance): &(&State, &Option<u64>)| {
            assert!(distance.is_none_or(|distance| bound(state) <= distance), "seed {seed}");
            distance.is_some() && bound(state) > 0
        };
        self.states.iter().zip(&self.distances).filter(is_positive).count()
    }

    /// Gives whether the search came to an end.
    fn check_answer(
        &self,
        start: usize,
        found: Bounded<State>,
        moves: impl Fn(&State) -> Vec<(State, u64)>,
        seed: u64,
    ) -> bool {
        match found.ending {
            Ending::Found(line) => {
                let price =
                    |pair: &[State]| moves(&pair[0]).into_iter().filter(|it| it.0 == pair[1]).map(|it| it.1).min();
                assert_eq!(line.windows(2).map(price).sum::<Option<u64>>(), Some(found.bound), "seed {seed}");
                assert_eq!(Some(found.bound), self.distances[start], "seed {seed}");
                let last = self.states.iter().position(|state| Some(state) == line.last()).unwrap();
                assert!(line[0] == self.states[start] && self.distances[last] == Some(0), "seed {seed}");
            }
            Ending::Finished => assert_eq!(self.distances[start], None, "seed {seed}"),
            _ => {
                assert!(self.distances[start].is_none_or(|distance| found.bound <= distance), "seed {seed}");
                return false;
            }
        }
        true
    }
}

fn within<T>(states: u64, work: impl FnOnce(&mut Allowance) -> T) -> T {
    work(&mut Allowance { limits: &Limits::default(), states, gives_up: &mut |_, _| Ok(false) })
}

fn exchange(cells: usize, first: usize, second: usize) -> Vec<u8> {
    let mut source: Vec<u8> = (0..cells as u8).collect();
    source.swap(first, second);
    source
}

fn plain(to: usize, source: Vec<u8>) -> TokenMove {
    TokenMove { to, source, cost: 1, surcharge: None }
}

fn exactly(control: usize, tokens: &[u8]) -> TokenGoal {
    TokenGoal { control, allowed: tokens.iter().map(|token| 1 << token).collect() }
}

/// Token 0 is the gap, and the control is its cell.
fn sliding(cells: usize, is_joined: impl Fn(usize, usize) -> bool) -> TokenTable {
    let moves =
        |gap| (0..cells).filter(|&to| is_joined(gap, to)).map(|to| plain(to, exchange(cells, gap, to))).collect();
    let goal: Vec<u8> = (0..cells as u8).collect();
    TokenTable { moves: (0..cells).map(moves).collect(), goals: vec![exactly(0, &goal)], pinned: 1 }
}

fn grid(width: usize, height: usize) -> TokenTable {
    sliding(width * height, |a, b| (a / width).abs_diff(b / width) + (a % width).abs_diff(b % width) == 1)
}

fn pancakes(count: usize) -> TokenTable {
    let flip = |size: u8| plain(0, (0..size).rev().chain(size..count as u8).collect());
    let goal: Vec<u8> = (0..count as u8).collect();
    TokenTable { moves: vec![(2..=count as u8).map(flip).collect()], goals: vec![exactly(0, &goal)], pinned: 0 }
}

fn random_tokens(random: &mut Random) -> (TokenTable, TokenState) {
    let cells = random.random_range(5..=6);
    let kind = random.random_range(0..5);
    let mut table = match kind {
        0 => {
            let joins: Vec<bool> = (0..cells * cells).map(|_| random.random_bool(0.25)).collect();
            sliding(cells, |a, b| a != b && (b == (a + 1) % cells || joins[a * cells + b]))
        }
        1 => {
            let skip = random.random_range(1..3);
            sliding(cells, |a, b| [1, skip, cells - skip, cells - 1].contains(&a.abs_diff(b)))
        }
        2 => pancakes(cells),
        _ => {
            let controls = random.random_range(1..4);
            let mut step = |to: usize| {
                let mut source = exchange(cells, random.random_range(0..cells), random.random_range(0..cells));
                source[random.random_range(2..cells)..].shuffle(random);
                plain(to % controls, source)
            };
            let moves = (0..controls).map(|from| vec![step(from), step(from + 1), step(from + 2)]).collect();
            TokenTable { moves, ..pancakes(cells) }
        }
    };
    let dearest = [1, 1, 1, 3, 40, 100_000][random.random_range(0..6)];
    let is_priced_by_token = random.random_bool(0.25);
    for step in table.moves.iter_mut().flatten() {
        step.cost = if dearest == 1 { 1 } else { random.random_range(0..=dearest) };
        let cell = if kind < 2 { step.to } else { random.random_range(0..cells) };
        let prices = (0..cells).map(|_| random.random_range(0..=dearest)).collect();
        step.surcharge = is_priced_by_token.then_some(Surcharge { cell, prices });
    }
    let kinds = if random.random_bool(0.3) { 4 } else { cells };
    let mut tokens: Vec<u8> = (0..cells).map(|cell| if cell < kinds { cell } else { cell - 2 } as u8).collect();
    table.goals = vec![exactly(0, &tokens)];
    tokens[usize::from(kind < 2)..].shuffle(random);
    match random.random_range(0..5) {
        0 => table.goals[0].allowed[3..].fill(set_of(0..kinds)),
        1 => table.goals.push(exactly(0, &tokens)),
        _ => {}
    }
    tokens[1..].shuffle(random);
    (table, TokenState { control: 0, tokens })
}

fn token_moves(table: &TokenTable, state: &TokenState) -> Vec<(TokenState, u64)> {
    table.moves[state.control].iter().map(|step| (step.after(&state.tokens), step.cost_from(&state.tokens))).collect()
}

#[test]
fn bounds_on_tokens_never_overestimate_and_lines_are_cheapest() {
    let (mut positive, mut ended, mut asked) = (0, 0, 0);
    let mut used = Vec::new();
    for seed in 0..200 {
        let random = &mut Random::seed_from_u64(seed);
        let (table, start) = random_tokens(random);
        let table = Arc::new(table);
        let moves = |state: &TokenState| token_moves(&table, state);
        let graph = Graph::new(start.clone(), moves, |state| table.is_goal(state.control, &state.tokens));
        assert!(graph.states.len() as f64 <= table.states(&start).round(), "seed {seed}");
        let mut solver = TokenSolver::new(table.clone(), &start);
        for _ in 0..5 {
            solver.enlarge(&start, &Limits::default()).unwrap();
            positive += graph.check_bounds(|state| solver.bound(state).unwrap(), seed);
            used.push(solver.heuristic());
            let from = random.random_range(0..graph.states.len());
            let found = within(20_000, |allowance| solver.solve(&graph.states[from], allowance));
            ended += usize::from(found.is_some_and(|found| graph.check_answer(from, found, moves, seed)));
            asked += 1;
        }
    }
    assert!(positive > 100_000 && ended * 10 > asked * 9, "{positive} bounds, {ended} of {asked} answers");
    assert!(used.iter().any(|it| it.is_mirrored) && used.iter().any(|it| it.counts_gaps));
}

#[test]
fn databases_of_every_tile_hold_the_distances_themselves() {
    let table = Arc::new(grid(3, 2));
    let start = TokenState { control: 0, tokens: (0..6).collect() };
    let graph = Graph::new(start.clone(), |it| token_moves(&table, it), |it| table.is_goal(it.control, &it.tokens));
    let mut solver = TokenSolver::new(table.clone(), &start);
    (0..5).for_each(|_| solver.enlarge(&start, &Limits::default()).unwrap());
    assert_eq!(graph.states.iter().map(|state| solver.bound(state)).collect::<Vec<_>>(), graph.distances);
    let odd = TokenState { control: 0, tokens: vec![0, 2, 1, 3, 4, 5] };
    assert_eq!(within(1000, |allowance| solver.solve(&odd, allowance)).unwrap().ending, Ending::Finished);
}

#[test]
fn the_mirror_is_used_only_where_the_moves_their_costs_and_the_goal_have_it() {
    let is_mirrored = |table: TokenTable| {
        let start = TokenState { control: 0, tokens: (0..table.moves.len() as u8).collect() };
        let mut solver = TokenSolver::new(Arc::new(table), &start);
        solver.enlarge(&start, &Limits::default()).unwrap();
        solver.heuristic().is_mirrored
    };
    assert!(is_mirrored(grid(4, 4)) && !is_mirrored(grid(4, 3)));
    let mut uneven = grid(4, 4);
    uneven.moves[6][0].cost = 2;
    assert!(!is_mirrored(uneven));
    let off_centre: Vec<u8> = [1, 0].into_iter().chain(2..16).collect();
    assert!(!is_mirrored(TokenTable { goals: vec![exactly(1, &off_centre)], ..grid(4, 4) }));
}

#[test]
fn a_limit_gives_a_bound_and_not_a_verdict() {
    let start = TokenState { control: 0, tokens: (0..14).chain([15, 14]).collect() };
    let mut solver = TokenSolver::new(Arc::new(grid(4, 4)), &start);
    let found = within(50_000, |allowance| solver.solve(&start, allowance)).unwrap();
    assert!(found.ending == Ending::Budget && found.bound > 10, "{found:?}");
}

fn random_operators(random: &mut Random) -> OperatorTable {
    let sizes: Vec<usize> = (0..random.random_range(3..7)).map(|_| random.random_range(1..5)).collect();
    let condition = |random: &mut Random, chance: f64| -> Vec<u64> {
        let all = sizes.iter().map(|&size| set_of(0..size));
        all.map(|all| if random.random_bool(chance) { random.random_range(1..=all) } else { all }).collect()
    };
    let dearest = [1, 5, 100_000][random.random_range(0..3)];
    let most_changes = random.random_range(1..3);
    let operator = |_| {
        let mut condition = condition(random, 0.2);
        let mut cells: Vec<usize> = (0..most_changes).map(|_| random.random_range(0..sizes.len())).collect();
        cells.sort();
        cells.dedup();
        cells.iter().for_each(|&cell| condition[cell] = 1 << random.random_range(0..sizes[cell]));
        let changes = cells.iter().map(|&cell| (cell, random.random_range(0..sizes[cell]) as u8)).collect();
        Operator { condition, changes, cost: random.random_range(u64::from(dearest == 1)..=dearest) }
    };
    let operators = (0..80).map(operator).collect();
    let goals = (0..random.random_range(1..3)).map(|_| condition(random, 1.0)).collect();
    OperatorTable { sizes, operators, goals, failures: Vec::new() }
}

fn operator_moves(table: &OperatorTable, cells: &[u8]) -> Vec<(Vec<u8>, u64)> {
    let after = |operator: &Operator| {
        let mut cells = cells.to_vec();
        operator.changes.iter().for_each(|&(cell, value)| cells[cell] = value);
        (cells, operator.cost)
    };
    table.operators.iter().filter(|operator| is_allowed(&operator.condition, cells)).map(after).collect()
}

#[test]
fn bounds_on_cells_never_overestimate_and_lines_are_cheapest() {
    let mut positive = 0;
    for seed in 0..200 {
        let random = &mut Random::seed_from_u64(seed);
        let table = Arc::new(random_operators(random));
        let moves = |cells: &Vec<u8>| operator_moves(&table, cells);
        let is_goal = |cells: &Vec<u8>| table.goals.iter().any(|goal| is_allowed(goal, cells));
        let graph = Graph::new(vec![0; table.sizes.len()], moves, is_goal);
        let mut solver = OperatorSolver::new(table.clone());
        for entries in [4, 16, 64, 4096] {
            solver.enlarge(entries, &Limits::default()).unwrap();
            positive += graph.check_bounds(|cells| solver.bound(cells), seed);
            let from = random.random_range(0..graph.states.len());
            let found = within(u64::MAX, |allowance| solver.solve(&graph.states[from], allowance)).unwrap();
            assert!(graph.check_answer(from, found, moves, seed));
        }
    }
    assert!(positive > 10_000, "{positive}");
}

/// Gives the search its work a little at a time. Its `floor` is true, but may be anything that is.
fn from_both_ends<Rules: Reversible>(rules: Rules, floor: u64) -> Bounded<Rules::State> {
    let limits = &Limits::default();
    let mut search = BothEnds::new(rules, u64::MAX, limits).unwrap();
    (0..63).find_map(|power| search.run(1 << power, floor, limits).unwrap()).unwrap()
}

#[test]
fn lines_from_both_ends_are_cheapest() {
    let mut outcomes = [0; 2];
    for seed in 0..200 {
        let random = &mut Random::seed_from_u64(seed);
        let (table, start) = random_tokens(random);
        let moves = |state: &TokenState| token_moves(&table, state);
        let graph = Graph::new(start, moves, |state| table.is_goal(state.control, &state.tokens));
        for _ in 0..4 {
            let from = random.random_range(0..graph.states.len());
            let floor = graph.distances[from].unwrap_or(0) * random.random_range(0..=2) / 2;
            let found = from_both_ends(ReversibleTokens::new(&table, &graph.states[from]), floor);
            outcomes[usize::from(found.ending == Ending::Finished)] += 1;
            assert!(graph.check_answer(from, found, moves, seed));
        }
        let table = random_operators(random);
        let moves = |cells: &Vec<u8>| operator_moves(&table, cells);
        let is_goal = |cells: &Vec<u8>| table.goals.iter().any(|goal| is_allowed(goal, cells));
        let graph = Graph::new(vec![0; table.sizes.len()], moves, is_goal);
        let from = random.random_range(0..graph.states.len());
        let found = from_both_ends(ReversibleOperators::new(&table, &graph.states[from]), 0);
        assert!(graph.check_answer(from, found, moves, seed));
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}
