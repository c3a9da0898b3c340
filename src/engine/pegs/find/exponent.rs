//! The exponents that geometric weights are tried with: distances from the goal, and linear terms.

use num_integer::Integer;
use smallvec::smallvec;

use crate::engine::pegs::cell::moved;
use crate::engine::pegs::{Board, Cell, Formula, grid};
use crate::number::Exact;

/// Above this dimension, only the families that do not need a search of directions are tried.
const MAX_SEARCHED_DIMENSION: usize = 4;
/// The most choices of steps that are tried as a face of the moves' own distance.
const MAX_FACES_TRIED: usize = 20_000;
const MAX_CLASS_MODULUS: i64 = 4;
/// Larger coordinates and steps are left alone, so that the arithmetic here cannot overflow.
pub const MAX_COORDINATE: i64 = 1 << 40;
const MAX_FACTOR: i64 = 1 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    /// There is one form, taken with its sign.
    Signed,
    SumOfSizes,
    GreatestSize,
}

/// The least, over the centres, of some linear forms of `cell - centre`, combined.
#[derive(Clone, Debug)]
pub struct Exponent {
    pub name: &'static str,
    pub forms: Vec<Cell>,
    pub combine: Combine,
    pub centres: Vec<Cell>,
    /// The weight is 0 unless `form · cell` has this remainder by this modulus, for each of these.
    pub classes: Vec<(Cell, i64, i64)>,
}

pub fn dot(form: &[i64], cell: &[i64]) -> i64 {
    form.iter().zip(cell).map(|(factor, coordinate)| factor * coordinate).sum()
}

impl Exponent {
    fn new(name: &'static str, combine: Combine, forms: Vec<Cell>) -> Exponent {
        let centres = vec![smallvec![0; forms[0].len()]];
        Exponent { name, forms, combine, centres, classes: Vec::new() }
    }

    /// The constant that goes with a form, to measure it from a centre.
    pub fn offset(form: &[i64], centre: &[i64]) -> i64 {
        -dot(form, centre)
    }

    pub fn formula(&self) -> Formula {
        let from = |centre: &Cell| {
            let forms = self.forms.iter().map(|form| Formula::of_coordinates(form, Exponent::offset(form, centre)));
            match self.combine {
                Combine::Signed => Formula::linear(forms.map(|form| (1, form)), 0),
                Combine::SumOfSizes => Formula::linear(forms.map(|form| (1, form.abs())), 0),
                Combine::GreatestSize => Formula::max(forms.map(Formula::abs).collect()),
            }
        };
        Formula::min(self.centres.iter().map(from).collect())
    }

    /// The cells whose weight is not 0.
    pub fn support(&self) -> Formula {
        let is_in = |(form, remainder, modulus): &(Cell, i64, i64)| {
            Formula::of_coordinates(form, -remainder).remainder(*modulus).equals_zero()
        };
        Formula::all(self.classes.iter().map(is_in).collect())
    }

    /// Whether the two agree on the cells near the origin, which is enough to tell these families apart.
    fn resembles(&self, other: &Exponent) -> bool {
        let (ours, theirs) = (self.formula(), other.formula());
        vectors(self.forms[0].len(), -1, 2).iter().all(|cell| ours.value_at(cell).ok() == theirs.value_at(cell).ok())
    }
}

/// Every vector with its coordinates in this range.
fn vectors(dimension: usize, low: i64, high: i64) -> Vec<Cell> {
    grid((0..dimension).map(|_| low..=high), usize::MAX)
}

fn axes(dimension: usize) -> Vec<Cell> {
    (0..dimension).map(|axis| (0..dimension).map(|other| i64::from(other == axis)).collect()).collect()
}

/// Distances from the origin, the likeliest first.
pub fn distances(board: &Board) -> Vec<Exponent> {
    let axes = axes(board.dimension);
    let mut distances = vec![Exponent::new("Manhattan distance", Combine::SumOfSizes, axes.clone())];
    if board.dimension > 1 {
        distances.push(Exponent::new("Chebyshev distance", Combine::GreatestSize, axes.clone()));
    }
    if board.dimension == 2 {
        for slant in [1, -1] {
            let forms = [axes.clone(), vec![smallvec![1, slant]]].concat();
            distances.push(Exponent::new("hexagonal distance", Combine::GreatestSize, forms));
        }
    }
    if let Some(own) = own_distance(board) {
        let known = distances.iter().position(|known| known.resembles(&own));
        let own = known.map_or(own, |place| distances.remove(place));
        distances.insert(0, own);
    }
    distances
}

pub fn linear_terms(dimension: usize) -> Vec<Exponent> {
    let mut forms = match dimension {
        ..=2 => vectors(dimension, -2, 2),
        3..=MAX_SEARCHED_DIMENSION => vectors(dimension, -1, 1),
        _ => {
            let rising = axes(dimension).into_iter().chain([smallvec![1; dimension]]);
            rising.flat_map(|form| [form.iter().map(|factor| -factor).collect(), form]).collect()
        }
    };
    forms.retain(|form| form.iter().fold(0, |common, factor| factor.gcd(&common)) == 1);
    forms.sort_by_key(|form| (dot(form, form), -form.iter().sum::<i64>()));
    forms.into_iter().map(|form| Exponent::new("linear exponent", Combine::Signed, vec![form])).collect()
}

/// The steps between the cells of one move, in both directions: the shortest along each line.
fn steps(board: &Board) -> Option<Vec<Cell>> {
    const MAX_CELLS: usize = 16;
    let mut steps = Vec::new();
    for rewrite in &board.rewrites {
        (rewrite.cells().count() <= MAX_CELLS).then_some(())?;
        for (from, to) in rewrite.cells().flat_map(|from| rewrite.cells().map(move |to| (from, to))) {
            steps.push(
                moved(to, from, -1).ok().filter(|step| step.iter().all(|it| it.abs_diff(0) < MAX_FACTOR as u64))?,
            );
        }
    }
    let length = |step: &Cell| step.iter().fold(0, |common, part| part.gcd(&common));
    let direction = |step: &Cell| step.iter().map(|part| part / length(step)).collect::<Cell>();
    steps.retain(|step| length(step) != 0);
    steps.sort_by_cached_key(|step| (direction(step), length(step)));
    steps.dedup_by_key(|step| direction(step));
    Some(steps)
}

/// The distance in which the moves' outermost steps are all equally long: a form for each face of their convex hull.
fn own_distance(board: &Board) -> Option<Exponent> {
    let steps = steps(board).filter(|_| (2..=MAX_SEARCHED_DIMENSION).contains(&board.dimension))?;
    let mut choices: Vec<Vec<usize>> = vec![Vec::new()];
    for _ in 0..board.dimension {
        let longer = choices.iter().flat_map(|chosen| {
            (chosen.last().map_or(0, |last| last + 1)..steps.len()).map(|next| [&chosen[..], &[next]].concat())
        });
        choices = longer.take(MAX_FACES_TRIED + 1).collect();
        (choices.len() <= MAX_FACES_TRIED).then_some(())?;
    }
    // Each face is `form · cell = height`.
    let mut faces: Vec<(Cell, i64)> = Vec::new();
    for chosen in choices {
        let Some((form, height)) = plane_through(&chosen.iter().map(|&step| &steps[step]).collect::<Vec<_>>()) else {
            continue;
        };
        let points_up = form.iter().find(|factor| **factor != 0).is_some_and(|first| *first > 0);
        if points_up && steps.iter().all(|step| dot(&form, step) <= height) {
            faces.push((form, height));
        }
    }
    faces.sort();
    faces.dedup();
    let unit = faces.iter().try_fold(1, |unit, (_, height)| Some(height.lcm(&unit)).filter(|it| *it <= MAX_FACTOR))?;
    let scaled = |(form, height): &(Cell, i64)| form.iter().map(|factor| factor * (unit / height)).collect();
    let forms: Vec<Cell> = faces.iter().map(scaled).collect();
    let is_usable = !forms.is_empty() && forms.iter().flatten().all(|factor| factor.abs() <= MAX_FACTOR);
    is_usable.then(|| Exponent::new("the moves' own distance", Combine::GreatestSize, forms))
}

/// The form, in lowest terms, that has one positive value at all these points, if there is just one; and that value.
fn plane_through(points: &[&Cell]) -> Option<(Cell, i64)> {
    let size = points.len();
    let mut rows: Vec<Vec<Exact>> =
        points.iter().map(|point| point.iter().chain(&[1]).map(|&entry| entry.into()).collect()).collect();
    for column in 0..size {
        let usable = (column..size).find(|&row| !rows[row][column].is_zero())?;
        rows.swap(column, usable);
        let pivot: Vec<Exact> =
            rows[column].iter().map(|it| it.div(&rows[column][column]).ok()).collect::<Option<_>>()?;
        for row in &mut rows {
            let factor = row[column].clone();
            for (entry, by) in row.iter_mut().zip(&pivot) {
                *entry = entry.sub(&by.mul(&factor).ok()?).ok()?;
            }
        }
        rows[column] = pivot;
    }
    let scaled =
        |height: i64| rows.iter().map(|row| row[size].mul(&height.into()).ok()?.to_i64()).collect::<Option<_>>();
    (1..=MAX_FACTOR / 16).find_map(|height| Some((scaled(height)?, height)))
}

/// Forms and moduli whose remainder is the same for all the cells of any one move, as colour is for a bishop.
pub fn closed_classes(board: &Board) -> Vec<(Cell, i64)> {
    let Some(steps) = steps(board).filter(|steps| !steps.is_empty() && board.dimension <= MAX_SEARCHED_DIMENSION)
    else {
        return Vec::new();
    };
    let mut classes: Vec<(Cell, i64)> = Vec::new();
    for modulus in 2..=MAX_CLASS_MODULUS {
        let forms = vectors(board.dimension, 0, modulus - 1);
        for form in forms.iter().filter(|form| steps.iter().all(|step| dot(form, step) % modulus == 0)) {
            let is_new = |cell: &Cell| {
                dot(form, cell) % modulus != 0 && classes.iter().all(|(known, by)| dot(known, cell) % by == 0)
            };
            if vectors(board.dimension, 0, MAX_CLASS_MODULUS).iter().any(is_new) {
                classes.push((form.clone(), modulus));
            }
        }
    }
    classes
}
