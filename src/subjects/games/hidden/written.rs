//! A game as a tree that is written out, with its information sets, for a Gambit file.

use std::collections::HashSet;

use super::Table;
use crate::base::{Fallible, Span};
use crate::command::Context;
use crate::engine::games::{Moves, Number, Payoff, Score, Turn};
use crate::language::value::{InformationSet, Tree, TreeNode, Value, WrittenKind, WrittenNode};

/// A node that is still to be written.
struct Pending {
    node: usize,
    state: Vec<u64>,
    /// Its parent's place, and the name and the probability of the move from there.
    origin: Option<(u32, Option<String>, Option<Number>)>,
    earned: Option<Payoff>,
}

/// Rewards are added to the leaves.
pub fn as_tree(context: &mut Context, game: &Value) -> Fallible<Tree> {
    let (table, limits) = (Table::of(context, game)?, context.limits);
    let (tree, rules, mut moves) = (&table.tree, &mut *table.rules.game(limits), Moves::default());
    limits.reserve(tree.node_count(), size_of::<WrittenNode>() + 2 * size_of::<TreeNode>())?;
    // Writing out the tree has refused every number that is not finite.
    let exact = |number: &Number| Value::from(number.to_exact().unwrap_or_default());
    let (mut nodes, mut numbers, mut sets) = (Vec::new(), Vec::new(), Vec::new());
    let mut pending = vec![Pending { node: 0, state: table.rules.root.clone(), origin: None, earned: None }];
    while let Some(Pending { node, state, origin, earned }) = pending.pop() {
        limits.check()?;
        let total = |rest: &Payoff| earned.as_ref().map_or_else(|| Ok(rest.clone()), |earned| rest.plus(earned));
        let (parent, label, probability) =
            origin.map_or((None, None, None), |(above, name, share)| (Some(above), name, share));
        numbers.extend(probability.as_ref().map(exact));
        let (turn, children) = (rules.expand(&state, &mut moves)?, tree.moves(node));
        let (kind, names): (_, Vec<String>) = match turn {
            Turn::Over => {
                numbers.push(match total(&rules.utility(&state)?)? {
                    // In a tree, a bare number stands for two players.
                    Payoff::One(result) if tree.seats.len() == 2 => exact(&result),
                    results => Value::tuple(results.numbers().iter().map(exact)),
                });
                (WrittenKind::Leaf, Vec::new())
            }
            Turn::Chance => {
                let names = children.iter().map(|&(ordinal, _)| rules.move_name(&state, ordinal));
                (WrittenKind::Chance, names.collect::<Fallible<_>>()?)
            }
            Turn::Player(player) => {
                let earlier: usize = tree.seats[..player].iter().map(|seat| seat.sets.len()).sum();
                sets.push((earlier + tree.set_number(node)) as u32);
                (
                    WrittenKind::Player(player as u32),
                    tree.recall.names(tree.set(node).menu).map(str::to_owned).collect(),
                )
            }
        };
        let (place, mut labels) = (nodes.len() as u32, HashSet::new());
        nodes.push(WrittenNode { label, kind, parent, has_probability: probability.is_some(), span: Span::NOWHERE });
        let first = pending.len();
        for ((ordinal, node), name) in children.into_iter().zip(names) {
            let label = labels.insert(name.clone()).then_some(name);
            let origin = Some((place, label, moves.probabilities.get(ordinal).cloned()));
            let earned = moves.reward(ordinal).map(total).transpose()?.or(earned.clone());
            pending.push(Pending { node, state: moves.child(ordinal).to_vec(), origin, earned });
        }
        pending[first..].reverse();
    }
    let written = Tree::new(&nodes, numbers, table.rules.is_float)?;
    let described = |(_, set)| InformationSet {
        name: table.history(set),
        moves: tree.recall.names(set.menu).map(str::to_owned).collect(),
    };
    Ok(if table.rules.hides() {
        written.with_information_sets(table.sets().map(described).collect(), sets)
    } else {
        written
    })
}
