//! Specialised code. It knows nothing of models: a state variable, a `let` and a local are all just variables.

use std::sync::Arc;

use super::Facts;
use super::memo_call::MemoCall;
use crate::base::with_stack;
use crate::language::ir::{BinaryOp, Intrinsic, Reducer, UnaryOp};
use crate::language::value::{Type, Value};

/// A place in [`Unit::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Var(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub usize);

/// One entry point, with the functions that it calls and that were not inlined.
#[derive(Debug, Default)]
pub struct Unit {
    /// The entry point comes first. Its parameters are the state's variables, then its own.
    pub routines: Vec<Routine>,
    pub variables: Vec<Variable>,
    /// What the first `Op::Unsupported` stands for.
    pub unsupported: Option<&'static str>,
}

#[derive(Debug)]
pub struct Routine {
    pub parameters: Vec<Var>,
    pub result: Type,
    pub body: Node,
}

#[derive(Debug)]
pub struct Variable {
    pub ty: Type,
    pub is_mutable: bool,
    /// The most steps in the path of an assignment to it, where `op=` on the whole of it counts as one.
    pub write_depth: usize,
    /// True of every value that it ever holds.
    pub facts: Facts,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    /// Evaluated in order, unless `op` says otherwise.
    pub operands: Vec<Node>,
    pub ty: Type,
    /// True of its value whenever it gives one.
    pub facts: Facts,
}

#[derive(Clone, Debug)]
pub enum Op {
    Constant(Value),
    Read(Var),

    Unary(UnaryOp),
    Binary(BinaryOp),
    Intrinsic(Intrinsic),
    Widen,
    Tuple,
    /// A list, set or map of its operands, as its type says.
    Literal,
    Range {
        inclusive: bool,
    },
    Item(usize),
    Index,
    Slice,
    Memo(Arc<MemoCall>),

    And,
    Or,
    /// A condition and two arms.
    If,
    Block,
    /// Gives a variable its first value. Without an operand, it is assigned before it is read.
    Bind(Var),
    /// Its operands are the path's indices, then the value.
    Assign(Var, Vec<PathStep>, Option<BinaryOp>),
    /// A source and a body.
    For(Var),
    /// Repeats its operand until that leaves.
    Loop,
    /// The value of its operand, or of a `Leave` inside it.
    Scope(Label),
    Leave(Label),
    /// Reduces what its operand yields. Only blocks, loops and the arms of an `If` stand between the two.
    Collect(Reducer),
    Yield,
    /// `frames` is how many calls the interpreter would have entered, the inlined ones included.
    Call {
        routine: usize,
        frames: usize,
    },

    Emit,
    /// Its operands are the state's variables.
    EmitState,
    /// An error, which the interpreter describes.
    Fail,
    /// Only the interpreter can go on from here.
    Unsupported,
}

#[derive(Clone, Copy, Debug)]
pub enum PathStep {
    Item(usize),
    Index,
}

impl Node {
    pub fn new(op: Op, operands: Vec<Node>, ty: Type) -> Node {
        Node { op, operands, ty, facts: Facts::Nothing }
    }

    pub fn constant(value: Value, ty: Type) -> Node {
        Node::new(Op::Constant(value), Vec::new(), ty)
    }

    pub fn unit() -> Node {
        Node::constant(Value::Unit, Type::Unit)
    }

    pub fn bool(truth: bool) -> Node {
        Node::constant(Value::Bool(truth), Type::Bool)
    }

    pub fn as_constant(&self) -> Option<&Value> {
        if let Op::Constant(value) = &self.op { Some(value) } else { None }
    }

    /// The steps of a block, or else this node alone.
    pub fn steps(&self) -> &[Node] {
        if matches!(self.op, Op::Block) { &self.operands } else { std::slice::from_ref(self) }
    }

    /// Whether `test` holds for this node or any inside it.
    pub fn contains(&self, test: &mut impl FnMut(&Node) -> bool) -> bool {
        test(self) || with_stack(|| self.operands.iter().any(|operand| operand.contains(test)))
    }

    pub fn assigns(&self, variable: Var) -> bool {
        self.contains(&mut |node| matches!(node.op, Op::Assign(target, ..) if target == variable))
    }
}
