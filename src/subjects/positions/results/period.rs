//! The result of `period`.

use super::position::assuming;
use crate::base::{Diagnostic, Fallible, grouped};
use crate::engine::positions::heap::{Period, Proof, Theorem};
use crate::language::value::{Answer, Type, Value};
use crate::subjects::positions::rules::Periodicity;

/// How many values of a period are written out.
const VALUES_SHOWN: usize = 40;

impl Periodicity {
    pub fn ty() -> Type {
        let (truth, number) = (|name| (name, Type::Bool), |name| (name, Type::Int));
        let fields =
            [truth("found"), number("period"), number("start"), number("saltus"), truth("proved"), number("checked")];
        Type::answer("period result", fields)
    }

    /// What the values are counted by.
    fn unit(&self) -> &'static str {
        if self.rules.is_some() { "heap" } else { "index" }
    }

    fn extent(&self) -> String {
        match self.rules {
            Some(_) => format!("heaps 0 to {}", grouped(self.checked.saturating_sub(1))),
            None => format!("{} value{}", grouped(self.checked), if self.checked == 1 { "" } else { "s" }),
        }
    }

    /// What could turn the finding into a proof.
    fn prospect(&self) -> Option<&'static str> {
        self.rules.as_ref().map(|_| match self.is_provable {
            true => "a larger `limit` looks further, and proves a period once it has seen enough of it",
            false => "no periodicity theorem is known to cover these rules, so no number of values would prove one",
        })
    }

    fn one_period(&self, period: &Period) -> Option<String> {
        let values = self.values.get(period.start..)?.get(..period.length.min(VALUES_SHOWN))?;
        let text = |&value: &i64| self.labels.get(value as usize).map_or_else(|| value.to_string(), Value::brief);
        let values: Vec<String> = values.iter().map(text).collect();
        let more = if period.length > VALUES_SHOWN { " …" } else { "" };
        Some(format!(
            "from {} {}: {}{more}",
            self.unit(),
            grouped(period.start),
            values.join(if self.labels.is_empty() { " " } else { ", " })
        ))
    }
}

impl Answer for Periodicity {
    fn field(&self, name: &str) -> Fallible<Value> {
        Ok(match (name, &self.period) {
            ("found", period) => Value::Bool(period.is_some()),
            ("proved", period) => Value::Bool(period.is_some_and(|period| period.proof.is_some())),
            ("checked", _) => Value::count(self.checked),
            ("period", Some(period)) => Value::count(period.length),
            ("start", Some(period)) => Value::count(period.start),
            (_, Some(period)) => Value::Int(period.saltus),
            (_, None) => {
                let message = format!("no period was found in {}, so there is no `{name}`", self.extent());
                return Err(Diagnostic::runtime(message).help("test `.found` first"));
            }
        })
    }

    fn report(&self) -> String {
        let mut lines = Vec::new();
        let Some(period) = &self.period else {
            lines.push(format!("no period found in {}{}", self.extent(), assuming(&self.assumes)));
            lines.extend(self.largest.map(|largest| format!("the largest value is {}", grouped(largest))));
            lines.extend(self.prospect().map(str::to_owned));
            return lines.join("\n  ");
        };
        let saltus = if period.saltus == 0 { String::new() } else { format!(" with saltus {}", period.saltus) };
        let claim = format!("period {}{saltus} from {} {}", period.length, self.unit(), period.start);
        match &period.proof {
            Some(proof) => {
                lines.push(format!("{claim}, proved"));
                lines.extend(argument(period, proof));
            }
            None => {
                lines.push(format!("{claim}, a conjecture{}", assuming(&self.assumes)));
                lines.push(format!("it was only observed, in {}", self.extent()));
                lines.extend(self.prospect().map(str::to_owned));
            }
        }
        lines.extend(self.one_period(period));
        lines.join("\n  ")
    }

    fn assumes(&self) -> Vec<&'static str> {
        self.assumes.clone()
    }
}

/// Why the period lasts for ever, and which values that rests on.
fn argument(period: &Period, proof: &Proof) -> Vec<String> {
    let most = grouped(proof.most_taken);
    let reason = match proof.theorem {
        Theorem::Nim => {
            return vec!["a heap of nim can move to every smaller heap, so its value is its size".to_owned()];
        }
        Theorem::Subtraction => format!("that is enough, since no move splits a heap or takes more than {most}"),
        Theorem::GuySmith => format!("that is enough by the Guy-Smith theorem, since no move takes more than {most}"),
        Theorem::UnequalSplits => {
            format!("that is enough by the Guy-Smith theorem for unequal parts, since no move takes more than {most}")
        }
    };
    let (length, last) = (grouped(period.length), proof.heaps - 1);
    vec![
        format!(
            "g(n + {length}) = g(n) was checked for n from {} to {}",
            grouped(period.start),
            grouped(last.saturating_sub(period.length))
        ),
        reason,
        format!("the proof rests on the values of heaps 0 to {}", grouped(last)),
    ]
}
