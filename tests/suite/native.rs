//! Which back end runs a model, and the short cuts that rest on fixed-size states.

#[cfg(feature = "native")]
mod boards;
#[cfg(feature = "native")]
mod kept_sums;
#[cfg(feature = "native")]
mod shapes;
#[cfg(feature = "native")]
mod small_searches;
#[cfg(feature = "native")]
mod subtrees;

mod scripts;

use crate::support::{Folder, run_on_both};

const RACE: &str = "game race {
  state n = 0
  move step(k in 1..2) when n < 4 { n += k }
  utility: UTILITY
}
solve(race, minimax).value
";

fn stats(utility: &str, flags: &[&str]) -> String {
    let run = Folder::new().run(&RACE.replace("UTILITY", utility), &[&["--stats"], flags].concat());
    let said = run.stderr.clone();
    said + &run.succeeds()
}

#[test]
fn stats_say_why_the_interpreter_ran() {
    let said = stats("n", &["--backend", "interpreter"]);
    assert!(said.contains("game `race` ran in the interpreter, because it was asked for"), "{said}");
}

#[cfg(feature = "native")]
#[test]
fn fractions_are_native_and_roots_are_not() {
    let said = stats("n / 3", &[]);
    assert!(said.contains("game `race` ran as native code") && said.contains("4/3"), "{said}");
    let said = stats("surd(n)", &[]);
    assert!(said.contains("ran partly in the interpreter") && said.contains("irrational"), "{said}");
}

#[test]
fn long_chains_of_lets_run() {
    const MODULUS: usize = 1009;
    // Each link is written with the two `let`s before it, and computed from their values.
    type Link = fn(usize, usize) -> usize;
    let links: [(&str, Link); 3] = [
        ("A + 1", |a, _| a + 1),
        ("if A % 2 == 0 { A + 3 } else { A * A }", |a, _| if a % 2 == 0 { a + 3 } else { a * a }),
        ("A + B + A", |a, b| a + b + a),
    ];
    for (link, next) in links {
        for length in [12, 100, 1500] {
            let written = |k: usize| link.replace('A', &format!("a{}", k - 1)).replace('B', &format!("a{}", k - 2));
            let lets: String = (2..=length).map(|k| format!("let a{k} = ({}) % {MODULUS}\n", written(k))).collect();
            let source = format!(
                "game g {{\nstate n = 0\nlet a0 = n\nlet a1 = a0\n{lets}move go when n == 0 => n = 2\nutility: a{length}\n}}
                 solve(g).value"
            );
            let (expected, _) = (2..=length).fold((2, 2), |(a, b), _| (next(a, b) % MODULUS, a));
            assert_eq!(run_on_both(&source).succeeds(), format!("{expected}\n"), "{length} of {link}");
        }
    }
}

/// Copying at each write would fill the arena, and send the call to the interpreter.
#[cfg(feature = "native")]
#[test]
fn writes_inside_collections_stay_native() {
    for (start, write, read) in [
        ("[[[1], repeat(0, n)], []]", "q[0][1][k] += k", "q[0][1][n - 1]"),
        ("(1, repeat(0, n))", "q[1][k] = k", "q[1][n - 1]"),
        ("[(cells: repeat(0, n), count: 1)]", "q[0].cells[k] = k", "q[0].cells[n - 1]"),
        ("[7: repeat(0, n), 8: []]", "q[7][k] = k", "q[7][n - 1]"),
        ("[[0: 0]]", "q[0][k] = get(q[0], k - 1, -1) + 1", "q[0][n - 1]"),
        ("[[], [1]]", "q[0] = q[0] ++ [k]", "q[0][n - 1]"),
        ("[{-1,}]", "q[0] |= {k}", "max(q[0])"),
        ("(\"\", 1)", "q[0] ++= \"é\"", "len(q[0]) - 1"),
    ] {
        let source = format!(
            "game g(size) {{
               state n = size
               state q = {}
               state is_done = false
               move fill when not is_done {{ for k in 0..<n {{ {write} }}; is_done = true }}
               utility: if is_done {{ {read} }} else {{ 0 }}
             }}
             solve(g(30_000), minimax(depth: 1)).value",
            start.replace(", n)", ", size)")
        );
        let run = Folder::new().run(&source, &["--stats"]);
        let said = run.stderr.clone() + &run.succeeds();
        assert!(said.contains("ran as native code") && said.contains("29999\n"), "{write}: {said}");
    }
}

#[test]
fn a_write_in_place_changes_no_copy() {
    for keep in [
        "kept ++= [q[0]]",
        "kept ++= q",
        "kept = q ++ kept",
        "kept ++= reversed(q)",
        "kept ++= [row for row in q]",
        "for row in q { kept ++= [row] }",
        "kept ++= q[0..0]",
        "kept ++= [q[0][0..1]]",
        "kept ++= swap(q, 0, 1)",
        "kept ++= [max(q), first(q, 1)]",
        "q[1] = q[0]",
        "q ++= q[0..0]",
        "q[0] ++= q[0][0..1]",
    ] {
        run_on_both(&format!(
            "fn first(rows, n) = if n == 0 {{ rows[0] }} else {{ first(rows, n - 1) }}
             game g {{
               state n = 5
               fn written() {{
                 var q = [repeat(n, n), []]
                 var kept = [[0]]
                 for k in 0..<n {{ q[0][1] += k + 1; q[1] ++= [k]; {keep}; q[0][0] += 2; q[1] ++= [7] }}
                 sum((i + 1) * (j + 2) * x for (i, row) in enumerate(q ++ kept) for (j, x) in enumerate(row))
               }}
               utility: written()
             }}
             assert solve(g).value == g.written()"
        ))
        .succeeds();
    }
}
