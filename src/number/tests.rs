use std::hash::BuildHasher;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::base::Severity;

fn number(text: &str) -> Exact {
    Exact::parse(text).unwrap()
}

fn surd(radicand: i64) -> Exact {
    Exact::from(radicand).sqrt().unwrap()
}

fn roots(coefficients: &[i64]) -> Vec<Exact> {
    Exact::real_roots(&coefficients.iter().map(|coefficient| Exact::from(*coefficient)).collect::<Vec<_>>()).unwrap()
}

#[test]
fn fractions_agree_with_the_reference_library_around_the_word_size() -> Fallible<()> {
    let parts = [1, 2, 3, 6, -1, -35, 1 << 32, i64::MAX, i64::MAX - 1, i64::MIN, i64::MIN + 1].map(BigInt::from);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut part =
        || (0..random.random_range(1..4)).map(|_| &parts[random.random_range(0..parts.len())]).product::<BigInt>();
    for _ in 0..3000 {
        let (a, b) = (BigRational::new(part(), part()), BigRational::new(part(), part()));
        let (x, y) = (Exact::from(a.clone()), Exact::from(b.clone()));
        assert_eq!(
            [x.add(&y)?, x.sub(&y)?, x.mul(&y)?, x.div(&y)?],
            [&a + &b, &a - &b, &a * &b, &a / &b].map(Exact::from)
        );
        assert_eq!([x.floor(), x.ceil(), x.round()], [a.floor(), a.ceil(), a.round()].map(|whole| whole.to_integer()));
        assert_eq!((x.cmp(&y), number(&x.to_string())), (a.cmp(&b), x));
    }
    Ok(())
}

#[test]
fn the_golden_ratio_satisfies_its_equation() -> Fallible<()> {
    let golden = surd(5).sub(&Exact::ONE)?.div(&2.into())?;
    assert_eq!(golden.to_string(), "(√5 - 1)/2");
    assert_eq!(golden.pow(2)?.add(&golden)?, Exact::ONE);
    assert_eq!(golden.pow(-1)?, golden.add(&Exact::ONE)?);
    assert_eq!(golden.to_f64(), 0.618_033_988_749_894_9);
    assert_eq!((golden.pow(5000)?.signum(), golden.pow(-30)?.round()), (1, 1_860_498.into()));
    assert_eq!(roots(&[1, 1, -1])[1], golden);
    Ok(())
}

#[test]
fn roots_mix_only_when_they_are_one() -> Fallible<()> {
    assert_eq!(surd(8).add(&surd(2))?.to_string(), "3*√2");
    assert_eq!(surd(2 * 1009 * 1009).div(&surd(2))?, 1009.into());
    assert_eq!(surd(2).add(&surd(3)).unwrap_err().severity, Severity::Runtime);
    assert!(surd(2) < surd(3) && surd(2) != surd(3));
    assert_eq!(surd(8).add(&3.into())?.sqrt()?.to_string(), "1 + √2");
    Ok(())
}

#[test]
fn one_number_written_in_two_roots_is_equal_and_hashes_alike() -> Fallible<()> {
    let square = surd(2).sqrt()?.pow(2)?;
    assert_eq!((square.degree(), &square), (4, &surd(2)));
    assert_eq!(rustc_hash::FxBuildHasher.hash_one(&square), rustc_hash::FxBuildHasher.hash_one(surd(2)));
    assert!(square.add(&number("1e-100"))? > surd(2));
    Ok(())
}

#[test]
fn roots_of_random_products_are_the_roots_of_their_factors() -> Fallible<()> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    for _ in 0..60 {
        let mut factor = || {
            (0..random.random_range(2..6))
                .map(|place| random.random_range(if place == 0 { 1..4 } else { -4..5 }))
                .collect::<Vec<i64>>()
        };
        let (a, b) = (factor(), factor());
        let mut product = vec![0; a.len() + b.len() - 1];
        for (i, j) in (0..a.len()).flat_map(|i| (0..b.len()).map(move |j| (i, j))) {
            product[i + j] += a[i] * b[j];
        }
        let mut expected = [roots(&a), roots(&b)].concat();
        expected.sort();
        expected.dedup();
        let found = roots(&product);
        assert_eq!(format!("{found:?}"), format!("{expected:?}"));
        for root in found {
            assert!(
                product
                    .iter()
                    .try_fold(Exact::ZERO, |sum, coefficient| sum.mul(&root)?.add(&(*coefficient).into()))?
                    .is_zero()
            );
            let shifted = root.pow(2)?.add(&Exact::ONE)?;
            assert_eq!(shifted.pow(-2)?.mul(&shifted.pow(2)?)?, Exact::ONE);
        }
    }
    Ok(())
}

#[test]
fn a_polynomial_that_splits_modulo_every_prime_stays_whole() {
    assert_eq!(roots(&[1, 0, -10, 0, 1])[3].to_string(), "root([1, 0, -10, 0, 1], 3, 4)");
}

#[test]
fn text_and_floats_are_read_as_decimals() -> Fallible<()> {
    assert_eq!(
        [Exact::from_f64(0.1)?, number(" -1_0.50 "), number("1e3/3")].map(|exact| exact.to_string()),
        ["1/10", "-21/2", "1000/3"]
    );
    assert!(["", "-", "1/0", "1.2.3", "--1", "1e", "x", "1.-2"].iter().all(|text| Exact::parse(text).is_err()));
    assert!(Exact::from_f64(f64::INFINITY).is_err());
    Ok(())
}

#[test]
fn huge_results_are_a_limit() -> Fallible<()> {
    for base in [number("2"), number("2/3"), surd(2)] {
        assert_eq!(base.pow(i64::MIN).unwrap_err().severity, Severity::Limit);
    }
    assert_eq!(number("-1").pow(i64::MAX)?, number("-1"));
    assert_eq!(Exact::parse("1e999999999").unwrap_err().severity, Severity::Limit);
    Ok(())
}
