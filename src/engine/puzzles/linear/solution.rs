//! The values of terms and formulas at a point.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};
use rustc_hash::{FxHashMap, FxHashSet};

use super::formula::{Definition, Node};
use super::omega::Point;
use super::{Arithmetic, Formula, Linear, Variable};
use crate::base::with_stack;

/// Values for all that had been built when it was found.
#[derive(Debug)]
pub struct Solution {
    values: Vec<BigInt>,
    truths: Vec<bool>,
}

impl Solution {
    pub fn value(&self, term: &Linear) -> BigInt {
        term.evaluate(|variable| self.values[variable.0 as usize].clone())
    }

    pub fn holds(&self, formula: Formula) -> bool {
        self.truths[formula.node()] != formula.is_negated()
    }
}

impl Arithmetic {
    /// The values at a point. A free variable that is not given is as near to zero as its bounds allow.
    pub fn evaluate(&self, given: impl IntoIterator<Item = (Variable, BigInt)>) -> Solution {
        let point = Point(given.into_iter().collect());
        Valuation::new(self, &point, &point.0.keys().copied().collect()).complete()
    }
}

/// Takes some variables from a point, and works out the others from their definitions as they are needed.
pub(super) struct Valuation<'a> {
    arithmetic: &'a Arithmetic,
    point: &'a Point,
    given: &'a FxHashSet<Variable>,
    values: FxHashMap<Variable, BigInt>,
    truths: FxHashMap<usize, bool>,
    pub steps: usize,
}

impl<'a> Valuation<'a> {
    pub fn new(arithmetic: &'a Arithmetic, point: &'a Point, given: &'a FxHashSet<Variable>) -> Valuation<'a> {
        Valuation { arithmetic, point, given, values: FxHashMap::default(), truths: FxHashMap::default(), steps: 0 }
    }

    fn value(&mut self, term: &Linear) -> BigInt {
        self.steps += term.terms.len();
        term.evaluate(|variable| self.variable(variable))
    }

    fn variable(&mut self, variable: Variable) -> BigInt {
        if self.given.contains(&variable) {
            return self.point.get(variable);
        }
        if let Some(known) = self.values.get(&variable) {
            return known.clone();
        }
        let unknown = &self.arithmetic.unknowns[variable.0 as usize];
        let value = with_stack(|| match &unknown.definition {
            Definition::Free => {
                unknown.bounds.clone().map_or(BigInt::ZERO, |[low, high]| BigInt::ZERO.clamp(low, high))
            }
            Definition::Quotient(term, divisor) => self.value(term).div_floor(divisor),
            Definition::Remainder(term, divisor) => self.value(term).mod_floor(divisor),
            Definition::Choice(condition, then, otherwise) => {
                let chosen = if self.holds(*condition) { then } else { otherwise };
                self.value(chosen)
            }
        });
        self.values.insert(variable, value.clone());
        value
    }

    pub fn holds(&mut self, formula: Formula) -> bool {
        self.steps += 1;
        let truth = self.truths.get(&formula.node()).copied().unwrap_or_else(|| {
            let truth = match &self.arithmetic.nodes[formula.node()] {
                Node::All(parts) => with_stack(|| parts.iter().all(|part| self.holds(*part))),
                Node::NotNegative(term) => !self.value(term).is_negative(),
                Node::Zero(term, _) => self.value(term).is_zero(),
            };
            self.truths.insert(formula.node(), truth);
            truth
        });
        truth != formula.is_negated()
    }

    pub fn complete(&mut self) -> Solution {
        let Arithmetic { unknowns, nodes, .. } = self.arithmetic;
        Solution {
            values: (0..unknowns.len() as u32).map(|place| self.variable(Variable(place))).collect(),
            truths: (0..nodes.len()).map(|place| self.holds(Formula::of_node(place))).collect(),
        }
    }
}
