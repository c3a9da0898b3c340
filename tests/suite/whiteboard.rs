//! The benchmark's board games in every spelling, on both back ends, at depths that the interpreter can afford.

use std::fs;
use std::path::Path;

use crate::support::Folder;

/// `expected` is what the game's program in `benches/specialists` prints for that depth: the value and the nodes.
fn agrees_with_its_specialist(game: &str, depth: u32, expected: &str) {
    let programs = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/programs/whiteboard")).unwrap();
    let mut spellings: Vec<_> = programs.map(|entry| entry.unwrap().path()).collect();
    spellings.retain(|path| path.file_name().unwrap().to_string_lossy().split(['_', '.']).next() == Some(game));
    assert!(!spellings.is_empty());
    for path in spellings {
        // The playouts reach the wins that the search is too shallow for.
        let source = format!(
            "{}\nlet r = solve({game}, minimax(depth: {depth}))\nprint(r.value, r.nodes)\nr\nsolve({game}, mcts(playouts: 2))",
            fs::read_to_string(&path).unwrap()
        );
        let plain = Folder::new().run(&source, &["--backend", "interpreter", "--without", "all"]).succeeds();
        assert_eq!(plain.lines().next(), Some(expected), "{path:?}");
        assert_eq!(Folder::new().run(&source, &["--without", "small-searches"]).succeeds(), plain, "{path:?}");
    }
}

#[test]
fn connect4() {
    agrees_with_its_specialist("connect4", 3, "0 400");
}

#[test]
fn gomoku() {
    agrees_with_its_specialist("gomoku", 1, "20 226");
}

#[test]
fn breakthrough() {
    agrees_with_its_specialist("breakthrough", 2, "0 507");
}

#[test]
fn othello() {
    agrees_with_its_specialist("othello", 4, "-2 317");
}

#[test]
fn amazons() {
    agrees_with_its_specialist("amazons", 1, "31 2177");
}

#[test]
fn ataxx() {
    agrees_with_its_specialist("ataxx", 2, "0 211");
}

#[test]
fn clobber() {
    agrees_with_its_specialist("clobber", 2, "0 2166");
}

#[test]
fn domineering() {
    agrees_with_its_specialist("domineering", 2, "-1 2233");
}

#[test]
fn hex() {
    agrees_with_its_specialist("hex", 1, "5 62");
}

#[test]
fn konane() {
    agrees_with_its_specialist("konane", 3, "-2 142");
}

#[test]
fn isolation() {
    agrees_with_its_specialist("isolation", 1, "4 236");
}

#[test]
fn knightthrough() {
    agrees_with_its_specialist("knightthrough", 2, "0 1641");
}

#[test]
fn pente() {
    agrees_with_its_specialist("pente", 1, "1 70");
}

#[test]
fn y() {
    agrees_with_its_specialist("y", 2, "0 677");
}
