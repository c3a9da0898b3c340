//! From IR to specialised code, in one pass that knows which variables hold constants at each point.

use rustc_hash::{FxHashMap, FxHashSet};

use super::state::Memo;
use super::{Facts, Label, Node, Op, PathStep, Unit, Var, Variable};
use crate::analysis::Summaries;
use crate::base::{Limits, with_stack};
use crate::language::ir::{
    BinaryOp, Expr, ExprKind, FunctionId, Intrinsic, Local, Model, Pattern, Place, Program, Root, Step,
};
use crate::language::value::{ModelValue, Type, Value};

/// How deeply specialised code may nest, so that dropping it cannot overflow the stack.
const MAX_DEPTH: usize = 1000;
/// An entry point of more nodes than this would take too long to compile.
const MAX_SIZE: usize = 50_000;
/// The most expressions that are translated for one entry point, which may be many more than are kept.
const MAX_WORK: usize = 1_000_000;
/// A variable that holds a string of at most this many bytes is followed as a constant.
const MAX_FOLLOWED_STRING: usize = 16;
pub const TOO_LARGE: &str = "rules of this size";
pub(super) const OPAQUE_VALUES: &str = "Positions, models, trees or results as values";

pub(super) struct Translator<'a> {
    pub program: &'a Program,
    pub model: &'a Model,
    /// A value of the model, which holds its arguments. `None` for a rule set.
    pub instance: Option<&'a ModelValue>,
    pub limits: &'a Limits,
    pub summaries: Summaries<'a>,
    pub unit: Unit,
    /// The functions that are called and not inlined. Each is the routine after its place here.
    pub called: Vec<FunctionId>,
    /// The nodes made and kept so far, and the expressions translated, kept or not.
    pub size: usize,
    pub work: usize,
    pub depth: usize,
    pub flow: Flow,
    /// For each label, what holds on every way out through it.
    pub exits: Vec<Flow>,
    pub frame: Frame,
    /// The variables that stand for a rule set's parameters, and for the state.
    pub parameters: Vec<Var>,
    pub state: Vec<Var>,
    /// The places of the `let`s that are not constants, ascending, and a memo for each unless they are too many.
    pub varying_lets: Vec<usize>,
    pub memos: Vec<Memo>,
}

/// The mutable variables that are known to hold a constant at some point; `None` if that point is never reached.
#[derive(Clone, Default)]
pub(super) struct Flow(pub Option<FxHashMap<Var, Value>>);

impl Flow {
    pub fn get(&self, variable: Var) -> Option<&Value> {
        self.0.as_ref()?.get(&variable)
    }

    pub fn set(&mut self, variable: Var, value: Option<&Value>) {
        let Some(known) = &mut self.0 else { return };
        // Other values may take long to compare.
        match value {
            Some(value @ (Value::Bool(_) | Value::Int(_) | Value::Enum(..))) => known.insert(variable, value.clone()),
            Some(value @ Value::String(text)) if text.len() <= MAX_FOLLOWED_STRING => {
                known.insert(variable, value.clone())
            }
            _ => known.remove(&variable),
        };
    }

    /// Forgets the variables from `first` on, which nothing reads again.
    pub fn forget_from(&mut self, first: Var) {
        self.0.iter_mut().for_each(|known| known.retain(|variable, _| variable.0 < first.0));
    }

    /// Keeps what also holds on another way to the same point.
    pub fn merge(&mut self, other: &Flow) {
        match (&mut self.0, &other.0) {
            (Some(ours), Some(theirs)) => ours.retain(|variable, value| theirs.get(variable) == Some(value)),
            (None, _) => self.clone_from(other),
            (_, None) => {}
        }
    }
}

/// The function being translated, which may be inlined in others.
#[derive(Default)]
pub(super) struct Frame {
    pub types: Vec<Type>,
    pub assigned: FxHashSet<Local>,
    /// A constant or a `Read` for each local that has been bound.
    pub locals: FxHashMap<Local, Node>,
    /// Where `return` goes, and `break` and `continue` of each open loop.
    pub exit: Option<Label>,
    pub loops: Vec<(Label, Label)>,
    /// How many functions of this routine are open.
    pub nesting: usize,
}

impl Translator<'_> {
    pub fn translate(&mut self, expr: &Expr) -> Node {
        if self.flow.0.is_none() {
            return self.fail();
        }
        let size = self.size.max(self.unit.variables.len());
        if self.depth > MAX_DEPTH || size > MAX_SIZE || self.work > MAX_WORK || self.limits.check().is_err() {
            return self.unsupported(TOO_LARGE);
        }
        self.work += 1;
        self.depth += 1;
        let node = with_stack(|| self.translate_kind(expr));
        self.depth -= 1;
        node
    }

    fn translate_kind(&mut self, expr: &Expr) -> Node {
        let ty = expr.ty.clone();
        let op = match &expr.kind {
            ExprKind::Constant(value) => return Node::constant(value.clone(), ty),
            ExprKind::Local(local) => return self.read_local(*local),
            ExprKind::Global(global) => {
                let value = global.value.get().map(|value| Node::constant(value.clone(), ty));
                return value.unwrap_or_else(|| self.unsupported("a top-level `let` that has not run yet"));
            }
            ExprKind::Parameter(place) => {
                let value = self.instance.map(|model| Node::constant(model.arguments.values[*place].clone(), ty));
                return value.unwrap_or_else(|| self.read(self.parameters[*place]));
            }
            ExprKind::State(place) => return self.read(self.state[*place]),
            ExprKind::Derived(place) => return self.read_derived(*place, ty),
            ExprKind::And(operands) => return self.short_circuit(false, operands),
            ExprKind::Or(operands) => return self.short_circuit(true, operands),
            ExprKind::If(arms, otherwise) => return self.choose(arms, otherwise, &ty),
            ExprKind::Block(steps) => {
                let steps = self.translate_all(steps);
                return self.block(steps);
            }
            ExprKind::Bind(pattern, value) => {
                let value = self.translate(value);
                return self.bind(pattern, value);
            }
            ExprKind::Assign(place, op, value) => return self.assign(place, *op, value),
            ExprKind::Fold(fold) => return self.fold(fold, expr),
            ExprKind::For(pattern, source, body) => return self.for_statement(pattern, source, body),
            ExprKind::While(condition, body) => return self.while_statement(condition, body, expr),
            ExprKind::Break => return self.leave(self.frame.loops.last().map(|labels| labels.0), Node::unit()),
            ExprKind::Continue => return self.leave(self.frame.loops.last().map(|labels| labels.1), Node::unit()),
            ExprKind::Return(value) => {
                let value = self.translate(value);
                return self.leave(self.frame.exit, value);
            }
            ExprKind::Fail(..) => return self.fail(),
            ExprKind::Call(function, arguments) if let Some(memo) = &self.program.function(*function).memo => {
                return self.call_memo(*function, memo, arguments, ty);
            }
            ExprKind::Call(function, arguments) => return self.call(*function, arguments),
            ExprKind::Emit(operands) => {
                let operands = self.translate_all(operands);
                return self.node(Op::Emit, operands, Type::Unit);
            }
            ExprKind::EmitState => return self.emit_state(),
            ExprKind::Tentative(body) => return self.tentative(body),
            ExprKind::Intrinsic(Intrinsic::Moves | Intrinsic::After, _) => return self.unsupported("another model"),
            ExprKind::Intrinsic(Intrinsic::Text, all) if all.iter().any(|one| matches!(one.ty, Type::Model(_))) => {
                return self.unsupported("another model");
            }
            ExprKind::Intrinsic(intrinsic, _) => Op::Intrinsic(*intrinsic),
            ExprKind::Unary(op, _) => Op::Unary(*op),
            ExprKind::Binary(op, ..) => Op::Binary(*op),
            ExprKind::Widen(_) => Op::Widen,
            ExprKind::Tuple(_) => Op::Tuple,
            ExprKind::List(_) | ExprKind::Set(_) | ExprKind::Map(_) => Op::Literal,
            ExprKind::Range { inclusive, .. } => Op::Range { inclusive: *inclusive },
            ExprKind::Item(_, place) => Op::Item(*place),
            ExprKind::Index(..) => Op::Index,
            ExprKind::Slice(..) => Op::Slice,
            ExprKind::Within(model, member) => {
                // A helper's arguments are this function's locals, which the interpreter would not have.
                let is_closed = match &member.kind {
                    ExprKind::Parameter(_) | ExprKind::State(_) | ExprKind::Derived(_) | ExprKind::Constant(_) => true,
                    ExprKind::Call(_, arguments) => arguments.iter().all(|argument| argument.as_constant().is_some()),
                    _ => false,
                };
                let of_model = |model| ExprKind::Within(model, member.clone());
                return if is_closed { self.member(model, of_model, ty) } else { self.unsupported(OPAQUE_VALUES) };
            }
            ExprKind::Field(result, name) => return self.member(result, |result| ExprKind::Field(result, name), ty),
            _ => return self.unsupported(OPAQUE_VALUES),
        };
        let operands = expr.operands().into_iter().map(|operand| self.translate(operand)).collect();
        self.operation(op, operands, ty)
    }

    pub fn translate_all(&mut self, operands: &[Expr]) -> Vec<Node> {
        operands.iter().map(|operand| self.translate(operand)).collect()
    }

    /// What `read` takes from a model or a result, such as `m.x`, which is a constant if its subject is.
    fn member(&mut self, subject: &Expr, read: impl FnOnce(Box<Expr>) -> ExprKind, ty: Type) -> Node {
        if let Some(value) = self.translate(subject).as_constant() {
            let closed = Expr::made(read(Box::new(Expr::constant(value.clone(), subject.ty.clone()))), ty.clone());
            if let Ok(value) = self.interpreter().evaluate(&closed, &mut Vec::new(), None) {
                return Node::constant(value, ty);
            }
        }
        self.unsupported(OPAQUE_VALUES)
    }

    pub fn fail(&mut self) -> Node {
        self.flow = Flow(None);
        Node::new(Op::Fail, Vec::new(), Type::Never)
    }

    pub fn unsupported(&mut self, what: &'static str) -> Node {
        if self.flow.0.take().is_some() {
            self.unit.unsupported.get_or_insert(what);
        }
        Node::new(Op::Unsupported, Vec::new(), Type::Never)
    }

    pub fn variable(&mut self, ty: Type, is_mutable: bool) -> Var {
        self.unit.variables.push(Variable { ty, is_mutable, write_depth: 0, facts: Facts::Nothing });
        Var(self.unit.variables.len() - 1)
    }

    pub fn read(&mut self, variable: Var) -> Node {
        let ty = self.unit.variables[variable.0].ty.clone();
        match self.flow.get(variable) {
            Some(value) => Node::constant(value.clone(), ty),
            None => self.node(Op::Read(variable), Vec::new(), ty),
        }
    }

    fn read_local(&mut self, local: Local) -> Node {
        match self.frame.locals.get(&local) {
            Some(Node { op: Op::Read(variable), .. }) => self.read(*variable),
            Some(constant) => constant.clone(),
            None => self.unsupported("a variable that may have no value"),
        }
    }

    /// Gives a variable its first value.
    pub fn define(&mut self, variable: Var, value: Node) -> Node {
        self.flow.set(variable, value.as_constant());
        self.node(Op::Bind(variable), vec![value], Type::Unit)
    }

    /// Something that stands for a value any number of times. What must run first is added to `steps`.
    pub fn held(&mut self, value: Node, steps: &mut Vec<Node>) -> Node {
        match value.op {
            Op::Constant(_) => value,
            Op::Read(variable) if !self.unit.variables[variable.0].is_mutable => value,
            _ => {
                let (ty, variable) = (value.ty.clone(), self.variable(value.ty.clone(), false));
                steps.push(self.define(variable, value));
                Node::new(Op::Read(variable), Vec::new(), ty)
            }
        }
    }

    pub fn bind(&mut self, pattern: &Pattern, value: Node) -> Node {
        let mut steps = Vec::new();
        match pattern {
            _ if value.ty == Type::Never => {
                return self.block(vec![value, Node::new(Op::Fail, Vec::new(), Type::Never)]);
            }
            Pattern::Ignore => steps.push(value),
            Pattern::Local(local) if self.frame.assigned.contains(local) => {
                let ty = self.frame.types[local.0 as usize].clone();
                let variable = self.variable(ty.clone(), true);
                steps.push(self.define(variable, value));
                self.frame.locals.insert(*local, Node::new(Op::Read(variable), Vec::new(), ty));
            }
            Pattern::Local(local) => {
                let held = self.held(value, &mut steps);
                self.frame.locals.insert(*local, held);
            }
            Pattern::Tuple(parts) => {
                let tuple = self.held(value, &mut steps);
                for (place, (part, ty)) in parts.iter().zip(tuple.ty.tuple_items().unwrap_or_default()).enumerate() {
                    let item = self.operation(Op::Item(place), vec![tuple.clone()], ty.clone());
                    steps.push(self.bind(part, item));
                }
            }
        }
        steps.push(Node::unit());
        self.block(steps)
    }

    fn assign(&mut self, place: &Place, op: Option<BinaryOp>, value: &Expr) -> Node {
        let (mut path, mut operands) = (Vec::new(), Vec::new());
        for step in &place.path {
            path.push(match step {
                Step::Item(item) => PathStep::Item(*item),
                Step::Index(index) => {
                    operands.push(self.translate(index));
                    PathStep::Index
                }
            });
        }
        operands.push(self.translate(value));
        let variable = match place.root {
            Root::State(place) => self.state[place],
            Root::Local(local) => match self.frame.locals.get(&local) {
                Some(Node { op: Op::Read(variable), .. }) => *variable,
                _ => return self.block(operands),
            },
        };
        let mut steps = vec![self.store(variable, path, op, operands)];
        if let Root::State(place) = place.root {
            self.forget_derived(place, &mut steps);
        }
        self.block(steps)
    }

    pub fn store(&mut self, variable: Var, path: Vec<PathStep>, op: Option<BinaryOp>, operands: Vec<Node>) -> Node {
        let depth = &mut self.unit.variables[variable.0].write_depth;
        *depth = path.len().max(usize::from(op.is_some())).max(*depth);
        self.flow.set(variable, operands[0].as_constant().filter(|_| path.is_empty() && op.is_none()));
        self.node(Op::Assign(variable, path, op), operands, Type::Unit)
    }

    fn short_circuit(&mut self, decisive: bool, operands: &[Expr]) -> Node {
        let (mut kept, mut after) = (Vec::new(), Flow(None));
        for operand in operands {
            let operand = self.translate(operand);
            let truth = operand.as_constant().map(Value::as_bool);
            kept.push(operand);
            match truth {
                Some(truth) if truth == decisive => break,
                Some(_) => {}
                None => after.merge(&self.flow),
            }
        }
        self.flow.merge(&after);
        self.junction(decisive, kept)
    }

    fn choose(&mut self, arms: &[(Expr, Expr)], otherwise: &Expr, ty: &Type) -> Node {
        let [(condition, value), rest @ ..] = arms else { return self.translate(otherwise) };
        if self.depth > MAX_DEPTH {
            return self.unsupported(TOO_LARGE);
        }
        let condition = self.translate(condition);
        self.depth += 1;
        let node = with_stack(|| {
            self.branch(condition, ty, |this| this.translate(value), |this| this.choose(rest, otherwise, ty))
        });
        self.depth -= 1;
        node
    }

    pub fn branch(
        &mut self,
        condition: Node,
        ty: &Type,
        then: impl FnOnce(&mut Self) -> Node,
        otherwise: impl FnOnce(&mut Self) -> Node,
    ) -> Node {
        if let Some(truth) = condition.as_constant() {
            return if truth.as_bool() { then(self) } else { otherwise(self) };
        }
        let before = self.flow.clone();
        if let (Op::Binary(BinaryOp::Equal), [Node { op: Op::Read(variable), .. }, value]) =
            (&condition.op, &condition.operands[..])
            && let Some(value) = value.as_constant()
        {
            self.flow.set(*variable, Some(value));
        }
        let then = then(self);
        let after = std::mem::replace(&mut self.flow, before);
        let otherwise = otherwise(self);
        self.flow.merge(&after);
        self.node(Op::If, vec![condition, then, otherwise], ty.clone())
    }

    pub fn label(&mut self) -> Label {
        self.exits.push(Flow(None));
        Label(self.exits.len() - 1)
    }

    pub fn leave(&mut self, label: Option<Label>, value: Node) -> Node {
        let Some(label) = label else { return self.unsupported("a jump out of an expression") };
        self.exits[label.0].merge(&std::mem::take(&mut self.flow));
        self.node(Op::Leave(label), vec![value], Type::Never)
    }

    /// Ends the code that may leave through `label`.
    pub fn scope(&mut self, label: Label, mut body: Node, ty: &Type) -> Node {
        let exit = std::mem::take(&mut self.exits[label.0]);
        match (&body.op, exit.0.is_some()) {
            (_, false) => return body,
            // A function that returns a constant at once gives a constant.
            (Op::Leave(left), _) if *left == label && body.operands[0].as_constant().is_some() => {
                self.flow = exit;
                return body.operands.swap_remove(0);
            }
            _ => self.flow.merge(&exit),
        }
        self.node(Op::Scope(label), vec![body], ty.clone())
    }
}
