//! Comprehensions and their reductions, on unknown cells.

use super::evaluator::{Evaluated, Evaluator, stop};
use super::formula::Bit;
use super::operations::Operator;
use super::symbol::{Guarded, MAX_CASES, MAX_ITEMS, Symbol};
use crate::base::with_stack;
use crate::language::ir::{BinaryOp, Clause, Fold, Intrinsic, Reducer};
use crate::language::library::whole_number;
use crate::language::value::Type;

impl Evaluator<'_> {
    pub fn fold(&mut self, fold: &Fold, ty: &Type) -> Evaluated {
        if let Some(cell) = self.extreme_of_queue(fold) {
            return cell;
        } else if let Reducer::Any | Reducer::All = fold.reducer {
            let decisive = Bit::of(fold.reducer == Reducer::Any);
            return self.scope(|this, end| {
                this.clauses(&fold.clauses, &mut |this| {
                    let decides = this.condition(&fold.element)?.negated_if(decisive == Bit::FALSE);
                    this.when(decides, |this| this.leave(Some(end), Symbol::truth(decisive)))
                })?;
                Ok(Symbol::truth(!decisive))
            });
        }
        let (mut elements, outer) = (Vec::new(), self.conditions.len());
        self.clauses(&fold.clauses, &mut |this| {
            let element = this.evaluate(&fold.element)?;
            elements.push((this.reach(outer, this.scopes.len()), element));
            if elements.len() > MAX_ITEMS { stop("it has too many items") } else { Ok(Symbol::UNIT) }
        })?;
        elements.retain(|element| element.0 != Bit::FALSE);
        self.reduce(fold.reducer, elements, ty)
    }

    fn clauses(&mut self, clauses: &[Clause], element: &mut dyn FnMut(&mut Self) -> Evaluated) -> Evaluated {
        match clauses {
            [] => element(self),
            [Clause::If(condition), rest @ ..] => {
                let condition = self.condition(condition)?;
                self.when(condition, |this| with_stack(|| this.clauses(rest, element)))
            }
            [Clause::For(pattern, source), rest @ ..] => {
                let items = self.evaluate(source).and_then(|source| self.items(&source))?;
                let item_type = source.ty.element().unwrap_or(Type::Never);
                items.into_iter().try_fold(Symbol::UNIT, |_, (condition, item)| {
                    self.when(condition, |this| {
                        this.bind(pattern, item, &item_type)?;
                        with_stack(|| this.clauses(rest, element))
                    })
                })
            }
        }
    }

    fn reduce(&mut self, reducer: Reducer, elements: Vec<Guarded>, ty: &Type) -> Evaluated {
        let sums = |this: &mut Self| {
            elements.iter().map(|(bit, element)| Some((*bit, 1, this.summand(element)?))).collect::<Option<Vec<_>>>()
        };
        match reducer {
            Reducer::List => Ok(Symbol::filtered(elements)),
            Reducer::Set => self.distinct(elements).map(Symbol::set),
            Reducer::Map => {
                let pairs = self.whole_list(&Symbol::filtered(elements))?;
                self.map(&pairs, ty)
            }
            Reducer::Count => {
                let mut bits = Vec::new();
                for (condition, element) in &elements {
                    let bit = self.decide(element)?;
                    bits.push(self.formulas.and(*condition, bit));
                }
                Ok(self.count(bits.into_iter()))
            }
            Reducer::Sum
                if *ty == Type::Int
                    && let Some(sums) = sums(self) =>
            {
                Ok(self.total(&sums)?.into_symbol())
            }
            Reducer::Sum | Reducer::Product if ty.is_number() => {
                let (op, start) = if reducer == Reducer::Sum { (BinaryOp::Add, 0) } else { (BinaryOp::Multiply, 1) };
                self.accumulate(Operator::Binary(op), Symbol::Known(whole_number(start, ty)), &elements, ty)
            }
            Reducer::Min | Reducer::Max => self.extreme(reducer == Reducer::Min, elements, ty),
            _ => stop("this operation is not known on boards"),
        }
    }

    fn accumulate(&mut self, operator: Operator, start: Symbol, elements: &[Guarded], ty: &Type) -> Evaluated {
        elements.iter().try_fold(start, |so_far, (condition, element)| {
            let operands = vec![so_far.clone(), element.clone()];
            self.branch(*condition, |this| this.operate(operator, operands, &[ty, ty], ty), |_| Ok(so_far))
        })
    }

    fn extreme(&mut self, is_least: bool, elements: Vec<Guarded>, ty: &Type) -> Evaluated {
        if let Some(extreme) = self.extreme_score(is_least, &elements, ty)? {
            return Ok(extreme);
        }
        if let [(Bit::TRUE, first), rest @ ..] = &elements[..]
            && elements.iter().any(|element| matches!(element.1, Symbol::Scalar(_) | Symbol::Sum(_)))
        {
            let pick = Operator::Intrinsic(if is_least { Intrinsic::Min } else { Intrinsic::Max });
            return self.accumulate(pick, first.clone(), rest, ty);
        }
        let mut values = self.distinct(elements)?;
        if !is_least {
            values.reverse();
        }
        self.first(values.into_iter().map(|(value, bit)| (bit, Symbol::Known(value))))
    }

    /// The first of these items that is there. The rules fail if none is.
    pub fn first(&mut self, items: impl IntoIterator<Item = Guarded>) -> Evaluated {
        let (mut cases, mut none_yet) = (Vec::new(), Bit::TRUE);
        for (condition, item) in items {
            cases.extend(self.gated(none_yet, &[(condition, item)]));
            none_yet = self.formulas.and(none_yet, !condition);
            if cases.len() > MAX_CASES {
                return stop("it has too many possible values");
            }
        }
        self.fail_if(none_yet);
        self.gather(cases, false)
    }
}
