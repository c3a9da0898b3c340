//! The picture of a solution, move by move, or of the search that was asked to find it.

use super::searches::Strategy;
use super::solve::PuzzleSolution;
use super::space::{Space, Traits};
use super::trace::Narrator;
use crate::base::{Fallible, grouped};
use crate::command::{Context, DrawOptions, Report};
use crate::engine::puzzles::{Allowance, Record};
use crate::language::value::Value;
use crate::picture::story::{MAX_PANELS, Panel, View, story};
use crate::picture::tree::{Kind, Node, Source, Step, fold};
use crate::picture::{Figure, Picture};

/// A search is run again for its picture, and no further than this.
const MAX_DRAWN_STATES: u64 = 50_000;

pub fn solution(context: &mut Context, result: &Value, options: &DrawOptions) -> Fallible<Picture> {
    let solution: &PuzzleSolution = result.answer_of();
    let title = format!("{}: {}", solution.start.title(), solution.headline());
    match solution.requested {
        Some(strategy) => search(context, solution, strategy, title, options),
        None => line(context, solution, title),
    }
}

fn choices(solution: &PuzzleSolution) -> &[usize] {
    solution.found.as_ref().map_or(&[], |(line, _)| &line.choices)
}

fn line(context: &mut Context, solution: &PuzzleSolution, title: String) -> Fallible<Picture> {
    let (mut interpreter, mut state) = (context.interpreter(), solution.start.clone());
    let mut panels = vec![Panel { caption: "The start".to_owned(), view: View::Text(interpreter.display(&state)?) }];
    for (number, &choice) in (1..).zip(choices(solution)).take(MAX_PANELS) {
        let made = interpreter.legal_moves(&state)?.swap_remove(choice);
        state = made.result.as_model().clone();
        panels.push(Panel {
            caption: format!("{number}. {}", made.name),
            view: View::Text(interpreter.display(&state)?),
        });
    }
    Ok(story(title, panels, choices(solution).len(), Vec::new()))
}

fn search(
    context: &mut Context,
    solution: &PuzzleSolution,
    strategy: Strategy,
    title: String,
    options: &DrawOptions,
) -> Fallible<Picture> {
    let (compiler, start) = (context.compiler(), &solution.start);
    let mut space = Space::new(&compiler, start, Traits::of(context.program, context.program.model(start.ty.id)))?;
    let mut record = Record::open();
    let allowance = Allowance::of(solution.states.min(MAX_DRAWN_STATES));
    strategy.run(&mut space, allowance, &mut record, context.limits).ending?;

    let mut source = SearchTree::new(Narrator::new(&compiler, &space, strategy, &record), choices(solution));
    source.is_blank = options.blank;
    source.is_chosen[0] = solution.found.is_some();
    let mut tree = fold(&mut source, options.depth)?;
    for (number, step) in (1..).zip(&record.steps[source.first_step..]) {
        let Some(node) = tree.nodes.iter().position(|node| node.id == Some(step.node - source.root)) else { continue };
        let (entry, frontier) = (source.narrator.entry(step.node)?, source.narrator.frontier(step)?);
        let waiting = if strategy == Strategy::Deepening { "Its children" } else { "The frontier" };
        let caption = format!("{number}. Expand {entry}. {waiting}: {frontier}.");
        tree.steps.push(Step { node, value: tree.nodes[node].value.clone(), window: None, cuts: false, caption });
    }
    tree.is_puzzle = true;
    tree.conclusion = solution.headline();

    let mut picture = Picture::new(if options.blank { start.title() } else { title }, Figure::Tree(tree));
    picture.notes.extend(source.narrator.legend().map(|legend| format!("Each node holds {legend}.")));
    if let Some(bound) = record.steps.last().and_then(|step| step.bound.as_ref()) {
        picture.notes.push(format!("This is the round with the bound {bound}."));
    }
    if (record.steps.len() as u64) < solution.expanded {
        let (drawn, all) = (grouped(record.steps.len()), grouped(solution.expanded));
        picture.notes.push(format!("Only the first {drawn} of {all} expansions were followed."));
    }
    Ok(picture)
}

/// The nodes of a record from its last start on, which for IDA* is one round. An id counts from there.
struct SearchTree<'a> {
    narrator: Narrator<'a>,
    root: usize,
    first_step: usize,
    children: Vec<Vec<usize>>,
    /// Each node's place among the expansions.
    turns: Vec<Option<usize>>,
    is_chosen: Vec<bool>,
    is_blank: bool,
}

impl<'a> SearchTree<'a> {
    fn new(narrator: Narrator<'a>, line: &[usize]) -> Self {
        let Record { nodes, steps, .. } = narrator.record;
        let root = nodes.iter().rposition(|node| node.arrival.is_none()).unwrap_or_default();
        let count = nodes.len() - root;
        let (mut children, mut turns) = (vec![Vec::new(); count], vec![None; count]);
        // How many moves of the line lead to each node that is on it.
        let mut along = vec![Some(0)];
        for (id, (parent, choice)) in (1..).zip(nodes[root..].iter().filter_map(|node| node.arrival)) {
            children[parent - root].push(id);
            along.push(along[parent - root].filter(|&moves| line.get(moves) == Some(&choice)).map(|moves| moves + 1));
        }
        let first_step = steps.iter().position(|step| step.node >= root).unwrap_or(steps.len());
        (1..).zip(&steps[first_step..]).for_each(|(turn, step)| turns[step.node - root] = Some(turn));
        let is_chosen = along.iter().map(Option::is_some).collect();
        SearchTree { narrator, root, first_step, children, turns, is_chosen, is_blank: false }
    }
}

impl Source for SearchTree<'_> {
    fn children(&mut self, id: usize) -> Fallible<Vec<usize>> {
        Ok(self.children[id].clone())
    }

    fn node(&mut self, id: usize) -> Fallible<Node> {
        let (narrator, node) = (&mut self.narrator, self.root + id);
        let mut edge = String::new();
        if let Some((parent, choice)) = narrator.record.nodes[node].arrival {
            let parent = narrator.state(parent);
            edge = narrator.interpreter.legal_moves(&parent)?.swap_remove(choice).name;
        }
        let state = narrator.state_text(node)?;
        let turn = self.turns[id].filter(|_| !self.is_blank);
        let (mut name, mut value) = (turn.map_or(String::new(), |turn| turn.to_string()), narrator.priority(node)?);
        match narrator.legend() {
            Some(legend) if self.is_blank => value = legend.replace(char::is_alphabetic, "___"),
            Some(_) => {}
            // The box has nothing else to hold.
            None => value = std::mem::take(&mut name),
        }
        Ok(Node {
            kind: if turn.is_some() { Kind::Expanded } else { Kind::Leaf },
            name,
            value,
            // A move is often named after the state that it leads to.
            edge: if edge == state { String::new() } else { edge },
            state,
            ..Node::default()
        })
    }

    fn is_chosen(&self, id: usize) -> bool {
        self.is_chosen[id]
    }
}
