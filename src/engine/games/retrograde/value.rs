//! What retrograde analysis knows of the states' values.

use std::fmt;
use std::ops::{Index, IndexMut};

use super::super::score::{Number, Score};
use super::intervals::Interval;

/// Floats that differ by less than this share may be one number, worked out in two ways.
const ROUNDING: f64 = 1e-12;

/// For each node, its value if that is known exactly. Where cycles pass through chance few are, and the rest take four
/// bytes each.
#[derive(Clone)]
pub struct Values<V> {
    place_of: Vec<u32>,
    /// The first stands for every node that has never been written to.
    places: Vec<Option<V>>,
}

impl<V> Values<V> {
    pub fn new(nodes: usize) -> Values<V> {
        Values { place_of: vec![0; nodes], places: vec![None] }
    }

    /// Those that are known, in no particular order.
    pub fn known(&self) -> impl Iterator<Item = &V> {
        self.places.iter().flatten()
    }
}

impl<V> Index<usize> for Values<V> {
    type Output = Option<V>;

    #[inline]
    fn index(&self, node: usize) -> &Option<V> {
        &self.places[self.place_of[node] as usize]
    }
}

impl<V> IndexMut<usize> for Values<V> {
    #[inline]
    fn index_mut(&mut self, node: usize) -> &mut Option<V> {
        if self.place_of[node] == 0 {
            self.place_of[node] = self.places.len() as u32;
            self.places.push(None);
        }
        &mut self.places[self.place_of[node] as usize]
    }
}

pub enum StateValue<V> {
    Exact(V),
    /// The first player's result has been through rounding, and is proved to lie here.
    Within(Interval),
}

impl<V: Score> StateValue<V> {
    fn interval(&self) -> Interval {
        match self {
            StateValue::Exact(value) => Interval::around(value.result_for(0)),
            StateValue::Within(interval) => *interval,
        }
    }

    /// False only if the two are proved to differ.
    pub fn may_equal(&self, other: &StateValue<V>) -> bool {
        match (self, other) {
            (StateValue::Exact(ours), StateValue::Exact(theirs)) => ours == theirs,
            _ => self.interval().overlaps(other.interval()),
        }
    }

    /// Whether the two differ by no more than Floats do when they are added in another order.
    pub fn is_within_rounding(&self, other: &StateValue<V>) -> bool {
        let (StateValue::Exact(ours), StateValue::Exact(theirs)) = (self, other) else { return false };
        let is_close = |(one, other): (&Number, &Number)| {
            !matches!(one, Number::Exact(_))
                && (one.to_f64() - other.to_f64()).abs() <= ROUNDING * one.to_f64().abs().min(other.to_f64().abs())
        };
        ours.to_payoff().numbers().iter().zip(theirs.to_payoff().numbers()).all(is_close)
    }

    /// False only if it is proved to lie outside these ends.
    pub fn may_lie_between(&self, [low, high]: &[Number; 2]) -> bool {
        match self {
            StateValue::Exact(value) => (low..=high).contains(&value.to_payoff().first()),
            StateValue::Within(interval) => interval.overlaps(Interval { low: low.to_f64(), high: high.to_f64() }),
        }
    }
}

impl<V: Score> fmt::Display for StateValue<V> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            StateValue::Exact(value) => value.to_payoff().fmt(formatter),
            StateValue::Within(interval) => write!(formatter, "about {}", interval.rounded().0),
        }
    }
}
