//! Running a rule on a state of unknowns, which gives its value as terms and formulas.
//!
//! `analysis::Executor` follows one path, and a sum of ten `abs` has a thousand. So here both arms of a choice are run,
//! and what they leave is merged. Beside the value comes the condition under which the rule raises an error. Wherever
//! that holds the value means nothing, so a path need not be cut off at an operation that may fail.

mod cases;
mod collections;
mod loops;
mod maps;
mod numbers;
mod symbol;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use symbol::{Fraction, Progression, Shape, Symbol};

use super::{Obstacle, Partial};
use crate::analysis::{Effect, Reach, Sought, is_operation, jumps};
use crate::base::{Fallible, Limits, Span, with_stack};
use crate::engine::puzzles::linear::{Arithmetic, Budget, Formula};
use crate::language::interpreter::Interpreter;
use crate::language::ir::{BinaryOp, Expr, ExprKind, FunctionId, Pattern, Place, Program, Root, Step};
use crate::language::value::{ModelValue, Value};

const MAX_CALL_DEPTH: usize = 64;
/// The most rounds of loops and calls that read only known values, in all.
const MAX_KNOWN_ROUNDS: u64 = 4_000_000;
/// What one expression costs, in the steps of a budget.
const STEPS_PER_EXPRESSION: usize = 12;

/// The rules of one model with its arguments.
pub struct Rules<'a> {
    pub program: &'a Program,
    pub limits: &'a Limits,
    pub model: ModelValue,
    pub interpreter: Interpreter<'a>,
    state_reads: Reach<'a>,
}

impl<'a> Rules<'a> {
    pub fn new(program: &'a Program, limits: &'a Limits, model: ModelValue) -> Rules<'a> {
        let state_reads = Reach::new(program, program.model(model.ty.id), Sought::State);
        let interpreter = Interpreter::new(program, limits).with_rounds(MAX_KNOWN_ROUNDS);
        Rules { program, limits, model, interpreter, state_reads }
    }
}

pub type Variables = Rc<Vec<Symbol>>;

/// Why an expression gave no value.
pub enum Halt {
    /// Every path through it fails or jumps.
    Left,
    Obstacle(Obstacle),
}

impl<T: Into<Obstacle>> From<T> for Halt {
    fn from(obstacle: T) -> Halt {
        Halt::Obstacle(obstacle.into())
    }
}

pub type Flow<T = Symbol> = Result<T, Halt>;

fn not_linear(span: Span) -> Halt {
    Obstacle::Unsupported(span, "is not linear").into()
}

#[derive(Clone)]
struct Path {
    /// When it is taken, once the function has been entered.
    live: Formula,
    locals: Variables,
    state: Variables,
}

#[derive(Clone, Copy, PartialEq)]
enum Jump {
    Break,
    Continue,
    Return,
}

pub struct Translator<'t, 'a> {
    rules: &'t mut Rules<'a>,
    arithmetic: &'t mut Arithmetic,
    budget: &'t mut Budget<'a>,
    path: Path,
    /// The paths that have jumped and not yet landed, each with its value.
    jumps: Vec<(Jump, Path, Symbol)>,
    /// When the function has failed so far.
    fails: Formula,
    /// The other model, inside `m.x`. Its state is known.
    other: Option<ModelValue>,
    /// The latest value of each `let`, with the state that it was read in.
    lets: FxHashMap<usize, (Variables, Partial<Option<Symbol>>)>,
    depth: usize,
}

impl<'t, 'a> Translator<'t, 'a> {
    pub fn new(
        rules: &'t mut Rules<'a>,
        arithmetic: &'t mut Arithmetic,
        budget: &'t mut Budget<'a>,
        state: Variables,
    ) -> Self {
        let path = Path { live: Formula::TRUE, locals: Rc::default(), state };
        Translator {
            rules,
            arithmetic,
            budget,
            path,
            jumps: Vec::new(),
            fails: Formula::FALSE,
            other: None,
            lets: FxHashMap::default(),
            depth: 0,
        }
    }

    pub fn state(&self) -> &[Symbol] {
        &self.path.state
    }

    /// Does some work apart from the conditions and the errors so far, so that its terms are the same wherever it is
    /// done. It has no value if it always fails.
    pub fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> Flow<T>) -> Result<Partial<Option<T>>, Obstacle> {
        let live = std::mem::replace(&mut self.path.live, Formula::TRUE);
        let earlier = std::mem::replace(&mut self.fails, Formula::FALSE);
        let result = work(self);
        self.path.live = live;
        let fails = std::mem::replace(&mut self.fails, earlier);
        match result {
            Ok(value) => Ok(Partial { value: Some(value), fails }),
            Err(Halt::Left) => Ok(Partial { value: None, fails: Formula::TRUE }),
            Err(Halt::Obstacle(obstacle)) => Err(obstacle),
        }
    }

    fn rejoin(&mut self, done: Partial<Option<Symbol>>) -> Flow {
        self.fail_if(done.fails)?;
        done.value.ok_or(Halt::Left)
    }

    fn fail_if(&mut self, condition: Formula) -> Flow<()> {
        let here = self.arithmetic.and(self.path.live, condition);
        self.fails = self.arithmetic.or(self.fails, here);
        if condition == Formula::TRUE { Err(Halt::Left) } else { Ok(()) }
    }

    fn fail(&mut self) -> Flow {
        self.fail_if(Formula::TRUE).map(|()| Symbol::UNIT)
    }

    /// Takes what was worked out from known values. Its error is one of this path only, which play may never take. So
    /// a recursion or a loop that does not end there stops only the translation.
    fn known(&mut self, result: Fallible<Value>) -> Flow {
        match result {
            Ok(value) => Ok(Symbol::Known(value)),
            Err(fault) if fault.is_stop() => {
                let too_much = |span| Obstacle::Unsupported(span, "may take too much time or memory");
                Err(match self.rules.limits.check() {
                    Ok(()) => fault.span.map_or(Obstacle::TooLarge, too_much).into(),
                    Err(_) => fault.into(),
                })
            }
            Err(_) => self.fail(),
        }
    }

    fn interpret(&mut self, expr: &Expr, mut locals: Vec<Value>) -> Flow {
        let Rules { interpreter, model, .. } = self.rules;
        let result = interpreter.evaluate(expr, &mut locals, Some(self.other.as_ref().unwrap_or(model)));
        self.known(result)
    }

    fn eval(&mut self, expr: &Expr) -> Flow {
        self.budget.spend(STEPS_PER_EXPRESSION)?;
        with_stack(|| match &expr.kind {
            ExprKind::Constant(value) => Ok(Symbol::Known(value.clone())),
            ExprKind::Local(local) => Ok(self.path.locals[local.0 as usize].clone()),
            ExprKind::State(place) if self.other.is_none() => Ok(self.path.state[*place].clone()),
            ExprKind::Derived(place) if self.other.is_none() && self.rules.state_reads.is_at(expr) => {
                self.read_let(*place, expr.span)
            }
            ExprKind::And(operands) => self.junction(operands, false).map(Symbol::bool),
            ExprKind::Or(operands) => self.junction(operands, true).map(Symbol::bool),
            ExprKind::If(arms, otherwise) => self.arms(arms, otherwise),
            ExprKind::Block(steps) => steps.iter().try_fold(Symbol::UNIT, |_, step| self.eval(step)),
            ExprKind::Bind(pattern, value) => self.eval(value).and_then(|value| self.bind(pattern, value, expr.span)),
            ExprKind::Assign(place, op, value) => self.assign(place, *op, value, expr.span),
            ExprKind::For(pattern, source, body) => self.run_for(pattern, source, body),
            ExprKind::While(condition, body) if !jumps(condition) => self.run_while(condition, body),
            ExprKind::Fold(fold) => match self.known_locals(expr) {
                Some(locals) => self.interpret(expr, locals),
                None => self.fold(fold, expr),
            },
            ExprKind::Break => self.jump(Jump::Break, Symbol::UNIT),
            ExprKind::Continue => self.jump(Jump::Continue, Symbol::UNIT),
            ExprKind::Return(value) => self.eval(value).and_then(|value| self.jump(Jump::Return, value)),
            ExprKind::Fail(..) => self.fail(),
            ExprKind::Call(function, arguments) => {
                let arguments = self.eval_all(arguments)?;
                self.call(*function, arguments, expr.span)
            }
            ExprKind::Within(model, inner) => {
                let Symbol::Known(Value::Model(model)) = self.eval(model)? else { return Err(not_linear(expr.span)) };
                let outer = self.other.replace((*model).clone());
                let result = self.eval(inner);
                self.other = outer;
                result
            }
            ExprKind::Binary(op, left, right) => {
                // A set is written out mostly to look in it, for which a list does as well.
                let operands = match (self.eval(left)?, op, &right.kind) {
                    (left, BinaryOp::In, ExprKind::Set(items)) => {
                        [left, Symbol::parts(Shape::List, self.eval_all(items)?)]
                    }
                    (left, ..) => [left, self.eval(right)?],
                };
                self.binary(*op, operands.into(), expr.span)
            }
            _ if is_operation(expr) => {
                let operands = self.eval_all(expr.operands())?;
                self.operation(expr, operands)
            }
            _ => Err(not_linear(expr.span)),
        })
    }

    fn eval_all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Flow<Vec<Symbol>> {
        exprs.into_iter().map(|expr| self.eval(expr)).collect()
    }

    /// The locals, if the expression changes nothing and all that it reads is known.
    fn known_locals(&mut self, expr: &Expr) -> Option<Vec<Value>> {
        let is_open = expr.contains(&mut |inner| match Effect::of(inner) {
            Effect::ReadsLocal(local) => self.path.locals[local.0 as usize].as_known().is_none(),
            Effect::Assigns(_) | Effect::LeavesLoop | Effect::LeavesFunction => true,
            _ => self.other.is_none() && self.rules.state_reads.is_at(inner),
        });
        (!is_open).then(|| self.path.locals.iter().map(|local| local.as_known().cloned().unwrap_or_default()).collect())
    }

    fn test(&mut self, condition: &Expr) -> Flow<Formula> {
        self.eval(condition)?.as_formula().ok_or_else(|| not_linear(condition.span))
    }

    /// Each operand is run only where none before it was `decisive`.
    fn junction(&mut self, operands: &[Expr], decisive: bool) -> Flow<Formula> {
        let mut is_open = Formula::TRUE;
        for operand in operands {
            let mut truth = Formula::from(decisive);
            self.when(is_open, |this| this.test(operand).map(|found| truth = found))?;
            is_open = self.arithmetic.and(is_open, if decisive { !truth } else { truth });
        }
        Ok(if decisive { !is_open } else { is_open })
    }

    fn arms(&mut self, arms: &[(Expr, Expr)], otherwise: &Expr) -> Flow {
        let [(condition, then), rest @ ..] = arms else { return self.eval(otherwise) };
        let condition = self.test(condition)?;
        self.branch(condition, |this, holds| if holds { this.eval(then) } else { this.arms(rest, otherwise) })
    }

    fn jump(&mut self, jump: Jump, value: Symbol) -> Flow {
        self.jumps.push((jump, self.path.clone(), value));
        Err(Halt::Left)
    }

    pub fn call(&mut self, id: FunctionId, arguments: Vec<Symbol>, span: Span) -> Flow {
        let Rules { program, interpreter, model, state_reads, .. } = self.rules;
        let function = program.function(id);
        let mut writes_state = |inner: &Expr| matches!(Effect::of(inner), Effect::Assigns(Root::State(_)));
        if let Some(values) = Symbol::all_known(&arguments)
            && (self.other.is_some() || !state_reads.is_in_function(id) && !function.body.contains(&mut writes_state))
        {
            let result = interpreter.call(id, values, Some(self.other.as_ref().unwrap_or(model)));
            return self.known(result);
        }
        if self.depth == MAX_CALL_DEPTH {
            return Err(Obstacle::Unsupported(span, "may recur without end").into());
        }
        let mut locals = arguments;
        locals.resize(function.locals.len(), Symbol::UNIT);
        let caller = std::mem::replace(&mut self.path.locals, Rc::new(locals));
        self.depth += 1;
        let done = self.apart(|this| this.landing(Jump::Return, |this| this.eval(&function.body)));
        self.depth -= 1;
        self.path.locals = caller;
        self.rejoin(done?)
    }

    fn read_let(&mut self, place: usize, span: Span) -> Flow {
        let state = self.path.state.clone();
        if let Some((_, known)) = self.lets.get(&place).filter(|(known, _)| Rc::ptr_eq(known, &state)) {
            return self.rejoin(known.clone());
        }
        let function = self.rules.program.model(self.rules.model.ty.id).derived[place].function;
        let done = self.apart(|this| this.call(function, Vec::new(), span))?;
        self.lets.insert(place, (state, done.clone()));
        self.rejoin(done)
    }

    fn variable(&mut self, root: Root) -> &mut Symbol {
        match root {
            Root::Local(local) => &mut Rc::make_mut(&mut self.path.locals)[local.0 as usize],
            Root::State(place) => &mut Rc::make_mut(&mut self.path.state)[place],
        }
    }

    fn bind(&mut self, pattern: &Pattern, value: Symbol, span: Span) -> Flow {
        match pattern {
            Pattern::Ignore => {}
            Pattern::Local(local) => *self.variable(Root::Local(*local)) = value,
            Pattern::Tuple(patterns) => {
                let (_, parts) = value.as_parts().ok_or_else(|| not_linear(span))?;
                for (pattern, part) in patterns.iter().zip(parts.iter()) {
                    self.bind(pattern, part.clone(), span)?;
                }
            }
        }
        Ok(Symbol::UNIT)
    }

    fn assign(&mut self, place: &Place, op: Option<BinaryOp>, value: &Expr, span: Span) -> Flow {
        let index = |step: &Step| match step {
            Step::Item(item) => Ok(Symbol::Known(Value::count(*item))),
            Step::Index(index) => self.eval(index),
        };
        let indices = place.path.iter().map(index).collect::<Flow<Vec<_>>>()?;
        let value = self.eval(value)?;
        let old = self.variable(place.root).clone();
        *self.variable(place.root) = self.store(old, &indices, op, &value, span)?;
        Ok(Symbol::UNIT)
    }
}
