//! Strings whose characters depend on cells: a board written as rows of text, or a line joined to look for `"xxxx"`.

use std::rc::Rc;

use super::evaluator::{Evaluated, Evaluator};
use super::formula::Bit;
use super::operations::{Operation, Operator};
use super::symbol::{MAX_ITEMS, Symbol, all_known};
use crate::language::ir::{BinaryOp, Intrinsic};
use crate::language::value::{Type, Value};

impl Symbol {
    /// The string of these characters.
    pub fn text(characters: &[Symbol]) -> Symbol {
        match (all_known(characters), characters) {
            (Some(known), _) => Symbol::Known(Value::string(known.iter().map(Value::as_str).collect::<String>())),
            (None, [only]) => only.clone(),
            (None, _) => Symbol::Text(characters.into()),
        }
    }

    /// The characters of a string, if it is known how many there are.
    pub fn characters(&self) -> Option<Rc<[Symbol]>> {
        let length_of = |symbol: &Symbol| symbol.as_known().filter(|it| matches!(it, Value::String(_)))?.item_count();
        match self {
            Symbol::Text(characters) => Some(characters.clone()),
            Symbol::Known(text) if length_of(self)? <= MAX_ITEMS as i64 => {
                Some(text.items().map(Symbol::Known).collect())
            }
            Symbol::Cases(cases) if cases.iter().all(|case| length_of(&case.1) == Some(1)) => {
                Some([self.clone()].into())
            }
            _ => None,
        }
    }
}

fn joined(texts: &[Symbol]) -> Option<Symbol> {
    let characters = texts.iter().map(Symbol::characters).collect::<Option<Vec<_>>>()?;
    (characters.iter().map(|part| part.len()).sum::<usize>() <= MAX_ITEMS).then(|| Symbol::text(&characters.concat()))
}

impl Evaluator<'_> {
    pub fn on_texts(&mut self, operation: &Operation, operands: &[Symbol]) -> Evaluated<Option<Symbol>> {
        let length = |operand: &Symbol| if let Symbol::Text(all) | Symbol::List(all) = operand { all.len() } else { 0 };
        let total: usize = operands.iter().map(length).sum();
        let are_strings = operation.types.iter().all(|ty| **ty == Type::String);
        let result = match (operation.operator, operands) {
            (Operator::Binary(BinaryOp::Concat) | Operator::Intrinsic(Intrinsic::Text), _) if are_strings => {
                joined(operands)
            }
            (Operator::Intrinsic(Intrinsic::Join), [Symbol::List(parts), separator]) => {
                joined(&parts.iter().flat_map(|part| [separator, part]).skip(1).cloned().collect::<Vec<_>>())
            }
            (Operator::Intrinsic(Intrinsic::Len), [Symbol::Text(characters)]) => {
                Some(Symbol::int(characters.len() as i64))
            }
            (Operator::Index, [Symbol::Text(characters), Symbol::Known(index)]) => {
                return self.item_at(characters, index).map(Some);
            }
            (Operator::Slice, [Symbol::Text(characters), indices @ Symbol::Known(_)]) => {
                let indices = all_known(&self.whole_list(indices)?).unwrap_or_default();
                let taken =
                    indices.iter().map(|index| self.item_at(characters, index)).collect::<Evaluated<Vec<_>>>()?;
                Some(Symbol::text(&taken))
            }
            (Operator::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual | BinaryOp::In)), [left, right])
                if are_strings && total > 0 =>
            {
                let Some((ours, theirs)) = left.characters().zip(right.characters()) else { return Ok(None) };
                let fits = op == BinaryOp::In || ours.len() == theirs.len();
                let is_found = if fits { self.occurs(&ours, &theirs)? } else { Bit::FALSE };
                Some(Symbol::truth(is_found.negated_if(op == BinaryOp::NotEqual)))
            }
            _ => return Ok(None),
        };
        self.charge(total / 2).map(|()| result)
    }

    /// Whether some characters stand one after another among others.
    fn occurs(&mut self, wanted: &[Symbol], among: &[Symbol]) -> Evaluated<Bit> {
        let mut ways = Vec::new();
        for start in 0..(among.len() + 1).saturating_sub(wanted.len()) {
            self.charge(wanted.len())?;
            self.steps += wanted.len();
            let pairs =
                wanted.iter().zip(&among[start..]).map(|(ours, theirs)| self.is_equal(ours, theirs, &Type::String));
            let pairs = pairs.collect::<Evaluated<_>>()?;
            ways.push(self.formulas.all(pairs));
        }
        Ok(self.formulas.any(ways))
    }
}
