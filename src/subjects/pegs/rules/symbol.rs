//! Values that depend on an unknown cell, and the arithmetic on them that the proof engine can follow.

use std::sync::Arc;

use num_integer::Integer;
use num_traits::ToPrimitive;

use super::trace::Halt;
use crate::analysis::Symbolic;
use crate::base::Fallible;
use crate::engine::pegs::{Formula, Shape};
use crate::language::value::{Type, Value};
use crate::number::Exact;

/// The most terms that a number may have once it is multiplied out.
const MAX_TERMS: usize = 256;

#[derive(Clone, Debug)]
pub enum Symbol {
    /// The same for every cell.
    Known(Value),
    /// An Int, an Exact that is whole, or a Bool.
    Whole(Formula),
    Number(Number),
    /// A tuple or a list.
    Items(Arc<Vec<Symbol>>),
}

/// A sum of terms.
#[derive(Clone, Debug)]
pub struct Number(Vec<Term>);

/// `coefficient · factor · Π base ** exponent`, with the bases numbered as in the weight.
#[derive(Clone, Debug)]
struct Term {
    coefficient: Exact,
    factor: Option<Formula>,
    powers: Vec<(usize, Formula)>,
}

impl Symbolic for Symbol {
    type Halt = Halt;

    fn known(value: Value) -> Symbol {
        Symbol::Known(value)
    }

    fn as_known(&self) -> Option<&Value> {
        if let Symbol::Known(value) = self { Some(value) } else { None }
    }

    fn tuple_items(&self) -> Option<Vec<Symbol>> {
        match self {
            Symbol::Items(items) => Some(items.to_vec()),
            Symbol::Known(tuple @ (Value::Tuple(_) | Value::Record(_))) => {
                Some(tuple.as_tuple().iter().cloned().map(Symbol::Known).collect())
            }
            _ => None,
        }
    }
}

impl Symbol {
    pub fn as_formula(&self) -> Option<Formula> {
        match self {
            Symbol::Whole(formula) => Some(formula.clone()),
            Symbol::Known(Value::Bool(truth)) => Some(Formula::truth(*truth)),
            Symbol::Known(Value::Int(number)) => Some(Formula::constant(*number)),
            Symbol::Known(Value::Exact(number)) => number.to_i64().map(Formula::constant),
            Symbol::Number(number) => number.as_fraction().filter(|(_, under)| *under == 1).map(|(over, _)| over),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<Number> {
        match self {
            Symbol::Number(number) => Some(number.clone()),
            Symbol::Whole(formula) => Some(Number::whole(formula.clone())),
            Symbol::Known(number @ (Value::Int(_) | Value::Exact(_))) => Some(Number::constant(number.to_exact())),
            _ => None,
        }
    }

    pub fn is_too_large(&self) -> bool {
        match self {
            Symbol::Known(_) | Symbol::Items(_) => false,
            Symbol::Whole(formula) => formula.is_too_large(),
            Symbol::Number(Number(terms)) => {
                let formulas = terms.iter().flat_map(|term| term.powers.iter().map(|(_, it)| it).chain(&term.factor));
                terms.len() > MAX_TERMS || formulas.into_iter().any(Formula::is_too_large)
            }
        }
    }
}

/// The type of the item at this place of a tuple or a list.
pub fn item_type(ty: &Type, place: usize) -> Type {
    ty.tuple_items().map(|types| types[place].clone()).or_else(|| ty.element()).unwrap_or(Type::Never)
}

/// A whole number as a value of this type.
pub fn whole_value(number: i64, ty: &Type) -> Value {
    match ty {
        Type::Bool => Value::Bool(number != 0),
        Type::Exact => Exact::from(number).into(),
        _ => Value::Int(number),
    }
}

impl Number {
    pub fn constant(coefficient: Exact) -> Number {
        Number(vec![Term { coefficient, factor: None, powers: Vec::new() }])
    }

    pub fn whole(formula: Formula) -> Number {
        Number(vec![Term { coefficient: Exact::ONE, factor: Some(formula), powers: Vec::new() }])
    }

    pub fn power(base: usize, exponent: Formula) -> Number {
        Number(vec![Term { coefficient: Exact::ONE, factor: None, powers: vec![(base, exponent)] }])
    }

    pub fn plus(mut self, other: Number) -> Number {
        self.0.extend(other.0);
        self.0.retain(|term| !term.coefficient.is_zero());
        self
    }

    pub fn negated(mut self) -> Number {
        self.0.iter_mut().for_each(|term| term.coefficient = term.coefficient.neg());
        self
    }

    pub fn times(&self, other: &Number) -> Fallible<Number> {
        let product = |ours: &Term, theirs: &Term| {
            let factor = ours.factor.iter().chain(&theirs.factor).cloned().reduce(Formula::times);
            let mut powers = ours.powers.clone();
            for (base, exponent) in theirs.powers.iter().cloned() {
                match powers.iter_mut().find(|(known, _)| *known == base) {
                    Some((_, sum)) => *sum = Formula::linear([(1, sum.clone()), (1, exponent)], 0),
                    None => powers.push((base, exponent)),
                }
            }
            Ok(Term { coefficient: ours.coefficient.mul(&theirs.coefficient)?, factor, powers })
        };
        let terms = self.0.iter().flat_map(|ours| other.0.iter().map(move |theirs| product(ours, theirs)));
        terms.collect::<Fallible<_>>().map(Number)
    }

    /// A constant times powers, raised to a power. Any other number gives `None`.
    pub fn raised(&self, exponent: i64) -> Fallible<Option<Number>> {
        let [Term { coefficient, factor: None, powers }] = &self.0[..] else { return Ok(None) };
        let powers = powers.iter().map(|(base, inner)| (*base, Formula::linear([(exponent, inner.clone())], 0)));
        Ok(Some(Number(vec![Term { coefficient: coefficient.pow(exponent)?, factor: None, powers: powers.collect() }])))
    }

    /// The number as a formula over a positive whole number, if it has no powers and no irrational part.
    pub fn as_fraction(&self) -> Option<(Formula, i64)> {
        let mut under = 1i64;
        for term in &self.0 {
            let own = term.coefficient.as_rational().filter(|_| term.powers.is_empty())?.denom().to_i64()?;
            under = (under / under.gcd(&own)).checked_mul(own)?;
        }
        let scaled = |term: &Term| {
            let factor = term.coefficient.mul(&under.into()).ok()?.to_i64()?;
            Some((factor, term.factor.clone().unwrap_or_else(|| Formula::constant(1))))
        };
        Some((Formula::linear(self.0.iter().map(scaled).collect::<Option<Vec<_>>>()?, 0), under))
    }

    pub fn shape(&self) -> Shape {
        let product = |term: &Term| {
            let powers = term.powers.iter().map(|(base, exponent)| Shape::Power(*base, exponent.clone()));
            let constant = (term.coefficient != Exact::ONE).then(|| Shape::Constant(term.coefficient.clone()));
            let factors = constant.into_iter().chain(term.factor.clone().map(Shape::Whole)).chain(powers);
            factors.reduce(Shape::times).unwrap_or(Shape::Constant(Exact::ONE))
        };
        match &self.0[..] {
            [only] => product(only),
            terms => Shape::Sum(terms.iter().map(product).collect()),
        }
    }
}
