//! The command line, as scripts use it.

mod scripts;

use std::io::Read;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Folder, run};

#[test]
fn a_program_comes_from_a_file_an_argument_or_standard_input() {
    let folder = Folder::new();
    folder.write("a.game", "twice(2)\nfn twice(x) = 2 * x");
    for arguments in
        [&["a.game"][..], &["a"], &["run", "a.game"], &["eval", "-twice(-2)", "a.game"], &["--seed", "-1", "run", "a"]]
    {
        assert_eq!(folder.nimply(arguments).succeeds(), "4\n", "{arguments:?}");
    }
    for arguments in [&[][..], &["-"], &["run", "-"], &["eval", "-"]] {
        assert_eq!(folder.nimply_with_input(arguments, &folder.read("a.game")).succeeds(), "4\n", "{arguments:?}");
    }
}

#[test]
fn the_exit_status_says_what_went_wrong() {
    run("assert 1 > 2").fails(1, "main.game:1:");
    run("1 +").fails(2, "main.game:1:3");
    let folder = Folder::new();
    folder.run("while true { }", &["--time-limit", "0.05"]).fails(3, "time limit");
    folder.nimply(&["mian.game"]).fails(2, "did you mean `main.game`?");
    for flag in [
        ["--threads", "0"],
        ["--time-limit", "-1"],
        ["--time-limit", "nan"],
        ["--set", "n"],
        ["--allow-read", "absent"],
    ] {
        folder.run("1", &flag).fails(2, flag[0]);
    }
}

#[test]
fn check_reports_every_file_without_running_any() {
    let folder = Folder::new();
    folder
        .write("good.game", "let n = 1\nprint(n // 0)")
        .write("bad.game", "print(n)\n1 +* )")
        .write("worse.game", "?");
    assert_eq!(folder.nimply(&["check", "good.game"]).succeeds(), "");
    let errors = folder.nimply(&["check", "good.game", "bad.game", "worse.game"]).fails(2, "bad.game:1:7");
    assert!(errors.contains("bad.game:2:6") && errors.contains("worse.game:1:1"), "{errors}");
}

#[test]
fn set_replaces_a_let() {
    let folder = Folder::new();
    let program = "let n = 1\nlet word = \"a\"\nprint(repeat(word, n))";
    assert_eq!(folder.run(program, &["--set", "n=1 + 1", "--set", "word=\"x=y\""]).succeeds(), "[\"x=y\", \"x=y\"]\n");
    folder.run(program, &["--set", "wrod=1"]).fails(2, "word");
}

#[test]
fn json_has_the_documented_shape_and_nothing_else_shares_its_stream() {
    let program = "print(\"aside\")\n(42, 0.5, true, inf)\n[10/3, 2]\n(MAX, nim(3) + *2)\n1..2\n[\"a\": 1]\n(n: 11, s: \"a\\nb\")\n\
                   tree t = [[3, 5], [2, 9]]\nsolve(t, minimax)";
    let run = Folder::new().run(program, &["--json"]);
    assert_eq!(run.stderr, "aside\n");
    let mut lines: Vec<Value> = run.succeeds().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let result = lines.pop().unwrap();
    assert_eq!((&result["value"], &result["best"], &result["nodes"]), (&json!("3"), &json!("1"), &json!(7)));
    let expected = json!([[42, 0.5, true, "inf"], ["10/3", "2"], ["MAX", "nim(3) + *2"], [1, 2], [["a", 1]], {"n": 11, "s": "a\nb"}]);
    assert_eq!(Value::Array(lines), expected);
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_nimply"));
    command.args(["eval", "while true { print(1) }", "--time-limit", "100"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn fmt_rewrites_what_parses_and_leaves_the_rest() {
    let folder = Folder::new();
    folder
        .write("a.game", "let n=1 # one")
        .write("sub/crlf.game", "1+2\r\n")
        .write("bad.game", "let  n = (")
        .write("notes.txt", "1+2");
    let check = folder.nimply(&["fmt", "--check", "a.game"]);
    assert_eq!(
        (check.status, &*check.stdout, &*folder.read("a.game")),
        (Some(1), "a.game is not formatted\n", "let n=1 # one")
    );
    folder.nimply(&["fmt", "."]).fails(2, "bad.game:1:10");
    let texts = ["a.game", "sub/crlf.game", "bad.game", "notes.txt"].map(|name| folder.read(name));
    assert_eq!(texts, ["let n = 1  # one\n", "1 + 2\r\n", "let  n = (", "1+2"]);
    folder.nimply(&["fmt", "--check", "a.game", "sub"]).succeeds();
    assert_eq!(folder.nimply_with_input(&["fmt", "-"], "[1,2]").succeeds(), "[1, 2]\n");
}

#[test]
fn fmt_keeps_the_line_endings_of_a_wide_encoding() {
    let folder = Folder::new();
    // One byte of `上` is that of a line feed.
    for ending in ["\r\n", "\n"] {
        let text = format!("\u{feff}# 上{ending}1+2{ending}");
        let encodings: [Vec<u8>; 2] = [
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for bytes in encodings {
            folder.write("a.game", bytes).nimply(&["fmt", "a.game"]).succeeds();
            assert_eq!(folder.read("a.game"), format!("# 上{ending}1 + 2{ending}"));
        }
    }
}

#[cfg(unix)]
#[test]
fn fmt_keeps_links_and_permissions_and_respects_a_read_only_file() {
    use std::fs::{Permissions, metadata, set_permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    let real = folder.write("real.game", "1+2").path().join("real.game");
    symlink(&real, folder.path().join("link.game")).unwrap();
    set_permissions(&real, Permissions::from_mode(0o440)).unwrap();
    folder.nimply(&["fmt", "link.game"]).fails(1, "permission is denied");
    assert_eq!(folder.read("real.game"), "1+2");
    set_permissions(&real, Permissions::from_mode(0o750)).unwrap();
    folder.nimply(&["fmt", "link.game"]).succeeds();
    assert_eq!((&*folder.read("real.game"), metadata(&real).unwrap().permissions().mode() & 0o777), ("1 + 2\n", 0o750));
}

#[test]
fn the_examples_work_in_any_folder() {
    let folder = Folder::new();
    let listing = folder.nimply(&["examples"]).succeeds();
    let rows = listing.lines().take_while(|row| !row.is_empty());
    let names: Vec<&str> = rows.map(|row| row.split_once("  ").expect("a summary follows the name").0).collect();
    folder.nimply(&[&["check"], &names[..]].concat()).succeeds();
    assert_eq!(
        folder.nimply(&["examples", "octal_survey"]).succeeds(),
        include_str!("../../examples/octal_survey.game")
    );
    let row = folder.nimply(&["examples", "octal_survey", "--run", "--json", "--set", "code=\"0.137\""]).succeeds();
    assert_eq!(serde_json::from_str::<Value>(&row).unwrap()["result"]["period"], 34);
    folder.nimply(&["examples", "octal_survy"]).fails(2, "did you mean `octal_survey`?");
}

#[test]
fn help_completions_and_the_manual_name_every_flag() {
    let folder = Folder::new();
    let script = folder.nimply(&["completions", "bash"]).succeeds();
    let help =
        ["run", "play", "fmt", "examples"].map(|command| folder.nimply(&[command, "--help"]).succeeds()).concat();
    let flags =
        help.split_whitespace().filter(|word| word.starts_with("--") && !["--help", "--interactive"].contains(word));
    assert!(flags.clone().count() > 10);
    for flag in flags {
        assert!(script.contains(flag) && include_str!("../../docs/command.md").contains(flag), "{flag}");
    }
    assert_eq!(folder.nimply(&["--version"]).succeeds(), concat!("nimply ", env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn the_help_topics_run() {
    let topics = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/cli/repl/topics")).unwrap();
    for topic in topics {
        let run = run(&std::fs::read_to_string(topic.unwrap().path()).unwrap());
        assert_eq!(run.stderr, "");
        assert!(!run.succeeds().is_empty());
    }
}
