//! The short cuts that a script's code calls: copying and dropping values, and the collections' own methods on words.
//!
//! None describes an error. One that cannot do its work changes nothing and says so, and the interpreter takes over.

use std::mem::MaybeUninit;
use std::sync::{Arc, LazyLock};

use super::machine::Machine;
use super::shape::{Shape, Words, address_of, value_at};
use crate::compile::native::runtime::numbers::FloatFunction;
use crate::language::ir::BinaryOp;
use crate::language::library;
use crate::language::library::integers::IntFunction;
use crate::language::value::{List, Map, Packing, Set, Type, Value};

/// What a search gives if it finds nothing.
pub const ABSENT: i64 = -1;

/// The type of an item, a member or a key, as its words are read.
pub struct Item {
    shape: Shape,
    packing: Option<&'static Packing>,
}

impl Item {
    pub fn of(ty: &Type) -> Item {
        Item { shape: Shape::of(ty), packing: Packing::of_type(ty) }
    }

    /// Passes the words of an item that is packed.
    #[inline]
    unsafe fn packed<'w>(&self, words: &mut Words) -> Option<(&'static Packing, &'w [i64])> {
        let packing = self.packing?;
        // SAFETY: a packed item has a word for each leaf, and the caller promises that they are there.
        let item = unsafe { std::slice::from_raw_parts(words.0, packing.width()) };
        words.0 = words.0.wrapping_add(item.len());
        Some((packing, item))
    }

    #[inline]
    unsafe fn entry_in(&self, set: &Set, mut words: Words) -> Option<usize> {
        // SAFETY: the caller promises that the words are an item.
        unsafe {
            match (self.packed(&mut words), &self.shape) {
                (Some((_, item)), _) => set.find_words(item),
                (None, Shape::Boxed) => set.find(&*value_at(*words.0)),
                (None, shape) => set.find(&shape.gather(&mut words)),
            }
        }
    }
}

/// What has one owner, without the atomic exchange by which `Arc::get_mut` looks for weak references.
#[inline]
fn unique<T>(shared: &mut Arc<T>) -> Option<&mut T> {
    // SAFETY: nothing holds a weak reference to a collection, so its one owner is the only way to it.
    (Arc::strong_count(shared) == 1).then(|| unsafe { &mut *Arc::as_ptr(shared).cast_mut() })
}

pub extern "C" fn clear(value: &mut Value) -> i64 {
    *value = Value::Unit;
    0
}

pub unsafe extern "C" fn clear_all(values: *mut Value, count: usize) -> i64 {
    // SAFETY: they are the slots of a frame that is being left.
    unsafe { std::ptr::slice_from_raw_parts_mut(values, count).drop_in_place() };
    0
}

/// The source may be the destination, or lie inside it.
pub unsafe extern "C" fn copy(destination: *mut Value, source: *const Value) -> i64 {
    // SAFETY: both are live, and the copy is made before anything is dropped.
    unsafe { *destination = (*source).clone() };
    0
}

pub extern "C" fn transfer(destination: &mut Value, source: &mut Value) -> i64 {
    *destination = std::mem::take(source);
    0
}

/// Replaces a value by one that is made of words.
pub unsafe extern "C" fn put(destination: *mut Value, shape: &Shape, mut words: Words) -> i64 {
    // SAFETY: the code has written a value of this shape, and the destination is its to change.
    unsafe { *destination = shape.gather(&mut words) };
    0
}

pub unsafe extern "C" fn lend(value: &Value, shape: &Shape, mut words: Words) -> i64 {
    // SAFETY: the code has made room.
    unsafe { shape.lend(value, &mut words) };
    0
}

pub extern "C" fn tuple_item(tuple: &Value, place: usize) -> i64 {
    address_of(&tuple.as_tuple()[place])
}

pub extern "C" fn are_equal(left: &Value, right: &Value) -> i64 {
    i64::from(match (left, right) {
        (Value::String(left), Value::String(right)) => match (left.as_bytes(), right.as_bytes()) {
            ([left], [right]) => left == right,
            (left, right) => left == right,
        },
        _ => left == right,
    })
}

/// -1, 0 or 1.
pub extern "C" fn order(left: &Value, right: &Value) -> i64 {
    left.cmp(right) as i64
}

/// Of a set, a map or a string.
pub extern "C" fn length(collection: &Value) -> i64 {
    collection.item_count().unwrap_or(0)
}

/// The string of one character, unless that is not ASCII.
#[inline]
pub fn ascii_string(code: usize) -> Option<&'static Value> {
    static ASCII: LazyLock<Vec<Value>> = LazyLock::new(|| ('\0'..='\x7f').map(Value::string).collect());
    ASCII.get(code)
}

/// The address of the string of one character. One that is not ASCII is put in `spare`.
pub extern "C" fn character(code: usize, spare: &mut Value) -> i64 {
    address_of(ascii_string(code).unwrap_or_else(|| {
        *spare = Value::string(char::from_u32(code as u32).unwrap_or_default());
        spare
    }))
}

/// The code of a string's character.
pub extern "C" fn code_at(_: &Machine, text: &Value, place: usize) -> i64 {
    let Value::String(text) = text else { return ABSENT };
    text.character(place).and_then(|character| character.chars().next()).map_or(ABSENT, |only| u32::from(only).into())
}

/// Says where a string's bytes lie, and gives their number if each is a character.
pub extern "C" fn ascii_bytes(text: &Value, first: &mut MaybeUninit<i64>) -> i64 {
    let bytes = if let Value::String(text) = text
        && text.character_count() == text.len()
    {
        text.as_bytes()
    } else {
        &[]
    };
    first.write(address_of(bytes.as_ptr()));
    bytes.len() as i64
}

/// The code of a string of one character.
pub extern "C" fn code_of(text: &Value) -> i64 {
    let mut characters = text.as_str().chars();
    characters.next().filter(|_| characters.next().is_none()).map_or(ABSENT, |only| u32::from(only).into())
}

/// This and the next give whether the string is a number and nothing else.
pub extern "C" fn parse_int(text: &Value, result: &mut MaybeUninit<i64>) -> i64 {
    text.as_str().parse().map(|number| result.write(number)).is_ok().into()
}

pub extern "C" fn parse_float(text: &Value, result: &mut MaybeUninit<f64>) -> i64 {
    text.as_str().parse().is_ok_and(|number| !result.write(number).is_nan()).into()
}

/// The entry of a set's member or a map's key.
pub unsafe extern "C" fn find(collection: &Value, key: &Item, words: Words) -> i64 {
    let set = if let Value::Map(map) = collection { map.keys() } else { collection.as_set() };
    // SAFETY: the code has written a key.
    unsafe { key.entry_in(set, words) }.map_or(ABSENT, |entry| entry as i64)
}

/// Lends a set's least or greatest member, and gives whether it has any.
pub unsafe extern "C" fn end_of_set(set: &Value, is_greatest: i64, member: &Item, mut words: Words) -> i64 {
    let set = set.as_set();
    let Some(entry) = set.end(is_greatest != 0) else { return 0 };
    // SAFETY: the code has made room for a member.
    unsafe {
        match member.packing {
            Some(packing) => {
                set.members().words(entry)[..packing.width()].iter().for_each(|word| *words.advance() = *word)
            }
            None => member.shape.lend(&set.members().unpacked()[entry], &mut words),
        }
    }
    1
}

/// Changes a collection by one item, whose words follow its key's if it has one. It gives whether it did.
pub type Update = unsafe extern "C" fn(&Machine, &mut Value, &[Item; 2], Words) -> i64;

pub unsafe extern "C" fn push(machine: &Machine, list: &mut Value, [item, _]: &[Item; 2], mut words: Words) -> i64 {
    let Some(list) = own_list(machine, list) else { return 0 };
    if !list.is_empty() && list.reserve(1, &machine.limits).is_err() {
        return 0;
    }
    // SAFETY: the code has written an item.
    unsafe {
        match item.packed(&mut words) {
            Some((packing, item)) => list.push_words(packing, item),
            None => list.push(item.shape.gather(&mut words)),
        }
    }
    1
}

#[inline]
fn own_list<'v>(machine: &Machine, list: &'v mut Value) -> Option<&'v mut List> {
    let Value::List(list) = list else { return None };
    if Arc::strong_count(list) == 1 { unique(list) } else { List::unshared(list, &machine.limits).ok() }
}

#[inline]
fn own_set<'v>(machine: &Machine, set: &'v mut Value) -> Option<&'v mut Set> {
    let Value::Set(set) = set else { return None };
    if Arc::strong_count(set) == 1 { unique(set) } else { Set::unshared(set, &machine.limits).ok() }
}

#[inline]
fn own_map<'v>(machine: &Machine, map: &'v mut Value) -> Option<&'v mut Map> {
    let Value::Map(map) = map else { return None };
    if Arc::strong_count(map) == 1 { unique(map) } else { Map::unshared(map, &machine.limits).ok() }
}

pub unsafe extern "C" fn add_member(
    machine: &Machine,
    set: &mut Value,
    [member, _]: &[Item; 2],
    mut words: Words,
) -> i64 {
    let Some(set) = own_set(machine, set) else { return 0 };
    // SAFETY: the code has written a member.
    let added = unsafe {
        match member.packed(&mut words) {
            Some((packing, member)) => set.insert_words(packing, member, &machine.limits),
            None => set.insert(member.shape.gather(&mut words), &machine.limits),
        }
    };
    added.is_ok().into()
}

pub unsafe extern "C" fn remove_member(
    machine: &Machine,
    set: &mut Value,
    [member, _]: &[Item; 2],
    words: Words,
) -> i64 {
    let Some(set) = own_set(machine, set) else { return 0 };
    // SAFETY: the code has written a member.
    if let Some(entry) = unsafe { member.entry_in(set, words) } {
        set.remove_entry(entry);
    }
    1
}

pub unsafe extern "C" fn set_key(machine: &Machine, map: &mut Value, [key, item]: &[Item; 2], mut words: Words) -> i64 {
    let (Some(map), limits) = (own_map(machine, map), &machine.limits) else { return 0 };
    // SAFETY: the code has written a key and its value.
    let inserted = unsafe {
        match key.packed(&mut words) {
            Some((key_packing, key)) => match item.packed(&mut words) {
                Some((packing, item)) => map.insert_words(key_packing, key, packing, item, limits),
                None => map.insert_at_words(key_packing, key, item.shape.gather(&mut words), limits),
            },
            None => map.insert(key.shape.gather(&mut words), item.shape.gather(&mut words), limits),
        }
    };
    inserted.is_ok().into()
}

pub unsafe extern "C" fn remove_key(machine: &Machine, map: &mut Value, [key, _]: &[Item; 2], words: Words) -> i64 {
    let Some(map) = own_map(machine, map) else { return 0 };
    // SAFETY: the code has written a key.
    if let Some(entry) = unsafe { key.entry_in(map.keys(), words) } {
        map.remove_entry(entry);
    }
    1
}

/// Changes a stored list by two indices, and gives whether it did.
pub type Rearrangement = extern "C" fn(&Machine, &mut Value, usize, usize) -> i64;

pub extern "C" fn swap(machine: &Machine, list: &mut Value, first: usize, second: usize) -> i64 {
    let list = own_list(machine, list).filter(|list| first.max(second) < list.len());
    list.map(|list| list.swap(first, second)).is_some().into()
}

/// Keeps the items from `start` up to `end`, which is not included.
pub extern "C" fn cut(machine: &Machine, whole: &mut Value, start: usize, end: usize) -> i64 {
    let Value::List(list) = whole else { return 0 };
    if start > end || end > list.len() {
        return 0;
    }
    if let Some(list) = unique(list) {
        list.keep(start..end);
    } else if machine.limits.reserve(end - start, list.item_bytes()).is_ok() {
        *whole = list.part(start..end).into();
    } else {
        return 0;
    }
    1
}

/// Gives whether there is a result.
pub extern "C" fn of_ints(function: &IntFunction, result: &mut MaybeUninit<i64>, a: i64, b: i64, c: i64) -> i64 {
    function(a, b, c).map(|number| result.write(number)).is_some().into()
}

pub extern "C" fn of_floats(function: &FloatFunction, first: f64, second: f64) -> f64 {
    function(first, second)
}

/// It gives NaN for an error.
pub extern "C" fn float_operation(machine: &Machine, op: &BinaryOp, left: f64, right: f64) -> f64 {
    let result = library::binary(*op, Value::Float(left + 0.0), &Value::Float(right + 0.0), &machine.limits);
    result.map_or(f64::NAN, |number| number.as_float())
}
