use proptest::prelude::*;

use super::read;
use crate::base::Limits;

const INF: f64 = f64::INFINITY;

fn rows(text: &str) -> Result<Vec<Vec<f64>>, String> {
    read(text, &Limits::default()).map_err(|error| error.message)
}

#[track_caller]
fn all_give<const WIDTH: usize>(expected: &[[f64; WIDTH]], texts: &[&str]) {
    let expected: Vec<Vec<f64>> = expected.iter().map(|row| row.to_vec()).collect();
    let wrong: Vec<_> =
        texts.iter().map(|text| (text, rows(text))).filter(|(_, got)| *got != Ok(expected.clone())).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[track_caller]
fn all_say(expected: &str, texts: &[&str]) {
    let says = |got: &Result<_, String>| got.as_ref().is_err_and(|message| message.contains(expected));
    let wrong: Vec<_> = texts.iter().map(|text| (text, rows(text))).filter(|(_, got)| !says(got)).collect();
    assert!(wrong.is_empty(), "expected {expected:?}: {wrong:?}");
}

#[test]
fn every_way_of_saving_gives_the_same_rows() {
    all_give(
        &[[1.5, -2.0], [1000.0, 0.25]],
        &[
            "1.5,-2\n1000,0.25",
            "x,y\n1.5, -2\n\n1000, 0.25\n,\n",
            "Survey of 2024\n\nx;y;\n1,5;−2;\n1.000;0,25;\n;;",
            "\"x\",\"y\"\n\"1,5\",\"-2\"\n\"1000\",\"0,25\"",
            "x\ty\n1.5\t-2\n\"1,000\"\t.25",
            "# two points\n  x     y\n  1.5  -2\n  1e3   0.25",
            "1,5 -2\n1000 0,25",
            "Table 1\nx y\n１.５ -2\n1000 0.25",
            "1.5 \t -2\n1000 \t\t 0.25",
            "sep=;\n1,5;-2\n1\u{a0}000;\u{200e}0,25",
            "1,5;-2\n1 000;,25",
            "1.5, \"-2\"\n \"1,000\", 0.25",
            "\"1.5\" \"-2\"\n\"1,000\" 0.25",
            "1.5\u{a0}-2\n1\u{a0}000 0.25",
        ],
    );
}

#[test]
fn titles_headers_and_comments_are_skipped() {
    for above in [
        "Points",
        "2024 survey results",
        "Points,",
        "\"Points\"\n\"\"\n\"x\",\"y\"\n\"\",\"\"",
        "Survey, spring\nx,y",
        "Year,2024\nx,y",
        "2024-01-31\n\nx,y",
        "Survey, spring; all towns, \"big\" or not\nx,y",
        ",y",
        "x,y\n(m),(1/s)",
        "x,y\nkm,km",
        "x,y\nm2,%",
        "Berlin, Germany\nx,y",
        "Berlin, Germany\nx,error",
        "Distances, in km, by road\n",
        "1st,2nd",
        "Run 1,Run 2",
        "x,y\n--------",
        "\"x\n(m)\",\"items\n# sold\"",
        "# a,\"b\n  # indented\n#1,2\n#####\n#DATA\n#X,Y\n#TODO: check\n## 1,2\n###\n#,x\n#,",
    ] {
        all_give(&[[1.5, 2.0], [3.0, 4.0]], &[&format!("{above}\n1.5,2\n#END\n# 9,9\n3,4\nEOF\n\n")]);
    }
    for above in ["Distances between the towns", "x (m) y (m)", "x,y", "my own small set\n", "n = 2", "size: 2\nDATA"] {
        all_give(&[[1.5, 2.0], [3.0, 4.0]], &[&format!("{above}\n1.5 2\n3 4")]);
    }
    for above in
        ["Knapsack Instance\nweight value", "Item weight  Item value", "Road Distance Matrix", "Oslo, Rome, Bern\n"]
    {
        all_give(&[[1.0, 2.0], [3.0, 4.0]], &[&format!("{above}\n1 2\n3 4")]);
    }
    all_give(
        &[[0.0, 1.0, 2.0]],
        &["Distance Matrix\n0 1 2", "Distances, in km\n\n0,1,2", "Roads; km\n\n0;1;2", "a  b c\n0 1 2"],
    );
    all_give(&[[1.5, 200.7]], &["weight value\n1,5 200,7"]);
    let tsplib =
        "NAME : a2\nCOMMENT : 2-city problem (A/B)\nDIMENSION : 2\nNODE_COORD_SECTION\n  1 288 149\n  2 288 129\nEOF";
    all_give(&[[1.0, 288.0, 149.0], [2.0, 288.0, 129.0]], &[tsplib]);
}

#[test]
fn one_column_and_no_rows() {
    all_give(
        &[[3.0], [4.5]],
        &[
            "weight\n3\n4.5",
            "body weight\n3\n4.5",
            "weight\n3\n4,5",
            "\"Sales\n2020\"\n3\n4.5",
            "w,\n3,\n4.5,",
            "#DATA\n3\n#Error bars\n4.5\n#END",
            "#######\n# title\n#######\n3\n4.5",
            "Parcels\n\nweight\n3\n4.5",
            "Parcels sent\nweight\n3\n4.5",
            "Knapsack\nweight\n3\n4.5",
            "error\n3\n4.5",
            "Price (EUR, net)\n3\n4.5",
            "Title\n\"Sales\n2020\"\n3\n4.5",
            "\"2020\nSales\"\n3\n4.5",
            "n = 2\n3\n4.5",
            "\"3\"\n\"4,5\"",
        ],
    );
    all_give(
        &[[1.0, 500.0], [2.0, 250.0]],
        &[
            "1,500\n2,250",
            "1 500\n2 250",
            "x,y\n1,500\n2,250",
            "x y\n1 500\n2 250",
            "x, y\n1,500\n2,250",
            "id  weight\n1 500\n2 250",
            "net weight,unit price\n1,500\n2,250",
        ],
    );
    all_give::<0>(&[], &["\n\n", "# nothing\n", "EOF"]);
}

#[test]
fn infinity_is_a_number_however_it_is_spelt() {
    all_give(&[[INF, -INF], [1.0, INF]], &["Inf,-Inf\n1,+INF", "Infinity -Infinity\n1 inf", "∞;−∞\n1;∞"]);
    all_say("too large for a Float", &["1e999\n2", "x,y\n1,2\n-1e999,3", "1;2\n3;1,5e400"]);
}

#[test]
fn a_line_that_could_be_a_row_is_never_skipped() {
    for first in [
        "-,-,5",
        "-,-,-",
        "?,?,?",
        "x,x,x",
        "X,-,x",
        "closed,closed,closed",
        "x,,x",
        ",,5",
        "a,b,5",
        "NA,n.a.,null",
        "$1,$2,$3",
        "1 kg,2 kg,3 kg",
        "1,2,x",
        "5%,6%",
        "n/a,,",
        "#NV,1,2",
        "#WERT!,a,b",
        "#¡VALOR!,1,2",
        "#####,1,2",
        "###,1,2",
        "##,1,2",
        "#,1,2",
        "###,###,###",
        "#Num!,1,2",
        "#Fehler,1,2",
    ] {
        all_say("line 1,", &[&format!("{first}\n1,2,3\n4,5,6")]);
        all_say("line 2,", &[&format!("a,b,c\n{first}\n1,2,3"), &format!("1,2,3\n{first}\n4,5,6")]);
    }
    for first in [
        "$1.50",
        "R$ 5",
        "EUR 1.50",
        "1.50 €",
        "(3)",
        "<5",
        "5 (a rough guess)",
        "about 1",
        "-",
        "NaN",
        "#NV",
        "Err:502",
        "\"\"",
        "1/2",
    ] {
        all_say("line 1,", &[&format!("{first}\n2\n3")]);
        all_say("line 2,", &[&format!("price\n{first}\n2\n3"), &format!("1\n{first}")]);
    }
    all_say(
        "line 1,",
        &[
            "1,2,x\na,b,c\n1,2,3",
            "x,5\nmore\n1,2",
            "\"Title\n1,2\n3,4",
            "\"Title\n1\n2\n\"\n3",
            "1 2 see the note below\n3 4",
        ],
    );
    all_say("line 2,", &["x;y\nfehlt;fehlt\n1;2", "name;seats\nTable, window;4\n=1+1;3"]);
    all_say("line 3,", &["1,2\n3,4\nTotal,6", "1,2\n3,4\nEOF\n5,6", "x;y\n1;2\n#NV;4\n5;6", "1 2\n3 4\n#N/A #N/A"]);
}

#[test]
fn words_and_hashes_in_the_place_of_a_row_are_not_skipped() {
    all_say("line 1,", &["depot: 1 2\n3 4", "the main depot = 1 2\n3 4", "#####,#####\n1,2"]);
    all_say(
        "line 2,",
        &[
            "1,2\n#####,#####\n3,4",
            "1 2\n##### #####",
            "1\n#####\n2",
            "1\n#####",
            "1,2\n#Error,#Error\n3,4",
            "1\n#Name?",
            "x y\nERR ERR\n1 2",
            "x,y\nno data,\n1,2",
            "x,y\nno data\nno data\n1,2",
            "price\nfree\n3",
            "Price in EUR\nfree\n3",
            "x y\nno data\n1 2",
            "x,y\nERR,n/a\n1,2",
            "x,y\nabout 1,about 2\n1,2",
            "1\n###\n2",
            "1;2\n##;##",
        ],
    );
    all_say("line 2, a cell goes on after its closing quote", &["x,y\n\"1\"2,3", "x y\n3 \"1\"2", "x;y\n\"1\" 200;3"]);
    all_say("line 1, column 2 is empty", &["1\t\t3\n4\t\t6\n#####"]);
}

#[test]
fn a_header_is_as_wide_as_the_rows() {
    all_say(
        "the header on line 1 names",
        &[
            "x,y\n1,2,3",
            "x,y,z\n1,2",
            "x,y,z\n1,2,\n3,4,",
            "x,y\n1\n2",
            "x y z\n1 2",
            "x y\n1 2 3",
            "a\tb\tc\n1\t2",
            "x;y;z\n\n1;2",
            "Time  speed  mass\n1 2",
        ],
    );
}

#[test]
fn what_can_be_read_in_two_ways_is_an_error() {
    all_say(
        "on line 2, `1,50` could be two numbers or one",
        &[
            "Price (EUR)\n1,50\n2,25",
            "weight\n1,50",
            "\"a,b\"\n1,50",
            "Price (EUR, net)\n1,50",
            "Price (EUR,net)\n1,50",
            "Preis in EUR, netto\n1,50",
        ],
    );
    all_say(
        "on line 2, `1 200` could be several",
        &[
            "n\n1 200\n3 400",
            "Price (EUR)\n1 200",
            "Total sales\n1 200",
            "Unit Price\n1 200\n3 400",
            "id weight\n1 200",
            "unit price\n1 200\n2 000",
        ],
    );
    all_say("on line 1, `1,50` could be", &["1,50\n2,05"]);
    all_say("could be", &["Sales\n1,200.50\n2,300.75", "1 200\t5\n2 300\t6", "1 200,5\n2 300,7", "n\n1,234,567"]);
    all_say("the comma in `1,500` could be decimal", &["1,500;2\n3;4", "1, \"1,500\"", "n\n1,500\n950"]);
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (text, expected) in [
        ("1,2\n3,,4\n5,6", "on line 2, column 2 is empty"),
        ("x,y\n,2\n3,4", "on line 2, column 1 is empty"),
        ("1\t\t3\n4\t\t6", "on line 1, column 2 is empty"),
        ("x\n#DIV/0!\n3", "on line 2, column 1 holds \"#DIV/0!\", which is not a number"),
        ("x,y\nabout 1,2\n3,4", "on line 2, column 1 holds \"about 1\", which is not a number"),
        ("1,2\n3\n5,6", "line 2 has 1 number, but line 1 has 2"),
        ("# a;b\n1 200\n950", "line 3 has 1 number, but line 2 has 2"),
        ("x,y\n1,2\n3", "line 3 has 1 number, but line 2 has 2"),
        ("x,y\n1,2\n3,n/a", "on line 3, column 2 holds \"n/a\", which is not a number"),
        ("\"x\nm\",y\n\n# note\n1,2\n\n3,z", "on line 7, column 2 holds \"z\", which is not a number"),
        ("1,5;2\n3.5;4", "line 1 has a decimal comma in `1,5`, but line 2 has `3.5`"),
        ("name,x\nOslo,3", "on line 2, column 1 holds \"Oslo\", which is not a number"),
    ] {
        assert_eq!(rows(text), Err(expected.to_owned()), "{text}");
    }
}

proptest! {
    #[test]
    fn a_spoilt_cell_is_an_error_and_never_a_lost_row(
        table in (1..5usize).prop_flat_map(|width| prop::collection::vec(prop::collection::vec(-2000..2000i32, width), 2..6)),
        separator in prop::sample::select(&[",", ";", "\t", " ", ", "][..]),
        has_header: bool,
        spoilt in prop::sample::select(&["-", "NA", "#NV", "#REF!", "$3", "4%", "1e999", "?"][..]),
        place: (prop::sample::Index, prop::sample::Index),
    ) {
        let mut cells: Vec<Vec<String>> = table.iter().map(|row| row.iter().map(i32::to_string).collect()).collect();
        let header = has_header.then(|| ["a", "b", "c", "d"][..table[0].len()].join(separator));
        let text = |cells: &[Vec<String>]| {
            header.iter().cloned().chain(cells.iter().map(|row| row.join(separator))).collect::<Vec<_>>().join("\n")
        };
        let expected = table.iter().map(|row| row.iter().map(|number| f64::from(*number)).collect()).collect();
        prop_assert_eq!(rows(&text(&cells)), Ok(expected));
        cells[place.0.index(table.len())][place.1.index(table[0].len())] = spoilt.to_owned();
        prop_assert!(rows(&text(&cells)).is_err_and(|message| message.contains("line")), "{}", text(&cells));
    }

    #[test]
    fn no_text_makes_it_panic(text in "([0-9]{1,3}|[-,;\t \n\n\"#.a∞\u{a0}]|EOF|#NV){0,24}") {
        prop_assert!(rows(&text).map_or(true, |rows| rows.iter().all(|row| row.len() == rows[0].len())));
    }
}
