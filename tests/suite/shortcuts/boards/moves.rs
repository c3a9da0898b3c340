//! Moves on a board: placing, dropping, stepping, jumping, sliding, shooting, covering, and what they convert.

use super::author::{Author, Clause, Fold, bound, over, substituted, tight};
use super::board::{Layout, Mark};
use super::cells::{Cell, Stone, Test};
use super::floods::Yield;
use super::patterns::Sides;

/// The largest boards on which a fill stands in a loop over another, and on which a move has a second slide.
const MOST_CELLS_FOR_NESTED_FILLS: usize = 30;
const MOST_CELLS_FOR_SHOOTING: usize = 81;
/// On a larger board, a guard that only then looks at a shooting stone is too slow for the interpreter.
const MOST_CELLS_FOR_LATE_GUARDS: usize = 36;

pub struct Move {
    /// The parameters, with the guards among them.
    pub clauses: Vec<Clause>,
    pub statements: Vec<String>,
    /// Where the mover's stone ends up.
    pub target: Cell,
}

impl Move {
    pub fn names(&self) -> Vec<&str> {
        let patterns = self.clauses.iter().filter_map(|clause| match clause {
            Clause::For(pattern, _) => Some(pattern),
            Clause::If(_) => None,
        });
        patterns.flat_map(|pattern| bound(pattern)).collect()
    }
}

impl Author {
    pub fn some_move(&mut self, sides: &Sides) -> Move {
        let mut made = self.part(|this| match this.below(14) {
            _ if this.prefers_windows && this.chance(70) => this.placing(sides),
            0..3 => this.placing(sides),
            3 => this.dropping(sides),
            4 => this.covering(sides),
            5 | 6 => this.bracketing(sides),
            7 => this.sliding(sides),
            8 => this.jumping(sides),
            9 | 10 if this.board.rows * this.board.columns <= MOST_CELLS_FOR_SHOOTING => this.shooting(sides),
            _ => this.stepping(sides),
        });
        if self.chance(20) {
            let converting = self.part(|this| this.converting(&made.target, sides));
            made.statements.push(converting);
        }
        if self.is_irregular() {
            let upheaval = self.part(|this| this.upheaval(sides));
            made.statements.extend(upheaval);
        }
        made
    }

    /// A move's line up to its attributes: with its own parameters, or with one that runs over a list of them all.
    pub fn heading(&mut self, made: &Move, also: &[&str]) -> String {
        let (mut parameters, mut guards) = (Vec::new(), also.iter().map(|guard| guard.to_string()).collect::<Vec<_>>());
        if self.chance(15) {
            let names = made.names();
            let all = if names.len() == 1 { names[0].to_owned() } else { format!("({})", names.join(", ")) };
            parameters.push(format!("{all} in {}", self.gathered(&made.clauses, &all)));
        } else {
            for clause in &made.clauses {
                match clause {
                    Clause::For(pattern, source) => parameters.push(format!("{pattern} in {source}")),
                    Clause::If(guard) => guards.push(tight(guard)),
                }
            }
        }
        let guard = if guards.is_empty() { String::new() } else { format!(" when {}", guards.join(" and ")) };
        format!("move {}({}){guard}", self.fresh("go"), parameters.join(", "))
    }

    /// Whether none of these moves can be made.
    pub fn is_stuck(&mut self, moves: &[Move]) -> String {
        let each = moves.iter().map(|made| match made.clauses.split_last() {
            Some((Clause::If(guard), outer)) => self.fold(Fold::Any, outer, guard),
            _ => self.fold(Fold::Any, &made.clauses, "true"),
        });
        format!("not ({})", each.collect::<Vec<_>>().join(" or "))
    }

    fn placing(&mut self, sides: &Sides) -> Move {
        let (mut clauses, target) = self.cells_where(&Test::Empty);
        if self.chance(40) {
            clauses.push(Clause::If(self.pattern(&target, sides, 1)));
        }
        Move { clauses, statements: vec![self.put(&target, Stone::Mover, sides)], target }
    }

    fn dropping(&mut self, sides: &Sides) -> Move {
        let (h, c, r, y) = (self.board.h.clone(), self.local("c"), self.local("r"), self.local("y"));
        let is_free = self.test(&Cell::at(&y, &c), &Test::Empty);
        let landing = match self.below(3) {
            0 => format!("let @{r} = min({y} for @{y} in 0..<{h} if {is_free})"),
            1 => format!("var @{r} = 0\nwhile not ({}) {{ {r} += 1 }}", substituted(&is_free, &y, &r)),
            _ => format!("let @{r} = count(not ({is_free}) for @{y} in 0..<{h})"),
        };
        let has_room = match self.below(3) {
            _ if self.is_reckless() => "true".to_owned(),
            0 => self.fold(Fold::Any, &[over(&y, format!("0..<{h}"))], &is_free),
            _ => substituted(&is_free, &y, &format!("{h} - 1")),
        };
        let (clauses, target) = (vec![over(&c, format!("0..<{}", self.board.w)), Clause::If(has_room)], Cell::at(r, c));
        let mut statements = vec![landing, self.put(&target, Stone::Mover, sides)];
        if self.chance(30) {
            let (y, first) = (self.local("y"), if self.is_reckless() { 1 } else { 0 });
            let putting = self.put(&Cell::at(&y, &target.c), Stone::Opponent, sides);
            let end = &target.r;
            statements.push(format!("var @{y} = {first}\nwhile {y} != {end} and {y} < 99 {{ {putting}; {y} += 1 }}"));
        }
        Move { clauses, statements, target }
    }

    fn covering(&mut self, sides: &Sides) -> Move {
        let (mut clauses, target) = self.cells_where(&Test::Empty);
        let step = self.mover_step(&mut clauses);
        let other = self.stepped(&target, "1", &step);
        clauses.push(Clause::If(self.holds(&other, &Test::Empty)));
        let statements = [&target, &other].map(|cell| self.put(cell, Stone::Mover, sides)).into();
        Move { clauses, statements, target }
    }

    /// A step that is fixed, a parameter, or one that depends on the mover.
    fn mover_step(&mut self, clauses: &mut Vec<Clause>) -> Cell {
        match self.below(4) {
            0 => {
                let (dr, dc) = self.some_step();
                clauses.extend(
                    self.chance(30).then(|| Clause::If(self.is_first.clone())).filter(|_| !self.has_free_helpers),
                );
                Cell::at(dr, dc)
            }
            1 => {
                let (ahead, side) = (format!("if {} {{ 1 }} else {{ -1 }}", self.is_first), self.local("side"));
                clauses.push(over(&side, self.pick(&["-1..1", "[-1, 1]", "[1, 0]"])));
                Cell::at(self.derived("ahead", &ahead), side)
            }
            _ => {
                let (steps, step) = self.steps();
                clauses.push(steps);
                step
            }
        }
    }

    fn stepping(&mut self, sides: &Sides) -> Move {
        let [own, foe] = sides.clone();
        let (mut clauses, from) = self.cells_where(&Test::Is(own.clone()));
        let step = self.mover_step(&mut clauses);
        let target = self.stepped(&from, "1", &step);
        let test = self.choices.one_of(&[Test::Empty, Test::Empty, Test::Is(foe), Test::IsNot(own)]);
        // A stone in a set may walk off the board.
        let is_unguarded = self.is_reckless() || self.board.has_sets() && self.is_irregular();
        clauses.push(Clause::If(if is_unguarded { self.test(&target, &test) } else { self.holds(&target, &test) }));
        if self.chance(20) {
            clauses.push(Clause::If(format!("{} != 0 or {}", step.c, self.pattern(&from, sides, 0))));
        }
        let left = self.choices.one_of(&[Stone::None, Stone::None, Stone::None, Stone::Mover, Stone::Wall]);
        let mut statements = vec![self.put(&target, Stone::Mover, sides), self.put(&from, left, sides)];
        match self.below(4) {
            1 => statements.reverse(),
            2 if !self.board.is_by_player() && self.board.layout != Layout::Strings => {
                statements[0] = format!("{} = {}", self.place(&target), self.place(&from));
            }
            3 if self.board.layout == Layout::Flat => {
                statements = vec![format!("board = swap(board, {}, {})", self.key(&from), self.key(&target))];
            }
            _ => {}
        }
        Move { clauses, statements, target }
    }

    fn jumping(&mut self, sides: &Sides) -> Move {
        let (mut clauses, from) = self.cells_where(&Test::Is(sides[0].clone()));
        let step = self.mover_step(&mut clauses);
        let (mut hops, k) = ("1".to_owned(), self.local("k"));
        if self.chance(50) {
            hops = self.local("hops");
            clauses.push(over(&hops, "1..2"));
        }
        let each = [over(&k, format!("1..{hops}"))];
        let [victim, landing] =
            [format!("2 * {k} - 1"), format!("2 * {k}")].map(|times| self.stepped(&from, &times, &step));
        let is_open = [self.holds(&landing, &Test::Empty), self.test(&victim, &Test::Is(sides[1].clone()))];
        clauses.push(Clause::If(self.fold(Fold::All, &each, &is_open.join(" and "))));
        let (target, taking) =
            (self.stepped(&from, &format!("2 * {hops}"), &step), self.put(&victim, Stone::None, sides));
        let statements = vec![
            self.put(&from, Stone::None, sides),
            self.loops(&each, &taking),
            self.put(&target, Stone::Mover, sides),
        ];
        Move { clauses, statements, target }
    }

    /// Adds the parameters of a slide over empty cells, and gives where it ends. It may go to `vacated` too.
    fn slide(&mut self, clauses: &mut Vec<Clause>, from: &Cell, vacated: Option<&Cell>) -> Cell {
        let ((steps, step), k) = (self.steps(), self.local("k"));
        let mut along = vec![steps, over(&k, format!("1..{}", self.run(from, &step, &Test::Empty)))];
        let target = self.stepped(from, &k, &step);
        if !self.chance(50) {
            clauses.extend(along);
            return target;
        }
        let mut more = String::new();
        match vacated.map(|cell| (self.key(cell), self.below(3))) {
            Some((key, 1)) => more = format!(" ++ [{key}]"),
            Some((key, 2)) => along.push(Clause::If(format!("{} < {key}", self.key(&target)))),
            _ => {}
        }
        let seen = self.gathered(&along, &self.key(&target)) + &more;
        let (clause, cell) = self.among(&seen);
        clauses.push(clause);
        cell
    }

    fn sliding(&mut self, sides: &Sides) -> Move {
        let (mut clauses, from) = self.cells_where(&Test::Is(sides[0].clone()));
        let target = self.slide(&mut clauses, &from, None);
        let left = self.choices.one_of(&[Stone::None, Stone::Wall]);
        Move { clauses, statements: vec![self.put(&from, left, sides), self.put(&target, Stone::Mover, sides)], target }
    }

    /// A slide and then a second choice of a cell, which are too many moves to be listed unless the board is tiny.
    fn shooting(&mut self, sides: &Sides) -> Move {
        let (mut clauses, mut from) = self.cells_where(&Test::Is(sides[0].clone()));
        let cells = self.board.rows * self.board.columns;
        if cells > MOST_CELLS_FOR_LATE_GUARDS || self.chance(30) {
            let stones = self.gathered(&clauses, &self.key(&from));
            let (clause, cell) = self.among(&stones);
            (clauses, from) = (vec![clause], cell);
        }
        self.effort += 8 * cells;
        let target = self.slide(&mut clauses, &from, None);
        let shot = if self.chance(25) {
            let (anywhere, cell) = self.cells_where(&Test::Empty);
            clauses.extend(anywhere);
            cell
        } else {
            self.slide(&mut clauses, &target, Some(&from))
        };
        if self.chance(30) {
            clauses.push(Clause::If(self.pattern(&shot, sides, 0)));
        }
        let stones = [(&from, Stone::None), (&target, Stone::Mover), (&shot, Stone::Wall)];
        Move { clauses, statements: stones.map(|(cell, stone)| self.put(cell, stone, sides)).into(), target }
    }

    fn bracketing(&mut self, sides: &Sides) -> Move {
        let (mut clauses, target) = self.cells_where(&Test::Empty);
        let ((steps, step), k) = (self.steps(), self.local("k"));
        let run = self.bracketed(&target, &step, sides);
        let mut along = vec![steps, over(&k, format!("1..{run}"))];
        let mut flipped = self.stepped(&target, &k, &step);
        let guard = if self.chance(40) {
            let flips = self.gathered(&along, &self.key(&flipped));
            let (clause, cell) = self.among(&flips);
            (along, flipped) = (vec![clause], cell);
            self.pick(&[format!("len({flips}) > 0"), format!("{flips} != []"), format!("len({flips}) != 1")])
        } else {
            self.fold(Fold::Any, &along[..1], &format!("{run} > 0"))
        };
        clauses.extend((!self.chance(20)).then_some(Clause::If(guard)));
        let flipping = self.put(&flipped, Stone::Mover, sides);
        let mut statements = vec![self.loops(&along, &flipping), self.put(&target, Stone::Mover, sides)];
        statements.rotate_left(self.below(2));
        Move { clauses, statements, target }
    }

    /// Changes the cells around `target`, those joined to it, or all that show a pattern. Later rounds see what earlier ones wrote.
    fn converting(&mut self, target: &Cell, sides: &Sides) -> String {
        let victim = self.choices.one_of(&[Test::Is(sides[1].clone()), Test::Taken]);
        let (mut clauses, cell, guard);
        if self.chance(30) {
            let group = self.flood(&victim, Some(target), Yield::Cells);
            let (clause, member) = self.among(&group);
            (clauses, cell) = (vec![clause], member);
            let is_small = self.board.rows * self.board.columns <= MOST_CELLS_FOR_NESTED_FILLS;
            guard = if is_small && self.chance(50) { format!("len({group}) > 2") } else { "true".to_owned() };
        } else if self.chance(20) {
            (clauses, cell) = self.cells_where(&victim);
            guard = self.pattern(&cell, sides, 0);
        } else {
            (clauses, cell) = self.around(target);
            guard = self.holds(&cell, &victim);
        }
        clauses.push(Clause::If(guard));
        let stone = self.choices.one_of(&[Stone::Mover, Stone::Mover, Stone::None, Stone::Opponent]);
        let putting = self.put(&cell, stone, sides);
        self.loops(&clauses, &putting)
    }

    /// Runs `adding` with a count of cells near `target` for `AMOUNT`, or with 1 for each of them.
    pub fn tallying(&mut self, target: &Cell, sides: &Sides, adding: &str) -> String {
        let ((mut clauses, cell), test) = (self.around(target), self.some_test(sides));
        let mut counts = self.holds(&cell, &test);
        if self.chance(30) {
            counts = format!("{} and {}", self.inside(&cell), tight(&self.pattern(&cell, sides, 1)));
        }
        if self.chance(50) {
            return adding.replace("AMOUNT", &tight(&self.fold(Fold::Count, &clauses, &counts)));
        }
        clauses.push(Clause::If(counts));
        self.loops(&clauses, &adding.replace("AMOUNT", "1"))
    }

    /// A change that no board game of the usual kinds makes.
    fn upheaval(&mut self, sides: &Sides) -> Option<String> {
        let cell = self.some_cell();
        let (place, is_there) = (self.place(&cell), self.test(&cell, &Test::Is(sides[0].clone())));
        let layout = self.board.layout;
        let change = match layout {
            _ if self.board.variables().len() == 2 => "(black, white) = (white, black)".to_owned(),
            Layout::Map => return None,
            Layout::MapOfSets => self.pick(&[
                "board = [\"x\": board[\"o\"], \"o\": board[\"x\"]]",
                "(board[\"x\"], board[\"o\"]) = (board[\"o\"], board[\"x\"])",
                "board[\"a\"] = board[\"x\"]",
                "board -= {\"o\",}",
            ]),
            Layout::Padded => {
                let stone = self.choices.one_of(&[Stone::Mover, Stone::None, Stone::Wall]);
                self.put(&Cell::at(&cell.r, -1), stone, sides)
            }
            Layout::Rows | Layout::Flat if self.board.has_numbers() && self.chance(50) => format!("{place} += 1"),
            _ => self.pick(&["board = reversed(board)", "board[0] = board[len(board) - 1]", "board ++= [board[0]]"]),
        };
        Some(if self.chance(50) { format!("if {is_there} {{ {change} }}") } else { change })
    }

    /// Runs `statement` while a cell holds what no state between moves does.
    pub fn marking(&mut self, cell: &Cell, statement: &str) -> String {
        let (saved, name) = (self.local("saved"), self.board.variables()[0]);
        let layout = self.board.layout;
        let (place, marked) = match layout {
            Layout::CellSets | Layout::NumberSets => {
                (name.to_owned(), format!("{name} | {{{},}}", self.key(&Cell::at(-1, &cell.c))))
            }
            Layout::MapOfSets => ("board[\"x\"]".to_owned(), "board[\"o\"]".to_owned()),
            Layout::Padded if self.chance(50) => (self.place(&Cell::at(&cell.r, -1)), self.place(cell)),
            Layout::Strings | Layout::ListOfSets | Layout::Grids => (name.to_owned(), format!("reversed({name})")),
            _ => (self.place(cell), self.board.mark(Mark::Alien).to_owned()),
        };
        format!("let @{saved} = {place}\n{place} = {marked}\n{statement}\n{place} = {saved}")
    }

    /// Whether the stone at `target` is part of a line.
    pub fn completes_line(&mut self, target: &Cell, own: &str) -> String {
        let ((steps, step), test) = (self.line_steps(), Test::Is(own.to_owned()));
        let back = Cell::at(format!("-{}", tight(&step.r)), format!("-{}", tight(&step.c)));
        let runs = [&step, &back].map(|step| self.run(target, step, &test)).join(" + ");
        let length = self.pick(&[3, 4]);
        self.fold(Fold::Any, &[steps], &format!("1 + {runs} >= {length}"))
    }
}
