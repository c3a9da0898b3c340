//! Every state that the moves of a game, a puzzle or a problem can reach.

use crate::diagnostic::{Diagnostic, Fallible, Fault};
use crate::engine::adversarial::{self, StateSet};
use crate::interpreter::Interpreter;
use crate::ir::{Builder, Expr, Model};
use crate::kernel::{Compiler, Kernel, Subject};
use crate::limits::Limits;
use crate::models::game::Rules;
use crate::value::{ModelKind, ModelValue, Value};

/// About what one state costs as a value.
const BYTES_PER_STATE: usize = 128;

/// The states, nearest first. `start` is a tree, or a model with states.
pub fn reachable(start: &Value, compiler: &Compiler) -> Fallible<Vec<Value>> {
    let limits = &compiler.limits;
    match start {
        Value::Model(model) if model.ty.kind != ModelKind::Game => {
            let rules = compiler.program.model(model.ty.id);
            if model.ty.kind == ModelKind::Problem && rules.moves.is_empty() {
                return whole_domain(model, rules, compiler);
            }
            by_moves(model, rules, compiler)
        }
        _ => {
            let rules = Rules::new(start, compiler)?;
            let states = adversarial::reachable(&mut *rules.game(limits), &rules.root, limits)?;
            decode_all(&states, limits, |state| rules.decode(state))
        }
    }
}

fn decode_all(states: &StateSet, limits: &Limits, decode: impl Fn(&[u64]) -> Value) -> Fallible<Vec<Value>> {
    limits.reserve(states.len(), BYTES_PER_STATE)?;
    (0..states.len()).map(|number| limits.check().map(|()| decode(states.get(number)))).collect()
}

fn by_moves(start: &ModelValue, model: &Model, compiler: &Compiler) -> Fallible<Vec<Value>> {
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

/// A domain's usual neighbours lead everywhere in it.
fn whole_domain(start: &ModelValue, model: &Model, compiler: &Compiler) -> Fallible<Vec<Value>> {
    let limits = &compiler.limits;
    let mut states = vec![Vec::new()];
    for variable in &model.state {
        let domain = variable.domain.expect("a problem's variables have domains");
        let values =
            Interpreter::new(&compiler.program, limits).call(domain, Vec::new(), Some(start))?.stored(limits)?;
        limits.reserve(states.len().saturating_mul(values.len()), BYTES_PER_STATE)?;
        let extended = states
            .iter()
            .flat_map(|earlier| values.iter().map(move |value| [earlier, std::slice::from_ref(value)].concat()));
        states = extended.map(|state| limits.check().map(|()| state)).collect::<Fallible<_>>()?;
    }
    Ok(states.into_iter().map(|state| start.with_state(state).into()).collect())
}
