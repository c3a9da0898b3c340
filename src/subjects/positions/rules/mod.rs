//! Positions behind the combinatorial engines.
//!
//! Each part of a sum becomes a node ([`parts`]) of one graph ([`graph`]), whose options come from compiled rules
//! ([`lower`]). Heaps of take-and-break games ([`heaps`], [`recognise`]) get their values from tables instead. Moves are
//! named by the interpreter ([`moves`]), which also keeps them in the form in which they were written. [`keys`]
//! decides how far a `key:` is tested, and [`checks`] compares each shortcut with the plain rules.

mod checks;
mod explain;
mod graph;
mod heaps;
mod keys;
mod lower;
mod moves;
mod parts;
mod play;
mod recognise;
mod sequences;
mod targets;
mod totals;

use std::cmp::Ordering;

use num_rational::BigRational;
use rustc_hash::FxHashMap;

pub use explain::{Basis, Explanation, PartValue};
use parts::{Network, Parts};
pub use play::{Convention, Move};
pub use sequences::Periodicity;

use crate::base::{Diagnostic, Fallible, Limits, with_stack};
use crate::compile::kernel::Compiler;
use crate::engine::positions::forms::Form;
use crate::engine::positions::{Misere, Side, Term, Thermograph, Values};
use crate::language::value::{OUTCOME, Position, Value};
use crate::number::Exact;

/// All that has been worked out about Positions, kept from one command to the next.
#[derive(Default)]
pub struct Store {
    parts: Parts,
    values: Values,
    misere: Misere,
}

/// Answers questions about Positions during one command.
pub struct Solver<'a> {
    network: Network<'a>,
    values: &'a mut Values,
    misere: &'a mut Misere,
    /// Whether an answer so far rests on a key that was taken on trust.
    assumes_key: bool,
}

impl<'a> Solver<'a> {
    pub fn new(store: &'a mut Store, compiler: Compiler, threads: usize) -> Solver<'a> {
        if !store.parts.belongs_to(&compiler.program) {
            *store = Store::default();
        }
        let Store { parts, values, misere } = store;
        if std::mem::take(&mut parts.keys.has_misled) {
            (*values, *misere) = Default::default();
            parts.families.forget_values();
        }
        values.forms.set_limits(&compiler.limits);
        Solver { network: Network::new(parts, compiler, threads), values, misere, assumes_key: false }
    }

    /// The lines for `--stats` about the engines that were chosen.
    pub fn into_stats(self) -> Vec<String> {
        self.network.stats
    }

    fn limits(&self) -> &Limits {
        &self.network.compiler.limits
    }

    /// The Grundy number of an impartial Position, or of a partizan one that equals a nimber.
    pub fn grundy(&mut self, position: &Position) -> Fallible<u64> {
        if !position.is_impartial() {
            let value = self.value(position)?;
            return value.as_nimber().ok_or_else(|| {
                Diagnostic::runtime(format!(
                    "{} has no Grundy number, because its value is not a nimber",
                    position.brief()
                ))
                .help(format!("`value` gives its canonical form, which is {}", value.brief()))
            });
        }
        let limits = self.limits().clone();
        let terms = self.roots(position)?;
        let mut sum = 0;
        for term in terms {
            sum ^= self.values.grundy.of(&mut self.network, term.node(), &limits)?;
            self.assumes_key |= self.values.grundy.is_assumed(term.node());
        }
        Ok(sum)
    }

    /// The canonical form, as a Position that is written that way.
    pub fn value(&mut self, position: &Position) -> Fallible<Position> {
        let form = self.form(position)?;
        Ok(Position { is_canonical: true, ..self.written(form, &mut FxHashMap::default())? })
    }

    /// The order of two values under normal play; nothing if they are confused with each other.
    pub fn compare(&mut self, left: &Position, right: &Position) -> Fallible<Option<Ordering>> {
        let (left, right) = (self.form(left)?, self.form(right)?);
        let forms = &mut self.values.forms;
        Ok(if left == right {
            Some(Ordering::Equal)
        } else if forms.at_most(left, right)? {
            Some(Ordering::Less)
        } else {
            forms.at_most(right, left)?.then_some(Ordering::Greater)
        })
    }

    pub fn thermograph(&mut self, position: &Position) -> Fallible<Thermograph> {
        let form = self.form(position)?;
        Thermograph::of(&self.values.forms, form, self.limits())
    }

    /// The terms of a Position that a command was given.
    fn roots(&mut self, position: &Position) -> Fallible<Vec<Term>> {
        let terms = self.network.terms(position)?;
        for (part, term) in position.parts.iter().zip(&terms) {
            self.network.adopt(&part.kind, term.node())?;
            if let Some((family, size)) = self.network.keyed_heap(term.node())? {
                self.test_key_of_heaps(family, size as usize)?;
            }
        }
        Ok(terms)
    }

    fn form(&mut self, position: &Position) -> Fallible<Form> {
        let limits = self.limits().clone();
        let mut terms = self.roots(position)?;
        terms.sort_unstable_by_key(|term| (term.node(), term.is_negated()));
        let mut total = Form::ZERO;
        for copies in terms.chunk_by(|a, b| a == b) {
            let part = self.values.of(&mut self.network, copies[0].node(), &limits)?;
            self.assumes_key |= self.values.is_assumed(copies[0].node());
            let forms = &mut self.values.forms;
            let part = if copies[0].is_negated() { forms.negative(part)? } else { part };
            let parts = forms.multiple(part, copies.len() as u64)?;
            total = forms.sum(total, parts)?;
        }
        Ok(total)
    }

    /// A form as a Position, whose text does not depend on the order in which forms were met.
    fn written(&self, form: Form, known: &mut FxHashMap<Form, Position>) -> Fallible<Position> {
        let (forms, limits) = (&self.values.forms, self.limits());
        if let Some(atom) = forms.atom(form) {
            let number = forms.stop(form, Side::Left).clone().into();
            return Ok(Position::atom(number, atom.ups, atom.nimber));
        }
        if let Some(position) = known.get(&form) {
            return Ok(position.clone());
        }
        limits.check()?;
        let mut options = |side| -> Fallible<Vec<Position>> {
            let option = |option: &Form| with_stack(|| self.written(*option, known));
            let mut options = forms.stored_options(form, side).iter().map(option).collect::<Fallible<Vec<_>>>()?;
            options.sort_unstable();
            Ok(options)
        };
        let position = Position::form(options(Side::Left)?, options(Side::Right)?)?;
        known.insert(form, position.clone());
        Ok(position)
    }
}

/// `Left` or `Right`, as the language has them.
pub fn player(side: Side) -> Value {
    OUTCOME.value(side.name())
}

fn rational(dyadic: &Exact) -> BigRational {
    dyadic.as_rational().expect("a Position's numbers are dyadic")
}
