//! A table of Grundy numbers as colours that grow lighter with the value. Zeros, the lost positions, stand apart.

use super::axis::round_step;
use super::scene::{Anchor, Font, Ink, Pen, Rect, Scene, Shape};
use super::text;
use crate::base::grouped;

/// The most rows and columns that are drawn.
pub const MAX_SIDE: usize = 128;

const LONGEST_SIDE: f64 = 680.0;
const NUMBER_FONT: Font = Font::sans(11.0);
const TICK_FONT: Font = Font::sans(11.0).ink(Ink::MUTED);
const RAMP: [[f64; 3]; 3] = [[38.0, 62.0, 128.0], [46.0, 150.0, 150.0], [246.0, 232.0, 130.0]];
const SHADES: u64 = 32;
const ZERO: Ink = Ink::fixed(0x05070a);
const ON_DARK: Ink = Ink::fixed(0xfefefe);

#[derive(Clone, Debug)]
pub struct HeatMap {
    pub rows: Side,
    pub columns: Side,
    /// By row, then by column.
    pub values: Vec<Vec<u64>>,
}

#[derive(Clone, Debug)]
pub struct Side {
    pub name: String,
    /// What each row, or each column, stands for.
    pub labels: Vec<i64>,
}

impl HeatMap {
    pub(super) fn scene(&self) -> Scene {
        let greatest = self.values.iter().flatten().copied().max().unwrap_or(0);
        let count = self.rows.labels.len().max(self.columns.labels.len()).max(1) as f64;
        let roomy = (NUMBER_FONT.width(&greatest.to_string()) + 6.0).max(20.0);
        let numbered = roomy * count <= 1.3 * LONGEST_SIDE;
        let side = (LONGEST_SIDE / count).floor().min(30.0).max(if numbered { roomy.ceil() } else { 1.0 });
        let mut scene = Scene::default();
        for (row, values) in self.values.iter().enumerate() {
            for (column, &value) in values.iter().enumerate() {
                let centre = ((column as f64 + 0.5) * side, (row as f64 + 0.5) * side);
                let (fill, ink) = colours(value, greatest);
                scene.rect(Rect::around(centre, side, side), Pen::solid(fill));
                if numbered {
                    scene.text(centre, Anchor::Middle, NUMBER_FONT.ink(ink), &value.to_string());
                } else if value == 0 {
                    scene.add(Shape::Circle(centre, side / 3.5, Pen::solid(ON_DARK)));
                }
            }
        }
        self.label_sides(&mut scene, side);
        if !numbered {
            let top = self.rows.labels.len() as f64 * side + 16.0;
            scene.place(key(greatest), (0.0, top));
        }
        scene
    }

    fn label_sides(&self, scene: &mut Scene, side: f64) {
        let widest = |labels: &[i64]| TICK_FONT.widest(labels.iter().map(i64::to_string));
        let spaced = |labels: &[i64], room: f64| {
            let every = round_step(room / side).max(1.0) as usize;
            let places = labels.iter().enumerate().step_by(every);
            places.map(|(place, label)| ((place as f64 + 0.5) * side, label.to_string())).collect::<Vec<_>>()
        };
        for (x, label) in spaced(&self.columns.labels, widest(&self.columns.labels) + 5.0) {
            scene.text((x, -10.0), Anchor::Middle, TICK_FONT, &label);
        }
        for (y, label) in spaced(&self.rows.labels, 16.0) {
            scene.text((-6.0, y), Anchor::End, TICK_FONT, &label);
        }
        let (width, height) = (self.columns.labels.len() as f64 * side, self.rows.labels.len() as f64 * side);
        let font = Font::sans(13.0);
        scene.text((width / 2.0, -28.0), Anchor::Middle, font, &text::label(&self.columns.name));
        scene.text((-widest(&self.rows.labels) - 16.0, height / 2.0), Anchor::End, font, &text::label(&self.rows.name));
    }
}

/// A cell's colour, and that of text on it.
fn colours(value: u64, greatest: u64) -> (Ink, Ink) {
    if value == 0 {
        return (ZERO, ON_DARK);
    }
    let share = ((value - 1) as f64 / (greatest - 1).max(1) as f64 * SHADES as f64).round() / SHADES as f64;
    let (from, to, along) =
        if share < 0.5 { (RAMP[0], RAMP[1], 2.0 * share) } else { (RAMP[1], RAMP[2], 2.0 * share - 1.0) };
    let colour = (0..3).fold(0, |colour, part| colour << 8 | (from[part] + along * (to[part] - from[part])) as u32);
    (Ink::fixed(colour), if share < 0.38 { ON_DARK } else { ZERO })
}

fn key(greatest: u64) -> Scene {
    let mut key = Scene::default();
    key.text((-6.0, 0.0), Anchor::End, TICK_FONT, "0");
    key.rect(Rect::around((6.0, 0.0), 12.0, 12.0), Pen::solid(ZERO));
    key.add(Shape::Circle((6.0, 0.0), 3.4, Pen::solid(ON_DARK)));
    if greatest > 0 {
        key.text((44.0, 0.0), Anchor::End, TICK_FONT, "1");
        for shade in 0..=SHADES {
            let value = 1 + ((greatest - 1) as f64 * shade as f64 / SHADES as f64).round() as u64;
            key.rect(Rect::new((50.0 + 6.0 * shade as f64, -6.0), 6.0, 12.0), Pen::solid(colours(value, greatest).0));
        }
        key.text((62.0 + 6.0 * SHADES as f64, 0.0), Anchor::Start, TICK_FONT, &grouped(greatest));
    }
    key
}
