//! What the players see of a game or a tree, and what their moves are called.

use std::sync::Arc;

use super::compiled::Compiled;
use super::entries::Entry;
use super::{Backing, Rules};
use crate::base::{Diagnostic, Fallible, Fault, Limits};
use crate::compile::kernel::{Runner, encoded_len};
use crate::engine::games::Rounding;
use crate::engine::games::hidden::{self, Observer, Unfolded};
use crate::language::interpreter::Interpreter;
use crate::language::ir::{Builder, Expr, Model, MoveSite, RuleName};
use crate::language::value::{NodeKind, Tree, Value};

/// The body of [`Entry::Menu`].
pub fn emit_menu(builder: &mut Builder, model: &Model) -> Expr {
    let emit = |builder: &mut Builder, site: &MoveSite| {
        let name = site.line.attribute(RuleName::Name).map(|rule| vec![builder.call(rule.function, site.arguments())]);
        let emit = Expr::emit([vec![Expr::int(site.index as i64)], name.unwrap_or_else(|| site.arguments())].concat());
        super::entries::if_legal(builder, model, site, emit)
    };
    builder.for_each_move(model, |line| !line.is_chance, emit)
}

impl Rules {
    /// Whether a player may not know all that has happened.
    pub fn hides(&self) -> bool {
        match &self.backing {
            Backing::Tree(game) => !game.tree.information_sets.is_empty(),
            Backing::Compiled(compiled) => compiled.types.sight.is_some(),
        }
    }

    pub fn observer(&self, limits: &Limits) -> Box<dyn Observer> {
        match &self.backing {
            Backing::Tree(game) => Box::new(TreeObserver(game.tree.clone())),
            Backing::Compiled(compiled) => Box::new(GameObserver {
                rules: self.clone(),
                compiled: compiled.clone(),
                runner: compiled.kernel.runner(limits),
                limits: limits.clone(),
                out: Vec::new(),
            }),
        }
    }

    pub fn unfold(&self, limits: &Limits) -> Fallible<Unfolded> {
        let mut tree = hidden::unfold(&mut *self.game(limits), &mut *self.observer(limits), &self.root, limits)?;
        tree.is_rounded |= matches!(&self.backing, Backing::Compiled(game) if game.rounding == Rounding::Hidden);
        Ok(tree)
    }

    pub fn count_information_sets(&self, limits: &Limits) -> Fallible<usize> {
        hidden::count_information_sets(&mut *self.game(limits), &mut *self.observer(limits), &self.root, limits)
    }

    /// What the words of an observer stand for: the value of `sees`, or else the game's state, or a name in a tree.
    pub fn sight(&self, mut words: &[u64]) -> Value {
        match &self.backing {
            Backing::Tree(game) => Value::string(words.first().map_or(String::new(), |&place| {
                match game.tree.information_sets.get(place as usize) {
                    Some(set) => set.name.clone(),
                    None => game.tree.name(place as usize),
                }
            })),
            Backing::Compiled(compiled) => match &compiled.types.sight {
                Some(ty) => compiled.kernel.codec().decode(&mut words, ty),
                None => self.decode(words),
            },
        }
    }
}

struct GameObserver {
    rules: Rules,
    compiled: Arc<Compiled>,
    runner: Runner,
    limits: Limits,
    out: Vec<u64>,
}

impl Observer for GameObserver {
    fn sees_every_move(&self) -> bool {
        !self.rules.hides()
    }

    fn observe(&mut self, state: &[u64], see: &mut dyn FnMut(usize, &[u64]) -> Fallible<()>) -> Fallible<()> {
        let mut players = 0..self.compiled.players.len();
        let Some(ty) = &self.compiled.types.sight else { return players.try_for_each(|player| see(player, state)) };
        self.out.clear();
        self.runner.call(Entry::Sees as usize, state, &[], &mut self.out)?;
        let mut rest = &self.out[..];
        players.try_for_each(|player| {
            let sight;
            (sight, rest) = rest.split_at(encoded_len(rest, ty));
            see(player, sight)
        })
    }

    fn menu_key(&mut self, state: &[u64], key: &mut Vec<u64>) -> Fallible<()> {
        if self.sees_every_move() {
            key.extend_from_slice(state);
            return Ok(());
        }
        self.runner.call(Entry::Menu as usize, state, &[], key).map(|_| ())
    }

    fn move_names(&mut self, state: &[u64]) -> Fallible<Vec<String>> {
        let model = self.compiled.kernel.decode_state(state);
        let legal = Interpreter::new(&self.compiled.program, &self.limits).legal_moves(&model)?;
        Ok(legal.into_iter().map(|legal| legal.name).collect())
    }

    fn confusion(&self, player: usize, sight: &[u64]) -> Fault {
        let (name, sight) = (self.rules.player_name(player), self.rules.sight(sight).brief());
        Diagnostic::runtime(format!("{name} has different moves in two plays that `sees` does not tell apart"))
            .at(self.compiled.model.clause(RuleName::Sees).map(|sees| sees.span).unwrap_or_default())
            .note(format!("in both, {name} now sees {sight}"))
            .help("the moves would give away what is hidden: add what they depend on to `sees`, or offer the same in both")
    }
}

/// A player sees which of their information sets the game is in, or which node if the tree hides nothing.
struct TreeObserver(Arc<Tree>);

impl Observer for TreeObserver {
    fn sees_every_move(&self) -> bool {
        self.0.information_sets.is_empty()
    }

    fn observe(&mut self, state: &[u64], see: &mut dyn FnMut(usize, &[u64]) -> Fallible<()>) -> Fallible<()> {
        let node = &self.0.nodes[state[0] as usize];
        let NodeKind::Player(player) = node.kind else { return Ok(()) };
        see(player as usize, &[node.information_set.map_or(state[0], u64::from)])
    }

    fn menu_key(&mut self, state: &[u64], key: &mut Vec<u64>) -> Fallible<()> {
        match self.0.nodes[state[0] as usize].information_set {
            Some(set) => key.extend([set.into(), 0]),
            None => key.push(state[0]),
        }
        Ok(())
    }

    fn move_names(&mut self, state: &[u64]) -> Fallible<Vec<String>> {
        Ok(self.0.move_names(state[0] as usize))
    }

    fn confusion(&self, _: usize, _: &[u64]) -> Fault {
        Diagnostic::internal("two nodes of one information set of a tree have different moves")
    }
}
