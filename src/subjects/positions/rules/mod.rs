//! Positions behind the combinatorial engines.
//!
//! Each part of a sum becomes a node ([`parts`]) of one graph ([`graph`]), whose options come from compiled rules
//! ([`lower`]). Heaps of take-and-break games ([`heaps`], [`recognise`]) get their values from tables instead. Moves are
//! named by the interpreter ([`moves`]), which also keeps them in the form in which they were written. [`keys`]
//! decides how far a `key:` is tested, and [`checks`] compares each shortcut with the plain rules.

mod basis;
mod checks;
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
use std::collections::BTreeSet;

use num_rational::BigRational;
use rustc_hash::FxHashMap;

pub use basis::Basis;
use parts::{PartGraph, Parts};
pub use play::{ALL, Convention, Move};
pub use sequences::Periodicity;

use crate::base::{Diagnostic, Fallible, Limits, with_stack};
use crate::command::Context;
use crate::compile::kernel::Compiler;
use crate::engine::positions::forms::Form;
use crate::engine::positions::{Misere, Outcome, Side, Term, Thermograph, Values};
use crate::language::value::{Choice, ModelId, Part, Position, Value};
use crate::number::Exact;

/// All that has been worked out about Positions, kept from one command to the next.
#[derive(Default)]
struct SolverCache {
    parts: Parts,
    families: Vec<heaps::Family>,
    values: Values,
    misere: Misere,
}

/// Answers questions about Positions during one command.
pub struct Solver<'a> {
    graph: PartGraph<'a>,
    limits: Limits,
    values: &'a mut Values,
    misere: &'a mut Misere,
    /// The rule sets whose keys the answers so far take on trust.
    assumed_keys: BTreeSet<ModelId>,
    has_reported_keys: bool,
}

/// Lends a solver, which remembers what earlier commands worked out.
pub fn with_solver<T>(context: &mut Context, work: impl FnOnce(&mut Solver) -> Fallible<T>) -> Fallible<T> {
    let mut solver = Solver::new(context, context.limits.clone());
    let result = work(&mut solver);
    let warnings = if result.is_ok() { solver.key_warnings() } else { Vec::new() };
    let PartGraph { compiler, stats, .. } = solver.graph;
    for line in compiler.cache.take_stats(context.sources).into_iter().chain(stats) {
        context.stats(|| line);
    }
    context.limits.end_progress(|| context.host.progress(None));
    warnings.into_iter().for_each(|warning| context.warn(warning));
    result
}

impl<'a> Solver<'a> {
    pub fn new(context: &'a mut Context, limits: Limits) -> Solver<'a> {
        let (compiler, threads) = (Compiler { limits: limits.clone(), ..context.compiler() }, context.threads(None));
        let cache = context.caches.get::<SolverCache>();
        if !cache.parts.belongs_to(&compiler.program) {
            *cache = SolverCache::default();
        }
        let SolverCache { parts, families, values, misere } = cache;
        if std::mem::take(&mut parts.keys.has_misled) {
            // The values in the fast engines rest on no key, so they stay.
            (*values, *misere, parts.heaps.irregular) = Default::default();
            families.iter_mut().for_each(|family| family.key_tested_below = 0);
        }
        values.forms.limits = limits.clone();
        let graph = PartGraph::new(parts, families, compiler, threads);
        Solver { graph, limits, values, misere, assumed_keys: BTreeSet::new(), has_reported_keys: false }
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
        let mut sum = 0;
        for term in self.roots(position)? {
            sum ^= self.values.grundy.of(&mut self.graph, term.node(), &self.limits)?;
            if self.values.grundy.is_assumed(term.node()) {
                self.assume_key(term.node());
            }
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
        self.values.forms.compare(left, right)
    }

    pub fn thermograph(&mut self, position: &Position) -> Fallible<Thermograph> {
        let form = self.form(position)?;
        Thermograph::of(&self.values.forms, form, &self.limits)
    }

    /// The terms of a Position that a command was given.
    fn roots(&mut self, position: &Position) -> Fallible<Vec<Term>> {
        let terms = self.graph.terms(position)?;
        for (part, term) in position.parts.iter().zip(&terms) {
            self.graph.adopt(&part.kind, term.node())?;
            if let Some((family, size)) = self.graph.as_heap(term.node())
                && self.graph.has_key(family)
                && self.graph.heap_value(family, size)?.is_some()
            {
                self.test_key_of_heaps(family, size as usize)?;
            }
        }
        Ok(terms)
    }

    fn form(&mut self, position: &Position) -> Fallible<Form> {
        let mut terms = self.roots(position)?;
        terms.sort_unstable();
        let mut total = Form::ZERO;
        for copies in terms.chunk_by(|a, b| a == b) {
            let part = self.values.of(&mut self.graph, copies[0].node(), &self.limits)?;
            if self.values.is_assumed(copies[0].node()) {
                self.assume_key(copies[0].node());
            }
            let forms = &mut self.values.forms;
            let part = if copies[0].is_negated() { forms.negative(part)? } else { part };
            let parts = forms.multiple(part, copies.len() as u64)?;
            total = forms.sum(total, parts)?;
        }
        Ok(total)
    }

    /// A form as a Position, whose text does not depend on the order in which forms were met.
    fn written(&self, form: Form, known: &mut FxHashMap<Form, Position>) -> Fallible<Position> {
        let forms = &self.values.forms;
        if let Some(atom) = forms.atom(form) {
            let number = forms.stop(form, Side::Left).clone().into();
            return Ok(Position::atom(number, atom.ups, atom.nimber));
        }
        if let Some(position) = known.get(&form) {
            return Ok(position.clone());
        }
        self.limits.check()?;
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
fn player(side: Side) -> Value {
    if side == Side::Left { Outcome::Left } else { Outcome::Right }.to_value()
}

pub fn alone(part: &Part) -> Position {
    Position::sum_of(vec![part.clone()])
}

fn rational(dyadic: &Exact) -> BigRational {
    dyadic.as_rational().expect("a Position's numbers are dyadic")
}
