//! Labelled figures with their intervals on one axis: a forest plot, or a leaderboard.

use super::axis::Axis;
use super::figure::{Figure, Unit};
use super::svg::{Anchor, Ink, Mark, Medium, Svg, fitted, width_of};

pub struct Intervals {
    pub axis: String,
    /// Rows under their headings. The only group of a plot goes without its heading.
    pub groups: Vec<(String, Vec<Row>)>,
}

pub struct Row {
    pub label: String,
    pub figure: Figure,
    pub mark: Mark,
    /// A last column, such as a conclusion.
    pub remark: String,
    /// The words on a rule that sets it apart from the rows below.
    pub parting: Option<String>,
}

impl Row {
    pub fn new(label: impl Into<String>, figure: Figure, mark: Mark) -> Self {
        Self {
            label: label.into(),
            figure,
            mark,
            remark: String::new(),
            parting: None,
        }
    }
}

const LINE: f64 = 22.0;
const GAP: f64 = 20.0;

/// Where the parts of a row go. On a phone the words are on a line of their own, above the bar.
struct Columns {
    is_stacked: bool,
    label: (f64, f64),
    bars: (f64, f64),
    value_end: f64,
    remark: f64,
}

impl Intervals {
    pub(super) fn rows(&self) -> impl Iterator<Item = &Row> + Clone {
        self.groups.iter().flat_map(|(_, rows)| rows)
    }

    fn columns(&self, svg: &Svg) -> Columns {
        let widest = |text: fn(&Row) -> String| {
            self.rows()
                .map(|row| width_of(&text(row)))
                .fold(0.0, f64::max)
        };
        let (value, interval) = (
            widest(|row| row.figure.value()),
            widest(|row| row.figure.interval()),
        );
        let is_stacked = svg.medium == Medium::Phone;
        let remarks = if is_stacked {
            0.0
        } else {
            widest(|row| row.remark.clone())
        };
        let remark = svg.width - remarks;
        let value_end = remark - if remarks > 0.0 { 14.0 } else { 0.0 } - interval - 6.0;
        if is_stacked {
            let (label, bars) = ((0.0, value_end - value - 8.0), (14.0, svg.width - 18.0));
            return Columns {
                is_stacked,
                label,
                bars,
                value_end,
                remark,
            };
        }
        let indent = if self.groups.len() > 1 { 12.0 } else { 0.0 };
        let label = (
            indent,
            widest(|row| row.label.clone()).min(svg.width * 0.36),
        );
        Columns {
            is_stacked,
            label,
            bars: (indent + label.1 + GAP, value_end - value - GAP),
            value_end,
            remark,
        }
    }

    /// Returns the height.
    pub(super) fn draw(&self, svg: &mut Svg) -> f64 {
        let columns = self.columns(svg);
        let (left, right) = columns.bars;
        let steps = (((right - left) / 48.0) as i32).clamp(3, 8);
        let axis = Axis::holding(
            self.rows().map(|row| &row.figure),
            Some(0.0),
            columns.bars,
            steps,
        );
        let has_null = self.rows().any(|row| row.figure.unit == Unit::Points);
        let grid = |svg: &mut Svg, top: f64, bottom: f64| {
            axis.ticks()
                .for_each(|(x, _)| svg.line((x, top), (x, bottom), Ink::Grid));
            if has_null {
                svg.line((axis.at(0.0), top), (axis.at(0.0), bottom), Ink::Text);
            }
        };
        let mut y = 2.0;
        for (heading, rows) in self.groups.iter().filter(|(_, rows)| !rows.is_empty()) {
            if self.groups.len() > 1 {
                svg.heading((0.0, y + LINE / 2.0), &fitted(heading, svg.width * 0.9));
                y += LINE;
            }
            if !columns.is_stacked {
                let lines = rows.len() + rows.iter().filter(|row| row.parting.is_some()).count();
                grid(svg, y, y + LINE * lines as f64 + 4.0);
            }
            for row in rows {
                let words = y + LINE / 2.0;
                if columns.is_stacked {
                    grid(svg, y + LINE - 2.0, y + LINE + 14.0);
                    y += 17.0;
                }
                svg.linked(&row.label, &row.figure, |svg| {
                    row.draw(svg, &columns, &axis, words, y + LINE / 2.0)
                });
                y += LINE;
                if let Some(words) = &row.parting {
                    let middle = y + LINE / 2.0;
                    svg.line(
                        (0.0, middle),
                        (svg.width - width_of(words) - 4.0, middle),
                        Ink::Text,
                    );
                    svg.text((svg.width, middle), words, Anchor::End, Ink::Text);
                    y += LINE;
                }
            }
            y += 4.0;
        }
        svg.line((left, y), (right, y), Ink::Muted);
        for (x, label) in axis.ticks() {
            svg.line((x, y), (x, y + 4.0), Ink::Muted);
            svg.text((x, y + 14.0), &label, Anchor::Middle, Ink::Muted);
        }
        let title = fitted(&self.axis, svg.width);
        let middle = f64::midpoint(left, right).max(width_of(&title) / 2.0);
        svg.text((middle, y + 35.0), &title, Anchor::Middle, Ink::Text);
        y + 46.0
    }
}

impl Row {
    fn draw(&self, svg: &mut Svg, columns: &Columns, axis: &Axis, words: f64, y: f64) {
        let figure = &self.figure;
        svg.text(
            (columns.label.0, words),
            &fitted(&self.label, columns.label.1),
            Anchor::Start,
            Ink::Text,
        );
        svg.text(
            (columns.value_end, words),
            &figure.value(),
            Anchor::End,
            Ink::Text,
        );
        svg.text(
            (columns.value_end + 6.0, words),
            &figure.interval(),
            Anchor::Start,
            Ink::Muted,
        );
        if !columns.is_stacked && !self.remark.is_empty() {
            svg.text(
                (columns.remark, words),
                &self.remark,
                Anchor::Start,
                Ink::Text,
            );
        }
        if let Some((low, high)) = figure.estimate.interval {
            svg.bar(
                (axis.at(low), y),
                (axis.at(high), y),
                self.mark.ink(),
                figure,
                false,
            );
        }
        if let Some(value) = figure.estimate.value {
            svg.mark((axis.at(value), y), self.mark);
        }
    }
}
