//! `import`, `lines` and `table`.

use crate::support::Folder;

#[test]
fn an_import_gives_its_declarations_and_prints_nothing() {
    let folder = Folder::new();
    folder.write("lib/rules.game", "import \"size.game\"\nfn loud(x) { print(x); x }\nlet AREA = loud(SIZE * SIZE)\nAREA\nassert false\nfor i in 1..3 { print(1 // 0) }");
    folder.write("lib/size.game", "enum Mark { X, O }\nvar n = 0\nfor i in 1..2 { n += i }\nlet SIZE = n");
    assert_eq!(folder.run("import \"lib/rules.game\"\nprint(AREA, SIZE, O)", &[]).succeeds(), "9 3 O\n");
}

#[test]
fn a_file_that_is_imported_twice_is_loaded_once() {
    let folder = Folder::new();
    folder.write("base.game", "puzzle walk { state x = 0 }");
    folder
        .write("a.game", "import \"base.game\"\nlet A = walk")
        .write("b.game", "import \"./base.game\"\nlet B = walk");
    assert_eq!(folder.run("import \"a.game\"\nimport \"b.game\"\nimport \"a.game\"\nA == B", &[]).succeeds(), "true\n");
}

#[test]
fn a_file_keeps_its_own_meaning_of_a_name() {
    let folder = Folder::new();
    folder.write("a.game", "let SIZE = 1\nfn size() = SIZE").write("b.game", "let SIZE = 2");
    assert_eq!(folder.run("import \"a.game\"\nlet SIZE = 5\nprint(SIZE, size())", &[]).succeeds(), "5 1\n");
    folder.run("import \"a.game\"\nimport \"b.game\"\nSIZE", &[]).fails(2, "two imported files declare `SIZE`");
}

#[test]
fn a_cycle_is_shown() {
    let folder = Folder::new();
    folder.write("a.game", "import \"main.game\"");
    folder.run("import \"a.game\"", &[]).fails(2, "main.game imports a.game imports main.game");
    folder.run("import \"main.game\"", &[]).fails(2, "main.game imports main.game");
}

#[test]
fn an_error_in_an_import_points_into_it_and_a_missing_one_causes_no_others() {
    let folder = Folder::new();
    folder.write("lib/a.game", "\nlet A = 1 + true");
    folder.run("import \"lib/a.game\"", &[]).fails(2, "lib/a.game:2:9");
    assert!(!folder.run("import \"none.game\"\nfrom_there(1)", &[]).fails(2, "none.game").contains("unknown name"));
}

#[test]
fn set_reaches_an_imported_let() {
    let folder = Folder::new();
    folder.write("a.game", "let (SIZE, NAME) = (1, \"a\")");
    assert_eq!(folder.run("import \"a.game\"\nprint(SIZE, NAME)", &["--set", "SIZE=1/2"]).succeeds(), "1/2 a\n");
    folder.run("import \"a.game\"", &["--set", "SIEZ=2"]).fails(2, "did you mean `SIZE`?");
}

#[test]
fn data_is_read_from_beside_the_file_that_names_it() {
    let folder = Folder::new();
    folder.write("lib/words.txt", "\u{feff}one\r\n\r\ntwo\r\n").write("lib/points.csv", "x;y\r\n1,5;2\r\n");
    folder.write("lib/a.game", "let DATA = (lines(\"words.txt\"), table(\"points.csv\"))");
    assert_eq!(folder.run("import \"lib/a.game\"\nDATA", &[]).succeeds(), "([\"one\", \"\", \"two\"], [[1.5, 2.0]])\n");
    folder.run("table(\"lib/words.txt\")", &[]).fails(1, "cannot read `lib/words.txt`: on line 3");
}

#[test]
fn only_a_game_file_is_imported() {
    let folder = Folder::new();
    let refusal = folder.run("import \"notes.txt\"", &[]).fails(2, "only `.game` files");
    assert_eq!(folder.write("notes.txt", "private words").run("import \"notes.txt\"", &[]).stderr, refusal);
    folder.run("import \"rules\"", &[]).fails(2, "import \"rules.game\"");
}

#[test]
fn a_gambit_file_is_decoded_like_any_other() {
    let folder = Folder::new();
    let text = "EFG 2 R \"\" { \"A\" \"B\" }\r\np \"\" 1 1 \"\" { \"é\" } 0\r\nt \"\" 1 \"\" { 1 -1 }\r\n";
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    folder.write("wide.efg", wide(&format!("\u{feff}{text}"))).write("unmarked.csv", wide("1,2\n"));
    for reader in ["lines", "table", "read_efg"] {
        folder.run(&format!("{reader}(\"unmarked.csv\")"), &[]).fails(1, "with the encoding UTF-8");
    }
    assert_eq!(folder.run("print(solve(read_efg(\"wide.efg\")).best)", &[]).succeeds(), "é\n");
    folder.write("latin.efg", text.chars().map(|character| character as u8).collect::<Vec<u8>>());
    folder.run("read_efg(\"latin.efg\")", &[]).fails(1, "line 2 is not UTF-8");
}
