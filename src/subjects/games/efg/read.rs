//! Reads an `.efg` file as a tree.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::tokens::Tokens;
use crate::base::{Fallible, Limits, Span};
use crate::language::value::{Tree, Value, WrittenKind, WrittenNode};
use crate::number::Exact;

/// Decimals such as 0.333333 cannot sum to 1, so probabilities that are this close to it are scaled to it.
const PROBABILITY_SLACK: f64 = 1e-4;

struct Action {
    name: Option<String>,
    probability: Option<Exact>,
}

/// A node whose children are still being read.
struct Open {
    index: usize,
    actions: Rc<[Action]>,
    children_read: usize,
    /// The sum of the outcomes from the root down to here.
    payoffs: Vec<Exact>,
    labels: HashSet<String>,
}

struct Reader<'a> {
    tokens: Tokens<'a>,
    players: Vec<String>,
    outcomes: HashMap<usize, Vec<Exact>>,
    /// By player, with 0 for chance, and number.
    information_sets: HashMap<(usize, usize), Rc<[Action]>>,
    nodes: Vec<WrittenNode>,
    /// Each node's probability if it has one, and its payoffs if it is a leaf.
    numbers: Vec<(Option<Exact>, Option<Vec<Exact>>)>,
    open: Vec<Open>,
}

/// `path` names the file in errors.
pub fn read(path: &str, text: &str, limits: &Limits) -> Fallible<Tree> {
    let mut tokens = Tokens::new(path, text);
    let players = read_prologue(&mut tokens)?;
    let mut reader = Reader {
        tokens,
        players,
        outcomes: HashMap::new(),
        information_sets: HashMap::new(),
        nodes: Vec::new(),
        numbers: Vec::new(),
        open: Vec::new(),
    };
    while reader.nodes.is_empty() || !reader.open.is_empty() {
        limits.check()?;
        reader.read_node()?;
        while reader.open.pop_if(|open| open.children_read == open.actions.len()).is_some() {}
    }
    if !reader.tokens.is_empty() {
        let found = reader.tokens.word();
        return Err(reader.tokens.unexpected("the end of the file, since the tree is complete", found));
    }
    reader.into_tree().map_err(|fault| fault.note(format!("while reading `{path}`")))
}

/// Gives the players' names.
fn read_prologue(tokens: &mut Tokens) -> Fallible<Vec<String>> {
    if (tokens.word(), tokens.word()) != ("EFG", "2") || !matches!(tokens.word(), "R" | "D") {
        return Err(tokens.fault("this is not a Gambit extensive-form file, which starts with `EFG 2 R`"));
    }
    tokens.text("the game's title")?;
    if !tokens.brace('{') {
        let found = tokens.word();
        return Err(tokens.unexpected("the players in braces", found));
    }
    let mut players = Vec::new();
    while !tokens.brace('}') {
        players.push(tokens.text("a player's name")?);
    }
    if players.is_empty() {
        return Err(tokens.fault("the game has no players"));
    }
    if tokens.is_at_text() {
        tokens.text("a comment")?;
    }
    Ok(players)
}

impl Reader<'_> {
    fn read_node(&mut self) -> Fallible<()> {
        let letter = self.tokens.word();
        if !matches!(letter, "t" | "c" | "p") {
            return Err(self.tokens.unexpected("a node, which starts with `p`, `c` or `t`", letter));
        }
        let name = Some(self.tokens.text("the node's name")?).filter(|name| !name.is_empty());
        let (kind, actions) = match letter {
            "t" => (WrittenKind::Leaf, None),
            "c" => (WrittenKind::Chance, Some(self.read_actions(0)?)),
            _ => {
                let player = self.tokens.count("a player's number")?;
                if !(1..=self.players.len()).contains(&player) {
                    return Err(self.tokens.fault(format!("there is no player {player}")));
                }
                (WrittenKind::Player(player as u32 - 1), Some(self.read_actions(player)?))
            }
        };
        let mut payoffs = self.read_outcome()?;
        let (mut label, mut parent, mut probability) = (name, None, None);
        if let Some(above) = self.open.last_mut() {
            let action = &above.actions[above.children_read];
            above.children_read += 1;
            // An action that is only numbered has no name, and siblings cannot share one.
            let named = action.name.clone().filter(|name| *name != above.children_read.to_string());
            label = named.or(label).filter(|label| above.labels.insert(label.clone()));
            (parent, probability) = (Some(above.index as u32), action.probability.clone());
            payoffs =
                payoffs.iter().zip(&above.payoffs).map(|(own, earlier)| own.add(earlier)).collect::<Fallible<_>>()?;
        }
        let index = self.nodes.len();
        self.nodes.push(WrittenNode {
            label,
            kind,
            parent,
            has_probability: probability.is_some(),
            span: Span::NOWHERE,
        });
        self.numbers.push((probability, actions.is_none().then(|| payoffs.clone())));
        self.open.extend(actions.map(|actions| Open {
            index,
            actions,
            children_read: 0,
            payoffs,
            labels: HashSet::new(),
        }));
        Ok(())
    }

    /// Reads a node's information set. Only nature may have several nodes in one, and then need not repeat it.
    fn read_actions(&mut self, player: usize) -> Fallible<Rc<[Action]>> {
        let number = self.tokens.count("the number of an information set")?;
        let known = self.information_sets.get(&(player, number)).cloned();
        if player != 0 && known.is_some() {
            let name = Value::string(&self.players[player - 1]).brief();
            return Err(self
                .tokens
                .fault(format!(
                    "this game has hidden information: the player {name} cannot tell this node from an earlier one"
                ))
                .note(format!("both are in information set {number}"))
                .help("only games of perfect information can be read as trees; Gambit itself solves the others"));
        }
        if self.tokens.is_at_text() {
            self.tokens.text("the name of an information set")?;
        }
        if !self.tokens.brace('{') {
            return known
                .ok_or_else(|| self.tokens.fault("the first node of an information set must list its actions"));
        }
        let mut actions = Vec::new();
        while !self.tokens.brace('}') {
            let name = Some(self.tokens.text("an action's name")?).filter(|name| !name.is_empty());
            let probability = (player == 0).then(|| self.tokens.number("a probability")).transpose()?;
            actions.push(Action { name, probability });
        }
        if actions.is_empty() {
            return Err(self.tokens.fault("this node has no actions"));
        }
        if player == 0 {
            self.share_out(&mut actions)?;
        }
        let actions: Rc<[Action]> = actions.into();
        self.information_sets.insert((player, number), actions.clone());
        Ok(actions)
    }

    fn share_out(&self, actions: &mut [Action]) -> Fallible<()> {
        let total =
            actions.iter().flat_map(|action| &action.probability).try_fold(Exact::ZERO, |sum, share| sum.add(share))?;
        if (total.to_f64() - 1.0).abs() > PROBABILITY_SLACK {
            return Err(self.tokens.fault(format!("these probabilities sum to {total}, and they must sum to 1")));
        }
        for share in actions.iter_mut().flat_map(|action| &mut action.probability) {
            *share = share.div(&total)?;
        }
        Ok(())
    }

    /// Reads a node's outcome. Number 0 is none, and one that was described before need not be again.
    fn read_outcome(&mut self) -> Fallible<Vec<Exact>> {
        let number = self.tokens.count("the number of an outcome")?;
        if self.tokens.is_at_text() {
            self.tokens.text("the name of an outcome")?;
        }
        let known =
            if number == 0 { Some(vec![Exact::ZERO; self.players.len()]) } else { self.outcomes.get(&number).cloned() };
        if !self.tokens.brace('{') {
            return known
                .ok_or_else(|| self.tokens.fault(format!("outcome {number} is used before its payoffs are given")));
        }
        let mut payoffs = Vec::new();
        while !self.tokens.brace('}') {
            payoffs.push(self.tokens.number("a payoff")?);
        }
        if payoffs.len() != self.players.len() {
            let (given, players) = (payoffs.len(), self.players.len());
            return Err(self
                .tokens
                .fault(format!("an outcome needs a payoff for each of {players} players, but has {given}")));
        }
        if known.is_some_and(|known| known != payoffs) {
            return Err(self.tokens.fault(format!("outcome {number} already has other payoffs")));
        }
        self.outcomes.insert(number, payoffs.clone());
        Ok(payoffs)
    }

    fn into_tree(self) -> Fallible<Tree> {
        let mut leaves = self.numbers.iter().flat_map(|(_, payoffs)| payoffs);
        let is_zero_sum = self.players.len() == 2 && leaves.all(|payoffs| payoffs[0] == payoffs[1].neg());
        let leaf = |payoffs: Vec<Exact>| match is_zero_sum {
            true => Value::from(payoffs[0].clone()),
            false => Value::tuple(payoffs.into_iter().map(Value::from)),
        };
        let numbers = self
            .numbers
            .into_iter()
            .flat_map(|(probability, payoffs)| [probability.map(Value::from), payoffs.map(leaf)]);
        Tree::new(&self.nodes, numbers.flatten(), false)
    }
}
