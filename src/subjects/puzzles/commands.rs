//! `prove`, `solve` and `census` for puzzles.

use super::attempt::DEFAULT_STATES;
use super::searches::{self, Strategy};
use super::solve::{PuzzleSolution, Request};
use super::space::cost_type;
use super::walk::PuzzleCensus;
use crate::base::{Deadline, Diagnostic, Fallible};
use crate::command::potential::{LIMIT, MODEL, PROVING, limit, model};
use crate::command::{Command, Context, Invocation, Report};
use crate::language::ir::RuleName;
use crate::language::library::{Call, Signature};
use crate::language::value::{Family, ModelKind, TIME, Type, Value};

/// The places of the arguments of `solve`. Its limit may also stand where the search does.
const SEARCH: usize = 1;
const SOLVE_LIMIT: usize = 2;

pub const COMMANDS: &[Command] = &[
    super::potential::PROVE,
    super::invariants::PROVE,
    Command {
        signature: Signature {
            name: "solve",
            parameters: &["puzzle", "search?", "limit?"],
            subject: "a puzzle",
            accepts: is_puzzle,
            typing: solution_type,
            doc: "Finds a cheapest solution of a puzzle by the best method that it has, or proves that there is none. Or it \
                  runs a `search`, such as `astar`. `limit` is the most states. It gives `solvable`, `line` and `cost`.",
            example: "puzzle reach {\n  state n = 1\n  move double => n *= 2\n  move add => n += 3\n  goal: n == 26\n}\n\
                      assert len(solve(reach).line) == 5",
        },
        advice: PROVING,
        run: solve,
    },
    Command {
        signature: Signature {
            name: "census",
            parameters: &["puzzle", "limit?"],
            subject: "a puzzle",
            accepts: is_puzzle,
            typing: |call| call.expect(LIMIT, &Type::Int).map(|()| PuzzleCensus::ty(&())),
            doc: "Counts a puzzle's reachable `states`, its `goals`, its states at each of the `depths` and, if it has no \
                  cycles, its `solutions`: the lines from the start to a goal. `limit` is the most states.",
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

/// `purpose` is what the command would do with the goal.
pub fn require_goal(call: &Call, purpose: &str) -> Fallible<()> {
    if let Some(puzzle) = call.model(MODEL).filter(|puzzle| puzzle.clause(RuleName::Goal).is_none()) {
        return Err(Diagnostic::program(format!("`{}` has no goal to {purpose}", puzzle.ty.name))
            .at(call.span(MODEL))
            .label(puzzle.span, "declared here")
            .help("add a line such as `goal: n == 0`"));
    }
    Ok(())
}

fn solution_type(call: &mut Call) -> Fallible<Type> {
    require_goal(call, "solve for")?;
    if call.ty(SEARCH).is_number() && !call.is_given(SOLVE_LIMIT) {
        call.arguments.swap(SEARCH, SOLVE_LIMIT);
    }
    call.expect_search(SEARCH, Family::Puzzles)?;
    call.expect(SOLVE_LIMIT, &Type::Int)?;
    Ok(PuzzleSolution::ty(&call.model(MODEL).map_or(Type::Int, |puzzle| cost_type(call.program, puzzle))))
}

fn solve(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    let limit = call.optional(SOLVE_LIMIT).map(|limit| searches::LIMIT.admit(limit)).transpose()?;
    let mut request = Request { limit, ..Request::default() };
    if let Some(search) = call.optional(SEARCH).map(Value::as_search) {
        request = Request {
            strategy: Some(Strategy::of(search)?),
            limit: limit.into_iter().chain(search.get(searches::LIMIT)).min(),
            deadline: Deadline::after(search.get(TIME)),
            is_traced: search.get(searches::TRACE) == Some(true),
        };
    }
    let compiler = context.compiler();
    PuzzleSolution::new(context, &compiler, model(call), request).map(Value::answer)
}
