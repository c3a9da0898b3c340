//! Values that depend on the cells of boards, and how two of them are merged where the ways of an `if` meet.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::evaluator::{Evaluated, Evaluator, stop};
use super::formula::Bit;
use super::maps::MapEntry;
use super::queue::Queue;
use super::scalars::Scalar;
use super::sums::Sum;
use crate::base::with_stack;
use crate::language::value::Value;

/// The most cases that one value may have, and the most items in a collection.
pub const MAX_CASES: usize = 256;
pub const MAX_ITEMS: usize = 1 << 14;
/// Where more items than this may stand at one place of a list, a loop meets them as the cases of one.
const MAX_SEPARATE_ITEMS: usize = 8;

/// A value, and the condition under which it is there.
pub type Guarded = (Bit, Symbol);

#[derive(Clone, Debug)]
pub enum Symbol {
    Known(Value),
    /// A Bool that is not known.
    Bit(Bit),
    /// Wherever the value is used, exactly one of the conditions holds. No case has cases itself.
    Cases(Rc<[Guarded]>),
    Sum(Rc<Sum>),
    Scalar(Scalar),
    Tuple(Rc<[Symbol]>),
    List(Rc<[Symbol]>),
    /// A list of those items whose conditions hold.
    Filtered(Rc<[Guarded]>),
    /// Its items ascend.
    Set(Rc<[(Value, Bit)]>),
    Map(Rc<[MapEntry]>),
    /// The characters of a string, which are at least two.
    Text(Rc<[Symbol]>),
    Queue(Rc<Queue>),
}

impl Symbol {
    pub const UNIT: Symbol = Symbol::Known(Value::Unit);

    pub fn int(number: i64) -> Symbol {
        Symbol::Known(Value::Int(number))
    }

    pub fn truth(bit: Bit) -> Symbol {
        if bit.is_constant() { Symbol::Known(Value::Bool(bit == Bit::TRUE)) } else { Symbol::Bit(bit) }
    }

    pub fn list(items: Vec<Symbol>) -> Symbol {
        all_known(&items).map_or_else(|| Symbol::List(items.into()), |values| Symbol::Known(Value::list(values)))
    }

    pub fn filtered(mut items: Vec<Guarded>) -> Symbol {
        items.retain(|item| item.0 != Bit::FALSE);
        if items.iter().all(|item| item.0 == Bit::TRUE) {
            return Symbol::list(items.into_iter().map(|item| item.1).collect());
        }
        Symbol::Filtered(items.into())
    }

    /// The items must ascend.
    pub fn set(mut items: Vec<(Value, Bit)>) -> Symbol {
        items.retain(|item| item.1 != Bit::FALSE);
        if items.iter().all(|item| item.1 == Bit::TRUE) {
            return Symbol::Known(Value::set(items.into_iter().map(|item| item.0)));
        }
        Symbol::Set(items.into())
    }

    pub fn as_known(&self) -> Option<&Value> {
        if let Symbol::Known(value) = self { Some(value) } else { None }
    }

    pub fn as_bit(&self) -> Option<Bit> {
        match self {
            Symbol::Known(Value::Bool(truth)) => Some(Bit::of(*truth)),
            Symbol::Bit(bit) => Some(*bit),
            _ => None,
        }
    }

    /// What tells it from every other symbol that is alive, if it has parts.
    pub fn address(&self) -> Option<usize> {
        match self {
            Symbol::Known(_) | Symbol::Bit(_) | Symbol::Scalar(_) => None,
            Symbol::Cases(items) | Symbol::Filtered(items) => Some(items.as_ptr() as usize),
            Symbol::Tuple(items) | Symbol::List(items) | Symbol::Text(items) => Some(items.as_ptr() as usize),
            Symbol::Map(entries) => Some(entries.as_ptr() as usize),
            Symbol::Set(items) => Some(items.as_ptr() as usize),
            Symbol::Sum(sum) => Some(Rc::as_ptr(sum) as usize),
            Symbol::Queue(queue) => Some(Rc::as_ptr(queue) as usize),
        }
    }

    /// If so they are equal, but equal symbols need not be the same.
    pub fn is_same(&self, other: &Symbol) -> bool {
        match (self, other) {
            (Symbol::Known(ours), Symbol::Known(theirs)) => {
                std::mem::discriminant(ours) == std::mem::discriminant(theirs) && ours == theirs
            }
            (Symbol::Bit(ours), Symbol::Bit(theirs)) => ours == theirs,
            (Symbol::Scalar(ours), Symbol::Scalar(theirs)) => ours == theirs,
            _ => self.address().is_some() && self.address() == other.address(),
        }
    }

    pub fn tuple_parts(&self) -> Option<Vec<Symbol>> {
        match self {
            Symbol::Tuple(parts) => Some(parts.to_vec()),
            Symbol::Known(tuple @ (Value::Tuple(_) | Value::Record(_))) => {
                Some(tuple.as_tuple().iter().cloned().map(Symbol::Known).collect())
            }
            _ => None,
        }
    }

    /// Itself as its one case, unless it has several.
    pub fn cases(&self) -> Rc<[Guarded]> {
        match self {
            Symbol::Cases(cases) => cases.clone(),
            &Symbol::Bit(bit) => [(bit, Symbol::truth(Bit::TRUE)), (!bit, Symbol::truth(Bit::FALSE))].into(),
            _ => [(Bit::TRUE, self.clone())].into(),
        }
    }
}

pub fn all_known(symbols: &[Symbol]) -> Option<Vec<Value>> {
    symbols.iter().map(|symbol| symbol.as_known().cloned()).collect()
}

pub fn have_same_conditions(ours: &[Guarded], theirs: &[Guarded]) -> bool {
    ours.iter().map(|case| case.0).eq(theirs.iter().map(|case| case.0))
}

impl Evaluator<'_> {
    /// The items that a loop over a collection may meet, in order.
    pub fn items(&mut self, collection: &Symbol) -> Evaluated<Vec<Guarded>> {
        let items: Vec<Guarded> = match collection {
            Symbol::Known(value) if value.item_count().is_some_and(|count| count <= MAX_ITEMS as i64) => {
                value.check_listable().or_else(|_| stop("it cannot be listed"))?;
                value.items().map(|item| (Bit::TRUE, Symbol::Known(item))).collect()
            }
            Symbol::Known(_) => return stop("it has too many items"),
            Symbol::List(items) | Symbol::Text(items) => items.iter().map(|item| (Bit::TRUE, item.clone())).collect(),
            Symbol::Map(entries) => {
                let pair = |(key, has, value): &MapEntry| {
                    (*has, Symbol::Tuple([Symbol::Known(key.clone()), value.clone()].into()))
                };
                entries.iter().map(pair).collect()
            }
            Symbol::Filtered(items) => items.to_vec(),
            Symbol::Set(items) => items.iter().map(|(item, bit)| (*bit, Symbol::Known(item.clone()))).collect(),
            Symbol::Cases(cases) => {
                // Only one case holds, so those that have the same item at the same place can share it.
                let mut places: Vec<Vec<(Vec<Bit>, Symbol)>> = Vec::new();
                for (condition, case) in cases.iter() {
                    for (place, (bit, item)) in self.items(case)?.into_iter().enumerate() {
                        places.resize_with(places.len().max(place + 1), Vec::new);
                        self.charge(places[place].len())?;
                        let bit = self.formulas.and(*condition, bit);
                        match places[place].iter_mut().find(|known| known.1.is_same(&item)) {
                            Some(known) => known.0.push(bit),
                            None => places[place].push((vec![bit], item)),
                        }
                    }
                }
                let mut all = Vec::new();
                for place in places {
                    let items: Vec<Guarded> =
                        place.into_iter().map(|(ways, item)| (self.formulas.any(ways), item)).collect();
                    if items.len() > MAX_SEPARATE_ITEMS {
                        let is_there = self.formulas.any(items.iter().map(|item| item.0).collect());
                        all.push((is_there, self.gather(items, true)?));
                    } else {
                        all.extend(items);
                    }
                }
                all
            }
            _ => return stop("its items do not come from a board"),
        };
        self.charge(items.len() / 2)?;
        self.steps += items.len();
        if items.len() > MAX_ITEMS { stop("it has too many items") } else { Ok(items) }
    }

    /// The items of a list whose length is known.
    pub fn whole_list(&mut self, list: &Symbol) -> Evaluated<Vec<Symbol>> {
        match list {
            Symbol::Known(_) | Symbol::List(_) | Symbol::Text(_) => {
                Ok(self.items(list)?.into_iter().map(|item| item.1).collect())
            }
            _ => stop("the length of a list depends on the state"),
        }
    }

    /// The possible members of a set, ascending.
    pub fn members(&mut self, set: &Symbol) -> Evaluated<Rc<[(Value, Bit)]>> {
        if let Symbol::Set(members) = set {
            return Ok(members.clone());
        }
        let items = self.items(set)?;
        Ok(self.distinct(items)?.into())
    }

    /// Each value that some of these items may be, ascending, and when one is.
    pub fn distinct(&mut self, items: Vec<Guarded>) -> Evaluated<Vec<(Value, Bit)>> {
        let mut ways = BTreeMap::<Value, Vec<Bit>>::new();
        self.charge(4 * items.len())?;
        for (condition, item) in items {
            let cases = self.enumerated(item)?.cases();
            for (condition, case) in self.gated(condition, &cases) {
                match case {
                    Symbol::Known(value) => ways.entry(value).or_default().push(condition),
                    Symbol::Scalar(scalar) => return Err(self.split(scalar)),
                    _ => return stop("it needs values that are constants"),
                }
            }
        }
        Ok(ways.into_iter().map(|(value, ways)| (value, self.formulas.any(ways))).collect())
    }

    /// The items that remain if they are there only under a further condition.
    pub fn gated(&mut self, condition: Bit, items: &[Guarded]) -> Vec<Guarded> {
        let gated = items.iter().map(|(bit, item)| (self.formulas.and(condition, *bit), item.clone()));
        gated.filter(|item| item.0 != Bit::FALSE).collect()
    }

    /// The value that has these cases. Equal ones are joined, unless `keeps_conditions`: what is computed from one
    /// value with cases can then be taken apart together with it.
    pub fn gather(&mut self, cases: Vec<Guarded>, keeps_conditions: bool) -> Evaluated {
        let Some((_, first)) = cases.first() else { return Err(self.unreachable()) };
        if cases.iter().all(|case| case.1.is_same(first)) {
            return Ok(first.clone());
        }
        if let Some(bits) = cases.iter().map(|case| case.1.as_bit()).collect::<Option<Vec<Bit>>>() {
            // The shorter way to say it is the one that names fewer cases.
            let count = |wanted: Bit| bits.iter().filter(|bit| **bit == wanted).count();
            let is_negated = count(Bit::FALSE) == 1 && count(Bit::TRUE) > 1 && count(Bit::TRUE) + 1 == bits.len();
            let ways = cases.iter().zip(&bits).map(|(case, bit)| (case.0, bit.negated_if(is_negated)));
            let ways: Vec<Bit> = ways.map(|(condition, bit)| self.formulas.and(condition, bit)).collect();
            return Ok(Symbol::truth(self.formulas.any(ways).negated_if(is_negated)));
        }
        if cases.iter().any(|case| matches!(case.1, Symbol::Sum(_)))
            && let Some(sums) =
                cases.iter().map(|case| Some((case.0, 1, Sum::of(&case.1)?))).collect::<Option<Vec<_>>>()
        {
            return Ok(self.total(&sums)?.into_symbol());
        }
        if keeps_conditions && !cases.iter().any(|case| matches!(case.1, Symbol::Cases(_))) {
            return Ok(Symbol::Cases(cases.into()));
        }
        let mut joined: Vec<(Vec<Bit>, Symbol)> = Vec::new();
        for (condition, case) in cases {
            let inner =
                if let Symbol::Cases(inner) = &case { self.gated(condition, inner) } else { vec![(condition, case)] };
            for (condition, value) in inner {
                self.charge(1 + joined.len() / 4)?;
                match joined.iter_mut().find(|known| known.1.is_same(&value)) {
                    Some(known) => known.0.push(condition),
                    None => joined.push((vec![condition], value)),
                }
            }
        }
        if joined.len() > MAX_CASES {
            return stop("it has too many possible values");
        }
        let joined = joined.into_iter().map(|(ways, value)| (self.formulas.any(ways), value)).collect();
        self.gather(joined, true)
    }

    /// `then` where the condition holds, and elsewhere `otherwise`.
    pub fn merge(&mut self, condition: Bit, then: &Symbol, otherwise: &Symbol) -> Evaluated {
        if condition == Bit::FALSE {
            return Ok(otherwise.clone());
        } else if condition == Bit::TRUE || then.is_same(otherwise) {
            return Ok(then.clone());
        }
        let [then, otherwise] = &[then, otherwise]
            .map(|one| if let Symbol::Scalar(scalar) = one { self.consult(*scalar) } else { one.clone() });
        let either = |test: fn(&Symbol) -> bool| test(then) || test(otherwise);
        if either(|one| matches!(one, Symbol::Queue(_))) {
            return self.merge_queues(condition, then, otherwise);
        } else if either(|one| one.as_bit().is_some()) {
            let (then, otherwise) = (self.decide(then)?, self.decide(otherwise)?);
            return Ok(Symbol::truth(self.formulas.choose(condition, then, otherwise)));
        } else if let Some(sum) = self.merge_sums(condition, then, otherwise)? {
            return Ok(sum);
        } else if either(|one| matches!(one, Symbol::Cases(_) | Symbol::Scalar(_))) {
            // They are kept apart, below.
        } else if either(Symbol::is_map) {
            return self.merge_maps(condition, then, otherwise);
        } else if let Some((ours, theirs)) = either(|one| matches!(one, Symbol::Text(_)))
            .then(|| then.characters().zip(otherwise.characters()))
            .flatten()
            && ours.len() == theirs.len()
        {
            return Ok(Symbol::text(&self.merge_each(condition, &ours, &theirs)?));
        } else if either(|one| matches!(one, Symbol::Set(_) | Symbol::Known(Value::Set(_)))) {
            return self
                .combine_sets(then, otherwise, |formulas, ours, theirs| formulas.choose(condition, ours, theirs));
        } else if either(|one| {
            matches!(one, Symbol::List(_) | Symbol::Filtered(_)) || one.as_known().is_some_and(is_list)
        }) {
            return self.merge_lists(condition, then, otherwise);
        } else if either(|one| matches!(one, Symbol::Tuple(_)))
            && let Some((ours, theirs)) = then.tuple_parts().zip(otherwise.tuple_parts())
        {
            return Ok(Symbol::Tuple(self.merge_each(condition, &ours, &theirs)?.into()));
        }
        self.gather(vec![(condition, then.clone()), (!condition, otherwise.clone())], false)
    }

    pub fn merge_each(&mut self, condition: Bit, ours: &[Symbol], theirs: &[Symbol]) -> Evaluated<Vec<Symbol>> {
        self.charge(ours.len() / 2)?;
        with_stack(|| ours.iter().zip(theirs).map(|(ours, theirs)| self.merge(condition, ours, theirs)).collect())
    }

    fn merge_lists(&mut self, condition: Bit, then: &Symbol, otherwise: &Symbol) -> Evaluated {
        if let (Symbol::List(ours), Symbol::List(theirs)) = (then, otherwise)
            && ours.len() == theirs.len()
        {
            return Ok(Symbol::list(self.merge_each(condition, ours, theirs)?));
        }
        let (ours, theirs) = (self.items(then)?, self.items(otherwise)?);
        if ours.len() == theirs.len() && ours.iter().chain(&theirs).all(|item| item.0 == Bit::TRUE) {
            let (ours, theirs) = (self.whole_list(then)?, self.whole_list(otherwise)?);
            return Ok(Symbol::list(self.merge_each(condition, &ours, &theirs)?));
        }
        Ok(Symbol::filtered(self.merge_items(condition, &ours, &theirs)))
    }

    /// The items that two lists begin with, then the rest of each under its own condition.
    pub fn merge_items(&mut self, condition: Bit, ours: &[Guarded], theirs: &[Guarded]) -> Vec<Guarded> {
        let shared =
            ours.iter().zip(theirs).take_while(|(ours, theirs)| ours.0 == theirs.0 && ours.1.is_same(&theirs.1));
        let mut items = ours[..shared.count()].to_vec();
        let rests = [self.gated(condition, &ours[items.len()..]), self.gated(!condition, &theirs[items.len()..])];
        items.extend(rests.into_iter().flatten());
        items
    }
}

fn is_list(value: &Value) -> bool {
    matches!(value, Value::List(_) | Value::Range(_))
}
