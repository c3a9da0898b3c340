//! Values where cycles pass through chance: a lower and an upper bound for each state, squeezed together.
//!
//! Sweeping alone would stall where a player can keep play going round, because a cycle confirms whatever is believed
//! of it. So the bounds are also pulled in to what the players can force by leaving (see `attractor`). Every average
//! is widened by its greatest rounding error, so the bounds hold whenever the work stops.
//!
//! Sweeps are slow where play lasts long, and stop short where an exit is too rare for a Float to notice. So they take
//! turns with `improvement`, each turn longer than the last, and whichever suits the component finishes it.

use super::super::game::Turn;
use super::super::graph::Graph;
use super::super::halt::Walked;
use super::super::score::Number;
use super::attractor::Component;
use super::elimination::StepBudget;
use super::improvement::{self, Arithmetic};

const SWEEPS_PER_PULL: usize = 16;
/// A bound that moves by less than this share of the largest payoff has stopped.
const STILL: f64 = 1e-15;
/// Bounds that have stopped are good enough if the component has added no more than this share to their width.
pub const TIGHT: f64 = 2e-12;
/// If it has added more than this, they are of little use, and `improvement` may take as long as it needs.
const LOOSE: f64 = 1e-8;
const FIRST_TURN_PULLS: u64 = 64;
/// Bounds from strategy iteration in Floats allow for the worst rounding, so a turn this many times longer narrows them.
const POLISHING: u64 = 4;
/// In its turn `improvement` gets a step for each move and each pull, and at least this once the bounds have stopped.
const LAST_TURN_STEPS: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// The floats on both sides of a number that was rounded to `float`.
    pub fn around(float: f64) -> Interval {
        let error = float.abs() * f64::EPSILON;
        Interval { low: float - error, high: float + error }
    }

    /// The bounds of a sum with a number that was rounded to `float`.
    pub fn plus(self, float: f64) -> Interval {
        let Interval { low, high } = Interval::around(float);
        Interval { low: (self.low + low).next_down(), high: (self.high + high).next_up() }
    }

    pub fn width(self) -> f64 {
        self.high - self.low
    }

    pub fn middle(self) -> f64 {
        self.low.midpoint(self.high)
    }

    /// Its middle with only the decimals that mean something, and a power of ten that bounds the error of that.
    pub fn rounded(self) -> (f64, f64) {
        let width = self.high - self.low + self.high.abs().max(self.low.abs()) * 4.0 * f64::EPSILON;
        if width == 0.0 {
            return (self.low, 0.0);
        }
        let exponent = width.log10().ceil() as i32;
        let decimals = (-exponent).max(0) as usize;
        let read = |text: String| text.parse::<f64>().expect("a float's text reads back");
        (read(format!("{:.decimals$}", self.middle())), read(format!("1e{exponent}")))
    }

    #[inline]
    pub fn max(self, other: Interval) -> Interval {
        Interval { low: self.low.max(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    pub fn min(self, other: Interval) -> Interval {
        Interval { low: self.low.min(other.low), high: self.high.min(other.high) }
    }

    pub fn overlaps(self, other: Interval) -> bool {
        self.low <= other.high && other.low <= self.high
    }
}

/// The bounds of a state from those of its children.
#[inline]
pub fn back_up(graph: &Graph, node: usize, probabilities: &[f64], intervals: &[Interval]) -> Interval {
    let children = graph.children.of(node).map(|child| intervals[child]);
    match graph.turns[node] {
        Turn::Player(0) => children.reduce(Interval::max).unwrap_or_default(),
        Turn::Player(_) => children.reduce(Interval::min).unwrap_or_default(),
        Turn::Chance | Turn::Over => mean(children, probabilities),
    }
}

/// The bounds of a chance node, widened by the greatest rounding error. Its `probabilities` may have others after them.
#[inline]
pub fn mean(children: impl ExactSizeIterator<Item = Interval>, probabilities: &[f64]) -> Interval {
    let terms = children.len() + 2;
    let (mut low, mut high, mut size) = (0.0, 0.0, 0.0);
    for (child, probability) in children.zip(probabilities) {
        low += probability * child.low;
        high += probability * child.high;
        size += probability * child.low.abs().max(child.high.abs());
    }
    let error = size * f64::EPSILON * terms as f64;
    Interval { low: low - error, high: high + error }
}

/// The probabilities of a node's children, if nature moves there.
pub fn float_probabilities(graph: &Graph, node: usize) -> Vec<f64> {
    match graph.turns[node] {
        Turn::Chance => graph.probabilities(node).iter().map(|probability| probability.to_f64()).collect(),
        _ => Vec::new(),
    }
}

/// Finds the bounds of a component's members, given those of the states that it leads to.
pub fn iterate(component: &Component, intervals: &mut [Interval], poll: &mut dyn FnMut() -> Walked<()>) -> Walked<()> {
    let widest = component.exits().fold(Interval::default(), |widest, exit| Interval {
        low: widest.low.min(intervals[exit].low),
        high: widest.high.max(intervals[exit].high),
    });
    component.nodes().for_each(|node| intervals[node] = widest);
    let inherited = component.exits().map(|exit| intervals[exit].width()).fold(0.0, f64::max);
    let largest = widest.high.max(-widest.low);
    let mut pulls = FIRST_TURN_PULLS;
    loop {
        let has_stopped = sweep(component, intervals, STILL * largest, pulls, poll)?;
        let share = pulls.saturating_mul(component.edges() as u64);
        for arithmetic in [Arithmetic::Floats, Arithmetic::Fractions] {
            let added = component.nodes().map(|node| intervals[node].width()).fold(0.0, f64::max) - inherited;
            let steps_left = match has_stopped {
                true if added <= TIGHT * largest => return Ok(()),
                true if added > LOOSE * largest => u64::MAX,
                true => share.max(LAST_TURN_STEPS),
                false => share,
            };
            let mut budget = StepBudget { steps_left, poll };
            let is_proved = improve(component, intervals, largest, arithmetic, &mut budget);
            let is_spent = budget.steps_left == 0;
            poll()?;
            if is_proved {
                return sweep(component, intervals, STILL * largest, pulls.saturating_mul(POLISHING), poll).map(|_| ());
            } else if is_spent {
                break;
            }
        }
        if has_stopped {
            return Ok(());
        }
        pulls = pulls.saturating_mul(2);
    }
}

/// Narrows the bounds by strategy iteration, and says whether that proved both sides. No exit is further than
/// `largest` from 0.
fn improve(
    component: &Component,
    intervals: &mut [Interval],
    largest: f64,
    arithmetic: Arithmetic,
    budget: &mut StepBudget,
) -> bool {
    let graph = component.graph;
    let rounded_weights = (component.nodes().filter(|&node| graph.turns[node] == Turn::Chance))
        .flat_map(|node| graph.probabilities(node))
        .filter(|probability| probability.exact().is_none())
        .count();
    let rounding = largest * f64::EPSILON * (4 * rounded_weights + 2) as f64;
    let mut is_proved = true;
    // The first player's strategy gives the lower bounds, if it has met a best reply, and the other way round.
    for player in [0, 1] {
        let exit_value =
            |exit: usize| Number::Float(if player == 0 { intervals[exit].low } else { intervals[exit].high });
        let solution = improvement::solve(component, &exit_value, arithmetic, budget);
        let Some(solution) = solution.filter(|solution| solution.is_best[1 - player]) else {
            is_proved = false;
            continue;
        };
        // A result that cannot be told from 0 was not tested against endless play.
        let error = 4.0 * solution.error + rounding;
        for (node, result) in component.nodes().zip(solution.results) {
            let Interval { low, high } = &mut intervals[node];
            match player {
                0 => *low = low.max(result.to_f64() - error),
                _ => *high = high.min(result.to_f64() + error),
            }
        }
    }
    is_proved
}

/// Sweeps, and pulls the bounds in at most `pulls` times. Says whether no bound moves by more than `still`.
fn sweep(
    component: &Component,
    intervals: &mut [Interval],
    still: f64,
    pulls: u64,
    poll: &mut dyn FnMut() -> Walked<()>,
) -> Walked<bool> {
    let graph = component.graph;
    let probabilities: Vec<Vec<f64>> = component.nodes().map(|node| float_probabilities(graph, node)).collect();
    let narrow = |interval: &mut Interval, low: f64, high: f64| {
        let has_moved = low - interval.low > still || interval.high - high > still;
        *interval = Interval { low: interval.low.max(low), high: interval.high.min(high) };
        has_moved
    };
    for _ in 0..pulls {
        let mut has_moved = false;
        for _ in 0..SWEEPS_PER_PULL {
            poll()?;
            has_moved = false;
            // In this order a member follows its children, but for a few edges back.
            for (node, probabilities) in component.nodes().rev().zip(probabilities.iter().rev()) {
                let Interval { low, high } = back_up(graph, node, probabilities, intervals);
                has_moved |= narrow(&mut intervals[node], low, high);
            }
            if !has_moved {
                break;
            }
        }
        let highs = component.forced(0, &0.0, |node| intervals[node].high);
        let lows = component.forced(1, &0.0, |node| intervals[node].low);
        for (node, (low, high)) in component.nodes().zip(lows.into_iter().zip(highs)) {
            has_moved |= narrow(&mut intervals[node], low.unwrap_or(0.0), high.unwrap_or(0.0));
        }
        if !has_moved {
            return Ok(true);
        }
    }
    Ok(false)
}
