//! Pictures of a search's course and of a race.

use crate::base::{Diagnostic, Fallible, grouped};
use crate::command::numbers::significant;
use crate::command::{Context, headline};
use crate::engine::problems::{Method, Moment};
use crate::language::value::Answer;
use crate::picture::plot::{Axis, Frame, Plot, Series, Style, Ticks};
use crate::picture::{Figure, Picture};
use crate::subjects::problems::results::{Entrant, Race, Solution};

/// A longer history is stepped through in even strides.
const MAX_FRAMES: usize = 300;

pub fn solution(context: &mut Context, solution: &Solution) -> Fallible<Picture> {
    let history = &solution.outcome.history;
    if history.is_empty() {
        return Err(Diagnostic::runtime("there is nothing to draw, because no state met `require`"));
    }
    let has_generations = matches!(solution.plan.method, Method::Genetic(_) | Method::Beam(_));
    let x = |moment: &Moment| (if has_generations { moment.step } else { moment.evaluations }) as f64;
    let mean_name = if has_generations { "mean" } else { "current" };
    let means =
        Series::new(mean_name, Style::Line, history.iter().filter_map(|moment| Some((x(moment), moment.mean?))));
    let best = Series::new("best so far", Style::Line, history.iter().map(|moment| (x(moment), moment.best.to_f64())));

    let mut frames = Vec::new();
    let stride = history.len().div_ceil(MAX_FRAMES);
    for (_, moment) in history.iter().enumerate().filter(|(index, _)| index % stride == 0 || index + 1 == history.len())
    {
        let mut caption = match has_generations {
            true => format!("Generation {}", grouped(moment.step)),
            false => format!("Evaluation {}", grouped(moment.evaluations)),
        };
        caption += &format!(": best so far {}", significant(moment.best.to_f64()));
        caption.extend(moment.mean.map(|mean| format!(", {mean_name} {}", significant(mean))));
        caption.extend(moment.population.as_ref().map(|variety| format!(", {} distinct", grouped(variety.distinct))));
        let leader = moment.population.as_ref().and_then(|variety| variety.leader.as_ref());
        let leader = leader.map(|genes| context.interpreter().display(&solution.problem.decode(genes))).transpose()?;
        let inset = leader.map(|state| format!("best member\n{state}")).unwrap_or_default();
        frames.push(Frame { x: x(moment), caption: caption + ".", inset });
    }
    let plot = Plot {
        x: Axis::new(if has_generations { "generation" } else { "evaluations" }, Ticks::Whole),
        y: Axis::new(if solution.problem.is_minimising { "value (lower is better)" } else { "value" }, Ticks::Decimal),
        series: [best, means].into_iter().filter(|series| !series.points.is_empty()).collect(),
        band: None,
        frames,
    };
    let title = format!("{} on {}", solution.search.name, solution.problem.model.title());
    Ok(Picture::new(title, Figure::Plot(plot)).note(headline(&solution.report())))
}

pub fn race(race: &Race) -> Picture {
    let runs = race.entrants.first().map_or(0, |entrant| entrant.standing.runs);
    let earliest = race.entrants.iter().filter_map(|entrant| entrant.standing.successes.first()).min();
    let percent = |count: usize| 100.0 * count as f64 / runs.max(1) as f64;
    let (x, y, series): (_, _, Vec<_>) = if let Some(earliest) = earliest {
        let curve = |Entrant { name, budget, standing }: &Entrant| {
            let rises = standing.successes.iter().enumerate().map(|(before, at)| (*at as f64, percent(before + 1)));
            let rate = percent(standing.successes.len());
            // A search without a budget has its last success for an end.
            let end = (*budget < u64::MAX).then_some((*budget.max(earliest) as f64, rate));
            Series::new(
                format!("{name}: {}%", significant(rate)),
                Style::Stairs,
                [((earliest / 2).max(1) as f64, 0.0)].into_iter().chain(rises).chain(end),
            )
        };
        (
            Axis::new("evaluations", Ticks::PowersOfTen),
            "% of runs that have succeeded",
            race.entrants.iter().map(curve).collect(),
        )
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
        (
            Axis::new("value", Ticks::Decimal),
            "% of runs that ended at least this well",
            race.entrants.iter().map(curve).collect(),
        )
    };
    let plot = Plot { x, y: Axis::new(y, Ticks::Whole).including(&[0.0, 100.0]), series, ..Plot::default() };
    let runs = if runs == 1 { "1 run".to_owned() } else { format!("{} runs", grouped(runs)) };
    Picture::new(format!("A race on {}, {runs} each", race.problem.model.title()), Figure::Plot(plot))
        .note(headline(&race.report()))
}
