//! The values of all the heaps of a game up to some size, and their period.

use std::sync::Arc;

use super::Solver;
use super::heaps::Engine;
use crate::diagnostic::Fallible;
use crate::engine::combinatorial::heap::{Period, Proof, Theorem, observed_period};
use crate::value::{RuleSet, Value, grouped};

/// How many heaps the general engine looks at for a period when nobody has said. Its work is at least quadratic in
/// most games.
const USUAL_GENERAL_SEARCH: usize = 2001;
/// How many values a result keeps, for pictures.
const KEPT_VALUES: usize = 1 << 17;

/// What a search for a period found.
#[derive(Debug)]
pub struct Periodicity {
    /// The heap game, unless a list was given.
    pub rules: Option<Arc<RuleSet>>,
    pub period: Option<Period>,
    /// How many values the finding rests on, and the first of them.
    pub checked: usize,
    pub values: Vec<i64>,
    pub largest: Option<i64>,
    /// Whether a theorem covers the rules, so that enough values would prove a true period.
    pub is_provable: bool,
}

impl Periodicity {
    pub fn observed(mut values: Vec<i64>) -> Periodicity {
        let (period, checked, largest) = (observed_period(&values), values.len(), values.iter().max().copied());
        values.truncate(KEPT_VALUES);
        values.shrink_to_fit();
        Periodicity { rules: None, period, checked, values, largest, is_provable: false }
    }
}

impl Solver<'_> {
    /// The Grundy numbers of the first `count` heaps.
    pub fn sequence<T>(&mut self, rules: &Arc<RuleSet>, count: usize, item: impl Fn(i64) -> T) -> Fallible<Vec<T>> {
        let (family, limits) = (self.network.family(rules), self.limits().clone());
        limits.reserve(count, size_of::<T>())?;
        self.network.prepare(family, count)?;
        match &mut self.network.parts.families[family].engine {
            Engine::Nim => Ok((0..count as i64).map(item).collect()),
            Engine::Table(sequence) => {
                sequence.reach(count, self.network.threads, &limits)?;
                Ok((0..count).map(|heap| item(sequence.get(heap).expect("the heap was reached") as i64)).collect())
            }
            Engine::Unread | Engine::General => {
                let mut values = Vec::with_capacity(count);
                for heap in 0..count {
                    limits.progress(|| {
                        (format!("Grundy numbers: {heap} of {count} heaps"), Some(heap as f64 / count as f64))
                    });
                    let value = self.grundy(&rules.position(&[heap as i64])?).map_err(|fault| match heap {
                        1.. if fault.is_stop() => {
                            fault.note(format!("the Grundy numbers of heaps 0 to {} were computed", grouped(heap - 1)))
                        }
                        _ => fault,
                    })?;
                    values.push(item(value as i64));
                }
                Ok(values)
            }
        }
    }

    /// The Grundy numbers of a rule set of two Ints, by row.
    pub fn table(&mut self, rules: &Arc<RuleSet>, rows: &[Value], columns: &[Value]) -> Fallible<Vec<Vec<Value>>> {
        self.limits().reserve(rows.len().saturating_mul(columns.len()), size_of::<Value>())?;
        let mut entry = |row: &Value, column: &Value| {
            Ok(Value::count(self.grundy(&rules.position(&[row.as_int(), column.as_int()])?)?))
        };
        rows.iter().map(|row| columns.iter().map(|column| entry(row, column)).collect()).collect()
    }

    /// Looks for a period among the first `count` heaps, or as many as is quick.
    pub fn period(&mut self, rules: &Arc<RuleSet>, count: Option<usize>) -> Fallible<Periodicity> {
        let (family, limits, threads) = (self.network.family(rules), self.limits().clone(), self.network.threads);
        self.network.prepare(family, count.unwrap_or(usize::MAX))?;
        let engine = &mut self.network.parts.families[family].engine;
        let is_provable = matches!(engine, Engine::Nim | Engine::Table(_));
        let (count, proved) = match engine {
            Engine::Nim => {
                let proof = Some(Proof { theorem: Theorem::Nim, heaps: 2, most_taken: 0 });
                (0, Some(Period { start: 0, length: 1, saltus: 1, proof }))
            }
            Engine::Table(sequence) => {
                let count = count.map_or_else(|| sequence.search_for_period(threads, &limits), Ok)?;
                (count, sequence.prove_within(count, threads, &limits)?)
            }
            Engine::Unread | Engine::General => (count.unwrap_or(USUAL_GENERAL_SEARCH), None),
        };
        let count = proved.and_then(|period| period.proof).map_or(count, |proof| proof.heaps);
        let observed = Periodicity::observed(self.sequence(rules, count, |value| value)?);
        Ok(Periodicity { rules: Some(rules.clone()), period: proved.or(observed.period), is_provable, ..observed })
    }
}
