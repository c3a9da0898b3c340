//! Sets: a list of the members, a hash index into it, and their order on demand.
//!
//! A member's place in the list is its *entry*. A new member gets the next entry, and the last member takes the entry
//! of one that is removed. Programs never see entries: everything that they can read is in ascending order.

use std::fmt;
use std::sync::Arc;

use super::hashing::{HashIndex, hash_value, hash_words};
use super::packing::{Packing, Words};
use super::ranking::{Entries, Ranking};
use super::{List, Value};
use crate::base::{Fallible, Limits};

/// Until a set has more members than this, it is searched without an index.
const UNINDEXED_MEMBERS: usize = 8;

#[derive(Clone, Default)]
pub struct Set {
    members: List,
    index: HashIndex,
    ranking: Ranking,
}

/// The entry of a member that was inserted, and whether it is new.
pub(super) type Inserted = (usize, bool);

impl Set {
    #[inline]
    pub fn len(&self) -> usize {
        self.members.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// The members by entry, which is in no particular order.
    #[inline]
    pub fn members(&self) -> &List {
        &self.members
    }

    pub fn entries(&self) -> Entries<'_> {
        self.ranking.entries(&self.members)
    }

    /// The members in ascending order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Value> + '_ {
        self.entries().map(|entry| self.members.item(entry).into_owned())
    }

    /// The entry of the least member, or of the greatest.
    #[inline]
    pub fn end(&self, is_greatest: bool) -> Option<usize> {
        self.ranking.end(&self.members, is_greatest)
    }

    #[inline]
    pub fn contains(&self, member: &Value) -> bool {
        self.find(member).is_some()
    }

    #[inline]
    pub fn find(&self, member: &Value) -> Option<usize> {
        let Some(packing) = self.members.packing() else { return self.find_value(member, self.hash_of(member)) };
        let mut words = Words::default();
        if packing.pack(member, &mut words) { self.find_words(&words[..packing.width()]) } else { None }
    }

    #[inline]
    pub fn find_words(&self, member: &[i64]) -> Option<usize> {
        // A loop beats a call of `memcmp` on so few words.
        let is_match = |entry: usize| self.members.words(entry).iter().zip(member).all(|(ours, theirs)| ours == theirs);
        match self.index.is_built() {
            true => self.index.find(hash_words(member), is_match),
            false => (0..self.len()).find(|entry| is_match(*entry)),
        }
    }

    /// A value's hash, if there is an index to use it.
    fn hash_of(&self, member: &Value) -> Option<u32> {
        self.index.is_built().then(|| hash_value(member))
    }

    fn find_value(&self, member: &Value, hash: Option<u32>) -> Option<usize> {
        let members = self.members.unpacked();
        match hash {
            Some(hash) => self.index.find(hash, |entry| members[entry] == *member),
            None => members.iter().position(|other| other == member),
        }
    }

    #[inline]
    fn hash_at(&self, entry: usize) -> u32 {
        self.members.unpacked().get(entry).map_or_else(|| hash_words(self.members.words(entry)), hash_value)
    }

    pub(super) fn bytes(&self) -> usize {
        self.len() * self.members.item_bytes() + self.index.bytes()
    }

    /// The set to change, which is copied first if it has other owners.
    #[inline]
    pub fn unshared<'s>(set: &'s mut Arc<Set>, limits: &Limits) -> Fallible<&'s mut Set> {
        if Arc::strong_count(set) > 1 {
            limits.reserve(set.bytes(), 1)?;
        }
        Ok(Arc::make_mut(set))
    }

    /// Fails unless one more member fits in memory.
    #[inline]
    pub(super) fn make_room(&mut self, limits: &Limits) -> Fallible<()> {
        if !self.index.is_built() {
            return Ok(());
        }
        self.index.check_room(self.len() + 1, limits)?;
        self.members.reserve(1, limits)
    }

    /// Gives the member's entry.
    #[inline]
    pub fn insert(&mut self, member: Value, limits: &Limits) -> Fallible<usize> {
        self.make_room(limits).map(|()| self.add(member).0)
    }

    #[inline]
    pub fn insert_words(&mut self, packing: &'static Packing, member: &[i64], limits: &Limits) -> Fallible<usize> {
        self.make_room(limits).map(|()| self.add_words(packing, member).0)
    }

    pub(super) fn add(&mut self, member: Value) -> Inserted {
        if let Some(packing) = if self.is_empty() { Packing::of(&member) } else { self.members.packing() } {
            let mut words = Words::default();
            if !packing.pack(&member, &mut words) {
                member.mistyped("a packed set");
            }
            return self.add_words(packing, &words[..packing.width()]);
        }
        let hash = self.hash_of(&member);
        if let Some(entry) = self.find_value(&member, hash) {
            return (entry, false);
        }
        self.members.push(member);
        self.index_last(hash)
    }

    #[inline]
    pub(super) fn add_words(&mut self, packing: &'static Packing, member: &[i64]) -> Inserted {
        if let Some(entry) = self.find_words(member) {
            return (entry, false);
        }
        self.members.push_words(packing, member);
        self.index_last(self.index.is_built().then(|| hash_words(member)))
    }

    #[inline]
    fn index_last(&mut self, hash: Option<u32>) -> Inserted {
        let last = self.len() - 1;
        match hash {
            Some(hash) => self.index.add(hash, last),
            None if last < UNINDEXED_MEMBERS => {}
            None => (0..=last).for_each(|entry| self.index.add(self.hash_at(entry), entry)),
        }
        self.ranking.added(&self.members);
        (last, true)
    }

    #[inline]
    pub fn remove_entry(&mut self, entry: usize) {
        let last = self.len() - 1;
        self.ranking.removing(&self.members, entry);
        if self.index.is_built() {
            self.index.remove(self.hash_at(entry), entry, last);
            if entry != last {
                self.index.renumber(self.hash_at(last), last, entry);
            }
        }
        self.members.swap_remove(entry);
    }

    /// The entry here of the member that `other` has at `entry`.
    #[inline]
    pub fn find_from(&self, other: &Set, entry: usize) -> Option<usize> {
        match other.members.unpacked().get(entry) {
            Some(member) => self.find(member),
            None => self.find_words(other.members.words(entry)),
        }
    }

    /// Inserts the member that `other` has at `entry`.
    #[inline]
    pub fn insert_from(&mut self, other: &Set, entry: usize, limits: &Limits) -> Fallible<usize> {
        match other.members.packing() {
            Some(packing) => self.insert_words(packing, other.members.words(entry), limits),
            None => self.insert(other.members.item(entry).into_owned(), limits),
        }
    }
}

impl fmt::Debug for Set {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

impl FromIterator<Value> for Set {
    fn from_iter<I: IntoIterator<Item = Value>>(members: I) -> Set {
        let mut set = Set::default();
        members.into_iter().for_each(|member| _ = set.add(member));
        set
    }
}

impl From<Set> for Value {
    fn from(set: Set) -> Value {
        Value::Set(Arc::new(set))
    }
}
