//! The results of `solve` and `census` for a puzzle.

use num_traits::ToPrimitive;

use super::rules::{Line, PuzzleCensus, PuzzleSolution};
use crate::base::{Fallible, counted, grouped};
use crate::command::potential::short_title;
use crate::command::{Fields, Page, Report, absent};
use crate::language::value::{Type, Value};

pub fn write_line(page: &mut Page, line: &Line) {
    page.state("from", &line.shown[0]);
    if !line.names.is_empty() {
        page.moves(line.names.iter().map(Value::as_str));
        page.state("to", &line.shown[1]);
    }
}

impl Report for PuzzleSolution {
    const NAME: &str = "puzzle solution";
    type Types = ();

    fn fields(fields: &mut Fields<Self>) {
        fields.add("solvable", "Whether a goal can be reached.", |it| Ok(it.line.is_some()));
        let line = |it: &Self| match &it.line {
            Some(line) => Ok(Value::list(line.names.iter().cloned())),
            None => absent("line", "the puzzle cannot be solved"),
        };
        fields.add_typed("line", "The moves of a shortest solution.", |()| Type::list(Type::String), line);
        fields.add("states", "How many states the search saw.", |it| Ok(it.states));
    }

    fn headline(&self) -> String {
        let length = self.line.as_ref().map(|line| counted(line.names.len(), "move"));
        length.map_or("not solvable".to_owned(), |length| format!("solvable in {length}"))
    }

    fn detail(&self) -> Vec<String> {
        let states = counted(self.states, "state");
        let Some(line) = &self.line else {
            return vec![format!(
                "  proved: no goal is among the {states} that {} can reach",
                short_title(&self.start)
            )];
        };
        let mut page = Page::default();
        page.say(format!("proved shortest, by a breadth-first search of {states}"));
        write_line(&mut page, line);
        page.0
    }
}

impl Report for PuzzleCensus {
    const NAME: &str = "puzzle census";
    type Types = ();

    fn fields(fields: &mut Fields<Self>) {
        fields.add("states", "How many states can be reached.", |it| Ok(it.states));
        fields.add("goals", "How many of them are goals.", |it| Ok(it.counts.goals));
        fields.add("solutions", "How many lines lead from the start to a goal.", |it| {
            let Some(count) = &it.counts.solutions else {
                return absent("solutions", "a state can come back, so lines can go round a cycle");
            };
            count.to_i64().map_or_else(|| absent("solutions", format!("{} does not fit in an Int", grouped(count))), Ok)
        });
    }

    fn headline(&self) -> String {
        let solutions = self.counts.solutions.as_ref().map(|count| format!(", {}", counted(count, "solution")));
        let goals = counted(self.counts.goals, "goal");
        format!("{}, {goals}{}", counted(self.states, "state"), solutions.unwrap_or_default())
    }

    fn detail(&self) -> Vec<String> {
        let cycles =
            if self.counts.solutions.is_some() { "and no cycles" } else { "with cycles, so solutions are not counted" };
        vec![format!("  counted exactly; {}, {cycles}", counted(self.counts.moves, "move"))]
    }
}
