//! `prove`, `solve` and `census` for puzzles.

use super::rules::{DEFAULT_STATES, PuzzleCensus, PuzzleSolution};
use crate::base::{Diagnostic, Fallible};
use crate::command::potential::{LIMIT, MODEL, PROVING, limit, model};
use crate::command::{Command, Invocation, Report};
use crate::language::ir::RuleName;
use crate::language::library::{Call, Signature};
use crate::language::value::{ModelKind, Type, Value};

pub const COMMANDS: &[Command] = &[
    super::potential::PROVE,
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

pub fn states(call: &Invocation) -> Fallible<u64> {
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
