//! What `strategy` gives.

use std::fmt::Write;

use super::{counted, size_field};
use crate::base::{Fallible, grouped};
use crate::engine::games::{Source, Strategy, Turn};
use crate::language::value::{Answer, Type, Value};
use crate::subjects::games::rules::Rules;

/// How many nodes of the tree a report shows.
const NODES_SHOWN: usize = 60;

#[derive(Debug)]
pub struct StrategyResult {
    /// The game or the tree.
    pub subject: Value,
    pub rules: Rules,
    pub player: usize,
    pub strategy: Strategy,
}

impl StrategyResult {
    /// `number` is the type of the game's results.
    pub fn ty(number: Type) -> Type {
        Type::answer("strategy", [("value", number), ("nodes", Type::Int), ("leaves", Type::Int)])
    }

    /// The top of the tree as an outline, as many whole levels as fit.
    fn outline(&self, text: &mut String) {
        let record = &self.strategy.record;
        let is_followed = |&node: &usize| record.nodes[node].source != Source::Skipped;
        let cut_off = (0..record.nodes.len()).filter(is_followed).nth(NODES_SHOWN + 1);
        let levels = cut_off.map_or(usize::MAX, |node| record.depth(node).max(2) - 1);
        let mut pending = vec![(0, 0)];
        let mut shown = 0;
        while let Some((index, level)) = pending.pop().filter(|_| shown <= NODES_SHOWN) {
            let node = &record.nodes[index];
            shown += 1;
            if let Some(parent) = node.parent {
                let chooser = match record.nodes[parent].turn {
                    Some(Turn::Player(mover)) if mover == self.player => "play".to_owned(),
                    Some(Turn::Player(mover)) => format!("if {} plays", self.rules.player_name(mover)),
                    _ => "if chance gives".to_owned(),
                };
                _ = write!(text, "\n{}{chooser} {}", "  ".repeat(level), node.name);
                if let Some(value) = node.value.as_ref().filter(|_| node.source == Source::Utility) {
                    _ = write!(text, "  → {value}");
                }
            }
            if level < levels {
                pending.extend(node.children.clone().rev().filter(is_followed).map(|child| (child, level + 1)));
            }
        }
        if self.strategy.size.nodes > shown as u128 {
            _ = write!(text, "\n  and {} more below", grouped(self.strategy.size.nodes - shown as u128));
        }
    }
}

impl Answer for StrategyResult {
    fn field(&self, name: &str) -> Fallible<Value> {
        match name {
            "value" => self.rules.value_of(self.strategy.value.first()),
            "nodes" => size_field(name, self.strategy.size.nodes),
            _ => size_field(name, self.strategy.size.leaves),
        }
    }

    fn report(&self) -> String {
        let Strategy { value, size, .. } = &self.strategy;
        let traits = self.rules.traits();
        let average = if traits.has_chance { " on average" } else { "" };
        let promise = match self.player {
            _ if traits.has_payoffs => format!("gives {value}{average} if everyone plays their best"),
            0 => format!("guarantees at least {value}{average}"),
            _ => format!("holds {} to at most {value}{average}", self.rules.player_name(0)),
        };
        let mut text = format!(
            "this strategy of {} {promise}: {}, {}",
            self.rules.player_name(self.player),
            counted(size.nodes, "node", "nodes"),
            counted(size.leaves, "leaf", "leaves")
        );
        self.outline(&mut text);
        text
    }
}
