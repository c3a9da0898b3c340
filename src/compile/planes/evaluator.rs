//! Runs rules on boards whose cells are unknown.
//!
//! Loops run in full, so indices and the tests for edges are constants. Both ways of an `if` on cells are taken and then
//! merged. A jump is noted with its condition and merged where it lands, the earliest taking precedence, so
//!
//! ```text
//! for i in 0..1 { if cell[i] == X { return true } }
//! false
//! ```
//!
//! gives `cell[0] == X or cell[1] == X`, as `any` would. A way that fails ends, and adds its condition to the failures.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Remembered;
use super::fills::Fill;
use super::formula::{Bit, Formulas};
use super::operations::Operator;
use super::queue::Taking;
use super::scalars::{Definition, Scalar, ScalarEntry};
use super::sums::Sum;
use super::symbol::Symbol;
use crate::analysis::assigned_locals;
use crate::base::{Span, with_stack};
use crate::compile::encoding::Universe;
use crate::compile::specialise::Rules;
use crate::language::ir::{Expr, ExprKind, FunctionId, Intrinsic, Local, Pattern};
use crate::language::value::{Type, Value};

/// The work that one piece of the rules may take. A unit is about one expression.
const MAX_WORK_PER_PIECE: usize = 4_000_000;
const WORK_BETWEEN_POLLS: usize = 1 << 14;
pub const TOO_MUCH_WORK: &str = "it is too large";

/// Why evaluation gave no value.
#[derive(Clone, Debug)]
pub enum Halt {
    /// This way has jumped or failed.
    Gone,
    /// It must start again for each of these values of a scalar.
    Split(Scalar, Vec<Value>),
    /// The expression here is beyond this evaluator, for this reason.
    Stop(Span, &'static str),
}

impl Halt {
    pub fn stop(reason: &'static str) -> Halt {
        Halt::Stop(Span::NOWHERE, reason)
    }
}

pub type Evaluated<T = Symbol> = Result<T, Halt>;

pub fn stop<T>(reason: &'static str) -> Evaluated<T> {
    Err(Halt::stop(reason))
}

/// All that can be assigned to.
#[derive(Clone, Default)]
pub struct Store {
    pub state: Rc<Vec<Symbol>>,
    pub locals: Rc<Vec<(Local, Symbol)>>,
}

/// The function being run.
#[derive(Default)]
pub struct Frame {
    pub assigned: Rc<FxHashSet<Local>>,
    /// The first value of each local that has been bound.
    pub bound: FxHashMap<Local, Symbol>,
    /// Of the locals that are assigned to.
    pub types: FxHashMap<Local, Type>,
    /// The locals of which the open loops have set a part aside.
    pub partial_totals: Vec<Local>,
    /// The scopes that `return`, and `break` and `continue`, leave.
    pub exit: Option<usize>,
    pub round: Option<(usize, usize)>,
}

/// Code that may be left by a jump.
pub struct Scope {
    /// How many conditions were around it.
    pub conditions: usize,
    pub exits: Vec<(Bit, Symbol, Store)>,
}

pub struct Evaluator<'a> {
    pub rules: Rules<'a>,
    pub formulas: Formulas,
    /// The state in which every piece begins.
    pub start: Rc<Vec<Symbol>>,
    /// For each state variable that is not a board, its values if they are few.
    pub few_values: Vec<Option<Vec<Value>>>,
    pub store: Store,
    pub frame: Frame,
    /// The conditions of the `if`s that are open.
    pub conditions: Vec<Bit>,
    pub scopes: Vec<Scope>,
    /// The first of the conditions and of the scopes that belong to the function being run.
    pub base: (usize, usize),
    pub failures: Vec<Bit>,
    /// The constants that have been put in a part of a state variable, if only for a while.
    pub written: FxHashSet<(usize, Value)>,

    pub scalars: Vec<ScalarEntry>,
    pub scalar_places: FxHashMap<(Definition, Type), Scalar>,
    pub assumptions: Vec<(Scalar, Value)>,
    /// The scalars that this run has met.
    pub consulted: Vec<Scalar>,

    pub fills: Vec<Rc<Fill>>,
    /// How many of them came before this piece.
    pub earlier_fills: usize,
    /// Whether no fill may begin here: inside another, or where there would be one for each move.
    pub is_in_fill: bool,
    pub is_move_unknown: bool,
    /// Whether a write into a state variable that is not a board is passed over, with any failure of its own.
    pub forgets_lists: bool,
    pub taking: Option<Taking>,
    /// The shapes of the boards, which the sets in a fill are likely to have too.
    pub boxes: Vec<Universe>,

    pub remembered: Remembered,
    pub open_calls: Vec<(FunctionId, usize)>,
    pub enumerated_sums: FxHashMap<Rc<Sum>, Symbol>,
    /// How many expressions the rules as written would evaluate for what has been run.
    pub steps: usize,
    /// Where work ends, for all pieces and for this one.
    budget: usize,
    piece_budget: usize,
    polled_work: usize,
    next_poll: usize,
}

impl<'a> Evaluator<'a> {
    /// Every state variable is a scalar, until `start` says otherwise.
    pub fn new(rules: Rules<'a>, budget: usize) -> Evaluator<'a> {
        let mut evaluator = Evaluator {
            rules,
            formulas: Formulas::default(),
            start: Rc::default(),
            few_values: vec![None; rules.model.state.len()],
            store: Store::default(),
            frame: Frame::default(),
            conditions: Vec::new(),
            scopes: Vec::new(),
            base: (0, 0),
            failures: Vec::new(),
            written: FxHashSet::default(),
            scalars: Vec::new(),
            scalar_places: FxHashMap::default(),
            assumptions: Vec::new(),
            consulted: Vec::new(),
            fills: Vec::new(),
            earlier_fills: 0,
            is_in_fill: false,
            is_move_unknown: false,
            forgets_lists: false,
            taking: None,
            boxes: Vec::new(),
            remembered: Remembered::default(),
            open_calls: Vec::new(),
            enumerated_sums: FxHashMap::default(),
            steps: 0,
            budget,
            piece_budget: budget,
            polled_work: 0,
            next_poll: 0,
        };
        let variables = rules.model.state.iter().enumerate();
        let scalars = variables.map(|(place, variable)| evaluator.intern(Definition::State(place), &variable.ty));
        evaluator.start = Rc::new(scalars.map(Symbol::Scalar).collect());
        evaluator
    }

    pub fn begin_piece(&mut self) {
        self.piece_budget = self.budget.min(self.formulas.work + MAX_WORK_PER_PIECE);
        (self.steps, self.earlier_fills) = (0, self.fills.len());
    }

    pub fn begin_run(&mut self) {
        self.store = Store { state: self.start.clone(), locals: Rc::default() };
        self.frame = Frame::default();
        (self.base, self.is_in_fill) = ((0, 0), false);
        self.conditions.clear();
        self.scopes.clear();
        self.failures.clear();
        self.consulted.clear();
        self.open_calls.clear();
    }

    pub fn charge(&mut self, work: usize) -> Evaluated<()> {
        self.formulas.work += work;
        if self.formulas.work > self.next_poll {
            self.rules.passes.spend(self.formulas.work - self.polled_work);
            (self.polled_work, self.next_poll) = (self.formulas.work, self.formulas.work + WORK_BETWEEN_POLLS);
            if self.rules.limits.check().is_err() || self.rules.passes.are_too_costly() {
                (self.budget, self.piece_budget) = (0, 0);
            }
        }
        if self.formulas.work > self.piece_budget { stop(TOO_MUCH_WORK) } else { Ok(()) }
    }

    /// The value of an expression that stands in code which is not run here, and whose locals are scalars. It must
    /// change nothing.
    pub fn piece(&mut self, expr: &Expr) -> Evaluated {
        self.frame.assigned = Rc::new(assigned_locals(expr));
        let value = self.evaluate(expr)?;
        let is_unchanged = self.store.state.iter().zip(self.start.iter()).all(|(now, before)| now.is_same(before));
        if is_unchanged { Ok(value) } else { stop("it changes the state") }
    }

    pub fn evaluate(&mut self, expr: &Expr) -> Evaluated {
        self.steps += 1;
        let outcome = match &expr.kind {
            ExprKind::Constant(value) => return Ok(Symbol::Known(value.clone())),
            ExprKind::Local(local) => self.read(*local, &expr.ty),
            _ => self.charge(2).and_then(|()| with_stack(|| self.evaluate_kind(expr))),
        };
        match outcome {
            Err(Halt::Stop(Span::NOWHERE, reason)) => Err(Halt::Stop(expr.span, reason)),
            other => other,
        }
    }

    pub fn evaluate_all(&mut self, operands: &[Expr]) -> Evaluated<Vec<Symbol>> {
        operands.iter().map(|operand| self.evaluate(operand)).collect()
    }

    pub fn condition(&mut self, expr: &Expr) -> Evaluated<Bit> {
        let truth = self.evaluate(expr)?;
        let bit = self.decide(&truth).and_then(|bit| self.apart_from_guard(bit, expr));
        bit.map_err(|halt| if let Halt::Stop(_, why) = halt { Halt::Stop(expr.span, why) } else { halt })
    }

    fn evaluate_kind(&mut self, expr: &Expr) -> Evaluated {
        let operator = match &expr.kind {
            ExprKind::Global(global) => {
                return global
                    .value
                    .get()
                    .cloned()
                    .map_or_else(|| stop("it has no value yet"), |it| Ok(Symbol::Known(it)));
            }
            ExprKind::Parameter(place) if let Some(model) = self.rules.instance => {
                return Ok(Symbol::Known(model.arguments.values[*place].clone()));
            }
            ExprKind::State(place) => return Ok(self.read_state(*place)),
            ExprKind::Derived(place) => return self.derived(*place, expr),
            ExprKind::And(operands) => return self.junction(operands, false),
            ExprKind::Or(operands) => return self.junction(operands, true),
            ExprKind::If(arms, otherwise) => return self.arms(arms, otherwise, expr.ty == Type::Unit),
            ExprKind::Block(steps) => return steps.iter().try_fold(Symbol::UNIT, |_, step| self.evaluate(step)),
            ExprKind::Bind(pattern, value) => {
                let symbol = self.evaluate(value)?;
                return self.bind(pattern, symbol, &value.ty).map(|()| Symbol::UNIT);
            }
            ExprKind::Assign(place, op, value) => return self.assign(place, *op, value),
            ExprKind::Tuple(parts) => {
                let parts = self.evaluate_all(parts)?;
                return Ok(self.tuple(parts, &expr.ty));
            }
            ExprKind::List(items) => return self.evaluate_all(items).map(Symbol::list),
            ExprKind::Set(items) => {
                let items = self.evaluate_all(items)?.into_iter().map(|item| (Bit::TRUE, item)).collect();
                return self.distinct(items).map(Symbol::set);
            }
            ExprKind::Map(pairs) => {
                let pairs = self.evaluate_all(pairs)?;
                return self.map(&pairs, &expr.ty);
            }
            ExprKind::Fold(fold) => return self.fold(fold, &expr.ty),
            ExprKind::For(pattern, source, body) => return self.for_loop(pattern, source, body),
            ExprKind::While(condition, body) => return self.while_loop(condition, body),
            ExprKind::Break => return self.leave(self.frame.round.map(|scopes| scopes.0), Symbol::UNIT),
            ExprKind::Continue => return self.leave(self.frame.round.map(|scopes| scopes.1), Symbol::UNIT),
            ExprKind::Return(value) => {
                let value = self.evaluate(value)?;
                return self.leave(self.frame.exit, value);
            }
            ExprKind::Fail(..) => return Err(self.unreachable()),
            ExprKind::Call(function, arguments) => {
                let arguments = self.evaluate_all(arguments)?;
                return self.call(*function, arguments);
            }
            // This is how `legal:` is asked about a move. Anything more would be a search.
            ExprKind::Tentative(body) if matches!(body.kind, ExprKind::Call(..)) => {
                let state = self.store.state.clone();
                let was_in_fill = std::mem::replace(&mut self.is_in_fill, true);
                let value = self.evaluate(body);
                (self.store.state, self.is_in_fill) = (state, was_in_fill);
                return value;
            }
            ExprKind::Intrinsic(Intrinsic::Moves | Intrinsic::After, _) => return stop("it needs another model"),
            _ if let Some(operator) = Operator::of(expr) => operator,
            _ => return stop("this kind of expression is not known on boards"),
        };
        if let ExprKind::Binary(_, left, right) | ExprKind::Index(left, right) = &expr.kind {
            let operands = vec![self.evaluate(left)?, self.evaluate(right)?];
            return self.operate(operator, operands, &[&left.ty, &right.ty], &expr.ty);
        }
        let operands = expr.operands();
        let symbols = operands.iter().map(|operand| self.evaluate(operand)).collect::<Evaluated<_>>()?;
        self.operate(operator, symbols, &operands.iter().map(|operand| &operand.ty).collect::<Vec<_>>(), &expr.ty)
    }

    pub fn read_state(&mut self, place: usize) -> Symbol {
        match &self.store.state[place] {
            &Symbol::Scalar(scalar) => self.consult(scalar),
            other => other.clone(),
        }
    }

    fn read(&mut self, local: Local, ty: &Type) -> Evaluated {
        match self.frame.bound.get(&local) {
            Some(value) if !self.frame.assigned.contains(&local) => Ok(value.clone()),
            Some(_) => match self.store.locals.iter().find(|held| held.0 == local) {
                Some(held) => Ok(held.1.clone()),
                None => stop("it may have no value"),
            },
            None if self.open_calls.is_empty() => {
                let scalar = self.intern(Definition::Local(local), ty);
                Ok(self.consult(scalar))
            }
            None => stop("it may have no value"),
        }
    }

    pub fn bind(&mut self, pattern: &Pattern, value: Symbol, ty: &Type) -> Evaluated<()> {
        match pattern {
            Pattern::Ignore => {}
            Pattern::Local(local) => {
                if self.frame.assigned.contains(local) {
                    self.frame.types.insert(*local, ty.clone());
                    let locals = Rc::make_mut(&mut self.store.locals);
                    match locals.iter_mut().find(|held| held.0 == *local) {
                        Some(held) => held.1 = value.clone(),
                        None => locals.push((*local, value.clone())),
                    }
                }
                self.frame.bound.insert(*local, value);
            }
            Pattern::Tuple(parts) => {
                for (place, (part, part_type)) in parts.iter().zip(ty.tuple_items().unwrap_or_default()).enumerate() {
                    let item = self.operate(Operator::Item(place), vec![value.clone()], &[ty], part_type)?;
                    self.bind(part, item, part_type)?;
                }
            }
        }
        Ok(())
    }

    fn junction(&mut self, mut operands: &[Expr], decisive: bool) -> Evaluated {
        while let [first, rest @ ..] = operands {
            let decides = self.condition(first)?.negated_if(!decisive);
            let settled = Symbol::truth(Bit::of(decisive));
            match decides {
                Bit::TRUE => return Ok(settled),
                Bit::FALSE => operands = rest,
                _ => return self.branch(decides, |_| Ok(settled), |this| with_stack(|| this.junction(rest, decisive))),
            }
        }
        Ok(Symbol::truth(Bit::of(!decisive)))
    }

    fn arms(&mut self, arms: &[(Expr, Expr)], otherwise: &Expr, is_statement: bool) -> Evaluated {
        let run =
            |this: &mut Self, arm| this.evaluate(arm).map(|value| if is_statement { Symbol::UNIT } else { value });
        let [(condition, then), rest @ ..] = arms else { return run(self, otherwise) };
        let condition = self.condition(condition)?;
        self.branch(condition, |this| run(this, then), |this| with_stack(|| this.arms(rest, otherwise, is_statement)))
    }
}
