//! Which declarations mean the same. Loading a file again, for one, replaces each of its definitions with an equal one.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::paths::{self, Destination};
use crate::base::Span;
use crate::language::check::{Checker, Declaration, Referent, Viewpoint};
use crate::language::value::EnumType;
use crate::workspace::Workspace;
use crate::workspace::origins::Origins;

/// Something that has a name in the saved program.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    /// A function or a model, with the meanings that its names have from there.
    Code(Span, Viewpoint),
    /// By its address.
    Global(usize),
    Variable(Span),
    Enum(&'static EnumType),
    Variant(&'static EnumType, u32),
    /// These can be written only as declarations: a tree, by its address, and a search with its name and method.
    Tree(usize),
    Search(String, &'static str),
    /// A `let` that holds the value of this `var`.
    Start(Span),
}

impl Key {
    pub fn of(referent: &Referent) -> Option<Key> {
        Some(match &referent.declared.declaration {
            Declaration::Function(_) | Declaration::Model(_) => Key::Code(referent.declared.span, referent.viewpoint),
            Declaration::Global(global, _) => Key::Global(Arc::as_ptr(global).addr()),
            Declaration::Variable => Key::Variable(referent.declared.span),
            Declaration::Enum(ty) => Key::Enum(ty),
            Declaration::Variant(ty, place) => Key::Variant(ty, *place),
            Declaration::Ambiguous(_) | Declaration::Broken => return None,
        })
    }

    /// What must be declared for it to exist.
    pub fn owner(&self) -> Key {
        if let Key::Variant(ty, _) = self { Key::Enum(ty) } else { self.clone() }
    }
}

pub struct Meanings<'a> {
    pub workspace: &'a Workspace,
    pub checker: &'a Checker,
    pub origins: &'a Origins,
    pub destination: Destination<'a>,
    /// The different meanings of each name that have been met, the present one first.
    versions: FxHashMap<Arc<str>, Vec<Referent>>,
    compared: FxHashMap<(Key, Key), bool>,
}

impl<'a> Meanings<'a> {
    pub fn new(workspace: &'a Workspace, origins: &'a Origins, destination: Destination<'a>) -> Meanings<'a> {
        let checker = &workspace.checker;
        let (versions, compared) = Default::default();
        Meanings { workspace, checker, origins, destination, versions, compared }
    }

    /// The one declaration that is saved for all that have this name and mean the same.
    pub fn representative(&mut self, referent: Referent) -> Referent {
        let name = referent.name.clone();
        let present = || self.checker.referent(&name, Viewpoint::PRESENT).into_iter().collect();
        let mut versions: Vec<Referent> = self.versions.remove(&name).unwrap_or_else(present);
        let key = Key::of(&referent);
        let known = versions.iter().position(|version| Key::of(version) == key || self.are_same(&referent, version));
        let chosen = known.map(|place| versions[place].clone()).unwrap_or_else(|| {
            versions.push(referent.clone());
            referent
        });
        self.versions.insert(name, versions);
        chosen
    }

    /// Whether a value's statement would do now what it did then. One that would not is never run, for it may not end.
    pub fn can_be_repeated(&mut self, value: &Referent) -> bool {
        let checker = self.checker;
        let is_unchanged = checker.references(value.declared.statement).iter().all(|(_, name)| {
            match (checker.referent(name, value.viewpoint), checker.referent(name, value.viewpoint.now())) {
                (None, None) => true,
                // `ans` is not saved.
                (Some(then), _) if then.declared.span == Span::NOWHERE => false,
                // As in `let sum = sum(xs)`.
                (Some(then), _) if then.is_ahead_of(value) => *name == value.name && checker.is_built_in(name),
                (Some(then), Some(now)) => self.are_same(&then, &now),
                _ => false,
            }
        });
        is_unchanged && !value.is_assigned
    }

    /// Whether a value came, however indirectly, from a call that depended on the clock or on a person.
    pub fn is_unrepeatable(&self, value: &Referent) -> bool {
        if self.origins.are_all_repeatable() {
            return false;
        }
        let mut seen = FxHashSet::default();
        let mut waiting = vec![value.clone()];
        while let Some(Referent { declared, viewpoint, .. }) = waiting.pop() {
            if !self.origins.is_repeatable(declared.statement) {
                return true;
            }
            let names = self.checker.references(declared.statement).iter();
            let used = names.filter_map(|(_, name)| self.checker.referent(name, viewpoint));
            waiting.extend(used.filter(|used| seen.insert(used.declared.span)));
        }
        false
    }

    /// Code is the same if its text is, and so are its files and the meanings of its names, which may lead back to it.
    fn are_same(&mut self, first: &Referent, second: &Referent) -> bool {
        let Some(question) = Key::of(first).zip(Key::of(second)) else { return false };
        let mut assumed = FxHashSet::default();
        let mut waiting = vec![(first.clone(), second.clone())];
        while let Some((first, second)) = waiting.pop() {
            let holds = Key::of(&first).zip(Key::of(&second)).is_some_and(|pair| match self.compared.get(&pair) {
                Some(known) => *known,
                None => !assumed.insert(pair) || self.are_alike(&first, &second, &mut waiting),
            });
            if !holds {
                self.compared.insert(question, false);
                return false;
            }
        }
        self.compared.extend(assumed.into_iter().map(|pair| (pair, true)));
        true
    }

    /// Compares the two themselves, and adds the pairs that they use to `waiting`.
    fn are_alike(&self, first: &Referent, second: &Referent, waiting: &mut Vec<(Referent, Referent)>) -> bool {
        let text = |code: &Referent| (self.workspace.sources.text(code.declared.statement), paths::origin(self, code));
        match (Key::of(first), Key::of(second)) {
            (Some(Key::Variable(_)), _) if first.is_assigned || first.content.is_none() => false,
            (ours, theirs) if ours == theirs => true,
            (Some(Key::Global(_)), Some(Key::Global(_))) => (first.content.as_ref().zip(second.content.as_ref()))
                .is_some_and(|((ours, our_type), (theirs, their_type))| our_type == their_type && ours == theirs),
            (Some(Key::Code(..)), Some(Key::Code(..))) if text(first) == text(second) => {
                self.checker.references(first.declared.statement).iter().all(|(_, name)| {
                    match (self.checker.referent(name, first.viewpoint), self.checker.referent(name, second.viewpoint))
                    {
                        (Some(ours), Some(theirs)) => {
                            waiting.push((ours, theirs));
                            true
                        }
                        (ours, theirs) => ours.is_none() && theirs.is_none(),
                    }
                })
            }
            _ => false,
        }
    }
}
