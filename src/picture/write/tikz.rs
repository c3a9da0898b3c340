//! TikZ, in a file that compiles by itself and can also be `\input` into a document that loads `tikz`.

use std::collections::BTreeSet;

use super::{MARGIN, SIGNATURE, curves, short};
use crate::picture::scene::{Anchor, Font, Ink, Pen, Point, Rect, Scene, Shape};
use crate::picture::{Picture, text};

const POINTS_PER_PIXEL: f64 = 0.75;
/// TeX has no length above 16,383 points, so a larger picture is shrunk to this many.
const LONGEST_SIDE: f64 = 8000.0;

/// `\@nodocument` is `\relax` only once a document has begun.
const OPENING: &str = r#"% Compile this file, or \input it into a document that loads tikz.
% Hebrew and other scripts need lualatex or xelatex, and the font DejaVu Sans.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\nimplyEnd{}
\else
  \documentclass{article}
  \usepackage[papersize={PAPER},margin=0pt]{geometry}
  \usepackage{tikz}
  \pagestyle{empty}
  \def\nimplyEnd{\end{document}}
  \begin{document}\noindent
\fi
\begingroup
% \nimplyScript{text in another script}; \nimplyTurned{text that runs from right to left}
\def\nimplyFont{\font\nimplyFace="DejaVu Sans" at 10pt\nimplyFace}%
\ifdefined\directlua
  \def\nimplyScript#1{{\nimplyFont#1}}\def\nimplyTurned#1{\hbox dir TRT{\nimplyFont#1}}%
  \def\nimplyDigits#1{\hbox dir TLT{#1}}%
\else\ifdefined\XeTeXversion
  \def\nimplyScript#1{{\nimplyFont#1}}\def\nimplyTurned#1{\hbox{\TeXXeTstate=1 \nimplyFont\beginR#1\endR}}%
  \def\nimplyDigits#1{#1}%
\else
  \def\nimplyScript#1{?\PackageWarning{nimply}{This label needs lualatex or xelatex}}\let\nimplyTurned\nimplyScript
\fi\fi
"#;

/// Characters that every engine can set as mathematics.
const SYMBOLS: &str = r"α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa λ\lambda μ\mu
    ν\nu ξ\xi π\pi ρ\rho σ\sigma τ\tau υ\upsilon φ\varphi χ\chi ψ\psi ω\omega Γ\Gamma Δ\Delta Θ\Theta Λ\Lambda Π\Pi
    Σ\Sigma Φ\Phi Ψ\Psi Ω\Omega ≤\leq ≥\geq ≠\neq ≈\approx ∞\infty √\surd ±\pm ×\times ·\cdot −- →\rightarrow
    ←\leftarrow ↑\uparrow ↓\downarrow ⇑\Uparrow ⇓\Downarrow …\ldots △\bigtriangleup ▽\bigtriangledown ○\bigcirc
    ●\bullet ∗\ast ⁰^0 ¹^1 ²^2 ³^3 ⁴^4 ⁵^5 ⁶^6 ⁷^7 ⁸^8 ⁹^9 ⁻^-";

pub fn file(picture: &Picture) -> String {
    let mut scene = Scene::default();
    let page = scene.place(picture.sheet(), (MARGIN, MARGIN)).grown(MARGIN);
    let unit = POINTS_PER_PIXEL.min(LONGEST_SIDE / page.width().max(page.height()));
    let paper = format!("{:.0}pt,{:.0}pt", page.width() * unit + 2.0, page.height() * unit + 2.0);
    let opening = OPENING.replace("PAPER", &paper);
    let mut writer = Writer { unit, inks: BTreeSet::new() };
    let marks: String = scene.marks.iter().map(|mark| writer.shape(&mark.shape)).collect();
    let inks: String =
        writer.inks.iter().map(|rgb| format!("\\definecolor{{n{rgb:06x}}}{{HTML}}{{{rgb:06X}}}%\n")).collect();
    format!(
        "% {SIGNATURE}\n{opening}{inks}\
         \\begin{{tikzpicture}}[x={unit:.4}pt, y=-{unit:.4}pt, line join=round, inner sep=0pt, outer sep=0pt]\n\
         \\useasboundingbox (0,0) rectangle {};\n{marks}\\end{{tikzpicture}}%\n\\endgroup\\nimplyEnd\n",
        point((page.right, page.bottom))
    )
}

struct Writer {
    /// Points for each pixel.
    unit: f64,
    inks: BTreeSet<u32>,
}

impl Writer {
    fn shape(&mut self, shape: &Shape) -> String {
        let joined = |points: &[Point]| points.iter().map(|&at| point(at)).collect::<Vec<_>>().join("\n  -- ");
        let curve =
            |[a, b, end]: [Point; 3]| format!("\n  .. controls {} and {} .. {}", point(a), point(b), point(end));
        let corners = |rect: &Rect| [(rect.left, rect.top), (rect.right, rect.bottom)].map(point);
        let (path, pen, radius) = match shape {
            Shape::Text(at, anchor, font, line) => return self.node(*at, *anchor, font, line),
            Shape::Line(points, pen) => (joined(points), pen, 0.0),
            Shape::Polygon(points, pen) => (joined(points) + " -- cycle", pen, 0.0),
            Shape::Flow(points, pen) => (point(points[0]) + &curves(points).map(curve).collect::<String>(), pen, 0.0),
            Shape::Circle(centre, radius, pen) => (format!("{} circle ({})", point(*centre), short(*radius)), pen, 0.0),
            Shape::Rect(rect, radius, pen) => (corners(rect).join(" rectangle "), pen, *radius),
        };
        format!("\\path[{}] {path};\n", self.options(pen, radius))
    }

    fn options(&mut self, pen: &Pen, radius: f64) -> String {
        let mut options = Vec::new();
        if let Some(ink) = pen.fill {
            options.push(format!("fill={}", self.ink(ink)));
        }
        if let Some(ink) = pen.stroke {
            options.push(format!("draw={}, line width={}", self.ink(ink), self.length(pen.width)));
        }
        if !pen.dashes.is_empty() {
            let dash = |pair: &[f64]| format!("on {} off {}", self.length(pair[0]), self.length(pair[1]));
            options.push(format!("dash pattern={}", pen.dashes.chunks(2).map(dash).collect::<Vec<_>>().join(" ")));
        }
        if radius > 0.0 {
            options.push(format!("rounded corners={}", self.length(radius)));
        }
        options.join(", ")
    }

    fn node(&mut self, (x, y): Point, anchor: Anchor, font: &Font, line: &str) -> String {
        let anchor = match anchor {
            Anchor::Start => "base west",
            Anchor::Middle => "base",
            Anchor::End => "base east",
        };
        let family = if font.monospaced { r"\ttfamily" } else { r"\sffamily" };
        let weight = if font.bold { r"\bfseries" } else { "" };
        format!(
            "\\node[anchor={anchor}, text={}, scale={:.3}, font=\\fontsize{{10}}{{12}}{family}{weight}] at {} {{{}}};\n",
            self.ink(font.ink),
            font.size * self.unit / 10.0,
            point((x, y + 0.35 * font.size)),
            escape(line)
        )
    }

    fn ink(&mut self, ink: Ink) -> String {
        self.inks.insert(ink.light);
        format!("n{:06x}", ink.light)
    }

    fn length(&self, pixels: f64) -> String {
        format!("{:.2}pt", pixels * self.unit)
    }
}

fn point((x, y): Point) -> String {
    format!("({},{})", short(x), short(y))
}

/// `line` with no character that TeX would obey or join to its neighbour.
fn escape(line: &str) -> String {
    let piece = |(piece, turned): (&str, bool)| match turned {
        true => format!("\\nimplyTurned{{{}}}", turned_text(piece)),
        false => piece.chars().map(character).collect(),
    };
    text::directed_pieces(line).into_iter().map(piece).collect()
}

/// A right-to-left phrase, in which a number still runs from left to right.
fn turned_text(phrase: &str) -> String {
    let characters: Vec<char> = phrase.chars().collect();
    let is_numeric = |place: usize| {
        let joins_digits =
            place > 0 && !text::is_right_to_left(characters[place - 1]) && ".,:/-".contains(characters[place]);
        characters.get(place + usize::from(joins_digits)).is_some_and(char::is_ascii_digit)
    };
    let marked: Vec<(char, bool)> = characters.iter().enumerate().map(|(place, &c)| (c, is_numeric(place))).collect();
    let run = |run: &[(char, bool)]| {
        let text = run.iter().map(|(c, _)| c).collect::<String>().replace('_', r"\char95{}");
        if run[0].1 { format!("\\nimplyDigits{{{text}}}") } else { text }
    };
    marked.chunk_by(|a, b| a.1 == b.1).map(run).collect()
}

fn character(c: char) -> String {
    match c {
        ' ' => r"\ ".to_owned(),
        '#' | '%' | '&' => format!("\\{c}"),
        // Of the fonts that every TeX has, only the typewriter one has these.
        '\\' | '{' | '}' | '$' | '^' | '_' | '~' | '"' => format!("{{\\ttfamily\\mdseries\\char{}}}", c as u32),
        '<' | '>' | '|' => format!("\\ensuremath{{{{{c}}}}}"),
        '-' | '`' | '\'' | '!' | '?' | ',' => format!("{c}{{}}"),
        _ if c.is_ascii() || "àáâäçèéêëìíîïñòóôöùúûüßÄÉÖÜ".contains(c) => c.to_string(),
        _ => match SYMBOLS.split_whitespace().find_map(|entry| entry.strip_prefix(c)) {
            Some(command) => format!("\\ensuremath{{{{{command}}}}}"),
            None => format!("\\nimplyScript{{{c}}}"),
        },
    }
}
