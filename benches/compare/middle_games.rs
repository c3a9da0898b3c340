//! Middle-game positions of Connect Four on 7 by 6, from seeded random play in which nobody hands over a win in one.

const WIDTH: u32 = 7;
const HEIGHT: u32 = 6;
/// A column has a spare bit above it.
const STRIDE: u32 = HEIGHT + 1;

/// The stones of the player to move, and all the stones, as `examples/connect4_tuned.game` holds them.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub mine: u64,
    pub taken: u64,
}

impl Position {
    fn children(self) -> impl Iterator<Item = Position> {
        let is_open = move |column: &u32| self.taken >> (column * STRIDE + HEIGHT - 1) & 1 == 0;
        (0..WIDTH).filter(is_open).map(move |column| Position {
            mine: self.mine ^ self.taken,
            taken: self.taken | (self.taken + (1 << (column * STRIDE))),
        })
    }

    /// Whether the player who has just moved has a four.
    fn is_won(self) -> bool {
        let stones = self.mine ^ self.taken;
        [1, HEIGHT, STRIDE, STRIDE + 1].iter().any(|step| (0..4).fold(!0, |four, k| four & stones >> (k * step)) != 0)
    }
}

/// The first `count` plays that last for `stones` moves. With an even number, the first player is to move.
pub fn positions(count: usize, stones: usize) -> Vec<Position> {
    let mut seed = 1u64;
    let mut step = |position: Position, _| {
        let safe: Vec<Position> = position.children().filter(|child| !child.children().any(Position::is_won)).collect();
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        safe.get((seed >> 33) as usize % safe.len().max(1)).copied()
    };
    std::iter::repeat_with(|| (0..stones).try_fold(Position::default(), &mut step)).flatten().take(count).collect()
}
