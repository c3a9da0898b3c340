//! Random models, as source text. They check, and they end, but they may well fail while running.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ty {
    Int,
    Bool,
    Float,
    Exact,
    Colour,
    Text,
    Pair(&'static Ty, &'static Ty),
    List(&'static Ty),
    Set(&'static Ty),
    Map(&'static Ty, &'static Ty),
}
use Ty::*;

const CELL: Ty = Pair(&Int, &Int);
const INTS: Ty = List(&Int);
#[rustfmt::skip]
const TYPES: &[Ty] = &[
    Int, Int, Int, Bool, Float, Exact, Colour, Text, CELL, Pair(&Colour, &INTS), INTS, INTS, INTS, List(&INTS),
    List(&INTS), List(&Colour), List(&Float), List(&CELL), List(&Text), List(&Exact), List(&Set(&CELL)), Set(&Int),
    Set(&CELL), Set(&Colour), Set(&INTS), Set(&Set(&Int)), Map(&Int, &Int), Map(&CELL, &INTS), Map(&Text, &Float),
];

#[derive(Clone)]
struct Name {
    text: String,
    ty: Ty,
    is_mutable: bool,
}

struct Generator {
    random: Xoshiro256PlusPlus,
    names: Vec<Name>,
    /// Each function's name, parameters and result.
    functions: Vec<(String, Vec<Ty>, Ty)>,
    count: usize,
    /// Whether to write numbers that overflow, and items that no small set holds.
    is_extreme: bool,
}

/// A program that declares `puzzle subject`.
pub fn program(seed: u64) -> String {
    let random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut generator =
        Generator { random, names: vec![], functions: vec![], count: 0, is_extreme: seed.is_multiple_of(3) };
    generator.puzzle()
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.random.random_range(0..bound)
    }

    fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.random).expect("there are choices").clone()
    }

    /// A type, most often one that something in scope has.
    fn ty(&mut self) -> Ty {
        let known = self.names.choose(&mut self.random).map(|name| name.ty);
        known.filter(|_| self.below(2) == 0).unwrap_or_else(|| self.one_of(TYPES))
    }

    fn declare(&mut self, ty: Ty, is_mutable: bool) -> String {
        self.count += 1;
        self.names.push(Name { text: format!("v{}", self.count), ty, is_mutable });
        format!("v{}", self.count)
    }

    fn scoped(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let known = self.names.len();
        let text = write(self);
        self.names.truncate(known);
        text
    }

    fn puzzle(&mut self) -> String {
        let mut lines = vec!["enum Colour { Red, Green, Blue }".to_owned(), "puzzle subject {".to_owned()];
        for _ in 0..2 + self.below(3) {
            let ty = self.ty();
            let start = self.literal(ty, None);
            lines.push(format!("state {} = {start}", self.declare(ty, false)));
        }
        let state = self.names.len();
        for _ in 0..3 {
            let ty = self.ty();
            let value = self.expression(ty, 3);
            lines.push(format!("let {} = {value}", self.declare(ty, false)));
            lines.push(self.function());
        }
        for line in 0..3 {
            lines.push(self.scoped(|this| {
                let (parameter, guard) = (this.clause(1), this.expression(Bool, 1));
                this.names[..state].iter_mut().for_each(|name| name.is_mutable = true);
                let body = this.statements(2, None, false);
                this.names[..state].iter_mut().for_each(|name| name.is_mutable = false);
                format!("move m{line}({parameter}) when {guard} or {} {{\n{body}\n}}", line > 0)
            }));
        }
        lines.push("}".to_owned());
        lines.join("\n")
    }

    fn function(&mut self) -> String {
        let (name, parameters, result) = (format!("f{}", self.functions.len()), vec![Int, self.ty()], self.ty());
        let text = self.scoped(|this| {
            let (rounds, other) = (this.declare(Int, false), this.declare(parameters[1], false));
            let start = this.expression(result, 2);
            let start = match this.below(2) {
                0 => format!(
                    "if 0 < {rounds} < 4 {{ {name}({rounds} - 1, {}) }} else {{ {start} }}",
                    this.expression(parameters[1], 1)
                ),
                _ => start,
            };
            let (variable, body) = (this.declare(result, true), this.statements(2, Some(result), false));
            format!("fn {name}({rounds}, {other}) {{\nvar {variable} = {start}\n{body}\nreturn {variable}\n}}")
        });
        self.functions.push((name, parameters, result));
        text
    }

    fn statements(&mut self, depth: usize, result: Option<Ty>, is_in_loop: bool) -> String {
        self.scoped(|this| {
            let mut lines: Vec<String> =
                (0..this.below(4)).map(|_| this.statement(depth, result, is_in_loop)).collect();
            lines.push(this.assignment());
            lines.join("\n")
        })
    }

    fn statement(&mut self, depth: usize, result: Option<Ty>, is_in_loop: bool) -> String {
        match (self.below(12), result) {
            (0..=2, _) => {
                let (ty, is_mutable) = (self.ty(), self.below(3) > 0);
                let value = self.expression(ty, 1);
                format!("{} {} = {value}", if is_mutable { "var" } else { "let" }, self.declare(ty, is_mutable))
            }
            (3 | 4, _) if depth > 0 => {
                let [then, otherwise] = [(); 2].map(|()| self.statements(depth - 1, result, is_in_loop));
                format!("if {} {{\n{then}\n}} else {{\n{otherwise}\n}}", self.expression(Bool, 2))
            }
            (5 | 6, _) if depth > 0 => self
                .scoped(|this| format!("for {} {{\n{}\n}}", this.clause(1), this.statements(depth - 1, result, true))),
            (7, _) if depth > 0 => {
                let (round, body) = (self.declare(Int, false), self.statements(depth - 1, result, true));
                format!("var {round} = 0\nwhile {round} < 3 {{\n{round} += 1\n{body}\n}}")
            }
            (8, _) if is_in_loop => {
                format!("if {} {{ {} }}", self.expression(Bool, 1), self.one_of(&["break", "continue"]))
            }
            (9, Some(result)) => format!("if {} {{ return {} }}", self.expression(Bool, 1), self.expression(result, 1)),
            _ => self.assignment(),
        }
    }

    fn assignment(&mut self) -> String {
        let mutable: Vec<Name> = self.names.iter().filter(|name| name.is_mutable).cloned().collect();
        let Name { text: mut place, mut ty, .. } = self.one_of(&mutable);
        while self.below(3) > 0 {
            (place, ty) = match ty {
                List(item) => (format!("{place}[{}]", self.index(&place)), *item),
                Map(key, value) => (format!("{place}[{}]", self.expression(*key, 0)), *value),
                Pair(_, second) => (format!("{place}[1]"), *second),
                _ => break,
            };
        }
        match (ty, self.below(3)) {
            (Int | Float | Exact, 0) => {
                format!("{place} {} {}", self.one_of(&["+=", "-=", "*="]), self.expression(ty, 1))
            }
            (List(_) | Text, 0) => format!("{place} ++= {}", self.literal(ty, Some(0))),
            (Set(_), 0) => format!("{place} {} {}", self.one_of(&["|=", "|=", "-=", "&="]), self.literal(ty, Some(0))),
            _ => format!("{place} = {}", self.expression(ty, 2)),
        }
    }

    /// An index that is usually inside `list`.
    fn index(&mut self, list: &str) -> String {
        match self.below(12) {
            0 => self.expression(Int, 0),
            1..=4 => "0".to_owned(),
            _ => format!("{} % len({list})", self.expression(Int, 0)),
        }
    }

    /// `x in xs`, which declares `x`.
    fn clause(&mut self, depth: usize) -> String {
        let (source, item) = match (self.below(8), self.ty()) {
            (0, _) => (format!("{}..{} % 4", self.below(3), self.expression(Int, 0)), Int),
            (4, _) => (self.fill("(if $b { 1..2 } else { $i % 3..<2 })", Int, 0), Int),
            (1, _) => (format!("ones({} & 0x1_0000_0013)", self.expression(Int, 0)), Int),
            (2, _) => (self.fill("enumerate($l)", INTS, depth), CELL),
            (3, _) => (self.fill("zip($l, reversed($l))", INTS, depth), CELL),
            (_, ty @ (List(item) | Set(item))) => (self.expression(ty, depth), *item),
            (_, ty @ Map(key, value)) => (self.expression(ty, depth), Pair(key, value)),
            (_, Text) => (self.expression(Text, depth), Text),
            _ => (format!("0..{}", self.below(3)), Int),
        };
        format!("{} in {source}", self.declare(item, false))
    }

    /// With a depth, the parts are expressions; without, they are constants.
    fn literal(&mut self, ty: Ty, depth: Option<usize>) -> String {
        let part = |this: &mut Self, ty: &Ty| match depth {
            Some(depth) => this.expression(*ty, depth),
            None => this.literal(*ty, None),
        };
        let count = if self.below(2) == 0 { 3 } else { 1 + self.below(2) };
        let several = |this: &mut Self, one: &dyn Fn(&mut Self) -> String| {
            (0..count).map(|_| one(this)).collect::<Vec<_>>().join(", ")
        };
        match ty {
            Int if self.is_extreme && self.below(5) == 0 => self
                .one_of(&[
                    "(-1)",
                    "(-7)",
                    "8",
                    "63",
                    "64",
                    "127",
                    "255",
                    "(-129)",
                    "70000",
                    "3037000500",
                    "9223372036854775807",
                    "(1 << 63)",
                ])
                .to_owned(),
            Int => self.below(6).to_string(),
            Bool => self.one_of(&["true", "false"]).to_owned(),
            Float if self.is_extreme && self.below(5) == 0 => {
                self.one_of(&["inf", "1e308", "(-0.0)", "9.3e18"]).to_owned()
            }
            Float => self.one_of(&["0.0", "0.5", "(-2.5)", "3.0", "0.1"]).to_owned(),
            Exact => format!("({}/{})", self.below(7), 1 + self.below(4)),
            Colour => self.one_of(&["Red", "Green", "Blue"]).to_owned(),
            Text => self.one_of(&["\"a\"", "\"ab\"", "\"λb.\"", "\"b\""]).to_owned(),
            Pair(first, second) => format!("({}, {})", part(self, first), part(self, second)),
            List(item) => format!("[{}]", several(self, &|this| part(this, item))),
            Set(item) => format!("({{{},}})", several(self, &|this| part(this, item))),
            Map(key, value) => {
                format!("[{}]", several(self, &|this| format!("{}: {}", part(this, key), part(this, value))))
            }
        }
    }

    fn expression(&mut self, ty: Ty, depth: usize) -> String {
        let names: Vec<String> = self.names.iter().filter(|name| name.ty == ty).map(|name| name.text.clone()).collect();
        let Some(depth) = depth.checked_sub(1) else {
            return if names.is_empty() || self.below(5) == 0 { self.literal(ty, None) } else { self.one_of(&names) };
        };
        let functions: Vec<_> = self.functions.iter().filter(|function| function.2 == ty).cloned().collect();
        let holders: Vec<Name> =
            self.names.iter().filter(|name| matches!(name.ty, List(item) if *item == ty)).cloned().collect();
        match self.below(12) {
            0 => self.expression(ty, 0),
            1 => self.literal(ty, Some(depth)),
            2 | 3 if !functions.is_empty() => {
                let (name, parameters, _) = self.one_of(&functions);
                format!("{name}({}, {})", self.expression(parameters[0], 0), self.expression(parameters[1], depth))
            }
            4 | 5 if !holders.is_empty() => {
                let list = self.one_of(&holders).text;
                format!("{list}[{}]", self.index(&list))
            }
            6 => {
                let template = self.one_of(&[
                    "if $b { $s } else { $s }",
                    "if $b { $s } else { $s }",
                    "min($s, $s)",
                    "max($s for $c)",
                ]);
                format!("({})", self.fill(template, ty, depth))
            }
            _ => {
                let templates: Vec<&str> = templates(ty).split(" ; ").collect();
                let template = self.one_of(&templates);
                format!("({})", self.fill(template, ty, depth))
            }
        }
    }

    /// Puts an expression in each hole of a template. `$c` is a comprehension's clauses, which are seen by the holes
    /// before it, and the two `$a`s have any one type.
    fn fill(&mut self, template: &str, ty: Ty, depth: usize) -> String {
        self.scoped(|this| {
            let mut clauses = String::new();
            if template.contains("$c") {
                clauses = this.clause(depth.min(1));
                match this.below(4) {
                    0 => clauses += &format!(" if {}", this.expression(Bool, 1)),
                    1 => clauses += &format!(" for {}", this.clause(0)),
                    _ => {}
                }
            }
            let (any, collection) = (this.ty(), this.one_of(&TYPES[10..]));
            let parts = |ty| match ty {
                List(item) | Set(item) => (*item, Int),
                Map(first, second) | Pair(first, second) => (*first, *second),
                _ => (Int, Int),
            };
            let mut pieces = template.split('$');
            let start = pieces.next().unwrap_or_default().to_owned();
            pieces.fold(start, |text, piece| {
                let hole = match &piece[..1] {
                    "c" => return text + &clauses + &piece[1..],
                    "s" => ty,
                    "1" => parts(ty).0,
                    "2" => parts(ty).1,
                    "a" => any,
                    "k" => collection,
                    "e" => parts(collection).0,
                    "i" => Int,
                    "b" => Bool,
                    "f" => Float,
                    "x" => Exact,
                    "t" => Text,
                    "l" => INTS,
                    "p" => CELL,
                    "m" => Map(&Int, &Int),
                    "r" => Set(&CELL),
                    _ => Colour,
                };
                text + &this.expression(hole, depth) + &piece[1..]
            })
        })
    }
}

/// Ways to make a value of a type, which `$s` has too; `$1` and `$2` have those of its parts.
fn templates(ty: Ty) -> &'static str {
    match ty {
        Int => {
            "$i + $i ; $i - $i ; $i * $i ; $i // ($i | 1) ; $i % ($i | 1) ; $i // 3 ; $i % 4 ; $i // $i ; $i % -3 ; \
            $i ** 2 ; $i ** ($i & 3) ; $i & $i ; $i | $i ; $i xor $i ; $i << ($i & 63) ; $i >> $i ; -$i ; ~$i ; abs($i) ; \
            sign($i) ; sign($f) ; gcd($i, $i) ; isqrt(abs($i)) ; popcount($i) ; trailing_zeros($i) ; int($b) ; int($o) ; \
            int($f) ; floor($f) ; ceil($f) ; round($f) ; floor($x) ; ceil($x) ; int($x) ; sign($x) ; len($k) ; len($t) ; $p[0] ; $p[1] ; mex($l) ; \
            sum($i for $c) ; product($i for $c) ; count($b for $c) ; sum($l) ; get($m, $i, $i) ; index_of($l ++ [2], 2)"
        }
        Bool => {
            "$a == $a ; $a != $a ; $a < $a ; $a >= $a ; $i < $i ; $i <= $i < $i ; $b and $b ; $b or $b ; not $b ; \
            $b xor $b ; $e in $k ; $e in $k ; $i in $i..$i ; $i in 1..<4 ; $p in KNIGHT ; $t in $t ; $l in permutations(3) ; \
            $l in ints(3, 0, 4) ; $l in subsets(6, 3) ; any($b for $c) ; all($b for $c) ; close($f, $f)"
        }
        Float => {
            "$f + $f ; $f - $i ; $f * $f ; $f / $f ; $f // 0.7 ; $f % -1.5 ; $f ** 2 ; abs($f) ** $f ; -$f ; \
            sqrt(abs($f)) ; sin($f) ; exp($f) ; ln($f) ; float($i) ; float($x) ; sum($f for $c) + 0.0"
        }
        Exact => {
            "$x + $x ; $x - $i ; $x * $x ; $x / $x ; $i / 6 ; $x // (1/3) ; $x ** 2 ; -$x ; abs($x) ; exact($i) ; \
            sum($x for $c) + 1/2"
        }
        Colour => "[Blue, Red][$i & 1]",
        Text => "$t ++ $t ; reversed($t) ; text($i) ; $t[0] ; $t[0..0] ; swap($t ++ \"xy\", 0, 1)",
        CELL => "$p + $p ; $p - $p ; 2 * $p ; ($i, $i) ; sum($p for $c) ; ORTHOGONAL[$i & 3]",
        Pair(..) => "($1, $2)",
        INTS => {
            "$s ++ $s ; [$1 for $c] ; [$1 for $c] ; repeat($1, $i % 4) ; sorted($s) ; reversed($s) ; $i % 5..3 ; \
            swap($s, 0, $i & 1) ; replace($s, $i & 1, $1) ; ($s ++ $s)[1..$i % 3] ; ($s ++ $s)[[1, 0]] ; ones($i & 0xf3) ; \
            min(symmetries([$1, $1, $1, $1], 2)) ; symmetries($s, 1)[2] ; list(set($s)) ; if $b { [] } else { $s }"
        }
        List(Set(_)) => "regions($r) ; regions($r) ++ $s ; sorted($s)",
        List(_) => {
            "$s ++ $s ; [$1 for $c] ; repeat($1, 2) ; sorted($s) ; reversed($s) ; swap($s, 0, $i & 1) ; \
            replace($s, $i & 1, $1) ; ($s ++ $s)[1..$i % 3] ; list(set($s)) ; max(symmetries([$1, $1], 2))"
        }
        Set(_) => "$s | $s ; $s & $s ; $s - $s ; $s xor $s ; $s - {$1, $1} ; {$1 for $c} ; set([$1, $1])",
        Map(Int, Int) => "$s | $s ; [$1: $2 for $c] ; tally($l)",
        Map(_, Float) => "$s | $s ; [$1: $2 for $c] ; [k: n * 0.5 for (k, n) in tally([$1, $1, $1])]",
        Map(..) => "$s | $s ; [$1: $2 for $c]",
    }
}
