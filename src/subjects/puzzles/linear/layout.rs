//! A state as a row of integers. Every state has the shape of the first start.

use std::slice::Iter;

use super::translate::{Shape, Symbol, Translator};
use super::{LinearPuzzle, Obstacle};
use crate::engine::puzzles::linear::{Arithmetic, Linear, Solution, Variable};
use crate::language::interpreter::Interpreter;
use crate::language::ir::StateVariable;
use crate::language::value::{Domain, ModelValue, Value};

/// The most integers in a state.
const MAX_SLOTS: usize = 4096;

/// One Int, Bool or enum value of the state.
pub struct Slot {
    /// Source that gives it as an Int, such as `xs[2]` or `int(lit)`.
    pub name: String,
    pub variable: Variable,
}

/// The lengths and the keys of a state's collections. States are laid out alike if they have the same.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Outline(Vec<(Vec<Value>, usize)>);

impl Outline {
    pub fn of(state: &ModelValue) -> Outline {
        let mut waiting: Vec<Symbol> = state.state.iter().cloned().map(Symbol::Known).collect();
        let mut found = Vec::new();
        while let Some(symbol) = waiting.pop().filter(|_| found.len() <= MAX_SLOTS) {
            if let Some((shape, parts)) = symbol.as_members() {
                found.push((shape.keys().to_vec(), parts.len()));
                waiting.extend(parts.iter().cloned());
            }
        }
        Outline(found)
    }
}

impl LinearPuzzle<'_> {
    /// Makes the slots, and says that they are in their domains.
    pub(super) fn lay_out(&mut self) -> Result<(), Obstacle> {
        let (start, mut domains) = (self.rules.model.clone(), Vec::new());
        // Play works out the domains too, so their rounds need no cap.
        let mut interpreter = Interpreter::new(self.rules.program, self.rules.limits);
        for (place, (variable, value)) in self.model().state.iter().zip(&start.state).enumerate() {
            let domain = variable.domain.map(|rule| interpreter.call(rule, Vec::new(), Some(&start))).transpose()?;
            let unsupported =
                Obstacle::Unsupported(variable.span, "is not made of Ints, Bools, enum values, short lists and maps");
            self.add_slots(variable.name.clone(), value, domain.as_ref().and_then(bounds_of)).ok_or(unsupported)?;
            if self.slots.len() > MAX_SLOTS {
                return Err(Obstacle::TooLarge);
            }
            domains.extend(domain.map(|domain| (place, Symbol::Known(domain))));
        }
        self.before = self.slots.iter().map(|slot| slot.variable.into()).collect();
        let mut translator = self.translator(&self.before.clone())?;
        // Leaving out a domain that cannot be read only widens what is possible.
        let within = |it: &mut Translator, place: usize, domain| it.contains(domain, &it.state()[place].clone());
        let conditions: Vec<_> =
            domains.iter().filter_map(|(place, domain)| within(&mut translator, *place, domain)).collect();
        self.possible = self.arithmetic.all(conditions);
        Ok(())
    }

    fn add_slots(&mut self, name: String, value: &Value, bounds: Option<[i64; 2]>) -> Option<()> {
        let (name, bounds) = match value {
            _ if self.slots.len() > MAX_SLOTS => return Some(()),
            Value::Int(_) => (name, bounds),
            Value::Bool(_) => (format!("int({name})"), Some([0, 1])),
            Value::Enum(ty, _) => (format!("int({name})"), Some([0, ty.variants.len() as i64 - 1])),
            _ => {
                let (shape, parts) = Symbol::Known(value.clone()).as_members()?;
                return parts.iter().enumerate().try_for_each(|(place, part)| {
                    let name = match &shape {
                        Shape::Record(names) => format!("{name}.{}", names[place]),
                        Shape::Map(keys) => format!("{name}[{}]", keys[place]),
                        Shape::List | Shape::Tuple => format!("{name}[{place}]"),
                    };
                    self.add_slots(name, part.as_known()?, bounds)
                });
            }
        };
        let variable = match bounds {
            Some([low, high]) => self.arithmetic.bounded(low.into(), high.into()),
            None => self.arithmetic.variable(),
        };
        self.slots.push(Slot { name, variable });
        Some(())
    }

    /// The value of each state variable.
    pub(super) fn symbols_of(&mut self, state: &[Linear]) -> Vec<Symbol> {
        let mut terms = state.iter();
        let patterns = self.rules.model.state.iter().cloned().map(Symbol::Known);
        patterns.map(|pattern| assemble(&pattern, &mut terms, &mut self.arithmetic)).collect()
    }

    pub(super) fn terms_of(&mut self, state: &[Symbol]) -> Result<Vec<Linear>, Obstacle> {
        let mut terms = Vec::new();
        for ((StateVariable { span, .. }, pattern), symbol) in
            self.model().state.iter().zip(&self.rules.model.state).zip(state)
        {
            let why =
                if matches!(pattern, Value::Map(_)) { "may not keep its keys" } else { "may not keep its length" };
            flatten(&Symbol::Known(pattern.clone()), symbol, &mut terms, &mut self.arithmetic)
                .ok_or(Obstacle::Unsupported(*span, why))?;
        }
        Ok(terms)
    }

    /// `None` if it does not fit in Ints.
    pub(super) fn state_in(&mut self, solution: &Solution, state: &[Linear]) -> Option<ModelValue> {
        let numbers: Vec<Linear> = state.iter().map(|term| solution.value(term).into()).collect();
        Symbol::all_known(&self.symbols_of(&numbers)).map(|state| self.rules.model.with_state(state))
    }
}

/// Bounds on every Int in a member of the domain.
fn bounds_of(domain: &Value) -> Option<[i64; 2]> {
    match domain {
        Value::Range(range) if !range.is_empty() => Some([*range.start(), *range.end()]),
        Value::Domain(domain) => match **domain {
            Domain::Bits { .. } => Some([0, 1]),
            Domain::Ints { low, high, .. } => Some([low, high]),
            _ => None,
        },
        _ => None,
    }
}

/// A value like `pattern`, from the next terms.
fn assemble(pattern: &Symbol, terms: &mut Iter<Linear>, arithmetic: &mut Arithmetic) -> Symbol {
    if let Some((shape, parts)) = pattern.as_members() {
        return Symbol::parts(shape, parts.iter().map(|part| assemble(part, terms, arithmetic)).collect());
    }
    let term = terms.next().expect("a state has a term for each slot").clone();
    match pattern {
        Symbol::Known(Value::Bool(_)) => Symbol::bool(arithmetic.at_most(&1.into(), &term)),
        Symbol::Known(Value::Enum(ty, _)) => Symbol::variant(ty, term),
        _ => Symbol::int(term),
    }
}

/// Adds the terms of a value, if it has the shape of `pattern`.
fn flatten(pattern: &Symbol, symbol: &Symbol, terms: &mut Vec<Linear>, arithmetic: &mut Arithmetic) -> Option<()> {
    let Some((shape, patterns)) = pattern.as_members() else {
        terms.push(symbol.as_formula().map(|truth| arithmetic.indicator(truth)).or_else(|| symbol.as_term())?);
        return Some(());
    };
    let (_, parts) =
        symbol.as_members().filter(|(its, parts)| its.keys() == shape.keys() && parts.len() == patterns.len())?;
    patterns.iter().zip(parts.iter()).try_for_each(|(pattern, part)| flatten(pattern, part, terms, arithmetic))
}
