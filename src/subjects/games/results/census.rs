//! What `census` gives for a game or a tree.

use super::{size_field, size_text};
use crate::base::{Diagnostic, Fallible, counted};
use crate::command::{Fields, Report, absent};
use crate::engine::games::{Census, TreeSize};

const INFINITE: &str = "play can repeat a state, so the tree is infinite";
const TOO_LARGE: &str = "the tree is too large to write out";

#[derive(Debug)]
pub struct CensusResult {
    pub census: Census,
    pub players: usize,
    pub hides: bool,
    /// Unless the tree is infinite, or hides something and is too large to write out.
    pub information_sets: Option<u128>,
}

impl CensusResult {
    fn tree(&self, field: &str) -> Fallible<TreeSize> {
        self.census.tree.ok_or_else(|| Diagnostic::runtime(format!("there is no `{field}`: {INFINITE}")))
    }
}

impl Report for CensusResult {
    const NAME: &str = "census of a game";
    type Types = ();

    fn fields(fields: &mut Fields<Self>) {
        fields.add("states", "How many distinct states play can reach.", |it| Ok(it.census.states));
        fields.add("endings", "In how many of them the game is over.", |it| Ok(it.census.endings));
        fields.add("nodes", "The nodes of the game's tree.", |it| size_field("nodes", it.tree("nodes")?.nodes));
        fields.add("leaves", "The leaves of that tree.", |it| size_field("leaves", it.tree("leaves")?.leaves));
        fields.add("depth", "The moves of the longest play.", |it| Ok(it.tree("depth")?.depth));
        fields.add(
            "information_sets",
            "How many the players have; with nothing hidden, one for each of their nodes.",
            |it| {
                it.tree("information_sets")?;
                let count = it.information_sets.map_or_else(|| absent("information_sets", TOO_LARGE), Ok)?;
                size_field("information_sets", count)
            },
        );
        fields.add("alternating", "Whether the players always move in turn.", |it| Ok(it.census.alternating));
        fields.add("zero_sum", "Whether the payoffs always sum to 0.", |it| Ok(it.census.zero_sum));
        fields.add("deterministic", "Whether nature never moves.", |it| Ok(it.census.deterministic));
        fields.add("cyclic", "Whether play can repeat a state.", |it| Ok(it.census.tree.is_none()));
    }

    fn headline(&self) -> String {
        let players = counted(self.players, "player");
        let class = [
            players.as_str(),
            if self.census.alternating { "alternating" } else { "not alternating" },
            if self.census.zero_sum { "zero-sum" } else { "not zero-sum" },
            if self.census.deterministic { "deterministic" } else { "with chance" },
        ];
        format!("{} (all counted): {}", counted(self.census.states, "state"), class.join(", "))
    }

    fn detail(&self) -> Vec<String> {
        let tree = self.census.tree.map_or(INFINITE.to_owned(), |tree| {
            let size = format!("{} and {}", size_text(tree.nodes, "node"), size_text(tree.leaves, "leaf"));
            format!("the tree has {size}; the longest play is {}", counted(tree.depth, "move"))
        });
        let endings = counted(self.census.endings, "state");
        let moves = counted(self.census.most_moves, "move");
        let sets = self
            .information_sets
            .map_or("too many information sets to count".to_owned(), |it| size_text(it, "information set"));
        let hidden = (self.hides && self.census.tree.is_some())
            .then(|| format!("  something is hidden, and the players have {sets}"));
        let lines = [format!("  {tree}"), format!("  the game is over in {endings}; no state has more than {moves}")];
        lines.into_iter().chain(hidden).collect()
    }
}
