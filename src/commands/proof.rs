//! The commands on puzzles, peg boards and potentials.

use std::sync::Arc;

use super::{Command, Context, Invocation};
use crate::diagnostic::{Diagnostic, Fallible};
use crate::library::{Call, Signature};
use crate::models::pegs::{self, PegProof, PegSolution, Reader};
use crate::models::potential::require_exact;
use crate::models::puzzle::{self, PuzzleCensus, PuzzleProof, PuzzleSolution};
use crate::report::proof::proof_type;
use crate::value::{ModelKind, ModelValue, Type, Value};

const MODEL: usize = 0;
const LIMIT: usize = 1;
const FROM: usize = 2;

pub const COMMANDS: &[Command] = &[
    Command {
        signature: Signature {
            name: "prove",
            parameters: &["model", "limit?"],
            subject: "a peg board or a potential on one",
            accepts: |ty| ty.is_model(&[ModelKind::Pegs, ModelKind::PegPotential]),
            typing: |call| potential_type(call, "weight").map(|_| proof_type(Type::Exact)),
            doc: "Checks a potential on a peg board exactly, for every move on the whole board, or looks for one that \
                  rules the board's goal out. `limit` is the most cases. It gives `verdict`, `start`, `counterexample` \
                  and `method`, and its report is the proof.",
            example: "pegs soldiers {\n  start(x, y): y <= 0\n  \
                      move jump(d in ORTHOGONAL) => rewrite([(0, 0), d], [2 * d])\n  fill: [(0, 5)]\n}\nprove(soldiers)",
        },
        run: |context, call| PegProof::new(context.peg_reader(model(call)), limit(call)?).map(Value::answer),
    },
    Command {
        signature: Signature {
            name: "prove",
            parameters: &["potential", "limit?", "from?"],
            subject: "a potential on a puzzle",
            accepts: |ty| ty.is_model(&[ModelKind::PuzzlePotential]),
            typing: puzzle_proof_type,
            doc: "Checks a potential's claim for every move from every state that the puzzle can reach, from its start \
                  or from the list of states `from`. `limit` is the most states. It gives `verdict`, `start`, \
                  `counterexample` and `method`.",
            example: "puzzle halving {\n  state n = 100\n  move halve when n > 0 => n //= 2\n  goal: n == 0\n}\n\
                      potential size on halving {\n  value: n\n  claim: Falls\n}\nprove(size)",
        },
        run: prove_puzzle,
    },
    Command {
        signature: Signature {
            name: "solve",
            parameters: &["board", "limit?"],
            subject: "a peg board",
            accepts: |ty| ty.is_model(&[ModelKind::Pegs]),
            typing: |call| call.expect(LIMIT, &Type::Int).map(|()| PegSolution::ty()),
            doc: "Finds a play that meets a peg board's goal, or proves that there is none. `limit` is the most states. \
                  It gives `solvable`, `line` and, from an infinite start, `army`: the fewest pegs that do it.",
            example: "pegs soldiers {\n  start(x, y): y <= 0\n  \
                      move jump(d in ORTHOGONAL) => rewrite([(0, 0), d], [2 * d])\n  fill: [(0, 3)]\n}\nsolve(soldiers)",
        },
        run: |context, call| {
            let states = limit(call)?.unwrap_or(pegs::DEFAULT_STATES);
            PegSolution::new(context.peg_reader(model(call)), states).map(Value::answer)
        },
    },
    Command {
        signature: Signature {
            name: "solve",
            parameters: &["puzzle", "limit?"],
            subject: "a puzzle",
            accepts: |ty| ty.is_model(&[ModelKind::Puzzle]),
            typing: puzzle_solution_type,
            doc: "Finds a shortest solution of a puzzle, or proves that there is none. `limit` is the most states. It \
                  gives `solvable`, `line` and `states`.",
            example: "puzzle reach {\n  state n = 1\n  move double => n *= 2\n  move add => n += 3\n  goal: n == 26\n}\n\
                      solve(reach)",
        },
        run: |context, call| PuzzleSolution::new(&context.compiler(), model(call), states(call)?).map(Value::answer),
    },
    Command {
        signature: Signature {
            name: "census",
            parameters: &["puzzle", "limit?"],
            subject: "a puzzle",
            accepts: |ty| ty.is_model(&[ModelKind::Puzzle]),
            typing: |call| call.expect(LIMIT, &Type::Int).map(|()| PuzzleCensus::ty()),
            doc: "Counts a puzzle's reachable `states`, its `goals` and, if it has no cycles, its `solutions`: the lines \
                  from the start to a goal. `limit` is the most states.",
            example: "puzzle stairs {\n  state n = 0\n  move climb(k in 1..2) when n + k <= 10 => n += k\n  \
                      goal: n == 10\n}\ncensus(stairs)",
        },
        run: |context, call| PuzzleCensus::new(&context.compiler(), model(call), states(call)?).map(Value::answer),
    },
];

impl<'a> Context<'a> {
    /// Reads a peg board, or a potential on one, into the proof engine's terms.
    pub fn peg_reader(&self, model: &'a Arc<ModelValue>) -> Reader<'a> {
        Reader::new(self.program, self.limits, self.sources, model)
    }
}

fn model<'a>(call: &'a Invocation) -> &'a Arc<ModelValue> {
    call.required(MODEL).as_model()
}

fn limit(call: &Invocation) -> Fallible<Option<u64>> {
    match call.optional(LIMIT).map(Value::as_int) {
        Some(wrong @ ..=0) => Err(Diagnostic::runtime(format!("`limit` must be at least 1, but it is {wrong}"))),
        limit => Ok(limit.map(i64::unsigned_abs)),
    }
}

fn states(call: &Invocation) -> Fallible<u64> {
    Ok(limit(call)?.unwrap_or(puzzle::DEFAULT_STATES))
}

/// Checks `limit`, and gives the type of the model's `weight` or `value`, which must be exact.
fn potential_type(call: &mut Call, measure: &str) -> Fallible<Type> {
    call.expect(LIMIT, &Type::Int)?;
    let Some(rule) = call.model(MODEL).and_then(|model| model.clause(measure)) else { return Ok(Type::Exact) };
    require_exact(call.program, rule)?;
    Ok(if call.program.function(rule.function).result == Type::Int { Type::Int } else { Type::Exact })
}

fn puzzle_solution_type(call: &mut Call) -> Fallible<Type> {
    if let Some(puzzle) = call.model(MODEL).filter(|puzzle| puzzle.clause("goal").is_none()) {
        return Err(Diagnostic::program(format!("`{}` has no goal to solve for", puzzle.ty.name))
            .at(call.span(MODEL))
            .label(puzzle.span, "declared here")
            .help("add a line such as `goal: n == 0`"));
    }
    call.expect(LIMIT, &Type::Int).map(|()| PuzzleSolution::ty())
}

fn puzzle_proof_type(call: &mut Call) -> Fallible<Type> {
    let base =
        call.model(MODEL).and_then(|model| model.base).map(|base| Type::Model(call.program.model(base).ty.clone()));
    let is_state = |state: Type| state == Type::Never || state == call.ty(MODEL) || Some(&state) == base.as_ref();
    if call.is_given(FROM) && !call.ty(FROM).element().is_some_and(is_state) {
        let puzzle = base.map_or("its puzzle".to_owned(), |base| format!("the {base}"));
        return Err(call.mismatch(FROM, &format!("a list of states of {puzzle}")));
    }
    potential_type(call, "value").map(proof_type)
}

fn prove_puzzle(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    let starts = match call.optional(FROM) {
        Some(from) => from.stored(context.limits)?,
        None => Arc::new(vec![call.required(MODEL).clone()]),
    };
    if starts.is_empty() {
        return Err(Diagnostic::runtime("`from` is empty, so there is nothing to prove"));
    }
    PuzzleProof::new(&context.compiler(), model(call), &starts, states(call)?).map(Value::answer)
}
