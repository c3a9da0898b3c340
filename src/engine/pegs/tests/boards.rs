//! Random small boards, on which every play can be tried.

use std::collections::{BTreeSet, HashSet, VecDeque};

use super::*;
use crate::engine::Claim;

const CLAIMS: [Claim; 5] = [Claim::Constant, Claim::NeverRises, Claim::NeverFalls, Claim::Falls, Claim::Rises];

type State = BTreeSet<Cell>;

fn random_rewrites(random: &mut Random, dimension: usize) -> Vec<Rewrite> {
    let mut rewrites = Vec::new();
    for _ in 0..random.random_range(1..=3) {
        let sizes = [(2, 1), (2, 1), (2, 1), (1, 1), (1, 2), (3, 1), (2, 2), (0, 2), (1, 0)];
        let (from, to) = sizes[random.random_range(0..sizes.len())];
        let reach = if dimension == 1 { 2 } else { 1 };
        let [from, to] =
            [from, to].map(|size| (0..size).map(|_| random_cell(random, dimension, reach)).collect::<Vec<_>>());
        for sign in [1, -1].into_iter().take(random.random_range(1..=2)) {
            let turned = |cells: &[Cell]| cells.iter().map(|cell| cell.iter().map(|it| it * sign).collect()).collect();
            rewrites.push(Rewrite::new("move".to_owned(), &turned(&from), &turned(&to)));
        }
    }
    rewrites
}

/// At most nine cells. Half of these boards are left unlisted, so that they are cut into tiles like infinite ones.
fn finite_board(random: &mut Random) -> (Board, Vec<Cell>) {
    let dimension = random.random_range(1..=2);
    let mut cells = window(dimension, if dimension == 1 { 4 } else { 1 });
    let mut region = |share: f64| cells.iter().filter(|_| random.random_bool(share)).cloned().collect::<CellSet>();
    let (all, start, fill, clear) = (region(0.95), region(0.5), region(0.15), region(0.3));
    cells.retain(|cell| all.has(cell));
    let clear: CellSet = clear.iter().filter(|cell| !fill.has(cell) || random.random_bool(0.05)).cloned().collect();
    let [start, fill, clear] = [start, fill, clear].map(Formula::listed);
    let listed = random.random_bool(0.5).then(|| all.clone().into());
    let rewrites = random_rewrites(random, dimension);
    (Board { dimension, cells: Formula::listed(all), listed, start, fill, clear, rewrites }, cells)
}

fn random_potential(random: &mut Random, dimension: usize) -> Potential {
    let base = [fraction(1, 2), golden(), fraction(9, 10), fraction(3, 2)][random.random_range(0..4)].clone();
    let part = |random: &mut Random| {
        let exponent = match random.random_range(0..4) {
            0 => random_term(random, dimension, 1),
            1 => Formula::constant(0),
            _ => Formula::linear((0..dimension).map(|axis| (1, Formula::coordinate(axis).abs())), 0),
        };
        Shape::Constant([1, 1, 1, 2, 0, -1][random.random_range(0..6)].into()).times(Shape::Power(0, exponent))
    };
    let shape = match random.random_range(0..4) {
        0 => Shape::choose(random_condition(random, dimension, 1), part(random), part(random)),
        1 => {
            let modulus = random.random_range(2..=4);
            let shape = Shape::Whole(random_term(random, dimension, 1).remainder(modulus));
            return Potential {
                weight: Weight { bases: vec![], shape },
                claim: Claim::Constant,
                modulus: Some(modulus),
            };
        }
        _ => part(random),
    };
    Potential { weight: Weight { bases: vec![base], shape }, claim: Claim::NeverRises, modulus: None }
}

/// Every placement whose cells are all among these.
fn moves_within(board: &Board, cells: &[Cell]) -> Vec<Rewrite> {
    let inside: HashSet<&Cell> = cells.iter().collect();
    let reach = cells.iter().flatten().map(|coordinate| coordinate.abs()).max().unwrap_or(0) + 2;
    let places = window(board.dimension, reach).into_iter();
    let all = places.flat_map(|at| (0..board.rewrites.len()).map(move |rewrite| Placement { rewrite, at: at.clone() }));
    all.map(|it| board.placed(&it).unwrap()).filter(|placed| placed.cells().all(|cell| inside.contains(cell))).collect()
}

fn among(cells: &[Cell], region: &Formula) -> State {
    cells.iter().filter(|cell| region.holds_at(cell).unwrap()).cloned().collect()
}

/// Whether some play within these cells, from this state, gives them what the goal asks.
fn can_solve(board: &Board, cells: &[Cell], moves: &[Rewrite], start: State) -> bool {
    let (fill, clear) = (among(cells, &board.fill), among(cells, &board.clear));
    let (mut seen, mut waiting) = (HashSet::from([start.clone()]), VecDeque::from([start]));
    while let Some(state) = waiting.pop_front() {
        if fill.is_subset(&state) && clear.is_disjoint(&state) {
            return true;
        }
        for placed in
            moves.iter().filter(|placed| placed.cells().all(|it| state.contains(it) != placed.given.contains(it)))
        {
            let next: State =
                state.iter().filter(|it| !placed.taken.contains(it)).chain(&placed.given).cloned().collect();
            if seen.insert(next.clone()) {
                waiting.push_back(next);
            }
        }
    }
    false
}

fn is_solvable(board: &Board, cells: &[Cell]) -> bool {
    can_solve(board, cells, &moves_within(board, cells), among(cells, &board.start))
}

fn keeps_claim(potential: &Potential, placed: &Rewrite) -> bool {
    let sum =
        |cells: &[Cell]| cells.iter().fold(Exact::ZERO, |sum, it| sum.add(&potential.weight.at(it).unwrap()).unwrap());
    let change = sum(&placed.given).sub(&sum(&placed.taken)).unwrap();
    match potential.modulus {
        Some(modulus) => change.to_i64().unwrap() % modulus == 0,
        None => potential.claim.allows(change.signum().cmp(&0)),
    }
}

/// Audits each claim that the potential could make, and says how many were proofs.
fn audit_claims(board: &Board, potential: &Potential, cells: &[Cell], played: &[Cell], seed: u64) -> usize {
    let claims = CLAIMS.iter().filter(|claim| potential.modulus.is_none() || **claim == Claim::Constant);
    claims.filter(|&&claim| audit(board, &Potential { claim, ..potential.clone() }, cells, played, seed)).count()
}

/// Compares a verdict with the moves and plays within some of the board's cells, and says whether it was Impossible.
fn audit(board: &Board, potential: &Potential, cells: &[Cell], played: &[Cell], seed: u64) -> bool {
    let Ok(checked) = check(board, potential.clone(), &mut Cases::new(&LIMITS, 20_000)) else { return false };
    if let Conclusion::Broken(placement, _) = &checked.conclusion {
        let placed = board.placed(placement).unwrap();
        assert!(placed.cells().all(|cell| board.cells.holds_at(cell).unwrap()), "seed {seed}: off the board");
        assert!(!keeps_claim(potential, &placed), "seed {seed}: a false counterexample");
        return false;
    }
    assert!(
        moves_within(board, cells).iter().all(|placed| keeps_claim(potential, placed)),
        "seed {seed}: a false claim"
    );
    assert!(!(checked.is_impossible() && is_solvable(board, played)), "seed {seed}: a false Impossible");
    checked.is_impossible()
}

#[test]
fn a_given_potential_is_judged_soundly_on_a_finite_board() {
    let mut proofs = 0;
    for seed in 0..2_500 {
        let random = &mut Random::seed_from_u64(seed);
        let (board, cells) = finite_board(random);
        proofs += audit_claims(&board, &random_potential(random, board.dimension), &cells, &cells, seed);
    }
    assert!(proofs > 50, "only {proofs} proofs were audited");
}

#[test]
fn finding_and_solving_agree_with_trying_every_play() {
    let (mut proofs, mut plays, mut exhausted) = (0, 0, 0);
    for seed in 0..1_000 {
        let (board, cells) = finite_board(&mut Random::seed_from_u64(seed));
        let Some(solved) = solve(&board, 20_000, &mut cases()).unwrap() else {
            assert!(board.listed.is_none(), "seed {seed}: undecided");
            continue;
        };
        match solved {
            Solved::Play(_) => plays += 1,
            Solved::Impossible(_) => proofs += 1,
            Solved::Exhausted(_) => exhausted += 1,
        }
        assert!(matches!(solved, Solved::Play(_)) == is_solvable(&board, &cells), "seed {seed}: {solved:?}");
    }
    assert!(proofs > 100 && plays > 100 && exhausted > 10, "{proofs} proofs, {plays} plays, {exhausted} exhausted");
}

/// Any weights that put the start beyond the goal are a pagoda function, or the negative of one.
#[test]
fn the_exact_linear_program_misses_no_pagoda_function() {
    let mut proofs = 0;
    for seed in 0..1_000 {
        let (board, cells) = finite_board(&mut Random::seed_from_u64(seed));
        if board.listed.is_none() {
            continue;
        }
        let is_found = find::find_exact_pagoda(&board, &cases()).unwrap().is_some();
        assert!(!(is_found && is_solvable(&board, &cells)), "seed {seed}: a false Impossible");
        if let Ok(Finding::Proof(other)) = find::find_quickly(&board, &mut cases())
            && matches!(other.checked.conclusion, Conclusion::Beyond(_))
        {
            assert!(is_found, "seed {seed}: missed what {:?} found", other.method);
            proofs += 1;
        }
    }
    assert!(proofs > 20, "only {proofs} proofs were compared");
}

/// A board that is usually infinite, whose goal lies among the cells that are given with it.
fn infinite_board(random: &mut Random) -> (Board, Vec<Cell>) {
    let dimension = random.random_range(1..=2);
    let cells = if random.random_bool(0.7) { Formula::truth(true) } else { random_condition(random, dimension, 1) };
    let near: Vec<Cell> = among(&window(dimension, if dimension == 1 { 4 } else { 1 }), &cells).into_iter().collect();
    let mut region = |share: f64| near.iter().filter(|_| random.random_bool(share)).cloned().collect::<CellSet>();
    let (fill, clear) = (region(0.2), region(0.15));
    let clear = Formula::listed(clear.iter().filter(|cell| !fill.has(cell)).cloned().collect::<CellSet>());
    let (start, rewrites) = (random_condition(random, dimension, 1), random_rewrites(random, dimension));
    (Board { dimension, cells, listed: None, start, fill: Formula::listed(fill), clear, rewrites }, near)
}

#[test]
fn a_given_potential_is_judged_soundly_on_an_infinite_board() {
    let mut proofs = 0;
    for seed in 0..2_000 {
        let random = &mut Random::seed_from_u64(seed);
        let (board, near) = infinite_board(random);
        let cells: Vec<Cell> = among(&window(board.dimension, 5), &board.cells).into_iter().collect();
        proofs += audit_claims(&board, &random_potential(random, board.dimension), &cells, &near, seed);
    }
    assert!(proofs > 10, "only {proofs} proofs were audited");
}

#[test]
fn no_play_on_an_infinite_board_is_ruled_out_or_has_a_smaller_army() {
    let (mut refusals, mut armies) = (0, 0);
    for seed in 0..300 {
        let (board, near) = infinite_board(&mut Random::seed_from_u64(seed));
        let Some(solved) = solve(&board, 5_000, &mut cases()).unwrap() else { continue };
        match solved {
            Solved::Impossible(_) | Solved::Exhausted(_) => {
                assert!(!is_solvable(&board, &near), "seed {seed}: a false Impossible");
                refusals += 1;
            }
            Solved::Play(Play { army: Some(army), .. }) => {
                assert!(army.at_least <= army.pegs.len(), "seed {seed}");
                // A play with a smaller army keeps off all the other starting pegs, and changes none of them.
                let pegs: Vec<Cell> = among(&near, &board.start).into_iter().collect();
                let is_needed = |cell: &Cell| board.fill.holds_at(cell).unwrap() || board.clear.holds_at(cell).unwrap();
                for chosen in (0u32..1 << pegs.len()).filter(|it| it.count_ones() as usize + 1 == army.at_least) {
                    let is_spare =
                        |cell: &Cell| pegs.iter().position(|it| it == cell).is_some_and(|it| chosen >> it & 1 == 0);
                    let (spare, cells): (Vec<Cell>, Vec<Cell>) = near.iter().cloned().partition(is_spare);
                    assert!(spare.iter().any(is_needed) || !is_solvable(&board, &cells), "seed {seed}: a smaller army");
                }
                armies += usize::from(army.at_least > 1);
            }
            _ => {}
        }
    }
    assert!(refusals > 30 && armies > 20, "{refusals} refusals, {armies} armies");
}

fn solitaire(is_hole: impl Fn(i64, i64) -> bool, vacant: [i64; 2], finish: &[[i64; 2]]) -> Board {
    let holes: CellSet = window(2, 4).into_iter().filter(|cell| is_hole(cell[0], cell[1])).collect();
    let listed = |cells: &[[i64; 2]]| Formula::listed(cells.iter().map(|cell| cell[..].into()).collect::<CellSet>());
    Board {
        cells: Formula::listed(holes.clone()),
        listed: Some(holes.into()),
        start: listed(&[vacant]).equals_zero(),
        fill: listed(finish),
        clear: listed(finish).equals_zero(),
        ..armies::army(&[[1, 0], [0, 1]], 0)
    }
}

#[test]
fn solitaire_has_its_known_finishes() {
    let english = |x: i64, y: i64| x.abs().max(y.abs()) <= 3 && x.abs().min(y.abs()) <= 1;
    let french = |x: i64, y: i64| x.abs().max(y.abs()) <= 3 && x.abs() + y.abs() <= 4;
    let length = |board: Board| match solve(&board, 5_000_000, &mut cases()).unwrap().unwrap() {
        Solved::Play(play) => play.moves.len(),
        other => panic!("{other:?}"),
    };
    assert_eq!(length(solitaire(english, [0, 0], &[[0, 0]])), 31);
    assert_eq!(length(solitaire(english, [0, 0], &[[3, 0]])), 31);
    assert_eq!(length(solitaire(english, [1, 3], &[[1, 3]])), 31);
    assert_eq!(length(solitaire(french, [-1, 3], &[[1, 3]])), 35);

    let method = |board: Board| match find(&board, &mut cases()).unwrap() {
        Finding::Proof(found) => found.method,
        other => panic!("{other:?}"),
    };
    assert!(matches!(method(solitaire(french, [0, 0], &[[0, 0]])), Method::Parity));
    let spread = [[-3, 0], [3, 0], [-1, 2], [1, 2], [-1, -2], [1, -2]];
    assert!(matches!(method(solitaire(english, [0, 0], &spread)), Method::Pagoda));
}

#[test]
fn plays_are_found_on_boards_too_large_to_search_whole() {
    let diamond = |x: i64, y: i64| x.abs() + y.abs() <= 4;
    let long_cross = |x: i64, y: i64| x.abs().min(y.abs()) <= 1;
    let boards = [
        (solitaire(diamond, [-1, 3], &[[1, 3]]), 41),
        (solitaire(diamond, [2, 0], &[[1, 3]]), 41),
        (solitaire(diamond, [2, 0], &[[-2, 0]]), 41),
        (solitaire(diamond, [-1, 3], &[[-2, 0]]), 41),
        (solitaire(long_cross, [0, 0], &[[0, 0]]), 45),
        (solitaire(long_cross, [4, 1], &[[4, 1]]), 45),
        (solitaire(|_, _| true, [4, 4], &[[4, 4]]), 81),
        // The last peg may end on either of two cells.
        (Board { fill: Formula::truth(false), ..solitaire(diamond, [-1, 3], &[[1, 3], [0, 4]]) }, 41),
    ];
    for (number, (board, holes)) in boards.into_iter().enumerate() {
        match solve(&board, 2_048_000, &mut cases()).unwrap() {
            Some(Solved::Play(play)) => assert_eq!(play.moves.len(), holes - 2, "board {number}"),
            other => panic!("board {number}: {other:?}"),
        }
    }
}

#[test]
fn a_beam_that_finds_nothing_proves_nothing() {
    let board = solitaire(|x, y| x.abs() + y.abs() <= 4, [2, 0], &[[1, 3]]);
    assert!(solve(&board, 500, &mut cases()).unwrap().is_none());
}
