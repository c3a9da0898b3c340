//! One irrational real root of an irreducible polynomial, which can be approximated as closely as wanted.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::polynomial::{Polynomial, scaled_value};
use super::rational::{Rational, sign_of};

/// The precision that a root is kept at, which settles nearly every comparison at once.
const KEPT_BITS: u64 = 128;

/// The open interval from `low / 2^bits` to `(low + 1) / 2^bits`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Bracket {
    pub low: BigInt,
    pub bits: u64,
}

impl Bracket {
    pub fn ends(&self) -> [Rational; 2] {
        [self.low.clone(), &self.low + 1].map(|end| Rational::new(end, BigInt::one() << self.bits))
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Root {
    /// Irreducible, with integer coefficients that share no factor, the leading one positive.
    pub minimal: Polynomial,
    /// The widest bracket that holds no other root. With `minimal`, it identifies the number.
    pub isolating: Bracket,
    narrow: Bracket,
}

impl Root {
    /// The positive square root of an integer that is not a square.
    pub fn square_root(radicand: &BigInt) -> Root {
        let bracket = |bits: u64| Bracket { low: (radicand << (2 * bits)).sqrt(), bits };
        let minimal = Polynomial::from_integers(&[-radicand, BigInt::zero(), BigInt::one()]);
        Root { minimal, isolating: bracket(0), narrow: bracket(KEPT_BITS) }
    }

    /// The number under the sign, for a square root. Every root of degree two is kept as one.
    pub fn radicand(&self) -> Option<BigInt> {
        (self.minimal.degree() == 2).then(|| -self.minimal.coefficient(0).floor())
    }

    /// The real roots of an irreducible polynomial of degree two or more, by Sturm's theorem.
    pub fn all_of(irreducible: &Polynomial) -> Vec<Root> {
        let chain = irreducible.sturm_chain();
        let minimal = Polynomial::from_integers(&chain[0]);
        let sign_changes = |numerator: &BigInt, bits: u64| {
            let signs = chain.iter().map(|link| sign_of(&scaled_value(link, numerator, bits)));
            signs.filter(|sign| *sign != 0).collect::<Vec<_>>().windows(2).filter(|pair| pair[0] != pair[1]).count()
        };
        let reach = BigInt::one() << (minimal.bits() + 1);
        let mut waiting = vec![(-&reach, reach, 0)];
        let mut roots = vec![];
        while let Some((low, high, bits)) = waiting.pop() {
            let inside = sign_changes(&low, bits) - sign_changes(&high, bits);
            match (inside, (&high - &low).is_one()) {
                (0, _) => {}
                (1, true) => {
                    let isolating = Bracket { low, bits };
                    let narrow = refine(&chain[0], isolating.clone(), KEPT_BITS);
                    roots.push(Root { minimal: minimal.clone(), isolating, narrow });
                }
                (_, true) => waiting.push((low * 2, high * 2, bits + 1)),
                (_, false) => {
                    let middle: BigInt = (&low + &high) >> 1;
                    waiting.extend([(middle.clone(), high, bits), (low, middle, bits)]);
                }
            }
        }
        roots
    }

    /// A bracket of at least this precision.
    pub fn bracket(&self, bits: u64) -> Bracket {
        if bits <= self.narrow.bits {
            return self.narrow.clone();
        }
        refine(&self.minimal.primitive(), self.narrow.clone(), bits)
    }
}

/// Aims where the chord crosses zero. Each hit doubles the digits sought next time; a miss falls back on halving.
fn refine(coefficients: &[BigInt], mut bracket: Bracket, wanted_bits: u64) -> Bracket {
    let at_ends = |bracket: &Bracket| {
        [bracket.low.clone(), &bracket.low + 1].map(|end| scaled_value(coefficients, &end, bracket.bits))
    };
    let mut values = at_ends(&bracket);
    let mut step = 1u64;
    while bracket.bits < wanted_bits {
        let offset = (&values[0] << step).div_floor(&(&values[0] - &values[1]));
        let mut aim = Bracket { low: (&bracket.low << step) + &offset, bits: bracket.bits + step };
        let mut aimed = at_ends(&aim);
        if aimed[0].is_positive() != aimed[1].is_positive() {
            step = (2 * step).min(wanted_bits.saturating_sub(aim.bits).max(1));
        } else if step == 1 {
            aim.low += 1 - 2 * offset;
            aimed = at_ends(&aim);
        } else {
            step /= 2;
            continue;
        }
        (bracket, values) = (aim, aimed);
    }
    bracket
}
