//! Whether a value of the workspace that is being saved came back from the saved program.
//!
//! `==` will not do: the two have different numbers for their models, some of those and of their enums have been
//! renamed, and trees, searches and results are equal only to themselves.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::meanings::{Key, Meanings};
use crate::base::Limits;
use crate::language::value::{EnumType, ModelType, NodeKind, PartKind, Position, RuleSet, Tree, Type, Value};

/// Each method takes what was saved first, and then what was loaded.
pub struct Comparison<'a, 'w> {
    meanings: &'a mut Meanings<'w>,
    names: &'a FxHashMap<Key, Arc<str>>,
    limits: &'a Limits,
    /// The addresses of shared parts that were found equal. A value may be exponentially longer when written out.
    equal: FxHashSet<(usize, usize)>,
}

impl<'a, 'w> Comparison<'a, 'w> {
    pub fn new(meanings: &'a mut Meanings<'w>, names: &'a FxHashMap<Key, Arc<str>>, limits: &'a Limits) -> Self {
        Comparison { meanings, names, limits, equal: FxHashSet::default() }
    }

    fn all<T>(
        &mut self,
        saved: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        loaded: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut same: impl FnMut(&mut Self, T, T) -> bool,
    ) -> bool {
        let (saved, loaded) = (saved.into_iter(), loaded.into_iter());
        saved.len() == loaded.len() && saved.zip(loaded).all(|(a, b)| self.limits.check().is_ok() && same(self, a, b))
    }

    fn shared<T>(&mut self, saved: &Arc<T>, loaded: &Arc<T>, same: impl FnOnce(&mut Self) -> bool) -> bool {
        let pair = (Arc::as_ptr(saved).addr(), Arc::as_ptr(loaded).addr());
        let is_same = self.equal.contains(&pair) || same(self);
        if is_same && Arc::strong_count(saved) > 1 && Arc::strong_count(loaded) > 1 {
            self.equal.insert(pair);
        }
        is_same
    }

    fn types(&mut self, saved: &Type, loaded: &Type) -> bool {
        match (saved, loaded) {
            // These have no other way to be written empty.
            (Type::List(_), Type::List(b)) | (Type::Set(_), Type::Set(b)) | (Type::Map(..), Type::Map(b, _))
                if **b == Type::Never =>
            {
                saved == loaded || saved.contains(&mut |part| matches!(part, Type::Answer(_) | Type::RuleSet(_)))
            }
            (Type::Enum(a), Type::Enum(b)) => self.enums(a, b),
            (Type::Model(a), Type::Model(b)) => self.models(a, b),
            (Type::Tuple(a), Type::Tuple(b)) => self.all(a.iter(), b.iter(), Self::types),
            (Type::Record(names, a), Type::Record(others, b)) => {
                names == others && self.all(a.iter(), b.iter(), Self::types)
            }
            (Type::List(a), Type::List(b)) | (Type::Set(a), Type::Set(b)) => self.types(a, b),
            (Type::Map(a, x), Type::Map(b, y)) => self.types(a, b) && self.types(x, y),
            (Type::Answer(a), Type::Answer(b)) => {
                a.name == b.name && self.all(&a.fields, &b.fields, |this, a, b| a.0 == b.0 && this.types(&a.1, &b.1))
            }
            _ => saved == loaded,
        }
    }

    fn enums(&self, saved: &'static EnumType, loaded: &EnumType) -> bool {
        let is_renamed = self.names.get(&Key::Enum(saved)).is_some_and(|name| **name == *loaded.name);
        saved.variants == loaded.variants && (is_renamed || saved.name == loaded.name)
    }

    fn models(&mut self, saved: &ModelType, loaded: &ModelType) -> bool {
        let referent = self.meanings.checker.model_referent(saved.id);
        let key = referent.and_then(|(referent, _)| Key::of(&self.meanings.representative(referent)));
        key.and_then(|key| self.names.get(&key)).is_some_and(|name| **name == *loaded.name)
    }

    pub fn contents(&mut self, (saved, ty): &(Value, Type), (loaded, loaded_type): &(Value, Type)) -> bool {
        self.types(ty, loaded_type) && self.values(saved, loaded)
    }

    fn values(&mut self, saved: &Value, loaded: &Value) -> bool {
        match (saved, loaded) {
            (Value::Unit, Value::Unit) => true,
            (Value::Bool(_), Value::Bool(_))
            | (Value::Int(_), Value::Int(_))
            | (Value::Exact(_), Value::Exact(_))
            | (Value::Float(_), Value::Float(_))
            | (Value::String(_), Value::String(_))
            | (Value::Range(_) | Value::Domain(_), Value::List(_) | Value::Range(_) | Value::Domain(_))
            | (Value::List(_), Value::Range(_) | Value::Domain(_)) => saved == loaded,
            (Value::Enum(a, place), Value::Enum(b, other)) => place == other && self.enums(a, b),
            (Value::Tuple(a), Value::Tuple(b)) => self.shared(a, b, |this| this.all(a.iter(), b.iter(), Self::values)),
            (Value::Record(a), Value::Record(b)) => self.all(&a.items, &b.items, Self::values),
            (Value::List(a), Value::List(b)) => {
                self.shared(a, b, |this| this.all(a.iter(), b.iter(), |this, a, b| this.values(&a, &b)))
            }
            (Value::Set(a), Value::Set(b)) => self.all(a.iter(), b.iter(), |this, a, b| this.values(&a, &b)),
            (Value::Map(a), Value::Map(b)) => {
                self.all(a.iter(), b.iter(), |this, a, b| this.values(&a.0, &b.0) && this.values(&a.1, &b.1))
            }
            (Value::Position(a), Value::Position(b)) => self.positions(a, b),
            (Value::RuleSet(a), Value::RuleSet(b)) => self.rule_sets(a, b),
            (Value::Model(a), Value::Model(b)) => {
                self.models(&a.ty, &b.ty)
                    && self.all(&a.arguments.values, &b.arguments.values, Self::values)
                    && self.all(&a.state, &b.state, Self::values)
            }
            (Value::Tree(a), Value::Tree(b)) => self.trees(a, b),
            (Value::Search(a), Value::Search(b)) => {
                let has = |this: &mut Self, (name, value): &(&str, Value)| {
                    b.given(name).is_some_and(|other| this.values(value, other))
                };
                a.kind.name == b.kind.name
                    && a.settings.len() == b.settings.len()
                    && a.settings.iter().all(|setting| has(self, setting))
            }
            (Value::Answer(a), Value::Answer(b)) => {
                let Some(Type::Answer(ty)) = self.meanings.origins.of(a).map(|call| &call.ty) else {
                    return a.report() == b.report();
                };
                // A field is made when it is read, so a later value may take its address.
                let equal = std::mem::take(&mut self.equal);
                let is_same = ty.fields.iter().all(|(field, _)| {
                    self.equal.clear();
                    self.options(&a.field(field).ok(), &b.field(field).ok())
                });
                self.equal = equal;
                is_same
            }
            _ => false,
        }
    }

    fn options(&mut self, saved: &Option<Value>, loaded: &Option<Value>) -> bool {
        self.all(saved, loaded, Self::values)
    }

    fn positions(&mut self, saved: &Position, loaded: &Position) -> bool {
        self.all(&saved.parts, &loaded.parts, |this, a, b| a.negated == b.negated && this.parts(&a.kind, &b.kind))
    }

    fn parts(&mut self, saved: &PartKind, loaded: &PartKind) -> bool {
        match (saved, loaded) {
            (PartKind::Rules(a, ours), PartKind::Rules(b, theirs)) => {
                self.models(a, b) && self.all(ours, theirs, Self::values)
            }
            (PartKind::Form(a), PartKind::Form(b)) => self.shared(a, b, |this| {
                this.all(&a.left, &b.left, Self::positions) && this.all(&a.right, &b.right, Self::positions)
            }),
            _ => saved == loaded,
        }
    }

    fn rule_sets(&mut self, saved: &RuleSet, loaded: &RuleSet) -> bool {
        match (saved, loaded) {
            (RuleSet::Declared(a, ours), RuleSet::Declared(b, theirs)) => {
                self.models(a, b) && self.all(ours, theirs, Self::options)
            }
            _ => saved == loaded,
        }
    }

    fn trees(&mut self, saved: &Tree, loaded: &Tree) -> bool {
        saved.information_sets == loaded.information_sets
            && self.all(&saved.nodes, &loaded.nodes, |this, a, b| {
                let is_same_kind = match (&a.kind, &b.kind) {
                    (NodeKind::Player(ours), NodeKind::Player(theirs)) => ours == theirs,
                    (NodeKind::Chance, NodeKind::Chance) => true,
                    (NodeKind::Leaf(ours), NodeKind::Leaf(theirs)) => this.values(ours, theirs),
                    _ => false,
                };
                is_same_kind
                    && (&a.label, a.parent, a.information_set) == (&b.label, b.parent, b.information_set)
                    && this.options(&a.probability, &b.probability)
            })
    }
}
