//! Splitting a formula into cases.
//!
//! The search keeps a point that meets every comparison assumed so far, and splits only a disjunction that this point
//! breaks. Each fact carries the decisions that it follows from, so a contradiction jumps back over the others.

use rustc_hash::{FxHashMap, FxHashSet};

use super::formula::Node;
use super::omega::{self, Answer, Point, Reasons, Row};
use super::solution::Valuation;
use super::{Arithmetic, Budget, Formula, Linear, Solution, Stop, Variable};
use crate::base::with_stack;

impl Arithmetic {
    /// Integers at which the formula holds, or `None` if there are none.
    pub fn satisfy(&self, formula: Formula, budget: &mut Budget) -> Result<Option<Solution>, Stop> {
        let mut search = Search {
            arithmetic: self,
            budget,
            facts: FxHashMap::default(),
            opened: FxHashSet::default(),
            changes: Vec::new(),
            rows: Vec::new(),
            disjunctions: Vec::new(),
        };
        Ok(search.explore((formula, Reasons::ZERO), 0, Point::default())?.ok())
    }
}

type Fact = (Formula, Reasons);

enum Change {
    Assumed(Formula),
    Opened(Variable),
    Row,
    Disjunction,
}

struct Search<'s, 'a> {
    arithmetic: &'s Arithmetic,
    budget: &'s mut Budget<'a>,
    facts: FxHashMap<Formula, Reasons>,
    /// The variables of the rows, whose meanings are among the facts.
    opened: FxHashSet<Variable>,
    changes: Vec<Change>,
    rows: Vec<Row>,
    disjunctions: Vec<(Vec<Formula>, Reasons)>,
}

impl Search<'_, '_> {
    /// Adds a fact, after `depth` decisions, and looks for a solution. The point meets the rows that there are.
    fn explore(&mut self, mut fact: Fact, depth: u64, mut point: Point) -> Result<Answer<Solution>, Stop> {
        loop {
            let met = self.rows.len();
            if let Err(reasons) = self.propagate(fact)? {
                return Ok(Err(reasons));
            }
            if !self.rows[met..].iter().all(|row| row.holds_at(&point)) {
                self.budget.spend(self.rows.iter().map(|row| row.term.size()).sum())?;
                match omega::solve(self.rows.clone(), self.budget)? {
                    Ok(found) => point = found,
                    Err(reasons) => return Ok(Err(reasons)),
                }
            }
            let mut valuation = Valuation::new(self.arithmetic, &point, &self.opened);
            let Some(decision) = self.decision(&mut valuation) else { return Ok(Ok(valuation.complete())) };
            self.budget.spend(valuation.steps + self.opened.len())?;

            let (mark, own) = (self.changes.len(), Reasons::from(1u8) << depth);
            match with_stack(|| self.explore((decision, own.clone()), depth + 1, point.clone()))? {
                Err(reasons) if reasons.bit(depth) => fact = (!decision, reasons ^ own),
                answer => return Ok(answer),
            }
            self.undo(mark);
        }
    }

    /// An open case of the shortest disjunction that is broken.
    fn decision(&self, valuation: &mut Valuation) -> Option<Formula> {
        let unsettled = self.disjunctions.iter().filter_map(|(cases, _)| Some((cases, self.open_cases(cases)?)));
        let broken = unsettled.filter(|(cases, _)| !cases.iter().any(|case| valuation.holds(*case)));
        broken.min_by_key(|(_, open)| open.len()).map(|(_, open)| open[0])
    }

    /// Those that are not ruled out, unless one is a fact.
    fn open_cases(&self, cases: &[Formula]) -> Option<Vec<Formula>> {
        let is_open = |case: &Formula| !self.facts.contains_key(&!*case);
        (!cases.iter().any(|case| self.facts.contains_key(case)))
            .then(|| cases.iter().copied().filter(is_open).collect())
    }

    /// Assumes a fact, its parts, and the last case of each disjunction whose others are ruled out.
    fn propagate(&mut self, fact: Fact) -> Result<Answer<()>, Stop> {
        let mut waiting = vec![fact];
        while !waiting.is_empty() {
            while let Some((formula, reasons)) = waiting.pop() {
                self.budget.spend(1 + reasons.bits() as usize / 64)?;
                if let Some(contrary) = self.facts.get(&!formula) {
                    return Ok(Err(reasons | contrary));
                } else if !self.facts.contains_key(&formula) {
                    self.assume(formula, reasons, &mut waiting);
                }
            }
            for (cases, reasons) in &self.disjunctions {
                self.budget.spend(1 + cases.len() / 2)?;
                let Some(open) = self.open_cases(cases).filter(|open| open.len() <= 1) else { continue };
                let ruled_out = cases.iter().filter_map(|case| self.facts.get(&!*case));
                let reasons = ruled_out.fold(reasons.clone(), |reasons, more| reasons | more);
                let Some(last) = open.first() else { return Ok(Err(reasons)) };
                waiting.push((*last, reasons));
            }
        }
        Ok(Ok(()))
    }

    fn assume(&mut self, formula: Formula, reasons: Reasons, waiting: &mut Vec<Fact>) {
        self.facts.insert(formula, reasons.clone());
        self.changes.push(Change::Assumed(formula));
        match (&self.arithmetic.nodes[formula.node()], formula.is_negated()) {
            (Node::All(parts), false) => waiting.extend(parts.iter().map(|part| (*part, reasons.clone()))),
            (Node::All(parts), true) => self.add_disjunction(parts.iter().map(|part| !*part).collect(), reasons),
            (Node::NotNegative(term), false) => self.add_row(term.clone(), false, reasons, waiting),
            (Node::NotNegative(term), true) => self.add_row((-term).plus(-1), false, reasons, waiting),
            (Node::Zero(term, _), false) => self.add_row(term.clone(), true, reasons, waiting),
            (Node::Zero(_, sides), true) => self.add_disjunction(sides.to_vec(), reasons),
        }
    }

    fn add_disjunction(&mut self, cases: Vec<Formula>, reasons: Reasons) {
        self.disjunctions.push((cases, reasons));
        self.changes.push(Change::Disjunction);
    }

    fn add_row(&mut self, term: Linear, is_equation: bool, reasons: Reasons, waiting: &mut Vec<Fact>) {
        for (variable, _) in &term.terms {
            if self.opened.insert(*variable) {
                self.changes.push(Change::Opened(*variable));
                waiting.push((self.arithmetic.unknowns[variable.0 as usize].meaning, Reasons::ZERO));
            }
        }
        self.rows.push(Row { term, is_equation, reasons });
        self.changes.push(Change::Row);
    }

    fn undo(&mut self, mark: usize) {
        for change in self.changes.drain(mark..) {
            match change {
                Change::Assumed(formula) => _ = self.facts.remove(&formula),
                Change::Opened(variable) => _ = self.opened.remove(&variable),
                Change::Row => _ = self.rows.pop(),
                Change::Disjunction => _ = self.disjunctions.pop(),
            }
        }
    }
}
