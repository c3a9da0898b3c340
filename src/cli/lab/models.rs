//! Finds the expressions in a program that a lab can work on.

use serde_json::json;

use super::bits;
use super::session::{Form, Outcome, Session};
use crate::base::Severity;
use crate::language::value::{Family, ModelKind, Value};

/// Each candidate is checked and evaluated, so a long program offers only its first ones.
const MAX_CANDIDATES: usize = 60;
const MAX_CALL_BYTES: usize = 60;
const USUAL_SEARCHES: [&str; 4] = ["sampling", "climb(restarts: 1000000)", "annealing", "genetic"];

pub fn offer(session: &mut Session, form: Form, source: &str) -> Outcome {
    let lab = form.text("lab")?;
    let mut candidates: Vec<String> = Vec::new();
    for definition in session.workspace.definitions() {
        if matches!(definition.kind, "tree" | "game" | "problem" | "search" | "let") {
            let calls = calls_of(&definition.name, source).filter(|_| matches!(definition.kind, "game" | "problem"));
            for candidate in [definition.name.as_str()].into_iter().chain(calls) {
                if !candidates.iter().any(|known| known == candidate) {
                    candidates.push(candidate.to_owned());
                }
            }
        }
    }
    let (mut subjects, mut searches) = (Vec::new(), Vec::new());
    for candidate in candidates.iter().take(MAX_CANDIDATES) {
        let value = match session.workspace.evaluate(candidate) {
            Ok((value, _)) => value,
            Err(error) if error.severity() == Severity::Interrupted => return Err(error.into()),
            // It lacks arguments, or uses a name that is known only where it stands.
            Err(_) => continue,
        };
        if matches!(&value, Value::Search(search) if search.kind.family == Family::Problems) {
            searches.push(candidate.as_str());
        } else if fits(session, lab, &value) {
            subjects.push(candidate);
        }
    }
    if searches.len() < 2 {
        searches.extend(USUAL_SEARCHES);
    }
    session.events.send(json!({ "kind": "models", "subjects": subjects, "searches": searches }));
    Ok(())
}

fn fits(session: &mut Session, lab: &str, value: &Value) -> bool {
    match (lab, value) {
        ("tree" | "alphabeta", Value::Tree(_)) => true,
        ("alphabeta", Value::Model(model)) => model.ty.kind == ModelKind::Game,
        ("genetic" | "race", Value::Model(model)) => model.ty.kind == ModelKind::Problem,
        ("bits", _) => bits::lengths(session, value).is_ok(),
        _ => false,
    }
}

/// The short pieces of `source` that look like `name(...)`.
fn calls_of<'a>(name: &'a str, source: &'a str) -> impl Iterator<Item = &'a str> {
    source.match_indices(name).filter_map(move |(start, _)| {
        let (before, call) = source.split_at(start);
        let is_declaration = before.ends_with("game ") || before.ends_with("problem ");
        let is_inside_a_name = before.ends_with(|c: char| c.is_alphanumeric() || c == '_');
        if is_declaration || is_inside_a_name || !call[name.len()..].starts_with('(') {
            return None;
        }
        let mut depth = 0;
        let mut characters = call.char_indices().take_while(|&(place, c)| place < MAX_CALL_BYTES && c != '\n');
        let (end, _) = characters.find(|&(_, c)| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == ')' && depth == 0
        })?;
        Some(&call[..=end])
    })
}

#[test]
fn calls_are_found_but_not_the_declaration() {
    let source = "problem p(n) {}\nsolve(p(f(2), 3)); up(1); p(\n4); p(5)";
    assert_eq!(calls_of("p", source).collect::<Vec<_>>(), ["p(f(2), 3)", "p(5)"]);
}
