//! Keeps `docs/reference.md` true to the declarations of the built-ins. The manual's tests run its examples.

use super::catalogue::{CATALOGUE, RESULTS};
use crate::command::ASSUMES;
use crate::language::check::RULE_TABLES;
use crate::language::library::{Builtin, CONSTANTS, TOPICS, builtins};
use crate::language::value::{BUILTIN_ENUMS, Setting, THREADS, TIME};
use crate::syntax::highlight;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference.md");
const OPENING: &str = "# Reference

Every built-in name. `:help NAME` shows the same at the prompt. A parameter that ends in `?` may be left out, and any
may be given by name. This page is made from the declarations by `UPDATE_REFERENCE=1 cargo test reference`.
";

/// A table, unless it has no rows. The first cell of each is code.
fn table<const N: usize>(page: &mut String, heads: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    for (place, mut row) in rows.into_iter().enumerate() {
        if place == 0 {
            *page += &format!("\n| {} |\n|{}\n", heads.join(" | "), "---|".repeat(N));
        }
        row[0] = format!("`{}`", row[0]);
        *page += &format!("| {} |\n", row.map(|cell| cell.replace('|', "\\|")).join(" | "));
    }
}

fn example(page: &mut String, source: &str) {
    *page += &format!("\n```game\n{}\n```\n", source.trim());
}

/// A table of functions, and one program of all their examples that need no declarations.
fn functions(page: &mut String, builtins: &[Builtin]) {
    let signatures = builtins.iter().map(|builtin| &builtin.signature);
    table(page, ["Function", "Gives"], signatures.clone().map(|signature| [signature.usage(), signature.doc.into()]));
    let (short, long): (Vec<&str>, Vec<&str>) =
        signatures.map(|signature| signature.example).partition(|source| !source.contains('\n'));
    example(page, &short.join("\n"));
    long.iter().for_each(|source| example(page, source));
}

fn settings(page: &mut String, settings: &[Setting]) {
    let rows = settings.iter().map(|setting| [setting.name.into(), setting.range(), setting.doc.into()]);
    table(page, ["Setting", "Takes", "Meaning"], rows);
}

fn write(page: &mut String) {
    for (topic, builtins) in TOPICS {
        *page += &format!("\n## {topic}\n");
        functions(page, builtins);
    }
    *page += "\n## Constants\n";
    let constants = CONSTANTS.iter().map(|constant| [constant.name.into(), constant.doc.into()]);
    let enums =
        BUILTIN_ENUMS.map(|it| [it.name.into(), format!("The enum of `{}`. {}", it.variants.join("`, `"), it.doc)]);
    table(page, ["Name", "Is"], constants.chain(enums));

    *page += "\n## Clauses and attributes\n";
    for (place, rules) in RULE_TABLES {
        *page += &format!("\n### In {place}\n");
        table(page, ["Name", "Meaning"], rules.iter().map(|rule| [format!("{}:", rule.name), rule.doc.into()]));
    }

    *page += "\n## Commands\n\nThese start a search, touch a file or talk to the user, so a model's rules cannot call them.\n";
    let mut commands = CATALOGUE.commands.clone();
    commands.sort_by_key(|command| command.name);
    for command in commands {
        *page += &format!("\n### `{}`\n\nTakes {}. {}\n", command.usage(), command.subject, command.doc);
        example(page, command.example);
    }

    *page += "\n## Searches\n\nEvery search takes these settings, beside its own.\n";
    settings(page, &[TIME.setting, THREADS.setting]);
    for search in &CATALOGUE.searches {
        *page += &format!("\n### `{}`\n\n{}\n", search.name, search.doc);
        settings(page, search.settings);
        example(page, search.example);
    }

    *page += "\n## Results\n\nEvery result has this field, after its own.\n";
    let row = |&(name, doc): &(&str, &str)| [name.to_owned(), doc.to_owned()];
    table(page, ["Field", "Meaning"], [row(&ASSUMES)]);
    for result in RESULTS.iter() {
        *page += &format!("\n### The {}\n", result.name);
        table(page, ["Field", "Meaning"], result.fields.iter().map(row));
    }
}

#[test]
fn every_example_asserts_something() {
    let signatures = builtins().map(|builtin| &builtin.signature).chain(CATALOGUE.commands.iter().copied());
    let examples = signatures.map(|it| it.example).chain(CATALOGUE.searches.iter().map(|search| search.example));
    let asserts = |source: &str| highlight(source).into_iter().any(|(token, _)| &source[token] == "assert");
    assert_eq!(examples.filter(|source| !asserts(source)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_reference_is_current() {
    let mut page = OPENING.to_owned();
    write(&mut page);
    if std::env::var_os("UPDATE_REFERENCE").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(PAGE).is_ok_and(|stored| stored == page),
        "run `UPDATE_REFERENCE=1 cargo test reference`"
    );
}
