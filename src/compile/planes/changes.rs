//! Compares the boards before and after a move on unknown cells: which cells change, and what a board has no room for.

use super::evaluator::{Evaluated, Evaluator, Halt};
use super::formula::{Atom, Bit};
use super::maps::find;
use super::placed::Placed;
use super::symbol::Symbol;
use super::trial::Trial;
use crate::compile::encoding::Row;
use crate::language::ir::RuleName;
use crate::language::value::Value;

/// A cell takes a value if the condition holds. Of a cell that has the value already, the condition says nothing.
pub struct Change {
    pub grid: usize,
    pub cell: usize,
    pub value: usize,
    pub condition: Bit,
    /// The values that the cell may have had.
    pub before: u8,
}

pub enum Outsider {
    /// A value of a cell, or an item of a set.
    Item(Value),
    Key(Value),
    /// Of a stack.
    Height(usize),
    /// Another value in a cell that was taken for a wall.
    InWall,
}

impl Trial<'_> {
    /// The changes from one state to the other. `known` has the grid, the cell and the value of each that the guard fixes.
    pub fn changes(
        &mut self,
        this: &mut Evaluator,
        states: [&[Symbol]; 2],
        known: &[(usize, usize, usize)],
        bases: &mut Vec<usize>,
    ) -> Evaluated<Vec<Change>> {
        let mut changes = Vec::new();
        for (number, board) in self.boards.iter().enumerate() {
            let [old, new] = states.map(|state| &state[board.candidate.place]);
            let is_first = bases.len() == board.first_grid;
            if new.is_same(old) && is_first {
                bases.extend(board.grids());
            } else if board.candidate.is_of_sets() {
                for (grid, set) in board.grids().zip(board.parts(this, new)?) {
                    let members = self.members(this, number, &set)?;
                    if is_first {
                        bases.push(self.likest(this, board, grid, &members));
                    }
                    changes_of_set(this, (grid, bases[grid]), &members, known, &mut changes);
                }
            } else if let Row::Map(_) = board.candidate.board.row {
                bases.extend(is_first.then_some(board.first_grid));
                self.changes_of_map(this, number, [old, new], known, &mut changes)?;
            } else if board.candidate.board.row == Row::Stack {
                bases.extend(is_first.then_some(board.first_grid));
                self.changes_of_stacks(this, number, [old, new], &mut changes)?;
            } else {
                bases.extend(is_first.then_some(board.first_grid));
                let cells = board.parts(this, old)?.into_iter().zip(board.parts(this, new)?).enumerate();
                for (cell, (old, new)) in cells.filter(|(_, (old, new))| !old.is_same(new)) {
                    self.changes_of_cell(this, number, cell, old.as_known(), new, &mut changes)?;
                }
            }
        }
        share_conditions(this, &mut changes, bases);
        Ok(changes)
    }

    fn changes_of_cell(
        &mut self,
        this: &mut Evaluator,
        number: usize,
        cell: usize,
        old: Option<&Value>,
        new: Symbol,
        changes: &mut Vec<Change>,
    ) -> Evaluated<()> {
        let Placed { first_grid: grid, items, candidate, .. } = &self.boards[number];
        let wall = candidate.board.walls.iter().find(|wall| wall.0 == cell);
        let place_of = |value: &Value| items.iter().position(|item| item == value);
        for (item, condition) in this.distinct(vec![(Bit::TRUE, new)])? {
            match place_of(&item) {
                _ if wall.is_some_and(|wall| wall.1 != item) => {
                    self.note_outsider(this, number, Outsider::InWall, condition)?
                }
                Some(value) => {
                    changes.extend(change(this, (*grid, *grid), cell, old.and_then(place_of), value, condition))
                }
                None => self.note_outsider(this, number, Outsider::Item(item), condition)?,
            }
        }
        Ok(())
    }

    fn changes_of_map(
        &mut self,
        this: &mut Evaluator,
        number: usize,
        [old, new]: [&Symbol; 2],
        known: &[(usize, usize, usize)],
        changes: &mut Vec<Change>,
    ) -> Evaluated<()> {
        let (board, old, new) = (&self.boards[number], this.entries(old)?, this.entries(new)?);
        this.charge(4 * board.keys.len())?;
        for (key, has, _) in new.iter().filter(|entry| board.keys.binary_search(&entry.0).is_err()) {
            self.note_outsider(this, number, Outsider::Key(key.clone()), *has)?;
        }
        for (cell, key) in board.keys.iter().enumerate() {
            let new = match (find(&old, key), find(&new, key)) {
                (None, None) => continue,
                (Some(old), Some(new)) if old.1 == new.1 && old.2.is_same(&new.2) => continue,
                (_, None) => Symbol::UNIT,
                (_, Some((_, has, value))) => {
                    let cases = this.enumerated(value.clone())?.cases();
                    let mut cases = this.gated(*has, &cases);
                    cases.extend((*has != Bit::TRUE).then_some((!*has, Symbol::UNIT)));
                    this.gather(cases, true)?
                }
            };
            let old = known.iter().find(|it| (it.0, it.1) == (board.first_grid, cell)).map(|it| it.2);
            let old = old.or((board.items.len() == 1).then_some(0)).map(|value| &board.items[value]);
            self.changes_of_cell(this, number, cell, old, new, changes)?;
        }
        Ok(())
    }

    fn changes_of_stacks(
        &mut self,
        this: &mut Evaluator,
        number: usize,
        [old, new]: [&Symbol; 2],
        changes: &mut Vec<Change>,
    ) -> Evaluated<()> {
        let board = &self.boards[number];
        let (height, only_value) =
            (board.candidate.board.lengths[1], (board.items.len() == 1).then(|| &board.items[0]));
        let stacks = board.parts(this, old)?.into_iter().zip(board.parts(this, new)?).enumerate();
        for (stack, (_, new)) in stacks.filter(|(_, (old, new))| !old.is_same(new)) {
            let mut places = this.places(&new)?;
            places.resize(places.len().max(height), (Bit::FALSE, Vec::new()));
            for (level, (is_filled, mut ways)) in places.into_iter().enumerate() {
                if level >= height {
                    self.note_outsider(this, number, Outsider::Height(level + 1), is_filled)?;
                    continue;
                }
                ways.extend((is_filled != Bit::TRUE).then_some((!is_filled, Symbol::UNIT)));
                let mut cases = Vec::new();
                for (value, condition) in this.distinct(ways)? {
                    cases.push((condition, Symbol::Known(value)));
                }
                let new = this.gather(cases, true)?;
                self.changes_of_cell(this, number, stack * height + level, only_value, new, changes)?;
            }
        }
        Ok(())
    }

    /// When a set has each item of its board's universe.
    fn members(&mut self, this: &mut Evaluator, number: usize, set: &Symbol) -> Evaluated<Vec<Bit>> {
        let items = &self.boards[number].items;
        let (mut bits, mut place) = (vec![Bit::FALSE; items.len()], 0);
        this.charge(items.len())?;
        for (item, bit) in this.members(set)?.iter() {
            place += items[place..].iter().take_while(|earlier| *earlier < item).count();
            match items.get(place) == Some(item) {
                true => bits[place] = *bit,
                false => self.note_outsider(this, number, Outsider::Item(item.clone()), *bit)?,
            }
        }
        Ok(bits)
    }

    /// The grid of sets that differs least from these members.
    fn likest(&self, this: &Evaluator, board: &Placed, own: usize, members: &[Bit]) -> usize {
        let alike = self.boards.iter().filter(|other| other.candidate.is_of_sets() && other.items == board.items);
        let kept = |grid: &usize| {
            let is_kept = |(cell, bit): &(usize, &Bit)| {
                this.formulas.as_atom(**bit) == Some(Atom { grid: *grid, cell: *cell, values: 2 })
            };
            (members.iter().enumerate().filter(is_kept).count(), *grid == own)
        };
        alike.flat_map(Placed::grids).max_by_key(kept).unwrap_or(own)
    }

    /// Notes that a move puts something on a board that has no room for it, unless that needs a finished game.
    fn note_outsider(&mut self, this: &mut Evaluator, number: usize, item: Outsider, condition: Bit) -> Evaluated<()> {
        this.fail_if(condition);
        let reach = this.reach(0, 0);
        let mut condition = this.formulas.and(reach, condition);
        if let Some(terminal) = this.rules.model.clause(RuleName::Terminal).filter(|_| self.ends_at_terminal) {
            let state = std::mem::replace(&mut this.store.state, this.start.clone());
            let (failures, consulted) = (this.failures.len(), this.consulted.len());
            match this.call(terminal.function, Vec::new()).and_then(|is_over| this.decide(&is_over)) {
                Ok(is_over) => condition = this.formulas.and(condition, !is_over),
                Err(split @ Halt::Split(..))
                    if !self.boards[number].items.is_empty() && self.boards[number].candidate.is_of_sets() =>
                {
                    return Err(split);
                }
                Err(_) => {}
            }
            this.store.state = state;
            this.failures.truncate(failures);
            this.consulted.truncate(consulted);
        }
        self.outsiders.extend((condition != Bit::FALSE).then_some((number, item)));
        Ok(())
    }
}

/// A cell that leaves one set as it joins another gets one condition for both, which is then computed once.
fn share_conditions(this: &mut Evaluator, changes: &mut [Change], bases: &[usize]) {
    for place in 0..changes.len() {
        let Change { grid, cell, condition, before, .. } = changes[place];
        if this.formulas.grids[grid].values == 2 && !condition.is_constant() {
            this.formulas.work += changes.len() / 16;
            let could_change = Atom { grid: bases[grid], cell, values: before };
            let mut others = changes.iter().filter(|it| it.cell == cell && it.grid != grid).map(|it| it.condition);
            let shared = others.find(|other| this.formulas.given(*other, could_change) == condition);
            changes[place].condition = shared.unwrap_or(condition);
        }
    }
}

fn changes_of_set(
    this: &mut Evaluator,
    (grid, base): (usize, usize),
    members: &[Bit],
    known: &[(usize, usize, usize)],
    changes: &mut Vec<Change>,
) {
    for (cell, &bit) in members.iter().enumerate() {
        if this.formulas.as_atom(bit) != Some(Atom { grid: base, cell, values: 2 }) {
            let old = known.iter().find(|it| (it.0, it.1) == (base, cell)).map(|it| it.2);
            changes.extend(change(this, (grid, base), cell, old, 0, !bit));
            changes.extend(change(this, (grid, base), cell, old, 1, bit));
        }
    }
}

/// The change by which a cell has `value` just when a condition holds. `old` is what its base held, if that is known.
fn change(
    this: &mut Evaluator,
    (grid, base): (usize, usize),
    cell: usize,
    old: Option<usize>,
    value: usize,
    condition: Bit,
) -> Option<Change> {
    let formulas = &mut this.formulas;
    let others = old.map_or(formulas.every_value(base), |old| 1 << old) & !(1 << value);
    let condition =
        if others == 0 { Bit::FALSE } else { formulas.given(condition, Atom { grid: base, cell, values: others }) };
    let is_possible = |other: &usize| {
        others >> other & 1 == 1
            && formulas.given(condition, Atom { grid: base, cell, values: 1 << other }) != Bit::FALSE
    };
    let before = (0..8).filter(is_possible).fold(0, |all, other| all | 1 << other);
    (before != 0).then_some(Change { grid, cell, value, condition, before })
}
