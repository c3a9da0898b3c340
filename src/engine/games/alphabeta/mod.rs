//! Alpha-beta as on paper, with each refinement behind a switch of its own.
//!
//! It is fail-soft: a value outside the window is a bound on the node's minimax value. Chance nodes open the window
//! again, unless the range of values is known (see `chance`), and where each player has a payoff nothing can be cut, so the same code is also expectiminimax and max-n.

mod chance;

use std::cmp::Reverse;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::deepening::{DepthFirst, Pass};
use super::game::{Game, Moves, Turn};
use super::halt::{Walked, false_promise};
use super::minimax::Lines;
use super::ordering::{History, Killers, Ordering};
use super::outcome::{FinishedMove, Outcome};
use super::record::{Cut, Event, Record, Recording, Relation, Source, Window};
use super::score::{Judged, Number, Score};
use super::star::{ValueRange, require_within};
use super::transpositions::{TableValue, Transpositions};
use super::walk::{Level, MAX_QUIESCENCE_PLIES, UNLIMITED, Walk, Walker, below};

/// When a node stops looking at its children.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pruning {
    /// When its value reaches the far end of the window.
    #[default]
    OnTies,
    /// When its value passes the far end of the window.
    Strict,
    /// Never, which is minimax.
    Off,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Switches {
    pub pruning: Pruning,
    pub ordering: Ordering,
    /// The most memory for a transposition table. With none, there is no table.
    pub table_bytes: Option<usize>,
    /// The table tells states apart even if they have the same `key`.
    pub ignores_key: bool,
    /// Search to depth 1, 2, 3 and so on, trying first the moves that were best before.
    pub deepening: bool,
    pub killer: bool,
    pub history: bool,
    pub quiescence: bool,
    /// All values lie here, so chance nodes can be cut.
    pub range: Option<ValueRange>,
    /// With a range: probe each outcome before searching any (Star2), and cut only while few states come again
    /// and nothing is rounded.
    pub probing: bool,
    /// Keep the root's moves in written order, so that the best is the first of its equals.
    pub written_root: bool,
    pub seed: u64,
    pub recording: Recording,
}

impl Switches {
    /// The memory of a table for which none was asked.
    pub const TABLE_BYTES: usize = 1 << 30;

    /// A quick search that rests on no promise, and whose best move is the first of its equals.
    pub fn reference() -> Switches {
        Switches {
            ordering: Ordering::Priority,
            table_bytes: Some(Switches::TABLE_BYTES),
            ignores_key: true,
            written_root: true,
            ..Switches::default()
        }
    }
}

/// A state, and how it is to be searched.
#[derive(Clone, Copy)]
struct SearchNode<'a> {
    state: &'a [u64],
    /// It is negative in quiescence search.
    depth: i32,
    /// Its place in the record.
    recorded: Option<usize>,
}

pub struct AlphaBeta<V> {
    walk: Walk<V>,
    switches: Switches,
    /// The ends of the range, in a game with one value for both players.
    range: Option<[Number; 2]>,
    /// The rules' text does not prove that range, so every value is held against it.
    checks_range: bool,
    lines: Lines,
    /// The best line of the previous depth, while the search is still on it.
    previous_line: Vec<usize>,
    table: Transpositions<V>,
    killers: Killers,
    history: History,
    random: Xoshiro256PlusPlus,
    /// The search that looks ahead, uncounted, for the best and the worst order.
    oracle: Option<Box<AlphaBeta<V>>>,
    record: Option<Record>,
    visited: Vec<u64>,
}

impl<V: Score> Walker<V> for AlphaBeta<V> {
    #[inline(always)]
    fn walk(&mut self) -> &mut Walk<V> {
        &mut self.walk
    }
}

impl<V: Score> DepthFirst<V> for AlphaBeta<V> {
    fn pass(&mut self, root: &[u64], depth: i32) -> Walked<Pass<V>> {
        self.record = self.switches.recording.depth.map(|_| Record::new(root));
        self.visited.clear();
        self.walk.finished.clear();
        let recorded = self.record.as_ref().map(|_| 0);
        let judged = self.search(SearchNode { state: root, depth, recorded }, Window::OPEN)?;
        let line = self.lines.of_root();
        if self.switches.deepening {
            self.previous_line.clone_from(&line);
        }
        Ok(Pass { judged, line })
    }

    fn keep(&mut self, outcome: &mut Outcome) {
        outcome.record = self.record.take();
        outcome.visited = self.switches.recording.lists_leaves.then(|| std::mem::take(&mut self.visited));
        let uses_key = self.switches.table_bytes.is_some() && !self.switches.ignores_key && !outcome.depth_limited;
        outcome.assumes.key = uses_key && self.walk.game.traits().key.is_some();
    }

    fn first_pass_may_be_vast(&mut self) -> bool {
        // A tree, whose leaves are listed, is no larger than its text.
        (self.switches.quiescence || self.walk.game.traits().has_chance) && !self.switches.recording.lists_leaves
    }

    fn stop_recording(&mut self) {
        self.switches = Switches { recording: Recording::default(), deepening: false, ..self.switches };
        self.previous_line.clear();
    }
}

impl<V: Score> AlphaBeta<V> {
    pub fn new(walk: Walk<V>, switches: Switches) -> AlphaBeta<V> {
        AlphaBeta {
            range: switches.range.filter(|_| !walk.game.traits().has_payoffs).map(ValueRange::ends),
            checks_range: switches.range.is_some_and(|range| !range.is_proved(walk.game.traits())),
            walk,
            switches,
            lines: Lines::default(),
            previous_line: Vec::new(),
            table: Transpositions::new(switches.table_bytes.unwrap_or(0), !switches.ignores_key),
            killers: Killers::default(),
            history: History::default(),
            random: Xoshiro256PlusPlus::seed_from_u64(switches.seed),
            oracle: None,
            record: None,
            visited: Vec::new(),
        }
    }

    fn search(&mut self, node: SearchNode, mut window: Window<V>) -> Walked<Judged<V>> {
        self.walk.enter()?;
        self.lines.start(self.walk.ply);
        self.note(node, Event::Enter, &window, None);
        let (judged, source, relation) = self.judge(node, &mut window)?;
        if self.checks_range
            && let Some(ends) = &self.range
            && let value = judged.value.to_payoff()
            // An average may have been rounded past an end.
            && (matches!(source, Source::Utility | Source::Estimate) || matches!(value.first(), Number::Exact(_)))
        {
            require_within(ends, value.first(), relation)?;
        }
        if self.switches.recording.lists_leaves && matches!(source, Source::Utility | Source::Estimate) {
            self.visited.push(node.state[0]);
        }
        self.note(node, Event::Leave, &window, Some(&judged.value));
        if let (Some(record), Some(index)) = (&mut self.record, node.recorded) {
            record.nodes[index].source = source;
            record.nodes[index].relation = relation;
        }
        Ok(judged)
    }

    #[inline]
    fn judge(&mut self, node: SearchNode, window: &mut Window<V>) -> Walked<(Judged<V>, Source, Relation)> {
        let SearchNode { state, depth, .. } = node;
        let last_depth = if self.switches.quiescence { -MAX_QUIESCENCE_PLIES } else { 0 };
        if depth <= last_depth
            && let Some(leaf) = self.walk.horizon(state)?
        {
            let source = if leaf.is_certain() { Source::Utility } else { Source::Estimate };
            self.walk.counts.capped += u64::from(depth < 0 && source == Source::Estimate);
            return Ok((leaf, source, Relation::Equal));
        }

        let uses_table = self.switches.table_bytes.is_some() && depth > 0;
        let slot = if uses_table { self.table.slot(&mut self.walk, state, depth)? } else { None };
        if let Some(known) = slot.and_then(|slot| self.table.value(slot, depth))
            && self.walk.ply > 0
            && self.answers(known, window)
        {
            self.walk.counts.table_hits += 1;
            return Ok((known.judged.clone(), Source::Table, known.relation));
        }

        let hint = slot.filter(|_| self.switches.deepening).and_then(|slot| self.table.best_move(slot));
        let entry_window = window.clone();
        let mut best_move = None;
        let Switches { ordering, killer, history, quiescence, .. } = self.switches;
        let expand = |game: &mut dyn Game<V>, moves: &mut Moves| {
            let is_described = ordering == Ordering::Priority || killer || history || quiescence;
            Ok(if is_described { game.expand_described(state, moves)? } else { game.expand(state, moves)? })
        };
        let (judged, source, exact) = self.descend_by(state, depth, expand, |search, turn, level| {
            let first_child = search.note_children(node, turn, &level.moves);
            match turn {
                Turn::Over => Ok((search.walk.utility(state)?, Source::Utility, true)),
                Turn::Chance => {
                    search.previous_line.clear();
                    let (mean, is_exact) = search.mean(node, &level.moves, first_child, window)?;
                    Ok((search.walk.rounding.note_mean(mean, &level.moves)?, Source::Children, is_exact))
                }
                Turn::Player(mover) => {
                    let resting = search.select_moves(node, level)?;
                    search.order_moves(mover, depth, hint, level)?;
                    let best;
                    (best, best_move) = search.choose(node, mover, level, resting, first_child, window)?;
                    let is_leaf = level.order.is_empty();
                    Ok((best, if is_leaf { Source::Estimate } else { Source::Children }, is_leaf))
                }
            }
        })?;
        let relation = if exact { Relation::Equal } else { self.relation(&judged.value, &entry_window) };
        // A bound in fractions may just miss a mean that was rounded.
        let may_differ = self.range.is_some() && !matches!(judged.value.wide_numbers(), [] | [Number::Exact(_)]);
        if let Some(slot) = slot
            && !self.table.store(slot, depth, TableValue { judged: judged.clone(), relation }, best_move)
            && !may_differ
        {
            return Err(false_promise(self.walk.game.traits()).into());
        }
        Ok((judged, source, relation))
    }

    /// Puts the moves to try in `level.order`. Past the depth limit the mover may rest on the estimate, which is
    /// then returned, and only noisy moves are tried.
    fn select_moves(&mut self, node: SearchNode, level: &mut Level) -> Walked<Option<Judged<V>>> {
        let may_rest = node.depth <= 0 && !self.walk.game.forced(node.state)?;
        level.order.clear();
        level.order.extend((0..level.moves.len()).filter(|&ordinal| !may_rest || level.moves.list[ordinal].noisy));
        if !may_rest {
            return Ok(None);
        }
        let estimate = self.walk.game.estimate(node.state)?;
        Ok(Some(self.walk.estimate(estimate)))
    }

    /// The loop at the heart of alpha-beta. It gives the best value and the move that has it.
    fn choose(
        &mut self,
        node: SearchNode,
        mover: usize,
        level: &Level,
        resting: Option<Judged<V>>,
        first_child: Option<usize>,
        window: &mut Window<V>,
    ) -> Walked<(Judged<V>, Option<usize>)> {
        let mut best = resting;
        let mut best_move = None;
        let mut is_cut = best.as_ref().is_some_and(|resting| self.improve(node, mover, &resting.value, window));
        let mut untried = level.order.iter();
        while !is_cut && let Some(&ordinal) = untried.next() {
            let recorded = first_child.map(|first| first + ordinal);
            let child = SearchNode { state: level.moves.child(ordinal), depth: below(node.depth), recorded };
            let option =
                self.search(child, window.after(&level.moves, ordinal)?).map_err(|halt| halt.through(ordinal))?;
            self.previous_line.clear();
            let option = level.moves.judge(ordinal, option)?;
            self.walk.rounding.note_option(&best, &option.value, mover);
            if self.walk.ply == 1 {
                let relation = self.relation(&option.value, window);
                self.walk.finished.push(FinishedMove { ordinal, mover, value: option.value.to_payoff(), relation });
            }
            if Judged::offer(&mut best, option, mover) {
                best_move = Some(ordinal);
                self.lines.adopt(self.walk.ply, ordinal);
                is_cut = best.as_ref().is_some_and(|best| self.improve(node, mover, &best.value, window));
            }
        }

        let mut best = best.expect("a player to move has a move or may rest");
        if let Some(ordinal) = best_move.filter(|_| is_cut) {
            self.remember_cut(mover, level.moves.list[ordinal].id, node.depth);
        }
        if untried.len() > 0 {
            best.leave_open(mover);
            self.walk.counts.count_cut(mover);
            self.note(node, Event::Cut(if mover == 0 { Cut::Beta } else { Cut::Alpha }), window, Some(&best.value));
        }
        if let (Some(record), Some(index)) = (&mut self.record, node.recorded) {
            record.nodes[index].best = first_child.zip(best_move).map(|(first, ordinal)| first + ordinal);
        }
        Ok((best, best_move))
    }

    /// Takes in a node's new best value, and says whether that cuts. If it does not, it narrows the window.
    #[inline]
    fn improve(&mut self, node: SearchNode, mover: usize, value: &V, window: &mut Window<V>) -> bool {
        let is_cut = self.cuts(value, mover, window);
        let own_end = if mover == 0 { &mut window.alpha } else { &mut window.beta };
        let can_prune = self.switches.pruning != Pruning::Off && value.is_single();
        if can_prune && !is_cut && own_end.as_ref().is_none_or(|end| value.beats(end, mover)) {
            *own_end = Some(value.clone());
        }
        self.note(node, Event::Improve, window, Some(value));
        is_cut
    }

    /// Whether `value` is so good for `mover` that the opponent would never allow it.
    #[inline]
    fn cuts(&self, value: &V, mover: usize, window: &Window<V>) -> bool {
        let far_end = if mover == 0 { &window.beta } else { &window.alpha };
        far_end.as_ref().is_some_and(|end| match self.switches.pruning {
            Pruning::Strict => value.beats(end, mover),
            _ => !end.beats(value, mover),
        })
    }

    fn relation(&self, value: &V, window: &Window<V>) -> Relation {
        if self.cuts(value, 0, window) {
            Relation::AtLeast
        } else if self.cuts(value, 1, window) {
            Relation::AtMost
        } else {
            Relation::Equal
        }
    }

    /// Whether what the table knows is all that `window` needs.
    fn answers(&self, known: &TableValue<V>, window: &Window<V>) -> bool {
        known.relation == Relation::Equal || known.relation == self.relation(&known.judged.value, window)
    }

    /// Sorts `level.order`. Each later rule overrides the earlier ones, which break its ties.
    fn order_moves(&mut self, mover: usize, depth: i32, hint: Option<usize>, level: &mut Level) -> Walked<()> {
        let Level { moves, order } = level;
        let ply = self.walk.ply - 1;
        // Where each player has a payoff the order saves nothing, and would change how ties are broken.
        if (ply == 0 && self.switches.written_root) || self.walk.game.traits().has_payoffs {
            return Ok(());
        }
        match self.switches.ordering {
            Ordering::Written | Ordering::Priority => {}
            Ordering::Reversed => order.reverse(),
            Ordering::Shuffled => order.shuffle(&mut self.random),
            Ordering::BestFirst | Ordering::WorstFirst => return self.order_by_value(mover, depth, moves, order),
        }
        if self.switches.history && ply > 0 {
            order.sort_by_key(|&ordinal| Reverse(self.history.score(mover, moves.list[ordinal].id)));
        }
        if self.switches.ordering == Ordering::Priority {
            order.sort_by_key(|&ordinal| Reverse(moves.list[ordinal].priority));
        }
        if self.switches.killer {
            order.sort_by_key(|&ordinal| Reverse(self.killers.rank(ply, moves.list[ordinal].id)));
        }
        if let Some(first) = self.previous_line.get(ply).copied().or(hint) {
            order.sort_by_key(|&ordinal| ordinal != first);
        }
        Ok(())
    }

    fn order_by_value(&mut self, mover: usize, depth: i32, moves: &Moves, order: &mut Vec<usize>) -> Walked<()> {
        let Switches { quiescence, ordering, .. } = self.switches;
        let oracle = self.oracle.get_or_insert_with(|| {
            let switches = Switches { quiescence, ..Switches::reference() };
            Box::new(AlphaBeta::new(Walk::new(&*self.walk.game, &self.walk.limits), switches))
        });
        oracle.walk.deadline = self.walk.deadline;
        oracle.walk.spared_nodes = self.walk.spared_nodes;
        let mut valued = Vec::new();
        for &ordinal in order.iter() {
            let pass = oracle.pass(moves.child(ordinal), below(depth)).map_err(|halt| halt.through(ordinal))?;
            valued.push((moves.with_reward(ordinal, pass.judged.value)?, ordinal));
        }
        valued.sort_by(|(left, _), (right, _)| {
            let best_first = right.beats(left, mover).cmp(&left.beats(right, mover));
            if ordering == Ordering::BestFirst { best_first } else { best_first.reverse() }
        });
        *order = valued.into_iter().map(|(_, ordinal)| ordinal).collect();
        Ok(())
    }

    fn remember_cut(&mut self, mover: usize, id: u64, depth: i32) {
        if self.switches.killer {
            self.killers.remember(self.walk.ply - 1, id);
        }
        if self.switches.history {
            let height = if depth == UNLIMITED { self.walk.deepest + 1 - self.walk.ply } else { depth.max(1) as usize };
            self.history.reward(mover, id, (height * height) as i64);
        }
    }

    #[inline]
    fn note(&mut self, node: SearchNode, event: Event, window: &Window<V>, value: Option<&V>) {
        if let (Some(index), Some(record)) = (node.recorded, &mut self.record) {
            record.step(index, event, window, value);
        }
    }

    #[inline]
    fn note_children(&mut self, node: SearchNode, turn: Turn, moves: &Moves) -> Option<usize> {
        let (record, index) = (self.record.as_mut()?, node.recorded?);
        if self.switches.recording.depth.is_some_and(|depth| self.walk.ply > depth) {
            record.nodes[index].turn = Some(turn);
            record.truncated |= turn != Turn::Over;
            return None;
        }
        record.expand(index, turn, moves)
    }
}
