//! Rewrites rules for a state whose boards are words.
//!
//! It works from the outside in. An expression that can be evaluated on unknown cells, such as all of `terminal`, is
//! replaced by shifts. Otherwise its parts are tried, down to the reading of single cells. A use of a whole board that is
//! left after that is an *obstacle*, and the board stays as it was written.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::boards::Placed;
use super::emit::give_up;
use super::evaluator::{Evaluator, Halt};
use super::flooding::KeptFill;
use super::formula::Bit;
use super::kept::Kept;
use super::loops::{Line, Site};
use super::move_folds::Answer;
use super::scalars::{Outcome, Outcomes};
use super::sets::Sets;
use super::shifts::Shifts;
use super::symbol::Symbol;
use crate::analysis::{Summaries, assigned_locals, is_self_contained};
use crate::base::{Pass, Span, counted, with_stack};
use crate::compile::encoding::Row;
use crate::language::ir::{
    BinaryOp, Expr, ExprKind, Function, FunctionId, Local, Model, Pattern, Place, Program, Root, RuleName, Step,
};
use crate::language::value::{Type, Value};

/// The most instructions that one expression may become, and the most work on finding them.
const MAX_INSTRUCTIONS: usize = 4000;
const MAX_SHIFTS_WORK: usize = 2_000_000;
/// What is allowed once that much has gone on expressions that then stayed as they were.
const REDUCED_SHIFTS_WORK: usize = MAX_SHIFTS_WORK / 16;
/// An expression that takes this many steps as written is a loop worth telling of.
const STEPS_OF_LOOP: usize = 200;
/// The most copies of functions for different constant arguments.
const MAX_COPIES: usize = 200;

/// What an argument is known to be wherever its parameter is read.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Fixed {
    Constant(Value),
    Board(usize),
}

pub struct Rewriter<'a> {
    pub evaluator: Evaluator<'a>,
    pub summaries: Summaries<'a>,
    pub shifts: Shifts,
    pub kept: Kept,
    pub boards: Rc<[Placed]>,
    pub lines: Vec<Line>,
    /// By the place of a line, and whether it is only asked if there is a move.
    pub answers: FxHashMap<(usize, bool), Answer>,
    /// Whether the lines were not seen to give a move in every state.
    pub may_be_stuck: bool,
    pub program: Program,
    pub model: Model,
    /// Of the function being rewritten.
    pub locals: Vec<Type>,
    pub sites: Vec<Site>,
    pub kept_fills: BTreeMap<usize, KeptFill>,
    pub tables: FxHashMap<usize, Value>,
    /// How many instructions have been written, and how many steps of the rules as written they replace.
    pub instructions: usize,
    pub saved_steps: usize,
    /// The first use of each board that planes cannot serve, by its place in the state.
    pub obstacles: Vec<(usize, Span)>,
    /// Whether a list is read or written cell by cell, which planes make slower, and whether a loop has been replaced.
    pub has_single_cells: bool,
    pub has_replaced_loop: bool,
    wasted_work: usize,
    /// The clauses and helpers that `--stats` has a line for.
    named: Vec<&'a str>,
    copies: FxHashMap<(FunctionId, Vec<Option<Fixed>>), FunctionId>,
    /// The functions being rewritten, as they were written.
    open: Vec<FunctionId>,
}

fn substitute(expr: &mut Expr, local: Local, fixed: &Fixed) {
    match (&expr.kind, fixed) {
        (ExprKind::Local(read), Fixed::Constant(value)) if *read == local => {
            expr.kind = ExprKind::Constant(value.clone())
        }
        (ExprKind::Local(read), Fixed::Board(place)) if *read == local => expr.kind = ExprKind::State(*place),
        // There a state variable would be another model's.
        (ExprKind::Within(..), Fixed::Board(_)) => *expr = give_up(),
        _ => with_stack(|| expr.for_each_operand_mut(|operand| substitute(operand, local, fixed))),
    }
}

/// The state variable and the indices of an expression that reads it, or an item of it at any depth.
pub fn as_part_of_state(mut expr: &Expr) -> Option<(usize, Vec<Expr>)> {
    let mut indices = Vec::new();
    while let ExprKind::Index(list, index) = &expr.kind {
        indices.insert(0, (index.ty == Type::Int).then_some(&**index)?);
        expr = list;
    }
    if let ExprKind::State(place) = expr.kind { Some((place, indices.into_iter().cloned().collect())) } else { None }
}

fn is_plain(ty: &Type) -> bool {
    let is_scalar = matches!(ty, Type::Bool | Type::Int | Type::Enum(_) | Type::Float | Type::Exact | Type::String);
    is_scalar || ty.tuple_items().is_some_and(|parts| parts.iter().all(is_plain))
}

impl<'a> Rewriter<'a> {
    pub fn new(evaluator: Evaluator<'a>, boards: Rc<[Placed]>) -> Rewriter<'a> {
        let (program, model) = (evaluator.rules.program, evaluator.rules.model);
        let mut rewritten = model.clone();
        boards.iter().for_each(|board| rewritten.state[board.candidate.place].ty = board.ty.clone());
        Rewriter {
            evaluator,
            summaries: Summaries::new(program, model, &[]),
            shifts: Shifts::default(),
            kept: Kept::default(),
            boards,
            lines: Vec::new(),
            answers: FxHashMap::default(),
            may_be_stuck: false,
            program: program.clone(),
            model: rewritten,
            locals: Vec::new(),
            sites: Vec::new(),
            kept_fills: BTreeMap::new(),
            tables: FxHashMap::default(),
            instructions: 0,
            saved_steps: 0,
            obstacles: Vec::new(),
            has_single_cells: false,
            has_replaced_loop: false,
            wasted_work: 0,
            named: Vec::new(),
            copies: FxHashMap::default(),
            open: Vec::new(),
        }
    }

    pub fn allow_shifts(&mut self) {
        self.shifts.allow(if self.wasted_work < MAX_SHIFTS_WORK { MAX_SHIFTS_WORK } else { REDUCED_SHIFTS_WORK });
    }

    pub fn function(&mut self, mut function: Function) -> Function {
        let outer = (std::mem::replace(&mut self.locals, function.locals), std::mem::take(&mut self.sites));
        let outer_fills = std::mem::take(&mut self.kept_fills);
        self.rewrite(&mut function.body);
        let fills = std::mem::replace(&mut self.kept_fills, outer_fills);
        if !fills.is_empty() {
            function.body =
                Expr::block(fills.into_values().flat_map(KeptFill::declarations).chain([function.body]).collect());
        }
        function.locals = std::mem::replace(&mut self.locals, outer.0);
        self.sites = outer.1;
        function
    }

    /// The rewritten function, without those of its parameters that are fixed.
    fn copy_of(&mut self, id: FunctionId, fixed: Vec<Option<Fixed>>) -> FunctionId {
        if let Some(copy) = self.copies.get(&(id, fixed.clone())) {
            return *copy;
        }
        let mut function = self.evaluator.rules.program.function(id).clone();
        for (place, fixed) in fixed.iter().enumerate().filter_map(|(place, fixed)| Some((place, fixed.as_ref()?))) {
            substitute(&mut function.body, Local(place as u32), fixed);
            function.locals[place] = Type::Int;
        }
        let copy = FunctionId(self.program.functions.len() as u32);
        self.program.functions.push(None);
        self.copies.insert((id, fixed), copy);
        self.open.push(id);
        self.program.functions[copy.0 as usize] = Some(Arc::new(self.function(function)));
        self.open.pop();
        copy
    }

    fn board_at(&self, place: usize) -> Option<usize> {
        self.boards.iter().position(|board| board.candidate.place == place)
    }

    fn touches_board(&mut self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::State(place) => self.board_at(*place).is_some(),
            ExprKind::Assign(target, ..)
                if let Root::State(place) = target.root
                    && self.board_at(place).is_some() =>
            {
                true
            }
            ExprKind::Derived(place) => self.reads_board(self.evaluator.rules.model.derived[*place].function),
            ExprKind::Call(function, _) if self.reads_board(*function) => true,
            ExprKind::Within(model, _) => self.touches_board(model),
            _ => with_stack(|| expr.operands().into_iter().any(|operand| self.touches_board(operand))),
        }
    }

    /// Whether a function reads or writes any board.
    fn reads_board(&mut self, function: FunctionId) -> bool {
        let summary = self.summaries.of(function);
        self.boards
            .iter()
            .map(|board| board.candidate.place)
            .any(|place| summary.reads.has(place) || summary.writes.has(place))
    }

    /// The place in the state of the board that an expression reads whole.
    fn as_board(&self, expr: &Expr) -> Option<usize> {
        if let ExprKind::State(place) = expr.kind { self.board_at(place).map(|_| place) } else { None }
    }

    pub fn rewrite(&mut self, expr: &mut Expr) {
        if self.touches_board(expr) {
            with_stack(|| {
                let of_moves = self.loop_over_moves(expr).or_else(|| self.made_move(expr));
                let whole = of_moves.or_else(|| self.move_fold(expr)).or_else(|| self.by_shifts(expr));
                match whole.or_else(|| self.on_one_cell(expr)) {
                    Some(rewritten) => *expr = rewritten,
                    None => self.rewrite_parts(expr),
                }
            });
        }
    }

    fn by_shifts(&mut self, expr: &Expr) -> Option<Expr> {
        let passes = self.evaluator.rules.passes;
        (passes.is_on(Pass::Shifts) && is_plain(&expr.ty) && self.summaries.written_by(expr).is_empty())
            .then_some(())?;
        // A line's moves are better asked for alone, and only if the lines before it have none.
        if self.asks_for_moves(expr) {
            return self.certain_move(expr);
        }
        let is_rule = || {
            matches!(expr.kind, ExprKind::Call(..) | ExprKind::Derived(_) | ExprKind::Fold(_))
                && is_self_contained(expr)
        };
        let outcomes = match self.evaluator.explore(&mut |this| this.piece(expr)) {
            Ok(outcomes) => outcomes,
            Err(Halt::Stop(span, reason)) if span != Span::NOWHERE && is_rule() => {
                passes.stopped(Pass::Shifts, span, reason);
                return None;
            }
            Err(_) => return None,
        };
        self.on_words(expr, &outcomes, self.evaluator.steps)
    }

    /// The code for what an expression comes to, if that is quicker than the steps that it takes as written.
    pub fn on_words(&mut self, expr: &Expr, outcomes: &Outcomes<Symbol>, steps: usize) -> Option<Expr> {
        let (passes, before, work) = (self.evaluator.rules.passes, self.instructions, self.shifts.work);
        let code = self.outcomes(outcomes, &expr.ty, &mut |this, symbol, steps| {
            this.value(symbol, &expr.ty, steps).filter(|_| this.shifts.has_kept_within())
        });
        let instructions = self.instructions - before;
        let is_quick = instructions <= MAX_INSTRUCTIONS.min(steps / 2 + 12);
        let code = code.filter(|_| is_quick);
        self.wasted_work += if code.is_none() { self.shifts.work - work } else { 0 };
        let name = self.name_of(expr).filter(|_| steps >= STEPS_OF_LOOP && instructions > 0);
        match (&code, name) {
            (Some(_), Some(name)) if !self.named.contains(&name) => {
                self.named.push(name);
                let each = counted(instructions.div_ceil(outcomes.all().len()) as u64, "operation");
                passes.found(Pass::Shifts, format!("`{name}` is {each} on words"));
            }
            (None, _) if steps >= STEPS_OF_LOOP && expr.span != Span::NOWHERE => {
                passes.stopped(Pass::Shifts, expr.span, "its terms are too unlike one another");
            }
            _ => {}
        }
        self.has_replaced_loop |= code.is_some() && steps >= STEPS_OF_LOOP;
        self.saved_steps += if code.is_some() { steps } else { 0 };
        code
    }

    /// The name of the clause or the helper that an expression calls.
    fn name_of(&self, expr: &Expr) -> Option<&'a str> {
        let rules = self.evaluator.rules;
        match &expr.kind {
            ExprKind::Call(function, _) => Some(&rules.program.function(*function).name),
            ExprKind::Derived(place) => Some(&rules.program.function(rules.model.derived[*place].function).name),
            _ => None,
        }
    }

    /// The board and the indices of an expression that reads one cell.
    fn as_cell(&mut self, expr: &Expr) -> Option<(usize, Vec<Expr>)> {
        let (place, indices) = as_part_of_state(expr)?;
        let board = self.board_at(place)?;
        self.indices_of(board, indices).map(|indices| (board, indices))
    }

    /// The indices rewritten, if they lead to one cell of a list.
    fn indices_of(&mut self, board: usize, mut indices: Vec<Expr>) -> Option<Vec<Expr>> {
        let candidate = &self.boards[board].candidate;
        let is_readable = !candidate.is_of_sets() && !matches!(candidate.board.row, Row::Map(_));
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
    fn is_listing_in_stages(&self) -> bool {
        self.evaluator.rules.model.moves.iter().zip(&self.lines).any(|(line, known)| {
            known.stages.is_some_and(|stages| stages.has_too_many_moves)
                && line.ranges.iter().chain(&line.guard).any(|function| self.open.contains(function))
        })
    }

    fn on_one_cell(&mut self, expr: &Expr) -> Option<Expr> {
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

    fn rewrite_parts(&mut self, expr: &mut Expr) {
        let rules = self.evaluator.rules;
        match &mut expr.kind {
            &mut ExprKind::State(place) => {
                let is_key = rules.model.clause(RuleName::Key).is_some_and(|key| self.open.contains(&key.function));
                let (boards, may_unpack) = (self.boards.clone(), is_key || self.is_listing_in_stages());
                match self
                    .board_at(place)
                    .map(|board| &boards[board])
                    .filter(|it| may_unpack && it.candidate.has_single_cells())
                {
                    Some(board) => *expr = self.unpack(board, &board.candidate.board.lengths, Expr::int(0), &expr.ty),
                    None => self.obstacles.push((place, expr.span)),
                }
            }
            ExprKind::Assign(target, ..)
                if let Root::State(place) = target.root
                    && self.board_at(place).is_some() =>
            {
                self.obstacles.push((place, expr.span));
            }
            &mut ExprKind::Derived(place) => {
                self.model.derived[place].function = self.copy_of(rules.model.derived[place].function, Vec::new());
            }
            ExprKind::Call(function, _)
                if rules.program.function(*function).memo.is_some() && self.reads_board(*function) =>
            {
                self.obstacles.extend(self.boards.iter().map(|board| (board.candidate.place, expr.span)));
            }
            ExprKind::Call(function, arguments)
                if self.reads_board(*function)
                    || arguments.iter().any(|it| self.as_board(it).is_some())
                        && rules.program.function(*function).memo.is_none() =>
            {
                let (written, summary) = (rules.program.function(*function), self.summaries.of(*function));
                let assigned = assigned_locals(&written.body);
                let is_steady =
                    summary.writes.is_empty() && arguments.iter().all(|it| self.summaries.written_by(it).is_empty());
                let mut fixed = Vec::new();
                for (argument, local) in arguments.iter_mut().zip((0..).map(Local)) {
                    let one = match argument.kind {
                        _ if assigned.contains(&local) || self.copies.len() > MAX_COPIES => None,
                        ExprKind::State(place) if is_steady && self.board_at(place).is_some() => {
                            Some(Fixed::Board(place))
                        }
                        _ if summary.is_recursive => None,
                        _ => self.constant(argument).map(Fixed::Constant),
                    };
                    if one.is_some() {
                        *argument = Expr::int(0)
                    } else {
                        self.rewrite(argument)
                    }
                    fixed.push(one);
                }
                *function = self.copy_of(*function, fixed);
            }
            ExprKind::Block(steps) => {
                for place in 0..steps.len() {
                    let (step, rest) = steps[place..].split_first_mut().expect("the place is in range");
                    if let ExprKind::Bind(Pattern::Local(local), value) = &step.kind
                        && let Some(value) = self.constant(value)
                        && !rest.iter().any(|later| assigned_locals(later).contains(local))
                    {
                        rest.iter_mut().for_each(|later| substitute(later, *local, &Fixed::Constant(value.clone())));
                    }
                    self.rewrite(step);
                }
            }
            // An arm that the model's arguments rule out must not keep a board from being planes.
            ExprKind::If(arms, otherwise) => {
                for (mut condition, mut arm) in std::mem::take(arms) {
                    match self.constant(&condition).map(|truth| truth.as_bool()) {
                        Some(false) => {}
                        Some(true) => {
                            **otherwise = arm;
                            break;
                        }
                        None => {
                            self.rewrite(&mut condition);
                            self.rewrite(&mut arm);
                            arms.push((condition, arm));
                        }
                    }
                }
                self.rewrite(otherwise);
                if arms.is_empty() {
                    arms.push((Expr::bool(false), give_up()));
                }
            }
            // Its second operand speaks of another model.
            ExprKind::Within(model, _) => self.rewrite(model),
            _ => expr.for_each_operand_mut(|operand| self.rewrite(operand)),
        }
    }

    /// The value of an expression, if it is the same in every state and cannot fail.
    fn constant(&mut self, expr: &Expr) -> Option<Value> {
        (!self.asks_for_moves(expr)).then_some(())?;
        (expr.ty != Type::Never && is_self_contained(expr) && self.summaries.written_by(expr).is_empty())
            .then_some(())?;
        match self.evaluator.explore(&mut |this| this.piece(expr)).ok()? {
            Outcomes::One(Outcome { result, failure: Bit::FALSE, checks }) if checks.is_empty() => {
                result?.as_known().cloned()
            }
            _ => None,
        }
    }
}
