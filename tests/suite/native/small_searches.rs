//! Costly passes wait for a search that will repay them.

use crate::support::Folder;

const OTHELLO: &str = include_str!("../../../benches/programs/whiteboard/othello.game");
const SPARED: &str = "the search is too small to repay the work";
const ON_PLANES: &str = "`board` is 2 planes";

/// What it prints, and what `--stats` says.
fn run(rules: &str, rest: &str, flags: &[&str]) -> (String, String) {
    let run = Folder::new().run(&format!("{rules}\n{rest}"), &[&["--stats"], flags].concat());
    let said = run.stderr.clone();
    (run.succeeds(), said)
}

#[test]
fn a_small_search_is_spared_alike_on_both_back_ends() {
    let rest = "print(perft(othello, 3), solve(othello, tuned(depth: 3, threads: 1)).nodes)";
    let (printed, said) = run(OTHELLO, rest, &[]);
    assert!(printed.starts_with("56 ") && said.contains(SPARED) && !said.contains(ON_PLANES), "{printed}{said}");
    let (interpreted, said) = run(OTHELLO, rest, &["--backend", "interpreter"]);
    assert!(interpreted == printed && said.contains(SPARED), "{interpreted}{said}");

    let (_, said) = run(OTHELLO, "solve(othello, tuned(time: 0.01)).value", &[]);
    assert!(said.contains(SPARED), "{said}");
}

#[test]
fn a_large_search_or_many_small_ones_get_the_passes() {
    let (printed, said) = run(OTHELLO, "print(perft(othello, 2), perft(othello, 8))", &[]);
    assert!(printed.trim() == "12 390216" && said.contains(ON_PLANES), "{printed}{said}");
    let (printed, said) = run(OTHELLO, "print(sum(perft(othello, 1) for _ in 1..150))", &[]);
    assert!(printed.trim() == "600" && said.contains(ON_PLANES), "{printed}{said}");
}

/// The first move ends the game, which says nothing of how wide the tree is below the second.
#[test]
fn an_early_ending_does_not_hide_a_large_tree() {
    let rules = OTHELLO
        .replace(
            "  move place",
            "  move resign when passes == 7 => passes = 2\n  move start when passes == 7 => passes = 0\n  move place",
        )
        .replace("when can_place(p) {", "when passes < 7 and can_place(p) {")
        .replace("state passes = 0", "state passes = 7");
    let (_, said) = run(&rules, "perft(othello, 9)", &[]);
    assert!(said.contains(ON_PLANES), "{said}");
}

#[test]
fn rays_are_the_same_code_however_they_are_walked() {
    let size = |rules: &str| {
        let (_, said) = run(rules, "perft(othello, 1)", &["--without", "small-searches"]);
        said.lines().find(|line| line.contains("shifts: `pass` is")).map(str::to_owned)
    };
    let with_loops = size(include_str!("../../../benches/programs/whiteboard/othello_loops.game"));
    assert!(with_loops.is_some() && with_loops == size(OTHELLO), "{with_loops:?}");
}
