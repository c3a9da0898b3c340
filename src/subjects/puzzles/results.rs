//! The results of `solve`, `census` and `prove` for a puzzle.

use num_traits::ToPrimitive;

use super::rules::{Counterexample, Line, PuzzleCensus, PuzzleProof, PuzzleSolution};
use crate::base::{Fallible, counted, grouped};
use crate::command::potential::{Proof, Terms, claim_text, short_title};
use crate::command::typeset::in_prose;
use crate::command::{Fields, Page, Report, absent};
use crate::engine::Claim;
use crate::language::value::{Type, Value, Verdict};
use crate::number::Exact;

fn write_line(page: &mut Page, line: &Line) {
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

fn number(number: &Exact) -> String {
    in_prose(number, &number.to_string())
}

fn terms_text(terms: &Terms) -> String {
    claim_text(terms.claim, terms.modulus, "value")
}

impl PuzzleProof {
    fn claim(&self) -> String {
        match &self.terms[..] {
            [only] => terms_text(only),
            _ => "every move keeps the claim of its own start".to_owned(),
        }
    }

    fn write_different_claims(&self, page: &mut Page) {
        const MOST_SHOWN: usize = 6;
        if self.terms.len() > 1 {
            let shown: Vec<String> = self.terms.iter().take(MOST_SHOWN).map(terms_text).collect();
            let more = if self.terms.len() > MOST_SHOWN { "; …" } else { "" };
            page.say(format!("the starts make {}: {}{more}", counted(self.terms.len(), "claim"), shown.join("; ")));
        }
    }

    fn write_holds(&self, page: &mut Page) {
        let from = if self.starts == 1 { "the start".to_owned() } else { counted(self.starts, "start") };
        let (moves, states) = (counted(self.moves.iter().sum::<u64>(), "move"), counted(self.states, "state"));
        page.say(format!("proved for all {moves} from the {states} that {} reaches from {from}", self.title));
        self.write_different_claims(page);
        let [least, greatest] = self.range.each_ref().map(number);
        if self.range[0] == self.range[1] {
            page.say(format!("the value is always {least}"));
        } else {
            let start =
                if self.starts == 1 { format!("starts at {} and ", number(&self.start)) } else { String::new() };
            let [lower, keep, raise] = self.moves.map(grouped);
            page.say(format!("the value {start}lies from {least} to {greatest}; moves that lower it: {lower}, keep it: {keep}, raise it: {raise}"));
        }
        if self.terms.iter().all(|terms| matches!(terms.claim, Claim::Falls | Claim::Rises)) {
            let steps = self.range[1].sub(&self.range[0]).ok().filter(|_| self.is_whole);
            let within = steps.map_or(String::new(), |steps| format!(", within {}", counted(steps, "move")));
            page.say(format!("so no state comes back, and every play ends{within}"));
        }
        match self.goals {
            Some(0) => page.say("none of these states is a goal"),
            Some(goals) => page.say(format!("{} can be reached", counted(goals, "goal"))),
            None => {}
        }
    }
}

impl Proof for PuzzleProof {
    fn verdict(&self) -> Verdict {
        match self.counterexample {
            Some(_) => Verdict::Invalid,
            None if self.is_cut_short => Verdict::Unknown,
            None => Verdict::Holds,
        }
    }

    fn start(&self) -> Fallible<Value> {
        Ok(self.start.to_i64().filter(|_| self.is_whole).map_or_else(|| self.start.clone().into(), Value::Int))
    }

    fn counterexample(&self) -> Fallible<Value> {
        let names = self.counterexample.as_ref().map(|found| Value::list(found.line.names.iter().cloned()));
        names.map_or_else(|| absent("counterexample", "no move was found that breaks the claim"), Ok)
    }

    fn method(&self) -> String {
        "every reachable state".to_owned()
    }
}

impl Report for PuzzleProof {
    const NAME: &str = Self::SHARED_NAME;
    type Types = Type;

    fn fields(fields: &mut Fields<Self>) {
        Self::shared_fields(fields);
    }

    fn headline(&self) -> String {
        match &self.counterexample {
            Some(Counterexample { line, terms, .. }) => {
                let last = line.names.last().map_or("", Value::as_str);
                format!("Invalid: {last} breaks the claim that {}", terms_text(terms))
            }
            None if self.is_cut_short => format!("Unknown: the limit of {} was reached", counted(self.limit, "state")),
            None => format!("Holds: {}", self.claim()),
        }
    }

    fn detail(&self) -> Vec<String> {
        let mut page = Page::default();
        match &self.counterexample {
            Some(Counterexample { line, values, .. }) => {
                let [before, after] = values.each_ref().map(number);
                let shortest = if self.is_cut_short { "" } else { "shortest " };
                let length = counted(line.names.len(), "move");
                page.say(format!(
                    "it takes the value from {before} to {after}, at the end of this {shortest}line of {length}:"
                ));
                write_line(&mut page, line);
            }
            None if self.is_cut_short => {
                page.say(format!("so far {}, which is not a proof. A larger `limit` looks further.", self.claim()));
            }
            None => self.write_holds(&mut page),
        }
        page.0
    }
}
