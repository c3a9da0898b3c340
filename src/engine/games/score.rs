//! The values that searches back up.
//!
//! A search is compiled three times: for `i64` and `f64`, which are fast, and for [`Payoff`], which holds anything,
//! fractions and one result for each player included. Results always come back as a `Payoff`.

use std::cmp::Ordering;
use std::fmt;

use crate::base::{Diagnostic, Fallible};
use crate::number::Exact;

/// Up to this, every whole number is a Float.
pub const WHOLE_FLOATS: u64 = 1 << f64::MANTISSA_DIGITS;
/// A longer [`Number::Unrounded`] is rounded after all, so that a game in Floats is never held up by its fractions.
const MAX_UNROUNDED_BITS: u64 = 256;
/// A weight below this share of the total is all but lost in a sum of Floats.
const FAINT: f64 = 1e-12;

/// An exact number, or one that has been through floating point. A Float stands for its shortest decimal.
#[derive(Clone, Debug)]
pub enum Number {
    Exact(Exact),
    /// The true value of a number that is shown as a Float.
    Unrounded(Exact),
    Float(f64),
}

impl Number {
    /// A decimal as it is meant on paper. A Float that needs all its digits has been rounded already, and stays.
    pub fn on_paper(float: f64) -> Number {
        let is_short = || {
            let text = format!("{:e}", float.abs());
            text.find('e').is_some_and(|length| length <= f64::DIGITS as usize + ".".len())
        };
        let is_decimal = float.is_finite() && (float.fract() == 0.0 || is_short());
        let number = Number::Float(float);
        if is_decimal { number.to_exact().map_or(number, Number::Unrounded) } else { number }
    }

    /// The same number, to be shown as a Float.
    pub fn shown_as_float(self) -> Number {
        if let Number::Exact(exact) = self { Number::Unrounded(exact) } else { self }
    }

    /// What it stands for, as a number that no arithmetic rounds. An infinity stays as it is.
    pub fn in_fractions(self) -> Number {
        self.to_exact().map_or(self, Number::Exact)
    }

    /// Each of `weights` as a share of their `total`, which is finite and above 0. Nothing is rounded, unless some
    /// weight has been already and none is so faint that it would be lost.
    pub fn shares(weights: &[Number], total: &Number) -> Fallible<Vec<Number>> {
        let is_faint = |weight: &Number| !weight.is_zero() && weight.to_f64() < FAINT * total.to_f64();
        let has_float = weights.iter().any(|weight| weight.exact().is_none());
        if matches!(total, Number::Exact(_)) || (has_float && !weights.iter().any(is_faint)) {
            return weights.iter().map(|weight| weight.over(total)).collect();
        }
        Ok(Number::exact_shares(weights)?.into_iter().map(Number::shown_as_float).collect())
    }

    /// Each of `weights` as a share of their total, in fractions.
    pub fn exact_shares(weights: &[Number]) -> Fallible<Vec<Number>> {
        let weights: Vec<Number> = weights.iter().cloned().map(Number::in_fractions).collect();
        let total = weights.iter().try_fold(Number::from(0), |total, weight| total.plus(weight))?;
        weights.iter().map(|weight| weight.over(&total)).collect()
    }

    /// Whether it is finite and has been through floating point.
    pub fn is_rounded(&self) -> bool {
        matches!(self, Number::Float(float) if float.is_finite())
    }

    /// Whether it is a Float that needs every digit, and so was probably rounded when it was computed.
    pub fn needs_every_digit(&self) -> bool {
        let is_long = |float: f64| float.abs() >= WHOLE_FLOATS as f64 || Number::on_paper(float).is_rounded();
        !matches!(self, Number::Exact(_)) && self.as_float().is_some_and(is_long)
    }

    /// About how many operations on short numbers it takes to make it. Keeping a fraction in lowest terms takes time
    /// quadratic in its length.
    pub fn steps(&self) -> u64 {
        let words = self.exact().map_or(0, |exact| exact.bits() / u64::from(u64::BITS));
        1 + words * (16 + words / 2)
    }

    #[inline]
    pub fn exact(&self) -> Option<&Exact> {
        match self {
            Number::Exact(exact) | Number::Unrounded(exact) => Some(exact),
            Number::Float(_) => None,
        }
    }

    /// What it stands for, unless it is infinite.
    pub fn to_exact(&self) -> Option<Exact> {
        match *self {
            Number::Float(float) if float.fract() == 0.0 && float.abs() <= WHOLE_FLOATS as f64 => {
                Some(Exact::from(float as i64))
            }
            Number::Float(float) => Exact::from_f64(float).ok(),
            Number::Exact(ref exact) | Number::Unrounded(ref exact) => Some(exact.clone()),
        }
    }

    pub fn to_f64(&self) -> f64 {
        match self {
            Number::Exact(exact) | Number::Unrounded(exact) => exact.to_f64(),
            Number::Float(float) => *float,
        }
    }

    /// The Float that stands for just this number, if there is one.
    pub fn as_float(&self) -> Option<f64> {
        Some(self.to_f64()).filter(|&float| Number::Float(float) == *self)
    }

    pub fn is_zero(&self) -> bool {
        self.exact().map_or_else(|| self.to_f64() == 0.0, Exact::is_zero)
    }

    pub fn plus(&self, other: &Number) -> Fallible<Number> {
        self.combine(other, Exact::add, |left, right| left + right)
    }

    /// The sum with a finite `reward`, which is never rounded: a window that is moved by a reward must move exactly.
    fn rewarded(&self, reward: &Number, add: fn(&Exact, &Exact) -> Fallible<Exact>) -> Fallible<Number> {
        match (self, reward) {
            (Number::Exact(value), Number::Exact(reward)) => add(value, reward).map(Number::Exact),
            _ if let Some((value, reward)) = self.to_exact().zip(reward.to_exact()) => {
                add(&value, &reward).map(Number::Unrounded)
            }
            _ => Ok(self.clone()),
        }
    }

    pub fn times(&self, other: &Number) -> Fallible<Number> {
        self.combine(other, Exact::mul, |left, right| left * right)
    }

    pub fn over(&self, other: &Number) -> Fallible<Number> {
        self.combine(other, Exact::div, |left, right| left / right)
    }

    #[inline]
    fn combine(
        &self,
        other: &Number,
        exactly: impl Fn(&Exact, &Exact) -> Fallible<Exact>,
        in_floats: impl Fn(f64, f64) -> f64,
    ) -> Fallible<Number> {
        if let (Number::Exact(left), Number::Exact(right)) = (self, other) {
            return exactly(left, right).map(Number::Exact);
        }
        match self.exact().zip(other.exact()).and_then(|(left, right)| exactly(left, right).ok()) {
            Some(result) if result.bits() <= MAX_UNROUNDED_BITS => Ok(Number::Unrounded(result)),
            Some(result) => Ok(Number::Float(result.to_f64())),
            None => defined(in_floats(self.to_f64(), other.to_f64())).map(Number::Float),
        }
    }
}

fn defined(float: f64) -> Fallible<f64> {
    if float.is_nan() {
        return Err(Diagnostic::runtime("a chance node's average of `inf` and `-inf` has no value")
            .help("use large finite utilities in a game with chance"));
    }
    Ok(float)
}

impl From<i64> for Number {
    fn from(int: i64) -> Number {
        Number::Exact(Exact::from(int))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Number) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Number) -> Option<Ordering> {
        match (self.exact(), other.exact()) {
            (Some(left), Some(right)) => left.partial_cmp(right),
            (None, None) => self.to_f64().partial_cmp(&other.to_f64()),
            (None, Some(_)) => other.partial_cmp(self).map(Ordering::reverse),
            // Many exact numbers round to one Float.
            (Some(left), None) => Some(
                self.to_f64()
                    .partial_cmp(&other.to_f64())?
                    .then_with(|| other.to_exact().map_or_else(|| 0.cmp(&left.signum()), |right| left.cmp(&right))),
            ),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Number::Exact(exact) => exact.fmt(formatter),
            Number::Unrounded(_) | Number::Float(_) => write!(formatter, "{:?}", self.to_f64() + 0.0),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Payoff {
    /// The first player's result. A second player's is its negative.
    One(Number),
    /// Each player's result.
    Each(Vec<Number>),
}

impl Payoff {
    pub fn numbers(&self) -> &[Number] {
        match self {
            Payoff::One(number) => std::slice::from_ref(number),
            Payoff::Each(numbers) => numbers,
        }
    }

    /// The first player's result.
    pub fn first(&self) -> &Number {
        &self.numbers()[0]
    }

    pub fn is_zero(&self) -> bool {
        self.numbers().iter().all(Number::is_zero)
    }

    /// The same payoff, in numbers that no arithmetic rounds.
    pub fn in_fractions(self) -> Payoff {
        self.map(Number::in_fractions)
    }

    pub fn map(self, change: impl Fn(Number) -> Number) -> Payoff {
        match self {
            Payoff::One(number) => Payoff::One(change(number)),
            Payoff::Each(numbers) => Payoff::Each(numbers.into_iter().map(change).collect()),
        }
    }

    /// A payoff of the same shape, made from each number and its index.
    fn try_map(&self, mut change: impl FnMut(usize, &Number) -> Fallible<Number>) -> Fallible<Payoff> {
        Ok(match self {
            Payoff::One(number) => Payoff::One(change(0, number)?),
            Payoff::Each(numbers) => {
                Payoff::Each(numbers.iter().enumerate().map(|(i, number)| change(i, number)).collect::<Fallible<_>>()?)
            }
        })
    }
}

impl fmt::Display for Payoff {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Payoff::One(number) => number.fmt(formatter),
            Payoff::Each(numbers) => {
                write!(formatter, "({})", numbers.iter().map(Number::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

pub trait Score: Clone + PartialEq + fmt::Debug + Send + Sync + 'static {
    /// True when [`Score::rank`] and [`Score::from_rank`] can be used.
    const RANKED: bool;

    /// Whether `player` would rather have this than `other`.
    fn beats(&self, other: &Self, player: usize) -> bool;

    /// True when one number stands for both players, so that a gain for one is a loss for the other.
    fn is_single(&self) -> bool {
        true
    }

    /// The numbers of a value that is not held in one word.
    fn wide_numbers(&self) -> &[Number] {
        &[]
    }

    /// Adds `probability * self` to `sum`.
    fn add_share(&self, probability: &Number, sum: Option<Self>) -> Fallible<Self>;

    /// The value of a move with this `reward`, which leads to a state that is worth `self`.
    fn plus(&self, reward: &Payoff) -> Fallible<Self>;

    /// The inverse of [`Score::plus`].
    fn minus(&self, reward: &Payoff) -> Fallible<Self>;

    /// What `player` gets, approximately.
    fn result_for(&self, player: usize) -> f64;

    fn to_payoff(&self) -> Payoff;

    /// An integer in the same order as the values, so that a window can be one value wide.
    fn rank(&self) -> i64;

    fn from_rank(rank: i64) -> Self;

    /// A payoff that this type can hold.
    fn from_payoff(payoff: &Payoff) -> Self;
}

fn signed(value: f64, player: usize) -> f64 {
    if player == 0 { value } else { -value }
}

impl Score for i64 {
    const RANKED: bool = true;

    #[inline]
    fn beats(&self, other: &i64, player: usize) -> bool {
        if player == 0 { self > other } else { self < other }
    }

    fn add_share(&self, _: &Number, _: Option<i64>) -> Fallible<i64> {
        unreachable!("a game with chance has fractions for values")
    }

    #[inline]
    fn plus(&self, reward: &Payoff) -> Fallible<i64> {
        Ok(self.saturating_add(i64::from_payoff(reward)))
    }

    #[inline]
    fn minus(&self, reward: &Payoff) -> Fallible<i64> {
        Ok(self.saturating_sub(i64::from_payoff(reward)))
    }

    fn result_for(&self, player: usize) -> f64 {
        signed(*self as f64, player)
    }

    fn to_payoff(&self) -> Payoff {
        Payoff::One(Number::from(*self))
    }

    #[inline]
    fn rank(&self) -> i64 {
        *self
    }

    #[inline]
    fn from_rank(rank: i64) -> i64 {
        rank
    }

    fn from_payoff(payoff: &Payoff) -> i64 {
        match payoff.first() {
            Number::Exact(exact) | Number::Unrounded(exact) => exact.to_i64().expect("the game's values are Ints"),
            Number::Float(float) => *float as i64,
        }
    }
}

impl Score for f64 {
    const RANKED: bool = true;

    #[inline]
    fn beats(&self, other: &f64, player: usize) -> bool {
        if player == 0 { self > other } else { self < other }
    }

    fn add_share(&self, probability: &Number, sum: Option<f64>) -> Fallible<f64> {
        defined(sum.unwrap_or(0.0) + probability.to_f64() * self)
    }

    fn plus(&self, _: &Payoff) -> Fallible<f64> {
        unreachable!("rewards are not added in Floats, which round")
    }

    fn minus(&self, reward: &Payoff) -> Fallible<f64> {
        self.plus(reward)
    }

    fn result_for(&self, player: usize) -> f64 {
        signed(*self, player)
    }

    fn to_payoff(&self) -> Payoff {
        Payoff::One(Number::Float(*self))
    }

    /// The bits of a float's magnitude are in the order of the magnitudes.
    #[inline]
    fn rank(&self) -> i64 {
        let magnitude = self.abs().to_bits() as i64;
        if *self < 0.0 { -magnitude } else { magnitude }
    }

    #[inline]
    fn from_rank(rank: i64) -> f64 {
        f64::from_bits(rank.unsigned_abs()).copysign(rank as f64)
    }

    fn from_payoff(payoff: &Payoff) -> f64 {
        payoff.first().to_f64()
    }
}

impl Score for Payoff {
    const RANKED: bool = false;

    fn beats(&self, other: &Payoff, player: usize) -> bool {
        match self {
            Payoff::One(number) if player == 0 => number > other.first(),
            Payoff::One(number) => number < other.first(),
            Payoff::Each(numbers) => numbers[player] > other.numbers()[player],
        }
    }

    fn is_single(&self) -> bool {
        matches!(self, Payoff::One(_))
    }

    fn wide_numbers(&self) -> &[Number] {
        self.numbers()
    }

    fn add_share(&self, probability: &Number, sum: Option<Payoff>) -> Fallible<Payoff> {
        self.try_map(|index, number| {
            let share = number.times(probability)?;
            sum.as_ref().map_or(Ok(share.clone()), |sum| sum.numbers()[index].plus(&share))
        })
    }

    fn plus(&self, reward: &Payoff) -> Fallible<Payoff> {
        self.try_map(|index, number| number.rewarded(&reward.numbers()[index], Exact::add))
    }

    fn minus(&self, reward: &Payoff) -> Fallible<Payoff> {
        self.try_map(|index, number| number.rewarded(&reward.numbers()[index], Exact::sub))
    }

    fn result_for(&self, player: usize) -> f64 {
        match self {
            Payoff::One(number) => signed(number.to_f64(), player),
            Payoff::Each(numbers) => numbers[player].to_f64(),
        }
    }

    fn to_payoff(&self) -> Payoff {
        self.clone()
    }

    fn rank(&self) -> i64 {
        unreachable!("fractions have no next value")
    }

    fn from_rank(_: i64) -> Payoff {
        unreachable!("fractions have no next value")
    }

    fn from_payoff(payoff: &Payoff) -> Payoff {
        payoff.clone()
    }
}

/// A value, and what it proves about the true value of the state, which no estimate has touched.
///
/// A finished game proves both sides and an estimate neither. The maximiser is sure to get at least a value if the
/// best move guarantees it, and at most a value if every move was examined and none can give more.
#[derive(Clone, Debug, PartialEq)]
pub struct Judged<V> {
    pub value: V,
    pub at_least: bool,
    pub at_most: bool,
}

impl<V: Score> Judged<V> {
    #[inline]
    pub fn certain(value: V) -> Judged<V> {
        Judged { value, at_least: true, at_most: true }
    }

    #[inline]
    pub fn estimated(value: V) -> Judged<V> {
        Judged { value, at_least: false, at_most: false }
    }

    pub fn is_certain(&self) -> bool {
        self.at_least && self.at_most
    }

    /// Gives `mover` one more option, and says whether it is better than all before it.
    #[inline]
    pub fn offer(best: &mut Option<Judged<V>>, option: Judged<V>, mover: usize) -> bool {
        let Some(best) = best else {
            *best = Some(option);
            return true;
        };
        let better = option.value.beats(&best.value, mover);
        let by_one_move = |old: bool, new: bool| if better { new } else { old };
        (best.at_least, best.at_most) = match (best.value.is_single(), mover) {
            (true, 0) => (by_one_move(best.at_least, option.at_least), best.at_most && option.at_most),
            (true, _) => (best.at_least && option.at_least, by_one_move(best.at_most, option.at_most)),
            (false, _) => (best.at_least && option.at_least, best.at_most && option.at_most),
        };
        if better {
            best.value = option.value;
        }
        better
    }

    /// The better of the best ending and the best estimate that `mover` can choose. Which of two equals comes first
    /// decides how sure the value is, so then there is no answer.
    #[inline]
    pub fn best_of(ending: Option<V>, estimate: Option<V>, mover: usize) -> Option<Judged<V>> {
        if ending == estimate {
            return None;
        }
        let mut best = ending.map(Judged::certain);
        if let Some(estimate) = estimate {
            Judged::offer(&mut best, Judged::estimated(estimate), mover);
        }
        best
    }

    /// Notes that `mover` has options that were not examined, any of which might be better.
    #[inline]
    pub fn leave_open(&mut self, mover: usize) {
        let single = self.value.is_single();
        self.at_most &= single && mover != 0;
        self.at_least &= single && mover == 0;
    }

    /// Adds this outcome of a chance node to the sum of those before it.
    pub fn add_share(&self, probability: &Number, sum: Option<Judged<V>>) -> Fallible<Judged<V>> {
        let (at_least, at_most) = sum.as_ref().map_or((true, true), |sum| (sum.at_least, sum.at_most));
        Ok(Judged {
            value: self.value.add_share(probability, sum.map(|sum| sum.value))?,
            at_least: at_least && self.at_least,
            at_most: at_most && self.at_most,
        })
    }
}
