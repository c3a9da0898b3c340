//! The tree whose leaves can be edited, and alpha-beta with its practice mode.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::session::{Form, Outcome, Session, refuse};
use crate::base::counted;
use crate::language::value::{ModelKind, NodeKind, Tree, TreeNode, Type, Value};
use crate::picture::{self, Figure, Picture};
use crate::workspace::Evaluated;

pub fn edit(session: &mut Session, form: Form) -> Outcome {
    let subject = form.text("subject")?;
    let (Value::Tree(written), _) = session.workspace.evaluate(subject)? else {
        return refuse("this lab needs a tree");
    };
    let tree = Arc::new(with_leaves(session, &written, form.list("leaves"))?);
    let players = tree.payoffs.unwrap_or(2);
    let player = usize::try_from(form.int("player")?).unwrap_or(0).min(players - 1);

    let number = if tree.is_float { Type::Float } else { Type::Exact };
    let edited = (Value::Tree(tree.clone()), Type::Tree(Arc::new(number)));
    let solved = session.workspace.evaluate_on(&edited, "solve(it, minimax)")?;
    let mut values = session.workspace.picture(&solved, false)?;
    let Figure::Tree(drawn) = &mut values.figure else { return refuse("this lab needs a tree") };
    if drawn.is_folded() {
        return refuse("this tree is too large to edit here");
    }
    drawn.steps.clear();
    let leaves = leaves(&tree, drawn);
    let names = match players {
        2 => drawn.players.to_vec(),
        _ => (1..=players).map(|number| format!("player {number}")).collect(),
    };
    session.events.send(json!({
        "kind": "tree", "markup": values.figure_markup(), "leaves": leaves, "players": names, "player": player,
    }));

    let strategy = session.workspace.evaluate_on(&edited, &format!("strategy(it, {})", player + 1))?;
    session.events.figure(&session.workspace.picture(&strategy, false)?.figure_markup());
    session.events.text("code", &format!("tree edited = {tree}"));
    Ok(())
}

/// `tree` with the leaves that the page holds, each of which is an expression.
fn with_leaves(session: &mut Session, tree: &Tree, texts: Option<&[Json]>) -> Outcome<Tree> {
    let mut edited = tree.clone();
    let leaves = (0..tree.nodes.len()).filter(|&index| matches!(tree.nodes[index].kind, NodeKind::Leaf(_)));
    for (index, text) in leaves.zip(texts.unwrap_or_default()) {
        let text = text.as_str().unwrap_or_default();
        if matches!(&tree.nodes[index].kind, NodeKind::Leaf(payoff) if payoff.to_string() == text) {
            continue;
        }
        let value = session.workspace.evaluate(text).ok();
        let payoff = value.and_then(|(value, _)| match (tree.payoffs, &value) {
            (None, _) => number(&value, &mut edited.is_float),
            (Some(players), Value::Tuple(payoffs)) if payoffs.len() == players => payoffs
                .iter()
                .map(|payoff| number(payoff, &mut edited.is_float))
                .collect::<Option<Vec<_>>>()
                .map(Value::tuple),
            _ => None,
        });
        let Some(payoff) = payoff else {
            let wanted = tree.payoffs.map_or("a number".to_owned(), |players| format!("a tuple of {players} numbers"));
            return refuse(format!("leaf {} must be {wanted}, and `{text}` is not", tree.name(index)));
        };
        edited.nodes[index].kind = NodeKind::Leaf(payoff);
    }
    Ok(if edited.is_float { edited.to_floats() } else { edited })
}

/// A number as a tree keeps it.
fn number(value: &Value, is_float: &mut bool) -> Option<Value> {
    *is_float |= matches!(value, Value::Float(_));
    match value {
        Value::Int(_) | Value::Exact(_) => Some(value.to_exact().into()),
        Value::Float(_) => Some(value.clone()),
        _ => None,
    }
}

/// Each leaf of `tree` from left to right, with its node in `drawn`, which has the same shape.
fn leaves(tree: &Tree, drawn: &picture::tree::Tree) -> Vec<Json> {
    let leaf = |((index, node), (place, _)): ((usize, &TreeNode), (usize, String))| match &node.kind {
        NodeKind::Leaf(payoff) => {
            Some(json!({ "node": drawn.nodes[place].id, "name": tree.name(index), "text": payoff.to_string() }))
        }
        _ => None,
    };
    tree.nodes.iter().enumerate().zip(preorder(drawn)).filter_map(leaf).collect()
}

/// The places of a picture's nodes in preorder, each with its path, such as `2.1`.
fn preorder(tree: &picture::tree::Tree) -> Vec<(usize, String)> {
    let (mut found, mut pending) = (Vec::new(), vec![(0, String::new())]);
    while let Some((place, path)) = pending.pop() {
        let children = tree.nodes[place].children.iter().enumerate().rev();
        let dot = if place == 0 { "" } else { "." };
        pending.extend(children.map(|(rank, &child)| (child, format!("{path}{dot}{}", rank + 1))));
        found.push((place, path));
    }
    found
}

pub fn alphabeta(session: &mut Session, form: Form) -> Outcome {
    let subject = form.text("subject")?;
    let mut settings = match session.workspace.evaluate(subject)?.0 {
        Value::Tree(_) => Vec::new(),
        Value::Model(model) if model.ty.kind == ModelKind::Game => vec![format!("depth: {}", form.int("depth")?)],
        _ => return refuse("this lab needs a tree or a game"),
    };
    settings.extend((form.0["prune_ties"] == false).then(|| "prune_ties: false".to_owned()));
    let solve = |session: &mut Session, ordering: Option<&str>| {
        let settings: Vec<String> =
            settings.iter().cloned().chain(ordering.map(|name| format!("ordering: {name}"))).collect();
        let search =
            if settings.is_empty() { "alphabeta".to_owned() } else { format!("alphabeta({})", settings.join(", ")) };
        let result = session.demonstrate(&format!("solve({subject}, {search})"))?;
        Outcome::Ok((session.workspace.picture(&result, false)?, result))
    };
    let event = match form.text("mode")? {
        "orders" => {
            let mut figures = Vec::new();
            for (ordering, name) in [("BestFirst", "Best"), ("WorstFirst", "Worst")] {
                let (picture, result) = solve(session, Some(ordering))?;
                let (leaves, _) = session.workspace.evaluate_on(&result, "it.leaves")?;
                let title = format!("{name} order: {} visited", counted(leaves, "leaf"));
                figures.push(Picture { title, ..picture }.figure_markup());
            }
            json!({ "kind": "alphabeta", "figures": figures })
        }
        "practice" => {
            let (answer, result) = solve(session, None)?;
            match (form.list("marked"), &answer.figure) {
                (_, Figure::Tree(tree)) if tree.is_folded() => {
                    return refuse("this tree is too large to practise on; for a game, lower the depth");
                }
                (Some(marked), Figure::Tree(tree)) => correction(tree, marked),
                _ => question(session, &result)?,
            }
        }
        "steps" => json!({ "kind": "alphabeta", "figures": [solve(session, None)?.0.figure_markup()] }),
        _ => return refuse("this lab has no such mode"),
    };
    session.events.send(event);
    Ok(())
}

fn question(session: &mut Session, result: &Evaluated) -> Outcome<Json> {
    let mut blank = session.workspace.picture(result, true)?;
    let Figure::Tree(tree) = &mut blank.figure else { return refuse("this lab needs a tree or a game") };
    tree.nodes.iter_mut().for_each(|node| node.window = None);
    let entry = |(place, path): (usize, String)| {
        let node = &tree.nodes[place];
        json!({ "node": node.id, "name": if node.name.is_empty() { &path } else { &node.name } })
    };
    let nodes: Vec<Json> = preorder(tree).into_iter().skip(1).map(entry).collect();
    Ok(json!({ "kind": "alphabeta", "markup": blank.figure_markup(), "nodes": nodes }))
}

/// Compares the student's marks with the search. A pruned branch may be marked at its top, or at all its leaves.
fn correction(tree: &picture::tree::Tree, marked: &[Json]) -> Json {
    let is_marked = |place: usize| marked.contains(&json!(tree.nodes[place].id));
    let mut covered = vec![false; tree.nodes.len()];
    for (place, node) in tree.nodes.iter().enumerate().rev() {
        covered[place] =
            is_marked(place) || !node.children.is_empty() && node.children.iter().all(|&child| covered[child]);
    }
    let visited = || tree.nodes.iter().enumerate().filter(|(_, node)| !node.pruned);
    let mistakes: Vec<_> = visited().filter(|(place, _)| is_marked(*place)).map(|(_, node)| node.id).collect();
    let children = visited().flat_map(|(_, node)| &node.children);
    let missing = children.filter(|&&child| tree.nodes[child].pruned && !covered[child]).count();

    let wrong = match mistakes.len() {
        0 => None,
        1 => Some("1 of your marks is on a node that is visited".to_owned()),
        count => Some(format!("{count} of your marks are on nodes that are visited")),
    };
    let verb = if missing == 1 { "branch is" } else { "branches are" };
    let missing = (missing > 0).then(|| format!("{missing} skipped {verb} not marked"));
    let faults: Vec<String> = wrong.into_iter().chain(missing).collect();
    let verdict = match faults.is_empty() {
        true => "Correct: those are exactly the nodes that alpha-beta skips.".to_owned(),
        false => format!("Not yet: {}.", faults.join(", and ")),
    };
    json!({ "kind": "alphabeta", "verdict": verdict, "mistakes": mistakes })
}
