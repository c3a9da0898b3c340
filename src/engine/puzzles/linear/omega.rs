//! Pugh's Omega test: whether linear equations and inequalities have a solution in integers.
//!
//! An equation is solved for a variable, after changes of variable that shrink its coefficients as Euclid's algorithm
//! does. Then each variable is eliminated by pairing its lower bounds with its upper bounds. That is exact if one of
//! each pair has the coefficient 1. If not, a solution lies either in the dark shadow, where the bounds are so far apart
//! that an integer must fit between them, or on one of a few planes close to a bound, the splinters.

use std::collections::BTreeMap;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use rustc_hash::FxHashMap;

use super::formula::split;
use super::{Budget, Linear, Stop, Variable};
use crate::base::with_stack;

/// A strip with no more planes than this is searched plane by plane, without trying the shadows first.
const FEW_PLANES: u32 = 8;

/// The assumptions that something follows from, with a bit for each.
pub type Reasons = BigUint;

/// `term >= 0`, or `term == 0`.
#[derive(Clone)]
pub struct Row {
    pub term: Linear,
    pub is_equation: bool,
    pub reasons: Reasons,
}

impl Row {
    pub fn holds_at(&self, point: &Point) -> bool {
        let value = point.value(&self.term);
        if self.is_equation { value.is_zero() } else { !value.is_negative() }
    }
}

/// A variable that is left out is zero.
#[derive(Clone, Default)]
pub struct Point(pub FxHashMap<Variable, BigInt>);

impl Point {
    pub fn get(&self, variable: Variable) -> BigInt {
        self.0.get(&variable).cloned().unwrap_or_default()
    }

    fn value(&self, term: &Linear) -> BigInt {
        term.evaluate(|variable| self.get(variable))
    }

    /// Gives a variable the value nearest to zero that its bounds allow. They allow some.
    fn fit(&mut self, variable: Variable, bounds: &[Row]) {
        self.0.remove(&variable);
        let mut value = BigInt::ZERO;
        for Row { term, .. } in bounds {
            let (coefficient, rest) = (term.coefficient(variable), self.value(term));
            let slack = rest.div_floor(&coefficient.abs());
            value = if coefficient.is_positive() { value.max(-slack) } else { value.min(slack) };
        }
        self.0.insert(variable, value);
    }
}

/// A solution, or the reasons of some rows that have none.
pub type Answer<T = Point> = Result<T, Reasons>;

/// How a variable that was taken out gets its value from those that were left.
enum Elimination {
    Substituted(Variable, Linear),
    Bounded(Variable, Vec<Row>),
}

pub fn solve(mut rows: Vec<Row>, budget: &mut Budget) -> Result<Answer, Stop> {
    let mut eliminated = Vec::new();
    let answer = loop {
        budget.spend(1 + rows.len())?;
        if let Some(pivot) = pivot(&rows) {
            match substitute(&mut rows, pivot, budget)? {
                Ok(step) => eliminated.push(step),
                Err(reasons) => break Err(reasons),
            }
            continue;
        }
        budget.spend(rows.iter().map(|row| row.term.size()).sum())?;
        let narrowest;
        (rows, narrowest) = match simplify(rows) {
            Ok(simplified) => simplified,
            Err(reasons) => break Err(reasons),
        };
        if rows.iter().any(|row| row.is_equation) {
            continue;
        }
        let Some((variable, is_exact)) = easiest_variable(&rows) else { break Ok(Point::default()) };
        if !is_exact {
            break with_stack(|| solve_by_cases(&rows, variable, narrowest, budget))?;
        }
        let bounds: Vec<Row> = rows.extract_if(.., |row| row.term.find(variable).is_some()).collect();
        rows.extend(shadow(&bounds, variable, false, budget)?);
        eliminated.push(Elimination::Bounded(variable, bounds));
    };
    Ok(answer.map(|mut point| {
        for step in eliminated.iter().rev() {
            match step {
                Elimination::Substituted(variable, term) => _ = point.0.insert(*variable, point.value(term)),
                Elimination::Bounded(variable, bounds) => point.fit(*variable, bounds),
            }
        }
        point
    }))
}

/// The equation and the variable with the smallest coefficient. Later variables go first, being defined from the others.
fn pivot(rows: &[Row]) -> Option<(usize, Variable)> {
    let equations = rows.iter().enumerate().filter(|(_, row)| row.is_equation);
    let terms = equations.flat_map(|(place, row)| row.term.terms.iter().rev().map(move |term| (place, term)));
    terms.min_by_key(|(_, term)| term.1.magnitude()).map(|(place, term)| (place, term.0))
}

/// Solves the equation for the variable if it can, and otherwise changes the variable to shrink the other coefficients.
fn substitute(
    rows: &mut Vec<Row>,
    (place, variable): (usize, Variable),
    budget: &mut Budget,
) -> Result<Answer<Elimination>, Stop> {
    let equation = &mut rows[place];
    if !equation.term.tighten() {
        return Ok(Err(equation.reasons.clone()));
    }
    let coefficient = equation.term.coefficient(variable);
    let (whole, _) = split(&equation.term.scaled(&coefficient.signum()), &coefficient.abs());
    // What is added to the variable wherever it stands. A change of variable assumes nothing.
    let (change, reasons) = match coefficient.magnitude().is_one() {
        true => (-&whole, rows.swap_remove(place).reasons),
        false => (&Linear::from(variable) - &whole, Reasons::ZERO),
    };
    for row in rows {
        if let Some(times) = row.term.find(variable) {
            row.term = row.term.plus_times(times, &change);
            row.reasons |= &reasons;
            budget.spend(row.term.size())?;
        }
    }
    Ok(Ok(Elimination::Substituted(variable, &Linear::from(variable) + &change)))
}

/// The planes `row.term == 0`, `row.term == 1` and so on, up to `row.term == last`.
struct Planes {
    row: Row,
    last: BigInt,
}

/// Keeps the tightest of parallel inequalities, and makes an equation of two that meet. Also gives the planes between
/// the two that are closest without meeting. Any equation among the rows is constant.
fn simplify(rows: Vec<Row>) -> Answer<(Vec<Row>, Option<Planes>)> {
    let mut places = FxHashMap::default();
    let mut parallels: Vec<[Option<Row>; 2]> = Vec::new();
    for mut row in rows {
        if row.term.terms.is_empty() {
            if row.holds_at(&Point::default()) {
                continue;
            }
            return Err(row.reasons);
        }
        row.term.tighten();
        let is_upper = row.term.leads_negative();
        let direction = if is_upper { (-&row.term).terms } else { row.term.terms.clone() };
        let place = *places.entry(direction).or_insert(parallels.len());
        parallels.resize(parallels.len().max(place + 1), [None, None]);
        let kept = &mut parallels[place][usize::from(is_upper)];
        if kept.as_ref().is_none_or(|kept| (&row.term.constant, &row.reasons) < (&kept.term.constant, &kept.reasons)) {
            *kept = Some(row);
        }
    }
    let (mut rows, mut narrowest) = (Vec::new(), None::<Planes>);
    for pair in parallels {
        if let [Some(lower), Some(upper)] = &pair {
            let last = &lower.term.constant + &upper.term.constant;
            let joined =
                || Row { term: lower.term.clone(), is_equation: true, reasons: &lower.reasons | &upper.reasons };
            if last.is_negative() {
                return Err(joined().reasons);
            } else if last.is_zero() {
                rows.push(joined());
                continue;
            } else if narrowest.as_ref().is_none_or(|known| last < known.last) {
                narrowest = Some(Planes { row: joined(), last });
            }
        }
        rows.extend(pair.into_iter().flatten());
    }
    Ok((rows, narrowest))
}

/// The variable whose elimination is exact if any is, and adds the fewest rows.
fn easiest_variable(rows: &[Row]) -> Option<(Variable, bool)> {
    // For the lower bounds and for the upper, how many there are and the bits of their greatest coefficient.
    let mut uses = BTreeMap::<Variable, [(i64, u64); 2]>::new();
    for (variable, coefficient) in rows.iter().flat_map(|row| &row.term.terms) {
        let (count, bits) = &mut uses.entry(*variable).or_default()[usize::from(coefficient.is_negative())];
        *count += 1;
        *bits = coefficient.bits().max(*bits);
    }
    let costs = uses.into_iter().map(|(variable, [(lower, lower_bits), (upper, upper_bits)])| {
        (lower_bits.min(upper_bits).max(1), lower * upper - lower - upper, variable)
    });
    costs.min().map(|(bits, _, variable)| (variable, bits == 1))
}

/// What each pair of a lower and an upper bound on the variable says about the others.
fn shadow(bounds: &[Row], variable: Variable, is_dark: bool, budget: &mut Budget) -> Result<Vec<Row>, Stop> {
    let (lowers, uppers) = sides(bounds, variable);
    let mut rows = Vec::new();
    for (below, lower) in &lowers {
        for (above, upper) in &uppers {
            let room = if is_dark { (below - 1) * (above - 1) } else { BigInt::ZERO };
            let term = lower.term.scaled(above).plus_times(below, &upper.term).plus(-room);
            budget.spend(lower.term.size() + upper.term.size())?;
            rows.push(Row { term, is_equation: false, reasons: &lower.reasons | &upper.reasons });
        }
    }
    Ok(rows)
}

/// Bounds on one side of a variable, each after the size of its coefficient.
type Side<'r> = Vec<(BigInt, &'r Row)>;

fn sides(bounds: &[Row], variable: Variable) -> (Side<'_>, Side<'_>) {
    let sized = bounds.iter().map(|row| (row.term.coefficient(variable).abs(), row));
    sized.partition(|(_, row)| row.term.coefficient(variable).is_positive())
}

/// The planes near one side's bounds that hold every solution outside the dark shadow.
fn splinters(near: &Side, far: &Side) -> Vec<Planes> {
    let greatest = far.iter().map(|(size, _)| size).max().expect("an inexact variable has bounds on both sides");
    let planes = near.iter().map(|(size, row)| Planes {
        row: Row { is_equation: true, ..(*row).clone() },
        last: (greatest * size - greatest - size).div_floor(greatest),
    });
    planes.collect()
}

fn solve_by_cases(
    rows: &[Row],
    variable: Variable,
    narrowest: Option<Planes>,
    budget: &mut Budget,
) -> Result<Answer, Stop> {
    let (bounds, others): (Vec<Row>, Vec<Row>) =
        rows.iter().cloned().partition(|row| row.term.find(variable).is_some());
    let mut solve_shadow =
        |is_dark| solve([others.clone(), shadow(&bounds, variable, is_dark, budget)?].concat(), budget);
    let count = |planes: &[Planes]| planes.iter().map(|planes| &planes.last + 1).sum::<BigInt>();
    let (lowers, uppers) = sides(&bounds, variable);
    let splinters = std::cmp::min_by_key(splinters(&lowers, &uppers), splinters(&uppers, &lowers), |it| count(it));

    // Every solution lies in the strip, so its planes may stand in for the splinters and the two shadows.
    let strip = narrowest.filter(|strip| strip.last < count(&splinters) + 2);
    let mut reasons = Reasons::ZERO;
    if strip.as_ref().is_none_or(|strip| strip.last >= FEW_PLANES.into()) {
        match solve_shadow(true)? {
            Ok(mut point) => {
                point.fit(variable, &bounds);
                return Ok(Ok(point));
            }
            Err(dark) => reasons = dark,
        }
        if let Err(real) = solve_shadow(false)? {
            return Ok(Err(real));
        }
    }
    for Planes { mut row, last } in strip.map_or(splinters, |strip| vec![strip]) {
        reasons |= &row.reasons;
        let end = &row.term.constant - last;
        while row.term.constant >= end {
            match solve(rows.iter().chain([&row]).cloned().collect(), budget)? {
                Ok(point) => return Ok(Ok(point)),
                Err(more) => reasons |= more,
            }
            row.term.constant -= 1;
        }
    }
    Ok(Err(reasons))
}
