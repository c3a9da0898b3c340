//! Every position of the 2 by 2 by 2 cube, counted by its distance from home.

use std::collections::HashSet;

use crate::case::Case;
use crate::contender::Contender;

const STATES: u64 = 3_674_160;
const BYTES_PER_STATE: u64 = 32;
const PLACES: [[usize; 8]; 3] = [[3, 0, 1, 2, 4, 5, 6, 7], [4, 1, 2, 0, 7, 5, 6, 3], [1, 5, 2, 3, 0, 4, 6, 7]];
const TWISTS: [[u8; 8]; 3] = [[0, 0, 0, 0, 0, 0, 0, 0], [2, 0, 0, 1, 1, 0, 0, 2], [1, 2, 0, 0, 2, 1, 0, 0]];

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("census by depth", Contender::eval("census(cube).depths", "cube.game"))
            .against("hand-written Rust with a hash set", Contender::rust(|| format!("{:?}", depths())))
            .at_most(3.0)
            .memory_under((STATES * BYTES_PER_STATE) >> 20)
            .expect("[1, 9, 54, 321, 1847, 9992, 50136, 227536, 870072, 1887748, 623800, 2644]"),
    ]
}

/// A byte a corner: its twist above the three bits that say which it is.
fn quarter_turn(cube: [u8; 8], face: usize) -> [u8; 8] {
    std::array::from_fn(|place| {
        let corner = cube[PLACES[face][place]] + 8 * TWISTS[face][place];
        if corner >= 24 { corner - 24 } else { corner }
    })
}

fn depths() -> Vec<usize> {
    let mut level = vec![[0, 1, 2, 3, 4, 5, 6, 7]];
    let mut seen: HashSet<u64, rustc_hash::FxBuildHasher> = [u64::from_le_bytes(level[0])].into_iter().collect();
    let mut depths = Vec::new();
    while !level.is_empty() {
        depths.push(level.len());
        for cube in std::mem::take(&mut level) {
            for face in 0..3 {
                let mut next = cube;
                for _ in 0..3 {
                    next = quarter_turn(next, face);
                    if seen.insert(u64::from_le_bytes(next)) {
                        level.push(next);
                    }
                }
            }
        }
    }
    depths
}
