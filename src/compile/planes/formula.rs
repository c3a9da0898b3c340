//! Boolean formulas over the cells of boards.
//!
//! An atom says that a cell holds one of some values. Everything else is a conjunction or its negation, and equal
//! formulas are one [`Bit`]. A conjunction simplifies its parts by what its atoms say, so
//! `a == X and (a == O or b == X)` is made as `a == X and b == X`.

use std::hash::BuildHasher;
use std::ops::Not;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::stacks::Stacks;
pub use crate::analysis::Bit;
use crate::base::with_stack;
use crate::language::ir::Expr;

/// A larger part of a conjunction is simplified only at its top.
const MAX_SIMPLIFIED_SIZE: u32 = 400;
/// The clauses of a conjunction are compared with one another if they are no more than this.
const MAX_COMPARED_CLAUSES: usize = 4;

/// Most conjunctions are short, and there are millions of them.
type Few<T> = SmallVec<[T; 16]>;

/// Cells that each hold one of a few values. A set is a grid of two values, of which the second means "present".
pub struct Grid {
    pub cells: usize,
    pub values: usize,
    /// What reads each word, plane after plane. The first value has no plane. Empty for the register of a fill.
    pub words: Vec<Expr>,
}

/// Says that a cell holds one of the values whose bits are set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom {
    pub grid: usize,
    pub cell: usize,
    pub values: u8,
}

#[derive(Clone)]
enum Formula {
    /// It never has the first value, whose atoms are negations.
    Atom(Atom),
    All(Rc<[Bit]>),
}

struct Entry {
    formula: Formula,
    /// Its atoms, counted as if nothing were shared.
    size: u32,
    /// A bit for each of its cells, modulo 64.
    cells: u64,
    anchor: i64,
    pattern: u64,
}

pub struct Formulas {
    pub grids: Vec<Grid>,
    entries: Vec<Entry>,
    known_atoms: FxHashMap<Atom, Bit>,
    known_conjunctions: FxHashMap<Rc<[Bit]>, Bit>,
    pub stacks: Stacks,
    /// Grows with the time taken.
    pub work: usize,
}

impl Default for Formulas {
    fn default() -> Formulas {
        let truth = Entry { formula: Formula::All([].into()), size: 0, cells: 0, anchor: 0, pattern: 0 };
        Formulas {
            grids: Vec::new(),
            entries: vec![truth],
            known_atoms: FxHashMap::default(),
            known_conjunctions: FxHashMap::default(),
            stacks: Stacks::default(),
            work: 0,
        }
    }
}

impl Formulas {
    fn entry(&self, bit: Bit) -> &Entry {
        &self.entries[bit.place()]
    }

    pub fn every_value(&self, grid: usize) -> u8 {
        u8::MAX >> (8 - self.grids[grid].values)
    }

    pub fn atom(&mut self, atom: Atom) -> Bit {
        match atom.values {
            0 => Bit::FALSE,
            values if values & 1 == 1 => !self.atom(Atom { values: values ^ self.every_value(atom.grid), ..atom }),
            _ => self.known_atoms.get(&atom).copied().unwrap_or_else(|| self.add(Formula::Atom(atom))),
        }
    }

    /// Whether a cell holds the value at this place among its grid's values.
    pub fn holds(&mut self, grid: usize, cell: usize, value: usize) -> Bit {
        self.atom(Atom { grid, cell, values: 1 << value })
    }

    pub fn as_atom(&self, bit: Bit) -> Option<Atom> {
        let Formula::Atom(atom) = self.entry(bit).formula else { return None };
        Some(if bit.is_negated() { Atom { values: atom.values ^ self.every_value(atom.grid), ..atom } } else { atom })
    }

    /// The parts of a conjunction, whether or not `bit` negates it. An atom has none.
    pub fn parts(&self, bit: Bit) -> &[Bit] {
        if let Formula::All(parts) = &self.entry(bit).formula { parts } else { &[] }
    }

    /// Formulas that all hold just when this one does.
    pub fn conjuncts(&self, bit: Bit) -> Vec<Bit> {
        if bit.is_negated() || self.as_atom(bit).is_some() { vec![bit] } else { self.parts(bit).to_vec() }
    }

    /// Formulas of which one holds just when this one does.
    pub fn disjuncts(&self, bit: Bit) -> Vec<Bit> {
        self.conjuncts(!bit).into_iter().map(Bit::not).collect()
    }

    /// A bit for each of a formula's cells, modulo 64.
    pub fn cells(&self, bit: Bit) -> u64 {
        self.entry(bit).cells
    }

    /// The atoms in some formulas, or their negations, each once.
    pub fn atoms(&mut self, mut pending: Vec<Bit>) -> Vec<Atom> {
        let (mut seen, mut atoms) = (FxHashSet::default(), Vec::new());
        while let Some(bit) = pending.pop() {
            self.work += 1;
            if seen.insert(bit.positive()) {
                atoms.extend(self.as_atom(bit));
                pending.extend_from_slice(self.parts(bit));
            }
        }
        atoms
    }

    pub fn size(&self, bit: Bit) -> u32 {
        self.entry(bit).size
    }

    /// One of its cells, which moves with the formula when all its cells are moved.
    pub fn anchor(&self, bit: Bit) -> i64 {
        self.entry(bit).anchor
    }

    /// A hash that formulas share if they differ only by an offset. It guides choices, and nothing relies on it.
    pub fn pattern(&self, bit: Bit) -> u64 {
        self.entry(bit).pattern ^ u64::from(bit.is_negated())
    }

    fn add(&mut self, formula: Formula) -> Bit {
        let entry = match &formula {
            &Formula::Atom(Atom { grid, cell, values }) => {
                let pattern = FxBuildHasher.hash_one((grid, values));
                Entry { formula: formula.clone(), size: 1, cells: 1 << (cell % 64), anchor: cell as i64, pattern }
            }
            Formula::All(parts) => {
                let ranked = parts.iter().map(|part| (self.size(*part) > 1, self.anchor(*part)));
                let anchor = ranked.min().map_or(0, |(_, anchor)| anchor);
                let placed = |part: &Bit| {
                    let hash = FxBuildHasher.hash_one((self.pattern(*part), self.anchor(*part) - anchor));
                    hash.wrapping_mul(hash >> 32 | 1)
                };
                Entry {
                    formula: formula.clone(),
                    size: parts.iter().fold(0, |size, part| self.size(*part).saturating_add(size)),
                    cells: parts.iter().fold(0, |cells, part| cells | self.entry(*part).cells),
                    anchor,
                    pattern: parts.iter().map(placed).fold(0, u64::wrapping_add),
                }
            }
        };
        let bit = Bit::at(self.entries.len());
        self.entries.push(entry);
        match formula {
            Formula::Atom(atom) => self.known_atoms.insert(atom, bit),
            Formula::All(parts) => self.known_conjunctions.insert(parts, bit),
        };
        bit
    }

    pub fn and(&mut self, left: Bit, right: Bit) -> Bit {
        left.plain_and(right).unwrap_or_else(|| self.conjoin(smallvec![left, right]))
    }

    pub fn or(&mut self, left: Bit, right: Bit) -> Bit {
        !self.and(!left, !right)
    }

    pub fn choose(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        match (then, otherwise) {
            _ if then == otherwise => then,
            (Bit::TRUE, _) => self.or(condition, otherwise),
            (_, Bit::TRUE) => self.or(!condition, then),
            _ => {
                let ways = smallvec![!self.and(condition, then), !self.and(!condition, otherwise)];
                !self.conjoin(ways)
            }
        }
    }

    pub fn any(&mut self, mut bits: Vec<Bit>) -> Bit {
        self.join_heights(&mut bits);
        bits.iter_mut().for_each(|bit| *bit = !*bit);
        !self.all(bits)
    }

    pub fn all(&mut self, bits: Vec<Bit>) -> Bit {
        self.conjoin(bits.into())
    }

    fn conjoin(&mut self, mut pending: Few<Bit>) -> Bit {
        if let [only] = pending[..] {
            return only;
        }
        let (mut atoms, mut clauses) = (Few::<Atom>::new(), Few::new());
        while !pending.is_empty() {
            while let Some(bit) = pending.pop() {
                self.work += 1;
                match self.as_atom(bit) {
                    _ if bit == Bit::FALSE => return bit,
                    Some(atom) => atoms.push(atom),
                    None if bit.is_negated() => clauses.push(bit),
                    None => pending.extend_from_slice(self.parts(bit)),
                }
            }
            atoms.sort_unstable();
            atoms.dedup_by(|later, earlier| {
                let is_of_same_cell = (later.grid, later.cell) == (earlier.grid, earlier.cell);
                earlier.values &= if is_of_same_cell { later.values } else { u8::MAX };
                is_of_same_cell
            });
            if atoms.iter().any(|atom| atom.values == 0) {
                return Bit::FALSE;
            }
            clauses.sort_unstable();
            clauses.dedup();
            if (2..=MAX_COMPARED_CLAUSES).contains(&clauses.len()) {
                self.drop_implied(&mut clauses);
            }
            let cells = atoms.iter().fold(0, |cells, atom| cells | 1 << (atom.cell % 64));
            if let ([clause], true) = (&clauses[..], !atoms.is_empty())
                && self.entry(*clause).cells & cells == cells
                && let Some(terms) = self.terms_within(*clause, &atoms)
            {
                return self.any(terms);
            }
            let siblings = clauses.clone();
            clauses.retain(|clause| {
                let simpler = self.simplified(*clause, &atoms, cells, &siblings);
                pending.extend((simpler != *clause).then_some(simpler));
                simpler == *clause
            });
        }
        clauses.extend(atoms.into_iter().map(|atom| self.atom(atom)));
        clauses.sort_unstable();
        match clauses[..] {
            [] => Bit::TRUE,
            [only] => only,
            _ if let Some(known) = self.known_conjunctions.get(&clauses[..]) => *known,
            _ => self.add(Formula::All(clauses[..].into())),
        }
    }

    /// Drops each clause of atoms that another clause implies. After a walk along a ray, "it did not leave the board"
    /// adds nothing to "it ended on a disc", and would make rays of different lengths unlike.
    fn drop_implied(&mut self, clauses: &mut Few<Bit>) {
        for place in (0..clauses.len()).rev() {
            let clause = clauses[place];
            let is_flat = self.size(clause) as usize == self.parts(clause).len();
            let may_imply = |other: &Bit| {
                *other != clause
                    && self.cells(*other) & self.cells(clause) != 0
                    && self.size(*other) <= MAX_SIMPLIFIED_SIZE
            };
            if is_flat && clauses.iter().any(may_imply) {
                let atoms: Few<Atom> = self.parts(clause).iter().filter_map(|part| self.as_atom(*part)).collect();
                let is_implied = clauses.iter().any(|other| may_imply(other) && self.contradicts(*other, &atoms));
                self.work += atoms.len();
                if is_implied {
                    clauses.remove(place);
                }
            }
        }
    }

    /// Whether a formula is plainly false where these atoms hold.
    fn contradicts(&self, bit: Bit, atoms: &[Atom]) -> bool {
        match self.as_atom(bit) {
            Some(own) => {
                atoms.iter().any(|it| (it.grid, it.cell) == (own.grid, own.cell) && it.values & own.values == 0)
            }
            None if bit.is_negated() => {
                self.parts(bit).iter().all(|part| with_stack(|| self.contradicts(!*part, atoms)))
            }
            None => self.parts(bit).iter().any(|part| with_stack(|| self.contradicts(*part, atoms))),
        }
    }

    /// The terms of a disjunction that imply all these atoms, if each of the others contradicts one. They are kept whole,
    /// so that "a ray closes at its third cell" is the same formula for every cell that it captures.
    fn terms_within(&mut self, disjunction: Bit, atoms: &[Atom]) -> Option<Vec<Bit>> {
        let mut kept = Vec::new();
        (self.size(disjunction) <= MAX_SIMPLIFIED_SIZE).then_some(())?;
        for term in self.disjuncts(disjunction) {
            let parts = if term.is_negated() || self.size(term) == 1 { &[term] } else { self.parts(term) };
            let own: Few<Atom> = parts.iter().filter_map(|part| self.as_atom(*part)).collect();
            self.work += own.len();
            let values =
                |atom: &Atom| own.iter().find(|it| (it.grid, it.cell) == (atom.grid, atom.cell)).map(|it| it.values);
            if !atoms.iter().any(|atom| values(atom).is_some_and(|values| values & atom.values == 0)) {
                atoms.iter().all(|atom| values(atom).is_some_and(|values| values & !atom.values == 0)).then_some(())?;
                kept.push(term);
            }
        }
        Some(kept)
    }

    /// Like `any`, with the parts that all the formulas have taken out in front.
    pub fn any_factored(&mut self, bits: Vec<Bit>) -> Bit {
        let mut common = bits.first().map_or(Vec::new(), |first| self.conjuncts(*first));
        for bit in &bits {
            common.retain(|part| part == bit || !bit.is_negated() && self.parts(*bit).contains(part));
        }
        let mut rest_of =
            |bit: Bit| self.all(self.conjuncts(bit).into_iter().filter(|part| !common.contains(part)).collect());
        let rests = if common.is_empty() { bits } else { bits.into_iter().map(&mut rest_of).collect() };
        common.push(self.any(rests));
        self.all(common)
    }

    /// What a formula comes to where an atom holds.
    pub fn given(&mut self, bit: Bit, atom: Atom) -> Bit {
        self.simplified(bit, &[atom], 1 << (atom.cell % 64), &[])
    }

    /// What a formula comes to where these atoms and these other formulas hold. Both are sorted, and `cells` has the
    /// bits of the atoms' cells.
    fn simplified(&mut self, bit: Bit, atoms: &[Atom], cells: u64, others: &[Bit]) -> Bit {
        let is_apart = self.entry(bit).cells & cells == 0;
        if is_apart && others.len() < 2 {
            return bit;
        }
        if let Some(atom) = self.as_atom(bit) {
            let given = atoms.binary_search_by_key(&(atom.grid, atom.cell), |given| (given.grid, given.cell));
            return match given.map(|place| atoms[place].values) {
                Ok(values) if values & !atom.values == 0 => Bit::TRUE,
                Ok(values) if values & atom.values == 0 => Bit::FALSE,
                _ => bit,
            };
        }
        let Formula::All(parts) = self.entry(bit).formula.clone() else { return bit };
        self.work += parts.len() / 2;
        let mut changed: Option<Few<Bit>> = None;
        for (place, &part) in parts.iter().enumerate() {
            let simpler = match self.size(part) {
                2.. if others.binary_search(&part).is_ok() => Bit::TRUE,
                _ if is_apart => part,
                1 => self.simplified(part, atoms, cells, &[]),
                ..=MAX_SIMPLIFIED_SIZE => with_stack(|| self.simplified(part, atoms, cells, &[])),
                _ => part,
            };
            if simpler == Bit::FALSE {
                return simpler.negated_if(bit.is_negated());
            } else if simpler != part {
                changed.get_or_insert_with(|| Few::from_slice(&parts))[place] = simpler;
            }
        }
        changed.map_or(bit, |parts| with_stack(|| self.conjoin(parts)).negated_if(bit.is_negated()))
    }
}
