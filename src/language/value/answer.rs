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
    /// One of its type's fields, with exactly the declared type. A field that does not apply is an error that says
    /// why, and is `null` in JSON.
    fn field(&self, name: &str) -> Fallible<Value>;

    /// The answer, how sure it is, then the detail. It has no final newline.
    fn report(&self) -> String;
}
