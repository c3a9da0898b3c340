//! Once for each state: a costly expression that depends on nothing but the state, and that would be evaluated more
//! than once in it, becomes a `let`.
//!
//! ```text
//! move step(p in mine) when not any(can_jump(q) for q in mine)       let a = any(can_jump(q) for q in mine)
//! terminal: connects(Red) or connects(Blue)                     →    let b = connects(Red)
//! utility: if connects(Red) { 1 } else { -1 }                        ... when not a ... b or connects(Blue) ... if b
//! ```
//!
//! A `let` is computed where it is first read and forgotten when what it reads is assigned to, so the same things are
//! evaluated in the same states, and fail there. The interpreter, which describes failures, keeps the written rules.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::specialise::{MAX_NESTED_LETS_IN_ROUTINE, Rules};
use crate::analysis::{Effect, Reach, Sought, Summaries, is_self_contained};
use crate::base::{Pass, with_stack};
use crate::language::ir::{BinaryOp, Builder, Derived, Expr, ExprKind, Function, FunctionId, Model, Program, UnaryOp};
use crate::language::value::{Type, Value};

/// A call of fewer expressions than this, without a loop, costs about as much as remembering it.
const SMALLEST_SHARED_CALL: usize = 60;
/// Each `let` costs a little at every branch, so a model with more gets no others.
const MAX_LETS: usize = 64;
/// The most levels of an argument, and of functions that are searched for a loop.
const MAX_DEPTH: usize = 4;

/// What is equal for expressions that are sure to have equal values in one state.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Constant(Type, Value),
    Global(usize),
    Parameter(usize),
    State(usize),
    Derived(usize),
    Unary(UnaryOp, Box<Key>),
    Binary(BinaryOp, Box<[Key; 2]>),
    Call(FunctionId, Vec<Key>),
    /// A comprehension equals only itself: the one with this number in this function.
    Fold(FunctionId, usize),
}

impl Key {
    fn of(expr: &Expr, depth: usize) -> Option<Key> {
        let of = |operand| Key::of(operand, depth.checked_sub(1)?);
        Some(match &expr.kind {
            ExprKind::Constant(value) => Key::Constant(expr.ty.clone(), value.clone()),
            ExprKind::Global(global) => Key::Global(Arc::as_ptr(global).addr()),
            ExprKind::Parameter(place) => Key::Parameter(*place),
            ExprKind::State(place) => Key::State(*place),
            ExprKind::Derived(place) => Key::Derived(*place),
            ExprKind::Unary(op, operand) => Key::Unary(*op, of(operand)?.into()),
            ExprKind::Binary(op, left, right) => Key::Binary(*op, [of(left)?, of(right)?].into()),
            ExprKind::Call(function, arguments) => {
                Key::Call(*function, arguments.iter().map(of).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}

/// Takes an expression that could be a `let`, and whether a loop or a parameter may bring evaluation back to it.
type Visit<'v> = &'v mut dyn FnMut(Key, &mut Expr, bool);

struct Finder<'a> {
    rules: Rules<'a>,
    summaries: Summaries<'a>,
    state_reads: Reach<'a>,
    /// The function in hand, and the comprehensions taken from it so far.
    function: FunctionId,
    folds: usize,
}

/// The program and the model, with the rules that these entry points reach rewritten, unless there is nothing to share.
pub fn share(rules: Rules, entries: &[Function]) -> Option<(Program, Model)> {
    let Rules { program, model, passes, .. } = rules;
    // A potential has the functions of the model that it is on, but more `let`s.
    if !passes.is_on(Pass::SharedRules) || rules.instance.is_none() || model.base.is_some() {
        return None;
    }
    let varying: Vec<usize> = (0..model.derived.len()).filter(|place| model.derived[*place].reads_state).collect();
    let functions = reached_rules(rules, entries);
    let mut finder = Finder {
        rules,
        summaries: Summaries::new(program, model, &varying),
        state_reads: Reach::new(program, model, Sought::State),
        function: *functions.first()?,
        folds: 0,
    };
    let nested_lets = functions.iter().map(|function| finder.summaries.of(*function).nested_lets).max()?;
    let room = MAX_NESTED_LETS_IN_ROUTINE.saturating_sub(nested_lets).min(MAX_LETS.saturating_sub(varying.len()));

    let (mut seen, mut places, mut lets) = (FxHashSet::default(), FxHashMap::default(), Vec::new());
    for &id in &functions {
        finder.visit_function(id, &mut |key, expr, is_repeated| {
            let is_wanted = !seen.insert(key.clone()) || is_repeated;
            if is_wanted && lets.len() < room && !places.contains_key(&key) {
                passes.found_at(Pass::SharedRules, expr.span, "is computed once for each state");
                places.insert(key, model.derived.len() + lets.len());
                lets.push(Function { parameters: 0, result: expr.ty.clone(), ..with_body(program, id, expr.clone()) });
            }
        });
    }
    if lets.is_empty() {
        return None;
    }

    let (mut rewritten, mut model) = (program.clone(), model.clone());
    for &id in &functions {
        let mut is_changed = false;
        let body = finder.visit_function(id, &mut |key, expr, _| {
            if let Some(place) = places.get(&key) {
                expr.kind = ExprKind::Derived(*place);
                is_changed = true;
            }
        });
        if is_changed {
            rewritten.functions[id.0 as usize] = Some(with_body(program, id, body).into());
        }
    }
    for function in lets {
        model.derived.push(Derived { function: FunctionId(rewritten.functions.len() as u32), reads_state: true });
        rewritten.functions.push(Some(function.into()));
    }
    // A constant may be read from another model of this kind. That runs the program's own model, which other passes
    // have left as it was written, but whose functions now read the new `let`s.
    let mut written = Model::clone(program.model(model.ty.id));
    written.derived.extend_from_slice(&model.derived[written.derived.len()..]);
    rewritten.models[model.ty.id.0 as usize] = Some(written.into());
    Some((rewritten, model))
}

fn with_body(program: &Program, id: FunctionId, body: Expr) -> Function {
    let Function { name, span, parameters, locals, result, .. } = program.function(id);
    let built = Builder::new(program, locals.iter().cloned()).finish(name, body);
    Function { span: *span, parameters: *parameters, result: result.clone(), ..built }
}

/// The functions that the entry points may run, but for those that make moves on their behalf: these call a rule in
/// several places because they call it in several states.
fn reached_rules(Rules { program, model, .. }: Rules, entries: &[Function]) -> Vec<FunctionId> {
    let (mut reached, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending: Vec<&Expr> = entries.iter().map(|entry| &entry.body).collect();
    while let Some(expr) = pending.pop() {
        let called = match Effect::of(expr) {
            Effect::Enters(_) => continue,
            Effect::Calls(function) => Some(function),
            Effect::ReadsLet(place) => Some(&model.derived[place]).filter(|it| it.reads_state).map(|it| it.function),
            _ => None,
        };
        // The interpreter runs a `memo fn`, and whatever that calls, and its table outlives these rules.
        if called.is_some_and(|id| program.function(id).memo.is_some()) {
            return Vec::new();
        }
        expr.for_each_operand(|operand| pending.push(operand));
        if let Some(id) = called.filter(|id| seen.insert(*id)) {
            let body = &program.function(id).body;
            pending.push(body);
            if !body.contains(&mut |inner| matches!(Effect::of(inner), Effect::Impure(_))) {
                reached.push(id);
            }
        }
    }
    reached.sort_unstable();
    reached
}

impl Finder<'_> {
    /// Gives the function's body as the visits leave it.
    fn visit_function(&mut self, id: FunctionId, visit: Visit) -> Expr {
        let function = self.rules.program.function(id);
        let mut body = function.body.clone();
        (self.function, self.folds) = (id, 0);
        // A `let` taken from a recursive function might read itself.
        if !self.summaries.of(id).is_recursive {
            self.visit(&mut body, function.parameters > 0, visit);
        }
        body
    }

    fn visit(&mut self, expr: &mut Expr, is_repeated: bool, visit: Visit) {
        if let Some(key) = self.key_of(expr, is_repeated) {
            return visit(key, expr, is_repeated);
        }
        let is_loop = match Effect::of(expr) {
            Effect::Enters(_) => return,
            effect => matches!(effect, Effect::Loops(..) | Effect::Folds(_)),
        };
        // What a loop runs through comes first, and is evaluated once.
        let mut is_operand_repeated = is_repeated || matches!(expr.kind, ExprKind::While(..));
        expr.for_each_operand_mut(|operand| {
            with_stack(|| self.visit(operand, is_operand_repeated, visit));
            is_operand_repeated |= is_loop;
        });
    }

    /// The key of an expression that is worth sharing.
    fn key_of(&mut self, expr: &Expr, is_repeated: bool) -> Option<Key> {
        let key = match &expr.kind {
            _ if matches!(expr.ty, Type::Unit | Type::Never) => return None,
            ExprKind::Call(function, _) if self.is_costly(*function) => Key::of(expr, MAX_DEPTH)?,
            ExprKind::Fold(_) if is_repeated && is_self_contained(expr) => Key::Fold(self.function, self.folds),
            _ => return None,
        };
        self.folds += 1;
        (self.state_reads.is_in(expr) && self.summaries.written_by(expr).is_empty()).then_some(key)
    }

    fn is_costly(&mut self, function: FunctionId) -> bool {
        let size = self.summaries.size_of(function, MAX_DEPTH, SMALLEST_SHARED_CALL);
        size >= SMALLEST_SHARED_CALL || has_loop(self.rules.program, function, MAX_DEPTH)
    }
}

fn has_loop(program: &Program, function: FunctionId, depth: usize) -> bool {
    program.function(function).body.contains(&mut |inner| match Effect::of(inner) {
        Effect::Calls(callee) => depth == 0 || has_loop(program, callee, depth - 1),
        effect => matches!(effect, Effect::Loops(..) | Effect::Folds(_)),
    })
}
