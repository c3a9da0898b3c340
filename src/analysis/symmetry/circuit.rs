//! Boolean formulas over unknown inputs, in which equal formulas are one [`Bit`].
//!
//! A conjunction is a flat, sorted set, so the order in which rules look at lines or cells leaves no trace. Each formula
//! also carries its value on 64 fixed assignments, which shows at once that most false claims are false.

use std::rc::Rc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;

use crate::analysis::Bit;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Gate {
    /// Inputs are numbered as they are made, which is also their order in a decision diagram.
    Input(u32),
    All(Rc<[Bit]>),
    Xor([Bit; 2]),
}

impl Gate {
    pub fn operands(&self) -> &[Bit] {
        match self {
            Gate::Input(_) => &[],
            Gate::All(parts) => parts,
            Gate::Xor(pair) => pair,
        }
    }
}

struct Entry {
    gate: Gate,
    trials: u64,
    /// A bit for each of its inputs, modulo 128.
    support: u128,
    /// Its inputs, counted as if nothing were shared.
    size: u32,
}

pub struct Circuit {
    entries: Vec<Entry>,
    known: FxHashMap<Gate, Bit>,
    inputs: u32,
    random: Xoshiro256PlusPlus,
    /// Grows with the time that the whole proof has taken.
    pub work: u64,
}

impl Circuit {
    pub fn new() -> Circuit {
        let truth = Entry { gate: Gate::All([].into()), trials: u64::MAX, support: 0, size: 0 };
        let random = Xoshiro256PlusPlus::seed_from_u64(0);
        Circuit { entries: vec![truth], known: FxHashMap::default(), inputs: 0, random, work: 0 }
    }

    fn entry(&self, bit: Bit) -> &Entry {
        &self.entries[bit.place()]
    }

    /// What makes the formula, whether or not `bit` negates it.
    pub fn gate(&self, bit: Bit) -> &Gate {
        &self.entry(bit).gate
    }

    /// The fixed assignments on which it holds.
    pub fn trials(&self, bit: Bit) -> u64 {
        if bit.is_negated() { !self.entry(bit).trials } else { self.entry(bit).trials }
    }

    pub fn support(&self, bit: Bit) -> u128 {
        self.entry(bit).support
    }

    pub fn size(&self, bit: Bit) -> u32 {
        self.entry(bit).size
    }

    /// Formulas that all hold just when this one does.
    pub fn conjuncts(&self, bit: Bit) -> Vec<Bit> {
        match self.gate(bit) {
            Gate::All(parts) if !bit.is_negated() => parts.to_vec(),
            _ => vec![bit],
        }
    }

    pub fn input(&mut self) -> Bit {
        self.inputs += 1;
        self.intern(Gate::Input(self.inputs))
    }

    fn intern(&mut self, gate: Gate) -> Bit {
        if let Some(bit) = self.known.get(&gate) {
            return *bit;
        }
        let operands = gate.operands().iter();
        let mut support = operands.clone().fold(0, |support, bit| support | self.support(*bit));
        let size = operands.fold(0, |size, bit| self.size(*bit).saturating_add(size)).max(1);
        let trials = match &gate {
            Gate::Input(number) => {
                support = 1 << (number % 128);
                self.random.random()
            }
            Gate::All(parts) => parts.iter().fold(u64::MAX, |trials, part| trials & self.trials(*part)),
            Gate::Xor([left, right]) => self.trials(*left) ^ self.trials(*right),
        };
        let bit = Bit::at(self.entries.len());
        self.work += 2;
        self.entries.push(Entry { gate: gate.clone(), trials, support, size });
        self.known.insert(gate, bit);
        bit
    }

    pub fn and(&mut self, left: Bit, right: Bit) -> Bit {
        left.plain_and(right).unwrap_or_else(|| self.all(vec![left, right]))
    }

    pub fn or(&mut self, left: Bit, right: Bit) -> Bit {
        !self.and(!left, !right)
    }

    pub fn xor(&mut self, left: Bit, right: Bit) -> Bit {
        let is_negated = left.is_negated() != right.is_negated();
        let mut pair = [left.positive(), right.positive()];
        pair.sort_unstable();
        let plain = match pair {
            [low, high] if low == high => Bit::FALSE,
            [Bit::TRUE, other] => !other,
            _ => self.intern(Gate::Xor(pair)),
        };
        plain.negated_if(is_negated)
    }

    pub fn choose(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        match (then, otherwise) {
            _ if then == otherwise => then,
            (Bit::TRUE, _) => self.or(condition, otherwise),
            (_, Bit::TRUE) => self.or(!condition, then),
            _ => {
                let (first, second) = (self.and(condition, then), self.and(!condition, otherwise));
                self.or(first, second)
            }
        }
    }

    pub fn any(&mut self, mut bits: Vec<Bit>) -> Bit {
        bits.iter_mut().for_each(|bit| *bit = !*bit);
        !self.all(bits)
    }

    pub fn all(&mut self, mut pending: Vec<Bit>) -> Bit {
        if let [only] = pending[..] {
            return only;
        }
        let mut parts = Vec::new();
        while !pending.is_empty() {
            for bit in pending.drain(..) {
                match self.gate(bit) {
                    Gate::All(inner) if !bit.is_negated() => parts.extend_from_slice(inner),
                    _ => parts.push(bit),
                }
            }
            self.work += 1 + parts.len() as u64 / 2;
            parts.sort_unstable();
            parts.dedup();
            if parts.first() == Some(&Bit::FALSE) || parts.windows(2).any(|pair| pair[0] == !pair[1]) {
                return Bit::FALSE;
            }
            // A part is simplified only by older parts, so no two can each make the other needless.
            for place in (1..parts.len()).rev() {
                if let Some(simpler) = self.simplified(parts[place], &parts[..place]) {
                    parts.remove(place);
                    pending.push(simpler);
                }
            }
        }
        match parts[..] {
            [] => Bit::TRUE,
            [only] => only,
            _ => self.intern(Gate::All(parts.into())),
        }
    }

    /// What a negated conjunction comes to where the sorted `facts` hold, if they settle any of its parts.
    fn simplified(&mut self, clause: Bit, facts: &[Bit]) -> Option<Bit> {
        let Gate::All(parts) = self.gate(clause) else { return None };
        let is_fact = |bit: Bit| facts.binary_search(&bit).is_ok();
        if parts.iter().any(|part| is_fact(!*part)) {
            return Some(Bit::TRUE);
        }
        parts.iter().any(|part| is_fact(*part)).then_some(())?;
        let open = parts.iter().copied().filter(|part| !is_fact(*part)).collect();
        Some(!self.all(open))
    }
}
