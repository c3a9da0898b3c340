//! Input and output of scripts, their errors, and what the top level shows.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use crate::support::{Folder, Run, run, run_on_both};

fn run_with_input(source: &str, input: &str) -> Run {
    Folder::new().write("main.game", source).nimply_with_input(&["main.game"], input)
}

/// A script whose input stays open, and the lines of its output.
fn start(source: &str, flags: &[&str]) -> (Child, impl Iterator<Item = String> + use<>) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_nimply"));
    command.args(["eval", source]).args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    (child, lines)
}

#[test]
fn input_is_read_by_lines_however_they_end() {
    let source = "print([input()], lines(\"-\"), lines(\"-\"))";
    for input in ["a b\n\nλ\n", "\u{feff}a b\r\n\r\nλ"] {
        assert_eq!(run_with_input(source, input).succeeds(), "[\"a b\"] [\"\", \"λ\"] []\n");
    }
    assert_eq!(
        run_with_input("let _ = input(); print(table(\"-\"))", "2\n1 2\n3 4").succeeds(),
        "[[1.0, 2.0], [3.0, 4.0]]\n"
    );
}

#[test]
fn many_blocks_of_input_and_output_stay_in_order() {
    let numbers: Vec<String> = (0..30_000).map(|number| (number * 7919).to_string()).collect();
    let text = format!("{}\n{}\n", numbers.join("\n"), numbers.join(" "));
    let source =
        "for _ in 1..30_000 { print(int(input())) }\nprint(join([int(word) for word in split(input())], \" \"))";
    assert!(run_with_input(source, &text).succeeds() == text);
}

#[test]
fn the_prompt_reads_what_is_typed_next_and_a_piped_program_cannot() {
    let typed = "let n = int(input())\n41\nn + 1\nlines(\"-\")\n1 +\n";
    assert_eq!(Folder::new().nimply_with_input(&["-i"], typed).succeeds(), "42\n[\"1 +\"]\n");
    for arguments in [&[][..], &["run", "-"]] {
        for program in ["input()", "lines(\"-\")"] {
            Folder::new().nimply_with_input(arguments, program).fails(1, "the program itself came from there");
        }
    }
}

#[test]
fn bad_input_is_an_error_at_its_line_and_what_was_printed_stays() {
    for (statement, input, says) in [
        ("input()", "", "end of input"),
        ("int(input())", "seven", "\"seven\" is not an Int"),
        ("int(input())", "1 2", "split(text)"),
        ("[int(word) for word in split(input())]", "1 x 3", "\"x\" is not an Int"),
        (
            "for i in 1..99_999 { let _ = float(if i < 99_999 { \"1\" } else { input() }) }",
            "nan",
            "\"nan\" is not a number",
        ),
        ("float(input())", "1,5", "\"1,5\" is not a number"),
        ("let (a, b) = split(input())", "1 2 3", "unpacks 2 items, but the list has 3"),
        ("for (a, b) in [split(input())] { }", "1", "unpacks 2 items, but the list has 1"),
        ("f\"{1:{input()}}\"", "2q", "\"2q\" is not a format"),
        ("f\"{1.5:.{input()}f}\"", "99999999999999999999", "precision may be at most 10,000"),
        ("f\"{1/2:d}\"", "", "1/2, which is not whole"),
        ("[1][-1..]", "", "the index -1 is negative"),
        ("pow_mod(2, -1, 4)", "", "2 has no inverse modulo 4"),
        ("mul_mod(2, 1, 0)", "", "the modulus must be positive"),
        ("lcm(2 ** 62, 3)", "", "overflow"),
        ("round(9223372036854775807, -1)", "", "overflow"),
        ("for _ in stepped(1..3, 0) { }", "", "steps of 0"),
        ("mean(1..0)", "", "`mean` of nothing"),
        ("random(1..0)", "", "nothing to choose from"),
        ("ord(input())", "ab", "needs one character"),
        ("chr(0xd800)", "", "no character has the code 55296"),
    ] {
        let outcome = run_with_input(&format!("print(1, 2, separator: \"-\", end: \"!\")\n{statement}"), input);
        assert_eq!(outcome.stdout, "1-2!", "{statement}");
        assert!(outcome.fails(1, says).contains("main.game:2:"), "{statement}");
    }
}

#[test]
fn a_wrong_format_or_call_is_found_before_anything_runs() {
    for (statement, says) in [
        ("f\"{1:.f}\"", "\".f\" is not a format"),
        ("f\"{1:99999999999}\"", "width may be at most 1,000,000"),
        ("f\"{0.5:x}\"", "does not suit a Float"),
        ("f\"{1:.2}\"", "end it with `f`"),
        ("f\"{\"a\":.2f}\"", "does not suit a String"),
        ("let (a, b) = \"ab\"", "split(text)"),
        ("print(1, sep: \"\")", "separator"),
        ("print(1, end: 2)", "needs a String for `end`"),
        ("csv([(1, 2)])", "named tuples"),
        ("[1: 2] - 1", "m - {key}"),
        ("game g { state n = 0; move m => n = random(1..6); utility: n }", "rules may not call `random`"),
        ("problem p { state n in 0..1; maximize: int(input()) }", "rules may not call `input`"),
    ] {
        let outcome = run(&format!("print(1)\n{statement}"));
        assert_eq!(outcome.stdout, "", "{statement}");
        assert!(outcome.fails(2, says).contains("main.game:2:"), "{statement}");
    }
}

#[test]
fn output_is_seen_before_a_wait_for_input_and_during_a_loop() {
    let (mut child, mut lines) = start("print(1); print(int(input()) + 1); while true { }", &["--time-limit", "300"]);
    assert_eq!(lines.next().unwrap(), "1");
    child.stdin.as_mut().unwrap().write_all(b"6\n").unwrap();
    assert_eq!(lines.next().unwrap(), "7");
    assert!(child.try_wait().unwrap().is_none());
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_limit_ends_a_wait_for_input() {
    let (mut child, lines) = start("print(1, end: \"\"); input()", &["--time-limit", "1"]);
    assert_eq!(lines.collect::<Vec<_>>(), ["1"]);
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[test]
fn draws_follow_the_seed_and_go_on_from_input_to_input() {
    let draws = |seed| Folder::new().nimply_with_input(&["-i", "--seed", seed], "random()\nrandom()\n").succeeds();
    let both = draws("1");
    assert!(both == draws("1") && both != draws("2") && both.lines().next() != both.lines().last());
    assert_eq!(Folder::new().run("random(); random()", &["--seed", "1"]).succeeds(), both);
}

#[test]
fn a_failed_all_names_its_first_counterexample_and_repeats_no_effect() {
    for claim in [
        "all(seen(a * b) < 6 for a in 1..3 for b in 1..3 if b > a)",
        "all([seen(a * b) < 6 for a in 1..3 for b in a + 1..3])",
        "all(all(b > 0 and seen(a * b) < 6 for b in stepped(a + 1..3, 1)) for a in 1..3)",
        "not any(seen(a * b) >= 6 for (a, b) in [[1, 2], [1, 3], [2, 3], [3, 3]])",
    ] {
        let outcome = run_on_both(&format!("fn seen(x) {{ print(x); x }}\nassert {claim}"));
        assert_eq!(outcome.stdout, "2\n3\n6\n", "{claim}");
        outcome.fails(1, "counterexample is a = 2, b = 3 note: left: 6 note: right: 6");
    }
    run("assert all([true, false]), \"none\"").fails(1, "assertion failed: none");
}

#[test]
fn grids_and_records_are_shown_as_rows() {
    let rook = "impartial rook(a, b) { move up(k in 1..a) => rook(a - k, b); move left(k in 1..b) => rook(a, b - k) }";
    let source = format!(
        "{rook}\nlet t = grundy_table(rook, [1, 10], 2..3)\nt\n[[3, 2], [8, 9]]\noptions(nim(2))\nprint(t)\n[[1], [2, 3]]\nbits(2)"
    );
    let shown = "   │ 2  3\n───┼─────\n 1 │ 3  2\n10 │ 8  9\n  │ 0  1\n──┼─────\n0 │ 3  2\n1 │ 8  9\n  │ name     to\n──┼────────────────\n\
                 0 │ take(1)  nim(1)\n1 │ take(2)  nim(0)\n[[3, 2], [8, 9]]\n[[1], [2, 3]]\nbits(2)\n";
    assert_eq!(run(&source).succeeds(), shown);
    let grown =
        format!("{rook}\nvar t = grundy_table(rook, [1, 10], 2..3)\nfor i in 1..99_999 {{ t ++= [[i, i]] }}\nt");
    assert!(run(&grown).succeeds().ends_with("100000 │ 99999  99999\n"));
    assert_eq!(Folder::new().run("[[3, 2], [8, 9]]", &["--json"]).succeeds(), "[[3,2],[8,9]]\n");
}

#[test]
fn only_a_game_of_wins_and_losses_says_who_wins() {
    let headline = |rules: &str, search: &str| {
        let game = format!("game g {{ state n = 5; move take(k in 1..2) when k <= n => n -= k; {rules} }}");
        run(&format!("{game}\nsolve(g{search})")).succeeds().split("value").next().unwrap().to_owned()
    };
    assert_eq!(headline("utility: if turn == MAX { -1 } else { 1 }", ""), "MAX wins: ");
    assert_eq!(
        headline("terminal: n <= 2; utility: if n == 2 { 0 } else if turn == MAX { -100 } else { 100 }", ""),
        "a draw: "
    );
    assert_eq!(headline("terminal: n < 5; utility(p): if turn == p { 1 } else { -1 }", ""), "MIN wins: ");
    for points in ["utility: int(turn == MIN)", "utility: n + 1", "utility: if turn == MAX { -1 } else { 2 }"] {
        assert_eq!(headline(points, ""), "");
    }
    assert_eq!(headline("utility: if turn == MAX { -1 } else { 1 }", ", alphabeta(depth: 1)"), "");
}

fn rows(text: &str) -> Run {
    Folder::new().write("data.csv", text).run("print(rows(\"data.csv\"))", &[])
}

#[test]
fn a_file_gives_the_same_rows_however_it_was_saved() {
    let expected = "[[\"n\": \"4\", \"who\": \"Ann, \\\"A\\\"\\n# B\"], [\"n\": \"\", \"who\": \"#2\"]]\n";
    for above in [
        "",
        "\u{feff}",
        "Guests\n",
        "Guests@\n@\n",
        "Guests, by table\n\n",
        "# a \"b, c\n",
        "Made@2024-01-31\n\n",
        "sep=@\n",
    ] {
        for (separator, end) in [(",", "\n"), (";", "\r\n"), ("\t", "\r")] {
            let text = format!("{above}who@n\n\"Ann, \"\"A\"\"\n# B\" @4\n@\n\n#2@\n");
            assert_eq!(
                rows(&text.replace('@', separator).replace('\n', end)).succeeds(),
                expected,
                "{text} with {separator}"
            );
        }
    }
    assert_eq!(rows("Prices, net\na;b\n1,5;2\n").succeeds(), "[[\"a\": \"1,5\", \"b\": \"2\"]]\n");
    assert_eq!(rows(",a\n0,x\n").succeeds(), "[[\"\": \"0\", \"a\": \"x\"]]\n");
    assert_eq!(rows("a, b\nx, \"y, z\"\n").succeeds(), "[[\"a\": \"x\", \"b\": \"y, z\"]]\n");
}

#[test]
fn rows_names_the_line_of_a_fault() {
    for (text, says) in [
        ("a,b\nx,y\nx,y,z\nx,y,z", "line 3 has 3 cells, but the header on line 1 names 2"),
        ("a;b;c\n1,5;2\n2,5;3", "line 2 has 2 cells, but the header on line 1 names 3"),
        ("a,b\nx,\"y\nz,w", "starts on line 2 has no closing quote"),
        ("a,b\n\"x\"y,z", "starts on line 2 goes on after its closing quote"),
        ("a,a\n1,2", "line 1 names two columns \"a\""),
        ("a,,c\n1,2,3", "line 2 fills column 2"),
        ("1,2\n3,4", "line 1 holds numbers"),
        ("Year,2024\nname,seats\nAnn,4", "line 1 could be the header, or a title above line 2"),
        ("name\nSmith, Ann\nJones, Bob", "line 1 could be the header"),
        ("Guests\n\nname\nAnn", "line 1 could be the header"),
        ("# of seats,name\n4,Ann\n2,Bob", "line 1 could be the header, or a comment"),
        ("", "no header"),
    ] {
        rows(text).fails(1, says);
    }
}

#[test]
fn table_does_not_take_a_row_of_one_word_for_a_header() {
    for text in ["x,x,x\n1,2,3", "a,b,c\nx,-,x\n1,2,3", "closed closed\n1 2"] {
        Folder::new().write("data.csv", text).run("table(\"data.csv\")", &[]).fails(1, "is not a number");
    }
}
