//! The collections, against the standard library's on seeded random operations.

use std::collections::{BTreeMap, BTreeSet};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::hashing::{hash_value, hash_words};
use super::{EnumType, List, Map, Set, Value};
use crate::base::Limits;

/// Each makes values of one type, with its own storage, in the same order as the numbers that it is given.
const KINDS: [fn(i64) -> Value; 10] = [
    |n| Value::Int(n * 1024),
    |n| Value::Float(n as f64 / 4.0),
    |n| Value::tuple([Value::Int(n >> 3), Value::Float((n & 7) as f64 - 4.0)]),
    |n| Value::tuple([Value::Int(n >> 2), Value::tuple([Value::Bool(n & 2 > 0), Value::Bool(n & 1 > 0)])]),
    |n| Value::record([("high", Value::Int(n >> 1)), ("low", variant(n & 1))]),
    |n| Value::tuple([0, 0, 0, 0, 0, n].map(Value::Int)),
    |n| Value::tuple([0, 0, 0, 0, 0, 0, 0, 0, n].map(Value::Int)),
    |n| Value::string(format!("{:05}", n + 10_000)),
    // A range equals the list of its items.
    |n| Value::range(n, n + 2),
    |n| Value::set([Value::Int(n + 1), Value::Int(n)]),
];

fn variant(index: i64) -> Value {
    Value::Enum(EnumType::intern("Side", &["Near", "Far"]), index as u32)
}

#[test]
fn a_list_does_what_a_vector_does() {
    let limits = Limits::default();
    let truth: fn(i64) -> Value = |n| Value::Bool(n % 2 == 0);
    for (seed, make) in (0..).zip(KINDS.into_iter().chain([truth])) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (mut list, mut model) = (List::default(), Vec::new());
        for _ in 0..2000 {
            let few: Vec<i64> = (0..random.random_range(0..5)).map(|_| random.random_range(-50..50)).collect();
            let more: List = few.iter().copied().map(make).collect();
            let (length, number) = (model.len(), random.random_range(-50..50));
            let [first, second] = [(); 2].map(|()| random.random_range(0..length.max(1)));
            match random.random_range(0..100) {
                0..15 => {
                    list.push(make(number));
                    model.push(number);
                }
                15..30 => {
                    list.append(&more, &limits).unwrap();
                    model.extend(few);
                }
                30..45 => {
                    list.prepend(&more, &limits).unwrap();
                    model = [few, model].concat();
                }
                _ if length == 0 => {}
                45..75 => {
                    let kept = first.min(few.len())..length - usize::from(number % 2 == 0);
                    list.keep(kept.clone());
                    model = model[kept].to_vec();
                }
                75..85 => {
                    list.set(first, make(number));
                    model[first] = number;
                }
                85..92 => {
                    list.swap(first, second);
                    model.swap(first, second);
                }
                92..96 => {
                    list.swap_remove(first);
                    model.swap_remove(first);
                }
                96..98 => {
                    list.reverse();
                    model.reverse();
                }
                98 => {
                    list.keep(first..length);
                    model.drain(..first);
                }
                _ => list = list.clone(),
            }
            assert_eq!((list.len(), list.get(model.len())), (model.len(), None));
            assert!(list.iter().eq(model.iter().copied().map(make)), "{list:?} is not {model:?}");
        }
    }
}

#[test]
fn a_map_does_what_a_b_tree_does() {
    let limits = Limits::default();
    for (seed, make) in (0..).zip(KINDS) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (mut map, mut model) = (Map::default(), BTreeMap::new());
        for _ in 0..40 {
            // Each phase grows or shrinks it, and reads its order always, seldom or never.
            let spread = [5, 20, 400][random.random_range(0..3)];
            let insertions = [0.0, 0.5, 0.9][random.random_range(0..3)];
            let readings = [0.0, 0.02, 1.0][random.random_range(0..3)];
            for step in 0..200 {
                let key = match model.first_key_value() {
                    Some((least, _)) if random.random_bool(0.4) => *least,
                    _ => random.random_range(-spread..spread),
                };
                assert_eq!(map.get(&make(key)), model.get(&key).copied().map(make));
                if random.random_bool(insertions) {
                    map.insert(make(key), make(step), &limits).unwrap();
                    model.insert(key, step);
                } else if model.remove(&key).is_some() {
                    map.remove_entry(map.keys().find(&make(key)).unwrap());
                }
                if random.random_bool(readings) {
                    let pair = |(key, value): (&i64, &i64)| (make(*key), make(*value));
                    assert_eq!(map.keys().end(false).map(|entry| map.pair(entry)), model.first_key_value().map(pair));
                    assert_eq!(map.keys().end(true).map(|entry| map.pair(entry)), model.last_key_value().map(pair));
                }
            }
            // A copy is read, so that the next phase may begin without a tree.
            let expected = model.iter().map(|(key, value)| (make(*key), make(*value)));
            assert!(map.clone().iter().eq(expected), "{map:?} is not {model:?}");
        }
    }
}

#[test]
fn sets_compare_and_hash_by_their_members_alone() {
    for (seed, make) in (0..).zip(KINDS) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        for _ in 0..100 {
            let spread = random.random_range(1..15);
            let [ours, theirs]: [Vec<i64>; 2] = [(); 2]
                .map(|()| (0..random.random_range(0..60)).map(|_| random.random_range(-spread..spread)).collect());
            let set = |members: &[i64]| Value::from(members.iter().copied().map(make).collect::<Set>());
            let order = BTreeSet::from_iter(&ours).cmp(&BTreeSet::from_iter(&theirs));
            assert_eq!((set(&ours).cmp(&set(&theirs)), set(&ours) == set(&theirs)), (order, order.is_eq()));
            let backwards = Vec::from_iter(ours.iter().rev().copied());
            assert_eq!(hash_value(&set(&ours)), hash_value(&set(&backwards)));
        }
    }
}

#[test]
fn a_range_is_hashed_as_its_list() {
    for (low, high) in [(0, 0), (-3, 40), (5, 4), (i64::MAX - 1, i64::MAX)] {
        assert_eq!(hash_value(&Value::range(low, high)), hash_value(&Value::list((low..=high).map(Value::Int))));
    }
}

#[test]
fn strided_keys_are_spread_over_the_slots() {
    const KEYS: i64 = 1 << 12;
    for stride in (0..50).map(|shift| 1 << shift).chain([3, 7, 9, 1000, 7919, 1_000_000_007]) {
        let keys: [fn(i64, i64) -> [i64; 2]; 4] = [
            |n, stride| [0, n * stride],
            |n, stride| [n * stride, 0],
            |n, stride| [n * stride, n * stride],
            |n, stride| [n / 64 * stride, n % 64 * stride],
        ];
        for key in keys {
            let slots: BTreeSet<u32> = (0..KEYS).map(|n| hash_words(&key(n, stride)) % (2 * KEYS as u32)).collect();
            // Random hashes would give 79% of the keys a slot of their own.
            assert!(slots.len() as i64 > KEYS * 7 / 10, "{} slots at a stride of {stride}", slots.len());
        }
    }
}
