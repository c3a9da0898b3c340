//! The moves of one part, with their names and the Positions that they give, as they were written.

use std::sync::Arc;

use super::{alone, player, rational};
use crate::base::{Diagnostic, Fallible, Fault, Limits, with_stack};
use crate::engine::positions::Side;
use crate::engine::positions::forms::{dyadic_options, infinitesimal_options};
use crate::language::interpreter::Interpreter;
use crate::language::ir::{BinaryOp, Program, RuleName};
use crate::language::library::{binary, text};
use crate::language::value::{
    Arguments, HeapStep, ModelKind, ModelType, ModelValue, Part, PartKind, Position, RuleSet, Value,
};
use crate::number::Exact;

/// A move in one part. Its name is made only when it is wanted.
pub struct Step {
    origin: Origin,
    pub result: Position,
}

enum Origin {
    Declared { position: ModelValue, line: usize, parameters: Vec<Value> },
    Heap(HeapStep),
    Written,
}

impl Step {
    /// A move of a built-in heap or a nimber.
    pub fn in_heap(kind: &PartKind, step: HeapStep) -> Step {
        let result = match kind {
            PartKind::Heap(rules, size) => step.parts(*size).map(|part| PartKind::Heap(rules.clone(), part)).collect(),
            PartKind::Nimber(size) => step.parts(*size).filter(|part| *part > 0).map(PartKind::Nimber).collect(),
            _ => Position::default(),
        };
        Step { origin: Origin::Heap(step), result }
    }
}

/// Is shown a move, and says whether to go on to the next.
type Visitor<'a> = dyn FnMut(Step) -> Fallible<bool> + 'a;

/// Lists moves in the interpreter. Each way of listing gives false if the visitor stopped it.
pub struct MoveLister {
    pub program: Arc<Program>,
    pub limits: Limits,
}

impl MoveLister {
    fn interpreter(&self) -> Interpreter<'_> {
        Interpreter::new(&self.program, &self.limits)
    }

    pub fn name(&self, step: &Step) -> Fallible<String> {
        match &step.origin {
            Origin::Declared { position, line, parameters } => {
                self.interpreter().move_name(position, &self.program.model(position.ty.id).moves[*line], parameters)
            }
            Origin::Heap(step) => Ok(step.to_string()),
            Origin::Written => text(&step.result.clone().into(), &self.limits),
        }
    }

    /// What `show:` gives for a part, or else its text.
    pub fn shown(&self, part: &Part) -> Fallible<String> {
        if let PartKind::Rules(rules, arguments) = &part.kind
            && let Some(show) = self.program.model(rules.id).clause(RuleName::Show).filter(|_| !part.negated)
        {
            let position = rules_at(&self.program, rules, arguments, Side::Left);
            return Ok(self.interpreter().call(show.function, Vec::new(), Some(&position))?.text());
        }
        text(&alone(part).into(), &self.limits)
    }

    /// What the first `most` moves of `side` give.
    pub fn options(&self, kind: &PartKind, side: Side, most: usize) -> Fallible<Vec<Position>> {
        let mut options = Vec::new();
        self.for_each(kind, side, &mut |step| {
            options.push(step.result);
            Ok(options.len() < most)
        })?;
        Ok(options)
    }

    /// Visits the moves of `side` in written order.
    pub fn for_each(&self, kind: &PartKind, side: Side, visit: &mut Visitor) -> Fallible<bool> {
        match kind {
            PartKind::Rules(rules, arguments) => {
                let position = rules_at(&self.program, rules, arguments, side);
                let lines = 0..self.program.model(rules.id).moves.len();
                self.all(lines, |line| self.for_each_on_line(&position, line, &mut Vec::new(), visit))
            }
            PartKind::Heap(rules, size) => self.all(rules.moves(*size, *size), |step| visit(Step::in_heap(kind, step))),
            PartKind::Nimber(size) => self.all(RuleSet::Nim.moves(*size, 0), |step| visit(Step::in_heap(kind, step))),
            PartKind::Number(_) | PartKind::Up | PartKind::Form(_) | PartKind::Atom(_) => {
                self.all(written_options(kind, side)?, |result| visit(Step { origin: Origin::Written, result }))
            }
        }
    }

    /// The move of one line with these parameters, unless the rules do not allow it.
    pub fn replay(&self, position: &ModelValue, place: usize, mut parameters: Vec<Value>) -> Fallible<Option<Step>> {
        for (bound, &range) in self.program.model(position.ty.id).moves[place].ranges.iter().enumerate() {
            let range = self.interpreter().call(range, parameters[..bound].to_vec(), Some(position))?;
            if !binary(BinaryOp::In, parameters[bound].clone(), &range, &self.limits)?.as_bool() {
                return Ok(None);
            }
        }
        let mut made = None;
        self.for_each_on_line(position, place, &mut parameters, &mut |step| {
            made = Some(step);
            Ok(false)
        })?;
        Ok(made)
    }

    /// Visits the moves of one line whose first parameters are `bound`.
    fn for_each_on_line(
        &self,
        position: &ModelValue,
        place: usize,
        bound: &mut Vec<Value>,
        visit: &mut Visitor,
    ) -> Fallible<bool> {
        let model = self.program.model(position.ty.id);
        let line = &model.moves[place];
        let call = |function| self.interpreter().call(function, bound.clone(), Some(position));
        if let Some(&range) = line.ranges.get(bound.len()) {
            let range = call(range)?;
            range.check_listable().map_err(|fault| fault.at(line.span))?;
            return self.all(range.items(), |item| {
                bound.push(item);
                let goes_on = with_stack(|| self.for_each_on_line(position, place, bound, visit));
                bound.pop();
                goes_on
            });
        }
        if line.guard.map(call).transpose()?.is_some_and(|guard| !guard.as_bool()) {
            return Ok(true);
        }
        let result = call(line.apply).and_then(|result| {
            let result = result.as_position().clone();
            if model.kind() == ModelKind::Impartial && !result.is_impartial() {
                return Err(not_impartial(&model.ty.name, &result.brief()).at(line.span));
            }
            Ok(result)
        });
        let result = result.map_err(|fault| match self.interpreter().move_name(position, line, bound) {
            Ok(name) if !fault.is_stop() => fault.note(format!("while making the move {name}")),
            _ => fault,
        })?;
        let origin = Origin::Declared { position: position.clone(), line: place, parameters: bound.clone() };
        visit(Step { origin, result })
    }

    pub fn all<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        mut visit: impl FnMut(T) -> Fallible<bool>,
    ) -> Fallible<bool> {
        for item in items {
            self.limits.check()?;
            if !visit(item)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// A position of a declared rule set as the interpreter wants it, with `side` to move.
pub fn rules_at(program: &Program, rules: &Arc<ModelType>, arguments: &[Value], side: Side) -> ModelValue {
    let model = program.model(rules.id);
    let state = model.state.iter().map(|_turn| player(side)).collect();
    ModelValue { ty: rules.clone(), arguments: Arguments::new(arguments.to_vec(), model.derived.len()), state }
}

/// The options of a number, of `up`, of an atom or of a `{L | R}` form.
pub fn written_options(kind: &PartKind, side: Side) -> Fallible<Box<dyn Iterator<Item = Position> + '_>> {
    let of_atom = |number: Exact, ups, nimber| {
        let option = move |(ups, nimber)| Position::atom(number.clone(), ups, nimber);
        Box::new(infinitesimal_options(ups, nimber, side).map(option))
    };
    Ok(match kind {
        PartKind::Number(number) => {
            let option = dyadic_options(&rational(number))[side as usize].take();
            Box::new(option.map(|option| Position::number(option.into())).transpose()?.into_iter())
        }
        PartKind::Up => of_atom(Exact::ZERO, 1, 0),
        PartKind::Atom(atom) => of_atom(atom.number.clone(), atom.ups, atom.nimber as u64),
        PartKind::Form(form) => Box::new(if side == Side::Left { &form.left } else { &form.right }.iter().cloned()),
        PartKind::Rules(..) | PartKind::Heap(..) | PartKind::Nimber(_) => unreachable!("{kind} has rules"),
    })
}

pub fn not_impartial(rules: &str, result: &str) -> Fault {
    Diagnostic::runtime(format!("a move of the impartial rule set `{rules}` gives {result}, which is not impartial"))
        .help("declare the rules `partizan`, or write a nimber such as `*2`")
}
