//! Maps whose keys are constants, and whose values, or whether they have each key, depend on cells.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::evaluator::{Evaluated, Evaluator, stop};
use super::formula::Bit;
use super::operations::{Operation, Operator, member};
use super::symbol::Symbol;
use crate::language::ir::{BinaryOp, Intrinsic};
use crate::language::library::map_of;
use crate::language::value::Value;

/// A key, whether the map has it, and its value if so.
pub type MapEntry = (Value, Bit, Symbol);

impl Symbol {
    /// The keys must ascend.
    pub fn map(mut entries: Vec<MapEntry>) -> Symbol {
        entries.retain(|entry| entry.1 != Bit::FALSE);
        let known = |(key, has, value): &MapEntry| {
            Some(Value::tuple([key.clone(), value.as_known().filter(|_| *has == Bit::TRUE)?.clone()]))
        };
        match entries.iter().map(known).collect() {
            Some(pairs) => Symbol::Known(map_of(pairs)),
            None => Symbol::Map(entries.into()),
        }
    }

    pub fn is_map(&self) -> bool {
        matches!(self, Symbol::Map(_) | Symbol::Known(Value::Map(_)))
    }
}

pub fn find<'e>(entries: &'e [MapEntry], key: &Value) -> Option<&'e MapEntry> {
    entries.binary_search_by(|entry| entry.0.cmp(key)).ok().map(|place| &entries[place])
}

impl Evaluator<'_> {
    pub fn entries(&mut self, map: &Symbol) -> Evaluated<Rc<[MapEntry]>> {
        match map {
            Symbol::Map(entries) => Ok(entries.clone()),
            _ if map.is_map() => {
                let entry =
                    |pair: &Value| (pair.as_tuple()[0].clone(), Bit::TRUE, Symbol::Known(pair.as_tuple()[1].clone()));
                Ok(self.items(map)?.iter().filter_map(|pair| pair.1.as_known().map(entry)).collect())
            }
            _ => stop("its keys do not come from a board"),
        }
    }

    pub fn on_maps(&mut self, operation: &Operation, operands: &[Symbol]) -> Evaluated<Option<Symbol>> {
        Ok(Some(match (operation.operator, operands) {
            (Operator::Index, [Symbol::Map(entries), Symbol::Known(key)]) => self.value_at(entries, key)?,
            (Operator::Binary(BinaryOp::In), [Symbol::Known(key), Symbol::Map(entries)]) => {
                Symbol::truth(find(entries, key).map_or(Bit::FALSE, |entry| entry.1))
            }
            (Operator::Intrinsic(Intrinsic::Len), [Symbol::Map(entries)]) => {
                self.count(entries.iter().map(|entry| entry.1))
            }
            (Operator::Intrinsic(Intrinsic::Tally), [list @ (Symbol::List(_) | Symbol::Filtered(_))]) => {
                self.tally(list)?
            }
            (Operator::Binary(BinaryOp::Difference), [map, keys]) if map.is_map() => {
                let (mut entries, keys) = (self.entries(map)?.to_vec(), self.members(keys)?);
                self.charge(entries.len())?;
                entries.iter_mut().for_each(|(key, has, _)| *has = self.formulas.and(*has, !member(&keys, key)));
                Symbol::map(entries)
            }
            _ => return Ok(None),
        }))
    }

    fn tally(&mut self, list: &Symbol) -> Evaluated {
        let mut occurrences = BTreeMap::<Value, Vec<Bit>>::new();
        for item in self.items(list)? {
            for (value, is_there) in self.distinct(vec![item])? {
                occurrences.entry(value).or_default().push(is_there);
            }
        }
        let entry =
            |(value, bits): (Value, Vec<Bit>)| (value, self.formulas.any(bits.clone()), self.count(bits.into_iter()));
        Ok(Symbol::map(occurrences.into_iter().map(entry).collect()))
    }

    /// The rules fail where the map lacks the key.
    pub fn value_at(&mut self, entries: &[MapEntry], key: &Value) -> Evaluated {
        let Some((_, has, value)) = find(entries, key) else { return Err(self.unreachable()) };
        self.fail_if(!*has);
        Ok(value.clone())
    }

    pub fn with_entry(&mut self, entries: &[MapEntry], key: &Value, value: Symbol) -> Evaluated {
        self.charge(entries.len() / 2)?;
        let (before, after) =
            (entries.partition_point(|entry| entry.0 < *key), entries.partition_point(|entry| entry.0 <= *key));
        Ok(Symbol::map([&entries[..before], &[(key.clone(), Bit::TRUE, value)], &entries[after..]].concat()))
    }

    pub fn merge_maps(&mut self, condition: Bit, then: &Symbol, otherwise: &Symbol) -> Evaluated {
        let (ours, theirs) = (self.entries(then)?, self.entries(otherwise)?);
        self.charge(ours.len() + theirs.len())?;
        let mut pairs = BTreeMap::<&Value, [Option<&MapEntry>; 2]>::new();
        for (side, entries) in [&ours, &theirs].into_iter().enumerate() {
            entries.iter().for_each(|entry| pairs.entry(&entry.0).or_default()[side] = Some(entry));
        }
        let mut merged = Vec::new();
        for (key, pair) in pairs {
            let [in_ours, in_theirs] = pair.map(|entry| entry.map_or(Bit::FALSE, |entry| entry.1));
            let value = match pair {
                [Some(ours), Some(theirs)] => self.merge(condition, &ours.2, &theirs.2)?,
                [Some(only), None] | [None, Some(only)] => only.2.clone(),
                [None, None] => continue,
            };
            merged.push((key.clone(), self.formulas.choose(condition, in_ours, in_theirs), value));
        }
        Ok(Symbol::map(merged))
    }
}
