//! What a move does to the planes, without loops or branches.
//!
//! Whether a cell changes is a formula of the state before the move, so it can be computed for all cells and moves at
//! once, and a move only picks its own cells from the result. A disc that falls down column `c` is
//!
//! ```text
//! landing = empty & ~(empty << 7)          the same for every move
//! red    |= landing & COLUMN[c]
//! ```
//!
//! Such a pair of a plane and a table is a *layer*. Where a cell can change for many reasons, as on a ray of captures,
//! there is a layer for each distance from the move's own cell.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::changes::Change;
use super::formula::{Bit, Formulas};
use super::moves::Masks;
use super::shifts::Shifts;
use super::symbol::Symbol;
use super::trial::{Together, Tried};
use super::words::Word;
use crate::language::value::Value;

/// Layers are sorted by distance once a cell has more conditions than this.
const MAX_CONDITIONS_OF_CELL: usize = 2;
const MAX_LAYERS: usize = 200;
/// The most values among which a variable that is not a board is chosen.
const MAX_CHOICES: usize = 6;

pub struct Effects {
    /// The new words of each grid, unless they stay as they are.
    pub grids: Vec<Option<Vec<Word>>>,
    /// As in [`super::trial::Effect::scalars`].
    pub scalars: Vec<Option<Update>>,
    pub gains: Vec<Gain>,
    /// When the move fails, where that could not be tested for all moves beforehand.
    pub failure: Bit,
}

/// What is added to a counter, or to the Int at an index of it.
pub struct Gain {
    pub place: usize,
    pub item: Option<i64>,
    pub constant: Word,
    /// Each with what one of its bits is worth.
    pub words: Vec<(Word, i64)>,
}

pub enum Update {
    Same(Symbol),
    /// By the move's number.
    Table(Vec<Value>),
    /// The first whose word is not zero, or else the last. `None` keeps the variable as it is.
    Choice(Vec<(Word, Option<Symbol>)>),
}

/// For some moves, by their places, when something holds.
type Conditions = Vec<(usize, Bit)>;

#[derive(Default)]
struct Layer {
    /// By the cell less the distance.
    lanes: BTreeMap<i64, Bit>,
    /// The words of the cells that each move takes from it.
    picks: FxHashMap<(usize, usize), u64>,
}

impl Layer {
    /// The first of some layers that has this condition in this lane, or else that can be given it.
    fn with_room(layers: &mut Vec<Layer>, lane: i64, condition: Bit) -> &mut Layer {
        let fits = |layer: &Layer| layer.lanes.get(&lane).is_none_or(|known| *known == condition);
        let place = layers.iter().position(fits).unwrap_or(layers.len());
        layers.resize_with(layers.len().max(place + 1), Layer::default);
        layers[place].lanes.insert(lane, condition);
        &mut layers[place]
    }

    fn pick(&mut self, one: usize, cell: usize) {
        *self.picks.entry((one, cell / 64)).or_default() |= 1 << (cell % 64);
    }
}

pub struct Planner<'p> {
    pub tried: &'p Tried,
    pub masks: &'p Masks,
    pub formulas: &'p mut Formulas,
    pub shifts: &'p mut Shifts,
}

impl Planner<'_> {
    pub fn effects(&mut self) -> Option<Effects> {
        let tried = self.tried;
        let mut changes: Vec<Vec<(usize, &Change)>> = tried.bases.iter().map(|_| Vec::new()).collect();
        for (one, effect) in tried.effects() {
            effect.changes.iter().for_each(|change| changes[change.grid].push((one, change)));
        }
        if let Some(Together { grid, lanes, .. }) = &tried.together {
            let bit_in = |word: usize, one: usize| {
                lanes.get(&one).filter(|lane| **lane / 64 == word).map(|lane| 1 << (lane % 64))
            };
            let words = 0..self.formulas.grids[*grid].cells.div_ceil(64);
            let words = words.map(|word| self.pick(self.masks.table(0, |one| bit_in(word, one)))).collect();
            self.shifts.computed_grids.insert(*grid, words);
        }
        let mut grids = Vec::new();
        for (grid, (changes, &base)) in changes.iter().zip(&tried.bases).enumerate() {
            grids.push(if changes.is_empty() && base == grid { None } else { Some(self.grid(base, changes)?) });
        }
        let count = tried.effects().next()?.1.scalars.len();
        let scalars = (0..count).map(|place| self.update(place)).collect::<Option<_>>()?;
        let ints = tried.counters.iter().flat_map(|counter| counter.items().map(|item| (counter.place, item)));
        let gains = ints.enumerate().map(|(number, (place, item))| self.gain(number, place, item));
        let gains = gains.collect::<Option<_>>()?;
        Some(Effects { grids, scalars, gains, failure: tried.together.as_ref().map_or(Bit::FALSE, |it| it.failure) })
    }

    fn grid(&mut self, base: usize, changes: &[(usize, &Change)]) -> Option<Vec<Word>> {
        let (values, words) = (self.formulas.grids[base].values, self.formulas.grids[base].cells.div_ceil(64));
        let of_value = |value: usize| changes.iter().copied().filter(move |change| change.1.value == value);
        let taking: Vec<Vec<Word>> = (0..values)
            .map(|value| self.layered(&of_value(value).collect::<Vec<_>>(), words))
            .collect::<Option<_>>()?;
        // A condition may hold for a cell that has its value already, which matters if that cell is to take another.
        let has_rivals = changes.windows(2).any(|pair| pair[0].0 == pair[1].0 && pair[0].1.cell == pair[1].1.cell);
        let mut new = Vec::new();
        for plane in 1..values {
            for (word, old) in self.shifts.holding(self.formulas, base, 1 << plane).into_iter().enumerate() {
                let mut result = self.shifts.words.or(old, taking[plane][word]);
                for other in
                    (0..values).filter(|other| of_value(*other).any(|change| change.1.before >> plane & 1 == 1))
                {
                    let mut kept = self.shifts.words.not(taking[other][word]);
                    if has_rivals {
                        let had = self.shifts.holding(self.formulas, base, 1 << other)[word];
                        kept = self.shifts.words.or(kept, had);
                    }
                    result = self.shifts.words.and(result, kept);
                }
                new.push(result);
            }
        }
        Some(new)
    }

    /// The words of the cells whose conditions hold for the current move.
    fn layered(&mut self, changes: &[(usize, &Change)], words: usize) -> Option<Vec<Word>> {
        if self.tried.together.is_some() {
            return Some(self.shifts.plane(
                self.formulas,
                changes.iter().map(|(_, it)| (it.cell as i64, it.condition)),
                words,
            ));
        }
        let mut conditions: Vec<_> =
            changes.iter().map(|(_, it)| (it.cell, it.condition)).filter(|it| it.1 != Bit::TRUE).collect();
        conditions.sort_unstable();
        conditions.dedup();
        let is_by_distance =
            conditions.chunk_by(|a, b| a.0 == b.0).any(|of_cell| of_cell.len() > MAX_CONDITIONS_OF_CELL);
        let mut layers = BTreeMap::<Option<i64>, Vec<Layer>>::new();
        for &(one, &Change { cell, condition, .. }) in changes {
            let distance = if is_by_distance { cell as i64 - self.masks.places[one]?.0 } else { 0 };
            let distance = (condition != Bit::TRUE).then_some(distance);
            let (layers, lane) = (layers.entry(distance).or_default(), cell as i64 - distance.unwrap_or(0));
            Layer::with_room(layers, lane, condition).pick(one, cell);
        }
        (layers.values().map(Vec::len).sum::<usize>() <= MAX_LAYERS).then_some(())?;
        let mut result = vec![self.shifts.words.constant(0); words];
        for (distance, layer) in
            layers.iter().flat_map(|(distance, layers)| layers.iter().map(move |it| (*distance, it)))
        {
            let lanes = layer.lanes.iter().map(|(lane, condition)| (*lane, *condition));
            let plane = self.shifts.plane(self.formulas, lanes, words.max(self.masks.words()));
            for (word, result) in result.iter_mut().enumerate() {
                let table = self.masks.table(0, |one| layer.picks.get(&(one, word)).copied());
                let wanted = table.iter().fold(0, |all, picks| all | picks);
                let mut picked = self.pick(table);
                if let Some(distance) = distance {
                    let moved = self.shifts.words.window(&plane, 64 * word as i64 - distance, wanted);
                    picked = self.shifts.words.and(picked, moved);
                }
                *result = self.shifts.words.or(*result, picked);
            }
        }
        Some(result)
    }

    /// What moves add to the Int that has this number among those of the counters.
    fn gain(&mut self, number: usize, place: usize, item: Option<i64>) -> Option<Gain> {
        let tried = self.tried;
        let sums: BTreeMap<usize, _> = tried.effects().map(|(one, effect)| (one, &effect.gains[number])).collect();
        let first = sums.values().next()?.constant;
        let constant = match sums.values().all(|sum| sum.constant == first) {
            true => self.shifts.words.constant(first as u64),
            false => self.pick(self.masks.table(0, |one| Some(sums.get(&one)?.constant as u64))),
        };
        // Cells that are only counted share a layer. Larger terms are alike if they are as far from their moves.
        let mut layers = BTreeMap::<(i64, Option<i64>), Vec<Layer>>::new();
        for (&one, sum) in &sums {
            for &(bit, weight) in &sum.terms {
                let (lane, is_small) = (self.formulas.anchor(bit), self.formulas.size(bit) == 1);
                let distance = self.masks.places[one].filter(|_| !is_small && tried.together.is_none());
                let layers = layers.entry((weight, distance.map(|place| lane - place.0))).or_default();
                Layer::with_room(layers, lane, bit).pick(one, lane as usize);
            }
        }
        (layers.values().map(Vec::len).sum::<usize>() <= MAX_LAYERS).then_some(())?;
        let mut words = Vec::new();
        for (weight, layer) in layers.iter().flat_map(|(key, layers)| layers.iter().map(|layer| (key.0, layer))) {
            let count = layer.lanes.keys().last().map_or(0, |lane| *lane as usize / 64 + 1);
            let plane = self.shifts.plane(self.formulas, layer.lanes.iter().map(|(lane, bit)| (*lane, *bit)), count);
            for (word, mut bits) in plane.into_iter().enumerate() {
                if tried.together.is_none() {
                    let picked = self.pick(self.masks.table(0, |one| layer.picks.get(&(one, word)).copied()));
                    bits = self.shifts.words.and(bits, picked);
                }
                words.extend((self.shifts.words.as_constant(bits) != Some(0)).then_some((bits, weight)));
            }
        }
        Some(Gain { place, item, constant, words })
    }

    /// The current move's entry in a table.
    fn pick(&mut self, table: Vec<u64>) -> Word {
        match self.masks.places.iter().flatten().count() {
            1 => self.shifts.words.constant(table.iter().fold(0, |all, entry| all | entry)),
            _ => self.shifts.words.lookup(table),
        }
    }

    /// How a variable that is not a board changes: `Some(None)` if it does not.
    fn update(&mut self, place: usize) -> Option<Option<Update>> {
        let tried = self.tried;
        let new: Vec<(usize, &Option<Symbol>)> =
            tried.effects().map(|(one, effect)| (one, &effect.scalars[place])).collect();
        let is_same = |ours: &Option<Symbol>, theirs: &Option<Symbol>| match (ours, theirs) {
            (Some(ours), Some(theirs)) => ours.is_same(theirs),
            _ => ours.is_none() && theirs.is_none(),
        };
        if new.iter().all(|other| is_same(other.1, new[0].1)) {
            return Some(new[0].1.clone().map(Update::Same));
        }
        let known: Option<FxHashMap<usize, &Value>> =
            new.iter().map(|(one, it)| Some((*one, it.as_ref()?.as_known()?))).collect();
        if let Some(known) = known {
            let table = self.masks.table(known[&new[0].0].clone(), |one| known.get(&one).copied().cloned());
            return Some(Some(Update::Table(table)));
        }
        let mut choices: Vec<(Option<Symbol>, Conditions)> = Vec::new();
        for (one, symbol) in new {
            let cases = symbol
                .as_ref()
                .map_or(vec![(Bit::TRUE, None)], |it| it.cases().iter().map(|it| (it.0, Some(it.1.clone()))).collect());
            for (condition, value) in cases {
                match choices.iter_mut().find(|choice| is_same(&choice.0, &value)) {
                    Some(choice) => choice.1.push((one, condition)),
                    None => choices.push((value, vec![(one, condition)])),
                }
            }
            (choices.len() <= MAX_CHOICES).then_some(())?;
        }
        // The last is not tested, so it should be the one whose conditions are negations of the others'.
        choices.sort_by_key(|choice| {
            choice.1.iter().map(|it| u64::from(self.formulas.size(it.1)) + u64::from(!it.1.is_negated())).sum::<u64>()
        });
        let (last, never) = (choices.pop()?.0, self.shifts.words.constant(0));
        let mut tests: Vec<_> =
            choices.into_iter().map(|(value, conditions)| (self.test(&conditions), value)).collect();
        tests.push((never, last));
        Some(Some(Update::Choice(tests)))
    }

    /// A word that is not zero if the current move's condition holds.
    fn test(&mut self, conditions: &[(usize, Bit)]) -> Word {
        let mut by_move = BTreeMap::<usize, Bit>::new();
        for &(one, condition) in conditions {
            let known = by_move.entry(one).or_insert(Bit::FALSE);
            *known = self.formulas.or(*known, condition);
        }
        let (masks, mut found) = (self.masks, Vec::new());
        for column in 0..masks.columns.len() {
            let lane_of = |one: usize| masks.places[one].filter(|place| place.1 == column).map(|place| place.0);
            let lanes = by_move.iter().filter_map(|(one, condition)| Some((lane_of(*one)?, *condition)));
            for (word, bits) in (0..).zip(self.shifts.plane(self.formulas, lanes, masks.words())) {
                let picked = self.pick(
                    masks.table(0, |one| lane_of(one).filter(|lane| lane / 64 == word).map(|lane| 1 << (lane % 64))),
                );
                found.push(self.shifts.words.and(picked, bits));
            }
        }
        self.shifts.words.union(found)
    }
}
