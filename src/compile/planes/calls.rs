//! Calls on unknown cells. Their results are remembered, since the same helper serves many cells and entry points.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluator::{Evaluated, Evaluator, Frame, Halt, stop};
use super::formula::Bit;
use super::scalars::Scalar;
use super::symbol::Symbol;
use crate::analysis::assigned_locals;
use crate::language::interpreter::Interpreter;
use crate::language::ir::{Expr, FunctionId, Local, Pattern};
use crate::language::value::{Type, Value};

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
    assigned: FxHashMap<FunctionId, Rc<FxHashSet<Local>>>,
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
        let Some(cases) = cases else { return self.call_once(function, arguments) };
        let (state, mut results) = (self.store.state.clone(), Vec::new());
        for (condition, arguments) in cases {
            let result = self.under(condition, |this| this.call_once(function, arguments))?;
            results.extend(result.map(|result| (condition, result)));
        }
        if Rc::ptr_eq(&state, &self.store.state) { self.gather(results, true) } else { stop("it changes the state") }
    }

    fn call_once(&mut self, function: FunctionId, arguments: Vec<Symbol>) -> Evaluated {
        let keys = arguments.iter().map(argument_key).collect::<Option<Vec<_>>>();
        let key = keys.map(|keys| (function, Rc::as_ptr(&self.store.state) as usize, keys));
        let holds =
            |call: &&Rc<Call>| call.assumptions.iter().all(|(scalar, value)| self.assumed(*scalar) == value.as_ref());
        let earlier = key.as_ref().and_then(|key| self.remembered.calls.get(key)?.iter().find(holds)).cloned();
        let call = match earlier {
            Some(call) => {
                self.steps += call.steps;
                call
            }
            None => {
                let state = self.store.state.clone();
                let call = Rc::new(self.run(function, arguments));
                let is_repeatable =
                    Rc::ptr_eq(&state, &self.store.state) && !matches!(call.result, Err(Halt::Split(..)));
                if let Some(key) = key.filter(|_| is_repeatable) {
                    self.remembered.calls.entry(key).or_default().push(call.clone());
                }
                call
            }
        };
        self.consulted.extend(call.assumptions.iter().map(|assumption| assumption.0));
        self.fail_if(call.failure);
        call.result.clone()
    }

    fn run(&mut self, id: FunctionId, arguments: Vec<Symbol>) -> Call {
        let function = self.rules.program.function(id);
        let assigned = self.remembered.assigned.entry(id).or_insert_with(|| Rc::new(assigned_locals(&function.body)));
        let frame = Frame { assigned: assigned.clone(), ..Frame::default() };
        let (state, steps) = (self.store.state.clone(), self.steps);
        let frame = std::mem::replace(&mut self.frame, frame);
        let base = std::mem::replace(&mut self.base, (self.conditions.len(), self.scopes.len()));
        let locals = std::mem::take(&mut self.store.locals);
        let failures = std::mem::take(&mut self.failures);
        let consulted = std::mem::take(&mut self.consulted);

        // A function that calls itself under a condition on cells would take every path through the board.
        let is_search = self.open_calls.iter().any(|open| open.0 == id && open.1 < self.conditions.len());
        self.open_calls.push((id, self.conditions.len()));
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
            this.evaluate(&function.body).map(|value| if function.result == Type::Unit { Symbol::UNIT } else { value })
        });
        self.open_calls.pop();

        (self.frame, self.base, self.store.locals) = (frame, base, locals);
        let failure = self.formulas.any(std::mem::replace(&mut self.failures, failures));
        let mut met = std::mem::replace(&mut self.consulted, consulted);
        met.sort_unstable();
        met.dedup();
        let assumptions = met.into_iter().map(|scalar| (scalar, self.assumed(scalar).cloned())).collect();
        Call { assumptions, result, failure, steps: self.steps - steps, _state: state, _arguments: arguments }
    }
}
