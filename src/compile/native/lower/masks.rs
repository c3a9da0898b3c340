//! Tests of many cells of a board at once.
//!
//! Where a board has a byte for each cell, a few vector instructions give the bit mask of the cells that hold a value.
//! `all(board[i] == mark for i in line)` is then one test of that mask, which all the lines share, and
//! `count(cell == mark for cell in board)` is its population.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I8X16, I32, I64, I64X2};
use cranelift_codegen::ir::{Endianness, InstBuilder, MemFlagsData};

use super::{List, Lowerer, Ssa, Val};
use crate::compile::specialise::{Facts, Node, Op, Var};
use crate::language::ir::{BinaryOp, Reducer};
use crate::language::value::{Type, Value};

/// Fewer cells than this are tested one by one.
const FEWEST_CELLS: u32 = 3;

/// `board[cell] op value`, for each of some cells.
#[derive(Clone, Copy)]
struct CellTests<'n> {
    board: &'n Node,
    cells: u64,
    op: BinaryOp,
    value: &'n Node,
}

/// The bit of each cell, if the board's size is fixed and suits a mask.
fn all_cells(board: &Facts) -> Option<u64> {
    board.length().only().filter(|size| (8..=64).contains(size)).map(|size| u64::MAX >> (64 - size))
}

fn is_same(left: &Node, right: &Node) -> bool {
    match (&left.op, &right.op) {
        (Op::Read(left), Op::Read(right)) => left == right,
        (Op::Constant(left), Op::Constant(right)) => left == right,
        _ => false,
    }
}

/// The operator and the sides of `==` or `!=` between something and a plain value.
fn equality(test: &Node) -> Option<(BinaryOp, &Node, &Node)> {
    match (&test.op, &test.operands[..]) {
        (Op::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual)), [left, value]) if is_same(value, value) => {
            matches!(value.ty, Type::Int | Type::Bool | Type::Enum(_)).then_some((*op, left, value))
        }
        _ => None,
    }
}

impl<'n> CellTests<'n> {
    fn of_one(test: &'n Node) -> Option<CellTests<'n>> {
        let (op, Node { op: Op::Index, operands, .. }, value) = equality(test)? else { return None };
        let (board, Some(&Value::Int(cell @ 0..64))) = (&operands[0], operands[1].as_constant()) else { return None };
        let is_cell = matches!(board.ty, Type::List(_)) && all_cells(&board.facts)? >> cell != 0;
        is_cell.then_some(CellTests { board, cells: 1 << cell, op, value })
    }

    /// The tests, if they are all alike and of different cells.
    fn of(tests: impl IntoIterator<Item = &'n Node>) -> Option<CellTests<'n>> {
        let mut tests = tests.into_iter().map(CellTests::of_one);
        let all = tests.next()?.and_then(|first| {
            tests.try_fold(first, |all, next| {
                let is_alike = |next: &CellTests| {
                    is_same(all.board, next.board) && is_same(all.value, next.value) && all.op == next.op
                };
                let next = next.filter(is_alike).filter(|next| all.cells & next.cells == 0)?;
                Some(CellTests { cells: all.cells | next.cells, ..all })
            })
        });
        all.filter(|all| all.cells.count_ones() >= FEWEST_CELLS)
    }

    /// The tests that the body of a fold yields.
    fn yielded_by(body: &'n Node) -> Option<CellTests<'n>> {
        let element = |step: &'n Node| matches!(step.op, Op::Yield).then(|| &step.operands[0]);
        let steps: Vec<&Node> = body.steps().iter().filter(|step| step.as_constant().is_none()).collect();
        let [Node { op: Op::For(cell), operands, .. }] = steps[..] else {
            return CellTests::of(steps.into_iter().map(element).collect::<Option<Vec<_>>>()?);
        };
        let (board, (op, left, value)) = (&operands[0], equality(element(&operands[1])?)?);
        let is_cell = |node: &Node| matches!(node.op, Op::Read(read) if read == *cell);
        let is_of_cells = is_cell(left) && !is_cell(value) && matches!(board.ty, Type::List(_));
        is_of_cells.then_some(CellTests { board, cells: all_cells(&board.facts)?, op, value })
    }
}

impl Lowerer<'_, '_> {
    /// The value of a node, if it counts, or asks whether any or all, cells of a board of bytes hold one value.
    pub fn by_mask(&mut self, node: &Node) -> Option<Val> {
        let (tests, reducer) = match node.op {
            Op::And => (CellTests::of(&node.operands)?, Reducer::All),
            Op::Or => (CellTests::of(&node.operands)?, Reducer::Any),
            Op::Collect(reducer) => (CellTests::yielded_by(&node.operands[0])?, reducer),
            _ => return None,
        };
        let is_defined = |variable: &Var| self.variables.contains_key(variable);
        let (Op::Read(board), Reducer::Count | Reducer::Any | Reducer::All) = (&tests.board.op, reducer) else {
            return None;
        };
        if !is_defined(board) || matches!(&tests.value.op, Op::Read(variable) if !is_defined(variable)) {
            return None;
        }
        let (board, value) = (self.view(tests.board).ok()?, self.view(tests.value).ok()?);
        let mut mask = self.cells_holding(board.list(), &value, &tests.value.facts, tests.cells)?;
        // With the bits of the cells that fail, `all` is a test for none.
        if (tests.op == BinaryOp::NotEqual) != (reducer == Reducer::All) {
            mask = self.builder.ins().bnot(mask);
        }
        let mask = self.builder.ins().band_imm_s(mask, tests.cells as i64);
        Some(Val::Word(match reducer {
            Reducer::Count => self.builder.ins().popcnt(mask),
            Reducer::Any => self.test_against(IntCC::NotEqual, mask, 0),
            _ => self.not(mask),
        }))
    }

    /// The mask of the cells that hold a value with these facts. Only the bits of `wanted` need be right.
    pub fn cells_holding(&mut self, board: &List, value: &Val, facts: &Facts, wanted: u64) -> Option<Ssa> {
        let (Some(size @ 8..=64), Val::Word(value)) = (self.known(board.length), value) else { return None };
        if board.item.bytes() != 1 || !board.item.holds(facts) {
            return None;
        }
        let byte = self.builder.ins().ireduce(I8, *value);
        let (copies, width) = (self.builder.ins().splat(I8X16, byte), if size < 16 { 8 } else { 16 });
        let mut mask = self.int(0);
        for first in (0..size).step_by(width as usize).filter(|first| wanted >> first & ((1 << width) - 1) != 0) {
            // The last piece overlaps the one before it, so as not to read past the board.
            let first = first.min(size - width);
            let little = MemFlagsData::new().with_endianness(Endianness::Little);
            let flags = self.flags_within(board).with_endianness(Endianness::Little);
            let mut cells =
                self.builder.ins().load(if width == 8 { I64 } else { I8X16 }, flags, board.start, first as i32);
            if width == 8 {
                cells = self.builder.ins().scalar_to_vector(I64X2, cells);
                cells = self.builder.ins().bitcast(I8X16, little, cells);
            }
            let equal = self.builder.ins().icmp(IntCC::Equal, cells, copies);
            let bits = self.builder.ins().vhigh_bits(I32, equal);
            let bits = self.builder.ins().uextend(I64, bits);
            let bits = if width == 8 { self.builder.ins().band_imm_u(bits, 0xff) } else { bits };
            let placed = self.builder.ins().ishl_imm_u(bits, first);
            mask = self.builder.ins().bor(mask, placed);
        }
        Some(mask)
    }
}
