//! What a player remembers: their own moves, and every change in what they have seen.
//!
//! Equal pasts get one number, so two nodes of a player are in one information set just when the numbers are equal.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Fallible, Fault, Limits};
use crate::engine::StateSet;

/// What the players can tell of a game's states. It is never asked about one in which the game is over.
pub trait Observer {
    /// Every player sees every move, nature's too.
    fn sees_every_move(&self) -> bool;

    /// Calls `see` for each player who sees something of `state`, with words that are equal just when it looks the same.
    fn observe(&mut self, state: &[u64], see: &mut dyn FnMut(usize, &[u64]) -> Fallible<()>) -> Fallible<()>;

    /// Appends words that are equal only for states whose moves have the same names in the same order.
    fn menu_key(&mut self, state: &[u64], key: &mut Vec<u64>) -> Fallible<()>;

    fn move_names(&mut self, state: &[u64]) -> Fallible<Vec<String>>;

    /// The error for a `player` who has different moves in two plays that both end in this `sight`.
    fn confusion(&self, player: usize, sight: &[u64]) -> Fault;
}

/// One player's past. The default is that of one who has seen nothing yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Memory {
    /// One more than the numbers of the latest event and of the latest sight.
    event: u32,
    sight: u32,
}

pub enum Recollection<'a> {
    Saw(&'a [u64]),
    Move(&'a str),
}

const SAW: u32 = 0;
const MOVE: u32 = 1;

#[derive(Debug, Default)]
pub struct Recall {
    /// Each is the event before it, [`SAW`] or [`MOVE`], and the number of the sight or of the move's name.
    events: StateSet<u32>,
    sights: StateSet,
    names: Vec<String>,
    name_numbers: FxHashMap<String, u32>,
    /// Each lists the numbers of the names of some state's moves.
    menus: StateSet<u32>,
    menu_keys: StateSet,
    menus_by_key: Vec<u32>,
    key: Vec<u64>,
}

impl Recall {
    /// Adds to each player's memory what they see of `state`, if that has changed.
    pub fn look(
        &mut self,
        observer: &mut dyn Observer,
        state: &[u64],
        memories: &mut [Memory],
        limits: &Limits,
    ) -> Fallible<()> {
        let notes_sights = !observer.sees_every_move();
        observer.observe(state, &mut |player, words| {
            let memory = &mut memories[player];
            let sight = self.sights.insert(words, limits)?.0 as u32;
            if notes_sights && memory.sight != sight + 1 {
                self.note(memory, SAW, sight, limits)?;
            }
            memory.sight = sight + 1;
            Ok(())
        })
    }

    pub fn note_move(&mut self, memory: &mut Memory, name: u32, limits: &Limits) -> Fallible<()> {
        self.note(memory, MOVE, name, limits)
    }

    fn note(&mut self, memory: &mut Memory, kind: u32, number: u32, limits: &Limits) -> Fallible<()> {
        memory.event = self.events.insert(&[memory.event, kind, number], limits)?.0 as u32 + 1;
        Ok(())
    }

    /// The number of the list of names that the moves of `state` have.
    pub fn menu_of(&mut self, observer: &mut dyn Observer, state: &[u64], limits: &Limits) -> Fallible<u32> {
        self.key.clear();
        observer.menu_key(state, &mut self.key)?;
        if let Some(known) = self.menu_keys.find(&self.key) {
            return Ok(self.menus_by_key[known]);
        }
        let names: Vec<u32> = told_apart(observer.move_names(state)?).map(|name| self.number_of(name)).collect();
        let menu = self.menus.insert(&names, limits)?.0 as u32;
        self.menu_keys.insert(&self.key, limits)?;
        self.menus_by_key.push(menu);
        Ok(menu)
    }

    fn number_of(&mut self, name: String) -> u32 {
        *self.name_numbers.entry(name).or_insert_with_key(|name| {
            self.names.push(name.clone());
            self.names.len() as u32 - 1
        })
    }

    /// The numbers of its moves' names.
    pub fn menu(&self, menu: u32) -> &[u32] {
        self.menus.get(menu as usize)
    }

    pub fn names(&self, menu: u32) -> impl ExactSizeIterator<Item = &str> {
        self.menu(menu).iter().map(|&name| self.names[name as usize].as_str())
    }

    /// The latest thing that was seen, which is no words if there was none.
    pub fn sight(&self, memory: Memory) -> &[u64] {
        memory.sight.checked_sub(1).map_or(&[], |sight| self.sights.get(sight as usize))
    }

    /// All that is remembered, the latest first.
    pub fn backwards(&self, memory: Memory) -> impl Iterator<Item = Recollection<'_>> {
        let event = |number: u32| Some(self.events.get(number.checked_sub(1)? as usize));
        std::iter::successors(event(memory.event), move |latest| event(latest[0])).map(|event| match event[1] {
            SAW => Recollection::Saw(self.sights.get(event[2] as usize)),
            _ => Recollection::Move(&self.names[event[2] as usize]),
        })
    }
}

/// Odds go by name, so the second move that is called `bet` becomes `bet #2`.
fn told_apart(names: Vec<String>) -> impl Iterator<Item = String> {
    let given: FxHashSet<String> = names.iter().cloned().collect();
    let mut uses = FxHashMap::<String, usize>::default();
    names.into_iter().map(move |name| {
        let used = uses.entry(name.clone()).or_default();
        loop {
            *used += 1;
            let numbered = format!("{name} #{used}");
            if *used == 1 || !given.contains(&numbered) {
                return if *used == 1 { name } else { numbered };
            }
        }
    })
}
