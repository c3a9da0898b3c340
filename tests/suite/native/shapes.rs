//! Stacks, walls, maps of sets and walks to an end become planes, and their near misses give the interpreter's results.

use crate::support::Folder;

/// Checks that the results and the errors are the interpreter's, and gives them with what `--stats` says.
fn compared(source: &str) -> String {
    let plain = Folder::new().run(source, &["--backend", "interpreter", "--without", "all"]);
    let run = Folder::new().run(source, &["--stats", "--without", "small-searches"]);
    assert_eq!(run.stdout, plain.stdout, "{source}");
    let error = |said: &str| said.split_once("error: ").map(|parts| parts.1.to_owned());
    assert_eq!(error(&run.stderr), error(&plain.stderr), "{source}");
    format!("{}{}", run.stderr, run.stdout)
}

/// Each case replaces a text of the source, and has another in what is said.
fn check(source: &str, cases: &[(&str, &str, &str)]) {
    for (old, new, sign) in cases {
        assert!(source.contains(old), "{old}");
        let said = compared(&source.replace(old, new));
        assert!(said.contains(sign), "with `{new}`, no `{sign}` in\n{said}");
    }
}

#[test]
fn columns_that_grow() {
    let source = "game g {
      state columns = [[], [2], [], [1]]
      move drop(c in 0..3) when len(columns[c]) < 3 { columns[c] ++= [if turn == MAX { 1 } else { 2 }] }
      fn holds(r, c, x) = c < 4 and 0 <= r and r < len(columns[c]) and columns[c][r] == x
      fn won(x) = any(
        all(holds(r + k * dr, c + k * dc, x) for k in 0..2)
        for r in 0..2 for c in 0..3 for (dr, dc) in [(0, 1), (1, 0), (1, 1), (-1, 1)]
      )
      terminal: won(1) or won(2)
      utility: 100 * (int(won(1)) - int(won(2)))
      evaluate: sum(c * get(tally(columns[c]), 1, 0) for c in 0..3)
    }
    options(g, minimax(depth: 4))
    options(at(g, columns: [[1], [], [2, 1], []]), minimax(depth: 3))";
    let planes = "`columns` is 2 planes";
    let pop = "move pop(c in 0..3) when len(columns[c]) > 0 { columns[c] = columns[c][..<len(columns[c]) - 1] }\nmove";
    check(
        source,
        &[
            ("", "", "`drop` changes all its cells at once"),
            ("move", pop, planes),
            ("[2, 1], []]", "[2, 1, 1, 2, 2], []]", "`columns`"),
            ("[2, 1], []]", "[2, 7], []]", "`columns` is 3 planes"),
            ("len(columns[c]) < 3", "len(columns[c]) != 1", "`columns` stays as written"),
            ("0 <= r and ", "", "error"),
            ("r < len", "r <= len", "error"),
            ("[[1], [], [2, 1], []]", "[[1], [], [2, 1]]", "error"),
        ],
    );
}

#[test]
fn a_border_of_walls() {
    let source = "game g {
      state cell = [3, 3, 3, 3, 3, 3,  3, 0, 0, 0, 0, 3,  3, 0, 1, 2, 0, 3,
                    3, 0, 2, 1, 0, 3,  3, 0, 0, 0, 0, 3,  3, 3, 3, 3, 3, 3]
      let me = if turn == MAX { 1 } else { 2 }
      let steps = [-7, -6, -5, -1, 1, 5, 6, 7]
      fn end(i, d) {
        var j = i + d
        while cell[j] == 3 - me { j += d }
        if cell[j] == me { j } else { i + d }
      }
      move put(i in 0..<36) when cell[i] == 0 and any(end(i, d) != i + d for d in steps) {
        for d in steps {
          let last = end(i, d)
          var j = i + d
          while j != last { cell[j] = me; j += d }
        }
        cell[i] = me
      }
      utility: count(x == 1 for x in cell) - count(x == 2 for x in cell)
      evaluate: sum(i for i in 0..<36 if cell[i] == 1)
    }
    options(g, minimax(depth: 4))
    options(at(g, cell: replace(g.cell, 7, 2)), minimax(depth: 4))";
    check(
        source,
        &[
            ("", "", "`put` changes all its cells at once"),
            ("g.cell, 7, 2", "g.cell, 12, 1", "`cell` is"),
            ("g.cell, 7, 2", "g.cell, 2, 0", "error"),
            ("cell[i] = me", "cell[i] = me; if i == 13 { cell[12] = 1 }", "`cell` is"),
            ("cell[i] = me", "cell[i] = me; cell[2] = 2", "error"),
            ("cell[i] = me", "cell[0] = 1; cell[i] = if cell[0] == 1 { me } else { 0 }; cell[0] = 3", "`cell` is"),
            ("var j = i + d\n          while j !=", "var j = i + 2 * d\n          while j !=", "error"),
        ],
    );
}

#[test]
fn a_map_of_sets() {
    let source = "game g {
      state stones = [MAX: {(0, 0), (0, 2)}, MIN: {(3, 1), (3, 3)}]
      let foe = if turn == MAX { MIN } else { MAX }
      move step(p in stones[turn], d in ORTHOGONAL) when p + d in rectangle(4, 4) - stones[turn] {
        stones[turn] = stones[turn] - {p} | {p + d}
        stones[foe] -= {p + d}
      }
      terminal: any(r == 3 for (r, _) in stones[MAX]) or any(r == 0 for (r, _) in stones[MIN])
      utility: if turn == MAX { -100 } else { 100 }
      evaluate: sum(len(cells) * (if who == MAX { 9 } else { -7 }) for (who, cells) in stones) + sum(c for (_, c) in stones[MIN])
    }
    options(g, minimax(depth: 4))
    options(at(g, stones: [MAX: {(1, 1),}, MIN: {(2, 1), (2, 2)}]), minimax(depth: 3))";
    let planes = "`stones` is 2 planes";
    check(
        source,
        &[
            ("", "", planes),
            ("{(1, 1),}", "{(1, 1), (-1, 4)}", planes),
            ("stones[foe] -= {p + d}", "stones = [MAX: stones[MAX], MIN: stones[MIN]]", "`stones`"),
            ("stones[foe] -= {p + d}", "if p + d in stones[foe] { stones -= {foe} }", "error"),
            (", MIN: {(2, 1), (2, 2)}]", "]", "error"),
        ],
    );
}

/// The second round must not be split by the cases that the condition's own variable had in the first.
#[test]
fn a_variable_of_the_condition_is_no_end_of_a_walk() {
    let source = "game g {
      state columns = [[], [], [], [1]]
      move drop(c in 0..3) when len(columns[c]) < 3 { columns[c] ++= [if turn == MAX { 1 } else { 2 }] }
      fn first() {
        for c in 0..3 {
          while any(x != 1 for x in columns[c]) { return c }
        }
        -1
      }
      terminal: any(len(column) == 3 and 2 not in column for column in columns)
      utility: 100
      evaluate: first()
    }
    options(g, minimax(depth: 2))";
    check(source, &[("", "", "`columns` is 2 planes")]);
}

#[test]
fn lines_whose_parameters_have_as_many_values_of_other_types() {
    let source = "enum Way { Down, Across }
    game g {
      state board = [1, 0, 0, 0, 2, 0, 0, 0, 0]
      state n = 0
      let me = if turn == MAX { 1 } else { 2 }
      fn room(i, step) { var k = 0; while i + (k + 1) * step < 9 and board[i + (k + 1) * step] == 0 { k += 1 }; k }
      move hop(i in 0..8, far in 1..2, k in 1..room(i, far)) when board[i] == me and (n + k) % 20 != i {
        board[i + k * far] = me
        n += i
      }
      move slide(i in 0..8, (down, across) in [(1, 0), (0, 1)], k in 1..room(i, 3 * down + across))
        when board[i] == me and (n + k) % 20 != i {
        board[i] = 0
        board[i + k * (3 * down + across)] = me
      }
      utility: 0
      evaluate: count(board[i] == 1 for i in 0..8) - count(board[i] == 2 for i in 0..8)
    }
    options(g, minimax(depth: 3))";
    let with_enum = source
        .replace("(down, across) in [(1, 0), (0, 1)]", "way in Way")
        .replace("3 * down + across", "if way == Down { 3 } else { 1 }");
    assert!(compared(source).contains("slide(0, (0, 1), 3)") && compared(&with_enum).contains("slide(0, Across, 3)"));
}
