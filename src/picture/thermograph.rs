//! Thermographs, drawn the customary way: the tax runs upwards, and values grow to the left.

use super::plot::{Axis, Plot, Series, Style, Ticks};
use super::text;

/// A number's place on an axis, and its exact text.
pub type Labelled = (f64, String);

/// `walls` holds the corners of Left's wall and of Right's as (value, tax), from a tax of 0 up to the foot of the mast.
pub fn thermograph(walls: &[Vec<(Labelled, Labelled)>; 2]) -> Plot {
    // The mast's foot and the stops come first, so that theirs are the ticks kept where several collide.
    let ends = walls.iter().flat_map(|wall| wall.last().into_iter().chain(wall.first()));
    let corners: Vec<_> = ends.chain(walls.iter().flatten()).collect();
    let tick = |(at, exact): &Labelled| (*at, text::label(exact));
    let values = corners.iter().map(|(value, _)| tick(value)).collect();
    let taxes = corners.iter().map(|(_, tax)| tick(tax)).collect();

    let place = |(value, tax): &(Labelled, Labelled)| (value.0, tax.0);
    let (mean, temperature) = corners.first().map_or((0.0, 0.0), |foot| place(foot));
    let height = if temperature > 0.0 { 1.4 * temperature } else { 1.0 };
    let named = ["Left's wall", "Right's wall"].into_iter().zip(walls).filter(|(_, wall)| wall.len() > 1);
    let mut series: Vec<_> = named.map(|(name, wall)| Series::new(name, Style::Line, wall.iter().map(place))).collect();
    series.push(Series::new("mast", Style::Line, [(mean, temperature), (mean, height)]));
    Plot {
        x: Axis { reversed: true, ..Axis::new("value", Ticks::At(values)).including(&[mean - height, mean + height]) },
        y: Axis::new("temperature", Ticks::At(taxes)).including(&[0.0]),
        series,
        ..Plot::default()
    }
}
