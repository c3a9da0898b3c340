//! Loops, and the jumps that leave them. Every round polls the limits.

use super::sources::Source;
use super::{Gone, Lowered, Lowerer, Target};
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
        round: &dyn Fn(&mut Self, [Target; 2]) -> Lowered<()>,
    ) -> Lowered<()> {
        let after = self.target();
        let source = self.open_source(rounds.source, &rounds.code)?;
        let end = self.target();
        self.skip_if_empty(&source, end.block);
        let outer_views = self.open_views([&rounds.bound[..], &rounds.pattern.locals()].concat(), &rounds.code);
        if let Some((small, are_small)) = self.test_smallness(&rounds, &source) {
            let [quick, checked] = [self.target(), self.target()];
            self.fork(are_small, quick.block, checked.block);
            self.arrive(quick);
            self.small = small;
            self.repeat(&rounds, &source, &end, round);
            self.small.clear();
            self.arrive(checked);
        }
        self.repeat(&rounds, &source, &end, round);
        self.views.truncate(outer_views);
        self.arrive(end);
        self.go_to(&after);
        self.arrive(after);
        Ok(())
    }

    fn repeat(
        &mut self,
        rounds: &Rounds,
        source: &Source,
        end: &Target,
        round: &dyn Fn(&mut Self, [Target; 2]) -> Lowered<()>,
    ) {
        let (head, next) = (self.block(), self.target());
        self.jump(head);
        self.builder.switch_to_block(head);
        let parts = self.next_item(source, end.block);
        self.poll(rounds.span);
        self.bind(rounds.pattern, parts, &rounds.source.ty.element().unwrap_or(Type::Never));
        if round(self, [end.clone(), next.clone()]).is_ok() {
            self.jump(next.block);
        }
        self.arrive(next);
        match self.step(source) {
            Some(goes_on) => self.fork(goes_on, head, end.block),
            None => drop(self.jump(head)),
        }
        self.builder.seal_block(head);
    }

    pub(super) fn for_loop(&mut self, pattern: &Pattern, source: &Expr, body: &Expr, span: Span) -> Lowered<()> {
        self.each(Rounds { pattern, source, code: vec![body], bound: Vec::new(), span }, &|this, ends| {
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
        self.go_to(&self.returned.clone())
    }
}
