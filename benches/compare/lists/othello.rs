//! Plain minimax on Othello, on an array and on bitboards. Each gives the value for Black and the number of nodes.

use std::hint::black_box;

const WIN: i32 = 100;

/// A position, seen by the player to move.
trait Board: Copy {
    /// Calls `visit` with the position after each placement.
    fn placements(&self, visit: impl FnMut(Self));
    fn passed(&self) -> Self;
    fn lead(&self) -> i32;
}

fn negamax(board: impl Board, passes: u32, depth: u32, nodes: &mut u64) -> i32 {
    *nodes += 1;
    if passes == 2 {
        return WIN * board.lead().signum();
    }
    if depth == 0 {
        return board.lead();
    }
    let mut best = None;
    board.placements(|next| best = best.max(Some(-negamax(next, 0, depth - 1, nodes))));
    best.unwrap_or_else(|| -negamax(board.passed(), passes + 1, depth - 1, nodes))
}

fn search(start: impl Board, depth: u32) -> String {
    let mut nodes = 0;
    let value = negamax(black_box(start), 0, depth, &mut nodes);
    format!("({value}, {nodes})")
}

pub fn on_array(depth: u32) -> String {
    let mut cells = [0; 100];
    (cells[45], cells[54], cells[44], cells[55]) = (1, 1, -1, -1);
    search(Array { cells, mover: 1 }, depth)
}

pub fn on_bitboards(depth: u32) -> String {
    search(Bitboards { ours: 1 << 28 | 1 << 35, theirs: 1 << 27 | 1 << 36 }, depth)
}

/// The board with an empty border, so that a line of discs ends without a test for the edge.
#[derive(Clone, Copy)]
struct Array {
    cells: [i8; 100],
    mover: i8,
}

impl Array {
    /// How many discs a placement captures in one direction.
    fn captured(&self, square: usize, step: isize) -> isize {
        let at = |distance: isize| self.cells[square.wrapping_add_signed(distance * step)];
        let mut distance = 1;
        while at(distance) == -self.mover {
            distance += 1;
        }
        if distance > 1 && at(distance) == self.mover { distance - 1 } else { 0 }
    }
}

impl Board for Array {
    fn placements(&self, mut visit: impl FnMut(Array)) {
        for row in 1..9 {
            for square in (10 * row + 1..10 * row + 9).filter(|&square| self.cells[square] == 0) {
                let mut next = None;
                for step in [-11, -10, -9, -1, 1, 9, 10, 11] {
                    for distance in 1..self.captured(square, step) + 1 {
                        next.get_or_insert_with(|| self.passed()).cells[square.wrapping_add_signed(distance * step)] =
                            self.mover;
                    }
                }
                if let Some(mut next) = next {
                    next.cells[square] = self.mover;
                    visit(next);
                }
            }
        }
    }

    fn passed(&self) -> Array {
        Array { mover: -self.mover, ..*self }
    }

    fn lead(&self) -> i32 {
        i32::from(self.mover * self.cells.iter().sum::<i8>())
    }
}

#[derive(Clone, Copy)]
struct Bitboards {
    ours: u64,
    theirs: u64,
}

/// Each direction's rotation, and the squares that a captured disc can stand on in that direction.
const DIRECTIONS: [(u32, u64); 8] = {
    let (rows, columns) = (0x00ff_ffff_ffff_ff00, 0x7e7e_7e7e_7e7e_7e7e);
    let inner = rows & columns;
    [(1, columns), (63, columns), (8, rows), (56, rows), (7, inner), (57, inner), (9, inner), (55, inner)]
};

impl Bitboards {
    /// The opponent's discs that run on from any of `starts`.
    fn run(&self, starts: u64, (turn, inside): (u32, u64)) -> u64 {
        (0..6).fold(0, |run, _| run | (starts | run).rotate_left(turn) & self.theirs & inside)
    }
}

impl Board for Bitboards {
    fn placements(&self, mut visit: impl FnMut(Bitboards)) {
        let ends = DIRECTIONS.iter().fold(0, |ends, &way| ends | self.run(self.ours, way).rotate_left(way.0));
        let mut squares = ends & !(self.ours | self.theirs);
        while squares != 0 {
            let disc = 1 << squares.trailing_zeros();
            squares ^= disc;
            let flips = DIRECTIONS.iter().fold(0, |flips, &way| {
                let run = self.run(disc, way);
                if run.rotate_left(way.0) & self.ours == 0 { flips } else { flips | run }
            });
            visit(Bitboards { ours: self.theirs ^ flips, theirs: self.ours | flips | disc });
        }
    }

    fn passed(&self) -> Bitboards {
        Bitboards { ours: self.theirs, theirs: self.ours }
    }

    fn lead(&self) -> i32 {
        self.ours.count_ones() as i32 - self.theirs.count_ones() as i32
    }
}
