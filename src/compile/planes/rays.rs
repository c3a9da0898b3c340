//! A count of the cells that pieces can slide to, as Kogge-Stone fills.
//!
//! Such a count has a term for each piece, direction and distance, and shifts would take each distance in turn. But a
//! piece blocks the rays of the others, so no cell is seen twice from one direction, and all that are seen can be found
//! by doubling:
//!
//! ```text
//! seen = pieces;   seen |= open & seen << 1;   open &= open << 1;   seen |= open & seen << 2;   ...
//! ```
//!
//! Here `open` has the free cells that some ray enters, which is how edges are found. The terms must be exactly those
//! of the rays that run through such cells, or they are left to the other shifts.

use std::collections::{BTreeMap, BTreeSet};

use super::formula::{Bit, Formulas};
use super::shifts::Shifts;
use super::words::Word;

/// Shorter rays are as quick without doubling.
const SHORTEST_FILLED_RAY: i64 = 4;

/// What is asked of a cell: for each of some grids, the values that it may have there.
type Test = Vec<(usize, u8)>;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Direction {
    piece: Test,
    free: Test,
    step: i64,
}

/// Says that there is a piece on a cell, and that the next `length` cells are free.
struct Slide {
    bit: Bit,
    from: i64,
    length: i64,
}

/// The ways to read a formula as a slide. One of two cells has a way from each end.
fn as_slides(formulas: &Formulas, bit: Bit) -> Option<Vec<(Direction, Slide)>> {
    let parts = formulas.conjuncts(bit).into_iter().map(|part| formulas.as_atom(part));
    let mut atoms = parts.collect::<Option<Vec<_>>>()?;
    atoms.sort_unstable_by_key(|atom| (atom.cell, atom.grid));
    let cells = atoms.chunk_by(|one, next| one.cell == next.cell);
    let mut cells: Vec<(i64, Test)> = cells
        .map(|atoms| (atoms[0].cell as i64, atoms.iter().map(|atom| (atom.grid, atom.values)).collect()))
        .collect();
    let mut slides = Vec::new();
    for _ in 0..2 {
        cells.reverse();
        let [(from, piece), (next, free), ..] = &cells[..] else { return None };
        let step = next - from;
        let is_ray =
            cells[1..].iter().zip(1..).all(|((cell, test), steps)| *cell == from + steps * step && test == free);
        let blocks = piece.iter().any(|ours| free.iter().any(|theirs| ours.0 == theirs.0 && ours.1 & theirs.1 == 0));
        if is_ray && blocks {
            let direction = Direction { piece: piece.clone(), free: free.clone(), step };
            slides.push((direction, Slide { bit, from: *from, length: cells.len() as i64 - 1 }));
        }
    }
    Some(slides)
}

impl Shifts {
    /// Takes out the formulas that are slides, and gives words that have as many bits set as there are slides that hold.
    pub fn take_slides(&mut self, formulas: &Formulas, bits: &mut Vec<Bit>) -> Vec<Word> {
        let is_long = |bit: &Bit| !bit.is_negated() && formulas.parts(*bit).len() as i64 > SHORTEST_FILLED_RAY;
        if !bits.iter().any(is_long) {
            return Vec::new();
        }
        let mut directions = BTreeMap::<Direction, Vec<Slide>>::new();
        for (direction, slide) in bits.iter().filter_map(|bit| as_slides(formulas, *bit)).flatten() {
            directions.entry(direction).or_default().push(slide);
        }
        let (mut taken, mut words) = (BTreeSet::new(), Vec::new());
        for (direction, slides) in &directions {
            if slides.iter().all(|slide| !taken.contains(&slide.bit))
                && let Some(seen) = self.seen(formulas, direction, slides)
            {
                taken.extend(slides.iter().map(|slide| slide.bit));
                words.extend(seen);
            }
        }
        bits.retain(|bit| !taken.contains(bit));
        words
    }

    /// The plane of the cells at which these slides end, if they are all that their pieces have in one direction.
    fn seen(&mut self, formulas: &Formulas, direction: &Direction, slides: &[Slide]) -> Option<Vec<Word>> {
        let (step, longest) = (direction.step, slides.iter().map(|slide| slide.length).max()?);
        (longest >= SHORTEST_FILLED_RAY).then_some(())?;
        let starts: BTreeSet<i64> = slides.iter().map(|slide| slide.from).collect();
        let entered: BTreeSet<i64> = slides.iter().map(|slide| slide.from + slide.length * step).collect();
        let is_entered = |&(from, length): &(i64, i64)| entered.contains(&(from + length * step));
        let ray = |from: i64| (1..).map(move |length| (from, length)).take_while(is_entered);
        let mut found: Vec<(i64, i64)> = slides.iter().map(|slide| (slide.from, slide.length)).collect();
        found.sort_unstable();
        starts.iter().flat_map(|from| ray(*from)).eq(found).then_some(())?;

        let count = *starts.last()?.max(entered.last()?) as usize / 64 + 1;
        let free = self.passing(formulas, &direction.free, &entered, count);
        let (mut seen, mut open) = (self.passing(formulas, &direction.piece, &starts, count), free.clone());
        for distance in (0..=longest.ilog2()).map(|round| step << round) {
            let further = self.moved_within(&seen, distance, &open);
            seen = seen.into_iter().zip(further).map(|(near, far)| self.words.or(near, far)).collect();
            open = self.moved_within(&open, distance, &open);
        }
        Some(seen.into_iter().zip(free).map(|(seen, free)| self.words.and(seen, free)).collect())
    }

    /// The first words of the plane of those of some cells that pass a test.
    fn passing(&mut self, formulas: &Formulas, test: &Test, cells: &BTreeSet<i64>, count: usize) -> Vec<Word> {
        let mut masks = vec![0; count];
        cells.iter().for_each(|cell| masks[*cell as usize / 64] |= 1 << (cell % 64));
        let mut plane = vec![self.words.constant(u64::MAX); count];
        for &(grid, values) in test {
            for (word, holding) in plane.iter_mut().zip(self.holding(formulas, grid, values)) {
                *word = self.words.and(*word, holding);
            }
        }
        plane.into_iter().zip(masks).map(|(word, mask)| self.words.masked(word, mask)).collect()
    }

    /// The cells of `within` that are so far after one of `plane`.
    fn moved_within(&mut self, plane: &[Word], distance: i64, within: &[Word]) -> Vec<Word> {
        let word_at = |(within, place): (&Word, i64)| {
            let moved = self.words.window(plane, 64 * place - distance, u64::MAX);
            self.words.and(*within, moved)
        };
        within.iter().zip(0..).map(word_at).collect()
    }
}
