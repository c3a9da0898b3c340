//! Random scripts with effects and errors, on both back ends.
//!
//! Each is a loop over statements that share, change and print collections. Warming up is switched off, so code is
//! compiled at its second round or call. All that is printed, every diagnostic and the exit status must be the same.

use std::collections::HashSet;

use super::seeds;
use super::templates::{Templates, Ty};
use super::writer::{Role, Writer};
use crate::support::{Folder, Run};

const FUNCTIONS: &str = r#"
fn noted(k) { print("noted", k); k }
fn bumped(xs, i) { var more = xs; more[i % len(more)] += 1; more }
fn grown(xs, n) = if n <= 0 { xs } else { grown(xs ++ [n], n - 1) }
fn total(rows) = sum(x % 100 for row in rows for x in row)
fn both(xs, t) = (xs, t[0..0] ++ "!", len(xs))
fn first_over(members, k) { for x in members { for y in members { if x + y > k { return x } } }; -1 }
fn peek(xs, i) = if i > 2 { peek(xs, i - 3) } else { xs[i] }
fn at_row(rows, r, c) = rows[r][c] + 1
fn offset(r, c, w) = r * w + c
memo fn ways(n, steps) = if n <= 0 { (1, [n]) } else { (sum(ways(n - 1 - abs(k) % 3, steps)[0] for k in steps[0..0]) + 1, steps) }
memo fn chain(n, real) = if n % 7 == 0 { real } else { chain(n % 7 - 1, -real) + 1 }
memo fn halves(n) = if -2 < n < 2 { n } else { halves(n // 2) + halves(n // 3) % 5 }
memo fn circle(n) = circle((n + 1) % 5) + 1
fn endless(n) = 1 + endless(n + 1)
"#;

/// The variables that the writer's own statements change, with their first values.
const VARIABLES: &[(&str, Ty, &str)] = &[
    ("a", Ty::Int, "3"),
    ("b", Ty::Int, "-2"),
    ("flag", Ty::Bool, "true"),
    ("real", Ty::Float, "0.5"),
    ("ratio", Ty::Exact, "1/3"),
    ("word", Ty::Text, "\"aλb\""),
    ("hue", Ty::Colour, "Colour.Red"),
    ("cell", Ty::Cell, "(1, 2)"),
    ("xs", Ty::List, "[4, 0, 2]"),
    ("ys", Ty::List, "0..3"),
    ("members", Ty::Set, "set(0..9)"),
    ("pairs", Ty::Map, "[1: 2, 0: 5]"),
];

/// Those that only `STATEMENTS` change.
const NESTED: &[(&str, &str)] = &[
    ("board", "repeat([1, 2, 3], 3)"),
    ("saved", "board"),
    ("marks", "repeat(false, 4)"),
    ("floats", "[0.0, 1.5]"),
    ("points", "[(x: 1, on: true, w: 0.5), (x: 2, on: false, w: 0.0)]"),
    ("named", "[(\"a\", [1]), (\"b\", [2, 3])]"),
    ("bundle", "(count: 0, items: [7, 8], label: \"c\")"),
    ("wide", "(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, [12], \"13\")"),
    ("costs", "[(0, 0): 1]"),
    ("groups", "[\"a\": [1]]"),
    ("queue", "{(5, (0, 0)),}"),
    ("seen", "{\"a\",}"),
    ("stack", "[9]"),
];

#[rustfmt::skip]
const READINGS: &[(&str, Ty)] = &[
    ("board[$i % 3][$i % 3]", Ty::Int), ("saved[lap % 3][$i % 3]", Ty::Int), ("points[$i % 2].x", Ty::Int), ("bundle.items[1]", Ty::Int),
    ("named[$i % 2][1][0]", Ty::Int), ("get(costs, (a % 2, 0), b)", Ty::Int), ("total(board)", Ty::Int), ("wide[11][0]", Ty::Int),
    ("first_over(members, $i)", Ty::Int), ("noted($i)", Ty::Int), ("peek(board[1], $i % 7)", Ty::Int), ("ord(word[0])", Ty::Int),
    ("pow_mod($i, $k, 97)", Ty::Int), ("len(stack)", Ty::Int), ("ways($i % 5, xs)[0]", Ty::Int), ("ways($k, ys)[1]", Ty::List), ("chain($i, real)", Ty::Float), ("halves($i)", Ty::Int), ("lap", Ty::Int), ("marks[$i % 4]", Ty::Bool), ("points[1].on", Ty::Bool),
    ("(cell in costs)", Ty::Bool), ("(word in seen)", Ty::Bool), ("floats[$i % 2]", Ty::Float), ("named[$i % 2][0]", Ty::Text),
    ("min(seen)", Ty::Text), ("min(queue)[1]", Ty::Cell), ("board[$i % 3]", Ty::List), ("bundle.items", Ty::List),
    ("groups[\"a\"]", Ty::List), ("bumped(xs, $i)", Ty::List), ("grown(ys, 2)", Ty::List), ("both(xs, word)[0]", Ty::List),
];

#[rustfmt::skip]
const STATEMENTS: Templates = &[
    "board[$i % 3][$i % 3] = $i", "board[lap % 3][$i % 3] += $k", "board[1][$i % 3] -= board[0][$i % 3] % 5", "saved = board",
    "(board, saved) = (saved, board)", "board[$i % 3] = board[$i % 3]", "board[$i % 3] = bumped(board[0], $i)",
    "board[1] = bumped(board[1], $i)", "board[2] = list(2..4)", "saved[0][0] += 1", "xs = board[$i % 3]", "ys = xs", "xs = bumped(xs, $i)",
    "for $u in 0..2 { for $v in 0..2 { board[$u][$v] = (board[($u + 1) % 3][$v] + saved[$u][2 - $v] + $i) % 50 } }",
    "for $u in 1..2 { for $v in 0..2 { board[$u][$v] += board[$u - 1][$v] % 3; if $b { saved = board } } }",
    "for $u in indices(xs) { xs[$u] = ys[$u % len(ys)] + $k }", "for $u in xs { xs[0] += 1; ys[0] = $u }",
    "for $u in board { board[0][0] += $u[0] % 3; print($u) }", "for $u in 0..2 { let $v = xs; xs[0] += 1; print($v) }",
    "xs[0] = xs[if $b { xs = [5, 6]; 1 } else { 0 } % len(xs)]", "print(board[0], if $b { board[0][1] += 1; 1 } else { 0 }, board[0])",
    "for $u in 0..<2 { for $v in 0..<2 { marks[$u * 2 + $v] xor= marks[offset($v, $u, 2)]; a = at_row(board, $u + 1, 2 - $v) % 9 } }",
    "if abs(b) < 2 ** 61 { let $u = b << $k * 14; for $v in $u..$u + 2 { board[$v - $u][$u - $v + 2] += 1 } }",
    "for $u in 0..<min(len(word), 5) { print(word[$u] < word[0], word[$u] == \"a\", ord(word[$u]), word[$u]) }",
    "for $u in 0..1 { if named[$u][0][0] >= \"abλ\"[$u + 1] { named[0] = (\"λ\", [1]) } }", "xs = swap(xs, 0, len(xs) - 1)",
    "groups[$t[0]] = get(groups, \"a\", [])[..<1] ++ [$i]", "print(text(noted($i) / 3) ++ text([xs, swap(xs, 0, 0)]), a, xs)",
    "print($i, $t, int(text($i) ++ [\"\", \" \", \"_0\"][lap % 3]))", "if lap == 2 { print(len(xs), join(repeat(word[0], 5000))) }",
    "print([$b for _ in 0..<lap * 16], [($u, $f, $o) for $u in 0..<lap * 5 + $k], [$u for $u in 0..40 if $u % 4 != lap])",
    "marks[$i % 4] = $b", "marks[$i % 4] xor= $b", "floats[$i % 2] = -$f", "floats[1] *= $f", "points[$i % 2].x += $k", "points[0].on = $b",
    "points[$i % 2] = (x: $i, on: $b, w: $f)", "points[1].w -= $f", "named[$i % 2] = ($t[0], xs)", "named[0][1][0] = $i",
    "named[1] = named[0]", "bundle.count += $k", "bundle.items[$i % 2] = $i", "bundle.label = $t[0]", "bundle.items ++= [$i]",
    "bundle = (count: bundle.items[0], items: bundle.items, label: bundle.label)", "wide[3] = $i", "wide[11][0] += 1",
    "costs[$p] = $i", "costs[(0, 0)] += $k", "costs[cell] = get(costs, cell, 0) + 1", "costs -= {(1, $i),}", "groups[$t[0]] = xs",
    "groups[\"a\"] ++= [$i]", "groups[\"a\"][0] = $i", "groups[\"b\"] = groups[\"a\"]", "queue |= {($i, $p),}", "members -= {$i,}",
    "if len(queue) > 1 { let ($+i, $+p) = max(queue); queue -= {max(queue),}; print($0) }", "seen |= {$t[0],}", "seen -= {\"λ\",}",
    "stack ++= [$i]", "stack ++= [1]", "stack = stack[..<len(stack) // 2]", "if len(stack) > 0 { a = stack[0] % 9; stack = stack[1..] }",
    "if len(stack) > 0 { stack = stack[0..<len(stack) - 1] }", "(ys, word, b) = both(board[0], word)", "let ($+i, $+i) = [a, $i]",
    "print($a, $a)", "print($a, end: \" \")", "print(f\"{$f:8.3f} {$t}\")", "print([($i, $u) for $u in seen])", "print(random(1..9))",
    "print([$t: $l for $c], min($t for $C), max(($i, $t) for $C))", "print(sum($f for $c), {$p for $c}, [$b for $c])",
    "print(solve(uniform_tree([2], [$i, $k])).value, outcome(nim($i % 3)))", "assert all($u < 99 + abs($i) for $u in 0..2)",
];

#[rustfmt::skip]
const RECKLESS: Templates = &[
    "board[$i][$i] = $i", "board[lap - 2][noted($i)] += 1", "a = board[lap][$i * 4611686018427387904]", "marks[$i] = true",
    "costs[$p] += 1", "groups[$t] ++= [1]", "xs[0] += 9223372036854775807 - $k", "floats[0] -= inf - $f * inf", "stack = stack[$i..$i]",
    "a = peek(xs, $i)", "a = min($u for $u in xs if $u > $i)", "cell = min(queue - queue)[1]", "let ($+i, $+i) = $l", "a = ord($t)",
    "for $u in 0..3 { a = at_row(board, $u, $k) }", "for $u in 0..9 { flag = word[$u] == word[$u + 1] }", "xs = swap(xs, 0, $i)",
    "if true { let $u = 3037000500 * $k; for $v in $u..$u + 1 { a = xs[$v * $u - $u * $u] } }",
    "assert all($u < $i for $u in xs)", "a = endless($i)", "a = circle($k)", "for $u in reals(1, 0, 1) { a += 1 }", "a = int(input())",
];

#[rustfmt::skip]
const HEADS: &[(&str, &[(&str, Ty)])] = &[
    ("for i in 0..<3", &[("i", Ty::Int)]), ("for i in reversed($k..3)", &[("i", Ty::Int)]), ("for i in board[1]", &[("i", Ty::Int)]),
    ("for i in stepped($k..<6, $d)", &[("i", Ty::Int)]), ("for i in [a, $i, b]", &[("i", Ty::Int)]), ("for i in {a, 1, b}", &[("i", Ty::Int)]),
    ("for (i, j) in enumerate(ys[0..0] ++ [$i])", &[("i", Ty::Int), ("j", Ty::Int)]), ("for row in saved", &[("row", Ty::List)]),
    ("for (i, row) in zip(1..5, board)", &[("i", Ty::Int), ("row", Ty::List)]), ("for row in permutations(2)", &[("row", Ty::List)]),
    ("for (key, row) in named", &[("key", Ty::Text), ("row", Ty::List)]), ("for key in \"xλ\"", &[("key", Ty::Text)]),
    ("for (spot, i) in [cell: 1, (0, 0): a]", &[("spot", Ty::Cell), ("i", Ty::Int)]),
];

fn statements(writer: &mut Writer, depth: usize, jumps: &[&str]) -> String {
    let statement = |writer: &mut Writer| match writer.one_of(&[0, 0, 0, 0, 1, 1, 2, 2, 3]) {
        0 if writer.is_reckless && writer.chance(15) => format!("if lap > 2 {{ {} }}", writer.any_of(RECKLESS)),
        1 => writer.write("$S"),
        2 if depth > 0 => {
            let (head, names) = writer.one_of(HEADS);
            let head = writer.write(head);
            format!(
                "{head} {{\n{}\n}}",
                writer.seeing(names, Role::Varying, |writer| statements(writer, depth - 1, jumps))
            )
        }
        3 => format!("if {} {{ {} }}", writer.write("lap > 1 and $i % 3 == 0"), writer.one_of(jumps)),
        _ => format!("if true {{ {} }}", writer.any_of(STATEMENTS)),
    };
    (0..2 + depth).map(|_| writer.perhaps(90, statement)).collect::<Vec<_>>().join("\n")
}

fn script(writer: &mut Writer) -> String {
    writer.is_reckless = writer.chance(50);
    let is_in_function = writer.chance(50);
    let jumps: &[&str] =
        if is_in_function { &["continue", "continue", "break", "return (xs, board)"] } else { &["continue", "break"] };
    let changeable: Vec<(&str, Ty)> = VARIABLES.iter().map(|(name, ty, _)| (*name, *ty)).collect();
    let body = writer.seeing(READINGS, Role::Varying, |writer| {
        writer.seeing(&changeable, Role::Changeable, |writer| statements(writer, 2, jumps))
    });
    let all: Vec<(&str, &str)> =
        VARIABLES.iter().map(|(name, _, first)| (*name, *first)).chain(NESTED.iter().copied()).collect();
    let declarations: String = all.iter().map(|(name, first)| format!("var {name} = {first}\n")).collect();
    // A variable that is not read afterwards is moved from at its last use.
    let shown: Vec<&str> = all.iter().map(|(name, _)| *name).filter(|_| writer.chance(80)).collect();
    // If the first round is skipped, the interpreter runs none of the body.
    let skip = if writer.chance(60) { "if lap == 0 { continue }" } else { "" };
    let main = format!("{declarations}for lap in 0..4 {{\n{skip}\n{body}\n}}\nprint({})", shown.join(", "));
    let main =
        if is_in_function { format!("fn main() {{\n{main}\n(ys, saved)\n}}\nprint(main(), main())") } else { main };
    writer.program(&format!("{FUNCTIONS}{main}\n"))
}

/// How the interpreter's run ended, and native code's if that is different.
fn run_both(program: &str) -> (Run, Option<Run>) {
    let folder = Folder::new();
    let interpreted = folder.run(program, &["--backend", "interpreter"]);
    let native = folder.run(program, &["--without", "warm-up"]);
    let is_different = native != interpreted || !matches!(native.status, Some(0..=3));
    (interpreted, is_different.then_some(native))
}

/// Prunes each part of a script that the difference does not need.
fn shrunk(seed: u64) -> String {
    let (mut pruned, mut tried) = (HashSet::new(), HashSet::new());
    let mut writer = Writer::new(seed, HashSet::new());
    let mut program = script(&mut writer);
    while let Some(&part) = writer.parts.iter().find(|part| !tried.contains(*part)) {
        tried.insert(part);
        pruned.insert(part);
        let mut pruning = Writer::new(seed, pruned.clone());
        let smaller = script(&mut pruning);
        match run_both(&smaller) {
            (_, Some(_)) => (writer, program) = (pruning, smaller),
            _ => _ = pruned.remove(&part),
        }
    }
    program
}

#[test]
fn scripts_do_the_same_on_both_back_ends() {
    let mut statuses = Vec::new();
    for seed in seeds(60) {
        let (interpreted, native) = run_both(&script(&mut Writer::new(seed, HashSet::new())));
        if native.is_some() {
            let program = shrunk(seed);
            panic!("seed {seed}:\n{program}\n{:#?}", run_both(&program));
        }
        assert_ne!(interpreted.status, Some(2), "seed {seed} does not check:\n{}", interpreted.stderr);
        statuses.push(interpreted.status);
    }
    let (cases, finished) = (statuses.len(), statuses.iter().filter(|status| **status == Some(0)).count());
    println!("{finished} of {cases} scripts ran to their end");
    assert!(
        cases < super::SEEDS_FOR_SHARES || (cases / 3..cases * 9 / 10).contains(&finished),
        "too few scripts end in each way"
    );
}

#[cfg(feature = "native")]
#[test]
fn most_random_scripts_are_compiled_whole() {
    let is_compiled = |seed: &u64| {
        let program = script(&mut Writer::new(*seed, HashSet::new()));
        let line = 1 + program.lines().position(|line| line.starts_with("for lap")).unwrap();
        let run = Folder::new().run(&program, &["--without", "warm-up", "--stats"]);
        run.stderr.contains(&format!("main.game:{line}: the loop ran as native code"))
    };
    assert!((0..20).filter(is_compiled).count() >= 12);
}
