//! Rule sets: the heap engines and compiled moves against the definition of a value.
//!
//! The plain way is a puzzle with the same rules as helpers, in which each smaller position is its known value.

use super::case::{Case, Check, Meets};
use super::templates::Ty;
use super::writer::{Role, Writer};

/// The largest heap that is worked out the plain way. Rules are read only for heaps of 16 and more.
const LARGEST: usize = 30;

/// A move's ranges, its guard and the heaps that it leaves, which are smaller than `n`. `R` is what is left after
/// taking a few, and `L` a small number.
#[rustfmt::skip]
const MOVES: &[(&[&str], &str, &[&str])] = &[
    (&["1..`1 + $k`"], "`a` <= `n`", &["n - a"]),
    (&["[`1 + $k`, 5]"], "`n - a` >= 0", &["n - a"]),
    (&["[s for s in [1 + $k, 9, 2] if s <= `n`]"], "true", &["n - a"]),
    (&["[`R`, `n - 4`]"], "a >= 0", &["a"]),
    (&["1..`min(n, 2 + $k)`"], "a != L", &["n - a"]),
    (&["1..`n`"], "`a` in {1 + $k, 7}", &["n - a"]),
    (&["`max(0, R)`..<n"], "true", &["a"]),
    (&["1..`n`"], "true", &["n - a"]),
    (&["[1 + $k]"], "`n` == 5 * a", &[]),
    (&["[1 + $k]"], "`n` > a + L", &["L", "n - a - L"]),
    (&["[2]"], "n > 2", &["if n < 9 { n // 2 } else { n - a }"]),
    (&["`L`..`R - L`"], "true", &["a", "R - a"]),
    (&["L..`R // 2`"], "`n` > $k", &["a", "R - a"]),
    (&["1..<`R`"], "`a` != `R - a`", &["a", "R - a"]),
    (&["1..<`n`"], "`a` < `n - a`", &["a", "n - a"]),
    (&["1..<R"], "`abs(R - 2 * a)` >= $k", &["a", "R - a"]),
    (&["1..<R"], "`min(a, R - a)` >= $k or a == L", &["a", "R - a"]),
    (&["L..n"], "`a` < `R` / 2", &["a", "R - a"]),
    (&["1..`ceil(R / 2)` - 1"], "true", &["a", "R - a"]),
    (&["0..<n"], "true", &["max(a - L, 0)", "max(R - a, 0)"]),
    (&["1..`2`", "0..`n - a`"], "true", &["b", "n - a - b"]),
    // Near misses.
    (&["1..<R"], "3 * a < n", &["a", "R - a"]),
    (&["[1 + $k]"], "n % 3 == L and n >= a", &["n - a"]),
    (&["1..<R"], "true", &["a", "R - a", "1"]),
    (&["1..3"], "n > 0", &["max(0, min(n - 1, n - $i))"]),
    (&["[$i, $i]"], "0 < a <= n", &["n - a"]),
];

/// Ways to add up the first heap, `@`, and the rest.
#[rustfmt::skip]
const SUMS: &[&str] = &[
    "=> subject(`@`) + REST", "=> subject(`@`) + REST", "=> subject(`@`) + REST", "=> sum([REST, subject(`@`)])",
    "=> sum(subject(h) for h in [`@`] if h > 0) + REST", "{ var total = REST; total += subject(`@`); total }",
    "{ var total = nim(0); for h in [`@`] { total = total + subject(h) }; total + REST }",
    "{ var total = nim(0); let first = subject(if $b { total += REST; @ } else { 0 }); first + total }",
    "{ var total = REST; total + (if $b { total = nim(0); subject(`@`) } else { total }) }",
    "{ if $b { return REST }; subject(`@`) + REST }",
];

struct Line {
    ranges: Vec<String>,
    guard: String,
    body: String,
}

/// A move that is often one of a take-and-break game, unless it may leave any of `results`.
fn line(writer: &mut Writer, results: &[&str]) -> Line {
    let (ranges, guard, heaps) = writer.one_of(MOVES);
    let rest = format!("(n - {})", writer.one_of(&[1, 2, 3]));
    let least = writer.one_of(&["0", "1", "2"]);
    let spelt = |text: &str| text.replace('R', &rest).replace('L', least);
    let parameters = &[("a", Ty::Int), ("b", Ty::Int)][..ranges.len()];
    let range = |(place, range): (usize, &&str)| {
        writer.seeing(&parameters[..place], Role::Varying, |writer| writer.write(&spelt(range)))
    };
    let ranges = ranges.iter().enumerate().map(range).collect();
    writer.seeing(parameters, Role::Varying, |writer| {
        let guard = writer.write(&spelt(guard));
        let condition = writer.perhaps(25, |writer| writer.any_of(&[" and $b", " and (n > 6 or $b)"]));
        let guard = writer.disguised(Ty::Bool, &format!("n > 0 and ({guard}){condition}"));
        let others: Vec<String> =
            heaps.iter().skip(1).map(|heap| writer.write(&format!("subject(`{}`)", spelt(heap)))).collect();
        let others = if others.is_empty() { "nim(0)".to_owned() } else { others.join(" + ") };
        let others = writer.disguised(Ty::Position, &others);
        let body = match heaps.first() {
            _ if !results.is_empty() => writer.any_of(results),
            None => "=> 0".to_owned(),
            Some(heap) => {
                let template = writer.one_of(SUMS).replace('@', &spelt(heap));
                writer.write(&template)
            }
        };
        // The empty sum is written without another rule set, which a take-and-break game could not mention.
        Line { ranges, guard, body: body.replace("REST", &others).replace("nim(0)", "subject(0)") }
    })
}

/// Declares `subject`, and the puzzle `plain`, whose `choices` are the options of heap `n` in written order.
fn rule_set(writer: &mut Writer, kind: &str, lines: &[Line], part: &str) -> String {
    let key = writer.perhaps(10, |writer| writer.write("`n`"));
    let members = writer.close_model();
    let (mut moves, mut helpers, mut choices) = (String::new(), String::new(), Vec::new());
    for (place, Line { ranges, guard, body }) in lines.iter().enumerate() {
        let bindings: Vec<String> =
            ["a", "b"].iter().zip(ranges).map(|(name, all)| format!("{name} in {all}")).collect();
        let names = ["a", "b"][..ranges.len()].join(", ");
        moves += &format!("move line{place}({}) when {guard} {body}\n", bindings.join(", "));
        let body = body.strip_prefix("=>").map_or(body.clone(), |result| format!("= {result}"));
        helpers += &format!("fn line{place}({names}) {body}\n");
        choices.push(format!("[*0 + line{place}({names}) for {} if {guard}]", bindings.join(" for ")));
    }
    let choices = choices.join(" ++ ");
    let plain =
        format!("{members}\n{helpers}fn choices() {{ let _ = [{key}]; {choices} }}").replace("subject(", "part(");
    let key = if key.is_empty() { key } else { format!("key: {key}") };
    let rules = format!("{moves}{key}\n{members}").replace("subject(", "subject(2, ");
    writer.program(&format!(
        "{kind} subject(size, n) {{\n{rules}\n}}
         puzzle plain(n, known, turn = Left, size = 2) {{\nfn part(heap) = {part}\n{plain}\n}}"
    ))
}

fn open(writer: &mut Writer) {
    writer.open_model(None);
    writer.member("size", Ty::Int, Role::Constant);
    writer.member("n", Ty::Int, Role::Varying);
    writer.member("subject(max(0, min(n - 1, $i)))", Ty::Position, Role::Varying);
    writer.member("subject(n - 1)", Ty::Position, Role::Varying);
}

pub fn impartial(writer: &mut Writer) -> Case {
    open(writer);
    let count = writer.one_of(&[1, 1, 1, 2, 3]);
    let lines: Vec<Line> = (0..count)
        .map(|_| {
            let results: &[&str] = if writer.chance(15) { RESULTS } else { &[] };
            line(writer, results)
        })
        .collect();
    let rules = rule_set(writer, "impartial", &lines, "if heap == 0 { *0 } else { *known[heap] }");
    let plain = format!(
        "fn mex_rule() {{
           var known = [0]
           var choices = []
           for n in 0..{LARGEST} {{
             choices ++= [[grundy(choice) for choice in plain(n, known).choices()]]
             if n > 0 {{ known ++= [mex(choices[n])] }}
           }}
           (known, choices)
         }}
         let (values, choices) = mex_rule()"
    );
    let heap = writer.one_of(&[7, 17, 22, LARGEST]);
    let checks = vec![
        Check::new(format!("grundy_sequence(subject(2, _), {LARGEST})"), Meets::Fewer, "assert found == values"),
        Check::new(
            format!("[m.name for m in winning_moves(subject(2, {heap}) + *1) if \"line\" in m.name]"),
            Meets::Fewer,
            format!(
                "assert len(found) == count(value == 1 for value in choices[{heap}])
                 assert found == [m.name for m in options(subject(2, {heap}) + *1) if grundy(m.to) == 0 and \"line\" in m.name]"
            ),
        ),
        Check::new(
            "period(subject(2, _), limit: 22)",
            Meets::Fewer,
            "assert not found.proved or
               all(values[n + found.period] == values[n] + found.saltus for n in found.start..<len(values) - found.period)",
        ),
    ];
    Case { rules, plain, checks }
}

const RESULTS: &[&str] = &["=> $g", "=> $g + REST", "{ var $~g = $g; $S; $A; $0 }"];

/// `{L | R}` takes a fixed number of options, so each side is cut to its best and filled up with copies.
const FORMS: &str = "
fn undominated(games, sign) =
  [g for (i, g) in enumerate(games) if not any(sign * h > sign * g or h == g and j < i for (j, h) in enumerate(games))]
fn form(lefts, rights) {
  let (l, r) = (undominated(lefts, 1), undominated(rights, -1))
  assert len(l) <= 4 and len(r) <= 4
  let (ls, rs) = (l ++ l ++ l ++ l, r ++ r ++ r ++ r)
  if len(l) == 0 and len(r) == 0 { return *0 }
  if len(l) == 0 { return {| rs[0], rs[1], rs[2], rs[3]} }
  if len(r) == 0 { return {ls[0], ls[1], ls[2], ls[3] |} }
  return {ls[0], ls[1], ls[2], ls[3] | rs[0], rs[1], rs[2], rs[3]}
}
fn by_definition() {
  var known = [*0]
  for n in 0..3 {
    let game = value(form(plain(n, known, Left).choices(), plain(n, known, Right).choices()))
    if n > 0 { known ++= [game] }
  }
  known
}
let values = by_definition()
# A form that is quick to find may still take gigabytes to write.
let _ = text(values)
";

pub fn partizan(writer: &mut Writer) -> Case {
    open(writer);
    writer.member("int(turn == Left)", Ty::Int, Role::Varying);
    let results = [RESULTS, &["=> $g + 1/2", "=> -$g + up", "=> {$g | -1, star}", "=> $i % 3 * down - REST"]].concat();
    let lines = ["turn == Left", "turn == Right", "true"].map(|side| {
        let results: &[&str] = if writer.chance(50) { &results } else { &[] };
        let line = line(writer, results);
        Line { guard: format!("{side} and {}", line.guard), ..line }
    });
    let rules = rule_set(writer, "partizan", &lines, "known[heap]");
    let checks = vec![Check::new("[value(subject(2, n)) for n in 0..3]", Meets::Fewer, "assert found == values")];
    Case { rules, plain: FORMS.to_owned(), checks }
}
