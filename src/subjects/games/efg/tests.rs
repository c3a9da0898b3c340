use super::{read, write};
use crate::base::Limits;

const PROLOGUE: &str = "EFG 2 R \"title\" { \"Ann\" \"Bob\" }\n";

fn tree(nodes: &str) -> String {
    let tree = read("t.efg", &format!("{PROLOGUE}{nodes}"), &Limits::default()).unwrap();
    let again = read("t.efg", &write(&tree, "again").unwrap(), &Limits::default()).unwrap();
    assert_eq!(again.to_string(), tree.to_string());
    tree.to_string()
}

fn error(nodes: &str) -> String {
    read("t.efg", &format!("{PROLOGUE}{nodes}"), &Limits::default()).unwrap_err().message
}

#[test]
fn a_zero_sum_file_has_max_and_min() {
    let nodes = r#""a comment" p "top" 2 1 "" { "l" "r \"x\"" } 0 t "" 1 "win" { 1, -1 } t "" 2 "" { -.5 1/2 }"#;
    assert_eq!(tree(nodes), "top: MIN [l: 1, r \"x\": -1/2]");
}

#[test]
fn outcomes_add_up_along_the_way_and_may_be_shared() {
    let nodes = r#"p "" 1 1 "" { "a" "b" "a" } 1 "fee" { 10 0 } t "" 2 "" { 1 2.5 } t "" 2 t "" 0"#;
    assert_eq!(tree(nodes), "[a: (11, 5/2), b: (11, 5/2), (10, 0)]");
}

#[test]
fn nature_may_reuse_an_information_set() {
    let nodes = r#"c "" 1 "" { "h" 0.333333 "t" 0.666666 } 0 t "" 0 c "" 1 0 t "" 1 "" { 3 -3 } t "" 0"#;
    assert_eq!(tree(nodes), "chance [1/3 => h: 0, 2/3 => t: chance [1/3 => h: 3, 2/3 => t: 0]]");
}

#[test]
fn information_sets_are_kept() {
    let nodes = "p \"\" 1 1 \"\" { \"a\" \"b\" } 0\np \"\" 2 1 \"\" { \"x\" } 0\nt \"\" 0\np \"\" 2 1 0\nt \"\" 0";
    assert_eq!(tree(nodes), "⟨1⟩ MAX [a: ⟨2⟩ MIN [x: 0], b: ⟨2⟩ MIN [x: 0]]");
    assert!(
        error(&nodes.replace("p \"\" 2 1 0", "p \"\" 2 1 { \"x\" \"y\" } 0"))
            .contains("has 1 action at its first node")
    );
}

#[test]
fn a_player_may_forget_neither_a_move_nor_a_sight() {
    let forgets_move = r#"p "" 1 1 { "a" "b" } 0 p "" 1 2 "lost" { "x" } 0 t "" 0 p "" 1 2 0 t "" 0"#;
    assert!(error(forgets_move).ends_with(r#"perfect recall, in information set 2 ("lost") of the player "Ann""#));
    let forgets_sight = r#"c "" 1 { "h" 1/2 "t" 1/2 } 0 p "" 2 1 { "x" } 0 p "" 2 3 { "x" } 0 t "" 0
        p "" 2 2 { "x" } 0 p "" 2 3 0 t "" 0"#;
    assert!(error(forgets_sight).ends_with(r#"perfect recall, in information set 3 of the player "Bob""#));
    let comes_again = r#"p "" 1 1 { "on" "off" } 0 p "" 1 1 0 t "" 0 t "" 0 t "" 0"#;
    assert!(error(comes_again).contains("perfect recall, in information set 1 "));
}

#[test]
fn a_damaged_file_is_an_error_with_its_line() {
    assert!(error("p \"\" 3 1").ends_with("line 2: there is no player 3"));
    assert!(error("t \"\" 1 \"\" { 1 }").contains("each of 2 players"));
    assert!(error("t \"\" 4").contains("outcome 4 is used before"));
    assert!(error("c \"\" 1 \"\" { \"h\" 1/2 } 0").contains("sum to 1/2"));
    assert!(error("t \"\" 0 t \"\" 0").contains("the tree is complete"));
    let whole = r#"p "é" 1 1 "" { "a" "b" } 0 t "" 1 "" { 1 2 } c "" 1 "" { "h" 1 } 0 t "" 2 "" { 1e2 2/3 }"#;
    for (end, _) in whole.char_indices() {
        assert!(error(&whole[..end]).starts_with("`t.efg`, line 2"), "{end}");
    }
}
