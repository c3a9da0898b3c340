//! Pictures of a search's course and of a race.

use super::results::{Entrant, Race, Solution};
use crate::base::{Diagnostic, Fallible, counted, grouped};
use crate::command::numbers::significant;
use crate::command::{Context, Report};
use crate::engine::problems::Snapshot;
use crate::picture::plot::{Axis, Frame, Plot, Series, Style, Ticks};
use crate::picture::{Figure, Picture};

/// A longer history is stepped through in even strides.
const MAX_FRAMES: usize = 300;

pub fn solution(context: &mut Context, solution: &Solution) -> Fallible<Picture> {
    let history = &solution.outcome.history;
    if history.is_empty() {
        return Err(Diagnostic::runtime("there is nothing to draw, because no state met `require`"));
    }
    let has_generations = solution.plan.method.traits().has_generations;
    let x = |point: &Snapshot| (if has_generations { point.step } else { point.evaluations }) as f64;
    let mean_name = if has_generations { "mean" } else { "current" };
    let means = Series::new(mean_name, Style::Line, history.iter().filter_map(|point| Some((x(point), point.mean?))));
    let best = Series::new("best so far", Style::Line, history.iter().map(|point| (x(point), point.best.to_f64())));

    let mut frames = Vec::new();
    let stride = history.len().div_ceil(MAX_FRAMES);
    for (_, point) in history.iter().enumerate().filter(|(index, _)| index % stride == 0 || index + 1 == history.len())
    {
        let mut caption = match has_generations {
            true => format!("Generation {}", grouped(point.step)),
            false => format!("Evaluation {}", grouped(point.evaluations)),
        };
        caption += &format!(": best so far {}", significant(point.best.to_f64()));
        caption.extend(point.mean.map(|mean| format!(", {mean_name} {}", significant(mean))));
        caption
            .extend(point.population.as_ref().map(|diversity| format!(", {} distinct", grouped(diversity.distinct))));
        let leader = point.population.as_ref().and_then(|diversity| diversity.leader.as_ref());
        let leader = leader.map(|genes| context.interpreter().display(&solution.problem.decode(genes))).transpose()?;
        let inset = leader.map(|state| format!("best member\n{state}")).unwrap_or_default();
        frames.push(Frame { x: x(point), caption: caption + ".", inset });
    }
    let plot = Plot {
        x: Axis::new(if has_generations { "generation" } else { "evaluations" }, Ticks::Whole),
        y: Axis::new(if solution.problem.is_minimising { "value (lower is better)" } else { "value" }, Ticks::Decimal),
        series: [best, means].into_iter().filter(|series| !series.points.is_empty()).collect(),
        band: None,
        frames,
    };
    let title = format!("{} on {}", solution.search.name, solution.problem.model.title());
    Ok(Picture::new(title, Figure::Plot(plot)).note(solution.headline()))
}

pub fn race(race: &Race) -> Picture {
    let runs = race.entrants[0].standing.runs;
    let earliest = race.entrants.iter().filter_map(|entrant| entrant.standing.successes.first()).min();
    let percent = |count: usize| 100.0 * count as f64 / runs.max(1) as f64;
    let (x, y, series): (_, _, Vec<_>) = if let Some(earliest) = earliest {
        let curve = |Entrant { name, budget, standing }: &Entrant| {
            let rises = standing.successes.iter().enumerate().map(|(before, at)| (*at as f64, percent(before + 1)));
            let rate = percent(standing.successes.len());
            // A search without a budget has its last success for an end.
            let end = (*budget < u64::MAX).then_some((*budget.max(earliest) as f64, rate));
            let points = [((earliest / 2).max(1) as f64, 0.0)].into_iter().chain(rises).chain(end);
            Series::new(format!("{name}: {}%", significant(rate)), Style::Stairs, points)
        };
        let series = race.entrants.iter().map(curve).collect();
        (Axis::new("evaluations", Ticks::PowersOfTen), "% of runs that have succeeded", series)
    } else {
        let is_minimising = race.problem.is_minimising;
        let curve = |Entrant { name, standing, .. }: &Entrant| {
            let mut values = standing.values.clone();
            values.sort_by(f64::total_cmp);
            let as_good = |below: usize| percent(if is_minimising { below } else { values.len() - below });
            let start = values.first().map(|least| (*least, as_good(0)));
            let changes = values.iter().enumerate().map(|(before, value)| (*value, as_good(before + 1)));
            Series::new(name, Style::Stairs, start.into_iter().chain(changes))
        };
        let series = race.entrants.iter().map(curve).collect();
        (Axis::new("value", Ticks::Decimal), "% of runs that ended at least this well", series)
    };
    let plot = Plot { x, y: Axis::new(y, Ticks::Whole).including(&[0.0, 100.0]), series, ..Plot::default() };
    let title = format!("A race on {}, {} each", race.problem.model.title(), counted(runs, "run"));
    Picture::new(title, Figure::Plot(plot)).note(race.headline())
}
