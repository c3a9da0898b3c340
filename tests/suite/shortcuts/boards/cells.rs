//! Cells in the rules' text: looping over them, stepping between them, guarding the edges, reading and writing.

use super::author::{Author, Clause, over, substituted, tight};
use super::board::{Layout, Mark, list};

/// Expressions for a cell, or for a step. The rules use `pair` and `number` where they have them.
#[derive(Clone)]
pub struct Cell {
    pub r: String,
    pub c: String,
    pair: Option<String>,
    number: Option<String>,
}

/// What is asked of a cell. A side is an expression for one of `Board::sides`.
#[derive(Clone)]
pub enum Test {
    Empty,
    Taken,
    Is(String),
    IsNot(String),
}

/// What a move leaves in a cell.
#[derive(Clone, Copy, PartialEq)]
pub enum Stone {
    None,
    Mover,
    Opponent,
    Wall,
}

pub const LINES: &str = "[(0, 1), (1, 0), (1, 1), (1, -1)]";

impl Cell {
    pub fn at(r: impl ToString, c: impl ToString) -> Cell {
        Cell { r: r.to_string(), c: c.to_string(), pair: None, number: None }
    }

    fn of_pair(pair: &str) -> Cell {
        Cell { pair: Some(pair.to_owned()), ..Cell::at(format!("{pair}[0]"), format!("{pair}[1]")) }
    }

    pub fn pair(&self) -> String {
        self.pair.clone().unwrap_or_else(|| format!("({}, {})", self.r, self.c))
    }
}

fn advanced(start: &str, times: &str, step: &str) -> String {
    match (times, step) {
        ("0", _) | (_, "0") => start.to_owned(),
        ("1", _) => format!("{start} + {}", tight(step)),
        (_, "1") => format!("{start} + {}", tight(times)),
        _ => format!("{start} + {} * {}", tight(times), tight(step)),
    }
}

impl Author {
    fn of_number(&self, number: &str) -> Cell {
        let w = &self.board.w;
        Cell { number: Some(number.to_owned()), ..Cell::at(format!("{number} // {w}"), format!("{number} % {w}")) }
    }

    fn number(&self, cell: &Cell) -> String {
        cell.number.clone().unwrap_or_else(|| format!("{} * {} + {}", tight(&cell.r), self.board.w, cell.c))
    }

    /// A cell as one value, for a list or a set.
    pub fn key(&self, cell: &Cell) -> String {
        if self.board.is_numbered() { self.number(cell) } else { cell.pair() }
    }

    /// A loop over a collection of keys.
    pub fn among(&mut self, keys: &str) -> (Clause, Cell) {
        if self.board.is_numbered() {
            let i = self.local("i");
            return (over(&i, keys), self.of_number(&i));
        }
        self.among_pairs(keys)
    }

    fn among_pairs(&mut self, pairs: &str) -> (Clause, Cell) {
        if self.chance(40) {
            let p = self.local("p");
            return (over(&p, pairs), Cell::of_pair(&p));
        }
        let (r, c) = (self.local("r"), self.local("c"));
        (Clause::For(format!("(@{r}, @{c})"), pairs.to_owned()), Cell::at(r, c))
    }

    pub fn some_cell(&mut self) -> Cell {
        Cell::at(self.below(self.board.rows), self.below(self.board.columns))
    }

    pub fn stepped(&self, cell: &Cell, times: &str, step: &Cell) -> Cell {
        Cell {
            r: advanced(&cell.r, times, &step.r),
            c: advanced(&cell.c, times, &step.c),
            pair: cell.pair.as_ref().map(|pair| advanced(pair, times, &step.pair())),
            number: cell.number.as_ref().map(|number| advanced(number, times, &self.number(step))),
        }
    }

    pub fn some_step(&mut self) -> (i32, i32) {
        self.choices.one_of(&[(0, 1), (1, 0), (1, 1), (1, -1), (0, -1), (-1, 0), (-1, 1), (-1, -1), (0, 2), (2, -1)])
    }

    /// A loop over steps, of which none is zero.
    pub fn steps(&mut self) -> (Clause, Cell) {
        let steps = match self.below(9) {
            0 | 1 => "ORTHOGONAL".to_owned(),
            2 => LINES.to_owned(),
            3 => "ORTHOGONAL ++ DIAGONAL".to_owned(),
            4 => self.pick(&["DIAGONAL", "KNIGHT"]),
            5 => self.table("[(-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0)]"),
            6 => "[(dr, dc) for dr in -1..1 for dc in -1..1 if dr != 0 or dc != 0]".to_owned(),
            _ => list([(); 2].map(|()| format!("{:?}", self.some_step()))),
        };
        self.among_pairs(&steps)
    }

    pub fn line_steps(&mut self) -> (Clause, Cell) {
        if self.chance(30) { self.steps() } else { self.among_pairs(LINES) }
    }

    /// Loops over the board.
    pub fn cells(&mut self) -> (Vec<Clause>, Cell) {
        let (h, w) = (self.board.h.clone(), self.board.w.clone());
        let (mut clauses, cell) = match self.below(10) {
            spelling @ 0..6 if spelling < 3 || !self.board.is_numbered() => {
                let (r, c) = (self.local("r"), self.local("c"));
                let columns = match self.is_irregular() {
                    true => {
                        self.pick(&[format!("1..<{w}"), format!("0..min({r}, {w} - 1)"), format!("[0, {w} - 1, 0]")])
                    }
                    false => format!("0..<{w}"),
                };
                let rows = if self.chance(10) { format!("reversed(0..<{h})") } else { format!("0..<{h}") };
                let mut clauses = vec![over(&r, rows), over(&c, &columns)];
                if self.chance(20) && !columns.contains(&r) {
                    clauses.reverse();
                }
                (clauses, Cell::at(r, c))
            }
            spelling if spelling == 9 || self.board.is_numbered() => {
                let i = self.local("i");
                let is_by_length = self.chance(30) && self.board.layout == Layout::Flat;
                let all = if is_by_length { "indices(board)".to_owned() } else { format!("0..<{h} * {w}") };
                (vec![over(&i, all)], self.of_number(&i))
            }
            _ => {
                let (clause, cell) = self.among_pairs(&format!("rectangle({h}, {w})"));
                (vec![clause], cell)
            }
        };
        if self.is_irregular() {
            clauses.push(Clause::If(format!("{} != {}", cell.pair(), self.some_cell().pair())));
        }
        (clauses, cell)
    }

    /// Loops over the cells that pass a test.
    pub fn cells_where(&mut self, test: &Test) -> (Vec<Clause>, Cell) {
        if self.board.has_sets() && self.chance(70) {
            let (h, w, [first, second]) = (&self.board.h, &self.board.w, self.board.sides());
            let all =
                if self.board.is_numbered() { format!("set(0..<{h} * {w})") } else { format!("rectangle({h}, {w})") };
            let (clause, cell) = self.among(&match test {
                Test::Empty => format!("{all} - {first} - {second}"),
                Test::Taken => format!("{first} | {second}"),
                Test::Is(side) => side.clone(),
                Test::IsNot(side) => format!("{all} - {side}"),
            });
            return (vec![clause], cell);
        }
        let (mut clauses, cell) = self.cells();
        clauses.push(Clause::If(self.test(&cell, test)));
        (clauses, cell)
    }

    /// Whether a cell is on the board, or nearly that.
    pub fn inside(&mut self, cell: &Cell) -> String {
        let (h, w, Cell { r, c, .. }) = (self.board.h.clone(), self.board.w.clone(), cell);
        let mut bounds = vec![format!("{r} >= 0"), format!("{r} < {h}"), format!("{c} >= 0"), format!("{c} < {w}")];
        let which = self.below(4);
        if self.is_reckless() {
            bounds[which] = [format!("{r} >= -1"), format!("{r} <= {h}"), format!("{c} > -2"), format!("{c} <= {w}")]
                [which]
                .clone();
            bounds.drain(which..which + self.below(2));
        } else if self.is_irregular() {
            let odd = self.some_cell().pair();
            bounds.push(self.pick(&[
                format!("{} != {odd}", cell.pair()),
                format!("{c} < {w} - 1"),
                format!("{r} > 0"),
            ]));
        } else if self.chance(15) {
            return format!("{} in {}", cell.pair(), self.table(&format!("rectangle({h}, {w})")));
        } else if self.chance(75) {
            return self.pick(&[
                format!("0 <= {r} < {h} and 0 <= {c} < {w}"),
                format!("0 <= {c} <= {w} - 1 and {h} > {r} > -1"),
                format!("{r} in 0..<{h} and {c} in 0..<{w}"),
                format!("not ({r} < 0 or {c} < 0 or {r} >= {h} or {c} >= {w})"),
            ]);
        }
        bounds.join(" and ")
    }

    /// The place of a cell's mark, in a layout that has marks.
    pub fn place(&self, cell: &Cell) -> String {
        let Cell { r, c, .. } = cell;
        match self.board.layout {
            Layout::Flat => format!("board[{}]", self.number(cell)),
            Layout::Columns => format!("board[{c}][{r}]"),
            Layout::Padded => format!("board[({r} + 1) * ({} + 2) + {c} + 1]", self.board.w),
            Layout::Map => format!("board[{}]", cell.pair()),
            _ => format!("board[{r}][{c}]"),
        }
    }

    /// Tests a cell without a guard.
    pub fn test(&mut self, cell: &Cell, test: &Test) -> String {
        if !self.board.is_by_player() {
            let place = self.place(cell);
            return self.test_mark(&place, test);
        }
        let (key, [first, second]) = (self.key(cell), self.board.sides());
        let is_grid = self.board.layout == Layout::Grids;
        let has =
            |side: &str| if is_grid { format!("{side}[{}][{}]", cell.r, cell.c) } else { format!("{key} in {side}") };
        match test {
            Test::Is(side) => has(side),
            Test::IsNot(side) => format!("not {}", has(side)),
            Test::Empty if !is_grid && self.chance(30) => format!("{key} not in {first} | {second}"),
            Test::Empty => format!("not {} and not {}", has(first), has(second)),
            Test::Taken => format!("({} or {})", has(first), has(second)),
        }
    }

    pub fn test_mark(&mut self, mark: &str, test: &Test) -> String {
        let (empty, [first, second]) = (self.board.mark(Mark::Empty), self.board.sides());
        match test {
            Test::Empty if empty == "false" && self.chance(70) => format!("not {mark}"),
            Test::Empty => format!("{mark} == {empty}"),
            Test::Taken if empty == "0" && self.chance(40) => format!("abs({mark}) > 0"),
            Test::Taken => self.pick(&[format!("{mark} != {empty}"), format!("{mark} in [{first}, {second}]")]),
            Test::Is(side) if self.board.has_numbers() && self.is_irregular() => format!("{mark} * {side} > 0"),
            Test::Is(side) => format!("{mark} == {side}"),
            Test::IsNot(side) => format!("{mark} != {side}"),
        }
    }

    /// Tests a cell that may be off the board, where the edges may wrap.
    pub fn holds(&mut self, cell: &Cell, test: &Test) -> String {
        if !self.is_irregular() {
            return self.holds_within_edges(cell, test);
        }
        let (h, w, number) = (self.board.h.clone(), self.board.w.clone(), self.number(cell));
        let (r, c) = (tight(&cell.r), tight(&cell.c));
        let (guard, wrapped) = match self.below(4) {
            0 => ("true".to_owned(), Cell::at(format!("{r} % {h}"), format!("{c} % {w}"))),
            1 => (format!("0 <= {r} < {h}"), Cell::at(&r, format!("{c} % {w}"))),
            2 => (format!("0 <= {number} < {h} * {w}"), self.of_number(&tight(&number))),
            _ => (format!("0 <= {c} < {w}"), Cell::at(format!("max(0, min({h} - 1, {r}))"), &c)),
        };
        format!("{guard} and {}", self.test(&wrapped, test))
    }

    pub fn holds_within_edges(&mut self, cell: &Cell, test: &Test) -> String {
        if self.chance(30) {
            let (r, c) = (self.local("r"), self.local("c"));
            let body = self.guarded(&Cell::at(&r, &c), test);
            return substituted(&substituted(&self.helper(&format!("= {body}")), &r, &cell.r), &c, &cell.c);
        }
        self.guarded(cell, test)
    }

    fn guarded(&mut self, cell: &Cell, test: &Test) -> String {
        let has_pairs = self.board.has_sets() && !self.board.is_numbered();
        if has_pairs && matches!(test, Test::Is(_) | Test::Taken) && self.chance(70) {
            return self.test(cell, test);
        }
        let inside = self.inside(cell);
        // It fails the test, so that rays and floods stop at the edge.
        let outside = match test {
            Test::Empty => self.board.mark(Mark::Wall),
            Test::Is(_) | Test::Taken => self.board.mark(Mark::Empty),
            Test::IsNot(side) => side,
        };
        if self.board.layout == Layout::Map && self.chance(50) {
            self.test_mark(&format!("get(board, {}, {outside})", cell.pair()), test)
        } else if !self.board.is_by_player() && self.chance(20) {
            let mark = self.perhaps_helper(format!("if {inside} {{ {} }} else {{ {outside} }}", self.place(cell)));
            self.test_mark(&tight(&mark), test)
        } else if self.is_reckless() {
            format!("{} and {inside}", self.test(cell, test))
        } else {
            format!("{inside} and {}", self.test(cell, test))
        }
    }

    /// The statements that leave a stone in a cell. `sides` are the mover and the opponent.
    pub fn put(&mut self, cell: &Cell, stone: Stone, sides: &[String; 2]) -> String {
        if !self.board.is_by_player() {
            let mark = match stone {
                Stone::None => self.board.mark(Mark::Empty),
                Stone::Mover => &sides[0],
                Stone::Opponent => &sides[1],
                Stone::Wall => self.board.mark(Mark::Wall),
            };
            let (Cell { r, c, .. }, layout) = (cell, self.board.layout);
            return match layout {
                Layout::Strings => format!("board[{r}] = replace(board[{r}], {c}, {mark})"),
                Layout::Flat if self.chance(10) => format!("board = replace(board, {}, {mark})", self.number(cell)),
                _ => format!("{} = {mark}", self.place(cell)),
            };
        }
        let (key, [first, second]) = (self.key(cell), self.board.sides());
        let is_grid = self.board.layout == Layout::Grids;
        let set = |side: &str, is_there: bool| match is_grid {
            true => format!("{side}[{}][{}] = {is_there}", cell.r, cell.c),
            false => format!("{side} {}= {{{key},}}", if is_there { '|' } else { '-' }),
        };
        let both = |is_first, is_second| format!("{}; {}", set(first, is_first), set(second, is_second));
        let is_mover = stone == Stone::Mover;
        match stone {
            Stone::None => both(false, false),
            _ if is_mover && self.chance(25) => {
                format!("if {} {{ {} }} else {{ {} }}", self.is_first, set(first, true), set(second, true))
            }
            _ => format!(
                "if {} {{ {} }} else {{ {} }}",
                self.is_first,
                both(is_mover, !is_mover),
                both(!is_mover, is_mover)
            ),
        }
    }
}
