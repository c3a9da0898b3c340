//! Scores over windows in several spellings: each must be kept up to date, and give what the rules as written give.

use crate::support::Folder;

/// On a much smaller board, shifts are quicker than kept sums.
const GAME: &str = "enum Stone { E, B, W }
game four(n = 11) {
  fn first(r, c) = if r < 7 and c < 7 { [B, W, E, E, W, B, E][(r * r + 3 * c + r * c) % 7] } else { E }
  state board = [[first(r, c) for c in 0..<n] for r in 0..<n]
  move put(r in 0..<n, c in 0..<n) when board[r][c] == E => board[r][c] = if turn == MAX { B } else { W }
  let windows = [
    [(r + k * dr, c + k * dc) for k in 0..3]
    for r in 0..<n for c in 0..<n for (dr, dc) in [(0, 1), (1, 0), (1, 1), (1, -1)] if r + 3 * dr < n and 0 <= c + 3 * dc < n
  ]
  fn stones(w, s) = count(board[r][c] == s for (r, c) in w)
  fn won(s) = any(stones(w, s) == 4 for w in windows)
  terminal: won(B) or won(W)
  utility: if won(B) { -1 } else if won(W) { 1 } else { 0 }
  evaluate: score()
  fn score() {
    SCORE
  }
}
for method in [minimax(depth: 1), minimax(depth: 2), alphabeta(depth: 3)] {
  let r = solve(four, method)
  print(r.value, r.line, r.nodes)
}
";

/// What the program says, which must not depend on the passes, and whether a sum was kept.
fn compare(score: &str) -> (String, bool) {
    let source = GAME.replace("SCORE", score);
    let [with, without] = [&["--stats", "--without", "small-searches"][..], &["--without", "all"]]
        .map(|flags| Folder::new().run(&source, flags));
    assert_eq!((&with.stdout, with.status), (&without.stdout, without.status), "{score}\n{}", with.stderr);
    assert!(without.stderr.lines().all(|line| with.stderr.contains(line)), "{}\n{}", with.stderr, without.stderr);
    (without.stdout + &without.stderr, with.stderr.contains("updated where cells change"))
}

#[test]
fn every_spelling_of_a_score_is_kept() {
    for score in [
        "sum(stones(w, B) ** 2 for w in windows if stones(w, W) == 0)",
        "var total = 3
         for w in windows {
           if stones(w, E) == 4 { continue }
           if stones(w, W) == 0 { total += 3 ** stones(w, B) } else if stones(w, B) == 0 { total = total - stones(w, W) }
         }
         total",
        "max(stones(w, B) - stones(w, W) for w in windows) + 2 * min(stones(w, B) - stones(w, W) for w in windows)",
        "let patterns = [[a, b, c, E]: 9 * int(a) - int(b) * int(c) for a in [B, W] for b in [E, B, W] for c in [E, B, W]]
         sum(get(patterns, [board[r][c] for (r, c) in w], 0) for w in windows)",
        "let me = if turn == MAX { B } else { W }
         sum(stones(w, me) * stones(w, E) for w in windows)",
    ] {
        let (said, is_kept) = compare(score);
        assert!(is_kept && said.contains("put("), "{score}\n{said}");
    }
}

#[test]
fn a_total_that_is_read_or_cut_short_keeps_its_order() {
    for round in [
        "total += stones(w, B) ** 2\n if stones(w, W) == 3 { break }",
        "total += stones(w, B) ** 2\n if w[0] == (3, 3) { total = total + total }",
        "total += stones(w, B) ** 2\n if w[0] == (3, 3) { total = 1 }",
        "total += stones(w, B) ** 2\n if w[0] == (3, 3) and stones(w, W) == 2 { return total }",
    ] {
        let (said, _) = compare(&format!("var total = 0\n for w in windows {{\n {round}\n }}\n total"));
        assert!(said.contains("put("), "{round}\n{said}");
    }
}

#[test]
fn what_fails_as_written_still_fails() {
    let swing = "var total = 0
        for w in windows {
          total += stones(w, B) ** 2
          if w[0] == (6, 3) {
            total += 9_223_372_036_854_775_700
            total -= 9_223_372_036_854_775_700
          }
        }
        total";
    for (score, message) in [
        (swing, "overflow"),
        ("sum([0, 1, 5][stones(w, B)] for w in windows if stones(w, W) == 0)", "index"),
        ("sum(12 // (3 - stones(w, W)) for w in windows)", "zero"),
        ("sum([[E, E, E, E]: 1][[board[r][c] for (r, c) in w]] for w in windows if stones(w, E) >= 3)", "key"),
    ] {
        let (said, _) = compare(score);
        assert!(said.contains("error") && said.contains(message), "{score}\n{said}");
    }
}
