//! A board's rotations and reflections, by which a search knows a state and its images as one.

use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::space::Space;
use crate::analysis::symmetry::{Images, Inquiry, Obstacle, Symmetries, described};
use crate::base::{Fallible, Limits, Pass, Span};
use crate::compile::kernel::Compiler;
use crate::engine::StateSet;
use crate::engine::puzzles::{StateSpace, Steps};

/// The work that a proof may take, which is about that of the search so far.
const PROOF_WORK: u64 = 1 << 21;
const PLAYOUTS: usize = 32;
const PLAYOUT_MOVES: usize = 100;
/// A state that takes more words than this is not looked at.
const MAX_STATE_WORDS: usize = 64;
/// Symmetry is worth a fresh start if it joins one in so many of so many states nearest to the start.
const LEAST_JOINED_SHARE: usize = 4;
const NEAR_STATES: usize = 1 << 14;

/// The symmetries of the moves, their costs and the goal, if some are proved and they pay.
pub fn find(compiler: &Compiler, space: &Space) -> Fallible<Option<Symmetries>> {
    let Compiler { program, limits, without, .. } = compiler;
    if without.contains(&Pass::Symmetry) || space.traits.promises.key || space.start.len() > MAX_STATE_WORDS {
        return Ok(None);
    }
    let (kernel, space) = (&space.kernel, &mut space.fork(None, limits));
    let samples: Vec<_> = playouts(space).iter().map(|state| kernel.decode_state(state)).collect();
    let pack = |variables| kernel.encode_state(&samples[0].with_state(variables), limits).ok();
    let (span, reason) =
        match (Inquiry { program, samples: &samples, pack: &pack, budget: PROOF_WORK, limits }).symmetries() {
            Ok(found) if joins_states(&found, space, limits)? => {
                kernel.note_use(Pass::Symmetry, &format!("proved {}", described(&found.names)));
                return Ok(Some(found));
            }
            Ok(_) => (Span::NOWHERE, "the rules are symmetric, but this start is too far from it to gain"),
            Err(Obstacle::Budget) => (Span::NOWHERE, "the proof would take too long"),
            Err(Obstacle::Rules(span, reason)) => (span, reason),
        };
    kernel.note_stop(Pass::Symmetry, span, reason);
    limits.check().map(|()| None)
}

/// The start, and the states of some random lines. A rule that fails is left for the search to meet.
fn playouts(space: &mut Space) -> Vec<Vec<u64>> {
    let (mut states, mut steps) = (vec![space.start.clone()], Steps::default());
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    for _ in 0..PLAYOUTS {
        let mut last = 0;
        for _ in 0..PLAYOUT_MOVES {
            let chosen = space.steps(&states[last], &mut steps).ok().and_then(|()| steps.iter().choose(&mut random));
            let Some((_, child, _)) = chosen.filter(|(_, child, _)| child.len() <= MAX_STATE_WORDS) else { break };
            last = states.len();
            states.push(child.to_vec());
        }
    }
    states
}

/// Whether play from the start often reaches both a state and its image.
fn joins_states(found: &Symmetries, space: &mut Space, limits: &Limits) -> Fallible<bool> {
    let (mut seen, mut orbits, mut steps) = (StateSet::default(), StateSet::default(), Steps::default());
    let mut images = Images::new(found.tables.clone());
    seen.insert(&space.start, limits)?;
    let (mut next, mut level_end) = (0, 1);
    // A level is finished, since its first states are seldom one another's images.
    while next < level_end && space.steps(seen.get(next), &mut steps).is_ok() {
        steps.iter().try_for_each(|(_, child, _)| seen.insert(child, limits).map(drop))?;
        next += 1;
        if next == level_end && seen.len() < NEAR_STATES {
            level_end = seen.len();
        } else if seen.len() > LEAST_JOINED_SHARE * NEAR_STATES {
            break;
        }
    }
    let near = if next == level_end { seen.len() } else { level_end };
    (0..near).try_for_each(|number| orbits.insert(images.least(seen.get(number)), limits).map(drop))?;
    Ok((near - orbits.len()) * LEAST_JOINED_SHARE >= near)
}
