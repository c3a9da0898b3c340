//! Engines' results, as the language sees them: named fields and a report.

use std::any::Any;
use std::fmt::Debug;

use super::{Type, Value};
use crate::base::Fallible;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct AnswerType {
    /// What users call it, such as "search result".
    pub name: &'static str,
    /// In the order that JSON shows them.
    pub fields: Vec<(&'static str, Type)>,
}

pub trait Answer: Any + Debug + Send + Sync {
    /// One of its own fields, with exactly the declared type. A field that does not apply is an error that says
    /// why, and is `null` in JSON.
    fn field(&self, name: &str) -> Fallible<Value>;

    /// The answer, how sure it is, then the detail. It has no final newline.
    fn report(&self) -> String;

    /// The promises, such as `key`, that it rests on and that were not tested in full. The first line of the report
    /// must say so too.
    fn assumes(&self) -> Vec<&'static str> {
        Vec::new()
    }
}

/// The field that every result has, after its own.
pub const ASSUMES: &str = "assumes";

impl dyn Answer {
    /// Any field of its type.
    pub fn get(&self, name: &str) -> Fallible<Value> {
        if name == ASSUMES { Ok(Value::list(self.assumes().into_iter().map(Value::string))) } else { self.field(name) }
    }
}
