//! Every search, switch and thread count against the definitions, on seeded random games.

mod best_moves;
mod models;
mod rewards;
mod tablebase;

use std::sync::Arc;

use super::*;
use crate::base::{Fallible, Limits};
use models::{GraphGame, SOMEWHERE, Shape};

const ORDERINGS: [Ordering; 6] = [
    Ordering::Written,
    Ordering::Reversed,
    Ordering::Priority,
    Ordering::BestFirst,
    Ordering::WorstFirst,
    Ordering::Shuffled,
];

fn shape(seed: u64) -> Shape {
    let spread = [1, 3, 1000][seed as usize % 3];
    Shape {
        states: 12 + seed as usize % 40,
        players: 2,
        spread,
        estimates: !seed.is_multiple_of(4),
        ..Shape::default()
    }
}

fn run<V: Score>(game: &GraphGame, plan: Plan, depth: Option<i32>) -> Fallible<Outcome> {
    let depth = depth.map(|depth| depth as usize);
    solve::<V>(&mut Task { depth, ..Task::new(&mut game.clone(), &[0], &Limits::default()) }, plan)
}

fn tuned(threads: usize, quiescence: bool) -> Plan {
    Plan::Tuned(Tuning { quiescence, table_bytes: 1 << 18, threads, ..Tuning::default() })
}

fn automatic(threads: usize) -> Plan {
    Plan::Tuned(Tuning { table_bytes: 1 << 18, threads, may_use_retrograde: true, ..Tuning::default() })
}

/// The switches that the bits of `choice` pick.
fn switches(choice: u64) -> Switches {
    let bit = |place: u32| choice >> place & 1 == 1;
    Switches {
        pruning: if bit(0) { Pruning::Strict } else { Pruning::OnTies },
        table_bytes: bit(1).then_some(if choice.is_multiple_of(5) { 1000 } else { 1 << 20 }),
        deepening: bit(2),
        killer: bit(3),
        history: bit(4),
        quiescence: bit(5),
        ordering: ORDERINGS[(choice >> 6) as usize % 6],
        seed: choice,
        ..Switches::default()
    }
}

/// The value is minimax's, every move of the line keeps it, the line is whole, and `exact` tells the truth.
#[track_caller]
fn check(game: &GraphGame, outcome: &Outcome, depth: Option<i32>, quiescence: bool, case: &str) {
    assert_eq!(outcome.value, game.value(0, depth, quiescence), "{case}");
    for played in 1..=outcome.line.len() {
        assert_eq!(game.value_after(&outcome.line[..played], depth, quiescence), outcome.value, "{case}");
    }
    let stops_at_a_player = matches!(game.nodes[game.follow(&outcome.line)].turn, Turn::Player(_));
    assert!(!stops_at_a_player || depth.is_some_and(|depth| outcome.line.len() >= depth as usize), "{case}");
    assert!(outcome.exact || depth.is_some(), "{case}");
    assert!(!outcome.exact || outcome.value == game.value(0, None, false), "{case}");
}

fn every_search_agrees<V: Score>(games: u64, shape: impl Fn(u64) -> Shape) {
    for seed in 0..games {
        let game = GraphGame::random(seed, shape(seed));
        for depth in [None, Some(0), Some(1), Some(2), Some(3), Some(5), Some(60)] {
            let case = format!("seed {seed}, depth {depth:?}");
            check(&game, &run::<V>(&game, Plan::Minimax(Recording::default()), depth).unwrap(), depth, false, &case);
            for turn in 0..4 {
                let switches = switches((seed * 4 + turn) * 37 % 384);
                let outcome = run::<V>(&game, Plan::AlphaBeta(switches), depth).unwrap();
                check(&game, &outcome, depth, switches.quiescence, &format!("{case}, {switches:?}"));
            }
            let quiescence = seed % 5 < 2;
            let outcomes = [1, 2, 4].map(|threads| run::<V>(&game, tuned(threads, quiescence), depth).unwrap());
            for outcome in &outcomes {
                check(&game, outcome, depth, quiescence, &format!("{case}, tuned"));
                assert_eq!(outcome.exact, outcomes[0].exact, "{case}");
            }
        }
        check(
            &game,
            &run::<V>(&game, Plan::Retrograde, None).unwrap(),
            None,
            false,
            &format!("seed {seed}, retrograde"),
        );
    }
}

#[test]
fn every_search_agrees_on_ints() {
    every_search_agrees::<i64>(300, shape);
}

#[test]
fn every_search_agrees_on_floats() {
    every_search_agrees::<f64>(60, shape);
}

#[test]
fn every_search_agrees_with_chance() {
    every_search_agrees::<Payoff>(100, |seed| Shape { chance: true, states: 24, ..shape(seed) });
}

#[test]
fn a_range_cuts_chance_nodes_and_changes_no_value() {
    let (mut with, mut without) = (0, 0);
    for seed in 0..150 {
        let shape = Shape { chance: true, rewards: seed % 4 == 3, states: 20, ..shape(seed) };
        let game = GraphGame::random(seed, shape);
        // The tightest range that is true at every depth, so that values often lie on its ends.
        let depths = [None, Some(0), Some(1), Some(2), Some(3), Some(4), Some(5)];
        let mut values = Vec::new();
        for (node, quiescence) in (0..game.nodes.len()).flat_map(|node| [(node, false), (node, true)]) {
            values.extend(depths.map(|depth| game.value(node, depth, quiescence).result_for(0)));
        }
        let slack = if shape.rewards { 20.0 * shape.spread as f64 } else { 0.0 };
        let [low, high] = [
            values.iter().fold(0.0, |low, value| value.min(low)).floor() - slack,
            values.iter().fold(0.0, |high, value| value.max(high)).ceil() + slack,
        ];
        let range = Some(ValueRange::new(&Number::Float(low), &Number::Float(high)));
        for (turn, depth) in (0..).zip([None, None, Some(2), Some(4)]) {
            let plain = switches((seed * 4 + turn) * 37 % 384);
            let probed =
                run::<Payoff>(&game, Plan::AlphaBeta(Switches { range, probing: true, ..plain }), depth).unwrap();
            check(
                &game,
                &probed,
                depth,
                plain.quiescence,
                &format!("seed {seed}, depth {depth:?}, probing, {plain:?}"),
            );
            let outcome = run::<Payoff>(&game, Plan::AlphaBeta(Switches { range, ..plain }), depth).unwrap();
            check(&game, &outcome, depth, plain.quiescence, &format!("seed {seed}, depth {depth:?}, {plain:?}"));
            with += outcome.counts.nodes;
            without += run::<Payoff>(&game, Plan::AlphaBeta(plain), depth).unwrap().counts.nodes;
        }
    }
    assert!(with < without, "{with} nodes against {without}");
}

#[test]
fn every_search_agrees_with_three_players() {
    every_search_agrees::<Payoff>(60, |seed| Shape { chance: seed % 2 == 0, players: 3, states: 20, ..shape(seed) });
}

#[test]
fn threads_agree_with_retrograde_on_large_games() {
    for seed in 0..16 {
        let mut game = GraphGame::random(seed, Shape { states: 30_000, rewards: seed >= 12, ..shape(seed) });
        // Short moves make the game deep, and the table overflows.
        for (index, node) in Arc::make_mut(&mut game.nodes).iter_mut().enumerate() {
            node.edges.iter_mut().for_each(|edge| edge.to = index + 1 + (edge.to - index - 1) % 1500);
            if index < 25_000 && node.turn == Turn::Over {
                node.turn = Turn::Player(index % 2);
                node.edges =
                    [1, 700].map(|step| models::Edge { to: index + step, weight: 1, ..Default::default() }).into();
            }
        }
        let truth = run::<i64>(&game, Plan::Retrograde, None).unwrap().value;
        let estimated = run::<i64>(&game, Plan::AlphaBeta(Switches::reference()), Some(14)).unwrap().value;
        for threads in [1, 2, 4] {
            assert_eq!(run::<i64>(&game, tuned(threads, false), None).unwrap().value, truth, "seed {seed}");
            assert_eq!(run::<i64>(&game, tuned(threads, false), Some(14)).unwrap().value, estimated, "seed {seed}");
        }
    }
}

#[test]
fn written_order_picks_the_first_best_move() {
    for seed in 0..200 {
        let game = GraphGame::random(seed, shape(seed));
        let value = game.value(0, None, false);
        let first = game.nodes[0].edges.iter().position(|edge| game.value(edge.to, None, false) == value);
        for plan in [Plan::Minimax(Recording::default()), Plan::AlphaBeta(Switches::default())] {
            assert_eq!(run::<i64>(&game, plan, None).unwrap().line.first().copied(), first, "seed {seed}");
        }
    }
}

#[test]
fn true_promises_change_no_value() {
    for seed in 0..200 {
        let game = GraphGame::random(seed, shape(seed)).with_promises();
        for depth in [None, Some(3)] {
            for plan in [tuned(1, false), tuned(2, false), Plan::AlphaBeta(switches(2))] {
                check(&game, &run::<i64>(&game, plan, depth).unwrap(), depth, false, &format!("seed {seed}"));
            }
        }
    }
}

#[test]
fn false_bounds_at_the_root_are_an_error() {
    for seed in 0..100 {
        let mut game = GraphGame::random(seed, shape(seed));
        let value = game.value(0, None, false).first().to_f64() as i64;
        let bounds = if seed % 2 == 0 { (value + 1, value + 3) } else { (value - 1, value - 1) };
        Arc::make_mut(&mut game.nodes)[0].bounds = Some(bounds);
        game.traits.bounds = Some(SOMEWHERE);
        let fault = run::<i64>(&game, tuned(1, false), None).unwrap_err();
        assert!(fault.message.contains("`bounds`") && fault.span == Some(SOMEWHERE), "seed {seed}");
    }
}

#[test]
fn an_error_names_the_state_and_a_line_to_it() {
    let mut errors = 0;
    for seed in 0..100 {
        let mut game = GraphGame::random(seed, shape(seed));
        Arc::make_mut(&mut game.nodes)[7].is_faulty = true;
        let sampling = Sampling { playouts: 50, exploration: 1.0, seed };
        let plans = [Plan::Minimax(Recording::default()), tuned(2, true), Plan::Retrograde, Plan::Mcts(sampling)];
        for (plan, depth) in plans.into_iter().zip([None, Some(2), None, None]) {
            if let Err(fault) = run::<i64>(&game, plan, depth) {
                errors += 1;
                assert_eq!(fault.notes[0], "in the state node 7", "seed {seed}");
                assert!(fault.notes[1].ends_with("go(7)"), "seed {seed}");
            }
        }
    }
    assert!(errors > 50);
}

#[test]
fn retrograde_agrees_with_a_slow_fixed_point() {
    for seed in 0..400 {
        let game = GraphGame::random(seed, Shape { cycles: true, ..shape(seed) });
        let limit = game.values_within(game.nodes.len());
        let outcome = run::<i64>(&game, Plan::Retrograde, None).unwrap();
        assert_eq!(outcome.value.result_for(0), limit[0], "seed {seed}");
        assert!((0..outcome.line.len()).all(|played| limit[game.follow(&outcome.line[..=played])] == limit[0]));
        if limit[0] != 0.0 && game.nodes.iter().all(|node| node.utility.result_for(0).abs() <= 1.0) {
            let needed = (0..).find(|&moves| game.values_within(moves)[0] == limit[0]);
            assert_eq!(Some(outcome.line.len()), needed, "seed {seed}: the winner hurries and the loser holds out");
        }
        assert_eq!(run::<i64>(&game, automatic(2), None).unwrap().value, outcome.value, "seed {seed}");
    }
}

#[test]
fn retrograde_bounds_cycles_through_chance() {
    let mut rounded = 0;
    for seed in 0..400 {
        let shape = Shape { states: 9, cycles: true, chance: true, spread: 3, ..shape(seed) };
        let game = GraphGame::random(seed, shape);
        let outcome = run::<Payoff>(&game, Plan::Retrograde, None).unwrap();
        let error = outcome.error_bound.unwrap_or(0.0);
        assert!(error < 1e-10, "seed {seed}: {error}");
        assert!((outcome.value.result_for(0) - game.value_by_brute_force()).abs() < error + 1e-9, "seed {seed}");
        assert_eq!(outcome.exact, outcome.error_bound.is_none());
        rounded += usize::from(outcome.rounded);
    }
    assert!(rounded > 50);
}

#[test]
fn tuned_wins_as_quickly_as_it_can_under_a_depth_limit() {
    for seed in 0..300 {
        let mut game = GraphGame::random(seed, Shape { spread: 1, estimates: false, ..shape(seed) });
        game.traits.utility_range = Some((Number::from(-1), Number::from(1)));
        let outcome = run::<i64>(&game, tuned(1, false), Some(8)).unwrap();
        let value = outcome.value.result_for(0);
        if value != 0.0 {
            assert_eq!(
                Some(outcome.line.len()),
                (0..).find(|&moves| game.values_within(moves)[0] == value),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn the_census_and_perft_count_what_minimax_walks() {
    for seed in 0..100 {
        let mut game = GraphGame::random(seed, shape(seed));
        let walked = run::<i64>(&game, Plan::Minimax(Recording::default()), None).unwrap();
        let tree = census::<i64>(&mut game, &[0], &Limits::default()).unwrap().tree.unwrap();
        assert_eq!((tree.nodes, tree.leaves), (walked.counts.nodes.into(), walked.counts.leaves.into()));
        assert_eq!(tree.depth as usize, walked.depth);
        let by_length =
            (0..=walked.depth).map(|depth| perft::<i64>(&mut game, &[0], depth, &Limits::default()).unwrap());
        assert_eq!(by_length.sum::<u64>(), walked.counts.nodes);
    }
}

#[test]
fn a_strategy_guarantees_the_value() {
    for seed in 0..100 {
        let mut game = GraphGame::random(seed, shape(seed));
        let player = seed as usize % 2;
        let Strategy { value, size, record } = strategy::<i64>(&mut game, &[0], player, &Limits::default()).unwrap();
        let leaves: Vec<_> = record.nodes.iter().filter(|node| node.source == Source::Utility).collect();
        assert_eq!((value.clone(), size.leaves), (game.value(0, None, false), leaves.len() as u128));
        assert!(leaves.iter().all(|leaf| !value.beats(leaf.value.as_ref().unwrap(), player)), "seed {seed}");
    }
}

#[test]
fn mcts_finds_a_best_move_of_small_games() {
    for seed in 0..40 {
        let game = GraphGame::random(seed, Shape { states: 12, spread: 1, chance: seed % 2 == 0, ..shape(seed) });
        let sampling = Sampling { playouts: 5000, exploration: std::f64::consts::SQRT_2, seed };
        let outcome = run::<Payoff>(&game, Plan::Mcts(sampling), None).unwrap();
        let truth = |line: &[usize]| game.value(game.follow(line), None, false).result_for(0);
        assert!((truth(&outcome.line[..outcome.line.len().min(1)]) - truth(&[])).abs() < 0.1, "seed {seed}");
        assert!((outcome.value.result_for(0) - truth(&[])).abs() < 0.2 && !outcome.exact, "seed {seed}");
    }
}

#[test]
fn a_state_met_at_many_depths_is_searched_once_for_each() {
    let mut game = GraphGame::random(1, Shape { states: 200, ..shape(1) });
    for (index, node) in Arc::make_mut(&mut game.nodes).iter_mut().enumerate() {
        let edge = |step: usize| models::Edge { to: (index + step) % 200, weight: 1, ..Default::default() };
        (node.turn, node.edges) = (Turn::Player(index % 2), vec![edge(1), edge(3), edge(5)]);
    }
    let outcome = run::<i64>(&game, tuned(1, false), Some(60)).unwrap();
    assert_eq!(outcome.value, run::<i64>(&game, Plan::AlphaBeta(Switches::reference()), Some(60)).unwrap().value);
    assert!(outcome.counts.nodes < 1_000_000, "{:?}", outcome.counts);
}
