//! What planes assume of a game must not make it compile for each start, or fall back on the interpreter.

use crate::support::Folder;

const GAME: &str = "game row {
  state cell = repeat(0, 25)
  state komi = 0
  state mark = 0
  state score = 0
  move put(i in 0..<25) when cell[i] == 0 {
    cell[i] = 1
    STEPS
  }
  terminal: any(cell[i] == cell[i + 1] == cell[i + 2] == 1 for i in 0..<23)
  utility: 1000
  evaluate: score - komi
}
";

fn stats(steps: &str, rest: &str) -> (String, String) {
    let run = Folder::new().run(&(GAME.replace("STEPS", steps) + rest), &["--stats"]);
    (run.stderr.clone(), run.succeeds())
}

/// Planes that took only the latest start would still be there at the end.
#[test]
fn planes_make_room_for_earlier_starts() {
    let rest = "for k in 2..9 { print(solve(at(row, cell: [k] ++ repeat(0, 24)), minimax(depth: 1)).value) }";
    let (said, _) = stats("", rest);
    assert!(!said.contains("`cell` is"), "{said}");

    let (said, printed) = stats("", "print(sum(solve(at(row, komi: k), minimax(depth: 1)).value for k in 0..99))");
    assert!(said.contains("`cell` is 1 plane") && printed.trim() == "-4950", "{said}{printed}");
}

#[test]
fn a_variable_that_a_loop_assigns_to_stays_native() {
    let steps = "for next in [1, 0] {
      mark = next
      score = score * 3 % 100 + count(cell[j] == mark and cell[j + 1] == 0 for j in 0..<24)
      if score % 5 == 1 { score += 1 }
    }";
    let (said, _) = stats(steps, "solve(row, minimax(depth: 2))");
    assert!(said.contains("ran as native code"), "{said}");
}
