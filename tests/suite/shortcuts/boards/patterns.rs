//! What rules look for on a board: lines, neighbourhoods, rays, and scores summed over cells or windows.
//!
//! Each is written for a pair of `Sides`: the player whom it is about, and the opponent.

use super::author::{Author, Clause, Fold, comprehension, over, substituted, tight};
use super::board::{Layout, Mark, list};
use super::cells::{Cell, Test};
use super::floods::Yield;

pub type Sides = [String; 2];

/// A sum of a few of these overflows.
const HUGE: &[&str] = &["4611686018427387904", "3000000000000000000", "1000000000000000000", "200000000000000000"];

/// Sums of these need most of a word, and do not overflow.
const LARGE: &[&str] = &["100000", "(-4294967297)", "70000000000", "1000000000003"];

/// Loops over the windows of a board, and what is asked of each about the side named `who`.
struct Windows {
    clauses: Vec<Clause>,
    length: usize,
    who: String,
    stones: String,
    is_full: String,
}

impl Author {
    /// Writes something once, with locals for the sides, and gives it for each of the two ways round.
    pub fn for_both(&mut self, sides: &Sides, write: impl FnOnce(&mut Author, &Sides) -> String) -> [String; 2] {
        let (own, foe) = (self.local("own"), self.local("foe"));
        let opponent = self.board.opposite(&own).filter(|_| self.chance(40)).unwrap_or_else(|| foe.clone());
        let text = self.part(|this| write(this, &[own.clone(), opponent]));
        let text = if self.chance(60) { self.helper(&format!("= {text}")) } else { tight(&text) };
        [0, 1].map(|side| substituted(&substituted(&text, &own, &sides[side]), &foe, &sides[1 - side]))
    }

    pub fn some_test(&mut self, [own, foe]: &Sides) -> Test {
        let (own, foe) = (Test::Is(own.clone()), foe.clone());
        self.choices.one_of(&[own.clone(), own, Test::Is(foe.clone()), Test::Empty, Test::Taken, Test::IsNot(foe)])
    }

    /// A Bool about a cell of the board and those near it.
    pub fn pattern(&mut self, cell: &Cell, sides: &Sides, depth: usize) -> String {
        self.part(|this| {
            let (test, Cell { r, c, .. }) = (this.some_test(sides), cell);
            let (dr, dc) = this.some_step();
            let next = this.stepped(cell, "1", &Cell::at(dr, dc));
            match this.below(if depth == 0 { 8 } else { 12 }) {
                0 => this.test(cell, &test),
                1 | 2 => this.holds(&next, &test),
                3 | 4 => {
                    let fold = this.choices.one_of(&[Fold::Any, Fold::Any, Fold::All]);
                    this.neighbours(fold, cell, &test)
                }
                5 => this.neighbours(Fold::Count, cell, &test) + &this.pick(&[" >= 2", " == 1", " < 3", " % 2 == 1"]),
                6 if !this.board.is_by_player() => {
                    let relation = this.pick(&["==", "!="]);
                    format!("{} and {} {relation} {}", this.inside(&next), this.place(&next), this.place(cell))
                }
                6 | 7 => this.pick(&[format!("({r} + {c}) % 2 == 0"), format!("{r} > 0"), format!("{r} <= {c}")]),
                8 => {
                    let (steps, step) = this.steps();
                    let run = this.bracketed(cell, &step, sides);
                    this.fold(Fold::Any, &[steps], &format!("{run} > 0"))
                }
                9 => format!("not {}", tight(&this.pattern(cell, sides, depth - 1))),
                _ => {
                    let operands = [(); 2].map(|()| tight(&this.pattern(cell, sides, depth - 1)));
                    let text = operands.join(&this.pick(&[" and ", " and ", " or ", " != "]));
                    this.perhaps_helper(text)
                }
            }
        })
    }

    fn neighbours(&mut self, fold: Fold, cell: &Cell, test: &Test) -> String {
        let (mut clauses, next) = self.around(cell);
        if self.chance(35) {
            clauses.push(Clause::If(self.inside(&next)));
            let near = self.gathered(&clauses, &self.key(&next));
            let (clause, next) = self.among(&near);
            let item = self.test(&next, test);
            return self.fold(fold, &[clause], &item);
        }
        let item = self.holds(&next, test);
        self.fold(fold, &clauses, &item)
    }

    /// Loops over the cells around one, which may be off the board.
    pub fn around(&mut self, cell: &Cell) -> (Vec<Clause>, Cell) {
        let (clauses, step) = if self.chance(20) {
            let (dr, dc) = (self.local("dr"), self.local("dc"));
            (vec![over(&dr, "-1..1"), over(&dc, self.pick(&["-1..1", "[-1, 1]", "-2..2"]))], Cell::at(dr, dc))
        } else {
            let (steps, step) = self.steps();
            (vec![steps], step)
        };
        (clauses, self.stepped(cell, "1", &step))
    }

    /// How many cells in a row pass a test, from the one after `cell`.
    pub fn run(&mut self, cell: &Cell, step: &Cell, test: &Test) -> String {
        let n = self.local("n");
        let longest = self.board.rows.max(self.board.columns);
        let body = match self.below(5) {
            4 => {
                let holds = self.holds_on_ray(&self.stepped(cell, &format!("{n} + 1"), step), test);
                let ways = self.pick(&["{ 1 + ITSELF } else { 0 }".to_owned(), format!("{{ ITSELF }} else {{ {n} }}")]);
                let body = format!("= if {}{holds} {ways}", self.ray_limit(&n));
                return self.recursive_helper(&body, &n, ["0", &format!("{n} + 1")]);
            }
            0 | 1 => {
                let holds = self.holds_on_ray(&self.stepped(cell, &format!("{n} + 1"), step), test);
                format!("while {}{holds} {{ {n} += 1 }}", self.ray_limit(&n))
            }
            2 => {
                let (y, x) = (self.local("y"), self.local("x"));
                let (first, holds) = (self.stepped(cell, "1", step), self.holds_on_ray(&Cell::at(&y, &x), test));
                let (limit, Cell { r: dr, c: dc, .. }) = (self.ray_limit(&n), step);
                format!(
                    "var (@{y}, @{x}) = {}\nwhile {limit}{holds} {{ {n} += 1; {y} += {dr}; {x} += {dc} }}",
                    first.pair()
                )
            }
            _ => {
                let k = self.local("k");
                let holds = self.holds_on_ray(&self.stepped(cell, &k, step), test);
                let last = self.choices.one_of(&[longest, longest, 2, 3]);
                format!("for @{k} in 1..{last} {{ if {holds} {{ {n} += 1 }} else {{ break }} }}")
            }
        };
        self.helper(&format!("{{\nvar @{n} = 0\n{body}\n{n}\n}}"))
    }

    /// A border of walls needs no guard.
    fn holds_on_ray(&mut self, cell: &Cell, test: &Test) -> String {
        if self.board.layout == Layout::Padded && self.chance(70) {
            self.test(cell, test)
        } else {
            self.holds(cell, test)
        }
    }

    /// With a wrapped or a missing edge, a ray could go on for ever.
    fn ray_limit(&mut self, length: &str) -> String {
        if self.is_careful() { String::new() } else { format!("{length} < {} and ", self.pick(&[70, 9, 4])) }
    }

    /// The length of a run of the opponent's stones that ends at one of the player's, or else 0.
    pub fn bracketed(&mut self, cell: &Cell, step: &Cell, [own, foe]: &Sides) -> String {
        let (n, run) = (self.local("n"), self.run(cell, step, &Test::Is(foe.clone())));
        let end = if self.is_irregular() { Test::Empty } else { Test::Is(own.clone()) };
        let is_closed = self.holds(&self.stepped(cell, &format!("{n} + 1"), step), &end);
        self.helper(&format!("{{\nlet @{n} = {run}\nif {is_closed} {{ {n} }} else {{ 0 }}\n}}"))
    }

    fn windows(&mut self) -> Windows {
        let longest = self.board.rows.max(self.board.columns);
        let length = self.choices.one_of(&[3, 3, 4, 4, 5, 2]).min(longest);
        let (who, k) = (self.local("who"), self.local("k"));
        let (test, spelling) = (Test::Is(who.clone()), self.below(6));
        let (mut clauses, cell, step) = self.window_starts(length, spelling != 0);
        let mut members = vec![over(&k, format!("0..<{length}"))];
        let mut member = self.stepped(&cell, &k, &step);
        let item = match spelling {
            0 => self.holds(&member, &test),
            1 => {
                let cells: Vec<_> = (0..length).map(|k| self.stepped(&cell, &k.to_string(), &step)).collect();
                let tests: Vec<_> = cells.iter().map(|cell| tight(&self.test(cell, &test))).collect();
                let stones =
                    format!("(int{})", tests.iter().map(|it| format!("({it})")).collect::<Vec<_>>().join(" + int"));
                return Windows { clauses, length, who, stones, is_full: tests.join(" and ") };
            }
            2 if !self.board.is_by_player() => {
                let (window, mark, Cell { r, c, .. }) = (self.local("window"), self.local("mark"), &cell);
                let copy = match (self.board.layout, &step.r[..], &step.c[..]) {
                    (Layout::Rows, "0", "1") => format!("board[{r}][{c}..<{c} + {length}]"),
                    _ => format!("[{} {}]", self.place(&member), comprehension(&members)),
                };
                clauses = vec![over(&window, self.gathered(&clauses, &copy))];
                let stones = self.fold(Fold::Count, &[over(&mark, &window)], &format!("{mark} == {who}"));
                return Windows {
                    clauses,
                    length,
                    is_full: format!("{window} == repeat({who}, {length})"),
                    who,
                    stones,
                };
            }
            3 | 4 if !comprehension(&clauses).contains("board") => {
                let (window, is_set) = (self.local("window"), self.board.has_sets() && self.chance(50));
                let entry = format!("[{} {}]", self.key(&member), comprehension(&members));
                let mut entries = format!("[{entry} {}]", comprehension(&clauses));
                if self.is_irregular() || self.is_reckless() {
                    let mut cells = vec![self.some_cell(); self.below(3)];
                    cells.extend((cells.len()..length).map(|_| self.some_cell()).collect::<Vec<_>>());
                    cells.extend(self.is_reckless().then(|| Cell::at(self.board.rows, 0)));
                    entries += &format!(" ++ [{}]", list(cells.iter().map(|cell| self.key(cell))));
                }
                let entries = if is_set { format!("[set(cells) for cells in {entries}]") } else { entries };
                clauses = vec![over(&window, self.table(&entries))];
                if is_set {
                    let is_full =
                        self.pick(&[format!("{window} - {who} == {{}}"), format!("{window} & {who} == {window}")]);
                    return Windows { clauses, length, stones: format!("len({window} & {who})"), who, is_full };
                }
                (members[0], member) = self.among(&window);
                self.test(&member, &test)
            }
            _ => self.test(&member, &test),
        };
        let stones = self.fold(Fold::Count, &members, &item);
        let is_full =
            if self.chance(30) { format!("{stones} == {length}") } else { self.fold(Fold::All, &members, &item) };
        Windows { clauses, length, who, stones, is_full }
    }

    /// Loops over the first cells and the steps of lines, which lie on the board if they `must_fit`.
    fn window_starts(&mut self, length: usize, must_fit: bool) -> (Vec<Clause>, Cell, Cell) {
        if self.chance(30) {
            let ((dr, dc), r, c) = (self.some_step(), self.local("r"), self.local("c"));
            let reach = length as i32 - 1 - i32::from(self.is_reckless());
            let range = |size: &str, by: i32| format!("{}..<{size} - {}", (-by * reach).max(0), (by * reach).max(0));
            let clauses = vec![over(&r, range(&self.board.h, dr)), over(&c, range(&self.board.w, dc))];
            return (clauses, Cell::at(r, c), Cell::at(dr, dc));
        }
        let ((mut clauses, cell), (steps, step)) = (self.cells(), self.line_steps());
        clauses.push(steps);
        if must_fit {
            clauses.push(Clause::If(self.inside(&self.stepped(&cell, &(length - 1).to_string(), &step))));
        }
        (clauses, cell, step)
    }

    /// Whether a player has won.
    pub fn victory(&mut self, sides: &Sides) -> String {
        let [own, foe] = sides;
        let (h, w) = (self.board.h.clone(), self.board.w.clone());
        match self.below(10) {
            0..5 => {
                let Windows { clauses, who, is_full, .. } = self.windows();
                self.fold(Fold::Any, &clauses, &substituted(&is_full, &who, own))
            }
            5 | 8 if self.chance(75) => self.flood(&Test::Is(own.clone()), None, Yield::Arrival),
            6 if self.board.layout == Layout::Rows => {
                format!("{own} in board[{h} - 1] or all({foe} not in row for row in board)")
            }
            6 if self.board.layout == Layout::Flat => format!("{own} in board[0..<{w}] or {foe} not in board"),
            6 | 7 => {
                let (clauses, cell) = self.cells_where(&Test::Is(own.clone()));
                let has_arrived = self.fold(Fold::Any, &clauses, &format!("{} == {h} - 1", cell.r));
                format!("{has_arrived} or {} == 0", self.population(foe))
            }
            5 | 8 => format!("{} > {} + {}", self.population(own), self.population(foe), self.below(4)),
            _ => {
                let (clauses, cell) = self.cells_where(&Test::Is(own.clone()));
                let patterns = [(); 2].map(|()| tight(&self.pattern(&cell, sides, 1)));
                self.fold(Fold::Any, &clauses, &patterns.join(" and "))
            }
        }
    }

    pub fn population(&mut self, side: &str) -> String {
        let (row, mark) = (self.local("row"), self.local("mark"));
        let layout = self.board.layout;
        match layout {
            _ if self.board.has_sets() => format!("len({side})"),
            Layout::Flat if self.chance(20) => format!("get(tally(board), {side}, 0)"),
            Layout::Flat | Layout::Padded => {
                self.fold(Fold::Count, &[over(&mark, "board")], &format!("{mark} == {side}"))
            }
            Layout::Rows | Layout::Columns | Layout::Strings if !self.chance(40) => {
                self.fold(Fold::Count, &[over(&row, "board"), over(&mark, &row)], &format!("{mark} == {side}"))
            }
            _ => {
                let (clauses, cell) = self.cells();
                let item = self.test(&cell, &Test::Is(side.to_owned()));
                self.fold(Fold::Count, &clauses, &item)
            }
        }
    }

    /// An Int that is meant to favour a player.
    pub fn score(&mut self, sides: &Sides) -> String {
        let own = &sides[0];
        let (clauses, term) = match self.below(12) {
            _ if self.prefers_windows => self.window_terms(sides),
            0 => return self.population(own),
            1 => {
                // With a missing edge, the cells that are not a player's could have no end.
                let test = if self.is_careful() { self.some_test(sides) } else { Test::Is(own.clone()) };
                return self.flood(&test, None, Yield::Number);
            }
            2 if self.board.has_numbers() && self.board.layout == Layout::Flat => return "sum(board)".to_owned(),
            2 if self.board.has_numbers() && self.board.layout == Layout::Rows => {
                return "sum(sum(row) for row in board)".to_owned();
            }
            2..5 => {
                let ((mut clauses, cell), test) = (self.cells(), self.some_test(sides));
                let (here, mut near) = (self.test(&cell, &test), tight(&self.pattern(&cell, sides, 2)));
                if self.chance(30) {
                    let (around, next) = self.around(&cell);
                    clauses.extend(around);
                    near = self.holds(&next, &Test::Is(own.clone()));
                }
                return self.fold(Fold::Count, &clauses, &format!("{here} and {near}"));
            }
            5..8 => self.cell_terms(sides),
            9 => {
                let ((mut clauses, cell), (steps, step)) = (self.cells_where(&Test::Is(own.clone())), self.steps());
                // In the near misses a piece does not block the others.
                let test = self.choices.one_of(&[Test::Empty, Test::Empty, Test::IsNot(own.clone()), Test::Taken]);
                clauses.push(steps);
                (clauses, self.run(&cell, &step, &test))
            }
            8 if !self.board.is_by_player() => self.looked_up_terms(sides),
            _ => self.window_terms(sides),
        };
        let term = match self.is_reckless() || self.is_reckless() {
            true => format!("{} * {}", self.pick(HUGE), tight(&term)),
            false if self.chance(10) => format!("{} * {}", self.pick(LARGE), tight(&term)),
            false => term,
        };
        let fold = if self.chance(10) { Fold::Greatest } else { Fold::Sum };
        self.fold(fold, &clauses, &term)
    }

    fn cell_terms(&mut self, sides: &Sides) -> (Vec<Clause>, String) {
        if self.board.has_numbers() && self.chance(30) {
            let (clauses, cell) = self.cells();
            let factor =
                self.pick(&["1".to_owned(), tight(&cell.c), sides[0].clone(), self.place(&Cell::at(0, &cell.c))]);
            return (clauses, format!("{} % 1000 * {factor}", self.place(&cell)));
        }
        let test = self.some_test(sides);
        let (mut clauses, cell) = self.cells_where(&test);
        let (h, w, Cell { r, c, .. }) = (self.board.h.clone(), self.board.w.clone(), &cell);
        let term = match self.below(6) {
            0 => self.pick(&[
                r.clone(),
                format!("{h} - abs(2 * {} - {w})", tight(c)),
                format!("{} * {}", tight(r), tight(c)),
            ]),
            1 => {
                let weights = self.table(&format!("[[(7 * y + x * x) % 11 - 3 for x in 0..<{w}] for y in 0..<{h}]"));
                format!("{weights}[{r}][{c}]")
            }
            2 => format!("if {} {{ 5 }} else {{ {} }}", self.pattern(&cell, sides, 1), self.pick(&[0, -2, 1])),
            3 => {
                let ((steps, step), test) = (self.steps(), self.some_test(sides));
                clauses.push(steps);
                self.run(&cell, &step, &test)
            }
            _ => {
                let test = self.some_test(sides);
                let count = self.neighbours(Fold::Count, &cell, &test);
                self.shaped(&count, 15)
            }
        };
        (clauses, term)
    }

    /// Windows of three cells, scored by a map from what they hold.
    fn looked_up_terms(&mut self, [own, _]: &Sides) -> (Vec<Clause>, String) {
        let (clauses, cell, step) = self.window_starts(3, true);
        let (open, close) = self.choices.one_of(&[('[', ']'), ('(', ')')]);
        let key = |marks: [String; 3]| format!("{open}{}{close}", marks.join(", "));
        let window = key(["0", "1", "2"].map(|k| self.place(&self.stepped(&cell, k, &step))));
        let marks = list(&self.board.marks[..4]);
        let [a, b, c] = ["a", "b", "c"].map(|name| format!("for {name} in {marks}"));
        let entry = format!(
            "{}: 3 * index_of({marks}, a) - index_of({marks}, b) + int(a == c)",
            key(["a", "b", "c"].map(str::to_owned))
        );
        let term = if self.is_reckless() || self.chance(50) {
            let table =
                self.table(&format!("[{entry} {a} {b} {c} if a != b or b != c or a != {}]", self.board.marks[1]));
            if self.is_reckless() { format!("{table}[{window}]") } else { format!("get({table}, {window}, 40)") }
        } else {
            let empty = self.board.mark(Mark::Empty).to_owned();
            let shapes = [[own.clone(), own.clone(), empty.clone()], [empty, own.clone(), own.clone()]].map(key);
            format!("int({window} in {})", list(shapes))
        };
        (clauses, term)
    }

    fn window_terms(&mut self, [own, foe]: &Sides) -> (Vec<Clause>, String) {
        let Windows { mut clauses, length, who, stones, .. } = self.windows();
        let (mine, theirs) = (substituted(&stones, &who, own), substituted(&stones, &who, foe));
        let worth = self.shaped(&mine, length);
        let term = match self.below(6) {
            0 | 1 => format!("if {theirs} > 0 {{ 0 }} else {{ {worth} }}"),
            2 => {
                clauses.push(Clause::If(format!("{theirs} == 0")));
                worth
            }
            3 if !self.board.is_by_player() => {
                let gaps = substituted(&stones, &who, self.board.mark(Mark::Empty));
                format!(
                    "if {mine} == {length} - 1 and {gaps} == 1 {{ 50 }} else if {gaps} > 1 {{ {mine} }} else {{ -1 }}"
                )
            }
            3 | 4 => format!("{} - {theirs}", tight(&worth)),
            _ => {
                let (a, b) = (self.local("a"), self.local("b"));
                let worths = [&a, &b].map(|count| tight(&self.shaped(count, length))).join(" - ");
                self.helper(&format!(
                    "{{\nlet (@{a}, @{b}) = ({mine}, {theirs})\nif {a} > 0 and {b} > 0 {{ return 0 }}\n{worths}\n}}"
                ))
            }
        };
        (clauses, self.perhaps_helper(term))
    }

    /// A function of a count that is at most `most`.
    fn shaped(&mut self, count: &str, most: usize) -> String {
        let count = tight(count);
        if self.is_reckless() {
            let failing = most.min(4);
            return self.pick(&[
                format!("{}[{count}]", list((0..failing).map(|count| count * count))),
                format!("60 // ({failing} - {count})"),
                format!("2 ** (2 - {count})"),
                format!("1 << 21 * {count}"),
                format!("60000 ** {count}"),
            ]);
        }
        match self.below(5) {
            0 => count,
            1 => format!("{count} ** 2"),
            2 => format!("3 ** {count}"),
            3 => format!("int({count} == 2)"),
            _ => format!("{}[{count}]", self.table(&list((0..=most).map(|count| count * count * count % 31)))),
        }
    }
}
