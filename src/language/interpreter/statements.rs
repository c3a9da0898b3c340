//! Binding, assignment and loops.

use smallvec::SmallVec;

use super::evaluate::placed;
use super::{Flow, Interpreter, Jump, LoopSite, Rest};
use crate::base::Span;
use crate::language::ir::{BinaryOp, Expr, ExprKind, Pattern, Place, Root, Step};
use crate::language::library;
use crate::language::value::{Items, Value};

/// Why the interpreter left a loop.
pub(super) enum LoopEnd<'e> {
    Exhausted,
    /// Its body wanted no more.
    Left,
    /// The accelerator is to do the rest.
    Hot(LoopSite<'e>, Rest),
}

impl Interpreter<'_> {
    #[inline]
    pub(super) fn bind(&mut self, pattern: &Pattern, value: Value) {
        match pattern {
            Pattern::Ignore => {}
            Pattern::Local(local) => self.stack[self.base + local.0 as usize] = value,
            Pattern::Tuple(parts) => {
                parts.iter().zip(value.as_tuple()).for_each(|(part, item)| self.bind(part, item.clone()))
            }
        }
    }

    fn eval_path(&mut self, place: &Place) -> Flow<SmallVec<[Value; 2]>> {
        let mut indices = SmallVec::new();
        for step in &place.path {
            indices.push(match step {
                Step::Item(item) => Value::count(*item),
                Step::Index(index) => self.eval(index)?,
            });
        }
        Ok(indices)
    }

    #[inline(never)]
    pub(super) fn assign(&mut self, place: &Place, op: Option<BinaryOp>, value: &Expr, span: Span) -> Flow {
        let indices = self.eval_path(place)?;
        let value = self.eval(value)?;
        let limits = self.limits;
        let target = match place.root {
            Root::Local(local) => &mut self.stack[self.base + local.0 as usize],
            Root::State(variable) => {
                if op.is_some() || !indices.is_empty() {
                    placed(self.read_state(variable), span)?;
                }
                self.derived.clear();
                &mut self.current_model().state[variable]
            }
        };
        placed(library::store(target, &indices, op, value, limits), span).map(|()| Value::Unit)
    }

    #[inline(never)]
    pub(super) fn take(&mut self, place: &Place, span: Span) -> Flow {
        let Root::Local(local) = place.root else { unreachable!("only locals are moved") };
        let indices = self.eval_path(place)?;
        placed(library::take(&mut self.stack[self.base + local.0 as usize], &indices), span)
    }

    /// Binds each item of `source` in turn and runs `body`, until that gives false. The loop is a clause of `expr`.
    #[inline]
    pub(super) fn for_each<'e>(
        &mut self,
        (expr, clause): (&'e Expr, usize),
        pattern: &Pattern,
        source: &Expr,
        mut body: impl FnMut(&mut Self) -> Flow<bool>,
    ) -> Flow<LoopEnd<'e>> {
        let mut collection = Value::Unit;
        let items = if let ExprKind::Range { low, high, inclusive } = &source.kind {
            Items::Counted(self.eval_range(low, high, *inclusive)?)
        } else {
            collection = self.eval(source)?;
            placed(collection.check_listable(), source.span)?;
            collection.items()
        };
        let last = if let Items::Counted(range) = &items { Some(*range.end()) } else { None };
        for (done, item) in items.enumerate() {
            placed(self.count_round(), expr.span)?;
            if let Some(site) = self.hot_loop(expr, clause, last.is_some()) {
                let counted = last.map(|last| Rest::Counted(item.as_int()..=last));
                return Ok(LoopEnd::Hot(site, counted.unwrap_or_else(|| Rest::Items(collection.clone(), done))));
            }
            self.bind(pattern, item);
            if !body(self)? {
                return Ok(LoopEnd::Left);
            }
        }
        Ok(LoopEnd::Exhausted)
    }

    pub(super) fn run_for(&mut self, expr: &Expr, pattern: &Pattern, source: &Expr, body: &Expr) -> Flow {
        if let LoopEnd::Hot(site, rest) = self.for_each((expr, 0), pattern, source, |this| this.run_round(body))? {
            self.finish_hot_loop(site, rest, &mut Value::Unit)?;
        }
        Ok(Value::Unit)
    }

    pub(super) fn run_while(&mut self, expr: &Expr, condition: &Expr, body: &Expr) -> Flow {
        while self.eval(condition)?.as_bool() && self.run_round(body)? {
            placed(self.count_round(), expr.span)?;
            if let Some(site) = self.hot_loop(expr, 0, false) {
                self.finish_hot_loop(site, Rest::Rounds, &mut Value::Unit)?;
                break;
            }
        }
        Ok(Value::Unit)
    }

    /// Runs a loop's body once, and gives whether the loop goes on.
    #[inline]
    fn run_round(&mut self, body: &Expr) -> Flow<bool> {
        match self.eval(body) {
            Ok(_) | Err(Jump::Continue) => Ok(true),
            Err(Jump::Break) => Ok(false),
            Err(other) => Err(other),
        }
    }
}
