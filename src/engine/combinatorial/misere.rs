//! Misère play, in which whoever cannot move wins.
//!
//! Values do not add here, so the whole sum is searched. To keep that small, each part is first replaced by its *shape*:
//! its game tree with repeated options and dead parts removed, interned so that equal trees are one. The search is then
//! depth-first over sorted lists of shapes, with a table, and stops at the first winning move.
//!
//! Among impartial games, three laws of nim still hold and make shapes smaller: `*1 + *1 = 0`, `*2k + *1 = *(2k + 1)`,
//! and the mex rule for a game whose options are nim heaps, one of them `0` or `*1`.

use rustc_hash::FxHashMap;

use super::graph::{Graph, Node, Side, Sums, Term};
use super::interner::Interner;
use super::walk::{Table, Valuation};
use crate::diagnostic::Fallible;
use crate::limits::Limits;

type Shape = u32;
/// A sorted list of shapes, by its number in [`Shapes::sums`].
type Sum = u32;

#[derive(Debug, Default)]
struct Shapes {
    sums: Interner<Shape>,
    /// How many options Left has, then Left's options, then Right's.
    shapes: Interner<Sum>,
    /// Whether these shapes only ever meet impartial games.
    is_impartial: bool,
    /// If so, the nim heaps that have been met, by size and the other way round.
    nim: Vec<Sum>,
    nim_sizes: FxHashMap<Sum, usize>,
    star: Option<Shape>,
}

impl Shapes {
    fn options(&self, shape: Shape, side: Side) -> &[Sum] {
        let words = self.shapes.get(shape);
        let (left, right) = words[1..].split_at(words[0] as usize);
        if side == Side::Left { left } else { right }
    }

    /// The sum that holds just the game with these options.
    fn game(&mut self, left: &[Sum], right: &[Sum]) -> Fallible<Sum> {
        if left.is_empty() && right.is_empty() {
            return self.sums.intern(&[]);
        }
        let shape = self.shapes.intern(&[&[left.len() as u32], left, right].concat())?;
        self.sums.intern(&[shape])
    }

    fn impartial_game(&mut self, options: &[Sum]) -> Fallible<Sum> {
        let sizes: Option<Vec<usize>> = options.iter().map(|option| self.nim_sizes.get(option).copied()).collect();
        let Some(mut sizes) = sizes.filter(|sizes| sizes.iter().min().is_none_or(|least| *least <= 1)) else {
            return self.game(options, options);
        };
        sizes.sort_unstable();
        let mex = sizes.iter().zip(0..).take_while(|(size, place)| **size == *place).count();
        // An even heap comes with the odd one after it, which any sum may turn it into.
        while self.nim.len() <= mex | 1 {
            let mut smaller = self.nim.clone();
            smaller.sort_unstable();
            let heap = match (self.star, self.nim.last()) {
                (Some(star), Some(&even)) if self.nim.len() % 2 == 1 => {
                    self.sums.intern(&[star, self.sums.get(even)[0]])?
                }
                _ => self.game(&smaller, &smaller)?,
            };
            self.star = self.star.or(self.sums.get(heap).first().copied());
            self.nim_sizes.insert(heap, self.nim.len());
            self.nim.push(heap);
        }
        Ok(self.nim[mex])
    }

    /// Puts the parts in order, and cancels pairs of stars. Star is the first of all impartial shapes.
    fn tidy(&self, parts: &mut Vec<Shape>) {
        parts.sort_unstable();
        let stars = parts.iter().take_while(|shape| Some(**shape) == self.star).count();
        parts.drain(..stars & !1);
    }

    fn sum(&mut self, terms: impl Iterator<Item = Sum>, parts: &mut Vec<Shape>) -> Fallible<Sum> {
        parts.clear();
        terms.for_each(|term| parts.extend_from_slice(self.sums.get(term)));
        self.tidy(parts);
        self.sums.intern(parts)
    }

    /// The distinct options, each negated if asked.
    fn sums(&mut self, options: Sums, negate: bool, table: &Table<[Sum; 2]>) -> Fallible<Vec<Sum>> {
        let (mut sums, mut parts) = (Vec::new(), Vec::new());
        for option in options.iter() {
            let terms = option.iter().map(|term| table.of(term.node())[usize::from(term.is_negated() != negate)]);
            sums.push(self.sum(terms, &mut parts)?);
        }
        sums.sort_unstable();
        sums.dedup();
        Ok(sums)
    }

    /// Writes the sum after the frame's current move, skipping parts that have run out of moves or repeat the one before.
    /// It gives false when no move is left.
    fn next_option(&self, frame: &mut Frame, after: &mut Vec<Shape>) -> bool {
        let parts = self.sums.get(frame.sum);
        while let Some(&shape) = parts.get(frame.part) {
            let repeated = frame.part > 0 && parts[frame.part - 1] == shape;
            if let Some(&option) = self.options(shape, frame.mover).get(frame.option).filter(|_| !repeated) {
                after.clear();
                after.extend_from_slice(parts);
                after.remove(frame.part);
                after.extend_from_slice(self.sums.get(option));
                self.tidy(after);
                return true;
            }
            (frame.part, frame.option) = (frame.part + 1, 0);
        }
        false
    }
}

impl<G: Graph> Valuation<G> for Shapes {
    /// The node and its negative.
    type Value = [Sum; 2];

    fn known(&mut self, _: &mut G, _: Node) -> Fallible<Option<[Sum; 2]>> {
        Ok(None)
    }

    fn combine(&mut self, left: Sums, right: Option<Sums>, table: &Table<[Sum; 2]>) -> Fallible<[Sum; 2]> {
        let lefts = self.sums(left, false, table)?;
        let Some(right) = right else {
            return Ok([if self.is_impartial { self.impartial_game(&lefts)? } else { self.game(&lefts, &lefts)? }; 2]);
        };
        let rights = self.sums(right, false, table)?;
        let negated = (self.sums(right, true, table)?, self.sums(left, true, table)?);
        Ok([self.game(&lefts, &rights)?, self.game(&negated.0, &negated.1)?])
    }
}

/// What misère search has found in one graph.
#[derive(Debug, Default)]
pub struct Misere {
    /// For sums with a partizan part, and for those without.
    searches: [Search; 2],
}

impl Misere {
    /// True when `mover` wins the sum of `terms` by moving first.
    pub fn wins(&mut self, graph: &mut impl Graph, terms: &[Term], mover: Side, limits: &Limits) -> Fallible<bool> {
        let is_impartial = terms.iter().all(|term| graph.is_impartial(term.node()));
        let search = &mut self.searches[usize::from(is_impartial)];
        search.shapes.is_impartial = is_impartial;
        let mut sums = Vec::new();
        for term in terms {
            sums.push(
                search.table.solve(graph, &mut search.shapes, term.node(), limits)?[usize::from(term.is_negated())],
            );
        }
        let root = search.shapes.sum(sums.into_iter(), &mut Vec::new())?;
        search.wins(root, mover, limits)
    }
}

#[derive(Debug, Default)]
struct Search {
    table: Table<[Sum; 2]>,
    shapes: Shapes,
    /// For each sum, whether Left and whether Right wins by moving first.
    wins: Vec<[Option<bool>; 2]>,
}

/// A sum on the line of play, and the next move to try in it.
#[derive(Clone, Copy)]
struct Frame {
    sum: Sum,
    mover: Side,
    part: usize,
    option: usize,
}

impl Search {
    fn wins(&mut self, root: Sum, mover: Side, limits: &Limits) -> Fallible<bool> {
        let (mut line, mut after) = (vec![Frame { sum: root, mover, part: 0, option: 0 }], Vec::new());
        while let Some(frame) = line.last_mut() {
            let met = self.shapes.sums.count();
            limits.check().map_err(|fault| fault.note(format!("misère search had met {met} positions")))?;
            limits.progress(|| (format!("misère search: {met} positions"), None));
            if self.known(frame.sum, frame.mover).is_some() {
                line.pop();
                continue;
            }
            if !self.shapes.next_option(frame, &mut after) {
                let has_moves = |&shape: &Shape| !self.shapes.options(shape, frame.mover).is_empty();
                self.record(frame, !self.shapes.sums.get(frame.sum).iter().any(has_moves));
                continue;
            }
            let reply = Frame { sum: self.shapes.sums.intern(&after)?, mover: frame.mover.other(), part: 0, option: 0 };
            match self.known(reply.sum, reply.mover) {
                Some(true) => frame.option += 1,
                Some(false) => self.record(frame, true),
                None if self.has_known_win(reply, &mut after) => self.record(&reply, true),
                None => line.push(reply),
            }
        }
        Ok(self.known(root, mover) == Some(true))
    }

    /// Whether the table already shows a winning move, which saves searching the moves before it.
    fn has_known_win(&self, mut frame: Frame, after: &mut Vec<Shape>) -> bool {
        while self.shapes.next_option(&mut frame, after) {
            if self.shapes.sums.find(after).is_some_and(|sum| self.known(sum, frame.mover.other()) == Some(false)) {
                return true;
            }
            frame.option += 1;
        }
        false
    }

    fn known(&self, sum: Sum, mover: Side) -> Option<bool> {
        self.wins.get(sum as usize)?[mover as usize]
    }

    fn record(&mut self, frame: &Frame, wins: bool) {
        self.wins.resize(self.shapes.sums.count(), [None; 2]);
        self.wins[frame.sum as usize][frame.mover as usize] = Some(wins);
        if self.shapes.is_impartial {
            self.wins[frame.sum as usize] = [Some(wins); 2];
        }
    }
}
