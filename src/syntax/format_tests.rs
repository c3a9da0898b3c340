//! The formatter's style, and the evidence that it keeps a program's meaning.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::parser::parse;
use super::tests::{sample_programs, source};
use super::{Class, format, highlight, is_complete};

fn formatted(text: &str) -> String {
    format(&source(text)).unwrap_or_else(|faults| panic!("{faults:?} in:\n{text}"))
}

/// The syntax tree without its places, if the text parses.
fn meaning(text: &str) -> Option<String> {
    let (file, faults) = parse(&source(text));
    let tree = format!("{file:?}");
    let pieces = tree.split("Span { start: ").enumerate();
    let without_span = |(place, piece): (usize, &str)| {
        piece.split_once('}').filter(|_| place > 0).map_or(piece, |(_, rest)| rest).to_owned()
    };
    faults.is_empty().then(|| pieces.map(without_span).collect())
}

fn comments(text: &str) -> Vec<&str> {
    let comments = highlight(text).into_iter().filter(|(_, class)| *class == Class::Comment);
    comments.map(|(range, _)| text[range].trim_end()).collect()
}

fn assert_faithful_and_stable(text: &str) {
    let once = formatted(text);
    assert_eq!(meaning(&once), meaning(text), "{text}");
    assert_eq!(comments(&once), comments(text), "{text}");
    assert_eq!(formatted(&once), once, "{text}");
}

#[test]
fn spacing_and_indentation_follow_one_style() {
    let untidy = "


#  kept as it is
game  g( n=3 ){

\tstate x=[ 1,-2 ] # short
      move m( i in 0 ..< n )when x [i]>0 # longer
with priority:- i {x[i]-=1;
if i>0{again ( )}
else{
x=[]}
}



utility:if a{1 / 2}
else if b {
a/2**-1
}else{ - -1 }

}
tree t=A:MAX[[+1],chance[1/2=>( x[0] ),1/2=>-2]];
enum E{
A,
B}
{ 0,*2|{ | } }  ==  f\"{ a+1 }\"
";
    let tidy = "\
#  kept as it is
game g(n = 3) {
  state x = [1, -2]                 # short
  move m(i in 0..<n) when x[i] > 0  # longer
    with priority: -i { x[i] -= 1
    if i > 0 { again() }
    else {
      x = [] }
  }

  utility: if a { 1/2 }
    else if b {
      a / 2 ** -1
    } else { - -1 }
}
tree t = A: MAX [[+1], chance [1/2 => (x[0]), 1/2 => -2]]
enum E {
  A,
  B }
{0, *2 | {|}} == f\"{ a+1 }\"
";
    assert_eq!(formatted(untidy), tidy);
    assert_eq!(formatted(""), "");
}

#[test]
fn every_sample_keeps_its_meaning() {
    let programs = sample_programs();
    programs.iter().filter(|(_, text)| meaning(text).is_some()).for_each(|(_, text)| assert_faithful_and_stable(text));
}

/// Fills each `@` of one of the templates with one of `parts`.
fn filled(templates: &'static [&'static str], parts: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    (prop::sample::select(templates), prop::collection::vec(parts, 3))
        .prop_map(|(template, parts)| parts.iter().fold(template.to_owned(), |text, part| text.replacen('@', part, 1)))
}

/// Programs in which a space is a place for any spacing, and `¶` a place where the line may also break.
fn program() -> impl Strategy<Value = String> {
    const ATOMS: &[&str] =
        &["x", "1", "2.5", "λ", "state", "\"a#b\"", "f\"{x}\"", "[ : ]", "{ | }", "true", "\"\"\"a\n\tb\"\"\""];
    const EXPRESSIONS: &[&str] = &[
        "@ +¶@",
        "@ -¶@",
        "@ ×¶@",
        "@ /¶@",
        "@ ++¶@",
        "@ **¶@",
        "@ <¶@",
        "(@¶ and\t@)",
        "(@ ..<¶@)",
        "(not\t@)",
        "-\t@",
        "+\t@",
        "*\t@",
        "√ @",
        "f (¶@ ,¶k :¶@¶)",
        "( @ ) [ @ ] . y",
        "[¶@ ,¶@ ,¶]",
        "[ @\t¶for\tx\tin\t@\t¶if\t@ ]",
        "( { @ |¶@ } )",
        "if\t@ {¶@¶}¶else {¶@ ; @¶}",
    ];
    const STATEMENTS: &[&str] = &[
        "@",
        "let\t( a , _ ) =¶@",
        "x +=¶@ ;",
        "assert\t@ ,¶@",
        "fn\tf (¶a = @¶) {¶return\t@¶}",
        "fn\tg ( ) =¶@",
        "for\tx\tin\t@ {¶while\t@ { }¶}",
        "enum\tE {¶A ,¶B¶}",
        "tree\tt =¶A : MIN [¶- 1 / 2 ,¶chance [ 1 => ( @ ) ]¶]",
        "game\tg {¶state\ts = 0\nmove\tm ( i\tin\t@ )\t¶when\t@\t¶with\tp : 1¶=> s = 1\nkey :¶@¶}",
    ];
    const SPACES: &[&str] = &["", " ", "  ", "\t", "\u{a0}"];
    const BREAKS: &[&str] = &["", " ", "\n", "\n\n\n      ", " # note \n\t", "\r\n# {\r\n "];
    let atom = prop::sample::select(ATOMS).prop_map(str::to_owned);
    let expression = atom.prop_recursive(3, 12, 3, |inner| filled(EXPRESSIONS, inner));
    let statements = prop::collection::vec(filled(STATEMENTS, expression), 1..4);
    (statements, prop::collection::vec(any::<prop::sample::Index>(), 17)).prop_map(|(statements, choices)| {
        let spaced = |(c, choice): (char, &prop::sample::Index)| match c {
            ' ' => (*choice.get(SPACES)).to_owned(),
            '¶' => (*choice.get(BREAKS)).to_owned(),
            _ => c.to_string(),
        };
        statements.join("\n").chars().zip(choices.iter().cycle()).map(spaced).collect()
    })
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn random_programs_keep_their_meaning(text in program()) {
        prop_assume!(meaning(&text).is_some());
        assert_faithful_and_stable(&text);
    }

    #[test]
    fn damaged_programs_are_formatted_faithfully_or_refused_with_a_place(
        text in program(),
        cuts in prop::collection::vec((any::<prop::sample::Index>(), "[(){}\\[\\]\"'\\\\,:;|=\n f#]{0,2}"), 1..4),
    ) {
        let mut text = text;
        for (place, inserted) in cuts {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            text.replace_range(start..text.ceil_char_boundary(start + 1), &inserted);
        }
        match format(&source(&text)) {
            Ok(_) => {
                assert_faithful_and_stable(&text);
                prop_assert!(is_complete(&text));
            }
            Err(faults) => prop_assert!(faults.iter().all(|fault| fault.span.is_some()), "{faults:?} in:\n{text}"),
        }
    }
}
