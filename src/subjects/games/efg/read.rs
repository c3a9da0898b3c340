//! Reads an `.efg` file as a tree.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::tokens::Tokens;
use crate::base::{Fallible, Limits, Span, counted};
use crate::language::value::{InformationSet, Tree, Value, WrittenKind, WrittenNode};
use crate::number::Exact;

/// Decimals such as 0.333333 cannot sum to 1, so probabilities that are this close to it are scaled to it.
const PROBABILITY_SLACK: f64 = 1e-4;

struct Action {
    name: Option<String>,
    probability: Option<Exact>,
}

/// The place of an information set, and that of one of its actions.
type OwnMove = (usize, usize);

struct Set {
    /// From 1, with 0 for chance.
    player: usize,
    name: String,
    actions: Rc<[Action]>,
    /// The player's last move before it. With perfect recall, that is the same at all its nodes.
    last_move: Option<OwnMove>,
}

/// A node whose children are still being read.
struct Open {
    index: usize,
    /// Whose it is, and the place of its information set.
    player: usize,
    set: usize,
    /// By player, the last move on the way here.
    last_moves: Vec<Option<OwnMove>>,
    actions: Rc<[Action]>,
    children_read: usize,
    /// The sum of the outcomes from the root down to here.
    payoffs: Vec<Exact>,
    labels: HashSet<String>,
}

impl Open {
    /// On the way to its next child.
    fn last_move_of(&self, player: usize) -> Option<OwnMove> {
        if player == self.player { Some((self.set, self.children_read)) } else { self.last_moves[player] }
    }
}

struct Reader<'a> {
    tokens: Tokens<'a>,
    players: Vec<String>,
    outcomes: HashMap<usize, Vec<Exact>>,
    sets: Vec<Set>,
    /// The places of the information sets, by player and number.
    places: HashMap<(usize, usize), usize>,
    /// Those of the players' nodes, in turn.
    places_of_nodes: Vec<u32>,
    /// Some player's set has two nodes.
    hides: bool,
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
        sets: Vec::new(),
        places: HashMap::new(),
        places_of_nodes: Vec::new(),
        hides: false,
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
        let (kind, set) = match letter {
            "t" => (WrittenKind::Leaf, None),
            "c" => (WrittenKind::Chance, Some(self.read_information_set(0)?)),
            _ => {
                let player = self.tokens.count("a player's number")?;
                if !(1..=self.players.len()).contains(&player) {
                    return Err(self.tokens.fault(format!("there is no player {player}")));
                }
                let set = self.read_information_set(player)?;
                self.places_of_nodes.push(set as u32);
                (WrittenKind::Player(player as u32 - 1), Some(set))
            }
        };
        let mut payoffs = self.read_outcome()?;
        let last_moves = (0..=self.players.len()).map(|player| self.open.last()?.last_move_of(player)).collect();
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
        self.numbers.push((probability, set.is_none().then(|| payoffs.clone())));
        self.open.extend(set.map(|set| Open {
            index,
            player: self.sets[set].player,
            set,
            last_moves,
            actions: self.sets[set].actions.clone(),
            children_read: 0,
            payoffs,
            labels: HashSet::new(),
        }));
        Ok(())
    }

    /// Reads a node's information set, which only its first node need describe. Gives its place in `sets`.
    fn read_information_set(&mut self, player: usize) -> Fallible<usize> {
        let number = self.tokens.count("the number of an information set")?;
        let name = self.tokens.is_at_text().then(|| self.tokens.text("the name of an information set")).transpose()?;
        let actions = self.tokens.brace('{').then(|| self.read_actions(player)).transpose()?;
        let last_move = self.open.last().and_then(|above| above.last_move_of(player));
        let Some(&place) = self.places.get(&(player, number)) else {
            let actions = actions
                .ok_or_else(|| self.tokens.fault("the first node of an information set must list its actions"))?;
            let name = name.filter(|name| !name.is_empty()).unwrap_or(number.to_string());
            self.places.insert((player, number), self.sets.len());
            self.sets.push(Set { player, name, actions, last_move });
            return Ok(self.sets.len() - 1);
        };
        let set = &mut self.sets[place];
        if player == 0 {
            set.actions = actions.unwrap_or(set.actions.clone());
            return Ok(place);
        }
        let named = if set.name == number.to_string() {
            String::new()
        } else {
            format!(" ({})", Value::string(&set.name).brief())
        };
        let title = format!(
            "information set {number}{named} of the player {}",
            Value::string(&self.players[player - 1]).brief()
        );
        if actions.is_some_and(|actions| actions.len() != set.actions.len()) {
            return Err(self
                .tokens
                .fault(format!("{title} has {} at its first node", counted(set.actions.len(), "action"))));
        }
        if last_move != set.last_move {
            return Err(self
                .tokens
                .fault(format!("this game lacks perfect recall, in {title}"))
                .note("the player comes to this node and to an earlier one of the set by different moves of their own")
                .help("split the information set, so that the player forgets nothing that they knew or did"));
        }
        self.hides = true;
        Ok(place)
    }

    /// Reads up to the closing brace.
    fn read_actions(&mut self, player: usize) -> Fallible<Rc<[Action]>> {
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
        Ok(actions.into())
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
        let tree = Tree::new(&self.nodes, numbers.flatten(), false)?;
        if !self.hides {
            return Ok(tree);
        }
        let described = |set: Set| {
            let name = |(action, number): (&Action, usize)| action.name.clone().unwrap_or(number.to_string());
            InformationSet { name: set.name, moves: set.actions.iter().zip(1..).map(name).collect() }
        };
        Ok(tree.with_information_sets(self.sets.into_iter().map(described).collect(), self.places_of_nodes))
    }
}
