//! Comprehensions, and `sum` and its kin, which take their elements one at a time without building a list.

use std::sync::Arc;

use super::evaluate::placed;
use super::statements::LoopEnd;
use super::{Flow, Interpreter};
use crate::base::{Diagnostic, Fallible, Limits};
use crate::language::ir::{BinaryOp, Clause, Expr, Fold, Reducer};
use crate::language::library;
use crate::language::value::{List, Map, Set, Type, Value};

/// What has been made of the elements so far.
enum Total {
    /// A sum or a product.
    Combined(BinaryOp, Value),
    Count(i64),
    /// `any` is settled by `true` and `all` by `false`.
    Search {
        settled_by: bool,
        is_settled: bool,
    },
    Extreme(std::cmp::Ordering, Option<Value>),
    List(List),
    Set(Set),
    Map(Map),
}

impl Total {
    fn new(reducer: Reducer, ty: &Type) -> Total {
        match reducer {
            Reducer::Sum => Total::Combined(BinaryOp::Add, library::whole_number(0, ty)),
            Reducer::Product => Total::Combined(BinaryOp::Multiply, library::whole_number(1, ty)),
            Reducer::Count => Total::Count(0),
            Reducer::Any | Reducer::All => Total::Search { settled_by: reducer == Reducer::Any, is_settled: false },
            Reducer::Min => Total::Extreme(std::cmp::Ordering::Less, None),
            Reducer::Max => Total::Extreme(std::cmp::Ordering::Greater, None),
            Reducer::List => Total::List(List::default()),
            Reducer::Set => Total::Set(Set::default()),
            Reducer::Map => Total::Map(Map::default()),
        }
    }

    /// Takes an element, and gives whether more could change the result.
    #[inline]
    fn take(&mut self, element: Value, limits: &Limits) -> Fallible<bool> {
        match self {
            Total::Combined(op, total) => *total = library::binary(*op, std::mem::take(total), &element, limits)?,
            Total::Count(count) => *count += i64::from(element.as_bool()),
            Total::Search { settled_by, is_settled } => {
                *is_settled = element.as_bool() == *settled_by;
                return Ok(!*is_settled);
            }
            Total::Extreme(wanted, best) => {
                if best.as_ref().is_none_or(|best| element.cmp(best) == *wanted) {
                    *best = Some(element);
                }
            }
            Total::List(items) => {
                if !items.is_empty() {
                    items.reserve(1, limits)?;
                }
                items.push(element);
            }
            Total::Set(set) => _ = set.insert(element, limits)?,
            Total::Map(map) => map.insert(element.as_tuple()[0].clone(), element.as_tuple()[1].clone(), limits)?,
        }
        Ok(true)
    }

    /// Lends what has been made so far as one value, which is `Unit` for the extreme of nothing. Gives whether more
    /// elements could change the result.
    fn lend(&mut self, work: impl FnOnce(&mut Value) -> Flow<()>) -> Flow<bool> {
        let mut value = match self {
            Total::Combined(_, total) => std::mem::take(total),
            Total::Count(count) => Value::Int(*count),
            Total::Search { settled_by, .. } => Value::Bool(!*settled_by),
            Total::Extreme(_, best) => best.take().unwrap_or_default(),
            Total::List(items) => std::mem::take(items).into(),
            Total::Set(set) => std::mem::take(set).into(),
            Total::Map(map) => std::mem::take(map).into(),
        };
        work(&mut value)?;
        match (&mut *self, value) {
            (Total::Combined(_, total), value) => *total = value,
            (Total::Count(count), value) => *count = value.as_int(),
            (Total::Search { settled_by, is_settled }, value) => *is_settled = value.as_bool() == *settled_by,
            (Total::Extreme(_, best), value) => *best = Some(value).filter(|value| !matches!(value, Value::Unit)),
            (Total::List(items), Value::List(more)) => *items = Arc::unwrap_or_clone(more),
            (Total::Set(set), Value::Set(more)) => *set = Arc::unwrap_or_clone(more),
            (Total::Map(map), Value::Map(more)) => *map = Arc::unwrap_or_clone(more),
            (_, other) => other.mistyped("a total"),
        }
        Ok(!matches!(self, Total::Search { is_settled: true, .. }))
    }

    fn finish(self) -> Fallible<Value> {
        Ok(match self {
            Total::Combined(_, value) | Total::Extreme(_, Some(value)) => value,
            Total::Extreme(wanted, None) => {
                let name = if wanted.is_lt() { "min" } else { "max" };
                return Err(Diagnostic::runtime(format!("`{name}` of nothing has no value")).help(format!(
                    "test for an empty collection first, or add a fallback: `{name}([fallback] ++ xs)`"
                )));
            }
            Total::Count(count) => Value::Int(count),
            Total::Search { settled_by, is_settled } => Value::Bool(settled_by == is_settled),
            Total::List(items) => items.into(),
            Total::Set(set) => set.into(),
            Total::Map(map) => map.into(),
        })
    }
}

impl Interpreter<'_> {
    #[inline(never)]
    pub(super) fn fold(&mut self, expr: &Expr, fold: &Fold) -> Flow {
        let mut total = Total::new(fold.reducer, &expr.ty);
        match fold.sorted_source() {
            Some(source) => {
                if let Some(end) = self.eval(source)?.end(fold.reducer == Reducer::Max) {
                    return Ok(end);
                }
            }
            None => _ = self.feed(expr, fold, &fold.clauses, &mut total)?,
        }
        placed(total.finish(), expr.span)
    }

    /// Feeds the total with the element of every binding of `clauses`, and gives whether it wants more.
    fn feed(&mut self, expr: &Expr, fold: &Fold, clauses: &[Clause], total: &mut Total) -> Flow<bool> {
        match clauses {
            [] => placed(total.take(self.eval(&fold.element)?, self.limits), expr.span),
            [Clause::If(condition), rest @ ..] => {
                Ok(!self.eval(condition)?.as_bool() || self.feed(expr, fold, rest, total)?)
            }
            [Clause::For(pattern, source), rest @ ..] => {
                let clause = (expr, fold.clauses.len() - clauses.len());
                match self.for_each(clause, pattern, source, |this| this.feed(expr, fold, rest, total))? {
                    LoopEnd::Exhausted => Ok(true),
                    LoopEnd::Left => Ok(false),
                    LoopEnd::Hot(site, rest) => total.lend(|value| self.finish_hot_loop(site, rest, value)),
                }
            }
        }
    }
}
