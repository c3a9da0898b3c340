//! What a program may read and write, and what it may send to the terminal.

use std::fs;

use crate::support::{Folder, run};

const TREE: &str = "tree t = [[3, 5], [2, 9]]\n";

/// A working directory with `secret.txt` beside it.
fn beside_a_secret() -> Folder {
    let folder = Folder::new();
    folder.write("../secret.txt", "secret");
    folder
}

fn reading(path: &str) -> String {
    format!("print(lines({path:?})[0])")
}

fn drawing(path: &str) -> String {
    format!("{TREE}draw(t, {path:?})")
}

#[test]
fn files_beside_the_program_and_in_the_working_directory_are_read() {
    let folder = Folder::new();
    folder
        .write("here.txt", "here")
        .write("../far/data/there.txt", "there")
        .write("../far/lib/a.game", "import \"../b.game\"");
    folder.write("../far/b.game", "let b = 7");
    let program = format!("import \"lib/a.game\"\n{}\n{}\nb", reading("here.txt"), reading("data/there.txt"));
    assert_eq!(folder.write("../far/main.game", program).nimply(&["../far/main.game"]).succeeds(), "here\nthere\n7\n");
}

#[test]
fn files_outside_are_refused_in_the_same_words_whether_or_not_they_exist() {
    let folder = beside_a_secret();
    folder.write("sub/x", "").write("../workshop/secret.txt", "secret");
    let absolute = folder.path().with_file_name("secret.txt").display().to_string();
    for path in [
        "../secret.txt",
        "../absent.txt",
        "sub/../../secret.txt",
        "no/../../secret.txt",
        "../workshop/secret.txt",
        &absolute,
    ] {
        folder.run(&reading(path), &[]).fails(1, "it lies outside");
    }
    assert_eq!(folder.run(&reading(&absolute), &["--allow-read", ".."]).succeeds(), "secret\n");
}

#[test]
fn hidden_files_and_folders_are_refused_below_an_allowed_folder_only() {
    let folder = Folder::new();
    folder.write(".env", "x").write(".private/notes.txt", "notes").write("sub/x", "");
    folder.run(&reading(".env"), &[]).fails(1, "hidden");
    folder.run(&reading(".private/notes.txt"), &[]).fails(1, "hidden");
    folder.run(&reading("sub"), &[]).fails(1, "it is a folder");
    assert_eq!(folder.run(&reading(".private/notes.txt"), &["--allow-read", ".private"]).succeeds(), "notes\n");
}

#[cfg(unix)]
#[test]
fn links_are_resolved_before_reading_and_pipes_are_refused() {
    let folder = beside_a_secret();
    folder.write(".env", "x").write("real.txt", "real");
    for (target, link) in
        [("../secret.txt", "leak.txt"), ("..", "up"), (".env", "env.txt"), ("real.txt", "alias.txt"), ("loop", "loop")]
    {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    assert!(std::process::Command::new("mkfifo").arg(folder.path().join("pipe")).status().unwrap().success());
    for (path, why) in [
        ("leak.txt", "outside"),
        ("up/secret.txt", "outside"),
        ("env.txt", "hidden"),
        ("pipe", "regular"),
        ("loop", "regular"),
    ] {
        folder.run(&reading(path), &[]).fails(1, why);
    }
    assert_eq!(folder.run(&reading("alias.txt"), &[]).succeeds(), "real\n");
}

#[test]
fn pictures_go_under_out_and_replace_only_pictures() {
    let folder = Folder::new();
    for _ in 0..2 {
        folder.run(&drawing("week/t.dot"), &["--out", "figures"]).succeeds();
    }
    for name in ["t.svg", "t.html", "t.tex", "t.efg"] {
        folder.run(&format!("{}\ndraw(t, {name:?})", drawing(name)), &[]).succeeds();
    }
    assert!(folder.read("figures/week/t.dot").contains("digraph"));
    folder.write("thesis.tex", "my work").run(&drawing("thesis.tex"), &[]).fails(1, "did not make");
    assert_eq!(folder.read("thesis.tex"), "my work");
}

#[test]
fn pictures_are_not_written_outside_or_hidden() {
    let folder = Folder::new();
    let outside = folder.path().with_file_name("t.dot");
    for path in ["../t.dot", "new/../../t.dot", &outside.display().to_string()] {
        folder.run(&drawing(path), &[]).fails(1, "it lies outside");
    }
    folder.run(&drawing("../t.dot"), &["--out", "figures"]).fails(1, "it lies outside");
    folder.run(&drawing(".config/t.dot"), &[]).fails(1, "hidden");
    assert!(!outside.exists());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "only the program is there");
}

#[cfg(unix)]
#[test]
fn pictures_are_not_written_through_links_that_lead_outside() {
    let folder = Folder::new();
    for (target, link) in [("..", "up"), ("../t.dot", "dangling.dot"), ("../new", "nowhere")] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    for path in ["up/t.dot", "dangling.dot", "nowhere/t.dot"] {
        folder.run(&drawing(path), &[]).fails(1, path);
    }
    assert_eq!(
        fs::read_dir(folder.path().parent().unwrap()).unwrap().count(),
        1,
        "only the working directory is there"
    );
}

#[test]
fn control_characters_never_reach_the_terminal_raw() {
    let nasty = "\u{1b}[2J\u{7}\u{9b}\u{202e}";
    let folder = Folder::new();
    folder.write("data.txt", nasty);
    let program = format!("let s = \"{nasty}\"\nprint(s)\n[s]\nlines(\"data.txt\")\nassert s == \"{nasty}!\", s");
    for run in [
        folder.run(&program, &[]),
        folder.run(&program, &["--json"]),
        run(&format!("1 {nasty}")),
        folder.nimply(&[nasty]),
    ] {
        let shown = run.stdout + &run.stderr;
        assert!(shown.contains("1b"), "{shown}");
        assert!(!shown.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']), "{shown:?}");
    }
}
