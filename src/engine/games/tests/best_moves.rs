//! The best move among those that rounding or a cut cannot tell apart.

use std::sync::Arc;

use super::super::*;
use super::models::{GraphGame, SOMEWHERE, Shape};
use super::{automatic, run, shape};
use crate::base::Limits;

fn best_move<V: Score>(game: &GraphGame, node: usize, plan: Plan) -> usize {
    solve::<V>(&mut Task::new(&mut game.clone(), &[node as u64], &Limits::default()), plan).unwrap().line[0]
}

#[test]
fn following_the_best_moves_wins_against_any_defence() {
    for seed in 0..300 {
        let mut game = GraphGame::random(seed, Shape { states: 14, cycles: true, spread: 1, ..shape(seed) });
        let values = game.values_within(game.nodes.len());
        for (node, &value) in Arc::make_mut(&mut game.nodes).iter_mut().zip(&values) {
            node.bounds = Some((value as i64, value as i64));
        }
        game.traits.bounds = Some(SOMEWHERE);
        for (winner, win) in [(0, 1.0), (1, -1.0)] {
            let mut held = game.clone();
            for (index, node) in Arc::make_mut(&mut held.nodes).iter_mut().enumerate() {
                if node.turn == Turn::Player(winner) && values[index] == win {
                    node.edges = vec![node.edges[best_move::<i64>(&game, index, automatic(1))].clone()];
                }
            }
            assert_eq!(held.values_within(game.nodes.len()), values, "seed {seed}");
        }
    }
}

#[test]
fn a_winner_takes_a_win_in_one_and_a_loser_blocks_one() {
    let mut blocks = 0;
    for seed in 0..300 {
        let game = GraphGame::random(seed, Shape { spread: 1, ..shape(seed) });
        let Turn::Player(mover) = game.nodes[0].turn else { continue };
        let value = game.value(0, None, false).result_for(mover);
        let ends =
            |node: usize| game.nodes[node].turn == Turn::Over && game.nodes[node].utility.result_for(mover) == value;
        let is_prompt = |ordinal: usize| {
            let child = game.follow(&[ordinal]);
            let is_reply = value < 0.0 && game.nodes[child].turn == Turn::Player(1 - mover);
            ends(child) || (is_reply && game.nodes[child].edges.iter().any(|edge| ends(edge.to)))
        };
        if value == 0.0 || !(0..game.nodes[0].edges.len()).any(|ordinal| is_prompt(ordinal) == (value > 0.0)) {
            continue;
        }
        blocks += usize::from(value < 0.0);
        let sampled = Plan::Mcts(Sampling { playouts: 20, exploration: 1.0, seed });
        for plan in [automatic(1), sampled] {
            for best in [best_move::<i64>(&game, 0, plan), best_move::<Payoff>(&game, 0, plan)] {
                assert_eq!(is_prompt(best), value > 0.0, "seed {seed}, {plan:?}");
            }
        }
    }
    assert!(blocks > 20);
}

/// The exact results of two strategies, by Gauss-Jordan elimination on the states from which the game can end.
fn results_of(game: &GraphGame, choices: &[usize]) -> Vec<Number> {
    let size = game.nodes.len();
    let steps = |index: usize| -> Vec<(usize, Number)> {
        let edges = &game.nodes[index].edges;
        match game.nodes[index].turn {
            Turn::Over => Vec::new(),
            Turn::Player(_) => vec![(edges[choices[index]].to, Number::from(1))],
            Turn::Chance => edges.iter().map(|edge| edge.to).zip(game.probabilities(index)).collect(),
        }
    };
    let mut can_end: Vec<bool> = game.nodes.iter().map(|node| node.turn == Turn::Over).collect();
    for index in (0..size).cycle().take(size * size) {
        can_end[index] |= steps(index).iter().any(|(to, share)| can_end[*to] && !share.is_zero());
    }
    let less = |number: &Number, other: &Number| number.plus(&other.times(&Number::from(-1)).unwrap()).unwrap();
    let mut rows = vec![vec![Number::from(0); size + 1]; size];
    for (index, row) in rows.iter_mut().enumerate() {
        row[index] = Number::from(1);
        if game.nodes[index].turn == Turn::Over {
            row[size] = game.nodes[index].utility.first().clone();
        }
        steps(index).iter().filter(|_| can_end[index]).for_each(|(to, share)| row[*to] = less(&row[*to], share));
    }
    for index in 0..size {
        let pivot: Vec<Number> = rows[index].iter().map(|number| number.over(&rows[index][index]).unwrap()).collect();
        for row in rows.iter_mut().filter(|row| !row[index].is_zero()) {
            *row = row.iter().zip(&pivot).map(|(own, part)| less(own, &part.times(&row[index]).unwrap())).collect();
        }
        rows[index] = pivot;
    }
    rows.into_iter().map(|row| row[size].clone()).collect()
}

/// Every state's value, as the best of the players' fixed strategies. The states before `from` keep their `choices`,
/// and the first player's are all chosen before the second player's.
fn values_by_brute_force(game: &GraphGame, choices: &mut [usize], player: usize, from: usize) -> Vec<Number> {
    let Some(index) = (from..choices.len()).find(|&index| game.nodes[index].turn == Turn::Player(player)) else {
        return if player == 0 { values_by_brute_force(game, choices, 1, 0) } else { results_of(game, choices) };
    };
    let options = (0..game.nodes[index].edges.len()).map(|choice| {
        choices[index] = choice;
        values_by_brute_force(game, choices, player, index + 1)
    });
    let better = |(one, other): (Number, Number)| if (one > other) == (player == 0) { one } else { other };
    options.reduce(|best, next| best.into_iter().zip(next).map(better).collect()).unwrap()
}

#[test]
fn rare_exits_have_their_true_values_and_best_moves() {
    let mut bounded = 0;
    for seed in 0..300 {
        let mut game = GraphGame::random(seed, Shape { states: 7, cycles: true, spread: 3, ..shape(seed) });
        game.traits.has_chance = true;
        for (index, node) in Arc::make_mut(&mut game.nodes).iter_mut().enumerate() {
            if node.turn != Turn::Over && (index as u64 + seed) % 5 < 2 {
                node.turn = Turn::Chance;
                let to = (seed as usize / 5) % (index + 1);
                let weight = 10i64.pow([0, 6, 12, 17][seed as usize % 4]);
                node.edges.push(super::models::Edge { to, weight, ..Default::default() });
            }
        }
        let values = values_by_brute_force(&game, &mut [0; 7], 0, 0);
        let outcome = run::<Payoff>(&game, Plan::Retrograde, None).unwrap();
        let error = outcome.error_bound.unwrap_or(0.0);
        assert!(error < 1e-9 && (outcome.value.result_for(0) - values[0].to_f64()).abs() <= error, "seed {seed}");
        assert!(values[game.follow(&outcome.line)] == values[0], "seed {seed}");
        bounded += usize::from(error > 0.0);
    }
    assert!(bounded > 100);
}
