//! The prompt, driven through a pseudo-terminal as a person would drive it.

mod saving;

use std::process::Command;

use rexpect::process::WaitStatus;
use rexpect::session::{Options, PtySession, spawn_with_options};

use crate::support::Folder;

/// Only a guard against a hang.
const PATIENCE_MS: u64 = 120_000;
/// The line editor asks for bracketed paste once it is ready for keys, just before it draws a prompt.
const READY: &str = "\x1b[?2004h";
const STICKS: &str = "game sticks { state n = 5; move take(k in 1..most()) when k <= n { n -= k }; \
                      utility: if turn == MAX { -1 } else { 1 } }";

struct Terminal(PtySession);

impl Terminal {
    fn spawn(folder: &Folder, arguments: &[&str], no_color: &str) -> Terminal {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nimply"));
        command.args(arguments).current_dir(folder.path()).env("TERM", "xterm").env("NO_COLOR", no_color);
        command.env("NIMPLY_HISTORY", folder.path().join("history"));
        Terminal(spawn_with_options(command, Options::new().timeout_ms(Some(PATIENCE_MS))).unwrap())
    }

    fn at_prompt(folder: &Folder) -> Terminal {
        let mut terminal = Terminal::spawn(folder, &[], "1");
        terminal.wait_for(READY);
        terminal
    }

    /// What is shown before `text`.
    #[track_caller]
    fn wait_for(&mut self, text: &str) -> String {
        self.0.exp_string(text).unwrap()
    }

    fn press(&mut self, keys: &str) {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
    }

    /// Types a line, and gives what is shown between it and the next prompt.
    #[track_caller]
    fn enter(&mut self, line: &str) -> String {
        self.press(&format!("{line}\r"));
        self.wait_for("\x1b[?2004l");
        self.wait_for(READY).replace("\r\n", "\n").trim().to_owned()
    }

    #[track_caller]
    fn ends_with(mut self, status: i32) {
        self.0.exp_eof().unwrap();
        let ending = self.0.process().wait().unwrap();
        assert!(matches!(ending, WaitStatus::Exited(_, code) if code == status), "{ending:?}");
    }
}

#[test]
fn an_input_goes_on_until_it_is_complete() {
    let folder = Folder::new();
    let mut terminal = Terminal::at_prompt(&folder);
    assert_eq!(terminal.enter("fn triple(x) {"), "");
    terminal.wait_for("... ");
    for line in ["\t3 *", "", "x", "}"] {
        assert_eq!(terminal.enter(line), "");
    }
    assert_eq!(terminal.enter("triple(5)"), "15");
    assert_eq!(terminal.enter("ans + 1"), "16");
    for line in ["max(1,", "", ""] {
        assert_eq!(terminal.enter(line), "");
    }
    assert!(terminal.enter("").contains("never closed"));
    terminal.press("\x04");
    terminal.ends_with(0);
}

#[test]
fn a_pasted_file_is_one_input_and_keys_typed_ahead_are_kept() {
    let folder = Folder::new();
    let mut terminal = Terminal::at_prompt(&folder);
    assert_eq!(terminal.enter("\x1b[200~later(1)\r\rfn later(x) = if x > 0 { 7 }\r\telse { 8 }\r\x1b[201~"), "7");
    assert_eq!(terminal.enter("\x1b[200~:type later(1)\rlater(0)\x1b[201~"), "Int\n8");
    terminal.press("let a = 111\rlet b = [a,\ra]\rsum(b)\r");
    terminal.wait_for("222");
}

#[test]
fn tab_completes_names_fields_settings_commands_and_paths() {
    let folder = Folder::new();
    folder.write("numbers.txt", "41").write("shelf.game", "let shelved = 3");
    let mut terminal = Terminal::at_prompt(&folder);
    terminal.enter("let heap_size = 7; tree t = [[3, 5], [3, 9]]");
    assert_eq!(terminal.enter("popcou\t(heap_s\t)"), "3");
    assert_eq!(terminal.enter("solve(t, alphabeta(prune_\tfalse)).lea\t"), "4");
    assert_eq!(terminal.enter("int(lines(\"num\t\")[0])"), "41");
    terminal.enter(":lo\t shel\t");
    assert_eq!(terminal.enter("shelved"), "3");
}

#[test]
fn a_failed_input_changes_nothing() {
    let folder = Folder::new();
    let mut terminal = Terminal::at_prompt(&folder);
    terminal.enter("var n = 1");
    assert!(terminal.enter("n = 2; let lost = 3; n // 0").contains("zero"));
    assert!(terminal.enter("n && n").contains("write `and`"));
    assert!(terminal.enter("lost").contains("error"));
    assert_eq!(terminal.enter("n"), "1");
}

#[test]
fn ctrl_c_stops_an_endless_search_and_keeps_the_definitions() {
    let folder = Folder::new();
    let mut terminal = Terminal::at_prompt(&folder);
    terminal.enter("var kept = 5; game stuck { state n = 1; move spin { while n > 0 { n = n % 7 + 1 } }; utility: n }");
    terminal.press("kept = 6; print(6 * 111); solve(stuck, alphabeta)\r");
    terminal.wait_for("666");
    terminal.press("\x03");
    assert!(terminal.wait_for(READY).contains("interrupted"));
    assert!(folder.read("history").contains("solve(stuck, alphabeta)"));
    terminal.enter("[1,");
    terminal.press("\x03");
    terminal.wait_for(READY);
    assert_eq!(terminal.enter("kept + stuck.n"), "6");
}

#[test]
fn ctrl_c_ends_a_script_with_status_130() {
    let folder = Folder::new();
    let mut terminal = Terminal::spawn(&folder, &["eval", "print(6 * 111); while true { }"], "1");
    terminal.wait_for("666");
    terminal.press("\x03");
    terminal.ends_with(130);
}

#[test]
fn redefining_a_helper_changes_the_games_that_use_it() {
    let folder = Folder::new();
    let mut terminal = Terminal::at_prompt(&folder);
    terminal.enter(&format!("fn most() = 3; {STICKS}"));
    assert_eq!(terminal.enter("solve(sticks).value"), "1");
    terminal.enter("fn most() = 4");
    assert_eq!(terminal.enter("solve(sticks).value"), "-1");
    assert!(terminal.enter("fn most() = \"four\"").contains("error"));
    assert_eq!(terminal.enter("most()"), "4");
}

#[test]
fn history_outlives_the_session() {
    let folder = Folder::new();
    Terminal::at_prompt(&folder).enter("6 * 7");
    assert_eq!(Terminal::at_prompt(&folder).enter("\x1b[A"), "42");
}

#[test]
fn a_bad_byte_in_the_history_loses_no_entry() {
    let folder = Folder::new();
    folder.write("history", b"#V2\n1 + 1\n\"\xff\"\n[2,\\n3]");
    let mut terminal = Terminal::at_prompt(&folder);
    assert_eq!(terminal.enter("\x1b[A"), "[2, 3]");
    terminal.enter("4");
    folder.write("history", [folder.read("history").as_bytes(), b"# \xfe\n"].concat());
    terminal.enter("5");
    assert_eq!(folder.read("history"), "#V2\n1 + 1\n\"\u{fffd}\"\n[2,\\n3]\n4\n# \u{fffd}\n5\n");
}

#[test]
fn a_limit_ends_only_its_input() {
    let input = "var kept = 5\nkept = 6; while kept > 0 { }\nkept\n";
    let run = Folder::new().nimply_with_input(&["-i", "--time-limit", "1"], input);
    assert_eq!(run.stdout, "5\n");
    run.fails(3, "time limit");
}

#[test]
fn a_long_input_ends_where_its_brackets_strings_and_operators_do() {
    let lines = |line: &str| line.repeat(60);
    let (list, sum, text) = (lines("  \"]\", # )\n"), lines("1 +\n\n"), lines("(\n"));
    let input = format!(
        "len([\n{list}])\n{sum}1\nlen([\"\"\"\n{text}\"\"\", f\"\"\"{{1}}\n{text}\"\"\"])\n[\n{list}1 2,\n{list}]\n7\n"
    );
    let run = Folder::new().nimply_with_input(&["-i"], &input);
    assert_eq!((&*run.stdout, run.stderr.matches("error").count()), ("60\n61\n2\n7\n", 1), "{}", run.stderr);
}

#[test]
fn a_state_made_with_an_earlier_enum_is_explained() {
    let input = "enum C { R }\ngame g { state c = R; utility: 0 }\nlet old = g\nenum C { R, G }\nold.c == R\n";
    Folder::new().nimply_with_input(&["-i"], input).fails(2, "made with the earlier `C`");
}

#[test]
fn an_import_leaves_the_users_own_definitions() {
    let folder = Folder::new();
    folder.write("lib.game", "let k = 2\nfn twice(x) = k * x\nfn mine() = 0");
    let input = "var k = 10\nfn mine() = 1\nimport \"lib.game\"\n(k, mine(), twice(1))\n";
    assert_eq!(folder.nimply_with_input(&["-i"], input).succeeds(), "(10, 1, 2)\n");
}

#[test]
fn code_and_errors_have_colour_unless_it_is_refused() {
    let folder = Folder::new();
    for (no_color, coloured) in [("", true), ("1", false)] {
        let mut terminal = Terminal::spawn(&folder, &[], no_color);
        terminal.wait_for(READY);
        terminal.press("let x = ?\r");
        let shown = terminal.wait_for("has no meaning");
        assert_eq!((shown.contains("\x1b[35mlet"), shown.contains("\x1b[0m")), (coloured, coloured), "{shown:?}");
    }
}

#[test]
fn a_whole_game_is_played() {
    let folder = Folder::new();
    folder.write("sticks.game", format!("fn most() = 3\n{STICKS}"));
    let mut terminal = Terminal::spawn(&folder, &["play", "sticks.game", "sticks"], "1");
    assert!(terminal.wait_for(READY).contains("1) take(1)  2) take(2)  3) take(3)"));
    assert!(terminal.enter("4").contains("not a move"));
    assert!(terminal.enter("hint").starts_with("Hint: 1) take(1)"));
    assert!(terminal.enter("1").contains("MIN plays"));
    assert!(terminal.enter("undo").contains("3) take(3)"));
    terminal.press("take 2\r");
    terminal.wait_for("MIN plays take(3)");
    terminal.wait_for("Game over: MIN wins");
    terminal.ends_with(0);
}

#[test]
fn the_commands_load_list_save_and_reset() {
    let folder = Folder::new();
    folder.write("rules.game", "let size = 1").write("mine.game", "# mine");
    let mut terminal = Terminal::at_prompt(&folder);
    terminal.enter(":load rules.game");
    terminal.enter("fn area() = size * size");
    folder.write("rules.game", "let size = 3");
    terminal.enter(":reload");
    assert!(terminal.enter(":time area()").starts_with("9\nThat took"));
    assert_eq!(terminal.enter(":type area() / 2"), "Exact");
    assert_eq!(terminal.enter(":list area"), "fn area() = size * size");
    assert!(terminal.enter(":help gcd").starts_with("gcd("));
    assert!(terminal.enter(":help forced").contains(", in a game\n  Whether the mover"));
    assert!(terminal.enter(":help .solvable").starts_with(".solvable, a field of the "));
    assert!(terminal.enter(":save mine.game").contains("did not make"));
    terminal.enter(":save kept");
    terminal.enter(":reset");
    assert_eq!(terminal.enter(":list"), "Nothing is defined yet.");
    terminal.press(":q\r");
    terminal.ends_with(0);
    assert_eq!(folder.nimply(&["eval", "area()", "kept.game"]).succeeds(), "9\n");
    assert_eq!(folder.read("mine.game"), "# mine");
}

#[test]
fn piped_lines_are_taken_as_typed_with_i() {
    let folder = Folder::new();
    let run =
        folder.write("a.game", "let n = 1").nimply_with_input(&["-i", "a.game"], "let n = n +\n  1\nm\n:type n\nn\n");
    assert_eq!((run.status, &*run.stdout), (Some(2), "Int\n2\n"));
}

#[test]
fn a_saved_file_gives_the_values_that_the_prompt_had() {
    let folder = Folder::new();
    folder.write("lib.game", "fn twice(x) = 2 * x");
    let session = "import \"lib.game\"\nlet a = 1\nlet b = twice(a)\nlet a = 1 * 1\n4 / 2\nlet c = ans\nlet d = \"x\"\n\
                   let d = d ++ d\nvar e = 0\ne += 5\n:save ../kept\n";
    assert_eq!(folder.nimply_with_input(&[], session).succeeds(), "2\n");
    let values = folder.nimply(&["eval", "(a, b, c ** -1, d)", "../kept.game"]).succeeds();
    assert_eq!(values, "(1, 2, 1/2, \"xx\")\n");
    assert!(folder.read("../kept.game").contains("var e = 5"));
}

#[test]
fn saved_code_reads_the_files_that_it_read_or_is_named_as_lost() {
    let folder = Folder::new();
    folder.write("d.txt", "here").write("lib/d.txt", "in lib").write("only.txt", "only here").write("o/d.txt", "other");
    let library = "fn near() = lines(path: \"d.txt\")\nfn far() = lines(\"only.txt\")\nfn any_file(name) = lines(name)";
    folder.write("lib/lib.game", library);
    let typed =
        "import \"lib/lib.game\"\nfn own() = lines(\"d.txt\")\nlet kept = own()\n:save s.game\n:save o/s.game\n";
    let said = folder.nimply_with_input(&["-i", "--allow-read", "."], typed).stderr;
    let (beside, below) = said.split_once("Wrote o/s.game").unwrap_or_else(|| panic!("{said}"));
    assert!(
        beside.contains("`any_file` is left out: it reads a file") && beside.matches("left out").count() == 1,
        "{said}"
    );
    assert!(below.contains("`own` is left out: it reads a file") && below.contains("`near` is left out"), "{said}");

    let eval = |source, file| folder.nimply(&["eval", source, file]).succeeds();
    assert_eq!(eval("near() ++ far() ++ own()", "s.game"), "[\"in lib\", \"only here\", \"here\"]\n");
    assert_eq!(eval("kept", "o/s.game"), "[\"here\"]\n");
}

#[test]
fn input_reads_the_keyboard_and_ctrl_c_ends_the_wait() {
    let folder = Folder::new();
    let mut terminal = Terminal::at_prompt(&folder);
    for keys in ["41\r", "\x03"] {
        terminal.enter("print(6 * 111, end: \"\"); let n = int(input(\"? \"))");
        terminal.wait_for("666? ");
        terminal.press(keys);
        terminal.wait_for(READY);
        assert_eq!(terminal.enter("print(n + 1, end: \"\")"), "42");
    }
    let mut script = Terminal::spawn(&folder, &["eval", "print(6 * 111); input()"], "1");
    script.wait_for("666");
    script.press("\x03");
    script.ends_with(130);
}
