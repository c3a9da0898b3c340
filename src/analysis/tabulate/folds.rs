//! Comprehensions on symbols. Filters and sums are left undecided, so that the least of `n` filtered items, or whether
//! a count is zero, takes `n` cases and not `2 ** n`.

use std::cmp::Ordering;
use std::rc::Rc;

use super::evaluator::Evaluator;
use super::symbol::{Entry, Form, Halt, Run, Symbol};
use crate::analysis::{Executor, Exit, Symbolic};
use crate::language::ir::{BinaryOp, Clause, Expr, ExprKind, Fold, Pattern, Reducer};
use crate::language::library;
use crate::language::value::{Type, Value};

/// Is run for a binding, with the condition on which there is such a binding, and gives whether to go on.
type Take<'t, 'a> = &'t mut dyn FnMut(&mut Evaluator<'a>, &Symbol) -> Run<bool>;

impl<'a> Evaluator<'a> {
    pub fn fold(&mut self, fold: &Fold, whole: &Expr) -> Run {
        let ty = &whole.ty;
        if let Reducer::Any | Reducer::All = fold.reducer {
            let decisive = fold.reducer == Reducer::Any;
            let is_undecided = self.bindings(&fold.clauses, whole, &mut |this, is_there| {
                Ok(this.test(&fold.element)? != decisive || !this.holds(is_there)?)
            })?;
            return Ok(Symbol::truth(is_undecided != decisive));
        }
        let mut entries = self.entries_of(fold, whole)?;
        let is_filtered = entries.iter().any(|(condition, _)| condition.as_known().is_none());
        match fold.reducer {
            Reducer::List if is_filtered => return Ok(Symbol::Filtered(Rc::new(entries))),
            Reducer::Min | Reducer::Max if entries.iter().all(|(_, item)| item.as_known().is_some()) => {
                entries.sort_by(|(_, first), (_, second)| first.as_known().cmp(&second.as_known()));
                if fold.reducer == Reducer::Max {
                    entries.reverse();
                }
                return Ok(self.kept(&entries, 1)?.pop().ok_or(Halt::Fails)?);
            }
            Reducer::Min | Reducer::Max if !is_filtered => return self.extreme(&entries, fold.reducer),
            _ => {}
        }
        let items = self.kept(&entries, usize::MAX)?;
        let value = match fold.reducer {
            Reducer::List => return Ok(Symbol::whole(Form::List, items)),
            Reducer::Map => return self.map_of(&items),
            Reducer::Count => return self.count(items.iter()),
            Reducer::Sum if *ty == Type::Int => return self.sum(&items),
            Reducer::Sum | Reducer::Product => {
                let (op, first) =
                    if fold.reducer == Reducer::Sum { (BinaryOp::Add, 0) } else { (BinaryOp::Multiply, 1) };
                let combine = |total, item: &Value| library::binary(op, total, item, self.limits);
                self.force_all(&items)?.iter().try_fold(library::whole_number(first, ty), combine)?
            }
            Reducer::Min => self.force_all(&items)?.into_iter().min().ok_or(Halt::Fails)?,
            Reducer::Max => self.force_all(&items)?.into_iter().max().ok_or(Halt::Fails)?,
            Reducer::Set => Value::set(self.distinct(&items)?),
            Reducer::Any | Reducer::All => unreachable!("these stop early, above"),
        };
        Ok(Symbol::Known(value))
    }

    /// Tries each value that the least or the greatest item may have, from that end.
    fn extreme(&mut self, entries: &[Entry], reducer: Reducer) -> Run {
        let items = entries.iter().map(|(_, item)| self.scalar(item)).collect::<Run<Vec<_>>>()?;
        let mut values = self.all_outcomes(&items);
        if reducer == Reducer::Max {
            values.reverse();
        }
        for value in values.into_iter().map(Symbol::Known) {
            if self.position(&items, &value)?.is_some() {
                return Ok(value);
            }
        }
        Err(Halt::Empty.into())
    }

    /// The values that are among the items. Of many items with few values, it decides only where each value first is.
    fn distinct(&mut self, items: &[Symbol]) -> Run<Vec<Value>> {
        let items = items.iter().map(|item| self.scalar(item)).collect::<Run<Vec<_>>>()?;
        let values = self.all_outcomes(&items);
        if values.len() >= items.iter().filter(|item| item.as_known().is_none()).count() {
            return self.force_all(&items);
        }
        let mut present = Vec::new();
        for value in values {
            present.extend(self.position(&items, &Symbol::Known(value.clone()))?.map(|_| value));
        }
        Ok(present)
    }

    /// In ascending order.
    fn all_outcomes(&self, items: &[Symbol]) -> Vec<Value> {
        let mut values: Vec<Value> = items.iter().flat_map(|item| self.outcomes(item)).cloned().collect();
        values.sort();
        values.dedup();
        values
    }

    /// As [`Executor::for_each`], once `source` has given `collection`.
    pub fn for_each_of(
        &mut self,
        pattern: &Pattern,
        collection: &Symbol,
        source: &Expr,
        mut body: impl FnMut(&mut Self) -> Run<bool>,
    ) -> Run<bool> {
        let items = match collection {
            Symbol::Known(_) => Self::items(collection, source)?,
            _ => Box::new(self.elements(collection)?.into_iter()),
        };
        for item in items {
            self.bind(pattern, item)?;
            if !body(self)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn bind(&mut self, pattern: &Pattern, item: Symbol) -> Result<(), Halt> {
        self.charge(1)?;
        self.machine().bind(pattern, item).ok_or(Halt::Beyond)
    }

    /// As [`Executor::feed`], for the clauses of `whole`. The items of a filtered list are taken before it is known
    /// whether they are there, if that can do nothing worse than fail.
    fn bindings(&mut self, clauses: &[Clause], whole: &Expr, take: Take<'_, 'a>) -> Run<bool> {
        let surely = Symbol::truth(true);
        let [Clause::For(pattern, source), rest @ ..] = clauses else {
            return self.feed(clauses, &mut |this| take(this, &surely));
        };
        let mut body = |this: &mut Self, is_there: &Symbol| this.feed(rest, &mut |this| take(this, is_there));
        let mut has_effect = |expr: &Expr| {
            matches!(expr.kind, ExprKind::Assign(..) | ExprKind::Return(_) | ExprKind::Break | ExprKind::Continue)
        };
        let entries = match self.eval(source)? {
            Symbol::Filtered(entries) | Symbol::Subset(entries) if !whole.contains(&mut has_effect) => entries,
            collection => return self.for_each_of(pattern, &collection, source, |this| body(this, &surely)),
        };
        for (condition, item) in entries.iter() {
            if !self.is_ruled_out(condition) {
                self.bind(pattern, item.clone())?;
                match body(self, condition) {
                    Ok(true) => {}
                    Err(Exit::Halt(Halt::Fails)) if !self.holds(condition)? => {}
                    ended => return ended,
                }
            }
        }
        Ok(true)
    }

    fn entries_of(&mut self, fold: &Fold, whole: &Expr) -> Run<Vec<Entry>> {
        if let Some(source) = fold.whole_source() {
            return self.eval(source).and_then(|source| self.entries(&source));
        }
        // An element is evaluated before its condition is decided only if it cannot fail.
        let (clauses, filter) = match (&fold.clauses[..], &fold.element.kind) {
            ([loops @ .., Clause::If(filter)], ExprKind::Local(_) | ExprKind::Constant(_)) => (loops, Some(filter)),
            (clauses, _) => (clauses, None),
        };
        let mut entries = Vec::new();
        self.bindings(clauses, whole, &mut |this, is_there| {
            let mut condition = filter.map_or(Ok(Symbol::truth(true)), |filter| this.eval(filter))?;
            if is_there.as_known().is_none() && this.holds(&condition)? {
                condition = is_there.clone();
            }
            entries.push((condition, this.eval(&fold.element)?));
            Ok(true)
        })?;
        Ok(entries)
    }

    pub fn entries(&mut self, collection: &Symbol) -> Run<Vec<Entry>> {
        match collection {
            Symbol::Filtered(entries) | Symbol::Subset(entries) => Ok(entries.to_vec()),
            other => Ok(self.elements(other)?.into_iter().map(|item| (Symbol::truth(true), item)).collect()),
        }
    }

    /// The first items whose conditions hold.
    pub fn kept(&mut self, entries: &[Entry], most: usize) -> Run<Vec<Symbol>> {
        let mut items = Vec::new();
        for (condition, item) in entries {
            if items.len() < most && self.holds(condition)? {
                items.push(item.clone());
            }
        }
        Ok(items)
    }

    pub fn count<'s>(&mut self, truths: impl Iterator<Item = &'s Symbol>) -> Run {
        let number = |truth: &Value| Value::Int(truth.as_bool().into());
        let term = |truth: &Symbol| match truth {
            Symbol::Reading(reading) => Ok(Symbol::Reading(reading.map(&self.case, number))),
            other => self.force(other).map(|truth| Symbol::Known(number(&truth))),
        };
        let terms = truths.map(term).collect::<Run<Vec<_>>>()?;
        self.sum(&terms)
    }

    fn sum(&mut self, terms: &[Symbol]) -> Run {
        let terms = terms.iter().map(|term| self.scalar(term)).collect::<Run<Vec<_>>>()?;
        let is_small = |term| self.outcomes(term).all(|value| i32::try_from(value.as_int()).is_ok());
        // One that might overflow must do so now.
        let can_wait = terms.iter().all(is_small) && terms.iter().any(|term| term.as_known().is_none());
        let sum = Symbol::Sum(Rc::new(terms));
        if can_wait { Ok(sum) } else { self.force(&sum).map(Symbol::Known) }
    }

    /// The sum or the difference of two Ints, left undecided if each is a sum or small.
    pub fn added(&mut self, op: BinaryOp, left: &Symbol, right: &Symbol) -> Run<Option<Symbol>> {
        let terms = |symbol: &Symbol, sign: i64| match symbol {
            Symbol::Sum(terms) if sign == 1 => Some(terms.to_vec()),
            Symbol::Known(Value::Int(number)) if i16::try_from(*number).is_ok() => {
                Some(vec![Symbol::Known(Value::Int(sign * number))])
            }
            _ => None,
        };
        let Some(terms) = terms(left, 1).zip(terms(right, if op == BinaryOp::Add { 1 } else { -1 })) else {
            return Ok(None);
        };
        self.charge(terms.0.len() + terms.1.len())?;
        self.sum(&[terms.0, terms.1].concat()).map(Some)
    }

    /// Decides terms until the least and the greatest that the sum may be compare alike with `other`.
    pub fn compared_sum(
        &mut self,
        terms: &[Symbol],
        other: i64,
        is_met: impl Fn(Ordering) -> bool,
    ) -> Run<Option<Symbol>> {
        for next in 0..=terms.len() {
            self.charge(terms.len())?;
            let outcomes = |term| self.outcomes(term).map(Value::as_int);
            let least: i64 = terms.iter().filter_map(|term| outcomes(term).min()).sum();
            let greatest: i64 = terms.iter().filter_map(|term| outcomes(term).max()).sum();
            let verdict = |sum: i64| is_met(sum.cmp(&other));
            if verdict(least) == verdict(greatest) && verdict(least) == verdict(other.clamp(least, greatest)) {
                return Ok(Some(Symbol::truth(verdict(least))));
            } else if let Some(term) = terms.get(next) {
                self.force(term)?;
            }
        }
        Ok(None)
    }
}
