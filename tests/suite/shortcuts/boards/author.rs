//! The writer of one model on a board: its habits, its names, and the ways to spell a loop or a helper.
//!
//! Every local has a name of its own, which is written `@r3` where it is bound. So any piece of text can be moved into
//! a helper, whose parameters are the locals that it reads and does not bind. The marks are dropped at the end.

use std::collections::HashSet;

use super::board::Board;
use super::choices::Choices;

const SUMS: &[&str] = &["TOTAL += ITEM", "TOTAL -= ITEM", "TOTAL = TOTAL + ITEM", "TOTAL = ITEM + TOTAL"];
const NEAR_SUMS: &[&str] = &[
    "TOTAL = ITEM - TOTAL",
    "if TOTAL < 9 { TOTAL += ITEM }",
    "TOTAL += ITEM; if ITEM > 3 { break }",
    "TOTAL += ITEM; if ITEM > 3 { return 77 }",
    "TOTAL += ITEM; if ITEM > 3 { TOTAL = 0 }",
    "TOTAL += ITEM; TOTAL += 9223372036854775800; TOTAL -= 9223372036854775800",
];

pub struct Author {
    pub choices: Choices,
    pub board: Board,
    /// Whether helpers stand at the top level, and are handed the state.
    pub has_free_helpers: bool,
    /// Whether it places stones and scores windows, as the games that gain by kept sums do.
    pub prefers_windows: bool,
    /// The percentage of chances taken to break a regular shape without failing.
    irregularity: u64,
    /// The percentage of chances taken to write a rule that fails in some states.
    recklessness: u64,
    /// Whether the first player is to move.
    pub is_first: String,
    /// About how many cells the rules look at in a state, by which searches are kept small.
    pub effort: usize,
    pub top_level: Vec<String>,
    pub members: Vec<String>,
    /// What a helper must be handed if it reads it.
    locals: HashSet<String>,
    fresh_names: usize,
}

#[derive(Clone)]
pub enum Clause {
    For(String, String),
    If(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fold {
    Any,
    All,
    Count,
    Sum,
    Greatest,
}

impl Author {
    pub fn new(mut choices: Choices, board: Board, is_first: &str) -> Author {
        let mut author = Author {
            has_free_helpers: !board.has_parameters && choices.chance(30),
            irregularity: choices.one_of(&[0, 0, 4, 12]),
            recklessness: choices.one_of(&[0, 0, 0, 5, 15]),
            prefers_windows: board.rows.min(board.columns) >= 4 && choices.chance(30),
            is_first: is_first.to_owned(),
            effort: board.rows * board.columns,
            top_level: board.declarations(),
            members: Vec::new(),
            locals: HashSet::new(),
            fresh_names: 0,
            choices,
            board,
        };
        author.board.variables().iter().for_each(|name| author.expose(name));
        author
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.choices.below(count)
    }

    pub fn chance(&mut self, percent: u64) -> bool {
        self.choices.chance(percent)
    }

    pub fn pick(&mut self, spellings: &[impl ToString]) -> String {
        spellings[self.below(spellings.len())].to_string()
    }

    pub fn is_irregular(&mut self) -> bool {
        self.choices.chance(self.irregularity)
    }

    pub fn is_reckless(&mut self) -> bool {
        self.choices.chance(self.recklessness)
    }

    pub fn is_careful(&self) -> bool {
        self.irregularity + self.recklessness == 0
    }

    pub fn part<T>(&mut self, write: impl FnOnce(&mut Author) -> T) -> T {
        self.choices.open_part();
        let written = write(self);
        self.choices.close_part();
        written
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.fresh_names += 1;
        format!("{stem}{}", self.fresh_names)
    }

    pub fn local(&mut self, stem: &str) -> String {
        let name = self.fresh(stem);
        self.locals.insert(name.clone());
        name
    }

    /// Lets helpers read a member of the model.
    fn expose(&mut self, name: &str) {
        if self.has_free_helpers {
            self.locals.insert(name.to_owned());
        }
    }

    /// A `let` of the model.
    pub fn derived(&mut self, stem: &str, value: &str) -> String {
        let name = self.fresh(stem);
        self.members.push(format!("let {name} = {value}"));
        self.expose(&name);
        name
    }

    /// A `let` that reads no state.
    pub fn table(&mut self, value: &str) -> String {
        let name = self.fresh("TABLE");
        self.declare(format!("let {name} = {value}"));
        name
    }

    fn declare(&mut self, text: String) {
        if self.has_free_helpers { self.top_level.push(text) } else { self.members.push(text) }
    }

    /// Declares a helper with this body, which starts with `=` or `{`, and gives the call.
    pub fn helper(&mut self, body: &str) -> String {
        let call = self.new_call(body);
        self.declare(format!("fn {call} {body}"));
        call
    }

    /// The same for a body that calls `ITSELF`, with `next` for the local `changing`, which is at first `first`.
    pub fn recursive_helper(&mut self, body: &str, changing: &str, [first, next]: [&str; 2]) -> String {
        let call = self.new_call(&format!("{body} {changing}"));
        self.declare(format!("fn {call} {}", body.replace("ITSELF", &substituted(&call, changing, next))));
        substituted(&call, changing, first)
    }

    fn new_call(&mut self, body: &str) -> String {
        let mut seen: HashSet<&str> = bound(body).into_iter().collect();
        let read: Vec<_> = words(body).filter(|word| self.locals.contains(*word) && seen.insert(word)).collect();
        format!("{}({})", self.fresh("helper"), read.join(", "))
    }

    pub fn perhaps_helper(&mut self, expression: String) -> String {
        if self.chance(25) { self.helper(&format!("= {expression}")) } else { expression }
    }

    /// A fold of `item`, which is a Bool unless the fold adds or compares.
    pub fn fold(&mut self, fold: Fold, clauses: &[Clause], item: &str) -> String {
        let (item, over) = (tight(item), comprehension(clauses));
        if self.chance(25) {
            return self.fold_by_loops(fold, clauses, &item);
        }
        let inner_loop = clauses.iter().rposition(|clause| matches!(clause, Clause::For(..))).unwrap_or(0);
        if inner_loop > 0 && self.chance(15) {
            let inner = self.fold(fold, &clauses[inner_loop..], &item);
            return self.fold(if fold == Fold::Count { Fold::Sum } else { fold }, &clauses[..inner_loop], &inner);
        }
        let is_plain = !self.chance(25);
        let spelling = match fold {
            Fold::Any if is_plain => "any(ITEM OVER)",
            Fold::All if is_plain => "all(ITEM OVER)",
            Fold::Count if is_plain => "count(ITEM OVER)",
            Fold::Sum if is_plain => "sum(ITEM OVER)",
            Fold::Any => &self.pick(&["(count(ITEM OVER) > 0)", "(not all(not ITEM OVER))", "(true in [ITEM OVER])"]),
            Fold::All => &self.pick(&["(not any(not ITEM OVER))", "all([ITEM OVER])", "([0 OVER if not ITEM] == [])"]),
            Fold::Count => &self.pick(&["sum(int(ITEM) OVER)", "len([0 OVER if ITEM])", "sum(1 OVER if ITEM)"]),
            Fold::Sum => "sum([ITEM OVER])",
            Fold::Greatest if self.is_reckless() => "max(ITEM OVER)",
            Fold::Greatest => "max([ITEM OVER] ++ [0])",
        };
        let text = spelling.replace("OVER", &over).replace("ITEM", &item);
        self.perhaps_helper(text)
    }

    fn fold_by_loops(&mut self, fold: Fold, clauses: &[Clause], item: &str) -> String {
        let total = self.local("total");
        let (start, step) = match fold {
            Fold::Any | Fold::All if !self.chance(30) => {
                let (test, found) = if fold == Fold::Any { ("", true) } else { ("not ", false) };
                let loops = self.loops(clauses, &format!("if {test}{item} {{ return {found} }}"));
                return self.helper(&format!("{{\n{loops}\n{}\n}}", !found));
            }
            Fold::Any => ("false", self.pick(&["if ITEM { TOTAL = true; break }", "TOTAL = TOTAL or ITEM"])),
            Fold::All => ("true", self.pick(&["if not ITEM { TOTAL = false }", "TOTAL = TOTAL and ITEM"])),
            Fold::Count if self.is_irregular() => ("0", "if ITEM { TOTAL += 1 } else { break }".to_owned()),
            Fold::Count => ("0", "if ITEM { TOTAL += 1 }".to_owned()),
            Fold::Sum if self.is_irregular() || self.is_irregular() => ("3", self.pick(NEAR_SUMS)),
            Fold::Sum => ("0", self.pick(SUMS)),
            Fold::Greatest => ("0", "TOTAL = max(TOTAL, ITEM)".to_owned()),
        };
        let loops = self.loops(clauses, &step.replace("TOTAL", &total).replace("ITEM", item));
        self.helper(&format!("{{\nvar @{total} = {start}\n{loops}\n{total}\n}}"))
    }

    /// The list of `item`s.
    pub fn gathered(&mut self, clauses: &[Clause], item: &str) -> String {
        if self.chance(35) {
            let found = self.local("found");
            let loops = self.loops(clauses, &format!("{found} ++= [{item}]"));
            return self.helper(&format!("{{\nvar @{found} = []\n{loops}\n{found}\n}}"));
        }
        self.perhaps_helper(format!("[{item} {}]", comprehension(clauses)))
    }

    /// `statements` under clauses of which the first is a loop.
    pub fn loops(&mut self, clauses: &[Clause], statements: &str) -> String {
        clauses.iter().rfold(statements.to_owned(), |inner, clause| match clause {
            Clause::For(pattern, source) => format!("for {pattern} in {source} {{\n{inner}\n}}"),
            Clause::If(test) if self.chance(40) => format!("if not {} {{ continue }}\n{inner}", tight(test)),
            Clause::If(test) => format!("if {test} {{\n{inner}\n}}"),
        })
    }

    /// The whole program, in which the model has this heading.
    pub fn program(&self, heading: &str) -> String {
        format!("{}\n{heading} {{\n{}\n}}\n", self.top_level.join("\n"), self.members.join("\n")).replace('@', "")
    }
}

pub fn over(name: &str, source: impl ToString) -> Clause {
    Clause::For(format!("@{name}"), source.to_string())
}

pub fn comprehension(clauses: &[Clause]) -> String {
    let texts = clauses.iter().map(|clause| match clause {
        Clause::For(pattern, source) => format!("for {pattern} in {source}"),
        Clause::If(test) => format!("if {test}"),
    });
    texts.collect::<Vec<_>>().join(" ")
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_word(c))
}

/// The locals that `text` binds.
pub fn bound(text: &str) -> Vec<&str> {
    text.split('@').skip(1).filter_map(|rest| words(rest).next()).collect()
}

/// `text` with an expression in place of a name.
pub fn substituted(text: &str, name: &str, value: &str) -> String {
    let pieces = text.split_inclusive(|c| !is_in_word(c)).map(|piece| match piece.strip_prefix(name) {
        Some(rest) if !rest.starts_with(is_in_word) => format!("{}{rest}", tight(value)),
        _ => piece.to_owned(),
    });
    pieces.collect()
}

/// An expression that any operator can be put beside.
pub fn tight(expression: &str) -> String {
    let mut depth = 0;
    let is_loose = expression.chars().any(|c| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        depth == 0 && " -".contains(c)
    });
    if is_loose { format!("({expression})") } else { expression.to_owned() }
}
