//! `reachable`, for every kind of model that has states.

use super::Command;
use crate::library::Signature;
use crate::models::reachable::reachable;
use crate::value::{ModelKind, Type, Value};

pub const COMMANDS: &[Command] = &[Command {
    signature: Signature {
        name: "reachable",
        parameters: &["model"],
        subject: "a game, a tree, a puzzle or a problem",
        accepts: |ty| {
            matches!(ty, Type::Tree(_)) || ty.is_model(&[ModelKind::Game, ModelKind::Puzzle, ModelKind::Problem])
        },
        typing: |call| Ok(Type::list(call.ty(0))),
        doc: "Every state that moves can reach, each once and the nearest first, as the model in that state.",
        example: "puzzle walk {\n  state x = 0\n  move step(d in 1..2) when x + d <= 4 => x += d\n  goal: x == 4\n}\n\
                  [s.x for s in reachable(walk)]",
    },
    run: |context, call| reachable(call.required(0), &context.compiler()).map(Value::list),
}];
