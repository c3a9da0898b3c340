//! Bounds that the start meets and every move keeps, such as `x >= 0`.
//!
//! Every form starts with the least value that the sample shows. A move that breaks a bound lowers it to the next
//! threshold, which is a number near one that the rules compare the form with, and at last removes it. The bounds
//! that are left keep one another.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;
use num_traits::Signed;

use super::search::Search;
use super::{Fact, Form};
use crate::engine::puzzles::linear::{Linear, Stop};

/// A threshold may also be passed by one of this many different falls of the form.
const MOST_FALLS: usize = 6;
/// How often a bound may follow a move that goes below all its thresholds.
const PATIENCE: usize = 2;
/// How many of the forms that the rules compare are tried.
const MOST_COMPARED_FORMS: usize = 24;

struct Candidate {
    form: Form,
    least: BigInt,
    thresholds: BTreeSet<BigInt>,
    patience: usize,
}

impl Candidate {
    /// Makes the bound true of this value, and gives whether it is still worth having.
    fn admit(&mut self, value: BigInt) -> bool {
        if value >= self.least {
            return true;
        }
        if let Some(threshold) = self.thresholds.range(..=&value).next_back() {
            self.least = threshold.clone();
            return true;
        }
        self.least = value;
        self.patience.checked_sub(1).map(|patience| self.patience = patience).is_some()
    }
}

/// For each form that the rules compare, and for its negation, the least value on the upper side of each comparison.
fn compared(search: &Search) -> BTreeMap<Form, BTreeSet<BigInt>> {
    let mut compared = BTreeMap::<Form, BTreeSet<BigInt>>::new();
    let before = &search.system.before;
    let place_of = |variable| before.iter().position(|coordinate| coordinate.terms()[0].0 == variable);
    let as_form = |term: &Linear| {
        let mut form = Form::sparse(before.len(), []);
        for (variable, factor) in term.terms() {
            form.0[place_of(*variable)?] = factor.clone();
        }
        Some(form)
    };
    for (form, constant) in search.comparisons.iter().filter_map(|term| Some((as_form(term)?, term.constant()))) {
        compared.entry(form.negated()).or_default().insert(constant + 1);
        compared.entry(form).or_default().insert(-constant);
    }
    compared
}

pub fn of_coordinates(search: &mut Search) -> Result<(), Stop> {
    bound(search, Form::coordinates(search.dimension()).collect())
}

/// The coordinates are tried again beside the others, since each may need the others.
pub fn of_combinations(search: &mut Search) -> Result<(), Stop> {
    let compared = compared(search).into_keys().filter(|form| form.factors().count() > 1 && !form.leads_negative());
    let mut forms: BTreeSet<Form> = compared.take(MOST_COMPARED_FORMS).collect();
    forms.extend(Form::combinations(search.dimension()));
    bound(search, Form::coordinates(search.dimension()).chain(forms).collect())
}

fn bound(search: &mut Search, forms: Vec<Form>) -> Result<(), Stop> {
    let compared = compared(search);
    let mut candidates = Vec::new();
    for form in forms.into_iter().flat_map(|form| [form.clone(), form.negated()]) {
        search.spend(search.samples.len() + search.changes.len())?;
        let least = search.samples.iter().map(|sample| form.at(sample)).min().unwrap_or_default();
        let own_bounds = search.arithmetic.bounds(&form.of(&search.system.before));
        if own_bounds.is_some_and(|[low, _]| low >= least) {
            continue;
        }
        let before = form.of(&search.system.before);
        let written =
            search.system.moves.iter().filter_map(|it| (&form.of(&it.after) - &before).as_constant().cloned());
        let mut falls: Vec<BigInt> = written.filter(Signed::is_negative).collect::<BTreeSet<_>>().into_iter().collect();
        falls.truncate(MOST_FALLS);
        falls.extend([0.into(), (-1).into()]);
        let numbers = compared.get(&form).into_iter().flatten();
        let near = numbers.flat_map(|number| falls.iter().map(move |fall| number + fall));
        let thresholds = near.chain([0.into(), 1.into()]).collect();
        candidates.push(Candidate { form, least, thresholds, patience: PATIENCE });
    }
    loop {
        let as_fact = |it: &Candidate| Fact::Bound { form: it.form.clone(), least: it.least.clone() };
        let facts: Vec<Fact> = candidates.iter().map(as_fact).collect();
        let Some(escape) = search.escape(&facts, &facts)? else {
            search.learn(facts);
            return Ok(());
        };
        search.spend(candidates.len() * escape.to.len())?;
        candidates.retain_mut(|it| escape.to.iter().map(|to| it.form.at(to)).min().is_none_or(|value| it.admit(value)));
    }
}
