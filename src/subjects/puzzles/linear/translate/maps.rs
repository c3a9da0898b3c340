//! Maps whose keys are known, and whose values need not be.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::symbol::is_short;
use super::{Flow, Shape, Symbol, Translator, not_linear};
use crate::base::Span;
use crate::engine::puzzles::linear::Formula;
use crate::language::ir::BinaryOp;
use crate::language::value::Value;

/// Ascending keys, and the value at each.
pub type Entries = (Rc<[Value]>, Rc<Vec<Symbol>>);

impl Symbol {
    /// From `(key, value)` tuples, if every key is known. A later key replaces an earlier one.
    pub fn map_of(pairs: &[Symbol]) -> Option<Symbol> {
        let entry = |pair: &Symbol| {
            let (_, parts) = pair.as_parts()?;
            Some((parts[0].as_known()?.clone(), parts[1].clone()))
        };
        let mut entries = BTreeMap::new();
        entries.extend(pairs.iter().map(entry).collect::<Option<Vec<_>>>()?);
        Some(Symbol::parts(Shape::Map(entries.keys().cloned().collect()), entries.into_values().collect()))
    }

    pub fn as_map(&self) -> Option<Entries> {
        match self {
            Symbol::Parts(Shape::Map(keys), values) => Some((keys.clone(), values.clone())),
            Symbol::Known(whole @ Value::Map(map)) if is_short(whole) => {
                let (keys, values): (Vec<_>, _) = map.iter().map(|(key, value)| (key, Symbol::Known(value))).unzip();
                Some((keys.into(), Rc::new(values)))
            }
            _ => None,
        }
    }

    /// A map's `(key, value)` tuples, as a loop meets them and as two maps are compared.
    pub fn as_pairs(&self) -> Option<Vec<Symbol>> {
        let (keys, values) = self.as_map()?;
        Some(keys.iter().zip(values.iter()).map(|(key, value)| pair(key, value)).collect())
    }
}

fn pair(key: &Value, value: &Symbol) -> Symbol {
    Symbol::parts(Shape::Tuple, vec![Symbol::Known(key.clone()), value.clone()])
}

impl Translator<'_, '_> {
    /// For each key, when it is the one wanted.
    pub(super) fn matching_keys(&mut self, keys: &[Value], wanted: &Symbol) -> Option<Vec<Formula>> {
        keys.iter().map(|key| Some(self.order(&Symbol::Known(key.clone()), wanted)?.is_equal)).collect()
    }

    /// As `store`, where the whole is a map and `key` is the first index.
    pub(super) fn store_at_key(
        &mut self,
        whole: &Symbol,
        (key, rest): (&Symbol, &[Symbol]),
        op: Option<BinaryOp>,
        value: &Symbol,
        span: Span,
    ) -> Flow {
        let mut pairs = whole.as_pairs().ok_or_else(|| not_linear(span))?;
        self.budget.spend(pairs.len())?;
        let Symbol::Known(key) = key else {
            return self.by_cases(vec![key.clone()], span, |this, key| {
                this.store_at_key(whole, (&key[0], rest), op, value, span)
            });
        };
        // Only a plain assignment may add a key.
        let part = if rest.is_empty() && op.is_none() {
            value.clone()
        } else {
            let old = self.index(whole, &Symbol::Known(key.clone())).ok_or_else(|| not_linear(span))??;
            self.store(old, rest, op, value, span)?
        };
        pairs.push(pair(key, &part));
        Symbol::map_of(&pairs).ok_or_else(|| not_linear(span))
    }
}
