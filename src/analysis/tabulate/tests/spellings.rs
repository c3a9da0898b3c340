//! Well-known puzzles as people write them, and near misses.

use super::compare;

/// Each is the body of a puzzle, after the controls and the goals that its table of tokens must have.
fn expect_tokens(declarations: &str, puzzles: &[((usize, usize), &str)]) {
    let found = |body: &str| compare(&format!("{declarations}\npuzzle subject {{\n{body}\n}}"), false).tokens;
    let wrong: Vec<_> =
        puzzles.iter().map(|(wanted, body)| (*wanted, found(body), body)).filter(|it| Some(it.0) != it.1).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

const BOARD: &str = "fn near(a, b) = abs(a // 4 - b // 4) + abs(a % 4 - b % 4) == 1
                     let STEPS = [(0, 1), (1, 0), (0, -1), (-1, 0)]
                     let ROWS = [[4 * r + c for c in 0..3] for r in 0..3]";
const FLAT: &str = "state t = list(0..15)\nlet gap = index_of(t, 0)";
const SLIDE: &str = "move slide(i in 0..15) when near(i, gap) => t = swap(t, i, gap)";

#[test]
fn the_fifteen_puzzle_has_one_table_however_it_is_spelt() {
    let spellings = [
        "state t in permutations(16) = list(0..15)
         state gap = 0
         move slide(i in indices(t)) when near(i, gap) { t[gap] = t[i]; t[i] = 0; gap = i }
         goal: all(t[i] == i for i in 0..15)",
        "state t = list(0..15)
         move slide(tile in 1..15) when near(index_of(t, tile), index_of(t, 0)) with cost: tile {
           let (from, to) = (index_of(t, tile), index_of(t, 0))
           t[to] = tile
           t[from] = 0
         }
         goal: t == sorted(t)",
        "state b = ROWS
         let gap = [(r, c) for r in 0..3 for c in 0..3 if b[r][c] == 0][0]
         move slide((dr, dc) in STEPS) when 0 <= gap[0] + dr < 4 and 0 <= gap[1] + dc < 4 {
           let (r, c) = gap
           (b[r][c], b[r + dr][c + dc]) = (b[r + dr][c + dc], b[r][c])
         }
         goal: [x for row in b for x in row] == list(0..15)",
        "state b = [(r, c): 4 * r + c for r in 0..3 for c in 0..3]
         state gap = (0, 0)
         move slide(d in STEPS) when gap + d in b { b[gap] = b[gap + d]; gap += d; b[gap] = 0 }
         goal: all(tile == 4 * r + c for ((r, c), tile) in b)",
        "state s = \"_ABCDEFGHIJKLMNO\"
         let gap = index_of(s, \"_\")
         move slide(i in 0..15) when near(i, gap) => s = swap(s, i, gap)
         goal: s == \"ABCDEFGHIJKLMNO_\"",
        "state s = \"_ABCDEFGHIJKLMNO\"
         move slide(i in 0..15) when near(i, index_of(s, \"_\"))
           => s = replace(replace(replace(s, s[i], \"#\"), \"_\", s[i]), \"#\", \"_\")
         goal: s == \"ABCDEFGHIJKLMNO_\"",
        "state rows = [\".abc\", \"defg\", \"hijk\", \"lmno\"]
         let flat = join(rows)
         let gap = min(i for (i, letter) in enumerate(flat) if letter == \".\")
         move slide(i in 0..15) when near(i, gap) {
           let after = replace(replace(flat, gap, flat[i]), i, \".\")
           rows = [after[4 * r..4 * r + 3] for r in 0..3]
         }
         goal: rows == [\"abcd\", \"efgh\", \"ijkl\", \"mno.\"]",
        "state t = list(0..15)
         fn find(wanted) { for i in 0..15 { if t[i] == wanted { return i } }; -1 }
         move slide(i in [j for j in 0..15 if near(j, find(0))]) {
           t = [if x == 0 { t[i] } else if j == i { 0 } else { x } for (j, x) in enumerate(t)]
         }
         goal: count(t[i] != i for i in 0..15) == 0",
        &format!("{FLAT}\n{SLIDE}\ngoal: all(t[i] < t[i + 1] for i in 0..14)"),
        &format!("{FLAT}\n{SLIDE}\ngoal: sum(abs(t[i] // 4 - i // 4) + abs(t[i] % 4 - i % 4) for i in 0..15) == 0"),
    ];
    expect_tokens(BOARD, &spellings.map(|body| ((16, 1), body)));
}

#[test]
fn near_misses_of_the_fifteen_puzzle_have_tables_of_their_own() {
    let with = |moves: &str| format!("{FLAT}\n{moves}\ngoal: t == list(0..15)");
    let priced = |cost: &str| with(&SLIDE.replace(" =>", &format!(" with cost: {cost} =>")));
    expect_tokens(
        BOARD,
        &[
            ((240, 1), &with(&format!("{SLIDE}\nmove jump when t[1] == 1 => t = swap(t, 14, 15)"))),
            ((240, 1), &with(&SLIDE.replace(" =>", " and not (t[i] == 4 and i == 5 and gap == 6) =>"))),
            ((16, 1), &priced("if i == 5 and gap == 4 { 7/2 } else { 1 }")),
            ((16, 1), &priced("if t[i] % 2 == 0 { 3 } else { 1 }")),
            ((16, 16), &format!("{FLAT}\n{SLIDE}\ngoal: [x for x in t if x != 0] == list(1..15)")),
            ((16, 12), &format!("{FLAT}\n{SLIDE}\ngoal: t[0..3] == [1, 2, 3, 4]")),
            ((16, 2), &format!("{FLAT}\n{SLIDE}\ngoal: t in {{list(0..15), list(1..15) ++ [0]}}")),
            ((16, 0), &format!("{FLAT}\n{SLIDE}\ngoal: t == list(1..16)")),
        ],
    );
    let beyond = [
        with(&format!("{SLIDE}\nmove order when t[1] > t[2] => t = swap(t, 1, 2)")),
        with(&format!("{SLIDE}\nmove copy => t[1] = t[2]")),
        with(&format!("{SLIDE}\nmove peek when t[gap + 1] > 0 => t = swap(t, 1, 2)")),
        priced("t[i] - 3"),
        priced("1/17"),
    ];
    for body in beyond {
        assert_eq!(compare(&format!("{BOARD}\npuzzle subject {{\n{body}\n}}"), false).tokens, None, "{body}");
    }
}

#[test]
fn other_puzzles_of_tokens() {
    expect_tokens(
        "enum Colour { Red, Blue, Hole }
         let P = [[3, 0, 1, 2, 4, 5], [4, 1, 2, 0, 5, 3]]
         let O = [[0, 0, 0, 0, 0, 0], [2, 0, 0, 1, 1, 2]]",
        &[
            (
                (1, 1),
                "state s = [3, 1, 4, 12, 5, 9, 2, 6, 11, 8, 7, 10]
                 move flip(k in 2..len(s)) with cost: k => s = reversed(s[0..<k]) ++ s[k..<len(s)]
                 goal: s == sorted(s)",
            ),
            (
                (1, 10),
                "state ring = list(0..9)
                 move turn(d in [1, 9]) => ring = [ring[(i + d) % 10] for i in 0..9]
                 move spin => ring = reversed(ring[0..3]) ++ ring[4..9]
                 goal: all(ring[(i + 1) % 10] == (ring[i] + 1) % 10 for i in 0..9)",
            ),
            (
                (243, 1),
                "state p = list(0..5)
                 state o = repeat(0, 6)
                 move twist(f in 0..1) => (p, o) = ([p[P[f][i]] for i in 0..5], [(o[P[f][i]] + O[f][i]) % 3 for i in 0..5])
                 goal: p == list(0..5) and sum(o) == 0",
            ),
            (
                (1, 6),
                "state s = [0, 0, 0, 1, 1, 1, 2, 2, 2]
                 move turn(k in 0..6) => (s[k], s[k + 1], s[k + 2]) = (s[k + 1], s[k + 2], s[k])
                 goal: all(s[3 * f + i] == s[3 * f] for f in 0..2 for i in 1..2)",
            ),
            (
                (15, 1),
                "state s = [Red, Red, Hole, Hole, Blue, Blue]
                 move hop(i in 0..5, j in 0..5) when s[j] == Hole and s[i] != Hole and abs(i - j) <= 2 => s = swap(s, i, j)
                 goal: s == [Blue, Blue, Hole, Hole, Red, Red]",
            ),
            (
                (1, 1),
                "state row = [3, 1, 2]
                 state hand = 0
                 move take(i in 0..2) => (hand, row[i]) = (row[i], hand)
                 goal: row == [1, 2, 3]",
            ),
            (
                (1, 2),
                "state s = [2, 0, 1]
                 state marks = [true, false, false]
                 move flip(k in 2..3) => s = reversed(s[..<k]) ++ s[k..]
                 move roll => marks = marks[1..] ++ [marks[0]]
                 goal: s == [0, 1, 2] and count(marks[1..]) == 1",
            ),
        ],
    );
}

#[test]
fn puzzles_of_small_cells_have_operators() {
    let puzzles = [
        "state peg = repeat(0, 14)
         move shift(d in 0..13, to in 0..3) when to != peg[d] and all(peg[e] != peg[d] and peg[e] != to for e in 0..<d)
           => peg[d] = to
         goal: all(p == 3 for p in peg)",
        "state peg = repeat(\"A\", 14)
         fn top(p) = min([14] ++ [d for d in 0..13 if peg[d] == p])
         move shift(a in \"ABCD\", b in \"ABCD\") when top(a) < top(b) => peg[top(a)] = b
         goal: peg == repeat(\"D\", 14)",
        "state peg in ints(14, 0, 3) = repeat(0, 14)
         move shift(a in 0..3, b in 0..3) when a != b and a in peg and not (b in peg[0..<index_of(peg, a)])
           with cost: 1 + index_of(peg, a) => peg = replace(peg, index_of(peg, a), b)
         goal: min(peg) == 3",
        "state peg = repeat(0, 12)
         move shift(d in 0..11, to in 0..2) when not (to in peg[..d]) and not (peg[d] in peg[..<d]) => peg[d] = to
         goal: len({p for p in peg}) == 1 and {p for p in peg} != {0,}",
        "state s = \"aabbcc\"
         move shift(old in \"abc\", new in \"abc\") => s = replace(s[..2], old, new) ++ replace(s[3..], \"bc\", \"ca\")
         goal: {letter for letter in s} == {\"a\", \"c\"}",
        "state lit = repeat(true, 16)
         move press(i in 0..15) { for j in 0..15 { if abs(i // 4 - j // 4) + abs(i % 4 - j % 4) <= 1 { lit[j] = not lit[j] } } }
         goal: not any(lit)",
    ];
    let lacks_operators = |body: &&str| !compare(&format!("puzzle subject {{\n{body}\n}}"), true).has_operators;
    assert_eq!(puzzles.into_iter().filter(lacks_operators).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn endless_or_changing_states_have_no_table() {
    for moves in [
        "move grow => s ++= [0]",
        "move count => s[0] += 1",
        "move turn when n < 500 { s = reversed(s); n += 1 }\nmove up => n += 1",
    ] {
        let tables =
            compare(&format!("puzzle subject {{\nstate s = [0, 1, 2]\nstate n = 0\n{moves}\ngoal: s == []\n}}"), true);
        assert_eq!((tables.tokens, tables.has_operators), (None, false), "{moves}");
    }
}
