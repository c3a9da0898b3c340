//! Whether something may happen in an expression, or in the functions and `let`s that it runs.

use rustc_hash::FxHashMap;

use super::Effect;
use crate::base::with_stack;
use crate::language::ir::{Expr, ExprKind, FunctionId, Intrinsic, Model, Program};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sought {
    /// A read of the parameter at this place. One inside `m.x` is another model's, and counts all the same.
    Parameter(usize),
    /// A read of the state, or of any other model.
    State,
    /// What may never end: a `while`, a recursion, or the rules of another model.
    Divergence,
}

/// It remembers each function's answer, so a long chain of calls is walked only once.
pub struct Reach<'a> {
    program: &'a Program,
    model: &'a Model,
    sought: Sought,
    known: FxHashMap<FunctionId, bool>,
    /// The functions in which nothing was found, in order.
    cleared: Vec<FunctionId>,
}

impl<'a> Reach<'a> {
    pub fn new(program: &'a Program, model: &'a Model, sought: Sought) -> Reach<'a> {
        Reach { program, model, sought, known: FxHashMap::default(), cleared: Vec::new() }
    }

    pub fn is_in(&mut self, expr: &Expr) -> bool {
        expr.contains(&mut |inner| self.is_at(inner))
    }

    /// Looks at this expression and what it calls, but not at its operands.
    pub fn is_at(&mut self, expr: &Expr) -> bool {
        match (Effect::of(expr), self.sought) {
            (Effect::Calls(function), _) => self.is_in_function(function),
            // A `let` that reads no state is a constant once the parameters are given.
            (Effect::ReadsLet(place), sought) => self.model.derived.get(place).is_some_and(|derived| {
                (derived.reads_state || matches!(sought, Sought::Parameter(_))) && self.is_in_function(derived.function)
            }),
            (Effect::Impure(_), _) => true,
            (effect, Sought::Parameter(place)) => matches!(effect, Effect::ReadsParameter(read) if read == place),
            (effect, Sought::State) => matches!(effect, Effect::ReadsState(_) | Effect::Enters(_)),
            (Effect::Enters(_), Sought::Divergence) => true,
            (_, Sought::Divergence) => {
                matches!(expr.kind, ExprKind::While(..) | ExprKind::Intrinsic(Intrinsic::Moves | Intrinsic::After, _))
            }
        }
    }

    pub fn is_in_function(&mut self, function: FunctionId) -> bool {
        if let Some(&answer) = self.known.get(&function) {
            return answer;
        }
        // This is what a recursive call finds.
        self.known.insert(function, self.sought == Sought::Divergence);
        let cleared_before = self.cleared.len();
        let is_found = with_stack(|| self.is_in(&self.program.function(function).body));
        if is_found {
            // Those that were cleared meanwhile may call this one.
            for doubtful in self.cleared.drain(cleared_before..) {
                self.known.remove(&doubtful);
            }
        } else {
            self.cleared.push(function);
        }
        self.known.insert(function, is_found);
        is_found
    }
}

/// For each parameter, whether anything but a state variable's start may read it.
pub fn parameters_read(program: &Program, model: &Model) -> Vec<bool> {
    let mut rules: Vec<_> = model.clauses.iter().map(|rule| rule.function).collect();
    rules.extend(model.state.iter().filter_map(|variable| variable.domain));
    rules.extend(model.derived.iter().map(|derived| derived.function));
    for line in &model.moves {
        rules.extend(line.ranges.iter().chain(&line.guard).chain([&line.apply]));
        rules.extend(line.attributes.iter().map(|rule| rule.function));
    }
    let is_read = |place| {
        let mut reach = Reach::new(program, model, Sought::Parameter(place));
        rules.iter().any(|rule| reach.is_in_function(*rule))
    };
    (0..model.parameters.len()).map(is_read).collect()
}
