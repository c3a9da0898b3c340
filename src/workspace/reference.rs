//! Keeps `docs/reference.md` true to the declarations of the built-ins. The manual's tests run its examples.

use std::fmt::Write;

use crate::language::library::{CONSTANTS, Signature, TOPICS};
use crate::language::value::{BUILTIN_ENUMS, Setting, THREADS, TIME};
use crate::workspace::CATALOGUE;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference.md");
const OPENING: &str = "# Reference

Every built-in name. `:help NAME` shows the same at the prompt. A parameter that ends in `?` may be left out, and any
may be given by name. This page is made from the declarations by `UPDATE_REFERENCE=1 cargo test reference`.
";

fn cell(text: &str) -> String {
    text.replace('|', "\\|")
}

fn example(page: &mut String, source: &str) -> std::fmt::Result {
    writeln!(page, "\n```game\n{}\n```", source.trim())
}

/// A table of functions, and one program of all their examples that need no declarations.
fn functions(page: &mut String, signatures: &[&Signature]) -> std::fmt::Result {
    writeln!(page, "\n| Function | Gives |\n|---|---|")?;
    for signature in signatures {
        writeln!(page, "| `{}` | {} |", signature.usage(), cell(signature.doc))?;
    }
    let (short, long): (Vec<&str>, Vec<&str>) =
        signatures.iter().map(|signature| signature.example).partition(|source| !source.contains('\n'));
    example(page, &short.join("\n"))?;
    long.iter().try_for_each(|source| example(page, source))
}

fn settings<'a>(page: &mut String, settings: impl IntoIterator<Item = &'a Setting>) -> std::fmt::Result {
    for (place, setting) in settings.into_iter().enumerate() {
        page.push_str(if place == 0 { "\n| Setting | Takes | Meaning |\n|---|---|---|\n" } else { "" });
        writeln!(page, "| `{}` | {} | {} |", setting.name, setting.range(), cell(setting.doc))?;
    }
    Ok(())
}

fn write(page: &mut String) -> std::fmt::Result {
    for (topic, builtins) in TOPICS {
        writeln!(page, "\n## {topic}")?;
        functions(page, &builtins.iter().map(|builtin| &builtin.signature).collect::<Vec<_>>())?;
    }
    writeln!(page, "\n## Constants\n\n| Name | Is |\n|---|---|")?;
    CONSTANTS.iter().try_for_each(|constant| writeln!(page, "| `{}` | {} |", constant.name, cell(constant.doc)))?;
    for builtin in BUILTIN_ENUMS {
        writeln!(page, "| `{}` | The enum of `{}`. {} |", builtin.name, builtin.variants.join("`, `"), builtin.doc)?;
    }

    writeln!(
        page,
        "\n## Commands\n\nThese start a search, touch a file or talk to the user, so a model's rules cannot call them."
    )?;
    let mut commands = CATALOGUE.commands.clone();
    commands.sort_by_key(|command| command.name);
    for command in commands {
        writeln!(page, "\n### `{}`\n\nTakes {}. {}", command.usage(), command.subject, command.doc)?;
        example(page, command.example)?;
    }

    writeln!(page, "\n## Searches\n\nEvery search takes these settings, beside its own.")?;
    settings(page, [&TIME.setting, &THREADS.setting])?;
    for search in &CATALOGUE.searches {
        writeln!(page, "\n### `{}`\n\n{}", search.name, search.doc)?;
        settings(page, search.settings)?;
        example(page, search.example)?;
    }
    Ok(())
}

#[test]
fn the_reference_is_current() {
    let mut page = OPENING.to_owned();
    write(&mut page).unwrap();
    if std::env::var_os("UPDATE_REFERENCE").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(PAGE).is_ok_and(|stored| stored == page),
        "run `UPDATE_REFERENCE=1 cargo test reference`"
    );
}
