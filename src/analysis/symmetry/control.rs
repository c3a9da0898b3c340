//! Branches, jumps, loops and comprehensions, on an unknown state.
//!
//! A jump is noted with its condition and merged where it lands, the earliest taking precedence. So a loop that returns
//! at the first full line gives the formula that `any` gives.

use std::rc::Rc;

use super::diagrams::Effort;
use super::evaluator::{Evaluated, Evaluator, Halt, Store, stop};
use super::integers::Sum;
use super::symbol::{Guarded, Symbol, all_known};
use crate::analysis::{Bit, Operator};
use crate::base::with_stack;
use crate::language::ir::{BinaryOp, Clause, Expr, Fold, Pattern, Reducer};
use crate::language::library;
use crate::language::value::Type;

/// A `while` must have ended after this many rounds that some states leave it in.
const MAX_UNCERTAIN_ROUNDS: usize = 130;
/// A walk along a ray ends by itself at the edge. Only a longer loop is worth asking about.
const UNQUESTIONED_ROUNDS: usize = 16;

/// Code that may be left by a jump.
pub struct Scope {
    /// How many conditions were around it.
    conditions: usize,
    exits: Vec<(Bit, Symbol, Store)>,
}

impl Store {
    /// Drops the locals that had no value `before`, since the code that bound them is over.
    fn forget_since(&mut self, before: &Store) {
        let is_new = |(now, then): (&Option<Symbol>, &Option<Symbol>)| now.is_some() && then.is_none();
        if self.locals.iter().zip(before.locals.iter()).any(is_new) {
            let kept = self.locals.iter().zip(before.locals.iter()).map(|(now, then)| then.as_ref().and(now.clone()));
            self.locals = Rc::new(kept.collect());
        }
    }
}

impl Evaluator<'_> {
    /// Runs `body` where a condition holds, and gives `None` if it does not come back.
    fn under(&mut self, condition: Bit, body: impl FnOnce(&mut Self) -> Evaluated) -> Evaluated<Option<Symbol>> {
        self.conditions.push(condition);
        let outcome = body(self);
        self.conditions.pop();
        if matches!(outcome, Err(Halt::Gone)) { Ok(None) } else { outcome.map(Some) }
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
        let before = self.store.clone();
        let first = self.under(condition, then)?;
        let after_first = std::mem::replace(&mut self.store, before);
        match (first, self.under(!condition, otherwise)?) {
            (None, second) => second.ok_or(Halt::Gone),
            (Some(first), None) => {
                self.store = after_first;
                Ok(first)
            }
            (Some(first), Some(second)) => {
                self.merge_store(condition, &after_first)?;
                self.merge(condition, &first, &second)
            }
        }
    }

    pub fn when(&mut self, condition: Bit, body: impl FnOnce(&mut Self) -> Evaluated) -> Evaluated {
        self.branch(condition, |this| body(this).map(|_| Symbol::UNIT), |_| Ok(Symbol::UNIT))
    }

    /// Makes the store `other` where a condition holds.
    fn merge_store(&mut self, condition: Bit, other: &Store) -> Evaluated<()> {
        let ours = self.store.clone();
        if !Rc::ptr_eq(&ours.state, &other.state) {
            self.store.state = Rc::new(self.merge_each(condition, &other.state, &ours.state)?);
        }
        if !Rc::ptr_eq(&ours.locals, &other.locals) {
            self.charge(ours.locals.len() / 8)?;
            let merged = other.locals.iter().zip(ours.locals.iter()).map(|(theirs, ours)| {
                theirs.as_ref().zip(ours.as_ref()).map(|(theirs, ours)| self.merge(condition, theirs, ours)).transpose()
            });
            let merged = merged.collect::<Evaluated<_>>()?;
            self.store.locals = Rc::new(merged);
        }
        Ok(())
    }

    /// Runs `body`, which may leave through the scope whose number it is given.
    pub fn scope(&mut self, body: impl FnOnce(&mut Self, usize) -> Evaluated) -> Evaluated {
        let (before, number) = (self.store.clone(), self.scopes.len());
        self.scopes.push(Scope { conditions: self.conditions.len(), exits: Vec::new() });
        let outcome = body(self, number);
        let mut exits = self.scopes.pop().map(|scope| scope.exits).unwrap_or_default();
        let mut value = match outcome {
            Err(Halt::Gone) => {
                let (_, value, store) = exits.pop().ok_or(Halt::Gone)?;
                self.store = store;
                value
            }
            other => other?,
        };
        self.store.forget_since(&before);
        exits.iter_mut().for_each(|exit| exit.2.forget_since(&before));
        let are_alike = |one: &(Bit, Symbol, Store), next: &(Bit, Symbol, Store)| {
            one.1 == next.1 && one.2.state == next.2.state && one.2.locals == next.2.locals
        };
        for alike in exits.chunk_by(are_alike).rev() {
            let condition = self.circuit.any(alike.iter().map(|exit| exit.0).collect());
            self.merge_store(condition, &alike[0].2)?;
            value = self.merge(condition, &alike[0].1, &value)?;
        }
        Ok(value)
    }

    /// When this point is reached, given the conditions before `conditions` and no jump through a scope before `scopes`.
    fn reach(&mut self, conditions: usize, scopes: usize) -> Bit {
        let jumps = self.scopes[scopes..].iter().flat_map(|scope| &scope.exits).map(|exit| !exit.0);
        self.circuit.all(self.conditions[conditions..].iter().copied().chain(jumps).collect())
    }

    pub fn leave(&mut self, scope: Option<usize>, value: Symbol) -> Evaluated {
        let Some(scope) = scope else { return stop("it jumps out of an expression") };
        let condition = self.reach(self.scopes[scope].conditions, scope + 1);
        self.scopes[scope].exits.push((condition, value, self.store.clone()));
        Err(Halt::Gone)
    }

    /// Notes that the rules fail here if a condition holds.
    pub fn fail_if(&mut self, condition: Bit) {
        if condition != Bit::FALSE {
            let reach = self.reach(0, 0);
            self.failures.push(self.circuit.and(reach, condition));
        }
    }

    /// Ends a way that fails.
    pub fn failure(&mut self) -> Halt {
        self.fail_if(Bit::TRUE);
        Halt::Gone
    }

    /// Runs `body` with each item that `source` may have.
    fn for_each(
        &mut self,
        pattern: &Pattern,
        source: &Expr,
        body: &mut dyn FnMut(&mut Self) -> Evaluated,
    ) -> Evaluated {
        let collection = self.evaluate(source)?;
        let Some(items) = self.items(&collection) else {
            return Err(Halt::Stop(source.span, "its items are too many, or not known"));
        };
        let before = self.store.clone();
        for (condition, item) in items {
            self.charge(1)?;
            self.when(condition, |this| this.bind(pattern, item).and_then(|()| body(this)))?;
            self.store.forget_since(&before);
        }
        Ok(Symbol::UNIT)
    }

    pub fn for_loop(&mut self, pattern: &Pattern, source: &Expr, body: &Expr) -> Evaluated {
        self.scope(|this, end| this.for_each(pattern, source, &mut |this| this.round(end, body)))
    }

    /// The body of a loop that `break` leaves through `end`.
    fn round(&mut self, end: usize, body: &Expr) -> Evaluated {
        self.scope(|this, next| {
            let outer = this.frame.round.replace((end, next));
            let outcome = this.evaluate(body);
            this.frame.round = outer;
            outcome.map(|_| Symbol::UNIT)
        })
    }

    /// Unrolls the loop until no state can go on.
    ///
    /// A flood fill stops when a round changes nothing, so the states that leave it may as well stay for the later
    /// rounds, and leave from the last. That keeps the test for leaving, whose diagram is huge, out of the result.
    pub fn while_loop(&mut self, condition: &Expr, body: &Expr) -> Evaluated {
        self.scope(|this, end| {
            let mut uncertain_rounds = 0;
            while uncertain_rounds < MAX_UNCERTAIN_ROUNDS {
                this.charge(1)?;
                let before = this.store.clone();
                let earlier: Vec<usize> = this.scopes.iter().map(|scope| scope.exits.len()).collect();
                let goes_on = this.condition(condition)?;
                this.when(!goes_on, |this| this.leave(Some(end), Symbol::UNIT))?;
                this.round(end, body)?;
                this.store.forget_since(&before);
                let mut jumps = Vec::new();
                for (number, (scope, earlier)) in this.scopes.iter().zip(earlier).enumerate() {
                    jumps.extend(scope.exits[earlier..].iter().map(|exit| (number, exit.0)));
                }
                // No other jump of this round relies on the precedence of the last through the innermost scope.
                let Some(&(scope, leaves)) = jumps.last() else { continue };
                uncertain_rounds += 1;
                let may_stay = this.is_unchanged(&before, leaves);
                let is_certain = |&(_, leaves): &(usize, Bit)| {
                    this.prover.is_impossible(&mut this.circuit, !leaves, &this.conditions, Effort::Thorough)
                };
                let questioned =
                    if uncertain_rounds > UNQUESTIONED_ROUNDS && !may_stay { jumps.len() } else { may_stay.into() };
                if jumps.iter().rev().take(questioned).any(is_certain) {
                    return Err(Halt::Gone);
                } else if may_stay {
                    this.scopes[scope].exits.pop();
                }
            }
            stop("the loop has no end that can be foreseen")
        })
    }

    /// Whether the store is as it was `before`, wherever a condition holds.
    fn is_unchanged(&mut self, before: &Store, condition: Bit) -> bool {
        let (now, mut pairs) = (self.store.clone(), Vec::new());
        let locals =
            now.locals.iter().zip(before.locals.iter()).filter_map(|(now, then)| now.as_ref().zip(then.as_ref()));
        let mut variables = now.state.iter().zip(before.state.iter()).chain(locals);
        variables.all(|(now, then)| self.line_up(now, then, &mut pairs).is_some())
            && !pairs.iter().any(|(now, then)| *now == !*then)
            && pairs.into_iter().all(|(now, then)| {
                let differ = self.circuit.xor(now, then);
                self.prover.is_impossible(&mut self.circuit, differ, &[condition], Effort::Thorough)
            })
    }

    /// Runs `take` for each binding of a comprehension's clauses.
    fn feed(&mut self, clauses: &[Clause], take: &mut dyn FnMut(&mut Self) -> Evaluated) -> Evaluated {
        with_stack(|| match clauses {
            [] => take(self),
            [Clause::If(test), rest @ ..] => {
                self.condition(test).and_then(|test| self.when(test, |this| this.feed(rest, take)))
            }
            [Clause::For(pattern, source), rest @ ..] => {
                self.for_each(pattern, source, &mut |this| this.feed(rest, take))
            }
        })
    }

    pub fn fold(&mut self, fold: &Fold, ty: &Type) -> Evaluated {
        if matches!(fold.reducer, Reducer::Any | Reducer::All) {
            let decisive = fold.reducer == Reducer::Any;
            return self.scope(|this, end| {
                this.feed(&fold.clauses, &mut |this| {
                    let decides = this.condition(&fold.element)?.negated_if(!decisive);
                    this.when(decides, |this| this.leave(Some(end), Symbol::truth(Bit::of(decisive))))
                })?;
                Ok(Symbol::truth(Bit::of(!decisive)))
            });
        }
        let (conditions, scopes, mut elements) = (self.conditions.len(), self.scopes.len(), Vec::new());
        self.feed(&fold.clauses, &mut |this| {
            let element = this.evaluate(&fold.element)?;
            elements.push((this.reach(conditions, scopes), element));
            Ok(Symbol::UNIT)
        })?;
        self.reduce(fold.reducer, elements, ty).unwrap_or(stop("its elements have too many possible values"))
    }

    fn reduce(&mut self, reducer: Reducer, elements: Vec<Guarded>, ty: &Type) -> Option<Evaluated> {
        Some(match reducer {
            Reducer::List => Ok(Symbol::filtered(elements)),
            Reducer::Set => Ok(Symbol::set(self.values_among(elements)?)),
            Reducer::Map => {
                Ok(Symbol::Known(library::map_of(all_known(&self.whole_list(&Symbol::filtered(elements))?)?)))
            }
            Reducer::Count => {
                let counted =
                    elements.iter().map(|(condition, truth)| Some(self.circuit.and(*condition, truth.bit()?)));
                Ok(Sum::count(counted.collect::<Option<Vec<Bit>>>()?))
            }
            Reducer::Sum | Reducer::Product => {
                let (op, start) = if reducer == Reducer::Sum { (BinaryOp::Add, 0) } else { (BinaryOp::Multiply, 1) };
                let neutral = Symbol::Known(library::whole_number(start, ty));
                elements.into_iter().try_fold(neutral.clone(), |total, (condition, element)| {
                    let term = self.merge(condition, &element, &neutral)?;
                    self.operate(Operator::Binary(op), vec![total, term], &[ty, ty], ty)
                })
            }
            Reducer::Min | Reducer::Max => {
                let mut values: Vec<_> =
                    self.values_among(elements)?.into_iter().map(|(value, bit)| (bit, value)).collect();
                if reducer == Reducer::Max {
                    values.reverse();
                }
                self.fail_if_none(values.iter().map(|value| value.0));
                let cases = self.first_of(values).into_iter().map(|(bit, value)| (value, bit)).collect();
                self.gather(cases)
            }
            Reducer::Any | Reducer::All => return None,
        })
    }
}
