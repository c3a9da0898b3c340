//! The results of `solve`, `census` and `prove` for a puzzle.

use num_traits::ToPrimitive;

use crate::base::{Fallible, counted, grouped};
use crate::command::potential::{Terms, claim_text, short_title};
use crate::command::{Page, absent};
use crate::engine::Claim;
use crate::engine::puzzles::Ended;
use crate::language::value::{Answer, Type, VERDICT, Value};
use crate::subjects::pegs::results::notation::Notation;
use crate::subjects::puzzles::rules::{Counterexample, Line, PuzzleCensus, PuzzleProof, PuzzleSolution};

fn write_line(page: &mut Page, line: &Line) {
    page.state("from", &line.shown[0]);
    if !line.names.is_empty() {
        page.moves(line.names.iter().map(Value::as_str));
        page.state("to", &line.shown[1]);
    }
}

impl PuzzleSolution {
    pub fn ty() -> Type {
        let fields = [("solvable", Type::Bool), ("line", Type::list(Type::String)), ("states", Type::Int)];
        Type::answer("puzzle solution", fields)
    }
}

impl Answer for PuzzleSolution {
    fn field(&self, name: &str) -> Fallible<Value> {
        match (name, &self.line) {
            ("solvable", line) => Ok(Value::Bool(line.is_some())),
            ("states", _) => Ok(Value::count(self.states)),
            (_, Some(line)) => Ok(Value::List(line.names.clone())),
            (_, None) => absent(name, "the puzzle cannot be solved"),
        }
    }

    fn report(&self) -> String {
        let states = counted(self.states, "state");
        let Some(line) = &self.line else {
            return format!(
                "not solvable\n  proved: no goal is among the {states} that {} can reach",
                short_title(&self.start)
            );
        };
        let mut page = Page::new(format!("solvable in {}", counted(line.names.len(), "move")));
        page.say(format!("proved shortest, by a breadth-first search of {states}"));
        write_line(&mut page, line);
        page.finish()
    }
}

impl PuzzleCensus {
    pub fn ty() -> Type {
        Type::answer("puzzle census", ["states", "goals", "solutions"].map(|name| (name, Type::Int)))
    }
}

impl Answer for PuzzleCensus {
    fn field(&self, name: &str) -> Fallible<Value> {
        match (name, &self.counts.solutions) {
            ("states", _) => Ok(Value::count(self.states)),
            ("goals", _) => Ok(Value::count(self.counts.goals)),
            (_, None) => absent(name, "a state can come back, so lines can go round a cycle"),
            (_, Some(count)) => match count.to_i64() {
                Some(count) => Ok(Value::Int(count)),
                None => absent(name, format!("{} does not fit in an Int", grouped(count))),
            },
        }
    }

    fn report(&self) -> String {
        let (states, goals) = (counted(self.states, "state"), counted(self.counts.goals, "goal"));
        let moves = counted(self.counts.moves, "move");
        match &self.counts.solutions {
            Some(count) => {
                format!("{states}, {goals}, {}\n  counted exactly; {moves}, and no cycles", counted(count, "solution"))
            }
            None => format!("{states}, {goals}\n  counted exactly; {moves}, with cycles, so solutions are not counted"),
        }
    }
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

    fn write_holds(&self, page: &mut Page, notation: &Notation) {
        let from = if self.starts == 1 { "the start".to_owned() } else { counted(self.starts, "start") };
        let (moves, states) = (counted(self.moves.iter().sum::<u64>(), "move"), counted(self.states, "state"));
        page.say(format!("proved for all {moves} from the {states} that {} reaches from {from}", self.title));
        self.write_different_claims(page);
        let [least, greatest] = self.range.each_ref().map(|end| notation.number(end));
        if self.range[0] == self.range[1] {
            page.say(format!("the value is always {least}"));
        } else {
            let start = if self.starts == 1 {
                format!("starts at {} and ", notation.number(&self.start))
            } else {
                String::new()
            };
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

impl Answer for PuzzleProof {
    fn field(&self, name: &str) -> Fallible<Value> {
        match (name, &self.ended) {
            ("verdict", Ended::At(_)) => Ok(VERDICT.value("Invalid")),
            ("verdict", Ended::Everywhere) => Ok(VERDICT.value("Holds")),
            ("verdict", Ended::OverLimit) => Ok(VERDICT.value("Unknown")),
            ("start", _) => {
                Ok(self.start.to_i64().filter(|_| self.is_whole).map_or_else(|| self.start.clone().into(), Value::Int))
            }
            ("method", _) => Ok(Value::string("every reachable state")),
            (_, Ended::At(found)) => Ok(Value::List(found.line.names.clone())),
            _ => absent(name, "no move was found that breaks the claim"),
        }
    }

    fn report(&self) -> String {
        let claim = self.claim();
        let notation = Notation::new(&[]);
        let mut page;
        match &self.ended {
            Ended::Everywhere => {
                page = Page::new(format!("Holds: {claim}"));
                self.write_holds(&mut page, &notation);
            }
            Ended::At(Counterexample { line, values, terms }) => {
                let last = line.names.last().map_or("", Value::as_str);
                let [before, after] = values.each_ref().map(|value| notation.number(value));
                page = Page::new(format!("Invalid: {last} breaks the claim that {}", terms_text(terms)));
                let shortest = if self.is_cut_short { "" } else { "shortest " };
                let length = counted(line.names.len(), "move");
                page.say(format!(
                    "it takes the value from {before} to {after}, at the end of this {shortest}line of {length}:"
                ));
                write_line(&mut page, line);
            }
            Ended::OverLimit => {
                page = Page::new(format!("Unknown: the limit of {} was reached", counted(self.limit, "state")));
                page.say(format!("so far {claim}, which is not a proof. A larger `limit` looks further."));
            }
        }
        page.finish()
    }
}
