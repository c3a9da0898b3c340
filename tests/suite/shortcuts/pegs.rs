//! Peg boards: traced regions and weights against running them at each cell of a window, and verdicts against play.

use super::case::{Case, Check, Meets};
use super::templates::Ty;
use super::writer::{Role, Writer};

/// Weights that are sums of powers, or nearly. `D` is the distance from the goal.
#[rustfmt::skip]
const WEIGHTS: &[&str] = &[
    "$x", "$i", "Q ** `D`", "Q ** `D`", "Q ** (`D` + $i % 2)", "Q ** max(-9, min(9, $i))", "($i % 3) * Q ** `D`",
    "if $b { Q ** `D` } else { $x }", "Q ** `D` + $k * (1/3) ** `D`", "Q ** `D` * (-1/1) ** $i", "1 / (1 / Q) ** `D`",
    "if true { var w = 1 / Q; w **= -`D`; w } else { 0 }", "Q ** `2 - x`", "if true { var w = 1; w /= Q ** -`D`; w *= 1 + $k; w } else { 0 }",
];

/// Weights whose total from beyond 40 cells is too small to see.
const CONVERGENT_WEIGHTS: &[&str] = &[
    "Q ** `D`",
    "($i % 5) * Q ** `D`",
    "Q ** (`D` + $i % 3)",
    "if $b { Q ** `D` } else { -(1/3) ** `D` }",
    "if true { var w = Q; w **= `D`; w } else { 0 }",
];

/// The text that differs between a line and a plane.
struct Shape {
    coordinates: &'static [(&'static str, Ty)],
    /// The coordinates as arguments.
    names: &'static str,
    /// The same, of the variable `cell`.
    of_cell: &'static str,
    origin: &'static str,
    steps: &'static str,
    goal: &'static str,
    distance: &'static str,
    /// The cell whose coordinates are the texts `parts`.
    parsed: &'static str,
}

const LINE: Shape = Shape {
    coordinates: &[("x", Ty::Int)],
    names: "x",
    of_cell: "cell",
    origin: "0",
    steps: "[`1`, `-1`]",
    goal: "2",
    distance: "abs(x - 2)",
    parsed: "int(parts[0])",
};

const PLANE: Shape = Shape {
    coordinates: &[("x", Ty::Int), ("y", Ty::Int)],
    names: "x, y",
    of_cell: "cell[0], cell[1]",
    origin: "(0, 0)",
    steps: "[(`0`, `1`), (1, 0), (0, -1)]",
    goal: "(0, 2)",
    distance: "abs(x) + abs(y - 2)",
    parsed: "(int(parts[0]), int(parts[1]))",
};

const PLACEMENTS: &str = r#"
fn weight_at(cell) = exact(subject.weighs(OF_CELL))
fn is_on_board(cell) = subject.is_cell(OF_CELL)
fn is_full(cell) = subject.is_start(OF_CELL)
fn placed(name, cell) = [[cell + step for step in side] for side in subject.rewrites()[name]]
fn fits(sides) = all(is_on_board(cell) for side in sides for cell in side)
fn breaks(sides) {
  let change = sum(weight_at(cell) for cell in set(sides[1])) - sum(weight_at(cell) for cell in set(sides[0]))
  if modulus > 0 { return change % modulus != 0 }
  [Constant: change != 0, NeverRises: change > 0, NeverFalls: change < 0, Falls: change >= 0][claim]
}
fn is_total(number) = number == total or modulus > 0 and (number - total) % modulus == 0
fn named(text) {
  let (name, place) = (split(text, " at ")[0], split(text, " at ")[1])
  let parts = split(join([c for c in place if c not in "() "]), ",")
  placed(name, PARSED)
}
let board = [cell for cell in WINDOW if is_on_board(cell)]
let start = [cell for cell in board if is_full(cell)]
let total = sum(weight_at(cell) for cell in start)
let _ = [weight_at(cell) for cell in board]
let cleared = {cell for cell in board if subject.is_cleared(OF_CELL)}
let least = weight_at(GOAL) + sum(min(0, weight_at(cell)) for cell in board if cell != GOAL and cell not in cleared)
let placements = [sides for sides in [placed(name, cell) for (name, _) in subject.rewrites() for cell in WINDOW] if fits(sides)]
let is_broken = count(breaks(sides) for sides in placements) > 0
"#;

/// What the verdict on a potential implies, on any board.
const VERDICT: &str = "
assert found.verdict != Invalid or (fits(named(found.counterexample[0])) and breaks(named(found.counterexample[0])))
assert found.verdict in [Invalid, Unknown] or not is_broken
assert found.verdict != Impossible or claim != NeverRises or found.start <= least
";

/// The board `subject` with the potential `weighed`, and the plain way over the cells of `window`.
fn board(
    writer: &mut Writer,
    shape: &Shape,
    [cells, start, window]: [&str; 3],
    weights: &[&str],
    is_listed: bool,
) -> (String, String) {
    let Shape { names, origin, goal, .. } = shape;
    writer.open_model(Some("subject($k)"));
    writer.member("size", Ty::Int, Role::Constant);
    let base = writer.one_of(&["(1/2)", "((√5 - 1) / 2)", "((√5 - 1) / 2)", "(3/5)"]);
    let weight = writer.one_of(weights).replace('Q', base).replace('D', shape.distance);
    let modulus = if weight == "$i" { writer.one_of(&[0, 2, 3]) } else { 0 };
    let claim =
        writer.one_of(&["NeverRises", "NeverRises", "NeverRises", "NeverRises", "NeverFalls", "Falls", "Constant"]);
    let claim = if modulus > 0 { "Constant" } else { claim };
    let terms = format!("claim: {claim}") + &if modulus > 0 { format!("; modulus: {modulus}") } else { String::new() };
    let cleared = writer.seeing(shape.coordinates, Role::Varying, |writer| {
        writer.perhaps(25, |writer| writer.write("-2 <= x <= 1 and `x` != 0 and $b"))
    });
    let (clear, cleared) = if cleared.is_empty() {
        (cleared, "false".to_owned())
    } else {
        (format!("clear({names}): {cleared}"), cleared)
    };
    let (cells, start, weight) = writer.seeing(shape.coordinates, Role::Varying, |writer| {
        let [cells, start, weight] = [cells, start, &weight].map(|template| writer.write(template));
        (cells, writer.disguised(Ty::Bool, &start), weight)
    });
    let steps = writer.write(shape.steps);
    let (from, to) =
        writer.one_of(&[("O, d", "`2` * d"), ("O, d", "`2` * d"), ("O", "d, `2` * d"), ("O, d", "d, `3` * d")]);
    let [from, to] = [from, to].map(|side| writer.write(&format!("[{}]", side.replace('O', origin))));
    let guard = writer.any_of(&["true", "true", "$b"]);
    let members = writer.close_model();
    let region = match cells.as_str() {
        "true" => String::new(),
        _ if is_listed => format!("cells: [cell for cell in {window} if is_cell({})]", shape.of_cell),
        _ => format!("cells({names}): {cells}"),
    };
    let rules = writer.program(&format!(
        "pegs subject(size = 2) {{
           {region}
           start({names}): {start}
           move jump(d in {steps}) when {guard} => rewrite({from}, {to})
           fill: [{goal}]
           {clear}
           fn is_cleared({names}) = {cleared}
           {members}
           fn is_cell({names}) = {cells}
           fn is_start({names}) = {start}
           fn weighs({names}) = {weight}
           fn rewrites() = [f\"jump({{d}})\": [{from}, {to}] for d in {steps} if {guard}]
         }}
         potential weighed on subject {{ weight({names}): {weight}; {terms} }}
         let (claim, modulus) = ({claim}, {modulus})"
    ));
    let marks = [("OF_CELL", shape.of_cell), ("PARSED", shape.parsed), ("GOAL", goal), ("WINDOW", window)];
    (rules, marks.iter().fold(PLACEMENTS.to_owned(), |text, (mark, meaning)| text.replace(mark, meaning)))
}

pub fn infinite(writer: &mut Writer) -> Case {
    let is_whole_start = "assert found.verdict == Unknown or is_total(found.start)";
    let (shape, regions, weights, start) = match writer.one_of(&[0, 1, 2]) {
        0 => (&LINE, ["x > -5 or $b", "`abs(x)` <= 6 and $b", "-9..9"], WEIGHTS, is_whole_start),
        1 => {
            let window = "[(x, y) for x in -3..3 for y in -3..3]";
            (&PLANE, ["y > -2 or $b", "abs(x) <= 3 and `-3` <= y < 1 and $b", window], WEIGHTS, is_whole_start)
        }
        _ => {
            let is_nearly = "assert found.verdict == Unknown or close(found.start, total, 1e-6)";
            (&LINE, ["x > -5 or $b", "`x` <= -$k and $b", "-40..9"], CONVERGENT_WEIGHTS, is_nearly)
        }
    };
    let cells = if writer.chance(25) { regions[0] } else { "true" };
    let meets = Meets::further(writer.is_reckless);
    let (rules, plain) = board(writer, shape, [cells, regions[1], regions[2]], weights, false);
    let checks = vec![Check::new("prove(weighed, limit: 20_000)", meets, format!("{VERDICT}{start}"))];
    Case { rules, plain, checks }
}

const PLAY: &str = "
fn played(pegs, sides) = (pegs - set(sides[0])) | set(sides[1])
fn is_legal(pegs, sides) = set(sides[0]) - pegs == {} and (set(sides[1]) - set(sides[0])) & pegs == {}
fn can_be_solved() {
  var seen = {set(start),}
  var layer = seen
  while len(layer) > 0 {
    layer = {played(pegs, sides) for pegs in layer for sides in placements if is_legal(pegs, sides)} - seen
    seen |= layer
  }
  any(GOAL in pegs and pegs & cleared == {} for pegs in seen)
}
fn solves(line) {
  var pegs = set(start)
  for name in line {
    assert fits(named(name)) and is_legal(pegs, named(name))
    pegs = played(pegs, named(name))
  }
  GOAL in pegs and pegs & cleared == {}
}
let is_solvable = can_be_solved()
";

pub fn finite(writer: &mut Writer) -> Case {
    let (shape, regions) = match writer.chance(50) {
        true => (&LINE, ["`-4` <= x <= 3 and (x >= -1 or $b)", "x < 2 and (x % 2 == 0 or $b)", "-4..3"]),
        false => {
            let window = "[(x, y) for x in 0..2 for y in 0..2]";
            (&PLANE, ["0 <= `x` <= 2 and 0 <= y <= 2 and (x < 2 or $b)", "y < 2 and (x == y or $b)", window])
        }
    };
    let meets = Meets::further(writer.is_reckless);
    let is_listed = writer.chance(50);
    let (rules, plain) = board(writer, shape, regions, WEIGHTS, is_listed);
    let exactly = "assert found.verdict == Unknown or is_total(found.start)
        assert found.verdict != Inconclusive or claim != NeverRises or total >= least
        assert found.verdict != Impossible or not is_solvable";
    let checks = vec![
        Check::new("prove(weighed)", meets, format!("{VERDICT}{exactly}")),
        Check::new("prove(subject)", meets, "assert found.verdict != Impossible or not is_solvable"),
        Check::new(
            "solve(subject)",
            // A condition that cannot be traced leaves the board undecided.
            if is_listed { meets } else { Meets::Others },
            "assert found.solvable == is_solvable and (not is_solvable or solves(found.line))",
        ),
    ];
    Case { rules, plain: plain + &PLAY.replace("GOAL", shape.goal), checks }
}
