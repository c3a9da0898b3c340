//! Games whose moves have rewards.

use std::sync::Arc;

use super::super::*;
use super::models::{GraphGame, Shape};
use super::{automatic, check, every_search_agrees, run, shape, switches, tuned};
use crate::base::Limits;

fn rewarded(seed: u64) -> Shape {
    Shape { rewards: true, ..shape(seed) }
}

#[test]
fn every_search_agrees_on_ints() {
    every_search_agrees::<i64>(200, rewarded);
}

#[test]
fn every_search_agrees_with_chance_and_payoffs() {
    let players = |seed: u64| 2 + seed as usize / 2 % 2;
    every_search_agrees::<Payoff>(80, |seed| Shape {
        chance: seed % 2 == 0,
        players: players(seed),
        states: 20,
        ..rewarded(seed)
    });
}

#[test]
fn true_promises_pass_their_test_and_change_no_value() {
    for seed in 0..150 {
        let game = GraphGame::random(seed, rewarded(seed)).with_promises();
        for plan in [tuned(1, false), tuned(2, false), Plan::AlphaBeta(switches(2))] {
            let (mut rules, limits) = (game.clone(), Limits::default());
            let task = &mut Task::<i64>::new(&mut rules, &[0], &limits);
            let outcome = testing_promises(task, plan, &mut Tested::default(), |task| solve(task, plan)).unwrap();
            assert!(!outcome.assumes.any(), "seed {seed}");
            check(&game, &outcome, None, false, &format!("seed {seed}"));
        }
    }
}

fn reaches(game: &GraphGame, from: usize, to: usize) -> bool {
    let mut reached = vec![from];
    for next in 0..game.nodes.len() {
        let Some(&node) = reached.get(next) else { break };
        for edge in &game.nodes[node].edges {
            if !reached.contains(&edge.to) {
                reached.push(edge.to);
            }
        }
    }
    reached.contains(&to)
}

/// A game with cycles, and the same game without the rewards that lie on one.
fn with_cycles(seed: u64, states: usize) -> (GraphGame, GraphGame) {
    let game = GraphGame::random(seed, Shape { cycles: true, states, ..rewarded(seed) });
    let mut mended = game.clone();
    for (index, node) in Arc::make_mut(&mut mended.nodes).iter_mut().enumerate() {
        node.edges.iter_mut().filter(|edge| reaches(&game, edge.to, index)).for_each(|edge| edge.reward = 0);
    }
    (game, mended)
}

#[test]
fn a_cycle_is_an_error_just_when_it_carries_a_reward() {
    let mut errors = 0;
    for seed in 0..300 {
        let (game, mended) = with_cycles(seed, 12);
        let is_changed = |index: usize| {
            game.nodes[index].edges.iter().zip(&mended.nodes[index].edges).any(|(old, new)| old.reward != new.reward)
        };
        let is_faulty = (0..game.nodes.len()).any(|index| is_changed(index) && reaches(&game, 0, index));
        errors += usize::from(is_faulty);
        for plan in [Plan::Retrograde, automatic(2)] {
            let (mut rules, limits) = (game.clone(), Limits::default());
            let task = &mut Task::<i64>::new(&mut rules, &[0], &limits);
            let solved = testing_promises(task, plan, &mut Tested::default(), |task| solve(task, plan));
            let message = solved.err().map(|fault| fault.message);
            assert_eq!(message.map(|text| text.starts_with("a cycle carries a reward")), is_faulty.then_some(true));
        }
    }
    assert!((50..290).contains(&errors), "{errors}");
}

/// The value of `start` by the best fixed choices of `player` from the node `from` on, and then the second
/// player's. A play that has not ended after a move for each node goes round and earns no more.
fn brute_force(game: &GraphGame, start: usize, choices: &mut [usize], player: usize, from: usize) -> f64 {
    if let Some(index) = (from..choices.len()).find(|&index| game.nodes[index].turn == Turn::Player(player)) {
        let options = (0..game.nodes[index].edges.len()).map(|choice| {
            choices[index] = choice;
            brute_force(game, start, choices, player, index + 1)
        });
        return options.reduce(if player == 0 { f64::max } else { f64::min }).unwrap();
    } else if player == 0 {
        return brute_force(game, start, choices, 1, 0);
    }
    let (mut index, mut earned) = (start, 0.0);
    for _ in 0..choices.len() {
        let Some(edge) = game.nodes[index].edges.get(choices[index]) else {
            return earned + game.nodes[index].utility.result_for(0);
        };
        earned += game.reward(index, edge).result_for(0);
        index = edge.to;
    }
    earned
}

#[test]
fn following_the_best_moves_earns_the_rewards_beyond_a_cycle() {
    const STATES: usize = 7;
    let values =
        |game: &GraphGame| Vec::from_iter((0..STATES).map(|start| brute_force(game, start, &mut [0; STATES], 0, 0)));
    for seed in 0..300 {
        let (_, game) = with_cycles(seed, STATES);
        let truth = values(&game);
        for (player, plan) in [(0, Plan::Retrograde), (1, Plan::Retrograde), (0, automatic(1)), (1, automatic(1))] {
            let mut held = game.clone();
            for (index, node) in Arc::make_mut(&mut held.nodes).iter_mut().enumerate() {
                if node.turn == Turn::Player(player) {
                    let (mut rules, root, limits) = (game.clone(), [index as u64], Limits::default());
                    let outcome = solve::<i64>(&mut Task::new(&mut rules, &root, &limits), plan).unwrap();
                    assert_eq!(outcome.value.result_for(0), truth[index], "seed {seed}");
                    node.edges = vec![node.edges[outcome.line[0]].clone()];
                }
            }
            assert_eq!(values(&held), truth, "seed {seed}, {plan:?}");
        }
    }
}

#[test]
fn mcts_finds_a_best_move() {
    for seed in 0..20 {
        let game = GraphGame::random(seed, Shape { states: 10, spread: 1, ..rewarded(seed) });
        let sampling = Sampling { playouts: 5000, exploration: Sampling::EXPLORATION, seed };
        let outcome = run::<i64>(&game, Plan::Mcts(sampling), None).unwrap();
        let truth = game.value(0, None, false);
        assert_eq!(game.value_after(&outcome.line[..1], None, false), truth, "seed {seed}");
    }
}
