//! `reachable`, for every kind of model that has states.

use super::handler;
use crate::base::Advice;
use crate::command::Command;
use crate::language::library::Signature;
use crate::language::value::{Type, Value};

pub const COMMAND: Command = Command {
    signature: Signature {
        name: "reachable",
        parameters: &["model"],
        subject: "a game, a tree, a puzzle or a problem",
        accepts: |ty| handler(|subject| subject.reachable, ty).is_some(),
        typing: |call| Ok(Type::list(call.ty(0))),
        doc: "Every state that moves can reach, each once and the nearest first, as the model in that state.",
        example: "puzzle walk {\n  state x = 0\n  move step(d in 1..2) when x + d <= 4 => x += d\n  goal: x == 4\n}\n\
                  assert [s.x for s in reachable(walk)] == [0, 1, 2, 3, 4]",
    },
    advice: Advice::for_both("this visits every state that it lists: try a smaller case"),
    run: |context, call| {
        let reachable = handler(|subject| subject.reachable, call.subject).expect("the checker accepted this model");
        reachable(context, call.required(0)).map(Value::list)
    },
};
