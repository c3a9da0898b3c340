//! The lattice and the search, against brute force.

use std::collections::{BTreeSet, VecDeque};

use num_bigint::BigInt;
use num_traits::Zero;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::fact::reduced;
use super::lattice::Lattice;
use super::{Fact, Form, Outcome, Point, System, Transition, find};
use crate::base::Limits;
use crate::engine::puzzles::linear::{Arithmetic, Formula, Linear};

const STEPS: u64 = 2_000_000;

fn point(numbers: &[i64]) -> Point {
    numbers.iter().map(|number| BigInt::from(*number)).collect()
}

/// Every list of numbers from `-reach` to `reach`.
fn cube(dimension: usize, reach: i64) -> Vec<Vec<i64>> {
    let longer = |lists: Vec<Vec<i64>>, _| {
        lists.iter().flat_map(|list| (-reach..=reach).map(move |last| [&list[..], &[last]].concat())).collect()
    };
    (0..dimension).fold(vec![Vec::new()], longer)
}

/// What is reached from `start` by `children`, up to `most` states.
fn reached(start: Vec<i64>, most: usize, children: impl Fn(&[i64]) -> Vec<Vec<i64>>) -> BTreeSet<Vec<i64>> {
    let mut seen = BTreeSet::from([start.clone()]);
    let mut waiting = VecDeque::from([start]);
    while let Some(state) = waiting.pop_front().filter(|_| seen.len() < most) {
        waiting.extend(children(&state).into_iter().filter(|child| seen.insert(child.clone())));
    }
    seen
}

#[test]
fn a_lattice_is_where_its_laws_hold() {
    for seed in 0..60 {
        let mut random = Random::seed_from_u64(seed);
        let count = random.random_range(0..5);
        let steps: Vec<[i64; 3]> = (0..count).map(|_| [(); 3].map(|()| random.random_range(-3..=3))).collect();
        let mut lattice = Lattice::new(3);
        for step in &steps {
            lattice.insert(point(step));
        }
        let laws = lattice.laws(&Limits::default()).unwrap();
        // By Steinitz's lemma the steps of a sum can be put in an order that stays near the straight line.
        let sums = reached(vec![0; 3], usize::MAX, |at| {
            let moved = |step: &[i64; 3]| [1, -1].map(|sign| (0..3).map(|axis| at[axis] + sign * step[axis]).collect());
            steps.iter().flat_map(moved).filter(|next: &Vec<i64>| next.iter().all(|it| it.abs() <= 12)).collect()
        });
        for vector in cube(3, 2) {
            let is_lawful = laws.iter().all(|law| reduced(law.form.at(&point(&vector)), &law.modulus).is_zero());
            assert_eq!(is_lawful, sums.contains(&vector), "seed {seed}: {vector:?} and {laws:?}");
        }
    }
}

/// A factor for each coordinate, and then a constant.
type Affine = Vec<i64>;

fn value(affine: &Affine, state: &[i64]) -> i64 {
    affine.iter().zip(state.iter().chain(&[1])).map(|(factor, number)| factor * number).sum()
}

/// A move needs each of its guards not to be negative, and a goal needs each of its terms to be zero.
struct Puzzle {
    start: Vec<i64>,
    moves: Vec<(Vec<Affine>, Vec<Affine>)>,
    goal: Vec<Affine>,
}

impl Puzzle {
    fn random(seed: u64) -> Puzzle {
        let random = &mut Random::seed_from_u64(seed);
        let dimension = random.random_range(1..=3);
        // Adding multiples of a number keeps a remainder. Beside a move that multiplies, only a set of them is kept.
        let multiplies = random.random_bool(0.25);
        let scale = random.random_range(if multiplies { 3..=7 } else { 1..=3 });
        let near = |random: &mut Random, axis: usize, constant: i64| {
            let mut affine: Affine = (0..dimension).map(|other| i64::from(other == axis)).chain([constant]).collect();
            if random.random_bool(0.2) {
                affine[random.random_range(0..dimension)] += random.random_range(-1..=2);
            }
            affine
        };
        let mut moves = Vec::new();
        for _ in 0..random.random_range(1..=3) {
            let [axis, least] = [dimension, 4].map(|end| random.random_range(0..end));
            let guards = random.random_bool(0.5).then(|| near(random, axis, -(least as i64)));
            let steps: Vec<i64> = (0..dimension).map(|_| scale * random.random_range(-2..=2)).collect();
            moves.push((
                guards.into_iter().collect(),
                (0..dimension).map(|axis| near(random, axis, steps[axis])).collect(),
            ));
        }
        if multiplies {
            let factor = *[-2, -1, 2, 4].choose(random).unwrap();
            let times = |axis| (0..=dimension).map(|other| if other == axis { factor } else { 0 }).collect();
            moves.push((Vec::new(), (0..dimension).map(times).collect()));
        }
        let targets: Vec<i64> = (0..random.random_range(1..=dimension)).map(|_| random.random_range(-6..=6)).collect();
        let goal = targets.iter().enumerate().map(|(axis, target)| near(random, axis, *target)).collect();
        Puzzle { start: (0..dimension).map(|_| random.random_range(0..6)).collect(), moves, goal }
    }

    fn children(&self, state: &[i64]) -> Vec<Vec<i64>> {
        let allowed = self.moves.iter().filter(|(guards, _)| guards.iter().all(|guard| value(guard, state) >= 0));
        allowed.map(|(_, after)| after.iter().map(|term| value(term, state)).collect()).collect()
    }

    fn is_goal(&self, state: &[i64]) -> bool {
        self.goal.iter().all(|term| value(term, state) == 0)
    }

    fn find(&self, steps: u64) -> Outcome {
        let mut arithmetic = Arithmetic::default();
        let before: Vec<Linear> = self.start.iter().map(|_| arithmetic.variable().into()).collect();
        let with_one = [&before[..], &[1.into()]].concat();
        let term = |affine: &Affine| Form(point(affine)).of(&with_one);
        let mut moves = Vec::new();
        for (guards, after) in &self.moves {
            let guards: Vec<Formula> = guards.iter().map(|guard| arithmetic.at_most(&0.into(), &term(guard))).collect();
            moves.push(Transition { allowed: arithmetic.all(guards), after: after.iter().map(term).collect() });
        }
        let zeros: Vec<Formula> = self.goal.iter().map(|zero| arithmetic.equal(&term(zero), &0.into())).collect();
        let goal = arithmetic.all(zeros);
        let system = System { before, start: point(&self.start), moves, possible: Formula::TRUE, goal };
        find(&mut arithmetic, &system, steps, &Limits::default()).unwrap()
    }
}

#[test]
fn what_is_found_on_random_puzzles_is_an_invariant_that_no_goal_meets() {
    let mut kinds = [0; 4];
    for seed in 0..500 {
        let puzzle = Puzzle::random(seed);
        let Outcome::Parted(facts) = puzzle.find(STEPS) else { continue };
        let holds = |state: &[i64]| facts.iter().all(|fact| fact.holds_at(&point(state)));
        let played = reached(puzzle.start.clone(), 300, |state| {
            if state.iter().all(|number| number.abs() < 1 << 40) { puzzle.children(state) } else { Vec::new() }
        });
        assert!(played.iter().all(|state| holds(state) && !puzzle.is_goal(state)), "seed {seed}: {facts:?}");
        for state in cube(puzzle.start.len(), 7).iter().filter(|state| holds(state)) {
            let is_kept = puzzle.children(state).iter().all(|child| holds(child));
            assert!(is_kept && !puzzle.is_goal(state), "seed {seed}: {state:?} and {facts:?}");
        }
        for fact in &facts {
            kinds[match fact {
                Fact::Conserved { .. } => 0,
                Fact::Monovariant { .. } => 1,
                Fact::Bound { .. } => 2,
                Fact::Residues { .. } => 3,
            }] += 1;
        }
    }
    assert!(kinds.iter().all(|count| *count >= 15), "{kinds:?}");
}

#[test]
fn the_mu_puzzle_needs_a_set_of_residues_and_some_steps() {
    let moves = vec![(vec![], vec![vec![2, 0]]), (vec![vec![1, -3]], vec![vec![1, -3]])];
    let puzzle = Puzzle { start: vec![1], moves, goal: vec![vec![1, 0]] };
    let allowed = [point(&[1]), point(&[2])].into();
    let thirds = Fact::Residues { forms: vec![Form(point(&[1]))], modulus: 3.into(), allowed };
    assert_eq!(puzzle.find(STEPS), Outcome::Parted(vec![thirds]));
    assert_eq!(puzzle.find(1), Outcome::Nothing { is_complete: false });
    assert_eq!(Puzzle { start: vec![3], ..puzzle }.find(STEPS), Outcome::Reached);
}
