//! Flood fills: by rounds over sets, by recursion, or a cell at a time from a stack or a queue. In their near misses the
//! order of the cells matters. All of them end, since a cell is added or expanded only when it is first marked.

use super::author::{Author, Clause, comprehension, over};
use super::cells::{Cell, Test};

/// What a fill gives.
#[derive(Clone, Copy, PartialEq)]
pub enum Yield {
    /// The set of the keys that it reached.
    Cells,
    /// Whether it came to the far side.
    Arrival,
    Number,
}

/// The statements that read a worklist's next cell, and that take it off.
#[rustfmt::skip]
const TAKINGS: &[(&str, &str)] = &[
    ("OPEN[0]", "OPEN = OPEN[1..<len(OPEN)]"),
    ("OPEN[0]", "OPEN = OPEN[1..]"),
    ("OPEN[len(OPEN) - 1]", "OPEN = OPEN[0..<len(OPEN) - 1]"),
    ("OPEN[len(OPEN) - 1]", "OPEN = OPEN[..<len(OPEN) - 1]"),
    ("OPEN[HEAD]", "HEAD += 1"),
    ("min(OPEN)", "OPEN -= {KEY,}"),
];
#[rustfmt::skip]
const WRONG_TAKINGS: &[(&str, &str)] = &[
    ("OPEN[0]", "OPEN = OPEN[0..<len(OPEN) - 1]"),
    ("OPEN[0]", "OPEN = OPEN[min(2, len(OPEN))..]"),
    ("OPEN[HEAD]", "HEAD += 2"),
    ("OPEN[0]", "OPEN = []"),
];

/// About how many cells a fill looks at for each that it reaches.
const NEIGHBOURS: usize = 6;

/// A fill's locals, which its templates name in capitals.
const LOCALS: [&str; 7] = ["OPEN", "SEEN", "HEAD", "KEY", "NEXT", "FOUND", "TALLY"];

impl Author {
    /// A fill through the cells that pass a test, from an edge or from around one cell.
    pub fn flood(&mut self, test: &Test, from: Option<&Cell>, wanted: Yield) -> String {
        let seeds = self.part(|this| this.seeds(test, from));
        self.effort += NEIGHBOURS * self.board.rows * self.board.columns;
        if self.chance(20) {
            return self.by_recursion(test, &seeds, wanted);
        }
        let names = LOCALS.map(|name| self.local(&name.to_lowercase()));
        let body = match self.chance(60) {
            true => self.worklist(test, &seeds, wanted),
            false => self.rounds_over_sets(test, &seeds, wanted),
        };
        let body = LOCALS.iter().zip(names).fold(body, |body, (capitals, name)| body.replace(capitals, &name));
        self.helper(&format!("{{\n{body}\n}}"))
    }

    /// A list of keys.
    fn seeds(&mut self, test: &Test, from: Option<&Cell>) -> String {
        let k = self.local("k");
        let (clauses, seed) = match (from, self.below(5)) {
            (Some(cell), 0..3) => return format!("[{}]", self.key(cell)),
            (Some(cell), _) => self.around(cell),
            (None, 0 | 1) => (vec![over(&k, format!("0..<{}", self.board.h))], Cell::at(&k, 0)),
            (None, 2 | 3) => (vec![over(&k, format!("0..<{}", self.board.w))], Cell::at(0, &k)),
            (None, _) => (vec![over(&k, "0..0")], self.some_cell()),
        };
        format!("[{} {} if {}]", self.key(&seed), comprehension(&clauses), self.holds_within_edges(&seed, test))
    }

    fn is_across(&mut self, Cell { r, c, .. }: &Cell) -> String {
        let (h, w) = (self.board.h.clone(), self.board.w.clone());
        self.pick(&[format!("{r} == {h} - 1"), format!("{c} == {w} - 1"), format!("{r} + {c} > 3")])
    }

    /// What is wanted of a set of cells that has been reached.
    fn yielded(&mut self, reached: &str, wanted: Yield) -> String {
        let (clause, cell) = self.among(reached);
        match wanted {
            Yield::Cells => reached.to_owned(),
            Yield::Arrival => format!("any({} {})", self.is_across(&cell), comprehension(&[clause])),
            Yield::Number if self.chance(50) => format!("sum(1 + {} {})", cell.r, comprehension(&[clause])),
            Yield::Number => format!("len({reached})"),
        }
    }

    fn by_recursion(&mut self, test: &Test, seeds: &str, wanted: Yield) -> String {
        let (seen, more) = (self.local("seen"), self.local("more"));
        let (source, cell) = self.among(&seen);
        let (mut clauses, next) = self.around(&cell);
        clauses.insert(0, source);
        clauses.push(Clause::If(self.holds_within_edges(&next, test)));
        let (touched, result) =
            (format!("{{{} {}}}", self.key(&next), comprehension(&clauses)), self.yielded(&seen, wanted));
        let ending = match (wanted, self.below(4)) {
            (Yield::Arrival, 2 | 3) => format!("{result} or {more} != {seen} and ITSELF"),
            // The rounds are counted, so the call is not the last thing done.
            (Yield::Number, 3) => format!("if {more} == {seen} {{ {result} }} else {{ 1 + ITSELF }}"),
            (_, 1) => format!("if len({more} - {seen}) > 0 {{ return ITSELF }}\n{result}"),
            (_, 2) => format!("if {more} == {seen} {{ return {result} }}\nITSELF"),
            _ => format!("if {more} == {seen} {{ {result} }} else {{ ITSELF }}"),
        };
        let body = format!("{{\nlet @{more} = {seen} | {touched}\n{ending}\n}}");
        self.recursive_helper(&body, &seen, [&format!("set({seeds})"), &more])
    }

    fn rounds_over_sets(&mut self, test: &Test, seeds: &str, wanted: Yield) -> String {
        let is_by_frontier = !self.chance(45);
        let (source, cell) = self.among(if is_by_frontier { "OPEN" } else { "SEEN" });
        let (mut clauses, next) = self.around(&cell);
        clauses.insert(0, source);
        clauses.push(Clause::If(self.holds_within_edges(&next, test)));
        let key = self.key(&next);
        let touched = format!("{{{key} {}}}", comprehension(&clauses));
        let rounds = match (is_by_frontier, self.below(4)) {
            (true, spelling) => {
                let (before, after) = match spelling {
                    1 if wanted == Yield::Arrival => {
                        (format!("if {} {{ return true }}", self.yielded("OPEN", wanted)), "")
                    }
                    1 if wanted == Yield::Number => {
                        ("TALLY += 1".to_owned(), "; SEEN -= set(list(SEEN)[..<TALLY % 2])")
                    }
                    2 if self.is_irregular() => ("if len(SEEN) > 4 { break }".to_owned(), ""),
                    _ => (String::new(), ""),
                };
                format!(
                    "var @OPEN = SEEN\nvar @TALLY = 0\nwhile {} {{\n{before}\nOPEN = {touched} - SEEN\nSEEN |= OPEN\n}}{after}",
                    self.pick(&["len(OPEN) > 0", "OPEN != {}"])
                )
            }
            (_, 0) => {
                format!("while true {{\nlet @NEXT = SEEN | {touched}\nif NEXT == SEEN {{ break }}\nSEEN = NEXT\n}}")
            }
            (_, 1) => format!("for _ in 1..3 {{ SEEN |= {touched} }}"),
            (_, spelling) => {
                // In a near miss the flag tells only of the last cell.
                let other = if spelling == 3 && self.is_irregular() { " else { FOUND = false }" } else { "" };
                let adding = format!("if {key} not in SEEN {{ SEEN |= {{{key},}}; FOUND = true }}{other}");
                format!("var @FOUND = true\nwhile FOUND {{\nFOUND = false\n{}\n}}", self.loops(&clauses, &adding))
            }
        };
        format!("var @SEEN = set({seeds})\n{rounds}\n{}", self.yielded("SEEN", wanted))
    }

    fn worklist(&mut self, test: &Test, seeds: &str, wanted: Yield) -> String {
        let takings = if self.is_irregular() { WRONG_TAKINGS } else { TAKINGS };
        let (reading, taking) = self.choices.one_of(takings);
        let (is_set, is_by_level) = (reading.starts_with("min"), self.chance(15));
        let (marks_late, has_flags) = (self.chance(35), self.chance(30) && wanted != Yield::Cells);
        let (Clause::For(pattern, _), cell) = self.among("OPEN") else { unreachable!("`among` gives a loop") };
        let (mut clauses, next) = self.around(&cell);
        let is_marked = |this: &Author, cell: &Cell| match has_flags {
            true => format!("SEEN[{}][{}]", cell.r, cell.c),
            false => format!("{} in SEEN", this.key(cell)),
        };
        let mark = |this: &Author, cell: &Cell| match has_flags {
            true => format!("{} = true", is_marked(this, cell)),
            false => format!("SEEN |= {{{},}}", this.key(cell)),
        };
        let mut start = vec![match has_flags {
            true => format!("var @SEEN = repeat(repeat(false, {}), {})", self.board.w, self.board.h),
            false => format!("var @SEEN = {}", self.board.no_cells()),
        }];
        start.push(format!("var @OPEN = {}({seeds})", if is_set { "set" } else { "list" }));
        if marks_late == (self.is_irregular() || self.chance(8)) {
            start.push(format!("for {pattern} in OPEN {{ {} }}", mark(self, &cell)));
        }
        let (mut steps, mut goes_on, mut result) = (Vec::new(), self.pick(&["len(OPEN) > 0", "0 != len(OPEN)"]), None);
        if taking.starts_with("HEAD") && !is_by_level {
            start.push("var @HEAD = 0".to_owned());
            goes_on = "HEAD < len(OPEN)".to_owned();
        }
        if marks_late {
            steps.push(format!("if {} {{ continue }}\n{}", is_marked(self, &cell), mark(self, &cell)));
        }
        let (is_across, weight) = (self.is_across(&cell), format!("{} + 2 * ({})", cell.r, cell.c));
        match (wanted, self.below(4)) {
            (Yield::Arrival, 0 | 1) => {
                steps.push(format!("if {is_across} {{ return true }}"));
                result = Some("false");
            }
            (Yield::Arrival, spelling) if spelling == 2 || has_flags => {
                let (leaving, test) = self.choices.one_of(&[("", ""), ("; break", ""), ("", " and not FOUND")]);
                start.push("var @FOUND = false".to_owned());
                let other = if self.is_irregular() { " else { FOUND = false }" } else { "" };
                steps.push(format!("if {is_across} {{ FOUND = true{leaving} }}{other}"));
                goes_on += test;
                result = Some("FOUND");
            }
            (Yield::Number, 1) => {
                steps.push(format!("if {is_across} {{ return {weight} }}"));
                result = Some("-1");
            }
            (Yield::Number, 2) => {
                start.push("var @TALLY = 0".to_owned());
                steps.push(self.pick(&["TALLY += 1", &format!("TALLY = {weight}")]));
                result = Some("TALLY");
            }
            (_, 3) if self.chance(40) => {
                steps.push(format!("if {is_across} {{ {} }}", self.pick(&["break", "continue"])))
            }
            _ => {}
        }
        clauses.push(Clause::If(self.holds_within_edges(&next, test)));
        if !marks_late || self.chance(60) {
            clauses.push(Clause::If(format!("not {}", is_marked(self, &next))));
        }
        if self.is_irregular() && !has_flags {
            let beside = self.stepped(&next, "1", &Cell::at(1, 0));
            clauses.push(Clause::If(
                self.pick(&[format!("not {}", is_marked(self, &beside)), "len(SEEN) < 5".to_owned()]),
            ));
        }
        let (key, list) = (self.key(&next), if is_by_level { "NEXT" } else { "OPEN" });
        let mut adding = vec![if is_set { format!("{list} |= {{{key},}}") } else { format!("{list} ++= [{key}]") }];
        adding.extend((!marks_late).then(|| mark(self, &next)));
        adding.extend(self.is_irregular().then(|| "break".to_owned()));
        steps.push(self.loops(&clauses, &adding.join("\n")));
        let round = match is_by_level {
            true => {
                let none = if is_set { "{}" } else { "[]" };
                format!("var @NEXT = {none}\nfor {pattern} in OPEN {{\n{}\n}}\nOPEN = NEXT", steps.join("\n"))
            }
            false => format!("let @KEY = {reading}\n{taking}\nlet {pattern} = KEY\n{}", steps.join("\n")),
        };
        let result = match result {
            Some(result) => result.to_owned(),
            None if has_flags => {
                let (clauses, cell) = self.cells();
                let flag = is_marked(self, &cell);
                format!("count({flag} {})", comprehension(&clauses))
            }
            None => self.yielded("SEEN", wanted),
        };
        format!("{}\nwhile {goes_on} {{\n{round}\n}}\n{result}", start.join("\n"))
    }
}
