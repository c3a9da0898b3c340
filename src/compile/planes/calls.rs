//! Calls on unknown cells. Their results are remembered, since the same helper serves many cells and entry points.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::counters::Counter;
use super::evaluator::{Evaluated, Evaluator, Frame, Halt, stop};
use super::formula::Bit;
use super::operations::member;
use super::recursion::Runnable;
use super::scalars::Scalar;
use super::symbol::Symbol;
use super::unknowns::Unknown;
use crate::compile::encoding::Universe;
use crate::language::interpreter::Interpreter;
use crate::language::ir::{Expr, FunctionId, Local, Pattern};
use crate::language::value::{Type, Value};

/// What it takes to look a call up.
const WORK_OF_CALL: usize = 4;
const MAX_OPEN_CALLS: usize = 40;
const MAX_SEPARATE_CALLS: usize = 20;

#[derive(PartialEq, Eq, Hash)]
enum Argument {
    Known(Value),
    Address(usize),
}

/// A function, the address of the state that it ran in, and its arguments.
type Key = (FunctionId, usize, Vec<Argument>);

struct Call {
    /// What was assumed of each scalar that it met.
    assumptions: Vec<(Scalar, Option<Value>)>,
    result: Evaluated,
    failure: Bit,
    steps: usize,
    /// These keep the addresses in the key from being used again.
    _state: Rc<Vec<Symbol>>,
    _arguments: Vec<Symbol>,
}

#[derive(Default)]
pub struct Remembered {
    calls: FxHashMap<Key, Vec<Rc<Call>>>,
    functions: FxHashMap<FunctionId, Rc<Runnable>>,
    /// The last state that was compared with the start, and the cells that differ.
    changed: Option<(Rc<Vec<Symbol>>, Option<u64>)>,
    /// Those of the moves being made. No call in a move reads them, so they make no difference to one.
    pub counters: Vec<Counter>,
    pub unknowns: Vec<Rc<Unknown>>,
}

fn argument_key(symbol: &Symbol) -> Option<Argument> {
    match symbol {
        Symbol::Known(value) => Some(Argument::Known(value.clone())),
        _ => symbol.address().map(Argument::Address),
    }
}

impl Evaluator<'_> {
    /// The value of the `let` that `read` reads.
    pub fn derived(&mut self, place: usize, read: &Expr) -> Evaluated {
        let derived = &self.rules.model.derived[place];
        if derived.reads_state {
            return self.call(derived.function, Vec::new());
        }
        let value = Interpreter::new(self.rules.program, self.rules.limits).evaluate(
            read,
            &mut Vec::new(),
            self.rules.instance,
        );
        value.map(Symbol::Known).or_else(|_| stop("it cannot be computed"))
    }

    /// Where the arguments are all constants in each of a few cases, there is a call for each, which may have been made before.
    pub fn call(&mut self, function: FunctionId, arguments: Vec<Symbol>) -> Evaluated {
        let is_settled =
            |case: &(Bit, Vec<Symbol>)| case.1.iter().all(|it| !matches!(it, Symbol::Cases(_) | Symbol::Bit(_)));
        let cases =
            self.by_cases(&arguments).filter(|cases| cases.len() <= MAX_SEPARATE_CALLS && cases.iter().all(is_settled));
        // Those of an unknown move stay together, so that there is one fill for all of them.
        let cases = cases.filter(|_| !self.is_move_unknown);
        let Some(cases) = cases else { return self.call_once(function, arguments) };
        let (state, mut results) = (self.store.state.clone(), Vec::new());
        for (condition, arguments) in cases {
            let result = self.under(condition, |this| this.call_once(function, arguments))?;
            results.extend(result.map(|result| (condition, result)));
        }
        if Rc::ptr_eq(&state, &self.store.state) { self.gather(results, true) } else { stop("it changes the state") }
    }

    pub fn call_once(&mut self, function: FunctionId, arguments: Vec<Symbol>) -> Evaluated {
        self.charge(WORK_OF_CALL)?;
        let call = self.as_at_start(function, &arguments).unwrap_or_else(|| self.recalled(function, arguments));
        self.steps += call.steps;
        self.consulted.extend(call.assumptions.iter().map(|assumption| assumption.0));
        self.fail_if(call.failure);
        call.result.clone()
    }

    /// The same call in the state before the move, if it depends on no cell that the move has changed so far.
    fn as_at_start(&mut self, function: FunctionId, arguments: &[Symbol]) -> Option<Rc<Call>> {
        let is_move = || self.rules.model.moves.iter().any(|line| line.apply == function);
        let is_plain = arguments.iter().all(|argument| argument.as_known().is_some());
        (!Rc::ptr_eq(&self.store.state, &self.start) && is_plain && !is_move()).then_some(())?;
        let changed = match &self.remembered.changed {
            Some((state, changed)) if Rc::ptr_eq(state, &self.store.state) => *changed,
            _ => {
                self.formulas.work += self.boxes.iter().map(Universe::size).sum::<usize>();
                let mut places = (0..self.start.len()).filter(|place| !self.is_counter(*place));
                let changed = places.try_fold(0, |cells, place| {
                    Some(cells | self.changed_cells(&self.start[place..=place], &self.store.state[place..=place])?)
                });
                self.remembered.changed.insert((self.store.state.clone(), changed)).1
            }
        }?;
        let state = std::mem::replace(&mut self.store.state, self.start.clone());
        let call = self.recalled(function, arguments.to_vec());
        let is_pure = Rc::ptr_eq(&std::mem::replace(&mut self.store.state, state), &self.start);
        if let Ok(Symbol::Sum(sum)) = &call.result {
            self.formulas.work += sum.terms.len() / 4;
        }
        let cells = self.cells_of(call.result.as_ref().ok()?)? | self.formulas.cells(call.failure);
        // A fill's registers, and sums that have become scalars, depend on cells that they do not name.
        let has_hidden_cells =
            !self.fills.is_empty() || call.assumptions.iter().any(|assumption| self.has_sum(assumption.0));
        (is_pure && !has_hidden_cells && cells & changed == 0).then_some(call)
    }

    /// The cells that differ between two states or parts of them, modulo 64, unless something else differs too.
    fn changed_cells(&self, before: &[Symbol], after: &[Symbol]) -> Option<u64> {
        let of_pair = |(old, new): (&Symbol, &Symbol)| match (old, new) {
            _ if old.is_same(new) => Some(0),
            (Symbol::List(old), Symbol::List(new)) | (Symbol::Text(old), Symbol::Text(new)) => {
                self.changed_cells(old, new)
            }
            (Symbol::Set(old), Symbol::Set(new)) => {
                let changed = old.iter().filter(|(item, bit)| member(new, item) != *bit);
                let fits = new.iter().all(|(item, _)| member(old, item) != Bit::FALSE);
                fits.then(|| changed.fold(0, |cells, (_, bit)| cells | self.formulas.cells(*bit)))
            }
            (Symbol::Cases(_) | Symbol::Bit(_), _) => {
                let is_listed = |value: &Symbol| old.cases().iter().any(|case| case.1.is_same(value));
                self.cells_of(old).filter(|_| new.cases().iter().all(|case| is_listed(&case.1)))
            }
            _ => None,
        };
        (before.len() == after.len())
            .then(|| before.iter().zip(after).try_fold(0, |cells, pair| Some(cells | of_pair(pair)?)))?
    }

    fn cells_of(&self, symbol: &Symbol) -> Option<u64> {
        let of_bits = |bits: &mut dyn Iterator<Item = Bit>| bits.fold(0, |cells, bit| cells | self.formulas.cells(bit));
        match symbol {
            Symbol::Known(_) => Some(0),
            Symbol::Bit(bit) => Some(self.formulas.cells(*bit)),
            Symbol::Sum(sum) => Some(of_bits(&mut sum.terms.iter().map(|term| term.0))),
            Symbol::Set(members) => Some(of_bits(&mut members.iter().map(|member| member.1))),
            Symbol::Cases(items) | Symbol::Filtered(items) => items
                .iter()
                .try_fold(0, |cells, (bit, item)| Some(cells | self.formulas.cells(*bit) | self.cells_of(item)?)),
            _ => None,
        }
    }

    /// Makes a call, unless it has been made before.
    fn recalled(&mut self, function: FunctionId, arguments: Vec<Symbol>) -> Rc<Call> {
        let keys = arguments.iter().map(argument_key).collect::<Option<Vec<_>>>();
        // What is done with a queue depends on the cell that is being taken from it.
        let keys =
            keys.filter(|keys| self.taking.is_none() || keys.iter().all(|key| matches!(key, Argument::Known(_))));
        let key = keys.map(|keys| (function, Rc::as_ptr(&self.store.state) as usize, keys));
        let holds =
            |call: &&Rc<Call>| call.assumptions.iter().all(|(scalar, value)| self.assumed(*scalar) == value.as_ref());
        if let Some(call) = key.as_ref().and_then(|key| self.remembered.calls.get(key)?.iter().find(holds)) {
            return call.clone();
        }
        let state = self.store.state.clone();
        let call = Rc::new(self.run(function, arguments));
        let is_repeatable = Rc::ptr_eq(&state, &self.store.state) && !matches!(call.result, Err(Halt::Split(..)));
        if let Some(key) = key.filter(|_| is_repeatable) {
            self.remembered.calls.entry(key).or_default().push(call.clone());
        }
        call
    }

    fn run(&mut self, id: FunctionId, arguments: Vec<Symbol>) -> Call {
        let function = self.rules.program.function(id);
        let runnable = self.remembered.functions.entry(id).or_insert_with(|| Runnable::of(id, function).into()).clone();
        let frame = Frame { assigned: runnable.assigned.clone(), ..Frame::default() };
        let (state, steps) = (self.store.state.clone(), self.steps);
        let frame = std::mem::replace(&mut self.frame, frame);
        let base = std::mem::replace(&mut self.base, (self.conditions.len(), self.scopes.len()));
        let locals = std::mem::take(&mut self.store.locals);
        let failures = std::mem::take(&mut self.failures);
        let consulted = std::mem::take(&mut self.consulted);

        // What follows an early `return` is under a condition, as if it stood in an `else`.
        let conditions = self.conditions.len() + self.scopes.iter().map(|scope| scope.exits.len()).sum::<usize>();
        let is_search = !runnable.may_recur && self.open_calls.iter().any(|open| open.0 == id && open.1 < conditions);
        self.open_calls.push((id, conditions));
        let result = self.scope(|this, exit| {
            if function.memo.is_some() {
                return stop("it is a `memo fn`");
            } else if is_search || this.open_calls.len() > MAX_OPEN_CALLS {
                return stop("it calls itself");
            }
            this.frame.exit = Some(exit);
            for (place, argument) in arguments.iter().enumerate() {
                this.bind(&Pattern::Local(Local(place as u32)), argument.clone(), &function.locals[place])?;
            }
            let body = runnable.as_loop.as_ref().unwrap_or(&function.body);
            this.evaluate(body).map(|value| if function.result == Type::Unit { Symbol::UNIT } else { value })
        });
        self.open_calls.pop();

        (self.frame, self.base, self.store.locals) = (frame, base, locals);
        let failure = self.formulas.any(std::mem::replace(&mut self.failures, failures));
        let mut met = std::mem::replace(&mut self.consulted, consulted);
        met.sort_unstable();
        met.dedup();
        let assumptions = met.into_iter().map(|scalar| (scalar, self.assumed(scalar).cloned())).collect();
        let steps = std::mem::replace(&mut self.steps, steps) - steps;
        Call { assumptions, result, failure, steps, _state: state, _arguments: arguments }
    }
}
