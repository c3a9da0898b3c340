//! Heap games: which parts are heaps, and the fast engine for each family of them.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::moves::rules_at;
use super::parts::{Network, Tag};
use super::recognise::{Template, recognise};
use crate::diagnostic::Fallible;
use crate::engine::combinatorial::heap::{HeapRules, Sequence};
use crate::engine::combinatorial::{GrundyNumbers, Node, Side};
use crate::value::{ModelKind, PartKind, RuleSet, Value};

/// Smaller heaps of declared rules are solved from the rules as written, which is quicker than reading those.
const SMALLEST_RECOGNISED_HEAP: usize = 16;
/// Rules whose irregular heaps or moves are larger than this leave most heaps unvisited, which a table cannot do.
const LONGEST_REACH: usize = 1 << 24;

pub enum Engine {
    /// Declared rules that have not been read yet.
    Unread,
    /// The walk over all options.
    General,
    Nim,
    Table(Box<Sequence>),
}

/// All the heaps of one game.
pub struct Family {
    pub rule_set: Arc<RuleSet>,
    pub engine: Engine,
    /// For declared rules that were recognised: the moves of every heap from `regular_from` on.
    pub templates: Arc<[Template]>,
    pub regular_from: usize,
}

#[derive(Default)]
pub struct Families {
    all: Vec<Family>,
    numbers: FxHashMap<Arc<RuleSet>, usize>,
    /// The family and size of each part that was asked about and that has several parameters.
    adopted: FxHashMap<Node, (usize, i64)>,
    /// The family of each rule set whose one parameter is an Int, by its tag's word.
    of_one_int: FxHashMap<u64, Option<usize>>,
    /// Serves the irregular heaps, while the main table is in the middle of a walk.
    irregular: GrundyNumbers,
}

impl Index<usize> for Families {
    type Output = Family;

    fn index(&self, family: usize) -> &Family {
        &self.all[family]
    }
}

impl IndexMut<usize> for Families {
    fn index_mut(&mut self, family: usize) -> &mut Family {
        &mut self.all[family]
    }
}

impl Network<'_> {
    /// The number of a heap game's family.
    pub fn family(&mut self, rule_set: &Arc<RuleSet>) -> usize {
        let Families { all, numbers, .. } = &mut self.parts.families;
        *numbers.entry(rule_set.clone()).or_insert_with(|| {
            let engine = match &**rule_set {
                RuleSet::Nim => Engine::Nim,
                RuleSet::Octal(rules) | RuleSet::Subtraction(rules) => table_for(rules.clone()),
                RuleSet::Declared(..) => Engine::Unread,
            };
            all.push(Family { rule_set: rule_set.clone(), engine, templates: Arc::new([]), regular_from: 0 });
            all.len() - 1
        })
    }

    /// The family and size of a node that may be a heap.
    #[inline]
    pub fn as_heap(&mut self, node: Node) -> Option<(usize, i64)> {
        let words = self.parts.nodes.get(node);
        let (tag, size) = (words[0], words.get(1).map_or(0, |size| *size as i64));
        let family = match Tag::of(tag) {
            Tag::Heap(family) => family,
            Tag::Rules(_) if words.len() != 2 => return self.parts.families.adopted.get(&node).copied(),
            Tag::Rules(_) => match self.parts.families.of_one_int.get(&tag) {
                Some(known) => (*known)?,
                None => {
                    let family = self.family_on(&self.kind(node), 0).map(|(family, _)| family);
                    *self.parts.families.of_one_int.entry(tag).or_insert(family).as_ref()?
                }
            },
            _ => return None,
        };
        Some((family, size))
    }

    /// The heap game that a part belongs to if its argument at `place` is the heap, and that argument.
    fn family_on(&mut self, kind: &PartKind, place: usize) -> Option<(usize, i64)> {
        let PartKind::Rules(rules, arguments) = kind else { return None };
        let Value::Int(size) = arguments[place] else { return None };
        let fixed = arguments.iter().enumerate().map(|(other, value)| (other != place).then(|| value.clone()));
        Some((self.family(&Arc::new(RuleSet::Declared(rules.clone(), fixed.collect()))), size))
    }

    /// Finds out whether a part with several arguments is a large heap, with all but one of them fixed. That is too
    /// slow to ask of every node, so it is asked only of the parts that a command is given.
    pub fn adopt(&mut self, kind: &PartKind, node: Node) -> Fallible<()> {
        let PartKind::Rules(_, arguments) = kind else { return Ok(()) };
        for place in (0..arguments.len()).filter(|_| arguments.len() > 1) {
            if matches!(arguments[place], Value::Int(size) if size >= SMALLEST_RECOGNISED_HEAP as i64)
                && let Some((family, size)) = self.family_on(kind, place)
            {
                self.read(family)?;
                if !matches!(self.parts.families[family].engine, Engine::General) {
                    self.parts.families.adopted.insert(node, (family, size));
                }
            }
        }
        Ok(())
    }

    /// The Grundy number of a heap, unless it must come from its options.
    pub fn heap_value(&mut self, family: usize, size: i64) -> Fallible<Option<u64>> {
        let is_declared = matches!(*self.parts.families[family].rule_set, RuleSet::Declared(..));
        let Some(heap) = usize::try_from(size).ok().filter(|heap| !is_declared || *heap >= SMALLEST_RECOGNISED_HEAP)
        else {
            return Ok(None);
        };
        self.read(family)?;
        if heap < self.parts.families[family].regular_from {
            return Ok(None);
        }
        self.prepare(family, heap.saturating_add(1))?;
        match &mut self.parts.families[family].engine {
            Engine::Nim => Ok(Some(heap as u64)),
            Engine::Table(sequence) => sequence.value(heap, self.threads, &self.compiler.limits).map(Some),
            Engine::Unread | Engine::General => Ok(None),
        }
    }

    /// Readies the family's engine for the first `count` heaps. Afterwards it is not [`Engine::Unread`].
    pub fn prepare(&mut self, family: usize, count: usize) -> Fallible<()> {
        self.read(family)?;
        let Family { engine: Engine::Table(sequence), rule_set, regular_from, .. } = &self.parts.families[family]
        else {
            return Ok(());
        };
        let missing = sequence.computed()..count.min(*regular_from);
        if missing.is_empty() {
            return Ok(());
        }
        let rule_set = rule_set.clone();
        let mut engine = std::mem::replace(&mut self.parts.families[family].engine, Engine::General);
        let values = self.by_the_rules(&rule_set, missing.map(|heap| heap as i64));
        match (&mut engine, values) {
            (Engine::Table(sequence), Ok(values)) if values.iter().all(|value| u32::try_from(*value).is_ok()) => {
                values.into_iter().for_each(|value| sequence.push(value as u32));
            }
            (_, Err(fault)) if fault.is_stop() => {
                self.parts.families[family].engine = engine;
                return Err(fault);
            }
            // The faulty heap may be out of reach of those that are asked about. If not, the walk will report it.
            _ => return Ok(()),
        }
        self.parts.families[family].engine = engine;
        Ok(())
    }

    /// The Grundy numbers of heaps whose family is, for now, left to the general engine.
    fn by_the_rules(&mut self, rule_set: &Arc<RuleSet>, heaps: impl Iterator<Item = i64>) -> Fallible<Vec<u64>> {
        let (mut numbers, limits) = (std::mem::take(&mut self.parts.families.irregular), self.compiler.limits.clone());
        let value = |heap| {
            let node = self.node(&rule_set.position(&[heap])?.parts[0].kind)?;
            numbers.of(self, node, &limits)
        };
        let values = heaps.map(value).collect();
        self.parts.families.irregular = numbers;
        values
    }

    /// Chooses the engine for declared rules.
    fn read(&mut self, family: usize) -> Fallible<()> {
        let Family { engine: Engine::Unread, rule_set, .. } = &self.parts.families[family] else { return Ok(()) };
        let rule_set = rule_set.clone();
        let RuleSet::Declared(rules, arguments) = &*rule_set else { return Ok(()) };
        let values: Vec<Value> = arguments.iter().map(|fixed| fixed.clone().unwrap_or(Value::Int(0))).collect();
        let (program, limits) = (&self.compiler.program, &self.compiler.limits);
        let place = arguments.iter().position(Option::is_none).filter(|_| rules.kind == ModelKind::Impartial);
        let found =
            place.and_then(|place| recognise(program, limits, &rules_at(program, rules, &values, Side::Left), place));
        limits.check()?;
        self.parts.families[family].engine = Engine::General;
        let Some(found) = found else { return Ok(()) };
        let small = 0..SMALLEST_RECOGNISED_HEAP as i64;
        let regular_from = found.rules.as_ref().map_or(0, |rules| rules.regular_from).max(SMALLEST_RECOGNISED_HEAP);
        if !found.ignored_heaps().all(|heap| small.contains(&heap)) {
            return Ok(());
        }
        match self.by_the_rules(&rule_set, found.ignored_heaps()) {
            Ok(values) if values.iter().all(|value| *value == 0) => {}
            Err(fault) if fault.is_stop() => {
                self.parts.families[family].engine = Engine::Unread;
                return Err(fault);
            }
            _ => return Ok(()),
        }
        self.rules(rules.id)?;
        let engine = found.rules.map_or(Engine::Nim, table_for);
        self.stats.extend(engine.game().map(|game| format!("{}: read as {game}", rules.name)));
        self.parts.families[family] = Family { rule_set, engine, templates: found.templates.into(), regular_from };
        Ok(())
    }
}

impl Engine {
    fn game(&self) -> Option<&'static str> {
        match self {
            Engine::Nim => Some("nim"),
            Engine::Table(sequence) if sequence.rules().splits().next().is_none() => Some("a subtraction game"),
            Engine::Table(_) => Some("a take-and-break game"),
            Engine::Unread | Engine::General => None,
        }
    }
}

fn table_for(rules: HeapRules) -> Engine {
    if rules.most_taken().max(rules.regular_from) > LONGEST_REACH {
        return Engine::General;
    }
    Engine::Table(Box::new(Sequence::new(rules)))
}
