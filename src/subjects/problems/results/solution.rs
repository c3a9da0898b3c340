//! The result of `solve` on a problem.

use std::sync::Arc;

use super::*;
use crate::command::{Fields, Report};
use crate::engine::problems::{Detail, Ending, Method, Outcome, Plan, Reached, Snapshot};
use crate::language::value::Search;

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
    fn found(&self, field: &str) -> Fallible<&Found> {
        self.best.as_ref().map_or_else(|| infeasible(&self.problem, field, &self.why_nothing_was_found()), Ok)
    }

    fn optima(&self) -> Fallible<u64> {
        let why = match self.outcome.optima {
            _ if self.problem.has_goal() => "the problem has a `goal`, at which a search stops",
            None => "not every state was evaluated",
            Some(optima) => return Ok(if self.best.is_some() { optima } else { 0 }),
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

    fn cut_short(&self) -> &'static str {
        match self.outcome.ending {
            Ending::Time => "; its time ran out",
            Ending::Stopped(_) => "; the search was stopped",
            Ending::Budget if self.plan.method.traits().can_finish => "; its budget ran out",
            Ending::Budget | Ending::Finished | Ending::Found(_) => "",
        }
    }

    /// What kept the search from doing better, where that is known.
    fn obstacle(&self) -> String {
        match (&self.outcome.detail, self.collapse()) {
            (Detail::Climb { equal_at_best: Some(0), .. }, _) => {
                "; stuck at a strict peak: every neighbour is worse".to_owned()
            }
            (Detail::Climb { equal_at_best: Some(equal), .. }, _) => {
                let verb = if *equal == 1 { "is" } else { "are" };
                format!("; stuck on a plateau: no neighbour is better, but {} {verb} as good", grouped(equal))
            }
            (_, Some(since)) => format!("; the population had converged by generation {}", grouped(since.step)),
            _ => String::new(),
        }
    }

    /// The generation from which the population stayed collapsed, but for passing lapses.
    fn collapse(&self) -> Option<&Snapshot> {
        let Method::Genetic(genetic) = &self.plan.method else { return None };
        let generations =
            self.outcome.history.iter().filter_map(|snapshot| Some((snapshot, snapshot.population.as_ref()?)));
        let (mut since, mut lead, mut longest_lead) = (None, 0, 0);
        for (snapshot, diversity) in generations.rev() {
            lead += if diversity.commonest >= COLLAPSED_SHARE { 1 } else { -1 };
            if lead > longest_lead {
                (since, longest_lead) = (Some(snapshot), lead);
            } else if lead < 0 {
                break;
            }
        }
        since.filter(|_| genetic.population >= SMALLEST_THAT_COLLAPSES)
    }

    fn effort(&self) -> String {
        let (Outcome { evaluations, steps, found_at, detail, .. }, traits) = (&self.outcome, self.plan.method.traits());
        let mut text = format!("{}: {}", self.search.name, counted(evaluations, "evaluation"));
        text += &match detail {
            _ if traits.has_generations => format!(" in {}", counted(steps, "generation")),
            Detail::Climb { climbs: 1, .. } => format!(" in {}", counted(steps, "step")),
            Detail::Climb { climbs, .. } => format!(" in {} of {}", counted(steps, "step"), counted(climbs, "climb")),
            _ => String::new(),
        };
        if traits.is_random {
            if self.best.is_some() && !self.outcome.reached() {
                text += &format!(", the best at number {}", grouped(found_at));
            }
            text += &format!(", seed {}", self.plan.seed as i64);
        }
        text
    }

    fn remarks(&self) -> Vec<String> {
        let mut lines = Vec::new();
        match (&self.outcome.detail, &self.plan.method) {
            (Detail::Climb { climbs: 2.., peaks, plateaus, .. }, _) => {
                let (peaks, plateaus) = (counted(peaks, "climb"), grouped(plateaus));
                lines.push(format!("{peaks} ended at a strict peak, and {plateaus} on a plateau"));
            }
            (Detail::Annealing { temperatures: (first, last), accepted }, Method::Annealing(given)) => {
                let how = if given.temperature.and(given.final_temperature).is_some() { "" } else { " (calibrated)" };
                let share = percent(*accepted as f64 / self.outcome.steps.max(1) as f64);
                let (first, last) = (figure(*first, 4), figure(*last, 4));
                lines.push(format!("temperature {first} to {last}{how}; {share} of the changes were taken"));
            }
            _ => {}
        }
        let last = self.outcome.history.iter().rev().find_map(|snapshot| snapshot.population.as_ref());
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

fn history_type(types: &Types) -> Type {
    let best = types.value.clone();
    Type::list(Type::record([("step", Type::Int), ("evaluations", Type::Int), ("best", best), ("mean", Type::Float)]))
}

fn snapshot(snapshot: &Snapshot) -> Value {
    Value::record([
        ("step", Value::count(snapshot.step)),
        ("evaluations", Value::count(snapshot.evaluations)),
        ("best", value_of(&snapshot.best)),
        ("mean", Value::Float(snapshot.mean.unwrap_or_else(|| snapshot.best.to_f64()))),
    ])
}

impl Report for Solution {
    const NAME: &str = "solution";
    type Types = Types;

    fn fields(fields: &mut Fields<Self>) {
        let (value, model) = (|types: &Types| types.value.clone(), |types: &Types| types.model.clone());
        fields.add_typed("value", "The value of `state`.", value, |it| Ok(it.found("value")?.value.clone()));
        let doc = "The best state evaluated, or the one that met the goal.";
        fields.add_typed("state", doc, model, |it| Ok(it.found("state")?.state.clone().into()));
        fields.add("feasible", "Whether any state met `require`.", |it| Ok(it.best.is_some()));
        fields.add("reached", "Whether it met the goal or the target.", |it| Ok(it.outcome.reached()));
        fields.add("optimal", "Whether `value` is proved best.", |it| {
            Ok(it.best.as_ref().and(it.outcome.optima).is_some())
        });
        fields.add("optima", "How many states share the best value.", Solution::optima);
        fields.add("evaluations", "How many states it evaluated, with repeats.", |it| Ok(it.outcome.evaluations));
        fields.add("steps", "Its moves, trials or generations, or else its evaluations.", |it| Ok(it.outcome.steps));
        fields.add("method", "The name of the method.", |it| Ok(it.search.kind.name));
        fields.add_typed("history", "The best and the mean at evenly spaced steps.", history_type, |it| {
            Ok(Value::list(it.outcome.history.iter().map(snapshot)))
        });
    }

    fn headline(&self) -> String {
        let Outcome { ending, evaluations, optima, .. } = &self.outcome;
        let all = all_evaluated(*evaluations);
        let Some(best) = &self.best else {
            return match optima {
                Some(_) => format!("{} (proved: {all})", self.why_nothing_was_found()),
                None => format!("{} (one may still exist{})", self.why_nothing_was_found(), self.cut_short()),
            };
        };
        let value = value_text(&best.value);
        match (ending, optima) {
            (Ending::Found(Reached::Goal), _) => format!("goal reached, with value {value}"),
            (Ending::Found(Reached::Target), _) => format!("target reached: {value} (not proved optimal)"),
            (_, Some(_)) if self.problem.has_goal() => {
                format!("no state meets the goal; the best is {value} (proved: {all})")
            }
            (_, Some(1)) => format!("best: {value} (proved optimal: {all}, and no other is as good)"),
            (_, Some(optima)) => {
                format!("best: {value} (proved optimal: {all}, and {} of them share this value)", grouped(optima))
            }
            (_, None) => {
                let missed = match self.plan.target {
                    _ if self.problem.has_goal() => "the goal was not reached",
                    Some(_) => "the target was not reached",
                    None => "not proved optimal",
                };
                format!("best found: {value} ({missed}{}{})", self.cut_short(), self.obstacle())
            }
        }
    }

    fn detail(&self) -> Vec<String> {
        let state = self.best.iter().flat_map(|best| best.text.lines()).map(str::to_owned);
        indented(state.chain([self.effort()]).chain(self.remarks()))
    }
}
