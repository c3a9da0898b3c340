//! A model's state and `let`s, as plain variables.
//!
//! `Tentative` works on copies of the variables that it writes, so nothing has to be put back. A `let` is kept beside
//! a flag that says whether it is up to date. The flag is nearly always a known constant, and then costs nothing.

use super::facts::is_arithmetic;
use super::translate::{TOO_LARGE, Translator};
use super::{Node, Op, Var};
use crate::analysis::Places;
use crate::language::ir::{Expr, ExprKind, FunctionId, UnaryOp};
use crate::language::value::{Type, Value};

/// A `let` of at most this many nodes is computed at each use.
const SMALL_LET: usize = 4;
/// So is one that is constant, unless finding that out took more than this many expressions.
const MAX_REPEATED_WORK: usize = 1000;
/// Every branch and move costs a little for each `let` that is kept, so any more are left to the interpreter.
const MAX_KEPT_LETS: usize = 256;
/// A routine shares no `let` with its caller. If each in a chain of more than this computed those before it afresh, the
/// time could double with every link.
pub const MAX_NESTED_LETS_IN_ROUTINE: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct Memo {
    reads: Places,
    kept: Kept,
    /// Inside a `Tentative`, what takes the place of `kept` once the state that the `let` reads may have changed.
    successor: Option<Kept>,
}

#[derive(Clone, Copy)]
struct Kept {
    is_current: Var,
    value: Var,
}

impl Translator<'_> {
    /// Makes the variables of a new routine, and gives the steps that it starts with.
    pub fn open_state(&mut self, entry: Option<&Expr>) -> Vec<Node> {
        let model = self.model;
        let written = entry.map(|body| self.summaries.written_by(body)).unwrap_or_default();
        let parameters = if self.instance.is_none() { &model.parameters[..] } else { &[] };
        self.parameters = parameters.iter().map(|(_, ty)| self.variable(ty.clone(), false)).collect();
        let state = model.state.iter().enumerate();
        self.state = state.map(|(place, variable)| self.variable(variable.ty.clone(), written.has(place))).collect();
        let mut steps = Vec::new();
        self.memos.clear();
        let count = Some(self.varying_lets.len()).filter(|count| *count <= MAX_KEPT_LETS).unwrap_or(0);
        for memo in 0..count {
            let reads = self.summaries.of(self.function_of(memo)).reads;
            let kept = self.keep(memo, &mut steps);
            self.memos.push(Memo { reads, kept, successor: None });
        }
        steps
    }

    fn function_of(&self, memo: usize) -> FunctionId {
        self.model.derived[self.varying_lets[memo]].function
    }

    fn keep(&mut self, memo: usize, steps: &mut Vec<Node>) -> Kept {
        let ty = self.program.function(self.function_of(memo)).result.clone();
        let kept = Kept { is_current: self.variable(Type::Bool, true), value: self.variable(ty, true) };
        self.flow.set(kept.is_current, Some(&Value::Bool(false)));
        steps.push(Node::new(Op::Bind(kept.is_current), vec![Node::bool(false)], Type::Unit));
        steps.push(Node::new(Op::Bind(kept.value), Vec::new(), Type::Unit));
        kept
    }

    /// The variables that a state's words hold.
    pub fn encoded_variables(&self) -> Vec<Var> {
        if self.instance.is_some() { self.state.clone() } else { self.parameters.clone() }
    }

    pub fn emit_state(&mut self) -> Node {
        let operands = self.encoded_variables().into_iter().map(|variable| self.read(variable)).collect();
        self.node(Op::EmitState, operands, Type::Unit)
    }

    pub fn read_derived(&mut self, place: usize, ty: Type) -> Node {
        let Ok(memo) = self.varying_lets.binary_search(&place) else {
            let read = Expr::made(ExprKind::Derived(place), ty.clone());
            return match self.interpreter().evaluate(&read, &mut Vec::new(), self.instance) {
                Ok(value) => Node::constant(value, ty),
                Err(_) => self.unsupported("a `let` that cannot be computed"),
            };
        };
        let (function, is_in_routine) = (self.function_of(memo), !self.unit.routines.is_empty());
        let is_too_deep = is_in_routine && self.summaries.of(function).nested_lets > MAX_NESTED_LETS_IN_ROUTINE;
        let Some(&Memo { kept, .. }) = self.memos.get(memo).filter(|_| !is_too_deep) else {
            return self.unsupported(TOO_LARGE);
        };
        let is_current = self.read(kept.is_current);
        if is_current.as_constant().is_some_and(Value::as_bool) {
            return self.read(kept.value);
        }
        let (size, work, before) = (self.size, self.work, self.flow.clone());
        let value = self.call(function, &[]);
        let is_small = self.size - size <= SMALL_LET && !value.contains(&mut |node| is_costly(&node.op));
        if (is_small || value.as_constant().is_some()) && self.work - work <= MAX_REPEATED_WORK {
            return value;
        }
        let update = vec![
            self.store(kept.value, Vec::new(), None, vec![value]),
            self.store(kept.is_current, Vec::new(), None, vec![Node::bool(true)]),
        ];
        let mut update = self.block(update);
        if is_current.as_constant().is_none() {
            self.flow.merge(&before);
            self.flow.set(kept.is_current, Some(&Value::Bool(true)));
            let is_stale = self.node(Op::Unary(UnaryOp::Not), vec![is_current], Type::Bool);
            update = self.node(Op::If, vec![is_stale, update, Node::unit()], Type::Unit);
        }
        let steps = vec![update, self.read(kept.value)];
        self.block(steps)
    }

    /// Adds the steps that follow an assignment to a state variable.
    pub fn forget_derived(&mut self, written: usize, steps: &mut Vec<Node>) {
        for is_current in self.outdated_by(Places::only(written)) {
            if self.flow.get(is_current) != Some(&Value::Bool(false)) {
                steps.push(self.store(is_current, Vec::new(), None, vec![Node::bool(false)]));
            }
        }
    }

    /// Forgets what a loop that writes these state variables may change. Any loop may bring a `let` up to date.
    pub fn forget_state(&mut self, written: Places) {
        for (_, variable) in self.state.iter().enumerate().filter(|(place, _)| written.has(*place)) {
            self.flow.set(*variable, None);
        }
        let outdated = self.outdated_by(written);
        for Kept { is_current, value } in self.memos.iter().map(|memo| memo.kept) {
            if outdated.contains(&is_current) || self.flow.get(is_current) != Some(&Value::Bool(true)) {
                self.flow.set(is_current, None);
                self.flow.set(value, None);
            }
        }
    }

    /// The flags of the `let`s that read any of these variables.
    fn outdated_by(&mut self, written: Places) -> Vec<Var> {
        let outdated = self.memos.iter_mut().filter(|memo| memo.reads.meets(written));
        let flag = |memo: &mut Memo| {
            memo.kept = memo.successor.take().unwrap_or(memo.kept);
            memo.kept.is_current
        };
        outdated.map(flag).collect()
    }

    pub fn tentative(&mut self, body: &Expr) -> Node {
        let (state, memos) = (self.state.clone(), self.memos.clone());
        let (written, first_own) = (self.summaries.written_by(body), Var(self.unit.variables.len()));
        let mut steps = Vec::new();
        for (place, &original) in state.iter().enumerate().filter(|(place, _)| written.has(*place)) {
            self.state[place] = self.variable(self.model.state[place].ty.clone(), true);
            // A rule set's `turn` has no value until an entry point gives it one.
            if self.instance.is_some() || self.unit.variables[original.0].is_mutable {
                let value = self.read(original);
                steps.push(self.define(self.state[place], value));
            }
        }
        for (place, _) in memos.iter().enumerate().filter(|(_, memo)| memo.reads.meets(written)) {
            self.memos[place].successor = Some(self.keep(place, &mut steps));
        }
        steps.push(self.translate(body));
        (self.state, self.memos) = (state, memos);
        self.flow.forget_from(first_own);
        self.block(steps)
    }
}

fn is_costly(op: &Op) -> bool {
    !matches!(op, Op::Constant(_) | Op::Read(_) | Op::Item(_) | Op::Index | Op::If | Op::Unary(_))
        && !matches!(op, Op::Binary(op) if is_arithmetic(*op))
}
