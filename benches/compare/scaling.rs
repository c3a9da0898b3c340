//! Large sources, each beside one of a tenth its size. Linear growth gives a ratio of about 10.

use crate::case::Case;
use crate::contender::Contender;

/// The most that ten times the source may cost, which leaves room for caches but not for another factor of the size.
const LINEAR: f64 = 15.0;

pub fn cases() -> Vec<Case> {
    let run = |what: &str, size: usize, source: fn(usize) -> String, answer: usize| {
        tenfold(what, size, |size| Contender::generated(move || source(size))).expect(answer.to_string())
    };
    let typed = |what: &str, size: usize, lines: fn(usize) -> String| {
        tenfold(what, size, |size| Contender::typed(move || lines(size))).expect(size.to_string())
    };
    vec![
        typed("inputs at the prompt", 1500, inputs),
        typed("lines of a pasted list", 3000, pasted_list),
        run("`move` lines", 1500, move_lines, 1500),
        run("`let`s in a chain", 1500, let_chain, 1501),
        run("moves of one state", 100_000, wide_node, 100_000),
        run("writes into a nested list", 500_000, nested_writes, 499_999),
        run("pushes and pops through functions", 2_000_000, stack_steps, 2_000_000),
        run("least items taken from a set", 1_000_000, queue_steps, 1_000_000),
        run("characters read by index", 4_000_000, string_index, 4_000_000),
        run("declarations", 10_000, declarations, 2500),
        run("terms of a sum", 1_000_000, |terms| "1 + ".repeat(terms) + "0", 1_000_000),
        run("leaves of a tree", 1_000_000, |leaves| tree(leaves.ilog10()), 1_000_000),
    ]
}

fn tenfold(what: &str, size: usize, contender: impl Fn(usize) -> Contender) -> Case {
    Case::new(format!("{size} {what}"), contender(size))
        .against((size / 10).to_string(), contender(size / 10))
        .answers_may_differ()
        .at_most(LINEAR)
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

fn inputs(count: usize) -> String {
    let input = |k| match k % 2 {
        1 => format!("fn next{k}(n) = n + total{} + 1", k - 1),
        _ => format!("let total{k} = next{}(1)", k - 1),
    };
    format!("let total0 = 0\n{}total{count}\n", numbered(count, input))
}

fn pasted_list(lines: usize) -> String {
    format!("let rows = [\n{}]\nlen(rows)\n", numbered(lines, |k| format!("  ({k}, {}),", k * k)))
}

fn move_lines(count: usize) -> String {
    let lines = numbered(count, |k| format!("move m{k} when n == 0 => n = {k}"));
    format!("game g {{\nstate n = 0\n{lines}utility: n\n}}\nsolve(g).value\n")
}

fn let_chain(count: usize) -> String {
    let lets = numbered(count, |k| format!("let a{k} = a{} + 1", k - 1));
    format!("game g {{\nstate a0 = 0\n{lets}move m when a0 == 0 => a0 = 1\nutility: a{count}\n}}\nsolve(g).value\n")
}

fn wide_node(moves: usize) -> String {
    format!(
        "game g {{
           state n = 0
           state t = 0
           move m(j in 1..{moves} * int(t == 0)) {{ n = j; t = 1 }}
           move k when t == 1 => t = 2
           utility: n
         }}
         assert solve(g, tuned(threads: 2)).value == {moves}
         len(options(g, minimax))"
    )
}

fn nested_writes(count: usize) -> String {
    format!(
        "game g {{
           state n = {count}
           fn last() {{ var q = [repeat(0, n), [1]]; for k in 0..<n {{ q[0][k] = k }}; q[0][n - 1] }}
           utility: last()
         }}
         solve(g).value"
    )
}

fn stack_steps(count: usize) -> String {
    format!(
        "fn pushed(xs, x) = xs ++ [x]
         fn popped(xs) = (xs[..<len(xs) - 1], xs[len(xs) - 1])
         var (stack, top, total) = ([], 0, 0)
         for _ in 0..<{count} {{ stack = pushed(stack, 1) }}
         while len(stack) > 0 {{ (stack, top) = popped(stack); total += top }}
         total"
    )
}

/// The set stays at a thousand members, so that the logarithm of its size is not measured.
fn queue_steps(count: usize) -> String {
    format!(
        "var (queue, taken) = ({{(k * 7919 % 1000, k) for k in 0..<1000}}, 0)
         for k in 0..<{count} {{
           let (time, id) = min(queue)
           queue = (queue - {{(time, id),}}) | {{(time + 1 + k * 7919 % 1000, id),}}
           taken += 1
         }}
         taken"
    )
}

fn string_index(length: usize) -> String {
    format!("let s = join(repeat(\"é\", {length}), \"\")\ncount(s[i] == \"é\" for i in 0..<len(s))\n")
}

/// A tree with ten children at each node, written on one line.
fn tree(depth: u32) -> String {
    let mut source = "tree big = ".to_owned();
    for leaf in 0..10u64.pow(depth) {
        let closed = |leaf: u64| (1..=depth).filter(|level| leaf.is_multiple_of(10u64.pow(*level))).count();
        source += &format!("{}{}{}, ", "[".repeat(closed(leaf)), leaf * 7919 % 10_007, "]".repeat(closed(leaf + 1)));
    }
    source.truncate(source.len() - ", ".len());
    source + "\nsolve(big, minimax).leaves\n"
}

/// Functions, games and `let`s, each using the one before, with an assertion for every four.
fn declarations(count: usize) -> String {
    let mut source = "let total0 = 0\n".to_owned();
    for k in 1..=count / 4 {
        source += &format!(
            "enum Kind{k} {{ Even{k}, Odd{k} }}\n\
             fn step{k}(n) = if n <= 0 {{ total{previous} }} else {{ step{k}(n - 1) + int(Odd{k}) }}\n\
             game game{k} {{ state n = step{k}(1); move take when n > 0 => n -= 1; utility: n }}\n\
             let total{k} = game{k}.n\n\
             assert total{k} == {k}\n",
            previous = k - 1
        );
    }
    source + &format!("total{}\n", count / 4)
}
