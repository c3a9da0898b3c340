//! The `nimply` command.

fn main() {}
