//! `:save`. The judge is the prompt itself: the same questions are put before saving and to a process that loads the file.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::Folder;

const COUNTDOWN: &str = "game g(n = 3) { state k = n; move take when k > 0 => k -= 1; utility: prize }";

struct Saved {
    answers: String,
    remarks: String,
    text: String,
}

/// Types `history`, asks each question, saves, and checks that the saved file alone gives the same answers.
#[track_caller]
fn save_and_load(folder: &Folder, flags: &[&str], history: &str, questions: &[&str]) -> Saved {
    let ask = |question: &&str| format!("print(\"?\")\n:type {question}\nprint([{question}])\n");
    let questions = "print(\"questions\")\n".to_owned() + &questions.iter().map(ask).collect::<String>();
    let before =
        folder.nimply_with_input(&[&["-i"], flags].concat(), &format!("{history}\n{questions}:save out/saved\n"));
    let after = folder.nimply_with_input(&["-i", "out/saved.game"], &questions);
    // A hidden model has a numbered name in the file.
    let answers = |output: &str| {
        let answers = output.split_once("questions\n").unwrap().1.to_owned();
        (1..30).rev().fold(answers, |answers, number| answers.replace(&format!("_{number}"), ""))
    };
    let text = folder.read("out/saved.game");
    let (expected, found) = (answers(&before.stdout), answers(&after.stdout));
    assert_eq!(expected.matches("?\n").count(), found.matches("?\n").count());
    // A name that the prompt did not know may come back with its enum.
    for (expected, found) in expected.split("?\n").zip(found.split("?\n")).filter(|(expected, _)| !expected.is_empty())
    {
        assert_eq!(expected, found, "{history}\n{text}");
    }
    Saved { answers: expected, remarks: before.stderr, text }
}

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("out/empty.txt", "");
    folder
}

/// As above, where nothing may fail or be lost.
#[track_caller]
fn keeps(folder: &Folder, history: &str, questions: &[&str]) -> Saved {
    let saved = save_and_load(folder, &[], history, questions);
    assert!(saved.remarks.starts_with("Saved "), "{}\n{}", saved.remarks, saved.text);
    saved
}

#[test]
fn a_value_of_any_type_is_written_down() {
    let values = [
        "-9223372036854775807 - 1",
        "[4/2, 1/3, exact(7) ** 50 / 3, -exact(2) ** 63]",
        "(4/2, (√5 - 1) / 2, 2 ** (1/3) + 1, √2 * exact(10) ** 30)",
        "[0.1 + 0.2, -inf, 1e300, 5e-324, 2.0]",
        r#"["\"\\\n\r\t\0\u{202e}“{é}”", ""]"#,
        "(n: (1,), side: MIN, marks: [R: {G}])",
        "([[x for x in [1/2] if x > 1], [3]], {s for s in [\"a\"] if false}, [x: [g] for x in 1..0], [], [:])",
        "([(a: *1, b: nim, c: mcts, d: t) for _ in 1..0], [solve(g) for _ in 1..0] ++ [kept][0..<0])",
        "(1..3, 5..1, bits(2), reals(1, 0, 1) == reals(1, 0, 1), [1..2])",
        "[nim(3) + nim(3) - *2 + 1/2 + 1, {0, up | -1}, value(up + star), value(1/2 - 2 * up) + *2, value({3 | up + star}), value(1), 0, -3/4, 2 * down, {|}, sticks(2, [1]) + *0]",
        "(octal(\"0.77\"), subtraction([1, 3]), sticks(_, [2]))",
        "[after(g(5), [\"take\"]), g]",
        "(p, at(p, b: [1, 0]), at(walk, x: 2), high(2))",
        "(t, uniform_tree([2], [0.5, -1.0]), uniform_tree([2], [(1, 2, 3), (3, 2, 1)]))",
        "[quick, quick(depth: 3), genetic(population: 10, selection: Rank)]",
        "(solve(g(2), quick), [solve(p, annealing(seed: n)) for n in 1..2], period(nim, limit: 20), prove(high(1)))",
    ];
    let mut history = format!(
        "enum C {{ R, G }}; let prize = 1; {COUNTDOWN}; let kept = solve(g); search quick = alphabeta(depth: 2)
         impartial sticks(n, takes) {{ move take(k in takes) when k <= n => sticks(n - k, takes) }}
         problem p {{ state b in bits(2); maximize: sum(b) }}
         puzzle walk {{ state x in 0..3 = 0; move step when x < 2 => x += 1; goal: x == 3 }}
         potential high(w) on walk {{ value: w * x; claim: Rises }}
         tree t = [\"a b\": chance [1/3 => -1/2, 2/3 => (√2)], MAX [1, 2]]\n"
    );
    // What is made from `ans` has no text of its own.
    history.extend(values.iter().enumerate().map(|(place, value)| format!("{value}\nvar v{place} = ans\n")));
    let names: Vec<String> = (0..values.len()).map(|place| format!("v{place}")).collect();
    keeps(&folder(), &history, &names.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn an_emptied_list_of_results_is_kept() {
    let history =
        "tree t = [1, 2]\nvar results = [solve(t)]\nresults = []\nfor n in 1..9 { let _ = period(nim, limit: n) }";
    keeps(&folder(), history, &["[result.value for result in results ++ [solve(t)]]"]);
}

#[test]
fn what_depended_on_the_clock_is_written_by_value() {
    let history = "tree t = [1, 2]\nfn quick() = solve(t, alphabeta(time: 100))\nlet v = quick().value";
    assert!(keeps(&folder(), history, &["v"]).text.contains("\nlet v = 2/1"));
}

#[test]
fn text_is_kept_where_it_still_gives_the_value() {
    let history = "let a = 2 * 3\nlet (b, _, c) = (a + 1, 0, a)\nvar d = b * 2\nlet e = d + 1\nfn f() = a # six\n\
                   let sum = sum([f()])\nlet a = 3 * 2\nlet n = 1\nlet m = n + 1\nlet n = 10";
    let text = keeps(&folder(), history, &["(a, b, c, d, e, f(), sum, m, n)"]).text;
    for statement in
        ["let a = 3 * 2", "let (b, _, c) = (a + 1, 0, a)", "var d = b * 2", "d + 1", "sum([f()])", "let m = 2"]
    {
        assert!(text.contains(&format!("{statement}\n")), "{statement}\n{text}");
    }
}

#[test]
fn a_state_keeps_the_rules_that_it_was_made_with() {
    let history = format!(
        "let prize = 1; {COUNTDOWN}\nvar first = after(g, [\"take\"])\nlet prize = 2\nlet second = solve(g)\n\
         game g {{ state k = 9; utility: 7 }}"
    );
    let saved = keeps(&folder(), &history, &["(first.k, solve(first).value, second.value, solve(g).value)"]);
    assert!(saved.answers.contains("[(2, 1, 2, 7)]"), "{}", saved.answers);
}

#[test]
fn values_come_in_an_order_in_which_they_can_run() {
    let history = "let k = 1\nfn f(x) = if x { k } else { 0 }\nlet a = f(false)\nlet k = a + 5\nlet b = f(true)\n\
                   fn h(x) = if x { d } else { 1 }; let c = h(false); let d = c + 1";
    let text = keeps(&folder(), history, &["(a, b, c, d, k, h(true))"]).text;
    assert!(text.contains("let c = h(false)\n\nlet d = c + 1"), "{text}");
}

#[test]
fn an_imported_file_keeps_its_meanings_whatever_the_prompt_hides() {
    let folder = folder();
    folder.write("deep.game", "let k = 100\nfn deep() = k").write(
        "lib.game",
        "import \"deep.game\"\nenum Mark { X, O }\nvar t = 0\nfor i in 1..3 { t += i }\nlet k = t\n\
         fn f(k_1) = (max(k, k_1), deep(), text(X), Left)",
    );
    let history =
        "import \"lib.game\"\nlet k = 0\nlet max = 1\nenum Way { Left, X }\nvar p = *2 + up\nlet up = 4\np = -p";
    let saved = keeps(&folder, history, &["(f(2), k, max, X, O, Left, p, up)"]);
    assert!(saved.answers.contains("(6, 100, \"X\", Left), 0, 1"), "{}", saved.answers);
}

#[test]
fn a_name_that_several_enums_have_stays_with_its_own() {
    let folder = folder();
    folder.write("lib.game", "enum C { R, G, W }");
    let history = "import \"lib.game\"\nenum Other { G, Left }\nenum C { R, G }\nenum C { R }";
    assert!(keeps(&folder, history, &["(R, G, W, Left, G < W)"]).answers.contains("(C, C, C, Other, Bool)"));
}

#[test]
fn the_flags_of_the_session_are_not_needed_again() {
    let folder = folder();
    folder.write("a.game", "let n = 3\nlet (m, o) = (n * 2, 1)\nproblem p { state b in bits(n); maximize: sum(b) }");
    let history = "let best = solve(p, sampling(budget: 3))\nlet score = best.state.b";
    let flags = ["a.game", "--set", "n=20", "--set", "o=2", "--seed", "5"];
    let saved = save_and_load(&folder, &flags, history, &["(n, m, o, score, best.state.b)"]);
    assert!(saved.remarks.starts_with("Saved ") && saved.answers.contains("(20, 40, 2,"), "{}", saved.remarks);
}

#[test]
fn data_that_the_saved_file_could_not_read_is_written_out() {
    let folder = folder();
    folder.write("data.txt", "1 2\n3 4");
    assert!(
        keeps(&folder, "let rows = table(\"data.txt\")\nlet n = len(rows)", &["rows", "n"]).text.contains("[3.0, 4.0]")
    );
}

#[test]
fn saving_repeats_no_effect() {
    let history = "tree t = [1, 2]\nfn loud() { print(\"once\"); draw(t, \"t.svg\"); 1 }\nlet x = loud()\n\
                   draw(nim(2), \"t.svg\")\n";
    let (saving, plain) = (Folder::new(), Folder::new());
    let output = saving.nimply_with_input(&["-i"], &format!("{history}:save kept\n")).succeeds();
    assert_eq!(output, plain.nimply_with_input(&["-i"], history).succeeds());
    assert_eq!(saving.read("t.svg"), plain.read("t.svg"));
}

#[test]
fn what_cannot_be_kept_is_named_and_the_rest_still_loads() {
    let history = "enum E { A, B }\nfn stale() = B\nfn caller() = stale()\nenum E { A }\nlet fine = A";
    let saved = save_and_load(&folder(), &[], history, &["fine"]);
    assert!(!saved.remarks.contains("Saved"), "{}", saved.remarks);
    assert!(saved.remarks.contains("`stale` is left out") && saved.remarks.contains("`caller` is left out"));
    assert!(saved.text.contains("# Not kept: fn stale() = B") && saved.answers.contains("[A]"), "{}", saved.text);
}

#[test]
fn a_file_that_was_edited_is_left_alone_and_a_link_is_followed() {
    let folder = Folder::new();
    folder.nimply_with_input(&["-i"], "let a = 1\n:save real\n").succeeds();
    std::os::unix::fs::symlink("real.game", folder.path().join("link.game")).unwrap();
    folder.nimply_with_input(&["-i"], "let a = 2\n:save link\n").succeeds();
    assert!(folder.path().join("link.game").is_symlink() && folder.read("real.game").contains("let a = 2"));
    let edited = folder.read("real.game") + "let mine = 3\n";
    folder.write("real.game", &edited).nimply_with_input(&["-i"], ":save real\n").fails(1, "has been changed");
    assert_eq!(folder.read("real.game"), edited);
}

const FIRST_INPUT: &str = "let (a, b, z) = (1, 2, 3); fn f(x) = x; fn h(x) = -x; enum C { R, G }; var xs = [a]
game g(n = 2) { state k = n; utility: h(b) }; var m = g; search s = alphabeta; let r = solve(g)
impartial heap(n) { move take when n > a => heap(n - 2) }
";

/// An input in which `N` stands for any of the numbers' names, `F` for a function's and `D` for a digit.
const INPUTS: &[&str] = &[
    "let N = D",
    "let N = N + D",
    "let N = F(N)",
    "var N = N * D",
    "let (N, N) = (N, D / 2)",
    "N += D",
    "N + D",
    "let N = ans",
    "let N = len(xs)",
    "let N = m.k",
    "let N = r.value",
    "fn F(x) = x + N",
    "fn F(x) = max(x, D)",
    "fn F(x) = if x > 20 { D } else { F(x + 9) + 1 }",
    "fn F(x) = len(C) * x",
    "let max = D",
    "enum C { R, G }",
    "enum C { B, R, G }",
    "enum C { R, Y }",
    "enum Other { G, Left }",
    "let e = R",
    "var e = [G: N]",
    "var xs = [N, D]",
    "xs = []",
    "xs ++= [F(D)]",
    "game g(n = 2) { state k = n; state c = R; move take when k > 0 => k -= 1; utility: F(k) }",
    "game g(n = D) { state k = n; move skip when k > 1 => k -= 2; utility: N }",
    "var m = g",
    "let m = g(D)",
    "m = after(m, moves(m)[0..<1])",
    "let r = solve(m)",
    "var r = solve(g, s)",
    "search s = alphabeta(depth: 1D)",
    "var s = s(prune_ties: false)",
    "tree t = [(N), [D, (F(1))]]",
    "impartial heap(n) { move take when n > D => heap(n - 1) }",
    "var q = heap(D) + *D",
    "import \"lib.game\"",
    ":load lib.game",
];

#[test]
fn any_history_is_saved_with_its_values_and_meanings() {
    let library = "let a = 7\nlet b = a * a\nenum C { R, G, W }\nfn f(x) = max(x, a)\nfn h(x) = f(x) + len(text(G))";
    let questions = [
        "a",
        "b",
        "z",
        "f(1)",
        "h(2)",
        "max",
        "C",
        "R",
        "G",
        "Left",
        "e",
        "xs",
        "m",
        "solve(m).value",
        "r",
        "s",
        "t",
        "q",
        "grundy(q)",
        "grundy(heap(5))",
        "solve(g).value",
    ];
    let seeds = std::env::var("SAVED_HISTORIES").map_or(30, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut history = FIRST_INPUT.to_owned();
        for _ in 0..random.random_range(10..80) {
            for letter in INPUTS.choose(&mut random).unwrap().chars().chain(['\n']) {
                history.push(match letter {
                    'N' => *['a', 'b', 'z'].choose(&mut random).unwrap(),
                    'F' => *['f', 'h'].choose(&mut random).unwrap(),
                    'D' => random.random_range('1'..='4'),
                    other => other,
                });
            }
        }
        let folder = folder();
        let saved = save_and_load(folder.write("lib.game", library), &["--threads", "1"], &history, &questions);
        // Only code that the prompt could not have called either may be left out.
        let lost = saved.text.lines().filter_map(|line| line.strip_prefix("# Not kept: "));
        lost.for_each(|lost| {
            assert!(
                lost.starts_with("fn ") || lost.starts_with("impartial "),
                "seed {seed}: {lost}\n{history}\n{}",
                saved.remarks
            )
        });
    }
}
