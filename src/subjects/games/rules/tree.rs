//! A tree that is written out, as a game whose state is the index of a node.

use std::sync::Arc;

use super::number_of;
use crate::base::Fallible;
use crate::engine::games::{Game, Move, Moves, Number, Payoff, Traits, Turn};
use crate::language::value::{NodeKind, Tree, Value};

#[derive(Clone)]
pub struct TreeGame {
    pub tree: Arc<Tree>,
    pub traits: Traits,
}

impl TreeGame {
    pub fn new(tree: &Arc<Tree>) -> TreeGame {
        let traits = Traits {
            players: tree.payoffs.unwrap_or(2),
            has_payoffs: tree.payoffs.is_some(),
            has_chance: tree.nodes.iter().any(|node| matches!(node.kind, NodeKind::Chance)),
            ..Traits::default()
        };
        TreeGame { tree: tree.clone(), traits }
    }

    /// A leaf's number or a probability. Where it may be averaged, a decimal means what it does on paper.
    fn number(&self, value: &Value) -> Number {
        match number_of(value) {
            number if !self.tree.is_float => number,
            number if self.traits.has_chance => number.to_exact().map_or(number, Number::Unrounded),
            number => number.shown_as_float(),
        }
    }
}

impl Game<Payoff> for TreeGame {
    fn traits(&self) -> &Traits {
        &self.traits
    }

    fn fork(&self) -> Box<dyn Game<Payoff>> {
        Box::new(self.clone())
    }

    fn expand(&mut self, state: &[u64], moves: &mut Moves) -> Fallible<Turn> {
        let node = &self.tree.nodes[state[0] as usize];
        moves.clear();
        for (&child, id) in node.children.iter().zip(0..) {
            moves.push(Move { id, ..Move::default() }, &[child.into()]);
            moves
                .probabilities
                .extend(self.tree.nodes[child as usize].probability.as_ref().map(|share| self.number(share)));
        }
        // Decimals need only come close to a sum of 1.
        if self.tree.is_float && !moves.probabilities.is_empty() {
            // Equal shares are right, however they were rounded.
            let is_uniform = moves.probabilities.windows(2).all(|pair| pair[0] == pair[1]);
            moves.has_rounded_weights = !is_uniform && moves.probabilities.iter().any(Number::needs_every_digit);
            let total = moves.probabilities.iter().try_fold(Number::from(0), |total, share| total.plus(share))?;
            moves.probabilities = Number::shares(&moves.probabilities, &total)?;
        }
        Ok(match node.kind {
            NodeKind::Leaf(_) => Turn::Over,
            NodeKind::Player(player) => Turn::Player(player as usize),
            NodeKind::Chance => Turn::Chance,
        })
    }

    fn utility(&mut self, state: &[u64]) -> Fallible<Payoff> {
        match &self.tree.nodes[state[0] as usize].kind {
            NodeKind::Leaf(Value::Tuple(payoffs)) => {
                Ok(Payoff::Each(payoffs.iter().map(|payoff| self.number(payoff)).collect()))
            }
            NodeKind::Leaf(payoff) => Ok(Payoff::One(self.number(payoff))),
            _ => self.estimate(state),
        }
    }

    fn estimate(&mut self, _state: &[u64]) -> Fallible<Payoff> {
        let zero = if self.tree.is_float { Number::from(0).shown_as_float() } else { Number::from(0) };
        Ok(self.tree.payoffs.map_or(Payoff::One(zero.clone()), |players| Payoff::Each(vec![zero; players])))
    }

    fn move_name(&mut self, state: &[u64], ordinal: usize) -> Fallible<String> {
        Ok(self.tree.name(self.tree.nodes[state[0] as usize].children[ordinal] as usize))
    }

    fn show(&mut self, state: &[u64]) -> Fallible<String> {
        Ok(self.tree.name(state[0] as usize))
    }
}

/// The tree below one node.
pub fn subtree(tree: &Tree, top: usize) -> Tree {
    // In preorder a subtree is one run of nodes, which ends at its rightmost leaf.
    let rightmost =
        std::iter::successors(Some(top), |&node| tree.nodes[node].children.last().map(|&last| last as usize));
    let mut nodes = tree.nodes[top..=rightmost.last().unwrap_or(top)].to_vec();
    (nodes[0].parent, nodes[0].place, nodes[0].probability) = (None, 0, None);
    for node in &mut nodes {
        node.parent.iter_mut().chain(&mut node.children).for_each(|index| *index -= top as u32);
    }
    Tree { nodes, payoffs: tree.payoffs, is_float: tree.is_float, information_sets: tree.information_sets.clone() }
}
