//! What the prompt and the lab ask about a workspace.

use super::Workspace;
use super::loading::{Origin, Text};
use crate::check::Declaration;
use crate::diagnostic::Span;
use crate::host::Error;
use crate::value::{Type, Value};

pub struct Definition {
    /// For an import, the statement itself.
    pub name: String,
    /// Its keyword, such as `fn`, `game` or `import`; `value` for one of an enum's.
    pub kind: &'static str,
    /// The statement that declares it. Several names may share one.
    pub source: String,
    pub is_imported: bool,
}

fn query(text: &str) -> Text<'_> {
    Text { name: "<expression>", bytes: text.as_bytes(), path: None, origin: Origin::Query }
}

impl Workspace {
    /// The declarations and imports that are in force, in the order in which they were given.
    pub(crate) fn definitions(&self) -> Vec<Definition> {
        let definition = |name: &str, kind, statement: Span, is_imported| Definition {
            name: name.to_owned(),
            kind,
            source: self.sources.text(statement).to_owned(),
            is_imported,
        };
        let mut all: Vec<(Span, Definition)> = self
            .imports
            .iter()
            .map(|&span| (span, definition(self.sources.text(span), "import", span, false)))
            .collect();
        for (name, declared, is_imported) in
            self.checker.declared().filter(|(_, declared, _)| declared.span != Span::NOWHERE)
        {
            let kind = match &declared.declaration {
                Declaration::Function(_) => "fn",
                Declaration::Model(model) => model.kind.keyword(),
                Declaration::Enum(_) => "enum",
                Declaration::Variant(..) => "value",
                Declaration::Global(_, keyword) => keyword,
                Declaration::Variable => "var",
                Declaration::Ambiguous(_) | Declaration::Broken => continue,
            };
            all.push((declared.span, definition(name, kind, declared.statement, is_imported)));
        }
        all.sort_by_key(|(span, _)| *span);
        all.into_iter().map(|(_, definition)| definition).collect()
    }

    /// The value of an expression, which is not shown.
    pub(crate) fn evaluate(&mut self, text: &str) -> Result<(Value, Type), Error> {
        Ok(self.perform(&query(text))?.unwrap_or((Value::Unit, Type::Unit)))
    }

    /// The type of an expression, which is not run.
    pub(crate) fn type_of(&mut self, text: &str) -> Result<String, Error> {
        self.trial(|this| {
            let prepared =
                this.limited(|this, limits| this.prepare(&query(text), limits)).map_err(|faults| this.error(faults))?;
            Ok(prepared.checked.last_result.map_or(Type::Unit, |(ty, _)| ty).to_string())
        })
    }

    /// The fields of an expression's value, or the settings if it is a search. It is not run.
    pub(crate) fn members(&mut self, text: &str) -> Vec<String> {
        let Ok(prepared) = self.trial(|this| this.limited(|this, limits| this.prepare(&query(text), limits))) else {
            return Vec::new();
        };
        match prepared.checked.last_result {
            Some((_, Some(Value::Search(search)))) => {
                search.kind.all_settings().map(|setting| setting.name.to_owned()).collect()
            }
            Some((ty, _)) => prepared.checker.field_names(&ty),
            None => Vec::new(),
        }
    }
}
