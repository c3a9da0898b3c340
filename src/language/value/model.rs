//! A model as a value: which rules, with which parameters, in which state.

use std::sync::{Arc, OnceLock};

use super::Value;

/// One declaration checked for one list of parameter types. It indexes `Program::models`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModelId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ModelKind {
    Game,
    Impartial,
    Partizan,
    Problem,
    Puzzle,
    Pegs,
    PegPotential,
    PuzzlePotential,
}

impl ModelKind {
    pub fn noun(self) -> &'static str {
        match self {
            ModelKind::Game => "game",
            ModelKind::Impartial => "impartial rule set",
            ModelKind::Partizan => "partizan rule set",
            ModelKind::Problem => "problem",
            ModelKind::Puzzle => "puzzle",
            ModelKind::Pegs => "peg board",
            ModelKind::PegPotential | ModelKind::PuzzlePotential => "potential",
        }
    }

    /// A rule set's parameters are the position, so calling it gives a Position and not a model.
    pub fn is_rule_set(self) -> bool {
        matches!(self, ModelKind::Impartial | ModelKind::Partizan)
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ModelType {
    pub id: ModelId,
    pub kind: ModelKind,
    pub name: String,
    /// The names of the declared state variables.
    pub state_names: Vec<String>,
    /// How many leading arguments belong to the model that a potential is on.
    pub inherited_parameters: usize,
}

/// A model's parameter values, which all its states share.
#[derive(Debug)]
pub struct Arguments {
    pub values: Vec<Value>,
    /// One cell for each of the model's `let`s; those that read no state are filled on first use.
    pub constants: Vec<OnceLock<Value>>,
}

impl Arguments {
    pub fn new(values: Vec<Value>, lets: usize) -> Arc<Arguments> {
        Arc::new(Arguments { values, constants: vec![OnceLock::new(); lets] })
    }
}

#[derive(Clone, Debug)]
pub struct ModelValue {
    pub ty: Arc<ModelType>,
    pub arguments: Arc<Arguments>,
    /// In the order of `Model::state`. A problem's variable that was given no start is [`Value::Unit`].
    pub state: Vec<Value>,
}

impl ModelValue {
    /// The same model in another state.
    pub fn with_state(&self, state: Vec<Value>) -> ModelValue {
        ModelValue { ty: self.ty.clone(), arguments: self.arguments.clone(), state }
    }
}

impl From<ModelValue> for Value {
    fn from(model: ModelValue) -> Value {
        Value::Model(Arc::new(model))
    }
}
