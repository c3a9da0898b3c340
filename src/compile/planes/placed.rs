//! What the cells of a board are to the evaluator.

use std::rc::Rc;

use super::boards::Candidate;
use super::evaluator::{Evaluated, Evaluator, stop};
use super::formula::{Bit, Grid};
use super::scalars::Definition;
use super::symbol::{Guarded, Symbol};
use crate::compile::encoding::{Board, Contents, Row, Universe};
use crate::language::ir::{Expr, ExprKind, Place, Root};
use crate::language::value::{Type, Value};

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
        for (cell, value) in &board.walls {
            placed.cells[*cell] = Symbol::Known(value.clone());
        }
        if board.row == Row::Stack {
            for stack in placed.cells.chunks(board.lengths[1]) {
                let filled = stack.iter().map(|cell| if_present(evaluator, cell.clone()).0).collect();
                evaluator.formulas.add_stack(filled);
            }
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
        match &board.row {
            Row::Map(_) => {
                let entry = |(key, cell): (&Value, Symbol)| {
                    let (has, value) = if_present(evaluator, cell);
                    (key.clone(), has, value)
                };
                return Symbol::map(self.keys.iter().zip(parts).map(entry).collect());
            }
            Row::Keyed(keys) => {
                return Symbol::map(keys.iter().zip(parts).map(|(key, set)| (key.clone(), Bit::TRUE, set)).collect());
            }
            // A cell that is known would hide that the others are those of a stack.
            Row::Stack => {
                let stack = |cells: &[Symbol]| {
                    Symbol::filtered(cells.iter().map(|cell| if_present(evaluator, cell.clone())).collect())
                };
                return Symbol::List(self.cells.chunks(board.lengths[1]).map(stack).collect());
            }
            Row::List | Row::Text => {}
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

    /// The cells, the sets or the stacks of a value of this variable, unless it is a map of cells.
    pub fn parts(&self, evaluator: &mut Evaluator, value: &Symbol) -> Evaluated<Vec<Symbol>> {
        let Board { lengths, row, .. } = &self.candidate.board;
        let Row::Keyed(keys) = row else {
            return evaluator.flattened(value, if *row == Row::Stack { &lengths[..1] } else { lengths });
        };
        let entries = evaluator.entries(value)?;
        if entries.iter().map(|entry| (&entry.0, entry.1)).eq(keys.iter().map(|key| (key, Bit::TRUE))) {
            Ok(entries.iter().map(|entry| entry.2.clone()).collect())
        } else {
            stop("it changes the keys of a map of sets")
        }
    }
}

/// Whether a cell of a map or of a stack has a value, and its value if so.
fn if_present(evaluator: &mut Evaluator, cell: Symbol) -> Guarded {
    let (absent, present): (Vec<_>, Vec<_>) =
        cell.cases().iter().cloned().partition(|case| case.1.is_same(&Symbol::UNIT));
    let has = absent.first().map_or(Bit::TRUE, |case| !case.0);
    let value = if absent.is_empty() || present.is_empty() { Ok(cell) } else { evaluator.gather(present, true) };
    (has, value.unwrap_or(Symbol::UNIT))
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
