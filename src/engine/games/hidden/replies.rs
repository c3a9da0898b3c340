//! What strategies are worth, and what each player would gain by a best reply.
//!
//! It is worked out in Floats, or exactly in whole numbers over a common denominator, which never need reducing.

use std::ops::{AddAssign, MulAssign};

use num_bigint::BigInt;
use num_traits::{One, Zero};

use super::unfolded::{Seat, Unfolded};
use crate::base::{Fallible, Limits};
use crate::engine::sparse::common_factor;
use crate::number::Exact;

/// Computed odds are whole multiples of one over this.
const DECIMAL_UNIT: i64 = 10_i64.pow(15);
/// A decimal that needs such a denominator was computed, and not written down.
const LONG_DENOMINATOR: i64 = 10_i64.pow(12);
const LEAVES_BETWEEN_POLLS: usize = 1 << 12;

/// By player and sequence, the probability of its last move. Each information set's add up to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Odds(pub Vec<Vec<Exact>>);

impl Odds {
    pub fn uniform(game: &Unfolded) -> Fallible<Odds> {
        let even = |seat: &Seat| in_proportion(seat, &vec![Exact::ONE; seat.sequences()]);
        game.seats.iter().map(even).collect::<Fallible<_>>().map(Odds)
    }

    /// The nearest decimals that still add up to 1.
    pub fn rounded(game: &Unfolded, odds: &[Vec<f64>]) -> Fallible<Odds> {
        let decimals = |(seat, odds): (&Seat, &Vec<f64>)| {
            let mut units: Vec<i64> = odds.iter().map(|share| (share * DECIMAL_UNIT as f64).round() as i64).collect();
            for set in &seat.sets {
                let likeliest = best_of(odds, set.moves());
                units[likeliest] += DECIMAL_UNIT - units[set.moves()].iter().sum::<i64>();
            }
            units.into_iter().map(|units| Exact::from(units).div(&DECIMAL_UNIT.into())).collect()
        };
        game.seats.iter().zip(odds).map(decimals).collect::<Fallible<_>>().map(Odds)
    }

    fn are_computed(&self) -> bool {
        let is_long = |(_, under): (i64, i64)| under >= LONG_DENOMINATOR && DECIMAL_UNIT % under == 0;
        self.0.iter().flatten().any(|share| share.as_small_fraction().is_some_and(is_long))
    }
}

/// Odds in the proportions of `weights`, which are not negative. Where all are 0, the first move is made.
pub(super) fn in_proportion(seat: &Seat, weights: &[Exact]) -> Fallible<Vec<Exact>> {
    let mut odds = vec![Exact::ONE];
    for set in &seat.sets {
        let total = weights[set.moves()].iter().try_fold(Exact::ZERO, |total, weight| total.add(weight))?;
        for (place, weight) in weights[set.moves()].iter().enumerate() {
            odds.push(if total.is_zero() { i64::from(place == 0).into() } else { weight.div(&total)? });
        }
    }
    Ok(odds)
}

#[derive(Debug)]
pub struct Assessment {
    /// By player.
    pub values: Vec<Exact>,
    /// The mean of what the players would gain.
    pub exploitability: Exact,
}

/// In decimals, if the game's numbers or the odds have been rounded already.
pub fn assess(game: &Unfolded, odds: &Odds, limits: &Limits) -> Fallible<Assessment> {
    if !game.is_rounded && !odds.are_computed() {
        return assess_exactly(game, odds, limits);
    }
    let floats: Vec<Vec<f64>> = odds.0.iter().map(|odds| odds.iter().map(Exact::to_f64).collect()).collect();
    let plans = plans_of(game, &floats);
    let Assessment { values, exploitability } = Stakes::in_floats(game, limits)?.assess(game, &plans, limits)?;
    Ok(Assessment { values: values.iter().map(decimal).collect(), exploitability: decimal(&exploitability) })
}

/// To the digits that a sum of Floats can vouch for.
fn decimal(number: &Exact) -> Exact {
    Exact::parse(&format!("{:.14e}", number.to_f64())).unwrap_or_else(|_| number.clone())
}

pub fn assess_exactly(game: &Unfolded, odds: &Odds, limits: &Limits) -> Fallible<Assessment> {
    Stakes::whole(game, limits)?.assess(game, &whole_plans(game, odds, limits)?, limits)
}

/// The best strategy in a game of one player.
pub(super) fn alone(game: &Unfolded, limits: &Limits) -> Fallible<Odds> {
    let (seat, mut odds) = (&game.seats[0], Odds::uniform(game)?);
    let gains = Stakes::whole(game, limits)?.replies(game, 0, &[Vec::new()], limits)?;
    seat.sets.iter().for_each(|set| insist(&mut odds.0[0], set.moves(), best_of(&gains, set.moves())));
    Ok(odds)
}

/// Gives one of `moves` all their odds.
pub(super) fn insist(odds: &mut [Exact], moves: std::ops::Range<usize>, chosen: usize) {
    moves.for_each(|sequence| odds[sequence] = i64::from(sequence == chosen).into());
}

/// What sums are kept in.
pub(super) trait Amount:
    Clone + Zero + PartialOrd + for<'a> AddAssign<&'a Self> + for<'a> MulAssign<&'a Self>
{
    fn to_exact(&self) -> Fallible<Exact>;
}

impl Amount for f64 {
    fn to_exact(&self) -> Fallible<Exact> {
        Exact::from_f64(*self)
    }
}

impl Amount for BigInt {
    fn to_exact(&self) -> Fallible<Exact> {
        Ok(self.clone().into())
    }
}

/// A player's result is their base, and so many units for the leaves that play reaches.
pub(super) struct Stakes<T> {
    /// By player and stake: the units of its result above the base, times its probability.
    pub weights: Vec<Vec<T>>,
    bases: Vec<Exact>,
    pub unit: Exact,
}

/// By player, the result that is nearest to 0. Taking it from all keeps small differences between large results in Floats.
fn bases(game: &Unfolded) -> Vec<Exact> {
    let base = |player| game.column(Some(player)).min_by_key(|result| result.abs()).cloned().unwrap_or_default();
    (0..game.seats.len()).map(base).collect()
}

/// Each player's weights in turn, in units of 1.
fn exact_weights(game: &Unfolded, bases: &[Exact], limits: &Limits) -> Fallible<Vec<Exact>> {
    let mut weights = Vec::new();
    for (player, base) in bases.iter().enumerate() {
        for (result, chance) in game.column(Some(player)).zip(game.column(None)) {
            limits.check()?;
            weights.push(result.sub(base)?.mul(chance)?);
        }
    }
    Ok(weights)
}

impl Stakes<f64> {
    /// The largest weight is 1 or -1, so that no sum overflows.
    pub fn in_floats(game: &Unfolded, limits: &Limits) -> Fallible<Self> {
        let bases = bases(game);
        let weights = exact_weights(game, &bases, limits)?;
        let unit = weights.iter().map(Exact::abs).max().filter(|largest| !largest.is_zero()).unwrap_or(Exact::ONE);
        let weights: Vec<f64> =
            weights.iter().map(|weight| Ok(weight.div(&unit)?.to_f64())).collect::<Fallible<_>>()?;
        Ok(Stakes { weights: weights.chunks(game.stakes.len()).map(<[f64]>::to_vec).collect(), bases, unit })
    }
}

impl Stakes<BigInt> {
    pub fn whole(game: &Unfolded, limits: &Limits) -> Fallible<Self> {
        let bases = bases(game);
        let (weights, denominator) = over_common_denominator(&exact_weights(game, &bases, limits)?, limits)?;
        let weights = weights.chunks(game.stakes.len()).map(<[BigInt]>::to_vec).collect();
        Ok(Stakes { weights, bases, unit: Exact::ONE.div(&denominator.into())? })
    }
}

impl<T: Amount> Stakes<T> {
    /// For each sequence of `player`, the weights of the leaves that it ends in, times the others' plans.
    pub fn gains(&self, game: &Unfolded, player: usize, plans: &[Vec<T>], limits: &Limits) -> Fallible<Vec<T>> {
        let (mut gains, weights) = (vec![T::zero(); game.seats[player].sequences()], &self.weights[player]);
        let width = 1 + plans.len();
        for leaves in game.leaves.chunks(width * LEAVES_BETWEEN_POLLS) {
            limits.check()?;
            for leaf in leaves.chunks_exact(width) {
                let mut gain = weights[leaf[0] as usize].clone();
                match plans {
                    [_, _] => gain *= &plans[1 - player][leaf[2 - player] as usize],
                    _ => (0..plans.len())
                        .filter(|&other| other != player)
                        .for_each(|other| gain *= &plans[other][leaf[1 + other] as usize]),
                }
                gains[leaf[1 + player] as usize] += &gain;
            }
        }
        Ok(gains)
    }

    /// The same, with what the best moves after each sequence gain.
    pub fn replies(&self, game: &Unfolded, player: usize, plans: &[Vec<T>], limits: &Limits) -> Fallible<Vec<T>> {
        let mut gains = self.gains(game, player, plans, limits)?;
        reply(&game.seats[player], &mut gains);
        Ok(gains)
    }

    /// Each plan is a multiple of the true one, by what it gives the sequence of no moves.
    pub fn assess(&self, game: &Unfolded, plans: &[Vec<T>], limits: &Limits) -> Fallible<Assessment> {
        let unit = plans.iter().try_fold(self.unit.clone(), |unit, plan| unit.div(&plan[0].to_exact()?))?;
        let (mut values, mut gained) = (Vec::new(), Exact::ZERO);
        for (player, (seat, plan)) in game.seats.iter().zip(plans).enumerate() {
            let mut gains = self.gains(game, player, plans, limits)?;
            let mut value = T::zero();
            for (mut gain, reach) in gains.iter().cloned().zip(plan) {
                gain *= reach;
                value += &gain;
            }
            reply(seat, &mut gains);
            gains[0] *= &plan[0];
            let value = value.to_exact()?;
            // Rounding can make a best reply seem to lose.
            gained = gained.add(&gains[0].to_exact()?.sub(&value)?.max(Exact::ZERO))?;
            values.push(value.mul(&unit)?.add(&self.bases[player])?);
        }
        Ok(Assessment { values, exploitability: gained.mul(&unit)?.div(&(plans.len() as i64).into())? })
    }
}

/// Adds to each sequence's gain what the best moves after it gain.
fn reply<T: Amount>(seat: &Seat, gains: &mut [T]) {
    for set in seat.sets.iter().rev() {
        let best = gains[best_of(gains, set.moves())].clone();
        gains[set.parent as usize] += &best;
    }
}

/// The first of `places` with the greatest amount.
pub(super) fn best_of<T: PartialOrd>(amounts: &[T], places: std::ops::Range<usize>) -> usize {
    places.reduce(|best, place| if amounts[place] > amounts[best] { place } else { best }).unwrap_or(0)
}

pub(super) fn plan_of(seat: &Seat, odds: &[f64]) -> Vec<f64> {
    let mut plan = vec![1.0; odds.len()];
    for set in &seat.sets {
        let reach = plan[set.parent as usize];
        set.moves().for_each(|sequence| plan[sequence] = reach * odds[sequence]);
    }
    plan
}

pub(super) fn plans_of(game: &Unfolded, odds: &[Vec<f64>]) -> Vec<Vec<f64>> {
    game.seats.iter().zip(odds).map(|(seat, odds)| plan_of(seat, odds)).collect()
}

pub(super) fn whole_plans(game: &Unfolded, odds: &Odds, limits: &Limits) -> Fallible<Vec<Vec<BigInt>>> {
    let whole_plan = |(seat, odds): (&Seat, &Vec<Exact>)| {
        let mut plan = vec![Exact::ONE];
        for set in &seat.sets {
            limits.check()?;
            for share in &odds[set.moves()] {
                plan.push(plan[set.parent as usize].mul(share)?);
            }
        }
        Ok(over_common_denominator(&plan, limits)?.0)
    };
    game.seats.iter().zip(&odds.0).map(whole_plan).collect()
}

/// The numerators of some fractions, and their denominator.
fn over_common_denominator(fractions: &[Exact], limits: &Limits) -> Fallible<(Vec<BigInt>, BigInt)> {
    let parts = || fractions.iter().map(|number| limits.check().map(|()| number.as_rational().unwrap_or_default()));
    let mut common = BigInt::one();
    for part in parts() {
        let under = part?.into_raw().1;
        let shared = common_factor(&under, &common);
        common *= under / shared;
    }
    let numerators = parts().map(|part| part.map(|part| &common / part.denom() * part.numer()));
    Ok((numerators.collect::<Fallible<_>>()?, common))
}
