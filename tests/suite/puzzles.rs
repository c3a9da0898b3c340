//! Puzzles with costs and promises, from source text to report.

use crate::support::{Folder, run, run_on_both};

const TRIP: &str = r#"
let ROADS = [("S", "A", 1), ("S", "B", 4), ("A", "B", 2), ("A", "G", 12), ("B", "G", 5)]
puzzle trip {
  state town = "S"
  move drive((a, b, km) in ROADS) when a == town with name: b, cost: km => town = b
  goal: town == "G"
  heuristic: ["S": 7, "A": 6, "B": 2, "G": 0][town]
}
"#;

/// A puzzle on the Int `n`, which starts at 0, and then `script`.
fn counting(rules: &str, script: &str) -> String {
    format!("puzzle p {{\nstate n = 0\n{rules}\n}}\n{script}")
}

#[test]
fn optimal_searches_agree_with_relaxation_on_random_maps() {
    let program = |unit: &str| {
        format!(
            "puzzle map(roads, guesses) {{
               state town = 0
               move go((a, b, km) in roads) when a == town with cost: km * {unit} => town = b
               goal: town == 7
               heuristic: guesses[town] * {unit}
             }}
             var solved = 0
             for _ in 1..12 {{
               let roads = [(random(0..7), random(0..7), max(0, random(-2..9))) for _ in 1..22]
               var far = repeat(999, 7) ++ [0]
               for _ in 1..8 {{ for (a, b, km) in roads {{ far[a] = min(far[a], km + far[b]) }} }}
               let p = map(roads, [random(-1..d) for d in far])
               for r in [solve(p), solve(p, uniform_cost), solve(p, astar), solve(p, ida_star)] {{
                 assert r.solvable == (far[0] < 999) and r.assumes == []
                 assert not r.solvable or r.optimal and r.cost == far[0] * {unit}
               }}
               solved += int(far[0] < 999)
             }}
             assert solved > 4"
        )
    };
    for unit in ["1", "(1/3)", "0.25", "√2"] {
        run_on_both(&program(unit)).succeeds();
    }
}

#[test]
fn a_cost_is_read_before_its_move_and_only_if_that_is_legal() {
    let rules = "move up(k in 1..3) with cost: [n + 1, 4][k - 1] => n += 1 + 9 * int(k == 3)
        legal: n <= 6
        goal: n == 6";
    run_on_both(&counting(rules, "assert solve(p).cost == 1 + 2 + 3 + 4 + 4 + 4")).succeeds();
}

#[test]
fn costs_and_promises_can_read_a_board() {
    let source = "puzzle lights {
          state lit = repeat(true, 12)
          move press(i in 0..11) with cost: 1 + int(lit[i]) + i % 2 {
            for j in 0..11 { if abs(i // 4 - j // 4) + abs(i % 4 - j % 4) <= 1 { lit[j] = not lit[j] } }
          }
          goal: not any(lit)
          heuristic: sum(int(on) for on in lit) / 5
          key: lit
        }
        assert solve(lights).cost == solve(lights, uniform_cost).cost
        print(solve(lights, astar), solve(lights, breadth_first))";
    run_on_both(source).succeeds();
}

#[test]
fn unusual_costs() {
    let cases = [
        ("move a(d in [-1, 1]) with cost: 0 => n = (n + d) % 5\ngoal: n == 9", "not r.solvable"),
        ("move a when n < 9 with cost: 0 => n += 1\ngoal: n == 9\nkey: 0", "r.cost == 0 and r.optimal"),
        ("move a(k in 1..2) when n == 0 with cost: [inf, 1.5][k - 1] => n = k\ngoal: n == 1", "not r.solvable"),
        ("move a when n < 3 with cost: 3/2 => n += 1\ngoal: n == 3", "r.cost == 9/2 and r.optimal"),
        ("move a when n < 30 with cost: 0.1 => n += 1\ngoal: n == 30\nheuristic: (30 - n) * 0.1", "len(r.line) == 30"),
        ("move a when n < 2 with cost: 2 ** 62 => n += 1\ngoal: n == 2", "len(r.line) == 2"),
    ];
    for (rules, claim) in cases {
        let script = "for r in [solve(p)] ++ [solve(p, s) for s in [breadth_first, uniform_cost, astar, ida_star]]";
        run_on_both(&counting(rules, &format!("{script} {{ assert {claim} }}"))).succeeds();
    }
    run(&counting(cases[5].0, "solve(p).cost")).fails(1, "does not fit in an Int");
    let overflowing = "move a when n < 2 with cost: 1e308 => n += 1\ngoal: n == 2";
    for call in ["solve(p)", "solve(p, ida_star)"] {
        run(&counting(overflowing, call)).fails(1, "too large for a Float");
    }
}

#[test]
fn a_float_heuristic_does_not_round_exact_costs() {
    // The direct move costs a little more than the two others together.
    let cases = [
        ("10 ** 17 + 1", "10 ** 17 - 1", "1", "1.0"),
        ("10 ** 12 + 2", "1", "10 ** 12", "1e12 + 5"),
        ("5 + (1/10) ** 20", "4", "1", "1.0"),
        ("5 + (1/10) ** 20", "4 - (1/10) ** 20", "1", "1.0"),
    ];
    for (direct, first, second, estimate) in cases {
        let rules = format!(
            "move direct when n == 0 with cost: {direct} => n = 2
             move first when n == 0 with cost: {first} => n = 1
             move second when n == 1 with cost: {second} => n = 2
             goal: n == 2
             heuristic: if n == 1 {{ {estimate} }} else {{ 0.0 }}"
        );
        let script = "for r in [solve(p), solve(p, astar), solve(p, ida_star)] { assert len(r.line) == 2 }";
        run_on_both(&counting(&rules, script)).succeeds();
    }
}

#[test]
fn a_key_may_not_overlook_a_tiny_cost() {
    let with_turn = |cost: &str| {
        let rules = format!(
            "move turn when n == 0 with cost: {cost} => n = 1
             move go when n == 1 with cost: 500.0 => n = 2
             goal: n == 2
             key: n // 2"
        );
        run(&counting(&rules, "let r = solve(p)\nassert r.solvable or r.assumes == [\"key\"]"))
    };
    with_turn("1e-9").fails(1, "not equally far");
    with_turn("1e-30").succeeds();
}

#[test]
fn a_negative_cost_is_an_error_even_beyond_the_goal_that_a_search_would_stop_at() {
    let rules = "move near when n == 0 => n = 9
        move far when n == 0 with cost: 2 => n = 1
        move back when n == 1 with cost: -5 => n = 9
        goal: n == 9";
    for call in ["solve(p)", "solve(p, uniform_cost)", "solve(p, ida_star)"] {
        let error = run_on_both(&counting(rules, call)).fails(1, "cannot be negative, but that of back is -5");
        assert!(error.contains("main.game:5:") && error.contains("n = 1") && error.contains("moves far"), "{error}");
    }
}

#[test]
fn a_broken_promise_is_an_error_with_its_states() {
    let line = "move up when n < 9 => n += 1\ngoal: n == 9";
    let error =
        run_on_both(&counting(&format!("{line}\nheuristic: if n == 4 {{ 6 }} else {{ 0 }}"), "solve(p, astar)"))
            .fails(1, "`heuristic` is 6, but a goal can be reached at a cost of 5");
    assert!(error.contains("main.game:5:") && error.contains("n = 4"), "{error}");
    let error = run_on_both(&counting(&format!("{line}\nkey: n % 8"), "solve(p)")).fails(1, "not equally far");
    assert!(error.contains("n = 0") && error.contains("n = 8"), "{error}");
    // A search that does not read a promise does not test it.
    run(&counting(&format!("{line}\nheuristic: 99"), "assert solve(p, uniform_cost).cost == 9")).succeeds();
}

#[test]
fn a_large_puzzle_assumes_its_heuristic_and_tests_it_near_the_goal() {
    let endless = |heuristic: &str| {
        let rules = format!(
            "move leap => n += 1000\nmove step(d in [-1, 1]) => n += d\ngoal: n == 10 ** 6\nheuristic: {heuristic}"
        );
        run(&counting(&rules, "let r = solve(p, astar)\nprint(r.assumes)\nr"))
    };
    let report = endless("abs(10 ** 6 - n) / 1000").succeeds();
    assert!(
        report.starts_with("[\"heuristic\"]\nsolvable in 1,000 moves (shortest, if `heuristic` is true)"),
        "{report}"
    );
    endless("abs(10 ** 6 - n) / 1000 + 5 * int(n == 10 ** 6 + 2)").fails(1, "at a cost of 2");
}

#[test]
fn a_limit_gives_the_bound_so_far() {
    let rules = "move up with cost: 3 + n % 2 => n += 1\ngoal: n < 0";
    for call in ["solve(p, 10)", "solve(p, limit: 10)", "solve(p, astar(limit: 10))", "solve(p, astar, limit: 10)"] {
        let error = run(&counting(rules, call)).fails(3, "any costs at least 31");
        assert!(error.contains("more than 10 states"), "{error}");
    }
    run(&counting(rules, "solve(p, ida_star(limit: 10))")).fails(3, "any costs at least");
    run(&counting(rules, "solve(p, depth_first(limit: 10))")).fails(3, "nothing was decided");
    run(&counting(rules, "solve(p, uniform_cost(time: 0.05))")).fails(3, "`time` ran out");
    run(&counting("move up => n += 1\ngoal: n < 0", "solve(p, 10)")).fails(3, "any takes at least 10 moves");
    let informed = "move up => n += 1\ngoal: n < 0\nheuristic: 61/3";
    for (search, moves) in [("breadth_first", 10), ("greedy", 21), ("astar", 30)] {
        run(&counting(informed, &format!("solve(p, {search}, 10)"))).fails(3, &format!("at least {moves} moves"));
    }
    run(&counting(rules, "solve(p, breadth_first, 10)")).fails(3, "nothing was decided");
    run(&counting(rules, "solve(p, 1e6)")).fails(2, "needs an Int for `limit`");
    run(&counting(rules, "solve(p, minimax)")).fails(2, "searches games and trees, not puzzles");
}

#[test]
fn ida_star_ends_where_there_are_few_states_and_many_lines() {
    let rules = "move go(k in 0..29) => n = k\ngoal: n == 30";
    run(&counting(rules, "assert not solve(p, ida_star).solvable")).succeeds();
}

#[test]
fn ida_star_does_not_try_every_line_of_free_moves() {
    let rules = "move walk(k in 0..29) with cost: 0 => n = n // 30 * 30 + k
        move climb when n in [17, 47] => n += 30
        goal: n == 89";
    run(&counting(rules, "assert solve(p, ida_star(limit: 1000)).cost == 2")).succeeds();
}

#[test]
fn a_fault_in_any_rule_names_its_state() {
    for clause in ["heuristic: [0, 0][n]", "key: [0, 1][n]"] {
        let rules = format!("move up when n < 3 => n += 1\ngoal: n == 3\n{clause}");
        run_on_both(&counting(&rules, "solve(p)")).fails(1, "after the moves up, up");
    }
}

#[test]
fn a_search_is_traced_and_drawn() {
    let trace = run_on_both(&format!("{TRIP}let r = solve(trip, astar(trace: true))")).succeeds();
    assert!(include_str!("../../docs/puzzles.md").contains(&format!("```text\n{trace}```")), "{trace}");
    let trace = run(&format!("{TRIP}let r = solve(trip, ida_star(trace: true))")).succeeds();
    assert!(trace.contains("bound 8:") && trace.contains("G 13+0=13 (cut)"), "{trace}");

    let folder = Folder::new();
    let script = r#"let r = solve(trip, astar)
        draw(r); draw(r, "a.html"); draw(r, "a.dot"); draw(r, "b.svg", blank: true)
        draw(solve(trip, ida_star), "c.svg")"#;
    let outline = folder.run(&format!("{TRIP}{script}"), &[]).succeeds();
    assert!(outline.contains("4: 3+2=5"), "{outline}");
    assert!(folder.read("a.html").contains("3. Expand A 1+6=7. The frontier: B 3+2=5, G 9+0=9."));
    assert!(!folder.read("b.svg").contains("3+2=5") && folder.read("c.svg").contains("the bound 8"));
}

#[test]
fn an_outline_names_its_states_and_says_what_it_leaves_out() {
    let outline = |call: &str| run(&format!("{TRIP}{call}")).succeeds();
    assert!(
        outline("draw(solve(trip, astar), blank: true)")
            .lines()
            .any(|line| line.starts_with("___+___=___") && line.ends_with(" S"))
    );
    assert!(outline("draw(solve(at(trip, town: \"G\"), astar))").contains("0+0=0  G"));
    assert!(outline("draw(solve(trip, ida_star))").contains("the bound 8"));
    let long = run(&counting("move up => n += 1\ngoal: n == 1500", "draw(solve(p, depth_first))")).succeeds();
    assert!(long.contains("Only the first 1,000 of 1,500 expansions"), "{long}");
}

#[test]
fn hints_do_not_lead_round_a_free_cycle() {
    let rules = "move out when n < 2 => n += 2
        move swap when n < 2 with cost: 0 => n = 1 - n
        move finish when n in 2..3 => n = 9
        goal: n == 9
        heuristic: int(n < 2) + int(n < 9)";
    let folder = Folder::new();
    folder.write("main.game", counting(rules, "play(p)"));
    let dialogue = folder.nimply_with_input(&["run", "main.game"], "hint\nswap\nhint\nquit\n").succeeds();
    assert!(dialogue.contains("Hint: 1) out: it starts a cheapest solution, of cost 2"), "{dialogue}");
}

#[test]
fn a_hint_heeds_costs() {
    let folder = Folder::new();
    folder.write("main.game", format!("{TRIP}play(at(trip, town: \"A\"))"));
    let dialogue = folder.nimply_with_input(&["run", "main.game"], "hint\nquit\n").succeeds();
    assert!(dialogue.contains("Hint: 1) B") && dialogue.contains("of cost 7"), "{dialogue}");
}

/// Four men cross a board of 9 by 9 from its middle, which makes 1,663,740 states.
#[cfg(feature = "native")]
fn crossing(cost: &str, last: &str, call: &str) -> crate::support::Run {
    let source = format!(
        "puzzle p {{
           state men = {{(4, 3), (4, 5), (3, 4), (5, 4)}}
           move step(c in men, d in ORTHOGONAL) when c + d in rectangle(9, 9) and not (c + d in men) with cost: {cost} {{
             men = men xor {{c, c + d}}
           }}
           goal: men == {{(0, 0), (0, 8), (8, 0), {last}}}
         }}
         {call}"
    );
    Folder::new().run(&source, &["--stats"])
}

#[cfg(feature = "native")]
#[test]
fn a_large_puzzle_uses_only_the_symmetries_of_its_goal_and_its_costs() {
    let report = crossing("1", "(8, 8)", "solve(p)").succeeds();
    assert!(report.starts_with("solvable in 28 moves") && report.contains("images count as one"), "{report}");
    for (cost, last) in [("1", "(8, 7)"), ("1 + int(c == (0, 1))", "(8, 8)")] {
        crossing(cost, last, "solve(p, limit: 1_000_001)").fails(3, "symmetry: stopped");
    }
}
