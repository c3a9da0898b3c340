//! The quicker of equal wins under a depth limit.
//!
//! `minimax` and `alphabeta` take the first of equally good moves, as on paper. A player who does so may put a win off
//! at every turn, and never end the game. The quickest win is the one that the shallowest search sees.

use super::rules::{Budget, Rules};
use crate::base::{Fallible, Limits};
use crate::engine::games::{Method, Moves, Outcome, Plan, Score, Turn, standing};

/// The shallower searches may take this many nodes, and some more for each node of the first.
const NODES: u64 = 1 << 20;
const NODES_PER_NODE: u64 = 4;
/// For a remark in a report they take no more than this many, or than this part of the first search.
const REMARK_NODES: u64 = 1 << 12;
const REMARK_SHARE: u64 = 16;

/// Whether the player to move wins, by an ending of the game and not by an estimate.
pub fn is_won(rules: &Rules, outcome: &Outcome, limits: &Limits) -> Fallible<bool> {
    let (game, mut moves) = (&mut *rules.game(limits), Moves::default());
    let Turn::Player(mover) = game.expand(&rules.root, &mut moves)? else { return Ok(false) };
    if outcome.line.is_empty() || standing(&outcome.value, mover, rules.traits()).is_le() {
        return Ok(false);
    }
    for &ordinal in outcome.line.iter().filter(|_| !outcome.exact) {
        let child = moves.child(ordinal).to_vec();
        game.expand(&child, &mut moves)?;
    }
    Ok(outcome.exact || moves.len() == 0)
}

/// The ordinal of the move to play after `plan` gave `outcome`, if a player is to move.
pub fn move_to_play(rules: &Rules, plan: Plan, outcome: &Outcome, limits: &Limits) -> Fallible<Option<usize>> {
    let quickest = quickest_win(rules, plan, outcome, NODES + NODES_PER_NODE * outcome.counts.nodes, limits)?;
    Ok(quickest.as_ref().unwrap_or(outcome).line.first().copied())
}

/// A move that wins sooner than the best one of `outcome`, and in how many moves, if a brief look finds one.
pub fn passed_over(rules: &Rules, plan: Plan, outcome: &Outcome, limits: &Limits) -> Fallible<Option<(usize, usize)>> {
    let nodes = REMARK_NODES.max(outcome.counts.nodes / REMARK_SHARE);
    let quickest = quickest_win(rules, plan, outcome, nodes, limits)?;
    let Some(quickest) = quickest.filter(|quickest| quickest.line[0] != outcome.line[0]) else { return Ok(None) };
    let is_as_quick = value_after(rules, plan, outcome.line[0], quickest.depth, limits)?.value == outcome.value;
    Ok((!is_as_quick).then_some((quickest.line[0], quickest.depth)))
}

/// A line that starts with a quicker win than that of `outcome`, and gives every player the same. Max-n cannot tell that
/// nothing beats a win, so there `tuned` deepens past the quickest.
pub fn hurried_line(rules: &Rules, plan: Plan, outcome: &Outcome, limits: &Limits) -> Fallible<Option<Vec<usize>>> {
    let quickest = move_to_play(rules, plan, outcome, limits)?;
    let Some(first) = quickest.filter(|&first| first != outcome.line[0]) else { return Ok(None) };
    let rest = value_after(rules, plan, first, outcome.depth, limits)?;
    Ok((rest.is_finished() && rest.value == outcome.value).then(|| [vec![first], rest.line].concat()))
}

/// The shallowest search that wins as much as `outcome`, with a move that is as good at the full depth.
fn quickest_win(
    rules: &Rules,
    plan: Plan,
    outcome: &Outcome,
    mut nodes: u64,
    limits: &Limits,
) -> Fallible<Option<Outcome>> {
    let hurries = outcome.method == Method::Tuned && !rules.traits().has_payoffs;
    if hurries || !outcome.depth_limited || outcome.ending.stop().is_some() || !is_won(rules, outcome, limits)? {
        return Ok(None);
    }
    let Turn::Player(mover) = rules.game(limits).expand(&rules.root, &mut Moves::default())? else { return Ok(None) };
    let is_as_good = |other: &Outcome| other.is_finished() && !outcome.value.beats(&other.value, mover);
    for depth in 1..outcome.depth {
        let found = rules.solve(plan.unrecorded(), Budget { depth: Some(depth), time: None }, limits)?;
        if is_as_good(&found) && is_won(rules, &found, limits)? {
            let is_sure = found.exact || found.line[0] == outcome.line[0];
            if is_sure || is_as_good(&value_after(rules, plan, found.line[0], outcome.depth, limits)?) {
                return Ok(Some(found));
            }
        }
        let Some(left) = nodes.checked_sub(found.counts.nodes) else { break };
        nodes = left;
    }
    Ok(None)
}

fn value_after(rules: &Rules, plan: Plan, ordinal: usize, depth: usize, limits: &Limits) -> Fallible<Outcome> {
    let mut moves = Moves::default();
    rules.game(limits).expand(&rules.root, &mut moves)?;
    rules.solve_after(Some((&moves, ordinal)), plan.unrecorded(), Budget { depth: Some(depth), time: None }, limits)
}
