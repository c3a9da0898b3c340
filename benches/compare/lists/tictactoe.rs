//! Plain minimax on tic-tac-toe, with the board in an array that moves are made on and taken back from.

const LINES: [[usize; 3]; 8] = [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];

/// The nodes of the whole game tree.
pub fn nodes() -> u64 {
    let mut nodes = 0;
    std::hint::black_box(negamax(&mut std::hint::black_box([0; 9]), 1, &mut nodes));
    nodes
}

fn negamax(board: &mut [i8; 9], mover: i8, nodes: &mut u64) -> i8 {
    *nodes += 1;
    if LINES.iter().any(|line| line.iter().all(|&cell| board[cell] == -mover)) {
        return -1;
    }
    let mut best = None;
    for cell in 0..9 {
        if board[cell] == 0 {
            board[cell] = mover;
            best = best.max(Some(-negamax(board, -mover, nodes)));
            board[cell] = 0;
        }
    }
    best.unwrap_or(0)
}
