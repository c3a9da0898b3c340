//! Weights as they are written on paper: `q⁵`, `(q⁵ + q⁶)/(1 - q)²`, and letters for numbers that are long.

use crate::base::signed_sum;
use crate::command::glued;
use crate::command::typeset::{approximately, approximation, exactly, in_prose, superscript, typeset};
use crate::engine::pegs::{Cell, ClosedForm, Monomial, Total, Weight};
use crate::number::Exact;

/// A coefficient with a longer text is given a letter.
const LONGEST_COEFFICIENT: usize = 7;
const MOST_TERMS: usize = 10;

fn raised(name: &str, power: i64) -> String {
    match power {
        0 => String::new(),
        1 => name.to_owned(),
        _ => format!("{name}{}", superscript(power)),
    }
}

fn base_name(place: usize) -> String {
    ["q", "r", "s", "t", "u", "v"].get(place).map_or_else(|| format!("(q{})", place + 1), |name| (*name).to_owned())
}

fn constant_name(place: usize) -> String {
    ["c", "d", "e", "f", "g", "h"].get(place).map_or_else(|| format!("c{}", place + 1), |name| (*name).to_owned())
}

pub struct Notation<'a> {
    weight: &'a Weight,
    constants: Vec<Exact>,
}

impl Notation<'_> {
    pub fn new(weight: &Weight) -> Notation<'_> {
        Notation { weight, constants: Vec::new() }
    }

    /// What each letter stands for.
    pub fn legend(&self) -> Vec<String> {
        let bases = self.weight.bases.iter().enumerate().map(|(place, base)| {
            format!("{} = {}{}", base_name(place), typeset(&base.to_string()), approximately(base))
        });
        let constants = self.constants.iter().enumerate();
        let constants = constants.map(|(place, it)| format!("{} {}", constant_name(place), self.equals(it)));
        bases.chain(constants).map(|line| glued(&line)).collect()
    }

    /// Its source, in which a base's letter may stand for its root.
    fn source(&self, number: &Exact) -> String {
        let root = number.higher_root();
        let named = self.weight.bases.iter().position(|base| root.is_some() && Some(base.to_string()) == root);
        named.map_or_else(|| number.to_string(), |place| number.text_naming_root(&base_name(place)))
    }

    pub fn number(&self, number: &Exact) -> String {
        in_prose(number, &self.source(number))
    }

    /// A number after an expression for it: `= 1/3`, or `≈ 0.3333` if it is too long.
    fn equals(&self, number: &Exact) -> String {
        let exact = exactly(number, &self.source(number));
        glued(&exact.map_or_else(|| format!("≈ {}", approximation(number)), |text| format!("= {text}")))
    }

    pub fn weight_at(&mut self, cell: &Cell) -> String {
        self.weight.monomials_at(cell).map_or("?".to_owned(), |monomials| self.sum(&monomials).replace(' ', ""))
    }

    fn monomial(&mut self, Monomial { exponents, coefficient }: &Monomial) -> String {
        let powers: String = exponents.iter().enumerate().map(|(at, it)| raised(&base_name(at), *it)).collect();
        let size = coefficient.abs();
        let text = size.to_string();
        let is_short_fraction = size.degree() == 1 && text.len() <= LONGEST_COEFFICIENT;
        let factor = match text {
            text if text == "1" && !powers.is_empty() => String::new(),
            text if is_short_fraction && (size.is_integer() || powers.is_empty()) => text,
            text if is_short_fraction => format!("({text})"),
            _ => {
                let place = self.constants.iter().position(|known| *known == size).unwrap_or(self.constants.len());
                self.constants.extend((place == self.constants.len()).then_some(size));
                constant_name(place)
            }
        };
        format!("{}{factor}{powers}", if coefficient.signum() < 0 { "-" } else { "" })
    }

    pub fn sum(&mut self, monomials: &[Monomial]) -> String {
        signed_sum(monomials.iter().map(|monomial| self.monomial(monomial)))
    }

    /// `form = value`, or the value alone if there is no short form.
    pub fn total(&mut self, total: &Total) -> String {
        match total.closed_form.as_ref().and_then(|form| self.closed_form(form)) {
            Some(form) if form != total.value.to_string() => format!("{} {}", glued(&form), self.equals(&total.value)),
            _ => self.number(&total.value),
        }
    }

    fn closed_form(&mut self, ClosedForm { numerator, denominator }: &ClosedForm) -> Option<String> {
        // A constant that has a letter is taken out in front.
        let divides_all = |common: &&Exact| numerator.values().all(|it| it.div(common).is_ok_and(|it| it.is_integer()));
        let common = self.constants.iter().position(|constant| divides_all(&constant));
        let term = |(power, coefficient): (&i64, &Exact)| {
            let coefficient = common.map_or(Ok(coefficient.clone()), |place| coefficient.div(&self.constants[place]));
            Some(Monomial { exponents: [*power].into_iter().collect(), coefficient: coefficient.ok()? })
        };
        let terms: Vec<Monomial> = numerator.iter().map(term).collect::<Option<_>>()?;
        let is_plain = |term: &Monomial| term.coefficient.to_string().len() <= LONGEST_COEFFICIENT;
        if terms.is_empty() || terms.len() > MOST_TERMS || !terms.iter().all(is_plain) {
            return None;
        }
        let mut over = self.sum(&terms);
        if (terms.len() > 1 && !denominator.is_empty()) || (common.is_some() && over != "1") {
            over = format!("({over})");
        }
        if let Some(place) = common {
            over = constant_name(place) + if over == "1" { "" } else { &over };
        }
        let factor = |(step, times): (&i64, &usize)| raised(&format!("(1 - {})", raised("q", *step)), *times as i64);
        let under: String = denominator.iter().map(factor).collect();
        Some(match denominator.len() {
            0 => over,
            1 => format!("{over}/{under}"),
            _ => format!("{over}/({under})"),
        })
    }
}
