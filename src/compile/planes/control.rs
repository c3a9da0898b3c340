//! Branches, jumps, loops and assignments, on unknown cells.

use std::rc::Rc;

use super::evaluator::{Evaluated, Evaluator, Halt, Scope, Store, stop};
use super::formula::Bit;
use super::operations::Operator;
use super::queue::Queue;
use super::scores::Totals;
use super::symbol::Symbol;
use crate::analysis::{Effect, loop_variables};
use crate::language::ir::{BinaryOp, Expr, ExprKind, Local, Pattern, Place, Root, Step};
use crate::language::value::{Type, Value};

/// A `while` must have ended after this many rounds whose conditions depend on cells.
const MAX_UNCERTAIN_ROUNDS: usize = 64;
const MAX_ROUNDS: usize = 2000;

impl Store {
    /// Whether it holds what `other` does, in the state and in the first `locals`.
    pub fn is_same(&self, other: &Store, locals: usize) -> bool {
        self.state.iter().zip(other.state.iter()).all(|(ours, theirs)| ours.is_same(theirs))
            && self.locals.iter().zip(other.locals.iter()).take(locals).all(|(ours, theirs)| ours.1.is_same(&theirs.1))
    }
}

/// The locals from outside a loop's condition that it compares by `!=`, as Ints or tuples that are not looked up.
fn ends_of_walk(condition: &Expr) -> Vec<Local> {
    let (mut compared, mut own) = (Vec::new(), Vec::new());
    let is_indirect = |part: &Expr| matches!(part.kind, ExprKind::Index(..) | ExprKind::Call(..));
    condition.contains(&mut |inner| {
        match (&inner.kind, Effect::of(inner)) {
            (ExprKind::Binary(BinaryOp::NotEqual, left, _), _)
                if (left.ty == Type::Int || left.ty.tuple_items().is_some())
                    && !inner.contains(&mut |part| is_indirect(part)) =>
            {
                inner.contains(&mut |part| {
                    compared.extend(if let ExprKind::Local(local) = part.kind { Some(local) } else { None });
                    false
                });
            }
            (_, Effect::Binds(pattern) | Effect::Loops(pattern, ..)) => own.extend(pattern.locals()),
            (_, Effect::Folds(clauses)) => own.extend(loop_variables(clauses)),
            _ => {}
        }
        false
    });
    // What one of its own holds is left from an earlier run, whose cases need not cover this one.
    compared.retain(|local| !own.contains(local));
    compared
}

impl Evaluator<'_> {
    /// Runs `body` where a condition holds, and gives `None` if it does not come back.
    pub fn under<T>(&mut self, condition: Bit, body: impl FnOnce(&mut Self) -> Evaluated<T>) -> Evaluated<Option<T>> {
        self.conditions.push(condition);
        let outcome = body(self);
        self.conditions.pop();
        match outcome {
            Err(Halt::Gone) => Ok(None),
            other => other.map(Some),
        }
    }

    pub fn branch(
        &mut self,
        condition: Bit,
        then: impl FnOnce(&mut Self) -> Evaluated,
        otherwise: impl FnOnce(&mut Self) -> Evaluated,
    ) -> Evaluated {
        if condition.is_constant() {
            return if condition == Bit::TRUE { then(self) } else { otherwise(self) };
        }
        let (before, locals) = (self.store.clone(), self.store.locals.len());
        let first = self.under(condition, then)?;
        let after_first = std::mem::replace(&mut self.store, before);
        match (first, self.under(!condition, otherwise)?) {
            (None, second) => second.ok_or(Halt::Gone),
            (Some(first), None) => {
                self.store = after_first;
                Ok(first)
            }
            (Some(first), Some(second)) => {
                self.merge_store(condition, &after_first, locals)?;
                self.merge(condition, &first, &second)
            }
        }
    }

    pub fn when(&mut self, condition: Bit, body: impl FnOnce(&mut Self) -> Evaluated) -> Evaluated {
        self.branch(condition, |this| body(this).map(|_| Symbol::UNIT), |_| Ok(Symbol::UNIT))
    }

    /// Makes the store `other` where a condition holds. Only the first `locals` are still in use.
    fn merge_store(&mut self, condition: Bit, other: &Store, locals: usize) -> Evaluated<()> {
        let ours = self.store.clone();
        if !Rc::ptr_eq(&ours.state, &other.state) {
            self.store.state = Rc::new(self.merge_each(condition, &other.state, &ours.state)?);
        }
        if !Rc::ptr_eq(&ours.locals, &other.locals) || ours.locals.len() > locals {
            let pairs = other.locals.iter().zip(ours.locals.iter()).take(locals);
            let merged = pairs.map(|(theirs, ours)| Ok((ours.0, self.merge(condition, &theirs.1, &ours.1)?)));
            self.store.locals = Rc::new(merged.collect::<Evaluated<_>>()?);
        }
        Ok(())
    }

    /// Runs `body`, which may leave through the scope whose number it is given.
    pub fn scope(&mut self, body: impl FnOnce(&mut Self, usize) -> Evaluated) -> Evaluated {
        let locals = self.store.locals.len();
        self.scopes.push(Scope { conditions: self.conditions.len(), exits: Vec::new() });
        let outcome = body(self, self.scopes.len() - 1);
        let mut exits = self.scopes.pop().map(|scope| scope.exits).unwrap_or_default();
        let mut value = match outcome {
            Err(Halt::Gone) => {
                let (_, value, store) = exits.pop().ok_or(Halt::Gone)?;
                self.store = store;
                value
            }
            other => other?,
        };
        for alike in exits.chunk_by(|one, next| one.1.is_same(&next.1) && one.2.is_same(&next.2, locals)).rev() {
            let condition = self.formulas.any(alike.iter().map(|exit| exit.0).collect());
            self.merge_store(condition, &alike[0].2, locals)?;
            value = self.merge(condition, &alike[0].1, &value)?;
        }
        if self.store.locals.len() > locals {
            Rc::make_mut(&mut self.store.locals).truncate(locals);
        }
        Ok(value)
    }

    /// When this point is reached, given the conditions before `conditions` and no jump through a scope before `scopes`.
    pub fn reach(&mut self, conditions: usize, scopes: usize) -> Bit {
        let jumps = self.scopes[scopes..].iter().flat_map(|scope| &scope.exits).map(|exit| !exit.0);
        self.formulas.all(self.conditions[conditions..].iter().copied().chain(jumps).collect())
    }

    pub fn is_unconditional(&self) -> bool {
        self.conditions.iter().all(|bit| *bit == Bit::TRUE) && self.scopes.iter().all(|scope| scope.exits.is_empty())
    }

    pub fn leave<T>(&mut self, scope: Option<usize>, value: Symbol) -> Evaluated<T> {
        let Some(scope) = scope else { return stop("it jumps out of an expression") };
        let condition = self.reach(self.scopes[scope].conditions, scope + 1);
        self.scopes[scope].exits.push((condition, value, self.store.clone()));
        Err(Halt::Gone)
    }

    /// Notes that the rules fail here if a condition holds.
    pub fn fail_if(&mut self, condition: Bit) {
        if condition != Bit::FALSE {
            let reach = self.reach(self.base.0, self.base.1);
            self.failures.push(self.formulas.and(reach, condition));
        }
    }

    /// Ends a way that fails.
    pub fn unreachable(&mut self) -> Halt {
        self.fail_if(Bit::TRUE);
        Halt::Gone
    }

    pub fn for_loop(&mut self, pattern: &Pattern, source: &Expr, body: &Expr) -> Evaluated {
        let items = self.evaluate(source).and_then(|source| self.items(&source))?;
        let item_type = source.ty.element().unwrap_or(Type::Never);
        let (mut totals, partial_totals) = (Totals::default(), self.frame.partial_totals.len());
        let outcome = self.scope(|this, end| {
            for (condition, item) in items {
                this.when(condition, |this| this.bind(pattern, item, &item_type).and_then(|()| this.round(end, body)))?;
                this.set_totals_aside(&mut totals, body);
            }
            Ok(Symbol::UNIT)
        });
        self.frame.partial_totals.truncate(partial_totals);
        outcome.and_then(|unit| self.restore_totals(totals).map(|()| unit))
    }

    /// The value of a local of this function, and its slot in the store if it is assigned to.
    fn held(&self, local: Local) -> Option<(Option<usize>, &Symbol)> {
        if !self.frame.assigned.contains(&local) {
            return Some((None, self.frame.bound.get(&local)?));
        }
        let slot = self.store.locals.iter().position(|held| held.0 == local)?;
        Some((Some(slot), &self.store.locals[slot].1))
    }

    /// Runs `while cell != end` once for each case of where it starts and ends. With the cases together, it would not be
    /// seen that one of them must have ended the loop. Gives `None` if it has no such cases.
    fn while_by_cases(&mut self, condition: &Expr, body: &Expr) -> Option<Evaluated> {
        let (mut locals, mut values) = (Vec::new(), Vec::new());
        for local in ends_of_walk(condition) {
            if let Some((slot, value @ Symbol::Cases(cases))) = self.held(local)
                && cases.iter().all(|case| case.1.as_known().is_some())
            {
                locals.push((local, slot));
                values.push(value.clone());
            }
        }
        let cases = self.by_cases(&values)?;
        let (before, reach) = (self.store.clone(), self.reach(self.base.0, self.base.1));
        let (bound, mut ends) = (self.frame.bound.clone(), Vec::new());
        let outcome = cases.into_iter().try_for_each(|(case, values)| {
            if self.formulas.and(reach, case) == Bit::FALSE {
                return Ok(());
            }
            self.store = before.clone();
            for (&(local, slot), value) in locals.iter().zip(values) {
                match slot {
                    Some(slot) => self.set_local(slot, value),
                    None => drop(self.frame.bound.insert(local, value)),
                }
            }
            let has_ended = self.under(case, |this| this.while_loop(condition, body))?.is_some();
            ends.extend(has_ended.then(|| (case, self.store.clone())));
            Ok(())
        });
        self.frame.bound = bound;
        Some(outcome.and_then(|()| {
            self.store = ends.pop().ok_or(Halt::Gone)?.1;
            ends.iter().try_for_each(|(case, store)| self.merge_store(*case, store, before.locals.len()))?;
            Ok(Symbol::UNIT)
        }))
    }

    pub fn while_loop(&mut self, condition: &Expr, body: &Expr) -> Evaluated {
        if let Some(outcome) = self.while_by_cases(condition, body) {
            return outcome;
        }
        self.scope(|this, end| {
            let mut obstacle = None;
            if let Some(outcome) = this.as_fill(condition, body, end, &mut obstacle) {
                return outcome;
            }
            for _ in 0..MAX_ROUNDS {
                this.while_round(condition, body, end).map_err(|halt| match halt {
                    Halt::Stop(..) => obstacle.take().unwrap_or(halt),
                    other => other,
                })?;
                if this.scopes[end].exits.len() > MAX_UNCERTAIN_ROUNDS {
                    break;
                }
            }
            stop("the loop has no end that can be foreseen")
        })
    }

    pub fn while_round(&mut self, condition: &Expr, body: &Expr, end: usize) -> Evaluated {
        let goes_on = self.condition(condition)?;
        self.when(!goes_on, |this| this.leave(Some(end), Symbol::UNIT))?;
        self.round(end, body)
    }

    /// The body of a loop that `break` leaves through `end`.
    pub fn round(&mut self, end: usize, body: &Expr) -> Evaluated {
        self.scope(|this, next| {
            let outer = this.frame.round.replace((end, next));
            let outcome = this.evaluate(body);
            this.frame.round = outer;
            outcome.map(|_| Symbol::UNIT)
        })
    }

    pub fn assign(&mut self, place: &Place, op: Option<BinaryOp>, value: &Expr) -> Evaluated {
        let mut indices = Vec::new();
        for step in &place.path {
            indices.push(match step {
                Step::Item(item) => Symbol::int(*item as i64),
                Step::Index(index) => self.evaluate(index).and_then(|index| self.enumerated(index))?,
            });
        }
        // In `rows[r] = replace(rows[r], c, x)`, the new row is best made where `r` is known.
        if let ([Step::Index(Expr { kind: ExprKind::Local(row), .. })], [Symbol::Cases(cases)]) =
            (&place.path[..], &indices[..])
            && matches!(value.ty, Type::List(_) | Type::String)
            && !self.frame.assigned.contains(row)
            && let Some(unknown) = self.frame.bound.get(row).cloned()
        {
            let outcome = cases.iter().try_fold(Symbol::UNIT, |_, (condition, index)| {
                self.frame.bound.insert(*row, index.clone());
                self.when(*condition, |this| this.assign(place, op, value))
            });
            self.frame.bound.insert(*row, unknown);
            return outcome;
        }
        let new = self.evaluate(value)?;
        self.assign_cases(place, indices, op, &new, &value.ty)?;
        self.check_total(place.root).map(|()| Symbol::UNIT)
    }

    fn assign_cases(
        &mut self,
        place: &Place,
        indices: Vec<Symbol>,
        op: Option<BinaryOp>,
        new: &Symbol,
        ty: &Type,
    ) -> Evaluated {
        if let Some(cases) = self.by_cases(&indices) {
            return cases.into_iter().try_fold(Symbol::UNIT, |_, (condition, indices)| {
                self.when(condition, |this| this.assign_cases(place, indices, op, new, ty))
            });
        }
        let slot = match place.root {
            Root::State(place) => place,
            Root::Local(local) => match self.store.locals.iter().position(|held| held.0 == local) {
                Some(slot) => slot,
                None => return stop("it assigns to a variable outside it"),
            },
        };
        let is_state = matches!(place.root, Root::State(_));
        let old = if is_state { self.read_state(slot) } else { self.store.locals[slot].1.clone() };
        if self.forgets_lists
            && is_state
            && !place.path.is_empty()
            && matches!(old, Symbol::Scalar(_) | Symbol::Queue(_))
        {
            Rc::make_mut(&mut self.store.state)[slot] = Queue::Spent.symbol();
            return Ok(Symbol::UNIT);
        }
        let whole = match place.root {
            Root::State(place) => &self.rules.model.state[place].ty,
            Root::Local(local) => &self.frame.types[&local],
        };
        let part = place.path.iter().fold(whole.clone(), |ty, step| match step {
            Step::Item(item) => ty.tuple_items().map_or(Type::Never, |items| items[*item].clone()),
            Step::Index(_) if let Type::Map(_, value) = &ty => (**value).clone(),
            Step::Index(_) => ty.element().unwrap_or(Type::Never),
        });
        if let (Symbol::Known(value), None, true) =
            (new, op, is_state && !part.contains(&mut |ty| ty.element().is_some() && *ty != Type::String))
        {
            self.written.insert((slot, value.clone()));
        }
        let changed = self.changed(old, &place.path, &indices, op.is_none(), &mut |this, old| match op {
            None => Ok(new.clone()),
            Some(op) => this.operate(Operator::Binary(op), vec![old, new.clone()], &[&part, ty], &part),
        })?;
        match is_state {
            true => Rc::make_mut(&mut self.store.state)[slot] = changed,
            false => Rc::make_mut(&mut self.store.locals)[slot].1 = changed,
        }
        Ok(Symbol::UNIT)
    }

    /// A value with a change made to the part at the end of a path, which `may_add` a key to a map.
    fn changed(
        &mut self,
        old: Symbol,
        path: &[Step],
        indices: &[Symbol],
        may_add: bool,
        change: &mut dyn FnMut(&mut Self, Symbol) -> Evaluated,
    ) -> Evaluated {
        let Some((step, index)) = path.first().zip(indices.first()) else { return change(self, old) };
        let index = match (index, &old) {
            (Symbol::Known(key), _) if old.is_map() => {
                let entries = self.entries(&old)?;
                let value = if may_add && path.len() == 1 { Symbol::UNIT } else { self.value_at(&entries, key)? };
                let value = self.changed(value, &path[1..], &indices[1..], may_add, change)?;
                return self.with_entry(&entries, key, value);
            }
            (&Symbol::Known(Value::Int(index)), _) => index,
            (&Symbol::Scalar(scalar), _) => return Err(self.split(scalar)),
            _ => return stop("its index is not a constant"),
        };
        let mut parts = match step {
            Step::Item(_) => old.tuple_parts().map_or_else(|| stop("it changes a part of a tuple"), Ok)?,
            Step::Index(_) => self.whole_list(&old)?,
        };
        let Some(part) = usize::try_from(index).ok().and_then(|index| parts.get_mut(index)) else {
            return Err(self.unreachable());
        };
        *part = self.changed(part.clone(), &path[1..], &indices[1..], may_add, change)?;
        Ok(if matches!(step, Step::Item(_)) { Symbol::Tuple(parts.into()) } else { Symbol::List(parts.into()) })
    }
}
