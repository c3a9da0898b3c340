//! Cells, and finite sets of them.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::tile::{Affine, Obstacle, Stuck, Tile};

/// A point of the board, or a step between two.
pub type Cell = SmallVec<[i64; 4]>;

/// `cell + times * step`.
pub fn moved(cell: &[i64], step: &[i64], times: i64) -> Result<Cell, Obstacle> {
    let coordinates = cell.iter().zip(step).map(|(from, by)| by.checked_mul(times)?.checked_add(*from));
    coordinates.collect::<Option<Cell>>().ok_or(Obstacle::TooFar)
}

/// The cells one step away along each axis.
pub fn neighbours(cell: &Cell) -> impl Iterator<Item = Cell> {
    (0..cell.len()).flat_map(|axis| [(axis, -1), (axis, 1)]).map(|(axis, step)| {
        let mut neighbour = cell.clone();
        neighbour[axis] = cell[axis].saturating_add(step);
        neighbour
    })
}

/// The first `most` cells, in ascending order, whose coordinates lie in these ranges.
pub fn grid(ranges: impl Iterator<Item = RangeInclusive<i64>>, most: usize) -> Vec<Cell> {
    ranges.fold(vec![Cell::new()], |cells, range| {
        let longer = |cell: Cell| range.clone().map(move |last| cell.iter().copied().chain([last]).collect());
        cells.into_iter().flat_map(longer).take(most).collect()
    })
}

/// A cell as it is written in a program: an Int on a line, and otherwise a tuple.
pub fn cell_text(cell: &[i64]) -> String {
    match cell {
        [only] => only.to_string(),
        _ => format!("({})", cell.iter().map(i64::to_string).collect::<Vec<_>>().join(", ")),
    }
}

/// Distinct cells in ascending order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CellSet(Vec<Cell>);

impl CellSet {
    pub fn place(&self, cell: &[i64]) -> Option<usize> {
        self.0.binary_search_by(|member| member[..].cmp(cell)).ok()
    }

    pub fn has(&self, cell: &[i64]) -> bool {
        self.place(cell).is_some()
    }

    /// The place of the cell that has these coordinates all over the tile, or `None` if none of them is a member.
    pub(super) fn place_on(&self, tile: &Tile, coordinates: &[Affine]) -> Result<Option<usize>, Stuck> {
        let (mut first, mut end) = (0, self.0.len());
        for (axis, coordinate) in coordinates.iter().enumerate() {
            let (least, greatest) = tile.range(coordinate);
            let remaining = &self.0[first..end];
            end = first + remaining.partition_point(|cell| i128::from(cell[axis]) <= greatest);
            first += remaining.partition_point(|cell| i128::from(cell[axis]) < least);
            if first == end {
                return Ok(None);
            }
            if least < greatest {
                let middle = i128::from(self.0[first.midpoint(end)][axis]).max(least + 1);
                let middle = i64::try_from(-middle).map_err(|_| Obstacle::TooFar)?;
                return Err(tile.split_at_zero(&coordinate.plus(&tile.constant(middle), 1)?));
            }
        }
        Ok((first < end).then_some(first))
    }
}

impl std::ops::Deref for CellSet {
    type Target = [Cell];

    fn deref(&self) -> &[Cell] {
        &self.0
    }
}

impl FromIterator<Cell> for CellSet {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> CellSet {
        let mut cells: Vec<Cell> = cells.into_iter().collect();
        cells.sort_unstable();
        cells.dedup();
        CellSet(cells)
    }
}
