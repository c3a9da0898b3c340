//! A search's course as it would be worked on paper.

use super::{counted, figure, heading, percent, score_text, table};
use crate::base::{Fallible, Limits};
use crate::engine::problems::{Alleles, Event, Gene, Mating, Scored, Space, Trace};
use crate::subjects::problems::rules::CompiledProblem;

/// A state is cut off after this many genes.
const SHOWN_GENES: usize = 100;
/// A change to more genes than this is not spelt out.
const SPELT_CHANGES: usize = 4;

pub fn trace_text(problem: &CompiledProblem, trace: &Trace, limits: &Limits) -> Fallible<String> {
    let mut lines = match trace.events.first() {
        Some(Event::Generation { .. }) => generations(problem, &trace.events, limits),
        _ => walk(problem, &trace.events, limits)?,
    };
    if trace.is_cut_short {
        lines.push("… the trace ends here, and the search goes on".to_owned());
    }
    Ok(lines.join("\n"))
}

/// One row for each step of a search that holds one state at a time.
fn walk(problem: &CompiledProblem, events: &[Event], limits: &Limits) -> Fallible<Vec<String>> {
    let is_annealing = events.iter().any(|event| matches!(event, Event::Trial { .. }));
    let (sides, titles): (_, &[&str]) = match events.first() {
        Some(Event::Visit(_)) => ("><><", &["step", "state", "value"]),
        _ if is_annealing => ("><><>><<", &["step", "state", "value", "change", "temperature", "chance", ""]),
        _ => ("><><<<", &["step", "state", "value", "change", "neighbours seen"]),
    };
    let mut rows = vec![heading(titles)];
    let (mut step, mut here): (u64, &[Gene]) = (0, &[]);
    for event in events {
        let mut numbered = |to: &Scored| {
            step += 1;
            vec![step.to_string(), genes_text(&problem.space, &to.genes, &[]), score_text(to.value.as_ref())]
        };
        let change = |to: &Scored| change_names(problem, here, &[&to.genes], limits);
        let mut row = match event {
            Event::Visit(state) => numbered(state),
            Event::Start(state) => {
                here = &state.genes;
                vec!["start".to_owned(), genes_text(&problem.space, here, &[]), score_text(state.value.as_ref())]
            }
            Event::Step { to, better, equal } => {
                let row = [numbered(to), change(to)?, vec![format!("{better} better, {equal} equal")]].concat();
                here = &to.genes;
                row
            }
            Event::Stuck { equal } => {
                let why = if *equal == 0 {
                    "all worse: a strict peak".to_owned()
                } else {
                    format!("0 better, {equal} equal: a plateau")
                };
                heading(&["stuck", "", "", "", &why])
            }
            Event::Trial { to, temperature, chance, is_accepted } => {
                let verdict = if *is_accepted { "taken" } else { "refused" };
                let row =
                    [numbered(to), change(to)?, vec![figure(*temperature, 4), percent(*chance), verdict.to_owned()]]
                        .concat();
                if *is_accepted {
                    here = &to.genes;
                }
                row
            }
            Event::Generation { .. } | Event::Elite(_) | Event::Mating(_) => continue,
        };
        if let Event::Visit(state)
        | Event::Start(state)
        | Event::Step { to: state, .. }
        | Event::Trial { to: state, .. } = event
        {
            row.resize(titles.len(), String::new());
            row.push(caption(problem, &state.genes, limits));
        }
        rows.push(row);
    }
    Ok(table(sides, &rows))
}

/// Each generation's members, and how the next was bred from them. Members are numbered from 1.
fn generations(problem: &CompiledProblem, events: &[Event], limits: &Limits) -> Vec<String> {
    let (space, mut lines) = (&problem.space, Vec::new());
    for events in events.chunk_by(|_, next| !matches!(next, Event::Generation { .. })) {
        let [Event::Generation { number, members, chances }, breeding @ ..] = events else { continue };
        lines.push(format!("generation {number}"));
        let titles = ["#", "state", "fitness", "selection probability"];
        let mut rows = vec![heading(&titles[..if chances.is_empty() { 3 } else { 4 }])];
        rows.extend(members.iter().enumerate().map(|(place, member)| {
            let cells =
                [(place + 1).to_string(), genes_text(space, &member.genes, &[]), score_text(member.value.as_ref())];
            let chance = chances.get(place).map_or(String::new(), |&chance| percent(chance));
            cells.into_iter().chain([chance, caption(problem, &member.genes, limits)]).collect()
        }));
        lines.extend(table("><>><", &rows));

        let mut rows = vec![heading(&["parents", "", "crossover", "child", "mutations"])];
        for event in breeding {
            match event {
                Event::Elite(elite) => rows.extend(elite.iter().map(|&place| {
                    let genes = genes_text(space, &members[place].genes, &[]);
                    vec![format!("#{}", place + 1), genes.clone(), "elite".to_owned(), genes]
                })),
                Event::Mating(mating) => rows.extend(mating_rows(space, mating, members)),
                _ => {}
            }
        }
        if rows.len() > 1 {
            lines.extend(table("><<<<", &rows));
        }
    }
    lines
}

fn mating_rows(space: &Space, Mating { parents, cuts, children }: &Mating, members: &[Scored]) -> [Vec<String>; 2] {
    let listed = |places: &[usize]| places.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
    let how = match cuts.as_deref() {
        None => "copied".to_owned(),
        Some([]) => "uniform".to_owned(),
        Some([cut]) => format!("cut after {}", counted(*cut as u64, "gene")),
        Some(cuts) => format!("cuts after {} genes", listed(cuts)),
    };
    let cuts = cuts.as_deref().unwrap_or_default();
    [0, 1].map(|which| {
        let (number, how) = if which == 0 { ("#", how.as_str()) } else { ("× #", "") };
        let parent = parents[which];
        let mut row =
            vec![format!("{number}{}", parent + 1), genes_text(space, &members[parent].genes, cuts), how.to_owned()];
        if let Some(child) = children.get(which) {
            let mutations =
                if child.mutations.is_empty() { String::new() } else { format!("at {}", listed(&child.mutations)) };
            row.extend([genes_text(space, &child.genes, cuts), mutations]);
        }
        row
    })
}

/// A state on one line, with `|` at each cut and `;` between variables. Single digits stand together, as in `0110`.
pub(super) fn genes_text(space: &Space, genes: &[Gene], cuts: &[usize]) -> String {
    let mut text = String::new();
    for (place, &gene) in genes.iter().enumerate().take(SHOWN_GENES) {
        let variable = space.owner(place);
        let is_digit = matches!(variable.alleles, Alleles::Ints { low: 0.., high: ..10 });
        text += match (cuts.contains(&place), place) {
            (true, _) => "|",
            (false, 0) => "",
            _ if place == variable.first => "; ",
            _ => {
                if is_digit {
                    ""
                } else {
                    " "
                }
            }
        };
        text += &gene_text(variable.alleles, gene);
    }
    text + if genes.len() > SHOWN_GENES {
        "…"
    } else if cuts.contains(&genes.len()) {
        "|"
    } else {
        ""
    }
}

/// What `show:` gives for a state, if that fits in a row of a table. It need not work where `require` is broken.
pub(super) fn caption(problem: &CompiledProblem, genes: &[Gene], limits: &Limits) -> String {
    problem.show(genes, limits).and_then(Result::ok).filter(|text| !text.contains('\n')).unwrap_or_default()
}

fn gene_text(alleles: Alleles, gene: Gene) -> String {
    match alleles {
        Alleles::Reals { .. } => figure(f64::from_bits(gene), 4),
        _ => (gene as i64).to_string(),
    }
}

/// What leads from one state to each of its neighbours: the name of a move, or else the genes that change.
pub(super) fn change_names(
    problem: &CompiledProblem,
    from: &[Gene],
    to: &[&[Gene]],
    limits: &Limits,
) -> Fallible<Vec<String>> {
    let moves = problem.moves_between(from, to, limits)?;
    Ok(to.iter().zip(moves).map(|(to, name)| name.unwrap_or_else(|| difference(problem, from, to))).collect())
}

fn difference(problem: &CompiledProblem, from: &[Gene], to: &[Gene]) -> String {
    let mut parts = Vec::new();
    for (variable, declared) in problem.space.variables().iter().zip(&problem.rules.state) {
        let (name, from, to) = (&declared.name, &from[variable.places()], &to[variable.places()]);
        let changed: Vec<usize> = (0..from.len()).filter(|&place| from[place] != to[place]).collect();
        let (Some(&first), Some(&last)) = (changed.first(), changed.last()) else { continue };
        let text = |gene: &Gene| gene_text(variable.alleles, *gene);
        let lacking = |these: &[Gene], others: &[Gene]| {
            these.iter().filter(|member| others.binary_search(member).is_err()).map(text).collect::<Vec<_>>().join(", ")
        };
        match variable.alleles {
            Alleles::Permutation if changed.len() == 2 => {
                parts.push(format!("swap {name}[{first}] and {name}[{last}]"))
            }
            Alleles::Permutation if from[first..=last].iter().eq(to[first..=last].iter().rev()) => {
                parts.push(format!("reverse {name}[{first}..{last}]"));
            }
            Alleles::Subset { .. } => parts.push(format!("{name}: {} for {}", lacking(to, from), lacking(from, to))),
            _ if declared.ty.is_number() => parts.push(format!("{name} = {}", text(&to[0]))),
            _ if changed.len() > SPELT_CHANGES => parts.push(format!("{} genes of {name}", changed.len())),
            _ => parts.extend(changed.iter().map(|&place| format!("{name}[{place}] = {}", text(&to[place])))),
        }
    }
    if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
}
