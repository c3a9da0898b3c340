//! A game tree that is written out in full. Its nodes lie in one vector, so no walk over it needs to recurse.

use std::collections::HashSet;
use std::fmt;

use super::Value;
use crate::base::{Diagnostic, Fallible, Fault, Span};
use crate::number::Exact;

/// How far Float probabilities may be from summing to 1.
const PROBABILITY_TOLERANCE: f64 = 1e-9;

/// A node as a file gives it. A tree is built from these in preorder.
#[derive(Clone, Debug)]
pub struct WrittenNode {
    pub label: Option<String>,
    pub kind: WrittenKind,
    /// The parent's place in preorder; the root has none.
    pub parent: Option<u32>,
    pub has_probability: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WrittenKind {
    Unmarked,
    /// MAX is 0 and MIN is 1.
    Player(u32),
    Chance,
    Leaf,
}

#[derive(Clone, Debug)]
pub struct Tree {
    /// In preorder, so the root is first and a parent comes before its children.
    pub nodes: Vec<TreeNode>,
    /// K, if the leaves are tuples of K payoffs. Otherwise two players play a zero-sum game.
    pub payoffs: Option<usize>,
    /// Whether its results are Floats. Its numbers then are too, except those that no Float stands for, such as 1/3.
    /// Otherwise they are all Exact.
    pub is_float: bool,
    /// There are none if nothing is hidden. Otherwise every player's node is in one, and the players have perfect recall.
    pub information_sets: Vec<InformationSet>,
}

/// Nodes that their player cannot tell apart.
#[derive(Clone, Debug, PartialEq)]
pub struct InformationSet {
    pub name: String,
    /// The names of the moves, which each node has in this order.
    pub moves: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct TreeNode {
    pub label: Option<Box<str>>,
    pub kind: NodeKind,
    pub parent: Option<u32>,
    /// Its place among its parent's children, from 0.
    pub place: u32,
    pub children: Vec<u32>,
    /// Given for every child of a chance node.
    pub probability: Option<Value>,
    /// A place in [`Tree::information_sets`].
    pub information_set: Option<u32>,
}

#[derive(Clone, Debug)]
pub enum NodeKind {
    Player(u32),
    Chance,
    /// A number, or a tuple of K numbers.
    Leaf(Value),
}

impl Tree {
    /// Builds a tree. For each node in turn, `numbers` holds its probability if it has one, then its payoff if it is a
    /// leaf. They are Exact or, if `is_float`, may be Floats.
    pub fn new(written: &[WrittenNode], numbers: impl IntoIterator<Item = Value>, is_float: bool) -> Fallible<Tree> {
        let mut numbers = numbers.into_iter().map(|number| if is_float { widened(&number) } else { number });
        let mut tree =
            Tree { nodes: Vec::with_capacity(written.len()), payoffs: None, is_float, information_sets: Vec::new() };
        for (index, node) in written.iter().enumerate() {
            let probability = if node.has_probability { numbers.next() } else { None };
            let kind = match node.kind {
                WrittenKind::Leaf => NodeKind::Leaf(numbers.next().unwrap_or_default()),
                WrittenKind::Chance => NodeKind::Chance,
                WrittenKind::Player(player) => NodeKind::Player(player),
                WrittenKind::Unmarked => NodeKind::Player(0),
            };
            if let NodeKind::Leaf(Value::Tuple(payoffs)) = &kind {
                tree.payoffs = Some(payoffs.len());
            }
            let place = node.parent.map_or(0, |parent| {
                let siblings = &mut tree.nodes[parent as usize].children;
                siblings.push(index as u32);
                siblings.len() as u32 - 1
            });
            let label = node.label.as_deref().map(Box::from);
            tree.nodes.push(TreeNode {
                label,
                kind,
                parent: node.parent,
                place,
                children: Vec::new(),
                probability,
                information_set: None,
            });
        }
        tree.assign_players(written);
        (0..written.len()).try_for_each(|index| tree.settle(index).map_err(|error| error.at(written[index].span)))?;
        Ok(tree)
    }

    /// The same tree with hidden information. `places` gives each player's node in turn its place in `sets`.
    pub fn with_information_sets(mut self, sets: Vec<InformationSet>, places: impl IntoIterator<Item = u32>) -> Tree {
        let choices = self.nodes.iter_mut().filter(|node| matches!(node.kind, NodeKind::Player(_)));
        choices.zip(places).for_each(|(node, place)| node.information_set = Some(place));
        Tree { information_sets: sets, ..self }
    }

    /// What a node's information set calls its moves, or else its children's labels, or their numbers from 1.
    pub fn move_names(&self, index: usize) -> Vec<String> {
        let node = &self.nodes[index];
        if let Some(set) = node.information_set {
            return self.information_sets[set as usize].moves.clone();
        }
        let children = node.children.iter().map(|&child| &self.nodes[child as usize]);
        children
            .map(|child| child.label.as_deref().map_or_else(|| (child.place + 1).to_string(), str::to_owned))
            .collect()
    }

    /// A node's label, or else its path from the root counted from 1, such as `2.1`.
    pub fn name(&self, index: usize) -> String {
        if let Some(label) = &self.nodes[index].label {
            return label.to_string();
        }
        let upwards = std::iter::successors(Some(&self.nodes[index]), |node| Some(&self.nodes[node.parent? as usize]));
        let mut path: Vec<String> =
            upwards.filter(|node| node.parent.is_some()).map(|node| (node.place + 1).to_string()).collect();
        path.reverse();
        if path.is_empty() { "root".to_owned() } else { path.join(".") }
    }

    /// The same tree with Floats for its results.
    pub fn to_floats(&self) -> Tree {
        let mut tree = Tree { is_float: true, ..self.clone() };
        for node in &mut tree.nodes {
            node.probability = node.probability.as_ref().map(widened);
            if let NodeKind::Leaf(payoff) = &mut node.kind {
                *payoff = widened(payoff);
            }
        }
        tree
    }

    /// An unmarked node belongs to the player after the one at the nearest player's node above it.
    fn assign_players(&mut self, written: &[WrittenNode]) {
        let players = self.payoffs.unwrap_or(2).max(1) as u32;
        let mut next_below: Vec<u32> = Vec::with_capacity(written.len());
        for (node, written) in self.nodes.iter_mut().zip(written) {
            let due = node.parent.map_or(0, |parent| next_below[parent as usize]);
            if written.kind == WrittenKind::Unmarked {
                node.kind = NodeKind::Player(due);
            }
            next_below.push(if let NodeKind::Player(player) = node.kind { (player + 1) % players } else { due });
        }
    }

    /// Checks one node's children, and shares out a chance node's probability if none was written.
    fn settle(&mut self, index: usize) -> Fallible<()> {
        let node = &self.nodes[index];
        let complaint = |text: &str| -> Fault { Diagnostic::runtime(format!("node `{}` {text}", self.name(index))) };
        match node.kind {
            NodeKind::Leaf(_) => return Ok(()),
            NodeKind::Player(player) if self.payoffs.is_some_and(|players| player as usize >= players) => {
                return Err(complaint("belongs to a player who has no payoff"));
            }
            _ if node.children.is_empty() => {
                return Err(complaint("has no children").help("give it a leaf, as in `[0]`"));
            }
            _ => {}
        }
        let children = || node.children.iter().map(|&child| &self.nodes[child as usize]);
        let mut labels = HashSet::new();
        if let Some(twice) = children().filter_map(|child| child.label.as_deref()).find(|label| !labels.insert(*label))
        {
            return Err(complaint(&format!("has two children labelled `{twice}`")));
        }
        let given: Vec<&Value> = children().filter_map(|child| child.probability.as_ref()).collect();
        match (&node.kind, given.len()) {
            (NodeKind::Chance, 0) => {
                let count = node.children.len() as i64;
                let share = Exact::ONE.div(&Exact::from(count))?;
                let share = if self.is_float { widened(&share.into()) } else { share.into() };
                for child in node.children.clone() {
                    self.nodes[child as usize].probability = Some(share.clone());
                }
                Ok(())
            }
            (_, 0) => Ok(()),
            (NodeKind::Chance, count) if count < node.children.len() => {
                Err(complaint("gives probabilities to only some of its children").help("give one to each, or to none"))
            }
            (NodeKind::Chance, _) => self.check_probabilities(&given).map_err(|fault| complaint(&fault)),
            _ => Err(complaint("is a player's, but its children have probabilities").help("write `chance [...]`")),
        }
    }

    fn check_probabilities(&self, given: &[&Value]) -> Result<(), String> {
        let (negative, total, is_one) = if self.is_float {
            let total: f64 = given.iter().map(|probability| probability.to_float()).sum();
            (given.iter().find(|p| p.to_float() < 0.0), total.to_string(), (total - 1.0).abs() <= PROBABILITY_TOLERANCE)
        } else {
            let total = given.iter().try_fold(Exact::ZERO, |total, probability| total.add(probability.as_exact()));
            let total = total.map_err(|error| format!("has probabilities that cannot be added: {}", error.message))?;
            (given.iter().find(|p| *p.as_exact() < Exact::ZERO), total.to_string(), total == Exact::ONE)
        };
        match negative {
            Some(probability) => Err(format!("has the negative probability {probability}")),
            None if !is_one => Err(format!("has probabilities that sum to {total}, and they must sum to 1")),
            None => Ok(()),
        }
    }
}

/// A number, or each of a tuple of them, as a Float if that loses nothing.
fn widened(number: &Value) -> Value {
    match number {
        Value::Tuple(payoffs) => Value::tuple(payoffs.iter().map(widened)),
        Value::Exact(exact) if Exact::from_f64(exact.to_f64()).is_ok_and(|read| read == **exact) => {
            Value::Float(exact.to_f64())
        }
        other => other.clone(),
    }
}

impl fmt::Display for Tree {
    /// The tree as source, with every kind marked that has a name. Information sets, which no source has, are numbered.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut open: Vec<u32> = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            while open.last().copied() != node.parent {
                open.pop();
                f.write_str("]")?;
            }
            f.write_str(if node.place > 0 { ", " } else { "" })?;
            node.probability.iter().try_for_each(|probability| write!(f, "{probability} => "))?;
            node.label.iter().try_for_each(|label| write!(f, "{label}: "))?;
            node.information_set.iter().try_for_each(|set| write!(f, "⟨{}⟩ ", set + 1))?;
            match &node.kind {
                NodeKind::Leaf(Value::Exact(payoff)) if payoff.as_rational().is_none() => write!(f, "({payoff})")?,
                NodeKind::Leaf(payoff) => write!(f, "{payoff}")?,
                NodeKind::Chance => f.write_str("chance [")?,
                NodeKind::Player(_) if self.payoffs.is_some() => f.write_str("[")?,
                NodeKind::Player(player) => f.write_str(if *player == 0 { "MAX [" } else { "MIN [" })?,
            }
            if !node.children.is_empty() {
                open.push(index as u32);
            }
        }
        open.iter().try_for_each(|_| f.write_str("]"))
    }
}
