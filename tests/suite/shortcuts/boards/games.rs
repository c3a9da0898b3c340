//! Whole games on a board, and the searches that are run on them.

use super::author::{Author, tight};
use super::board::{Board, ENUMS};
use super::cells::Stone;
use super::choices::Choices;
use super::comparison::{Case, Input, Reference};
use super::models::NATIVE_CELLS;
use super::patterns::Sides;

/// What a game's state holds beside its board.
struct Extras {
    /// `left`, the moves until the game is stopped.
    has_counter: bool,
    /// `winner`, which the move that completes a line sets.
    has_winner: bool,
    /// `points`, to which moves add the estimate as it stands in the middle of their bodies.
    has_points: bool,
    has_turn_clause: bool,
    /// `extra`, of which the estimate takes notice.
    variable: Option<Variable>,
    /// `gains`, to which moves add counts of cells.
    tally: Option<Variable>,
}

/// A start, a statement in which `ROW` and `COLUMN` are the move's cell, and an Int made of it.
type Variable = (&'static str, &'static str, &'static str);

#[rustfmt::skip]
const VARIABLES: &[Variable] = &[
    ("1", "extra = -extra", "extra"),
    ("1", "let _ = extra", "[5, 7][extra]"),
    ("0", "extra = (extra + 1) % 3", "[5, 7, 11][extra]"),
    ("false", "extra = ROW > COLUMN", "int(extra)"),
    ("false", "extra = not extra", "if extra { 2 } else { 3 }"),
    ("(0, 1)", "extra *= -1", "extra[1]"),
    ("(-1, -1)", "extra = (ROW, COLUMN)", "extra[0] - 2 * extra[1]"),
    ("\"a\"", "extra = if extra == \"a\" { \"bb\" } else { \"a\" }", "len(extra)"),
    ("1/2", "extra += 1", "floor(extra)"),
    ("[]", "extra ++= [COLUMN]", "sum(extra)"),
    ("[0, 0, 0]", "extra[COLUMN % 3] += 1", "extra[0] + max(extra)"),
    ("repeat(0, 12)", "extra[(ROW + COLUMN) % 12] = 1 - extra[ROW % 12]", "sum(k * extra[k] for k in 0..<12)"),
    ("{}", "extra = extra xor {(ROW, COLUMN),}", "sum(y + 1 for (y, _) in extra)"),
    ("{}", "extra = {ROW % 5, COLUMN % 11}", "len(extra) + int(2 in extra)"),
];

/// In these `AMOUNT` is a count, and `MOVER` is 0 or 1. The later ones overflow, or do more than add.
#[rustfmt::skip]
const TALLIES: &[Variable] = &[
    ("0", "gains += AMOUNT", "gains"),
    ("5", "gains = gains - 3 * AMOUNT", "gains"),
    ("[0, 0]", "gains[MOVER] += AMOUNT", "gains[0] - 2 * gains[1]"),
    ("[4, 4]", "gains[MOVER] += 1 + AMOUNT; gains[1 - MOVER] -= AMOUNT", "gains[0] - 2 * gains[1]"),
    ("[0, 0, 0]", "gains[COLUMN % 3] += AMOUNT", "gains[0] + 5 * gains[2]"),
    ("[0, 0]", "gains[COLUMN % 3] += AMOUNT", "gains[1]"),
    ("9223372036854775803", "gains += AMOUNT", "gains % 7"),
    ("[9223372036854775806, 0]", "gains[MOVER] += AMOUNT; gains[MOVER] -= AMOUNT", "gains[1]"),
    ("0", "gains += AMOUNT; gains += 9223372036854775803; gains -= 9223372036854775803", "gains"),
    ("0", "gains += gains % 2 + AMOUNT", "gains"),
    ("[0, 0]", "gains[MOVER] += AMOUNT; if gains[MOVER] > 2 { gains[MOVER] = 0 }", "gains[0] - 2 * gains[1]"),
];

pub fn game(mut choices: Choices) -> (Case, Choices) {
    let board = Board::new(&mut choices, true);
    let has_players = choices.chance(50) && board.marks == ENUMS && !board.is_by_player();
    let [first, second] = if has_players { ["X", "O"] } else { ["MAX", "MIN"] };
    let mut author = Author::new(choices, board, &format!("turn == {first}"));
    let [has_counter, has_winner, has_points, has_turn_clause] = [25, 15, 15, 8].map(|percent| author.chance(percent));
    let variable = author.chance(25).then(|| author.choices.one_of(VARIABLES));
    let tally = author.chance(25).then(|| author.choices.one_of(TALLIES));
    let extras = Extras { has_counter, has_winner, has_points, has_turn_clause, variable, tally };
    author.members.extend(tally.map(|(start, ..)| format!("state gains = {start}")));
    author.members.extend(variable.map(|(start, ..)| format!("state extra = {start}")));
    let members = [
        (has_players, "players: [X, O]"),
        (has_counter, "state left = 99"),
        (has_winner, "state winner = 0"),
        (has_points, "state points = 0"),
    ];
    author.members.extend(members.iter().filter(|member| member.0).map(|member| member.1.to_owned()));
    author.part(Author::declare_state);
    if has_turn_clause {
        let [mine, theirs] = author.players().map(|side| author.population(&side));
        author.members.push(format!("turn: if {mine} <= {theirs} {{ {first} }} else {{ {second} }}"));
    }
    let sides = author.part(|author| author.mover_and_opponent(has_players));
    let judged = if author.chance(20) { sides.clone() } else { author.players() };
    let estimate = author.part(|author| author.estimate(&judged));
    let estimate = match variable {
        Some((.., number)) => format!("({estimate}) {} ({number})", author.pick(&["+", "*"])),
        None => estimate,
    };
    let estimate = author.perhaps_derived(estimate);
    author.part(|author| moves(author, &sides, &estimate, &extras));
    author.part(|author| clauses(author, &sides, &estimate, &extras));
    let inputs = author.rounds(|author| questions(author, has_counter));
    let heading = format!("game subject{}", author.board.parameters());
    author.case(&heading, inputs)
}

fn moves(author: &mut Author, sides: &Sides, estimate: &str, extras: &Extras) {
    let counting = if extras.has_counter { "left -= 1\n" } else { "" };
    let moves = author.some_moves(sides);
    for made in &moves {
        let mut statements = made.statements.clone();
        if let Some((_, change, _)) = extras.variable {
            statements.push(change.replace("ROW", &tight(&made.target.r)).replace("COLUMN", &tight(&made.target.c)));
        }
        if let Some((_, adding, _)) = extras.tally {
            let adding = adding.replace("MOVER", &format!("int({})", author.is_first));
            let adding = adding.replace("COLUMN", &tight(&made.target.c));
            statements.push(author.part(|author| author.tallying(&made.target, sides, &adding)));
        }
        if extras.has_points && author.chance(50) {
            statements.push(author.marking(&made.target, &format!("points = (points * points + {estimate}) % 7")));
        }
        for scoring in ["points = (points + ESTIMATE) % 7", "points -= sign(ESTIMATE)"] {
            if extras.has_points && author.chance(70) {
                statements.insert(author.below(statements.len() + 1), scoring.replace("ESTIMATE", estimate));
            }
        }
        if extras.has_winner {
            let wins = author.part(|author| author.completes_line(&made.target, &sides[0]));
            statements.push(format!("if {wins} {{ winner = if {} {{ 1 }} else {{ -1 }} }}", author.is_first));
        }
        if author.chance(15) && !extras.has_turn_clause {
            statements.push(format!("if {} {{ again() }}", author.pattern(&made.target, sides, 0)));
        }
        if author.is_irregular() {
            let cell = author.some_cell();
            let leaving = format!("if {} {{ return }}", author.pattern(&cell, sides, 0));
            statements.insert(author.below(statements.len()), leaving);
        }
        let heading = author.part(|author| author.heading(made, &[]));
        let attribute = match author.below(20) {
            1 | 2 => format!(" with priority: len(text({})) % 3", made.names()[0]),
            3 => format!(" with priority: {estimate}"),
            4 if extras.has_counter => format!(" with reward: sign({estimate})"),
            _ => String::new(),
        };
        author.members.push(format!("{heading}{attribute} {{\n{counting}{}\n}}", statements.join("\n")));
    }
    if author.chance(25) {
        let guard = if author.chance(20) { "true".to_owned() } else { author.part(|author| author.is_stuck(&moves)) };
        author.members.push(format!("move pass when {guard} {{\n{counting}}}"));
    }
    if extras.has_counter && author.chance(15) {
        let cell = author.some_cell();
        let [clearing, filling] = [Stone::None, Stone::Opponent].map(|stone| author.put(&cell, stone, sides));
        author.members.push(format!(
            "chance toss(heads in [true, false]) when left % 3 == 2 {{\n\
             {counting}if heads {{ {clearing} }} else {{ {filling} }}\n}}"
        ));
    }
}

fn clauses(author: &mut Author, sides: &Sides, estimate: &str, extras: &Extras) {
    let estimate = if extras.has_points { format!("{estimate} + 101 * points") } else { estimate.to_owned() };
    let estimate = extras.tally.iter().fold(estimate, |estimate, (.., number)| format!("{estimate} + 53 * ({number})"));
    let stuck = format!("if {} {{ -70000 }} else {{ 70000 }}", author.is_first);
    let mut utility = author.pick(&["0", &stuck, &format!("50000 * sign({estimate})"), &estimate]);
    let mut endings = Vec::from_iter(extras.has_counter.then(|| "left == 0".to_owned()));
    if extras.has_winner {
        endings.push("winner != 0".to_owned());
        utility = format!("if winner != 0 {{ 80000 * winner }} else {{ {utility} }}");
    } else if author.chance(80) {
        let judged = if author.chance(20) { sides.clone() } else { author.players() };
        let [first, second] = author.for_both(&judged, Author::victory).map(|won| author.perhaps_derived(won));
        // A win that ties with estimates tests which of them the search prefers.
        let win = author.pick(&[90000, 90000, 90000, 1]);
        utility = format!("if {first} {{ {win} }} else if {second} {{ -{win} }} else {{ {utility} }}");
        endings.extend([first, second].into_iter().skip(usize::from(author.chance(15))));
    }
    let is_over = if endings.is_empty() { "false".to_owned() } else { endings.join(" or ") };
    author.members.extend((!endings.is_empty()).then(|| format!("terminal: {is_over}")));
    author.members.extend([format!("utility: {utility}"), format!("fn is_over() = {is_over}")]);
    if !author.chance(12) {
        let scale = if author.chance(12) { author.pick(&[" * 0.5", " / 3"]) } else { String::new() };
        author.members.push(format!("evaluate: {}{scale}", tight(&estimate)));
    }
    if author.chance(6) && !extras.has_points && extras.variable.or(extras.tally).is_none() {
        let others = [(extras.has_counter, ", left"), (extras.has_winner, ", winner")];
        let others: String = others.iter().filter(|other| other.0).map(|other| other.1).collect();
        author.members.push(format!("key: ({}{others})", author.board.variables().join(", ")));
    }
    if author.chance(6) {
        let [_, loses] = author.for_both(sides, Author::victory);
        author.members.push(format!("legal: not {}", tight(&loses)));
    }
}

fn questions(author: &mut Author, has_counter: bool) -> Vec<Input> {
    let ordering = author.pick(&["Written", "Reversed", "Priority", "Shuffled", "BestFirst"]);
    let switches = ["table", "deepening", "killer", "history"].map(|name| format!("{name}: {}", author.chance(40)));
    let refined = format!("solve(s, alphabeta(depth: depth, ordering: {ordering}, {}))", switches.join(", "));
    let mut shallow = vec!["solve(s, alphabeta(depth: depth))", &refined, "perft(s, depth)"];
    let mut deep =
        vec!["solve(s, mcts(playouts: 6))", "options(s, minimax(depth: deep))", "solve(s, alphabeta(depth: deep))"];
    if has_counter {
        shallow.extend(["census(at(s, left: depth))", "solve(at(s, left: depth), retrograde)"]);
        deep.extend(["census(at(s, left: deep))", "solve(at(s, left: deep), minimax)"]);
        deep.push("solve(at(s, left: deep)).value");
    }
    let plain = ["solve(s, minimax(depth: depth))", "options(s, minimax(depth: depth))"];
    // It leaves in `deep` the last depth that it could afford.
    let deepening = format!(
        "var before = 1; for d in 1..9 {{ let r = solve(s, minimax(depth: d)); print(r); deep = d; \
         if r.leaves == 1 or r.nodes * r.nodes > {} * before {{ break }}; before = r.nodes }}",
        NATIVE_CELLS / author.effort
    );
    let mut inputs = vec![
        Input::asking(Reference::Interpreter, author.pick(&plain)),
        Input::asking(Reference::Interpreter, author.pick(&shallow)),
        Input::asking(Reference::PlainNative, deepening),
        Input::asking(Reference::PlainNative, author.pick(&deep)),
    ];
    if author.chance(40) {
        inputs.push(Input::asking(Reference::SameLayout, "solve(s, tuned(depth: depth))"));
        let values = "[solve(s, search).value for search in [minimax(depth: deep), tuned(depth: deep)]]";
        inputs.push(Input::asking(Reference::PlainNative, values));
    }
    inputs
}
