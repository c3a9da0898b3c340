//! Misère play, in which whoever cannot move wins.
//!
//! Values do not add here, so the whole sum is searched. To keep that small, each part is first replaced by its *shape*:
//! its game tree with repeated options and dead parts removed, interned so that equal trees are one. The search is then
//! depth-first over sorted lists of shapes, with a table, and stops at the first winning move.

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
    impartial: Vec<bool>,
}

impl Shapes {
    fn options(&self, shape: Shape, side: Side) -> &[Sum] {
        let words = self.shapes.get(shape);
        let (left, right) = words[1..].split_at(words[0] as usize);
        if side == Side::Left { left } else { right }
    }

    fn shape(&mut self, left: &[Sum], right: &[Sum]) -> Fallible<Shape> {
        let shape = self.shapes.intern(&[&[left.len() as u32], left, right].concat())?;
        if shape as usize == self.impartial.len() {
            self.impartial.push(left == right && left.iter().all(|&sum| self.is_impartial(sum)));
        }
        Ok(shape)
    }

    fn is_impartial(&self, sum: Sum) -> bool {
        self.sums.get(sum).iter().all(|&shape| self.impartial[shape as usize])
    }

    fn sum(&mut self, parts: &mut Vec<Shape>) -> Fallible<Sum> {
        parts.retain(|&shape| self.shapes.get(shape).len() > 1);
        parts.sort_unstable();
        self.sums.intern(parts)
    }

    /// The distinct options, each negated if asked.
    fn sums(&mut self, options: Sums, negate: bool, table: &Table<[Shape; 2]>) -> Fallible<Vec<Sum>> {
        let (mut sums, mut parts) = (Vec::new(), Vec::new());
        for option in options.iter() {
            parts.clear();
            parts.extend(option.iter().map(|term| table.of(term.node())[usize::from(term.is_negated() != negate)]));
            sums.push(self.sum(&mut parts)?);
        }
        sums.sort_unstable();
        sums.dedup();
        Ok(sums)
    }
}

impl<G: Graph> Valuation<G> for Shapes {
    /// The node's shape and its negative's.
    type Value = [Shape; 2];

    fn known(&mut self, _: &mut G, _: Node) -> Fallible<Option<[Shape; 2]>> {
        Ok(None)
    }

    fn combine(&mut self, left: Sums, right: Option<Sums>, table: &Table<[Shape; 2]>) -> Fallible<[Shape; 2]> {
        let lefts = self.sums(left, false, table)?;
        let Some(right) = right else { return Ok([self.shape(&lefts, &lefts)?; 2]) };
        let rights = self.sums(right, false, table)?;
        let negated = (self.sums(right, true, table)?, self.sums(left, true, table)?);
        Ok([self.shape(&lefts, &rights)?, self.shape(&negated.0, &negated.1)?])
    }
}

/// What misère search has found in one graph.
#[derive(Debug, Default)]
pub struct Misere {
    table: Table<[Shape; 2]>,
    shapes: Shapes,
    /// For each sum, whether Left and whether Right wins by moving first.
    wins: Vec<[Option<bool>; 2]>,
}

/// A sum on the line of play, and the next move to try in it.
struct Frame {
    sum: Sum,
    mover: Side,
    part: usize,
    option: usize,
}

impl Misere {
    /// True when `mover` wins the sum of `terms` by moving first.
    pub fn wins(&mut self, graph: &mut impl Graph, terms: &[Term], mover: Side, limits: &Limits) -> Fallible<bool> {
        let mut parts = Vec::new();
        for term in terms {
            parts.push(self.table.solve(graph, &mut self.shapes, term.node(), limits)?[usize::from(term.is_negated())]);
        }
        let root = self.shapes.sum(&mut parts)?;
        let mut line = vec![Frame { sum: root, mover, part: 0, option: 0 }];
        while let Some(frame) = line.last_mut() {
            let met = self.shapes.sums.count();
            limits.check().map_err(|fault| fault.note(format!("misère search had met {met} positions")))?;
            limits.progress(|| (format!("misère search: {met} positions"), None));
            if self.known(frame.sum, frame.mover).is_some() {
                line.pop();
                continue;
            }
            let Some(option) = self.next_option(frame, &mut parts)? else {
                let has_moves = |&shape: &Shape| !self.shapes.options(shape, frame.mover).is_empty();
                self.record(frame, !self.shapes.sums.get(frame.sum).iter().any(has_moves));
                continue;
            };
            let mover = frame.mover.other();
            match self.known(option, mover) {
                Some(true) => frame.option += 1,
                Some(false) => self.record(frame, true),
                None => line.push(Frame { sum: option, mover, part: 0, option: 0 }),
            }
        }
        Ok(self.known(root, mover) == Some(true))
    }

    /// The sum after the frame's current move, skipping parts that have run out of moves or repeat the one before.
    fn next_option(&mut self, frame: &mut Frame, scratch: &mut Vec<Shape>) -> Fallible<Option<Sum>> {
        let parts = self.shapes.sums.get(frame.sum);
        while let Some(&shape) = parts.get(frame.part) {
            let repeated = frame.part > 0 && parts[frame.part - 1] == shape;
            if let Some(&option) = self.shapes.options(shape, frame.mover).get(frame.option).filter(|_| !repeated) {
                scratch.clear();
                scratch.extend_from_slice(parts);
                scratch.swap_remove(frame.part);
                scratch.extend_from_slice(self.shapes.sums.get(option));
                return self.shapes.sum(scratch).map(Some);
            }
            (frame.part, frame.option) = (frame.part + 1, 0);
        }
        Ok(None)
    }

    fn known(&self, sum: Sum, mover: Side) -> Option<bool> {
        self.wins.get(sum as usize)?[mover as usize]
    }

    fn record(&mut self, frame: &Frame, wins: bool) {
        self.wins.resize(self.shapes.sums.count(), [None; 2]);
        self.wins[frame.sum as usize][frame.mover as usize] = Some(wins);
        if self.shapes.is_impartial(frame.sum) {
            self.wins[frame.sum as usize] = [Some(wins); 2];
        }
    }
}
