//! The picture of a solution, move by move.

use super::rules::PuzzleSolution;
use crate::base::Fallible;
use crate::command::{Context, DrawOptions, Report};
use crate::language::value::Value;
use crate::picture::Picture;
use crate::picture::story::{MAX_PANELS, Panel, View, story};

pub fn solution(context: &mut Context, result: &Value, _: &DrawOptions) -> Fallible<Picture> {
    let solution: &PuzzleSolution = result.answer_of();
    let (mut interpreter, mut state) = (context.interpreter(), solution.start.clone());
    let mut panels = vec![Panel { caption: "The start".to_owned(), view: View::Text(interpreter.display(&state)?) }];
    let moves = solution.line.as_ref().map_or(&[][..], |line| &line.choices);
    for (number, &choice) in (1..).zip(moves).take(MAX_PANELS) {
        let made = interpreter.legal_moves(&state)?.swap_remove(choice);
        state = made.result.as_model().clone();
        panels.push(Panel {
            caption: format!("{number}. {}", made.name),
            view: View::Text(interpreter.display(&state)?),
        });
    }
    let title = format!("{}: {}", solution.start.title(), solution.headline());
    Ok(story(title, panels, moves.len(), Vec::new()))
}
