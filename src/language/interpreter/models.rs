//! Models as values: making one, reading its variables, and listing, naming and making its moves.

use super::Interpreter;
use super::failure::describe_failure;
use crate::base::{Diagnostic, Fallible, Fault};
use crate::language::ir::{BinaryOp, Failure, Model, MoveLine, RuleName};
use crate::language::library;
use crate::language::value::{Arguments, ModelId, ModelValue, Value};

/// How many legal moves an error lists.
const LISTED_MOVES: usize = 12;

#[derive(Clone, Debug)]
pub struct LegalMove {
    pub name: String,
    /// Its line's place in `Model::moves`.
    pub line: usize,
    pub parameters: Vec<Value>,
    /// The model after it; in a rule set the next Position, and on a peg board the two lists of `rewrite`.
    pub result: Value,
}

impl Interpreter<'_> {
    pub(super) fn read_state(&mut self, place: usize) -> Fallible<Value> {
        let model = self.current_model();
        match &model.state[place] {
            Value::Unit => Err(unset(model, place)),
            value => Ok(value.clone()),
        }
    }

    pub(super) fn read_derived(&mut self, place: usize) -> Fallible<Value> {
        if let Some(Some(known)) = self.derived.get(place) {
            return Ok(known.clone());
        }
        let program = self.program;
        let model = self.current_model();
        if let Some(known) = model.arguments.constants.get(place).and_then(|cell| cell.get()) {
            return Ok(known.clone());
        }
        let derived = &program.model(model.ty.id).derived[place];
        let value = self.run(program.function(derived.function), Vec::new())?;
        match self.current_model().arguments.constants.get(place) {
            Some(cell) if !derived.reads_state => drop(cell.set(value.clone())),
            _ => {
                self.derived.resize(self.derived.len().max(place + 1), None);
                self.derived[place] = Some(value.clone());
            }
        }
        Ok(value)
    }

    /// A model in its starting state. A potential's first argument is the model that it is on.
    pub(super) fn new_model(&mut self, id: ModelId, mut arguments: Vec<Value>) -> Fallible<ModelValue> {
        let rules = self.program.model(id);
        if rules.base.is_some() {
            let base = arguments.remove(0);
            let values = base.as_model().arguments.values.iter().cloned().chain(arguments).collect();
            let arguments = Arguments::new(values, rules.derived.len());
            return Ok(ModelValue { ty: rules.ty.clone(), arguments, state: base.as_model().state.clone() });
        }
        let arguments = Arguments::new(arguments, rules.derived.len());
        let mut model = ModelValue { ty: rules.ty.clone(), arguments, state: vec![Value::Unit; rules.state.len()] };
        // One start may read another, in any order. Rules are pure, so one that fails is simply tried again later.
        let mut waiting: Vec<_> =
            rules.state.iter().enumerate().filter_map(|(place, variable)| Some((place, variable.start?))).collect();
        while !waiting.is_empty() {
            let mut failed = Vec::new();
            for &(place, start) in &waiting {
                match self.call(start, Vec::new(), Some(&model)) {
                    Ok(value) => model.state[place] = value,
                    Err(fault) if fault.is_stop() => return Err(fault),
                    Err(fault) => {
                        failed.push(((place, start), fault));
                        continue;
                    }
                }
                self.check_domain(&model, place).map_err(|error| error.at(rules.state[place].span))?;
            }
            if failed.len() == waiting.len() {
                return Err(failed.swap_remove(0).1);
            }
            waiting = failed.into_iter().map(|(variable, _)| variable).collect();
        }
        Ok(model)
    }

    pub(super) fn check_domain(&mut self, model: &ModelValue, place: usize) -> Fallible<()> {
        let variable = &self.program.model(model.ty.id).state[place];
        let Some(domain) = variable.domain else { return Ok(()) };
        let (value, domain) = (model.state[place].clone(), self.call(domain, Vec::new(), Some(model))?);
        if library::binary(BinaryOp::In, value.clone(), &domain, self.limits)?.as_bool() {
            return Ok(());
        }
        let mut error = describe_failure(&Failure::OutsideDomain(variable.name.clone()), &[value, domain]);
        error.help = None;
        Err(error)
    }

    /// A state's text: what `show:` gives, or else its variables.
    pub fn display(&mut self, model: &ModelValue) -> Fallible<String> {
        let is_set = model.state.iter().all(|value| !matches!(value, Value::Unit));
        match self.program.model(model.ty.id).clause(RuleName::Show) {
            Some(show) if is_set => Ok(self.call(show.function, Vec::new(), Some(model))?.text()),
            _ => Ok(model.to_string()),
        }
    }

    /// The moves of a state, in written order: none if a game is over, and only nature's if any of those is enabled.
    pub fn legal_moves(&mut self, model: &ModelValue) -> Fallible<Vec<LegalMove>> {
        let rules: &Model = self.program.model(model.ty.id);
        if let Some(terminal) = rules.clause(RuleName::Terminal)
            && self.call(terminal.function, Vec::new(), Some(model))?.as_bool()
        {
            return Ok(Vec::new());
        }
        let mut found = Vec::new();
        for is_chance in [true, false] {
            for line in (0..rules.moves.len()).filter(|&line| rules.moves[line].is_chance == is_chance) {
                self.collect_moves(model, line, &mut Vec::new(), &mut found)?;
            }
            if !found.is_empty() {
                break;
            }
        }
        Ok(found)
    }

    /// Adds the legal moves of one line whose first parameters are `bound`.
    fn collect_moves(
        &mut self,
        model: &ModelValue,
        place: usize,
        bound: &mut Vec<Value>,
        found: &mut Vec<LegalMove>,
    ) -> Fallible<()> {
        let rules = self.program.model(model.ty.id);
        let line = &rules.moves[place];
        self.limits.check()?;
        if let Some(&range) = line.ranges.get(bound.len()) {
            let range = self.call(range, bound.clone(), Some(model))?;
            range.check_listable().map_err(|error| error.at(line.span))?;
            return range.items().try_for_each(|item| {
                bound.push(item);
                let collected = self.collect_moves(model, place, bound, found);
                bound.pop();
                collected
            });
        }
        if let Some(guard) = line.guard
            && !self.call(guard, bound.clone(), Some(model))?.as_bool()
        {
            return Ok(());
        }
        let name = self.move_name(model, line, bound)?;
        let apply = self.program.function(line.apply);
        let (result, after) = self.within(model.clone(), |this| this.run(apply, bound.clone()));
        let result = match result.map_err(|error| noted(error, || format!("while making the move {name}")))? {
            Value::Bool(false) => return Ok(()),
            Value::Bool(true) => after.into(),
            other => other,
        };
        found.push(LegalMove { name, line: place, parameters: bound.clone(), result });
        Ok(())
    }

    /// The name of the move with these parameters, in the state before it.
    pub fn move_name(&mut self, model: &ModelValue, line: &MoveLine, parameters: &[Value]) -> Fallible<String> {
        if let Some(name) = line.attribute(RuleName::Name) {
            return Ok(self.call(name.function, parameters.to_vec(), Some(model))?.text());
        }
        let texts = parameters.iter().map(|value| library::text(value, self.limits)).collect::<Fallible<Vec<_>>>()?;
        Ok(if texts.is_empty() { line.name.clone() } else { format!("{}({})", line.name, texts.join(", ")) })
    }

    /// The model after the moves that `names` lists. Spaces in a name do not matter unless they tell two moves apart.
    pub(super) fn after(&mut self, start: &ModelValue, names: &Value) -> Fallible<ModelValue> {
        let unspaced = |name: &str| name.replace(' ', "");
        let mut model = start.clone();
        for (played, name) in names.items().enumerate() {
            let in_state = |error| noted(error, || format!("in the state {model}"));
            let legal = self.legal_moves(&model).map_err(in_state)?;
            let name = name.as_str();
            let exact = legal.iter().find(|candidate| candidate.name == name);
            let Some(chosen) =
                exact.or_else(|| legal.iter().find(|candidate| unspaced(&candidate.name) == unspaced(name)))
            else {
                return Err(in_state(illegal_move(name, played, &legal)));
            };
            if legal.iter().any(|other| other.name == chosen.name && other.result != chosen.result) {
                let error = format!("`{name}` is the name of several moves here, which lead to different states");
                return Err(in_state(Diagnostic::runtime(error).help("tell them apart with the attribute `name`")));
            }
            model = (**chosen.result.as_model()).clone();
        }
        Ok(model)
    }
}

/// A stop says nothing about the model, so it gets no note.
fn noted(error: Fault, note: impl FnOnce() -> String) -> Fault {
    if error.is_stop() { error } else { error.note(note()) }
}

#[cold]
fn unset(model: &ModelValue, place: usize) -> Fault {
    let (title, name) = (model.title(), model.ty.state_names.get(place).map_or("turn", String::as_str));
    Diagnostic::runtime(format!("the state variable `{name}` of `{title}` has no value yet")).help(format!(
        "give it one with `at({title}, {name}: ...)`, or read it from a result, as in `solve(...).state.{name}`"
    ))
}

fn illegal_move(name: &str, played: usize, legal: &[LegalMove]) -> Fault {
    let when = match played {
        0 => "at the start".to_owned(),
        1 => "after the first move".to_owned(),
        _ => format!("after the first {played} moves"),
    };
    let error = Diagnostic::runtime(format!("`{name}` is not a legal move {when}"));
    if legal.is_empty() {
        return error.help("there are no moves left there");
    }
    let mut listed: Vec<&str> = legal.iter().take(LISTED_MOVES).map(|candidate| candidate.name.as_str()).collect();
    if legal.len() > LISTED_MOVES {
        listed.push("…");
    }
    let error = error.note(format!("the legal moves there are {}", listed.join(", ")));
    // A legal move with other numbers is no better a guess than the rest; a near miss in the word is.
    let word = |name: &'_ str| name.split('(').next().unwrap_or_default().to_owned();
    if legal.iter().any(|candidate| word(&candidate.name) == word(name)) {
        return error;
    }
    error.suggest(name, legal.iter().map(|candidate| candidate.name.as_str()))
}
