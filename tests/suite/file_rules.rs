//! What a program may read and write, and what it may send to the terminal.

use std::fs;

use crate::support::{Folder, Run, run};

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

/// Runs `nimply ARGUMENTS` in `folder`, which is also the home folder.
fn at_home(folder: &Folder, arguments: &[&str], input: &str) -> Run {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_nimply"));
    command.args(arguments).current_dir(folder.path()).write_stdin(input).env("NO_COLOR", "1");
    let output = command.env("HOME", folder.path()).env("USERPROFILE", folder.path()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code(), stdout, stderr }
}

#[test]
fn a_program_and_its_imports_read_under_its_folder() {
    let folder = Folder::new();
    folder.write("../far/data/there.txt", "there").write("../far/lib/a.game", "import \"../b.game\"");
    folder.write("../far/b.game", "let b = 7");
    let program = format!("import \"lib/a.game\"\n{}\nb", reading("data/there.txt"));
    assert_eq!(folder.write("../far/main.game", program).nimply(&["../far/main.game"]).succeeds(), "there\n7\n");
}

#[test]
fn the_working_directory_is_closed_to_a_program_however_it_is_started() {
    let folder = Folder::new();
    let here = folder.write("notes.txt", "private").path().join("notes.txt").display().to_string();
    folder.write("got/outer.game", "import \"x.game\"");
    for path in ["notes.txt", "../notes.txt", &here] {
        folder.write("got/x.game", format!("let text = lines({path:?})\nprint(text)"));
        for run in [
            folder.nimply(&["got/x.game"]),
            folder.nimply(&["got/outer.game"]),
            folder.nimply(&["eval", "text", "got/x.game"]),
            folder.nimply(&["eval", "import \"got/outer.game\""]),
            folder.nimply_with_input(&["-i"], ":load got/x.game"),
            folder.nimply_with_input(&["-i"], "import \"got/x.game\""),
        ] {
            assert!(!run.stdout.contains("private"));
            run.fails(1, "outside the program's folder");
        }
        assert_eq!(folder.nimply(&["got/x.game", "--allow-read", "."]).succeeds(), "[\"private\"]\n");
    }
    folder.write("got/x.game", reading("notes.txt"));
    let present = folder.nimply(&["got/x.game"]);
    fs::remove_file(here).unwrap();
    assert_eq!(present, folder.nimply(&["got/x.game"]));
}

#[test]
fn what_the_user_types_reads_the_working_directory_and_lends_that_to_no_file() {
    let folder = Folder::new();
    folder
        .write("notes.txt", "private")
        .write("../far/own.txt", "own")
        .write("../near/y.game", reading("../far/own.txt"));
    folder.write("../far/x.game", "let text = [\"\"]\nfn load(path) = lines(path)\ntext[0]");
    let typed = |source| folder.nimply(&["eval", source, "../far/x.game"]);
    assert_eq!(typed("print(lines(\"notes.txt\")[0], lines(\"../far/own.txt\")[0])").succeeds(), "private own\n");
    typed("load(\"notes.txt\")").fails(1, "outside the program's folder");
    assert!(folder.nimply(&["../far/x.game", "--set", "text=lines(\"notes.txt\")"]).succeeds().contains("private"));
    folder.nimply_with_input(&["-i"], ":load ../far/x.game\n:load ../near/y.game").fails(1, "it lies outside");
}

#[test]
fn a_program_in_the_home_folder_or_above_reads_no_subfolder() {
    let folder = Folder::new();
    let private = reading("Documents/notes.txt");
    folder.write("Documents/notes.txt", "private").write("near.txt", "near");
    folder
        .write("x.game", format!("{}\n{private}", reading("near.txt")))
        .write("../above.game", reading("work/near.txt"));
    assert_eq!(at_home(&folder, &["x.game"], "").stdout, "near\n");
    for run in [
        at_home(&folder, &["x.game"], ""),
        at_home(&folder, &["../above.game"], ""),
        at_home(&folder, &[], &private),
        at_home(&folder, &["run", "-"], &private),
        at_home(&folder, &[], &format!(":reset\n{private}")),
    ] {
        run.fails(1, "home folder");
    }
    assert_eq!(at_home(&folder, &["x.game", "--allow-read", "Documents"], "").succeeds(), "near\nprivate\n");
    assert_eq!(at_home(&folder, &["eval", &private], "").succeeds(), "private\n");
    assert_eq!(at_home(&folder, &["-i"], &private).succeeds(), "private\n");
    assert_eq!(folder.nimply_with_input(&[], &private).succeeds(), "private\n");
}

#[test]
fn a_program_reads_back_what_it_has_drawn() {
    let folder = Folder::new();
    folder.write("../far/x.game", format!("{}\nsolve(read_efg(\"t.efg\")).value", drawing("t.efg")));
    assert_eq!(folder.nimply(&["../far/x.game"]).succeeds(), "3\n");
    folder.write("../far/x.game", "read_efg(\"t.efg\")").nimply(&["../far/x.game"]).fails(1, "outside");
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
    for (target, link) in [
        ("../absent.txt", "probe.txt"),
        ("../absent", "nowhere"),
        ("real.txt", "real.game"),
        ("../secret.txt", "leak.txt"),
        ("..", "up"),
        (".env", "env.txt"),
        ("real.txt", "alias.txt"),
        ("loop", "loop"),
    ] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    assert!(std::process::Command::new("mkfifo").arg(folder.path().join("pipe")).status().unwrap().success());
    for (path, why) in [
        ("leak.txt", "outside"),
        ("up/secret.txt", "outside"),
        ("env.txt", "hidden"),
        ("pipe", "regular"),
        ("probe.txt", "outside"),
        ("nowhere/secret.txt", "outside"),
        ("loop", "round in a loop"),
    ] {
        folder.run(&reading(path), &[]).fails(1, why);
    }
    assert_eq!(folder.run(&reading("alias.txt"), &[]).succeeds(), "real\n");
    folder.run("import \"real.game\"", &[]).fails(2, "not a `.game` file");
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
fn a_picture_that_was_changed_is_left_alone() {
    let folder = Folder::new();
    for name in ["t.svg", "t.html", "t.tex", "t.dot", "t.efg"] {
        let other = format!("tree t = [1, 2]\ndraw(t, {name:?}, title: \"other\")");
        folder.run(&drawing(name), &[]).succeeds();
        let drawn = folder.read(name);
        for changed in
            [format!("{drawn}\n"), drawn.replacen('9', "8", 1), drawn[..drawn.find("sum").unwrap() + 9].to_owned()]
        {
            folder.write(name, &changed).run(&other, &[]).fails(1, "has been changed since nimply wrote it");
            assert_eq!(folder.read(name), changed);
        }
        assert_eq!(folder.write(name, &drawn).run(&other, &[]).stderr, "");
        assert!(folder.read(name).contains("other"));
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 6, "only the program and its pictures are there");
    let thesis = "\\caption{Drawn by nimply}";
    folder.write("thesis.tex", thesis).run(&drawing("thesis.tex"), &[]).fails(1, "did not make");
    assert_eq!(folder.read("thesis.tex"), thesis);
}

#[test]
fn a_picture_without_a_checksum_is_kept_beside_the_new_one() {
    let folder = Folder::new();
    let olds = [("t.old.tex", "% Drawn by nimply\nfirst"), ("t.old2.tex", "% Drawn by nimply\nsecond")];
    for (kept, old) in olds {
        folder.write("t.tex", old).run(&drawing("t.tex"), &[]).fails(0, &format!("kept as `{kept}`"));
        assert!(folder.read("t.tex").contains("tikzpicture"));
    }
    olds.iter().for_each(|(kept, old)| assert_eq!(folder.read(kept), *old));
}

#[cfg(unix)]
#[test]
fn a_picture_replaces_the_target_of_a_link() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("real.dot", folder.path().join("link.dot")).unwrap();
    for _ in 0..2 {
        folder.run(&drawing("link.dot"), &[]).succeeds();
        assert!(folder.path().join("link.dot").is_symlink() && folder.read("real.dot").contains("digraph"));
    }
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
