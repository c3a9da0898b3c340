//! The graph of a small game, in layers with every move pointing down.
//!
//! A position lies one layer below the lowest that leads to it. A move that skips layers gets a waypoint in each, so
//! that it passes between the boxes. Each layer is then sorted and shifted towards its neighbours, a few times over.

use super::scene::{Anchor, Font, Ink, Pen, Point, Rect, Scene, Shape};
use super::text;

const NAME_FONT: Font = Font::sans(11.0);
const VALUE_FONT: Font = Font::sans(13.0).bold();
/// The width at which a name wraps, in ems.
const NAME_WIDTH: f64 = 16.0;
/// A box's height without its name.
const BARE_HEIGHT: f64 = 26.0;
const GAP: f64 = 11.0;
const ARROW: f64 = 7.0;
const SWEEPS: usize = 12;

/// It has no cycles.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    pub value: String,
    /// The player to move loses here.
    pub lost: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub kind: EdgeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    Either,
    /// A move of an impartial game that wins.
    Winning,
    Left,
    Right,
}

/// A box or a waypoint. The boxes come first, in the order of the nodes.
#[derive(Default)]
struct Slot {
    layer: usize,
    width: f64,
    x: f64,
    /// The slots joined to it in the layer above, and in the layer below.
    neighbours: [Vec<usize>; 2],
}

impl Node {
    /// A sum breaks between its parts, and a part only if it is long.
    fn name_lines(&self) -> Vec<String> {
        let lines = text::fill(self.name.split_inclusive(" + "), "", NAME_WIDTH);
        lines.iter().flat_map(|line| text::wrap(line, 1.5 * NAME_WIDTH)).collect()
    }
}

impl Graph {
    /// Removes the values, and what gives them away.
    pub fn blank(&mut self) {
        for node in &mut self.nodes {
            (node.value, node.lost) = (String::new(), false);
        }
        for edge in self.edges.iter_mut().filter(|edge| edge.kind == EdgeKind::Winning) {
            edge.kind = EdgeKind::Either;
        }
    }

    pub(super) fn scene(&self) -> Scene {
        let (mut slots, routes) = self.slots();
        arrange(&mut slots);
        let links = routes.iter().flat_map(|route| route.windows(2));
        let longest = links.map(|link| (slots[link[0]].x - slots[link[1]].x).abs()).fold(0.0, f64::max);
        let lines = self.nodes.iter().map(|node| node.name_lines().len()).max().unwrap_or(0);
        let height = BARE_HEIGHT + lines as f64 * NAME_FONT.line_height();
        let pitch = height + (longest / 5.0).clamp(36.0, 80.0);
        let top = |slot: usize| slots[slot].layer as f64 * pitch;
        // Edges share out the side of a box, in the order of their other ends.
        let port = |slot: usize, side: usize, other: usize| {
            let Slot { x, width, neighbours, .. } = &slots[slot];
            let rank = neighbours[side].iter().filter(|&&next| slots[next].x < slots[other].x).count();
            x + width * ((rank as f64 + 1.0) / (neighbours[side].len() as f64 + 1.0) - 0.5)
        };

        let mut scene = Scene::default();
        for (edge, route) in self.edges.iter().zip(&routes) {
            let ends = |link: &[usize]| {
                [(port(link[0], 1, link[1]), top(link[0]) + height), (port(link[1], 0, link[0]), top(link[1]))]
            };
            arrow(&mut scene, route.windows(2).flat_map(ends).collect(), edge.kind);
        }
        for (index, node) in self.nodes.iter().enumerate() {
            let Slot { x, width, .. } = slots[index];
            let (line, fill) = if node.lost { (2.8, Ink::PALE_YELLOW) } else { (1.0, Ink::PAPER) };
            let rect = Rect::new((x - width / 2.0, top(index)), width, height);
            scene.add(Shape::Rect(rect, 6.0, Pen::line(Ink::TEXT, line).filled(fill)));
            scene.lines((x, rect.top + 4.0), Anchor::Middle, NAME_FONT, &node.name_lines());
            scene.text((x, rect.bottom - 12.0), Anchor::Middle, VALUE_FONT, &text::label(&node.value));
        }
        scene
    }

    /// The slots, and for each edge those that it passes through.
    fn slots(&self) -> (Vec<Slot>, Vec<Vec<usize>>) {
        let width = |node: &Node| NAME_FONT.widest(node.name_lines()).max(VALUE_FONT.width(&text::label(&node.value)));
        let mut slots: Vec<Slot> =
            self.nodes.iter().map(|node| Slot { width: width(node) + 16.0, ..Slot::default() }).collect();
        for _ in &self.nodes {
            for edge in &self.edges {
                slots[edge.to].layer = slots[edge.to].layer.max(slots[edge.from].layer + 1);
            }
        }
        let mut routes = Vec::new();
        for edge in &self.edges {
            let mut route = vec![edge.from];
            for layer in slots[edge.from].layer + 1..slots[edge.to].layer {
                route.push(slots.len());
                slots.push(Slot { layer, ..Slot::default() });
            }
            route.push(edge.to);
            for link in route.windows(2) {
                slots[link[0]].neighbours[1].push(link[1]);
                slots[link[1]].neighbours[0].push(link[0]);
            }
            routes.push(route);
        }
        (slots, routes)
    }
}

fn arrange(slots: &mut [Slot]) {
    let depth = slots.iter().map(|slot| slot.layer + 1).max().unwrap_or(0);
    let mut layers: Vec<Vec<usize>> = vec![Vec::new(); depth];
    slots.iter().enumerate().for_each(|(index, slot)| layers[slot.layer].push(index));
    for sweep in 0..=SWEEPS {
        // The last sweeps look both ways, which straightens the long edges.
        let sides = if sweep + 4 > SWEEPS { 0..2 } else { sweep % 2..sweep % 2 + 1 };
        for layer in &layers {
            let target = |&index: &usize| {
                let pulls: Vec<f64> =
                    slots[index].neighbours[sides.clone()].iter().flatten().map(|&next| slots[next].x).collect();
                (if pulls.is_empty() { slots[index].x } else { pulls.iter().sum::<f64>() / pulls.len() as f64 }, index)
            };
            let mut targets: Vec<(f64, usize)> = layer.iter().map(target).collect();
            targets.sort_by(|a, b| a.0.total_cmp(&b.0));
            settle(slots, &targets);
        }
        layers.reverse();
    }
}

/// Puts slots in the given order as near their targets as their widths allow: those that collide move as one block.
fn settle(slots: &mut [Slot], targets: &[(f64, usize)]) {
    let mut offsets = Vec::new();
    // For each block, the sum of its members' targets for the layer's left end, and their number.
    let mut blocks: Vec<(f64, usize)> = Vec::new();
    let mut used = 0.0;
    for &(target, index) in targets {
        let offset = *offsets.push_mut(used + slots[index].width / 2.0);
        used += slots[index].width + GAP;
        let (mut sum, mut count) = (target - offset, 1);
        while let Some(before) = blocks.pop_if(|before| before.0 / before.1 as f64 > sum / count as f64) {
            (sum, count) = (sum + before.0, count + before.1);
        }
        blocks.push((sum, count));
    }
    let starts = blocks.into_iter().flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f64, count));
    for ((start, offset), &(_, index)) in starts.zip(offsets).zip(targets) {
        slots[index].x = start + offset;
    }
}

fn arrow(scene: &mut Scene, mut points: Vec<Point>, kind: EdgeKind) {
    let (ink, width, dashes): (Ink, f64, &[f64]) = match kind {
        EdgeKind::Either => (Ink::FAINT, 1.0, &[]),
        EdgeKind::Winning => (Ink::BLUE, 2.4, &[]),
        EdgeKind::Left => (Ink::BLUE, 1.4, &[]),
        EdgeKind::Right => (Ink::ORANGE, 1.4, &[5.0, 3.0]),
    };
    let Some((x, y)) = points.pop() else { return };
    points.push((x, y - ARROW));
    scene.add(Shape::Flow(points, Pen::line(ink, width).dashed(dashes)));
    scene.add(Shape::Polygon(vec![(x - 3.2, y - ARROW), (x + 3.2, y - ARROW), (x, y)], Pen::solid(ink)));
}
