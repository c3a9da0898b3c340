//! A row of `options(g, retrograde)`. Other searches give named tuples, but a `distance` may not apply.

use super::super::rules::Rules;
use super::search::no_distance;
use super::tablebase::GameTypes;
use crate::base::counted;
use crate::command::{Fields, Report};
use crate::engine::games::Outcome;
use crate::language::value::Value;

#[derive(Debug)]
pub struct SolvedOption {
    pub rules: Rules,
    pub name: String,
    pub to: Value,
    pub outcome: Outcome,
}

impl Report for SolvedOption {
    const NAME: &str = "option of `retrograde`";
    type Types = GameTypes;

    fn fields(fields: &mut Fields<Self>) {
        fields.add("name", "The move's name.", |it| Ok(it.name.clone()));
        fields.add_typed("to", "What it leads to.", |types| types.game.clone(), |it| Ok(it.to.clone()));
        fields.add_typed(
            "value",
            "The first player's result with best play.",
            |types| types.number.clone(),
            |it| it.rules.value_of(it.outcome.value.first()),
        );
        fields.add("exact", "Whether no rounding can affect the value.", |it| Ok(it.outcome.exact));
        fields.add("distance", "The moves after this one until the end.", |it| {
            it.outcome.distance.ok_or_else(|| no_distance(&it.rules, &it.outcome))
        });
    }

    fn headline(&self) -> String {
        let Outcome { value, distance, exact, .. } = &self.outcome;
        let distance = distance.map_or(String::new(), |distance| format!(" after {}", counted(distance, "more move")));
        format!("{}: value {}{value}{distance}", self.name, if *exact { "" } else { "about " })
    }

    fn detail(&self) -> Vec<String> {
        Vec::new()
    }
}
