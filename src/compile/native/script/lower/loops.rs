//! Loops, and the jumps that leave them. Every round polls the limits.

use super::{Gone, Lowered, Lowerer, Resource, Target};
use crate::base::Span;
use crate::language::ir::{Expr, Local, Pattern};
use crate::language::value::Type;

/// A loop over items: a `for`, or a clause of a comprehension.
pub struct Rounds<'e> {
    pub pattern: &'e Pattern,
    pub source: &'e Expr,
    /// What each round may run, and the other locals that it binds.
    pub code: Vec<&'e Expr>,
    pub bound: Vec<Local>,
    pub span: Span,
}

impl Lowerer<'_> {
    /// `round` writes the body, given the ends of the loop and of the round.
    pub(super) fn each(
        &mut self,
        rounds: Rounds,
        round: impl FnOnce(&mut Self, [Target; 2]) -> Lowered<()>,
    ) -> Lowered<()> {
        let Rounds { pattern, source, code, mut bound, span } = rounds;
        let (item, after) = (source.ty.element().unwrap_or(Type::Never), self.target());
        let source = self.open_source(source, &code)?;
        let [end, next] = [self.target(), self.target()];
        self.skip_if_empty(&source, end.block);
        bound.extend(pattern.locals());
        let outer_views = self.open_views(bound, &code);

        let head = self.block();
        self.jump(head);
        self.builder.switch_to_block(head);
        let parts = self.next_item(&source, end.block);
        self.poll(span);
        self.bind(pattern, parts, &item);
        if round(self, [end.clone(), next.clone()]).is_ok() {
            self.jump(next.block);
        }
        self.arrive(next);
        match self.step(&source) {
            Some(goes_on) => self.fork(goes_on, head, end.block),
            None => drop(self.jump(head)),
        }
        self.builder.seal_block(head);
        self.views.truncate(outer_views);

        self.arrive(end);
        self.go_to(&after);
        self.arrive(after);
        Ok(())
    }

    pub(super) fn for_loop(&mut self, pattern: &Pattern, source: &Expr, body: &Expr, span: Span) -> Lowered<()> {
        self.each(Rounds { pattern, source, code: vec![body], bound: Vec::new(), span }, |this, ends| {
            this.round(body, ends)
        })
    }

    fn round(&mut self, body: &Expr, ends: [Target; 2]) -> Lowered<()> {
        self.loops.push(ends);
        let finished = self.run(body);
        self.loops.pop();
        finished
    }

    pub(super) fn while_loop(&mut self, condition: &Expr, body: &Expr, span: Span) {
        let outer_views = self.open_views(Vec::new(), &[condition, body]);
        let [end, start, next] = [self.target(), self.target(), self.target()];
        let head = self.block();
        self.jump(head);
        self.builder.switch_to_block(head);
        self.branch(condition, start.block, end.block);
        self.arrive(start);
        if self.round(body, [end.clone(), next.clone()]).is_ok() {
            self.jump(next.block);
        }
        self.arrive(next);
        self.poll(span);
        self.jump(head);
        self.builder.seal_block(head);
        self.views.truncate(outer_views);
        self.arrive(end);
    }

    /// `break`, or else `continue`.
    pub(super) fn leave_round(&mut self, is_break: bool) -> Gone {
        let Some([end, next]) = self.loops.last().cloned() else {
            self.is_malformed = true;
            return self.jump(self.failed);
        };
        self.go_to(if is_break { &end } else { &next })
    }

    pub(super) fn return_with(&mut self, value: &Expr) -> Gone {
        let Ok(parts) = self.lower(value) else { return Gone };
        self.store(&self.result.clone(), parts);
        // The temporaries go with the frame.
        let held = self.held.iter().copied().filter(|held| matches!(held, Resource::Temporary(_))).collect();
        self.go_to(&Target { block: self.returned, held })
    }
}
