//! King and rook against king by retrograde analysis, as a specialist writes it: an array with a place for every
//! placement, bitboards for moves, and moves that are taken back instead of stored.

const PLACEMENTS: usize = 1 << 18;
const UNREACHED: u8 = u8::MAX;

#[derive(Clone, Copy)]
struct Placement {
    king: usize,
    rook: usize,
    prey: usize,
}

impl Placement {
    fn index(self) -> usize {
        self.king << 12 | self.rook << 6 | self.prey
    }
}

fn squares(mut board: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let square = (board != 0).then(|| board.trailing_zeros() as usize)?;
        board &= board - 1;
        Some(square)
    })
}

/// The squares that a rook reaches on a board with one other piece.
fn slides(from: usize, block: usize) -> u64 {
    let ray = |(down, right): (i32, i32)| {
        let places = (1..8).map(move |steps| (from as i32 / 8 + steps * down, from as i32 % 8 + steps * right));
        let inside = places.take_while(|(row, column)| (0..8).contains(row) && (0..8).contains(column));
        inside.map(|(row, column)| (8 * row + column) as usize).take_while(move |&square| square != block)
    };
    [(0, 1), (0, -1), (1, 0), (-1, 0)].into_iter().flat_map(ray).map(|square| 1 << square).sum()
}

/// The states that play can reach, how many of them the rook wins, and the longest win.
pub fn solve() -> (usize, usize, u32) {
    let is_step =
        |from: usize, to: usize| from != to && (from / 8).abs_diff(to / 8) <= 1 && (from % 8).abs_diff(to % 8) <= 1;
    let steps: [u64; 64] = std::array::from_fn(|from| (0..64).filter(|&to| is_step(from, to)).map(|to| 1 << to).sum());
    let slides: Vec<u64> = (0..64 * 64).map(|pair| slides(pair / 64, pair % 64)).collect();

    // For the rook's side to move, whether that is reached and not yet won. For the other, the moves not yet lost.
    let mut is_open = vec![false; PLACEMENTS];
    let mut escapes = vec![UNREACHED; PLACEMENTS];
    let start = Placement { king: 0, rook: 9, prey: 18 };
    is_open[start.index()] = true;
    let (mut pending, mut lost, mut states) = (vec![start], Vec::new(), 1);
    while let Some(before @ Placement { king, rook, prey }) = pending.pop() {
        let kings = squares(steps[king] & !steps[prey] & !(1 << rook)).map(|king| Placement { king, ..before });
        for after in kings.chain(squares(slides[rook * 64 + king]).map(|rook| Placement { rook, ..before })) {
            if escapes[after.index()] != UNREACHED {
                continue;
            }
            let attacked = slides[after.rook * 64 + after.king];
            let flights = steps[prey] & !steps[after.king] & !attacked;
            escapes[after.index()] = flights.count_ones() as u8;
            states += 1;
            lost.extend((flights == 0 && attacked >> prey & 1 == 1).then_some(after));
            for next in squares(flights).map(|prey| Placement { prey, ..after }) {
                if !std::mem::replace(&mut is_open[next.index()], true) {
                    states += 1;
                    pending.extend((next.prey != next.rook).then_some(next));
                }
            }
        }
    }

    let (mut wins, mut longest) = (lost.len(), 0);
    while !lost.is_empty() {
        let mut won = Vec::new();
        for after @ Placement { king, rook, prey } in lost.drain(..) {
            let kings = squares(steps[king]).map(|king| Placement { king, ..after });
            let rooks = squares(slides[rook * 64 + king] & !(1 << prey)).map(|rook| Placement { rook, ..after });
            won.extend(kings.chain(rooks).filter(|before| std::mem::take(&mut is_open[before.index()])));
        }
        for &after in &won {
            for before in squares(steps[after.prey]).map(|prey| Placement { prey, ..after }) {
                let left = &mut escapes[before.index()];
                if *left != UNREACHED {
                    *left -= 1;
                    lost.extend((*left == 0).then_some(before));
                }
            }
        }
        wins += won.len() + lost.len();
        longest += u32::from(!won.is_empty()) + u32::from(!lost.is_empty());
    }
    (states, wins, longest)
}
