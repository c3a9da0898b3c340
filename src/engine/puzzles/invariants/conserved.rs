//! Linear forms that no move changes, over the integers or modulo something.
//!
//! They are the laws of the lattice that the moves' changes span. The lattice starts from the sample, and grows by each
//! move that breaks one of its laws. It cannot grow for ever, since each step adds a dimension or divides its index.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Zero;

use super::fact::reduced;
use super::lattice::{Lattice, Law};
use super::search::{Escape, Search, difference};
use super::{Fact, Form, Point};
use crate::engine::puzzles::linear::Stop;

/// A law is also tried modulo each divisor of its modulus up to this.
const GREATEST_DIVISOR: u32 = 16;
/// How many laws are tried for one that rules out every goal alone.
const MOST_TRIED_ALONE: usize = 8;

struct Guess {
    lattice: Lattice,
    laws: Vec<Law>,
}

impl Guess {
    fn new(search: &mut Search) -> Result<Guess, Stop> {
        let mut guess = Guess { lattice: Lattice::new(search.dimension()), laws: Vec::new() };
        guess.grow(search, search.changes.iter().cloned().collect())?;
        Ok(guess)
    }

    fn grow(&mut self, search: &mut Search, changes: Vec<Point>) -> Result<(), Stop> {
        let dimension = search.dimension();
        for change in changes {
            let has_grown = self.lattice.insert(change);
            search.spend(if has_grown { dimension * dimension } else { dimension })?;
        }
        search.spend(dimension * dimension)?;
        self.laws = self.lattice.laws(search.limits).map_err(Stop::Fault)?;
        Ok(())
    }

    /// Proves all the laws together, or else makes the lattice larger. Gives them if they are proved.
    fn prove_all(&mut self, search: &mut Search) -> Result<Option<Vec<Fact>>, Stop> {
        let facts: Vec<Fact> = self.laws.iter().map(|law| as_fact(law.clone(), &search.system.start)).collect();
        let Some(Escape { from, to }) = search.escape(&facts, &facts)? else { return Ok(Some(facts)) };
        self.grow(search, to.iter().map(|to| difference(to, &from)).collect())?;
        Ok(None)
    }

    /// The laws that rule the goal out, each after those of its weaker forms that do.
    fn against(&self, start: &Point, goal: &Point) -> Vec<Fact> {
        let weaker = |law: &Law| {
            let divisors = (2..=GREATEST_DIVISOR).map(BigInt::from);
            let divisors = divisors.filter(|divisor| *divisor < law.modulus && law.modulus.is_multiple_of(divisor));
            divisors.map(|divisor| Law::shortest(&law.form, &divisor)).chain([law.clone()]).collect::<Vec<_>>()
        };
        // The total is what a reader expects, and need not be among the shortest laws.
        let total = self.lattice.law_of(Form(vec![1.into(); start.len()]));
        let facts = total.iter().chain(&self.laws).flat_map(weaker).map(|law| as_fact(law, start));
        facts.filter(|fact| !fact.holds_at(goal)).collect()
    }
}

fn as_fact(Law { form, modulus }: Law, start: &Point) -> Fact {
    Fact::Conserved { value: reduced(form.at(start), &modulus), form, modulus }
}

/// Proves only the laws that rule out some goal.
pub fn against_goals(search: &mut Search) -> Result<(), Stop> {
    let mut guess = Guess::new(search)?;
    search.against_goals(|search, goal| {
        loop {
            let mut useful = guess.against(&search.system.start, goal);
            if useful.is_empty() {
                return Ok(useful);
            }
            // An exact law says more than a congruence, so it is kept if no one law is enough.
            let mut chosen = useful.iter().position(|fact| fact.modulus().is_zero()).unwrap_or(0);
            for (place, fact) in useful.chunks(1).enumerate().take(MOST_TRIED_ALONE) {
                if search.goal_meeting(fact)?.is_none() {
                    chosen = place;
                    break;
                }
            }
            let chosen = vec![useful.swap_remove(chosen)];
            if search.escape(&chosen, &chosen)?.is_none() {
                return Ok(chosen);
            }
            if let Some(all) = guess.prove_all(search)? {
                return Ok(all);
            }
        }
    })
}

/// Proves every law, for the sake of the other families: `x >= 0` may be kept only because `x` is even.
pub fn all(search: &mut Search) -> Result<(), Stop> {
    let mut guess = Guess::new(search)?;
    loop {
        if let Some(all) = guess.prove_all(search)? {
            search.learn(all);
            return Ok(());
        }
    }
}
