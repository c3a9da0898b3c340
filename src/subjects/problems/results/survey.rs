//! The results of `neighbourhood` and `landscape`.

use std::sync::Arc;

use super::trace::{caption, change_names, genes_text};
use super::{Found, counted, heading, indented, nothing_feasible, percent, score_text, table, value_text};
use crate::base::{Fallible, Limits, grouped};
use crate::engine::problems::{Basin, Landscape, Neighbourhood};
use crate::language::value::{Answer, Type, Value};
use crate::subjects::problems::rules::{CompiledProblem, value_of};

/// How many neighbours, and how many basins, a report lists.
const LISTED: usize = 8;

/// The result of `neighbourhood`.
#[derive(Debug)]
pub struct Surroundings {
    pub problem: Arc<CompiledProblem>,
    pub around: Neighbourhood,
    value: Option<Value>,
    text: String,
    /// The change that leads to each of the best neighbours.
    changes: Vec<String>,
}

impl Surroundings {
    pub fn ty(value: Type) -> Type {
        Type::answer(
            "neighbourhood",
            [("value", value), ("better", Type::Int), ("equal", Type::Int), ("worse", Type::Int)],
        )
    }

    /// `value` and `text` are the centre's.
    pub fn new(
        problem: Arc<CompiledProblem>,
        around: Neighbourhood,
        value: Option<Value>,
        text: String,
        limits: &Limits,
    ) -> Fallible<Surroundings> {
        for neighbour in around.neighbours.iter().take(LISTED) {
            problem.confirm(&neighbour.genes, neighbour.value.as_ref(), limits)?;
        }
        let best: Vec<_> = around.neighbours.iter().take(LISTED).map(|neighbour| &neighbour.genes[..]).collect();
        let changes = change_names(&problem, &around.centre.genes, &best, limits)?;
        Ok(Surroundings { problem, around, value, text, changes })
    }
}

impl Answer for Surroundings {
    fn field(&self, name: &str) -> Fallible<Value> {
        Ok(match name {
            "value" => self
                .value
                .clone()
                .ok_or_else(|| nothing_feasible(&self.problem, name, "this state breaks `require`"))?,
            "better" => Value::count(self.around.better),
            "equal" => Value::count(self.around.equal),
            _ => Value::count(self.around.worse),
        })
    }

    fn report(&self) -> String {
        let Neighbourhood { better, equal, worse, infeasible, neighbours, .. } = &self.around;
        let place = match (&self.value, better, equal, worse) {
            (None, ..) => "it breaks `require`".to_owned(),
            (Some(value), 0, 0, 0) => format!("value {}, at a dead end", value_text(value)),
            (Some(value), 0, 0, _) => format!("value {}, at a strict peak", value_text(value)),
            (Some(value), 0, ..) => format!("value {}, on a plateau", value_text(value)),
            (Some(value), ..) => format!("value {}, on a slope", value_text(value)),
        };
        let (all, [better, equal, worse]) =
            (counted(better + equal + worse, "neighbour"), [better, equal, worse].map(grouped));
        let mut lines = vec![format!("{place}: of {all}, {better} better, {equal} equal, {worse} worse")];
        if *infeasible > 0 {
            lines[0] += &format!(" (`require` fails for {})", grouped(infeasible));
        }
        lines.extend(indented(&self.text));
        if !neighbours.is_empty() {
            let rows = self
                .changes
                .iter()
                .zip(neighbours)
                .map(|(change, to)| vec![change.clone(), score_text(to.value.as_ref())]);
            lines.extend(table(
                "<>",
                &[heading(&["best changes", "value"])].into_iter().chain(rows).collect::<Vec<_>>(),
            ));
        }
        lines.join("\n")
    }
}

/// The result of `landscape`.
#[derive(Debug)]
pub struct Survey {
    pub problem: Arc<CompiledProblem>,
    pub landscape: Landscape,
    pub best: Option<Found>,
    /// What `show:` gives for each of the highest summits.
    captions: Vec<String>,
}

impl Survey {
    pub fn new(
        problem: Arc<CompiledProblem>,
        landscape: Landscape,
        best: Option<Found>,
        limits: &Limits,
    ) -> Fallible<Survey> {
        let mut captions = Vec::new();
        for basin in landscape.basins.iter().take(LISTED) {
            let summit = problem.space.state(basin.summit);
            problem.confirm(&summit, Some(&basin.value), limits)?;
            captions.push(caption(&problem, &summit, limits));
        }
        Ok(Survey { problem, landscape, best, captions })
    }

    pub fn ty(model: Type, value: Type) -> Type {
        let basin =
            Type::record([("state", model), ("value", value.clone()), ("size", Type::Int), ("optimal", Type::Bool)]);
        let counts =
            ["states", "feasible", "optima", "local_optima", "strict_local_optima", "plateaus", "largest_plateau"];
        let counts = counts.into_iter().map(|name| (name, Type::Int));
        Type::answer("landscape", counts.chain([("value", value), ("basins", Type::list(basin))]))
    }

    fn basin(&self, basin: &Basin) -> Value {
        Value::record([
            ("state", self.problem.decode(&self.problem.space.state(basin.summit)).into()),
            ("value", value_of(&basin.value)),
            ("size", Value::count(basin.size)),
            ("optimal", Value::Bool(basin.is_global)),
        ])
    }
}

impl Answer for Survey {
    fn field(&self, name: &str) -> Fallible<Value> {
        let landscape = &self.landscape;
        Ok(Value::count(match name {
            "states" => landscape.states,
            "feasible" => landscape.feasible,
            "optima" => landscape.optima,
            "local_optima" => landscape.local_optima,
            "strict_local_optima" => landscape.strict_local_optima,
            "plateaus" => landscape.plateaus,
            "largest_plateau" => landscape.largest_plateau,
            "basins" => return Ok(Value::list(landscape.basins.iter().map(|basin| self.basin(basin)))),
            _ => {
                let value = self.best.as_ref().map(|best| best.value.clone());
                return value.ok_or_else(|| nothing_feasible(&self.problem, name, "no state meets `require`"));
            }
        }))
    }

    fn report(&self) -> String {
        let Landscape { states, feasible, optima, local_optima, strict_local_optima, plateaus, basins, .. } =
            &self.landscape;
        let all = format!("all {} were evaluated", counted(*states, "state"));
        let Some(best) = &self.best else { return format!("no state meets `require` (proved: {all})") };
        let mut lines = vec![format!(
            "{} of value {}, and {}, {} of them strict (exact: {all})",
            counted(*optima, "global optimum"),
            value_text(&best.value),
            counted(*local_optima, "local optimum"),
            grouped(strict_local_optima),
        )];
        if feasible < states {
            lines.push(format!("  `require` holds in {}", counted(*feasible, "state")));
        }
        lines.push(match plateaus {
            0 => "  no plateaus".to_owned(),
            _ => format!(
                "  {}, the largest of {} states",
                counted(*plateaus, "plateau"),
                grouped(self.landscape.largest_plateau)
            ),
        });
        let share = |size: u64| percent(size as f64 / *feasible as f64);
        let winning = basins.iter().filter(|basin| basin.is_global).map(|basin| basin.size).sum();
        let counted_states = if feasible < states { "states that meet `require`" } else { "states" };
        lines.push(format!(
            "  steepest ascent reaches a global optimum from {} of the {counted_states}",
            share(winning)
        ));
        let row = |(basin, caption): (&Basin, &String)| {
            let summit = genes_text(&self.problem.space, &self.problem.space.state(basin.summit), &[]);
            vec![summit, score_text(Some(&basin.value)), grouped(basin.size), share(basin.size), caption.clone()]
        };
        let rows = [heading(&["summit", "value", "basin", "share"])]
            .into_iter()
            .chain(basins.iter().zip(&self.captions).map(row));
        lines.extend(table("<>>><", &rows.collect::<Vec<_>>()));
        if basins.len() > LISTED {
            lines.push(format!("  and {}", counted((basins.len() - LISTED) as u64, "more basin")));
        }
        lines.join("\n")
    }
}
