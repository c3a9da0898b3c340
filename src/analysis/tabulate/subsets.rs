//! Sets whose members are known, but not which of them are there. They are read as filtered lists in ascending order.

use std::collections::BTreeMap;

use super::evaluator::Evaluator;
use super::operations::Operation;
use super::symbol::{Entry, Run, Symbol};
use crate::analysis::Symbolic;
use crate::language::ir::BinaryOp;
use crate::language::value::Value;

impl Symbol {
    /// The set of those items whose conditions hold. The items are known and ascending.
    pub fn subset(entries: Vec<Entry>) -> Symbol {
        match Symbol::filtered(entries) {
            Symbol::Filtered(entries) => Symbol::Subset(entries),
            list => Symbol::Known(Value::set(list.as_known().into_iter().flat_map(Value::items).collect::<Vec<_>>())),
        }
    }
}

impl Evaluator<'_> {
    /// `None` unless the operation can be done without deciding every member.
    pub fn on_subset(&mut self, op: BinaryOp, left: &Symbol, right: &Symbol) -> Run<Option<Symbol>> {
        use BinaryOp::{Difference, Equal, In, NotEqual, SymmetricDifference, Union};
        use Symbol::{Known, Subset};
        Ok(Some(match (op, left, right) {
            (In, _, Subset(entries)) => Symbol::truth(self.has_item(entries, left)?),
            (Equal | NotEqual, ..) => {
                let lists = vec![Symbol::filtered(self.entries(left)?), Symbol::filtered(self.entries(right)?)];
                self.operate(Operation::Binary(op), lists)?
            }
            (Union | SymmetricDifference | Difference, Subset(entries), Known(other))
            | (Union | SymmetricDifference, Known(other), Subset(entries)) => self.with_members(op, entries, other)?,
            _ => return Ok(None),
        }))
    }

    /// A subset after each member of `other` has been put in, taken out, or for a symmetric difference switched.
    fn with_members(&mut self, op: BinaryOp, entries: &[Entry], other: &Value) -> Run {
        let mut conditions = BTreeMap::new();
        for (condition, member) in entries.iter() {
            conditions.insert(self.force(member)?, condition.clone());
        }
        for member in other.items() {
            self.charge(1)?;
            let is_there = match (op, conditions.get(&member)) {
                (BinaryOp::SymmetricDifference, Some(condition)) => !self.holds(condition)?,
                _ => op != BinaryOp::Difference,
            };
            conditions.insert(member, Symbol::truth(is_there));
        }
        self.charge(entries.len() / 4)?;
        Ok(Symbol::subset(
            conditions.into_iter().map(|(member, condition)| (condition, Symbol::Known(member))).collect(),
        ))
    }
}
