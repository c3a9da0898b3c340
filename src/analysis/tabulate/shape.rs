//! A state as a row of leaves. The lists, tuples, maps and strings around them keep the lengths that they have at the
//! start, or there is no table. Only [`Piles`] may grow and shrink, and their leaves come last.

use super::evaluator::Evaluator;
use super::piles::Piles;
use super::symbol::{Form, Halt, Run, Symbol};
use crate::analysis::Symbolic;
use crate::language::ir::Model;
use crate::language::value::{Type, Value};

const MAX_LEAVES: usize = 256;
/// Strings that hold fewer characters in all are taken to be names, and not a board.
const MIN_BOARD_CHARACTERS: usize = 6;

pub struct Leaf {
    /// The leaves of a variable that differ only in their indices share a class.
    pub class: usize,
    pub ty: Type,
    /// How a program would name it, such as `tiles[1][2]`.
    pub source: String,
}

enum Node {
    Leaf(usize),
    /// By its place among the piles.
    Pile(usize),
    Parts(Form, Vec<Node>),
}

pub struct Shape {
    pub leaves: Vec<Leaf>,
    /// Each class's variable, and the items of tuples that lead to it.
    pub classes: Vec<Vec<usize>>,
    variables: Vec<Node>,
    piles: Option<Piles>,
    /// How many leaves are not those of piles.
    plain: usize,
}

impl Shape {
    /// If there are `piles`, every collection of their kind is one of them.
    pub(super) fn of(model: &Model, state: &[Value], piles: Option<Piles>) -> Option<Shape> {
        let mut shape = Shape { leaves: Vec::new(), classes: Vec::new(), variables: Vec::new(), piles, plain: 0 };
        for (place, (variable, value)) in model.state.iter().zip(state).enumerate() {
            let node = shape.add(value, &variable.ty, variable.name.clone(), &[place], is_board_of_text(value))?;
            shape.variables.push(node);
        }
        shape.plain = shape.leaves.len();
        if let Some(piles) = &mut shape.piles {
            let class = shape.classes.len();
            shape.leaves.extend(piles.lay_out(shape.plain)?.into_iter().map(|ty| Leaf {
                class,
                ty,
                source: String::new(),
            }));
            shape.classes.push(Vec::new());
        }
        (shape.leaves.len() <= MAX_LEAVES).then_some(shape)
    }

    fn add(&mut self, value: &Value, ty: &Type, source: String, class: &[usize], splits_text: bool) -> Option<Node> {
        let is_leaf = matches!(ty, Type::Bool | Type::Int | Type::Exact | Type::Enum(_) | Type::Set(_));
        if matches!(value, Value::Unit) || self.leaves.len() == MAX_LEAVES {
            return None;
        } else if let Some(piles) = &mut self.piles
            && let Some(token) = piles.token_type(ty)
        {
            return piles.add(value, token).map(Node::Pile);
        } else if is_leaf || (*ty == Type::String && !splits_text) {
            let number = self.classes.iter().position(|known| known == class).unwrap_or(self.classes.len());
            self.classes.extend((number == self.classes.len()).then(|| class.to_vec()));
            self.leaves.push(Leaf { class: number, ty: ty.clone(), source });
            return Some(Node::Leaf(self.leaves.len() - 1));
        }
        let (form, parts) = Form::split(value, MAX_LEAVES)?;
        let nodes = parts.iter().enumerate().map(|(place, part)| {
            let source = match &form {
                Form::Tuple(Some(names)) => format!("{source}.{}", names[place]),
                Form::Map(keys) => format!("{source}[{}]", keys[place].brief()),
                _ => format!("{source}[{place}]"),
            };
            match (ty, ty.tuple_items()) {
                (_, Some(types)) => self.add(part, &types[place], source, &[class, &[place]].concat(), splits_text),
                (Type::Map(_, item) | Type::List(item), _) => self.add(part, item, source, class, splits_text),
                _ => self.add(part, ty, source, class, false),
            }
        });
        let nodes = nodes.collect::<Option<_>>()?;
        Some(Node::Parts(form, nodes))
    }

    /// The leaves of a state, if it has this shape.
    pub fn leaves_of(&self, state: &[Value]) -> Option<Vec<Value>> {
        fn gather(node: &Node, value: &Value, found: &mut [Vec<Value>; 2]) -> Option<()> {
            let Node::Parts(form, nodes) = node else {
                found[usize::from(matches!(node, Node::Pile(_)))].push(value.clone());
                return Some(());
            };
            let (_, parts) = Form::split(value, MAX_LEAVES).filter(|it| it.0 == *form && it.1.len() == nodes.len())?;
            nodes.iter().zip(&parts).try_for_each(|(node, part)| gather(node, part, found))
        }
        let mut found = Default::default();
        self.variables.iter().zip(state).try_for_each(|(node, value)| gather(node, value, &mut found))?;
        let [mut leaves, lists] = found;
        if let Some(piles) = &self.piles {
            leaves.extend(piles.leaves_of(&lists)?);
        }
        Some(leaves)
    }

    pub(super) fn symbolic_state(&self, leaves: &[Symbol]) -> Vec<Symbol> {
        fn build(node: &Node, leaves: &[Symbol], lists: &[Symbol]) -> Symbol {
            match node {
                Node::Leaf(leaf) => leaves[*leaf].clone(),
                Node::Pile(pile) => lists[*pile].clone(),
                Node::Parts(form, nodes) => {
                    Symbol::whole(form.clone(), nodes.iter().map(|it| build(it, leaves, lists)).collect())
                }
            }
        }
        let lists = self.piles.as_ref().map_or_else(Vec::new, |piles| piles.lists(&leaves[self.plain..]));
        self.variables.iter().map(|node| build(node, leaves, &lists)).collect()
    }

    pub(super) fn state(&self, leaves: Vec<Value>) -> Vec<Value> {
        let leaves: Vec<Symbol> = leaves.into_iter().map(Symbol::Known).collect();
        self.symbolic_state(&leaves).iter().filter_map(|variable| variable.as_known().cloned()).collect()
    }

    /// The leaves of the evaluator's state, each known or a reading.
    pub(super) fn symbolic_leaves(&self, evaluator: &mut Evaluator) -> Run<Vec<Symbol>> {
        fn gather(node: &Node, symbol: &Symbol, evaluator: &mut Evaluator, met: &mut [Vec<Symbol>; 2]) -> Run<()> {
            let Node::Parts(form, nodes) = node else {
                match node {
                    Node::Pile(_) => met[1].push(symbol.clone()),
                    _ => met[0].push(evaluator.scalar(symbol)?),
                }
                return Ok(());
            };
            let (found, parts) = evaluator.parts(symbol)?;
            if found != *form || parts.len() != nodes.len() {
                return Err(Halt::Beyond.into());
            }
            nodes.iter().zip(parts.iter()).try_for_each(|(node, part)| gather(node, part, evaluator, met))
        }
        let mut met = Default::default();
        for (node, symbol) in self.variables.iter().zip(evaluator.state.clone()) {
            gather(node, &symbol, evaluator, &mut met)?;
        }
        let [mut leaves, lists] = met;
        if let Some(piles) = &self.piles {
            leaves.extend(piles.symbolic_leaves(evaluator, &lists, self.plain)?);
        }
        Ok(leaves)
    }
}

/// Whether it is one long string, or a few of one length. Either reading is right, but only one can give a table.
fn is_board_of_text(value: &Value) -> bool {
    let rows: Vec<Value> =
        if matches!(value, Value::List(_)) { value.items().take(MAX_LEAVES).collect() } else { vec![value.clone()] };
    let width = |row: &Value| if let Value::String(text) = row { text.character_count() } else { 0 };
    let first = rows.first().map_or(0, width);
    rows.iter().all(|row| width(row) == first) && rows.len() <= 2 * first && rows.len() * first >= MIN_BOARD_CHARACTERS
}
