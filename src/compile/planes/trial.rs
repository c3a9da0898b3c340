//! Makes each move that a line could ever have on unknown cells.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::changes::{Change, Outsider};
use super::counters::Counter;
use super::evaluator::{Evaluated, Evaluator, TOO_MUCH_WORK, stop};
use super::fills::{IS_A_FILL, MAX_FILLED_CELLS};
use super::formula::Bit;
use super::listing::{Forecast, Listing};
use super::placed::Placed;
use super::sums::Sum;
use super::symbol::Symbol;
use crate::base::Span;
use crate::language::ir::MoveLine;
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
        let changes = self.changes(this, [&before, &after], &known, bases)?;
        Ok(Effect { changes, scalars, gains, steps })
    }
}
