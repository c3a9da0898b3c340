//! Makes each move that a line could ever have on unknown cells.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::boards::Placed;
use super::counters::Counter;
use super::evaluator::{Evaluated, Evaluator, Halt, TOO_MUCH_WORK, stop};
use super::fills::{IS_A_FILL, MAX_FILLED_CELLS};
use super::formula::{Atom, Bit};
use super::listing::{Forecast, Listing};
use super::maps::find;
use super::sums::Sum;
use super::symbol::Symbol;
use crate::base::Span;
use crate::compile::encoding::Row;
use crate::language::ir::{MoveLine, RuleName};
use crate::language::value::Value;

/// The most lists of first arguments for which a move is made with the rest unknown.
const MAX_SURVEYED_MOVES: usize = 512;

/// One list of values for a line's parameters.
pub struct Move {
    pub arguments: Vec<Value>,
    /// When the ranges have these values and the guard holds.
    pub guard: Bit,
    /// `None` if it always fails.
    pub effect: Option<Effect>,
}

pub struct Effect {
    pub changes: Vec<Change>,
    /// The new value of each state variable that is not a board, if it differs, and last whether the move is legal.
    pub scalars: Vec<Option<Symbol>>,
    /// What is added to each Int of the line's counters.
    pub gains: Vec<Rc<Sum>>,
    pub steps: usize,
}

/// A cell takes a value if the condition holds. Of a cell that has the value already, the condition says nothing.
pub struct Change {
    pub grid: usize,
    pub cell: usize,
    pub value: usize,
    pub condition: Bit,
    /// The values that the cell may have had.
    pub before: u8,
}

/// All the moves of a line, in written order.
pub struct Tried {
    pub moves: Vec<Move>,
    /// How many of the line's parameters they have.
    pub parameters: usize,
    /// For each grid, the one that its changes are made to. It is another where a move swaps two sets.
    pub bases: Vec<usize>,
    /// What the ranges and the guards took.
    pub steps: usize,
    pub counters: Vec<Counter>,
    pub making: Making,
    pub together: Option<Together>,
}

impl Tried {
    /// The moves of a listing, none of which is made.
    pub fn listed(this: &mut Evaluator, listing: Listing) -> Evaluated<Tried> {
        let (before, making) = (this.steps, Making::Not(listing.line.span, "not all its parameters are listed"));
        let moves = listing.moves(this)?;
        let steps = this.steps - before + 4 * moves.len();
        let (parameters, counters) = (listing.parameters, this.remembered.counters.clone());
        Ok(Tried { moves, parameters, bases: Vec::new(), steps, counters, making, together: None })
    }

    /// The effect of each move by its place, or the one effect of them all.
    pub fn effects(&self) -> impl Iterator<Item = (usize, &Effect)> {
        let own = self.moves.iter().enumerate().filter_map(|(place, one)| Some((place, one.effect.as_ref()?)));
        own.chain(self.together.iter().map(|together| (0, &together.effect)))
    }
}

#[derive(Clone, Copy)]
pub enum Making {
    OneByOne,
    Together,
    /// What stopped the moves from being made.
    Not(Span, &'static str),
}

/// The effect of an unknown move, for moves that start a flood fill from their own cell. A register has a lane for each
/// move, and just the bit of the one that is made.
pub struct Together {
    pub grid: usize,
    pub lanes: BTreeMap<usize, usize>,
    pub effect: Effect,
    pub failure: Bit,
}

pub struct Trial<'t> {
    pub boards: &'t [Placed],
    /// Whether no move is made once `terminal` holds.
    pub ends_at_terminal: bool,
    /// What boards must also hold, by their places in `boards`.
    pub outsiders: Vec<(usize, Outsider)>,
}

pub enum Outsider {
    /// A value of a cell, or an item of a set.
    Item(Value),
    Key(Value),
}

impl Trial<'_> {
    pub fn line(&mut self, this: &mut Evaluator, line: &MoveLine, making: Making) -> Evaluated<Tried> {
        let mut tried = Tried { making, ..Tried::listed(this, Listing::whole(line))? };
        this.require_room()?;
        match making {
            Making::OneByOne => {
                // There would be a fill for each move.
                this.is_in_fill = true;
                let live: Vec<&mut Move> = tried.moves.iter_mut().filter(|one| one.guard != Bit::FALSE).collect();
                let mut forecast = Forecast::of(live.len());
                for one in live {
                    let arguments = one.arguments.iter().cloned().map(Symbol::Known).collect();
                    one.effect =
                        this.under(one.guard, |this| self.make(this, line, one.guard, arguments, &mut tried.bases))?;
                    this.store.state = this.start.clone();
                    if forecast.is_hopeless(this.formulas.work) {
                        return stop(TOO_MUCH_WORK);
                    }
                }
            }
            Making::Together => tried.together = self.together(this, line, &tried.moves, &mut tried.bases)?,
            Making::Not(..) => {}
        }
        Ok(tried)
    }

    /// Finds what a line with too many moves may put on the boards, and gives whether it could. The more of its
    /// parameters are listed, the less is found that no move really puts there.
    pub fn survey(&mut self, evaluator: &mut Evaluator, line: &MoveLine) -> bool {
        let (earlier, mut found) = (self.outsiders.len(), None);
        for parameters in 0..line.ranges.len() {
            let listing = Listing { line, parameters, may_skip: true, most_moves: MAX_SURVEYED_MOVES };
            let is_whole = evaluator.explore(&mut |this| self.with_unknown_arguments(this, listing)).is_ok();
            found = Some(self.outsiders.split_off(earlier)).filter(|_| is_whole).or(found);
            if found.as_ref().is_some_and(Vec::is_empty) {
                break;
            }
        }
        found.map(|outsiders| self.outsiders.extend(outsiders)).is_some()
    }

    fn with_unknown_arguments(&mut self, this: &mut Evaluator, listing: Listing) -> Evaluated<()> {
        let (moves, unknown) = (listing.moves(this)?, this.unknown_arguments(listing.line)?);
        (this.is_in_fill, this.is_move_unknown) = (true, true);
        let outcome = moves.into_iter().filter(|one| one.guard != Bit::FALSE).try_for_each(|one| {
            let later = unknown[listing.parameters..].iter().map(|it| it.symbol.clone());
            let arguments = one.arguments.into_iter().map(Symbol::Known).chain(later).collect();
            this.store.state = this.start.clone();
            this.under(one.guard, |this| self.make(this, listing.line, one.guard, arguments, &mut Vec::new())).map(drop)
        });
        this.is_move_unknown = false;
        outcome
    }

    fn together(
        &mut self,
        this: &mut Evaluator,
        line: &MoveLine,
        moves: &[Move],
        bases: &mut Vec<usize>,
    ) -> Evaluated<Option<Together>> {
        let live: Vec<usize> = (0..moves.len()).filter(|one| moves[*one].guard != Bit::FALSE).collect();
        if live.is_empty() {
            return Ok(None);
        } else if moves.len() > MAX_FILLED_CELLS {
            return stop(IS_A_FILL);
        }
        let anchors: Vec<usize> = live.iter().map(|one| this.formulas.anchor(moves[*one].guard) as usize).collect();
        let lanes = if BTreeSet::from_iter(&anchors).len() == live.len() { anchors } else { live.clone() };
        let grid = this.new_register(lanes.iter().max().map_or(0, |last| last + 1));
        let (bits, mut arguments) = (this.bits_of(grid), Vec::new());
        for place in 0..line.ranges.len() {
            let case =
                |(one, lane): (&usize, &usize)| (bits[*lane], Symbol::Known(moves[*one].arguments[place].clone()));
            arguments.push(this.gather(live.iter().zip(&lanes).map(case).collect(), true)?);
        }
        let failures = std::mem::take(&mut this.failures);
        this.is_move_unknown = true;
        let effect = self.make(this, line, Bit::TRUE, arguments, bases);
        this.is_move_unknown = false;
        let failure = this.formulas.any(std::mem::replace(&mut this.failures, failures));
        // Scalars are computed before the loop over the moves, when it is not known which is made.
        if this.consulted.iter().any(|scalar| this.has_sum(*scalar)) {
            return stop(IS_A_FILL);
        }
        Ok(Some(Together { grid, lanes: live.into_iter().zip(lanes).collect(), effect: effect?, failure }))
    }

    fn make(
        &mut self,
        this: &mut Evaluator,
        line: &MoveLine,
        guard: Bit,
        arguments: Vec<Symbol>,
        bases: &mut Vec<usize>,
    ) -> Evaluated<Effect> {
        let atoms = this.formulas.conjuncts(guard).into_iter().filter_map(|part| this.formulas.as_atom(part));
        let known: Vec<(usize, usize, usize)> = atoms
            .filter(|atom| atom.values.is_power_of_two())
            .map(|atom| (atom.grid, atom.cell, atom.values.trailing_zeros() as usize))
            .collect();
        for board in self.boards.iter().filter(|board| known.iter().any(|it| board.grids().contains(&it.0))) {
            let symbol = board.symbol(this, &known);
            Rc::make_mut(&mut this.store.state)[board.candidate.place] = symbol;
        }
        this.clear_counters();
        let (before, steps) = (this.store.state.clone(), this.steps);
        let is_legal = this.call_once(line.apply, arguments)?;
        let (after, steps) = (this.store.state.clone(), this.steps - steps);

        let (mut scalars, gains) = (Vec::new(), this.gains()?);
        for place in 0..after.len() {
            let is_board = self.boards.iter().any(|board| board.candidate.place == place);
            let is_set = !is_board && !this.is_counter(place) && !after[place].is_same(&before[place]);
            let new = is_set.then(|| this.read_state(place));
            scalars.push(new.filter(|new| !new.is_same(&this.scalar_at_start(place))));
        }
        scalars.push(Some(is_legal));
        let mut changes = Vec::new();
        for (number, board) in self.boards.iter().enumerate() {
            let [old, new] = [&before, &after].map(|state| &state[board.candidate.place]);
            let is_first = bases.len() == board.first_grid;
            if new.is_same(old) && is_first {
                bases.extend(board.grids());
            } else if board.candidate.is_of_sets() {
                for (grid, set) in board.grids().zip(board.parts(this, new)?) {
                    let members = self.members(this, number, &set)?;
                    if is_first {
                        bases.push(self.likest(this, board, grid, &members));
                    }
                    changes_of_set(this, (grid, bases[grid]), &members, &known, &mut changes);
                }
            } else if let Row::Map(_) = board.candidate.board.row {
                bases.extend(is_first.then_some(board.first_grid));
                self.changes_of_map(this, number, [old, new], &known, &mut changes)?;
            } else {
                bases.extend(is_first.then_some(board.first_grid));
                let cells = board.parts(this, old)?.into_iter().zip(board.parts(this, new)?).enumerate();
                for (cell, (old, new)) in cells.filter(|(_, (old, new))| !old.is_same(new)) {
                    self.changes_of_cell(this, number, cell, old.as_known(), new, &mut changes)?;
                }
            }
        }
        share_conditions(this, &mut changes, bases);
        Ok(Effect { changes, scalars, gains, steps })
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
        let Placed { first_grid: grid, items, .. } = &self.boards[number];
        let place_of = |value: &Value| items.iter().position(|item| item == value);
        for (item, condition) in this.distinct(vec![(Bit::TRUE, new)])? {
            match place_of(&item) {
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
