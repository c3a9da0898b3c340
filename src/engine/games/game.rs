//! What the searches ask of a game.
//!
//! A state is a slice of words, equal exactly when the states are equal, and it includes whose turn it is. A move is
//! known by its *ordinal*: its place among the legal moves of its state, in written order. Calls are coarse, one or
//! two for each state, and write into buffers that the search reuses.
//!
//! A state's value is what is still to come: the rewards of the moves from there, and the utility at the end.

use super::halt::{Halt, Walked};
use super::score::{Judged, Number, Payoff, Score};
use crate::base::{Fallible, Span};
use crate::engine::share_at;

/// What happens in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// The game is over, because the rules say so or because there is no move.
    Over,
    /// The player with this index moves. With one value for both players, 0 maximises and 1 minimises.
    Player(usize),
    /// Nature moves.
    Chance,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Move {
    /// The same for the same move in different states, which killer moves and history rely on.
    pub id: u64,
    /// Higher is tried first.
    pub priority: i64,
    /// Quiescence search follows it.
    pub noisy: bool,
    /// Where the state after the move lies in [`Moves::words`].
    pub start: u32,
    pub end: u32,
}

/// The legal moves of one state, with the states that they lead to.
#[derive(Clone, Debug, Default)]
pub struct Moves {
    pub list: Vec<Move>,
    pub words: Vec<u64>,
    /// At a chance node, each move's probability.
    pub probabilities: Vec<Number>,
    /// They come of a weight that [needs every digit](Number::needs_every_digit), which they may not show themselves.
    pub has_rounded_weights: bool,
    /// In a game with rewards, what each move adds to the value of the state that it leads to.
    pub rewards: Vec<Payoff>,
    /// After [`Game::preview`], a first look at each child.
    pub previews: Vec<Preview>,
}

/// What can be said of a child without searching it. Values are ranks (see [`Score::rank`]).
#[derive(Clone, Copy, Debug)]
pub struct Preview {
    /// The game is over there, and `low` and `high` are its result.
    pub is_over: bool,
    pub low: i64,
    pub high: i64,
    /// Where its key lies in [`Moves::words`].
    pub key_start: u32,
    pub key_end: u32,
}

impl Moves {
    #[inline]
    pub fn clear(&mut self) {
        self.list.clear();
        self.words.clear();
        self.probabilities.clear();
        self.has_rounded_weights = false;
        self.rewards.clear();
        self.previews.clear();
    }

    /// Adds a move, whose `start` and `end` are filled in here.
    pub fn push(&mut self, entry: Move, child: &[u64]) {
        let start = self.words.len() as u32;
        self.words.extend_from_slice(child);
        self.list.push(Move { start, end: self.words.len() as u32, ..entry });
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.list.len()
    }

    #[inline]
    pub fn child(&self, ordinal: usize) -> &[u64] {
        let entry = &self.list[ordinal];
        &self.words[entry.start as usize..entry.end as usize]
    }

    #[inline]
    pub fn key(&self, preview: &Preview) -> &[u64] {
        &self.words[preview.key_start as usize..preview.key_end as usize]
    }

    /// A move's reward, unless that is nothing.
    pub fn reward(&self, ordinal: usize) -> Option<&Payoff> {
        self.rewards.get(ordinal).filter(|reward| !reward.is_zero())
    }

    /// The value of a move, from that of the state after it.
    #[inline(always)]
    pub fn with_reward<V: Score>(&self, ordinal: usize, value: V) -> Fallible<V> {
        match self.rewards.get(ordinal) {
            Some(reward) => value.plus(reward),
            None => Ok(value),
        }
    }

    /// The value of the state after a move, from that of the move.
    #[inline(always)]
    pub fn without_reward<V: Score>(&self, ordinal: usize, value: V) -> Fallible<V> {
        match self.rewards.get(ordinal) {
            Some(reward) => value.minus(reward),
            None => Ok(value),
        }
    }

    /// [`Moves::with_reward`], which leaves a value as sure as it was.
    #[inline(always)]
    pub fn judge<V: Score>(&self, ordinal: usize, child: Judged<V>) -> Fallible<Judged<V>> {
        Ok(Judged { value: self.with_reward(ordinal, child.value)?, ..child })
    }

    /// False for an outcome of probability 0, which no search follows.
    #[inline]
    pub fn can_happen(&self, ordinal: usize) -> bool {
        self.probabilities.get(ordinal).is_none_or(|probability| !probability.is_zero())
    }

    /// The outcome of a chance node that a `random` number from 0 to 1 picks.
    pub fn roll(&self, random: f64) -> usize {
        share_at(self.probabilities.iter().map(Number::to_f64), random)
    }

    /// The ordinals of the moves that can happen.
    #[inline]
    pub fn possible(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.len()).filter(|&ordinal| self.can_happen(ordinal))
    }
}

/// A state at the depth limit.
#[derive(Clone, Debug, PartialEq)]
pub enum Horizon<V> {
    Over(V),
    /// The estimate, and who is to move.
    Estimate(V, usize),
    /// Nature's move uses up no depth, so the search goes on.
    Chance,
}

/// All the children of a state one move short of the depth limit, in summary.
#[derive(Clone, Debug, PartialEq)]
pub struct Frontier<V> {
    pub mover: usize,
    pub children: u64,
    /// The least and greatest utility among the children where the game is over.
    pub endings: Option<(V, V)>,
    /// The least and greatest estimate among the others.
    pub estimates: Option<(V, V)>,
}

/// What minimax finds below a state.
#[derive(Clone, Debug)]
pub struct Subtree<V> {
    pub judged: Judged<V>,
    /// The state itself is not counted.
    pub nodes: u64,
    pub leaves: u64,
    /// The most moves in a row, if the depth has no limit.
    pub height: usize,
    /// The least and greatest utility and estimate among the leaves.
    pub endings: Option<(V, V)>,
    pub estimates: Option<(V, V)>,
}

/// What is known of a game before any search.
#[derive(Clone, Debug, Default)]
pub struct Traits {
    pub players: usize,
    /// Each player has a payoff, so that nothing can be cut.
    pub has_payoffs: bool,
    pub has_chance: bool,
    /// Moves may have rewards. Values are then Ints that no sum of them overflows, or else `Payoff`s.
    pub has_rewards: bool,
    /// False when every estimate is 0.
    pub has_estimate: bool,
    /// Where the rules promise that states with equal keys have equal values, if they do.
    pub key: Option<Span>,
    /// Where the rules promise bounds on a state's value, if they do.
    pub bounds: Option<Span>,
    /// The least and greatest utility, where they can be read from the rules and no reward adds to them.
    pub utility_range: Option<(Number, Number)>,
}

impl Traits {
    pub fn promises(&self) -> Promises {
        Promises { key: self.key.is_some(), bounds: self.bounds.is_some(), range: false }
    }
}

/// Some of the rules that a search takes on trust.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Promises {
    pub key: bool,
    pub bounds: bool,
    /// The setting of `alphabeta`.
    pub range: bool,
}

impl Promises {
    pub fn any(self) -> bool {
        self.key || self.bounds || self.range
    }

    pub fn names(self) -> Vec<&'static str> {
        [self.key.then_some("key"), self.bounds.then_some("bounds"), self.range.then_some("range")]
            .into_iter()
            .flatten()
            .collect()
    }
}

/// The rules of a game whose values are `V`, for one thread.
pub trait Game<V: Score>: Send {
    fn traits(&self) -> &Traits;

    /// The same rules, for another thread.
    fn fork(&self) -> Box<dyn Game<V>>;

    /// Replaces `moves` by those of `state`. They are none exactly when the game is over.
    fn expand(&mut self, state: &[u64], moves: &mut Moves) -> Fallible<Turn>;

    /// The result of a game that is over.
    fn utility(&mut self, state: &[u64]) -> Fallible<V>;

    /// The estimate of a state in which a player is to move.
    fn estimate(&mut self, state: &[u64]) -> Fallible<V>;

    /// The name of a move.
    fn move_name(&mut self, state: &[u64], ordinal: usize) -> Fallible<String>;

    /// A state as the user wants to see it.
    fn show(&mut self, state: &[u64]) -> Fallible<String>;

    /// The result, if the game is over.
    fn ending(&mut self, state: &[u64]) -> Fallible<Option<V>> {
        (self.count_moves(state)? == 0).then(|| self.utility(state)).transpose()
    }

    /// Judges a state at the depth limit.
    fn horizon(&mut self, state: &[u64]) -> Fallible<Horizon<V>> {
        Ok(match self.expand(state, &mut Moves::default())? {
            Turn::Over => Horizon::Over(self.utility(state)?),
            Turn::Player(mover) => Horizon::Estimate(self.estimate(state)?, mover),
            Turn::Chance => Horizon::Chance,
        })
    }

    /// A short cut for the last level of a search. It may decline any state, and declines one whose rules fail, so
    /// that the long way finds the move to blame.
    fn frontier(&mut self, _state: &[u64]) -> Option<Frontier<V>> {
        None
    }

    /// A short cut for all of minimax below a state where a player is to move, to a depth of at least 2. It may
    /// decline any state, as [`Game::frontier`] may, and soon declines one with more than `budget` nodes below it.
    fn subtree(&mut self, _state: &[u64], _depth: i32, _budget: u64) -> Option<Subtree<V>> {
        None
    }

    /// A short cut for one move of a `state` in which the game goes on: the mover and the result, if a move with this
    /// `id` is legal and ends the game. It may decline, as [`Game::frontier`] may, and does where moves have rewards.
    fn finish(&mut self, _state: &[u64], _id: u64) -> Option<(usize, V)> {
        None
    }

    /// How many moves `state` has.
    fn count_moves(&mut self, state: &[u64]) -> Fallible<u64> {
        let mut moves = Moves::default();
        self.expand(state, &mut moves)?;
        Ok(moves.len() as u64)
    }

    /// Like [`Game::expand`], which may leave out the moves' ids and attributes, but with them.
    fn expand_described(&mut self, state: &[u64], moves: &mut Moves) -> Fallible<Turn> {
        self.expand(state, moves)
    }

    /// Like [`Game::expand_described`], but it may list only the noisy moves, so their places are not ordinals.
    fn expand_noisy(&mut self, state: &[u64], moves: &mut Moves) -> Fallible<Turn> {
        self.expand_described(state, moves)
    }

    /// Expands `state` and previews its children. Without `promises`, a child has no bounds and is its own key.
    fn preview(&mut self, state: &[u64], promises: bool, moves: &mut Moves) -> Walked<Turn> {
        preview_one_by_one(self, state, promises, moves)
    }

    /// True when the mover may not rest on the estimate.
    fn forced(&mut self, _state: &[u64]) -> Fallible<bool> {
        Ok(false)
    }

    /// Appends words that are equal only for states with the same mover and the same value.
    fn key(&mut self, state: &[u64], key: &mut Vec<u64>) -> Fallible<()> {
        key.extend_from_slice(state);
        Ok(())
    }

    /// The least and greatest value that the rules promise for `state`.
    fn bounds(&mut self, _state: &[u64]) -> Fallible<Option<(V, V)>> {
        Ok(None)
    }
}

/// [`Game::preview`] by way of the other methods, which can tell which child's rules failed.
pub fn preview_one_by_one<V: Score, G: Game<V> + ?Sized>(
    game: &mut G,
    state: &[u64],
    promises: bool,
    moves: &mut Moves,
) -> Walked<Turn> {
    let turn = game.expand_described(state, moves)?;
    for ordinal in 0..moves.len() {
        let child = moves.child(ordinal).to_vec();
        let preview = preview_of(game, &child, promises, &mut moves.words);
        moves.previews.push(preview.map_err(|fault| Halt::from(fault).through(ordinal))?);
    }
    Ok(turn)
}

/// A first look at `state`, whose key is added to `words`.
pub fn preview_of<V: Score, G: Game<V> + ?Sized>(
    game: &mut G,
    state: &[u64],
    promises: bool,
    words: &mut Vec<u64>,
) -> Fallible<Preview> {
    let key_start = words.len() as u32;
    let ending = game.ending(state)?;
    let is_over = ending.is_some();
    let (mut low, mut high) = (i64::MIN, i64::MAX);
    if let Some(result) = ending {
        low = result.rank();
        high = low;
    } else if promises {
        if let Some((least, greatest)) = game.bounds(state)? {
            (low, high) = (least.rank(), greatest.rank());
        }
        game.key(state, words)?;
    } else {
        words.extend_from_slice(state);
    }
    Ok(Preview { is_over, low, high, key_start, key_end: words.len() as u32 })
}
