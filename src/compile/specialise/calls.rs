//! Functions: inlined while there is room, and otherwise routines that take the state they read as arguments.

use rustc_hash::FxHashMap;

use super::translate::{Flow, Frame, Translator};
use super::{Node, Op, Routine, Rules, Unit, Var};
use crate::analysis::{Summaries, assigned_locals};
use crate::language::interpreter::Interpreter;
use crate::language::ir::{Expr, Function, FunctionId, Local, Pattern};
use crate::language::value::Type;

/// A function of at most this many expressions is always inlined; a larger one, while the entry point stays below
/// `INLINING_SIZE_LIMIT`.
const SMALL_FUNCTION: usize = 40;
const INLINING_SIZE_LIMIT: usize = 5000;
/// The most functions that are open at once in one routine.
pub const MAX_INLINED_FRAMES: usize = 64;

/// The code of an entry point. Its facts are not known until it has been analysed.
pub fn specialise(rules: Rules, entry: &Function) -> Unit {
    let Rules { program, model, instance, limits, .. } = rules;
    let varies = |place: &usize| model.derived[*place].reads_state || instance.is_none();
    let varying_lets: Vec<usize> = (0..model.derived.len()).filter(varies).collect();
    let mut translator = Translator {
        program,
        model,
        instance,
        limits,
        summaries: Summaries::new(program, model, &varying_lets),
        varying_lets,
        unit: Unit::default(),
        called: Vec::new(),
        size: 0,
        work: 0,
        depth: 0,
        flow: Flow(None),
        exits: Vec::new(),
        frame: Frame::default(),
        parameters: Vec::new(),
        state: Vec::new(),
        memos: Vec::new(),
    };
    translator.routine(entry, None);
    while let Some(&function) = translator.called.get(translator.unit.routines.len() - 1) {
        translator.routine(program.function(function), Some(function));
    }
    translator.unit
}

impl<'a> Translator<'a> {
    pub fn interpreter(&self) -> Interpreter<'a> {
        Interpreter::new(self.program, self.limits)
    }

    /// Adds the routine for the entry point, or for the function `id`.
    fn routine(&mut self, function: &Function, id: Option<FunctionId>) {
        self.flow = Flow(Some(FxHashMap::default()));
        self.frame = Frame::default();
        let mut steps = self.open_state(id.is_none().then_some(&function.body));
        let mut parameters = if let Some(id) = id { self.read_by(id) } else { self.encoded_variables() };
        let mut arguments = Vec::new();
        for ty in &function.locals[..function.parameters] {
            let parameter = self.variable(ty.clone(), false);
            parameters.push(parameter);
            arguments.push(self.read(parameter));
        }
        steps.push(self.inline(function, arguments, false));
        let body = self.block(steps);
        self.unit.routines.push(Routine { parameters, result: function.result.clone(), body });
    }

    /// The parameters and state variables that a function reads.
    fn read_by(&mut self, function: FunctionId) -> Vec<Var> {
        let summary = self.summaries.of(function);
        let parameters = self.parameters.iter().enumerate().filter(|(place, _)| summary.parameters.has(*place));
        let state = self.state.iter().enumerate().filter(|(place, _)| summary.reads.has(*place));
        parameters.chain(state).map(|(_, variable)| *variable).collect()
    }

    pub fn call(&mut self, id: FunctionId, arguments: &[Expr]) -> Node {
        let (function, summary) = (self.program.function(id), self.summaries.of(id));
        let arguments = self.translate_all(arguments);
        let size = self.summaries.size_of(id, MAX_INLINED_FRAMES, INLINING_SIZE_LIMIT);
        let fits = size <= SMALL_FUNCTION || self.size + size <= INLINING_SIZE_LIMIT;
        let can_inline = !summary.is_recursive && self.frame.nesting < MAX_INLINED_FRAMES;
        if can_inline && (fits || !summary.writes.is_empty()) {
            return self.inline(function, arguments, summary.writes.is_empty());
        }
        if !summary.writes.is_empty() {
            return self.unsupported("a recursive function that changes the state");
        }
        let routine = 1 + self.called.iter().position(|known| *known == id).unwrap_or_else(|| {
            self.called.push(id);
            self.called.len() - 1
        });
        let mut operands: Vec<Node> = self.read_by(id).into_iter().map(|variable| self.read(variable)).collect();
        operands.extend(arguments);
        self.node(Op::Call { routine, frames: self.frame.nesting }, operands, function.result.clone())
    }

    /// The body of a function, on these arguments. If it leaves the state alone, it reads its caller's variables where
    /// they are, since a copy would make the caller's next write copy the whole collection.
    fn inline(&mut self, function: &Function, arguments: Vec<Node>, keeps_state: bool) -> Node {
        let exit = self.label();
        let frame = Frame {
            types: function.locals.clone(),
            assigned: assigned_locals(&function.body),
            exit: Some(exit),
            nesting: self.frame.nesting + 1,
            ..Frame::default()
        };
        let caller = std::mem::replace(&mut self.frame, frame);
        let is_steady = |variable: Var| keeps_state && !arguments.iter().any(|argument| argument.assigns(variable));
        let in_place: Vec<bool> =
            arguments.iter().map(|argument| matches!(argument.op, Op::Read(variable) if is_steady(variable))).collect();
        let mut steps = Vec::new();
        for (place, argument) in arguments.into_iter().enumerate() {
            let local = Local(place as u32);
            if in_place[place] && !self.frame.assigned.contains(&local) {
                self.frame.locals.insert(local, argument);
            } else {
                steps.push(self.bind(&Pattern::Local(local), argument));
            }
        }
        let body = self.translate(&function.body);
        self.frame = caller;
        steps.push(self.scope(exit, body, &function.result));
        if function.result == Type::Unit {
            steps.push(Node::unit());
        }
        self.block(steps)
    }
}
