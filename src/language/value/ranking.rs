//! The ascending order of a set's members, which are stored in the order in which they came.
//!
//! Most sets are never asked for it, so it costs nothing until one is. Then a B-tree is built, and kept up to date for
//! as long as it is read often enough to be cheaper than sorting again. Members that came in order need no tree.

use std::cmp::Ordering;
use std::collections::{BTreeMap, btree_map};
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use smallvec::SmallVec;

use super::{List, Value};

/// This few packed members are sorted anew each time.
const FEW: usize = 16;

#[derive(Clone, Default)]
pub struct Ranking {
    is_out_of_order: bool,
    tree: OnceLock<Box<KeptTree>>,
}

struct KeptTree {
    tree: Tree,
    changes_since_read: AtomicUsize,
}

/// From each member to its entry.
#[derive(Clone)]
enum Tree {
    One(BTreeMap<[i64; 1], u32>),
    Two(BTreeMap<i128, u32>),
    Four(BTreeMap<[i64; 4], u32>),
    Values(BTreeMap<Value, u32>),
}

macro_rules! any_tree {
    ($tree:expr, |$map:ident| $body:expr) => {
        match $tree {
            Tree::One($map) => $body,
            Tree::Two($map) => $body,
            Tree::Four($map) => $body,
            Tree::Values($map) => $body,
        }
    };
}

trait TreeKey: Ord {
    fn of(members: &List, entry: usize) -> Self;
}

impl<const WIDTH: usize> TreeKey for [i64; WIDTH] {
    #[inline]
    fn of(members: &List, entry: usize) -> Self {
        let (packing, words) = (members.packing(), members.words(entry));
        std::array::from_fn(|place| packing.zip(words.get(place)).map_or(0, |(it, word)| it.rank(place, *word)))
    }
}

/// A pair is the commonest key of a queue, and as one number it is compared without a branch.
impl TreeKey for i128 {
    #[inline]
    fn of(members: &List, entry: usize) -> i128 {
        let [high, low]: [i64; 2] = TreeKey::of(members, entry);
        i128::from(high) << 64 | i128::from((low ^ i64::MIN) as u64)
    }
}

impl TreeKey for Value {
    fn of(members: &List, entry: usize) -> Value {
        members.item(entry).into_owned()
    }
}

fn tree_of<Key: TreeKey>(members: &List) -> BTreeMap<Key, u32> {
    (0..members.len()).map(|entry| (Key::of(members, entry), entry as u32)).collect()
}

fn remove_from<Key: TreeKey>(tree: &mut BTreeMap<Key, u32>, members: &List, entry: usize) {
    // A queue removes its least member, which needs no search.
    match tree.first_entry() {
        Some(first) if *first.get() as usize == entry => drop(first.remove()),
        _ => drop(tree.remove(&Key::of(members, entry))),
    }
    let last = members.len() - 1;
    if entry != last {
        tree.insert(Key::of(members, last), entry as u32);
    }
}

#[inline]
fn compare(members: &List, first: usize, second: usize) -> Ordering {
    match members.packing() {
        Some(packing) => packing.order(members.words(first), members.words(second)),
        None => members.unpacked()[first].cmp(&members.unpacked()[second]),
    }
}

impl Ranking {
    /// Learns of the last of the members, which is new.
    #[inline]
    pub fn added(&mut self, members: &List) {
        let entry = members.len() - 1;
        if let Some(tree) = self.tree_to_change(members) {
            any_tree!(tree, |map| _ = map.insert(TreeKey::of(members, entry), entry as u32));
        } else if !self.is_out_of_order {
            self.is_out_of_order = entry > 0 && compare(members, entry - 1, entry).is_gt();
        }
    }

    /// Learns that a member is about to go, and that the last will take its place.
    #[inline]
    pub fn removing(&mut self, members: &List, entry: usize) {
        if members.len() == 1 {
            *self = Ranking::default();
        } else if let Some(tree) = self.tree_to_change(members) {
            any_tree!(tree, |map| remove_from(map, members, entry));
        } else {
            self.is_out_of_order |= entry + 2 < members.len();
        }
    }

    /// The tree, unless it has gone unread for so long that it is dropped.
    #[inline]
    fn tree_to_change(&mut self, members: &List) -> Option<&mut Tree> {
        let changes = self.tree.get_mut()?.changes_since_read.get_mut();
        *changes += 1;
        if *changes > members.len() / 2 + FEW {
            self.tree.take();
        }
        self.tree.get_mut().map(|kept| &mut kept.tree)
    }

    #[inline]
    fn tree(&self, members: &List) -> &Tree {
        let kept = self.tree.get_or_init(|| {
            let tree = match members.packing().map(|packing| packing.width()) {
                Some(1) => Tree::One(tree_of(members)),
                Some(2) => Tree::Two(tree_of(members)),
                Some(3 | 4) => Tree::Four(tree_of(members)),
                _ => Tree::Values(tree_of(members)),
            };
            Box::new(KeptTree { tree, changes_since_read: AtomicUsize::new(0) })
        });
        // Threads that share a set only read this.
        if kept.changes_since_read.load(Relaxed) != 0 {
            kept.changes_since_read.store(0, Relaxed);
        }
        &kept.tree
    }

    #[inline]
    fn are_few(&self, members: &List) -> bool {
        members.len() <= FEW && members.packing().is_some()
    }

    /// The entry of the least member, or of the greatest.
    #[inline]
    pub fn end(&self, members: &List, is_greatest: bool) -> Option<usize> {
        let last = members.len().checked_sub(1)?;
        let order = |first: &usize, second: &usize| compare(members, *first, *second);
        match is_greatest {
            _ if !self.is_out_of_order => Some(if is_greatest { last } else { 0 }),
            true if self.are_few(members) => (0..=last).max_by(order),
            false if self.are_few(members) => (0..=last).min_by(order),
            true => any_tree!(self.tree(members), |map| map.last_key_value().map(|(_, entry)| *entry as usize)),
            false => any_tree!(self.tree(members), |map| map.first_key_value().map(|(_, entry)| *entry as usize)),
        }
    }

    pub fn entries(&self, members: &List) -> Entries<'_> {
        if !self.is_out_of_order {
            return Entries(Walk::InOrder(0..members.len()));
        }
        if self.are_few(members) {
            let mut entries: SmallVec<[u8; FEW]> = (0..members.len() as u8).collect();
            entries.sort_unstable_by(|first, second| compare(members, usize::from(*first), usize::from(*second)));
            return Entries(Walk::Few(entries.into_iter()));
        }
        Entries(match self.tree(members) {
            Tree::One(map) => Walk::One(map.values()),
            Tree::Two(map) => Walk::Two(map.values()),
            Tree::Four(map) => Walk::Four(map.values()),
            Tree::Values(map) => Walk::Values(map.values()),
        })
    }
}

impl Clone for KeptTree {
    fn clone(&self) -> KeptTree {
        KeptTree { tree: self.tree.clone(), changes_since_read: self.changes_since_read.load(Relaxed).into() }
    }
}

/// The numbers of a set's entries, in the ascending order of their members.
pub struct Entries<'s>(Walk<'s>);

enum Walk<'s> {
    InOrder(Range<usize>),
    Few(smallvec::IntoIter<[u8; FEW]>),
    One(btree_map::Values<'s, [i64; 1], u32>),
    Two(btree_map::Values<'s, i128, u32>),
    Four(btree_map::Values<'s, [i64; 4], u32>),
    Values(btree_map::Values<'s, Value, u32>),
}

impl Iterator for Entries<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let entry = match &mut self.0 {
            Walk::InOrder(entries) => return entries.next(),
            Walk::Few(entries) => return entries.next().map(usize::from),
            Walk::One(entries) => entries.next(),
            Walk::Two(entries) => entries.next(),
            Walk::Four(entries) => entries.next(),
            Walk::Values(entries) => entries.next(),
        };
        entry.map(|entry| *entry as usize)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match &self.0 {
            Walk::InOrder(entries) => entries.size_hint(),
            Walk::Few(entries) => entries.size_hint(),
            Walk::One(entries) => entries.size_hint(),
            Walk::Two(entries) => entries.size_hint(),
            Walk::Four(entries) => entries.size_hint(),
            Walk::Values(entries) => entries.size_hint(),
        }
    }
}

impl ExactSizeIterator for Entries<'_> {}
