//! The canonical form of every node in a graph. Impartial nodes take the short way, through their Grundy numbers.

use super::forms::{Form, Forms};
use super::graph::{Graph, Node, Sums};
use super::grundy::GrundyNumbers;
use super::walk::{Table, Valuation};
use crate::base::{Fallible, Limits};

/// The values under normal play that have been found in one graph.
#[derive(Debug, Default)]
pub struct Values {
    pub forms: Forms,
    pub grundy: GrundyNumbers,
    table: Table<Form>,
}

impl Values {
    pub fn of(&mut self, graph: &mut impl Graph, node: Node, limits: &Limits) -> Fallible<Form> {
        self.forms.set_limits(limits);
        let mut valuation = Canonical { forms: &mut self.forms, grundy: &mut self.grundy, limits };
        self.table.solve(graph, &mut valuation, node, limits)
    }

    /// Whether the value that was found for `node` rests on a key that was taken on trust.
    pub fn is_assumed(&self, node: Node) -> bool {
        self.table.is_assumed(node)
    }
}

struct Canonical<'a> {
    forms: &'a mut Forms,
    grundy: &'a mut GrundyNumbers,
    limits: &'a Limits,
}

impl Canonical<'_> {
    fn totals(&mut self, options: Sums, table: &Table<Form>) -> Fallible<Vec<Form>> {
        let total = |sum: &[super::Term]| {
            sum.iter().try_fold(Form::ZERO, |total, term| {
                let part = table.of(term.node());
                let part = if term.is_negated() { self.forms.negative(part)? } else { part };
                self.forms.sum(total, part)
            })
        };
        options.iter().map(total).collect()
    }
}

impl<G: Graph> Valuation<G> for Canonical<'_> {
    type Value = Form;

    fn known(&mut self, graph: &mut G, node: Node) -> Fallible<Option<Form>> {
        if graph.is_impartial(node) {
            let number = self.grundy.of(graph, node, self.limits)?;
            return self.forms.nimber(number).map(Some);
        }
        graph.known_form(node, self.forms)
    }

    fn combine(&mut self, left: Sums, right: Option<Sums>, table: &Table<Form>) -> Fallible<Form> {
        let options = [self.totals(left, table)?, self.totals(right.unwrap_or(left), table)?];
        self.forms.game(options)
    }

    fn difference(&mut self, first: Form, second: Form) -> Fallible<Option<String>> {
        let relation = match (self.forms.at_most(first, second)?, self.forms.at_most(second, first)?) {
            (true, _) => "less than",
            (_, true) => "greater than",
            _ => "confused with",
        };
        Ok(Some(format!("the value of the first is {relation} that of the second")))
    }

    fn is_assumed(&self, node: Node) -> bool {
        self.grundy.is_assumed(node)
    }
}
