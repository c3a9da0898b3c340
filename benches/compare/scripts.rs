//! Scripts beside the same algorithm in Python and in Rust. The programs are in `benches/programs/scripts`, and Python's
//! loops are inside functions, where they are fastest.

use std::hint::black_box;

use crate::case::Case;
use crate::contender::Contender;

const NUMBERS: i64 = 1_000_000;

/// A script against its twin in Python, which it must beat by this ratio, in no more memory.
macro_rules! against_python {
    ($name:expr, $file:literal, $ratio:expr $(, $input:expr)?) => {{
        let script = Contender::generated(|| include_str!(concat!("../programs/scripts/", $file, ".game")).to_owned());
        let python = Contender::python(include_str!(concat!("../programs/scripts/", $file, ".py")));
        Case::new($name, script$(.input($input))?).against("CPython", python$(.input($input))?).at_most($ratio).in_no_more_memory()
    }};
}

pub fn cases() -> Vec<Case> {
    let with_rust = |case: Case, rust: fn(usize) -> i64, size: usize| {
        case.against("hand-written Rust", Contender::rust(move || rust(black_box(size)).to_string())).at_most(3.0)
    };
    vec![
        with_rust(against_python!("knapsack", "knapsack", 0.05), knapsack, 100_000),
        with_rust(against_python!("edit distance", "edits", 0.05), edit_distance, 4000),
        with_rust(against_python!("partitions", "partitions", 0.05), partitions, 12_000),
        with_rust(against_python!("sieve of lost positions", "sieve", 0.05), lost_total, 1000).expect("167542057"),
        against_python!("breadth-first search", "maze", 0.3),
        against_python!("Dijkstra", "dijkstra", 0.3),
        against_python!("memo fn, coins in a row", "coins", 0.2).expect("178"),
        against_python!("memo fn, Collatz", "collatz", 0.2).expect("524"),
        against_python!("a million numbers, one a line", "lines", 1.0, || numbers("\n")),
        against_python!("a million numbers on one line", "words", 1.0, || numbers(" ")),
    ]
}

fn numbers(separator: &str) -> String {
    let mut text = format!("{NUMBERS}\n");
    (0..NUMBERS).for_each(|k| text.extend([&(k * k % 1_000_000_007).to_string(), separator]));
    text + "\n"
}

fn knapsack(capacity: usize) -> i64 {
    let mut best = vec![0; capacity + 1];
    for k in 1..=1000 {
        let (weight, worth) = (k * k % 991 + 1, (k * 7919 % 1009) as i64);
        for room in (weight..capacity + 1).rev() {
            best[room] = i64::max(best[room], best[room - weight] + worth);
        }
    }
    best[capacity]
}

fn edit_distance(n: usize) -> i64 {
    let [a, b] = [1009, 1013].map(|prime| (0..n).map(|k| k * k % prime % 4).collect::<Vec<_>>());
    let mut cost: Vec<Vec<i64>> = (0..n + 1).map(|i| (0..n + 1).map(|j| (i + j) as i64).collect()).collect();
    for i in 1..n + 1 {
        for j in 1..n + 1 {
            let replaced = cost[i - 1][j - 1] + i64::from(a[i - 1] != b[j - 1]);
            cost[i][j] = (cost[i - 1][j] + 1).min(cost[i][j - 1] + 1).min(replaced);
        }
    }
    cost[n][n]
}

fn partitions(n: usize) -> i64 {
    let mut ways = vec![0; n + 1];
    ways[0] = 1;
    for part in 1..n + 1 {
        for total in part..n + 1 {
            ways[total] = (ways[total] + ways[total - part]) % 1_000_000_007;
        }
    }
    ways[n]
}

fn lost_total(n: usize) -> i64 {
    let w = n + 1;
    let [mut one, mut two, mut three] = [(); 3].map(|()| vec![false; w * w]);
    let mut total = 0;
    for x in 0..w {
        for y in x..w {
            if one[x * w + y] {
                continue;
            }
            for z in y..w {
                if one[y * w + z] || one[x * w + z] || three[(y - x) * w + z - x] {
                    continue;
                }
                if two[(y - x) * w + z] || two[(z - y) * w + x] || two[(z - x) * w + y] {
                    continue;
                }
                total += x + y + z;
                for i in [x * w + y, y * w + z, x * w + z] {
                    one[i] = true;
                }
                for i in [(y - x) * w + z, (z - y) * w + x, (z - x) * w + y] {
                    two[i] = true;
                }
                three[(y - x) * w + z - x] = true;
                break;
            }
        }
    }
    total as i64
}
