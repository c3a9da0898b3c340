//! Large sources, each beside one of a tenth its size. Linear growth gives a ratio of about 10.

use crate::case::Case;
use crate::contender::Contender;

/// The most that ten times the source may cost, which leaves room for caches but not for another factor of the size.
const LINEAR: f64 = 15.0;

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("a tree of 1,000,000 leaves", Contender::generated(|| tree(6)))
            .expect("1000000")
            .against("100,000 leaves", Contender::generated(|| tree(5)))
            .answers_may_differ()
            .at_most(LINEAR),
        Case::new("10,000 declarations", Contender::generated(|| declarations(10_000)))
            .against("1,000 declarations", Contender::generated(|| declarations(1000)))
            .answers_may_differ()
            .at_most(LINEAR),
        Case::new("a sum of 1,000,000 terms", Contender::generated(|| "1 + ".repeat(1_000_000) + "0"))
            .expect("1000000")
            .against("100,000 terms", Contender::generated(|| "1 + ".repeat(100_000) + "0"))
            .answers_may_differ()
            .at_most(LINEAR),
    ]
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
