//! The result of `prove` for a potential on a puzzle.

use super::{Counterexample, PuzzleProof};
use crate::base::{Fallible, counted, grouped};
use crate::command::potential::{Proof, Terms, claim_text};
use crate::command::typeset::in_prose;
use crate::command::{Fields, Page, Report, absent};
use crate::engine::Claim;
use crate::language::value::{Type, Value, Verdict};
use crate::number::Exact;
use crate::subjects::puzzles::results::write_line;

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
