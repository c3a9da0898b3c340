//! Why a search stopped, and the way there.
//!
//! No search keeps its path while all is well. When one halts, each level adds its move's ordinal as the recursion
//! unwinds, and the moves are then replayed from the root to name them and the state that they reach.

use rustc_hash::FxHashMap;

use super::game::{Game, Moves, Traits};
use super::score::Score;
use crate::base::{Diagnostic, Fallible, Fault, Limits, counted};
use crate::engine::Ending;
use crate::engine::trail::{circumstances, spell};

#[derive(Debug)]
pub enum Reason {
    Fault(Fault),
    /// A state came again on the path.
    Cycle,
    TooLong,
    /// The search's own time or share of work is used up, or another thread has finished.
    Paused,
    /// Another thread has answered the state at this ply of the path, with this rank.
    Overtaken {
        ply: usize,
        rank: i64,
    },
}

/// Why a search stopped, and where.
#[derive(Debug)]
pub struct Halted {
    pub reason: Reason,
    /// The ordinals of the moves from the root, last first.
    ordinals: Vec<usize>,
    /// Where they start instead, in a search with several starts.
    start: Option<Vec<u64>>,
}

pub type Halt = Box<Halted>;
pub type Walked<T> = Result<T, Halt>;

impl From<Fault> for Halt {
    #[cold]
    fn from(fault: Fault) -> Halt {
        Halted::new(Reason::Fault(fault))
    }
}

impl Halted {
    #[cold]
    pub fn new(reason: Reason) -> Halt {
        Box::new(Halted { reason, ordinals: Vec::new(), start: None })
    }

    /// The same halt, seen from before the move `ordinal`.
    #[cold]
    pub fn through(mut self: Box<Self>, ordinal: usize) -> Halt {
        self.ordinals.push(ordinal);
        self
    }

    /// The same halt, seen from before the moves of `line`.
    pub fn through_line(mut self: Box<Self>, line: &[usize]) -> Halt {
        self.ordinals.extend(line.iter().rev());
        self
    }

    /// The same halt, seen from `state`, before the move to `child`.
    #[cold]
    pub fn through_child<V: Score>(self: Box<Self>, game: &mut dyn Game<V>, state: &[u64], child: &[u64]) -> Halt {
        let mut moves = Moves::default();
        match game.expand(state, &mut moves) {
            Ok(_) => self.through(moves.possible().find(|&ordinal| moves.child(ordinal) == child).unwrap_or(0)),
            Err(fault) => fault.into(),
        }
    }

    /// The same halt, whose moves are made from `state`, the start with this `number`. The first is the root.
    #[cold]
    pub fn starting_at(mut self: Box<Self>, number: usize, state: &[u64]) -> Halt {
        self.start = (number > 0).then(|| state.to_vec());
        self
    }

    /// The same halt. If it is a limit, it says that this many `states` had been found.
    #[cold]
    pub fn after_finding(mut self: Box<Self>, states: usize) -> Halt {
        if let Reason::Fault(fault) = &mut self.reason
            && fault.is_stop()
        {
            fault.notes.push(format!("{} had been found", counted(states, "state")));
        }
        self
    }

    pub fn is_paused(&self) -> bool {
        matches!(self.reason, Reason::Paused)
    }

    /// For a search that has an earlier answer: why it gives that one, unless this halt is an error all the same.
    pub fn into_ending(self: Box<Self>) -> Walked<Ending> {
        match self.reason {
            Reason::Paused => Ok(Ending::Time),
            Reason::Fault(fault) if fault.is_stop() => Ok(Ending::Stopped(fault)),
            _ => Err(self),
        }
    }

    pub fn is_endless(&self) -> bool {
        matches!(self.reason, Reason::Cycle | Reason::TooLong)
    }

    /// The error for the user.
    pub fn explain<V: Score>(self, game: &mut dyn Game<V>, root: &[u64], limits: &Limits) -> Fault {
        let root = self.start.as_deref().unwrap_or(root);
        let line: Vec<usize> = self.ordinals.into_iter().rev().collect();
        match self.reason {
            // The work as a whole has met a limit, which says nothing about the root.
            Reason::Fault(fault) if fault.is_stop() && line.is_empty() && !limits.is_rule_to_blame() => fault,
            Reason::Fault(fault) => blame(game, root, &line, fault),
            Reason::Cycle | Reason::TooLong => endless(game, root, &line).unwrap_or_else(|fault| fault),
            Reason::Paused | Reason::Overtaken { .. } => {
                Diagnostic::limit("the search ran out of time before it had any answer")
            }
        }
    }
}

/// The states along `line`, from the root to its end.
pub fn replay<V: Score>(game: &mut dyn Game<V>, root: &[u64], line: &[usize]) -> Fallible<Vec<Vec<u64>>> {
    let mut states = vec![root.to_vec()];
    let mut moves = Moves::default();
    for (index, &ordinal) in line.iter().enumerate() {
        game.expand(&states[index], &mut moves)?;
        states.push(moves.child(ordinal).to_vec());
    }
    Ok(states)
}

/// The names of the moves of `line`.
pub fn line_names<V: Score>(game: &mut dyn Game<V>, root: &[u64], line: &[usize]) -> Fallible<Vec<String>> {
    let states = replay(game, root, line)?;
    states.iter().zip(line).map(|(state, &ordinal)| game.move_name(state, ordinal)).collect()
}

/// The moves of `line`, whose states are `states`, as an error tells them.
fn spell_line<V: Score>(game: &mut dyn Game<V>, states: &[Vec<u64>], line: &[usize]) -> String {
    spell(line.len(), |place| {
        game.move_name(&states[place], line[place]).unwrap_or_else(|_| format!("move {}", line[place] + 1))
    })
}

/// Adds to `fault` the state at the end of `line`, and the moves that lead there.
pub fn blame<V: Score>(game: &mut dyn Game<V>, root: &[u64], line: &[usize], fault: Fault) -> Fault {
    let Ok(states) = replay(game, root, line) else { return fault };
    circumstances(fault, &game.show(&states[line.len()]).unwrap_or_default(), &spell_line(game, &states, line))
}

/// The error for a line that repeats a state or is too long to follow.
fn endless<V: Score>(game: &mut dyn Game<V>, root: &[u64], line: &[usize]) -> Fallible<Fault> {
    let states = replay(game, root, line)?;
    let mut seen = FxHashMap::default();
    for (index, state) in states.iter().enumerate() {
        if let Some(first) = seen.insert(state, index) {
            let cycle = spell_line(game, &states[first..], &line[first..index]);
            let fault = match first_reward(game, &states[first..], &line[first..index])? {
                Some(rewarded) => {
                    Diagnostic::runtime(format!("a cycle carries a reward: a state comes again after {cycle}"))
                        .note(format!("{rewarded} earns its reward each time round, so the game has no value"))
                        .help("end the game with `terminal`, count the rounds in the state, or give the search a `depth`")
                }
                None => Diagnostic::runtime(format!("this game can go on for ever: a state comes again after {cycle}"))
                    .help("`retrograde`, or `solve` with no search, solves games with cycles; or give the search a `depth`"),
            };
            return Ok(blame(game, root, &line[..first], fault));
        }
    }
    let fault = Diagnostic::limit(format!("this game may never end: one play has lasted {} moves", line.len()))
        .help("check `terminal` and the guards; give the search a `depth`; or, if it does end, use `retrograde`");
    Ok(blame(game, root, line, fault))
}

/// The name of the first move of `line` that has a reward.
fn first_reward<V: Score>(game: &mut dyn Game<V>, states: &[Vec<u64>], line: &[usize]) -> Fallible<Option<String>> {
    let mut moves = Moves::default();
    for (state, &ordinal) in states.iter().zip(line) {
        game.expand(state, &mut moves)?;
        if moves.reward(ordinal).is_some() {
            return game.move_name(state, ordinal).map(Some);
        }
    }
    Ok(None)
}

/// The error for a state whose value is seen to lie outside its `bounds`.
#[cold]
pub fn false_bounds<V: Score>(game: &mut dyn Game<V>, state: &[u64], seen: &str) -> Fault {
    let promised = match game.bounds(state) {
        Ok(Some((low, high))) => format!("are ({}, {})", low.to_payoff(), high.to_payoff()),
        _ => "do not hold".to_owned(),
    };
    Diagnostic::runtime(format!("the `bounds` of this state {promised}, but {seen}"))
        .at(game.traits().bounds.unwrap_or_default())
        .help("`bounds` must hold the first player's value, whoever is to move")
}

/// The error for two results that cannot both be true, which only a false promise can cause.
#[cold]
pub fn false_promise(traits: &Traits) -> Fault {
    let message = match (traits.key, traits.bounds) {
        (Some(_), None) => "two states with the same `key` and the same mover have different values",
        (None, _) => "the `bounds` of some state do not hold its value",
        _ => "the search found two values for one state, so `key` or `bounds` is false",
    };
    Diagnostic::runtime(message)
        .at(traits.key.or(traits.bounds).unwrap_or_default())
        .help("`minimax` uses neither `key` nor `bounds`: compare with it on a small case")
}
