//! Reads a region or a weight from its IR, by running it on an unknown cell.
//!
//! Whatever does not depend on the cell is left to the interpreter, so calls, `let`s, loops and parameters need no
//! special care. Where the run must know something about the cell, it assumes that the answer is yes and notes the
//! question; it is then run again for each other answer. The questions and the results form a tree of `if`s.

use std::sync::Arc;

use super::junction::has_effects;
use super::symbol::Symbol;
use crate::base::{Fault, Limits, Span, with_stack};
use crate::engine::pegs::{Formula, Shape, Weight};
use crate::language::interpreter::Interpreter;
use crate::language::ir::{
    BinaryOp, Clause, Expr, ExprKind, Fold, FunctionId, Intrinsic, Pattern, Program, Reducer, Root,
};
use crate::language::value::{ModelValue, Type, Value};
use crate::number::Exact;

const MAX_QUESTIONS: usize = 200;
const MAX_STEPS: usize = 3_000_000;
const MAX_CALL_DEPTH: usize = 2_000;

/// Why a rule could not be read.
#[derive(Debug)]
pub enum Unreadable {
    /// The expression here is outside the class that can be decided.
    Outside(Span),
    TooInvolved,
    Stopped(Fault),
}

/// How the evaluation of an expression can end without a value.
pub(super) enum Exit {
    Break,
    Continue,
    Return(Symbol),
    /// The rule fails, for the cells that give these answers.
    Undefined,
    Unreadable(Unreadable),
}

impl From<Fault> for Exit {
    fn from(fault: Fault) -> Exit {
        if fault.is_stop() { Exit::Unreadable(Unreadable::Stopped(fault)) } else { Exit::Undefined }
    }
}

pub(super) type Flow<T = Symbol> = Result<T, Exit>;

pub(super) fn outside<T>(expr: &Expr) -> Flow<T> {
    Err(Exit::Unreadable(Unreadable::Outside(expr.span)))
}

fn too_involved<T>() -> Flow<T> {
    Err(Exit::Unreadable(Unreadable::TooInvolved))
}

pub struct Tracer<'a> {
    program: &'a Program,
    pub(super) limits: &'a Limits,
    /// The model whose rules are running, which is another inside `m.f(x)`.
    model: Arc<ModelValue>,
    interpreter: Interpreter<'a>,
    pub(super) bases: Vec<Exact>,
    /// The questions of this run so far, and the answers to the first few. All later answers are yes.
    questions: Vec<Formula>,
    answers: Vec<bool>,
    locals: Vec<Symbol>,
    local_types: &'a [Type],
    depth: usize,
    steps: usize,
}

impl<'a> Tracer<'a> {
    pub fn new(program: &'a Program, limits: &'a Limits, model: &Arc<ModelValue>) -> Tracer<'a> {
        Tracer {
            program,
            limits,
            model: model.clone(),
            interpreter: Interpreter::new(program, limits),
            bases: Vec::new(),
            questions: Vec::new(),
            answers: Vec::new(),
            locals: Vec::new(),
            local_types: &[],
            depth: 0,
            steps: 0,
        }
    }

    pub fn region(mut self, function: FunctionId) -> Result<Formula, Unreadable> {
        let leaf = |result: Option<Symbol>| result.map_or(Some(Formula::undefined()), |it| it.as_formula());
        let region = self.tree(function, Vec::new(), &leaf, Formula::choose)?;
        if region.is_too_large() { Err(Unreadable::TooInvolved) } else { Ok(region) }
    }

    pub fn weight(mut self, function: FunctionId, modulus: Option<i64>) -> Result<Weight, Unreadable> {
        let leaf = |result: Option<Symbol>| match (result, modulus) {
            (None, _) => Some(Shape::Whole(Formula::undefined())),
            (Some(Symbol::Whole(formula)), Some(modulus)) => Some(Shape::Whole(formula.remainder(modulus))),
            (Some(result), _) => result.as_number().map(|number| number.shape()),
        };
        let shape = self.tree(function, Vec::new(), &leaf, Shape::choose)?;
        Ok(Weight { bases: self.bases, shape })
    }

    /// The function on the cells that give these first answers.
    fn tree<T>(
        &mut self,
        function: FunctionId,
        answers: Vec<bool>,
        leaf: &impl Fn(Option<Symbol>) -> Option<T>,
        choose: fn(Formula, T, T) -> T,
    ) -> Result<T, Unreadable> {
        let rule = self.program.function(function);
        let cell = (0..rule.parameters).map(|axis| Symbol::Whole(Formula::coordinate(axis))).collect();
        self.answers.clone_from(&answers);
        let result = match self.call(function, cell) {
            Err(Exit::Unreadable(why)) => return Err(why),
            result => result.ok(),
        };
        let mut tree = leaf(result).ok_or(Unreadable::Outside(rule.body.span))?;
        for (place, question) in std::mem::take(&mut self.questions).into_iter().enumerate().skip(answers.len()).rev() {
            let mut others = answers.clone();
            others.resize(place, true);
            others.push(false);
            tree = choose(question, tree, with_stack(|| self.tree(function, others, leaf, choose))?);
        }
        Ok(tree)
    }

    /// Whether a condition holds, in this run.
    pub(super) fn ask(&mut self, condition: Formula) -> Flow<bool> {
        let place = self.questions.iter().position(|asked| *asked == condition).unwrap_or(self.questions.len());
        if place == MAX_QUESTIONS || condition.is_too_large() {
            return too_involved();
        }
        if place == self.questions.len() {
            self.questions.push(condition);
        }
        Ok(self.answers.get(place).copied().unwrap_or(true))
    }

    fn test(&mut self, condition: &Expr) -> Flow<bool> {
        match self.eval(condition)? {
            Symbol::Known(truth) => Ok(truth.as_bool()),
            other => other.as_formula().map_or_else(|| outside(condition), |formula| self.ask(formula)),
        }
    }

    fn call(&mut self, function: FunctionId, mut arguments: Vec<Symbol>) -> Flow {
        if let Some(values) = arguments.iter().map(|it| it.as_known().cloned()).collect() {
            return Ok(Symbol::Known(self.interpreter.call(function, values, Some(&self.model))?));
        }
        if self.depth == MAX_CALL_DEPTH {
            return too_involved();
        }
        let function = self.program.function(function);
        arguments.resize(function.locals.len(), Symbol::Known(Value::Unit));
        let caller = std::mem::replace(&mut self.locals, arguments);
        let caller_types = std::mem::replace(&mut self.local_types, &function.locals);
        self.depth += 1;
        let result = self.eval(&function.body);
        self.depth -= 1;
        self.locals = caller;
        self.local_types = caller_types;
        match result {
            Err(Exit::Return(value)) => Ok(value),
            other => other,
        }
    }

    fn step(&mut self) -> Flow<()> {
        self.steps += 1;
        if self.steps > MAX_STEPS { too_involved() } else { Ok(self.limits.check()?) }
    }

    pub(super) fn eval(&mut self, expr: &Expr) -> Flow {
        self.step()?;
        let result = with_stack(|| self.eval_kind(expr))?;
        if result.is_too_large() { too_involved() } else { Ok(result) }
    }

    fn eval_kind(&mut self, expr: &Expr) -> Flow {
        const UNIT: Symbol = Symbol::Known(Value::Unit);
        match &expr.kind {
            ExprKind::Constant(value) => Ok(Symbol::Known(value.clone())),
            ExprKind::Local(local) => Ok(self.locals[local.0 as usize].clone()),
            ExprKind::And(operands) | ExprKind::Or(operands) => {
                self.junction(expr, matches!(expr.kind, ExprKind::Or(_)), |this, junction| {
                    operands.iter().try_fold(true, |goes_on, operand| Ok(goes_on && this.join(junction, operand)?))
                })
            }
            ExprKind::If(arms, otherwise) => {
                for (condition, value) in arms {
                    if self.test(condition)? {
                        return self.eval(value);
                    }
                }
                self.eval(otherwise)
            }
            ExprKind::Block(steps) => steps.iter().try_fold(UNIT, |_, step| self.eval(step)),
            ExprKind::Bind(pattern, value) => {
                let value = self.eval(value)?;
                self.bind(pattern, value);
                Ok(UNIT)
            }
            ExprKind::Assign(place, op, value) => {
                let (Root::Local(local), []) = (place.root, &place.path[..]) else { return outside(expr) };
                let mut symbol = self.eval(value)?;
                if let Some(op) = op {
                    let ty = &self.local_types[local.0 as usize];
                    let operands = [(self.locals[local.0 as usize].clone(), ty), (symbol, &value.ty)];
                    symbol = self.combine(*op, operands, expr.span)?;
                }
                self.locals[local.0 as usize] = symbol;
                Ok(UNIT)
            }
            ExprKind::For(pattern, source, body) => {
                self.for_each(pattern, source, |this| this.round(body)).map(|_| UNIT)
            }
            ExprKind::While(condition, body) => {
                while self.test(condition)? && self.round(body)? {}
                Ok(UNIT)
            }
            ExprKind::Break => Err(Exit::Break),
            ExprKind::Continue => Err(Exit::Continue),
            ExprKind::Return(value) => Err(Exit::Return(self.eval(value)?)),
            ExprKind::Fail(..) if has_effects(expr) => outside(expr),
            ExprKind::Fail(..) => Err(Exit::Undefined),
            ExprKind::Fold(fold) => self.fold(fold, expr),
            ExprKind::Within(model, inner) => {
                let Symbol::Known(Value::Model(model)) = self.eval(model)? else { return outside(expr) };
                let outer = std::mem::replace(&mut self.model, model);
                let result = self.eval(inner);
                self.model = outer;
                result
            }
            ExprKind::Call(function, _) => {
                let arguments = self.operands(expr)?;
                self.call(*function, arguments)
            }
            // These evaluate each operand once, in order, and then need nothing but those values and the model.
            ExprKind::Global(_)
            | ExprKind::Parameter(_)
            | ExprKind::State(_)
            | ExprKind::Derived(_)
            | ExprKind::Unary(..)
            | ExprKind::Binary(..)
            | ExprKind::Widen(_)
            | ExprKind::Tuple(_)
            | ExprKind::List(_)
            | ExprKind::Set(_)
            | ExprKind::Map(_)
            | ExprKind::Range { .. }
            | ExprKind::Item(..)
            | ExprKind::Index(..)
            | ExprKind::Slice(..)
            | ExprKind::Intrinsic(..)
            | ExprKind::NewPosition(..)
            | ExprKind::NewRuleSet(..)
            | ExprKind::NewModel(..)
            | ExprKind::NewTree(..)
            | ExprKind::At(..)
            | ExprKind::Configure(..)
            | ExprKind::Field(..) => {
                let operands = self.operands(expr)?;
                self.apply(expr, operands)
            }
            ExprKind::Command(..)
            | ExprKind::CompareGames(..)
            | ExprKind::Print(_)
            | ExprKind::Show(_)
            | ExprKind::Define(..)
            | ExprKind::Emit(_)
            | ExprKind::EmitState
            | ExprKind::Tentative(_) => outside(expr),
        }
    }

    fn operands(&mut self, expr: &Expr) -> Flow<Vec<Symbol>> {
        let mut operands = Vec::new();
        expr.for_each_operand(|operand| operands.push(operand));
        operands.into_iter().map(|operand| self.eval(operand)).collect()
    }

    /// The interpreter's value for an expression whose first operands have these values.
    pub(super) fn interpret(&mut self, expr: &Expr, values: Vec<Value>) -> Flow {
        let (mut closed, mut values) = (expr.clone(), values.into_iter());
        closed.for_each_operand_mut(|operand| {
            if let Some(value) = values.next() {
                operand.kind = ExprKind::Constant(value);
            }
        });
        Ok(Symbol::Known(self.interpreter.evaluate(&closed, &mut Vec::new(), Some(&self.model))?))
    }

    /// A binary operation whose result has the type of its left operand.
    fn combine(&mut self, op: BinaryOp, operands: [(Symbol, &Type); 2], span: Span) -> Flow {
        let [left, right] = operands.each_ref().map(|(_, ty)| Expr::constant(Value::Unit, (*ty).clone()));
        self.apply(&Expr::binary(op, left, right).at(span), operands.map(|(symbol, _)| symbol).into())
    }

    fn bind(&mut self, pattern: &Pattern, value: Symbol) {
        match pattern {
            Pattern::Ignore => {}
            Pattern::Local(local) => self.locals[local.0 as usize] = value,
            Pattern::Tuple(parts) => {
                parts.iter().zip(value.as_items().unwrap_or_default()).for_each(|(part, item)| self.bind(part, item))
            }
        }
    }

    /// Runs a loop's body once, and gives whether the loop goes on.
    fn round(&mut self, body: &Expr) -> Flow<bool> {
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
        mut body: impl FnMut(&mut Self) -> Flow<bool>,
    ) -> Flow<bool> {
        let collection = self.eval(source)?;
        let items: Box<dyn Iterator<Item = Symbol>> = match &collection {
            Symbol::Known(value) => value.check_listable().map(|()| Box::new(value.items().map(Symbol::Known)))?,
            Symbol::Items(items) => Box::new(items.iter().cloned()),
            _ => return outside(source),
        };
        for item in items {
            self.step()?;
            self.bind(pattern, item);
            if !body(self)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn feed(&mut self, clauses: &[Clause], take: &mut dyn FnMut(&mut Self) -> Flow<bool>) -> Flow<bool> {
        match clauses {
            [] => take(self),
            [Clause::If(condition), rest @ ..] => Ok(!self.test(condition)? || self.feed(rest, take)?),
            [Clause::For(pattern, source), rest @ ..] => self.for_each(pattern, source, |this| this.feed(rest, take)),
        }
    }

    fn fold(&mut self, fold: &Fold, expr: &Expr) -> Flow {
        if let Reducer::Any | Reducer::All = fold.reducer {
            return self.junction(expr, fold.reducer == Reducer::Any, |this, junction| {
                this.feed(&fold.clauses, &mut |this| this.join(junction, &fold.element))
            });
        }
        let mut elements = Vec::new();
        self.feed(&fold.clauses, &mut |this| {
            elements.push(this.eval(&fold.element)?);
            Ok(true)
        })?;
        let operands = vec![Expr::constant(Value::Unit, fold.element.ty.clone()); elements.len()];
        let kind = match fold.reducer {
            Reducer::Sum | Reducer::Product => {
                let is_sum = fold.reducer == Reducer::Sum;
                let op = if is_sum { BinaryOp::Add } else { BinaryOp::Multiply };
                let first = Symbol::Known(crate::language::library::whole_number((!is_sum).into(), &expr.ty));
                return elements.into_iter().try_fold(first, |total, element| {
                    let total = self.combine(op, [(total, &expr.ty), (element, &fold.element.ty)], expr.span)?;
                    if total.is_too_large() { too_involved() } else { Ok(total) }
                });
            }
            Reducer::Count => {
                if elements.iter().all(|element| element.as_known().is_some()) {
                    let truths = elements.iter().filter_map(Symbol::as_known).filter(|truth| truth.as_bool());
                    return Ok(Symbol::Known(Value::count(truths.count())));
                }
                let terms: Option<Vec<_>> = elements.iter().map(|it| Some((1, it.as_formula()?))).collect();
                return terms.map_or_else(|| outside(expr), |terms| Ok(Symbol::Whole(Formula::linear(terms, 0))));
            }
            Reducer::Min | Reducer::Max if elements.len() < 2 => return elements.pop().ok_or(Exit::Undefined),
            Reducer::Min => ExprKind::Intrinsic(Intrinsic::Min, operands),
            Reducer::Max => ExprKind::Intrinsic(Intrinsic::Max, operands),
            Reducer::Set => ExprKind::Set(operands),
            Reducer::Map => ExprKind::Map(operands),
            Reducer::List | Reducer::Any | Reducer::All => ExprKind::List(operands),
        };
        self.apply(&Expr::new(kind, expr.ty.clone(), expr.span), elements)
    }

    /// The value of a symbol in this run, found by asking about it, if it can have only a few.
    pub(super) fn pin_down(&mut self, symbol: &Symbol, ty: &Type) -> Flow<Option<Value>> {
        const MOST_VALUES: u64 = 4_096;
        Ok(match symbol {
            Symbol::Known(value) => Some(value.clone()),
            Symbol::Number(_) => None,
            Symbol::Whole(formula) => match formula.bounds().filter(|(low, high)| high.abs_diff(*low) < MOST_VALUES) {
                Some((low, high)) => Some(super::symbol::whole_value(self.locate(formula, low, high)?, ty)),
                None => None,
            },
            Symbol::Items(items) => {
                let mut values = Vec::new();
                for (place, item) in items.iter().enumerate() {
                    let inner = ty.tuple_items().map(|types| types[place].clone()).or_else(|| ty.element());
                    let Some(value) = self.pin_down(item, &inner.unwrap_or(Type::Never))? else { return Ok(None) };
                    values.push(value);
                }
                Some(match ty {
                    Type::Record(names, _) => Value::record(names.iter().map(String::as_str).zip(values)),
                    Type::Tuple(_) => Value::Tuple(Arc::new(values)),
                    _ => Value::List(Arc::new(values)),
                })
            }
        })
    }

    /// The value in this run of a formula that lies from `low` to `high`.
    pub(super) fn locate(&mut self, formula: &Formula, mut low: i64, mut high: i64) -> Flow<i64> {
        while low < high {
            let middle = high - (high - low) / 2;
            if self.ask(formula.clone().at_least(middle))? { low = middle } else { high = middle - 1 }
        }
        Ok(low)
    }
}
