//! The result of `race`: a table, and whether its winner could be luck.

use std::cmp::Ordering;
use std::sync::Arc;

use super::{FIGURES, counted, figure, heading, percent, table};
use crate::base::{Diagnostic, Fallible, grouped};
use crate::engine::problems::Standing;
use crate::language::value::{Answer, Type, Value};
use crate::subjects::problems::rules::CompiledProblem;

#[derive(Debug)]
pub struct Race {
    pub problem: Arc<CompiledProblem>,
    /// In the order written; at least one.
    pub entrants: Vec<Entrant>,
    /// Whether there is a goal or a target, without which no run succeeds.
    pub has_finish: bool,
}

#[derive(Clone, Debug)]
pub struct Entrant {
    pub name: String,
    /// `u64::MAX` for a search that has only a time.
    pub budget: u64,
    pub standing: Standing,
}

impl Race {
    pub fn ty() -> Type {
        let row = [
            ("name", Type::String),
            ("rate", Type::Float),
            ("interval", Type::tuple([Type::Float, Type::Float])),
            ("median_evaluations", Type::Float),
            ("mean_value", Type::Float),
            ("successes", Type::Int),
            ("runs", Type::Int),
        ];
        let rows = Type::list(Type::answer("row of a race", row));
        Type::answer("race", [("winner", Type::String), ("clear", Type::Bool), ("rows", rows)])
    }

    /// The first of the best.
    fn winner(&self) -> &Entrant {
        let is_minimising = self.problem.is_minimising;
        let best = self.entrants.iter().rev().max_by(|one, other| one.standing.compare(&other.standing, is_minimising));
        best.expect("a race has entrants")
    }

    /// The others whose 95% intervals overlap the winner's, in the figure that decided between them.
    fn close_rivals(&self) -> Vec<&str> {
        let winner = self.winner();
        let is_close =
            |rival: &&Entrant| !std::ptr::eq(*rival, winner) && !is_clearly_apart(&winner.standing, &rival.standing);
        self.entrants.iter().filter(is_close).map(|rival| rival.name.as_str()).collect()
    }

    fn headline(&self) -> String {
        let Entrant { name, standing, .. } = self.winner();
        let runs = counted(standing.runs, "run");
        let feat = match (standing.median_evaluations(), standing.mean_value()) {
            (Some(median), _) => {
                format!(
                    "success in {} of {runs}, after a median of {}",
                    percent(standing.rate()),
                    counted(median.round() as u64, "evaluation")
                )
            }
            (None, Some(mean)) if self.has_finish => {
                format!("no run succeeded, but its mean value is {}", figure(mean, FIGURES))
            }
            (None, Some(mean)) => format!("a mean value of {} in {runs}", figure(mean, FIGURES)),
            (None, None) if standing.values.is_empty() => {
                return "no winner: no run found a state that meets `require`".to_owned();
            }
            (None, None) => format!("its values in {runs} have no mean"),
        };
        let is_tied =
            |rival: &&Entrant| rival.standing.compare(standing, self.problem.is_minimising) == Ordering::Equal;
        let verb = if self.entrants.iter().filter(is_tied).count() > 1 { "ties for first" } else { "wins" };
        match &self.close_rivals()[..] {
            _ if self.entrants.len() == 1 => format!("{name}: {feat}"),
            [] => format!("{name} wins: {feat} (a clear lead, at 95% confidence)"),
            rivals => format!("{name} {verb}: {feat} (too close to call against {})", rivals.join(", ")),
        }
    }
}

fn is_clearly_apart(one: &Standing, other: &Standing) -> bool {
    let interval = |standing: &Standing| {
        if one.successes.len() != other.successes.len() {
            return Some(standing.interval());
        }
        if !one.successes.is_empty() {
            return standing.median_interval().map(|(low, high)| (low as f64, high as f64));
        }
        if one.values.len() != other.values.len() {
            return Some(standing.interval_of(standing.values.len()));
        }
        standing.mean_value().zip(standing.mean_margin()).map(|(mean, margin)| (mean - margin, mean + margin))
    };
    interval(one).zip(interval(other)).is_some_and(|(one, other)| one.0 > other.1 || other.0 > one.1)
}

impl Entrant {
    fn success_cells(&self) -> [String; 3] {
        let (standing, (low, high)) = (&self.standing, self.standing.interval());
        [
            percent(standing.rate()),
            if standing.is_random { format!("{} to {}", percent(low), percent(high)) } else { "exact".to_owned() },
            standing.median_evaluations().map_or("-".to_owned(), |median| grouped(median.round())),
        ]
    }

    /// A line that says so, if it spent less than the race's largest budget, or than its time, without succeeding.
    fn stopped_short_text(&self, largest_budget: Option<u64>) -> Option<String> {
        let Entrant { name, budget, standing } = self;
        let Some(&longest) = standing.stopped_short.iter().max() else {
            let is_short = Some(*budget) < largest_budget && (standing.successes.len() as u64) < standing.runs;
            return is_short.then(|| format!("  {name} stopped short, at its own budget of {}", grouped(budget)));
        };
        Some(format!(
            "  {name} stopped short of its {} in {} of {}, after at most {}",
            if *budget == u64::MAX { "time" } else { "budget" },
            grouped(standing.stopped_short.len()),
            counted(standing.runs, "run"),
            counted(longest, "evaluation")
        ))
    }

    fn mean_cell(&self) -> String {
        let standing = &self.standing;
        let mut text = standing.mean_value().map_or("-".to_owned(), |mean| figure(mean, 5));
        if let Some(margin) =
            standing.mean_margin().filter(|margin| Some(*margin * 1e9) > standing.mean_value().map(f64::abs))
        {
            text += &format!(" ± {}", figure(margin, 2));
        }
        match standing.runs - standing.values.len() as u64 {
            0 => text,
            failed => format!("{text} ({} never met `require`)", counted(failed, "run")),
        }
    }
}

impl Answer for Race {
    fn field(&self, name: &str) -> Fallible<Value> {
        Ok(match name {
            "winner" => Value::string(&self.winner().name),
            "clear" => Value::Bool(self.close_rivals().is_empty()),
            _ => Value::list(self.entrants.iter().cloned().map(Value::answer)),
        })
    }

    fn report(&self) -> String {
        let (sides, titles): (_, &[&str]) = match self.has_finish {
            true => ("<>>><", &["search", "success", "95% interval", "median evaluations", "mean value"]),
            false => ("<<", &["search", "mean value"]),
        };
        let row = |entrant: &Entrant| {
            let success = entrant.success_cells().into_iter().filter(|_| self.has_finish);
            [entrant.name.clone()].into_iter().chain(success).chain([entrant.mean_cell()]).collect()
        };
        let rows: Vec<Vec<String>> = [heading(titles)].into_iter().chain(self.entrants.iter().map(row)).collect();
        let budgets = || self.entrants.iter().map(|entrant| entrant.budget);
        let budget = budgets().filter(|&budget| budget < u64::MAX).max();
        let mut terms = format!("  {} each", counted(self.winner().standing.runs, "run"));
        terms.extend(budget.map(|budget| format!(", of at most {}", counted(budget, "evaluation"))));
        if budgets().any(|budget| budget == u64::MAX) {
            terms += if budget.is_some() { " or the search's `time`" } else { ", of at most the search's `time`" };
        }
        if !self.has_finish {
            terms += "; give a `target` to compare rates of success";
        }
        let short = self.entrants.iter().filter_map(|entrant| entrant.stopped_short_text(budget)).collect();
        [vec![self.headline()], table(sides, &rows), vec![terms], short].concat().join("\n")
    }
}

impl Answer for Entrant {
    fn field(&self, name: &str) -> Fallible<Value> {
        let standing = &self.standing;
        let missing = |why: &str| Diagnostic::runtime(format!("`{}` has no `{name}`, because {why}", self.name));
        Ok(match name {
            "name" => Value::string(&self.name),
            "rate" => Value::Float(standing.rate()),
            "interval" => Value::tuple(<[f64; 2]>::from(standing.interval()).map(Value::Float)),
            "median_evaluations" => {
                Value::Float(standing.median_evaluations().ok_or_else(|| missing("no run succeeded"))?)
            }
            "mean_value" => Value::Float(standing.mean_value().ok_or_else(|| {
                missing(if standing.values.is_empty() { "no run met `require`" } else { "its values are infinite" })
            })?),
            "successes" => Value::count(standing.successes.len()),
            _ => Value::count(standing.runs),
        })
    }

    fn report(&self) -> String {
        let [rate, interval, median] = self.success_cells();
        format!(
            "{}: success {rate} ({interval}), median evaluations {median}, mean value {}",
            self.name,
            self.mean_cell()
        )
    }
}
