//! Rewrites a clause as one expression, so that its structure can be read: helpers and `let`s are inlined, what is
//! constant is folded, and a comprehension over a state variable becomes one over its indices.
//!
//! ```text
//! sum(w * b for (w, b) in zip(WEIGHTS, pick))    becomes    sum([3, 5][k] * pick[k] for k in 0..<2)
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::optimize::Space;
use crate::interpreter::Interpreter;
use crate::ir::{Builder, Clause, Expr, ExprKind, Fold, Function, FunctionId, Intrinsic, Local, Model, Pattern};
use crate::ir::{Program, Reducer, Root};
use crate::limits::{Limits, with_stack};
use crate::value::{ModelValue, Type, Value};

/// Past this many expressions, calls and `let`s stay as they are.
const MOST_EXPRESSIONS: usize = 20_000;

/// The problem whose rules are being read.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub program: &'a Program,
    pub rules: &'a Model,
    /// It gives the parameters. Its state is not set.
    pub model: &'a ModelValue,
    pub space: &'a Space,
    pub limits: &'a Limits,
}

impl Setting<'_> {
    /// The value of an expression without state or locals, unless it fails.
    pub fn evaluate(&self, expr: &Expr) -> Option<Value> {
        Interpreter::new(self.program, self.limits).evaluate(expr, &mut Vec::new(), Some(self.model)).ok()
    }

    /// The function that an expression runs, if it is a call or a `let` that reads the state.
    pub fn callee(&self, expr: &Expr) -> Option<FunctionId> {
        match expr.kind {
            ExprKind::Call(function, _) => Some(function),
            ExprKind::Derived(place) if self.rules.derived[place].reads_state => {
                Some(self.rules.derived[place].function)
            }
            _ => None,
        }
    }
}

pub struct Inliner<'a> {
    setting: Setting<'a>,
    /// It holds the locals of everything that is inlined.
    pub builder: Builder<'a>,
    /// Each `let` as it was first inlined. Its copies share their locals, by which they can be told to be the same.
    lets: FxHashMap<usize, (Expr, usize)>,
    calls: Vec<FunctionId>,
    size: usize,
}

/// What stands for the locals of one function. A local that is not listed stands for itself.
struct Frame {
    replacements: FxHashMap<Local, Expr>,
    assigned: FxHashSet<Local>,
}

impl Frame {
    fn new(body: &Expr) -> Frame {
        Frame { replacements: FxHashMap::default(), assigned: assigned_locals(body) }
    }
}

impl<'a> Inliner<'a> {
    pub fn new(setting: Setting<'a>, builder: Builder<'a>) -> Inliner<'a> {
        Inliner { setting, builder, lets: FxHashMap::default(), calls: Vec::new(), size: 0 }
    }

    /// Inlines an expression whose locals are the builder's.
    pub fn inline(&mut self, expr: &Expr) -> Expr {
        self.rewrite(expr, &mut Frame::new(expr))
    }

    /// A copy of `expr` with `pattern` bound to a constant, unless there is no room for one.
    pub fn instance(&mut self, expr: &Expr, pattern: &Pattern, value: Expr) -> Option<Expr> {
        let mut frame = Frame::new(expr);
        (self.size < MOST_EXPRESSIONS && self.substitute(pattern, value, &mut frame))
            .then(|| self.rewrite(expr, &mut frame))
    }

    fn rewrite(&mut self, expr: &Expr, frame: &mut Frame) -> Expr {
        let mut copy = expr.clone();
        self.rewrite_in_place(&mut copy, frame);
        copy
    }

    fn rewrite_in_place(&mut self, expr: &mut Expr, frame: &mut Frame) {
        self.size += 1;
        if let Some(replacement) = with_stack(|| self.replacement(expr, frame)) {
            *expr = replacement;
        }
    }

    /// Rewrites the parts of `expr`, and gives what should stand for the whole, if that changes.
    fn replacement(&mut self, expr: &mut Expr, frame: &mut Frame) -> Option<Expr> {
        match &mut expr.kind {
            ExprKind::Local(local) => frame.replacements.get(local).cloned(),
            ExprKind::Derived(place) if self.setting.rules.derived[*place].reads_state => self.inline_let(*place),
            ExprKind::Bind(pattern, value) => {
                self.rewrite_in_place(value, frame);
                if is_atom(value) && self.substitute(pattern, (**value).clone(), frame) {
                    return Some(Expr::unit());
                }
                self.rename(pattern, &value.ty, frame);
                None
            }
            ExprKind::For(pattern, source, body) => {
                self.rewrite_in_place(source, frame);
                self.rename(pattern, &source.ty.element().unwrap_or(Type::Never), frame);
                self.rewrite_in_place(body, frame);
                None
            }
            ExprKind::Fold(fold) => {
                self.rewrite_fold(fold, frame);
                None
            }
            ExprKind::If(arms, otherwise) => {
                for (mut condition, mut value) in std::mem::take(arms) {
                    self.rewrite_in_place(&mut condition, frame);
                    match condition.as_constant().map(Value::as_bool) {
                        Some(false) => {}
                        Some(true) => {
                            **otherwise = value;
                            break;
                        }
                        None => {
                            self.rewrite_in_place(&mut value, frame);
                            arms.push((condition, value));
                        }
                    }
                }
                self.rewrite_in_place(otherwise, frame);
                (arms.is_empty() && otherwise.ty == expr.ty).then(|| (**otherwise).clone())
            }
            // The second operand sees another model.
            ExprKind::Within(model, _) => {
                self.rewrite_in_place(model, frame);
                None
            }
            _ => {
                expr.for_each_operand_mut(|operand| self.rewrite_in_place(operand, frame));
                self.simplified(expr, frame)
            }
        }
    }

    /// What should stand for an expression whose operands have been rewritten.
    fn simplified(&mut self, expr: &mut Expr, frame: &Frame) -> Option<Expr> {
        use ExprKind::*;
        match &mut expr.kind {
            Assign(place, ..) => {
                if let Root::Local(local) = &mut place.root
                    && let Some(Local(renamed)) = frame.replacements.get(local).map(|to| &to.kind)
                {
                    *local = *renamed;
                }
                None
            }
            Block(steps) => {
                let last = steps.pop()?;
                steps.retain(|step| step.as_constant().is_none());
                steps.push(last);
                (steps.len() == 1).then(|| steps.remove(0))
            }
            Call(function, arguments) => self.inline_call(*function, arguments),
            Intrinsic(self::Intrinsic::Len, operands) if matches!(operands[0].kind, State(_)) => {
                self.length(&operands[0]).map(Expr::int)
            }
            Item(tuple, place) if matches!(&tuple.kind, Tuple(items) if items.iter().all(is_atom)) => {
                let Tuple(items) = &tuple.kind else { return None };
                Some(items[*place].clone())
            }
            Global(_)
            | Parameter(_)
            | Derived(_)
            | Unary(..)
            | Binary(..)
            | And(_)
            | Or(_)
            | Widen(_)
            | Tuple(_)
            | List(_)
            | Range { .. }
            | Item(..)
            | Index(..)
            | Intrinsic(..) => {
                let mut is_constant = true;
                expr.for_each_operand(|operand| is_constant &= operand.as_constant().is_some());
                let value = is_constant.then(|| self.setting.evaluate(expr))??;
                Some(Expr::constant(value, expr.ty.clone()))
            }
            _ => None,
        }
    }

    fn inline_let(&mut self, place: usize) -> Option<Expr> {
        if let Some((known, size)) = self.lets.get(&place) {
            self.size += size;
            return (self.size < MOST_EXPRESSIONS).then(|| known.clone());
        }
        let size_before = self.size;
        let inlined = self.inline_call(self.setting.rules.derived[place].function, &[])?;
        self.lets.insert(place, (inlined.clone(), self.size - size_before));
        Some(inlined)
    }

    fn inline_call(&mut self, id: FunctionId, arguments: &[Expr]) -> Option<Expr> {
        let Function { body, .. } = self.setting.program.function(id);
        let returns = body.contains(&mut |inner| matches!(inner.kind, ExprKind::Return(_)));
        if returns || self.size > MOST_EXPRESSIONS || self.calls.contains(&id) {
            return None;
        }
        let mut frame = Frame::new(body);
        let mut steps = Vec::new();
        for (place, argument) in arguments.iter().enumerate() {
            let mut pattern = Pattern::Local(Local(place as u32));
            if !(is_atom(argument) && self.substitute(&pattern, argument.clone(), &mut frame)) {
                self.rename(&mut pattern, &argument.ty, &mut frame);
                steps.push(Expr::made(ExprKind::Bind(pattern, Box::new(argument.clone())), Type::Unit));
            }
        }
        self.calls.push(id);
        let body = self.rewrite(body, &mut frame);
        self.calls.pop();
        Some(if steps.is_empty() { body } else { Expr::block(steps.into_iter().chain([body]).collect()) })
    }

    fn rewrite_fold(&mut self, fold: &mut Fold, frame: &mut Frame) {
        for clause in &mut fold.clauses {
            match clause {
                Clause::If(condition) => self.rewrite_in_place(condition, frame),
                Clause::For(pattern, source) => {
                    self.rewrite_in_place(source, frame);
                    match self.by_index(pattern, source, frame) {
                        Some(indexed) => *clause = indexed,
                        None => self.rename(pattern, &source.ty.element().unwrap_or(Type::Never), frame),
                    }
                }
            }
        }
        self.rewrite_in_place(&mut fold.element, frame);

        // The sum of a list that a comprehension made is the sum of that comprehension.
        if let ([Clause::For(Pattern::Local(item), source)], ExprKind::Local(element)) =
            (&fold.clauses[..], &fold.element.kind)
            && let ExprKind::Fold(list) = &source.kind
            && (item, list.reducer) == (element, Reducer::List)
            && matches!(fold.reducer, Reducer::Sum | Reducer::Count)
        {
            let mut frame = Frame::new(source);
            *fold = Fold { reducer: fold.reducer, ..(**list).clone() };
            // The list may be inlined elsewhere too, and this is not a copy of that.
            self.rewrite_fold(fold, &mut frame);
        }
    }

    /// A loop over indices that does the work of one over genes.
    fn by_index(&mut self, pattern: &Pattern, source: &Expr, frame: &mut Frame) -> Option<Clause> {
        source.contains(&mut |inner| matches!(inner.kind, ExprKind::State(_))).then_some(())?;
        let index = self.builder.local(Type::Int);
        let (indices, list) = match &source.kind {
            ExprKind::Slice(list, indices) if matches!(list.kind, ExprKind::State(_)) => ((**indices).clone(), &**list),
            _ => (Expr::constant(Value::range(0, self.length(source)? - 1), Type::list(Type::Int)), source),
        };
        let item = item_of(list, &self.builder.read(index))?;
        self.substitute(pattern, item, frame).then_some(Clause::For(Pattern::Local(index), indices))
    }

    /// The length of a list that [`item_of`] can index.
    fn length(&self, list: &Expr) -> Option<i64> {
        list.ty.element().filter(|_| matches!(list.ty, Type::List(_)))?;
        match &list.kind {
            ExprKind::State(variable) => Some(self.setting.space.variables()[*variable].length as i64),
            ExprKind::Constant(items) => items.item_count(),
            ExprKind::Intrinsic(Intrinsic::Enumerate | Intrinsic::Zip, lists) => {
                let length = self.length(lists.first()?)?;
                lists.iter().all(|list| self.length(list) == Some(length)).then_some(length)
            }
            _ => None,
        }
    }

    /// Lets `value`, which is cheap and cannot change, stand for a pattern's locals. It fails if one is assigned to.
    fn substitute(&mut self, pattern: &Pattern, value: Expr, frame: &mut Frame) -> bool {
        match pattern {
            Pattern::Ignore => true,
            Pattern::Local(local) if frame.assigned.contains(local) => false,
            Pattern::Local(local) => {
                frame.replacements.insert(*local, value);
                true
            }
            Pattern::Tuple(parts) => parts.iter().enumerate().all(|(place, part)| {
                let item = match &value.kind {
                    ExprKind::Tuple(items) => items[place].clone(),
                    _ => self.inline(&value.clone().item(place)),
                };
                self.substitute(part, item, frame)
            }),
        }
    }

    /// Gives a pattern's locals new places in the builder.
    fn rename(&mut self, pattern: &mut Pattern, ty: &Type, frame: &mut Frame) {
        match pattern {
            Pattern::Ignore => {}
            Pattern::Local(local) => {
                let renamed = self.builder.local(ty.clone());
                frame.replacements.insert(std::mem::replace(local, renamed), self.builder.read(renamed));
            }
            Pattern::Tuple(parts) => {
                for (place, part) in parts.iter_mut().enumerate() {
                    self.rename(part, ty.tuple_items().map_or(&Type::Never, |items| &items[place]), frame);
                }
            }
        }
    }
}

/// Whether it can neither fail nor change while a clause runs.
fn is_atom(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Constant(_) | ExprKind::State(_))
}

/// The item of a state variable or a constant, or of several that are zipped or enumerated.
fn item_of(list: &Expr, index: &Expr) -> Option<Expr> {
    let kind = match &list.kind {
        ExprKind::Intrinsic(how, lists) => {
            let first = (*how == Intrinsic::Enumerate).then(|| Some(index.clone()));
            ExprKind::Tuple(
                first.into_iter().chain(lists.iter().map(|list| item_of(list, index))).collect::<Option<_>>()?,
            )
        }
        _ => ExprKind::Index(Box::new(list.clone()), Box::new(index.clone())),
    };
    Some(Expr::new(kind, list.ty.element()?, list.span))
}

pub fn assigned_locals(expr: &Expr) -> FxHashSet<Local> {
    let mut assigned = FxHashSet::default();
    expr.contains(&mut |inner| {
        if let ExprKind::Assign(place, ..) = &inner.kind
            && let Root::Local(local) = place.root
        {
            assigned.insert(local);
        }
        false
    });
    assigned
}

/// Whether `expr`, or anything that it calls, may read the state.
pub fn reads_state(expr: &Expr, setting: Setting) -> bool {
    let is_read = |inner: &Expr| matches!(inner.kind, ExprKind::State(_) | ExprKind::Within(..));
    reaches(expr, setting, &mut FxHashMap::default(), &is_read, false)
}

/// Whether `expr`, or anything that it calls, has a `while` or a recursion, or turns to another model.
pub fn may_not_end(expr: &Expr, setting: Setting) -> bool {
    let is_risk = |inner: &Expr| matches!(inner.kind, ExprKind::While(..) | ExprKind::Within(..));
    reaches(expr, setting, &mut FxHashMap::default(), &is_risk, true)
}

/// Whether `test` holds anywhere in `expr` or its calls. A recursive call counts as `if_recursive`.
fn reaches(
    expr: &Expr,
    setting: Setting,
    known: &mut FxHashMap<FunctionId, bool>,
    test: &dyn Fn(&Expr) -> bool,
    if_recursive: bool,
) -> bool {
    expr.contains(&mut |inner| {
        test(inner)
            || setting.callee(inner).is_some_and(|id| {
                if let Some(&answer) = known.get(&id) {
                    return answer;
                }
                known.insert(id, if_recursive);
                let answer =
                    with_stack(|| reaches(&setting.program.function(id).body, setting, known, test, if_recursive));
                known.insert(id, answer);
                answer
            })
    })
}
