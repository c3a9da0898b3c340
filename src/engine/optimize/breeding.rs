//! Crossover and mutation, which keep permutations and subsets valid.
//!
//! A crossover chooses the places at which two children trade genes. Where that would break a permutation, the child
//! keeps its other genes where they are, and takes the missing items in the order in which its other parent has them.
//! A subset that gets a member twice takes another of its parents' members instead.

use std::ops::Range;

use super::neighbours::{Draft, Edit};
use super::random::Random;
use super::{Alleles, Gene, Space, Variable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crossover {
    OnePoint,
    TwoPoint,
    Uniform,
    /// Davis's: a permutation keeps a stretch, and is filled from the end of it round. Other variables take one cut.
    Order,
}

pub struct Breeder<'a> {
    space: &'a Space,
    crossover: Crossover,
    /// Whether any variable's genes depend on one another.
    needs_repair: bool,
    /// One over the logarithm of the chance that a gene does not mutate.
    gap_scale: f64,
    /// How many genes are still to be passed before the next mutation.
    gap: usize,
    /// The cuts of the last crossover.
    pub cuts: Vec<usize>,
    is_traded: Vec<bool>,
    is_present: Vec<bool>,
    spare: Vec<Gene>,
    edits: Vec<Edit>,
}

impl<'a> Breeder<'a> {
    pub fn new(space: &'a Space, crossover: Crossover, mutation_rate: f64, random: &mut Random) -> Breeder<'a> {
        let is_linked = |variable: &Variable| matches!(variable.alleles, Alleles::Permutation | Alleles::Subset { .. });
        let mut breeder = Breeder {
            space,
            crossover,
            needs_repair: space.variables().iter().any(is_linked),
            gap_scale: if mutation_rate > 0.0 { 1.0 / (-mutation_rate).ln_1p() } else { f64::NEG_INFINITY },
            gap: 0,
            cuts: Vec::new(),
            is_traded: vec![false; space.genes()],
            is_present: Vec::new(),
            spare: Vec::new(),
            edits: Vec::new(),
        };
        breeder.gap = breeder.next_gap(random);
        breeder
    }

    /// Writes the two children of `parents`, which have at least two genes.
    #[inline]
    pub fn cross(&mut self, parents: [&[Gene]; 2], children: [&mut [Gene]; 2], random: &mut Random) {
        let ([mother, father], [daughter, son]) = (parents, children);
        let length = mother.len();
        self.cuts.clear();
        if self.crossover == Crossover::Uniform {
            for flags in self.is_traded.chunks_mut(64) {
                let coins = random.word();
                flags.iter_mut().zip(0..).for_each(|(flag, bit)| *flag = coins >> bit & 1 == 1);
            }
            trade(parents, daughter, son, |place| self.is_traded[place]);
        } else {
            let traded = self.cut(length, random);
            trade(parents, daughter, son, |place| place.wrapping_sub(traded.start) < traded.len());
            if self.needs_repair {
                self.is_traded.fill(false);
                self.is_traded[traded].fill(true);
            }
        }
        if self.needs_repair {
            self.repair([mother, father], [daughter, son], random);
        }
    }

    /// Chooses the cuts, and gives the places that are traded.
    #[inline]
    fn cut(&mut self, length: usize, random: &mut Random) -> Range<usize> {
        let first = 1 + random.below(length - 1);
        if self.crossover != Crossover::TwoPoint || length < 3 {
            self.cuts.push(first);
            return first..length;
        }
        let second = 1 + random.other_than(first - 1, length - 1);
        self.cuts.extend([first.min(second), first.max(second)]);
        first.min(second)..first.max(second)
    }

    fn repair(&mut self, [mother, father]: [&[Gene]; 2], [daughter, son]: [&mut [Gene]; 2], random: &mut Random) {
        for variable in self.space.variables().iter().filter(|variable| variable.length > 0) {
            let own = variable.places();
            let pairs = [(&mut *daughter, mother, father), (&mut *son, father, mother)];
            match variable.alleles {
                Alleles::Permutation => {
                    let from = if self.crossover == Crossover::Order { self.keep_stretch(variable, random) } else { 0 };
                    for (child, main, other) in pairs {
                        child[own.clone()].copy_from_slice(&main[own.clone()]);
                        self.refill(variable, &mut child[own.clone()], &other[own.clone()], from);
                    }
                }
                Alleles::Subset { .. } => {
                    for (child, main, other) in pairs {
                        self.top_up(&mut child[own.clone()], [&main[own.clone()], &other[own.clone()]], random);
                    }
                }
                Alleles::Ints { .. } | Alleles::Reals { .. } => {}
            }
        }
    }

    /// Marks all of a permutation as traded but for a random stretch, and gives where that ends.
    fn keep_stretch(&mut self, variable: &Variable, random: &mut Random) -> usize {
        let one = random.below(variable.length + 1);
        let other = random.other_than(one, variable.length + 1);
        let kept = variable.first + one.min(other)..variable.first + one.max(other);
        self.cuts.retain(|&cut| cut <= variable.first || cut >= variable.places().end);
        self.cuts.extend([kept.start, kept.end]);
        self.cuts.sort_unstable();
        self.is_traded[variable.places()].fill(true);
        self.is_traded[kept].fill(false);
        one.max(other)
    }

    /// Fills a permutation's traded places with the items that it then lacks, in `other`'s order, going round `from`.
    fn refill(&mut self, variable: &Variable, child: &mut [Gene], other: &[Gene], from: usize) {
        let is_traded = &self.is_traded[variable.places()];
        self.is_present.resize(child.len(), false);
        child.iter().zip(is_traded).for_each(|(&item, &is_traded)| self.is_present[item as usize] = !is_traded);
        let round = || (from..other.len()).chain(0..from);
        let missing = round().map(|place| other[place]).filter(|&item| !self.is_present[item as usize]);
        round().filter(|&place| is_traded[place]).zip(missing).for_each(|(place, item)| child[place] = item);
    }

    fn top_up(&mut self, child: &mut [Gene], [main, other]: [&[Gene]; 2], random: &mut Random) {
        child.sort_unstable();
        if child.is_sorted_by(|one, next| one < next) {
            return;
        }
        // A member of both parents is always offered once, and one of neither never.
        let only_other = other.iter().filter(|member| main.binary_search(member).is_err());
        self.spare.clear();
        self.spare.extend(main.iter().chain(only_other).filter(|member| child.binary_search(member).is_err()));
        for place in (1..child.len()).rev() {
            if child[place] == child[place - 1] {
                child[place] = self.spare.swap_remove(random.below(self.spare.len()));
            }
        }
        child.sort_unstable();
    }

    /// Gives each gene its chance to mutate, and tells `struck` the places of those that do.
    #[inline]
    pub fn mutate(&mut self, genes: &mut [Gene], random: &mut Random, mut struck: impl FnMut(usize)) {
        let mut place = self.gap;
        while place < genes.len() {
            self.edits.clear();
            self.space.mutate(place, &mut Draft { genes, edits: &mut self.edits }, random);
            struck(place);
            place = (place + 1).saturating_add(self.next_gap(random));
        }
        self.gap = place - genes.len();
    }

    /// Drawing the gaps between mutations takes one random number for each mutation, instead of one for each gene.
    #[inline]
    fn next_gap(&self, random: &mut Random) -> usize {
        (random.fraction().ln() * self.gap_scale) as usize
    }
}

/// It has no branch on the cut, which a processor could not predict.
#[inline]
fn trade([mother, father]: [&[Gene]; 2], daughter: &mut [Gene], son: &mut [Gene], is_traded: impl Fn(usize) -> bool) {
    let length = mother.len();
    let (father, daughter, son) = (&father[..length], &mut daughter[..length], &mut son[..length]);
    for place in 0..length {
        let difference = (mother[place] ^ father[place]) & 0u64.wrapping_sub(is_traded(place).into());
        daughter[place] = mother[place] ^ difference;
        son[place] = father[place] ^ difference;
    }
}
