//! Random rules in every kind of model, with each shortcut compared against the plain way.
//!
//! `writer` makes rules from the `templates`. A module for each kind of model puts them where its shortcuts look, and
//! writes the plain way in nimply, at the top level. `case` runs both, and the shortcuts again in the interpreter.
//! `boards` has a writer of its own, for the optimising passes, and `scripts` compares the back ends on the top level.
//!
//! `NIMPLY_SEEDS=1000..90000 cargo test --test suite shortcuts` tries other seeds, and `-- --nocapture` shows how often
//! each shortcut was taken. A difference is shrunk, and printed as a program with its seed.

// A long run is read by a person.
#![allow(clippy::print_stdout)]

mod boards;
mod case;
mod games;
mod pegs;
mod positions;
mod problems;
mod puzzles;
mod scripts;
mod templates;
mod writer;

use std::collections::HashSet;
use std::ops::Range;

use case::{Case, Difference};
use writer::Writer;

/// A shorter run says too little about how often something happens.
const SEEDS_FOR_SHARES: usize = 30;

type Family = fn(&mut Writer) -> Case;

fn seeds(by_default: u64) -> Range<u64> {
    let Ok(range) = std::env::var("NIMPLY_SEEDS") else { return 0..by_default };
    let ends = range.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    ends.expect("NIMPLY_SEEDS is a range, such as 1000..90000")
}

/// Runs a family's cases. Each of `signs` is what nimply says on taking a shortcut, with the least percentage of cases
/// in which it must, so that the test cannot pass by never meeting one.
fn compare(family: Family, by_default: u64, signs: &[(&str, usize)]) {
    let (mut cases, mut sound) = (0, 0);
    let mut faults = Vec::new();
    let mut taken = vec![0; signs.len()];
    for seed in seeds(by_default) {
        cases += 1;
        match family(&mut Writer::new(seed, HashSet::new())).run() {
            Ok(agreement) => {
                sound += usize::from(agreement.is_sound);
                for (count, (sign, _)) in taken.iter_mut().zip(signs) {
                    *count += usize::from(agreement.said.contains(sign));
                }
            }
            Err(difference) => {
                let kind = difference.kind();
                // Shrinking is slow, and a run of the one seed does it for any other.
                let account = match faults.contains(&kind) {
                    true => difference.detail.lines().next().unwrap_or_default().to_owned(),
                    false => shrunk(family, seed, difference),
                };
                println!("# seed {seed}: {:?}: {account}\n", kind.0);
                faults.push(kind);
            }
        }
    }
    let shares: Vec<_> = signs.iter().zip(taken).chain([(&("no rule failed", 60), sound)]).collect();
    for ((sign, _), count) in &shares {
        println!("{count} of {cases}: {sign}");
    }
    assert!(faults.is_empty(), "{} seeds show a difference, and are printed above", faults.len());
    for ((sign, least), count) in shares {
        assert!(cases < SEEDS_FOR_SHARES || 100 * count >= least * cases, "too few cases have \"{sign}\"");
    }
}

/// Prunes each part of a case that the difference does not need, and describes what is left.
fn shrunk(family: Family, seed: u64, mut difference: Difference) -> String {
    let (check, kind) = (difference.check, difference.kind());
    let mut pruned = HashSet::new();
    let mut tried = HashSet::new();
    let mut writer = Writer::new(seed, HashSet::new());
    let mut case = family(&mut writer);
    while let Some(&part) = writer.parts.iter().find(|part| !tried.contains(*part)) {
        tried.insert(part);
        pruned.insert(part);
        let mut pruning = Writer::new(seed, pruned.clone());
        let smaller = family(&mut pruning).with_only(check);
        match smaller.run() {
            Err(found) if found.kind() == kind => (writer, case, difference) = (pruning, smaller, found),
            _ => _ = pruned.remove(&part),
        }
    }
    format!("{}\n{}", difference.detail.replace('\n', "\n# "), case.program())
}

#[test]
fn games_agree_with_a_plain_recursion() {
    compare(games::finite, 50, &[("ran as native code", 20)]);
}

#[test]
fn games_with_cycles_agree_with_value_iteration() {
    compare(games::cyclic, 40, &[("ran as native code", 40)]);
}

#[test]
fn trees_agree_with_their_formulas() {
    compare(games::tree, 40, &[]);
}

#[test]
fn problems_agree_with_full_evaluation() {
    compare(problems::problem, 80, &[("evaluated incrementally", 30), ("ran as native code", 40)]);
}

#[test]
fn impartial_rules_agree_with_the_mex_rule() {
    compare(positions::impartial, 150, &[("read as", 12), (", proved", 5)]);
}

#[test]
fn partizan_rules_agree_with_the_forms_of_their_options() {
    compare(positions::partizan, 80, &[("ran as native code", 30)]);
}

#[test]
fn puzzles_and_potentials_agree_with_listing_the_states() {
    compare(puzzles::puzzle, 60, &[("Holds", 30), ("Invalid", 12), ("solvable in", 15), ("ran as native code", 20)]);
}

#[test]
fn traced_weights_agree_with_a_window_of_cells() {
    compare(pegs::infinite, 200, &[("on the whole board", 10), ("Invalid", 15), ("Impossible", 3)]);
}

#[test]
fn finite_boards_agree_with_playing_them_out() {
    compare(pegs::finite, 60, &[("Impossible", 15), ("solvable in", 10)]);
}
