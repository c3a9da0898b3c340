//! Tokens that move between lists or sets: spellings of Hanoi, near misses, and seeded random rules.

use std::sync::Arc;

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::{BUDGET, OperatorRules, Silent, TokenRules, compare};
use crate::Workspace;
use crate::base::Options;
use crate::engine::puzzles::bounds::{Allowance, OperatorSolver, TokenSolver};

const START: &str = "state p = [reversed(1..12), [], []]\nfn top(s) = s[len(s) - 1]";
const FITS: &str = "a != b and len(p[a]) > 0 and (len(p[b]) == 0 or top(p[a]) < top(p[b]))";
const SHIFT: &str = "p[b] ++= [top(p[a])]; p[a] = p[a][0..<len(p[a]) - 1]";

fn hanoi(guard: &str, body: &str) -> String {
    format!("{START}\nmove shift(a in 0..2, b in 0..2) when {guard} {{ {body} }}\ngoal: len(p[2]) == 12")
}

/// Whether there is a table of operators, and whether one of piled tokens takes its place.
fn tables(body: &str) -> (bool, bool) {
    let tables = compare(&format!("puzzle subject {{\n{body}\n}}"), false);
    (tables.has_operators, tables.has_piled_tokens)
}

#[test]
fn sorted_piles_have_operators_in_any_spelling() {
    // So many discs that a spelling which decides every one of them is too slow.
    let spellings = [
        &hanoi(FITS, SHIFT),
        &hanoi(&format!("{FITS} and abs(a - b) == 1 and 2 > len(p[1])"), SHIFT),
        &hanoi(&format!("{FITS} with cost: (top(p[a]))"), SHIFT),
        &hanoi(
            "a != b and p[a] != [] and all(d > min(p[a]) for d in p[b])",
            "let d = min(p[a]); p[a] = [e for e in p[a] if e != d]; p[b] = reversed(sorted(p[b] ++ [d]))",
        ),
        &hanoi(FITS, "p[b] = p[b] ++ p[a][len(p[a]) - 1..]; p[a] = p[a][0..len(p[a]) - 2]"),
        "state p = [list(1..12), [], []]
         move shift(a in 0..2, b in 0..2) when p[a] != [] and (p[b] == [] or p[a][0] < p[b][0]) {
           p[b] = [p[a][0]] ++ p[b]
           p[a] = p[a][1..]
         }
         goal: p == [[], [], list(1..12)]",
        "state p = [\"A\": list(1..12), \"B\": [], \"C\": []]
         move shift(a in \"ABC\", b in \"ABC\") when p[a] != [] and (p[b] == [] or max(p[a]) > max(p[b])) {
           p[b] ++= [max(p[a])]
           p[a] = p[a][..<len(p[a]) - 1]
         }
         goal: len(p[\"A\"]) + len(p[\"B\"]) == 0",
        "state x = reversed(1..12)
         state y = [13]
         state z = [14]
         fn fits(s, t) = len(s) > 0 and (len(t) == 0 or s[len(s) - 1] < t[len(t) - 1])
         fn moved(s, t) = (s[..<len(s) - 1], t ++ [s[len(s) - 1]])
         move xy when fits(x, y) => (x, y) = moved(x, y)
         move yz when fits(y, z) => (y, z) = moved(y, z)
         move zx when fits(z, x) => (z, x) = moved(z, x)
         goal: all(d in z for d in 1..12)",
        &format!("{}\nlegal: all(s == reversed(sorted(s)) for s in p)", hanoi("p[a] != []", SHIFT)),
        "state p = [set(1..12), {}, {}]
         move shift(a in 0..2, b in 0..2) when a != b and p[a] != {} and (len(p[b]) == 0 or min(p[a]) < min(p[b])) {
           let d = min(p[a])
           p[a] -= {d}
           p[b] |= {d}
         }
         goal: p == [{}, {}, set(1..12)]",
        "state p = [set(1..12), {}, {}]
         move shift(d in 1..12, a in 0..2, b in 0..2) when a != b and d in p[a] and max(p[a]) == d
           and all(e < d for e in p[b])
           => (p[a], p[b]) = (p[a] xor {d}, {d} | p[b])
         goal: p[2] == set(1..12)",
    ];
    assert_eq!(spellings.into_iter().filter(|body| !tables(body).0).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn piles_that_some_move_leaves_unsorted_have_no_operators() {
    let with = |line: &str| format!("{}\n{line}", hanoi(FITS, SHIFT));
    for body in [
        hanoi(&FITS.replace("< top(p[b])", "< top(p[b]) + 2"), SHIFT),
        hanoi(&FITS.replace("< top(p[b])", "< top(p[b]) or top(p[b]) == 8"), SHIFT),
        hanoi(FITS, "p[b] ++= [top(p[a])]"),
        hanoi(FITS, "p[a] = p[a][0..<len(p[a]) - 1]"),
        hanoi(FITS, &SHIFT.replace("[top(p[a])]", "[top(p[a]) - 1]")),
        with("move turn when len(p[1]) == 2 => p[1] = reversed(p[1])"),
        with("move drop when p[1] == [9, 4] => p[1] = [9]"),
    ] {
        assert_eq!(tables(&body), (false, false), "{body}");
    }
}

#[test]
fn unsorted_piles_have_tokens() {
    for body in [
        "state p = [[3, 1, 4], [5, 2], []]
         move shift(a in 0..2, b in 0..2) when a != b and p[a] != [] { p[b] = [p[a][0]] ++ p[b]; p[a] = p[a][1..] }
         goal: list(1..5) in p",
        "state x = [\"b\", \"a\", \"b\"]
         state y = [\"c\"]
         state hand = \"d\"
         move lift when x != [] { y = [hand] ++ y; hand = x[len(x) - 1]; x = x[..<len(x) - 1] }
         move back when y != [] { x ++= [y[0]]; y = y[1..] }
         goal: x == [\"a\", \"b\", \"b\", \"c\"]",
    ] {
        assert_eq!(tables(body), (false, true), "{body}");
    }
}

#[test]
fn cheapest_lines_agree_with_uniform_cost() {
    let any_order = "a != b and p[a] != []";
    for (start, guard) in [
        ("[[5, 4, 3, 2, 1], [], []]", FITS.to_string()),
        ("[[5, 2], [4, 1], [3]]", format!("{FITS} and b == (a + 1) % 3")),
        ("[[5, 4, 3, 2, 1], [], []]", format!("{FITS} and (b != 1 or top(p[a]) != 3) with cost: (top(p[a]) + a)")),
        ("[[5, 4, 3, 2, 1], [], []]", any_order.to_string()),
        ("[[2, 5, 1], [3, 4], []]", format!("{any_order} with cost: (top(p[a]))")),
        ("[[2, 5, 1], [3, 4], []]", format!("{any_order} and (top(p[a]) != 1 or b != 0)")),
    ] {
        let body = hanoi(&guard, SHIFT).replace("[reversed(1..12), [], []]", start);
        let source = format!("puzzle subject {{\n{}\n}}", body.replace("len(p[2]) == 12", "p[2] == [5, 4, 3, 2, 1]"));
        let mut workspace = Workspace::new(Options::default(), Arc::new(Silent));
        workspace.run("test.game", &source).unwrap();
        let [subject, cost] =
            ["subject", "solve(subject, uniform_cost).cost"].map(|it| workspace.evaluate(it).unwrap().0);
        let found = workspace.with_context(|context| {
            let (program, limits, start) = (context.program, context.limits, subject.as_model());
            let allowance = &mut Allowance { limits, states: 10_000_000, gives_up: &mut |_, _| Ok(false) };
            if let Some(rules) = OperatorRules::derive(program, limits, start, BUDGET)? {
                let found = OperatorSolver::new(rules.table.clone()).solve(&rules.state_of(start).unwrap(), allowance);
                return rules.unit.mul(&(found.unwrap().bound as i64).into());
            }
            let rules = TokenRules::derive_piled(program, limits, start, BUDGET)?.expect(&source);
            let state = rules.state_of(start).unwrap();
            let found = TokenSolver::new(rules.table.clone(), &state).solve(&state, allowance);
            rules.unit.mul(&(found.unwrap().bound as i64).into())
        });
        assert_eq!(found.unwrap(), cost.to_exact(), "{source}");
    }
}

/// In these, each `@` becomes a place.
const PLACES: &[&str] = &[
    "0",
    "1",
    "2",
    "a - 1",
    "len(p[a])",
    "len(p[a]) - 1",
    "len(p[a]) - 1",
    "len(p[a]) - 2",
    "1 + len(p[a])",
    "len(p[b]) - 1",
];
const GUARDS: &[&str] = &[
    "true",
    "true",
    "p[a][@] != 2",
    "p[a][@..<@] != [2]",
    "p[a][@..@] == [3, 1] or len(p[a][@..]) < 2",
    "reversed(p[a])[@] > 1",
    "[4, 2] != sorted(p[b] ++ p[a])[..<@]",
    "all(6 // (d - 3) < 0 for d in p[a])",
    "any(d + 1 in p[b] for d in p[a] if d != 2)",
    "[4 // (d - 1) for d in p[b]] != [2]",
    "count(d > e for d in p[a] for e in p[b]) < 2",
    "2 >= len(p[a]) + len(p[b]) - 1",
    "p[a] != sorted(p[a])",
    "p[a] ++ p[b] == reversed(sorted(p[b] ++ p[a]))",
    "p[a][@..] != [d for d in p[a] if d < 3]",
];
const ORDERS: &[&str] = &[
    "p[a] != [] and (p[b] == [] or top(p[a]) < top(p[b]))",
    "len(p[a]) > 0 and all(top(p[a]) < d for d in p[b])",
    "top(p[a]) < min([9] ++ p[b])",
    "p[a] != []",
];
const BODIES: &[&str] = &[
    SHIFT,
    SHIFT,
    SHIFT,
    "let k = @; p[b] ++= p[a][k..]; p[a] = p[a][..<k]",
    "(p[a], p[b]) = (p[b], p[a])",
    "let d = p[a][@]; p[a] = [e for e in p[a] if e != d]; p[b] = reversed(sorted(p[b] ++ [d]))",
    "p[b] ++= [p[a][@]]; p[a] = p[a][..<@]",
];
const GOALS: &[&str] = &["p[2] == [4, 3, 2, 1]", "len(p[0]) == 0", "[3, 1] in p", "top(p[0] ++ p[1]) == 3"];

#[test]
fn random_piles_have_true_tables_or_none() {
    let (mut operators, mut tokens) = (0, 0);
    for seed in 0..150 {
        let random = &mut Random::seed_from_u64(seed);
        let [order, guard, body, goal] = [ORDERS, GUARDS, BODIES, GOALS].map(|templates| {
            let template: &str = templates.choose(random).unwrap();
            let piece =
                |it: char| if it == '@' { format!("({})", PLACES.choose(random).unwrap()) } else { it.to_string() };
            template.chars().map(piece).collect::<String>()
        });
        // The first move goes everywhere, so the second is compared in every state in which the piles are sorted.
        let source = format!(
            "puzzle subject {{
               state p = [[4, 2], [3], [1]]
               fn top(s) = s[len(s) - 1]
               move shift(a in 0..2, b in 0..2) when a != b and {} with cost: 2 {{ {SHIFT} }}
               move other(a in 0..0, b in 2..2) when ({guard}) and {order} {{ {body} }}
               goal: {goal}
             }}",
            if seed % 5 == 0 { ORDERS[3] } else { ORDERS[0] }
        );
        let tables = compare(&source, false);
        operators += usize::from(tables.has_operators);
        tokens += usize::from(tables.has_piled_tokens);
    }
    assert!(operators >= 60 && tokens >= 2, "{operators} tables of operators, {tokens} of tokens");
}

const SET_GUARDS: &[&str] = &[
    "p[a] != {} and (p[b] == {} or min(p[a]) < min(p[b]))",
    "d in p[a]",
    "d in p[a] and p[a] - {d} != p[b] xor {1, 2}",
    "max(p[a]) == d and len(p[b] | {2, 5}) < 4",
    "d in p[a] and p[a] > p[b] and p[b] & {1, 2} != {2}",
    "d in p[a] and all(6 // (e - 3) < d for e in p[b])",
    "d in p[a] and {4, 1} - p[b] != {} and list(p[a])[0] == d",
    "d in p[a] and p[b] not in [{3}, {1, 4}]",
];
const SET_BODIES: &[&str] = &[
    "p[a] -= {d}; p[b] |= {d}",
    "p[a] xor= {d}; p[b] = {d} xor p[b]",
    "let e = min(p[a]); p[a] = {x for x in p[a] if x != e}; p[b] = {e} | p[b]",
    "p[b] |= p[a]; p[a] = {}",
    "(p[a], p[b]) = (p[b], p[a])",
    "p[b] |= {d}",
    "p[a] -= {d}; p[b] |= {d % 4 + 1}",
];

#[test]
fn sets_as_piles_have_true_tables_or_none() {
    let mut found = 0;
    for (guard, body) in SET_GUARDS.iter().flat_map(|guard| SET_BODIES.iter().map(move |body| (guard, body))) {
        // `shift` goes everywhere, and makes more sets than one cell can have as its values.
        let (has_operators, _) = tables(&format!(
            "state p = [{{2, 4}}, {{3}}, {{1, 5, 6, 7}}]
             move other(d in 1..2, a in 0..0, b in 1..1) when {guard} {{ {body} }}
             move shift(a in 0..2, b in 0..2, d in 1..7) when a != b and d in p[a] with cost: 2 {{ {} }}
             goal: p[2] == {{1, 2}}",
            SET_BODIES[0]
        ));
        found += usize::from(has_operators);
    }
    assert!(found >= 30, "{found} tables");
}
