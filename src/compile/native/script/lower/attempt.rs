//! Fast paths, and the interpreter behind them.
//!
//! An expression is *simple* if it has instructions all the way down and changes nothing, such as `dp[i - 1][j] + w`. Its
//! code is a row of guards, which all *miss* to one cold block. That block has the interpreter evaluate the same
//! expression from the same locals: nothing has happened yet, so nothing happens twice. The interpreter either gives the
//! value, as it does for a list that is still a range, or the very diagnostic that it would have given by itself.
//!
//! Any other node has its operands evaluated once and named. What is left is then simple, or it is handed over at once.

use cranelift_codegen::ir::Block;
use cranelift_codegen::ir::condcodes::IntCC;

use super::ownership::whole_local;
use super::{Gone, Home, Lowerer, Part, Slot, Ssa};
use crate::compile::native::script::machine::{self, Handover, Input};
use crate::compile::native::script::shape::Shape;
use crate::compile::native::script::survey::{Use, uses};
use crate::language::ir::{Expr, ExprKind, Local};

/// Where the guards of one fast path go.
#[derive(Clone, Copy, Default)]
pub struct Miss {
    pub block: Option<Block>,
    /// Whether the interpreter might succeed. If not, the cold path does not join the hot one again.
    pub may_recover: bool,
}

impl Lowerer<'_> {
    /// A guard against a case that the interpreter may be able to handle.
    pub(super) fn miss_if(&mut self, truth: Ssa) {
        self.miss.get_or_insert_default().may_recover = true;
        self.fail_if(truth);
    }

    pub(super) fn miss_unless(&mut self, truth: Ssa) {
        let is_false = self.test_against(IntCC::Equal, truth, 0);
        self.miss_if(is_false);
    }

    /// A guard against what is surely an error.
    pub(super) fn fail_if(&mut self, truth: Ssa) {
        let block = self.miss.and_then(|miss| miss.block).unwrap_or_else(|| self.builder.create_block());
        self.miss.get_or_insert_default().block = Some(block);
        self.jump_if(truth, block);
    }

    /// Writes a fast path, and gives where it misses to.
    pub(super) fn guarded<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (T, Miss) {
        let outer = self.miss.take();
        let written = write(self);
        (written, std::mem::replace(&mut self.miss, outer).unwrap_or_default())
    }

    /// Evaluates a node by a fast path that has no effect before its last guard.
    pub(super) fn attempt(&mut self, expr: &Expr, fast_path: impl FnOnce(&mut Self) -> Vec<Part>) -> Vec<Part> {
        let (mut parts, miss) = self.guarded(fast_path);
        if let Some(block) = miss.block {
            let joined: Vec<_> = match miss.may_recover {
                true => parts.clone().into_iter().map(|part| (self.word(part), part)).collect(),
                false => Vec::new(),
            };
            let variables: Vec<_> = joined.iter().map(|(word, _)| self.variable(*word)).collect();
            let next = self.block();
            self.jump(next);
            self.in_cold_block(block, |this| {
                // What the interpreter gives stays in slots of its own, so the hot path has nothing to release.
                let homes = this.hand_over(expr, Self::new_slot);
                for (variable, home) in variables.iter().zip(homes) {
                    let part = this.read_home(home, None);
                    let word = this.word(part);
                    this.is_malformed |= this.builder.try_def_var(*variable, word).is_err();
                }
                this.jump(if miss.may_recover { next } else { this.failed })
            });
            self.enter(next);
            for (part, variable) in parts.iter_mut().zip(variables) {
                *part = part.at(self.builder.use_var(variable));
            }
        }
        let dying = last_uses(expr);
        self.protect(&mut parts, |local| dying.contains(&local));
        dying.into_iter().for_each(|local| self.drop_local(local));
        parts
    }

    /// Goes to one of two blocks by a simple condition, without making a Bool where the hot and cold paths join.
    pub(super) fn attempt_branch(&mut self, condition: &Expr, then: Block, otherwise: Block) -> Gone {
        let (truth, miss) = self.guarded(|this| this.simple_word(condition));
        self.fork(truth, then, otherwise);
        if let Some(block) = miss.block {
            self.in_cold_block(block, |this| {
                let homes = this.hand_over(condition, Self::new_slot);
                if !miss.may_recover {
                    return this.jump(this.failed);
                }
                let truth = this.read_home(homes[0], None);
                let truth = this.word(truth);
                this.fork(truth, then, otherwise);
                Gone
            });
        }
        Gone
    }

    /// Has the interpreter evaluate a node, and gives its value.
    pub(super) fn interpreted(&mut self, expr: &Expr) -> Vec<Part> {
        let homes = self.hand_over(expr, Self::temporary);
        self.adopt(&homes)
    }

    /// Has the interpreter evaluate a node, with the locals that it uses, into homes with the slots that `slot` gives.
    fn hand_over(&mut self, expr: &Expr, slot: fn(&mut Self) -> Slot) -> Vec<Home> {
        let used = uses(expr);
        let (mut inputs, mut own_locals, mut words, mut outputs) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for &(local, how) in &used {
            if how == Use::Binds {
                own_locals.push(local);
                continue;
            }
            let is_changed = how == Use::Changes;
            inputs.push(Input { local, shape: Shape::of(&self.locals[local.0 as usize]), is_changed });
            for home in self.homes(local) {
                outputs.extend(is_changed.then_some((words.len(), home)));
                words.push(self.word_of_home(home, is_changed));
            }
        }
        let result = self.new_homes(&expr.ty, slot);
        for home in &result {
            outputs.push((words.len(), *home));
            words.push(if let Home::Slot(_) = home { self.word_of_home(*home, true) } else { self.int(0) });
        }
        let frame_length = used.last().map_or(0, |(local, _)| local.0 as usize + 1);
        let node = Handover { expr: expr.clone(), inputs, own_locals, frame_length, result: Shape::of(&expr.ty) };
        let (node, words) = (self.keep(node), self.pass_words(&words));
        let status = self.call_machine(machine::interpret as _, &[node, words, self.depth]);
        self.jump_unless(status, self.failed);
        for (place, home) in outputs {
            self.reload(home, words, place);
        }
        for (local, _) in used.into_iter().filter(|(_, how)| *how == Use::Changes) {
            self.refresh_views(local);
        }
        result
    }

    pub(super) fn word_of_home(&mut self, home: Home, may_move: bool) -> Ssa {
        match self.own_address(home) {
            Some(address) if may_move => self.movable(address),
            _ => {
                let part = self.read_home(home, None);
                self.word(part)
            }
        }
    }
}

/// The locals that a simple expression moves from. Its fast path only reads them, so they are dropped after it.
pub fn last_uses(expr: &Expr) -> Vec<Local> {
    let mut dying = Vec::new();
    expr.contains(&mut |part| {
        dying.extend(whole_local(part).filter(|_| matches!(part.kind, ExprKind::Take(_))));
        false
    });
    dying
}
