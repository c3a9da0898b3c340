//! Problems: incremental evaluation against full, and `exhaustive` against a loop over the domain.

use super::case::{Case, Check, Meets};
use super::templates::Ty;
use super::writer::{Role, Writer};

/// Each domain of `x`, with its genes, one of its values, and whether it is small enough to list.
const DOMAINS: &[(&str, usize, &str, bool)] = &[
    ("bits(7)", 7, "repeat(1, 7)", true),
    ("bits(7)", 7, "repeat(0, 7)", true),
    ("bits(6)", 6, "repeat(0, 6)", true),
    ("ints(4, -1, 1)", 4, "repeat(0, 4)", true),
    ("permutations(5)", 5, "list(0..4)", true),
    ("subsets(8, 6)", 6, "list(1..6)", true),
    ("bits(14)", 14, "repeat(0, 14)", false),
    ("permutations(12)", 12, "list(0..11)", false),
    ("reals(9, -1, 1)", 9, "repeat(0.5, 9)", false),
];

/// Clauses over the genes, and what a term then reads. `N` is the number of genes.
const CLAUSES: &[(&str, &[&str])] = &[
    ("i in 0..<N", &["x[i]"]),
    ("i in indices(x)", &["x[i]", "x[(i + 1) % N]"]),
    ("i in 1..<N", &["x[i - 1]", "x[i]"]),
    ("(i, gene) in enumerate(x)", &["gene"]),
    ("(gene, i) in zip(x, reversed(0..N))", &["gene"]),
    ("(i, j) in [(i, (i * i + 1) % N) for i in 0..<N]", &["x[i]", "x[j]"]),
    ("i in 0..<N for j in 0..<min(i, 1)", &["x[i]", "x[i - j - 1]"]),
    ("i in 0..<N - 1", &["sum(x[i..i + 1])"]),
    // Near misses.
    ("i in 0..<N - y", &["x[i]"]),
    ("i in 0..<N", &["x[floor(x[i]) % N]"]),
    ("i in 0..<N", &["x[i]", "x[$i % N]"]),
];

struct Genes {
    count: usize,
    ty: Ty,
}

impl Genes {
    /// A reduction whose terms each read a few genes.
    fn total(&self, writer: &mut Writer, ty: Ty) -> String {
        let (clauses, reads) = writer.one_of(CLAUSES);
        let count = self.count.to_string();
        let reads: Vec<String> = reads.iter().map(|read| read.replace('N', &count)).collect();
        let mut names = vec![("i", Ty::Int)];
        names.extend(reads.iter().map(|read| (read.as_str(), self.ty)));
        let forms: &[&str] = match ty {
            Ty::Bool => &["all($b or @ > 0 FOR)", "any($b and @ > 0 FOR)"],
            Ty::Float => &["sum($f FOR)", "sum($f * @ FOR)", "sum([0.2, 0.1, 0.3, -0.1][i % 4] * @ FOR)"],
            Ty::Exact => &["sum($x * floor(@) FOR)"],
            _ => &["sum($i FOR)", "sum($i * floor(@) FOR)", "sum(`floor(@)` + $i FOR)", "count($b xor (@ > 0) FOR)"],
        };
        let form = writer.one_of(forms).replace("floor(@)", if self.ty == Ty::Int { "@" } else { "floor(@ * 3)" });
        let filter = if writer.chance(20) { " if $b" } else { "" };
        let template = form.replace('@', &reads[0]).replace("FOR", &format!("for {clauses}{filter}"));
        let total = writer.seeing(&names, Role::Varying, |writer| writer.write(&template.replace('N', &count)));
        writer.disguised(ty, &total)
    }
}

const BRUTE_FORCE: &str = "
let feasible = [s for s in [at(subject, x: x, y: y) for x in DOMAIN for y in 0..MOST] if s.is_allowed()]
let values = [s.objective() for s in feasible]
";

pub fn problem(writer: &mut Writer) -> Case {
    let (domain, count, example, is_small) = writer.one_of(DOMAINS);
    let genes = Genes { count, ty: if domain.starts_with("reals") { Ty::Float } else { Ty::Int } };
    let most = writer.one_of(&[0, 1, 1]);
    writer.open_model(Some(&format!("at(subject($k), x: {example}, y: $i % {})", most + 1)));
    writer.member("size", Ty::Int, Role::Constant);
    writer.member(&format!("x[{}]", count - 1), genes.ty, Role::Varying);
    if writer.chance(30) {
        writer.member("y", Ty::Int, Role::Varying);
    }
    if writer.chance(15) && genes.ty == Ty::Int {
        writer.member("x", Ty::List, Role::Varying);
    }
    let mut rules = String::new();
    let other = writer.one_of(&[Ty::Int, Ty::Int, Ty::Float, Ty::Float, Ty::Exact]);
    let totals = [("whole", Ty::Int), ("part", other), ("holds", Ty::Bool)].map(|(name, ty)| {
        let total = genes.total(writer, ty);
        if writer.chance(50) {
            return total;
        }
        rules += &format!("let {name} = {total}\n");
        name.to_owned()
    });
    let clause = |writer: &mut Writer, templates: &[&str]| {
        let text = writer.any_of(templates);
        ["WHOLE", "PART", "HOLDS"].iter().zip(&totals).fold(text, |text, (mark, total)| text.replace(mark, total))
    };
    let objective = clause(writer, OBJECTIVES);
    let require = writer.perhaps(40, |writer| clause(writer, CONDITIONS));
    let goal = writer.perhaps(15, |writer| clause(writer, &["WHOLE == $i + 3", "PART > 3 + $k and HOLDS"]));
    rules += &writer.perhaps(25, |writer| {
        let change = if domain.starts_with("subsets") { "y = 0" } else { "x = swap(x, i, `i + 1`)" };
        let line =
            format!("move change(i in 0..<{count} - 1) when $b or i % 2 == 0 {{ {change}; y = $i % {} }}", most + 1);
        writer.seeing(&[("i", Ty::Int), ("x[i]", genes.ty)], Role::Varying, |writer| writer.write(&line))
    });
    for (name, condition) in [("require", &require), ("goal", &goal)] {
        rules += &if condition.is_empty() { String::new() } else { format!("\n{name}: {condition}") };
    }
    let (sense, best) = writer.one_of(&[("maximize", "max"), ("minimize", "min")]);
    let members = writer.close_model();
    let is_allowed = if require.is_empty() { "true" } else { &require };
    let rules = writer.program(&format!(
        "problem subject(size = 2) {{
           state x in {domain}; state y in 0..{most}
           {rules}
           {sense}: {objective}
           {members}
           fn objective() = {objective}
           fn is_allowed() = {is_allowed}
         }}"
    ));

    let is_true = "assert not found.feasible or found.state.is_allowed() and found.value == found.state.objective()";
    let meets = Meets::further(writer.is_reckless);
    let both_ways = |search: &str, meets, assertions: &str| {
        let ask = |is_incremental| format!("described(solve(subject, {search}incremental: {is_incremental})))");
        let assertions = format!("let result = found[0]\n{}", assertions.replace("found", "result"));
        Check { twin: Some(ask(false)), ..Check::new(ask(true), meets, assertions) }
    };
    let searches = [
        "climb(sideways: 2, restarts: 3",
        "climb(rule: FirstChoice, restarts: 5",
        "beam(width: 2",
        "annealing(seed: 5",
    ];
    let mut checks: Vec<Check> = [writer.one_of(&searches[..3]), searches[3]]
        .map(|search| both_ways(&format!("{search}, budget: 250, "), meets, is_true))
        .into();
    let mut plain = String::new();
    if is_small && goal.is_empty() {
        plain = BRUTE_FORCE.replace("DOMAIN", domain).replace("MOST", &most.to_string());
        let is_best =
            format!("found.value == {best}(values) and found.optima == count(v == found.value for v in values)");
        let assertions = format!("{is_true}\nassert if found.feasible {{ {is_best} }} else {{ len(values) == 0 }}");
        checks.push(both_ways("exhaustive(", Meets::Same, &assertions));
        let assertions = format!("assert found.feasible == len(values) and (len(values) == 0 or {is_best})");
        checks.push(Check::new("landscape(subject)", meets, assertions));
    }
    Case { rules: rules + DESCRIBED, plain, checks }
}

/// A result with all that its text leaves out.
const DESCRIBED: &str = "
fn described(r) = (r, if r.feasible { text((r.value, r.state)) } else { \"\" }, r.reached, r.evaluations, r.steps, r.history)";

#[rustfmt::skip]
const OBJECTIVES: &[&str] = &[
    "WHOLE", "PART", "PART", "WHOLE - $k * PART", "$i - WHOLE", "$i + PART - WHOLE", "WHOLE * $i + y", "WHOLE / 7 + $x",
    "1e16 + PART - 1e16", "1 / (1 + abs(PART))", "floor(PART) + WHOLE % 5", "if $b { WHOLE } else { PART }",
    "if HOLDS { PART } else { $i }", "max(WHOLE + k * $i for k in 0..1)", "`WHOLE` + int(HOLDS)", "$f * WHOLE + PART",
];

const CONDITIONS: &[&str] = &[
    "WHOLE % 4 != 0",
    "HOLDS",
    "PART <= $i + 2",
    "WHOLE > $i and PART != 1",
    "$b or HOLDS",
    "not HOLDS and WHOLE < 9",
];
