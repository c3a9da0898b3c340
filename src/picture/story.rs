//! States that follow one another: side by side on paper, and one at a time on a page that steps.

use super::board::Board;
use super::scene::{Anchor, Font, Ink, Pen, Rect, Scene, Shape};
use super::{Figure, Motion, Picture, text};
use crate::base::grouped;

/// The most states that a story should hold.
pub const MAX_PANELS: usize = 500;
const MAX_PRINTED_PANELS: usize = 64;
const PAGE_WIDTH: f64 = 1000.0;
const CAPTION_FONT: Font = Font::sans(11.0);

#[derive(Clone, Debug)]
pub struct Story {
    pub panels: Vec<Panel>,
}

#[derive(Clone, Debug)]
pub struct Panel {
    pub caption: String,
    pub view: View,
}

#[derive(Clone, Debug)]
pub enum View {
    Board(Board),
    Text(String),
}

impl View {
    fn scene(&self, font: Font) -> Scene {
        match self {
            View::Board(board) => board.scene(),
            View::Text(state) => {
                let lines = text::block(state);
                let card = Rect::new((0.0, 0.0), font.widest(&lines), lines.len() as f64 * font.line_height());
                let mut scene = Scene::default();
                scene.add(Shape::Rect(card.grown(8.0), 4.0, Pen::solid(Ink::SHADE)));
                scene.lines((0.0, 0.0), Anchor::Start, font, &lines);
                scene
            }
        }
    }
}

impl Story {
    pub(super) fn notes(&self, motion: Motion) -> Vec<String> {
        match self.panels.len().saturating_sub(MAX_PRINTED_PANELS) {
            hidden @ 1.. if motion == Motion::Still => {
                vec![format!("{hidden} steps before the last are left out; an .html file has them.")]
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn scene(&self, motion: Motion) -> Scene {
        match motion {
            Motion::Still => self.side_by_side(),
            Motion::Stepped => self.one_at_a_time(),
        }
    }

    fn side_by_side(&self) -> Scene {
        let Some((last, earlier)) = self.panels.split_last() else { return Scene::default() };
        let captioned = |panel: &Panel| {
            let view = panel.view.scene(Font::mono(13.0));
            let mut scene = Scene::default();
            let room = scene.place(view, (0.0, 0.0));
            let caption = text::shorten(&panel.caption, 120);
            scene.paragraph((0.0, room.bottom + 4.0), Anchor::Start, CAPTION_FONT, &caption, room.width().max(130.0));
            scene
        };
        let printed = earlier.iter().take(MAX_PRINTED_PANELS - 1).chain([last]);
        Scene::tiled(printed.map(captioned).collect(), PAGE_WIDTH, 18.0)
    }

    fn one_at_a_time(&self) -> Scene {
        let mut scene = Scene::default();
        for (frame, panel) in self.panels.iter().enumerate() {
            scene.during(frame..frame + 1, |scene| _ = scene.place(panel.view.scene(Font::mono(20.0)), (0.0, 0.0)));
            scene.captions.push(panel.caption.clone());
        }
        scene
    }
}

/// A solution of `moves` moves, whose first panel is its start.
pub fn story(title: String, panels: Vec<Panel>, moves: usize, mut notes: Vec<String>) -> Picture {
    if panels.len() <= moves {
        notes.push(format!("Only the first {} of {} moves are drawn.", grouped(panels.len() - 1), grouped(moves)));
    }
    Picture { title, figure: Figure::Story(Story { panels }), notes }
}
