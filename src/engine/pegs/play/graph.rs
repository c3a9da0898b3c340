//! The cells and placements near the goal, numbered as a search meets them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::engine::pegs::{Board, Cell, Obstacle, Placement};

/// What a placement does to a cell.
#[derive(Clone, Copy)]
pub enum Role {
    Gives,
    Takes,
    Touches,
}

pub struct CellNode {
    pub cell: Cell,
    pub starts: bool,
    /// The fewest and the most pegs that the goal allows here.
    pub allowed: (i32, i32),
    /// The placements that have each [`Role`] here, once they have been asked for.
    placements: [Option<Rc<[usize]>>; 3],
}

pub struct MoveEdge {
    pub placement: Placement,
    /// Its rewrite's changes, by node.
    pub changes: Rc<[(usize, i32)]>,
}

pub struct Graph<'a> {
    pub board: &'a Board,
    pub nodes: Vec<CellNode>,
    pub edges: Vec<MoveEdge>,
    node_numbers: FxHashMap<Cell, usize>,
    edge_numbers: FxHashMap<Placement, usize>,
}

impl<'a> Graph<'a> {
    pub fn new(board: &'a Board) -> Graph<'a> {
        let (node_numbers, edge_numbers) = Default::default();
        Graph { board, nodes: Vec::new(), edges: Vec::new(), node_numbers, edge_numbers }
    }

    pub fn node(&mut self, cell: &Cell) -> Result<usize, Obstacle> {
        if let Some(&known) = self.node_numbers.get(cell) {
            return Ok(known);
        }
        let Board { start, fill, clear, .. } = self.board;
        let allowed = (fill.holds_at(cell)?.into(), (!clear.holds_at(cell)?).into());
        let starts = start.holds_at(cell)?;
        self.nodes.push(CellNode { cell: cell.clone(), starts, allowed, placements: Default::default() });
        self.node_numbers.insert(cell.clone(), self.nodes.len() - 1);
        Ok(self.nodes.len() - 1)
    }

    /// The nodes met so far that the goal fills.
    pub fn filled(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&node| self.nodes[node].allowed.0 == 1)
    }

    /// The placements that have this role at a node.
    pub fn edges_at(&mut self, node: usize, role: Role) -> Result<Rc<[usize]>, Obstacle> {
        if let Some(known) = &self.nodes[node].placements[role as usize] {
            return Ok(known.clone());
        }
        let cell = &self.nodes[node].cell;
        let placements = match role {
            Role::Gives => self.board.placements_through(cell, |rewrite| &rewrite.given),
            Role::Takes => self.board.placements_through(cell, |rewrite| &rewrite.taken),
            Role::Touches => self.board.placements_through(cell, |rewrite| rewrite.cells()),
        };
        let edges: Rc<[usize]> = placements?.into_iter().map(|it| self.edge(it)).collect::<Result<_, _>>()?;
        self.nodes[node].placements[role as usize] = Some(edges.clone());
        Ok(edges)
    }

    fn edge(&mut self, placement: Placement) -> Result<usize, Obstacle> {
        if let Some(&known) = self.edge_numbers.get(&placement) {
            return Ok(known);
        }
        let placed = self.board.placed(&placement)?;
        let changes = placed.changes().map(|(cell, change)| Ok((self.node(cell)?, change.into())));
        let changes = changes.collect::<Result<_, Obstacle>>()?;
        self.edge_numbers.insert(placement.clone(), self.edges.len());
        self.edges.push(MoveEdge { placement, changes });
        Ok(self.edges.len() - 1)
    }
}
