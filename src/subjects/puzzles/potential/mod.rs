//! `prove` for a potential on a puzzle.

mod counterexample;
mod induction;
mod proof;
mod report;
mod visit;

use std::collections::BTreeMap;

use super::commands::states;
use crate::analysis::parameters_read;
use crate::base::{Diagnostic, Fallible, Fault, Limits};
use crate::command::potential::{MODEL, PROVING, Terms, base_of, model, potential_type, short_title};
use crate::command::{Command, Context, Invocation, Report};
use crate::compile::kernel::Compiler;
use crate::language::ir::{Model, Program, Rule, RuleName};
use crate::language::library::{Call, Signature};
use crate::language::value::{Arguments, ModelKind, ModelValue, Type, Value};
use proof::PuzzleProof;

const FROM: usize = 2;

pub const PROVE: Command = Command {
    signature: Signature {
        name: "prove",
        parameters: &["potential", "limit?", "from?"],
        subject: "a potential on a puzzle",
        accepts: |ty| ty.is_model(&[ModelKind::PuzzlePotential]),
        typing: proof_type,
        doc: "Checks a potential's claim for every move from every state that the puzzle can reach, from its start \
              or from the list of states `from`. Linear rules are decided for all integers at once, and others by \
              visiting at most `limit` states. It gives `verdict`, `start`, `counterexample` and `method`.",
        example: "puzzle halving {\n  state n = 100\n  move halve when n > 0 => n //= 2\n  goal: n == 0\n}\n\
                  potential size on halving {\n  value: n\n  claim: Falls\n}\nassert prove(size).verdict == Holds",
    },
    advice: PROVING,
    run: prove,
};

fn proof_type(call: &mut Call) -> Fallible<Type> {
    let base =
        call.model(MODEL).and_then(|model| model.base).map(|base| Type::Model(call.program.model(base).ty.clone()));
    let is_state = |state: Type| state == Type::Never || state == call.ty(MODEL) || Some(&state) == base.as_ref();
    if call.is_given(FROM) && !call.ty(FROM).element().is_some_and(is_state) {
        let puzzle = base.map_or("its puzzle".to_owned(), |base| format!("the {base}"));
        return Err(call.mismatch(FROM, &format!("a list of states of {puzzle}")));
    }
    potential_type(call, RuleName::Value).map(|ty| PuzzleProof::ty(&ty))
}

fn prove(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    let starts = match call.optional(FROM) {
        Some(from) => from.stored(context.limits)?,
        None => vec![call.required(MODEL).clone()],
    };
    if starts.is_empty() {
        return Err(Diagnostic::runtime("`from` is empty, so there is nothing to prove"));
    }
    PuzzleProof::new(&context.compiler(), context.sources, model(call), &starts, states(call)?).map(Value::answer)
}

/// A potential's claim, with some starts that follow the same rules.
struct Claimed<'a> {
    compiler: &'a Compiler,
    starts: &'a [ModelValue],
    terms: Terms,
}

impl Claimed<'_> {
    fn rules(&self) -> &Model {
        self.compiler.program.model(self.starts[0].ty.id)
    }

    fn measure(&self) -> &Rule {
        self.rules().clause(RuleName::Value).expect("the checker demands a value")
    }
}

/// Whether a number was too large for an Int or a list for memory, while the program as a whole may go on.
fn is_too_large(fault: &Fault, limits: &Limits) -> bool {
    fault.is_overflow || fault.is_stop() && limits.check().is_ok()
}

fn shared_title(program: &Program, starts: &[Value]) -> String {
    let first = base_of(program, starts[0].as_model());
    let is_shared = starts.iter().all(|start| start.as_model().arguments.values.starts_with(&first.arguments.values));
    if is_shared { short_title(&first) } else { first.ty.name.clone() }
}

/// The starts as states of the potential, with those that follow the same rules together. Each keeps its own arguments,
/// but one that only sets the first state makes no difference to the rules.
fn group_by_rules(program: &Program, potential: &ModelValue, starts: &[Value]) -> Vec<Vec<ModelValue>> {
    let model = program.model(potential.ty.id);
    let is_read = parameters_read(program, model);
    let (mut groups, mut places) = (Vec::<Vec<ModelValue>>::new(), BTreeMap::new());
    for start in starts.iter().map(Value::as_model) {
        let mut values = potential.arguments.values.clone();
        for (place, value) in start.arguments.values.iter().enumerate().filter(|(place, _)| is_read[*place]) {
            values[place] = value.clone();
        }
        let place = *places.entry(values.clone()).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        let shared = groups[place].first().map(|first| first.arguments.clone());
        let arguments = shared.unwrap_or_else(|| Arguments::new(values, model.derived.len()));
        groups[place].push(ModelValue { ty: potential.ty.clone(), arguments, state: start.state.clone() });
    }
    groups
}
