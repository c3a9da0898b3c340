//! The exact check of a potential: first that every move keeps its claim, then whether that rules the goal out.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::board::{Board, Placement};
use super::cell::{Cell, moved};
use super::series::Total;
use super::sign::Sum;
use super::tile::{Cases, Obstacle, Shifted, Stuck, Tile};
use super::totals::{Bound, Residues, Side, Totals, residue};
use super::weight::{Exponents, Monomial, Powers, Term, Weight, relative};
use crate::engine::Claim;
use crate::number::Exact;

/// Along a ray no longer than this, terms that grow differently are taken cell by cell, which reads better.
const SHORT_RAY: i64 = 32;

impl Claim {
    /// The ends of the goal's potentials that a start could lie beyond for ever.
    fn sides(self) -> &'static [Side] {
        match self {
            Claim::Constant => &[Side::Least, Side::Greatest],
            Claim::NeverRises | Claim::Falls => &[Side::Least],
            Claim::NeverFalls | Claim::Rises => &[Side::Greatest],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Potential {
    pub weight: Weight,
    pub claim: Claim,
    /// Positive. With one, the weights are whole and the claim is `Constant`.
    pub modulus: Option<i64>,
}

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

#[derive(Clone, Debug)]
pub enum Conclusion {
    /// This move breaks the claim. It changes the potential by so much, unless that is too long a number to compute.
    Broken(Placement, Option<Exact>),
    /// The potential of the start or of the goal is a sum that diverges.
    Diverges,
    /// The start lies beyond the bound.
    Beyond(Bound),
    /// The start is at the bound, and a finite play cannot make the changes that would keep it there.
    EndlessTie(Bound),
    /// The start is at the bound without meeting the goal, and any move takes it beyond.
    StrictTie(Bound),
    /// The start is not beyond any bound that exists.
    Within(Vec<Bound>),
    /// The residues that the goal allows, and whether the start's is among them.
    Residues { goal: Vec<i64>, has_start: bool },
}

#[derive(Clone, Debug)]
pub struct Checked {
    pub conclusion: Conclusion,
    /// `None` if it diverges. For a claim that is broken, also if it is too long a number to compute.
    pub start: Option<Total>,
    pub kinds: Vec<MoveKind>,
    /// How many tiles of placements were examined.
    pub move_cases: u64,
    pub focus: Cell,
}

impl Checked {
    pub fn is_impossible(&self) -> bool {
        use Conclusion::*;
        matches!(self.conclusion, Beyond(_) | EndlessTie(_) | StrictTie(_) | Residues { has_start: false, .. })
    }
}

pub fn check(board: &Board, potential: &Potential, cases: &mut Cases) -> Result<Checked, Obstacle> {
    let focus = board.focus(cases)?;
    // The sums come first because they visit every cell, so a weight that cannot be decided is always told as such.
    let compared = match potential.modulus {
        Some(modulus) => Ok(compare_residues(Residues::new(board, &potential.weight, modulus, &focus, cases)?)),
        None => compare_totals(board, potential, &Totals::new(board, &potential.weight, &focus, cases)?, cases),
    };
    let mut moves = MoveCheck::new(potential);
    let visit = |rewrite, tile: &Tile, exchange: Exchange| moves.visit(rewrite, tile, &exchange);
    let (start, conclusion) = match search_moves(board, &potential.weight, &focus, cases, visit)? {
        Some(placement) => {
            let change = change_of(board, potential, &placement).ok();
            (compared.ok().and_then(|(start, _)| start), Conclusion::Broken(placement, change))
        }
        None => compared?,
    };
    Ok(Checked { conclusion, start, kinds: moves.kinds, move_cases: moves.count, focus })
}

fn compare_residues(residues: Residues) -> (Option<Total>, Conclusion) {
    let conclusion = match (residues.start, residues.goal) {
        (Some(start), Some(goal)) => {
            Conclusion::Residues { has_start: goal.contains(&start), goal: goal.into_iter().collect() }
        }
        _ => Conclusion::Diverges,
    };
    (residues.start.map(|start| Total { value: start.into(), closed_form: None }), conclusion)
}

/// What follows if the claim is true.
fn compare_totals(
    board: &Board,
    potential: &Potential,
    totals: &Totals,
    cases: &mut Cases,
) -> Result<(Option<Total>, Conclusion), Obstacle> {
    let bases = &potential.weight.bases;

    let Some(start) = totals.start.total(bases, cases.limits)? else { return Ok((None, Conclusion::Diverges)) };
    let mut within = Vec::new();
    for &side in potential.claim.sides() {
        let Some(bound) = totals.bound(side, bases, cases.limits)? else { continue };
        let order = start.value.cmp(&bound.value);
        let is_strict = !potential.claim.allows(Ordering::Equal);
        let conclusion = if order == side.beyond() {
            Conclusion::Beyond(bound)
        } else if order.is_eq() && bound.is_endlessly_far {
            Conclusion::EndlessTie(bound)
        } else if order.is_eq() && is_strict && board.any_cell(&board.unmet(), cases)?.is_some() {
            Conclusion::StrictTie(bound)
        } else {
            within.push(bound);
            continue;
        };
        return Ok((Some(start), conclusion));
    }
    Ok((Some(start), if within.is_empty() { Conclusion::Diverges } else { Conclusion::Within(within) }))
}

fn change_of(board: &Board, potential: &Potential, placement: &Placement) -> Result<Exact, Obstacle> {
    let placed = board.placed(placement)?;
    let sum = |cells: &[Cell]| -> Result<Exact, Obstacle> {
        cells.iter().try_fold(Exact::ZERO, |sum, cell| Ok(sum.add(&potential.weight.at(cell)?)?))
    };
    Ok(sum(&placed.given)?.sub(&sum(&placed.taken)?)?)
}

/// The weights that a move removes and adds, over a tile of its placements.
pub struct Exchange {
    taken: Vec<Term>,
    given: Vec<Term>,
}

/// An [`Exchange`] at the base of its tile, divided by the least power of each base.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Proportions {
    pub taken: Vec<Monomial>,
    pub given: Vec<Monomial>,
}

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

    pub fn is_uniform(&self, tile: &Tile) -> bool {
        (0..tile.rays.len()).all(|ray| self.is_uniform_along(ray))
    }

    pub fn proportions(&self) -> Result<Proportions, Obstacle> {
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
        Ok(Proportions { taken: divide(&self.taken)?, given: divide(&self.given)? })
    }
}

/// Visits every placement of every rewrite on the board, a tile of them at a time, until a visit gives `Some`.
pub fn search_moves<T>(
    board: &Board,
    weight: &Weight,
    centre: &[i64],
    cases: &mut Cases,
    mut visit: impl FnMut(usize, &Tile, Exchange) -> Result<Option<T>, Stuck>,
) -> Result<Option<T>, Obstacle> {
    for (place, rewrite) in board.rewrites.iter().enumerate() {
        let mut tiles = board.tiles(centre, cases)?;
        // A rewrite need not touch the cell at which it is placed, so that cell need not be on the board.
        if let Some(first) = rewrite.cells().next() {
            tiles.iter_mut().try_for_each(|tile| moved(&tile.base, first, -1).map(|base| tile.base = base))?;
        }
        let found = cases.search(tiles, |tile| {
            if !board.fits_on(rewrite, tile)? {
                return Ok(None);
            }
            let weigh = |steps: &[Cell]| {
                let mut terms = Vec::with_capacity(steps.len());
                for by in steps {
                    terms.extend(weight.on(Shifted { tile, by })?);
                }
                Ok::<_, Stuck>(terms)
            };
            let exchange = Exchange { taken: weigh(&rewrite.taken)?, given: weigh(&rewrite.given)? };
            let is_short = |ray: usize| tile.rays[ray].length.is_some_and(|length| length <= SHORT_RAY);
            match (0..tile.rays.len()).find(|&ray| is_short(ray) && !exchange.is_uniform_along(ray)) {
                Some(ray) => Err(tile.shorten(ray)),
                None => visit(place, tile, exchange),
            }
        })?;
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

struct MoveCheck<'a> {
    potential: &'a Potential,
    powers: Powers<'a>,
    kinds: Vec<MoveKind>,
    /// The sign of the change for each kind, told apart by its proportions and whether it is uniform.
    signs: FxHashMap<(Proportions, bool), Ordering>,
    count: u64,
}

impl<'a> MoveCheck<'a> {
    fn new(potential: &'a Potential) -> MoveCheck<'a> {
        let powers = Powers::new(&potential.weight.bases);
        MoveCheck { potential, powers, kinds: Vec::new(), signs: FxHashMap::default(), count: 0 }
    }

    /// Gives the placement at the base of the tile if it breaks the claim, and nothing if the whole tile keeps it.
    fn visit(&mut self, rewrite: usize, tile: &Tile, exchange: &Exchange) -> Result<Option<Placement>, Stuck> {
        let example = Placement { rewrite, at: tile.base.clone() };
        let is_uniform = exchange.is_uniform(tile);
        if !is_uniform {
            let change = Sum::new(tile, &exchange.change(), &mut self.powers)?;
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
                let Proportions { taken, given } = key.0.clone();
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
