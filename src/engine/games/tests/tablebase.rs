//! Tablebases against `retrograde` from each state, and distances against a slow fixed point.

use std::sync::Arc;

use super::super::*;
use super::models::{GraphGame, Shape};
use super::shape;
use crate::base::{Fallible, Limits};

fn table_of(game: &GraphGame) -> Fallible<Tablebase> {
    let starts: Vec<[u64; 1]> = (0..game.nodes.len() as u64).map(|node| [node]).collect();
    let starts: Vec<&[u64]> = starts.iter().map(|start| &start[..]).collect();
    tablebase(&mut Task::new(&mut game.clone(), &[0], &Limits::default()), &starts)
}

#[test]
fn a_table_agrees_with_retrograde_from_every_state() {
    for seed in 0..240 {
        let kind = seed / 3 % 5;
        let shape = Shape {
            cycles: kind < 2,
            chance: kind == 2,
            rewards: kind == 3,
            // More differences than have a bit.
            states: if seed % 20 == 0 { 90 } else { 16 },
            ..shape(seed)
        };
        let mut game = GraphGame::random(seed, shape);
        let table = table_of(&game).unwrap();
        for node in 0..game.nodes.len() {
            let (root, limits) = ([node as u64], Limits::default());
            let alone = solve::<Payoff>(&mut Task::new(&mut game, &root, &limits), Plan::Retrograde).unwrap();
            assert_eq!(table.value(node), &alone.value, "seed {seed}, node {node}");
            if alone.distance.is_some() && !shape.chance {
                assert_eq!(table.distance(node), alone.distance, "seed {seed}, node {node}");
            }
            let mut moves = Moves::default();
            if let Some(best) = table.best_move(node, &mut game, &mut moves).unwrap() {
                let child = moves.child(best)[0] as usize;
                assert_eq!(moves.with_reward(best, table.value(child).clone()).unwrap(), alone.value, "seed {seed}");
                if !shape.rewards {
                    assert_eq!(table.distance(child).map(|rest| rest + 1), table.distance(node), "seed {seed}");
                }
            }
        }
    }
}

#[test]
fn a_distance_is_the_fewest_moves_that_force_the_win() {
    for seed in 0..100 {
        let game = GraphGame::random(seed, Shape { cycles: true, spread: 1, ..shape(seed) });
        let table = table_of(&game).unwrap();
        let within: Vec<Vec<f64>> = (0..=game.nodes.len()).map(|moves| game.values_within(moves)).collect();
        for node in 0..game.nodes.len() {
            let needed = within.iter().position(|values| values[node] != 0.0);
            assert_eq!(table.distance(node).map(|distance| distance as usize), needed, "seed {seed}, node {node}");
        }
    }
}

#[test]
fn an_error_is_traced_from_the_start_that_leads_to_it() {
    for chance in [false, true] {
        let mut game = GraphGame::random(1, Shape { chance, ..shape(1) });
        Arc::make_mut(&mut game.nodes)[5].is_faulty = true;
        assert_eq!(table_of(&game).unwrap_err().notes[0], "in the state node 5");
    }
}
