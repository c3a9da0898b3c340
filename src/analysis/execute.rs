//! The control flow of symbolic execution: running rules on values of which some are unknown.
//!
//! An [`Executor`] brings its own values and operators, and says how much work and depth it allows and what a failing
//! rule means. Statements, loops and calls are run here, and a call on known values is left to the interpreter.

use std::sync::Arc;

use crate::base::{Fallible, Fault, Limits, Span, with_stack};
use crate::language::interpreter::Interpreter;
use crate::language::ir::{BinaryOp, Clause, Expr, ExprKind, FunctionId, Local, Pattern, Program, Root};
use crate::language::value::{ModelValue, Type, Value};

/// A value that may depend on the unknowns.
pub trait Symbolic: Clone {
    /// Why a run on these values ends without one.
    type Halt: From<Fault>;

    fn known(value: Value) -> Self;
    fn as_known(&self) -> Option<&Value>;
    fn tuple_items(&self) -> Option<Vec<Self>>;
}

pub fn all_known(symbols: &[impl Symbolic]) -> Option<Vec<Value>> {
    symbols.iter().map(|symbol| symbol.as_known().cloned()).collect()
}

/// How the evaluation of an expression can end without a value.
pub enum Exit<S: Symbolic> {
    Break,
    Continue,
    Return(S),
    Halt(S::Halt),
}

impl<S: Symbolic> From<Fault> for Exit<S> {
    fn from(fault: Fault) -> Exit<S> {
        Exit::Halt(fault.into())
    }
}

pub type Flow<S, T = S> = Result<T, Exit<S>>;
pub type Items<'s, S> = Box<dyn Iterator<Item = S> + 's>;

/// The locals of one call.
struct Frame<'a, S> {
    types: &'a [Type],
    values: Vec<Value>,
    /// Where there is one, it stands instead of the value.
    symbols: Vec<Option<S>>,
}

impl<'a, S: Clone> Frame<'a, S> {
    fn new(types: &'a [Type]) -> Frame<'a, S> {
        Frame { types, values: vec![Value::Unit; types.len()], symbols: vec![None; types.len()] }
    }
}

pub struct Machine<'a, S> {
    pub program: &'a Program,
    pub limits: &'a Limits,
    /// The model whose rules are running, which is another inside `m.f(x)`.
    pub model: Arc<ModelValue>,
    interpreter: Interpreter<'a>,
    frame: Frame<'a, S>,
    depth: usize,
}

impl<'a, S: Symbolic> Machine<'a, S> {
    pub fn new(program: &'a Program, limits: &'a Limits, model: Arc<ModelValue>) -> Machine<'a, S> {
        let interpreter = Interpreter::new(program, limits);
        Machine { program, limits, model, interpreter, frame: Frame::new(&[]), depth: 0 }
    }

    /// Evaluates an expression whose locals are all known.
    pub fn interpret(&mut self, expr: &Expr) -> Fallible<S> {
        self.interpreter.evaluate(expr, &mut self.frame.values, Some(&self.model)).map(S::known)
    }

    pub fn is_known(&self, local: Local) -> bool {
        self.frame.symbols[local.0 as usize].is_none()
    }

    pub(super) fn load(&self, Local(place): Local) -> S {
        let Frame { values, symbols, .. } = &self.frame;
        symbols[place as usize].clone().unwrap_or_else(|| S::known(values[place as usize].clone()))
    }

    pub(super) fn store(&mut self, Local(place): Local, symbol: S) {
        let Frame { values, symbols, .. } = &mut self.frame;
        match symbol.as_known() {
            Some(value) => (values[place as usize], symbols[place as usize]) = (value.clone(), None),
            None => symbols[place as usize] = Some(symbol),
        }
    }

    pub(super) fn bind(&mut self, pattern: &Pattern, symbol: S) -> Option<()> {
        match pattern {
            Pattern::Ignore => {}
            Pattern::Local(local) => self.store(*local, symbol),
            Pattern::Tuple(parts) => {
                parts.iter().zip(symbol.tuple_items()?).try_for_each(|(part, item)| self.bind(part, item))?;
            }
        }
        Some(())
    }
}

pub trait Executor<'a, S: Symbolic>: Sized {
    const MAX_CALL_DEPTH: usize;
    const TOO_DEEP: Exit<S>;

    fn machine(&mut self) -> &mut Machine<'a, S>;

    fn cannot_follow(expr: &Expr) -> Exit<S>;

    /// Counts the work, and evaluates the expression itself or hands it to [`Executor::execute`].
    fn eval(&mut self, expr: &Expr) -> Flow<S>;

    /// Whether a condition holds, in this run.
    fn test(&mut self, condition: &Expr) -> Flow<S, bool>;

    /// A binary operation whose result has the type of its left operand.
    fn combine(&mut self, op: BinaryOp, operands: [(S, &Type); 2], span: Span) -> Flow<S>;

    /// What a loop runs through, when its `source` has given `collection`.
    fn items<'s>(collection: &'s S, source: &Expr) -> Flow<S, Items<'s, S>>;

    /// Counts the work of taking one item, if the executor charges for that.
    fn count_item(&mut self) -> Flow<S, ()> {
        Ok(())
    }

    /// Whether a function may meet an unknown even if its arguments are known.
    fn reads_unknown(&mut self, function: FunctionId) -> bool;

    /// Runs a local, a statement, an `if`, a call or `m.x`, and gives up on anything else.
    fn execute(&mut self, expr: &Expr) -> Flow<S> {
        let unit = S::known(Value::Unit);
        match &expr.kind {
            ExprKind::Local(local) => Ok(self.machine().load(*local)),
            ExprKind::If(arms, otherwise) => {
                for (condition, value) in arms {
                    if self.test(condition)? {
                        return self.eval(value);
                    }
                }
                self.eval(otherwise)
            }
            ExprKind::Block(steps) => steps.iter().try_fold(unit, |_, step| self.eval(step)),
            ExprKind::Bind(pattern, value) => {
                let symbol = self.eval(value)?;
                self.machine().bind(pattern, symbol).map(|()| unit).ok_or_else(|| Self::cannot_follow(expr))
            }
            ExprKind::Assign(place, op, value) if let (Root::Local(local), []) = (place.root, &place.path[..]) => {
                let mut symbol = self.eval(value)?;
                if let Some(op) = op {
                    let old = (self.machine().load(local), &self.machine().frame.types[local.0 as usize]);
                    symbol = self.combine(*op, [old, (symbol, &value.ty)], expr.span)?;
                }
                self.machine().store(local, symbol);
                Ok(unit)
            }
            ExprKind::For(pattern, source, body) => {
                self.for_each(pattern, source, |this| this.round(body)).map(|_| unit)
            }
            ExprKind::While(condition, body) => {
                while self.test(condition)? && self.round(body)? {}
                Ok(unit)
            }
            ExprKind::Break => Err(Exit::Break),
            ExprKind::Continue => Err(Exit::Continue),
            ExprKind::Return(value) => Err(Exit::Return(self.eval(value)?)),
            ExprKind::Within(model, inner) => {
                let model = self.eval(model)?;
                let Some(Value::Model(model)) = model.as_known() else { return Err(Self::cannot_follow(expr)) };
                let outer = std::mem::replace(&mut self.machine().model, model.clone());
                let result = self.eval(inner);
                self.machine().model = outer;
                result
            }
            ExprKind::Call(function, _) => self.operands(expr).and_then(|arguments| self.call(*function, arguments)),
            _ => Err(Self::cannot_follow(expr)),
        }
    }

    fn operands(&mut self, expr: &Expr) -> Flow<S, Vec<S>> {
        expr.operands().into_iter().map(|operand| self.eval(operand)).collect()
    }

    fn call(&mut self, id: FunctionId, arguments: Vec<S>) -> Flow<S> {
        let values = all_known(&arguments).filter(|_| !self.reads_unknown(id));
        let machine = self.machine();
        if let Some(values) = values {
            return Ok(S::known(machine.interpreter.call(id, values, Some(&machine.model))?));
        }
        let function = machine.program.function(id);
        // Without its table, a recursive `memo fn` may take exponentially long.
        let needs_table = function.memo.as_ref().is_some_and(|memo| memo.reads(machine.program).is_recursive);
        if machine.depth == Self::MAX_CALL_DEPTH || needs_table {
            return Err(Self::TOO_DEEP);
        }
        let caller = std::mem::replace(&mut machine.frame, Frame::new(&function.locals));
        (0..).zip(arguments).for_each(|(place, argument)| machine.store(Local(place), argument));
        machine.depth += 1;
        let result = self.eval(&function.body);
        self.machine().depth -= 1;
        self.machine().frame = caller;
        if let Err(Exit::Return(value)) = result { Ok(value) } else { result }
    }

    /// Runs a loop's body once, and gives whether the loop goes on.
    fn round(&mut self, body: &Expr) -> Flow<S, bool> {
        match self.eval(body) {
            Ok(_) | Err(Exit::Continue) => Ok(true),
            Err(Exit::Break) => Ok(false),
            Err(other) => Err(other),
        }
    }

    /// Binds each item in turn and runs `body`, until that gives false. Gives whether it never did.
    fn for_each(
        &mut self,
        pattern: &Pattern,
        source: &Expr,
        mut body: impl FnMut(&mut Self) -> Flow<S, bool>,
    ) -> Flow<S, bool> {
        let collection = self.eval(source)?;
        for item in Self::items(&collection, source)? {
            self.count_item()?;
            self.machine().bind(pattern, item).ok_or_else(|| Self::cannot_follow(source))?;
            if !body(self)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Runs `take` for each binding of a comprehension's clauses, as [`Executor::for_each`] does.
    fn feed(&mut self, clauses: &[Clause], take: &mut dyn FnMut(&mut Self) -> Flow<S, bool>) -> Flow<S, bool> {
        with_stack(|| match clauses {
            [] => take(self),
            [Clause::If(condition), rest @ ..] => Ok(!self.test(condition)? || self.feed(rest, take)?),
            [Clause::For(pattern, source), rest @ ..] => self.for_each(pattern, source, |this| this.feed(rest, take)),
        })
    }
}
