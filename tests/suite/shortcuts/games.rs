//! Games and trees: every search and switch against a recursion over `moves` and `after`.

use super::case::{Case, Check, Meets};
use super::templates::{DATA, Ty};
use super::writer::{Role, Writer};

/// A search that must give the value of `minimax`, with `depth` among its settings.
fn alphabeta(writer: &mut Writer, depth: &str) -> String {
    let ordering = writer.one_of(&["Written", "Reversed", "Priority", "Shuffled", "BestFirst", "WorstFirst"]);
    let switches = ["prune_ties", "table", "deepening", "killer", "history"];
    let switches = switches.map(|switch| format!("{switch}: {}", writer.chance(50))).join(", ");
    format!("alphabeta(ordering: {ordering}, {switches}, {depth})")
}

const RECURSION: &str = r#"
fn worth(g, depth) {
  if depth > 3 { let _ = g.other_rules() }
  let names = if g.is_over() { [] } else { moves(g) }
  if len(names) == 0 { return g.payoff() }
  if g.is_luck {
    let weights = [(f"luck({k})", g.weight(k)) for k in 0..2]
    return sum(w * (g.rewards()[name] + worth(after(g, [name]), depth)) for (name, w) in weights if w > 0) / sum(w for (_, w) in weights)
  }
  if depth == 0 { return g.estimate() }
  let values = [g.rewards()[name] + worth(after(g, [name]), depth - 1) for name in names]
  if g.turn == MAX { max(values) } else { min(values) }
}
fn choices(depth) = [name: subject.rewards()[name] + worth(after(subject, [name]), depth - 1) for name in moves(subject)]
let _ = subject.other_rules()
fn best_of(values) = if len(values) == 0 { subject.payoff() } else { max(value for (_, value) in values) }
fn attains(found, values) =
  agree(found.value, best_of(values)) and (len(values) == 0 or agree(values[found.best], best_of(values)))
"#;

/// A game of a few moves. Its `key` leaves out `noise`, which no rule reads, and a move changes `score` by at most 1,
/// so that its `bounds` are true. With rewards it has none.
pub fn finite(writer: &mut Writer) -> Case {
    let length = writer.one_of(&[2, 3, 3, 3, 3, 4]);
    let variables = [("a", Ty::Int), ("extra", writer.one_of(DATA))];
    let start = writer.literal(variables[1].1);
    writer.open_model(Some("at(subject($k), a: $i)"));
    writer.member("size", Ty::Int, Role::Constant);
    for (name, ty) in [("int(turn)", Ty::Int), ("t", Ty::Int), ("score", Ty::Int), variables[1], variables[0]] {
        writer.member(name, ty, Role::Varying);
    }
    let has_luck = writer.chance(30);
    let has_rewards = writer.chance(35);
    let number = writer.one_of(&[Ty::Int, Ty::Int, Ty::Int, Ty::Exact, Ty::Float]);
    let hole = number.hole();
    let (payoff, bounds) = match writer.one_of(&[0, 1, 2]) {
        0 if !has_luck && !has_rewards => (writer.write(&hole), "(-inf, inf)".to_owned()),
        1 => (writer.write("if $b { 1 } else if $b { -2 } else { 0 }"), writer.write("(`-2`, `1`)")),
        _ => (
            writer.write(&format!("score + max(-1, min(1, {hole}))")),
            writer.write(&format!("(`score - ({length} - t) - 1`, `score + ({length} - t) + 1`)")),
        ),
    };
    let has_bounds = writer.chance(50) && !has_rewards && !bounds.contains("(-inf, inf)");
    let estimate = writer.write(&if has_luck || has_rewards { format!("max(-9, min(9, {hole}))") } else { hole });
    let is_over = writer.write(&format!("t >= {length} or t > 1 and $b and $b"));
    let is_luck = if has_luck { writer.write("t % 2 == 1 and $b") } else { "false".to_owned() };
    let key = writer.write("(`t`, `score`, `a`, extra)");
    let forced = writer.write("$b");
    let mut rules = [
        writer.perhaps(50, |_| format!("key: {key}")),
        if has_bounds { format!("bounds: {bounds}") } else { String::new() },
        writer.perhaps(if has_luck { 0 } else { 20 }, |writer| writer.write("legal: t == 0 or $b or $b")),
    ]
    .join("\n");
    let mut attributes = Vec::new();
    let mut rewards = Vec::new();
    // The attribute for the moves of a line, whose rewards are also listed by name as the first player sees them.
    let mut reward = |writer: &mut Writer, name: &str, sign: &str| {
        let amount = if has_rewards { writer.any_of(&["$i % 7 - 3", "$i % 4", "$i % 5 / 2"]) } else { "0".to_owned() };
        rewards.push(format!("[(f\"{name}({{k}})\", {sign} * ({amount}) / 1) for k in 0..2]"));
        if has_rewards { format!(", reward: {amount}") } else { String::new() }
    };
    let ranges = [("first", "0..1".to_owned()), ("second", writer.write("0..$i % 2"))];
    let weight = writer.seeing(&[("k", Ty::Int)], Role::Varying, |writer| {
        for (name, range) in ranges {
            let guard = writer.any_of(&["$b or $b", "k == 0 or $b"]);
            let (priority, noisy) = (writer.write("$i"), writer.write("$b"));
            let gain = writer.write("sign($i)");
            let again = writer.perhaps(15, |writer| writer.write("if $b { again() };"));
            let body = writer.move_body(&variables);
            let reward = reward(writer, name, "(1 - 2 * int(turn))");
            rules += &format!(
                "\nmove {name}(k in {range}) when {guard} with priority: {priority}, noisy: {noisy}{reward} {{\n\
                 score += {gain}; t += 1; noise += k; {again} {body}\n}}"
            );
            attributes.push(format!("({priority}, {noisy})"));
        }
        if !has_luck {
            return "1".to_owned();
        }
        let weight = writer.any_of(&["$i % 3 + int(k == 0)", "min(abs($x), 5) + k", "min(abs($f), 5) + k"]);
        let body = writer.move_body(&variables);
        let reward = reward(writer, "luck", "1");
        rules += &format!(
            "\nchance luck(k in 0..2) when is_luck with weight: {weight}{reward} {{ t += 1; a += k; {body} }}"
        );
        weight
    });
    let members = writer.close_model();
    let attributes = attributes.join(", ");
    let rewards = rewards.join(" ++ ");
    let rules = writer.program(&format!(
        "game subject(size = 2) {{
           state t = 0; state score = 0; state noise = 0; state a = 1; state extra = {start}
           let is_luck = {is_luck}
           {rules}
           terminal: {is_over}
           utility: {payoff}
           evaluate: {estimate}
           forced: {forced}
           {members}
           fn is_over() = {is_over}
           fn payoff() = {payoff}
           fn estimate() = {estimate}
           fn weight(k) = {weight}
           fn rewards() = [name: amount for (name, amount) in {rewards}]
           fn other_rules() = ({key}, {bounds}, {forced}, estimate(), rewards(), [({attributes}) for k in 0..1])
         }}"
    ));

    // An average of Floats depends on the order in which it is taken. Widening rounds, as it does in the result.
    let agree = if has_luck || has_rewards { "a == b or text(a * 0) != \"0\" and close(a, b)" } else { "a == b" };
    let depth = writer.one_of(&[1, 2, 3]);
    let plain = format!("fn agree(a, b) = {agree}{RECURSION}let whole = choices(9)\nlet limited = choices({depth})");
    let mut checks = Vec::new();
    let to_the_end = "assert attains(found, whole)
        let end = after(subject, found.line)
        let earned = sum(after(subject, found.line[0..<n]).rewards()[name] for (n, name) in enumerate(found.line))
        assert end.is_luck or agree(earned + end.payoff(), found.value)";
    for search in ["minimax", &alphabeta(writer, ""), "tuned", "retrograde"] {
        checks.push(Check::new(format!("solve(subject, {search})"), Meets::Fewer, to_the_end));
    }
    let limit = format!("depth: {depth}");
    let to_the_limit = "assert attains(found, limited)\nassert not found.exact or agree(found.value, best_of(whole))";
    for search in [alphabeta(writer, &limit), format!("tuned({limit})")] {
        checks.push(Check::new(format!("solve(subject, {search})"), Meets::Fewer, to_the_limit));
    }
    let quiet = format!("{limit}, quiescence: true");
    checks.push(Check::new(
        format!("solve(subject, tuned({quiet}))"),
        Meets::Fewer,
        format!("assert agree(found.value, solve(subject, alphabeta({quiet})).value)"),
    ));
    checks.push(Check::new(
        "[m.name: m.value for m in options(subject)]",
        Meets::Fewer,
        "assert len(found) == len(whole) and all(agree(value, whole[name]) for (name, value) in found)",
    ));
    Case { rules, plain, checks }
}

/// Play that is cut off is worth 0, as endless play is, and no way to an ending needs more moves than there are states.
const ITERATION: &str = "
let states = [subject(start) for start in 0..<STATES]
let next = [if g.is_over() { [] } else { [after(g, [name]).a for name in moves(g)] } for g in states]
fn iterated() {
  var values = repeat(0/1, STATES)
  for _ in 0..STATES {
    values = [
      if len(next[g.a]) == 0 { g.payoff() }
      else if g.turn == MAX { max(values[a] for a in next[g.a]) }
      else { min(values[a] for a in next[g.a]) }
      for g in states
    ]
  }
  values
}
let values = iterated()
fn follows(found, g) = found.value == values[g.a] and (len(next[g.a]) == 0 or values[after(g, [found.best]).a] == found.value)
# Whether the winner, by following `best`, ends the game against every reply.
fn wins(results, a, side, left) {
  if len(next[a]) == 0 { return true }
  let tried = if states[a].turn == side { [after(states[a], [results[a].best]).a] } else { next[a] }
  left > 0 and all(wins(results, b, side, left - 1) for b in tried)
}
";

/// A game on a few states that may come back, or on no state at all.
pub fn cyclic(writer: &mut Writer) -> Case {
    let states = writer.one_of(&[1, 3, 4, 5, 6]);
    writer.open_model(None);
    writer.member("a", Ty::Int, Role::Varying);
    let turn = writer.write("if ($i + a) % 2 == 0 { MAX } else { MIN }");
    let is_over = writer.any_of(&["a == 2", "a > 0 and $b", "a % 3 == 2 and $b"]);
    let payoff = writer.any_of(&["sign($i)", "$i % 5 - 2", "max(-2, min(2, $x))", "1"]);
    let bounds = writer.perhaps(30, |_| if payoff == "1" { "bounds: (0, 1)" } else { "bounds: (-2, 2)" }.to_owned());
    let moves = writer.seeing(&[("k", Ty::Int)], Role::Varying, |writer| {
        let guard = writer.write("k == 0 or $b");
        let body = if states == 1 { String::new() } else { writer.write(&format!("a = ($i + k) % {states}")) };
        format!("move go(k in 0..2) when {guard} {{ {body} }}")
    });
    let members = writer.close_model();
    let state = if states == 1 { "let a = 0" } else { "state a = start" };
    let rules = writer.program(&format!(
        "game subject(start) {{
           {state}\n{moves}\nturn: {turn}\nterminal: {is_over}\nutility: {payoff}\n{bounds}\n{members}
           fn is_over() = {is_over}
           fn payoff() = {payoff}
         }}"
    ));
    let assertions = "assert all(follows(found[g.a], g) for g in states)
        assert all(wins(found, a, if v > 0 { MAX } else { MIN }, STATES) for (a, v) in enumerate(values) if v != 0)";
    let checks = ["", ", retrograde"].map(|search| {
        Check::new(
            format!("[solve(subject(start){search}) for start in 0..<{states}]"),
            Meets::further(writer.is_reckless),
            assertions,
        )
    });
    let plain = format!("let STATES = {states}{ITERATION}let _ = [g.turn for g in states]");
    Case { rules, plain, checks: checks.into() }
}

/// A node as it is written in a tree, and the formula for its value.
fn node(writer: &mut Writer, leaf: &str, depth: usize) -> (String, String) {
    if depth == 0 || writer.chance(15) {
        let value = writer.write(leaf);
        return (value.clone(), value);
    }
    let count = writer.one_of(&[1, 2, 2, 3]);
    let (children, values): (Vec<_>, Vec<_>) = (0..count).map(|_| node(writer, leaf, depth - 1)).unzip();
    let (children, values) = (children.join(", "), values.join(", "));
    match writer.one_of(&["MAX", "MAX", "MIN", "MIN", "chance"]) {
        "chance" if leaf != "($f)" => (format!("chance [{children}]"), format!("sum([{values}, 0/1]) / {count}")),
        "MAX" => (format!("MAX [{children}]"), format!("max([{values}])")),
        _ => (format!("MIN [{children}]"), format!("min([{values}])")),
    }
}

pub fn tree(writer: &mut Writer) -> Case {
    let leaf = writer.one_of(&["($i)", "($i)", "($x)", "($f)"]);
    let [(first, left), (second, right)] = [(); 2].map(|()| node(writer, leaf, 2));
    let rules = writer.program(&format!("tree subject = MAX [A: {first}, B: {second}]"));
    let plain = format!("let values = [\"A\": {left}, \"B\": {right}]");
    let assertions = "assert found.value == max(values[\"A\"], values[\"B\"]) == values[found.best]";
    let searches = ["minimax", &alphabeta(writer, ""), &alphabeta(writer, ""), "tuned", "retrograde"];
    let checks = searches.map(|search| Check::new(format!("solve(subject, {search})"), Meets::Fewer, assertions));
    Case { rules, plain, checks: checks.into() }
}
