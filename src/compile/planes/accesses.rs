//! Finds the reads and writes of one cell, row or set of a board, for which `cells` and `sets` have the code.

use super::rewrite::Rewriter;
use super::sets::Sets;
use crate::compile::encoding::Row;
use crate::language::ir::{BinaryOp, Expr, ExprKind, Place, Root, Step};
use crate::language::value::Type;

/// The state variable and the indices of an expression that reads it, or an item of it at any depth.
pub fn as_part_of_state(mut expr: &Expr) -> Option<(usize, Vec<Expr>)> {
    let mut indices = Vec::new();
    while let ExprKind::Index(list, index) = &expr.kind {
        indices.insert(0, (index.ty == Type::Int).then_some(&**index)?);
        expr = list;
    }
    if let ExprKind::State(place) = expr.kind { Some((place, indices.into_iter().cloned().collect())) } else { None }
}

impl Rewriter<'_> {
    /// The board and the indices of an expression that reads one cell.
    fn as_cell(&mut self, expr: &Expr) -> Option<(usize, Vec<Expr>)> {
        let (place, indices) = as_part_of_state(expr)?;
        let board = self.board_at(place)?;
        self.indices_of(board, indices).map(|indices| (board, indices))
    }

    /// The indices rewritten, if they lead to one cell of a list.
    fn indices_of(&mut self, board: usize, mut indices: Vec<Expr>) -> Option<Vec<Expr>> {
        let candidate = &self.boards[board].candidate;
        let is_readable = !candidate.is_of_sets() && matches!(candidate.board.row, Row::List | Row::Text);
        (is_readable && candidate.board.lengths.len() == indices.len()).then_some(())?;
        indices
            .iter()
            .all(|index| index.ty == Type::Int && self.summaries.written_by(index).is_empty())
            .then_some(())?;
        indices.iter_mut().for_each(|index| self.rewrite(index));
        self.has_single_cells = true;
        Some(indices)
    }

    /// Whether this is in a range or the guard of a line with too many moves, whose cost they all share.
    pub fn is_listing_in_stages(&self) -> bool {
        self.evaluator.rules.model.moves.iter().zip(&self.lines).any(|(line, known)| {
            known.stages.is_some_and(|stages| stages.has_too_many_moves)
                && line.ranges.iter().chain(&line.guard).any(|function| self.open.contains(function))
        })
    }

    pub fn on_one_cell(&mut self, expr: &Expr) -> Option<Expr> {
        let boards = self.boards.clone();
        match &expr.kind {
            // A set that is not small would be an array anyway.
            ExprKind::State(_) | ExprKind::Index(..) if matches!(expr.ty, Type::Set(_)) => {
                let sets = Sets::of(&boards[self.board_at(as_part_of_state(expr)?.0)?])?;
                let is_worth_it = !sets.are_small() || self.is_listing_in_stages();
                (is_worth_it && self.summaries.written_by(expr).is_empty()).then(|| self.unpack_set(sets, expr))?
            }
            ExprKind::Index(..) if matches!(expr.ty, Type::List(_)) => {
                let (place, mut indices) = as_part_of_state(expr)?;
                let board = &boards[self.board_at(place)?];
                (board.candidate.has_single_cells() && self.summaries.written_by(expr).is_empty()).then_some(())?;
                indices.iter_mut().for_each(|index| self.rewrite(index));
                self.has_single_cells = true;
                Some(self.read_row(board, indices, &expr.ty))
            }
            ExprKind::Index(..) => {
                self.as_cell(expr).map(|(board, indices)| self.read_cell(&boards[board], indices, &expr.ty))
            }
            ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), cell, value) => {
                let value = value.as_constant()?;
                let test = self.as_cell(cell).map(|(board, indices)| self.test_cell(&boards[board], indices, value))?;
                Some(if *op == BinaryOp::Equal { test } else { Expr::negation(test) })
            }
            ExprKind::Binary(BinaryOp::In, item, set) if matches!(set.ty, Type::Set(_)) && self.touches_board(set) => {
                self.summaries.written_by(expr).is_empty().then(|| self.test_member(item, set))?
            }
            ExprKind::Assign(target, op, value) => {
                let Place { root: Root::State(place), path } = &**target else { return None };
                let (number, model) = (self.board_at(*place)?, self.evaluator.rules.model);
                // Only moves were looked at to find what a board may hold.
                model.moves.iter().any(|line| self.open.contains(&line.apply)).then_some(())?;
                (value.ty != Type::Never && self.summaries.written_by(value).is_empty()).then_some(())?;
                let index_of = |step: &Step| if let Step::Index(index) = step { Some(index.clone()) } else { None };
                let indices: Vec<Expr> = path.iter().map(index_of).collect::<Option<_>>()?;
                if let Some(sets) = Sets::of(&boards[number]) {
                    let is_whole_set = indices.len() == boards[number].candidate.board.lengths.len();
                    let is_plain = indices
                        .iter()
                        .all(|index| index.ty == Type::Int && self.summaries.written_by(index).is_empty());
                    return (is_whole_set && is_plain).then(|| self.write_set(sets, &indices, *op, value));
                }
                let (indices, mut value) = (self.indices_of(number, indices)?, (**value).clone());
                self.rewrite(&mut value);
                Some(self.write_cell(&boards[number], indices, *op, value))
            }
            _ => None,
        }
    }
}
