//! The canonical form of an empty Domineering board, by the `cgt` crate: `cgt ROWS COLUMNS`.

use cgt::short::partizan::games::domineering::Domineering;
use cgt::short::partizan::partizan_game::PartizanGame;
use cgt::short::partizan::transposition_table::ParallelTranspositionTable;

fn main() {
    let size = |place| std::env::args().nth(place).and_then(|size| size.parse().ok()).expect("two sizes");
    let board = vec![".".repeat(size(2)); size(1)].join("|");
    let board: Domineering = board.parse().expect("a board that the crate can hold");
    println!("{}", board.canonical_form(&ParallelTranspositionTable::new()));
}
