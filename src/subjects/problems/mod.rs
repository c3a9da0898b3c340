//! The commands for problems: `solve`, `race`, `neighbourhood` and `landscape`.

pub mod pictures;
mod reachable;
pub mod results;
pub mod rules;
mod searches;

use std::sync::Arc;
use std::time::Duration;

pub use searches::SEARCHES;

use crate::base::{Advice, Diagnostic, Fallible, Fault, Interrupter, Limits, grouped};
use crate::command::{Command, Context, Handler, Invocation, Subject};
use crate::engine::problems::{Ending, Gene};
use crate::language::ir::RuleName;
use crate::language::library::{Call, Signature};
use crate::language::value::{Family, ModelKind, ModelValue, Search, Setting, Type, Value};
use crate::subjects::problems::results::{Entrant, Found, Race, Solution, Surroundings, Survey, size_text, trace_text};
use crate::subjects::problems::rules::{CompiledProblem, ProblemCache, Request, objective_type, value_of};

const RACE_RUNS: u64 = 200;
/// The budget of a search in a race, if neither gives one and the search has no time.
const RACE_BUDGET: u64 = 65_536;
const LARGEST_LANDSCAPE: u32 = 1 << 26;
/// How long the best state so far may take to be shown, once the program has been stopped.
const GRACE: Duration = Duration::from_secs(1);

const fn command(
    name: &'static str,
    parameters: &'static [&'static str],
    typing: fn(&mut Call) -> Fallible<Type>,
    run: fn(&mut Context, &Invocation) -> Fallible<Value>,
    advice: Advice,
    doc: &'static str,
    example: &'static str,
) -> Command {
    let accepts = |ty: &Type| ty.is_model(&[ModelKind::Problem]);
    Command {
        signature: Signature { name, parameters, subject: "a problem", accepts, typing, doc, example },
        advice,
        run,
    }
}

pub static SUBJECT: Subject = Subject {
    commands: COMMANDS,
    searches: || SEARCHES.to_vec(),
    results: &[],
    draw: &[
        Handler {
            accepts: |ty| ty.is_answer("solution"),
            run: |context, result, _| pictures::solution(context, result.answer_of()),
        },
        Handler { accepts: |ty| ty.is_answer("race"), run: |_, result, _| Ok(pictures::race(result.answer_of())) },
    ],
    play: &[],
    reachable: &[Handler { accepts: |ty| ty.is_model(&[ModelKind::Problem]), run: reachable::reachable }],
};

const SEARCHING: Advice = Advice {
    time: "give the search a `budget` or a `time`, as in `solve(p, annealing(time: 10))`, for the best that it finds",
    memory: "give the search a smaller `population`, `width` or `budget`, or try a smaller problem",
};
const WALKING: Advice = Advice::for_both("this visits every state that it counts: try a smaller problem");

const COMMANDS: &[Command] = &[
    command(
        "solve",
        &["model", "search?"],
        |call| call.expect_search(1, Family::Problems).map(|()| Solution::ty(call.ty(0), value_type(call))),
        |context, call| {
            let search = call.optional(1).map(Value::as_search);
            let solution = solve(context, call.required(0).as_model(), search)?;
            let stop = if let Ending::Stopped(fault) = &solution.outcome.ending { Some(fault.clone()) } else { None };
            unless_stopped(context, call, Value::answer(solution), stop)
        },
        SEARCHING,
        "The best state that a search finds. With no search, it enumerates a small space and anneals a large one.",
        "problem p { state x in 0..99; minimize: abs(x * x - 2000) }\nassert solve(p).state.x == 45",
    ),
    command(
        "race",
        &["problem", "searches", "runs?", "budget?", "target?"],
        type_race,
        race,
        Advice::for_both("give the race fewer `runs` or a smaller `budget`"),
        "Runs each search on many seeds, and compares how often and how soon they meet the goal or the target.",
        "problem p { state b in bits(24); maximize: sum(b) }\n\
         assert race(p, [sampling, climb], runs: 20, budget: 2000, target: 24).winner == \"climb\"",
    ),
    command(
        "neighbourhood",
        &["problem"],
        |call| Ok(Surroundings::ty(value_type(call))),
        |context, call| neighbourhood(context, call.required(0).as_model()).map(Value::answer),
        WALKING,
        "How many neighbours of a state are better, equal and worse.",
        "problem p { state b in bits(3); maximize: sum(b) }\nassert neighbourhood(at(p, b: [0, 1, 0])).better == 2",
    ),
    command(
        "landscape",
        &["problem"],
        |call| Ok(Survey::ty(call.ty(0), value_type(call))),
        landscape,
        WALKING,
        "Surveys every state: the optima, the local optima, the plateaus, and the basin that leads up to each summit.",
        "problem p { state b in bits(6); maximize: abs(sum(b) - 2) }\nassert landscape(p).local_optima == 1",
    ),
];

fn value_type(call: &Call) -> Type {
    call.model(0).map_or(Type::Never, |rules| objective_type(call.program, rules))
}

fn type_race(call: &mut Call) -> Fallible<Type> {
    call.expect(1, &Type::list(Type::Search))?;
    call.expect(2, &Type::Int)?;
    call.expect(3, &Type::Int)?;
    if call.is_given(4) && !call.ty(4).is_number() {
        return Err(call.mismatch(4, "a number"));
    }
    for (place, setting) in [(2, searches::RUNS), (3, searches::BUDGET)] {
        if let Some(known) = call.arguments[place].as_ref().and_then(|argument| argument.as_constant()) {
            setting.admit(known).map_err(|error| Diagnostic::program(error.message).at(call.span(place)))?;
        }
    }
    Ok(Race::ty())
}

/// Searches a problem from its state. A search that was stopped gives its best so far, and says so in its ending.
pub fn solve(context: &mut Context, start: &ModelValue, search: Option<&Search>) -> Fallible<Solution> {
    let problem = compile(context, start)?;
    let is_chosen = search.is_none();
    let search = search.cloned().map_or_else(|| searches::choose(&problem.space), Ok)?;
    let request = searches::request(context, &search, &problem, start)?;
    prepare(context, &problem, std::slice::from_ref(&request))?;
    let outcome = problem.search(&request, context.threads(Some(&search)), context.limits)?;

    let describe = |limits: &Limits| {
        let best = outcome.best.as_ref().zip(problem.confirm_outcome(&outcome, limits)?);
        let best = best.map(|(best, value)| found(&problem, &best.genes, value, limits)).transpose()?;
        let trace = (!outcome.trace.events.is_empty()).then(|| trace_text(&problem, &outcome.trace, limits));
        Fallible::Ok((best, trace.transpose()?))
    };
    let (best, trace) = match &outcome.ending {
        Ending::Stopped(stop) => {
            let limits = Limits::new(&Interrupter::default(), Some(GRACE), None);
            limits
                .watch(&|_| {}, || describe(&limits))
                .map_err(|fault| if fault.is_stop() { stop.clone() } else { fault })?
        }
        _ => describe(context.limits)?,
    };
    trace.iter().for_each(|trace| context.print(trace));
    if let Some((legal, best)) = problem.rules.clause(RuleName::Legal).zip(best.as_ref())
        && context.interpreter().call(legal.function, Vec::new(), Some(&best.state)) == Ok(Value::Bool(false))
    {
        let warning =
            Diagnostic::warning("the best state found is not `legal`, since that is tested only after a `move`");
        context.warn(warning.at(legal.span).help("write `require:` to rule a state out of every search"));
    }
    Ok(Solution { problem, search, is_chosen, plan: request.plan, outcome, best })
}

fn race(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    let start = call.required(0).as_model();
    let problem = compile(context, start)?;
    let count = |place, setting: Setting| {
        call.optional(place).map(|given| setting.admit(given).map(|count| count.as_int() as u64)).transpose()
    };
    let (runs, most) = (count(2, searches::RUNS)?.unwrap_or(RACE_RUNS), count(3, searches::BUDGET)?);
    let written: Vec<Search> = call.required(1).items().map(|search| search.as_search().clone()).collect();
    if written.is_empty() {
        return Err(
            Diagnostic::runtime("`race` needs at least one search").help("list some, such as `[climb, annealing]`")
        );
    }
    let mut requests = Vec::new();
    for mut search in written.iter().cloned() {
        search.kind.check_family(Family::Problems)?;
        let own = search.given("budget").map(|budget| budget.as_int() as u64);
        let budget = own.into_iter().chain(most).min().or(search.given("time").is_none().then_some(RACE_BUDGET));
        budget.map_or(Ok(()), |budget| search.set("budget", &Value::count(budget)))?;
        call.optional(4).map_or(Ok(()), |target| search.set(searches::TARGET.name, target))?;
        requests.push(searches::request(context, &search, &problem, start)?);
    }
    prepare(context, &problem, &requests)?;
    let (standings, fault) = problem.race(&requests, runs, context.threads(None), context.limits);
    let stop = match fault {
        Some(fault) if !fault.is_stop() || standings[0].runs == 0 => return Err(fault),
        stop => stop,
    };
    let name = |search: &Search| {
        let is_shared = written.iter().filter(|other| other.name == search.name).count() > 1;
        if is_shared { search.to_string() } else { search.name.clone() }
    };
    let entrant = |((search, request), standing): ((&Search, &Request), _)| Entrant {
        name: name(search),
        budget: request.plan.budget,
        standing,
    };
    let race = Race {
        has_finish: problem.rules.clause(RuleName::Goal).is_some()
            || requests.iter().any(|request| request.plan.target.is_some()),
        entrants: written.iter().zip(&requests).zip(standings).map(entrant).collect(),
        problem,
    };
    unless_stopped(context, call, Value::answer(race), stop)
}

/// The neighbours of a problem's state.
pub fn neighbourhood(context: &mut Context, centre: &ModelValue) -> Fallible<Surroundings> {
    let problem = compile(context, centre)?;
    let genes = problem.encode(centre);
    if let Some(unset) = genes.iter().position(Option::is_none) {
        let (title, name) = (centre.title(), &centre.ty.state_names[unset]);
        return Err(Diagnostic::runtime(format!("`neighbourhood` needs a state, but `{name}` has no value yet"))
            .help(format!("give it one with `at({title}, {name}: ...)`, or use a result's `state`")));
    }
    let genes: Vec<Gene> = genes.into_iter().flatten().flatten().collect();
    let around = problem.neighbourhood(&genes, context.limits)?;
    let value = problem.confirm(&genes, around.centre.value.as_ref(), context.limits)?;
    let text = state_text(&problem, &genes, context.limits)?;
    Surroundings::new(problem, around, value, text, context.limits)
}

fn landscape(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    let problem = compile(context, call.required(0).as_model())?;
    let size = problem.space.size().and_then(|size| u32::try_from(size).ok());
    let Some(states) = size.filter(|&states| states <= LARGEST_LANDSCAPE) else {
        let (title, size) = (problem.model.title(), size_text(&problem.space));
        let most = grouped(LARGEST_LANDSCAPE);
        return Err(Diagnostic::limit(format!("`{title}` has {size} states, and `landscape` surveys at most {most}"))
            .help("survey a smaller case, or look at one state with `neighbourhood`"));
    };
    let landscape = problem.landscape(states, context.limits)?;
    let highest = landscape.basins.first().map(|basin| (problem.space.state(basin.summit), value_of(&basin.value)));
    let best = highest.map(|(genes, value)| found(&problem, &genes, value, context.limits)).transpose()?;
    Survey::new(problem, landscape, best, context.limits).map(Value::answer)
}

fn compile(context: &mut Context, model: &ModelValue) -> Fallible<Arc<CompiledProblem>> {
    let compiler = context.compiler();
    context.caches.get::<ProblemCache>().compile(&compiler, model)
}

fn prepare(context: &mut Context, problem: &CompiledProblem, requests: &[Request]) -> Fallible<()> {
    let sums = problem.prepare(&context.compiler(), requests)?;
    context.stats(|| match (sums, &problem.model.ty.name) {
        (Some((1, terms)), name) => format!("{name}: evaluated incrementally, as a sum of {} terms", grouped(terms)),
        (Some((sums, terms)), name) => {
            format!("{name}: evaluated incrementally, as {sums} sums of {} terms", grouped(terms))
        }
        (None, name) => format!("{name}: evaluated in full"),
    });
    Ok(())
}

fn found(problem: &CompiledProblem, genes: &[Gene], value: Value, limits: &Limits) -> Fallible<Found> {
    Ok(Found { state: problem.decode(genes), value, text: state_text(problem, genes, limits)? })
}

fn state_text(problem: &CompiledProblem, genes: &[Gene], limits: &Limits) -> Fallible<String> {
    let state = problem.decode(genes);
    let text = problem.show(genes, limits).unwrap_or_else(|| Ok(state.state_text()));
    text.map_err(|fault| if fault.is_stop() { fault } else { fault.note(format!("in the state {state}")) })
}

/// Gives a command's answer, or if the command was stopped, shows it and fails.
fn unless_stopped(context: &mut Context, call: &Invocation, answer: Value, stop: Option<Fault>) -> Fallible<Value> {
    let Some(stop) = stop else { return Ok(answer) };
    context.show(&answer, call.result)?;
    Err(stop)
}
