//! Checking each body once for each list of argument types, and the cells whose types only widen.

use std::sync::Arc;

use super::Checker;
use super::body::{Body, Home, Role, last_step};
use super::graph::Node;
use crate::base::{Diagnostic, Span, with_stack};
use crate::language::ir::{Expr, ExprKind, Function, FunctionId, Memo};
use crate::language::value::{ModelId, Type};

/// The most parts that one type may have, and the deepest that they may nest.
const MAX_TYPE_PARTS: usize = 10_000;
const MAX_TYPE_DEPTH: usize = 300;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct FunctionKey {
    /// A place in the source that belongs to this body alone, or to it and others with another `part`.
    pub definition: Span,
    pub part: usize,
    pub model: Option<ModelId>,
    pub arguments: Vec<Type>,
    pub names_only: bool,
}

#[derive(Clone)]
pub(super) struct Instance {
    pub key: FunctionKey,
    pub result: Type,
    /// The last pass that checked it.
    pub pass: usize,
    is_open: bool,
    is_recursive: bool,
}

pub(super) struct Request<'a> {
    pub name: &'a str,
    pub definition: Span,
    pub part: usize,
    pub arguments: Vec<Type>,
    pub home: Home,
    pub role: Role,
}

/// A function that code may call.
#[derive(Clone)]
pub(super) struct Callee {
    pub id: FunctionId,
    pub result: Type,
    /// Whether it is still being checked, so that using it is recursion.
    pub is_open: bool,
}

impl Callee {
    pub fn call(&self, arguments: Vec<Expr>, span: Span) -> Expr {
        Expr::new(ExprKind::Call(self.id, arguments), self.result.clone(), span)
    }
}

impl Body<'_> {
    /// The function that `request` describes, which `build` checks unless that has been done. Its parameters are the
    /// first locals of the body that `build` is given. `call` is the place to show with an error inside it.
    pub fn instance(&mut self, request: Request, call: Span, build: impl FnOnce(&mut Body) -> Expr) -> Callee {
        let Request { name, definition, part, arguments, home, role } = request;
        let checker = &mut *self.checker;
        let key = FunctionKey { definition, part, model: home.model, arguments, names_only: checker.run.names_only };
        let id = *checker.function_ids.entry(key.clone()).or_insert_with(|| {
            checker.program.functions.push(None);
            FunctionId(checker.program.functions.len() as u32 - 1)
        });
        self.facts.uses.push((Node::Function(id), call));

        let fresh = || Instance { key: key.clone(), result: Type::Never, pass: 0, is_open: false, is_recursive: false };
        let instance = checker.functions.entry(id).or_insert_with(fresh);
        if instance.pass == checker.pass || (1..checker.run.first_pass).contains(&instance.pass) {
            instance.is_recursive |= instance.is_open;
            return Callee { id, result: instance.result.clone(), is_open: instance.is_open };
        }
        (instance.pass, instance.is_open, instance.is_recursive) = (checker.pass, true, false);

        let mut inner = Body::new(checker, Node::Function(id), home, role);
        let parameters = key.arguments.len();
        inner.locals = key.arguments;
        let body = with_stack(|| build(&mut inner));
        let (body, result) = inner.conclude(id, name, body);
        let Body { locals, facts, .. } = inner;
        let memo = facts.is_memo.then(|| Arc::new(Memo::new(name, id, home.model)));
        let function = Function {
            name: name.to_owned(),
            span: definition,
            parameters,
            locals,
            result: result.clone(),
            body,
            memo,
            running: Default::default(),
        };
        checker.program.functions[id.0 as usize] = Some(Arc::new(function));
        checker.facts.insert(Node::Function(id), facts);
        Callee { id, result, is_open: false }
    }

    /// A call, without arguments, of a function that has been checked.
    pub fn call_checked(&self, function: FunctionId, span: Span) -> Expr {
        Expr::new(ExprKind::Call(function, Vec::new()), self.checker.program.function(function).result.clone(), span)
    }

    /// Settles a function's result, and widens its body and its `return`s to that.
    fn conclude(&mut self, id: FunctionId, name: &str, mut body: Expr) -> (Expr, Type) {
        let mut result = body.ty.clone();
        if let Some((returned, place)) = self.returned.clone() {
            result = returned.join(&body.ty).unwrap_or_else(|| {
                let (ends, returns) = (body.ty.described(), returned.described());
                let (end, error) = if body.ty == Type::Unit {
                    let message = format!("`{name}` returns {returns}, but it can also end without a value");
                    let help = "end it with the value that it gives when no `return` is reached";
                    (self.checker.functions[&id].key.definition, Diagnostic::program(message).help(help))
                } else {
                    let message = format!("`{name}` ends with {ends}, but elsewhere it returns {returns}");
                    (last_step(&body).span, Diagnostic::program(message))
                };
                body = self.error(end, error.label(place, "it returns here"));
                returned
            });
        }
        let instance = self.checker.functions.get_mut(&id).expect("it was entered when checking began");
        if instance.is_recursive {
            result = instance.result.join(&result).unwrap_or(result);
            if result != instance.result {
                self.checker.run.widened = Some(instance.key.definition);
            }
        }
        (instance.result, instance.is_open) = (result.clone(), false);
        if self.returned.is_some() {
            rewrite_returns(&mut body, &mut |value| value.widened(&result));
        }
        (body.widened(&result), result)
    }

    /// Counts the work of an expression of this type, and gives false if checking must be given up.
    pub fn spend(&mut self, ty: &Type, span: Span) -> bool {
        let run = &mut self.checker.run;
        if run.abort.is_some() {
            return false;
        }
        let mut parts = 0;
        let complaint = if !is_modest(ty, 0, &mut parts) {
            "the type of this is too large, or grows without end"
        } else if parts > run.steps_left {
            "this program takes too many steps to check"
        } else {
            run.steps_left -= parts;
            run.abort = run.limits.check().err();
            return true;
        };
        let help = "look for a function that calls itself with ever larger tuples or lists, or a `var` that is put inside itself";
        run.abort = Some(Diagnostic::program(complaint).at(span).help(help));
        false
    }
}

impl Checker {
    /// Starts a variable's type for this pass, and gives it. It is at least what earlier passes found, unless that no
    /// longer fits its first value.
    pub(super) fn open_cell(&mut self, owner: Node, variable: Span, first: &Type) -> Type {
        let cell = self.cells.entry((owner, variable)).or_insert(Type::Never);
        *cell = cell.join(first).unwrap_or_else(|| first.clone());
        cell.clone()
    }

    /// Makes room in a variable's type for `assigned`, and gives the result, unless they have nothing in common.
    pub(super) fn widen_cell(&mut self, owner: Node, variable: Span, assigned: &Type) -> Option<Type> {
        let cell = self.cells.get_mut(&(owner, variable))?;
        let joined = cell.join(assigned)?;
        if joined != *cell {
            *cell = joined.clone();
            self.run.widened = Some(variable);
        }
        Some(joined)
    }

    /// Takes a function out of the program.
    pub(super) fn forget(&mut self, id: FunctionId) -> Option<Arc<Function>> {
        self.function_ids.remove(&self.functions.remove(&id)?.key);
        self.facts.remove(&Node::Function(id));
        self.program.functions[id.0 as usize].take()
    }
}

/// Replaces the value of every `return` in `expr`.
pub(super) fn rewrite_returns(expr: &mut Expr, rewrite: &mut impl FnMut(Expr) -> Expr) {
    expr.for_each_operand_mut(|operand| with_stack(|| rewrite_returns(operand, rewrite)));
    if let ExprKind::Return(value) = &mut expr.kind {
        **value = rewrite(std::mem::replace(value, Expr::unit()));
    }
}

/// Whether a type is within the limits. Types share their parts, so one may be far larger than its source.
fn is_modest(ty: &Type, depth: usize, parts: &mut usize) -> bool {
    *parts += 1;
    *parts <= MAX_TYPE_PARTS
        && depth <= MAX_TYPE_DEPTH
        && match ty {
            Type::Tuple(items) | Type::Record(_, items) => items.iter().all(|item| is_modest(item, depth + 1, parts)),
            Type::List(element) | Type::Set(element) => is_modest(element, depth + 1, parts),
            Type::Map(key, value) => is_modest(key, depth + 1, parts) && is_modest(value, depth + 1, parts),
            _ => true,
        }
}
