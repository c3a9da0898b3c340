//! Games and trees behind the searches' trait.

mod compiled;
mod emitted;
mod entries;
mod range;
mod replay;
mod tree;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use crate::base::{Fallible, Limits};
use crate::compile::kernel::{Compiler, Kernel};
use crate::engine::games::{self as engine, Game, Moves, Number, Outcome, Payoff, Plan, Reach, Tested, Traits};
use crate::language::ir::{Model, Program};
use crate::language::value::{PLAYER, Type, Value};
use compiled::{Compiled, CompiledGame};
use tree::TreeGame;
pub use tree::subtree;

/// A game or a tree, ready to be searched from its current state. Clones share the rules.
#[derive(Clone)]
pub struct Rules {
    backing: Backing,
    /// The state to search from. A tree's state is the index of a node.
    pub root: Vec<u64>,
    pub players: Arc<[Value]>,
    /// Whether results are Floats. Otherwise they are Exact.
    pub is_float: bool,
    tested: Arc<Mutex<Tested>>,
}

/// What has been tested of the promises of the last game that made any.
#[derive(Default)]
pub struct LastTested(Option<(Arc<Kernel>, Arc<Mutex<Tested>>)>);

#[derive(Clone)]
enum Backing {
    Tree(TreeGame),
    Compiled(Arc<Compiled>),
}

/// Runs `$work` with `$game` as the rules for the fastest kind of score that holds their values.
macro_rules! with_fastest_score {
    ($rules:expr, $limits:expr, |$game:ident| $work:expr) => {
        match &$rules.backing {
            Backing::Compiled(compiled) if compiled.word_score() == Some(Type::Int) => {
                let $game: &mut dyn Game<i64> = &mut CompiledGame::new(compiled, $limits);
                $work
            }
            Backing::Compiled(compiled) if compiled.word_score() == Some(Type::Float) => {
                let $game: &mut dyn Game<f64> = &mut CompiledGame::new(compiled, $limits);
                $work
            }
            _ => {
                let $game = &mut *$rules.game($limits);
                $work
            }
        }
    };
}

impl Rules {
    /// `subject` is a tree or a game.
    pub fn new(subject: &Value, compiler: &Compiler) -> Fallible<Rules> {
        if let Value::Tree(tree) = subject {
            let players = match tree.payoffs {
                None | Some(2) => PLAYER.interned().values().collect(),
                Some(count) => (1..=count).map(Value::count).collect(),
            };
            let backing = Backing::Tree(TreeGame::new(tree));
            return Ok(Rules { backing, root: vec![0], players, is_float: tree.is_float, tested: Arc::default() });
        }
        let model = subject.as_model();
        let compiled = Arc::new(Compiled::new(model, compiler)?);
        Ok(Rules {
            root: compiled.kernel.encode_state(model, &compiler.limits)?,
            players: compiled.players.clone(),
            is_float: compiled.types.value == Type::Float,
            backing: Backing::Compiled(compiled),
            tested: Arc::default(),
        })
    }

    /// Shares the tests of `key` and `bounds` with earlier searches of the same game.
    pub fn remembering(mut self, last: &mut LastTested) -> Rules {
        match (&self.backing, &last.0) {
            (Backing::Compiled(ours), Some((kernel, tested))) if Arc::ptr_eq(&ours.kernel, kernel) => {
                self.tested = tested.clone();
            }
            (Backing::Compiled(ours), _) if ours.traits.key.or(ours.traits.bounds).is_some() => {
                last.0 = Some((ours.kernel.clone(), self.tested.clone()));
            }
            _ => {}
        }
        self
    }

    /// The same rules, searched from another of their states.
    pub fn at(&self, state: &[u64]) -> Rules {
        Rules { root: state.to_vec(), ..self.clone() }
    }

    pub fn traits(&self) -> &Traits {
        match &self.backing {
            Backing::Tree(tree) => &tree.traits,
            Backing::Compiled(compiled) => &compiled.traits,
        }
    }

    /// The rules for one thread, with values of the most general kind.
    pub fn game(&self, limits: &Limits) -> Box<dyn Game<Payoff>> {
        match &self.backing {
            Backing::Tree(tree) => Box::new(tree.clone()),
            Backing::Compiled(compiled) => Box::new(CompiledGame::new(compiled, limits)),
        }
    }

    pub fn solve(&self, plan: Plan, reach: Reach, limits: &Limits) -> Fallible<Outcome> {
        self.with_true_values(reach, |reach| {
            with_fastest_score!(self, limits, |game| {
                let tested = &mut self.tested.lock().unwrap_or_else(PoisonError::into_inner);
                engine::testing_promises(game, &self.root, tested, (plan, reach), limits, |game, reach| {
                    engine::solve(game, &self.root, plan, reach, limits)
                })
            })
        })
    }

    /// Searches what one of the root's moves, given by its ordinal among them, leads to.
    pub fn solve_after(&self, made: (&Moves, usize), plan: Plan, reach: Reach, limits: &Limits) -> Fallible<Outcome> {
        self.with_true_values(reach, |reach| {
            with_fastest_score!(self, limits, |game| {
                let tested = &mut self.tested.lock().unwrap_or_else(PoisonError::into_inner);
                engine::testing_promises(game, &self.root, tested, (plan, reach), limits, |game, reach| {
                    engine::solve_after(game, &self.root, made, plan, reach, limits)
                })
            })
        })
    }

    /// Runs `search`, and runs it again if it met a utility that its kind of score could not hold.
    fn with_true_values(&self, reach: Reach, search: impl Fn(Reach) -> Fallible<Outcome>) -> Fallible<Outcome> {
        let word_score = || if let Backing::Compiled(compiled) = &self.backing { compiled.word_score() } else { None };
        let began = Instant::now();
        let score = word_score();
        let mut outcome = search(reach);
        if outcome.is_err() && word_score() != score {
            outcome = search(Reach { time: reach.time.map(|time| time.saturating_sub(began.elapsed())), ..reach });
        }
        outcome.map(|outcome| if self.is_float { outcome.in_floats() } else { outcome })
    }

    /// The game in `state`, or the tree below it.
    pub fn decode(&self, state: &[u64]) -> Value {
        match &self.backing {
            Backing::Tree(game) => Value::Tree(Arc::new(subtree(&game.tree, state[0] as usize))),
            Backing::Compiled(compiled) => compiled.kernel.decode_state(state).into(),
        }
    }

    /// A player's name, such as `MAX`, `White` or `player 3`.
    pub fn player_name(&self, player: usize) -> String {
        match &self.players[player] {
            Value::Int(number) => format!("player {number}"),
            named => named.text(),
        }
    }

    /// A result as a value of the language. One that was rounded becomes the shortest decimal that reads back as it.
    pub fn value_of(&self, number: &Number) -> Fallible<Value> {
        Ok(match number {
            _ if self.is_float => Value::Float(number.to_f64() + 0.0),
            Number::Exact(exact) | Number::Unrounded(exact) => exact.clone().into(),
            Number::Float(float) => crate::number::Exact::from_f64(*float)?.into(),
        })
    }
}

impl std::fmt::Debug for Rules {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Rules").field("root", &self.root).finish_non_exhaustive()
    }
}

/// The type of a game's results in the language.
pub fn result_type(program: &Program, model: &Model) -> Type {
    if entries::Types::of(program, model).value == Type::Float { Type::Float } else { Type::Exact }
}

/// Any number of the language.
fn number_of(value: &Value) -> Number {
    match value {
        Value::Float(float) => Number::Float(*float),
        exact => Number::Exact(exact.to_exact()),
    }
}
