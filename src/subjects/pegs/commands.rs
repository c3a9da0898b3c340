//! `prove` and `solve` for peg boards.

use super::rules::{DEFAULT_STATES, PegProof, PegSolution, Reader};
use crate::command::potential::{LIMIT, PROVING, limit, model, potential_type};
use crate::command::{Command, Report};
use crate::language::ir::RuleName;
use crate::language::library::Signature;
use crate::language::value::{ModelKind, Type, Value};

pub const COMMANDS: &[Command] = &[
    Command {
        signature: Signature {
            name: "prove",
            parameters: &["model", "limit?"],
            subject: "a peg board or a potential on one",
            accepts: is_board_or_potential,
            typing: |call| potential_type(call, RuleName::Weight).map(|_| PegProof::ty(&Type::Exact)),
            doc: "Checks a potential on a peg board exactly, for every move on the whole board, or looks for one that \
                  rules the board's goal out. `limit` is the most cases. It gives `verdict`, `start`, `counterexample` \
                  and `method`, and its report is the proof.",
            example: "pegs soldiers {\n  start(x, y): y <= 0\n  \
                      move jump(d in ORTHOGONAL) => rewrite([(0, 0), d], [2 * d])\n  fill: [(0, 5)]\n}\n\
                      assert prove(soldiers).verdict == Impossible",
        },
        advice: PROVING,
        run: |context, call| PegProof::new(Reader::new(context, model(call)), limit(call)?).map(Value::answer),
    },
    Command {
        signature: Signature {
            name: "solve",
            parameters: &["board", "limit?"],
            subject: "a peg board",
            accepts: is_board,
            typing: |call| call.expect(LIMIT, &Type::Int).map(|()| PegSolution::ty(&())),
            doc: "Finds a play that meets a peg board's goal, or proves that there is none. `limit` is the most states. \
                  It gives `solvable`, `line` and, from an infinite start, `army`: the fewest pegs that do it.",
            example: "pegs soldiers {\n  start(x, y): y <= 0\n  \
                      move jump(d in ORTHOGONAL) => rewrite([(0, 0), d], [2 * d])\n  fill: [(0, 3)]\n}\n\
                      assert solve(soldiers).army == 8",
        },
        advice: PROVING,
        run: |context, call| {
            let states = limit(call)?.unwrap_or(DEFAULT_STATES);
            PegSolution::new(Reader::new(context, model(call)), states).map(Value::answer)
        },
    },
];

pub fn is_board(ty: &Type) -> bool {
    ty.is_model(&[ModelKind::Pegs])
}

pub fn is_board_or_potential(ty: &Type) -> bool {
    ty.is_model(&[ModelKind::Pegs, ModelKind::PegPotential])
}
