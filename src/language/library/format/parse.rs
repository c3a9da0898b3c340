//! Reading a format: `[[fill]align][sign][z][#][0][width][,][.precision][kind]`, as in Python.

use crate::base::{Diagnostic, Fallible, Fault, grouped};
use crate::language::value::{Type, Value};

const MAX_WIDTH: usize = 1_000_000;
const MAX_PRECISION: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
    Centre,
    /// The fill goes between the sign and the digits.
    AfterSign,
}

/// What the last letter of a format asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    /// There is no letter.
    Usual,
    Text,
    Whole {
        radix: u32,
    },
    Fixed,
    Percent,
    Scientific,
    General,
}

pub struct Format<'a> {
    written: &'a str,
    pub fill: char,
    pub align: Option<Align>,
    /// What stands before a number that is not negative, if the format says.
    pub plus: Option<&'static str>,
    /// Whether a number that is rounded to zero loses its `-`.
    pub unsigned_zero: bool,
    /// Whether a radix is shown, as in `0x`.
    pub has_prefix: bool,
    pub pads_with_zeros: bool,
    pub width: usize,
    pub grouping: Option<char>,
    pub precision: Option<usize>,
    pub notation: Notation,
    pub is_upper_case: bool,
}

impl<'a> Format<'a> {
    pub fn parse(written: &'a str) -> Fallible<Format<'a>> {
        let mut rest = written;
        let second = written.chars().nth(1);
        let fill = take(&mut rest, |first| second.and_then(alignment).map(|_| first));
        let align = take(&mut rest, alignment);
        let plus = take(&mut rest, |sign| match sign {
            '+' => Some("+"),
            ' ' => Some(" "),
            '-' => Some(""),
            _ => None,
        });
        let unsigned_zero = take_one_of(&mut rest, "z").is_some();
        let has_prefix = take_one_of(&mut rest, "#").is_some();
        let pads_with_zeros = fill.is_none() && take_one_of(&mut rest, "0").is_some();
        let width = take_count(&mut rest, "width", MAX_WIDTH)?.unwrap_or(0);
        let grouping = take_one_of(&mut rest, ",_");
        let precision = match take_one_of(&mut rest, ".") {
            Some(_) => Some(take_count(&mut rest, "precision", MAX_PRECISION)?.ok_or_else(|| unreadable(written))?),
            None => None,
        };
        let notation = match rest {
            "" => Notation::Usual,
            "s" => Notation::Text,
            "b" => Notation::Whole { radix: 2 },
            "o" => Notation::Whole { radix: 8 },
            "d" => Notation::Whole { radix: 10 },
            "x" | "X" => Notation::Whole { radix: 16 },
            "f" | "F" => Notation::Fixed,
            "%" => Notation::Percent,
            "e" | "E" => Notation::Scientific,
            "g" | "G" => Notation::General,
            _ => return Err(unreadable(written)),
        };
        Ok(Format {
            written,
            fill: fill.unwrap_or(if pads_with_zeros { '0' } else { ' ' }),
            align,
            plus,
            unsigned_zero,
            has_prefix,
            pads_with_zeros,
            width,
            grouping,
            precision,
            notation,
            is_upper_case: rest.starts_with(char::is_uppercase),
        })
    }

    /// Fails unless it suits a value of this type. What is not a number is formatted as its text.
    pub fn check(&self, ty: &Type) -> Fallible<()> {
        let is_whole = matches!(self.notation, Notation::Whole { .. });
        let has_radix = matches!(self.notation, Notation::Whole { radix: 2 | 8 | 16 });
        let is_for_numbers = !matches!(self.notation, Notation::Usual | Notation::Text)
            || self.plus.is_some()
            || self.grouping.is_some()
            || self.unsigned_zero
            || self.align == Some(Align::AfterSign);
        let help = if !ty.is_number() && is_for_numbers {
            "it is a format for numbers; text takes a fill, an alignment, a width and a greatest length, as in `*^8.3`"
        } else if ty.is_number() && self.notation == Notation::Text {
            "`s` is for text; leave it out"
        } else if is_whole && *ty == Type::Float {
            "write `.0f` for no decimals, or convert the number with `round`"
        } else if self.precision.is_some() && (is_whole || self.notation == Notation::Usual && *ty == Type::Int) {
            "for decimals, end it with `f`, as in `.2f`"
        } else if self.has_prefix && !has_radix {
            "`#` goes with `b`, `o` and `x`, to show the radix"
        } else if self.grouping == Some(',') && has_radix {
            "group these digits with `_`"
        } else {
            return Ok(());
        };
        Err(self.misfit(&ty.described()).help(help))
    }

    pub fn misfit(&self, what: &str) -> Fault {
        Diagnostic::runtime(format!("the format {} does not suit {what}", Value::from(self.written).brief()))
    }
}

fn unreadable(written: &str) -> Fault {
    Diagnostic::runtime(format!("{} is not a format", Value::from(written).brief())).help(
        "its parts are, in order and each optional: a fill and one of `<>^=`, a sign, `0`, a width, `,`, a `.` with a \
         precision, and one of `d b o x f e g %`, as in `>8.2f`",
    )
}

fn alignment(sign: char) -> Option<Align> {
    match sign {
        '<' => Some(Align::Left),
        '>' => Some(Align::Right),
        '^' => Some(Align::Centre),
        '=' => Some(Align::AfterSign),
        _ => None,
    }
}

/// Takes the first character off `rest`, if it has a meaning.
fn take<T>(rest: &mut &str, meaning: impl FnOnce(char) -> Option<T>) -> Option<T> {
    let mut characters = rest.chars();
    meaning(characters.next()?).inspect(|_| *rest = characters.as_str())
}

fn take_one_of(rest: &mut &str, choices: &str) -> Option<char> {
    take(rest, |first| choices.contains(first).then_some(first))
}

fn take_count(rest: &mut &str, what: &str, most: usize) -> Fallible<Option<usize>> {
    let digits;
    (digits, *rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    match digits.parse() {
        _ if digits.is_empty() => Ok(None),
        Ok(count) if count <= most => Ok(Some(count)),
        _ => Err(Diagnostic::runtime(format!("a format's {what} may be at most {}", grouped(most)))),
    }
}
