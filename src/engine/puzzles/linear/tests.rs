//! Random formulas against brute force, and cases whose answers are known.

use num_bigint::BigInt;
use num_integer::Integer;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::{Arithmetic, Budget, Formula, Linear, Solution, Stop};
use crate::base::Limits;

const STEPS: u64 = 20_000_000;
/// Brute force tries each of three variables from minus this to this.
const REACH: i64 = 4;

/// What something is at a point, worked out without the engine.
type Plain<T> = Box<dyn Fn([i64; 3]) -> T>;

struct Maker {
    random: Random,
    arithmetic: Arithmetic,
    variables: [Linear; 3],
}

impl Maker {
    fn new(seed: u64, is_bounded: bool) -> Maker {
        let mut arithmetic = Arithmetic::default();
        let mut variable =
            || if is_bounded { arithmetic.bounded((-REACH).into(), REACH.into()) } else { arithmetic.variable() };
        let variables = [(); 3].map(|()| variable().into());
        Maker { random: Random::seed_from_u64(seed), arithmetic, variables }
    }

    fn affine(&mut self, size: i64) -> (Linear, Plain<i64>) {
        let [constant, factors @ ..] = [(); 4].map(|()| self.random.random_range(-size..=size));
        let products = self.variables.iter().zip(factors).map(|(variable, factor)| variable.scaled(&factor.into()));
        let term = products.fold(Linear::from(constant), |total, product| &total + &product);
        (term, Box::new(move |point| constant + (0..3).map(|place| factors[place] * point[place]).sum::<i64>()))
    }

    fn term(&mut self, depth: u32) -> (Linear, Plain<i64>) {
        if depth == 0 {
            return self.affine(3);
        }
        let ((left, first), (right, second)) = (self.term(depth - 1), self.term(0));
        let divisor = [-4, -3, -1, 1, 2, 3, 5, 7][self.random.random_range(0..8)];
        match self.random.random_range(0..6) {
            0 => (
                self.arithmetic.quotient(&left, &divisor.into()),
                Box::new(move |at| Integer::div_floor(&first(at), &divisor)),
            ),
            1 => (self.arithmetic.remainder(&left, &divisor.into()), Box::new(move |at| first(at).mod_floor(&divisor))),
            2 => (self.arithmetic.maximum(&left, &right), Box::new(move |at| first(at).max(second(at)))),
            3 => (&left - &right, Box::new(move |at| first(at) - second(at))),
            4 => {
                let (condition, holds) = self.formula(0, depth - 1);
                (&left + &self.arithmetic.indicator(condition), Box::new(move |at| first(at) + i64::from(holds(at))))
            }
            _ => {
                let (condition, holds) = self.formula(0, depth - 1);
                let chosen = self.arithmetic.choose(condition, &left, &right);
                (chosen, Box::new(move |at| if holds(at) { first(at) } else { second(at) }))
            }
        }
    }

    fn formula(&mut self, depth: u32, term_depth: u32) -> (Formula, Plain<bool>) {
        if depth == 0 {
            let ((left, first), (right, second)) = (self.term(term_depth), self.term(0));
            return match self.random.random_range(0..4) {
                0 => (self.arithmetic.less(&left, &right), Box::new(move |at| first(at) < second(at))),
                1 => (!self.arithmetic.equal(&left, &right), Box::new(move |at| first(at) != second(at))),
                _ => (self.arithmetic.equal(&left, &right), Box::new(move |at| first(at) == second(at))),
            };
        }
        let [(left, first), (right, second)] = [(); 2].map(|()| self.formula(depth - 1, term_depth));
        match self.random.random_range(0..5) {
            0 => (self.arithmetic.or(left, right), Box::new(move |at| first(at) || second(at))),
            1 => (self.arithmetic.either(left, right, !right), Box::new(move |at| first(at) == second(at))),
            _ => (self.arithmetic.and(left, right), Box::new(move |at| first(at) && second(at))),
        }
    }

    /// Gives whether it has a solution, having checked that answer as far as brute force can.
    fn check(&self, formula: Formula, holds: &dyn Fn([i64; 3]) -> bool, seed: u64) -> bool {
        let Some(solution) = satisfy(&self.arithmetic, formula) else {
            let span = || -REACH..=REACH;
            let mut points = span().flat_map(|x| span().flat_map(move |y| span().map(move |z| [x, y, z])));
            assert_eq!(points.find(|point| holds(*point)), None, "seed {seed}");
            return false;
        };
        let point = self.variables.each_ref().map(|variable| solution.value(variable).try_into().unwrap());
        assert!(holds(point) && solution.holds(formula), "seed {seed}: {point:?}");
        true
    }
}

fn satisfy(arithmetic: &Arithmetic, formula: Formula) -> Option<Solution> {
    arithmetic.satisfy(formula, &mut Budget::new(STEPS, &Limits::default())).unwrap()
}

#[test]
fn random_formulas_agree_with_brute_force() {
    let solved = (0..1500).filter(|&seed| {
        let mut maker = Maker::new(seed, seed % 2 == 0);
        let (formula, holds) = maker.formula(2, 1 + seed as u32 % 3 / 2);
        maker.check(formula, &holds, seed)
    });
    assert!((300..1300).contains(&solved.count()));
}

#[test]
fn thin_regions_agree_with_brute_force() {
    let solved = (0..1500).filter(|&seed| {
        let mut maker = Maker::new(seed, seed % 2 == 0);
        let strips: Vec<_> = (0..3).map(|_| (maker.affine(13), maker.random.random_range(1..14))).collect();
        let inside = |((term, _), width): &(_, i64)| maker.arithmetic.between(&0.into(), term, &(*width).into());
        let parts: Vec<Formula> = strips.iter().map(inside).collect();
        let formula = maker.arithmetic.all(parts);
        maker.check(formula, &|at| strips.iter().all(|((_, value), width)| (0..=*width).contains(&value(at))), seed)
    });
    assert!((200..1300).contains(&solved.count()));
}

/// With coins of `a` and `b`, which are coprime, the greatest sum that cannot be paid is `ab - a - b`.
#[test]
fn finds_the_frobenius_number() {
    for (a, b) in [(3, 5), (11, 13), (101, 257), (1_000_003, 1_000_033)] {
        let mut arithmetic = Arithmetic::default();
        let [x, y] = [(); 2].map(|()| Linear::from(arithmetic.variable()));
        let paid = &x.scaled(&a.into()) + &y.scaled(&b.into());
        for more in 0..20i64 {
            let sum = Linear::from(a * b - a - b + more);
            let parts =
                [arithmetic.at_most(&0.into(), &x), arithmetic.at_most(&0.into(), &y), arithmetic.equal(&paid, &sum)];
            let formula = arithmetic.all(parts);
            assert_eq!(satisfy(&arithmetic, formula).is_some(), more > 0);
        }
    }
}

#[test]
fn solves_congruences_beyond_a_word() {
    let mut arithmetic = Arithmetic::default();
    let x = Linear::from(arithmetic.variable());
    let moduli = [BigInt::from(10).pow(30), BigInt::from(3).pow(50), BigInt::from(1_000_000_007)];
    let parts = [0, 1, 2].map(|place| {
        let remainder = arithmetic.remainder(&x, &moduli[place]);
        arithmetic.equal(&remainder, &(place as i64 + 5).into())
    });
    let formula = arithmetic.all(parts);
    let found = satisfy(&arithmetic, formula).unwrap().value(&x);
    assert_eq!(moduli.map(|modulus| found.mod_floor(&modulus)), [5, 6, 7].map(BigInt::from));
}

#[test]
fn pigeons_do_not_fit_and_a_small_budget_says_nothing() {
    let mut arithmetic = Arithmetic::default();
    let pigeons = [(); 5].map(|()| Linear::from(arithmetic.bounded(1.into(), 4.into())));
    let pairs = (0..5).flat_map(|first| (0..first).map(move |second| (first, second)));
    let apart: Vec<_> = pairs.map(|(first, second)| !arithmetic.equal(&pigeons[first], &pigeons[second])).collect();
    let formula = arithmetic.all(apart);
    assert!(satisfy(&arithmetic, formula).is_none());
    assert!(matches!(arithmetic.satisfy(formula, &mut Budget::new(100, &Limits::default())), Err(Stop::Spent)));
}
