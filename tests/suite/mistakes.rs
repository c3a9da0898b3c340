//! What the checker and the interpreter say about wrong programs, as a user sees it. Each file in `mistakes/` holds
//! programs under `#### title` lines.

use crate::support::{Folder, run};

fn rendered(topic: &str) -> String {
    let cases = std::fs::read_to_string(format!("{}/tests/suite/mistakes/{topic}.txt", env!("CARGO_MANIFEST_DIR")));
    let render = |case: &str| {
        let (title, source) = case.split_once('\n').unwrap();
        let ended = run(source);
        assert!(matches!(ended.status, Some(1..=3)), "{title}: {ended:?}");
        format!("#### {title} (exit {})\n{}\n", ended.status.unwrap(), ended.stderr.trim_end())
    };
    cases.unwrap().split("#### ").skip(1).map(render).collect::<Vec<_>>().join("\n")
}

#[test]
fn in_names() {
    insta::assert_snapshot!(rendered("names"));
}

#[test]
fn in_types() {
    insta::assert_snapshot!(rendered("types"));
}

#[test]
fn in_models() {
    insta::assert_snapshot!(rendered("models"));
}

#[test]
fn while_running() {
    insta::assert_snapshot!(rendered("running"));
}

#[test]
fn check_warns_of_unused_names_and_runs_nothing() {
    let source = "let spare = 1\nlet _kept = 2\nfn f(x, y) {\n  let z = x\n  x\n}\nprint(f(1, 2) // 0)\n";
    let checked = Folder::new().write("main.game", source).nimply(&["check", "main.game"]);
    let warned: Vec<_> =
        checked.stderr.lines().filter_map(|line| line.strip_suffix("` is never used")?.rsplit('`').next()).collect();
    assert_eq!((checked.status, warned), (Some(0), vec!["spare", "y", "z"]), "{}", checked.stderr);
}

#[test]
fn a_file_that_only_declares_draws_no_warning() {
    let checked = Folder::new().write("rules.game", "let SIZE = 3\nfn f(x) = x\n").nimply(&["check", "rules.game"]);
    assert!(checked.status == Some(0) && !checked.stderr.contains("never used"), "{checked:?}");
}
