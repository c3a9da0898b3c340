//! The facts of an operation's result, from those of its operands.

use super::facts::is_arithmetic;
use super::{Facts, Interval, Node, Op};
use crate::base::with_stack;
use crate::language::ir::{BinaryOp, Intrinsic, Reducer, UnaryOp};
use crate::language::value::Type;

fn integer(range: Interval) -> Facts {
    Facts::Integer(range.clamped(Interval::INT))
}

fn up_to(most: i128) -> Interval {
    Interval::new(0, most.max(0))
}

/// What a loop over this node gives.
pub fn item_of(node: &Node) -> Facts {
    match (node.facts.item(), node.ty.element()) {
        (Facts::Unknown, Some(ty)) => Facts::of_type(&ty),
        (item, _) => item.clone(),
    }
}

/// A collection of type `ty`, made of `count` items of which a set or a map drops the repeats.
fn gathered(ty: &Type, count: Interval, item: Facts) -> Facts {
    let fewest = if matches!(ty, Type::List(_)) { count.low } else { count.low.min(1) };
    Facts::items(Interval::new(fewest, count.high), item)
}

pub fn of_operation(node: &Node) -> Facts {
    let operands = &node.operands;
    let first = || &operands[0].facts;
    let known = match &node.op {
        _ if node.ty == Type::String => None,
        Op::Unary(UnaryOp::Negate) if node.ty == Type::Int => {
            Some(integer(Interval::point(0).apply(BinaryOp::Subtract, first().range())))
        }
        Op::Unary(UnaryOp::BitNot) => Some(integer(Interval::point(-1).apply(BinaryOp::Subtract, first().range()))),
        Op::Binary(op) => Some(of_binary(*op, first(), &operands[1].facts, &node.ty)),
        Op::Intrinsic(intrinsic) => of_intrinsic(*intrinsic, node),
        Op::Widen => Some(widened(first(), &node.ty)),
        Op::Tuple => Some(Facts::Tuple(operands.iter().map(|operand| operand.facts.clone()).collect())),
        Op::Literal => Some(gathered(&node.ty, Interval::point(operands.len() as u64), joined(operands))),
        Op::Range { inclusive } => {
            let last = operands[1].facts.range().apply(BinaryOp::Subtract, Interval::point(!inclusive));
            let length = last.apply(BinaryOp::Subtract, first().range()).apply(BinaryOp::Add, Interval::point(1));
            // A range too long for its length to be an Int has no length that could be relied on.
            let length = if length.high > Interval::INT.high { Interval::NATURAL } else { length };
            Some(Facts::items(length, integer(Interval::new(first().range().low, last.high))))
        }
        Op::Item(place) => Some(first().part(*place).clone()),
        Op::Index if matches!(operands[0].ty, Type::Map(..)) => Some(first().item().part(1).clone()),
        Op::Index => Some(first().item().clone()),
        Op::Slice => Some(Facts::items(operands[1].facts.length(), first().item().clone())),
        _ => None,
    };
    known.filter(|facts| *facts != Facts::Unknown).unwrap_or_else(|| Facts::of_type(&node.ty))
}

fn joined(nodes: &[Node]) -> Facts {
    nodes.iter().fold(Facts::Nothing, |all, node| all.join(&node.facts))
}

pub fn of_binary(op: BinaryOp, left: &Facts, right: &Facts, ty: &Type) -> Facts {
    let (ours, theirs) = (left.length(), right.length());
    let both = || left.item().join(right.item());
    match op {
        _ if *left == Facts::Nothing || *right == Facts::Nothing => Facts::Nothing,
        _ if *ty == Type::Int && is_arithmetic(op) => integer(left.range().apply(op, right.range())),
        _ if !matches!(ty, Type::List(_) | Type::Set(_) | Type::Map(..)) => Facts::of_type(ty),
        BinaryOp::Concat => Facts::items(ours.apply(BinaryOp::Add, theirs), both()),
        BinaryOp::Intersection | BinaryOp::Difference => Facts::items(up_to(ours.high), left.item().clone()),
        _ => Facts::items(up_to(ours.high + theirs.high), both()),
    }
}

fn widened(facts: &Facts, ty: &Type) -> Facts {
    match (facts, ty) {
        (Facts::Nothing, _) | (_, Type::Int | Type::Bool | Type::Enum(_)) => facts.clone(),
        (_, Type::Tuple(items) | Type::Record(_, items)) => {
            Facts::Tuple(items.iter().enumerate().map(|(place, ty)| widened(facts.part(place), ty)).collect())
        }
        (Facts::Items(length, item), _) if let Some(element) = ty.element() => {
            gathered(ty, *length, widened(item, &element))
        }
        _ => Facts::of_type(ty),
    }
}

/// Where the least or the greatest of some numbers lies, as `pick` says.
fn extreme(ranges: impl Iterator<Item = Interval>, pick: fn(i128, i128) -> i128) -> Option<Interval> {
    ranges.reduce(|a, b| Interval::new(pick(a.low, b.low), pick(a.high, b.high)))
}

fn of_intrinsic(intrinsic: Intrinsic, node: &Node) -> Option<Facts> {
    use Intrinsic::*;
    let operands = &node.operands;
    let first = &operands.first()?.facts;
    let (range, length) = (first.range(), first.length());
    let index = || integer(up_to(length.high - 1));
    let ranges = || operands.iter().map(|operand| operand.facts.range());
    Some(match intrinsic {
        Abs if node.ty == Type::Int => integer(up_to(range.magnitude())),
        Sign => integer(Interval::new(-1, 1)),
        Min if node.ty == Type::Int => integer(extreme(ranges(), i128::min)?),
        Max if node.ty == Type::Int => integer(extreme(ranges(), i128::max)?),
        Min | Max => joined(operands),
        ToInt | Floor | Ceil | Round => integer(range),
        Gcd => integer(up_to(ranges().map(Interval::magnitude).max()?)),
        Lcm => integer(up_to(range.magnitude().saturating_mul(operands[1].facts.range().magnitude()))),
        PowMod | MulMod => integer(up_to(operands[2].facts.range().high - 1)),
        CodeOf => integer(up_to(u32::from(char::MAX).into())),
        Stepped => Facts::items(up_to(length.high), item_of(&operands[0])),
        Isqrt => integer(up_to(range.high.max(0).isqrt())),
        Popcount | TrailingZeros => integer(up_to(64)),
        Ones => Facts::items(up_to(64), integer(up_to(63))),
        Len => integer(length),
        IndexOf => index(),
        Mex => integer(up_to(length.high)),
        Sorted | Reversed | Swap => first.clone(),
        Replace => Facts::items(length, first.item().join(&operands[2].facts)),
        Repeat => Facts::items(operands[1].facts.range(), first.clone()),
        Enumerate => Facts::items(length, Facts::Tuple([index(), item_of(&operands[0])].into())),
        Zip => {
            let shortest = extreme(operands.iter().map(|operand| operand.facts.length()), i128::min)?;
            Facts::items(shortest, Facts::Tuple(operands.iter().map(item_of).collect()))
        }
        Symmetries => Facts::items(Interval::new(4, 8), first.clone()),
        _ => return None,
    })
}

/// What the body of a fold yields.
struct Yields {
    count: Interval,
    item: Facts,
    /// Where the sum of any of them lies, and how large their product can be.
    sum: Interval,
    product: i128,
}

fn yields(node: &Node) -> Yields {
    let none = Yields { count: up_to(0), item: Facts::Nothing, sum: up_to(0), product: 1 };
    with_stack(|| match &node.op {
        Op::Yield => {
            let item = node.operands[0].facts.clone();
            let range = if item == Facts::Nothing { up_to(0) } else { item.range() };
            Yields { count: Interval::point(1), item, sum: range.hull(up_to(0)), product: range.magnitude().max(1) }
        }
        Op::Block => node.operands.iter().map(yields).fold(none, |all, more| Yields {
            count: all.count.apply(BinaryOp::Add, more.count),
            item: all.item.join(&more.item),
            sum: all.sum.apply(BinaryOp::Add, more.sum),
            product: all.product.saturating_mul(more.product),
        }),
        Op::If => {
            let (then, otherwise) = (yields(&node.operands[1]), yields(&node.operands[2]));
            Yields {
                count: then.count.hull(otherwise.count),
                item: then.item.join(&otherwise.item),
                sum: then.sum.hull(otherwise.sum),
                product: then.product.max(otherwise.product),
            }
        }
        Op::For(_) => {
            let (source, each) = (&node.operands[0].facts, yields(&node.operands[1]));
            // A source that has no value yet must not pass for one of unknown length.
            let rounds = if *source == Facts::Nothing { return none } else { source.length() };
            Yields {
                count: each.count.apply(BinaryOp::Multiply, rounds),
                item: each.item,
                sum: each.sum.apply(BinaryOp::Multiply, up_to(rounds.high)),
                product: each.product.saturating_pow(rounds.high.min(128) as u32),
            }
        }
        _ => none,
    })
}

/// For a sum or a product of Ints, the facts hold for the total so far at every step too.
pub fn of_fold(reducer: Reducer, body: &Node, ty: &Type) -> Facts {
    let Yields { count, item, sum, product } = yields(body);
    match reducer {
        Reducer::Sum if *ty == Type::Int => integer(sum),
        Reducer::Product if *ty == Type::Int => {
            let is_natural = item == Facts::Nothing || item.range().low >= 0;
            integer(Interval::new(if is_natural { 0 } else { -product }, product))
        }
        Reducer::Count => integer(up_to(count.high)),
        Reducer::Min | Reducer::Max => item,
        Reducer::List | Reducer::Set | Reducer::Map => gathered(ty, count, item),
        _ => Facts::of_type(ty),
    }
}
