//! Sums of a number, ups and a nimber: their options, their order, and how to know one from its options.

use super::numbers::Number;
use super::{Form, Forms, Side, Sides};
use crate::base::Fallible;

/// What one more form costs, at a guess, for refusing to list the options of a huge nimber.
const BYTES_PER_FORM: usize = 100;

/// `number + ups * up + *nimber`. The number is the form's [`Forms::stop`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom {
    pub(super) number: Number,
    pub ups: i64,
    pub nimber: u64,
}

impl Atom {
    pub fn is_number(self) -> bool {
        self.ups == 0 && self.nimber == 0
    }

    /// The atom with the same number and no ups.
    fn with_nimber(self, nimber: u64) -> Atom {
        Atom { number: self.number, ups: 0, nimber }
    }
}

/// The sign of the ups that favour `side`.
fn toward(side: Side) -> i64 {
    if side == Side::Left { 1 } else { -1 }
}

/// The ups and the nimber of each option in the canonical form of `ups * up + *nimber`, which is not 0. Adding a number
/// to that adds it to each option.
pub fn infinitesimal_options(ups: i64, nimber: u64, side: Side) -> impl Iterator<Item = (i64, u64)> {
    let (ups, nimbers) = if ups == 0 {
        (0, 0..nimber)
    } else if ups.signum() != toward(side) {
        (ups + toward(side), nimber ^ 1..(nimber ^ 1) + 1)
    } else if ups == toward(side) && nimber == 1 {
        (0, 0..2)
    } else {
        (0, 0..1)
    };
    nimbers.map(move |nimber| (ups, nimber))
}

impl Forms {
    pub(super) fn atom_at_most(&self, a: Atom, b: Atom) -> bool {
        let order = self.numbers.compare(a.number, b.number);
        if order.is_ne() {
            return order.is_lt();
        }
        // One up exceeds every nimber but star, and two exceed them all.
        match i128::from(b.ups) - i128::from(a.ups) {
            ..0 => false,
            0 => a.nimber == b.nimber,
            1 => a.nimber ^ b.nimber != 1,
            2.. => true,
        }
    }

    pub(super) fn atom_options(&mut self, atom: Atom, side: Side) -> Fallible<Vec<Form>> {
        if atom.is_number() {
            let option = self.numbers.options(atom.number)[side as usize];
            return option.into_iter().map(|number| self.intern_atom(Atom { number, ..atom })).collect();
        }
        let options = infinitesimal_options(atom.ups, atom.nimber, side);
        self.limits.reserve(options.size_hint().0, BYTES_PER_FORM)?;
        options.map(|(ups, nimber)| self.intern_atom(Atom { ups, nimber, ..atom })).collect()
    }

    /// The atom that has these canonical options, if there is one.
    pub(super) fn recognise_atom(&mut self, sides: &Sides) -> Option<Atom> {
        let atoms = |options: &[Form]| options.iter().map(|option| self.atom(*option)).collect::<Option<Vec<_>>>();
        let mut sides = [atoms(&sides[0])?, atoms(&sides[1])?];
        sides.iter_mut().for_each(|atoms| atoms.sort_unstable());
        let [left, right] = &sides;
        if left.iter().chain(right).all(|atom| atom.is_number()) {
            let options = [left, right].map(|atoms| atoms.first().map(|atom| atom.number));
            if !matches!(options, [Some(left), Some(right)] if self.numbers.compare(left, right).is_ge()) {
                return Some(Atom { number: self.numbers.with_options(options), ups: 0, nimber: 0 });
            }
        }
        let base = left.first()?.with_nimber(0);
        if left == right && left.iter().zip(0..).all(|(atom, nimber)| *atom == base.with_nimber(nimber)) {
            return Some(base.with_nimber(left.len() as u64));
        }
        Side::BOTH.into_iter().find_map(|side| {
            let [reply] = sides[side.other() as usize][..] else { return None };
            let own = &sides[side as usize][..];
            let expected = if reply == base { &[base, base.with_nimber(1)][..] } else { &[base] };
            let favoured = reply.number == base.number && reply.ups.signum() != -toward(side) && own == expected;
            let ups = reply.ups.checked_add(toward(side)).filter(|ups| *ups != i64::MIN)?;
            favoured.then_some(Atom { ups, nimber: reply.nimber ^ 1, ..base })
        })
    }
}
