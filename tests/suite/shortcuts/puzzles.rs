//! Puzzles and their potentials, against a breadth-first search over `moves` and `after`.

use super::case::{Case, Check, Meets};
use super::templates::{DATA, Ty};
use super::writer::{Role, Writer};

const SEARCH: &str = "
# Each state with its distance, and each move as the states on its two sides.
fn explored(start) {
  var states = [(start, 0)]
  var seen = {start.whole(),}
  var steps = []
  var place = 0
  while place < len(states) {
    let (s, distance) = states[place]
    place += 1
    for name in moves(s) {
      let next = after(s, [name])
      steps ++= [(s, next)]
      if next.whole() not in seen { seen |= {next.whole(),}; states ++= [(next, distance + 1)] }
    }
  }
  (states: states, steps: steps)
}
fn keeps(s, next) {
  let change = exact(next.measure()) - s.measure()
  if s.modulo() > 0 { return change % s.modulo() == 0 }
  [Constant: change == 0, NeverRises: change <= 0, NeverFalls: change >= 0, Falls: change < 0, Rises: change > 0][s.claimed()]
}
let graphs = [explored(subject(size)) for size in [2, 3]]
let distances = [distance for (s, distance) in graphs[0].states if s.is_goal()]
let kept = [count(not keeps(s, next) for (s, next) in graph.steps) == 0 for graph in graphs]
let _ = [(s.measure(), s.claimed(), s.modulo(), s.is_goal()) for graph in graphs for (s, _) in graph.states]
";

/// A value with a claim and a modulus, which often hold for some sizes only.
#[rustfmt::skip]
const POTENTIALS: &[(&str, &str, &str)] = &[
    ("`t`", "Rises", ""), ("-`t` / 2", "if size > 2 { Rises } else { Falls }", ""), ("`t * size`", "Constant", "`size`"),
    ("`2 * t`", "Constant", "`size`"), ("`size * $i`", "Constant", "size"), ("`t * (3 - size)`", "[Rises, Constant][size % 2]", ""),
    ("3 * t + $i % 4", "NeverFalls", ""), ("$i", "Claim[$k]", ""), ("$x - t", "NeverRises", ""), ("$i", "Constant", "1 + $k"),
];

pub fn puzzle(writer: &mut Writer) -> Case {
    let variables = [("a", Ty::Int), ("extra", writer.one_of(DATA))];
    let start = writer.literal(variables[1].1);
    writer.open_model(Some("at(subject($k), a: $i)"));
    writer.member("size", Ty::Int, Role::Constant);
    for (name, ty) in [("t", Ty::Int), variables[1], variables[0]] {
        writer.member(name, ty, Role::Varying);
    }
    let mut rules = String::new();
    for name in ["first", "second"] {
        let range = writer.any_of(&["0..1", "{$i, 1}", "0..$i % 2"]);
        writer.seeing(&[("k", Ty::Int)], Role::Varying, |writer| {
            let (guard, body) = (writer.write("t < 3 and ($b or $b)"), writer.move_body(&variables));
            rules += &format!("move {name}(k in {range}) when {guard} {{ t += 1; {body} }}\n");
        });
    }
    rules += &writer.perhaps(25, |writer| writer.write("legal: t == 0 or $b or $b"));
    let goal = writer.any_of(&["t > 0 and $b", "t > 1 and a > $i"]);
    let (value, claim, modulus) = writer.one_of(POTENTIALS);
    let value = writer.write(value);
    let members = writer.close_model();
    // A claim and a modulus may read no state.
    let (claim, modulus) =
        writer.seeing(&[("size", Ty::Int)], Role::Constant, |writer| (writer.write(claim), writer.write(modulus)));
    let (clause, modulo) = if modulus.is_empty() { ("", "0") } else { ("modulus: ", modulus.as_str()) };
    let rules = writer.program(&format!(
        "puzzle subject(size = 2) {{
           state t = 0; state a = size; state extra = {start}
           {rules}
           goal: {goal}
           {members}
           fn whole() = (t, a, extra)
           fn is_goal() = {goal}
           fn measure() = {value}
           fn claimed() = {claim}
           fn modulo() = {modulo}
         }}
         potential measured on subject {{\nvalue: {value}\nclaim: {claim}\n{clause}{modulus}\n}}"
    ));
    let is_broken_by_its_line = "let line = if kept[0] { [] } else { found.counterexample }
        assert kept[0] or not keeps(after(subject, line[0..<len(line) - 1]), after(subject, line))";
    let checks = vec![
        Check::new(
            "solve(subject)",
            Meets::Fewer,
            "assert found.solvable == (len(distances) > 0)
             assert not found.solvable or len(found.line) == min(distances) and after(subject, found.line).is_goal()",
        ),
        Check::new(
            "census(subject)",
            Meets::Fewer,
            "assert (found.states, found.goals) == (len(graphs[0].states), len(distances))",
        ),
        Check::new(
            "[s.whole() for s in reachable(subject)]",
            Meets::Fewer,
            "assert found == [s.whole() for (s, _) in graphs[0].states]",
        ),
        Check::new(
            "prove(measured)",
            Meets::Fewer,
            format!("assert found.verdict == if kept[0] {{ Holds }} else {{ Invalid }}\n{is_broken_by_its_line}"),
        ),
        Check::new(
            "prove(measured, from: [subject(3), subject(2)])",
            Meets::Fewer,
            "assert found.verdict == if all(kept) { Holds } else { Invalid }",
        ),
    ];
    Case { rules, plain: SEARCH.to_owned(), checks }
}
