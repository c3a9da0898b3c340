//! A game's tablebase, with the rules whose states it holds.

use std::sync::{Arc, Weak};

use super::{Backing, Rules};
use crate::base::{Deadline, Fallible, Limits};
use crate::command::Context;
use crate::engine::games::{self as engine, Moves, Outcome, Tablebase, Task};
use crate::language::value::ModelValue;

#[derive(Debug)]
pub struct Table {
    pub rules: Rules,
    pub solved: Tablebase,
}

/// The last table that was made from one start, for as long as the program holds it.
#[derive(Default)]
struct LastTable(Weak<Table>);

impl Table {
    /// Solves all that play can reach from the root of `rules`, unless the program still holds that table.
    pub fn from_root(context: &mut Context, rules: &Rules, deadline: Deadline) -> Fallible<Arc<Table>> {
        if let Some(table) = Table::held(context, rules) {
            return Ok(table);
        }
        let table = Table::new(rules, &[&rules.root], deadline, context.limits)?;
        context.caches.get::<LastTable>().0 = Arc::downgrade(&table);
        Ok(table)
    }

    /// The table that the program holds of just what play can reach from the root of `rules`, if it holds one.
    pub fn held(context: &mut Context, rules: &Rules) -> Option<Arc<Table>> {
        let table = context.caches.get::<LastTable>().0.upgrade()?;
        let (Backing::Compiled(ours), Backing::Compiled(theirs)) = (&rules.backing, &table.rules.backing) else {
            return None;
        };
        (Arc::ptr_eq(&ours.kernel, &theirs.kernel) && rules.root == table.rules.root).then_some(table)
    }

    /// Solves all that play can reach from `starts`, of which there is at least one. They share their arguments.
    pub fn from_states(context: &mut Context, starts: &[ModelValue]) -> Fallible<Arc<Table>> {
        let rules = Rules::of_states(context, starts)?;
        let encoded = starts.iter().map(|start| rules.encode(start, context.limits)).collect::<Fallible<Vec<_>>>()?;
        Table::new(&rules, &Vec::from_iter(encoded.iter().map(Vec::as_slice)), Deadline::default(), context.limits)
    }

    fn new(rules: &Rules, starts: &[&[u64]], deadline: Deadline, limits: &Limits) -> Fallible<Arc<Table>> {
        let game = &mut *rules.game(limits);
        let solved = engine::tablebase(&mut Task { deadline, ..Task::new(game, &rules.root, limits) }, starts)?;
        Ok(Arc::new(Table { rules: rules.clone(), solved }))
    }

    /// The number of a state of the same game with the same arguments, if it is here.
    pub fn find(&self, state: &ModelValue, limits: &Limits) -> Fallible<Option<usize>> {
        match self.rules.encode(state, limits) {
            Ok(words) => Ok(self.solved.states.find(&words)),
            Err(fault) if fault.is_stop() => Err(fault),
            // Every state that is here fits the encoding.
            Err(_) => Ok(None),
        }
    }

    /// A state's value and distance, without a line.
    pub fn outcome(&self, number: usize) -> Outcome {
        self.rules.as_given(self.solved.outcome(number))
    }

    /// The value of one of a state's `moves`, and the distance after it.
    pub fn outcome_after(&self, moves: &Moves, ordinal: usize) -> Fallible<Outcome> {
        let outcome = self.solved.outcome(self.solved.child(moves.child(ordinal))?);
        Ok(self.rules.as_given(outcome.with_reward(moves.reward(ordinal))?))
    }

    /// What `retrograde` gives for the root, if the table is sure to break ties in the same way.
    pub fn root_outcome(&self, limits: &Limits) -> Fallible<Option<Outcome>> {
        if !self.solved.is_cyclic || self.solved.distance(0).is_none() {
            return Ok(None);
        }
        let line = self.solved.line(0, &mut *self.rules.game(limits))?;
        Ok(Some(Outcome { depth: line.len(), line, ..self.outcome(0) }))
    }
}

impl Rules {
    fn encode(&self, state: &ModelValue, limits: &Limits) -> Fallible<Vec<u64>> {
        match &self.backing {
            Backing::Compiled(compiled) => compiled.kernel.encode_state(state, limits),
            Backing::Tree(_) => unreachable!("a tree's states are not models"),
        }
    }
}
