//! The check that every move keeps a claim, a tile of placements at a time.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::sign::SumOfPowers;
use super::totals::residue;
use crate::engine::pegs::tile::{Shifted, Stuck, Tile};
use crate::engine::pegs::weight::{Exponents, Powers, Term, relative};
use crate::engine::pegs::{Board, Cases, Cell, Monomial, Obstacle, Placement, Potential};
use crate::number::Exact;

/// The moves that exchange the same weights, but for a common power of the bases.
#[derive(Clone, Debug)]
pub struct MoveKind {
    pub example: Placement,
    /// The weights that the move removes and adds, divided by the common power.
    pub taken: Vec<Monomial>,
    pub given: Vec<Monomial>,
    /// Given less taken; with a modulus, its residue.
    pub change: Exact,
    /// Whether all of its moves have these proportions. If not, they share only the sign of the change.
    pub is_uniform: bool,
}

/// The weights that a move removes and adds, over a tile of its placements.
struct Exchange {
    taken: Vec<Term>,
    given: Vec<Term>,
}

/// What is taken and given at the base of a tile, divided by the least power of each base.
type Proportions = [Vec<Monomial>; 2];

impl Exchange {
    fn terms(&self) -> impl Iterator<Item = &Term> {
        self.taken.iter().chain(&self.given)
    }

    fn change(&self) -> Vec<Term> {
        self.given.iter().cloned().chain(self.taken.iter().map(Term::negated)).collect()
    }

    fn is_uniform_along(&self, ray: usize) -> bool {
        self.terms().zip(self.terms().skip(1)).all(|(term, next)| term.grows_like(next, ray))
    }

    fn proportions(&self) -> Result<Proportions, Obstacle> {
        let exponents = self.terms().map(|term| term.at_base().exponents);
        let least: Exponents = exponents
            .reduce(|least, next| least.iter().zip(next).map(|(a, b)| b.min(*a)).collect())
            .unwrap_or_default();
        let divide = |terms: &[Term]| {
            let divided = terms.iter().map(Term::at_base).map(|monomial| {
                Ok(Monomial { exponents: relative(&monomial.exponents, &least)?, coefficient: monomial.coefficient })
            });
            let mut monomials = divided.collect::<Result<Vec<_>, Obstacle>>()?;
            monomials.sort();
            Ok::<_, Obstacle>(monomials)
        };
        Ok([divide(&self.taken)?, divide(&self.given)?])
    }
}

pub struct MoveCheck<'a> {
    potential: &'a Potential,
    powers: Powers<'a>,
    pub kinds: Vec<MoveKind>,
    /// The sign of the change for each kind, told apart by its proportions and whether it is uniform.
    signs: FxHashMap<(Proportions, bool), Ordering>,
    pub count: u64,
}

impl<'a> MoveCheck<'a> {
    pub fn new(potential: &'a Potential) -> MoveCheck<'a> {
        let powers = Powers::new(&potential.weight.bases);
        MoveCheck { potential, powers, kinds: Vec::new(), signs: FxHashMap::default(), count: 0 }
    }

    /// Visits every placement of every rewrite on the board, until one breaks the claim.
    pub fn first_breach(
        &mut self,
        board: &Board,
        centre: &Cell,
        cases: &mut Cases,
    ) -> Result<Option<Placement>, Obstacle> {
        for (place, rewrite) in board.rewrites.iter().enumerate() {
            let found = cases.search(board.places(rewrite, centre, cases)?, |tile| {
                if !board.fits_on(rewrite, tile)? {
                    return Ok(None);
                }
                let weigh = |steps: &[Cell]| {
                    let mut terms = Vec::with_capacity(steps.len());
                    for by in steps {
                        terms.extend(self.potential.weight.on(Shifted { tile, by })?);
                    }
                    Ok::<_, Stuck>(terms)
                };
                let exchange = Exchange { taken: weigh(&rewrite.taken)?, given: weigh(&rewrite.given)? };
                self.visit(place, tile, &exchange)
            })?;
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Gives the placement at the base of the tile if it breaks the claim, and nothing if the whole tile keeps it.
    fn visit(&mut self, rewrite: usize, tile: &Tile, exchange: &Exchange) -> Result<Option<Placement>, Stuck> {
        if let Some(ray) = (0..tile.rays.len()).find(|&ray| tile.is_short(ray) && !exchange.is_uniform_along(ray)) {
            return Err(tile.shorten(ray));
        }
        let example = Placement { rewrite, at: tile.base.clone() };
        let is_uniform = (0..tile.rays.len()).all(|ray| exchange.is_uniform_along(ray));
        if !is_uniform {
            let change = SumOfPowers::new(tile, &exchange.change(), &mut self.powers)?;
            if !self.potential.claim.allows(change.sign_at_base()?) {
                return Ok(Some(example));
            }
            change.sign(tile)?;
        }
        // From here on, the sign at the base is the sign all over the tile.
        let key = (exchange.proportions()?, is_uniform);
        let sign = match self.signs.get(&key) {
            Some(sign) => *sign,
            None => {
                let [taken, given] = key.0.clone();
                let change = match self.potential.modulus {
                    Some(modulus) => residue(&exchange.change(), modulus)?.into(),
                    None => self.powers.sum(&given)?.sub(&self.powers.sum(&taken)?)?,
                };
                let sign = change.signum().cmp(&0);
                self.kinds.push(MoveKind { example: example.clone(), taken, given, change, is_uniform });
                self.signs.insert(key, sign);
                sign
            }
        };
        self.count += 1;
        Ok((!self.potential.claim.allows(sign)).then_some(example))
    }
}
