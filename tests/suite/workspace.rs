//! The public Rust API, and what one input leaves for the next.

use std::sync::{Arc, Mutex};

use nimply::{Host, Options, OutputKind, Severity, Workspace};

#[derive(Default)]
struct Collector(Mutex<Vec<String>>);

impl Host for Collector {
    fn output(&self, _kind: OutputKind, text: &str) {
        self.0.lock().unwrap().push(text.to_owned());
    }
}

/// Runs the inputs in one workspace, and gives what each printed or its first error.
fn session(inputs: &[&str]) -> Vec<String> {
    let host = Arc::new(Collector::default());
    let mut workspace = Workspace::new(Options::default(), host.clone());
    let run = |input: &&str| {
        let outcome = workspace.run("input", input);
        let printed = std::mem::take(&mut *host.0.lock().unwrap()).join(" ");
        outcome.map_or_else(|error| format!("error: {}", error.messages()[0].text()), |()| printed)
    };
    inputs.iter().map(run).collect()
}

const GAME: &str =
    "fn prize() = 1\ngame g { state n = 1; move go when n > 0 => n -= 1; let won = prize(); utility: won }";

#[test]
fn a_redefinition_reaches_its_users_and_leaves_computed_values() {
    let inputs = [GAME, "let old = g", "fn prize() = 0.5", "print(solve(g).value, solve(old).value, g.won, old.won)"];
    assert_eq!(session(&inputs)[3], "0.5 1 0.5 1");
    assert_eq!(session(&["let k = 1\nfn f() = k\nlet first = f()", "let k = k + 1", "print(f(), first)"])[2], "2 1");
}

#[test]
fn a_redefinition_that_breaks_a_user_is_refused() {
    let said = session(&[GAME, "fn prize() = \"gold\"", "prize()"]);
    assert_eq!(said[1..], ["error: `utility:` must be a number, but this is a String", "1"]);
}

#[test]
fn an_unrelated_definition_keeps_a_models_type() {
    assert_eq!(session(&[GAME, "let old = g", "fn other() = 2", "fn other() = 3", "old == g"])[4], "true");
}

#[test]
fn redefining_an_enum_reaches_a_game_with_parameters() {
    let game = "enum Side { A, B }\ngame g(n) { players: Side; utility: n }\ng(1).turn";
    assert_eq!(session(&[game, "enum Side { C, D }", "g(1).turn"]), ["A", "", "C"]);
}

#[test]
fn hiding_a_built_in_is_a_redefinition() {
    assert_eq!(session(&["fn f(x) = abs(x)\nf(-1)", "fn abs(x) = 7", "f(-1)"]), ["1", "", "7"]);
}

#[test]
fn a_failed_input_changes_nothing() {
    let said = session(&["var xs = [1]", "xs ++= [2]\nlet y = 5\nfn f() = 1\n1 // 0", "xs", "y", "f()"]);
    assert_eq!(said[1..], ["error: division by zero", "[1]", "error: unknown name `y`", "error: unknown name `f`"]);
}

#[test]
fn rules_of_a_failed_input_are_not_mistaken_for_later_ones() {
    let game = |prize: i32| {
        format!("game g {{ state n = 1; move go when n > 0 => n -= 1; utility: {prize} }}\nsolve(g).value")
    };
    assert_eq!(session(&[&(game(1) + "\nassert false"), &game(2)])[1], "2");
}

#[test]
fn a_var_lasts_and_widens_across_inputs() {
    let said = session(&["var x = 1", "x += 0.5", "var x = text(x)", "x", "fn x() = 3", "x()"]);
    assert_eq!([&said[3], &said[5]], ["1.5", "3"]);
}

#[test]
fn an_enums_values_go_with_it() {
    assert_eq!(session(&["enum E { A, B }", "enum E { A }", "B"])[2], "error: unknown name `B`");
}

#[test]
fn an_enum_may_grow_under_its_functions_games_and_values() {
    let before = "enum C { R, G }\nlet best = G\nvar seen = [G: {R}]\nfn is_best(c) = c == best\n\
                  game g { state c = R; utility: 0 }\nfn is_red(m) = m.c == R\nprint(is_best(R), is_red(g))";
    let said =
        session(&[before, "enum C { B, G, R }", "seen[B] = {G}\nprint(is_best(G), is_best(B), is_red(g), seen)"]);
    assert_eq!(said, ["false true", "", "true false true [B: {G}, G: {R}]"]);
    assert_eq!(session(&[before, "enum C { G, B }"])[1], "error: unknown name `R`");
}

#[test]
fn a_call_with_an_old_model_does_not_hold_up_a_redefinition() {
    let before = "game g { state a = 1; utility: 0 }\nfn read(m) = m.a\nfn twice(m) = 2 * read(m)\ntwice(g)";
    assert_eq!(
        session(&[before, "game g { state b = 4; utility: 0 }", "fn read(m) = m.b", "twice(g)"]),
        ["2", "", "", "8"]
    );
}

#[test]
fn a_refused_or_failed_redefinition_can_be_tried_again() {
    let inputs = [GAME, "fn prize() = \"gold\"", "fn prize() = 2\nassert false", "g.won", "fn prize() = 3", "g.won"];
    let said = session(&inputs);
    assert_eq!([&said[3], &said[5]], ["1", "3"]);
}

#[test]
fn a_rule_may_not_reach_an_earlier_inputs_print() {
    let said = session(&["fn a() { print(1); 1 }\nfn b() = a()\nb()", "game g { utility: b() }"]);
    assert_eq!(said[1], "error: a model's rules may not print");
}

#[test]
fn an_error_has_a_kind_and_a_place_and_the_default_host_reads_no_files() {
    let mut workspace = Workspace::new(Options::default(), Arc::new(Collector::default()));
    let error = workspace.run("notes", "\n  lines(\"Cargo.toml\")").unwrap_err();
    let place = error.messages()[0].location().unwrap();
    assert_eq!((error.severity(), place.source.as_str(), place.line, place.column), (Severity::Runtime, "notes", 2, 3));
}

#[test]
fn a_host_has_no_input_unless_it_gives_some() {
    assert_eq!(session(&["input()"]), ["error: cannot read standard input: there is none here"]);
}
