//! A board's shape, the values that hold it, and positions written as such values.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::choices::Choices;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// `board[r][c]`
    Rows,
    /// `board[r * w + c]`
    Flat,
    /// `board[c][r]`
    Columns,
    /// A flat list with a border of walls.
    Padded,
    /// A string for each row.
    Strings,
    /// `board[(r, c)]`
    Map,
    /// `(r, c) in black`
    CellSets,
    /// `r * w + c in black`
    NumberSets,
    /// `(r, c) in board[0]`
    ListOfSets,
    /// `(r, c) in board["x"]`
    MapOfSets,
    /// `black[r][c]`
    Grids,
}

/// What a cell can hold. No move makes an `Alien`.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Empty,
    First,
    Second,
    Wall,
    Alien,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Bare,
    /// A few stones anywhere.
    Sparse,
    /// Full but for a few cells, in a pattern that has no three in a row until it is spoilt.
    Crowded,
    /// Walls, around a few cells that are in play.
    Walled,
    /// Empty, but for stones in a few cells that are close together.
    Cluster,
    /// Half full.
    Scattered,
}

/// What `at` can give a model, and play cannot.
#[derive(Clone, Copy, PartialEq)]
pub enum Oddity {
    None,
    Aliens,
    MoreRows,
    FewerRows,
    OneLongRow,
}

#[rustfmt::skip]
const SMALL_SHAPES: &[(usize, usize)] = &[
    (3, 3), (3, 4), (4, 3), (4, 4), (4, 4), (2, 5), (4, 5), (5, 4), (5, 5), (3, 7), (5, 6), (6, 7),
    (1, 9), (9, 1), (1, 3),
];
/// Around the ends of one, two and more words, with and without a spare column.
#[rustfmt::skip]
const LARGE_SHAPES: &[(usize, usize)] = &[
    (7, 8), (8, 7), (8, 8), (8, 8), (7, 9), (8, 9), (9, 9), (5, 13), (1, 64), (1, 67), (33, 2), (10, 10), (8, 16),
    (10, 13), (3, 43), (2, 66), (12, 12), (15, 15),
];

pub const COUNTING: [&str; 5] = ["0", "1", "2", "3", "4"];
const SIGNED: [&str; 5] = ["0", "1", "-1", "9", "-2"];
const ODD_NUMBERS: [&str; 5] = ["-1", "0", "300", "7", "1099511627776"];
pub const ENUMS: [&str; 5] = ["E", "X", "O", "W", "A"];
const LETTERS: [&str; 5] = ["\".\"", "\"x\"", "\"o\"", "\"#\"", "\"é\""];
const BOOLS: [&str; 5] = ["false", "true", "true", "true", "true"];

pub struct Board {
    pub rows: usize,
    pub columns: usize,
    /// The numbers of rows and columns, as the rules write them.
    pub h: String,
    pub w: String,
    /// Whether those are parameters of the model.
    pub has_parameters: bool,
    pub layout: Layout,
    pub marks: [&'static str; 5],
    enum_values: &'static str,
}

impl Board {
    pub fn new(choices: &mut Choices, may_have_parameters: bool) -> Board {
        use Layout::*;
        let shapes = if choices.chance(40) { LARGE_SHAPES } else { SMALL_SHAPES };
        let (rows, columns) = choices.one_of(shapes);
        let common = [Rows, Rows, Rows, Flat, Flat, CellSets, CellSets, NumberSets];
        let rare = [Columns, Padded, Padded, Strings, Map, ListOfSets, MapOfSets, Grids];
        let layout = if choices.chance(33) { choices.one_of(&rare) } else { choices.one_of(&common) };
        let marks = choices.one_of(&[COUNTING, COUNTING, SIGNED, SIGNED, ODD_NUMBERS, ENUMS, ENUMS, LETTERS, BOOLS]);
        let is_named = choices.chance(70);
        let named = |name: &str, size: usize| if is_named { name.to_owned() } else { size.to_string() };
        Board {
            rows,
            columns,
            h: named("h", rows),
            w: named("w", columns),
            has_parameters: choices.chance(50) && is_named && may_have_parameters,
            layout,
            marks: if layout == Strings { LETTERS } else { marks },
            enum_values: choices.one_of(&["E, X, O, W, A", "X, O, E, W, A", "A, W, O, E, X"]),
        }
    }

    pub fn declarations(&self) -> Vec<String> {
        let marks = (self.marks == ENUMS).then(|| format!("enum Mark {{ {} }}", self.enum_values));
        let has_constants = self.h == "h" && !self.has_parameters;
        marks
            .into_iter()
            .chain(has_constants.then(|| format!("let (h, w) = {:?}", (self.rows, self.columns))))
            .collect()
    }

    pub fn parameters(&self) -> String {
        if self.has_parameters { format!("(h = {}, w = {})", self.rows, self.columns) } else { String::new() }
    }

    /// Whether each player has a collection of cells. Otherwise each cell has a mark.
    pub fn is_by_player(&self) -> bool {
        self.has_sets() || self.layout == Layout::Grids
    }

    pub fn has_sets(&self) -> bool {
        matches!(self.layout, Layout::CellSets | Layout::NumberSets | Layout::ListOfSets | Layout::MapOfSets)
    }

    pub fn has_numbers(&self) -> bool {
        !self.is_by_player() && [COUNTING, SIGNED, ODD_NUMBERS].contains(&self.marks)
    }

    /// Whether a cell is known by its number rather than by a pair.
    pub fn is_numbered(&self) -> bool {
        matches!(self.layout, Layout::Flat | Layout::NumberSets)
    }

    /// The empty set. A plain `{}` would get no type from rules that only move its items about.
    pub fn no_cells(&self) -> &'static str {
        if self.is_numbered() { "set(0..<0)" } else { "rectangle(0, 0)" }
    }

    pub fn variables(&self) -> &'static [&'static str] {
        let are_apart = matches!(self.layout, Layout::CellSets | Layout::NumberSets | Layout::Grids);
        if are_apart { &["black", "white"] } else { &["board"] }
    }

    pub fn mark(&self, mark: Mark) -> &'static str {
        self.marks[mark as usize]
    }

    /// What stands for each player: a mark, or a collection.
    pub fn sides(&self) -> [&'static str; 2] {
        match self.layout {
            Layout::ListOfSets => ["board[0]", "board[1]"],
            Layout::MapOfSets => ["board[\"x\"]", "board[\"o\"]"],
            _ if self.is_by_player() => ["black", "white"],
            _ => [self.mark(Mark::First), self.mark(Mark::Second)],
        }
    }

    /// The opponent of `side`, where arithmetic gives it.
    pub fn opposite(&self, side: &str) -> Option<String> {
        match self.marks {
            _ if self.is_by_player() => None,
            COUNTING => Some(format!("(3 - {side})")),
            SIGNED => Some(format!("(-{side})")),
            _ => Some(format!("(if {side} == {0} {{ {1} }} else {{ {0} }})", self.marks[1], self.marks[2])),
        }
    }

    /// The value of each variable in a position of this kind.
    pub fn values(&self, position: Position, oddity: Oddity, seed: usize) -> Vec<String> {
        let (h, w, empty) = (&self.h, &self.w, self.mark(Mark::Empty));
        match self.layout {
            Layout::Rows if position == Position::Bare => vec![format!("repeat(repeat({empty}, {w}), {h})")],
            Layout::Flat if position == Position::Bare => vec![format!("repeat({empty}, {h} * {w})")],
            _ => self.written(&self.cells(position, oddity, seed)),
        }
    }

    fn cells(&self, position: Position, oddity: Oddity, seed: usize) -> Vec<Vec<Mark>> {
        let mut random = SplitMix64::seed_from_u64(seed as u64);
        let area = (self.rows * self.columns) as f64;
        let centre = (random.random_range(0..self.rows), random.random_range(0..self.columns));
        let (stones, holes, spoilt) = (random.random_range(2.0..9.0), random.random_range(2.0..8.0), 3.0);
        let mut cell = |r: usize, c: usize| {
            let stone = if random.random() { Mark::First } else { Mark::Second };
            let mut among = |count: f64| random.random_bool((count / area).min(0.5));
            let is_near = r.abs_diff(centre.0) <= 1 && c.abs_diff(centre.1) <= 2;
            match position {
                _ if oddity == Oddity::Aliens && among(2.0) => Mark::Alien,
                Position::Sparse if among(stones) => stone,
                Position::Scattered if among(area) => stone,
                Position::Walled if !self.is_by_player() && !is_near => Mark::Wall,
                Position::Walled | Position::Cluster if is_near && among(area) => stone,
                Position::Bare | Position::Sparse | Position::Scattered | Position::Cluster => Mark::Empty,
                Position::Walled if is_near => Mark::Empty,
                _ if among(holes) || (r, c) == centre => Mark::Empty,
                _ if among(spoilt) => stone,
                _ => [Mark::First, Mark::Second][(c / 2 + r) % 2],
            }
        };
        let rows = self.rows + usize::from(oddity == Oddity::MoreRows) - usize::from(oddity == Oddity::FewerRows);
        let columns = |r| self.columns + usize::from(oddity == Oddity::OneLongRow && r == centre.0);
        (0..rows.max(1)).map(|r| (0..columns(r)).map(|c| cell(r, c)).collect()).collect()
    }

    fn written(&self, cells: &[Vec<Mark>]) -> Vec<String> {
        let marks = |marks: Vec<Mark>| list(marks.iter().map(|&mark| self.mark(mark)));
        let numbered = || (0..).zip(cells).flat_map(|(r, row)| (0..).zip(row).map(move |(c, &mark)| (r, c, mark)));
        let set = |side: Mark| {
            // An alien is in both sets, and has a twin off the board.
            let members = numbered().flat_map(|(r, c, mark)| match mark {
                Mark::Alien => vec![(r, c), (r - 1, c + 3), (-r, c)],
                _ => vec![(r, c); usize::from(mark == side)],
            });
            let members = members.map(|(r, c): (i64, i64)| match self.layout {
                Layout::NumberSets => format!("{}, ", r * self.columns as i64 + c),
                _ => format!("({r}, {c}), "),
            });
            match members.collect::<String>() {
                none if none.is_empty() => self.no_cells().to_owned(),
                some => format!("{{{some}}}"),
            }
        };
        let grid = |side| list(cells.iter().map(|row| list(row.iter().map(|mark| [side, Mark::Alien].contains(mark)))));
        let board = match self.layout {
            Layout::Rows => list(cells.iter().cloned().map(marks)),
            Layout::Flat => marks(cells.concat()),
            Layout::Columns => list((0..self.columns).map(|c| marks(cells.iter().map(|row| row[c]).collect()))),
            Layout::Padded => {
                let border = [vec![Mark::Wall; self.columns + 2]];
                let rows = cells.iter().map(|row| [&[Mark::Wall], &row[..], &[Mark::Wall]].concat());
                let mut all: Vec<Mark> = border.clone().into_iter().chain(rows).chain(border).flatten().collect();
                // An alien stands for a breach in the wall, at the start of its row.
                if let Some((r, ..)) = numbered().find(|cell| cell.2 == Mark::Alien) {
                    all[(r as usize + 1) * (self.columns + 2)] = Mark::Second;
                }
                marks(all)
            }
            Layout::Strings => list(cells.iter().map(|row| {
                format!("\"{}\"", row.iter().map(|&mark| self.mark(mark).trim_matches('"')).collect::<String>())
            })),
            Layout::Map => list(numbered().map(|(r, c, mark)| format!("({r}, {c}): {}", self.mark(mark)))),
            Layout::ListOfSets => list([Mark::First, Mark::Second].map(set)),
            Layout::MapOfSets => {
                let third = if cells.len() > self.rows { ", \"a\": {(0, 0),}" } else { "" };
                format!("[\"x\": {}, \"o\": {}{third}]", set(Mark::First), set(Mark::Second))
            }
            Layout::CellSets | Layout::NumberSets => return [Mark::First, Mark::Second].map(set).into(),
            Layout::Grids => return [Mark::First, Mark::Second].map(grid).into(),
        };
        vec![board]
    }
}

pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    format!("[{}]", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}
