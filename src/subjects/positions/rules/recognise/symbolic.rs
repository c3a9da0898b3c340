//! Runs rules on a heap of unknown size.
//!
//! Ints that depend on the heap are linear forms. A test on one may go either way, so the function is run again for
//! each way, and every run gathers the region in which it happens. What does not depend on the heap is left to the
//! interpreter.

use rustc_hash::FxHashMap;

use super::linear::{HEAP, Linear, Quotient, Region};
use super::symbol::{Frame, LONGEST_LIST, Symbol, all_known, truth};
use crate::base::{Limits, with_stack};
use crate::language::interpreter::Interpreter;
use crate::language::ir::{BinaryOp, Clause, Expr, ExprKind, Fold, FunctionId, Local, Pattern, Program, Reducer, Root};
use crate::language::value::{ModelValue, PartKind, Position, Type, Value};

/// How many expressions may be looked at, for all the rules together.
const FUEL: usize = 4_000_000;
const MAX_CALL_DEPTH: usize = 32;

/// What an expression depends on or changes, other than through its operands.
enum Need<'e> {
    Nothing,
    Heap,
    Function(FunctionId),
    Local(Local),
    Pattern(&'e Pattern),
    /// It leaves its function.
    Caller,
}

/// Every method that gives `None` has met something that it cannot follow, or a `return`.
pub struct Symbolic<'a> {
    program: &'a Program,
    pub(super) limits: &'a Limits,
    /// The rule set with its fixed arguments. The one at `place` is never read.
    pub(super) model: &'a ModelValue,
    place: usize,
    reads_heap: FxHashMap<FunctionId, bool>,
    fuel: usize,
    depth: usize,
    returned: Option<Symbol>,
    region: Region,
    /// The way that each open test goes in this run, and how many of them it has met.
    choices: Vec<bool>,
    chosen: usize,
}

impl<'a> Symbolic<'a> {
    pub fn new(program: &'a Program, limits: &'a Limits, model: &'a ModelValue, place: usize) -> Symbolic<'a> {
        let (reads_heap, returned, region, choices) = Default::default();
        Symbolic {
            program,
            limits,
            model,
            place,
            reads_heap,
            fuel: FUEL,
            depth: 0,
            returned,
            region,
            choices,
            chosen: 0,
        }
    }

    /// Divides `region` by what the function gives there, which is `None` where that could not be followed.
    pub fn cases(
        &mut self,
        function: FunctionId,
        arguments: &[Symbol],
        region: &Region,
    ) -> Option<Vec<(Region, Option<Symbol>)>> {
        let mut cases = Vec::new();
        loop {
            (self.region, self.chosen) = (region.clone(), 0);
            let result = self.call(function, arguments.to_vec());
            cases.push((std::mem::take(&mut self.region), result));
            self.spend()?;
            while self.choices.pop_if(|way| !*way).is_some() {}
            let Some(last) = self.choices.last_mut() else { return Some(cases) };
            *last = false;
        }
    }

    /// The sizes of the heaps that a Position is the sum of, if they all belong to the game in hand.
    pub fn heaps(&self, position: &Symbol) -> Option<Vec<Linear>> {
        let parts = match position {
            Symbol::Heaps(heaps) => return Some(heaps.clone()),
            Symbol::Known(Value::Position(position)) => &position.parts,
            _ => return None,
        };
        let size = |kind: &PartKind| match kind {
            PartKind::Rules(rules, arguments) if rules.id == self.model.ty.id => {
                self.heap(&arguments.iter().cloned().map(Symbol::Known).collect::<Vec<_>>())
            }
            _ => None,
        };
        parts.iter().map(|part| size(&part.kind)).collect()
    }

    pub(super) fn heap(&self, arguments: &[Symbol]) -> Option<Linear> {
        let mut fixed = arguments.iter().zip(&self.model.arguments.values).enumerate();
        fixed.all(|(place, (given, fixed))| place == self.place || given.known() == Some(fixed)).then_some(())?;
        arguments[self.place].number()?.as_linear()
    }

    pub(super) fn call(&mut self, id: FunctionId, arguments: Vec<Symbol>) -> Option<Symbol> {
        if let Some(values) = all_known(&arguments).filter(|_| !self.reads_heap(id)) {
            return Interpreter::new(self.program, self.limits)
                .call(id, values, Some(self.model))
                .ok()
                .map(Symbol::Known);
        }
        (self.depth < MAX_CALL_DEPTH).then_some(())?;
        let function = self.program.function(id);
        let mut frame =
            Frame { values: vec![Value::Unit; function.locals.len()], symbols: vec![None; function.locals.len()] };
        for (local, argument) in (0..).zip(arguments) {
            frame.bind(&Pattern::Local(Local(local)), argument)?;
        }
        self.depth += 1;
        let result = self.eval(&function.body, &mut frame);
        self.depth -= 1;
        result.or_else(|| self.returned.take())
    }

    /// What an expression reads or does by itself, apart from its operands.
    fn need<'e>(&self, expr: &'e Expr) -> Need<'e> {
        use ExprKind::*;
        match &expr.kind {
            Parameter(place) if *place == self.place => Need::Heap,
            Call(function, _) => Need::Function(*function),
            // Inside `Within` these are another model's. Taking them for ours can only make the reader give up.
            Derived(place) => {
                let derived = self.program.model(self.model.ty.id).derived.get(*place);
                derived.map_or(Need::Nothing, |derived| Need::Function(derived.function))
            }
            Local(local) => Need::Local(*local),
            Assign(place, ..) => match place.root {
                Root::Local(local) => Need::Local(local),
                Root::State(_) => Need::Nothing,
            },
            Bind(pattern, _) | For(pattern, ..) => Need::Pattern(pattern),
            Return(_) => Need::Caller,
            // A loop is interpreted whole or not at all, and a fold's locals are read only inside it.
            Break | Continue | While(..) | Fold(_) => Need::Nothing,
            Constant(_)
            | Global(_)
            | Parameter(_)
            | State(_)
            | Unary(..)
            | Binary(..)
            | And(_)
            | Or(_)
            | Widen(_)
            | Tuple(_)
            | List(_)
            | Set(_)
            | Map(_)
            | Range { .. }
            | Item(..)
            | Index(..)
            | Slice(..)
            | If(..)
            | Block(_)
            | Fail(..)
            | Intrinsic(..)
            | NewPosition(..)
            | NewRuleSet(..)
            | NewModel(..)
            | NewTree(..)
            | Within(..)
            | At(..)
            | Configure(..)
            | Field(..) => Need::Nothing,
            // Rules hold none of these, and `follow` gives up on them.
            Command(..) | CompareGames(..) | Print(_) | Show(_) | Define(..) | Emit(_) | EmitState | Tentative(_) => {
                Need::Heap
            }
        }
    }

    /// Whether the function, or any that it calls, may read the heap's size.
    fn reads_heap(&mut self, function: FunctionId) -> bool {
        if let Some(&known) = self.reads_heap.get(&function) {
            return known;
        }
        // Each function that is met is settled with it if that is possible, so a long chain is walked only once.
        let (mut pending, mut callers) = (vec![function], FxHashMap::from_iter([(function, None)]));
        while let Some(next) = pending.pop() {
            let reads = self.program.function(next).body.contains(&mut |expr| match self.need(expr) {
                Need::Heap => true,
                Need::Function(callee) => self.reads_heap.get(&callee).copied().unwrap_or_else(|| {
                    callers.entry(callee).or_insert_with(|| {
                        pending.push(callee);
                        Some(next)
                    });
                    false
                }),
                Need::Nothing | Need::Local(_) | Need::Pattern(_) | Need::Caller => false,
            });
            if reads {
                let chain = std::iter::successors(Some(next), |callee| callers[callee]);
                self.reads_heap.extend(chain.map(|caller| (caller, true)));
                return true;
            }
        }
        self.reads_heap.extend(callers.into_keys().map(|met| (met, false)));
        false
    }

    /// Whether the interpreter cannot evaluate this by itself.
    fn is_symbolic(&mut self, expr: &Expr, frame: &Frame) -> bool {
        expr.contains(&mut |expr| match self.need(expr) {
            Need::Nothing => false,
            Need::Heap | Need::Caller => true,
            Need::Function(callee) => self.reads_heap(callee),
            Need::Local(local) => frame.symbols[local.0 as usize].is_some(),
            Need::Pattern(pattern) => frame.is_symbolic(pattern),
        })
    }

    pub(super) fn interpret(&self, expr: &Expr, frame: &mut Frame) -> Option<Symbol> {
        let mut interpreter = Interpreter::new(self.program, self.limits);
        interpreter.evaluate(expr, &mut frame.values, Some(self.model)).ok().map(Symbol::Known)
    }

    pub(super) fn eval(&mut self, expr: &Expr, frame: &mut Frame) -> Option<Symbol> {
        self.spend()?;
        if self.is_symbolic(expr, frame) {
            with_stack(|| self.follow(expr, frame))
        } else {
            self.interpret(expr, frame)
        }
    }

    pub(super) fn spend(&mut self) -> Option<()> {
        self.fuel = self.fuel.checked_sub(1)?;
        self.limits.check().ok()
    }

    fn test(&mut self, condition: &Expr, frame: &mut Frame) -> Option<bool> {
        Some(self.eval(condition, frame)?.known()?.as_bool())
    }

    fn follow(&mut self, expr: &Expr, frame: &mut Frame) -> Option<Symbol> {
        use ExprKind::*;
        let done = Symbol::Known(Value::Unit);
        match &expr.kind {
            Local(local) => frame.symbols[local.0 as usize].clone(),
            Parameter(_) => Some(Symbol::Number(Linear::variable(HEAP).into())),
            Derived(place) => self.call(self.program.model(self.model.ty.id).derived[*place].function, Vec::new()),
            And(operands) | Or(operands) => {
                let decisive = matches!(expr.kind, Or(_));
                for operand in operands {
                    if self.test(operand, frame)? == decisive {
                        return truth(decisive);
                    }
                }
                truth(!decisive)
            }
            If(arms, otherwise) => {
                for (condition, value) in arms {
                    if self.test(condition, frame)? {
                        return self.eval(value, frame);
                    }
                }
                self.eval(otherwise, frame)
            }
            Block(steps) => steps.iter().try_fold(done, |_, step| self.eval(step, frame)),
            Bind(pattern, value) => {
                self.eval(value, frame).and_then(|value| frame.bind(pattern, value)).and(Some(done))
            }
            Assign(place, op, value) if place.path.is_empty() => {
                let Root::Local(local) = place.root else { return None };
                let mut value = self.eval(value, frame)?;
                if let Some(op) = op {
                    let old = self.eval(&Expr::made(Local(local), expr.ty.clone()), frame)?;
                    value = self.binary(*op, &old, &value)?;
                }
                frame.bind(&Pattern::Local(local), value).and(Some(done))
            }
            Return(value) => {
                self.returned = Some(self.eval(value, frame)?);
                None
            }
            Fold(fold) => self.fold(fold, frame),
            Unary(..)
            | Binary(..)
            | Widen(_)
            | Tuple(_)
            | List(_)
            | Range { .. }
            | Item(..)
            | Index(..)
            | Call(..)
            | Intrinsic(..)
            | NewPosition(..) => self.operation(expr, frame),
            _ => None,
        }
    }

    /// A list, a sum of Positions, `any` or `all`, over lists whose lengths are known.
    fn fold(&mut self, fold: &Fold, frame: &mut Frame) -> Option<Symbol> {
        let mut total = match fold.reducer {
            Reducer::Sum if fold.element.ty == Type::Position => Symbol::Known(Position::default().into()),
            Reducer::List => Symbol::Items(Vec::new()),
            Reducer::Any | Reducer::All => truth(fold.reducer == Reducer::All)?,
            _ => return None,
        };
        self.fold_from(fold, 0, &mut total, frame)?;
        Some(total)
    }

    fn fold_from(&mut self, fold: &Fold, clause: usize, total: &mut Symbol, frame: &mut Frame) -> Option<()> {
        if matches!(total, Symbol::Known(Value::Bool(so_far)) if *so_far == (fold.reducer == Reducer::Any)) {
            return Some(());
        }
        match fold.clauses.get(clause) {
            Some(Clause::For(pattern, source)) => {
                for item in self.eval(source, frame)?.items(LONGEST_LIST)? {
                    frame.bind(pattern, item)?;
                    with_stack(|| self.fold_from(fold, clause + 1, total, frame))?;
                }
            }
            Some(Clause::If(condition)) if !self.test(condition, frame)? => {}
            Some(Clause::If(_)) => with_stack(|| self.fold_from(fold, clause + 1, total, frame))?,
            None => {
                let element = self.eval(&fold.element, frame)?;
                match (fold.reducer, &mut *total) {
                    (Reducer::Sum, _) => *total = self.binary(BinaryOp::Add, total, &element)?,
                    (_, Symbol::Items(items)) => items.push(element),
                    _ => *total = element,
                }
            }
        }
        Some(())
    }

    /// The one test that all others are made of.
    pub(super) fn at_most(&mut self, a: Quotient, b: Quotient) -> Option<bool> {
        let form = b.minus(a)?.numerator;
        let (holds, fails) = (self.region.with(form), self.region.with(Linear::constant(-1).plus(-1, form)?));
        if holds.bounds().is_none() || fails.bounds().is_none() {
            return Some(fails.bounds().is_none());
        }
        if self.chosen == self.choices.len() {
            self.choices.push(true);
        }
        let way = self.choices[self.chosen];
        self.chosen += 1;
        self.region = if way { holds } else { fails };
        Some(way)
    }
}
