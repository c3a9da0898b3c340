//! The *shapes* that misère search plays on: game trees with repeated options and dead parts removed, interned so that
//! equal trees are one.
//!
//! Among impartial games, three laws of nim still hold and make shapes smaller: `*1 + *1 = 0`, `*2k + *1 = *(2k + 1)`,
//! and the mex rule for a game whose options are nim heaps, one of them `0` or `*1`.
//!
//! An integer is a stock of moves that only one player can make. All the integers of a sum are one shape, which counts
//! each player's stock, so their size costs nothing.

use num_bigint::{BigInt, BigUint};
use num_traits::{CheckedSub, One, Signed, ToPrimitive, Zero};
use rustc_hash::FxHashMap;

use super::graph::{Side, Sums, Term};
use super::walk::Table;
use crate::base::{Fallible, Limits};
use crate::engine::StateSet;

pub type Shape = u32;
/// A sorted list of shapes, by its number in [`Shapes::sums`].
pub type Sum = u32;

/// Begins the words of a stock, where those of another shape begin with how many options Left has.
const STOCK: u32 = u32::MAX;

/// The most moves that can be made in a game.
#[derive(Clone, Copy, Debug, Default)]
struct Length {
    in_all: u64,
    outside_stocks: u64,
}

#[derive(Debug, Default)]
pub struct Shapes {
    pub sums: StateSet<Shape>,
    /// How many options Left has, then Left's options, then Right's.
    shapes: StateSet<Sum>,
    /// By shape.
    lengths: Vec<Length>,
    /// How many moves Left has in each stock, and how many Right has.
    stocks: FxHashMap<Shape, [BigUint; 2]>,
    /// Whether these shapes only ever meet impartial games.
    pub is_impartial: bool,
    /// If so, the nim heaps that have been met, by size and the other way round.
    nim: Vec<Sum>,
    nim_sizes: FxHashMap<Sum, usize>,
    star: Option<Shape>,
    pub limits: Limits,
}

impl Shapes {
    #[inline]
    pub fn parts(&self, sum: Sum) -> &[Shape] {
        self.sums.get(sum as usize)
    }

    #[inline]
    pub fn intern(&mut self, parts: &[Shape]) -> Fallible<Sum> {
        Ok(self.sums.insert(parts, &self.limits)?.0 as Sum)
    }

    /// One of the sums that `side` can move the shape to, by its place among them.
    #[inline]
    pub fn option(&mut self, shape: Shape, side: Side, place: usize) -> Fallible<Option<Sum>> {
        let words = self.shapes.get(shape as usize);
        if words[0] == STOCK {
            return if place == 0 { self.spent(shape, side) } else { Ok(None) };
        }
        let (left, right) = words[1..].split_at(words[0] as usize);
        Ok(if side == Side::Left { left } else { right }.get(place).copied())
    }

    pub fn longest_line(&self, sum: Sum) -> u64 {
        self.length(self.parts(sum)).in_all
    }

    fn length(&self, parts: &[Shape]) -> Length {
        parts.iter().map(|&shape| self.lengths[shape as usize]).fold(Length::default(), |total, part| Length {
            in_all: total.in_all.saturating_add(part.in_all),
            outside_stocks: total.outside_stocks.saturating_add(part.outside_stocks),
        })
    }

    /// The sum that holds just the game with these options, which are sorted.
    pub fn game(&mut self, left: &[Sum], right: &[Sum]) -> Fallible<Sum> {
        if left.is_empty() && right.is_empty() {
            return self.intern(&[]);
        }
        let words = [&[left.len() as u32], left, right].concat();
        let (shape, is_new) = self.shapes.insert(&words, &self.limits)?;
        if is_new {
            let options = left.iter().chain(right).map(|&option| self.length(self.parts(option)));
            self.lengths.push(options.fold(Length::default(), |most, option| Length {
                in_all: most.in_all.max(option.in_all.saturating_add(1)),
                outside_stocks: most.outside_stocks.max(option.outside_stocks.saturating_add(1)),
            }));
        }
        self.intern(&[shape as Shape])
    }

    /// The same for a game in which both sides have these options.
    pub fn impartial_game(&mut self, options: &[Sum]) -> Fallible<Sum> {
        let sizes: Option<Vec<usize>> = options.iter().map(|option| self.nim_sizes.get(option).copied()).collect();
        let is_nim_heap = |sizes: &Vec<usize>| self.is_impartial && sizes.iter().min().is_none_or(|least| *least <= 1);
        let Some(mut sizes) = sizes.filter(is_nim_heap) else { return self.game(options, options) };
        sizes.sort_unstable();
        let mex = sizes.iter().zip(0..).take_while(|(size, place)| **size == *place).count();
        // An even heap comes with the odd one after it, which any sum may turn it into.
        while self.nim.len() <= mex | 1 {
            let mut smaller = self.nim.clone();
            smaller.sort_unstable();
            let heap = match (self.star, self.nim.last()) {
                (Some(star), Some(&even)) if self.nim.len() % 2 == 1 => self.intern(&[star, self.parts(even)[0]])?,
                _ => self.game(&smaller, &smaller)?,
            };
            self.star = self.star.or(self.parts(heap).first().copied());
            self.nim_sizes.insert(heap, self.nim.len());
            self.nim.push(heap);
        }
        Ok(self.nim[mex])
    }

    pub fn integer(&mut self, integer: &BigInt) -> Fallible<Sum> {
        let mut counts = [BigUint::ZERO, BigUint::ZERO];
        counts[usize::from(integer.is_negative())] = integer.magnitude().clone();
        self.stock(counts)
    }

    /// The sum that holds just a stock of so many moves for each side.
    fn stock(&mut self, counts: [BigUint; 2]) -> Fallible<Sum> {
        if counts.iter().all(Zero::is_zero) {
            return self.intern(&[]);
        }
        let [left, right] = counts.each_ref().map(BigUint::to_u32_digits);
        let words = [&[STOCK, left.len() as u32], &left[..], &right].concat();
        let (shape, is_new) = self.shapes.insert(&words, &self.limits)?;
        if is_new {
            let in_all = (&counts[0] + &counts[1]).to_u64().unwrap_or(u64::MAX);
            self.lengths.push(Length { in_all, outside_stocks: 0 });
            self.stocks.insert(shape as Shape, counts);
        }
        self.intern(&[shape as Shape])
    }

    /// A stock after `side` has made one of its moves.
    #[cold]
    fn spent(&mut self, stock: Shape, side: Side) -> Fallible<Option<Sum>> {
        let mut counts = self.stocks[&stock].clone();
        let Some(rest) = counts[side as usize].checked_sub(&BigUint::one()) else { return Ok(None) };
        counts[side as usize] = rest;
        self.stock(counts).map(Some)
    }

    /// Puts the parts in order, joins their stocks, and cancels pairs of stars, which come first of all impartial shapes.
    #[inline]
    pub fn tidy(&mut self, parts: &mut Vec<Shape>, extent: Extent) -> Fallible<()> {
        if !self.stocks.is_empty() {
            self.join_stocks(parts, extent)?;
        }
        parts.sort_unstable();
        let stars = parts.iter().take_while(|shape| Some(**shape) == self.star).count();
        parts.drain(..stars & !1);
        Ok(())
    }

    fn join_stocks(&mut self, parts: &mut Vec<Shape>, extent: Extent) -> Fallible<()> {
        let mut counts = [BigUint::ZERO, BigUint::ZERO];
        for stock in parts.extract_if(.., |shape| self.shapes.get(*shape as usize)[0] == STOCK) {
            counts.iter_mut().zip(&self.stocks[&stock]).for_each(|(total, count)| *total += count);
        }
        // Once both stocks outlast the other parts by two, one more move for each side changes nothing: a player who
        // spends it can be answered in kind, and doing that twice offers no more than doing it once.
        let enough = BigUint::from(self.length(parts).outside_stocks) + 2u32;
        if extent == Extent::Whole
            && let Some(excess) = (&counts[0]).min(&counts[1]).checked_sub(&enough)
        {
            counts.iter_mut().for_each(|count| *count -= &excess);
        }
        let stock = self.stock(counts)?;
        parts.extend_from_slice(self.parts(stock));
        Ok(())
    }

    pub fn sum(&mut self, terms: impl Iterator<Item = Sum>, extent: Extent, parts: &mut Vec<Shape>) -> Fallible<Sum> {
        parts.clear();
        terms.for_each(|term| parts.extend_from_slice(self.parts(term)));
        self.tidy(parts, extent)?;
        self.intern(parts)
    }

    /// The distinct options, each negated if asked.
    pub fn options(&mut self, options: Sums, negate: bool, table: &Table<[Sum; 2]>) -> Fallible<Vec<Sum>> {
        let (mut sums, mut parts) = (Vec::new(), Vec::new());
        let signed = |term: &Term| table.of(term.node())[usize::from(term.is_negated() != negate)];
        for option in options.iter() {
            sums.push(self.sum(option.iter().map(signed), Extent::Part, &mut parts)?);
        }
        sums.sort_unstable();
        sums.dedup();
        Ok(sums)
    }
}

/// Whether a sum is all that is being played, or may stand beside other games.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole,
    Part,
}
