//! Every state that the moves of a puzzle or a problem can reach.

use super::Context;
use crate::base::{Diagnostic, Fallible, Fault, Limits};
use crate::compile::kernel::{Compiler, Kernel, Subject};
use crate::engine::games::{self as adversarial, StateSet};
use crate::language::interpreter::Interpreter;
use crate::language::ir::{Builder, Expr};
use crate::language::value::Value;

/// About what one state costs as a value.
pub const BYTES_PER_STATE: usize = 128;

pub fn decode_all(states: &StateSet, limits: &Limits, decode: impl Fn(&[u64]) -> Value) -> Fallible<Vec<Value>> {
    limits.reserve(states.len(), BYTES_PER_STATE)?;
    (0..states.len()).map(|number| limits.check().map(|()| decode(states.get(number)))).collect()
}

/// The states that a puzzle's or a problem's moves reach, nearest first.
pub fn by_moves(context: &mut Context, start: &Value) -> Fallible<Vec<Value>> {
    let (start, compiler) = (start.as_model(), &context.compiler());
    let model = compiler.program.model(start.ty.id);
    let limits = &compiler.limits;
    if let Some(place) = start.state.iter().position(|value| matches!(value, Value::Unit)) {
        let name = &model.state[place].name;
        return Err(Diagnostic::runtime(format!("`{name}` has no value to start from"))
            .help(format!("give it one with `at({}, {name}: ...)`", start.title())));
    }
    let kernel = compiler.build("reachable", Subject::States(std::slice::from_ref(start)), || {
        let mut entry = Builder::new(&compiler.program, []);
        let body = entry.for_each_move(
            model,
            |_| true,
            |entry, site| {
                Expr::tentative(Expr::when(entry.call(site.line.apply, site.arguments()), Expr::emit_state()))
            },
        );
        vec![entry.finish("children", body)]
    })?;
    let mut runner = kernel.runner(limits);
    let (mut states, mut parents, mut children) = (StateSet::default(), vec![0], Vec::new());
    states.insert(&kernel.encode_state(start, limits)?);
    let mut next = 0;
    while next < states.len() {
        limits.check()?;
        limits.progress(|| (format!("{} states found", states.len()), None));
        children.clear();
        if let Err(fault) = runner.call(0, states.get(next), &[], &mut children) {
            return Err(blame(fault, next, &parents, &states, &kernel, compiler));
        }
        let mut rest = &children[..];
        while !rest.is_empty() {
            if states.len() == StateSet::CAPACITY {
                return Err(Diagnostic::limit(format!("there are more than {} states", StateSet::CAPACITY)));
            }
            parents.extend(states.insert(kernel.take_state(&mut rest)).1.then_some(next as u32));
        }
        next += 1;
    }
    decode_all(&states, limits, |state| kernel.decode_state(state).into())
}

/// Adds to `fault` the state in which it arose, and a shortest line to that state.
#[cold]
fn blame(
    fault: Fault,
    number: usize,
    parents: &[u32],
    states: &StateSet,
    kernel: &Kernel,
    compiler: &Compiler,
) -> Fault {
    let mut interpreter = Interpreter::new(&compiler.program, &compiler.limits);
    let state = |number: usize| kernel.decode_state(states.get(number));
    let mut path: Vec<usize> =
        std::iter::successors(Some(number), |&node| (node != 0).then(|| parents[node] as usize)).collect();
    path.reverse();
    let names = path.windows(2).map(|step| {
        let moves = interpreter.legal_moves(&state(step[0])).ok()?;
        Some(moves.into_iter().find(|legal| legal.result.as_model().state == state(step[1]).state)?.name)
    });
    let names: Option<Vec<String>> = names.collect();
    match (interpreter.display(&state(number)), names) {
        (Ok(text), Some(names)) => adversarial::circumstances(fault, &text, &names),
        _ => fault,
    }
}
