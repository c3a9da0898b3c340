//! Finds the genes that an expression may read, by running it with every gene unknown.
//!
//! Whatever does not depend on a gene is computed, so an index such as `(i + 1) % n` is known. Where a condition is
//! unknown, every branch is followed, and where an index is unknown, the whole variable counts as read.
//!
//! An expression is known only if it gives that value in every state, without failing. So a block or a call is unknown
//! if any step or argument is, whether or not its value is used.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::reading::ProblemText;
use crate::analysis::{assigned_locals, is_operation};
use crate::base::with_stack;
use crate::language::interpreter::Interpreter;
use crate::language::ir::{Clause, Expr, ExprKind, FunctionId, Intrinsic, Pattern, Reducer, Root};
use crate::language::library;
use crate::language::value::{Type, Value};

#[derive(Clone, Default)]
enum Seen {
    Known(Value),
    /// A list of these genes, none of which has been read yet.
    Genes(Range<usize>),
    #[default]
    Unknown,
}

impl Seen {
    fn may_fail(&self) -> bool {
        matches!(self, Seen::Unknown)
    }
}

impl From<Option<Value>> for Seen {
    fn from(value: Option<Value>) -> Seen {
        value.map_or(Seen::Unknown, Seen::Known)
    }
}

pub struct Footprint<'a> {
    problem: ProblemText<'a>,
    locals: Vec<Seen>,
    /// The genes that each `let` reads, once it has been followed.
    lets: FxHashMap<usize, Vec<u32>>,
    /// The genes read so far, with repeats.
    pub genes: Vec<u32>,
    /// How much more work may be done. At 0, the results mean nothing.
    pub fuel: usize,
}

impl<'a> Footprint<'a> {
    /// What it is given must be sure to end.
    pub fn new(problem: ProblemText<'a>, fuel: usize) -> Footprint<'a> {
        Footprint { problem, locals: Vec::new(), lets: FxHashMap::default(), genes: Vec::new(), fuel }
    }

    /// Notes the genes that `expr` reads, and gives its value if that depends on none.
    pub fn read(&mut self, expr: &Expr) -> Option<Value> {
        let seen = self.peek(expr);
        self.spend(seen)
    }

    pub fn bind(&mut self, pattern: &Pattern, value: Option<Value>) {
        self.bind_seen(pattern, value.into());
    }

    /// The items that a loop over `source` runs through, if they are known.
    pub fn items(&mut self, source: &Expr) -> Option<Value> {
        let source = self.read(source).filter(|source| source.check_listable().is_ok())?;
        let left = self.fuel.checked_sub(source.item_count()?.try_into().ok()?);
        self.fuel = left.unwrap_or(0);
        left.map(|_| source)
    }

    fn bind_seen(&mut self, pattern: &Pattern, seen: Seen) {
        match (pattern, seen) {
            (Pattern::Ignore, _) => {}
            (Pattern::Local(local), seen) => *self.local(local.0) = seen,
            (Pattern::Tuple(parts), Seen::Known(tuple)) => {
                parts.iter().zip(tuple.as_tuple()).for_each(|(part, item)| self.bind(part, Some(item.clone())));
            }
            (Pattern::Tuple(parts), _) => parts.iter().for_each(|part| self.bind(part, None)),
        }
    }

    fn local(&mut self, place: u32) -> &mut Seen {
        self.locals.resize(self.locals.len().max(place as usize + 1), Seen::Unknown);
        &mut self.locals[place as usize]
    }

    /// Uses all of a value.
    fn spend(&mut self, seen: Seen) -> Option<Value> {
        match seen {
            Seen::Known(value) => return Some(value),
            Seen::Genes(places) if places.len() < self.fuel => {
                self.fuel -= places.len();
                self.genes.extend(places.map(|place| place as u32));
            }
            Seen::Genes(_) => self.give_up(),
            Seen::Unknown => {}
        }
        None
    }

    fn peek(&mut self, expr: &Expr) -> Seen {
        if self.fuel == 0 {
            return Seen::Unknown;
        }
        self.fuel -= 1;
        with_stack(|| self.peek_by_kind(expr))
    }

    fn peek_by_kind(&mut self, expr: &Expr) -> Seen {
        let known = Seen::from;
        match &expr.kind {
            ExprKind::Constant(value) => Seen::Known(value.clone()),
            ExprKind::Local(local) => self.local(local.0).clone(),
            ExprKind::State(variable) => {
                let genes = Seen::Genes(self.problem.space.variables()[*variable].places());
                if expr.ty != Type::Int {
                    return genes;
                }
                self.spend(genes);
                Seen::Unknown
            }
            ExprKind::Derived(place) if self.problem.rules.derived[*place].reads_state => {
                self.read_let(*place);
                Seen::Unknown
            }
            ExprKind::Index(list, index) | ExprKind::Slice(list, index) => {
                let (list, index) = (self.peek(list), self.read(index));
                self.part(list, index, matches!(expr.kind, ExprKind::Slice(..)))
            }
            ExprKind::Intrinsic(Intrinsic::Len, operands) => match self.peek(&operands[0]) {
                Seen::Genes(places) => Seen::Known(Value::count(places.len())),
                Seen::Known(list) => known(self.computed(expr, vec![list])),
                Seen::Unknown => Seen::Unknown,
            },
            ExprKind::Binary(op, left, right) => {
                let operands = self.read(left).zip(self.read(right));
                known(operands.and_then(|(left, right)| library::binary(*op, left, &right, self.problem.limits).ok()))
            }
            ExprKind::And(operands) | ExprKind::Or(operands) => {
                let decisive = matches!(expr.kind, ExprKind::Or(_));
                let mut is_known = true;
                for operand in operands {
                    match self.read(operand) {
                        Some(truth) if truth.as_bool() == decisive => return known(is_known.then_some(truth)),
                        value => is_known &= value.is_some(),
                    }
                }
                known(is_known.then_some(Value::Bool(!decisive)))
            }
            ExprKind::If(arms, otherwise) => known(self.branch(arms, otherwise)),
            ExprKind::Block(steps) => {
                let (mut last, mut may_fail) = (Seen::Known(Value::Unit), false);
                for step in steps {
                    may_fail |= last.may_fail();
                    last = self.peek(step);
                }
                if may_fail { known(self.spend(last).and(None)) } else { last }
            }
            ExprKind::Bind(pattern, value) => {
                let seen = self.peek(value);
                let may_fail = seen.may_fail();
                self.bind_seen(pattern, seen);
                known((!may_fail).then_some(Value::Unit))
            }
            ExprKind::For(pattern, source, body) => {
                self.each(pattern, source, expr, &mut |this, _| drop(this.read(body)));
                Seen::Unknown
            }
            ExprKind::Fold(fold) => {
                let mut elements = (fold.reducer == Reducer::List).then(Vec::new);
                self.feed(&fold.clauses, &fold.element, expr, &mut elements);
                known(elements.map(Value::list))
            }
            // Without its table it may take exponentially long, so it is not followed.
            ExprKind::Call(function, _) if let Some(memo) = &self.problem.program.function(*function).memo => {
                if !memo.reads(self.problem.program).state.is_empty() {
                    self.give_up();
                    return Seen::Unknown;
                }
                known(self.read_operands(expr).and_then(|operands| self.computed(expr, operands)))
            }
            ExprKind::Call(function, arguments) => {
                let arguments: Vec<Seen> = arguments.iter().map(|argument| self.peek(argument)).collect();
                let may_fail = arguments.iter().any(Seen::may_fail);
                known(self.call(*function, arguments).filter(|_| !may_fail))
            }
            ExprKind::Assign(place, ..) => {
                self.read_operands(expr);
                match place.root {
                    Root::Local(local) => self.forget(local.0),
                    Root::State(_) => self.give_up(),
                }
                Seen::Unknown
            }
            // What follows a jump is read as if it had not been taken, which can only add genes.
            ExprKind::Break | ExprKind::Continue | ExprKind::Return(_) | ExprKind::Fail(..) => {
                self.read_operands(expr);
                Seen::Unknown
            }
            _ if is_operation(expr) => {
                known(self.read_operands(expr).and_then(|operands| self.computed(expr, operands)))
            }
            _ => {
                self.give_up();
                Seen::Unknown
            }
        }
    }

    fn give_up(&mut self) {
        self.fuel = 0;
    }

    /// Reads every operand, and gives their values if all are known.
    fn read_operands(&mut self, expr: &Expr) -> Option<Vec<Value>> {
        let mut operands = Vec::new();
        expr.for_each_operand(|operand| operands.push(self.read(operand)));
        operands.into_iter().collect()
    }

    fn call(&mut self, function: FunctionId, arguments: Vec<Seen>) -> Option<Value> {
        let caller = std::mem::replace(&mut self.locals, arguments);
        let value = self.read(&self.problem.program.function(function).body);
        self.locals = caller;
        value
    }

    /// Each `let` is followed only once, since `let`s that use one another have exponentially many paths.
    fn read_let(&mut self, place: usize) {
        if !self.lets.contains_key(&place) {
            let read_before = self.genes.len();
            self.call(self.problem.rules.derived[place].function, Vec::new());
            let mut genes = self.genes.split_off(read_before);
            genes.sort_unstable();
            genes.dedup();
            self.lets.insert(place, genes);
        }
        let genes = &self.lets[&place];
        self.fuel = self.fuel.saturating_sub(genes.len());
        self.genes.extend(genes);
    }

    fn part(&mut self, list: Seen, index: Option<Value>, is_slice: bool) -> Seen {
        let within = |places: &Range<usize>, index: i64| places.clone().nth(index.try_into().ok()?);
        let part = match (list, index) {
            (Seen::Known(list), Some(index)) if is_slice => library::slice(&list, &index, self.problem.limits).ok(),
            (Seen::Known(list), Some(index)) => library::index(&list, &index).ok(),
            (Seen::Genes(places), Some(Value::Int(index))) => {
                self.genes.extend(within(&places, index).map(|place| place as u32));
                None
            }
            (Seen::Genes(places), Some(Value::Range(range)))
                if let Some((first, last)) = within(&places, *range.start()).zip(within(&places, *range.end())) =>
            {
                return Seen::Genes(first..first.max(last + 1));
            }
            (list, _) => self.spend(list).and(None),
        };
        part.into()
    }

    fn branch(&mut self, arms: &[(Expr, Expr)], otherwise: &Expr) -> Option<Value> {
        let mut is_known = true;
        for (condition, value) in arms {
            match self.read(condition).map(|truth| truth.as_bool()) {
                Some(false) => {}
                Some(true) => return self.read(value).filter(|_| is_known),
                None => {
                    self.read(value);
                    is_known = false;
                }
            }
        }
        self.read(otherwise).filter(|_| is_known)
    }

    /// Visits a loop's body for each item if they are known, or else once, saying which. `whole` holds the loop.
    fn each(&mut self, pattern: &Pattern, source: &Expr, whole: &Expr, body: &mut dyn FnMut(&mut Self, bool)) {
        if let Some(source) = self.items(source) {
            for item in source.items() {
                self.bind(pattern, Some(item));
                body(self, true);
            }
            return;
        }
        // One visit stands for every round, so it may rely on nothing that a round changes.
        assigned_locals(whole).into_iter().for_each(|local| self.forget(local.0));
        self.bind(pattern, None);
        body(self, false);
    }

    /// Runs a comprehension, and collects its elements for as long as they are all known.
    fn feed(&mut self, clauses: &[Clause], element: &Expr, whole: &Expr, elements: &mut Option<Vec<Value>>) {
        match clauses {
            [] => match (self.read(element), elements.as_mut()) {
                (Some(value), Some(elements)) => elements.push(value),
                _ => *elements = None,
            },
            [Clause::If(condition), rest @ ..] => {
                let truth = self.read(condition).map(|truth| truth.as_bool());
                elements.take_if(|_| truth.is_none());
                if truth != Some(false) {
                    self.feed(rest, element, whole, elements);
                }
            }
            [Clause::For(pattern, source), rest @ ..] => self.each(pattern, source, whole, &mut |this, is_known| {
                elements.take_if(|_| !is_known);
                with_stack(|| this.feed(rest, element, whole, elements));
            }),
        }
    }

    fn forget(&mut self, local: u32) {
        let before = std::mem::take(self.local(local));
        self.spend(before);
    }

    /// The value of `expr` with these as its operands.
    fn computed(&self, expr: &Expr, operands: Vec<Value>) -> Option<Value> {
        let ProblemText { program, limits, model, .. } = self.problem;
        Interpreter::new(program, limits).evaluate(&expr.with_operands(operands), &mut Vec::new(), Some(model)).ok()
    }
}
