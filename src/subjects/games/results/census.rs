//! What `census` gives for a game or a tree.

use super::{counted, size_field};
use crate::base::{Diagnostic, Fallible};
use crate::engine::games::Census;
use crate::language::value::{Answer, Type, Value};

#[derive(Debug)]
pub struct CensusResult {
    pub census: Census,
    pub players: usize,
}

impl CensusResult {
    pub fn ty() -> Type {
        let counts = ["states", "endings", "nodes", "leaves", "depth"].map(|name| (name, Type::Int));
        let class = ["alternating", "zero_sum", "deterministic", "cyclic"].map(|name| (name, Type::Bool));
        Type::answer("census of a game", counts.into_iter().chain(class))
    }
}

impl Answer for CensusResult {
    fn field(&self, name: &str) -> Fallible<Value> {
        let census = &self.census;
        let endless =
            || Diagnostic::runtime(format!("there is no `{name}`: play can repeat a state, so the tree is infinite"));
        Ok(match name {
            "states" => Value::count(census.states),
            "endings" => Value::count(census.endings),
            "nodes" => size_field(name, census.tree.ok_or_else(endless)?.nodes)?,
            "leaves" => size_field(name, census.tree.ok_or_else(endless)?.leaves)?,
            "depth" => Value::count(census.tree.ok_or_else(endless)?.depth),
            "alternating" => Value::Bool(census.alternating),
            "zero_sum" => Value::Bool(census.zero_sum),
            "deterministic" => Value::Bool(census.deterministic),
            _ => Value::Bool(census.tree.is_none()),
        })
    }

    fn report(&self) -> String {
        let census = &self.census;
        let players = counted(self.players as u64, "player", "players");
        let class = [
            players.as_str(),
            if census.alternating { "alternating" } else { "not alternating" },
            if census.zero_sum { "zero-sum" } else { "not zero-sum" },
            if census.deterministic { "deterministic" } else { "with chance" },
        ];
        let tree = census.tree.map_or("play can repeat a state, so the tree is infinite".to_owned(), |tree| {
            format!(
                "the tree has {} and {}; the longest play is {}",
                counted(tree.nodes, "node", "nodes"),
                counted(tree.leaves, "leaf", "leaves"),
                counted(tree.depth, "move", "moves")
            )
        });
        format!(
            "{} (all counted): {}\n  {tree}\n  the game is over in {}; no state has more than {}",
            counted(census.states as u64, "state", "states"),
            class.join(", "),
            counted(census.endings as u64, "state", "states"),
            counted(census.most_moves as u64, "move", "moves"),
        )
    }
}
