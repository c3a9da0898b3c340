//! Enum types, and the ones that are built in.

use std::collections::HashSet;
use std::sync::{LazyLock, Mutex, PoisonError};

use super::{Type, Value};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct EnumType {
    pub name: String,
    pub variants: Vec<String>,
}

impl EnumType {
    /// Each distinct enum is kept for the life of the process, so that its values copy without counting references.
    pub fn intern(name: &str, variants: &[&str]) -> &'static EnumType {
        static KNOWN: LazyLock<Mutex<HashSet<&'static EnumType>>> = LazyLock::new(Mutex::default);
        let wanted =
            EnumType { name: name.to_owned(), variants: variants.iter().map(|&name| name.to_owned()).collect() };
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        known.get(&wanted).copied().unwrap_or_else(|| {
            let kept = Box::leak(Box::new(wanted));
            known.insert(kept);
            kept
        })
    }

    pub fn values(&'static self) -> impl Iterator<Item = Value> {
        (0..self.variants.len() as u32).map(move |index| Value::Enum(self, index))
    }
}

impl Value {
    /// The name of an enum value.
    pub fn variant_name(&self) -> &'static str {
        match self {
            Value::Enum(ty, index) => &ty.variants[*index as usize],
            other => other.mistyped("variant_name"),
        }
    }
}

#[derive(Debug)]
pub struct BuiltinEnum {
    pub name: &'static str,
    pub variants: &'static [&'static str],
    pub doc: &'static str,
}

impl BuiltinEnum {
    pub fn interned(&self) -> &'static EnumType {
        EnumType::intern(self.name, self.variants)
    }

    pub fn ty(&self) -> Type {
        Type::Enum(self.interned())
    }

    /// The value called `variant`, which must be one of this enum's.
    pub fn value(&self, variant: &str) -> Value {
        let index = self.variants.iter().position(|name| *name == variant).expect("a variant of this enum");
        Value::Enum(self.interned(), index as u32)
    }
}

pub const PLAYER: BuiltinEnum =
    BuiltinEnum { name: "Player", variants: &["MAX", "MIN"], doc: "The players of a game that names none." };
pub const OUTCOME: BuiltinEnum = BuiltinEnum {
    name: "Outcome",
    variants: &["First", "Second", "Left", "Right"],
    doc: "Who wins a Position. `Left` and `Right` are also the players of a partizan game.",
};
pub const ORDERING: BuiltinEnum = BuiltinEnum {
    name: "Ordering",
    variants: &["Written", "Reversed", "Priority", "BestFirst", "WorstFirst", "Shuffled"],
    doc: "The order in which `alphabeta` tries moves.",
};
pub const CLIMB_RULE: BuiltinEnum = BuiltinEnum {
    name: "ClimbRule",
    variants: &["Steepest", "FirstChoice", "Stochastic"],
    doc: "How `climb` picks a neighbour.",
};
pub const SELECTION: BuiltinEnum = BuiltinEnum {
    name: "Selection",
    variants: &["Tournament", "Roulette", "Rank"],
    doc: "How `genetic` picks parents.",
};
pub const CROSSOVER: BuiltinEnum = BuiltinEnum {
    name: "Crossover",
    variants: &["OnePoint", "TwoPoint", "Uniform", "Order"],
    doc: "How `genetic` mixes two parents.",
};
pub const CLAIM: BuiltinEnum = BuiltinEnum {
    name: "Claim",
    variants: &["Constant", "NeverRises", "NeverFalls", "Falls", "Rises"],
    doc: "What a potential says that every move does to it.",
};
pub const VERDICT: BuiltinEnum = BuiltinEnum {
    name: "Verdict",
    variants: &["Impossible", "Inconclusive", "Holds", "Invalid", "Unknown"],
    doc: "What `prove` found.",
};

pub const BUILTIN_ENUMS: [&BuiltinEnum; 8] =
    [&PLAYER, &OUTCOME, &ORDERING, &CLIMB_RULE, &SELECTION, &CROSSOVER, &CLAIM, &VERDICT];
