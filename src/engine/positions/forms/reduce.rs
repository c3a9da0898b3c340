//! From any options to the canonical form: drop dominated options, bypass reversible ones, and drop again.

use rustc_hash::FxHashMap;

use super::{Form, Forms, Side, Sides};
use crate::base::{Fallible, with_stack};

/// A game that is not yet a form, and the comparisons made with it.
struct Draft {
    sides: Sides,
    liked: FxHashMap<(Side, Form), bool>,
}

impl Forms {
    /// The canonical form of `{left | right}`.
    pub fn game(&mut self, [left, right]: Sides) -> Fallible<Form> {
        let sides = [self.undominated(Side::Left, left)?, self.undominated(Side::Right, right)?];
        // Bypassing never changes the game's value, so every comparison can be made with this first draft.
        let mut draft = Draft { sides, liked: FxHashMap::default() };
        let reduced = [self.irreversible(Side::Left, &mut draft)?, self.irreversible(Side::Right, &mut draft)?];
        self.intern_reduced(reduced)
    }

    fn undominated(&mut self, side: Side, mut options: Vec<Form>) -> Fallible<Vec<Form>> {
        options.sort_unstable();
        options.dedup();
        let mut best: Vec<Form> = Vec::new();
        'options: for option in options {
            self.limits.check()?;
            let mut index = 0;
            while let Some(&rival) = best.get(index) {
                if self.prefers(side, rival, option)? {
                    continue 'options;
                } else if self.prefers(side, option, rival)? {
                    best.swap_remove(index);
                } else {
                    index += 1;
                }
            }
            best.push(option);
        }
        Ok(best)
    }

    /// An option is reversible when the opponent has a reply that it likes at least as much as the game itself. It will
    /// surely make that reply, so the option is replaced by the reply's options.
    fn irreversible(&mut self, side: Side, draft: &mut Draft) -> Fallible<Vec<Form>> {
        let mut pending = draft.sides[side as usize].clone();
        let (mut kept, mut bypassed) = (Vec::new(), Vec::new());
        'options: while let Some(option) = pending.pop() {
            if bypassed.contains(&option) {
                continue;
            }
            for reply in self.options(option, side.other())? {
                if self.prefers_to_draft(side.other(), reply, draft)? {
                    pending.extend(self.options(reply, side)?);
                    bypassed.push(option);
                    continue 'options;
                }
            }
            kept.push(option);
        }
        if bypassed.is_empty() { Ok(kept) } else { self.undominated(side, kept) }
    }

    /// True when `side` likes `form` at least as much as the draft.
    fn prefers_to_draft(&mut self, side: Side, form: Form, draft: &mut Draft) -> Fallible<bool> {
        for &option in &draft.sides[side as usize] {
            if self.prefers(side, option, form)? {
                return Ok(false);
            }
        }
        if let Some(&known) = draft.liked.get(&(side, form)) {
            return Ok(known);
        }
        self.limits.check()?;
        let mut liked = true;
        for reply in self.options(form, side.other())? {
            if with_stack(|| self.prefers_to_draft(side.other(), reply, draft))? {
                liked = false;
                break;
            }
        }
        draft.liked.insert((side, form), liked);
        Ok(liked)
    }
}
