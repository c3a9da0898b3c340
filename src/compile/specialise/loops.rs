//! Loops and comprehensions, unrolled where their source is constant and the copies come out small.

use super::translate::Translator;
use super::{Label, Node, Op};
use crate::analysis::assigned_locals;
use crate::base::with_stack;
use crate::language::ir::{Clause, Expr, Fold, Pattern};
use crate::language::value::{Type, Value};

/// The most nodes that one loop may become, and the most rounds that it may have.
const MAX_UNROLLED_SIZE: usize = 1000;
const MAX_UNROLLED_ROUNDS: i64 = 256;
/// Nothing more is unrolled once the entry point has this many nodes, or this many expressions have been translated.
const UNROLLING_SIZE_LIMIT: usize = 6000;
const UNROLLING_WORK_LIMIT: usize = 200_000;

impl Translator<'_> {
    pub fn fold(&mut self, fold: &Fold, whole: &Expr) -> Node {
        let body = self.clauses(&fold.clauses, &fold.element, whole);
        self.collect(fold.reducer, body, whole.ty.clone())
    }

    fn clauses(&mut self, clauses: &[Clause], element: &Expr, whole: &Expr) -> Node {
        with_stack(|| match clauses {
            [] => {
                let element = self.translate(element);
                self.node(Op::Yield, vec![element], Type::Unit)
            }
            [Clause::If(condition), rest @ ..] => {
                let condition = self.translate(condition);
                self.branch(condition, &Type::Unit, |this| this.clauses(rest, element, whole), |_| Node::unit())
            }
            [Clause::For(pattern, source), rest @ ..] => {
                let source = self.translate(source);
                self.each(pattern, source, whole, &mut |this| this.clauses(rest, element, whole))
            }
        })
    }

    pub fn for_statement(&mut self, pattern: &Pattern, source: &Expr, body: &Expr) -> Node {
        let (source, end) = (self.translate(source), self.label());
        let rounds = self.each(pattern, source, body, &mut |this| this.round(end, body));
        self.scope(end, rounds, &Type::Unit)
    }

    pub fn while_statement(&mut self, condition: &Expr, body: &Expr, whole: &Expr) -> Node {
        self.forget_what_changes(whole);
        let end = self.label();
        let condition = self.translate(condition);
        let round = self.branch(
            condition,
            &Type::Unit,
            |this| this.round(end, body),
            |this| this.leave(Some(end), Node::unit()),
        );
        self.flow.0 = None;
        let rounds = self.node(Op::Loop, vec![round], Type::Never);
        self.scope(end, rounds, &Type::Unit)
    }

    /// The body of a loop that `break` leaves through `end`.
    fn round(&mut self, end: Label, body: &Expr) -> Node {
        let next = self.label();
        self.frame.loops.push((end, next));
        let body = self.translate(body);
        self.frame.loops.pop();
        self.scope(next, body, &Type::Unit)
    }

    /// Runs what `body` gives for each item of `source`. `whole` holds all that the body may assign to.
    fn each(
        &mut self,
        pattern: &Pattern,
        mut source: Node,
        whole: &Expr,
        body: &mut dyn FnMut(&mut Self) -> Node,
    ) -> Node {
        // What an inlined function does before it gives a range goes ahead of the loop, which then needs no list.
        let mut steps = Vec::new();
        if matches!(source.op, Op::Block) {
            steps = source.operands;
            source = steps.pop().unwrap_or_else(Node::unit);
        }
        let item = source.ty.element().unwrap_or(Type::Never);
        if item == Type::Never {
            steps.push(source);
        } else if let Some(rounds) = source.as_constant().and_then(|items| self.unrolled(pattern, items, &item, body)) {
            steps.extend(rounds);
        } else {
            self.forget_what_changes(whole);
            let head = self.flow.clone();
            let variable = self.variable(item, false);
            let item = self.read(variable);
            let round = vec![self.bind(pattern, item), body(self)];
            let round = self.block(round);
            self.flow = head;
            steps.push(self.node(Op::For(variable), vec![source, round], Type::Unit));
        }
        steps.push(Node::unit());
        self.block(steps)
    }

    fn unrolled(
        &mut self,
        pattern: &Pattern,
        items: &Value,
        item: &Type,
        body: &mut dyn FnMut(&mut Self) -> Node,
    ) -> Option<Vec<Node>> {
        let count = items.item_count().filter(|count| *count <= MAX_UNROLLED_ROUNDS)? as usize;
        let (size, flow, memos) = (self.size, self.flow.clone(), self.memos.clone());
        let mut rounds = Vec::new();
        for (done, value) in items.items().enumerate() {
            let grown = self.size - size;
            let is_too_large = grown > MAX_UNROLLED_SIZE || grown * count > MAX_UNROLLED_SIZE * done.max(1) * 5 / 4;
            if is_too_large || size > UNROLLING_SIZE_LIMIT || self.work > UNROLLING_WORK_LIMIT {
                (self.size, self.flow, self.memos) = (size, flow, memos);
                return None;
            }
            rounds.push(self.bind(pattern, Node::constant(value, item.clone())));
            rounds.push(body(self));
        }
        Some(rounds)
    }

    /// Leaves only what is known at the start of every round of a loop.
    fn forget_what_changes(&mut self, body: &Expr) {
        for local in assigned_locals(body) {
            if let Some(Node { op: Op::Read(variable), .. }) = self.frame.locals.get(&local) {
                self.flow.set(*variable, None);
            }
        }
        let written = self.summaries.written_by(body);
        self.forget_state(written);
    }
}
