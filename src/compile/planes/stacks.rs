//! Lists that grow, such as the columns of Connect Four.
//!
//! Each has a cell for every place that it could fill, and is filled from the first with no gap. So a test of its length
//! reads one cell, and a new item lands on the first cell that is empty:
//!
//! ```text
//! r < len(column) and column[r] == X     →     cell[r] == X
//! column ++= [X]                         →     cell[r] = X, where cell[r] is empty and cell[r - 1] is not
//! ```

use rustc_hash::FxHashMap;

use super::evaluator::{Evaluated, Evaluator, stop};
use super::formula::{Bit, Formulas};
use super::operations::{Operation, Operator};
use super::symbol::{Guarded, Symbol, all_known};
use crate::language::ir::Intrinsic;
use crate::language::value::Value;

/// The most items after those of a stack whose places are worked out.
const MAX_LOOSE_ITEMS: usize = 4;

/// Whether a list reaches a place, and the items that may stand there.
type Place = (Bit, Vec<Guarded>);

/// The stacks of the state, as formulas.
#[derive(Default)]
pub struct Stacks {
    /// For each stack, whether each of its cells is filled.
    filled: Vec<Vec<Bit>>,
    /// The formulas which say that a stack has just some height, with the stack and the height.
    heights: FxHashMap<Bit, (usize, usize)>,
}

impl Formulas {
    /// Each of these holds only if the one before it does, in every state.
    pub fn add_stack(&mut self, filled: Vec<Bit>) {
        if filled.iter().any(|bit| bit.is_constant()) {
            return;
        }
        let (stack, cells) = (self.stacks.filled.len(), filled.len());
        self.stacks.filled.push(filled);
        for height in 0..=cells {
            let is_so_high = self.has_height(stack, height, height);
            self.stacks.heights.insert(is_so_high, (stack, height));
        }
    }

    fn has_height(&mut self, stack: usize, least: usize, greatest: usize) -> Bit {
        let filled = &self.stacks.filled[stack];
        let is_high_enough = least.checked_sub(1).map_or(Bit::TRUE, |top| filled[top]);
        self.and(is_high_enough, filled.get(greatest).map_or(Bit::TRUE, |above| !*above))
    }

    /// Among the terms of a disjunction, puts one for each run of heights of a stack.
    pub fn join_heights(&mut self, terms: &mut Vec<Bit>) {
        if self.stacks.heights.is_empty() {
            return;
        }
        let mut heights: Vec<(usize, usize)> =
            terms.iter().filter_map(|term| self.stacks.heights.get(term).copied()).collect();
        terms.retain(|term| !self.stacks.heights.contains_key(term));
        heights.sort_unstable();
        for run in heights.chunk_by(|one, next| one.0 == next.0 && next.1 <= one.1 + 1) {
            terms.push(self.has_height(run[0].0, run[0].1, run[run.len() - 1].1));
        }
    }

    /// The stack whose cells are the first of these items, and how many they are.
    fn leading_stack(&self, items: &[Guarded]) -> Option<(usize, usize)> {
        let &(stack, _) = self.stacks.heights.get(&!items.first()?.0)?;
        let filled = &self.stacks.filled[stack];
        items.get(..filled.len())?.iter().map(|item| &item.0).eq(filled).then_some((stack, filled.len()))
    }
}

impl Evaluator<'_> {
    /// The length, the items or a slice of a list that begins with the cells of a stack.
    pub fn on_stacks(&mut self, operation: &Operation, operands: &[Symbol]) -> Evaluated<Option<Symbol>> {
        let [list @ Symbol::Filtered(items), others @ ..] = operands else { return Ok(None) };
        let Some((stack, cells)) = self.formulas.leading_stack(items) else { return Ok(None) };
        Ok(Some(match (operation.operator, others) {
            (Operator::Intrinsic(Intrinsic::Len), []) if items[cells..].iter().all(|item| item.0 == Bit::TRUE) => {
                let length = |height: usize| Symbol::int((height + items.len() - cells) as i64);
                let case = |height| (self.formulas.has_height(stack, height, height), length(height));
                Symbol::Cases((0..=cells).map(case).collect())
            }
            (Operator::Intrinsic(Intrinsic::Enumerate), []) if items.len() == cells => {
                let numbered = |(place, (bit, item)): (i64, &Guarded)| {
                    (*bit, Symbol::Tuple([Symbol::int(place), item.clone()].into()))
                };
                Symbol::filtered((0..).zip(items.iter()).map(numbered).collect())
            }
            (Operator::Index, [Symbol::Known(index)]) => {
                let places = self.places(list)?;
                self.item_in(&places, index)?
            }
            (Operator::Slice, [indices @ Symbol::Known(_)]) => {
                let (places, indices) = (self.places(list)?, all_known(&self.whole_list(indices)?).unwrap_or_default());
                Symbol::list(indices.iter().map(|index| self.item_in(&places, index)).collect::<Evaluated<_>>()?)
            }
            _ => return Ok(None),
        }))
    }

    /// The rules fail where the list is too short.
    fn item_in(&mut self, places: &[Place], index: &Value) -> Evaluated {
        let Some((is_filled, ways)) = usize::try_from(index.as_int()).ok().and_then(|index| places.get(index)) else {
            return Err(self.unreachable());
        };
        self.fail_if(!*is_filled);
        self.gather(ways.clone(), false)
    }

    /// What stands at each place of a list whose length depends on cells.
    pub fn places(&mut self, list: &Symbol) -> Evaluated<Vec<Place>> {
        let Symbol::Cases(cases) = list else {
            let items = self.items(list)?;
            return self.places_of(&items);
        };
        let mut all: Vec<(Vec<Bit>, Vec<Guarded>)> = Vec::new();
        for (condition, case) in cases.iter() {
            let places = self.places(case)?;
            all.resize_with(all.len().max(places.len()), Default::default);
            for (so_far, (is_filled, ways)) in all.iter_mut().zip(places) {
                so_far.0.push(self.formulas.and(*condition, is_filled));
                so_far.1.extend(self.gated(*condition, &ways));
            }
        }
        Ok(all.into_iter().map(|(fillings, ways)| (self.formulas.any(fillings), ways)).collect())
    }

    fn places_of(&mut self, items: &[Guarded]) -> Evaluated<Vec<Place>> {
        let certain = items.iter().take_while(|item| item.0 == Bit::TRUE).count();
        let stacked = self.formulas.leading_stack(&items[certain..]).map_or(0, |(_, cells)| cells);
        let (settled, loose) = items.split_at(certain + stacked);
        if loose.len() > MAX_LOOSE_ITEMS {
            return stop("the length of a list depends on the state");
        }
        let mut places: Vec<Place> = settled.iter().map(|item| (item.0, vec![item.clone()])).collect();
        for (is_there, item) in loose {
            places.push((Bit::FALSE, Vec::new()));
            for place in (0..places.len()).rev() {
                let is_filled_below = place.checked_sub(1).map_or(Bit::TRUE, |below| places[below].0);
                let reaches = self.formulas.and(is_filled_below, *is_there);
                let (is_filled, ways) = &mut places[place];
                let lands = self.formulas.and(reaches, !*is_filled);
                ways.extend((lands != Bit::FALSE).then(|| (lands, item.clone())));
                *is_filled = self.formulas.or(*is_filled, reaches);
            }
        }
        Ok(places)
    }
}
