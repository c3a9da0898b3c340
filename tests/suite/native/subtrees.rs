//! Minimax in native code, against the engine's own walk of the same trees.

use crate::support::Folder;

/// Its values are few, so endings and estimates often tie, and some of its states have no move.
const WALK: &str = "game walk(salt, ballast, unit) {
  state n = 0
  state mix = salt
  state carried = ballast
  let noise = (mix * mix + int(turn)) % 23
  move step(k in 1..4) when n < 15 and noise != 5 and (noise + k) % 7 != 0 {
    n += k
    mix = (3 * mix + k) % 101
    if noise == 3 { again() }
  }
  terminal: noise % 6 == 1 and n > 4
  utility: noise % 3 - 1
  evaluate: (noise % 3 - 1) * unit
  MORE
}
fn show(r) { print(r.value, r.line, r.exact, r.depth, r.nodes, r.leaves) }
";

/// What a program prints and its exit status, which must not depend on the pass, and whether the pass was used.
fn compare(source: &str) -> (String, bool) {
    let [with, without] =
        [&["--stats"][..], &["--without", "native-minimax"]].map(|flags| Folder::new().run(source, flags));
    assert_eq!((&with.stdout, with.status), (&without.stdout, without.status), "{}", with.stderr);
    assert!(without.stderr.lines().all(|line| with.stderr.contains(line)), "{}\n{}", with.stderr, without.stderr);
    (without.stdout + &without.stderr, with.stderr.contains("native-minimax: whole subtrees"))
}

fn walks(more: &str, arguments: &str) -> String {
    let searches = "[minimax, minimax(depth: 7), minimax(depth: 8)]";
    let runs =
        format!("for salt in [2, 8, 13] {{ for s in {searches} {{ show(solve(walk(salt, {arguments}), s)) }} }}");
    let (said, is_used) = compare(&(WALK.replace("MORE", more) + &runs));
    assert!(is_used, "{said}");
    said
}

#[test]
fn results_and_counts_are_the_engines() {
    for (more, arguments) in [
        ("", "0, 1"),
        ("", "{0,}, 0.5"),
        ("move leap when n < 9 and noise % 2 == 0 => n += 6", "0, 1"),
        ("legal: mix % 9 != 4", "0, 1.0"),
    ] {
        assert_eq!(walks(more, arguments).lines().filter(|line| line.contains("[\"")).count(), 9);
    }
}

#[test]
fn an_estimate_that_beats_a_win_is_noticed_deep_in_the_tree() {
    let source = WALK.replace("MORE", "").replace("* unit", "* if n == 14 and mix == 77 { unit } else { 1 }");
    let (said, _) = compare(&(source + "solve(walk(2, 0, 50), minimax(depth: 8))"));
    assert!(said.contains("50"), "{said}");
}

/// A ternary tree whose states are numbered level by level, so that the large numbers come late in the search.
fn numbered(rules: &str, search: &str) -> (String, bool) {
    let game = "game tree {\n state id = 0\n move go(k in 1..3) when id < 3280 => id = 3 * id + k\n";
    compare(&format!("{game}{rules}\n}}\nlet r = solve(tree, {search})\nprint(r.value, r.nodes, r.exact)"))
}

#[test]
fn a_fault_is_reported_with_the_moves_that_lead_to_it() {
    let (said, is_used) = numbered("utility: 100 // (id - 9000)", "minimax");
    assert!(is_used && said.contains("go(3)") && said.contains("zero"), "{said}");
    let (said, is_used) = numbered("utility: 0\nevaluate: [1, 2][id // 1500]", "minimax(depth: 7)");
    assert!(is_used && said.contains("go(3)") && said.contains("index"), "{said}");
}

#[test]
fn a_late_cycle_is_found() {
    let (said, is_used) = numbered("move stay when id == 9000 {}\nutility: id % 5", "minimax");
    assert!(is_used && said.contains("stay"), "{said}");
}

#[test]
fn the_turn_is_not_asked_for_where_the_game_is_over() {
    let endless = "fn next() {\n while id >= 3280 {}\n if id % 2 == 0 { MAX } else { MIN }\n}\nturn: next()";
    for turn in [endless, "turn: [MAX, MIN][id % 2 + id // 3280 * 2]"] {
        assert!(numbered(&format!("{turn}\nterminal: id < 0\nutility: id % 5"), "minimax").0.contains(" 9841 true"));
    }
}

#[test]
fn a_subtree_that_outgrows_its_budget_is_walked_and_counted_once() {
    let source = "game lopsided {
      state left = 3
      state is_open = true
      move choose(size in [11, 11, 21, 2]) when is_open { (left, is_open) = (size, false) }
      move take(k in 1..2) when not is_open and left > 0 => left -= 1
      utility: 0
    }
    assert solve(lopsided, minimax).nodes == 1 + sum(2 ** (size + 1) - 1 for size in [11, 11, 21, 2])";
    Folder::new().run(source, &[]).succeeds();
}
