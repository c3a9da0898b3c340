//! Random 15-puzzles, each by a shortest line, from the rules alone. Both sides build their tables in the measured time.

use crate::case::Case;
use crate::contender::Contender;

const INSTANCES: usize = 100;
const SUM_OF_DISTANCES: &str =
    r#"sum(len(solve(at(fifteen, tiles: [int(word) for word in split(line)])).line) for line in lines("-"))"#;

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("a hundred random starts", Contender::eval(SUM_OF_DISTANCES, "fifteen.game").input(instances))
            .against("C, IDA* with pattern databases of 6, 6 and 3 tiles", Contender::c("fifteen").input(instances))
            .at_most(10.0)
            .memory_under(2048),
    ]
}

/// A line for each, drawn evenly from the orders that can be solved.
fn instances() -> String {
    let mut seed = 1u64;
    let mut shuffled = || {
        let mut tiles: Vec<usize> = (0..16).collect();
        for last in (1..16).rev() {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            tiles.swap(last, (seed >> 33) as usize % (last + 1));
        }
        tiles
    };
    let line = |tiles: Vec<usize>| tiles.iter().map(|tile| format!("{tile} ")).collect::<String>() + "\n";
    std::iter::repeat_with(&mut shuffled).filter(|tiles| is_solvable(tiles)).take(INSTANCES).map(line).collect()
}

/// Each move is an exchange, and takes the gap to a cell of the other colour.
fn is_solvable(tiles: &[usize]) -> bool {
    let inversions: usize = (0..16).map(|cell| tiles[..cell].iter().filter(|tile| **tile > tiles[cell]).count()).sum();
    let gap = tiles.iter().position(|tile| *tile == 0).unwrap_or(0);
    (inversions + gap / 4 + gap % 4).is_multiple_of(2)
}
