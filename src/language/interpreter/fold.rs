//! Comprehensions, and `sum` and its kin, which take their elements one at a time without building a list.

use super::evaluate::placed;
use super::{Flow, Interpreter};
use crate::base::{Diagnostic, Fallible, Limits, Span};
use crate::language::ir::{BinaryOp, Clause, Fold, Reducer};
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
    pub(super) fn fold(&mut self, fold: &Fold, ty: &Type, span: Span) -> Flow {
        let mut total = Total::new(fold.reducer, ty);
        match fold.sorted_source() {
            Some(source) => {
                if let Some(end) = self.eval(source)?.end(fold.reducer == Reducer::Max) {
                    return Ok(end);
                }
            }
            None => _ = self.feed(fold, &fold.clauses, &mut total, span)?,
        }
        placed(total.finish(), span)
    }

    /// Feeds the total with the element of every binding of `clauses`, and gives whether it wants more.
    fn feed(&mut self, fold: &Fold, clauses: &[Clause], total: &mut Total, span: Span) -> Flow<bool> {
        match clauses {
            [] => placed(total.take(self.eval(&fold.element)?, self.limits), span),
            [Clause::If(condition), rest @ ..] => {
                Ok(!self.eval(condition)?.as_bool() || self.feed(fold, rest, total, span)?)
            }
            [Clause::For(pattern, source), rest @ ..] => {
                self.for_each(pattern, source, span, |this| this.feed(fold, rest, total, span))
            }
        }
    }
}
