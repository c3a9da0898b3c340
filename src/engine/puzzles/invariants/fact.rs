//! What may be true of every reachable state.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use super::Point;
use crate::engine::puzzles::linear::{Arithmetic, Formula, Linear};

/// A linear form: a factor for each coordinate.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Form(pub Vec<BigInt>);

impl Form {
    /// From the factors that are not zero.
    pub fn sparse(dimension: usize, factors: impl IntoIterator<Item = (usize, i64)>) -> Form {
        let mut form = vec![BigInt::ZERO; dimension];
        factors.into_iter().for_each(|(place, factor)| form[place] = factor.into());
        Form(form)
    }

    pub(super) fn coordinates(dimension: usize) -> impl Iterator<Item = Form> {
        (0..dimension).map(move |place| Form::sparse(dimension, [(place, 1)]))
    }

    /// The sum of all the coordinates and, if they are few, the sum and the difference of each two.
    pub(super) fn combinations(dimension: usize) -> Vec<Form> {
        const MOST_PAIRED: usize = 6;
        let paired = if dimension <= MOST_PAIRED { dimension } else { 0 };
        let pairs = (0..paired).flat_map(|second| (0..second).map(move |first| (first, second)));
        let of_pair = |(first, second)| [1, -1].map(|sign| Form::sparse(dimension, [(first, 1), (second, sign)]));
        let total = (dimension > 2).then(|| Form(vec![1.into(); dimension]));
        total.into_iter().chain(pairs.flat_map(of_pair)).collect()
    }

    /// The factors that are not zero, by coordinate.
    pub fn factors(&self) -> impl Iterator<Item = (usize, &BigInt)> {
        self.0.iter().enumerate().filter(|(_, factor)| !factor.is_zero())
    }

    pub fn at(&self, point: &[BigInt]) -> BigInt {
        self.factors().map(|(place, factor)| factor * &point[place]).sum()
    }

    pub fn of(&self, state: &[Linear]) -> Linear {
        self.factors().fold(Linear::default(), |sum, (place, factor)| &sum + &state[place].scaled(factor))
    }

    pub fn negated(&self) -> Form {
        Form(self.0.iter().map(|factor| -factor).collect())
    }

    pub fn leads_negative(&self) -> bool {
        self.factors().next().is_some_and(|(_, factor)| factor.is_negative())
    }

    /// How much there is to read.
    pub(super) fn size(&self) -> BigInt {
        self.factors().map(|(_, factor)| factor.abs()).sum()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fact {
    /// No move changes the form from `value`: at all if `modulus` is 0, and otherwise modulo that.
    Conserved { form: Form, modulus: BigInt, value: BigInt },
    /// No move lowers the form, which starts at `least`.
    Monovariant { form: Form, least: BigInt },
    /// The form may fall, but not below `least`.
    Bound { form: Form, least: BigInt },
    /// The remainders of the forms are always one of these lists.
    Residues { forms: Vec<Form>, modulus: BigInt, allowed: BTreeSet<Point> },
}

/// The remainder, or with a modulus of 0 the number itself.
pub(super) fn reduced(number: BigInt, modulus: &BigInt) -> BigInt {
    if modulus.is_zero() { number } else { number.mod_floor(modulus) }
}

fn reduced_term(arithmetic: &mut Arithmetic, term: Linear, modulus: &BigInt) -> Linear {
    if modulus.is_zero() { term } else { arithmetic.remainder(&term, modulus) }
}

impl Fact {
    pub fn forms(&self) -> &[Form] {
        match self {
            Fact::Conserved { form, .. } | Fact::Monovariant { form, .. } | Fact::Bound { form, .. } => {
                std::slice::from_ref(form)
            }
            Fact::Residues { forms, .. } => forms,
        }
    }

    /// 0 if it is about the forms themselves.
    pub fn modulus(&self) -> BigInt {
        match self {
            Fact::Conserved { modulus, .. } | Fact::Residues { modulus, .. } => modulus.clone(),
            Fact::Monovariant { .. } | Fact::Bound { .. } => BigInt::ZERO,
        }
    }

    /// The numbers that the fact is about: its forms, or their remainders.
    pub fn measures(&self, arithmetic: &mut Arithmetic, state: &[Linear]) -> Vec<Linear> {
        self.forms().iter().map(|form| reduced_term(arithmetic, form.of(state), &self.modulus())).collect()
    }

    pub fn measures_at(&self, point: &[BigInt]) -> Point {
        self.forms().iter().map(|form| reduced(form.at(point), &self.modulus())).collect()
    }

    pub fn holds_at(&self, point: &[BigInt]) -> bool {
        let measures = self.measures_at(point);
        match self {
            Fact::Conserved { value, .. } => measures[0] == *value,
            Fact::Monovariant { least, .. } | Fact::Bound { least, .. } => measures[0] >= *least,
            Fact::Residues { allowed, .. } => allowed.contains(&measures),
        }
    }

    pub fn holds_of(&self, arithmetic: &mut Arithmetic, state: &[Linear]) -> Formula {
        let measures = self.measures(arithmetic, state);
        match self {
            Fact::Conserved { value, .. } => arithmetic.equal(&measures[0], &value.clone().into()),
            Fact::Monovariant { least, .. } | Fact::Bound { least, .. } => {
                arithmetic.at_most(&least.clone().into(), &measures[0])
            }
            Fact::Residues { allowed, .. } => {
                let cases: Vec<Formula> = allowed.iter().map(|case| Fact::equal(arithmetic, &measures, case)).collect();
                arithmetic.any(cases)
            }
        }
    }

    /// Whether all of these hold.
    pub fn all<'f>(
        arithmetic: &mut Arithmetic,
        facts: impl IntoIterator<Item = &'f Fact>,
        state: &[Linear],
    ) -> Formula {
        let parts: Vec<Formula> = facts.into_iter().map(|fact| fact.holds_of(arithmetic, state)).collect();
        arithmetic.all(parts)
    }

    /// Whether the terms have these values.
    pub fn equal(arithmetic: &mut Arithmetic, terms: &[Linear], values: &[BigInt]) -> Formula {
        let equal = |(term, value): (&Linear, &BigInt)| arithmetic.equal(term, &value.clone().into());
        let parts: Vec<Formula> = terms.iter().zip(values).map(equal).collect();
        arithmetic.all(parts)
    }

    /// Whether a move from a state that meets the fact breaks it. Where it can, this speaks only of the change, in which
    /// the coordinates that the move leaves alone cancel.
    pub(super) fn is_broken_by(&self, arithmetic: &mut Arithmetic, before: &[Linear], after: &[Linear]) -> Formula {
        if self.forms().iter().flat_map(Form::factors).all(|(place, _)| before[place] == after[place]) {
            return Formula::FALSE;
        }
        let change = |form: &Form| &form.of(after) - &form.of(before);
        match self {
            Fact::Conserved { form, modulus, .. } => {
                let change = reduced_term(arithmetic, change(form), modulus);
                !arithmetic.equal(&change, &0.into())
            }
            Fact::Monovariant { form, .. } => arithmetic.less(&change(form), &0.into()),
            Fact::Bound { form, .. } if change(form).as_constant().is_some_and(|by| !by.is_negative()) => {
                Formula::FALSE
            }
            Fact::Bound { .. } | Fact::Residues { .. } => !self.holds_of(arithmetic, after),
        }
    }

    /// A value that keeps the fact true by staying constant, if it is conserved, and otherwise by never falling.
    pub fn potential(&self, arithmetic: &mut Arithmetic, state: &[Linear]) -> Linear {
        match self {
            Fact::Conserved { form, .. } | Fact::Monovariant { form, .. } => form.of(state),
            Fact::Bound { .. } | Fact::Residues { .. } => {
                let holds = self.holds_of(arithmetic, state);
                arithmetic.indicator(holds)
            }
        }
    }
}
