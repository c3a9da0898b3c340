//! Writing in place to a collection that lies inside a variable, as in `rows[i][j] = x`.
//!
//! Such a collection has no register for its capacity, so the machine keeps a table of those that a variable has copied
//! for itself, under a number that stands for the variable. Whatever lets a part of the variable be seen elsewhere
//! takes that number away, which disowns all of them at once. Outside a loop, a write just copies.

use cranelift_frontend::Variable;

use super::instructions::field;
use super::{List, Lowered, Lowerer, Ssa, Val};
use crate::compile::native::runtime::ownership;
use crate::language::value::Type;

/// The register of a variable's number in the table, which is zero while it owns nothing there.
#[derive(Clone, Copy)]
pub struct Owner(pub Variable);

impl Lowerer<'_, '_> {
    /// The same items where `owner` may write to them, followed by `more` that it must write.
    pub fn own_inner(&mut self, Owner(register): Owner, list: &List, more: Ssa) -> Lowered<List> {
        let number = self.builder.use_var(register);
        let has_none = self.not(number);
        self.when(has_none, |this| {
            let last = this.get(field!(last_owner));
            let next = this.plus(last, 1);
            this.put(field!(last_owner), next);
            this.builder.def_var(register, next);
            Ok(())
        })?;
        let length = self.add(list.length, more);
        let [bytes, needed] = [list.length, length].map(|items| self.times(items, list.item.bytes()));
        let number = self.builder.use_var(register);
        self.counts.allocations += 1;
        let start = self.call_fallible(ownership::own as _, &[number, list.start, bytes, needed])?;
        Ok(List { start, length, item: list.item.clone(), is_frozen: false })
    }

    pub fn append_inner(&mut self, owner: Owner, list: &List, more: &List) -> Lowered {
        let longer = self.own_inner(owner, list, more.length)?;
        let end = self.address_of(&longer, list.length);
        self.copy_items(end, more, &longer.item)?;
        Ok(Val::List(longer))
    }

    /// Adds an item to a set, or a pair to a map, in place of any that has the same `key`.
    pub fn insert_inner(&mut self, owner: Owner, sorted: &List, key: &Val, item: Val, ty: &Type) -> Lowered {
        let (Type::Set(key_type) | Type::Map(key_type, _)) = ty else { return Err(self.give_up()) };
        let (place, is_found) = self.search(sorted, key, key_type, matches!(ty, Type::Map(..)))?;
        let is_new = self.not(is_found);
        let longer = self.own_inner(owner, sorted, is_new)?;
        self.when(is_new, |this| this.open_gap(&longer, place))?;
        self.set_item(&longer, place, item)?;
        Ok(Val::List(longer))
    }

    /// Moves the items from `place` on up by one, over the last.
    pub fn open_gap(&mut self, list: &List, place: Ssa) -> Lowered<()> {
        let (gap, end) = (self.address_of(list, place), self.address_of(list, list.length));
        let next = self.plus(gap, list.item.bytes());
        let bytes = self.subtract(end, next);
        self.call_fallible(ownership::shift as _, &[next, gap, bytes]).map(drop)
    }
}
