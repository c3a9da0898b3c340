//! What `tuned` does only once a search has grown large.

use crate::support::run;

/// Three on a diagonal win, and three down a column lose. In the top row a player may put the other's stone and move
/// again; the two moves onto such a cell have one id, since they differ in a list. `legal` refuses some of the moves
/// that would end the game. With `noise`, nearly every ending has a value of its own.
const ROWS: &str = "
game rows(w, h, noise = 0) {
  state a = 0
  state b = 0
  let cells = [r * (w + 1) + c for r in 0..<h for c in 0..<w]
  fn three(stones, step) = stones & stones >> step & stones >> 2 * step != 0
  move put(cell in cells, colours in [[0], [0, 1]])
    when (a | b) >> cell & 1 == 0 and (len(colours) == 1 or cell < w) {
    if (turn == MAX) == (len(colours) == 1) { a |= 1 << cell } else { b |= 1 << cell }
    if cell < w and len(colours) == 2 { again() }
  }
  legal: not three(a, w) and not three(a, w + 2) or popcount(a | b) > 8
  let a_wins = three(a, w) or three(a, w + 2) or three(b, w + 1)
  let b_wins = three(b, w) or three(b, w + 2) or three(a, w + 1)
  terminal: a_wins or b_wins
  utility: if noise == 0 { int(a_wins) - int(b_wins) } else { noise * (int(a_wins) - int(b_wins)) + (3 * a + b) % noise }
}
";

#[test]
fn symmetry_is_used_unasked_in_a_large_game_only() {
    let source = "
        let found = solve(rows(6, 3), tuned(threads: 1))
        let plain = solve(rows(6, 3), tuned(threads: 1, symmetry: false))
        assert found.value == plain.value and found.exact
        (found.symmetries, plain.symmetries, solve(rows(3, 2)).symmetries)";
    assert_eq!(run(&[ROWS, source].concat()).succeeds(), "([\"mirror\"], [], [])\n");
}

#[test]
fn threats_and_the_learnt_order_change_no_value() {
    let source = "
        let truth = solve(rows(5, 3, 1009), alphabeta(table: true, killer: true, history: true)).value
        for (threads, table_mb) in [(1, 64), (2, 1), (4, 64)] {
          let found = solve(rows(5, 3, 1009), tuned(threads: threads, table_mb: table_mb, symmetry: false))
          assert found.value == truth and found.exact and found.nodes > 2 ** 18
        }";
    run(&[ROWS, source].concat()).succeeds();
}
