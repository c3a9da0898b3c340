//! Building formulas. Equal parts are shared, and what constants or bounds settle is settled at once.
//!
//! A choice, a quotient or a remainder is a variable that is defined from earlier ones, so every term stays linear.

use std::ops::Not;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed};
use rustc_hash::FxHashMap;

use super::{Linear, Variable};

/// A node of an [`Arithmetic`], or with the lowest bit set its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Formula(u32);

impl Formula {
    pub const TRUE: Formula = Formula(0);
    pub const FALSE: Formula = Formula(1);

    pub(super) fn of_node(place: usize) -> Formula {
        Formula(2 * place as u32)
    }

    pub(super) fn node(self) -> usize {
        self.0 as usize / 2
    }

    pub(super) fn is_negated(self) -> bool {
        self.0 % 2 == 1
    }
}

impl From<bool> for Formula {
    fn from(truth: bool) -> Formula {
        if truth { Formula::TRUE } else { Formula::FALSE }
    }
}

impl Not for Formula {
    type Output = Formula;

    fn not(self) -> Formula {
        Formula(self.0 ^ 1)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Node {
    All(Vec<Formula>),
    NotNegative(Linear),
    /// The term is zero. The two formulas say that it is negative and that it is positive.
    Zero(Linear, [Formula; 2]),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Definition {
    Free,
    /// Rounded down. The divisor is above 1, as is that of a remainder.
    Quotient(Linear, BigInt),
    Remainder(Linear, BigInt),
    /// The first term if the formula holds, and otherwise the second.
    Choice(Formula, Linear, Linear),
}

pub(super) struct Unknown {
    pub definition: Definition,
    /// Its definition and its bounds, as a formula.
    pub meaning: Formula,
    pub bounds: Option<[BigInt; 2]>,
}

pub struct Arithmetic {
    pub(super) nodes: Vec<Node>,
    pub(super) unknowns: Vec<Unknown>,
    known_nodes: FxHashMap<Node, Formula>,
    defined: FxHashMap<Definition, Variable>,
}

impl Default for Arithmetic {
    fn default() -> Arithmetic {
        let nodes = vec![Node::All(Vec::new())];
        Arithmetic { nodes, unknowns: Vec::new(), known_nodes: FxHashMap::default(), defined: FxHashMap::default() }
    }
}

impl Arithmetic {
    pub fn variable(&mut self) -> Variable {
        self.declare(Definition::Free, None, |_, _| Formula::TRUE)
    }

    /// A variable that lies from `low` to `high`, which is not below it, in every solution.
    pub fn bounded(&mut self, low: BigInt, high: BigInt) -> Variable {
        self.declare(Definition::Free, Some([low, high]), |_, _| Formula::TRUE)
    }

    /// Each term whose sign some formula tests.
    pub fn comparisons(&self) -> impl Iterator<Item = &Linear> {
        self.nodes.iter().filter_map(|node| if let Node::NotNegative(term) = node { Some(term) } else { None })
    }

    /// Two numbers between which the term always lies, if its variables' own bounds give them.
    pub fn bounds(&self, term: &Linear) -> Option<[BigInt; 2]> {
        let [mut least, mut greatest] = [term.constant.clone(), term.constant.clone()];
        for (variable, coefficient) in &term.terms {
            let ends = self.unknowns[variable.0 as usize].bounds.as_ref()?;
            least += coefficient * &ends[usize::from(coefficient.is_negative())];
            greatest += coefficient * &ends[usize::from(coefficient.is_positive())];
        }
        Some([least, greatest])
    }

    fn declare(
        &mut self,
        definition: Definition,
        bounds: Option<[BigInt; 2]>,
        meaning: impl FnOnce(&mut Arithmetic, &Linear) -> Formula,
    ) -> Variable {
        if let Some(known) = self.defined.get(&definition) {
            return *known;
        }
        let place = self.unknowns.len();
        let variable = Variable(place as u32);
        if definition != Definition::Free {
            self.defined.insert(definition.clone(), variable);
        }
        // The bounds are recorded last, or they would settle the very formulas that state them.
        self.unknowns.push(Unknown { definition, meaning: Formula::TRUE, bounds: None });
        let term = variable.into();
        let mut parts = vec![meaning(self, &term)];
        parts.extend(bounds.clone().map(|[low, high]| self.between(&low.into(), &term, &high.into())));
        self.unknowns[place].meaning = self.all(parts);
        self.unknowns[place].bounds = bounds;
        variable
    }

    fn intern(&mut self, node: Node) -> Formula {
        *self.known_nodes.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            Formula::of_node(self.nodes.len() - 1)
        })
    }

    fn not_negative(&mut self, mut term: Linear) -> Formula {
        term.tighten();
        match self.bounds(&term) {
            Some([least, _]) if !least.is_negative() => Formula::TRUE,
            Some([_, greatest]) if greatest.is_negative() => Formula::FALSE,
            _ if term.leads_negative() => !self.intern(Node::NotNegative((-&term).plus(-1))),
            _ => self.intern(Node::NotNegative(term)),
        }
    }

    pub fn at_most(&mut self, left: &Linear, right: &Linear) -> Formula {
        self.not_negative(right - left)
    }

    pub fn less(&mut self, left: &Linear, right: &Linear) -> Formula {
        !self.at_most(right, left)
    }

    /// Both ends are included.
    pub fn between(&mut self, low: &Linear, term: &Linear, high: &Linear) -> Formula {
        let sides = [self.at_most(low, term), self.at_most(term, high)];
        self.all(sides)
    }

    pub fn equal(&mut self, left: &Linear, right: &Linear) -> Formula {
        let mut term = left - right;
        if !term.tighten() {
            return Formula::FALSE;
        }
        let term = if term.leads_negative() { -&term } else { term };
        let sides = [!self.not_negative(term.clone()), !self.not_negative(-&term)];
        if sides.iter().any(|side| matches!(*side, Formula::TRUE | Formula::FALSE)) {
            return !self.any(sides);
        }
        self.intern(Node::Zero(term, sides))
    }

    pub fn all(&mut self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        let mut parts: Vec<Formula> = parts.into_iter().filter(|part| *part != Formula::TRUE).collect();
        parts.sort_unstable();
        parts.dedup();
        match parts[..] {
            [] => Formula::TRUE,
            [only] => only,
            [Formula::FALSE, ..] => Formula::FALSE,
            _ if parts.windows(2).any(|pair| pair[0] == !pair[1]) => Formula::FALSE,
            _ => self.intern(Node::All(parts)),
        }
    }

    pub fn any(&mut self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        !self.all(parts.into_iter().map(Formula::not))
    }

    pub fn and(&mut self, left: Formula, right: Formula) -> Formula {
        self.all([left, right])
    }

    pub fn or(&mut self, left: Formula, right: Formula) -> Formula {
        self.any([left, right])
    }

    pub fn implies(&mut self, premise: Formula, conclusion: Formula) -> Formula {
        self.or(!premise, conclusion)
    }

    /// `then` if the condition holds, and `otherwise` if not.
    pub fn either(&mut self, condition: Formula, then: Formula, otherwise: Formula) -> Formula {
        match (then, otherwise) {
            _ if then == otherwise => then,
            (Formula::TRUE, _) => self.or(condition, otherwise),
            (Formula::FALSE, _) => self.and(!condition, otherwise),
            (_, Formula::TRUE) => self.or(!condition, then),
            (_, Formula::FALSE) => self.and(condition, then),
            _ => {
                let cases = [self.implies(condition, then), self.implies(!condition, otherwise)];
                self.all(cases)
            }
        }
    }

    /// 1 if the condition holds, and 0 if not.
    pub fn indicator(&mut self, condition: Formula) -> Linear {
        self.choose(condition, &1.into(), &0.into())
    }

    pub fn choose(&mut self, condition: Formula, then: &Linear, otherwise: &Linear) -> Linear {
        if condition.is_negated() {
            return self.choose(!condition, otherwise, then);
        }
        if condition == Formula::TRUE || then == otherwise {
            return then.clone();
        }
        // What the two have in common stays outside the choice, where it can cancel.
        if let Some(step) = (then - otherwise).as_constant() {
            let bit = self.tested_bit(condition).unwrap_or_else(|| self.choice(condition, 1.into(), 0.into()));
            return otherwise.plus_times(step, &bit.into());
        }
        let shared = then.terms.iter().filter(|(variable, coefficient)| otherwise.find(*variable) == Some(coefficient));
        let common = Linear { terms: shared.cloned().collect(), constant: otherwise.constant.clone() };
        &common + &self.choice(condition, then - &common, otherwise - &common).into()
    }

    /// The variable, if the condition is that one which can only be 0 or 1 is 1.
    fn tested_bit(&self, condition: Formula) -> Option<Variable> {
        let Node::NotNegative(Linear { terms, .. }) = &self.nodes[condition.node()] else { return None };
        let [(variable, _)] = terms[..] else { return None };
        (self.bounds(&variable.into()) == Some([BigInt::ZERO, BigInt::one()])).then_some(variable)
    }

    fn choice(&mut self, condition: Formula, then: Linear, otherwise: Linear) -> Variable {
        let both = self.bounds(&then).zip(self.bounds(&otherwise));
        let bounds = both.map(|([low, high], [other_low, other_high])| [low.min(other_low), high.max(other_high)]);
        self.declare(Definition::Choice(condition, then.clone(), otherwise.clone()), bounds, |this, chosen| {
            let [first, second] = [&then, &otherwise].map(|term| this.equal(chosen, term));
            this.either(condition, first, second)
        })
    }

    pub fn maximum(&mut self, left: &Linear, right: &Linear) -> Linear {
        let (condition, newest) = (self.at_most(right, left), self.unknowns.len());
        let greater = self.choose(condition, left, right);
        // That it is at least both needs no case split, and is often all that a proof needs.
        if let Some(unknown) = self.unknowns.get(newest) {
            let facts = [unknown.meaning, self.at_most(left, &greater), self.at_most(right, &greater)];
            self.unknowns[newest].meaning = self.all(facts);
        }
        greater
    }

    /// Rounded down. The divisor is not zero.
    pub fn quotient(&mut self, dividend: &Linear, divisor: &BigInt) -> Linear {
        if divisor.is_negative() {
            return self.quotient(&-dividend, &-divisor);
        }
        let (whole, rest) = split(dividend, divisor);
        let bounds = self.bounds(&rest).map(|ends| ends.map(|end| end.div_floor(divisor)));
        if let Some([least, greatest]) = &bounds
            && least == greatest
        {
            return whole.plus(least.clone());
        }
        let quotient = self.declare(Definition::Quotient(rest.clone(), divisor.clone()), bounds, |this, quotient| {
            this.between(&0.into(), &rest.plus_times(&-divisor, quotient), &Linear::from(divisor.clone()).plus(-1))
        });
        &whole + &quotient.into()
    }

    /// It has the sign of the divisor, which is not zero.
    pub fn remainder(&mut self, dividend: &Linear, divisor: &BigInt) -> Linear {
        if divisor.is_negative() {
            return -&self.remainder(&-dividend, &-divisor);
        }
        let (_, rest) = split(dividend, divisor);
        let quotient = self.quotient(&rest, divisor);
        let left_over = rest.plus_times(&-divisor, &quotient);
        if quotient.as_constant().is_some() {
            return left_over;
        }
        let bounds = Some([BigInt::ZERO, divisor - BigInt::one()]);
        let definition = Definition::Remainder(rest, divisor.clone());
        self.declare(definition, bounds, |this, remainder| this.equal(remainder, &left_over)).into()
    }
}

/// A term as `divisor * whole + rest`, where the rest has the smallest numbers that it can.
pub(super) fn split(term: &Linear, divisor: &BigInt) -> (Linear, Linear) {
    let half: BigInt = (divisor - BigInt::one()) / 2;
    let whole = term.map(|number| (number + &half).div_floor(divisor));
    let rest = term.plus_times(&-divisor, &whole);
    (whole, rest)
}
