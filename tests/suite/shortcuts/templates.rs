//! The forms that rules are made of, as text with holes.
//!
//! | Hole | Becomes |
//! |---|---|
//! | `$i $b $x $f $t $o $p $l $s $m $g` | an expression of the [`Ty`] with that letter |
//! | `$T`, `$Z`, `$a` | an expression of the template's own type, a literal of it, an expression of any type |
//! | `$k`, `$d` | an Int from 0 to 3 that reads nothing which varies, a small divisor |
//! | `$+i`, `$~i` | a new fixed or changeable name of a type, which holes see from the next `;` or `{` |
//! | `$0` | the first such name |
//! | `$u`, `$v` | new names that no hole sees |
//! | `$c`, `$C` | a comprehension's clauses, whose names all holes see; `$C` gives at least one element |
//! | `$S`, `$B`, `$A`, `$J` | a statement, a loop's body, an assignment, a jump |
//! | `@` | the text that the template is about |
//! | `` `n - 1` `` | that Int, perhaps in one of the [`DISGUISES`] |

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ty {
    Int,
    Bool,
    Exact,
    Float,
    Text,
    Colour,
    Cell,
    /// Of Ints, and never empty.
    List,
    Set,
    Map,
    Position,
}
use Ty::*;

/// The types that a state may have, the likelier ones more than once.
pub const DATA: &[Ty] = &[Int, Int, Int, Int, Bool, Bool, Exact, Float, Text, Colour, Cell, List, List, Set, Map];

const LETTERS: [(char, Ty); 11] = [
    ('i', Int),
    ('b', Bool),
    ('x', Exact),
    ('f', Float),
    ('t', Text),
    ('o', Colour),
    ('p', Cell),
    ('l', List),
    ('s', Set),
    ('m', Map),
    ('g', Position),
];

impl Ty {
    pub fn from_letter(letter: char) -> Ty {
        LETTERS.iter().find(|(known, _)| *known == letter).unwrap_or_else(|| panic!("no hole is `${letter}`")).1
    }

    /// The hole for an expression of this type.
    pub fn hole(self) -> String {
        format!("${}", LETTERS.iter().find(|(_, ty)| *ty == self).expect("every type has a letter").0)
    }
}

pub type Templates = &'static [&'static str];

pub struct Forms {
    pub literals: Templates,
    /// What the readers of heap games and of peg boards can mostly follow.
    pub linear: Templates,
    pub others: Templates,
    /// What often fails, or lies at the edge of its type.
    pub reckless: Templates,
    /// Of the variable `@`. None makes a collection much longer, since it may stand in a loop.
    pub assignments: Templates,
}

/// Declarations that templates name, each with that name.
pub const PRELUDE: &[(&str, &str)] = &[
    ("Colour", "enum Colour { Red, Green, Blue }"),
    ("same(", "fn same(value, unused = 0) = value"),
    ("boxed", "puzzle boxed(held = 0) { state count = 0; let kept = held; fn give(value) = value }"),
    ("capped(", "impartial capped(n, most) { move take(k in 1..min(n, most)) => capped(n - k, most) }"),
    ("SOLVED", "let SOLVED = solve(uniform_tree([2, 2], [3, 5, 2, 9]))"),
];

#[rustfmt::skip]
pub fn forms(ty: Ty) -> Forms {
    match ty {
        Int => Forms {
            literals: &["0", "1", "1", "2", "2", "3", "4", "5", "7", "(-1)", "(-3)"],
            linear: &[
                "$i + $i", "$i + $i", "$i - $i", "$i - $k", "$k * $i", "-$i", "+$i", "abs($i)", "min($i, $i)", "max($i, $i, $k)",
                "$i // $d", "floor($i / $d)", "ceil($i / $d)", "int($b)", "$i % $d", "sign($i)", "$p[0]", "$p[1]", "$l[0]",
                "sum($i for $c)", "count($b for $c)", "[$i, $i, $k][$i % 3]", "sum($l)", "len($l)", "max($l)",
            ],
            others: &[
                "$i * $i", "$i // ($i | 1)", "$i % ($i | 1)", "$i ** 2", "$k ** ($i & 3)", "$i & $i", "$i & 3", "$i | $i",
                "$i xor $i", "$i << $k", "($i & 255) >> ($i & 3)", "~$i", "sign($f)", "sign($x)", "gcd($i, $i)", "isqrt(abs($i))",
                "popcount($i)", "trailing_zeros($i)", "int($o)", "int($f)", "int($x)", "int(text($i))", "floor($f)", "ceil($f)",
                "round($f)", "floor($x)", "ceil($x)", "round($x)", "round($i / 2)", "len($s)", "len($m)", "len($t)", "len($p)",
                "mex($l)", "mex($s)", "product($i % 3 for $c)", "sum($s)", "get($m, $i, $i)", "($m | [1: $i])[1]",
                "index_of($l ++ [2], 2)", "len(regions({$p, $p, $p}))", "len(rectangle($k, $i % 3))", "len(split($t, \"a\"))",
                "len(bits($i % 4))", "permutations(3)[$i % 6][1]", "len(text(nim($i % 4) + *$k))", "len(text(capped(_, $i)))",
                "len(text(capped($i % 4, 2)))", "len(text(alphabeta(depth: $i % 12)))", "len(text(uniform_tree([2], [$i, $i])))",
                "lcm($i, $i)", "mul_mod($i, $i, 1 + $k)", "pow_mod($i, abs($i), 7)", "nim_sum($l)", "nim_sum($i for $c)",
                "round($i * 7, -1)", "ord($t[0])", "len($m - $s)", "len($l[$k..])", "len(csv([(a: $t, b: $x)]))",
                "sum($u for $u in stepped($i % 4..<$i % 9, $d))", "sum($u * $v for ($u, $v) in [[$i, $k], [$k, $i]])",
                "SOLVED.nodes", "len(SOLVED.line[$i % 2])",
            ],
            reckless: &[
                "$i // $i", "$i % $i", "$l[$i]", "$m[$i]", "$i << $i", "$i >> $i", "$i ** ($i % 70 - 1)", "isqrt($i)",
                "index_of($l, $i)", "int($t)", "min($s)", "9223372036854775807 - $k", "$i * 3037000500", "$i << 61",
                "2 ** 53 + $i", "1 << 63", "pow_mod($i, $i, $i)", "mul_mod($i << 61, $i << 60, $i)", "lcm($i << 40, 3 ** 20)",
                "ord($t)", "sum(int($u) for $u in split($t))", "len(stepped($l, $i))", "count($b for _ in stepped(0..4, $i))",
            ],
            assignments: &[
                "@ += $i", "@ += $i", "@ -= $i", "@ *= $k", "@ //= $d", "@ %= $d", "@ **= $i & 1", "@ &= $i", "@ |= $i",
                "@ <<= $k", "@ >>= 1 + $k * 20", "(@, _) = ($i, $a)", "@ = @ xor $i", "@ xor= $i", "(_, @) = [$i, $i]",
            ],
        },
        Bool => Forms {
            literals: &["true", "true", "false"],
            linear: &[
                "$i < $i", "$i <= $i", "$i > $k", "$i >= $i", "$i == $i", "$i != $i", "$i <= $i < $i", "$b and $b", "$b or $b",
                "not $b", "$i in $l", "$i not in $k..4", "$i in {$k, 5}", "$p == $p", "$i / 2 < $i / 3", "any($b for $c)",
                "all($b for $c)", "$i % 2 == 0",
            ],
            others: &[
                "$b xor $b", "$b == $b", "$b < $b", "$x < $x", "$x == $i", "$f <= $f", "$f > $x", "$f != $i", "$t < $t",
                "$t in $t", "$o >= $o", "$p < $p", "$l == $l", "$l > $l", "$s == $s", "$s <= $s", "$m != $m", "$i in $s",
                "$i in $m", "$x in [$i, $i]", "$i in $i..<$i", "$p in KNIGHT", "$l in permutations(3)", "$l in ints(3, 0, 4)",
                "$l in subsets(6, 2)", "[$f] in reals(1, 0, 1)", "close($f, $f)", "starts_with($t, $t)", "ends_with($t, $t)",
            ],
            reckless: &["$l[$i] > 0", "$i == 0 or 6 // $i > 1"],
            assignments: &["@ = not @", "@ = @ and $b", "@ xor= $b"],
        },
        Exact => Forms {
            literals: &["(1/2)", "(2/3)", "(-3/4)", "(4/2)", "(0/1)", "(1/10)"],
            linear: &[
                "$x + $x", "$x - $i", "$x * $x", "$i / $d", "$x / $d", "-$x", "exact($i)", "(1/2) ** ($i % 4)", "$x ** 2",
                "(-2/3) ** ($i % 3 - 1)", "abs($x)", "sum($x for $c)", "product($x for $c)", "if $b { $i } else { $x }",
            ],
            others: &[
                "$x // (1/3)", "$x % (3/2)", "$x / (1 + abs($x))", "$x + √5", "√(($i % 3) ** 2)", "exact(4) ** ($i % 3 / 2)",
                "exact($i % 8 * 0.25)", "root([1, -$k], -1, 4)", "[$i, $x][$i % 2]", "min($x, $i)", "mean($l)", "round($x, $k)",
            ],
            reckless: &["$x / $x", "$i / $i", "$x ** -1", "$x % $x", "$x + exact(2) ** 70", "$x / 3037000507 / 3037000501", "mean($s)"],
            assignments: &[
                "@ += $x", "@ -= $i", "@ *= $x", "@ /= $d", "@ //= 1/2", "@ %= 2", "@ **= $i % 3", "@ **= $k", "@ = $i",
            ],
        },
        Float => Forms {
            literals: &["0.1", "0.1", "0.2", "0.3", "(-0.1)", "0.7", "0.0", "(-2.5)", "3.0"],
            linear: &[
                "$f + $f", "$f - $i", "$f * $i", "$f * $f", "$f / $d", "-$f", "abs($f)", "float($i)", "$f + $x",
                "sum($f for $c)", "[$f, $i][$i % 2]", "[0.2, 0.1, 0.3, -0.1][$i % 4]",
            ],
            others: &[
                "$f // 0.7", "$f % -1.5", "$f ** 2", "abs($f) ** 0.5", "sqrt(abs($f))", "sin($f)", "cos($i)", "tan(sin($f))",
                "asin(sin($f))", "acos(cos($f))", "atan2($f, $f)", "exp(-abs($f))", "ln(1 + abs($f))", "log2(2 + abs($i))",
                "float($x)", "product($f for $c)", "max($f, $i)", "1e16 + $f - 1e16", "pi", "round($f, $k)", "mean([$f, $i])",
            ],
            reckless: &["$f / $f", "ln($f)", "sqrt($f)", "$f ** $f", "inf", "$f * 1e308", "-0.0", "$f + 9.3e18"],
            assignments: &["@ += $f", "@ -= $x", "@ *= $f", "@ /= $d", "@ //= 0.5", "@ %= 1.5", "@ **= $k", "@ = $i"],
        },
        Text => Forms {
            literals: &["\"a\"", "\"ab\"", "\"λb.\"", "\"12\""],
            linear: &["$t ++ $t", "text($i)"],
            others: &[
                "reversed($t)", "text($a)", "f\"{$i}:{$o}\"", "$t[0]", "$t[0..0]", "swap($t ++ \"xy\", 0, 1)", "join($l, \"-\")",
                "chars($t)[0]", "replace($t, 0, \"a\")", "grid($l, 2)", "trim($t ++ \"x \")", "replace($t, \"a\", $t)",
                "chr(97 + $i % 3)", "(\"x\" ++ $t)[1..]", "stepped($t, -2)", "f\"{$i:+04}{$f:.2f}{$x:>7.1%}{$o:^{$k}}\"",
            ],
            reckless: &["$t[$i]", "chr($i)", "f\"{$x:d}\""],
            assignments: &["@ ++= \"a\""],
        },
        Colour => Forms {
            literals: &["Colour.Red", "Colour.Green", "Colour.Blue"],
            linear: &["Colour[$i % 3]"],
            others: &["max($o, $o)"],
            reckless: &["Colour[$i]"],
            assignments: &["@ = min(@, $o)"],
        },
        Cell => Forms {
            literals: &["(0, 0)", "(1, 2)", "(-1, 1)"],
            linear: &["($i, $i)", "($i, $i)", "$p + $p", "$p - $p", "$k * $p", "-$p"],
            others: &["sum($p for $c)", "ORTHOGONAL[$i & 3]", "max(zip($l, $l))", "enumerate($l)[0]"],
            reckless: &["DIAGONAL[$i]"],
            assignments: &["@ += $p", "@ -= $p", "@ *= $k", "@[0] = $i", "@[1] += $i", "(@[1], @[0]) = @"],
        },
        List => Forms {
            literals: &["[1, 2, 0]", "[2]", "[3, 1]", "(1..3)"],
            linear: &["[$i, $i]", "[$i, $k, $i]", "[$i for $C]", "[$i for $c] ++ [$k]", "0..$k"],
            others: &[
                "$l ++ $l", "repeat($i, 1 + $i % 3)", "sorted($l)", "reversed($l)", "$i % 3..<4", "swap($l ++ [$i], 0, 1)",
                "replace($l, 0, $i)", "($l ++ [1, 2])[1..1 + $i % 2]", "($l ++ [0])[[1, 0]]", "ones($i & 0x13 | 4)",
                "min(symmetries([$i, $i, $i, $i], 2))", "list($s | {1,})", "list(indices($l))", "[[$i], $l][$i % 2]",
                "([$i] ++ $l)[1..]", "($l ++ [$i])[..<1 + $i % 2]", "stepped($l, $d)", "[int($u) for $u in split(join($l, \" \"))]", "stepped(0..$k, -2)",
            ],
            reckless: &["$l[0..$i % 4]", "swap($l, $i, 0)", "$l[$i..] ++ [0]"],
            assignments: &["@[0] = $i", "@[$i % len(@)] += $i", "@[0] *= $k", "@ ++= [$i]", "@ = @ ++ [$k]"],
        },
        Set => Forms {
            literals: &["({1, 2})", "({0,})", "({0, 3, 5})"],
            linear: &["{$i, $i}", "{$i for $c}"],
            others: &["$s | $s", "$s & $s", "$s - $s", "$s xor $s", "set($l)"],
            reckless: &["$s | {64, -1}"],
            assignments: &["@ |= {$i,}", "@ -= $s", "@ &= $s", "@ = @ | {$k,}", "@ xor= $s"],
        },
        Map => Forms {
            literals: &["[1: 2]", "[0: 1, 2: 3]"],
            linear: &["[$i: $i, $k: $i]", "[$i: $i for $c]"],
            others: &["$m | $m", "tally($l)", "$m - $s", "$m - {$i, 64}"],
            reckless: &["[$l[$i]: 1]"],
            assignments: &["@[$i] = $i", "@ |= [$i: $i]", "@ -= {$i,}"],
        },
        Position => Forms {
            literals: &["nim(0)", "nim(0)", "nim(1)", "(*2)"],
            linear: &["$g + $g", "sum($g for $c)", "if $b { 0 } else { $g }"],
            others: &[
                "-$g", "$g - $g", "$i % 3 * $g", "*($i % 4)", "nim($i % 3) + $g", "octal(\"0.77\")($i % 5)",
                "subtraction([1, 1 + $k])($i % 6)", "capped($i % 5, 2)", "capped(_, $k)($i % 4)",
            ],
            reckless: &["nim(min($i, 3))"],
            assignments: &["@ += $g", "@ += $g", "@ -= $g", "@ *= $i % 3 - 1", "@ = $g + @"],
        },
    }
}

/// Expressions of any type.
#[rustfmt::skip]
pub const OF_ANY_TYPE: Templates = &[
    "if $b { $T } else { $T }", "if $b { $T } else if $b { $T } else { $T }", "[$T, $T][$i % 2]", "[$T for $C][0]",
    "if $b { let $+a = $a; $T } else { $T }", "if $b { let ($+i, $+i) = $p; $T } else { $T }",
    "if $b { var $~T = $T; $A; $0 } else { $T }", "if true { var $~T = $T; $S; $S; $0 } else { $Z }",
    "if $b { $A; $T } else { $T }", "if $b { $A; $T } else { $T }", "if $b { $J } else { $T }",
];

/// Long ways to say `@`.
#[rustfmt::skip]
pub const DISGUISES: Templates = &[
    "same(@)", "same(unused: $a, value: @)", "boxed.give(@)", "boxed(@).held", "boxed(@).kept",
    "at(boxed, count: $i).give(@)", "(@, $a)[0]", "(first: $a, second: @).second", "[$T, @][1]", "[@ for _ in 0..$k][0]",
    "get([1: @], 1, $T)", "if $b { @ } else { @ }", "if true { let $u = @; $S; $u } else { $Z }",
    "if true { let ($u, _) = (@, $a); $u } else { $Z }", "if true { var $u = $T; $u = @; $u } else { $Z }",
    "if true { var $u = $Z; var $v = @; ($u, $v) = ($v, $u); $u } else { $Z }",
    "if true { var $u = [[$Z], [$T]]; let $v = $u; $u[1][0] = @; [$v[1][0], $u[1][0]][1] } else { $Z }",
    "if true { var $u = (part: $Z, rest: $i); $u.part = @; $u.part } else { $Z }",
    "if true { var $u = $Z; for $v in 0..2 { if $v == 0 { continue }; $u = @; break }; $u } else { $Z }",
    "if true { var $u = $Z; var $v = true; while $v { $u = @; $v = false }; $u } else { $Z }",
    "if true { var $u = @; ($u, if $b { $u = $T; 0 } else { 1 })[0] } else { $Z }",
    "if true { var $u = $Z; let $v = same(if true { $u = @; 1 } else { 0 }); [$Z, $u][$v] } else { $Z }",
];

/// Long ways to say the number `@`.
#[rustfmt::skip]
pub const NUMBER_DISGUISES: Templates = &[
    "@ + 2 - 2", "-(-@)", "max(@, @)", "sum(@ for _ in [1])", "product([@, 1])", "min([@])", "@ ** 1",
    "if true { var $u = @; $u += 3; $u -= 3; $u } else { $Z }", "if true { var $u = @; $u *= -1; $u **= 1; -$u } else { $Z }",
];

#[rustfmt::skip]
pub const STATEMENTS: Templates = &[
    "$A", "$A", "$A", "$A", "if $b { $S }", "if $b { $S } else { $S; $S }", "if $b { let $+a = $a; $S }",
    "if $b { var $~a = $a; $A; $S }", "for $+i in $l { $B }", "for $+i in 0..<$k { $B }", "for $+i in $s { $B }",
    "for ($+i, $+i) in $m { $B }", "for $+t in $t[0..0] { $B }", "if true { var $u = 0; while $u < $k { $u += 1; $B } }",
    "if $b { $J }", "if $b { $J }", "let _ = $a", "assert $b or true", "assert all($b or true for $c)",
    "for $+i in stepped($i % 3..$i % 7, $d) { $B }", "for ($+i, $+i) in [[$i, $i]] { $B }",
];

pub const RECKLESS_STATEMENTS: Templates =
    &["assert $b", "assert $i != $i, \"a message\"", "assert all($i < $i for $c)", "if true { let (_, _) = $l }"];

/// A comprehension's first clause. Each has an element.
#[rustfmt::skip]
pub const SOURCES: Templates = &[
    "$+i in 0..$k", "$+i in 1..3", "$+i in [$i, $i]", "$+i in $l", "$+i in 0..$i % 3", "$+i in set([$i, 1])", "$+i in $p",
    "($+i, $+i) in enumerate($l)", "($+i, $+i) in zip($l, $l)", "$+p in ORTHOGONAL", "($+i, _) in [1: $i]", "$+o in Colour",
];

/// What follows a helper's parameters.
#[rustfmt::skip]
pub const BODIES: Templates = &[
    "= $T", "= $T", "{ $S; return $T }", "{ var $~T = $T; $S; $S; $0 }", "{ var $~T = $T; $A; $0 }",
    "{ if $b { return $T }; $T }", "{ for $+i in $l { if $b { return $T } }; $T }",
];
