//! Puzzles, peg boards and potentials. Proofs are measured against the hardest 8-puzzle, solved in the same run.

use std::collections::{HashSet, VecDeque};

use crate::case::Case;
use crate::contender::Contender;

const ARMIES: &str = "tests/acceptance/potentials/armies.game";
const BOARDS: &str = "tests/acceptance/potentials/boards.game";
const HARDEST_ORDER: [u64; 9] = [8, 6, 7, 2, 5, 4, 3, 0, 1];

/// Each question that `ARMIES` asks, with its answer. The first three are whole series of proofs.
const QUESTIONS: [(&str, &str); 12] = [
    ("first_barred(ORTHOGONAL)", "5"),
    ("first_barred(ORTHOGONAL ++ DIAGONAL)", "9"),
    ("first_barred(ORTHOGONAL ++ [(1, -1), (-1, 1)])", "8"),
    ("[solve(army(row)).army for row in 1..4]", "[2, 4, 8, 20]"),
    ("solve(army(5)).solvable", "false"),
    ("prove(space(8)).verdict", "Impossible"),
    ("prove(space(7)).verdict", "Inconclusive"),
    ("prove(long_jump(4)).verdict", "Impossible"),
    ("prove(long_jump(3)).verdict", "Inconclusive"),
    ("[prove(halves(first, 1)).verdict for first in [three, [(0, 0)]]]", "[Impossible, Inconclusive]"),
    ("prove(clones([(0, 0)], 3)).verdict", "Impossible"),
    ("solve(clones([(0, 0)], 1)).solvable", "true"),
];

pub fn cases() -> Vec<Case> {
    let eight_puzzle = || Contender::eval(format!("len(solve(eight({HARDEST_ORDER:?})).line)"), BOARDS);
    let puzzle = Case::new("8-puzzle, 31 moves", eight_puzzle())
        .against("hand-written Rust", Contender::rust(|| shortest_solution(HARDEST_ORDER).to_string()))
        .expect("31");
    let proofs = QUESTIONS.map(|(question, answer)| {
        Case::new(question, Contender::eval(question, ARMIES))
            .against("8-puzzle", eight_puzzle())
            .answers_may_differ()
            .at_most(10.0)
            .expect(answer)
    });
    let files = [
        ("all of armies.game", include_str!("../../tests/acceptance/potentials/armies.game")),
        ("all of boards.game", include_str!("../../tests/acceptance/potentials/boards.game")),
    ];
    let files = files.map(|(name, source)| {
        Case::new(name, Contender::generated(move || format!("{source}\nprint(\"done\")")))
            .expect("done")
            .memory_under(1_000)
    });
    [puzzle].into_iter().chain(proofs).chain(files).collect()
}

/// Breadth first, with four bits for each tile.
fn shortest_solution(order: [u64; 9]) -> usize {
    let pack = |tiles: [u64; 9]| tiles.iter().rev().fold(0, |board, tile| board << 4 | tile);
    let (start, goal) = (pack(order), pack([1, 2, 3, 4, 5, 6, 7, 8, 0]));
    let mut seen: HashSet<u64, rustc_hash::FxBuildHasher> = [start].into_iter().collect();
    let mut waiting = VecDeque::from([(start, order.iter().position(|tile| *tile == 0).unwrap_or(0), 0)]);
    while let Some((board, gap, moves)) = waiting.pop_front() {
        let neighbours = [
            (gap >= 3, gap.wrapping_sub(3)),
            (gap % 3 > 0, gap.wrapping_sub(1)),
            (gap % 3 < 2, gap + 1),
            (gap < 6, gap + 3),
        ];
        for (_, from) in neighbours.into_iter().filter(|(exists, _)| *exists) {
            let tile = board >> (4 * from) & 15;
            let next = board ^ tile << (4 * from) ^ tile << (4 * gap);
            if next == goal {
                return moves + 1;
            }
            if seen.insert(next) {
                waiting.push_back((next, from, moves + 1));
            }
        }
    }
    0
}
