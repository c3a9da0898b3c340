//! A rule's call of a `memo fn`, which is never inlined: native code hands it to the interpreter, and so to its table.

use std::sync::Arc;

use super::translate::Translator;
use super::{Node, Op};
use crate::base::{Fallible, Limits};
use crate::language::interpreter::Interpreter;
use crate::language::ir::{Expr, ExprKind, FunctionId, Memo, Program};
use crate::language::value::{Arguments, ModelValue, Type, Value};

/// Its operands are the function's arguments, and then the parameters and the state variables that it reads.
pub struct MemoCall {
    program: Program,
    function: FunctionId,
    memo: Arc<Memo>,
    /// The model, with no state. Its parameters are not set either, unless it `is_fixed`.
    model: ModelValue,
    is_fixed: bool,
}

impl MemoCall {
    pub fn run(&self, mut arguments: Vec<Value>, limits: &Limits) -> Fallible<Value> {
        let (function, reads) = (self.program.function(self.function), self.memo.reads(&self.program));
        let mut context = arguments.split_off(function.parameters).into_iter();
        let model = self.memo.is_in_model().then(|| {
            let mut model = self.model.clone();
            if !self.is_fixed {
                let mut values = model.arguments.values.clone();
                reads.parameters.iter().zip(&mut context).for_each(|(place, value)| values[*place] = value);
                model.arguments = Arguments::new(values, model.arguments.constants.len());
            }
            reads.state.iter().zip(context).for_each(|(place, value)| model.state[*place] = value);
            model
        });
        Interpreter::new(&self.program, limits).call(self.function, arguments, model.as_ref())
    }
}

impl std::fmt::Debug for MemoCall {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.memo.fmt(f)
    }
}

impl Translator<'_> {
    pub fn call_memo(&mut self, function: FunctionId, memo: &Arc<Memo>, arguments: &[Expr], ty: Type) -> Node {
        let reads = memo.reads(self.program);
        let parameters = reads.parameters.iter().filter(|_| self.instance.is_none());
        let parameters = parameters.map(|place| (ExprKind::Parameter(*place), self.model.parameters[*place].1.clone()));
        let state = reads.state.iter().map(|place| (ExprKind::State(*place), self.model.state[*place].ty.clone()));
        let context: Vec<Expr> = parameters.chain(state).map(|(kind, ty)| Expr::made(kind, ty)).collect();
        let mut operands = self.translate_all(arguments);
        operands.extend(self.translate_all(&context));

        let unset = || Arguments::new(vec![Value::Unit; self.model.parameters.len()], self.model.derived.len());
        let model = ModelValue {
            ty: self.model.ty.clone(),
            arguments: self.instance.map_or_else(unset, |instance| instance.arguments.clone()),
            state: vec![Value::Unit; self.model.state.len()],
        };
        let is_fixed = self.instance.is_some();
        let call = MemoCall { program: self.program.clone(), function, memo: memo.clone(), model, is_fixed };
        self.node(Op::Memo(Arc::new(call)), operands, ty)
    }
}
