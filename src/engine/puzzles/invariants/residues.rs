//! Sets of remainders that no move leaves. Doubling keeps no remainder mod 3, but it keeps a number among 1 and 2.
//!
//! A set starts as what the sample shows, and takes in the remainders after each move that leaves it, until it is closed
//! or holds those of the goal.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::search::Search;
use super::{Fact, Form, Point};
use crate::engine::puzzles::linear::Stop;

/// Every modulus up to this is tried, and above it the divisors of the numbers that the moves add or divide by.
const EVERY_MODULUS_TO: u64 = 16;
const GREATEST_MODULUS: u64 = 1024;
const MOST_MODULI: usize = 32;
/// The most lists of remainders in a set.
const MOST_RESIDUES: usize = 128;
/// Coordinates are taken two at a time, and all together, if there are no more than this.
const MOST_JOINED: usize = 4;
/// The most coordinates that are tried alone.
const MOST_ALONE: usize = 16;

fn moduli(search: &Search) -> Vec<BigInt> {
    let terms = || search.system.moves.iter().flat_map(|it| &it.after);
    let added = terms().map(|term| term.constant());
    let factors = terms().flat_map(|term| term.terms()).map(|(_, factor)| factor);
    let numbers: BTreeSet<&BigInt> = added.chain(factors).collect();
    let numbers: Vec<u64> =
        numbers.iter().filter_map(|number| number.magnitude().to_u64()).filter(|it| *it > 0).collect();
    let is_written = |modulus: &u64| numbers.iter().any(|number| Integer::is_multiple_of(number, modulus));
    let moduli = (2..=GREATEST_MODULUS).filter(|modulus| *modulus <= EVERY_MODULUS_TO || is_written(modulus));
    moduli.take(MOST_MODULI).map(BigInt::from).collect()
}

/// The lists of forms whose remainders are followed, the plainest first.
fn views(dimension: usize) -> Vec<Vec<Form>> {
    let coordinates: Vec<Form> = Form::coordinates(dimension).take(MOST_ALONE).collect();
    let single = coordinates.iter().cloned().chain(Form::combinations(dimension));
    let mut views: Vec<Vec<Form>> = single.map(|form| vec![form]).collect();
    if dimension <= MOST_JOINED {
        for (place, second) in coordinates.iter().enumerate() {
            views.extend(coordinates[..place].iter().map(|first| vec![first.clone(), second.clone()]));
        }
        views.extend((dimension > 2).then_some(coordinates));
    }
    views
}

/// A set that is still growing, or that is closed but has not yet been of use.
struct Candidate {
    fact: Fact,
    is_sampled: bool,
}

impl Candidate {
    /// Gives whether the set still leaves the goal out, and is not too large.
    fn admit(&mut self, points: &[Point], goal: &Point) -> bool {
        let measures: Vec<Point> = points.iter().map(|point| self.fact.measures_at(point)).collect();
        let Fact::Residues { allowed, .. } = &mut self.fact else { return false };
        allowed.extend(measures);
        allowed.len() <= MOST_RESIDUES && !self.fact.holds_at(goal)
    }

    fn closes_without(&mut self, search: &mut Search, goal: &Point) -> Result<bool, Stop> {
        let unseen = if std::mem::replace(&mut self.is_sampled, true) { &[][..] } else { &search.samples };
        let work = unseen.len();
        let mut is_hopeful = self.admit(unseen, goal);
        search.spend(work)?;
        while is_hopeful {
            let guess = std::slice::from_ref(&self.fact);
            let Some(escape) = search.escape(guess, guess)? else { break };
            is_hopeful = self.admit(&escape.to, goal);
        }
        Ok(is_hopeful)
    }
}

pub fn against_goals(search: &mut Search) -> Result<(), Stop> {
    let moduli = moduli(search);
    let mut candidates = Vec::new();
    for forms in views(search.dimension()) {
        let is_small = |modulus: &&BigInt| forms.len() == 1 || modulus.pow(forms.len() as u32) <= MOST_RESIDUES.into();
        candidates.extend(moduli.iter().filter(is_small).map(|modulus| Candidate {
            fact: Fact::Residues { forms: forms.clone(), modulus: modulus.clone(), allowed: BTreeSet::new() },
            is_sampled: false,
        }));
    }
    search.against_goals(|search, goal| {
        for candidate in &mut candidates {
            if candidate.closes_without(search, goal)? {
                return Ok(vec![candidate.fact.clone()]);
            }
        }
        Ok(Vec::new())
    })
}
