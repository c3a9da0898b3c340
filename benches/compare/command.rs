//! The command itself: how soon it starts, and how its time grows with the size of the source.

use crate::case::Case;
use crate::contender::Contender;

/// Ten times the source may take this many times as long, which leaves room for caches but none for a quadratic step.
const LINEAR_ENOUGH: f64 = 15.0;

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("start-up, eval '1 + 1'", Contender::eval_alone("1 + 1"))
            .expect("2")
            .against("python3 -c pass", Contender::python("pass"))
            .answers_may_differ()
            .at_most(1.0),
        growth("a tree of 1,000,000 leaves", "100,000 leaves", 1_000_000, tree),
        growth("10,000 declarations", "1,000 declarations", 10_000, declarations),
        growth("a sum of 1,000,000 terms", "100,000 terms", 1_000_000, |terms| vec!["1"; terms].join(" + ")),
    ]
}

fn growth(name: &str, tenth: &str, size: usize, source: fn(usize) -> String) -> Case {
    Case::new(name, Contender::generated(move || source(size)))
        .expect(size.to_string())
        .against(tenth, Contender::generated(move || source(size / 10)))
        .answers_may_differ()
        .at_most(LINEAR_ENOUGH)
}

/// One line, with ten children to a node.
fn tree(leaves: usize) -> String {
    let mut level: Vec<String> = (0..leaves).map(|leaf| (leaf * 7919 % 1009).to_string()).collect();
    while level.len() > 1 {
        level = level.chunks(10).map(|children| format!("[{}]", children.join(", "))).collect();
    }
    format!("tree t = {}\nsolve(t, minimax).leaves", level[0])
}

/// Half are functions and half are `let`s, and all are used.
fn declarations(count: usize) -> String {
    let pair = |n| format!("fn f{n}(x) = x + 2\nlet v{n} = f{n}(v{})\n", n - 1);
    format!("let v0 = 0\n{}v{}", (1..=count / 2).map(pair).collect::<String>(), count / 2)
}
