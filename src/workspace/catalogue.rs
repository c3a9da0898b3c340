//! Every command, search and result, gathered from the subjects' declarations.

use std::sync::LazyLock;

use crate::command::{Command, Documentation, files};
use crate::language::library::Catalogue;
use crate::subjects::{SHARED_COMMANDS, SUBJECTS};

/// In the order of [`CATALOGUE`]'s signatures, by whose places the checked program calls them.
pub static COMMANDS: LazyLock<Vec<&Command>> = LazyLock::new(|| {
    let tables = [SHARED_COMMANDS, files::COMMANDS].into_iter().chain(SUBJECTS.map(|subject| subject.commands));
    tables.flatten().collect()
});

pub static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| Catalogue {
    commands: COMMANDS.iter().map(|command| &command.signature).collect(),
    searches: SUBJECTS.iter().flat_map(|subject| (subject.searches)()).collect(),
});

#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the help and the reference read it"))]
pub static RESULTS: LazyLock<Vec<Documentation>> =
    LazyLock::new(|| SUBJECTS.iter().flat_map(|subject| subject.results).map(|document| document()).collect());
