//! The states that a problem can reach.

use crate::base::Fallible;
use crate::command::Context;
use crate::command::walk::{BYTES_PER_STATE, by_moves};
use crate::language::value::Value;

pub fn reachable(context: &mut Context, start: &Value) -> Fallible<Vec<Value>> {
    let (model, limits) = (context.program.model(start.as_model().ty.id), context.limits);
    if !model.moves.is_empty() {
        return by_moves(context, start);
    }
    // A domain's usual neighbours lead everywhere in it.
    let start = start.as_model();
    let mut states = vec![Vec::new()];
    for variable in &model.state {
        let domain = variable.domain.expect("a problem's variables have domains");
        let values = context.interpreter().call(domain, Vec::new(), Some(start))?.stored(limits)?;
        limits.reserve(states.len().saturating_mul(values.len()), BYTES_PER_STATE)?;
        let extended = states
            .iter()
            .flat_map(|earlier| values.iter().map(move |value| [earlier, std::slice::from_ref(value)].concat()));
        states = extended.map(|state| limits.check().map(|()| state)).collect::<Fallible<_>>()?;
    }
    Ok(states.into_iter().map(|state| start.with_state(state).into()).collect())
}
