//! Reads hand-written rules as a take-and-break game, from their text and never from sample values.
//!
//! ```text
//! move bowl(take in 1..2, left in 0..n - take) => kayles(left) + kayles(n - take - left)
//! ```
//!
//! Run with `n` and `left` unknown, this gives two [`Template`]s, such as "for `0 <= left <= n - 1`, leave `left` and
//! `n - 1 - left`". A template that holds only for small heaps makes those irregular. Each of the others must take a
//! fixed amount and leave one heap or two. Anything that cannot be followed leaves the rules to the general engine.

mod executor;
mod linear;
mod operations;
mod shape;
mod symbol;
mod template;

use executor::HeapExecutor;
use linear::{HEAP, Linear, Region, VARIABLES};
use symbol::Symbol;
use template::Parameter;
pub use template::Template;

use crate::base::{Limits, with_stack};
use crate::engine::positions::heap::HeapRules;
use crate::language::ir::{MoveLine, Program};
use crate::language::value::{ModelValue, Value};

/// The most templates that are looked at.
const MAX_TEMPLATES: i64 = 100_000;

#[derive(Debug)]
pub struct Recognised {
    /// Nothing when the game is nim.
    pub rules: Option<HeapRules>,
    /// All the moves of a regular heap. A template's open variable is the size of its first growing part.
    pub templates: Vec<Template>,
}

impl Recognised {
    /// The heaps of fixed size that moves leave. The rules ignore them, which is right only if each is worth 0.
    pub fn ignored_heaps(&self) -> impl Iterator<Item = i64> {
        self.templates.iter().flat_map(|template| &template.parts).filter_map(|part| part.as_constant())
    }
}

/// Reads `model`, an impartial rule set, as a game on its Int parameter at `place`.
pub fn recognise(program: &Program, limits: &Limits, model: &ModelValue, place: usize) -> Option<Recognised> {
    let executor = HeapExecutor::new(program, limits, model, place);
    let mut finder = TemplateFinder { executor, templates: Vec::new(), regular_from: 0, budget: MAX_TEMPLATES };
    for (line, written) in program.model(model.ty.id).moves.iter().enumerate() {
        let region = Region::default().with(Linear::variable(HEAP));
        finder.bind_parameters(written, Template { line, region, ..Template::default() })?;
    }
    let TemplateFinder { templates, regular_from, .. } = finder;
    let rules = match &templates[..] {
        [only] if regular_from == 0 && only.variables().count() == 1 && shape::is_nim(only) => None,
        _ => Some(shape::heap_rules(&templates, regular_from)?),
    };
    Some(Recognised { rules, templates })
}

struct TemplateFinder<'a> {
    executor: HeapExecutor<'a>,
    templates: Vec<Template>,
    regular_from: i64,
    budget: i64,
}

impl TemplateFinder<'_> {
    /// Goes through the parameters that `bound` does not have yet.
    fn bind_parameters(&mut self, line: &MoveLine, bound: Template) -> Option<()> {
        self.budget = Some(self.budget - 1).filter(|left| *left > 0)?;
        let symbol = |parameter: &Parameter| match parameter {
            Parameter::Listed(_, value) => Symbol::Known(value.clone()),
            Parameter::Counted { value: form, .. } => Symbol::from_number((*form).into()),
        };
        let arguments: Vec<Symbol> = bound.parameters.iter().map(symbol).collect();
        let Some(&range) = line.ranges.get(arguments.len()) else { return self.make_move(line, &arguments, &bound) };
        for (region, range) in self.executor.cases(range, &arguments, &bound.region)? {
            let Some(parameters) = range.and_then(|range| self.parameters(&range, &region, &bound)) else {
                self.set_aside(&region)?;
                continue;
            };
            for (parameter, region) in parameters {
                let mut next = Template { region, ..bound.clone() };
                next.parameters.push(parameter);
                with_stack(|| self.bind_parameters(line, next))?;
            }
        }
        Some(())
    }

    /// The values that the next parameter takes from `range`, each with the region in which it does.
    fn parameters(&self, range: &Symbol, region: &Region, bound: &Template) -> Option<Vec<(Parameter, Region)>> {
        if let Symbol::Range(low, high) = range {
            let variable =
                Linear::variable((HEAP + 1..VARIABLES).find(|new| bound.variables().all(|old| old != *new))?);
            let (above, below) = (low.negated()?.plus(variable.into())?, high.minus(variable.into())?);
            return Some(vec![(
                Parameter::Counted { place: None, value: variable },
                region.with(above.numerator).with(below.numerator),
            )]);
        }
        let listed = |(place, item)| match item {
            Symbol::Known(value) => Some((Parameter::Listed(place, value), region.clone())),
            other => {
                Some((Parameter::Counted { place: Some(place), value: other.number()?.as_linear()? }, region.clone()))
            }
        };
        range.items(self.budget)?.into_iter().enumerate().map(listed).collect()
    }

    fn make_move(&mut self, line: &MoveLine, arguments: &[Symbol], bound: &Template) -> Option<()> {
        let guards = match line.guard {
            Some(guard) => self.executor.cases(guard, arguments, &bound.region)?,
            None => vec![(bound.region.clone(), Some(Symbol::Known(Value::Bool(true))))],
        };
        for (region, guard) in guards {
            let results = match guard {
                Some(Symbol::Known(Value::Bool(false))) => continue,
                Some(_) => self.executor.cases(line.apply, arguments, &region)?,
                None => vec![(region, None)],
            };
            for (region, result) in results {
                match result.and_then(|result| self.executor.heaps(&result)) {
                    Some(parts) => self.add(Template { region, parts, ..bound.clone() })?,
                    None => self.set_aside(&region)?,
                }
            }
        }
        Some(())
    }

    /// Calls the heaps of a region irregular, which is possible only if there is a largest one.
    fn set_aside(&mut self, region: &Region) -> Option<()> {
        if let Some(bounds) = region.bounds() {
            self.regular_from = self.regular_from.max(bounds[HEAP][1]?.checked_add(1)?);
        }
        Some(())
    }

    /// Adds the template, as one for each value of anything in it that has only finitely many.
    fn add(&mut self, template: Template) -> Option<()> {
        self.budget = Some(self.budget - 1).filter(|left| *left > 0)?;
        if self.set_aside(&template.region).is_some() {
            return Some(());
        }
        let parts = template.growing_parts();
        let forms = template.taken().into_iter().chain(parts.clone()).chain(template.variables().map(Linear::variable));
        for (changed, variable) in forms.filter_map(|form| template.in_terms_of(form)) {
            match changed.region.bounds().map(|bounds| bounds[variable]) {
                None => return Some(()),
                Some([Some(low), Some(high)]) => {
                    (high.checked_sub(low)? < self.budget).then_some(())?;
                    return (low..=high)
                        .try_for_each(|value| self.add(changed.substituted(variable, Linear::constant(value))?));
                }
                Some(_) => {}
            }
        }
        let is_closed = template.variables().next().is_none();
        self.templates.push(if is_closed { template } else { template.in_terms_of(*parts.first()?)?.0 });
        Some(())
    }
}
