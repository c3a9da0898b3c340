//! `:help`. What it says of a built-in or a search comes from that one's declaration.

use super::commands;
use crate::base::{Diagnostic, Fallible};
use crate::cli::examples;
use crate::cli::terminal::Terminal;
use crate::language::library::{self, CONSTANTS, Signature};
use crate::language::value::{BUILTIN_ENUMS, Family, SearchKind};
use crate::workspace::CATALOGUE;

const WIDTH: usize = 80;

/// A short commented program on one subject, and the other words that lead to it.
struct Topic {
    name: &'static str,
    words: &'static str,
    program: &'static str,
}

const TOPICS: [Topic; 7] = [
    Topic {
        name: "language",
        words: "let var fn enum import assert if else for in while break continue return and or not xor syntax",
        program: include_str!("topics/language.game"),
    },
    Topic { name: "trees", words: "tree", program: include_str!("topics/trees.game") },
    Topic {
        name: "games",
        words: "game state move when with chance players turn terminal utility evaluate show legal",
        program: include_str!("topics/games.game"),
    },
    Topic { name: "positions", words: "impartial partizan", program: include_str!("topics/positions.game") },
    Topic {
        name: "problems",
        words: "problem maximize minimize require search",
        program: include_str!("topics/problems.game"),
    },
    Topic { name: "puzzles", words: "puzzle goal potential claim", program: include_str!("topics/puzzles.game") },
    Topic { name: "pegs", words: "rewrite start fill clear cells weight", program: include_str!("topics/pegs.game") },
];

const LISTS: [&str; 3] = ["builtins", "searches", "examples"];

pub fn signatures() -> impl Iterator<Item = &'static Signature> {
    library::builtins().map(|builtin| &builtin.signature).chain(CATALOGUE.commands.iter().copied())
}

/// Every name that a program may use without declaring it.
pub fn builtin_names() -> impl Iterator<Item = &'static str> {
    (signatures().map(|signature| signature.name))
        .chain(CATALOGUE.searches.iter().map(|search| search.name))
        .chain(CONSTANTS.iter().map(|constant| constant.name))
        .chain(BUILTIN_ENUMS.iter().flat_map(|builtin| builtin.variants).copied())
}

pub fn subjects() -> impl Iterator<Item = &'static str> {
    TOPICS.iter().map(|topic| topic.name).chain(LISTS).chain(builtin_names())
}

pub fn show(terminal: &Terminal, subject: &str) -> Fallible<()> {
    match subject.trim_end_matches("()") {
        "" => terminal.say(&overview()),
        "builtins" => terminal.say(&builtins()),
        "searches" => terminal.say(&searches()),
        "examples" => {
            terminal.say(&format!("{}\n`:load NAME` runs one, and keeps its definitions.", examples::table()))
        }
        name if commands::names().any(|command| command == name.trim_start_matches(':'))
            && entries(name).is_empty() =>
        {
            terminal.say(&commands::table())
        }
        name => {
            let entries = entries(name);
            if entries.is_empty() {
                let fault = Diagnostic::program(format!("there is no help on `{name}`"));
                return Err(fault.help("`:help` lists the topics").suggest(name, subjects()));
            }
            for (place, Entry { text, example }) in entries.iter().enumerate() {
                terminal.say(&format!("{}{text}", if place > 0 { "\n" } else { "" }));
                if !example.is_empty() {
                    terminal.say_code(&format!("\n    {}", example.trim_end().replace('\n', "\n    ")));
                }
            }
        }
    }
    Ok(())
}

fn overview() -> String {
    let topics: Vec<&str> = TOPICS.iter().map(|topic| topic.name).chain(LISTS).collect();
    format!(
        "Type an expression, a statement or a model. Try `nim(3) + nim(4) + nim(5)`.\n\
         `ans` is the last result, Tab completes, and Ctrl-C stops a computation.\n\n{}\n\n{}",
        commands::table(),
        wrap("Topics: ", &topics.join(" "), 8),
    )
}

fn builtins() -> String {
    let row = |title: &str, mut names: Vec<&str>| {
        names.sort_unstable();
        names.dedup();
        format!("{title}\n{}", wrap("  ", &names.join(" "), 2))
    };
    let pure =
        library::TOPICS.iter().map(|(title, builtins)| row(title, builtins.iter().map(|b| b.signature.name).collect()));
    let commands = row("Solving, proving and files", CATALOGUE.commands.iter().map(|command| command.name).collect());
    let constants = row("Constants", CONSTANTS.iter().map(|constant| constant.name).collect());
    pure.chain([commands, constants]).collect::<Vec<_>>().join("\n")
}

fn searches() -> String {
    let mut text = vec![];
    for (family, title) in [(Family::Games, "For games and trees"), (Family::Problems, "For problems")] {
        text.push(title.to_owned());
        for search in CATALOGUE.searches.iter().filter(|search| search.family == family) {
            text.push(wrap(
                &format!("  {:12}", search.name),
                search.doc.split_inclusive(". ").next().unwrap_or(""),
                14,
            ));
        }
    }
    text.join("\n") + "\n\n`:help NAME` gives a search's settings."
}

struct Entry {
    text: String,
    example: &'static str,
}

/// Everything that goes by this name.
fn entries(name: &str) -> Vec<Entry> {
    let entry =
        |heading: String, doc: &str, example| Entry { text: format!("{heading}\n{}", wrap("  ", doc, 2)), example };
    let mut entries = vec![];
    for signature in signatures().filter(|signature| signature.name == name) {
        let subject = if signature.subject.is_empty() { String::new() } else { format!(", for {}", signature.subject) };
        entries.push(entry(signature.usage() + &subject, signature.doc, signature.example));
    }
    for search in &CATALOGUE.searches {
        if search.name == name {
            entries.push(Entry { text: describe_search(search), example: search.example });
        }
    }
    entries.extend(
        CONSTANTS.iter().filter(|constant| constant.name == name).map(|constant| entry(name.into(), constant.doc, "")),
    );
    for builtin in BUILTIN_ENUMS.iter().filter(|builtin| builtin.name == name || builtin.variants.contains(&name)) {
        entries.push(entry(format!("enum {} {{ {} }}", builtin.name, builtin.variants.join(", ")), builtin.doc, ""));
    }
    for topic in TOPICS.iter().filter(|topic| topic.name == name || topic.words.split(' ').any(|word| word == name)) {
        let (title, example) = topic.program.split_once("\n\n").unwrap_or(("", topic.program));
        entries.push(Entry { text: wrap("", &title.replace("# ", ""), 0), example });
    }
    if entries.is_empty() {
        for search in &CATALOGUE.searches {
            let settings = search.all_settings().filter(|setting| setting.name == name);
            entries.extend(settings.map(|setting| entry(format!("{}({name}: …)", search.name), setting.doc, "")));
        }
    }
    entries
}

fn describe_search(search: &SearchKind) -> String {
    let width = search.all_settings().map(|setting| setting.name.len()).max().unwrap_or(0) + 2;
    let settings = search.all_settings().map(|setting| {
        wrap(&format!("  {:width$}", setting.name), &format!("{} Takes {}.", setting.doc, setting.range()), width + 2)
    });
    format!("{}, a search\n{}\n\n{}", search.name, wrap("  ", search.doc, 2), settings.collect::<Vec<_>>().join("\n"))
}

/// `text` after `lead`, in lines of which all but the first are indented.
fn wrap(lead: &str, text: &str, indent: usize) -> String {
    let mut wrapped = lead.to_owned();
    let mut column = lead.chars().count();
    for (place, word) in text.split_whitespace().enumerate() {
        let length = word.chars().count();
        if place > 0 && column + 1 + length > WIDTH {
            wrapped.extend(["\n", &" ".repeat(indent)]);
            column = indent;
        } else if place > 0 {
            wrapped.push(' ');
            column += 1;
        }
        wrapped += word;
        column += length;
    }
    wrapped
}
