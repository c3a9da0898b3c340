//! The searches for problems: their settings, and how those and their defaults become a plan for the engine.

use std::time::Duration;

use crate::base::{Diagnostic, Fallible};
use crate::command::Context;
use crate::engine::problems::{
    Alleles, Annealing, Beam, Climb, ClimbRule, Crossover, Genetic, Method, Plan, Recording, Selection, Space,
};
use crate::language::value::{
    CLIMB_RULE, CROSSOVER, Family, ModelValue, SEED, SELECTION, Search, SearchKind, Setting, SettingKind, Value,
};
use crate::subjects::problems::results::size_text;
use crate::subjects::problems::rules::{CompiledProblem, Request};

/// `solve` with no search enumerates a space of up to this many states.
const LARGEST_ENUMERATED: u64 = 1 << 22;
/// Without a budget or a time, `exhaustive` refuses more states than this: hours of work at the very least.
const LARGEST_EXHAUSTIBLE: u64 = 1_000_000_000_000;
const LEAST_BUDGET: u64 = 100_000;
const BUDGET_PER_GENE: u64 = 1_000;
/// A climb ends by itself, so its budget is only a safeguard.
const CLIMB_BUDGET: u64 = 10_000_000;
/// What `solve` with no search spends on a space that it cannot enumerate.
const CHOSEN_BUDGET_PER_GENE: u64 = 40_000;
const CHOSEN_BUDGETS: (u64, u64) = (1_000_000, 10_000_000);
/// It spends that on several anneals, as long as each has this many evaluations for each gene.
const CHOSEN_ANNEAL_PER_GENE: u64 = 10_000;
const MOST_CHOSEN_ANNEALS: u64 = 8;

const fn setting(name: &'static str, kind: SettingKind, doc: &'static str) -> Setting {
    Setting { name, kind, doc }
}

const COUNT: SettingKind = SettingKind::Int(0, i64::MAX);
const POSITIVE_COUNT: SettingKind = SettingKind::Int(1, i64::MAX);
const RATE: SettingKind = SettingKind::Float(0.0, 1.0);

pub const BUDGET: Setting = setting("budget", POSITIVE_COUNT, "The most states to evaluate; by default, no limit.");
const SIZED_BUDGET: Setting = Setting {
    doc: "The most states to evaluate; without a `time`, 1,000 for each gene, and at least 100,000.",
    ..BUDGET
};
pub const TARGET: Setting =
    setting("target", SettingKind::Number, "Stop at the first value that is at least this good.");
const TRACE: Setting = setting("trace", SettingKind::Bool, "Whether to print each step; false.");
const INCREMENTAL: Setting = setting(
    "incremental",
    SettingKind::Bool,
    "Whether to evaluate only the terms of a sum that a change affects, which alters no result; by default, if that is quicker.",
);
pub const RUNS: Setting = setting("runs", SettingKind::Int(1, 100_000_000), "How many seeds each search gets; 200.");

pub const SEARCHES: &[&SearchKind] = &[&EXHAUSTIVE, &SAMPLING, &CLIMB, &ANNEALING, &BEAM, &GENETIC];

static EXHAUSTIVE: SearchKind = SearchKind {
    name: "exhaustive",
    family: Family::Problems,
    doc: "Evaluates every state of a problem in ascending order, which proves the best one optimal.",
    example: "problem p { state b in bits(8); maximize: sum(b) - 3 * b[0] }\nassert solve(p, exhaustive).optimal",
    settings: &[BUDGET, TARGET, TRACE, INCREMENTAL, Setting { doc: "It has no effect here.", ..SEED.setting }],
};

static SAMPLING: SearchKind = SearchKind {
    name: "sampling",
    family: Family::Problems,
    doc: "Evaluates states at random: the baseline that any other search should beat.",
    example: "problem p { state b in bits(8); maximize: sum(b) }\nassert solve(p, sampling(budget: 50)).evaluations == 50",
    settings: &[SIZED_BUDGET, TARGET, TRACE, SEED.setting],
};

static CLIMB: SearchKind = SearchKind {
    name: "climb",
    family: Family::Problems,
    doc: "Hill climbing: moves to a better neighbour until there is none.",
    example: "problem p { state b in bits(30); maximize: sum(b) }\nassert solve(p, climb(rule: FirstChoice)).value == 30",
    settings: &[
        setting("rule", SettingKind::Choice(&CLIMB_RULE), "Which better neighbour to take; `Steepest`."),
        setting("sideways", COUNT, "How many moves in a row may go to an equal neighbour; 0."),
        setting("restarts", COUNT, "How many more times to climb, from a random state; 0."),
        Setting { doc: "The most states to evaluate; without a `time`, 10,000,000.", ..BUDGET },
        TARGET,
        TRACE,
        INCREMENTAL,
        SEED.setting,
    ],
};

static ANNEALING: SearchKind = SearchKind {
    name: "annealing",
    family: Family::Problems,
    doc: "Simulated annealing: takes a change for the worse with a chance that falls as it cools.",
    example: "problem p { state b in bits(30); maximize: sum(b) }\nassert solve(p, annealing(target: 30)).reached",
    settings: &[
        setting("temperature", SettingKind::Positive, "The first temperature; calibrated if it is left out."),
        setting("final_temperature", SettingKind::Positive, "The last temperature; calibrated if it is left out."),
        setting("restarts", COUNT, "How many more anneals share the budget, each from a random state; 0."),
        SIZED_BUDGET,
        TARGET,
        TRACE,
        INCREMENTAL,
        SEED.setting,
    ],
};

static BEAM: SearchKind = SearchKind {
    name: "beam",
    family: Family::Problems,
    doc: "Local beam search: evaluates every neighbour of several states, and goes on from the best of them all.",
    example: "problem p { state b in bits(30); maximize: sum(b) }\nassert solve(p, beam(width: 4, target: 30)).reached",
    settings: &[
        setting("width", POSITIVE_COUNT, "How many states it keeps; 10."),
        setting("stochastic", SettingKind::Bool, "Whether to draw them at random, the better the likelier; false."),
        SIZED_BUDGET,
        TARGET,
        TRACE,
        INCREMENTAL,
        SEED.setting,
    ],
};

static GENETIC: SearchKind = SearchKind {
    name: "genetic",
    family: Family::Problems,
    doc: "A genetic algorithm: breeds each generation from the better members of the last.",
    example: "problem p { state b in bits(20); maximize: sum(b) }\nassert solve(p, genetic(target: 20)).reached",
    settings: &[
        setting("population", POSITIVE_COUNT, "How many members each generation has; 100."),
        setting(
            "generations",
            COUNT,
            "How many generations are bred after the first, random one; without a `budget` or a `time`, 100.",
        ),
        setting("selection", SettingKind::Choice(&SELECTION), "How parents are picked; `Tournament`."),
        setting("tournament", SettingKind::Int(1, 100_000), "How many members each tournament has; 2."),
        setting(
            "crossover",
            SettingKind::Choice(&CROSSOVER),
            "How parents are mixed; `OnePoint`, or `Order` for permutations.",
        ),
        setting("crossover_rate", RATE, "The chance that two parents are crossed and not copied; 0.8."),
        setting("mutation_rate", RATE, "The chance that each gene mutates; 1 over the number of genes."),
        setting("elite", COUNT, "How many of the best pass on unchanged; 2."),
        BUDGET,
        TARGET,
        Setting { doc: "Whether to print each generation as it would be worked on paper; false.", ..TRACE },
        SEED.setting,
    ],
};

/// The search for a problem that was given none.
pub fn choose(space: &Space) -> Fallible<Search> {
    if space.size().is_some_and(|size| size <= LARGEST_ENUMERATED) {
        return Ok(Search::new(&EXHAUSTIVE));
    }
    let genes = space.genes().max(1) as u64;
    let budget = genes.saturating_mul(CHOSEN_BUDGET_PER_GENE).clamp(CHOSEN_BUDGETS.0, CHOSEN_BUDGETS.1);
    let anneals = (budget / genes / CHOSEN_ANNEAL_PER_GENE).clamp(1, MOST_CHOSEN_ANNEALS);
    let mut search = Search::new(&ANNEALING);
    search.set("budget", &Value::count(budget.max(genes.saturating_mul(BUDGET_PER_GENE))))?;
    if anneals > 1 {
        search.set("restarts", &Value::count(anneals - 1))?;
    }
    Ok(search)
}

/// A search of `problem` from the state of `start`.
pub fn request(context: &Context, search: &Search, problem: &CompiledProblem, start: &ModelValue) -> Fallible<Request> {
    search.kind.check_family(Family::Problems)?;
    let (given, space) = (Given(search), &problem.space);
    let sized_budget = (space.genes() as u64).saturating_mul(BUDGET_PER_GENE).max(LEAST_BUDGET);
    let (method, default_budget) = match search.kind.name {
        "exhaustive" => (exhaustive(given, problem)?, u64::MAX),
        "sampling" => (Method::Sampling, sized_budget),
        "climb" => (climb(given), CLIMB_BUDGET),
        "annealing" => (annealing(given), sized_budget),
        "beam" => {
            let width = given.count("width").unwrap_or(10) as usize;
            (Method::Beam(Beam { width, is_stochastic: given.flag("stochastic").unwrap_or(false) }), sized_budget)
        }
        _ => (genetic(given, space)?, u64::MAX),
    };
    let time = given.number("time").map(Duration::from_secs_f64);
    let plan = Plan {
        method,
        budget: given.count("budget").unwrap_or(if time.is_some() { u64::MAX } else { default_budget }),
        target: search.given("target").cloned(),
        time,
        seed: context.seed(Some(search)) as u64,
        start: problem.encode(start),
        recording: if given.flag("trace") == Some(true) { Recording::Trace } else { Recording::History },
    };
    Ok(Request { plan, is_incremental: given.flag("incremental") })
}

/// The settings that a search was given.
#[derive(Clone, Copy)]
struct Given<'a>(&'a Search);

impl Given<'_> {
    fn count(self, name: &str) -> Option<u64> {
        self.0.given(name).map(|count| count.as_int() as u64)
    }

    fn number(self, name: &str) -> Option<f64> {
        self.0.given(name).map(Value::as_float)
    }

    fn flag(self, name: &str) -> Option<bool> {
        self.0.given(name).map(Value::as_bool)
    }

    fn choice(self, name: &str) -> Option<&'static str> {
        self.0.given(name).map(Value::variant_name)
    }
}

fn exhaustive(given: Given, problem: &CompiledProblem) -> Fallible<Method> {
    let (space, title) = (&problem.space, problem.model.title());
    if space.has_reals() {
        return Err(Diagnostic::runtime(format!(
            "`exhaustive` could never finish: `{title}` has infinitely many states, since it ranges over reals"
        ))
        .help("use `annealing` or `genetic`, or put the reals on a grid with `ints`"));
    }
    let states = space.size().unwrap_or(u64::MAX).min(given.count("budget").unwrap_or(u64::MAX));
    if states > LARGEST_EXHAUSTIBLE && given.number("time").is_none() {
        return Err(Diagnostic::limit(format!(
            "`exhaustive` could never finish: `{title}` has {} states",
            size_text(space)
        ))
        .help("use `annealing` or `genetic`, or give it a `budget` or a `time` to search only the first states"));
    }
    Ok(Method::Exhaustive)
}

fn climb(given: Given) -> Method {
    let rule = match given.choice("rule") {
        Some("FirstChoice") => ClimbRule::FirstChoice,
        Some("Stochastic") => ClimbRule::Stochastic,
        _ => ClimbRule::Steepest,
    };
    Method::Climb(Climb {
        rule,
        sideways: given.count("sideways").unwrap_or(0),
        restarts: given.count("restarts").unwrap_or(0),
    })
}

fn annealing(given: Given) -> Method {
    Method::Annealing(Annealing {
        temperature: given.number("temperature"),
        final_temperature: given.number("final_temperature"),
        restarts: given.count("restarts").unwrap_or(0),
    })
}

fn genetic(given: Given, space: &Space) -> Fallible<Method> {
    let population = given.count("population").unwrap_or(100);
    let elite = given.count("elite").unwrap_or(2.min(population - 1));
    if elite >= population {
        return Err(Diagnostic::runtime(format!(
            "`elite` must be an Int from 0 to {}, but it is {elite}",
            population - 1
        ))
        .help(format!("it must leave room for a child in the `population` of {population}")));
    }
    let has_permutation = space.variables().iter().any(|variable| variable.alleles == Alleles::Permutation);
    let has_other_end = given.count("budget").is_some() || given.number("time").is_some();
    Ok(Method::Genetic(Genetic {
        population: population as usize,
        generations: given.count("generations").unwrap_or(if has_other_end { u64::MAX } else { 100 }),
        selection: match given.choice("selection") {
            Some("Roulette") => Selection::Roulette,
            Some("Rank") => Selection::Rank,
            _ => Selection::Tournament(given.count("tournament").unwrap_or(2) as usize),
        },
        crossover: match given.choice("crossover") {
            Some("TwoPoint") => Crossover::TwoPoint,
            Some("Uniform") => Crossover::Uniform,
            Some("Order") | None if has_permutation => Crossover::Order,
            _ => Crossover::OnePoint,
        },
        crossover_rate: given.number("crossover_rate").unwrap_or(0.8),
        mutation_rate: given.number("mutation_rate").unwrap_or(1.0 / space.genes().max(1) as f64),
        elite: elite as usize,
    }))
}
