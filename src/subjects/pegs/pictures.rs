//! Pictures of peg boards, their weights, and solutions move by move.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::base::{Diagnostic, Fallible};
use crate::command::{Context, DrawOptions, headline};
use crate::engine::pegs::{Board, Cases, Cell, Conclusion, Formula, Play, Solved};
use crate::language::value::{Answer, ModelKind, ModelValue};
use crate::picture::story::{MAX_PANELS, Panel, View, story};
use crate::picture::{Figure, Picture, board as drawn};
use crate::subjects::pegs::results::Notation;
use crate::subjects::pegs::rules::{PegProof, PegSolution, default_cases};

const MAX_CELLS: usize = 1024;
/// The most cells in all the panels of a solution together.
const MAX_STORY_CELLS: usize = 60_000;
/// How far from the goal the start of an endless board is looked for.
const SEARCHED_DISTANCE: i64 = 16;
/// How much of an endless board is shown around what matters, along each axis.
const MARGINS: [i64; 3] = [4, 2, 0];

/// A peg board, or a potential on one.
pub fn model(context: &mut Context, model: &Arc<ModelValue>, options: &DrawOptions) -> Fallible<Picture> {
    if model.ty.kind == ModelKind::PegPotential {
        let checked = PegProof::new(context.peg_reader(model), None)?;
        return proof(context, &checked, options);
    }
    let mut reader = context.peg_reader(model);
    match reader.board() {
        Ok(board) => Ok(start(context, &board, model.title(), &[], |_| String::new())),
        Err(failure) => Err(Diagnostic::runtime("this board cannot be drawn").note(reader.reason(failure)?)),
    }
}

pub fn proof(context: &mut Context, proof: &PegProof, options: &DrawOptions) -> Fallible<Picture> {
    let report = proof.report();
    let Some(board) = &proof.board else {
        return Err(Diagnostic::runtime("this board cannot be drawn").note(report));
    };
    let title = if options.blank { proof.title.clone() } else { headline(&report).to_owned() };
    let Some((potential, checked)) = proof.potential() else {
        return Ok(start(context, board, title, &[], |_| String::new()));
    };
    let offender = match &checked.conclusion {
        Conclusion::Broken(placement, ..) if !options.blank => board.placed(placement).ok(),
        _ => None,
    };
    let marked: Vec<Cell> = offender.iter().flat_map(|made| made.cells().cloned()).collect();
    let mut notation = Notation::new(&potential.weight.bases);
    let weight = |cell: &Cell| {
        potential
            .weight
            .monomials_at(cell)
            .map_or("?".to_owned(), |monomials| notation.sum(&monomials).replace(' ', ""))
    };
    let mut picture = start(context, board, title, &marked, weight);
    let legend: String = notation.legend().iter().map(|letter| format!("; {letter}")).collect();
    let modulus = potential.modulus.map_or(String::new(), |modulus| format!(" mod {modulus}"));
    picture.notes.insert(0, format!("Each cell has a weight{modulus}{legend}."));
    picture.notes.extend(offender.map(|made| format!("Shaded: {}, which breaks the claim.", made.name)));
    Ok(picture)
}

/// The starting position, around the `marked` cells if there are any and otherwise around the goal.
fn start(
    context: &Context,
    board: &Board,
    title: String,
    marked: &[Cell],
    mut weight: impl FnMut(&Cell) -> String,
) -> Picture {
    let (cells, is_whole) = match marked {
        [] => visible_cells(board, &landmarks(context, board), MARGINS),
        _ => visible_cells(board, marked, MARGINS),
    };
    let cell = |at: &Cell| drawn::Cell { weight: weight(at), shaded: marked.contains(at), ..drawn_cell(board, at) };
    let cells: Vec<_> = cells.iter().map(cell).collect();
    let notes = key(&cells, is_whole);
    Picture { title, figure: Figure::Board(drawn::Board { cells, ruled: true }), notes }
}

fn holds(region: &Formula, cell: &Cell) -> bool {
    region.holds_at(cell).unwrap_or(false)
}

fn drawn_cell(board: &Board, at: &Cell) -> drawn::Cell {
    let goal = holds(&board.fill, at).then_some(true).or(holds(&board.clear, at).then_some(false));
    drawn::Cell { at: at.to_vec(), peg: holds(&board.start, at), goal, ..drawn::Cell::default() }
}

fn key(cells: &[drawn::Cell], is_whole: bool) -> Vec<String> {
    let has_goal = |full: bool| cells.iter().any(|cell| cell.goal == Some(full));
    let parts = [
        (true, "● a peg"),
        (has_goal(true), "thick frame: must be filled"),
        (has_goal(false), "dotted frame: must be emptied"),
        (!is_whole, "the board goes on"),
    ];
    vec![parts.into_iter().filter(|(applies, _)| *applies).map(|(_, part)| part).collect::<Vec<_>>().join(" · ")]
}

/// A cell of the goal, and the nearest starting peg along an axis from it.
fn landmarks(context: &Context, board: &Board) -> Vec<Cell> {
    let focus =
        board.focus(&mut Cases::new(context.limits, default_cases(Some(board)))).unwrap_or_else(|_| board.origin());
    let steps = (0..=SEARCHED_DISTANCE).flat_map(|distance| [-distance, distance]);
    let mut around = steps.flat_map(|step| (0..board.dimension).map(move |axis| (axis, step))).map(|(axis, step)| {
        let mut cell = focus.clone();
        cell[axis] = cell[axis].saturating_add(step);
        cell
    });
    let nearest = around.find(|cell| holds(&board.cells, cell) && holds(&board.start, cell));
    [focus].into_iter().chain(nearest).collect()
}

/// All of a small board, or else a box around `wanted`, which is not empty; and whether that is the whole board.
fn visible_cells(board: &Board, wanted: &[Cell], margins: [i64; 3]) -> (Vec<Cell>, bool) {
    if let Some(cells) = board.listed.as_ref().filter(|cells| cells.len() <= MAX_CELLS) {
        return (cells.to_vec(), true);
    }
    let longest = (MAX_CELLS as f64).powf(1.0 / board.dimension.max(2) as f64).round() as i64;
    let range = |axis: usize| -> RangeInclusive<i64> {
        let (margin, centre) = (margins[axis.min(2)], wanted[0][axis]);
        let (low, high) =
            wanted.iter().fold((centre, centre), |(low, high), cell| (cell[axis].min(low), cell[axis].max(high)));
        let (low, high) = (low.saturating_sub(margin), high.saturating_add(margin));
        let low = low.max(centre.saturating_sub(longest / 2).min(high.saturating_sub(longest - 1)));
        low..=high.min(low.saturating_add(longest - 1))
    };
    let extended = |cells: Vec<Cell>, axis: usize| {
        let range = range(axis);
        let longer = |cell: Cell| range.clone().map(move |last| cell.iter().copied().chain([last]).collect());
        cells.into_iter().flat_map(longer).take(MAX_CELLS).collect()
    };
    let cells: Vec<Cell> = (0..board.dimension).fold(vec![Cell::new()], extended);
    (cells.into_iter().filter(|cell| holds(&board.cells, cell)).collect(), false)
}

pub fn peg_solution(context: &mut Context, solution: &PegSolution) -> Fallible<Picture> {
    let PegSolution { model, board, solved } = solution;
    let title = format!("{}: {}", model.title(), headline(&solution.report()));
    let Solved::Play(Play { moves, army }) = solved else {
        return Ok(start(context, board, title, &[], |_| String::new()));
    };
    let touched = moves.iter().rev().flat_map(|made| made.cells().cloned());
    let wanted: Vec<Cell> = touched.chain(landmarks(context, board)).collect();
    let (cells, is_whole) = visible_cells(board, &wanted, [0; 3]);
    let mut now: Vec<drawn::Cell> = cells.iter().map(|at| drawn_cell(board, at)).collect();
    let mut notes = key(&now, is_whole);
    if let Some(army) = army {
        now.iter_mut().for_each(|cell| cell.peg = army.pegs.has(&cell.at));
        notes.push("Only the pegs that take part are drawn.".to_owned());
    }
    let panel = |caption: String, cells: &[drawn::Cell]| Panel {
        caption,
        view: View::Board(drawn::Board { cells: cells.to_vec(), ruled: false }),
    };
    let mut panels = vec![panel("The start".to_owned(), &now)];
    for (number, made) in (1..).zip(moves).take(MAX_PANELS.min(MAX_STORY_CELLS / now.len().max(1))) {
        let changed: HashSet<&[i64]> = made.taken.iter().chain(&made.given).map(|cell| &cell[..]).collect();
        for cell in &mut now {
            cell.changed = changed.contains(&cell.at[..]);
            cell.shaded = cell.changed;
            cell.peg ^= cell.changed;
        }
        panels.push(panel(format!("{number}. {}", made.name), &now));
    }
    Ok(story(title, panels, moves.len(), notes))
}
