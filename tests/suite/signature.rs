//! Pins the work and the seeded result of every search on one thread. They are no measure of right or wrong, which the
//! other tests are, but a change that moves one must mean to, and says so in its commit.

use crate::support::Folder;

fn signature(source: &str) -> String {
    Folder::new().run(source, &["--threads", "1"]).succeeds()
}

#[test]
fn of_games() {
    insta::assert_snapshot!(signature(include_str!("signature/games.game")));
}

#[test]
fn of_positions() {
    insta::assert_snapshot!(signature(include_str!("signature/positions.game")));
}

#[test]
fn of_problems() {
    insta::assert_snapshot!(signature(include_str!("signature/problems.game")));
}

#[test]
fn of_puzzles_and_pegs() {
    insta::assert_snapshot!(signature(include_str!("signature/proofs.game")));
}

#[test]
fn of_puzzle_searches() {
    insta::assert_snapshot!(signature(include_str!("signature/puzzles.game")));
}

#[test]
fn of_equilibria() {
    insta::assert_snapshot!(signature(include_str!("signature/equilibria.game")));
}

fn searches() -> Vec<&'static str> {
    let reference = include_str!("../../docs/reference.md");
    let (_, searches) = reference.split_once("\n## Searches\n").unwrap();
    let searches = searches.split("\n## ").next().unwrap();
    searches.lines().filter_map(|line| line.strip_prefix("### `")?.strip_suffix('`')).collect()
}

#[test]
fn every_search_has_a_signature() {
    let names = searches();
    let pinned = [
        include_str!("signature/games.game"),
        include_str!("signature/equilibria.game"),
        include_str!("signature/problems.game"),
        include_str!("signature/puzzles.game"),
    ]
    .concat();
    assert!(names.contains(&"tuned"), "{names:?}");
    for name in names {
        assert!(pinned.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name), "`{name}` has none");
    }
}

#[test]
fn a_game_result_names_its_search_as_the_language_does() {
    // `careless` runs one of the others.
    let is_method = |name: &&str| include_str!("signature/games.game").contains(name) && *name != "careless";
    let names: Vec<&str> = searches().into_iter().filter(is_method).collect();
    let source = format!("tree t = [1, 2]\nprint(join([solve(t, s).method for s in [{}]], \" \"))", names.join(", "));
    assert_eq!(signature(&source).trim(), names.join(" "));
}
