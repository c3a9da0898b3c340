//! The dispatch on a node's kind, and conditions.

use cranelift_codegen::ir::InstBuilder;

use super::{List, Lowered, Lowerer, Val};
use crate::base::with_stack;
use crate::compile::specialise::{Facts, Interval, Node, Op};
use crate::language::ir::{BinaryOp, Intrinsic, Reducer, UnaryOp};
use crate::language::value::Type;

/// The most nodes that are evaluated whether or not they are needed, to save a branch that may be mispredicted.
const MAX_SPECULATED_NODES: usize = 24;

/// A value with its type and its facts.
pub type Operand<'o> = (Val, &'o Type, &'o Facts);

impl Lowerer<'_, '_> {
    pub fn lower(&mut self, node: &Node) -> Lowered {
        let value = self.view(node)?;
        if value.has_lists() {
            self.share(node);
        }
        Ok(value)
    }

    pub fn lower_all(&mut self, nodes: &[Node]) -> Lowered<Vec<Val>> {
        nodes.iter().map(|node| self.lower(node)).collect()
    }

    /// Evaluates a node whose value is not needed.
    pub fn run(&mut self, node: &Node) -> Lowered<()> {
        self.view(node).map(drop)
    }

    /// The value of a node, which may be a view of a variable that a later write changes.
    pub fn view(&mut self, node: &Node) -> Lowered {
        let mark = self.registers.mark();
        let value = with_stack(|| self.view_kind(node));
        // What a block binds may be used until the node around the block ends.
        if !matches!(node.op, Op::Block | Op::Bind(_)) {
            self.registers.free_since(mark);
        }
        let value = value?;
        match node.ty {
            Type::Never => Err(self.give_up()),
            Type::Unit => Ok(Val::UNIT),
            _ => Ok(self.refine(value, &node.facts)),
        }
    }

    /// Puts a constant in place of each number or length that the facts fix.
    pub fn refine(&mut self, value: Val, facts: &Facts) -> Val {
        match (value, facts) {
            (Val::Word(_), Facts::Integer(range)) if let Some(number) = range.only() => Val::Word(self.int(number)),
            (Val::List(list), Facts::Items(length, _)) if let Some(length) = length.only() => {
                Val::List(List { length: self.int(length), ..list })
            }
            (Val::Tuple(parts), Facts::Tuple(facts)) => {
                Val::Tuple(parts.into_iter().zip(facts.iter()).map(|(part, facts)| self.refine(part, facts)).collect())
            }
            (value, _) => value,
        }
    }

    fn view_kind(&mut self, node: &Node) -> Lowered {
        let operands = &node.operands[..];
        let done = |()| Val::UNIT;
        match &node.op {
            Op::Constant(value) => self.constant(value, &node.ty),
            Op::Read(variable) => self.read(*variable),
            Op::Unary(op) => self.unary(*op, &operands[0]),
            Op::Binary(BinaryOp::In) => self.membership(node),
            Op::Binary(op) => self.binary_node(*op, node),
            Op::Intrinsic(intrinsic) => self.intrinsic(*intrinsic, node),
            Op::Widen => self.widen_node(node),
            Op::Tuple => self.lower_all(operands).map(Val::Tuple),
            Op::Literal => self.literal(node, true),
            Op::Range { .. } => self.listed(node),
            Op::Item(place) => Ok(self.view(&operands[0])?.parts()[*place].clone()),
            Op::Index => self.index(node),
            Op::Slice => self.slice(node),
            Op::Memo(_) => self.node_by_library(node),
            Op::And | Op::Or | Op::Collect(_) if let Some(result) = self.by_mask(node) => Ok(result),
            Op::And | Op::Or if self.is_better_unbranched(node) => self.unbranched(node),
            Op::And | Op::Or | Op::Collect(Reducer::Any | Reducer::All) => self.truth_of(node),
            Op::If => self.conditional(node),
            Op::Block => {
                let Some((last, earlier)) = operands.split_last() else { return Ok(Val::UNIT) };
                earlier.iter().try_for_each(|step| self.run(step))?;
                self.lower(last)
            }
            Op::Bind(variable) => {
                let value = self.lower_all(operands)?.pop();
                self.define(*variable, value).map(done)
            }
            Op::Assign(variable, path, op) => self.assign(*variable, path, *op, operands).map(done),
            Op::For(variable) => self.for_loop(*variable, node).map(done),
            Op::Loop => {
                self.repeat(|this| this.round(i128::MAX, |this| this.run(&operands[0])).map(|()| this.int(1))).map(done)
            }
            Op::Scope(label) => {
                let join = self.join(&node.ty, &node.facts);
                self.scope(*label, join, |this| this.lower(&operands[0]))
            }
            Op::Leave(label) => {
                let value = self.lower(&operands[0])?;
                Err(self.leave(*label, value))
            }
            Op::Collect(reducer) => self.collect(*reducer, node),
            Op::Yield => self.contribute(&operands[0], None).map(done),
            Op::Call { routine, frames } => self.call_routine(*routine, *frames, node),
            Op::Emit => self.emit_all(operands).map(done),
            Op::EmitState => self.emit_state(operands).map(done),
            Op::Fail | Op::Unsupported => Err(self.give_up()),
        }
    }

    fn binary_node(&mut self, op: BinaryOp, node: &Node) -> Lowered {
        let (left, right) = (&node.operands[0], &node.operands[1]);
        let ours = self.borrow(left, &node.operands[1..])?;
        let theirs = match (op, &right.op) {
            // Taking away what a small set cannot hold changes nothing.
            (BinaryOp::Difference | BinaryOp::Intersection, Op::Literal) if matches!(left.ty, Type::Set(_)) => {
                self.literal(right, false)?
            }
            _ => self.borrow(right, &[])?,
        };
        self.binary(op, (ours, &left.ty, &left.facts), (theirs, &right.ty, &right.facts), &node.ty)
    }

    fn unbranched(&mut self, junction: &Node) -> Lowered {
        let truths = self.lower_all(&junction.operands)?;
        let combine = |all, next| match junction.op {
            Op::And => self.builder.ins().band(all, next),
            _ => self.builder.ins().bor(all, next),
        };
        Ok(Val::Word(truths.iter().map(Val::word).reduce(combine).expect("a junction has operands")))
    }

    /// The Bool for a condition that is lowered as branches.
    fn truth_of(&mut self, node: &Node) -> Lowered {
        let join = self.join_of(&Type::Bool);
        let truth = |truth: i64| move |this: &mut Self| Ok(Val::Word(this.int(truth)));
        self.either(join, |this, yes, no| this.branch(node, yes, no), truth(1), truth(0))
    }

    fn conditional(&mut self, node: &Node) -> Lowered {
        let [condition, then, otherwise] = &node.operands[..] else { unreachable!("an `If` has three operands") };
        if is_word(&node.ty) && are_speculable([then, otherwise]) {
            let [condition, then, otherwise] = [self.lower(condition)?, self.lower(then)?, self.lower(otherwise)?];
            return Ok(Val::Word(self.select(condition.word(), then.word(), otherwise.word())));
        }
        if let (Op::Yield, Op::Constant(_)) = (&then.op, &otherwise.op)
            && self.takes_conditions()
            && are_speculable(&then.operands)
        {
            let condition = self.lower(condition)?.word();
            return self.contribute(&then.operands[0], Some(condition)).map(|()| Val::UNIT);
        }
        let join = self.join(&node.ty, &node.facts);
        self.either(
            join,
            |this, yes, no| this.branch(condition, yes, no),
            |this| this.lower(then),
            |this| this.lower(otherwise),
        )
    }

    /// Whether to evaluate every operand of an `And` or an `Or`.
    pub fn is_better_unbranched(&self, junction: &Node) -> bool {
        are_speculable(&junction.operands[1..])
    }
}

fn is_word(ty: &Type) -> bool {
    matches!(ty, Type::Int | Type::Bool | Type::Enum(_) | Type::Float)
}

/// Whether these nodes are few, cannot fail, change nothing and need no branch.
fn are_speculable<'n>(nodes: impl IntoIterator<Item = &'n Node>) -> bool {
    let mut budget = MAX_SPECULATED_NODES;
    let mut is_too_much = |node: &Node| {
        budget = budget.saturating_sub(usize::from(!matches!(node.op, Op::Constant(_) | Op::Read(_))) * 2);
        budget == 0 || !is_harmless(node)
    };
    !nodes.into_iter().any(|node| !is_word(&node.ty) || node.contains(&mut is_too_much))
}

fn is_harmless(node: &Node) -> bool {
    use BinaryOp::*;
    let range = |place: usize| node.operands[place].facts.range();
    let is_of = |ty: fn(&Type) -> bool| node.operands.iter().all(|operand| ty(&operand.ty));
    let is_of_ints = || is_of(|ty| is_word(ty) && *ty != Type::Float);
    match node.op {
        _ if node.facts == Facts::Nothing => false,
        Op::Constant(_) => is_word(&node.ty),
        Op::Read(_) | Op::Item(_) | Op::And | Op::Or | Op::Unary(UnaryOp::Not | UnaryOp::BitNot) => true,
        Op::If => is_word(&node.ty),
        Op::Binary(Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual) => is_of(is_word),
        Op::Binary(BitAnd | BitOr | Xor) => is_of_ints(),
        Op::Binary(ShiftLeft | ShiftRight) => range(1).is_within(Interval::new(0, 63)),
        Op::Binary(op @ (Add | Subtract | Multiply)) => {
            is_of_ints() && range(0).apply(op, range(1)).is_within(Interval::INT)
        }
        Op::Unary(UnaryOp::Negate) | Op::Intrinsic(Intrinsic::Abs) => is_of_ints() && !range(0).has(i64::MIN),
        Op::Intrinsic(Intrinsic::ToInt | Intrinsic::Min | Intrinsic::Max | Intrinsic::Popcount) => is_of_ints(),
        Op::Index => {
            let list = &node.operands[0];
            matches!(list.ty, Type::List(_)) && range(1).is_within(Interval::new(0, list.facts.length().low - 1))
        }
        _ => false,
    }
}
