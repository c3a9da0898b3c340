use std::collections::HashMap;

use super::super::check::{Totals, sign_of};
use super::super::tile::Tile;
use super::super::weight::Powers;
use super::*;

fn orthants(dimension: usize) -> Vec<Tile> {
    (0..1 << dimension).map(|downwards| Tile::orthant(&vec![0; dimension], downwards).unwrap()).collect()
}

/// The tile's cells in the window, each with its steps along the rays. Rays lead away from the origin.
fn cells_within(tile: &Tile, reach: i64) -> Vec<(Cell, Vec<i64>)> {
    let is_inside = |cell: &Cell| cell.iter().all(|coordinate| coordinate.abs() <= reach);
    let mut cells = vec![(tile.base.clone(), Vec::new())];
    for ray in &tile.rays {
        let along = |(cell, steps): &(Cell, Vec<i64>)| -> Vec<(Cell, Vec<i64>)> {
            let at = |n| (cell::moved(cell, &ray.step, n).unwrap(), [&steps[..], &[n]].concat());
            (0..ray.length.unwrap_or(i64::MAX)).map(at).take_while(|(cell, _)| is_inside(cell)).collect()
        };
        cells = cells.iter().flat_map(along).collect();
    }
    cells.retain(|(cell, _)| is_inside(cell));
    cells
}

#[test]
fn tiles_partition_a_window_and_agree_with_each_cell() {
    for seed in 0..300 {
        let random = &mut Random::seed_from_u64(seed);
        let (dimension, reach, depth) = [(1, 40, 3), (2, 9, 3), (3, 4, 2)][seed as usize % 3];
        let formula = random_term(random, dimension, depth);
        let mut values = HashMap::new();
        let covered = cases().cover(orthants(dimension), |tile| {
            let term = formula.on(tile.into())?;
            for (cell, steps) in cells_within(tile, reach) {
                let value = term.constant + steps.iter().zip(&term.slopes).map(|(n, slope)| n * slope).sum::<i64>();
                assert!(values.insert(cell, value).is_none(), "seed {seed}: two tiles share a cell");
            }
            Ok(())
        });
        covered.unwrap();
        let (low, high) = formula.bounds().unwrap_or((i64::MIN, i64::MAX));
        assert!(values.values().all(|value| (low..=high).contains(value)), "seed {seed}: out of bounds");
        for cell in window(dimension, reach) {
            assert_eq!(values.get(&cell), Some(&formula.value_at(&cell).unwrap()), "seed {seed} at {cell:?}");
        }
    }
}

#[test]
fn the_sign_of_a_sum_of_powers_holds_all_over_its_tile() {
    let mut decided = 0;
    for seed in 0..150 {
        let random = &mut Random::seed_from_u64(seed);
        let dimension = 1 + seed as usize % 2;
        let mut term = |base| {
            let coefficient = Shape::Constant(random.random_range(-3..=3).into());
            coefficient.times(Shape::Power(base, random_term(random, dimension, 1)))
        };
        let shape = Shape::Sum([term(0), term(0), term(usize::from(seed % 5 == 0))].into());
        let weight = Weight { bases: vec![fraction(1, 2), fraction(2, 3)], shape };
        let mut powers = Powers::new(&weight.bases);
        let covered = Cases::new(&LIMITS, 400).cover(orthants(dimension), |tile| {
            let sign = sign_of(tile, &weight.on(tile.into())?, &mut powers)?;
            for (cell, _) in cells_within(tile, 7) {
                assert_eq!(weight.at(&cell).unwrap().signum().cmp(&0), sign, "seed {seed} at {cell:?}");
            }
            Ok(())
        });
        decided += usize::from(covered.is_ok());
    }
    assert!(decided >= 120, "only {decided} were decided");
}

#[test]
fn totals_and_their_closed_forms_match_adding_cell_by_cell() {
    for seed in 0..60 {
        let random = &mut Random::seed_from_u64(seed);
        let (dimension, q) = (1 + seed as usize % 2, 0.25f64);
        let distance = Formula::linear((0..dimension).map(|axis| (1, Formula::coordinate(axis).abs())), 0);
        let exponent = Formula::linear([(1, distance), (1, random_term(random, dimension, 1).abs())], 0);
        let weight = Weight { bases: vec![fraction(1, 4)], shape: Shape::Power(0, exponent.clone()) };
        let start = random_condition(random, dimension, 2);
        let board = Board { start: start.clone(), ..armies::army(&[vec![1; dimension]], 1) };
        let totals = Totals::new(&board, &weight, &board.origin(), &mut cases()).unwrap();
        let total = totals.start.total(&weight.bases, &LIMITS).unwrap().unwrap();

        let inside = window(dimension, 24).into_iter().filter(|cell| start.holds_at(cell).unwrap());
        let added: f64 = inside.map(|cell| q.powf(exponent.value_at(&cell).unwrap() as f64)).sum();
        assert!((total.value.to_f64() - added).abs() < 1e-11, "seed {seed}");
        if let Some(ClosedForm { numerator, denominator }) = total.closed_form {
            let above: f64 = numerator.iter().map(|(power, factor)| factor.to_f64() * q.powf(*power as f64)).sum();
            let below = denominator.iter().map(|(step, times)| (1.0 - q.powf(*step as f64)).powi(*times as i32));
            assert!((above / below.product::<f64>() - added).abs() < 1e-9, "seed {seed}");
        }
    }
}
