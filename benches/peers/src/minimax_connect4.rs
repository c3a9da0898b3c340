//! Solves Connect Four with the `minimax` crate on hand-written bitboard rules: `minimax_connect4 WIDTH HEIGHT`.

use minimax::{Evaluation, Evaluator, Game, IterativeOptions, IterativeSearch, Strategy, Winner};

const TABLE_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Default)]
struct Board {
    mine: u64,
    taken: u64,
}

struct ConnectFour<const WIDTH: u8, const HEIGHT: u8>;

impl<const WIDTH: u8, const HEIGHT: u8> Game for ConnectFour<WIDTH, HEIGHT> {
    type S = Board;
    type M = u8;

    fn generate_moves(board: &Board, moves: &mut Vec<u8>) -> Option<Winner> {
        let winner = Self::get_winner(board);
        if winner.is_none() {
            let from_the_centre =
                (0..WIDTH).map(|i| if i % 2 == 0 { WIDTH / 2 + i / 2 } else { WIDTH / 2 - 1 - i / 2 });
            moves.extend(from_the_centre.filter(|column| board.taken >> (column * (HEIGHT + 1) + HEIGHT - 1) & 1 == 0));
        }
        winner
    }

    fn apply(board: &mut Board, column: u8) -> Option<Board> {
        let taken = board.taken | (board.taken + (1 << (column * (HEIGHT + 1))));
        Some(Board { mine: board.mine ^ board.taken, taken })
    }

    fn get_winner(board: &Board) -> Option<Winner> {
        let theirs = board.mine ^ board.taken;
        let has_four = |step: u8| {
            let pairs = theirs & (theirs >> step);
            pairs & (pairs >> (2 * step)) != 0
        };
        if [1, HEIGHT, HEIGHT + 1, HEIGHT + 2].into_iter().any(has_four) {
            return Some(Winner::PlayerJustMoved);
        }
        (board.taken.count_ones() == u32::from(WIDTH * HEIGHT)).then_some(Winner::Draw)
    }

    fn zobrist_hash(board: &Board) -> u64 {
        let mixed = (board.mine + board.taken + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ (mixed >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(32)
    }

    fn table_index(column: u8) -> u16 {
        column.into()
    }

    fn max_table_index() -> u16 {
        WIDTH.into()
    }
}

impl<const WIDTH: u8, const HEIGHT: u8> Evaluator for ConnectFour<WIDTH, HEIGHT> {
    type G = Self;

    fn evaluate(&self, _: &Board) -> Evaluation {
        0
    }
}

fn solve<const WIDTH: u8, const HEIGHT: u8>() -> Evaluation {
    let options = IterativeOptions::new().with_table_byte_size(TABLE_BYTES);
    let mut search = IterativeSearch::new(ConnectFour::<WIDTH, HEIGHT>, options);
    search.set_max_depth(WIDTH * HEIGHT);
    search.choose_move(&Board::default());
    search.root_value().signum()
}

fn main() {
    let size: Vec<String> = std::env::args().skip(1).collect();
    match size.join(" ").as_str() {
        "5 5" => println!("{}", solve::<5, 5>()),
        "6 4" => println!("{}", solve::<6, 4>()),
        other => panic!("no solver was compiled for the size `{other}`"),
    }
}
