//! Two players with a constant sum: the sequence form as a linear program.
//!
//! A player's unknowns are their plan, and what they are sure of in each information set of the opponent. Every move
//! there leaves them at least that much. The program is solved in Floats, which only proposes: the moves that are used and
//! the replies that tie make equations, whose exact solution must then leave no gain to either best reply.

use std::collections::BTreeMap;

use microlp::{ComparisonOp, OptimizationDirection, Problem, Variable};
use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive};

use super::regret::share_out;
use super::replies::{Amount, Odds, Stakes, best_of, in_proportion, insist, plans_of, whole_plans};
use super::unfolded::{Seat, Unfolded};
use crate::base::{Fallible, Limits};
use crate::engine::equations::whole_solution;
use crate::engine::simplex::{Inequality, least_weights, optimum};
use crate::number::Exact;

/// A larger program is not tried: the sequences of both players, and the pairs of them that end a play.
const MAX_SEQUENCES: usize = 60_000;
const MAX_PAIRS: usize = 250_000;
/// A solver that takes more pivots than this for each sequence is going round.
const PIVOTS_PER_SEQUENCE: u64 = 20;
/// How near two Floats must be to be taken as equal. Each is tried in turn.
const TOLERANCES: [f64; 4] = [1e-10, 1e-13, 1e-8, 1e-6];
/// Unknowns that the equations leave free are kept to this many parts of 1.
const FREE_PARTS: f64 = 1e12;
/// In words of exact arithmetic: for the equations, and for the simplex method where Floats have failed.
const EQUATION_WORK: u64 = 400_000_000;
const SIMPLEX_WORK: u64 = 20_000_000;

/// Unknowns by their places, with their factors.
type Sum<T> = Vec<(usize, T)>;

/// An equilibrium, unless that is out of reach. It is exact unless the game's own numbers are rounded.
pub fn solve(game: &Unfolded, limits: &Limits) -> Fallible<Option<Odds>> {
    let sequences: usize = game.seats.iter().map(Seat::sequences).sum();
    if sequences > MAX_SEQUENCES {
        return Ok(None);
    }
    let floats = Stakes::in_floats(game, limits)?;
    let Some(guarantees) = guarantees(game, &floats, 0) else { return Ok(None) };
    let proposal = propose(game, guarantees, PIVOTS_PER_SEQUENCE * sequences as u64, limits)?;
    if game.is_rounded {
        return proposal.map(|odds| Odds::rounded(game, &odds)).transpose();
    }
    let program = Program::new(game, limits)?;
    if let Some(odds) = proposal {
        let plans = plans_of(game, &odds);
        let replies = [floats.replies(game, 0, &plans, limits)?, floats.replies(game, 1, &plans, limits)?];
        for tolerance in TOLERANCES {
            let sharpen = |player: usize| program.sharpen(player, &plans[player], &replies[1 - player], tolerance);
            let Some(first) = sharpen(0)? else { break };
            let Some(second) = sharpen(1)? else { break };
            if let Some(odds) = program.checked([first, second])? {
                return Ok(Some(odds));
            }
        }
    }
    program.by_simplex()?.map_or(Ok(None), |plans| program.checked(plans))
}

/// For each sequence of the opponent, what `player` gets by it beyond what they are sure of. `None` if it is too large.
///
/// The unknowns are the plan, what is sure in each information set of the opponent, and last what is sure in all.
fn guarantees<T: Amount + One + std::ops::Neg<Output = T>>(
    game: &Unfolded,
    stakes: &Stakes<T>,
    player: usize,
) -> Option<Vec<Sum<T>>> {
    let (own, opponent) = (game.seats[player].sequences(), &game.seats[1 - player]);
    let mut pairs = BTreeMap::<(u32, u32), T>::new();
    for (stake, sequences) in game.leaves() {
        *pairs.entry((sequences[1 - player], sequences[player])).or_insert_with(T::zero) += &stakes.weights[0][stake];
        (pairs.len() <= MAX_PAIRS).then_some(())?;
    }
    let mut sums = vec![Vec::new(); opponent.sequences()];
    for ((theirs, ours), weight) in pairs.into_iter().filter(|(_, weight)| !weight.is_zero()) {
        sums[theirs as usize].push((ours as usize, if player == 0 { weight } else { -weight }));
    }
    for (sure, set) in (own..).zip(&opponent.sets) {
        sums[set.parent as usize].push((sure, T::one()));
        sums[set.moves()].iter_mut().for_each(|sum| sum.push((sure, -T::one())));
    }
    sums[0].push((own + opponent.sets.len(), -T::one()));
    Some(sums)
}

/// For each information set, its moves less the sequence before it, which in a plan is 0.
fn flows<T: From<i8>>(seat: &Seat) -> impl Iterator<Item = Sum<T>> {
    let flow = |set: &super::InformationSet| {
        let moves = set.moves().map(|sequence| (sequence, T::from(1)));
        [(set.parent as usize, T::from(-1))].into_iter().chain(moves).collect()
    };
    seat.sets.iter().map(flow)
}

/// Both players' odds, in Floats. The prices of the first player's guarantees are the second's plan.
fn propose(
    game: &Unfolded,
    guarantees: Vec<Sum<f64>>,
    pivots: u64,
    limits: &Limits,
) -> Fallible<Option<Vec<Vec<f64>>>> {
    let (own, opponent) = (game.seats[0].sequences(), &game.seats[1]);
    let mut problem = Problem::new(OptimizationDirection::Maximize);
    let unknown = |place| match place {
        0 => problem.add_var(0.0, (1.0, 1.0)),
        _ if place < own => problem.add_var(0.0, (0.0, f64::INFINITY)),
        _ => problem.add_var(f64::from(place == own + opponent.sets.len()), (f64::NEG_INFINITY, f64::INFINITY)),
    };
    let unknowns: Vec<Variable> = (0..=own + opponent.sets.len()).map(unknown).collect();
    let mut require = |sum: Sum<f64>, relation| {
        let terms: Vec<_> = sum.into_iter().map(|(place, factor)| (unknowns[place], factor)).collect();
        problem.add_constraint(terms, relation, 0.0)
    };
    flows(&game.seats[0]).for_each(|flow| _ = require(flow, ComparisonOp::Eq));
    let guarantees: Vec<_> = guarantees.into_iter().map(|sum| require(sum, ComparisonOp::Ge)).collect();
    let Some(solution) = optimum(problem, pivots, limits)? else { return Ok(None) };
    let first: Vec<f64> = unknowns[..own].iter().map(|&unknown| solution[unknown]).collect();
    let second: Vec<f64> = guarantees.into_iter().map(|guarantee| -solution.dual(guarantee).unwrap_or(0.0)).collect();
    let odds = |(seat, plan): (&Seat, Vec<f64>)| {
        let mut odds: Vec<f64> = plan.into_iter().map(|reach| reach.max(0.0)).collect();
        seat.sets.iter().for_each(|set| share_out(&mut odds[set.moves()]));
        odds
    };
    Ok(Some(game.seats.iter().zip([first, second]).map(odds).collect()))
}

/// The same program in whole numbers, for each player.
struct Program<'a> {
    game: &'a Unfolded,
    stakes: Stakes<BigInt>,
    guarantees: [Vec<Sum<BigInt>>; 2],
    limits: &'a Limits,
}

impl<'a> Program<'a> {
    fn new(game: &'a Unfolded, limits: &'a Limits) -> Fallible<Self> {
        let stakes = Stakes::whole(game, limits)?;
        let guarantees = [0, 1].map(|player| guarantees(game, &stakes, player).unwrap_or_default());
        Ok(Program { game, stakes, guarantees, limits })
    }

    fn unknowns(&self, player: usize) -> usize {
        self.game.seats[player].sequences() + self.game.seats[1 - player].sets.len() + 1
    }

    /// A multiple of the plan that `rough` comes near, against which the opponent's sequences are worth `replies`.
    fn sharpen(&self, player: usize, rough: &[f64], replies: &[f64], tolerance: f64) -> Fallible<Option<Vec<BigInt>>> {
        let tied = self.game.seats[1 - player].sets.iter().flat_map(|set| {
            let best = replies[best_of(replies, set.moves())];
            set.moves().filter(move |&sequence| best - replies[sequence] <= tolerance)
        });
        let ties = [0].into_iter().chain(tied).map(|sequence| self.guarantees[player][sequence].clone());
        let is_used = |&(place, _): &(usize, BigInt)| rough.get(place).is_none_or(|&reach| reach > tolerance);
        let used = |sum: Sum<BigInt>| sum.into_iter().filter(is_used).collect();
        let equations = flows(&self.game.seats[player]).chain(ties).map(used).collect();
        let guess =
            |&reach: &f64| BigInt::from(if reach > tolerance { (reach * FREE_PARTS).round() as i64 } else { 0 });
        let guesses = rough.iter().map(guess).collect();
        whole_solution(equations, guesses, self.unknowns(player), EQUATION_WORK, self.limits)
    }

    /// Multiples of both plans, from both programs at once: together the players are sure of the whole sum.
    fn by_simplex(&self) -> Fallible<Option<[Vec<BigInt>; 2]>> {
        let firsts = [0, self.unknowns(0)];
        let count = firsts[1] + self.unknowns(1);
        let negated = |sum: &Sum<BigInt>| sum.iter().map(|(place, factor)| (*place, -factor)).collect();
        let same_scale = vec![(0, BigInt::one()), (firsts[1], -BigInt::one())];
        let mut sums =
            vec![vec![(firsts[1] - 1, BigInt::one()), (count - 1, BigInt::one())], negated(&same_scale), same_scale];
        for (seat, (first, guarantees)) in self.game.seats.iter().zip(firsts.into_iter().zip(&self.guarantees)) {
            let signs = (0..seat.sequences()).map(|sequence| vec![(sequence, BigInt::one())]);
            let own =
                flows(seat).flat_map(|flow| [negated(&flow), flow]).chain(signs).chain(guarantees.iter().cloned());
            sums.extend(own.map(|sum| sum.into_iter().map(|(place, factor)| (first + place, factor)).collect()));
        }
        let term = |(place, factor): (usize, BigInt)| Some((place, [factor.to_i128()?, (-factor).to_i128()?]));
        let not_negative =
            |sum: Sum<BigInt>| Some(Inequality { terms: sum.into_iter().map(term).collect::<Option<_>>()?, least: 0 });
        let is_played = Inequality { terms: vec![(0, [1, -1])], least: 1 };
        let inequalities: Option<Vec<_>> = sums.into_iter().map(not_negative).chain([Some(is_played)]).collect();
        let Some(inequalities) = inequalities else { return Ok(None) };
        let weights = least_weights(count, &inequalities, SIMPLEX_WORK, self.limits)?;
        Ok(weights.map(|weights| firsts.map(|first| weights[first..].to_vec())))
    }

    /// The odds of two plans, if neither best reply gains. Where a player's own moves never lead, they make the best move.
    fn checked(&self, plans: [Vec<BigInt>; 2]) -> Fallible<Option<Odds>> {
        let Program { game, stakes, limits, .. } = self;
        let mut odds = Odds(Vec::new());
        for (seat, plan) in game.seats.iter().zip(plans) {
            let plan = &plan[..seat.sequences()];
            if plan.iter().any(Signed::is_negative) {
                return Ok(None);
            }
            odds.0.push(in_proportion(seat, &plan.iter().cloned().map(Exact::from).collect::<Vec<_>>())?);
        }
        let plans = whole_plans(game, &odds, limits)?;
        if !stakes.assess(game, &plans, limits)?.exploitability.is_zero() {
            return Ok(None);
        }
        for (player, seat) in game.seats.iter().enumerate() {
            let gains = stakes.replies(game, player, &plans, limits)?;
            for set in seat.sets.iter().filter(|set| !plans[player][set.parent as usize].is_positive()) {
                insist(&mut odds.0[player], set.moves(), best_of(&gains, set.moves()));
            }
        }
        Ok(Some(odds))
    }
}
