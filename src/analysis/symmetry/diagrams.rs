//! Settles what the form of two formulas does not, by binary decision diagrams.
//!
//! Hex needs them: that a flood from the top reaches the bottom just when one from the bottom reaches the top is a fact
//! about graphs. They can grow without bound, so a claim is first tried on as little of the circuit as may do.

use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::{Circuit, Gate};
use crate::analysis::Bit;
use crate::base::{Limits, with_stack};

/// The steps that a quick attempt may take.
const QUICK_STEPS: u64 = 20_000;
const MAX_NODES: usize = 1 << 21;
const MAX_CACHED: usize = 1 << 19;
const STEPS_BETWEEN_POLLS: u64 = 1 << 14;
/// With its share of the tables, until the next poll.
const BYTES_PER_STEP: usize = 128;

/// A node's place, doubled. The lowest bit negates it.
type Edge = u32;
const TRUE: Edge = 0;
const FALSE: Edge = 1;

/// Its `high` edge is never negated.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Decision {
    level: u32,
    low: Edge,
    high: Edge,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Connective {
    And,
    Xor,
}

/// Every method gives `None` when it runs out of steps or room.
struct Diagrams<'a> {
    limits: &'a Limits,
    nodes: Vec<Decision>,
    unique: FxHashMap<Decision, Edge>,
    cache: FxHashMap<(Connective, Edge, Edge), Edge>,
    converted: FxHashMap<Bit, Edge>,
    /// If there are any, these formulas and the inputs are variables, ordered as they are met.
    cuts: Option<FxHashSet<Bit>>,
    steps_left: u64,
}

impl<'a> Diagrams<'a> {
    fn new(limits: &'a Limits, cuts: Option<FxHashSet<Bit>>) -> Diagrams<'a> {
        Diagrams {
            limits,
            nodes: vec![Decision { level: u32::MAX, low: TRUE, high: TRUE }],
            unique: FxHashMap::default(),
            cache: FxHashMap::default(),
            converted: FxHashMap::default(),
            cuts,
            steps_left: 0,
        }
    }

    fn decision(&mut self, level: u32, low: Edge, high: Edge) -> Edge {
        if low == high {
            return low;
        }
        let sign = high & 1;
        let node = Decision { level, low: low ^ sign, high: high ^ sign };
        let nodes = &mut self.nodes;
        sign ^ *self.unique.entry(node).or_insert_with(|| {
            nodes.push(node);
            2 * (nodes.len() as u32 - 1)
        })
    }

    fn step(&mut self) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        if self.steps_left.is_multiple_of(STEPS_BETWEEN_POLLS) {
            let has_room = self.limits.memory_left() / BYTES_PER_STEP > self.nodes.len() + STEPS_BETWEEN_POLLS as usize;
            (has_room && self.nodes.len() < MAX_NODES && self.limits.check().is_ok()).then_some(())?;
            if self.cache.len() > MAX_CACHED {
                self.cache.clear();
            }
        }
        Some(())
    }

    fn join(&mut self, connective: Connective, left: Edge, right: Edge) -> Option<Edge> {
        let (left, right) = (left.min(right), left.max(right));
        match connective {
            Connective::And if left == TRUE || left == right => return Some(right),
            Connective::And if left == FALSE || left == right ^ 1 => return Some(FALSE),
            Connective::Xor if left <= FALSE || left | 1 == right | 1 => return Some(left ^ right ^ 1),
            _ => {}
        }
        if let Some(known) = self.cache.get(&(connective, left, right)) {
            return Some(*known);
        }
        self.step()?;
        let (ours, theirs) = (self.nodes[left as usize / 2], self.nodes[right as usize / 2]);
        let level = ours.level.min(theirs.level);
        let branches = |node: Decision, edge: Edge| match node.level == level {
            true => (node.low ^ (edge & 1), node.high ^ (edge & 1)),
            false => (edge, edge),
        };
        let (ours, theirs) = (branches(ours, left), branches(theirs, right));
        let (low, high) =
            with_stack(|| Some((self.join(connective, ours.0, theirs.0)?, self.join(connective, ours.1, theirs.1)?)))?;
        let joined = self.decision(level, low, high);
        self.cache.insert((connective, left, right), joined);
        Some(joined)
    }

    fn convert(&mut self, circuit: &Circuit, bit: Bit) -> Option<Edge> {
        let (sign, bit) = (u32::from(bit.is_negated()), bit.positive());
        if let Some(known) = self.converted.get(&bit) {
            return Some(known ^ sign);
        }
        self.step()?;
        let edge = match (circuit.gate(bit), &self.cuts) {
            (Gate::Input(level), None) => self.decision(*level, FALSE, TRUE),
            (gate, Some(cuts)) if matches!(gate, Gate::Input(_)) || cuts.contains(&bit) => {
                self.decision(self.nodes.len() as u32, FALSE, TRUE)
            }
            (gate, _) => {
                let (connective, start) =
                    if matches!(gate, Gate::Xor(_)) { (Connective::Xor, FALSE) } else { (Connective::And, TRUE) };
                gate.operands().iter().try_fold(start, |so_far, operand| {
                    let operand = with_stack(|| self.convert(circuit, *operand))?;
                    self.join(connective, so_far, operand)
                })?
            }
        };
        self.converted.insert(bit, edge);
        Some(edge ^ sign)
    }

    /// Whether the formulas cannot all hold. It stops at the first that shows it.
    fn contradict(&mut self, circuit: &mut Circuit, formulas: &[Bit], steps: u64) -> bool {
        self.steps_left = steps;
        let mut so_far = Some(TRUE);
        for formula in formulas {
            let Some(edge) = so_far.filter(|edge| *edge != FALSE) else { break };
            so_far = self.convert(circuit, *formula).and_then(|next| self.join(Connective::And, edge, next));
        }
        circuit.work += steps - self.steps_left;
        so_far == Some(FALSE)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Quick,
    /// Whatever is left of the budget.
    Thorough,
}

/// It answers `true` only with a proof.
pub struct Prover<'a> {
    exact: Diagrams<'a>,
    budget: u64,
}

impl<'a> Prover<'a> {
    pub fn new(limits: &'a Limits, budget: u64) -> Prover<'a> {
        Prover { exact: Diagrams::new(limits, None), budget }
    }

    /// Whether `claim` never holds where all of `context` does.
    pub fn is_impossible(&mut self, circuit: &mut Circuit, claim: Bit, context: &[Bit], effort: Effort) -> bool {
        if claim == Bit::FALSE {
            return true;
        } else if context.iter().fold(circuit.trials(claim), |trials, bit| trials & circuit.trials(*bit)) != 0 {
            return false;
        }
        let facts: Vec<Bit> = context.iter().flat_map(|bit| circuit.conjuncts(*bit)).collect();
        if circuit.all(facts.iter().copied().chain([claim]).collect()) == Bit::FALSE {
            return true;
        }
        circuit.conjuncts(!claim).into_iter().all(|denied| {
            // A fact about one input costs next to nothing.
            let is_apart = |bit: &Bit| circuit.size(*bit) > 1 && circuit.support(*bit) & circuit.support(denied) == 0;
            let mut formulas = facts.clone();
            formulas.retain(|bit| effort == Effort::Thorough || !is_apart(bit));
            formulas.sort_by_key(|bit| (is_apart(bit), circuit.size(*bit)));
            formulas.insert(0, !denied);
            circuit.work += facts.len() as u64;
            let steps_left = self.budget.saturating_sub(circuit.work);
            let steps = if effort == Effort::Quick { steps_left.min(QUICK_STEPS) } else { steps_left };
            self.exact.contradict(circuit, &formulas, steps)
        })
    }

    /// Whether two formulas agree wherever all of `context` holds.
    pub fn are_equal(&mut self, circuit: &mut Circuit, left: Bit, right: Bit, context: &[Bit]) -> bool {
        let differ = circuit.xor(left, right);
        if differ != Bit::FALSE && circuit.trials(differ) == 0 {
            // What the two share need not be looked into, if they only put it together in another order.
            let shared = &cone(circuit, left) & &cone(circuit, right);
            if Diagrams::new(self.exact.limits, Some(shared)).contradict(circuit, &[differ], QUICK_STEPS) {
                return true;
            }
        }
        self.is_impossible(circuit, differ, context, Effort::Thorough)
    }
}

/// All the formulas that this one is made of.
fn cone(circuit: &mut Circuit, top: Bit) -> FxHashSet<Bit> {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![top]);
    while let Some(bit) = pending.pop() {
        if !bit.is_constant() && seen.insert(bit.positive()) {
            pending.extend_from_slice(circuit.gate(bit).operands());
        }
    }
    circuit.work += seen.len() as u64;
    seen
}
