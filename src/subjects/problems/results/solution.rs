//! The result of `solve` on a problem.

use std::sync::Arc;

use super::{Found, counted, figure, indented, nothing_feasible, percent, size_text, value_text};
use crate::base::{Diagnostic, Fallible, grouped};
use crate::engine::problems::{Detail, Ending, Method, Moment, Outcome, Plan};
use crate::language::ir::RuleName;
use crate::language::value::{Answer, Search, Type, Value};
use crate::subjects::problems::rules::{CompiledProblem, value_of};

/// A population has collapsed while at least this share of it are copies of one state.
const COLLAPSED_SHARE: f64 = 2.0 / 3.0;
/// Smaller populations are often that alike by chance.
const SMALLEST_THAT_COLLAPSES: usize = 4;

#[derive(Debug)]
pub struct Solution {
    pub problem: Arc<CompiledProblem>,
    pub search: Search,
    /// Whether `solve` chose the search itself.
    pub is_chosen: bool,
    pub plan: Plan<Value>,
    pub outcome: Outcome,
    pub best: Option<Found>,
}

impl Solution {
    pub fn ty(model: Type, value: Type) -> Type {
        let moment = [("step", Type::Int), ("evaluations", Type::Int), ("best", value.clone()), ("mean", Type::Float)];
        let fields = [
            ("value", value),
            ("state", model),
            ("feasible", Type::Bool),
            ("reached", Type::Bool),
            ("optimal", Type::Bool),
            ("optima", Type::Int),
            ("evaluations", Type::Int),
            ("steps", Type::Int),
            ("method", Type::String),
            ("history", Type::list(Type::record(moment))),
        ];
        Type::answer("solution", fields)
    }

    fn is_optimal(&self) -> bool {
        self.outcome.optima.is_some() && self.best.is_some()
    }

    fn has_goal(&self) -> bool {
        self.problem.rules.clause(RuleName::Goal).is_some()
    }

    fn optima(&self) -> Fallible<Value> {
        let why = match self.outcome.optima {
            _ if self.has_goal() => "the problem has a `goal`, at which a search stops",
            None => "not every state was evaluated",
            Some(optima) => return Ok(Value::count(if self.best.is_some() { optima } else { 0 })),
        };
        Err(Diagnostic::runtime(format!("`optima` is not known, because {why}"))
            .help("it comes from `exhaustive` on a problem without a goal, or from `landscape`"))
    }

    fn why_nothing_was_found(&self) -> String {
        match self.outcome.optima {
            Some(_) => "no state meets `require`".to_owned(),
            None if self.outcome.evaluations == 0 => "no state was evaluated".to_owned(),
            None => format!("no state met `require` in {}", counted(self.outcome.evaluations, "evaluation")),
        }
    }

    /// The answer, and how sure it is.
    fn headline(&self) -> String {
        let Outcome { ending, evaluations, optima, .. } = &self.outcome;
        let all = format!("all {} were evaluated", counted(*evaluations, "state"));
        let Some(best) = &self.best else {
            return match optima {
                Some(_) => format!("{} (proved: {all})", self.why_nothing_was_found()),
                None => format!("{} (one may still exist{})", self.why_nothing_was_found(), self.cut_short()),
            };
        };
        let value = value_text(&best.value);
        match (ending, optima) {
            (Ending::Goal, _) => format!("goal reached, with value {value}"),
            (Ending::Target, _) => format!("target reached: {value} (not proved optimal)"),
            (_, Some(_)) if self.has_goal() => format!("no state meets the goal; the best is {value} (proved: {all})"),
            (_, Some(1)) => format!("best: {value} (proved optimal: {all}, and no other is as good)"),
            (_, Some(optima)) => {
                format!("best: {value} (proved optimal: {all}, and {} of them share this value)", grouped(optima))
            }
            (_, None) => {
                let missed = match self.plan.target {
                    _ if self.has_goal() => "the goal was not reached",
                    Some(_) => "the target was not reached",
                    None => "not proved optimal",
                };
                format!("best found: {value} ({missed}{}{})", self.cut_short(), self.obstacle())
            }
        }
    }

    fn cut_short(&self) -> &'static str {
        match (&self.outcome.ending, &self.plan.method) {
            (Ending::Time, _) => "; its time ran out",
            (Ending::Stopped(_), _) => "; the search was stopped",
            (Ending::Budget, Method::Exhaustive | Method::Climb(_) | Method::Genetic(_)) => "; its budget ran out",
            _ => "",
        }
    }

    /// What kept the search from doing better, where that is known.
    fn obstacle(&self) -> String {
        match (&self.outcome.detail, self.collapse()) {
            (Detail::Climb { equal_at_best: Some(0), .. }, _) => {
                "; stuck at a strict peak: every neighbour is worse".to_owned()
            }
            (Detail::Climb { equal_at_best: Some(equal), .. }, _) => {
                format!("; stuck on a plateau: no neighbour is better, but {} as good", is_or_are(*equal))
            }
            (_, Some(since)) => format!("; the population had converged by generation {}", grouped(since.step)),
            _ => String::new(),
        }
    }

    /// The generation from which the population stayed collapsed, but for passing lapses.
    fn collapse(&self) -> Option<&Moment> {
        let Method::Genetic(genetic) = &self.plan.method else { return None };
        let generations = self.outcome.history.iter().filter_map(|moment| Some((moment, moment.population.as_ref()?)));
        let (mut since, mut lead, mut longest_lead) = (None, 0, 0);
        for (moment, variety) in generations.rev() {
            lead += if variety.commonest >= COLLAPSED_SHARE { 1 } else { -1 };
            if lead > longest_lead {
                (since, longest_lead) = (Some(moment), lead);
            } else if lead < 0 {
                break;
            }
        }
        since.filter(|_| genetic.population >= SMALLEST_THAT_COLLAPSES)
    }

    fn effort(&self) -> String {
        let Outcome { evaluations, steps, best, detail, .. } = &self.outcome;
        let mut text = format!("{}: {}", self.search.name, counted(*evaluations, "evaluation"));
        text += &match (&self.plan.method, detail) {
            (Method::Genetic(_) | Method::Beam(_), _) => format!(" in {}", counted(*steps, "generation")),
            (_, Detail::Climb { climbs: 1, .. }) => format!(" in {}", counted(*steps, "step")),
            (_, Detail::Climb { climbs, .. }) => {
                format!(" in {} of {}", counted(*steps, "step"), counted(*climbs, "climb"))
            }
            _ => String::new(),
        };
        if !matches!(self.plan.method, Method::Exhaustive) {
            if let Some(best) = best.as_ref().filter(|_| !self.outcome.reached()) {
                text += &format!(", the best at number {}", grouped(best.evaluation));
            }
            text += &format!(", seed {}", self.plan.seed as i64);
        }
        text
    }

    fn remarks(&self) -> Vec<String> {
        let mut lines = Vec::new();
        match (&self.outcome.detail, &self.plan.method) {
            (Detail::Climb { climbs: 2.., peaks, plateaus, .. }, _) => {
                lines.push(format!(
                    "{} ended at a strict peak, and {} on a plateau",
                    counted(*peaks, "climb"),
                    grouped(plateaus)
                ));
            }
            (Detail::Annealing { temperatures: (first, last), accepted }, Method::Annealing(given)) => {
                let how = if given.temperature.and(given.final_temperature).is_some() { "" } else { " (calibrated)" };
                let share = percent(*accepted as f64 / self.outcome.steps.max(1) as f64);
                let (first, last) = (figure(*first, 4), figure(*last, 4));
                lines.push(format!("temperature {first} to {last}{how}; {share} of the changes were taken"));
            }
            _ => {}
        }
        let last = self.outcome.history.iter().rev().find_map(|moment| moment.population.as_ref());
        if let Some(last) = last.filter(|_| self.collapse().is_some() && !self.outcome.reached()) {
            lines.push(format!(
                "warning: the population has collapsed: {} of it are copies of one state; \
                 try a higher `mutation_rate` or a gentler `selection`",
                percent(last.commonest)
            ));
        }
        if self.is_chosen {
            let is_small = matches!(self.plan.method, Method::Exhaustive);
            let why = if is_small { "small" } else { "too large to enumerate" };
            let size = size_text(&self.problem.space);
            lines.push(format!("{} was chosen, because a space of {size} states is {why}", self.search));
        }
        lines
    }
}

fn is_or_are(count: u64) -> String {
    format!("{} {}", grouped(count), if count == 1 { "is" } else { "are" })
}

fn moment(moment: &Moment) -> Value {
    Value::record([
        ("step", Value::count(moment.step)),
        ("evaluations", Value::count(moment.evaluations)),
        ("best", value_of(&moment.best)),
        ("mean", Value::Float(moment.mean.unwrap_or_else(|| moment.best.to_f64()))),
    ])
}

impl Answer for Solution {
    fn field(&self, name: &str) -> Fallible<Value> {
        let best =
            || self.best.as_ref().ok_or_else(|| nothing_feasible(&self.problem, name, &self.why_nothing_was_found()));
        Ok(match name {
            "value" => best()?.value.clone(),
            "state" => best()?.state.clone().into(),
            "feasible" => Value::Bool(self.best.is_some()),
            "reached" => Value::Bool(self.outcome.reached()),
            "optimal" => Value::Bool(self.is_optimal()),
            "optima" => self.optima()?,
            "evaluations" => Value::count(self.outcome.evaluations),
            "steps" => Value::count(self.outcome.steps),
            "method" => Value::string(self.search.kind.name),
            _ => Value::list(self.outcome.history.iter().map(moment)),
        })
    }

    fn report(&self) -> String {
        let mut lines = vec![self.headline()];
        lines.extend(self.best.iter().flat_map(|best| indented(&best.text)));
        lines.extend([self.effort()].into_iter().chain(self.remarks()).map(|line| format!("  {line}")));
        lines.join("\n")
    }
}
