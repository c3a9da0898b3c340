//! Which state variables could be boards, and what their cells are to the evaluator.
//!
//! A board starts out able to hold only what the starting states do. Running every move on unknown cells shows what
//! else it must hold, and it grows until no move leads outside it. If some move cannot be run that way, the ranges from
//! the analysis of the rules are used, where they are narrow enough.

use std::rc::Rc;

use super::evaluator::{Evaluated, Evaluator, stop};
use super::formula::{Bit, Grid};
use super::scalars::Definition;
use super::symbol::Symbol;
use super::variables::{strings, values_within};
use crate::compile::encoding::{Board, Contents, Row, Universe, coordinates};
use crate::compile::specialise::{Facts, Interval, Rules};
use crate::language::ir::{Expr, ExprKind, Place, Root};
use crate::language::value::{ModelValue, Type, Value};

pub const MIN_CELLS: usize = 9;
const MAX_CELLS: usize = 512;
const MAX_VALUES: usize = 6;
const MAX_SETS: usize = 12;
/// Cells whose range is not within this are taken for counters.
const SMALL_NUMBERS: Interval = Interval::new(-(1 << 16), 1 << 16);

#[derive(Clone)]
pub struct Candidate {
    pub place: usize,
    pub board: Board,
    /// Whether the analysis shows that it holds all that it can come to, so that no move need be run for that.
    pub is_bounded: bool,
}

impl Candidate {
    pub fn is_too_large(&self) -> bool {
        let most_planes = if self.is_of_sets() { MAX_SETS } else { MAX_VALUES - 1 };
        self.board.cells() > MAX_CELLS || self.board.planes() > most_planes
    }

    /// Whether its cells can be read and written at indices that are not constants.
    pub fn has_single_cells(&self) -> bool {
        !self.is_of_sets() && self.board.row == Row::List
    }

    pub fn is_of_sets(&self) -> bool {
        matches!(self.board.contents, Contents::Members(_))
    }

    /// Makes room for a value in a cell, or for an item in a set.
    pub fn include(&mut self, item: &Value) {
        match &mut self.board.contents {
            Contents::Values(values) if values.contains(item) || values.len() > MAX_VALUES => {}
            Contents::Values(values) => values.push(item.clone()),
            Contents::Members(universe) => universe.include(&coordinates(item).unwrap_or_default()),
        }
    }

    pub fn include_key(&mut self, key: &Value) {
        if let Row::Map(keys) = &mut self.board.row {
            keys.include(&coordinates(key).unwrap_or_default());
            self.board.lengths = vec![keys.size()];
            self.include(&Value::Unit);
        }
    }

    /// Makes room for all that these facts allow, and gives whether there can be such room.
    pub fn include_all(&mut self, facts: &Facts, rules: Rules, starts: &[ModelValue]) -> bool {
        let ty = &rules.model.state[self.place].ty;
        let inner = self.board.lengths.iter().fold(facts, |facts, _| facts.item());
        let items = match (&self.board.contents, self.board.inner_type(ty)) {
            _ if self.board.row != Row::List => None,
            (Contents::Values(_), Type::String) => strings(rules, starts).map(Vec::from_iter),
            (Contents::Values(_), ty) => values_within(inner, &ty, MAX_VALUES),
            (Contents::Members(_), _) if *inner.item() == Facts::Nothing => Some(Vec::new()),
            (Contents::Members(_), _) => {
                let ranges: Vec<Interval> = match inner.item() {
                    Facts::Tuple(parts) => parts.iter().map(Facts::range).collect(),
                    other => vec![other.range()],
                };
                let corner =
                    |end: fn(&Interval) -> i128| Value::tuple(ranges.iter().map(|it| Value::Int(end(it) as i64)));
                let is_small = ranges.iter().all(|range| range.is_within(SMALL_NUMBERS));
                is_small.then(|| vec![corner(|range| range.low), corner(|range| range.high)])
            }
        };
        items.iter().flatten().for_each(|item| self.include(item));
        self.is_bounded = items.is_some();
        self.is_bounded && !self.is_too_large()
    }
}

/// The variable as a board that holds what the starts do, if it has the shape of one.
pub fn candidate(place: usize, mut ty: &Type, mut facts: &Facts, starts: &[ModelValue]) -> Option<Candidate> {
    let mut lengths = Vec::new();
    while let Type::List(item) = ty {
        lengths.push(facts.length().only().filter(|length| (1..=MAX_CELLS as i64).contains(length))? as usize);
        (ty, facts) = (item, facts.item());
    }
    let mut row = Row::List;
    let mut first = Some(starts.first()?.state[place].clone()).filter(|value| !matches!(value, Value::Unit))?;
    for _ in &lengths {
        let inner = first.items().next()?;
        first = inner;
    }
    if let (Type::Map(key, value), []) = (ty, &lengths[..]) {
        let mut keys = Universe::empty(key)?;
        let maps = starts.iter().map(|start| &start.state[place]).filter(|map| !matches!(map, Value::Unit));
        maps.flat_map(Value::items)
            .for_each(|pair| keys.include(&coordinates(&pair.as_tuple()[0]).unwrap_or_default()));
        lengths.push(keys.size());
        (ty, facts, row) = (value, facts.item().part(1), Row::Map(keys));
    } else if let (Type::String, Some(length @ 2..)) =
        (ty, Some(&first).filter(|_| *ty == Type::String).and_then(Value::item_count))
        && lengths.len() < 2
        && lengths.iter().all(|rows| *rows <= 3 * length as usize)
    {
        // These are rows of text, where many short strings would be cells.
        lengths.push(length as usize);
        row = Row::Text;
    }
    let count = lengths
        .iter()
        .try_fold(1, |count: usize, length| count.checked_mul(*length).filter(|count| *count <= MAX_CELLS))?;
    let contents = match ty {
        Type::Set(item) if row == Row::List => Contents::Members(Universe::empty(item)?),
        Type::Int if *facts != Facts::Nothing && !facts.range().is_within(SMALL_NUMBERS) => return None,
        Type::Bool | Type::Int | Type::Enum(_) | Type::String if matches!(row, Row::Map(_)) => {
            Contents::Values(Vec::from_iter((count == 0).then_some(Value::Unit)))
        }
        Type::Bool | Type::Int | Type::Enum(_) | Type::String if count >= MIN_CELLS => Contents::Values(Vec::new()),
        _ => return None,
    };
    let mut candidate = Candidate { place, board: Board { lengths, contents, row }, is_bounded: false };
    for start in starts {
        let value = Some(&start.state[place]).filter(|value| !matches!(value, Value::Unit))?;
        let parts = candidate.board.flattened(value)?;
        if candidate.is_of_sets() {
            parts.iter().flat_map(Value::items).for_each(|item| candidate.include(&item));
            continue;
        }
        // The commonest value, which is usually "empty", is the one without a plane.
        if let Contents::Values(values) = &mut candidate.board.contents
            && values.is_empty()
        {
            values.extend(parts.iter().max_by_key(|part| parts.iter().filter(|other| other == part).count()).cloned());
        }
        parts.iter().for_each(|part| candidate.include(part));
    }
    Some(candidate).filter(|candidate| !candidate.is_too_large())
}

/// Gives sets of like items one universe, so that their planes line up.
pub fn align(candidates: &mut [Candidate]) {
    let universe_of = |candidate: &Candidate| match &candidate.board.contents {
        Contents::Members(universe) => Some(universe.clone()).filter(|universe| universe.size() > 0),
        Contents::Values(_) => None,
    };
    let others: Vec<Universe> = candidates.iter().filter_map(universe_of).collect();
    for candidate in candidates {
        let Contents::Members(universe) = &mut candidate.board.contents else { continue };
        for other in &others {
            let mut both = universe.clone();
            both.include(&other.sides.iter().map(|side| side.0).collect::<Vec<_>>());
            both.include(&other.sides.iter().map(|side| side.0 + (side.1 as i64 - 1)).collect::<Vec<_>>());
            if other.sides.len() == universe.sides.len() && both.size() <= MAX_CELLS {
                *universe = both;
            }
        }
    }
}

/// A board in the evaluator.
pub struct Placed {
    pub candidate: Candidate,
    /// Its grids are numbered from here: one for a list of cells, and one for each set.
    pub first_grid: usize,
    /// The values of a cell, or the items that a set could hold.
    pub items: Vec<Value>,
    /// The unknown value of each cell, unless it is of sets.
    cells: Vec<Symbol>,
    /// For a map, the key of each cell.
    pub keys: Vec<Value>,
    /// The type of its words.
    pub ty: Type,
}

impl Placed {
    /// Makes a variable a board of unknown cells in the state where every piece begins.
    pub fn new(candidate: &Candidate, evaluator: &mut Evaluator) -> Placed {
        let Candidate { place, board, .. } = candidate;
        let written = &evaluator.rules.model.state[*place].ty;
        let items = match &board.contents {
            Contents::Values(values) => values.clone(),
            Contents::Members(universe) => {
                let item = board.inner_type(written).element().unwrap_or(Type::Never);
                (0..universe.size()).map(|place| universe.item_at(place, &item)).collect()
            }
        };
        let keys = match (&board.row, written) {
            (Row::Map(keys), Type::Map(key, _)) => (0..keys.size()).map(|cell| keys.item_at(cell, key)).collect(),
            _ => Vec::new(),
        };
        let ty = Type::tuple(board.word_shapes().map(|_| Type::Int));
        let mut placed = Placed {
            candidate: candidate.clone(),
            first_grid: evaluator.formulas.grids.len(),
            items,
            cells: Vec::new(),
            keys,
            ty,
        };
        let values = if candidate.is_of_sets() { 2 } else { placed.items.len() };
        let count = (values - 1) * board.words_per_plane();
        for grid in 0..placed.grids().len() {
            let words = (grid * count..(grid + 1) * count).map(|word| placed.read().item(word)).collect();
            evaluator.formulas.grids.push(Grid { cells: board.cells(), values, words });
        }
        if !candidate.is_of_sets() {
            placed.cells = (0..board.cells()).map(|cell| placed.unknown_cell(evaluator, cell)).collect();
        }
        let sides = |lengths: &[usize]| Universe { sides: lengths.iter().map(|length| (0, *length)).collect() };
        evaluator.boxes.extend(match &board.contents {
            _ if let Row::Map(keys) = &board.row => vec![keys.clone()],
            Contents::Values(_) => vec![sides(&board.lengths), sides(&[board.cells()])],
            Contents::Members(universe) => vec![universe.clone()],
        });
        let symbol = placed.symbol(evaluator, &[]);
        Rc::make_mut(&mut evaluator.start)[*place] = symbol;
        placed
    }

    pub fn grids(&self) -> std::ops::Range<usize> {
        self.first_grid..self.first_grid + if self.candidate.is_of_sets() { self.candidate.board.planes() } else { 1 }
    }

    /// Reads the tuple of its words.
    pub fn read(&self) -> Expr {
        Expr::made(ExprKind::State(self.candidate.place), self.ty.clone())
    }

    pub fn write(&self, words: Vec<Expr>) -> Expr {
        let place = Box::new(Place { root: Root::State(self.candidate.place), path: Vec::new() });
        let value = Expr::made(ExprKind::Tuple(words), self.ty.clone());
        Expr::made(ExprKind::Assign(place, None, Box::new(value)), Type::Unit)
    }

    /// The board as a symbol. Each of `known` is a grid, a cell and the place of the value that it holds.
    pub fn symbol(&self, evaluator: &mut Evaluator, known: &[(usize, usize, usize)]) -> Symbol {
        let board = &self.candidate.board;
        let known_at = |grid: usize, cell: usize| known.iter().find(|it| (it.0, it.1) == (grid, cell)).map(|it| it.2);
        let mut parts: Vec<Symbol> = if self.candidate.is_of_sets() {
            let mut set_of = |grid: usize| {
                let mut has = |cell| {
                    known_at(grid, cell)
                        .map_or_else(|| evaluator.formulas.holds(grid, cell, 1), |value| Bit::of(value == 1))
                };
                Symbol::set(self.items.iter().enumerate().map(|(cell, item)| (item.clone(), has(cell))).collect())
            };
            self.grids().map(&mut set_of).collect()
        } else {
            let cell_at = |(cell, unknown): (usize, &Symbol)| {
                known_at(self.first_grid, cell)
                    .map_or_else(|| unknown.clone(), |value| Symbol::Known(self.items[value].clone()))
            };
            self.cells.iter().enumerate().map(cell_at).collect()
        };
        if let Row::Map(_) = board.row {
            let mut entry = |(key, cell): (&Value, Symbol)| {
                let (absent, present): (Vec<_>, Vec<_>) =
                    cell.cases().iter().cloned().partition(|case| case.1.is_same(&Symbol::UNIT));
                let has = absent.first().map_or(Bit::TRUE, |case| !case.0);
                let value =
                    if absent.is_empty() || present.is_empty() { Ok(cell) } else { evaluator.gather(present, true) };
                (key.clone(), has, value.unwrap_or(Symbol::UNIT))
            };
            return Symbol::map(self.keys.iter().zip(parts).map(&mut entry).collect());
        }
        for (depth, length) in board.lengths.iter().rev().enumerate() {
            let gathered = |row: &[Symbol]| {
                if depth == 0 && board.row == Row::Text { Symbol::Text(row.into()) } else { Symbol::List(row.into()) }
            };
            parts = parts.chunks(*length).map(gathered).collect();
        }
        parts.swap_remove(0)
    }

    fn unknown_cell(&self, evaluator: &mut Evaluator, cell: usize) -> Symbol {
        let mut case = |(place, value): (usize, &Value)| {
            (evaluator.formulas.holds(self.first_grid, cell, place), Symbol::Known(value.clone()))
        };
        let cases: Vec<_> = self.items.iter().enumerate().map(&mut case).collect();
        match &cases[..] {
            [(_, only)] => only.clone(),
            [(bit, Symbol::Known(Value::Bool(truth))), (_, Symbol::Known(Value::Bool(_)))] => {
                Symbol::Bit(bit.negated_if(!truth))
            }
            _ => Symbol::Cases(cases.into()),
        }
    }

    /// The cells or the sets of a value of this variable, unless it is a map.
    pub fn parts(&self, evaluator: &mut Evaluator, value: &Symbol) -> Evaluated<Vec<Symbol>> {
        evaluator.flattened(value, &self.candidate.board.lengths)
    }
}

impl Evaluator<'_> {
    /// The innermost items of lists that must have these lengths.
    pub fn flattened(&mut self, value: &Symbol, lengths: &[usize]) -> Evaluated<Vec<Symbol>> {
        lengths.iter().try_fold(vec![value.clone()], |lists, length| {
            let rows = lists.iter().map(|list| self.whole_list(list)).collect::<Evaluated<Vec<_>>>()?;
            if rows.iter().all(|row| row.len() == *length) {
                Ok(rows.concat())
            } else {
                stop("it changes a board's size")
            }
        })
    }

    /// The value that is assumed of a state variable, or else its scalar.
    pub fn scalar_at_start(&mut self, place: usize) -> Symbol {
        let scalar = self.intern(Definition::State(place), &self.rules.model.state[place].ty);
        self.consult(scalar)
    }
}
