//! Weights as they are written on paper: `q⁵`, `(q⁵ + q⁶)/(1 - q)²`, and letters for numbers that are long.

use crate::command::GLUE;
use crate::engine::pegs::{ClosedForm, Monomial, Total};
use crate::number::Exact;

/// A coefficient with a longer text is given a letter.
const LONGEST_COEFFICIENT: usize = 7;
/// A number with a longer text is only approximated.
const LONGEST_NUMBER: usize = 80;
const MOST_TERMS: usize = 10;

pub fn glued(text: &str) -> String {
    text.replace(' ', &GLUE.to_string())
}

fn superscript(power: i64) -> String {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    power.to_string().chars().map(|sign| sign.to_digit(10).map_or('⁻', |digit| DIGITS[digit as usize])).collect()
}

/// A number's source text without its stars: `2q²` for `2*q**2`.
fn typeset(source: &str) -> String {
    let mut pieces = source.split("**");
    let first = pieces.next().unwrap_or_default().to_owned();
    let raised = pieces.fold(first, |text, piece| {
        let (power, rest) = piece.split_at(piece.find(|sign: char| !sign.is_ascii_digit()).unwrap_or(piece.len()));
        text + &superscript(power.parse().unwrap_or_default()) + rest
    });
    raised.replace('*', "")
}

fn raised(name: &str, power: i64) -> String {
    match power {
        0 => String::new(),
        1 => name.to_owned(),
        _ => format!("{name}{}", superscript(power)),
    }
}

/// Terms joined by their own signs.
pub fn signed_sum(terms: impl IntoIterator<Item = String>) -> String {
    let mut terms = terms.into_iter();
    let first = terms.next().unwrap_or_else(|| "0".to_owned());
    terms.fold(first, |sum, term| match term.strip_prefix('-') {
        Some(size) => format!("{sum} - {size}"),
        None => format!("{sum} + {term}"),
    })
}

fn approximation(number: &Exact) -> String {
    let float = number.to_f64();
    match float.abs() {
        1e-3..1e6 => format!("{float:.*}", (3 - float.abs().log10().floor() as i32).max(1) as usize),
        0.0 => format!("{}0.0", if number.signum() < 0 { "-" } else { "" }),
        _ => format!("{float:.3e}"),
    }
}

pub struct Notation {
    bases: Vec<Exact>,
    constants: Vec<Exact>,
}

impl Notation {
    pub fn new(bases: &[Exact]) -> Notation {
        Notation { bases: bases.to_vec(), constants: Vec::new() }
    }

    fn base_name(place: usize) -> String {
        ["q", "r", "s", "t", "u", "v"].get(place).map_or_else(|| format!("(q{})", place + 1), |name| (*name).to_owned())
    }

    fn constant_name(place: usize) -> String {
        ["c", "d", "e", "f", "g", "h"].get(place).map_or_else(|| format!("c{}", place + 1), |name| (*name).to_owned())
    }

    /// What each letter stands for.
    pub fn legend(&self) -> Vec<String> {
        let bases = self.bases.iter().enumerate().map(|(place, base)| {
            format!("{} = {}{}", Notation::base_name(place), typeset(&base.to_string()), Notation::approximately(base))
        });
        let constants = self.constants.iter().enumerate();
        let constants = constants.map(|(place, it)| format!("{} {}", Notation::constant_name(place), self.equals(it)));
        bases.chain(constants).map(|line| glued(&line)).collect()
    }

    fn approximately(number: &Exact) -> String {
        let is_plain = number.is_integer() || (number.degree() == 1 && number.to_string().len() <= 5);
        if is_plain { String::new() } else { format!(" ≈ {}", approximation(number)) }
    }

    fn exactly(&self, number: &Exact) -> Option<String> {
        let root = number.higher_root();
        let named = self.bases.iter().position(|base| root.is_some() && Some(base.to_string()) == root);
        let text =
            named.map_or_else(|| number.to_string(), |place| number.text_naming_root(&Notation::base_name(place)));
        (text.chars().count() <= LONGEST_NUMBER).then(|| typeset(&text))
    }

    /// A number within a sentence.
    pub fn number(&self, number: &Exact) -> String {
        glued(&match self.exactly(number) {
            Some(text) => text + &Notation::approximately(number),
            None => format!("about {}", approximation(number)),
        })
    }

    /// A number after an expression for it: `= 1/3`, or `≈ 0.3333` if it is too long.
    pub fn equals(&self, number: &Exact) -> String {
        match self.exactly(number) {
            Some(_) => glued(&format!("= {}", self.number(number))),
            None => glued(&format!("≈ {}", approximation(number))),
        }
    }

    pub fn monomial(&mut self, Monomial { exponents, coefficient }: &Monomial) -> String {
        let powers: String =
            exponents.iter().enumerate().map(|(at, it)| raised(&Notation::base_name(at), *it)).collect();
        let size = coefficient.abs();
        let factor = match size.to_string() {
            text if text == "1" && !powers.is_empty() => String::new(),
            text if size.is_integer() && text.len() <= LONGEST_COEFFICIENT => text,
            text if size.degree() == 1 && text.len() <= LONGEST_COEFFICIENT => {
                if powers.is_empty() {
                    text
                } else {
                    format!("({text})")
                }
            }
            _ => {
                let place = self.constants.iter().position(|known| *known == size).unwrap_or(self.constants.len());
                self.constants.extend((place == self.constants.len()).then_some(size));
                Notation::constant_name(place)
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
            over = Notation::constant_name(place) + if over == "1" { "" } else { &over };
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
