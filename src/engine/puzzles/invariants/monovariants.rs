//! Linear forms that no move lowers, and that are lower at a goal than at the start.
//!
//! A linear program gives the smallest such form for the changes that are known. A move that lowers it is added to them.

use num_bigint::BigInt;
use num_traits::Zero;

use super::search::{Search, difference};
use super::{Fact, Form, Point};
use crate::engine::puzzles::linear::Stop;
use crate::engine::simplex::{Inequality, least_weights};

/// How often a form is corrected, beside once for each coordinate. Changes that are not constant can do that for ever.
const MOST_CORRECTIONS: usize = 16;
/// The words of arithmetic that one linear program may take.
const MOST_WORK: u64 = 2_000_000;

/// That the form is at least `least` on this vector, unless its numbers are too large.
fn inequality(vector: &Point, least: i128) -> Option<Inequality> {
    let term =
        |(place, entry): (usize, &BigInt)| Some((place, [i128::try_from(entry).ok()?, i128::try_from(-entry).ok()?]));
    let terms = vector.iter().enumerate().filter(|(_, entry)| !entry.is_zero()).map(term);
    Some(Inequality { terms: terms.collect::<Option<_>>()?, least })
}

pub fn against_goals(search: &mut Search) -> Result<(), Stop> {
    let mut changes: Vec<Inequality> = search.changes.iter().filter_map(|change| inequality(change, 0)).collect();
    let mut goals = Vec::new();
    search.against_goals(|search, goal| {
        goals.push(goal.clone());
        // One form for all the goals so far is the better proof, and does not creep along a line of them.
        let mut fact = separate(search, &mut changes, &goals)?;
        if fact.is_none() && goals.len() > 1 {
            goals = vec![goal.clone()];
            fact = separate(search, &mut changes, &goals)?;
        }
        Ok(fact.into_iter().collect())
    })
}

fn separate(search: &mut Search, changes: &mut Vec<Inequality>, goals: &[Point]) -> Result<Option<Fact>, Stop> {
    let (start, dimension) = (&search.system.start, search.dimension());
    let gaps = goals.iter().map(|goal| inequality(&difference(start, goal), 1)).collect::<Option<Vec<_>>>();
    let Some(gaps) = gaps else { return Ok(None) };
    for _ in 0..dimension + MOST_CORRECTIONS {
        search.spend(changes.len() * dimension)?;
        let inequalities = gaps.iter().chain(changes.iter());
        let weights = least_weights(dimension, inequalities, MOST_WORK, search.limits).map_err(Stop::Fault)?;
        let Some(form) = weights.map(Form) else { break };
        let fact = Fact::Monovariant { least: form.at(start), form };
        let Some(escape) = search.escape(&[], std::slice::from_ref(&fact))? else { return Ok(Some(fact)) };
        changes.extend(escape.to.iter().filter_map(|to| inequality(&difference(to, &escape.from), 0)));
    }
    Ok(None)
}
