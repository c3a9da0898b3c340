//! Choosing among moves of equal value: a winner takes a win in one, and a loser blocks one.

use std::cmp::Ordering;

use super::game::{Game, Moves, Traits, Turn};
use super::halt::{Halt, Walked};
use super::score::{Number, Payoff, Score};
use super::walk::Walker;

/// Whether `value` is a win (`Greater`) or a loss (`Less`) for `player`. The best and the worst result that the rules
/// have are, whatever their signs. Where each player has a payoff, the winner gets more than any other.
pub fn standing(value: &Payoff, player: usize, traits: &Traits) -> Ordering {
    standing_among(value, player, traits, None)
}

/// The same, where the rules may leave it open and the least and greatest results that a search has `seen` decide.
pub fn standing_among(value: &Payoff, player: usize, traits: &Traits, seen: Option<(Number, Number)>) -> Ordering {
    let (zero, first) = (Number::from(0), value.first());
    let is_telling = |(least, greatest): &(Number, Number)| {
        first == least || first == greatest || (*least < zero && zero < *greatest)
    };
    // Where rewards are added to it, an ending is not a result.
    let seen = seen.filter(|_| !traits.has_rewards);
    let first_players = match (value, &traits.utility_range.clone().filter(is_telling).or(seen)) {
        (Payoff::Each(numbers), _) => {
            let others = numbers.iter().enumerate().filter(|&(other, _)| other != player);
            let against_each = others.filter_map(|(_, number)| numbers[player].partial_cmp(number));
            return against_each.min().unwrap_or(Ordering::Equal);
        }
        (Payoff::One(number), Some((least, greatest))) if least < greatest && number == least => Ordering::Less,
        (Payoff::One(number), Some((least, greatest))) if least < greatest && number == greatest => Ordering::Greater,
        (Payoff::One(number), _) => number.partial_cmp(&zero).unwrap_or(Ordering::Equal),
    };
    if player == 0 { first_players } else { first_players.reverse() }
}

/// The value of a draw: 0, which is also what endless play is worth. But where play must end and the rules have no
/// result on one side of 0, as with 1, 1/2 and 0, it lies half way between the worst and the best.
pub fn draw_value(traits: &Traits, is_cyclic: bool) -> Number {
    let zero = Number::from(0);
    let is_one_sided =
        |(least, greatest): &&(Number, Number)| least < greatest && (*least >= zero || *greatest <= zero);
    let middle =
        |(least, greatest): &(Number, Number)| least.to_exact()?.add(&greatest.to_exact()?).ok()?.div(&2.into()).ok();
    let range = traits.utility_range.as_ref().filter(|_| !is_cyclic).filter(is_one_sided);
    range.and_then(middle).map_or(zero, Number::Exact)
}

/// Whether `value` is a win (`Greater`), a draw or a loss for the first player, where a draw is worth `draw`.
pub fn verdict(value: &Payoff, draw: &Number) -> Ordering {
    match value {
        Payoff::One(number) => number.partial_cmp(draw).unwrap_or(Ordering::Equal),
        Payoff::Each(_) => standing(value, 0, &Traits::default()),
    }
}

/// The first of `moves` that ends the game with a result, its reward included, that `is_wanted`.
pub fn ending_move<V: Score>(
    game: &mut dyn Game<V>,
    moves: &Moves,
    is_wanted: impl Fn(&V) -> bool,
) -> Walked<Option<usize>> {
    for ordinal in 0..moves.len() {
        let ending = game.ending(moves.child(ordinal)).map_err(|fault| Halt::from(fault).through(ordinal))?;
        if let Some(utility) = ending
            && is_wanted(&moves.with_reward(ordinal, utility)?)
        {
            return Ok(Some(ordinal));
        }
    }
    Ok(None)
}

/// How soon a move loses, soonest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Defeat {
    AtOnce,
    ByTheReply,
    NotYet,
}

/// How soon `loser` meets a result that `is_loss` after a move to `state` with this `reward`. `is_loss` is also told who
/// ends the game. `replies` is left with the moves that were looked at.
pub fn defeat<V: Score>(
    game: &mut dyn Game<V>,
    state: &[u64],
    reward: Option<&Payoff>,
    loser: usize,
    replies: &mut Moves,
    is_loss: impl Fn(&V, usize) -> bool,
) -> Walked<Defeat> {
    let is_loss = |rest: &V, ender: usize| match reward {
        Some(reward) => rest.plus(reward).is_ok_and(|result| is_loss(&result, ender)),
        None => is_loss(rest, ender),
    };
    Ok(match game.expand(state, replies)? {
        Turn::Over if is_loss(&game.utility(state)?, loser) => Defeat::AtOnce,
        Turn::Player(other)
            if other != loser && ending_move(game, replies, |result| is_loss(result, other))?.is_some() =>
        {
            Defeat::ByTheReply
        }
        Turn::Over | Turn::Player(_) | Turn::Chance => Defeat::NotYet,
    })
}

/// The move `chosen`, which loses by `value`, or else one that loses later and leads to a state that `keeps_value`,
/// which is told what that state must be worth.
pub fn best_defence<V: Score, S: Walker<V>>(
    search: &mut S,
    moves: &Moves,
    loser: usize,
    value: &V,
    chosen: usize,
    mut keeps_value: impl FnMut(&mut S, &[u64], V) -> Walked<bool>,
) -> Walked<usize> {
    let mut replies = Moves::default();
    let mut defeat_after = |search: &mut S, ordinal: usize| {
        let walk = search.walk();
        walk.poll()?;
        defeat(&mut *walk.game, moves.child(ordinal), moves.reward(ordinal), loser, &mut replies, |result, _| {
            result == value
        })
        .map_err(|halt| halt.through(ordinal))
    };
    let mut best = chosen;
    let mut latest = defeat_after(search, chosen)?;
    for ordinal in 0..moves.len() {
        if latest == Defeat::NotYet {
            break;
        }
        let found = defeat_after(search, ordinal)?;
        let rest = moves.without_reward(ordinal, value.clone())?;
        if found > latest && keeps_value(search, moves.child(ordinal), rest).map_err(|halt| halt.through(ordinal))? {
            best = ordinal;
            latest = found;
        }
    }
    Ok(best)
}
