//! What `strategy` gives.

use super::super::rules::Rules;
use super::{size_field, size_text};
use crate::base::grouped;
use crate::command::{Fields, Report};
use crate::engine::games::{Payoff, Record, Score, Source, Strategy, Turn};
use crate::language::value::{Type, Value};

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

impl Report for StrategyResult {
    const NAME: &str = "strategy";
    /// The type of the game's results.
    type Types = Type;

    fn fields(fields: &mut Fields<Self>) {
        fields.add_typed("value", "The first player's result with best play.", Type::clone, |it| {
            it.rules.value_of(it.strategy.value.first())
        });
        fields.add("nodes", "The nodes of the strategy's tree.", |it| size_field("nodes", it.strategy.size.nodes));
        fields.add("leaves", "The leaves of that tree.", |it| size_field("leaves", it.strategy.size.leaves));
    }

    fn headline(&self) -> String {
        let Strategy { value, size, .. } = &self.strategy;
        let traits = self.rules.traits();
        let average = if traits.has_chance { " on average" } else { "" };
        let promise = match self.player {
            _ if traits.has_payoffs => format!("gives {value}{average} if everyone plays their best"),
            0 => format!("guarantees at least {value}{average}"),
            _ => format!("holds {} to at most {value}{average}", self.rules.player_name(0)),
        };
        let size = format!("{}, {}", size_text(size.nodes, "node"), size_text(size.leaves, "leaf"));
        format!("this strategy of {} {promise}: {size}", self.rules.player_name(self.player))
    }

    /// The top of the tree as an outline, as many whole levels as fit.
    fn detail(&self) -> Vec<String> {
        let record = &self.strategy.record;
        let is_followed = |&node: &usize| record.nodes[node].source != Source::Skipped;
        let cut_off = (0..record.nodes.len()).filter(is_followed).nth(NODES_SHOWN + 1);
        let levels = cut_off.map_or(usize::MAX, |node| record.depth(node).max(2) - 1);
        let mut pending = vec![(0, 0)];
        let mut shown = 0;
        let mut lines = Vec::new();
        while let Some((index, level)) = pending.pop().filter(|_| shown <= NODES_SHOWN) {
            let node = &record.nodes[index];
            shown += 1;
            if let Some(parent) = node.parent {
                let chooser = match record.nodes[parent].turn {
                    Some(Turn::Player(mover)) if mover == self.player => "play".to_owned(),
                    Some(Turn::Player(mover)) => format!("if {} plays", self.rules.player_name(mover)),
                    _ => "if chance gives".to_owned(),
                };
                let result = (node.source == Source::Utility).then(|| result_at(record, index)).flatten();
                let result = result.map_or(String::new(), |value| format!("  → {value}"));
                lines.push(format!("{}{chooser} {}{result}", "  ".repeat(level), node.name));
            }
            if level < levels {
                pending.extend(node.children.clone().rev().filter(is_followed).map(|child| (child, level + 1)));
            }
        }
        if self.strategy.size.nodes > shown as u128 {
            lines.push(format!("  and {} more below", grouped(self.strategy.size.nodes - shown as u128)));
        }
        lines
    }
}

/// The result of the play that ends at `leaf`, with the rewards on the way.
fn result_at(record: &Record, leaf: usize) -> Option<Payoff> {
    let upwards = std::iter::successors(Some(&record.nodes[leaf]), |node| Some(&record.nodes[node.parent?]));
    let mut rewards = upwards.filter_map(|node| node.reward.as_ref());
    rewards.try_fold(record.nodes[leaf].value.clone()?, |sum, reward| sum.plus(reward).ok())
}
