//! Ints that are a constant plus a weight for each formula that holds: counts, lengths, scores and counters.
//!
//! A sum over a few cells can be turned into cases, so `count(cell == X for cell in line) == 4` is a conjunction. A sum
//! over many is left to population counts.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::evaluator::{Evaluated, Evaluator, stop};
use super::formula::Bit;
use super::symbol::{Guarded, MAX_CASES, Symbol, have_same_conditions};
use crate::language::value::Value;

/// No sum may come near overflow, whichever of its terms hold.
const MAX_MAGNITUDE: i128 = 1 << 56;
/// A sum is turned into cases if it has at most this many terms, which lie around at most this many cells.
pub const MAX_ENUMERATED_TERMS: usize = 16;
const MAX_ENUMERATED_CELLS: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sum {
    pub constant: i64,
    /// Sorted, with no formula twice and no weight of zero.
    pub terms: Vec<(Bit, i64)>,
}

impl Sum {
    pub fn least(&self) -> i64 {
        self.constant + self.terms.iter().map(|term| term.1.min(0)).sum::<i64>()
    }

    pub fn greatest(&self) -> i64 {
        self.constant + self.terms.iter().map(|term| term.1.max(0)).sum::<i64>()
    }

    /// The sum that a symbol is, if it is an Int that depends on nothing but cells and is not near overflow.
    pub fn of(symbol: &Symbol) -> Option<Rc<Sum>> {
        let small = |symbol: &Symbol| match symbol {
            &Symbol::Known(Value::Int(number)) if i128::from(number).abs() < MAX_MAGNITUDE / MAX_CASES as i128 => {
                Some(number)
            }
            _ => None,
        };
        match symbol {
            Symbol::Sum(sum) => Some(sum.clone()),
            Symbol::Cases(cases) => {
                let numbers: Vec<i64> = cases.iter().map(|case| small(&case.1)).collect::<Option<_>>()?;
                let constant = if numbers.contains(&0) { 0 } else { *numbers.last()? };
                let terms = cases.iter().zip(numbers).map(|(case, number)| (case.0, number - constant));
                Some(Rc::new(Sum::normal(constant, terms.collect())))
            }
            _ => small(symbol).map(|constant| Rc::new(Sum { constant, terms: Vec::new() })),
        }
    }

    fn normal(mut constant: i64, mut terms: Vec<(Bit, i64)>) -> Sum {
        terms.sort();
        terms.dedup_by(|later, earlier| {
            earlier.1 += if later.0 == earlier.0 { later.1 } else { 0 };
            later.0 == earlier.0
        });
        constant += terms.iter().find(|term| term.0 == Bit::TRUE).map_or(0, |term| term.1);
        terms.retain(|term| !term.0.is_constant() && term.1 != 0);
        Sum { constant, terms }
    }

    fn magnitude(&self) -> i128 {
        self.terms.iter().fold(i128::from(self.constant).abs(), |all, term| all + i128::from(term.1).abs())
    }

    pub fn into_symbol(self) -> Symbol {
        if self.terms.is_empty() { Symbol::int(self.constant) } else { Symbol::Sum(Rc::new(self)) }
    }
}

impl Evaluator<'_> {
    /// The total of some sums, each times a factor and counted only under a condition.
    pub fn total(&mut self, parts: &[(Bit, i64, Rc<Sum>)]) -> Evaluated<Sum> {
        let magnitudes = parts.iter().map(|(_, factor, sum)| i128::from(*factor).abs().saturating_mul(sum.magnitude()));
        if magnitudes.fold(0, i128::saturating_add) > MAX_MAGNITUDE {
            return stop("it might overflow");
        }
        let mut terms = Vec::new();
        for (condition, factor, sum) in parts {
            terms.push((*condition, factor * sum.constant));
            terms.extend(sum.terms.iter().map(|(bit, weight)| (self.formulas.and(*condition, *bit), factor * weight)));
        }
        self.charge(terms.len() / 4)?;
        Ok(Sum::normal(0, terms))
    }

    /// Like [`Sum::of`], but the length of a run has a term for each cell that it reaches, and not for each length that
    /// it may have. Those are simpler, and are what `rays` looks for.
    pub fn summand(&mut self, symbol: &Symbol) -> Option<Rc<Sum>> {
        let sum = Sum::of(symbol)?;
        let Symbol::Cases(cases) = symbol else { return Some(sum) };
        let lengths = cases.iter().map(|case| Some((case.1.as_known()?.as_int(), case.0)));
        let mut lengths: Vec<(i64, Bit)> = lengths.collect::<Option<_>>()?;
        lengths.sort_unstable();
        let rising = self.as_run(&lengths);
        lengths.reverse();
        Some(rising.or_else(|| self.as_run(&lengths)).map_or(sum, Rc::new))
    }

    /// The sum of some cases, if each is a run that ends just where the next goes on.
    fn as_run(&mut self, lengths: &[(i64, Bit)]) -> Option<Sum> {
        let [(shortest, _), _, .., (_, longest)] = *lengths else { return None };
        let (mut terms, mut goes_on) = (Vec::new(), longest);
        for (place, pair) in lengths.windows(2).enumerate().rev() {
            terms.push((goes_on, pair[1].0 - pair[0].0));
            if place > 0 {
                let (ends, mut further) = (self.formulas.conjuncts(pair[0].1), self.formulas.conjuncts(goes_on));
                let (shared, end): (Vec<Bit>, Vec<Bit>) = ends.into_iter().partition(|part| further.contains(part));
                further.retain(|part| !shared.contains(part));
                (!shared.is_empty() && self.formulas.all(end) == !self.formulas.all(further)).then_some(())?;
                goes_on = self.formulas.all(shared);
            }
        }
        Some(Sum::normal(shortest, terms))
    }

    /// How many of the formulas hold.
    pub fn count(&mut self, bits: impl Iterator<Item = Bit>) -> Symbol {
        Sum::normal(0, bits.map(|bit| (bit, 1)).collect()).into_symbol()
    }

    /// Merges two Ints as a sum, if one is a sum already or is a counter that the other has added to.
    pub fn merge_sums(&mut self, condition: Bit, then: &Symbol, otherwise: &Symbol) -> Evaluated<Option<Symbol>> {
        let is_counter = match (then, otherwise) {
            (Symbol::Sum(_), _) | (_, Symbol::Sum(_)) => true,
            (Symbol::Cases(ours), Symbol::Cases(theirs)) => have_same_conditions(ours, theirs),
            _ => false,
        };
        let Some((ours, theirs)) = is_counter.then(|| Sum::of(then).zip(Sum::of(otherwise))).flatten() else {
            return Ok(None);
        };
        let gain = self.total(&[(Bit::TRUE, 1, ours), (Bit::TRUE, -1, theirs.clone())])?;
        Ok(Some(self.total(&[(Bit::TRUE, 1, theirs), (condition, 1, Rc::new(gain))])?.into_symbol()))
    }

    /// Whether a sum has a value that it can have only if all its terms agree, or cannot have at all.
    pub fn is_extreme(&mut self, sum: &Sum, number: i64) -> Option<Bit> {
        let (least, greatest) = (sum.least(), sum.greatest());
        if number != least && number != greatest {
            return (number < least || number > greatest).then_some(Bit::FALSE);
        }
        let dissenting = sum.terms.iter().map(|(bit, weight)| bit.negated_if((*weight > 0) != (number == least)));
        Some(!self.formulas.any_factored(dissenting.collect()))
    }

    /// A sum over few cells as cases, and anything else as it is.
    pub fn enumerated(&mut self, symbol: Symbol) -> Evaluated {
        let Symbol::Sum(sum) = &symbol else { return Ok(symbol) };
        if sum.terms.len() > MAX_ENUMERATED_TERMS {
            return Ok(symbol);
        } else if let Some(cases) = self.enumerated_sums.get(sum) {
            return Ok(cases.clone());
        }
        let mut terms = sum.terms.clone();
        terms.sort_by_key(|term| (self.formulas.anchor(term.0), self.formulas.pattern(term.0)));
        if BTreeSet::from_iter(terms.iter().map(|term| self.formulas.anchor(term.0))).len() > MAX_ENUMERATED_CELLS {
            return Ok(symbol);
        }
        let mut cases = vec![(sum.constant, Bit::TRUE)];
        for (bit, weight) in terms {
            let mut ways = BTreeMap::<i64, Vec<Bit>>::new();
            for (so_far, condition) in cases {
                for (number, bit) in [(so_far, !bit), (so_far + weight, bit)] {
                    ways.entry(number).or_default().push(self.formulas.and(condition, bit));
                }
            }
            cases = ways.into_iter().map(|(number, ways)| (number, self.formulas.any(ways))).collect();
            cases.retain(|case| case.1 != Bit::FALSE);
            self.charge(cases.len())?;
            if cases.len() > MAX_CASES / 8 {
                return Ok(symbol);
            }
        }
        let cases: Vec<Guarded> = cases.into_iter().map(|(number, bit)| (bit, Symbol::int(number))).collect();
        let cases = self.gather(cases, true)?;
        self.enumerated_sums.insert(sum.clone(), cases.clone());
        Ok(cases)
    }
}
