//! Games and trees.

mod commands;
pub mod efg;
mod pictures;
mod play;
mod results;
mod rules;
mod searches;
mod solve;

use crate::command::{Handler, Report, Subject};
use commands::{COMMANDS, is_game_or_tree, reachable};
use results::{CensusResult, SearchResult, StrategyResult};

pub static SUBJECT: Subject = Subject {
    commands: COMMANDS,
    searches: searches::kinds,
    results: &[SearchResult::documentation, StrategyResult::documentation, CensusResult::documentation],
    draw: &[
        Handler { accepts: is_game_or_tree, run: pictures::subject },
        Handler { accepts: SearchResult::is_type, run: pictures::search },
        Handler { accepts: StrategyResult::is_type, run: pictures::strategy },
    ],
    play: &[Handler { accepts: is_game_or_tree, run: play::play }],
    reachable: &[Handler { accepts: is_game_or_tree, run: reachable }],
};
