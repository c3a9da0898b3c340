//! Peg boards, and potentials on them.

pub mod pictures;
pub mod play;
pub mod results;
pub mod rules;

use std::sync::Arc;

use crate::command::potential::{LIMIT, PROVING, limit, model, potential_type, proof_type};
use crate::command::{Command, Context, Handler, Subject};
use crate::language::ir::RuleName;
use crate::language::library::Signature;
use crate::language::value::{ModelKind, ModelValue, Type, Value};
use crate::subjects::pegs::rules::{self as pegs, PegProof, PegSolution, Reader};

pub static SUBJECT: Subject = Subject {
    commands: COMMANDS,
    searches: Vec::new,
    results: &[],
    draw: &[
        Handler {
            accepts: |ty| ty.is_model(&[ModelKind::Pegs, ModelKind::PegPotential]),
            run: |context, board, options| pictures::model(context, board.as_model(), options),
        },
        Handler {
            accepts: |ty| ty.is_answer("proof"),
            run: |context, proof, options| match proof.as_answer() {
                Some(proof) => pictures::proof(context, proof, options),
                None => Err(crate::base::Diagnostic::runtime("a proof about a puzzle has no picture")
                    .help("draw `solve(puzzle)` instead")),
            },
        },
        Handler {
            accepts: |ty| ty.is_answer("peg solution"),
            run: |context, result, _| pictures::peg_solution(context, result.answer_of()),
        },
    ],
    play: &[Handler { accepts: |ty| ty.is_model(&[ModelKind::Pegs]), run: play::play }],
    reachable: &[],
};

const COMMANDS: &[Command] = &[
    Command {
        signature: Signature {
            name: "prove",
            parameters: &["model", "limit?"],
            subject: "a peg board or a potential on one",
            accepts: |ty| ty.is_model(&[ModelKind::Pegs, ModelKind::PegPotential]),
            typing: |call| potential_type(call, RuleName::Weight).map(|_| proof_type(Type::Exact)),
            doc: "Checks a potential on a peg board exactly, for every move on the whole board, or looks for one that \
                  rules the board's goal out. `limit` is the most cases. It gives `verdict`, `start`, `counterexample` \
                  and `method`, and its report is the proof.",
            example: "pegs soldiers {\n  start(x, y): y <= 0\n  \
                      move jump(d in ORTHOGONAL) => rewrite([(0, 0), d], [2 * d])\n  fill: [(0, 5)]\n}\nprove(soldiers)",
        },
        advice: PROVING,
        run: |context, call| PegProof::new(context.peg_reader(model(call)), limit(call)?).map(Value::answer),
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
        advice: PROVING,
        run: |context, call| {
            let states = limit(call)?.unwrap_or(pegs::DEFAULT_STATES);
            PegSolution::new(context.peg_reader(model(call)), states).map(Value::answer)
        },
    },
];

impl<'a> Context<'a> {
    /// Reads a peg board, or a potential on one, into the proof engine's terms.
    pub fn peg_reader(&self, model: &'a Arc<ModelValue>) -> Reader<'a> {
        Reader::new(self.program, self.limits, self.sources, model)
    }
}
