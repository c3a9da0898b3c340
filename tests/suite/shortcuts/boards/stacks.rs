//! Games and puzzles on lists that grow and shrink.
//!
//! The templates have `FROM` and `TO` for stacks, `ME` and `YOU` for items, and `W` and `H` for the board's size.

use super::board::list;
use super::choices::Choices;
use super::comparison::{Case, Input, Reference};

/// The two items of play, and one that only `at` can put in a stack.
const ITEMS: &[[&str; 3]] =
    &[["1", "2", "3"], ["X", "O", "A"], ["1", "-1", "0"], ["\"x\"", "\"o\"", "\"no\""], ["true", "false", "true"]];

/// Each list of templates has the regular ones, and then near misses, most of which fail or outgrow the board.
type Templates = [&'static [&'static str]; 2];

const HAS_ROOM: Templates = [
    &["len(TO) < H", "H > len(TO)", "len(TO) + 1 <= H", "len(TO) in 0..<H", "count(true for _ in TO) < H"],
    &["len(TO) <= H", "len(TO) != H", "len(TO) != 2", "true", "len(TO) < H - c % 2", "TO[0] != ME and len(TO) < H"],
];
const PUSHES: Templates = [
    &["TO ++= [ME]", "TO = TO ++ [ME]", "board = replace(board, c, TO ++ [ME])", "TO = [ME] ++ TO"],
    &[
        "TO ++= [ME, YOU]",
        "TO = reversed(TO) ++ [ME]",
        "TO = [x for x in TO if x != YOU] ++ [ME]",
        "TO = [if x == ME { YOU } else { ME } for x in TO] ++ [ME]",
        "if len(TO) % 2 == 0 { TO ++= [ME] } else { TO = [YOU] ++ TO }",
        "TO ++= [ME]; if len(TO) == H { TO = [] }",
        "TO ++= [ME]; if len(TO) > 1 and TO[len(TO) - 2] == ME { TO = TO[..<len(TO) - 2] }",
        "TO ++= [ME]; if ME in board[0] and len(TO) < H { TO ++= [YOU] }",
        "TO ++= [ME]; TO[0] = YOU",
        "TO ++= [ME]; board = reversed(board)",
        "TO ++= [ME]; board ++= [[YOU]]",
        "TO ++= [ME]; if len(TO) > 2 { left = min(left, int(TO[1] == TO[2])) + 1 }",
    ],
];
const HAS_ITEM: Templates = [
    &["len(FROM) > 0", "FROM != []", "len(FROM) > 0 and FROM[0] == ME", "FROM != [] and FROM[len(FROM) - 1] != YOU"],
    &["true", "FROM[len(FROM) - 1] == ME", "ME in FROM", "len(FROM) > 0 and FROM[len(FROM) - 2] == ME"],
];
const POPS: Templates = [
    &["FROM = FROM[..<len(FROM) - 1]", "FROM = FROM[1..]", "FROM = [FROM[k] for k in 0..<len(FROM) - 1]"],
    &[
        "FROM = []",
        "FROM = FROM[2..]",
        "FROM = FROM[0..<1]",
        "FROM = FROM[-1..]",
        "FROM = [FROM[0]]",
        "FROM = board[0]",
    ],
];
/// Whether row `r` of stack `c` holds `x`.
const HOLDS: Templates = [
    &[
        "0 <= c < W and 0 <= r < len(board[c]) and board[c][r] == x",
        "c in 0..<W and r >= 0 and len(board[c]) > r and board[c][r] == x",
        "0 <= c < W and r in indices(board[c]) and x == board[c][r]",
        "0 <= c < W and any(k == r and y == x for (k, y) in enumerate(board[c]))",
    ],
    &[
        "0 <= c < W and r < len(board[c]) and board[c][r] == x",
        "0 <= c < W and 0 <= r <= len(board[c]) and board[c][r] == x",
        "0 <= c < W and 0 <= r < len(board[c]) and board[c][len(board[c]) - 1 - r] == x",
        "0 <= r < len(board[c % W]) and board[c % W][r] == x",
        "0 <= c < W and 0 <= r < len(board[c]) - 1 and board[c][r..r + 1] != [x, x]",
        "0 <= c < W and 0 <= r < H and (board[c] ++ [x, x] ++ repeat(x, 2))[min(r, 3)] != x",
        "0 <= c < W and 0 <= r < len(board[c]) and reversed(board[c])[r] == x",
    ],
];
const SCORES: Templates = [
    &[
        "count(y == x for stack in board for y in stack)",
        "sum((c + 1) * len(board[c]) for c in 0..<W if x in board[c])",
        "count(holds(r, c, x) and holds(r, c + 1, x) for r in 0..<H for c in 0..<W)",
        "count(stack != [] and stack[len(stack) - 1] == x for stack in board)",
        "sum(k + 1 for stack in board for (k, y) in enumerate(stack) if y == x)",
        "sum(get(tally(stack), x, 0) ** 2 + 5 * len(tally(stack)) for stack in board)",
    ],
    &[
        "count(stack[0] == x for stack in board)",
        "tally(board[1])[x]",
        "max(len(stack) for stack in board) + int(x in board[0])",
        "count(len(stack) in [0, 1, 3] or x in stack for stack in board)",
        "count(len(board[c]) == len(board[c + 1]) for c in 0..<W - 1) + int(board[0] == [x])",
        "count(stack[..<2] == [x, x] for stack in board if len(stack) > 0)",
        "len([y for y in board[0] ++ board[1] if y == x])",
        "int((board[0] ++ board[1] ++ [x])[0] == x) + int((board[2] ++ [x, x])[1] == x)",
    ],
];

struct Writer {
    choices: Choices,
    /// The percentage of templates that are near misses.
    irregularity: u64,
    items: [&'static str; 3],
    width: usize,
    height: usize,
}

impl Writer {
    fn pick(&mut self, templates: Templates) -> &'static str {
        let is_irregular = self.choices.chance(self.irregularity);
        self.choices.one_of(templates[usize::from(is_irregular)])
    }

    /// Stacks of up to `height` of the first `kinds` of items.
    fn position(&mut self, height: usize, kinds: usize) -> String {
        let stack = |_| {
            let count = self.choices.below(height + 1);
            list((0..count).map(|_| self.items[self.choices.below(kinds)]))
        };
        list((0..self.width).map(stack))
    }

    fn moves(&mut self) -> Vec<String> {
        let line = |heading: &str, guard: &str, body: &str| {
            format!("move {heading} when left > 0 and {guard} {{ {body}; left -= 1 }}")
        };
        let mut lines = vec![line("drop(c in 0..<W)", self.pick(HAS_ROOM), self.pick(PUSHES))];
        if self.choices.chance(35) {
            lines.push(line("take(b in 0..<W)", self.pick(HAS_ITEM), self.pick(POPS)));
        }
        if self.choices.chance(25) {
            let apart = if self.choices.chance(self.irregularity) { "true" } else { "b != c" };
            let guard = format!("{apart} and {} and {}", self.pick(HAS_ITEM), self.pick(HAS_ROOM));
            let body = format!("TO ++= [FROM[len(FROM) - 1]]; {}", self.pick(POPS));
            lines.push(line("shift(b in 0..<W, c in 0..<W)", &guard, &body));
        }
        lines
    }

    fn rules(&mut self, is_game: bool) -> String {
        let ([first, second, _], start) = (self.items, self.choices.one_of(&[0, 0, 1, 2]));
        let (start, length) = (self.position(start, 2), self.choices.one_of(&[2, 3, 2]));
        let mut members = vec![
            format!("state board = if true {{ {start} }} else {{ [[{first}]] }}"),
            "state left = 98".to_owned(),
            format!("let me = if left % 2 == 0 {{ {first} }} else {{ {second} }}"),
            format!("let you = if left % 2 == 0 {{ {second} }} else {{ {first} }}"),
            format!("fn holds(r, c, x) = {}", self.pick(HOLDS)),
            format!("fn score(x) = {} + 7 * ({})", self.pick(SCORES), self.pick(SCORES)),
            format!(
                "fn won(x) = any(all(holds(r + k * dr, c + k * dc, x) for k in 0..{length}) \
                 for r in 0..<H for c in 0..<W for (dr, dc) in [(0, 1), (1, 0), (1, 1), (-1, 1)])"
            ),
        ];
        members.extend(self.moves());
        let estimate = format!("score({first}) - 3 * score({second})");
        members.push(match is_game {
            true => format!(
                "terminal: won({first}) or won({second})\n\
                 utility: 90000 * (int(won({first})) - int(won({second}))) + {estimate}\nevaluate: {estimate}"
            ),
            false => format!("goal: won({second}) or ({estimate}) % 13 == 5"),
        });
        let members = [("FROM", "board[b]"), ("TO", "board[c]"), ("ME", "me"), ("YOU", "you")]
            .iter()
            .fold(members.join("\n"), |text, (name, meaning)| text.replace(name, meaning));
        let (kind, size) = (if is_game { "game" } else { "puzzle" }, (self.width, self.height));
        format!("enum Mark {{ O, A, X }}\nlet (W, H) = {size:?}\n{kind} subject {{\n{members}\n}}\n")
    }
}

pub fn model(mut choices: Choices) -> (Case, Choices) {
    let (width, height) = choices.one_of(&[(4, 3), (4, 4), (5, 2), (5, 4), (7, 3), (4, 5), (9, 1), (9, 8)]);
    let (irregularity, items) = (choices.one_of(&[0, 10, 30]), choices.one_of(ITEMS));
    let mut writer = Writer { choices, irregularity, items, width, height };
    let is_game = !writer.choices.chance(25);
    let (rules, mut inputs) = (writer.rules(is_game), Vec::new());
    // Later starts meet the code of earlier ones, and the last may be higher or stranger than any that play reaches.
    let (excess, kinds) = (writer.choices.below(2), 2 + writer.choices.below(2));
    let starts = [writer.position(height.min(3), 2), writer.position(height + excess, kinds)];
    for start in [String::new()].into_iter().chain(starts.map(|board| format!("board: {board}, "))) {
        let asking = writer.choices.one_of(&["solve", "options"]);
        let search = writer.choices.one_of(&["minimax", "minimax", "alphabeta"]);
        let question = |depth: usize| match is_game {
            true => format!("{asking}(at(subject, {start}left: 98), {search}(depth: {depth}))"),
            false => format!("census(at(subject, {start}left: {depth}))"),
        };
        let deep = if width > 5 || rules.contains("shift") { 3 } else { 5 };
        inputs.push(Input::asking(Reference::Interpreter, question(1 + usize::from(width < 6))));
        inputs.push(Input::asking(Reference::PlainNative, question(deep)));
    }
    (Case { rules, inputs }, writer.choices)
}
