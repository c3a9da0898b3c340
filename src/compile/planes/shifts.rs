//! Many formulas at once, as shifts and masks.
//!
//! Each formula is put in a *lane*, a bit of a word. Those that are alike up to the distance between their lanes are
//! computed together. On a board of width 7, "two in a row" is a formula in every lane `i` that is not at the right edge:
//!
//! ```text
//! cell[i] == X and cell[i + 1] == X      →      x & x >> 1 & <the lanes that have one>
//! ```
//!
//! The edges are only lanes without such a formula, so an irregular cell or a wrapped edge just makes another group.
//! Any grouping gives the right bits, and a good one gives few instructions.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::formula::{Atom, Bit, Formulas};
use super::words::{Word, Words};
use crate::base::with_stack;

/// Beyond this many groups, no more are compared to see whether they could be joined.
const MAX_JOINED_GROUPS: usize = 200;
/// Formulas are tested one by one if each has this many times as many parts as there are formulas like it.
const PARTS_PER_LONE_FORMULA: usize = 3;

/// A place, counted across all the words of a plane, and its formula.
pub type Lane = (i64, Bit);

/// Lanes of one word.
struct Group {
    lanes: Vec<Lane>,
    mask: u64,
    is_negated: bool,
    /// If its formulas are atoms, how far their cells are from their lanes.
    distance: Option<i64>,
    /// Where the parts of its formulas lie, relative to their lanes. Empty for atoms.
    outline: FxHashSet<(Option<(usize, u8)>, i64)>,
}

fn bit_at(place: i64) -> u64 {
    1 << place.rem_euclid(64)
}

fn mask_of(lanes: &[Lane]) -> u64 {
    lanes.iter().fold(0, |mask, lane| mask | bit_at(lane.0))
}

fn by_word(lanes: impl IntoIterator<Item = Lane>) -> BTreeMap<i64, Vec<Lane>> {
    let mut words = BTreeMap::<i64, Vec<Lane>>::new();
    lanes.into_iter().for_each(|lane| words.entry(lane.0.div_euclid(64)).or_default().push(lane));
    words
}

#[derive(Default)]
pub struct Shifts {
    pub words: Words,
    /// The words of the registers that stand for the move being made.
    pub computed_grids: FxHashMap<usize, Vec<Word>>,
    witnesses: FxHashMap<Bit, Word>,
    vectors: FxHashMap<Vec<Lane>, Word>,
    /// Grows with the time taken. Once it passes `limit`, the words that are given mean nothing.
    pub work: usize,
    limit: usize,
}

impl Shifts {
    pub fn allow(&mut self, work: usize) {
        // Whoever passed the last limit may have given up without asking, and its words must not be met again.
        self.has_kept_within();
        self.limit = self.work + work;
    }

    /// Whether the words given since `allow` can be used.
    pub fn has_kept_within(&mut self) -> bool {
        if self.work > self.limit {
            self.witnesses.clear();
            self.vectors.clear();
        }
        self.work <= self.limit
    }

    /// A word that is 1 if the formula holds, and otherwise 0.
    pub fn truth(&mut self, formulas: &Formulas, bit: Bit) -> Word {
        if !bit.is_negated() {
            let counterexample = self.witness(formulas, !bit);
            return self.words.is_zero(counterexample);
        }
        let witness = self.witness(formulas, bit);
        let fails = self.words.is_zero(witness);
        self.words.is_zero(fails)
    }

    /// A word that is not zero just when the formula holds.
    fn witness(&mut self, formulas: &Formulas, bit: Bit) -> Word {
        if bit.is_constant() || self.work > self.limit {
            return self.words.constant(u64::from(bit == Bit::TRUE));
        } else if let Some(word) = self.witnesses.get(&bit) {
            return *word;
        }
        let terms = formulas.disjuncts(bit);
        let mut alike = FxHashMap::<u64, usize>::default();
        terms.iter().for_each(|term| *alike.entry(formulas.pattern(*term)).or_default() += 1);
        let (lone, together): (Vec<Bit>, Vec<Bit>) = terms.iter().partition(|term| {
            alike[&formulas.pattern(**term)].max(2) * PARTS_PER_LONE_FORMULA < formulas.parts(**term).len()
        });
        let mut found: Vec<Word> = lone.into_iter().map(|term| with_stack(|| self.truth(formulas, term))).collect();
        for lanes in by_word(together.into_iter().map(|term| (formulas.anchor(term), term))).into_values() {
            let mask = mask_of(&lanes);
            let word = self.disjunction(formulas, lanes, u64::MAX, false);
            found.push(self.words.masked(word, mask));
        }
        let word = self.words.union(found);
        self.witnesses.insert(bit, word);
        word
    }

    /// Words that have as many bits set, in all, as there are formulas that hold.
    pub fn census(&mut self, formulas: &Formulas, bits: &[Bit]) -> Vec<Word> {
        let mut bits = bits.to_vec();
        let slides = self.take_slides(formulas, &mut bits);
        let words = by_word(bits.iter().map(|bit| (formulas.anchor(*bit), *bit))).into_values();
        let groups: Vec<Group> = words.flat_map(|lanes| self.grouped(formulas, lanes)).collect();
        groups.into_iter().map(|group| self.exactly(formulas, group.lanes)).chain(slides).collect()
    }

    /// The first words of a plane that has the bit of each lane whose formula holds. No two lanes have one place.
    pub fn plane(&mut self, formulas: &Formulas, lanes: impl IntoIterator<Item = Lane>, words: usize) -> Vec<Word> {
        let mut lanes = by_word(lanes.into_iter().filter(|lane| lane.1 != Bit::FALSE));
        (0..words as i64).map(|word| self.exactly(formulas, lanes.remove(&word).unwrap_or_default())).collect()
    }

    /// The words of the cells of a grid that hold one of these values. The bits past its last cell may be anything.
    pub fn holding(&mut self, formulas: &Formulas, grid: usize, values: u8) -> Vec<Word> {
        let cells = formulas.grids[grid].cells;
        let (words, is_complement) = (cells.div_ceil(64), values & 1 == 1);
        let stored = if is_complement { values ^ formulas.every_value(grid) } else { values };
        let word_at = |word: usize| {
            let possible = u64::MAX >> (64 * (word + 1)).saturating_sub(cells);
            let planes = (0..7).filter(|plane| stored >> (plane + 1) & 1 == 1);
            let planes: Vec<Word> = planes
                .map(|plane| match self.computed_grids.get(&grid) {
                    Some(computed) => computed[word],
                    None => self.words.read(grid, plane * words + word, possible),
                })
                .collect();
            let union = self.words.union(planes);
            if is_complement { self.words.not(union) } else { union }
        };
        (0..words).map(word_at).collect()
    }

    fn exactly(&mut self, formulas: &Formulas, lanes: Vec<Lane>) -> Word {
        let mask = mask_of(&lanes);
        let word = self.vector(formulas, lanes);
        self.words.masked(word, mask)
    }

    /// A word that is right in these lanes, which all lie in it.
    fn vector(&mut self, formulas: &Formulas, mut lanes: Vec<Lane>) -> Word {
        lanes.sort_unstable();
        self.work += 4 * lanes.len();
        if let Some(word) = self.vectors.get(&lanes) {
            return *word;
        }
        let largest = lanes.iter().map(|lane| lane.1).max_by_key(|bit| formulas.size(*bit)).unwrap_or(Bit::FALSE);
        let atom_at = |&(place, bit): &Lane| {
            formulas.as_atom(bit).map(|Atom { grid, cell, values }| (grid, values, cell as i64 - place))
        };
        let is_wide = formulas.parts(largest).len() > 2 * PARTS_PER_LONE_FORMULA;
        let word = match lanes.first().and_then(atom_at) {
            _ if largest.is_constant() || self.work > self.limit => {
                let true_lanes: Vec<Lane> = lanes.iter().copied().filter(|lane| lane.1 == Bit::TRUE).collect();
                self.words.constant(mask_of(&true_lanes))
            }
            Some(atom @ (grid, values, offset)) if lanes.iter().all(|lane| atom_at(lane) == Some(atom)) => {
                let plane = self.holding(formulas, grid, values);
                self.words.window(&plane, 64 * lanes[0].0.div_euclid(64) + offset, mask_of(&lanes))
            }
            _ if lanes.iter().all(|lane| lane.1 == largest) && (lanes.len() > 1 || is_wide) => {
                self.everywhere(formulas, largest)
            }
            _ => with_stack(|| self.compound(formulas, &lanes, !largest.is_negated() && formulas.size(largest) > 1)),
        };
        self.vectors.insert(lanes, word);
        word
    }

    fn everywhere(&mut self, formulas: &Formulas, bit: Bit) -> Word {
        let truth = with_stack(|| self.truth(formulas, bit));
        self.words.spread(truth)
    }

    /// The vector of lanes that are taken apart as conjunctions, or else as disjunctions.
    fn compound(&mut self, formulas: &Formulas, lanes: &[Lane], is_conjunction: bool) -> Word {
        let terms_of = |&(place, bit): &Lane| {
            formulas.disjuncts(bit.negated_if(is_conjunction)).into_iter().map(move |term| (place, term))
        };
        self.disjunction(formulas, lanes.iter().flat_map(terms_of).collect(), mask_of(lanes), is_conjunction)
    }

    /// Whether any of a lane's terms holds, or if `is_negated` whether none does, for the lanes of `wanted`.
    fn disjunction(&mut self, formulas: &Formulas, mut terms: Vec<Lane>, wanted: u64, is_negated: bool) -> Word {
        // A term that is in every lane, such as "no capture is possible", is tested once.
        let mut counts = FxHashMap::<Bit, u32>::default();
        terms.iter().for_each(|term| *counts.entry(term.1).or_default() += 1);
        let is_common = |bit: &Bit| !bit.is_constant() && counts[bit] == wanted.count_ones() && counts[bit] > 2;
        let mut common: Vec<Bit> = counts.keys().copied().filter(is_common).collect();
        common.sort_unstable();
        terms.retain(|term| !is_common(&term.1));

        let mut result = self.words.constant(if is_negated { u64::MAX } else { 0 });
        let mut include = |words: &mut Words, word| {
            result = if is_negated { words.and(result, word) } else { words.or(result, word) };
        };
        if !common.is_empty() {
            let anchored = by_word(common.into_iter().map(|term| (formulas.anchor(term), term)));
            let found: Vec<Word> =
                anchored.into_values().map(|lanes| self.disjunction(formulas, lanes, u64::MAX, false)).collect();
            let found = self.words.union(found);
            let none = self.words.is_zero(found);
            let none = self.words.spread(none);
            let word = if is_negated { none } else { self.words.not(none) };
            include(&mut self.words, word);
        }
        let have_same_cells = |one: &Group, next: &Group| {
            one.distance.is_some() && (one.distance, one.mask) == (next.distance, next.mask)
        };
        for groups in self.grouped(formulas, terms).chunk_by(have_same_cells) {
            let (word, mask) = (self.together(formulas, groups, is_negated), groups[0].mask);
            let word = if is_negated {
                let absent = self.words.constant(wanted & !mask);
                self.words.or(word, absent)
            } else {
                self.words.masked_within(word, mask, wanted)
            };
            include(&mut self.words, word);
        }
        result
    }

    /// Whether any of some groups holds, or if `is_negated` whether none does. If they are several they test the same
    /// cells, as `p in black or p in white` does, and their planes are joined before they are shifted.
    fn together(&mut self, formulas: &Formulas, groups: &[Group], is_negated: bool) -> Word {
        let Group { lanes, mask, distance, .. } = &groups[0];
        let Some(distance) = distance.filter(|_| groups.len() > 1) else {
            let lanes = lanes.iter().map(|(place, term)| (*place, term.negated_if(is_negated))).collect();
            return self.vector(formulas, lanes);
        };
        let mut joined: Option<Vec<Word>> = None;
        for atom in groups.iter().filter_map(|group| formulas.as_atom(group.lanes[0].1)) {
            let plane = self.holding(formulas, atom.grid, atom.values);
            joined = Some(match joined {
                Some(joined) => {
                    joined.into_iter().zip(plane).map(|(ours, theirs)| self.words.or(ours, theirs)).collect()
                }
                None => plane,
            });
        }
        let plane = joined.into_iter().flatten().map(|word| if is_negated { self.words.not(word) } else { word });
        let plane: Vec<Word> = plane.collect();
        self.words.window(&plane, 64 * lanes[0].0.div_euclid(64) + distance, *mask)
    }

    /// Sorts terms into groups that have at most one in a lane. The nearest come first, so that rays of different
    /// lengths share their beginnings.
    fn grouped(&mut self, formulas: &Formulas, terms: Vec<Lane>) -> Vec<Group> {
        self.work += 4 * terms.len();
        let mut alike = BTreeMap::<_, Vec<Group>>::new();
        for (place, term) in terms {
            let kind_of = |bit: Bit| formulas.as_atom(bit).map(|atom| (atom.grid, atom.values));
            let offset = if term.is_constant() { 0 } else { formulas.anchor(term) - place };
            let groups = alike.entry((offset.abs(), offset, kind_of(term), formulas.pattern(term))).or_default();
            let free = groups.iter().position(|group| group.mask & bit_at(place) == 0).unwrap_or_else(|| {
                let parts = formulas.parts(term).iter();
                let outline = parts.map(|part| (kind_of(*part), formulas.anchor(*part) - place)).collect();
                let distance = kind_of(term).map(|_| offset);
                groups.push(Group { lanes: Vec::new(), mask: 0, is_negated: term.is_negated(), distance, outline });
                groups.len() - 1
            });
            groups[free].lanes.push((place, term));
            groups[free].mask |= bit_at(place);
        }
        // Near an edge a formula lacks some parts. It joins those that have most of the rest.
        let mut joined: Vec<Group> = Vec::new();
        for group in alike.into_values().flatten() {
            let shared = |other: &Group| {
                let can_join = other.mask & group.mask == 0 && other.is_negated == group.is_negated;
                let count = if can_join { group.outline.intersection(&other.outline).count() } else { 0 };
                (count > 0 && 2 * count >= group.outline.len().min(other.outline.len())).then_some(count)
            };
            let others = joined.iter().take(MAX_JOINED_GROUPS).enumerate();
            self.work += others.len();
            match others.filter_map(|(place, other)| Some((shared(other)?, place))).max() {
                Some((_, place)) => {
                    joined[place].lanes.extend(group.lanes);
                    joined[place].mask |= group.mask;
                    joined[place].outline.extend(group.outline);
                }
                None => joined.push(group),
            }
        }
        joined
    }
}
