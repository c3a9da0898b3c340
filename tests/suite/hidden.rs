//! Games with hidden information, as users meet them. The engine is compared with brute force in its own tests.

use crate::support::{Folder, Run, run, run_on_both};

/// MAX is dealt a card and may bluff, and MIN sees only the bet. The value is 1/3.
const BLUFF: &str = "
game bluff {
  state card = \"\"
  state bets = []
  chance deal(c in [\"ace\", \"deuce\"]) when card == \"\" => card = c
  move yield when len(bets) < 2 => bets ++= [0]
  move stake when len(bets) < 2 => bets ++= [1]
  sees(p): (if p == MAX { card } else { \"\" }, bets)
  terminal: 0 in bets or len(bets) == 2
  utility: if bets == [0] { -1 } else if bets == [1, 0] { 1 } else if card == \"ace\" { 2 } else { -2 }
  show: card
}
";

fn with_bluff(script: &str) -> Run {
    run(&format!("{BLUFF}{script}"))
}

/// A game in which nature picks 0 or 1, and MAX has two turns to name it.
fn guessing(sees: &str) -> String {
    let game = format!(
        "game guess {{
           state secret = -1
           state step = 0
           state named = -1
           turn: MAX
           chance pick(k in 0..1) when secret < 0 => secret = k
           chance tick when secret >= 0 and step == 0 => step = 1
           move wait when step == 1 => step = 2
           move name(k in [secret, 1 - secret]) when step == 2 => named = k
           sees: {sees}
           terminal: named >= 0
           utility: int(named == secret)
         }}
         let found = equilibrium(guess)
         print(found.value, found.exact, census(guess).information_sets)"
    );
    run_on_both(&game).succeeds()
}

#[test]
fn a_glimpse_is_remembered_and_the_order_of_moves_tells_nothing() {
    assert_eq!(guessing("0"), "1/2 true 2\n");
    assert_eq!(guessing("if step == 0 { secret } else { -1 }"), "1 true 4\n");
    assert_eq!(guessing("{step, secret + 70} - {70, 71}"), "1/2 true 2\n");
}

#[test]
fn every_search_that_would_look_is_refused() {
    for call in [
        "solve(GAME)",
        "solve(GAME, mcts)",
        "options(GAME)",
        "strategy(GAME, MAX)",
        "solve(GAME, careless(tuned, 0.5))",
    ] {
        with_bluff(&call.replace("GAME", "bluff")).fails(2, "use `equilibrium`");
        let from_file = call.replace("GAME", "read_efg(\"b.efg\")");
        with_bluff(&format!("draw(bluff, \"b.efg\")\n{from_file}")).fails(1, "use `equilibrium`");
    }
    for call in ["tablebase(bluff)", "race(bluff, [tuned, mcts])", "solve(after(bluff, [\"deal(ace)\"]))"] {
        with_bluff(call).fails(2, "use `equilibrium`");
    }
    with_bluff("[solve(bluff, s).value for s in [random_play, minimax]]").fails(1, "use `equilibrium`");
    with_bluff("play(bluff, tuned)").fails(1, "`equilibrium`");
    let walks = "print(perft(bluff, 2), len(reachable(bluff)), abs(solve(bluff, random_play).value) <= 2)";
    assert_eq!(with_bluff(walks).succeeds(), "4 11 true\n");
}

#[test]
fn a_gambit_file_keeps_the_information_sets() {
    let script = "draw(bluff, \"b.efg\")
                  draw(read_efg(\"b.efg\"), \"again.efg\")
                  let (ours, read) = (equilibrium(bluff), equilibrium(read_efg(\"again.efg\")))
                  assert [row.odds for row in ours.strategy] == [row.odds for row in read.strategy]
                  print(read.value, read.information_sets, [row.seat for row in read.strategy])";
    assert_eq!(with_bluff(script).succeeds(), "1/3 3 [1, 1, 2]\n");
}

#[test]
fn play_shows_only_what_the_player_sees() {
    let as_min = |seed: usize| {
        let folder = Folder::new();
        folder.write("b.game", format!("{BLUFF}play(bluff, side: MIN)"));
        folder.nimply_with_input(&["b.game", "--seed", &seed.to_string()], "hint\nstake\n").succeeds()
    };
    let games: Vec<String> = (0..24).map(as_min).collect();
    assert!(games.iter().all(|game| !["ace", "deuce", "deal", "MAX plays"].iter().any(|secret| game.contains(secret))));
    // MAX stakes on an ace, and on a deuce both bluffs and gives up.
    for ending in ["with 2 for MAX", "with -2 for MAX", "with -1 for MAX"] {
        assert!(games.iter().any(|game| game.contains(ending)), "{ending}");
    }
    let asked = games.iter().filter(|game| game.contains("MIN sees (\"\", [1])"));
    assert!(asked.map(|game| assert!(game.contains("plays yield: 1/3, stake: 2/3"), "{game}")).count() > 8);
}

#[test]
fn pictures_join_the_nodes_of_an_information_set() {
    let folder = Folder::new();
    let outline = folder.run(&format!("{BLUFF}draw(equilibrium(bluff))\ndraw(bluff, \"b.dot\")"), &[]).succeeds();
    assert_eq!(outline.matches("set 1: MIN").count(), 2, "{outline}");
    assert!(outline.contains("stake: 1/3") && !outline.contains("set 2"), "{outline}");
    assert_eq!(folder.read("b.dot").matches("style=dotted").count(), 1);
}

#[test]
fn rows_are_read_back_and_checked() {
    let script = "let (best, rough) = (equilibrium(bluff), equilibrium(bluff, cfr(iterations: 7)))
                  assert exploitability(bluff, best) == 0 and exploitability(bluff, reversed(best.strategy)) == 0
                  assert exploitability(bluff, rough.strategy) == rough.exploitability and rough.exploitability > 0
                  assert all(sum(odds for (_, odds) in row.odds) == 1 for row in rough.strategy)
                  exploitability(bluff, [(player: r.player, sees: r.sees, odds: [\"stake\": 1.0]) for r in best.strategy])";
    assert_eq!(with_bluff(script).succeeds(), "1/4\n");
    let with_odds = |odds| format!("[(player: r.player, history: r.history, odds: {odds}) for r in rows]");
    for (rows, error) in [
        ("rows[1..]".to_owned(), "no row for MAX seeing (\"ace\", [])"),
        ("rows ++ [rows[0]]".to_owned(), "row 3 of the strategy is for no information set"),
        (with_odds("[\"stake\": 1/2]"), "sum to 1/2"),
        (with_odds("[\"steak\": 1]"), "not a move there"),
        (with_odds("[\"stake\": 2, \"yield\": -1]"), "the odds -1"),
    ] {
        with_bluff(&format!("let rows = equilibrium(bluff).strategy\nexploitability(bluff, {rows})")).fails(1, error);
    }
    with_bluff("exploitability(bluff, minimax)").fails(2, "`random_play`");
}

#[test]
fn only_unrounded_numbers_give_an_exact_answer() {
    let script =
        "fn report(m) { let found = equilibrium(m); print(found.exact, close(found.value, m[0][0] / 2, 1e-12)) }
                  report([[0.3, 0.0], [0.0, 0.3]])
                  report([[sqrt(2), 0.0], [0.0, sqrt(2)]])
                  report([[√2, 0], [0, √2]])
                  let far = exact(10) ** 30
                  print(equilibrium([[far + 2, far - 3], [far - 3, far + 4]]).value - far)";
    assert_eq!(run(script).succeeds(), "true true\nfalse true\nfalse true\n-1/12\n");
}

#[test]
fn rounding_is_noticed_in_every_part_of_a_result() {
    let is_exact = |weight: &str, reward: &str, utility: &str| {
        let game = format!(
            "game g {{
               state card = 0
               state named = 0
               chance deal(k in 1..2) when card == 0 with weight: {weight} => card = k
               move name(k in 1..2) when card > 0 and named == 0 with reward: {reward} => named = k
               sees: named
               utility: {utility}
             }}
             equilibrium(g).exact"
        );
        run_on_both(&game).succeeds() == "true\n"
    };
    assert!(is_exact("[1e-20, 0.7][k - 1]", "k / 3", "0.25 * card"));
    assert!(is_exact("k", "[1e-20, 0.1][k - 1]", "0.5 * card"));
    for weight in ["[exp(-50), 1.0][k - 1]", "exp(50 * k)", "1e17 + k"] {
        assert!(!is_exact(weight, "0", "card"), "{weight}");
    }
    assert!(!is_exact("1", "1 / 3", "sqrt(card)"));
    assert!(!is_exact("1", "1e-20", "sqrt(card)"));
    assert!(!is_exact("1", "sqrt(2)", "100 * card"));
    let trees = "tree rough = chance [(1 / sqrt(2)) => 1, (1 - 1 / sqrt(2)) => 0]
                 tree even = chance [0.5, 1, 3]
                 print(equilibrium(rough).exact, equilibrium(even).exact, equilibrium(even).value)";
    assert_eq!(run(trees).succeeds(), "false true 3/2\n");
}

#[test]
fn play_does_not_show_whether_an_unseen_move_was_made() {
    let told = |unseen: usize| {
        let game = format!(
            "game g {{
               state left = {unseen}
               state is_done = false
               chance shuffle when left > 0 => left -= 1
               move stop when not is_done => is_done = true
               sees: is_done
               utility: 1
             }}
             play(g)"
        );
        let folder = Folder::new();
        folder.write("g.game", game);
        folder.nimply_with_input(&["g.game"], "stop\n").succeeds()
    };
    assert_eq!(told(0), told(2));
    assert_eq!(told(2).matches("MAX sees false").count(), 1);
}

#[test]
fn a_gambit_file_of_one_player_has_one() {
    let script = "game g {
                    players: [MAX]
                    state named = 0
                    move name(k in 1..2) when named == 0 => named = k
                    utility: named
                  }
                  draw(g, \"g.efg\")
                  let read = read_efg(\"g.efg\")
                  print(equilibrium(read).values, exploitability(read, random_play), exploitability(g, random_play))";
    assert_eq!(run(script).succeeds(), "[2] 1/2 1/2\n");
}

#[test]
fn rows_are_widened_and_a_census_reads_no_result() {
    let script = "game g(prize) {
                    state made = 0
                    move step(k in 1..2) when made < 2 => made += 1
                    sees: (made / 1.0, \"on\")
                    utility: prize
                  }
                  let rows = [(player: p, sees: (int(p), \"on\"), odds: [\"step(1)\": 1]) for p in [MAX, MIN]]
                  print(exploitability(g(1), rows), exploitability(at(g(1), made: 2), []))
                  census(g(inf)).information_sets";
    assert_eq!(run(script).succeeds(), "0 0\n2\n");
}

#[test]
fn with_nothing_hidden_the_value_is_that_of_minimax() {
    let game = "game grab {
                  state left = 7
                  state is_rolling = false
                  move take(k in 1..2) when k <= left with reward: k * k { left -= k; is_rolling = true }
                  chance spill(k in 0..1) when is_rolling { left = max(0, left - k); is_rolling = false }
                  SEES
                }
                let found = equilibrium(grab)
                assert found.exact and found.value == solve(WHOLE, minimax).value
                assert found.information_sets == census(grab).information_sets and exploitability(grab, found) == 0";
    run_on_both(&game.replace("SEES", "").replace("WHOLE", "grab")).succeeds();
    let seen = game.split("let found").next().unwrap().replace("SEES", "").replace("grab", "open");
    run_on_both(&(seen + &game.replace("SEES", "sees: (left, is_rolling)").replace("WHOLE", "open"))).succeeds();
}

#[test]
fn what_cannot_be_written_out_is_an_error() {
    let game = |rules| run(&format!("game g {{\nstate n = 0\nsees: 0\nutility: 1\n{rules}\n}}\nequilibrium(g)"));
    game("move step => n = (n + 1) % 4").fails(1, "information sets need a game that ends");
    game("move step(k in 1..9) when n < 30 => n += 1").fails(3, "random plays show that");
    // An auction, in which a random play is short.
    run("game g {\nstate n = 0\nsees: n\nutility: 1\nmove bid(k in n + 1..30) => n = k\n}\nequilibrium(g)")
        .fails(3, "random plays show that");
    run("equilibrium([[1, 2], [3]])").fails(1, "row 1 has 2 payoffs, and row 2 has 1");
    run("equilibrium([[]])").fails(1, "at least one row and one column");
    run("equilibrium([[inf, 0]])").fails(1, "this result is inf");
    run("equilibrium([[1]], minimax)").fails(2, "use `cfr`");
    run("tree t = [1, 2]\nsolve(t, cfr)").fails(2, "`equilibrium(g, cfr)`");
}

#[test]
fn a_stopped_run_shows_what_it_has() {
    let script = "let m = [[(i * i * 7 + j * j * j * 13 + i * j * 31) % 101 for j in 1..60] for i in 1..60]
                  equilibrium(m, cfr(iterations: 1_000_000_000))";
    let stopped = Folder::new().run(script, &["--time-limit", "2"]);
    assert!(stopped.stdout.contains("until it was stopped") && stopped.stdout.contains("not exact"), "{stopped:?}");
    stopped.fails(3, "time");
}
