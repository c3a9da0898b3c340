//! Gambit's `.efg` files, the usual format for exchanging game trees.
//!
//! A file lists its nodes in preorder. Gambit names the *actions* that lead to nodes, and a tree here names a move by
//! the node that it leads to, so a node's label is its action's name, or else its own. Two players whose payoffs always
//! sum to 0 are read as MAX and MIN.

mod read;
mod tokens;
mod write;

pub use read::read;
pub use write::write;

#[cfg(test)]
mod tests;
