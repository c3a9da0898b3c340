//! The engine against brute force and published figures.

mod armies;
mod boards;
mod tiles;

use std::sync::LazyLock;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::*;
use crate::base::Limits;
use crate::number::Exact;

static LIMITS: LazyLock<Limits> = LazyLock::new(Limits::default);

fn cases() -> Cases<'static> {
    Cases::new(&LIMITS, 1_000_000)
}

fn fraction(numerator: i64, denominator: i64) -> Exact {
    Exact::from(numerator).div(&denominator.into()).unwrap()
}

fn golden() -> Exact {
    Exact::from(5).sqrt().unwrap().sub(&Exact::ONE).unwrap().div(&2.into()).unwrap()
}

/// The cells whose coordinates all lie from `-reach` to `reach`.
fn window(dimension: usize, reach: i64) -> Vec<Cell> {
    grid((0..dimension).map(|_| -reach..=reach), usize::MAX)
}

fn random_cell(random: &mut Random, dimension: usize, reach: i64) -> Cell {
    (0..dimension).map(|_| random.random_range(-reach..=reach)).collect()
}

fn random_term(random: &mut Random, dimension: usize, depth: u32) -> Formula {
    let part = |random: &mut Random| random_term(random, dimension, depth - 1);
    match if depth == 0 { 0 } else { random.random_range(0..9) } {
        0 => Formula::of_coordinates(&random_cell(random, dimension, 2), random.random_range(-4..=4)),
        1 | 2 => part(random).abs(),
        3 => Formula::min(vec![part(random), part(random)]),
        4 => Formula::max(vec![part(random), part(random)]),
        5 => part(random).remainder(random.random_range(1..=3)),
        6 => part(random).quotient(random.random_range(1..=3)),
        7 => Formula::linear([(1, part(random)), (random.random_range(-1..=2), part(random))], 0),
        _ => Formula::choose(random_condition(random, dimension, depth - 1), part(random), part(random)),
    }
}

fn random_condition(random: &mut Random, dimension: usize, depth: u32) -> Formula {
    let part = |random: &mut Random| random_condition(random, dimension, depth.saturating_sub(1));
    match random.random_range(0..if depth == 0 { 5 } else { 7 }) {
        0..=2 => random_term(random, dimension, depth).at_least_zero(),
        3 => random_term(random, dimension, depth).equals_zero(),
        4 => Formula::listed((0..4).map(|_| random_cell(random, dimension, 3)).collect::<CellSet>()),
        5 => Formula::all(vec![part(random), part(random)]),
        _ => Formula::any(vec![part(random), part(random)]),
    }
}
