//! `draw`: from values and the engines' results to pictures.

mod boards;
mod games;
mod numbers;
mod positions;
mod problems;
mod unfolding;

use std::path::Path;

#[cfg(feature = "lab")]
pub use games::minimax;

use super::{Command, Context, Invocation};
use crate::diagnostic::{Diagnostic, Fallible, Fault, Severity};
use crate::host::OutputKind;
use crate::ir::ExprKind;
use crate::library::{Call, Signature};
use crate::models::efg;
use crate::models::positions::Periodicity;
use crate::picture::plot::{Axis, Plot, Series, Style, Ticks};
use crate::picture::{Figure, Format, Picture, SIGNATURE};
use crate::value::{ModelKind, Type, Value, grouped};

pub const COMMANDS: &[Command] = &[Command {
    signature: Signature {
        name: "draw",
        parameters: &["subject", "path?", "title?", "blank?", "depth?", "thermograph?"],
        subject: "a tree, a game, a Position, a rule set, a peg board, a list of numbers or a search's result",
        accepts: is_drawable,
        typing,
        doc: "Writes a picture as `.svg`, as `.html` that steps through a search or a solution, as `.tex`, as `.dot`, \
              or a tree as `.efg`. With no path it prints a tree or a plot. `blank` leaves out the answers, `depth` \
              limits a tree's levels, and `thermograph` draws a Position's thermograph instead of its graph.",
        example: "tree t = [[3, 5], [2, 9]]\ndraw(solve(t, alphabeta))",
    },
    run: draw,
}];

/// The places of the arguments after the subject.
const PATH: usize = 1;
const TITLE: usize = 2;
const BLANK: usize = 3;
const DEPTH: usize = 4;
const THERMOGRAPH: usize = 5;

const MAX_PLOTTED_NUMBERS: usize = 1 << 20;

/// The results that have a picture, by the names of their types.
const DRAWABLE_ANSWERS: &[&str] =
    &["search result", "strategy", "period result", "solution", "race", "proof", "peg solution", "puzzle solution"];

/// How a value is to be drawn.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wishes {
    /// The answers are left out, for students to fill in.
    pub blank: bool,
    pub depth: Option<usize>,
    pub thermograph: bool,
    /// Nobody asked for this picture, so it must not take long.
    pub quick: bool,
}

#[derive(Clone, Copy)]
enum Target {
    Picture(Format),
    Gambit,
}

const TARGETS: [(&str, Target); 5] = [
    ("svg", Target::Picture(Format::Svg)),
    ("html", Target::Picture(Format::Html)),
    ("tex", Target::Picture(Format::Tex)),
    ("dot", Target::Picture(Format::Dot)),
    ("efg", Target::Gambit),
];

fn is_drawable(ty: &Type) -> bool {
    match ty {
        Type::Tree(_) | Type::Position | Type::RuleSet(1 | 2) => true,
        Type::Model(model) => matches!(model.kind, ModelKind::Game | ModelKind::Pegs | ModelKind::PegPotential),
        Type::List(element) => element.is_number() || **element == Type::list(Type::Int),
        Type::Answer(answer) => DRAWABLE_ANSWERS.contains(&answer.name),
        _ => false,
    }
}

fn typing(call: &mut Call) -> Fallible<Type> {
    let wanted = [
        (PATH, Type::String),
        (TITLE, Type::String),
        (BLANK, Type::Bool),
        (DEPTH, Type::Int),
        (THERMOGRAPH, Type::Bool),
    ];
    wanted.iter().try_for_each(|(place, ty)| call.expect(*place, ty))?;
    if let Some(ExprKind::Constant(path)) = call.arguments[PATH].as_ref().map(|path| &path.kind) {
        target(path.as_str())
            .map_err(|error| Box::new(Diagnostic { severity: Severity::Program, ..*error }).at(call.span(PATH)))?;
    }
    if call.is_given(THERMOGRAPH) && call.ty(0) != Type::Position {
        return Err(Diagnostic::program("only a Position has a thermograph").at(call.span(THERMOGRAPH)));
    }
    Ok(Type::Unit)
}

fn target(path: &str) -> Fallible<Target> {
    let extension = Path::new(path).extension().map(|extension| extension.to_string_lossy().to_lowercase());
    let known = TARGETS.iter().find(|(name, _)| extension.as_deref() == Some(name));
    known.map(|(_, target)| *target).ok_or_else(|| {
        let error = Diagnostic::runtime(match &extension {
            Some(extension) => format!("`draw` cannot write `.{extension}` files"),
            None => format!("`{path}` has no ending that tells `draw` the format"),
        });
        error.help(
            "end the name with `.svg`, `.html`, `.tex`, `.dot` or `.efg`; browsers and word processors open `.svg`",
        )
    })
}

fn draw(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    let (subject, path) = (call.required(0), call.optional(PATH).map(Value::as_str));
    let title = call.optional(TITLE).map(Value::as_str);
    let text = match path.map_or(Ok(Target::Picture(Format::Terminal)), target)? {
        Target::Gambit => gambit(subject, title)?,
        Target::Picture(format) => {
            let mut picture = picture(context, subject, &wishes(call)?)?;
            picture.title = title.map_or(picture.title, str::to_owned);
            if context.options.figures {
                context.host.output(OutputKind::Figure, &picture.figure_markup());
                if path.is_none() {
                    return Ok(Value::Unit);
                }
            }
            picture.write(format).ok_or_else(|| unfit(format))?
        }
    };
    match path {
        Some(path) => context
            .host
            .write_picture(path, text.as_bytes())
            .map_err(|why| Diagnostic::runtime(format!("cannot write `{path}`: {why}")))?,
        None => context.print(&text),
    }
    Ok(Value::Unit)
}

fn wishes(call: &Invocation) -> Fallible<Wishes> {
    let is_on = |place| call.optional(place).is_some_and(Value::as_bool);
    let levels = |depth: &Value| {
        usize::try_from(depth.as_int())
            .map_err(|_| Diagnostic::runtime(format!("`depth` must be at least 0, but it is {depth}")))
    };
    let depth = call.optional(DEPTH).map(levels).transpose()?;
    Ok(Wishes { blank: is_on(BLANK), depth, thermograph: is_on(THERMOGRAPH), quick: false })
}

fn unfit(format: Format) -> Fault {
    Diagnostic::runtime(match format {
        Format::Terminal => "only trees and plots can be drawn in the terminal",
        _ => "a `.dot` file holds only a tree or a game's graph",
    })
    .help("name a file that ends with `.svg`, `.html` or `.tex`, as in `draw(x, \"picture.svg\")`")
}

fn gambit(subject: &Value, title: Option<&str>) -> Fallible<String> {
    let Value::Tree(tree) = subject else {
        return Err(Diagnostic::runtime("an `.efg` file holds only a tree").help("draw the tree itself, or use `.svg`"));
    };
    efg::write(tree, &title.map_or(SIGNATURE.to_owned(), |title| format!("{SIGNATURE}: {title}")))
}

/// The picture of a value whose type is drawable.
pub fn picture(context: &mut Context, value: &Value, wishes: &Wishes) -> Fallible<Picture> {
    let mut picture = match value {
        Value::Tree(_) => games::subject(context, value, wishes),
        Value::Model(model) if model.ty.kind == ModelKind::Game => games::subject(context, value, wishes),
        Value::Model(model) => boards::model(context, model, wishes),
        Value::Position(position) => positions::position(context, position, wishes),
        Value::RuleSet(rules) => positions::rule_set(context, rules),
        Value::List(_) | Value::Range(_) | Value::Domain(_) => list(context, value),
        _ if let Some(result) = value.as_answer() => games::search(context, result, wishes),
        _ if let Some(result) = value.as_answer() => games::strategy(context, result, wishes),
        _ if let Some(result) = value.as_answer() => positions::period(context, result),
        _ if let Some(result) = value.as_answer() => problems::solution(context, result),
        _ if let Some(result) = value.as_answer() => Ok(problems::race(result)),
        _ if let Some(result) = value.as_answer() => boards::proof(context, result, wishes),
        _ if let Some(result) = value.as_answer() => boards::peg_solution(context, result),
        _ if let Some(result) = value.as_answer() => boards::puzzle_solution(context, result),
        _ => Err(Diagnostic::runtime("a proof about a puzzle has no picture").help("draw `solve(puzzle)` instead")),
    }?;
    if wishes.blank && !picture.blank() {
        return Err(Diagnostic::runtime("only a tree, a game's graph or a board of weights has a blank version"));
    }
    Ok(picture)
}

fn list(context: &mut Context, list: &Value) -> Fallible<Picture> {
    if list.items().next().is_some_and(|first| !matches!(first, Value::Int(_) | Value::Exact(_) | Value::Float(_))) {
        return positions::table(list, ["row index", "column index"]);
    }
    let count = list.item_count().and_then(|count| usize::try_from(count).ok());
    let Some(count @ ..=MAX_PLOTTED_NUMBERS) = count else {
        return Err(Diagnostic::runtime(format!("a plot holds at most {} numbers", grouped(MAX_PLOTTED_NUMBERS)))
            .help("draw a part of the list, such as `xs[0..<1000]`"));
    };
    if list.items().all(|item| matches!(item, Value::Int(_))) {
        let observed = Periodicity::observed(list.items().map(|item| item.as_int()).collect());
        return positions::period(context, &observed);
    }
    let points = list.items().enumerate().map(|(index, item)| (index as f64, item.to_float()));
    let plot = Plot {
        x: Axis::new("index", Ticks::Whole),
        y: Axis::new("value", Ticks::Decimal),
        series: vec![Series::new("", Style::Line, points)],
        ..Plot::default()
    };
    let is_whole = plot.series[0].points.len() == count;
    let picture = Picture::new(format!("A sequence of {} values", grouped(count)), Figure::Plot(plot));
    Ok(if is_whole { picture } else { picture.note("Infinite values are left out.") })
}

/// Gives the host a picture of a result that has just been shown, if it has one.
pub fn illustrate(context: &mut Context, value: &Value, ty: &Type) -> Fallible<()> {
    if matches!(ty, Type::Tree(_) | Type::Position | Type::Answer(_)) && is_drawable(ty) {
        match picture(context, value, &Wishes { quick: true, ..Wishes::default() }) {
            Ok(picture) => context.host.output(OutputKind::Figure, &picture.figure_markup()),
            Err(fault) if fault.is_stop() => return Err(fault),
            // It is too large, or has nothing to show. The report stands alone.
            Err(_) => {}
        }
    }
    Ok(())
}

/// The first line of a report, which holds the answer and how sure it is.
fn headline(report: &str) -> &str {
    report.lines().next().unwrap_or_default()
}
