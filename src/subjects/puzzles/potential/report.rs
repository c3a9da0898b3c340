//! The result of `prove` for a potential on a puzzle.

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;

use super::counterexample::Counterexample;
use super::induction::Corollaries;
use super::proof::{Cut, Doubt, PuzzleProof};
use crate::base::{Fallible, counted, grouped};
use crate::command::potential::{Proof, Terms, claim_text};
use crate::command::typeset::in_prose;
use crate::command::{Fields, Page, Report, absent, glued};
use crate::engine::Claim;
use crate::language::value::{Type, Value, Verdict};
use crate::number::Exact;
use crate::subjects::puzzles::linear::{Flaw, Gap};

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

    fn write_visited(&self, page: &mut Page, starts: usize, range: &[Exact; 2]) {
        let from = if self.starts == 1 { "the start".to_owned() } else { counted(starts, "start") };
        let (moves, states) = (counted(self.moves.iter().sum::<u64>(), "move"), counted(self.states, "state"));
        page.say(format!("proved for all {moves} from the {states} that {} reaches from {from}", self.title));
        if let Some(assumption) = &self.assumption {
            page.say(format!("{assumption} holds in all of them"));
        }
        let [least, greatest] = range.each_ref().map(number);
        if range[0] == range[1] {
            page.say(format!("the value is always {least}"));
        } else {
            let start = self.only_start().map_or(String::new(), |start| format!("starts at {} and ", number(start)));
            let [lower, keep, raise] = self.moves.map(grouped);
            page.say(format!("the value {start}lies from {least} to {greatest}; moves that lower it: {lower}, keep it: {keep}, raise it: {raise}"));
        }
        if self.is_strict() {
            let steps = range[1].sub(&range[0]).ok();
            page.say(format!("so no state comes back, and every play ends{}", self.within(steps.as_ref())));
        }
        match self.goals {
            Some(0) => page.say("none of these states is a goal"),
            Some(goals) => page.say(format!("{} can be reached", counted(goals, "goal"))),
            None => {}
        }
    }

    fn write_inducted(&self, page: &mut Page, starts: usize, Corollaries { bars_goals, ends }: Corollaries) {
        let from = if starts == self.starts { String::new() } else { format!("for {}, ", counted(starts, "start")) };
        let condition = self.assumption.as_ref().map_or(String::new(), |assumption| format!(" with {assumption}"));
        page.say(format!("{from}proved by linear arithmetic for every move from every state of {}{condition}, however large its Ints", self.title));
        if self.assumption.is_some() {
            let starts = if self.starts == 1 { "the start" } else { "each start" };
            page.say(format!("that condition holds at {starts}, and every move keeps it"));
        }
        if let Some(start) = self.only_start() {
            let verb = if self.terms[0].claim == Claim::Constant { "is always" } else { "starts at" };
            page.say(format!("the value {verb} {}", number(start)));
        }
        if ends {
            page.say(format!("it is never negative, so every play ends{}", self.within(self.only_start())));
        } else if self.is_strict() {
            page.say("so no state comes back");
        }
        if bars_goals {
            page.say("no goal is among these states with a value that play can have, so none can be reached");
        }
    }

    fn write_rearranged(&self, page: &mut Page) {
        let from = match self.rearranged {
            0 => return,
            starts if starts == self.starts => String::new(),
            starts => format!("for {}, ", counted(starts, "start")),
        };
        page.say(format!("{from}proved for every move of {}, however its tokens are arranged", self.title));
        self.only_start().into_iter().for_each(|start| page.say(format!("the value starts at {}", number(start))));
    }

    fn only_start(&self) -> Option<&Exact> {
        self.start.as_ref().ok().filter(|_| self.starts == 1)
    }

    fn is_strict(&self) -> bool {
        self.terms.iter().all(|terms| matches!(terms.claim, Claim::Falls | Claim::Rises))
    }

    /// How long a play can be, if the value can change by this much.
    fn within(&self, change: Option<&Exact>) -> String {
        change.filter(|_| self.is_whole).map_or(String::new(), |steps| format!(", within {}", counted(steps, "move")))
    }

    fn assumption(&self) -> &str {
        self.assumption.as_deref().unwrap_or_default()
    }

    fn write_counterexample(&self, page: &mut Page, Counterexample { names, shown, values, .. }: &Counterexample) {
        if names.is_empty() {
            return page.state("it is", &shown[0]);
        }
        let change = values.as_ref().map(|values| values.each_ref().map(number));
        let change = change
            .map_or("it does so".to_owned(), |[before, after]| format!("it takes the value from {before} to {after},"));
        let shortest = if self.open.is_some() { "" } else { "shortest " };
        page.say(format!("{change} at the end of this {shortest}line of {}:", counted(names.len(), "move")));
        page.state("from", &shown[0]);
        page.moves(names.iter().map(Value::as_str));
        page.state("to", &shown[1]);
    }

    fn write_doubt(&self, page: &mut Page, doubt: &Doubt) {
        let (Gap { flaw, state, name }, scale) = match doubt {
            Doubt::Gap(gap, scale) => (gap, scale),
            Doubt::Undecided(why) => {
                return page.say(format!("it cannot be decided for all states at once, since {why}"));
            }
        };
        let what = match flaw {
            Flaw::Start => return page.state("the value does not fit in an Int at", state),
            Flaw::Error => "ends in an error".to_owned(),
            Flaw::LeavesAssumption => format!("breaks the assumption {}", self.assumption()),
            Flaw::BreaksClaim(values) => {
                let modulus = self.terms[0].modulus.filter(|_| self.terms.len() == 1);
                let reduced =
                    |value: &BigInt| modulus.map_or(value.clone(), |modulus| value.mod_floor(&modulus.into()));
                let [before, after] =
                    values.each_ref().map(|it| number(&BigRational::new(reduced(it), scale.clone()).into()));
                format!("takes the value from {before} to {after}")
            }
        };
        page.say(format!("it is not true of every state: {} {what}", glued(name)));
        page.state("at", state);
        page.say("play was not seen to reach that state. If it cannot, rule it out with `assume:`");
    }
}

impl Proof for PuzzleProof {
    fn verdict(&self) -> Verdict {
        match self.counterexample {
            Some(_) => Verdict::Invalid,
            None if self.open.is_some() => Verdict::Unknown,
            None => Verdict::Holds,
        }
    }

    fn start(&self) -> Fallible<Value> {
        let start = self.start.clone()?;
        Ok(start.to_i64().filter(|_| self.is_whole).map_or_else(|| start.into(), Value::Int))
    }

    fn counterexample(&self) -> Fallible<Value> {
        let names = self.counterexample.as_ref().map(|(found, _)| Value::list(found.names.iter().cloned()));
        names.map_or_else(|| absent("counterexample", "no move was found that breaks the claim"), Ok)
    }

    fn method(&self) -> String {
        let is_linear = match &self.counterexample {
            Some((_, is_solved_for)) => *is_solved_for,
            None => self.open.is_none() && (self.inducted.is_some() || self.rearranged > 0),
        };
        if is_linear { "linear arithmetic" } else { "every reachable state" }.to_owned()
    }
}

impl Report for PuzzleProof {
    const NAME: &str = Self::SHARED_NAME;
    type Types = Type;

    fn fields(fields: &mut Fields<Self>) {
        Self::shared_fields(fields);
    }

    fn headline(&self) -> String {
        match (&self.counterexample, &self.open) {
            (Some((Counterexample { names, values, terms, .. }, _)), _) => {
                let culprit = names.last().map_or("the start", Value::as_str);
                match values {
                    Some(_) => format!("Invalid: {culprit} breaks the claim that {}", terms_text(terms)),
                    None => format!("Invalid: {culprit} breaks the assumption {}", self.assumption()),
                }
            }
            (_, Some((Cut::Limit, _))) => format!("Unknown: the limit of {} was reached", counted(self.limit, "state")),
            (_, Some((Cut::WideState, _))) => "Unknown: a state has too many moves to visit".to_owned(),
            (_, Some((Cut::Overflow, _))) => "Unknown: play reaches numbers that do not fit in an Int".to_owned(),
            (None, None) => format!("Holds: {}", self.claim()),
        }
    }

    fn detail(&self) -> Vec<String> {
        let mut page = Page::default();
        match (&self.counterexample, &self.open) {
            (Some((found, _)), _) => self.write_counterexample(&mut page, found),
            (_, Some((cut, doubt))) => {
                let further = if matches!(cut, Cut::Limit) { " A larger `limit` looks further." } else { "" };
                page.say(format!("so far {}, which is not a proof.{further}", self.claim()));
                self.write_doubt(&mut page, doubt);
            }
            (None, None) => {
                let visited = self.starts - self.rearranged - self.inducted.map_or(0, |(starts, _)| starts);
                self.range.iter().for_each(|range| self.write_visited(&mut page, visited, range));
                self.inducted.into_iter().for_each(|(starts, shown)| self.write_inducted(&mut page, starts, shown));
                self.write_rearranged(&mut page);
                self.write_different_claims(&mut page);
            }
        }
        page.0
    }
}
