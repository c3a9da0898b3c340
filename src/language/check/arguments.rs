//! Matching a call's arguments to parameters, and filling in defaults.

use super::access::no_field;
use super::body::{BindingKind, Body, Home, Role, faulty};
use super::expressions::is_literal;
use crate::base::{Diagnostic, MAX_NESTING, Span, counted};
use crate::language::ir::Expr;
use crate::language::library::Signature;
use crate::syntax::ast;

/// A checked argument.
#[derive(Clone)]
pub(super) struct Argument<'a> {
    pub name: Option<&'a ast::Name>,
    pub value: Expr,
}

/// What a function or a model takes.
pub(super) struct Parameters<'a> {
    callee: &'a str,
    /// Each name, and whether it may be left out.
    names: Vec<(&'a str, bool)>,
    /// Where it takes any number of arguments, if it does. The parameters after those are given only by name.
    more_at: Option<usize>,
    declared: Span,
}

impl<'a> Parameters<'a> {
    pub fn declared(callee: &'a ast::Name, parameters: &'a [ast::Parameter]) -> Parameters<'a> {
        let names = parameters.iter().map(|parameter| (&*parameter.name.text, parameter.default.is_some())).collect();
        Parameters { callee: &callee.text, names, more_at: None, declared: callee.span }
    }

    pub fn built_in(signature: &'a Signature) -> Parameters<'a> {
        let single = signature.parameters.iter().filter(|parameter| !parameter.ends_with("..."));
        let names: Vec<_> =
            single.map(|parameter| (Signature::parameter_name(parameter), parameter.ends_with('?'))).collect();
        Parameters {
            callee: signature.name,
            more_at: signature.parameters.iter().position(|parameter| parameter.ends_with("...")),
            names,
            declared: Span::NOWHERE,
        }
    }

    fn usage(&self) -> String {
        let names =
            self.names.iter().map(|(name, is_optional)| format!("{name}{}", if *is_optional { "?" } else { "" }));
        let mut names: Vec<String> = names.collect();
        self.more_at.into_iter().for_each(|place| names.insert(place, "...".to_owned()));
        format!("it is called as `{}({})`", self.callee, names.join(", "))
    }
}

impl Body<'_> {
    pub fn arguments<'e>(&mut self, written: impl IntoIterator<Item = &'e ast::Argument>) -> Vec<Argument<'e>> {
        let check = |it: &'e ast::Argument| Argument { name: it.name.as_ref(), value: self.value(&it.value) };
        let arguments: Vec<Argument> = written.into_iter().map(check).collect();
        self.require_distinct(arguments.iter().filter_map(|argument| argument.name), "in this call");
        arguments
    }

    /// The arguments by parameter, with `None` for one that was left out; or `None` after reporting a misfit.
    pub fn match_arguments(
        &mut self,
        parameters: &Parameters,
        arguments: Vec<Argument>,
        span: Span,
    ) -> Option<Vec<Option<Expr>>> {
        let Parameters { callee, names, more_at, declared } = parameters;
        let mut matched: Vec<Option<Expr>> = vec![None; names.len()];
        let given = arguments.len();
        for (position, Argument { name, value }) in arguments.into_iter().enumerate() {
            let place = name.map_or(Some(position), |name| names.iter().position(|(known, _)| **known == *name.text));
            let (place_of_error, error) = match (name, place) {
                (Some(name), None) => {
                    let known = names.iter().map(|(name, _)| *name);
                    (name.span, no_field(&format!("`{callee}`"), "parameter", name, known))
                }
                (Some(name), Some(place)) if matched[place].is_some() => {
                    let error = Diagnostic::program(format!("`{}` is given twice in this call", name.text));
                    (name.span, error.help(parameters.usage()))
                }
                (None, _) if more_at.is_some_and(|first| position >= first) => {
                    matched.push(Some(value));
                    continue;
                }
                (_, Some(place)) if place < names.len() => {
                    matched[place] = Some(value);
                    continue;
                }
                _ => {
                    let most = if names.iter().any(|(_, is_optional)| *is_optional) { "at most " } else { "" };
                    let taken = counted(names.len(), "argument");
                    let error =
                        Diagnostic::program(format!("`{callee}` takes {most}{taken}, but this call gives {given}"));
                    (value.span, error.help(parameters.usage()))
                }
            };
            self.error(place_of_error, error.label(*declared, "it is declared here"));
            return None;
        }
        let missing: Vec<&str> = (names.iter().zip(&matched))
            .filter(|((_, is_optional), value)| !is_optional && value.is_none())
            .map(|((name, _), _)| *name)
            .collect();
        if !missing.is_empty() {
            let error = Diagnostic::program(format!("`{callee}` needs a value for `{}`", missing.join("` and `")));
            self.error(span, error.label(*declared, "it is declared here").help(parameters.usage()));
            return None;
        }
        Some(matched)
    }

    /// Fills in the defaults, and appends the value of `last`. They are checked here at the call, but see what the
    /// declaration at `home` sees, and the parameters before them. What must run first is added to `steps`.
    pub fn with_defaults(
        &mut self,
        parameters: &[ast::Parameter],
        given: Vec<Option<Expr>>,
        last: Option<&ast::Expr>,
        home: Home,
        steps: &mut Vec<Expr>,
    ) -> Vec<Expr> {
        let left_out = parameters.iter().zip(&given).filter(|(_, given)| given.is_none());
        let defaults = left_out.filter_map(|(parameter, _)| parameter.default.as_ref());
        let needs_names = defaults.chain(last).any(|default| !is_literal(default));
        let outer = (
            std::mem::replace(&mut self.home, home),
            std::mem::take(&mut self.scope),
            std::mem::replace(&mut self.role, Role::Plain),
        );
        let mut values = Vec::new();
        for (parameter, given) in parameters.iter().zip(given) {
            let mut value = given
                .or_else(|| Some(self.default(parameter.default.as_ref()?)))
                .unwrap_or(faulty(parameter.name.span));
            if needs_names {
                let local = self.new_local(value.ty.clone());
                let read = self.read(local, value.span);
                steps.push(Expr::bind(local, std::mem::replace(&mut value, read)));
                self.name_local(&parameter.name, local, BindingKind::Counter);
            }
            values.push(value);
        }
        values.extend(last.map(|last| self.default(last)));
        (self.home, self.scope, self.role) = outer;
        values
    }

    fn default(&mut self, default: &ast::Expr) -> Expr {
        let open = &mut self.checker.run.open_defaults;
        if open.len() >= MAX_NESTING || open.contains(&default.span) {
            return self.refuse_name(default.span, "this needs its own value, so it can never be computed");
        }
        open.push(default.span);
        let value = self.outside_loops(|body| body.value(default));
        self.checker.run.open_defaults.pop();
        value
    }
}
