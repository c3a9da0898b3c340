//! Forms, facts and potentials as source, in the puzzle's own names.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

use crate::base::{Fallible, signed_sum};
use crate::command::Page;
use crate::command::potential::Terms;
use crate::compile::kernel::Compiler;
use crate::engine::puzzles::invariants::{Fact, Form};
use crate::language::interpreter::Interpreter;
use crate::language::ir::Model;
use crate::language::value::{ModelValue, Type, Value};

/// This many items of one list with one factor are written as a `sum`.
const FEWEST_SUMMED: usize = 4;

/// The numbers in source such as `board[1][2]`, after the name of the variable.
fn indexed(source: &str) -> Option<(&str, Vec<usize>)> {
    let (name, indices) = source.strip_suffix(']')?.split_once('[')?;
    Some((name, indices.split("][").map(|index| index.parse().ok()).collect::<Option<_>>()?))
}

pub fn tuple(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if let [only] = &items[..] { only.clone() } else { format!("({})", items.join(", ")) }
}

pub fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    format!("[{}]", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

/// Source that runs through some items of a list.
enum Loop {
    Whole(String),
    /// Without its brackets.
    Comprehension(String),
}

pub struct Notation<'a> {
    compiler: &'a Compiler,
    start: &'a ModelValue,
    model: &'a Model,
    /// The source of each coordinate.
    names: Vec<String>,
    /// The coordinates that are the parity of a list's order, with the source of that list.
    pub orders: BTreeMap<usize, String>,
}

impl<'a> Notation<'a> {
    pub fn new(compiler: &'a Compiler, start: &'a ModelValue, names: Vec<String>) -> Notation<'a> {
        Notation { compiler, start, model: compiler.program.model(start.ty.id), names, orders: BTreeMap::new() }
    }

    pub fn model(&self) -> &'a Model {
        self.model
    }

    pub fn name(&self, coordinate: usize) -> &str {
        &self.names[coordinate]
    }

    /// Whether the puzzle uses a name, which then hides the built-in of that name.
    fn is_taken(&self, name: &str) -> bool {
        let Model { parameters, state, derived, .. } = self.model;
        let lets = derived.iter().map(|it| &*self.compiler.program.function(it.function).name);
        let variables = state.iter().map(|it| it.name.as_str());
        parameters.iter().map(|(name, _)| name.as_str()).chain(variables).chain(lets).any(|taken| taken == name)
    }

    /// A name like `wanted` that the puzzle does not use, numbered from the second that is asked for.
    pub fn fresh(&self, wanted: &str, place: usize) -> String {
        let names = (1..).map(|number| if number == 1 { wanted.to_owned() } else { format!("{wanted}{number}") });
        names.filter(|name| !self.is_taken(name)).nth(place).unwrap_or_default()
    }

    /// Adds a coordinate for the parity of the order of these.
    pub fn add_order(&mut self, coordinates: &[usize]) {
        let name = self.fresh("odd", self.orders.len());
        self.orders.insert(self.names.len(), self.list_of(coordinates));
        self.names.push(name);
    }

    /// The name and indices of a coordinate that is an item of a list, or of a list of lists, and whether it is in `int`.
    fn in_list(&self, coordinate: usize) -> Option<(&str, Vec<usize>, bool)> {
        let source = self.name(coordinate);
        let inner = source.strip_prefix("int(").and_then(|rest| rest.strip_suffix(')'));
        let (name, indices) = indexed(inner.unwrap_or(source)).filter(|(_, indices)| indices.len() <= 2)?;
        let ty = &self.model.state.iter().find(|variable| variable.name == name)?.ty;
        indices.iter().try_fold(ty, |ty, _| if let Type::List(item) = ty { Some(&**item) } else { None })?;
        Some((name, indices, inner.is_some()))
    }

    /// A loop over these coordinates, if they belong to one list: their whole list, or a comprehension.
    fn looped(&self, coordinates: &[usize]) -> Option<Loop> {
        let items = coordinates.iter().map(|coordinate| self.in_list(*coordinate)).collect::<Option<Vec<_>>>()?;
        let (name, first, is_converted) = items.first().filter(|first| items.iter().all(|item| item.0 == first.0))?;
        let in_all = (0..self.names.len()).filter(|other| self.in_list(*other).is_some_and(|it| it.0 == *name)).count();
        let [item, row, i, j] = ["item", "row", "i", "j"].map(|wanted| self.fresh(wanted, 0));
        let is_run = first.len() == 1 && (first[0]..).zip(&items).all(|(index, item)| item.1[0] == index);
        let places = match is_run {
            true => format!("{}..<{}", first[0], first[0] + items.len()),
            false => list(items.iter().map(|(_, indices, _)| tuple(indices))),
        };
        let (element, clauses) = match (first.len(), items.len() == in_all) {
            (1, true) if !is_converted => return Some(Loop::Whole((*name).to_owned())),
            (1, true) => (item.clone(), format!("for {item} in {name}")),
            (_, true) => (item.clone(), format!("for {row} in {name} for {item} in {row}")),
            (1, false) => (format!("{name}[{i}]"), format!("for {i} in {places}")),
            (_, false) => (format!("{name}[{i}][{j}]"), format!("for ({i}, {j}) in {places}")),
        };
        Some(Loop::Comprehension(if *is_converted {
            format!("int({element}) {clauses}")
        } else {
            format!("{element} {clauses}")
        }))
    }

    pub fn list_of(&self, coordinates: &[usize]) -> String {
        match self.looped(coordinates) {
            Some(Loop::Whole(whole)) => whole,
            Some(Loop::Comprehension(inside)) => format!("[{inside}]"),
            None => list(coordinates.iter().map(|coordinate| self.name(*coordinate))),
        }
    }

    /// The comparison of an item of a list with a later one, and the clauses that run through all such pairs.
    fn pairs(&self, list: &str, comparison: &str) -> [String; 2] {
        let [i, j] = ["i", "j"].map(|wanted| self.fresh(wanted, 0));
        let places = if self.is_taken("indices") { format!("0..<len({list})") } else { format!("indices({list})") };
        [format!("{list}[{i}] {comparison} {list}[{j}]"), format!("for {j} in {places} for {i} in 0..<{j}")]
    }

    /// How many pairs of a list's items are out of order.
    pub fn inversions(&self, list: &str) -> String {
        let [test, clauses] = self.pairs(list, ">");
        if self.is_taken("count") {
            format!("len([0 {clauses} if {test}])")
        } else {
            format!("count({test} {clauses})")
        }
    }

    /// That no two of a list's items are equal.
    pub fn all_differ(&self, list: &str) -> String {
        let (fold, comparison) = if self.is_taken("all") { ("not any", "==") } else { ("all", "!=") };
        format!("{fold}({})", self.pairs(list, comparison).join(" "))
    }

    /// A name for a list, and the `let` that it needs unless it is a name already.
    pub fn named(&self, list: &str, place: usize, lets: &mut Vec<String>) -> String {
        if !list.starts_with('[') {
            return list.to_owned();
        }
        let name = self.fresh("order", place);
        lets.push(format!("let {name} = {list}"));
        name
    }

    /// The terms of a form, each with its sign.
    fn terms(&self, form: &Form) -> Vec<String> {
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for (coordinate, factor) in form.factors() {
            groups.entry((self.in_list(coordinate).map(|(name, ..)| name), factor)).or_default().push(coordinate);
        }
        let mut terms = Vec::new();
        for ((_, factor), coordinates) in groups {
            match self.looped(&coordinates).filter(|_| coordinates.len() >= FEWEST_SUMMED && !self.is_taken("sum")) {
                Some(Loop::Whole(inside) | Loop::Comprehension(inside)) => {
                    terms.push((coordinates[0], factor, format!("sum({inside})")))
                }
                None => terms.extend(coordinates.iter().map(|it| (*it, factor, self.name(*it).to_owned()))),
            }
        }
        terms.sort();
        let terms = terms.into_iter().map(|(_, factor, name)| match factor.magnitude().is_one() {
            true if factor.is_negative() => format!("-{name}"),
            true => name,
            false => format!("{factor} * {name}"),
        });
        terms.collect()
    }

    pub fn sum(&self, form: &Form, constant: &BigInt) -> String {
        signed_sum(self.terms(form).into_iter().chain((!constant.is_zero()).then(|| constant.to_string())))
    }

    pub fn form(&self, form: &Form) -> String {
        self.sum(form, &BigInt::ZERO)
    }

    /// The numbers that a fact is about, as one value.
    pub fn measures(&self, fact: &Fact) -> String {
        let modulus = fact.modulus();
        tuple(fact.forms().iter().map(|form| match self.form(form) {
            text if modulus.is_zero() => text,
            text if self.terms(form).len() == 1 && !text.contains('*') => format!("{text} % {modulus}"),
            text => format!("({text}) % {modulus}"),
        }))
    }

    pub fn at_least(&self, form: &Form, least: &BigInt) -> String {
        match form.leads_negative() {
            true => format!("{} <= {}", self.form(&form.negated()), -least),
            false => format!("{} >= {least}", self.form(form)),
        }
    }

    pub fn condition(&self, fact: &Fact) -> String {
        match fact {
            Fact::Conserved { value, .. } => format!("{} == {value}", self.measures(fact)),
            Fact::Monovariant { form, least } | Fact::Bound { form, least } => self.at_least(form, least),
            Fact::Residues { allowed, .. } => format!("{} in {}", self.measures(fact), list(allowed.iter().map(tuple))),
        }
    }

    /// Ends a proof with its potential, whose lines before the claim are `body`.
    pub fn write_source(&self, page: &mut Page, body: Vec<String>, terms: Terms) -> Fallible<()> {
        page.gap();
        page.say("This invariant, as source:");
        let claim = terms.modulus.map_or(format!("claim: {:?}", terms.claim), |modulus| format!("modulus: {modulus}"));
        page.display([format!("potential found on {} {{", self.puzzle()?)]);
        page.display(body.iter().chain([&claim]).map(|line| format!("  {line}")));
        page.display(["}"]);
        Ok(())
    }

    /// Source for the puzzle in its starting state.
    fn puzzle(&self) -> Fallible<String> {
        let ModelValue { ty, arguments, state } = self.start;
        let arguments: Vec<String> = arguments.values.iter().map(Value::to_string).collect();
        let title =
            if arguments.is_empty() { ty.name.clone() } else { format!("{}({})", ty.name, arguments.join(", ")) };
        let mut interpreter = Interpreter::new(&self.compiler.program, &self.compiler.limits);
        let variables = || self.model.state.iter().zip(state);
        let is_as_declared = variables().all(|(variable, value)| {
            variable
                .start
                .is_some_and(|rule| interpreter.call(rule, Vec::new(), Some(self.start)).is_ok_and(|it| it == *value))
        });
        self.compiler.limits.check()?;
        let values: Vec<String> = variables().map(|(variable, value)| format!("{}: {value}", variable.name)).collect();
        Ok(if is_as_declared { title } else { format!("at({title}, {})", values.join(", ")) })
    }
}
