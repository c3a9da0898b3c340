//! The table of a puzzle whose moves test and set cells of a few values, such as the peg of each disc.
//!
//! Every leaf is unknown. The values of each class begin as those of the start, and grow until no move makes another.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::costs::in_units;
use super::evaluator::{Evaluator, Unknowns};
use super::piles::{Piles, Storage};
use super::shape::Shape;
use super::symbol::{Halt, Reading, Run, Symbol};
use crate::base::{Fallible, Limits};
use crate::engine::puzzles::bounds::{MAX_CELLS, Operator, OperatorTable, set_of};
use crate::language::ir::Program;
use crate::language::value::{ModelValue, Value};
use crate::number::Exact;

const MAX_OPERATORS: usize = 1 << 14;

pub struct OperatorRules {
    pub table: Arc<OperatorTable>,
    /// What a cost of 1 in the table stands for.
    pub unit: Exact,
    shape: Shape,
    /// By class.
    values: Vec<Vec<Value>>,
}

impl OperatorRules {
    /// `None` unless the table is found within the `budget`, whose unit is about one operation.
    pub fn derive(program: &Program, limits: &Limits, start: &ModelValue, budget: u64) -> Fallible<Option<Self>> {
        let find = |piles, budget| Self::find(&mut Evaluator::new(program, limits, start, budget), start, piles);
        // The start nearly always rules out all but two of these at once.
        let mut sorted = [true, false].into_iter().flat_map(|is_least_first| {
            let lists = |is_reversed| Piles::of_lists(Storage::Sorted { is_least_first }, is_reversed);
            [lists(true), lists(false), Piles::of_sets(is_least_first)]
        });
        let rules = find(None, budget).or_else(|| sorted.find_map(|piles| find(Some(piles), budget / 2)));
        limits.check().map(|()| rules)
    }

    fn find(evaluator: &mut Evaluator, start: &ModelValue, piles: Option<Piles>) -> Option<OperatorRules> {
        let has_piles = piles.is_some();
        let shape = Shape::of(evaluator.model, &start.state, piles)?;
        let mut values = vec![Vec::new(); shape.classes.len()];
        for (leaf, value) in shape.leaves.iter().zip(shape.leaves_of(&start.state)?) {
            number_of(value, &mut values[leaf.class]).ok()?;
        }
        loop {
            // In order, so that other starts give the same table.
            values.iter_mut().for_each(|values| values.sort());
            let before = values.clone();
            let mut table = tabulate(evaluator, &shape, &mut values).ok()?;
            if values == before {
                // Comparing the tops of two piles makes a case for each pair of tokens, where one for each will do.
                for cell in (0..table.sizes.len()).rev().filter(|_| has_piles) {
                    table.operators = merged(table.operators, cell);
                }
                let unit = in_units(table.operators.iter_mut().map(|operator| &mut operator.cost).collect())?;
                return Some(OperatorRules { table: Arc::new(table), unit, shape, values });
            }
        }
    }

    /// The cells of a state, if the table covers it.
    pub fn state_of(&self, model: &ModelValue) -> Option<Vec<u8>> {
        let leaves = self.shape.leaves.iter().zip(self.shape.leaves_of(&model.state)?);
        leaves.map(|(leaf, value)| Some(self.values[leaf.class].iter().position(|it| *it == value)? as u8)).collect()
    }

    pub fn variables_of(&self, cells: &[u8]) -> Vec<Value> {
        let leaves = self.shape.leaves.iter().zip(cells);
        self.shape.state(leaves.map(|(leaf, &held)| self.values[leaf.class][held as usize].clone()).collect())
    }
}

/// The place of a value, which is added if it is new.
fn number_of(value: Value, values: &mut Vec<Value>) -> Result<u8, Halt> {
    let place = values.iter().position(|known| *known == value).unwrap_or(values.len());
    values.extend((place == values.len()).then_some(value));
    if place < MAX_CELLS { Ok(place as u8) } else { Err(Halt::Beyond) }
}

/// Makes one of the operators that differ only in what they allow in a cell which they leave alone.
fn merged(operators: Vec<Operator>, cell: usize) -> Vec<Operator> {
    let (mut merged, mut places) = (Vec::<Operator>::new(), FxHashMap::default());
    for mut operator in operators {
        let is_changed = operator.changes.iter().any(|change| change.0 == cell);
        let allowed = if is_changed { 0 } else { std::mem::take(&mut operator.condition[cell]) };
        let key = (operator.condition.clone(), operator.changes.clone(), operator.cost);
        let place = *places.entry(key).or_insert_with(|| {
            merged.push(operator);
            merged.len() - 1
        });
        merged[place].condition[cell] |= allowed;
    }
    merged
}

/// The table over these values, which holds only if it adds none to them.
fn tabulate(evaluator: &mut Evaluator, shape: &Shape, values: &mut [Vec<Value>]) -> Result<OperatorTable, Halt> {
    let classes: Vec<Rc<[Value]>> = values.iter().map(|values| values[..].into()).collect();
    let sizes: Vec<usize> = shape.leaves.iter().map(|leaf| classes[leaf.class].len()).collect();
    let reading = |leaf: usize| Symbol::Reading(Reading { leaf, values: classes[shape.leaves[leaf].class].clone() });
    let state = shape.symbolic_state(&(0..sizes.len()).map(reading).collect::<Vec<_>>());
    let unknowns = Unknowns { state, possible: sizes.iter().map(|&size| set_of(0..size)).collect() };

    let mut table = OperatorTable { sizes, operators: Vec::new(), goals: Vec::new(), failures: Vec::new() };
    for line in &evaluator.model.moves {
        let make = |evaluator: &mut Evaluator| -> Run<(u64, Vec<(usize, u8)>)> {
            let cost = evaluator.make_move(line)?;
            let mut changes = Vec::new();
            for (leaf, after) in shape.symbolic_leaves(evaluator)?.iter().enumerate() {
                let class = shape.leaves[leaf].class;
                let is_own = matches!(after, Symbol::Reading(reading) if reading.leaf == leaf);
                if !is_own || !evaluator.outcomes(after).eq(evaluator.outcomes(&reading(leaf))) {
                    let before = evaluator.case.fix(leaf)? as u8;
                    let after = number_of(evaluator.force(after)?, &mut values[class])?;
                    changes.extend((after != before).then_some((leaf, after)));
                }
            }
            Ok((cost, changes))
        };
        for (condition, made) in evaluator.cases(&unknowns, make)? {
            match made {
                Some((_, changes)) if changes.is_empty() => {}
                Some((cost, changes)) => table.operators.push(Operator { condition, changes, cost }),
                None => table.failures.push(condition),
            }
        }
    }
    if values.iter().map(Vec::len).eq(classes.iter().map(|class| class.len())) {
        for (condition, met) in evaluator.cases(&unknowns, Evaluator::require_goal)? {
            if met.is_some() { &mut table.goals } else { &mut table.failures }.push(condition);
        }
    }
    let conditions = table.operators.len() + table.goals.len() + table.failures.len();
    if conditions <= MAX_OPERATORS { Ok(table) } else { Err(Halt::Beyond) }
}
