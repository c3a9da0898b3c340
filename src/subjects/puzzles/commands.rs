//! `prove`, `solve` and `census` for puzzles.

use super::rules::{DEFAULT_STATES, PuzzleCensus, PuzzleProof, PuzzleSolution};
use crate::base::{Diagnostic, Fallible};
use crate::command::potential::{LIMIT, MODEL, PROVING, limit, model, potential_type};
use crate::command::{Command, Context, Invocation, Report};
use crate::language::ir::RuleName;
use crate::language::library::{Call, Signature};
use crate::language::value::{ModelKind, Type, Value};

const FROM: usize = 2;

pub const COMMANDS: &[Command] = &[
    Command {
        signature: Signature {
            name: "prove",
            parameters: &["potential", "limit?", "from?"],
            subject: "a potential on a puzzle",
            accepts: |ty| ty.is_model(&[ModelKind::PuzzlePotential]),
            typing: proof_type,
            doc: "Checks a potential's claim for every move from every state that the puzzle can reach, from its start \
                  or from the list of states `from`. `limit` is the most states. It gives `verdict`, `start`, \
                  `counterexample` and `method`.",
            example: "puzzle halving {\n  state n = 100\n  move halve when n > 0 => n //= 2\n  goal: n == 0\n}\n\
                      potential size on halving {\n  value: n\n  claim: Falls\n}\nassert prove(size).verdict == Holds",
        },
        advice: PROVING,
        run: prove,
    },
    Command {
        signature: Signature {
            name: "solve",
            parameters: &["puzzle", "limit?"],
            subject: "a puzzle",
            accepts: is_puzzle,
            typing: solution_type,
            doc: "Finds a shortest solution of a puzzle, or proves that there is none. `limit` is the most states. It \
                  gives `solvable`, `line` and `states`.",
            example: "puzzle reach {\n  state n = 1\n  move double => n *= 2\n  move add => n += 3\n  goal: n == 26\n}\n\
                      assert len(solve(reach).line) == 5",
        },
        advice: PROVING,
        run: |context, call| PuzzleSolution::new(&context.compiler(), model(call), states(call)?).map(Value::answer),
    },
    Command {
        signature: Signature {
            name: "census",
            parameters: &["puzzle", "limit?"],
            subject: "a puzzle",
            accepts: is_puzzle,
            typing: |call| call.expect(LIMIT, &Type::Int).map(|()| PuzzleCensus::ty(&())),
            doc: "Counts a puzzle's reachable `states`, its `goals` and, if it has no cycles, its `solutions`: the lines \
                  from the start to a goal. `limit` is the most states.",
            example: "puzzle stairs {\n  state n = 0\n  move climb(k in 1..2) when n + k <= 10 => n += k\n  \
                      goal: n == 10\n}\nassert census(stairs).solutions == 89",
        },
        advice: PROVING,
        run: |context, call| PuzzleCensus::new(&context.compiler(), model(call), states(call)?).map(Value::answer),
    },
];

pub fn is_puzzle(ty: &Type) -> bool {
    ty.is_model(&[ModelKind::Puzzle])
}

fn states(call: &Invocation) -> Fallible<u64> {
    Ok(limit(call)?.unwrap_or(DEFAULT_STATES))
}

fn solution_type(call: &mut Call) -> Fallible<Type> {
    if let Some(puzzle) = call.model(MODEL).filter(|puzzle| puzzle.clause(RuleName::Goal).is_none()) {
        return Err(Diagnostic::program(format!("`{}` has no goal to solve for", puzzle.ty.name))
            .at(call.span(MODEL))
            .label(puzzle.span, "declared here")
            .help("add a line such as `goal: n == 0`"));
    }
    call.expect(LIMIT, &Type::Int).map(|()| PuzzleSolution::ty(&()))
}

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
    PuzzleProof::new(&context.compiler(), model(call), &starts, states(call)?).map(Value::answer)
}
