//! Rewrites rules for a state whose boards are words.
//!
//! It works from the outside in. An expression that can be evaluated on unknown cells, such as all of `terminal`, is
//! replaced by shifts. Otherwise its parts are tried, down to the reading of single cells. A use of a whole board that is
//! left after that is an *obstacle*, and the board stays as it was written.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::emit::give_up;
use super::evaluator::Evaluator;
use super::flooding::KeptFill;
use super::formula::Bit;
use super::kept::Kept;
use super::loops::{Line, Site};
use super::move_folds::Answer;
use super::placed::Placed;
use super::scalars::{Outcome, Outcomes};
use super::shifts::Shifts;
use crate::analysis::{Summaries, assigned_locals, is_self_contained};
use crate::base::{Span, with_stack};
use crate::language::ir::{Expr, ExprKind, Function, FunctionId, Local, Model, Pattern, Program, Root, RuleName};
use crate::language::value::{Type, Value};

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
    pub wasted_work: usize,
    /// The clauses and helpers that `--stats` has a line for.
    pub named: Vec<&'a str>,
    copies: FxHashMap<(FunctionId, Vec<Option<Fixed>>), FunctionId>,
    /// The functions being rewritten, as they were written.
    pub open: Vec<FunctionId>,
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

    pub fn board_at(&self, place: usize) -> Option<usize> {
        self.boards.iter().position(|board| board.candidate.place == place)
    }

    pub fn touches_board(&mut self, expr: &Expr) -> bool {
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
