use super::*;

const ORTHOGONAL: [[i64; 2]; 2] = [[1, 0], [0, 1]];
const DIAGONAL: [[i64; 2]; 2] = [[1, 1], [1, -1]];

/// Pegs on every cell whose last coordinate is at most 0, which jump along these lines and must reach a level.
pub fn army(lines: &[impl AsRef<[i64]>], level: i64) -> Board {
    let dimension = lines[0].as_ref().len();
    let along = |line: &[i64], times: i64| line.iter().map(|step| step * times).collect::<Cell>();
    let jump = |line: &[i64], sign: i64| {
        let from = [along(line, 0), along(line, sign)].into_iter().collect();
        Rewrite::new("jump".to_owned(), &from, &[along(line, 2 * sign)].into_iter().collect())
    };
    let goal = (0..dimension).map(|axis| if axis + 1 == dimension { level } else { 0 }).collect();
    Board {
        dimension,
        cells: Formula::truth(true),
        listed: None,
        start: Formula::coordinate(dimension - 1).negated().at_least_zero(),
        fill: Formula::listed([goal].into_iter().collect::<CellSet>()),
        clear: Formula::truth(false),
        rewrites: lines.iter().flat_map(|line| [1, -1].map(|sign| jump(line.as_ref(), sign))).collect(),
    }
}

fn first_barred(lines: &[impl AsRef<[i64]>]) -> i64 {
    (1..).find(|&level| find(&army(lines, level), &mut cases()).unwrap().is_impossible()).unwrap()
}

fn smallest_army(lines: &[[i64; 2]], level: i64) -> usize {
    let solved = solve(&army(lines, level), 2_000_000, &mut cases()).unwrap().unwrap();
    let Solved::Play(Play { army: Some(army), .. }) = solved else { panic!("{solved:?}") };
    assert_eq!(army.pegs.len(), army.at_least);
    army.at_least
}

#[test]
fn conways_potential_ties_at_the_fifth_row() {
    let Finding::Proof(found) = find(&army(&ORTHOGONAL, 5), &mut cases()).unwrap() else { panic!() };
    assert!(matches!(&found.method, Method::Geometric { base, .. } if *base == golden()));
    assert!(matches!(found.checked.conclusion, Conclusion::EndlessTie(_)));
    assert_eq!(found.checked.start.unwrap().value, Exact::ONE);
    assert_eq!(found.checked.kinds.len(), 3);
}

#[test]
fn each_army_is_barred_from_its_published_level() {
    assert_eq!(first_barred(&ORTHOGONAL), 5);
    assert_eq!(first_barred(&DIAGONAL), 7);
    assert_eq!(first_barred(&[[1, 0], [0, 1], [1, -1]]), 8);
    assert_eq!(first_barred(&[ORTHOGONAL, DIAGONAL].concat()), 9);
    assert_eq!(first_barred(&[[1, 0, 0], [0, 1, 0], [0, 0, 1]]), 8);
}

#[test]
fn the_smallest_armies_have_their_published_sizes() {
    let sizes = |lines: &[[i64; 2]], top| (1..=top).map(|level| smallest_army(lines, level)).collect::<Vec<_>>();
    assert_eq!(sizes(&ORTHOGONAL, 4), [2, 4, 8, 20]);
    assert_eq!(sizes(&DIAGONAL, 5), [2, 3, 5, 9, 19]);
    assert_eq!(sizes(&[[1, 0], [0, 1], [1, -1]], 5), [2, 3, 5, 9, 17]);
    assert_eq!(sizes(&[ORTHOGONAL, DIAGONAL].concat(), 5), [2, 3, 5, 8, 13]);
}
