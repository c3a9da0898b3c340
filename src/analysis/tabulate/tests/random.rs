//! Seeded random rules on four tokens and a counter, few enough that nearly every state is compared.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::compare;

/// In these, each `@` becomes a place and each `#` a token.
const PLACES: &[&str] =
    &["0", "1", "2", "3", "i", "i", "k", "(i + 1) % 4", "index_of(t, #)", "(index_of(t, 0) + i) % 4"];
const GUARDS: &[&str] = &[
    "true",
    "true",
    "true",
    "@ != @",
    "@ < @",
    "t[@] == #",
    "t[@] != #",
    "t[@] < t[@]",
    "t[@] % 2 == 0 or k == 1",
    "# in t[0..1]",
    "count(t[j] == j for j in 0..3) < 2",
    "min([4] ++ [j for j in 0..3 if t[j] > #]) != @",
    "max(j for j in 0..3 if t[j] >= #) > 1",
    "len([x for x in t[0..2] if x < #]) != 1",
    "6 // (t[@] - #) > 0",
    "t[t[@]] != #",
];
const BODIES: &[&str] = &[
    "t = swap(t, @, @)",
    "t = swap(t, @, @)",
    "t = t[1..3] ++ [t[0]]",
    "t = reversed(t[0..i]) ++ t[i + 1..3]",
    "(t[0], t[i]) = (t[i], t[0])",
    "t = [t[(j + @) % 4] for j in 0..3]",
    "k = (k + 1) % 2; t = swap(t, @, @)",
    "if t[@] == # { t = reversed(t) } else { k = 1 - k }",
    "t[@] = t[@]",
    "t[@] = #",
    "t = sorted(t)",
    "t = [3 - x for x in t]",
];
const COSTS: &[&str] = &["1", "1", "i", "t[@]", "1 + k", "t[@] / 2", "if t[@] == # { 5 } else { 1 }", "t[@] + t[@]"];
const GOALS: &[&str] = &[
    "t == [0, 1, 2, 3]",
    "t == sorted(t) and k == 0",
    "all(t[j] <= t[j + 1] for j in 0..2)",
    "any(t[j] > t[j + 1] for j in 0..1)",
    "t[0] == # or t[1] < t[3]",
    "sum(abs(t[j] - j) for j in 0..3) <= 2",
    "index_of(t, #) == 2",
    "t in [[3, 2, 1, 0], [1, 0, 2, 3]]",
    "t[0] + t[1] == 3",
];

fn filled(template: &str, random: &mut Random) -> String {
    let piece = |character| match character {
        '@' => filled(PLACES.choose(random).unwrap(), random),
        '#' => random.random_range(0..3).to_string(),
        other => other.to_string(),
    };
    template.chars().map(piece).collect()
}

#[test]
fn random_rules_have_true_tables_or_none() {
    let (mut tokens, mut operators) = (0, 0);
    for seed in 0..150 {
        let random = &mut Random::seed_from_u64(seed);
        let mut pick = |templates: &[&str]| filled(templates.choose(random).unwrap(), random);
        let start = pick(&["[2, 0, 3, 1]", "[2, 0, 3, 1]", "[1, 0, 2, 1]"]);
        let moves = ["a", "b"].map(|name| {
            format!("move {name}(i in 0..3) when {} with cost: ({}) {{ {} }}", pick(GUARDS), pick(COSTS), pick(BODIES))
        });
        let (moves, goal) = (moves.join("\n"), pick(GOALS));
        let tables =
            compare(&format!("puzzle subject {{\nstate t = {start}\nstate k = 0\n{moves}\ngoal: {goal}\n}}"), true);
        tokens += usize::from(tables.tokens.is_some());
        operators += usize::from(tables.has_operators);
    }
    assert!(tokens >= 15 && operators >= 100, "{tokens} tables of tokens, {operators} of operators");
}
