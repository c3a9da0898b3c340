//! Rewrites a clause as one expression, so that its structure can be read: helpers and `let`s are inlined, what is
//! constant is folded, and a comprehension over a state variable becomes one over its indices. The clause must
//! not change the state.
//!
//! ```text
//! sum(w * b for (w, b) in zip(WEIGHTS, pick))    becomes    sum([3, 5][k] * pick[k] for k in 0..<2)
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::{assigned_locals, is_operation};
use crate::base::{Limits, with_stack};
use crate::language::interpreter::Interpreter;
use crate::language::ir::{
    Builder, Clause, Derived, Expr, ExprKind, Fold, FunctionId, Intrinsic, Local, Pattern, Reducer, Root,
};
use crate::language::value::{ModelValue, Type, Value};

/// Past this many expressions, or this many calls deep, calls and `let`s stay as they are.
const MOST_EXPRESSIONS: usize = 20_000;
const DEEPEST_CALL: usize = 64;
/// A larger `let` stays as it is, and so is computed only once, unless it holds a comprehension or is a condition.
const LARGEST_PLAIN_LET: usize = 200;

pub struct Inliner<'a> {
    /// It gives the parameters. Its state is not read.
    model: &'a ModelValue,
    /// The length that each state variable always has, if it is a list.
    lengths: Vec<usize>,
    limits: &'a Limits,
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
    pub fn new(builder: Builder<'a>, model: &'a ModelValue, lengths: Vec<usize>, limits: &'a Limits) -> Inliner<'a> {
        Inliner { model, lengths, limits, builder, lets: FxHashMap::default(), calls: Vec::new(), size: 0 }
    }

    /// Inlines an expression whose locals are the builder's, and which [`is_readable`].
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
            ExprKind::Derived(place) if self.derived(*place).reads_state => self.inline_let(*place),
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
            ExprKind::Within(model, inner) => {
                self.rewrite_in_place(model, frame);
                let mut steps = Vec::new();
                self.rename_within(inner, frame, &mut steps);
                (!steps.is_empty()).then(|| Expr::block(steps.into_iter().chain([expr.clone()]).collect()))
            }
            ExprKind::Assign(place, ..) => {
                if let Root::Local(local) = &mut place.root
                    && let Some(ExprKind::Local(renamed)) = frame.replacements.get(local).map(|to| &to.kind)
                {
                    *local = *renamed;
                }
                self.rewrite_operands(expr, frame);
                None
            }
            ExprKind::Block(steps) => {
                steps.iter_mut().for_each(|step| self.rewrite_in_place(step, frame));
                let last = steps.pop()?;
                steps.retain(|step| step.as_constant().is_none());
                steps.push(last);
                (steps.len() == 1).then(|| steps.remove(0))
            }
            ExprKind::Call(function, arguments) => {
                arguments.iter_mut().for_each(|argument| self.rewrite_in_place(argument, frame));
                self.inline_call(*function, arguments)
            }
            // What is left of the kinds that `is_readable` allows binds no local.
            _ => {
                self.rewrite_operands(expr, frame);
                self.folded(expr)
            }
        }
    }

    fn rewrite_operands(&mut self, expr: &mut Expr, frame: &mut Frame) {
        expr.for_each_operand_mut(|operand| self.rewrite_in_place(operand, frame));
    }

    /// What an operation comes to, if its rewritten operands show that.
    fn folded(&self, expr: &Expr) -> Option<Expr> {
        if let ExprKind::Intrinsic(Intrinsic::Len, operands) = &expr.kind
            && matches!(operands[0].kind, ExprKind::State(_))
        {
            return self.length(&operands[0]).map(Expr::int);
        }
        if let ExprKind::Item(tuple, place) = &expr.kind
            && let ExprKind::Tuple(items) = &tuple.kind
            && items.iter().all(is_atom)
        {
            return Some(items[*place].clone());
        }
        let mut is_constant = is_foldable(expr);
        expr.for_each_operand(|operand| is_constant &= operand.as_constant().is_some());
        let mut interpreter = is_constant.then(|| Interpreter::new(self.builder.program, self.limits))?;
        let value = interpreter.evaluate(expr, &mut Vec::new(), Some(self.model)).ok()?;
        Some(Expr::constant(value, expr.ty.clone()))
    }

    /// Renames the locals of an expression that sees another model's state and `let`s, and changes nothing else.
    /// What stands for a local may read this model's state, so `steps` gives it to a new local beforehand.
    fn rename_within(&mut self, expr: &mut Expr, frame: &mut Frame, steps: &mut Vec<Expr>) {
        self.size += 1;
        expr.for_each_operand_mut(|operand| with_stack(|| self.rename_within(operand, frame, steps)));
        if let ExprKind::Bind(pattern, value) = &mut expr.kind {
            self.rename(pattern, &value.ty, frame);
        } else if let ExprKind::Local(local) = &expr.kind
            && let Some(replacement) = frame.replacements.get(local).cloned()
        {
            *expr = replacement;
            if !matches!(expr.kind, ExprKind::Local(_) | ExprKind::Constant(_)) {
                let held = self.builder.local(expr.ty.clone());
                steps.push(Expr::bind(held, std::mem::replace(expr, self.builder.read(held))));
            }
        }
    }

    fn derived(&self, place: usize) -> &'a Derived {
        &self.builder.program.model(self.model.ty.id).derived[place]
    }

    fn inline_let(&mut self, place: usize) -> Option<Expr> {
        if let Some((known, size)) = self.lets.get(&place) {
            self.size += size;
            return (self.size < MOST_EXPRESSIONS).then(|| known.clone());
        }
        let size_before = self.size;
        let mut inlined = self.inline_call(self.derived(place).function, &[])?;
        let mut size = self.size - size_before;
        let has_structure =
            |expr: &Expr| expr.ty == Type::Bool || expr.contains(&mut |inner| matches!(inner.kind, ExprKind::Fold(_)));
        if size > LARGEST_PLAIN_LET && inlined.as_constant().is_none() && !has_structure(&inlined) {
            (inlined.kind, size) = (ExprKind::Derived(place), 1);
        }
        if self.size < MOST_EXPRESSIONS {
            self.lets.insert(place, (inlined.clone(), size));
        }
        Some(inlined)
    }

    fn inline_call(&mut self, id: FunctionId, arguments: &[Expr]) -> Option<Expr> {
        let function = self.builder.program.function(id);
        let body = &function.body;
        let has_room = self.size < MOST_EXPRESSIONS && self.calls.len() < DEEPEST_CALL;
        if !has_room || function.memo.is_some() || self.calls.contains(&id) || !is_readable(body) {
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

    /// A loop over indices that does the work of one over a state variable.
    fn by_index(&mut self, pattern: &Pattern, source: &Expr, frame: &mut Frame) -> Option<Clause> {
        source.contains(&mut |inner| matches!(inner.kind, ExprKind::State(_))).then_some(())?;
        let index = self.builder.local(Type::Int);
        let (indices, list) = match &source.kind {
            // A slice that does not fit is an error, even if the loop never reads the items that are missing.
            ExprKind::Slice(list, indices) if self.has_indices(list, indices) => ((**indices).clone(), &**list),
            _ => (Expr::constant(Value::range(0, self.length(source)? - 1), Type::list(Type::Int)), source),
        };
        let item = item_of(list, &self.builder.read(index))?;
        self.substitute(pattern, item, frame).then_some(Clause::For(Pattern::Local(index), indices))
    }

    /// Whether `list` is a state variable, and `indices` a constant range that lies within it.
    fn has_indices(&self, list: &Expr, indices: &Expr) -> bool {
        let (ExprKind::State(_), Some(Value::Range(range))) = (&list.kind, indices.as_constant()) else { return false };
        self.length(list).is_some_and(|length| *range.start() >= 0 && *range.end() < length)
    }

    /// The length of a list that [`item_of`] can index.
    fn length(&self, list: &Expr) -> Option<i64> {
        list.ty.element().filter(|_| matches!(list.ty, Type::List(_)))?;
        match &list.kind {
            ExprKind::State(variable) => Some(self.lengths[*variable] as i64),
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

/// Whether a function with this body can be inlined: it never returns early, and in what another model sees, locals
/// are only bound and read.
fn is_readable(body: &Expr) -> bool {
    use ExprKind::*;
    let mut is_loop_or_change = |inner: &Expr| matches!(inner.kind, For(..) | Fold(_) | Assign(..));
    !body.contains(&mut |inner| match &inner.kind {
        Within(_, seen) => seen.contains(&mut is_loop_or_change),
        Local(_) | Call(..) | And(_) | Or(_) | If(..) | Block(_) | Fail(..) => false,
        Bind(..) | Assign(..) | For(..) | While(..) | Fold(_) | Break | Continue => false,
        _ => !is_operation(inner),
    })
}

/// Whether it is replaced by its value when its operands are constants.
fn is_foldable(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(expr.kind, Global(_) | Parameter(_) | Derived(_) | Unary(..) | Binary(..) | And(_) | Or(_) | Widen(_))
        || matches!(expr.kind, Tuple(_) | List(_) | Range { .. } | Item(..) | Index(..) | Intrinsic(..))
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
