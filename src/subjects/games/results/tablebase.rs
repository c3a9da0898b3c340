//! What `tablebase` and `lookup` give.

use std::sync::Arc;

use super::super::rules::Table;
use super::search::{no_distance, with_decimal};
use crate::base::{Diagnostic, Fallible, Limits, counted, grouped};
use crate::command::{Fields, Report, absent};
use crate::engine::games::{Moves, Outcome, Payoff, Tally};
use crate::language::value::{Type, Value};

#[derive(Debug)]
pub struct TablebaseResult {
    /// The game, in its first start.
    pub start: Value,
    pub table: Arc<Table>,
    pub tally: Tally,
    pub longest: Option<u32>,
}

/// The types of a game, and of its results.
pub struct GameTypes {
    pub game: Type,
    pub number: Type,
}

impl Report for TablebaseResult {
    const NAME: &str = "tablebase";
    type Types = GameTypes;

    fn fields(fields: &mut Fields<Self>) {
        fields.add("states", "How many states it holds.", |it| Ok(it.table.solved.states.len()));
        fields.add("wins", "In how many of them the first listed player wins.", |it| Ok(it.tally.wins));
        fields.add("draws", "How many are drawn.", |it| Ok(it.tally.draws));
        fields.add("losses", "In how many the first listed player loses.", |it| Ok(it.tally.losses));
        fields.add("longest", "The greatest distance.", |it| {
            it.longest.map_or_else(|| absent("longest", "no state has a `distance`"), Ok)
        });
        fields.add_typed(
            "start",
            "The first state that it was solved from.",
            |types| types.game.clone(),
            |it| Ok(it.start.clone()),
        );
        fields.add_typed(
            "value",
            "That state's value.",
            |types| types.number.clone(),
            |it| it.table.rules.value_of(it.table.outcome(0).value.first()),
        );
    }

    fn headline(&self) -> String {
        let Tally { wins, draws, losses } = self.tally;
        format!(
            "{} solved: {} wins {}, draws {} and loses {}",
            counted(self.table.solved.states.len(), "state"),
            self.table.rules.player_name(0),
            grouped(wins),
            grouped(draws),
            grouped(losses)
        )
    }

    fn detail(&self) -> Vec<String> {
        let longest = self.longest.map(|longest| format!("  the longest win takes {}", counted(longest, "move")));
        let on_average = self.table.rules.traits().has_chance.then_some("  a win or a loss is one on average");
        let endless = self.table.solved.is_cyclic.then_some("  play can repeat a state; endless play is worth 0");
        longest.into_iter().chain([on_average, endless].into_iter().flatten().map(str::to_owned)).collect()
    }
}

#[derive(Debug)]
pub struct LookupResult {
    pub table: Arc<Table>,
    pub number: usize,
    pub outcome: Outcome,
    /// Naming the best move runs the rules, which takes far longer than the rest, so it waits until it is asked for.
    pub limits: Limits,
}

impl LookupResult {
    fn best(&self) -> Fallible<Option<String>> {
        let Table { rules, solved } = &*self.table;
        let game = &mut *rules.game(&self.limits);
        let best = solved.best_move(self.number, game, &mut Moves::default())?;
        best.map(|ordinal| game.move_name(solved.states.get(self.number), ordinal)).transpose()
    }
}

impl Report for LookupResult {
    const NAME: &str = "entry of a tablebase";
    /// The type of the game's results.
    type Types = Type;

    fn fields(fields: &mut Fields<Self>) {
        fields.add_typed("value", "The first player's result with best play.", Type::clone, |it| {
            it.table.rules.value_of(it.outcome.value.first())
        });
        fields.add_typed(
            "values",
            "Each player's result.",
            |number| Type::list(number.clone()),
            |it| {
                let Payoff::Each(numbers) = &it.outcome.value else {
                    return absent("values", "the game has no `utility(p)`");
                };
                numbers
                    .iter()
                    .map(|number| it.table.rules.value_of(number))
                    .collect::<Fallible<Vec<_>>>()
                    .map(Value::list)
            },
        );
        fields.add("distance", "The moves until the end, the winner hurrying and the loser delaying.", |it| {
            it.outcome.distance.ok_or_else(|| no_distance(&it.table.rules, &it.outcome))
        });
        fields.add("best", "The name of a best move.", |it| {
            it.best()?.ok_or_else(|| Diagnostic::runtime("there is no `best` move: no player is to move"))
        });
        fields.add("exact", "Whether no rounding can affect the value.", |it| Ok(it.outcome.exact));
    }

    fn headline(&self) -> String {
        let Outcome { value, distance, exact, error_bound, .. } = &self.outcome;
        let mut text = match value {
            Payoff::One(number) => format!("value {} for {}", with_decimal(number), self.table.rules.player_name(0)),
            Payoff::Each(_) => format!("values {value}"),
        };
        text.extend(distance.map(|distance| format!(", {} from the end", counted(distance, "move"))));
        text.extend(self.best().ok().flatten().map(|best| format!("; the best move is {best}")));
        match error_bound {
            _ if *exact => text + " (exact)",
            Some(bound) => format!("{text} (within {bound:.0e})"),
            None => text + " (exact but for rounding)",
        }
    }

    fn detail(&self) -> Vec<String> {
        Vec::new()
    }
}
