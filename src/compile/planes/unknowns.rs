//! A move's parameters as unknowns, for lines whose moves are too many to look at each.
//!
//! An unknown has a register with a lane for each value, of which one is set. A range is run for each value of the
//! parameter just before it, and with the earlier ones unknown. So `arrow in sees(to, occupied - {from,})` takes one run
//! for each `to`, which has its neighbour `n` under the condition `n not in occupied or from == n`.

use std::rc::Rc;

use super::evaluator::{Evaluated, Evaluator};
use super::formula::Bit;
use super::scalars::{Definition, Outcomes};
use super::symbol::{Guarded, Symbol};
use crate::base::with_stack;
use crate::language::ir::{FunctionId, MoveLine};
use crate::language::value::{Type, Value};

/// In atoms. It is quicker to run a range again than to put values into a larger formula.
const MAX_INSTANTIATED_SIZE: u32 = 400;

pub struct Unknown {
    /// The place of its parameter.
    place: usize,
    /// Of its range. Values of different types cannot be compared.
    ty: Type,
    grid: usize,
    /// They ascend, as their lanes do.
    values: Vec<Value>,
    pub symbol: Symbol,
}

/// The lane that is set in each of some registers.
type Lanes = Vec<(usize, usize)>;

impl Evaluator<'_> {
    /// For each parameter, an unknown among all the values that its range could give, whatever the earlier ones are.
    pub fn unknown_arguments(&mut self, line: &MoveLine) -> Evaluated<Vec<Rc<Unknown>>> {
        let mut unknowns: Vec<Rc<Unknown>> = Vec::new();
        for (place, &range) in line.ranges.iter().enumerate() {
            let mut items = Vec::new();
            match unknowns.split_last() {
                Some((last, earlier)) => {
                    for value in &last.values {
                        items.extend(self.items_after(range, earlier, Some(value))?);
                    }
                }
                None => items = self.items_after(range, &[], None)?,
            }
            let values = self.distinct(items.into_iter().map(|item| (Bit::TRUE, item.1)).collect())?;
            let ty = self.rules.program.function(range).result.clone();
            unknowns.push(self.unknown(place, ty, values.into_iter().map(|value| value.0).collect())?);
        }
        Ok(unknowns)
    }

    /// The same one is given each time, so that the calls with it are remembered.
    fn unknown(&mut self, place: usize, ty: Type, values: Vec<Value>) -> Evaluated<Rc<Unknown>> {
        let is_same = |it: &&Rc<Unknown>| it.place == place && it.ty == ty && it.values == values;
        if let Some(unknown) = self.remembered.unknowns.iter().find(is_same) {
            return Ok(unknown.clone());
        }
        let grid = self.new_register(values.len());
        let cases = self.bits_of(grid).into_iter().zip(values.iter().cloned().map(Symbol::Known)).collect();
        let unknown = Rc::new(Unknown { place, ty, grid, symbol: self.gather(cases, true)?, values });
        self.remembered.unknowns.push(unknown.clone());
        Ok(unknown)
    }

    fn items_after(
        &mut self,
        range: FunctionId,
        earlier: &[Rc<Unknown>],
        last: Option<&Value>,
    ) -> Evaluated<Vec<Guarded>> {
        let arguments = earlier.iter().map(|unknown| unknown.symbol.clone()).chain(last.cloned().map(Symbol::Known));
        // A fill would hide the unknowns that it reads.
        let was_in_fill = std::mem::replace(&mut self.is_in_fill, true);
        let items =
            self.under(Bit::TRUE, |this| this.call_once(range, arguments.collect()).and_then(|it| this.items(&it)));
        self.is_in_fill = was_in_fill;
        Ok(items?.unwrap_or_default())
    }

    /// The items of a range from its run on unknowns, if that serves, and the lanes of these arguments.
    pub fn shared_items(
        &mut self,
        range: FunctionId,
        arguments: &[Value],
        unknowns: &[Rc<Unknown>],
    ) -> Evaluated<Option<(Vec<Guarded>, Lanes)>> {
        let Some((last, earlier)) = arguments.split_last().filter(|_| !unknowns.is_empty()) else { return Ok(None) };
        let lane_of =
            |(value, unknown): (&Value, &Rc<Unknown>)| Some((unknown.grid, unknown.values.binary_search(value).ok()?));
        let lanes: Option<Lanes> = earlier.iter().zip(unknowns).map(lane_of).collect();
        let items = self.items_after(range, &unknowns[..earlier.len()], Some(last))?;
        let serves =
            |(bit, item): &Guarded| item.as_known().is_some() && self.formulas.size(*bit) <= MAX_INSTANTIATED_SIZE;
        Ok(lanes.filter(|_| items.iter().all(serves)).map(|lanes| (items, lanes)))
    }

    /// What a formula comes to where just these lanes of their registers are set.
    pub fn instance(&mut self, bit: Bit, lanes: &[(usize, usize)]) -> Bit {
        if lanes.is_empty() || bit.is_constant() {
            return bit;
        } else if let Some(atom) = self.formulas.as_atom(bit) {
            let lane = lanes.iter().find(|lane| lane.0 == atom.grid);
            return lane.map_or(bit, |lane| Bit::of(atom.values >> u8::from(atom.cell == lane.1) & 1 == 1));
        }
        let mut parts = self.formulas.parts(bit).to_vec();
        with_stack(|| parts.iter_mut().for_each(|part| *part = self.instance(*part, lanes)));
        self.formulas.all(parts).negated_if(bit.is_negated())
    }

    /// Whether no range of a line fails, in any state and for any arguments.
    pub fn has_safe_ranges(&mut self, line: &MoveLine) -> bool {
        self.explore(&mut |this| this.unknown_arguments(line)).is_ok_and(|outcomes| self.never_fails(&outcomes))
    }

    fn never_fails<T>(&self, outcomes: &Outcomes<T>) -> bool {
        match outcomes {
            Outcomes::One(outcome) => outcome.failure == Bit::FALSE && outcome.checks.is_empty(),
            Outcomes::Split(scalar, arms) => {
                matches!(self.scalars[scalar.0].definition, Definition::State(_))
                    && arms.iter().all(|arm| self.never_fails(&arm.1))
            }
        }
    }
}
