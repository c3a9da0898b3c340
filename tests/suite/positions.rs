//! What a user sees of impartial and partizan games: reports, huge heaps, and errors.

use crate::support::{Folder, run, run_on_both};

const KAYLES: &str = "impartial kayles(n) {
  move bowl(take in 1..2, left in 0..n - take) => kayles(left) + kayles(n - take - left)
}
";

fn with_kayles(source: &str) -> String {
    run_on_both(&format!("{KAYLES}{source}")).succeeds()
}

#[test]
fn an_impartial_sum_is_explained() {
    let expected = "\
*2: the first player wins
  take(2) in nim(3)  →  nim(1) + kayles(4)
  bowl(1, 0) in kayles(4)  →  nim(3) + kayles(0) + kayles(3)
  bowl(1, 1) in kayles(4)  →  nim(3) + kayles(1) + kayles(2)
  and more, which `winning_moves` lists

  nim(3)     *3  11
  kayles(4)  *1  01  mex {0, 2, 3}
  nim-sum    *2  10
";
    assert_eq!(with_kayles("nim(3) + kayles(4)"), expected);
}

#[test]
fn a_partizan_game_is_explained_and_a_value_is_not() {
    let expected = "\
{3 | 1/2}: Left wins, whoever starts
  Left: move in {2 | -1/2}  →  2 + 1
  temperature 5/4, mean 7/4
{3 | 1/2}
";
    assert_eq!(run("{2 | -1/2} + 1\nvalue({2 | -1/2} + 1)").succeeds(), expected);
}

#[test]
fn values_are_named() {
    let source =
        "print(value({0 | up}), value({1 | 1}), value(down + down - 1/2), value(*2 + 2 + star), value({0, star | 0}))";
    assert_eq!(run(source).succeeds(), "2 * up + star 1 + star -1/2 + 2 * down 2 + *3 up + star\n");
}

#[test]
fn a_period_says_how_sure_it_is() {
    let proved = with_kayles("period(kayles)");
    assert!(proved.starts_with("period 12 from heap 71, proved\n") && proved.contains("heaps 0 to 167"), "{proved}");
    assert!(with_kayles("period(kayles, limit: 166)").starts_with("period 12 from heap 71, a conjecture\n"));
    assert!(with_kayles("period(kayles, limit: 50)").starts_with("no period found in heaps 0 to 50\n"));
    assert!(run("period(nim)").succeeds().starts_with("period 1 with saltus 1 from heap 0, proved\n"));
    run("period([1, 5, 2]).start").fails(1, "no period was found in 3 values");
}

#[test]
fn any_list_may_have_a_period() {
    run("let outcomes = period([outcome(subtraction([1, 2])(n), misere: true) for n in 0..20])
         assert (outcomes.start, outcomes.period) == (0, 3) and not outcomes.proved
         assert period([n * star + up for n in 0..9]).period == 2
         assert not period([text(n) for n in 0..9]).found")
    .succeeds();
}

#[test]
fn huge_heaps_have_values_and_winning_moves() {
    let source = "
        impartial heap(n) { move take(k in 1..n) => heap(n - k) }
        impartial some(n, allowed) { move take(k in allowed) when k <= n => some(n - k, allowed) }
        let huge = 10 ** 18
        for p in [kayles(huge), octal(\"0.77\")(huge), heap(huge) + nim(5), nim(huge), some(huge + 2, [1, 3, 4])] {
          let moves = winning_moves(p)
          assert len(moves) > 0 and all(m.to == 0 for m in moves)
        }
        assert [m.name for m in winning_moves(nim(huge) + nim(1), misere: true)] == [f\"take({huge})\"]
        kayles(huge)";
    let finished = run_on_both(&format!("{KAYLES}{source}"));
    assert!(finished.stderr.contains("too many winning splits"), "{}", finished.stderr);
    assert!(finished.succeeds().contains("period 12 from heap 71, proved"));
}

#[test]
fn a_key_is_named_as_an_assumption_and_does_not_rename_moves() {
    let source = "impartial two(a, b) {
          move first(k in 1..a) => two(a - k, b)
          move second(k in 1..b) => two(a, b - k)
          key: (min(a, b), max(a, b))
        }
        assert grundy(two(1, 4)) == 5
        two(4, 1)";
    let shown = run_on_both(source).succeeds();
    assert!(shown.contains("equal keys") && shown.contains("first(3)  →  two(1, 1)"), "{shown}");
}

#[test]
fn a_heap_that_runs_below_zero_gets_a_hint() {
    let source = "impartial sticks(n) { move take(k in 1..2) => sticks(n - k) }\ngrundy(sticks(5))";
    Folder::new().run(source, &["--memory-limit", "80"]).fails(3, "runs below zero");
}

#[test]
fn an_error_in_a_rule_names_the_position_and_the_moves() {
    let source = "impartial g(n) {\n  move take(k in 1..2) when k <= n => g(n - k + 0 // (n - 3))\n}\ngrundy(g(5))";
    let said = run_on_both(source).fails(1, "reached from g(5) by take(1), take(1)");
    assert!(said.contains("main.game:2:") && said.contains("in the position g(3)"), "{said}");
}

#[test]
fn a_faulty_heap_that_is_never_reached_does_no_harm() {
    let source = "impartial g(n) {
          move take when n >= 2 => g(n - 2)
          move stay when n == 1 => g(n)
        }
        assert grundy(g(102)) == 1
        grundy(g(101))";
    run_on_both(source).fails(1, "g(1) → g(1)");
}

#[test]
fn misuse_is_explained() {
    for (source, status, says) in [
        ("octal(\"0.78\")", 1, "digit `8`"),
        ("subtraction([0, 1])", 1, "at least 1"),
        ("nim(-1)", 1, "cannot be negative"),
        ("grundy(up)", 1, "not a nimber"),
        ("options(up)", 1, "`options(position, Left)`"),
        ("winning_moves(up, First)", 1, "`Left` or `Right`"),
        ("grundy_sequence(nim, -1)", 1, "cannot be -1"),
        ("grundy_sequence(nim, 10 ** 18)", 3, "memory"),
        ("options(nim(10 ** 18))", 3, "memory"),
        ("impartial g(n) { move m when n > 0 => up }\ngrundy(g(1))", 1, "not impartial"),
    ] {
        run(source).fails(status, says);
    }
}

#[test]
fn a_limit_says_how_far_the_values_got() {
    Folder::new()
        .run("grundy(octal(\"0.007\")(10 ** 7))", &["--time-limit", "0.3"])
        .fails(3, "Grundy numbers of heaps 0 to");
}

#[test]
fn the_engine_wins_a_won_game_in_both_conventions() {
    for (source, ending) in [
        ("play(nim(1) + nim(2), side: Second)", "Second cannot move, so First wins"),
        ("play(nim(1) + nim(2), side: Second, misere: true)", "First cannot move, so First wins"),
        ("play({0 | 0} + {1 | -1}, side: Left, first: Right)", "Left cannot move, so Right wins"),
    ] {
        let folder = Folder::new();
        let said = folder.write("main.game", source).nimply_with_input(&["run", "main.game"], "1\n1\n1\n").succeeds();
        assert!(said.contains(ending), "{said}");
    }
}
