//! The ten-cards problem with the `genetic_algorithm` crate: population 100, tournaments of 3, one-point crossover.
//!
//! The crate evaluates only the children that changed, so each gets one mutation, which is nimply's mean. That makes
//! 100 evaluations a generation, where nimply's two elite members leave 98.

use std::cell::Cell;

use genetic_algorithm::strategy::evolve::prelude::*;

const GENERATIONS: usize = 196_000;
/// The crate's fitness is a whole number.
const SCALE: f64 = 1e9;

thread_local!(static EVALUATIONS: Cell<u64> = const { Cell::new(0) });

#[derive(Clone, Debug)]
struct Cards;

impl Fitness for Cards {
    type Genotype = BinaryGenotype;

    fn calculate_for_chromosome(&mut self, cards: &FitnessChromosome<Self>, _: &BinaryGenotype) -> Option<FitnessValue> {
        EVALUATIONS.set(EVALUATIONS.get() + 1);
        let (mut added, mut multiplied, mut count) = (0i32, 1i32, 0i32);
        for (card, &is_multiplied) in (1..).zip(&cards.genes) {
            let is_multiplied = i32::from(is_multiplied);
            added += card * (1 - is_multiplied);
            multiplied *= 1 + (card - 1) * is_multiplied;
            count += is_multiplied;
        }
        let error = (added - 36).abs() + (multiplied - 360).abs() + 100 * (count - 5).abs();
        Some((SCALE / (f64::from(error) + 0.001)) as FitnessValue)
    }
}

fn main() {
    let evolve = Evolve::builder()
        .with_genotype(BinaryGenotype::builder().with_genes_size(10).build().unwrap())
        .with_target_population_size(100)
        .with_select(SelectTournament::new(0.98, 0.02, 3))
        .with_crossover(CrossoverSinglePoint::new(1.0, 0.8))
        .with_mutate(MutateSingleGene::new(1.0))
        .with_fitness(Cards)
        .with_max_generations(GENERATIONS)
        .with_rng_seed_from_u64(0)
        .call()
        .unwrap();
    let best = evolve.best_fitness_score().unwrap() as f64 / SCALE;
    println!("best {best:.0} in {} evaluations", EVALUATIONS.get());
}
