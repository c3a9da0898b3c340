//! Loops and comprehensions, which are unrolled.

use super::symbol::MAX_ITEMS;
use super::{Flow, Jump, Obstacle, Symbol, Translator, not_linear};
use crate::engine::puzzles::linear::Formula;
use crate::language::ir::{BinaryOp, Clause, Expr, Fold, Pattern, Reducer, Root};
use crate::language::library;
use crate::language::value::Value;

/// The most rounds of a `while` whose condition depends on the state.
const MAX_UNCERTAIN_ROUNDS: usize = 64;

/// The elements of a comprehension so far.
struct Elements {
    /// Each after the condition that it is there.
    list: Vec<(Formula, Symbol)>,
    /// When `any` or `all` has not stopped yet.
    is_open: Formula,
}

impl Translator<'_, '_> {
    fn source(&mut self, source: &Expr) -> Flow<Vec<(Formula, Symbol)>> {
        let collection = self.eval(source)?;
        let items = self
            .items(&collection)
            .ok_or(Obstacle::Unsupported(source.span, "may have too many items to loop over"))?;
        self.budget.spend(items.len())?;
        Ok(items)
    }

    /// Runs `body` with the pattern bound. Its locals are emptied afterwards, so that there is less to merge.
    fn with_item(
        &mut self,
        pattern: &Pattern,
        item: &Symbol,
        source: &Expr,
        body: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        self.bind(pattern, item.clone(), source.span)?;
        body(self)?;
        pattern.locals().into_iter().for_each(|local| *self.variable(Root::Local(local)) = Symbol::UNIT);
        Ok(())
    }

    fn round(&mut self, body: &Expr) -> Flow<()> {
        self.landing(Jump::Continue, |this| this.eval(body).map(|_| Symbol::UNIT)).map(drop)
    }

    pub(super) fn run_for(&mut self, pattern: &Pattern, source: &Expr, body: &Expr) -> Flow {
        let items = self.source(source)?;
        self.landing(Jump::Break, |this| {
            for (is_present, item) in &items {
                this.when(*is_present, |this| this.with_item(pattern, item, source, |this| this.round(body)))?;
            }
            Ok(Symbol::UNIT)
        })
    }

    pub(super) fn run_while(&mut self, condition: &Expr, body: &Expr) -> Flow {
        self.landing(Jump::Break, |this| {
            let jumps = this.jumps.len();
            for _ in 0..MAX_ITEMS {
                let goes_on = this.test(condition)?;
                this.when(!goes_on, |this| this.jump(Jump::Break, Symbol::UNIT).map(drop))?;
                this.round(body)?;
                if this.jumps.len() > jumps + MAX_UNCERTAIN_ROUNDS {
                    break;
                }
            }
            Err(Obstacle::Unsupported(condition.span, "may keep its loop going without end").into())
        })
    }

    fn feed(&mut self, fold: &Fold, clauses: &[Clause], is_present: Formula, elements: &mut Elements) -> Flow<()> {
        match clauses {
            [] if matches!(fold.reducer, Reducer::Any | Reducer::All) => {
                let truth = self.test(&fold.element)?;
                let goes_on =
                    self.arithmetic.implies(is_present, if fold.reducer == Reducer::All { truth } else { !truth });
                elements.is_open = self.arithmetic.and(elements.is_open, goes_on);
            }
            [] => elements.list.push((is_present, self.eval(&fold.element)?)),
            [Clause::If(condition), rest @ ..] => {
                let condition = self.test(condition)?;
                let is_present = self.arithmetic.and(is_present, condition);
                self.when(condition, |this| this.feed(fold, rest, is_present, elements))?;
            }
            [Clause::For(pattern, source), rest @ ..] => {
                for (is_item, item) in self.source(source)? {
                    let [is_reached, is_present] =
                        [elements.is_open, is_present].map(|it| self.arithmetic.and(it, is_item));
                    self.when(is_reached, |this| {
                        this.with_item(pattern, &item, source, |this| this.feed(fold, rest, is_present, elements))
                    })?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn fold(&mut self, fold: &Fold, expr: &Expr) -> Flow {
        let mut elements = Elements { list: Vec::new(), is_open: Formula::TRUE };
        self.feed(fold, &fold.clauses, Formula::TRUE, &mut elements)?;
        let Elements { list, is_open } = elements;
        match fold.reducer {
            Reducer::Any => Ok(Symbol::bool(!is_open)),
            Reducer::All => Ok(Symbol::bool(is_open)),
            Reducer::Count => {
                let conditions = list
                    .iter()
                    .map(|(is_present, element)| Some(self.arithmetic.and(*is_present, element.as_formula()?)));
                let conditions = conditions.collect::<Option<Vec<_>>>().ok_or_else(|| not_linear(expr.span))?;
                self.count(conditions)
            }
            Reducer::Sum | Reducer::Product => {
                let (op, neutral) =
                    if fold.reducer == Reducer::Sum { (BinaryOp::Add, 0) } else { (BinaryOp::Multiply, 1) };
                let neutral = Symbol::Known(library::whole_number(neutral, &expr.ty));
                list.iter().try_fold(neutral.clone(), |total, (is_present, element)| {
                    let element = self.merge(*is_present, element, &neutral)?;
                    self.binary(op, vec![total, element], expr.span)
                })
            }
            Reducer::Min | Reducer::Max => {
                let Some((mut has_any, mut best)) = list.first().cloned() else { return self.fail() };
                for (is_present, element) in &list[1..] {
                    let better = self
                        .extreme(&best, element, fold.reducer == Reducer::Max)
                        .ok_or_else(|| not_linear(expr.span))??;
                    let better = self.merge(has_any, &better, element)?;
                    best = self.merge(*is_present, &better, &best)?;
                    has_any = self.arithmetic.or(has_any, *is_present);
                }
                self.fail_if(!has_any).map(|()| best)
            }
            Reducer::List => Ok(Symbol::selection(list)),
            Reducer::Set | Reducer::Map => self.collect(vec![Symbol::selection(list)], fold.reducer, expr),
        }
    }

    /// A set is made only of known values, and a map of known keys.
    fn collect(&mut self, list: Vec<Symbol>, reducer: Reducer, expr: &Expr) -> Flow {
        if reducer == Reducer::Map
            && let Some(map) = list[0].as_parts().and_then(|(_, pairs)| Symbol::map_of(&pairs))
        {
            return Ok(map);
        }
        match list[0].as_known() {
            Some(list) if reducer == Reducer::Set => Ok(Symbol::Known(Value::set(list.items()))),
            Some(list) => Ok(Symbol::Known(library::map_of(list.items().collect()))),
            None => self.by_cases(list, expr.span, |this, list| this.collect(list, reducer, expr)),
        }
    }
}
