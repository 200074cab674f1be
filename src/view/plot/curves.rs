//! Lines of a rate against a count, each named at its end.

use super::axis::Axis;
use super::figure::{Figure, Unit};
use super::labels::Area;
use super::svg::{Anchor, FONT_SIZE, Ink, Mark, Medium, Svg, fitted, width_of};
use crate::model::estimate::Estimate;

pub struct Curves {
    /// A file of its own has no heading around it, so it carries this, and the lines' descriptions.
    pub title: String,
    pub x_axis: String,
    pub y_axis: String,
    pub lines: Vec<Line>,
    /// A count that gets an upright rule, with the rule's name.
    pub marked: Option<(usize, String)>,
}

pub struct Line {
    pub label: String,
    pub description: Option<String>,
    /// At the counts 1, 2 and so on. All lines have as many.
    pub rates: Vec<f64>,
    pub mark: Mark,
}

/// The room between the end of a line and its label, which a leader crosses.
const LEADER: f64 = 22.0;
/// Lines cross, so each has dashes of its own, besides its colour.
const DASHES: [&str; 8] = [
    "none",
    "7 3",
    "2 2",
    "9 3 2 3",
    "14 4",
    "2 6",
    "4 4",
    "9 3 2 3 2 3",
];
const LABEL_HEIGHT: f64 = FONT_SIZE + 3.0;

impl Curves {
    pub(super) fn n_points(&self) -> usize {
        self.lines.first().map_or(0, |line| line.rates.len())
    }

    /// Returns the height. The lines must have two points or more.
    pub(super) fn draw(&self, svg: &mut Svg) -> f64 {
        let is_phone = svg.medium == Medium::Phone;
        let widest = self.lines.iter().map(|line| width_of(&line.label));
        let label_room = widest
            .fold(0.0, f64::max)
            .min(if is_phone { 80.0 } else { 180.0 });
        let stands_alone = svg.medium == Medium::Paper;
        let top = if stands_alone { 54.0 } else { 22.0 };
        let frame = Area {
            left: 60.0,
            top,
            right: svg.width - label_room - LEADER - 2.0,
            bottom: top + 280.0,
        };
        let up = self.vertical_axis(&frame);
        self.draw_axes(svg, &frame, &up, if is_phone { 5 } else { 20 });

        let mut ends = Vec::new();
        for (index, line) in self.lines.iter().enumerate() {
            let ink = Ink::Series(index);
            let points: Vec<(f64, f64)> = (1..)
                .zip(&line.rates)
                .map(|(count, rate)| (self.position(count, &frame), up.position(*rate)))
                .collect();
            svg.dashed_curve(&points, ink, DASHES[index % DASHES.len()]);
            let at_rule = self
                .marked
                .as_ref()
                .and_then(|(count, _)| points.get(count - 1));
            for point in at_rule.into_iter().chain(points.last()) {
                svg.mark_in(*point, line.mark, ink);
            }
            let label = fitted(&line.label, label_room);
            ends.extend(points.last().map(|&(_, y)| (y, label, ink)));
        }
        draw_labels(svg, ends, &frame);
        let height = frame.bottom + 46.0;
        if !stands_alone {
            return height;
        }
        svg.heading((0.0, 10.0), &fitted(&self.title, svg.width));
        self.draw_descriptions(svg, height, label_room)
    }

    /// Returns the height with them.
    fn draw_descriptions(&self, svg: &mut Svg, top: f64, label_room: f64) -> f64 {
        let indent = label_room + 10.0;
        let mut y = top + 16.0;
        for (index, line) in self.lines.iter().enumerate() {
            let Some(description) = &line.description else {
                continue;
            };
            let label = fitted(&line.label, label_room);
            svg.text((0.0, y), &label, Anchor::Start, Ink::Series(index));
            for part in wrapped(description, svg.width - indent) {
                svg.text((indent, y), &part, Anchor::Start, Ink::Muted);
                y += LABEL_HEIGHT + 1.0;
            }
        }
        y - 6.0
    }

    fn position(&self, count: usize, frame: &Area) -> f64 {
        let share = (count - 1) as f64 / (self.n_points() - 1) as f64;
        frame.left + 8.0 + share * (frame.right - frame.left - 8.0)
    }

    fn vertical_axis(&self, frame: &Area) -> Axis {
        let rates = self.lines.iter().flat_map(|line| &line.rates);
        let highest = Estimate {
            value: rates.copied().reduce(f64::max),
            interval: None,
        };
        let highest = Figure::new(highest, Unit::Percent, 0);
        let ends = (frame.bottom, frame.top);
        Axis::holding([&highest].into_iter(), Some(0.0), ends, 8)
    }

    fn draw_axes(&self, svg: &mut Svg, frame: &Area, up: &Axis, most_ticks: usize) {
        for (y, label) in up.ticks() {
            svg.line((frame.left, y), (frame.right, y), Ink::Grid);
            svg.text((frame.left - 7.0, y), &label, Anchor::End, Ink::Muted);
        }
        let bottom = frame.bottom;
        svg.line((frame.left, bottom), (frame.right, bottom), Ink::Muted);
        for count in (1..=self.n_points()).step_by(self.n_points().div_ceil(most_ticks)) {
            let x = self.position(count, frame);
            svg.line((x, bottom), (x, bottom + 4.0), Ink::Muted);
            let label = count.to_string();
            svg.text((x, bottom + 14.0), &label, Anchor::Middle, Ink::Muted);
        }
        if let Some((count, name)) = &self.marked
            && *count <= self.n_points()
        {
            let x = self.position(*count, frame);
            svg.line((x, frame.top), (x, bottom), Ink::Muted);
            svg.text((x, frame.top - 11.0), name, Anchor::Middle, Ink::Muted);
        }
        let (x, y) = frame.middle();
        svg.text((x, bottom + 35.0), &self.x_axis, Anchor::Middle, Ink::Text);
        svg.upright((8.0, y), &self.y_axis);
    }
}

/// `ends` are the heights at which the lines end, with their labels. Labels that would overlap are moved apart.
fn draw_labels(svg: &mut Svg, mut ends: Vec<(f64, String, Ink)>, frame: &Area) {
    ends.sort_by(|(first, ..), (second, ..)| first.total_cmp(second));
    let mut highest_free = frame.top;
    for (index, (end, label, ink)) in ends.iter().enumerate() {
        let n_below = ends.len() - 1 - index;
        let lowest_free = frame.bottom - n_below as f64 * LABEL_HEIGHT;
        let y = end.max(highest_free).min(lowest_free);
        let x = frame.right + LEADER;
        svg.line((frame.right + 6.0, *end), (x - 3.0, y), Ink::Muted);
        svg.text((x, y), label, Anchor::Start, *ink);
        highest_free = y + LABEL_HEIGHT;
    }
}

/// The text as lines that are no wider than `room`.
fn wrapped(text: &str, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if width_of(&format!("{line} {word}")) <= room => {
                *line += &format!(" {word}");
            }
            _ => lines.push(fitted(word, room)),
        }
    }
    lines
}
