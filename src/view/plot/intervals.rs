//! Labelled figures with their intervals on one axis: a forest plot, or a leaderboard.

use super::axis::Axis;
use super::figure::{Figure, Unit};
use super::svg::{Anchor, Ink, Mark, Medium, Svg, fitted, width_of};

pub struct Intervals {
    pub axis: String,
    pub groups: Vec<Group>,
}

pub struct Group {
    /// It is drawn only if the plot has several groups.
    pub heading: String,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub label: String,
    pub figure: Figure,
    pub mark: Mark,
    /// A last column, such as a conclusion.
    pub remark: String,
    /// The words on a line that separates this row from those below.
    pub divider: Option<String>,
}

impl Row {
    pub fn new(label: impl Into<String>, figure: Figure, mark: Mark) -> Self {
        Self {
            label: label.into(),
            figure,
            mark,
            remark: String::new(),
            divider: None,
        }
    }

    pub fn with_remark(mut self, remark: impl Into<String>) -> Self {
        self.remark = remark.into();
        self
    }
}

const LINE: f64 = 22.0;
const GAP: f64 = 20.0;

/// Where the parts of a row go. On a phone the words are on a line of their own, above the bar.
struct Columns {
    is_stacked: bool,
    label_start: f64,
    label_width: f64,
    /// The left and the right end of the axis.
    bars: (f64, f64),
    value_end: f64,
    remark_start: f64,
}

impl Intervals {
    pub fn ungrouped(axis: String, rows: Vec<Row>) -> Self {
        let group = Group {
            heading: String::new(),
            rows,
        };
        Self {
            axis,
            groups: vec![group],
        }
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &Row> + Clone {
        self.groups.iter().flat_map(|group| &group.rows)
    }

    fn columns(&self, svg: &Svg) -> Columns {
        let widest = |text: fn(&Row) -> String| {
            self.rows()
                .map(|row| width_of(&text(row)))
                .fold(0.0, f64::max)
        };
        let value_width = widest(|row| row.figure.value());
        let interval_width = widest(|row| row.figure.interval());
        let is_stacked = svg.medium == Medium::Phone;
        let remark_width = if is_stacked {
            0.0
        } else {
            widest(|row| row.remark.clone())
        };
        let remark_start = svg.width - remark_width;
        let remark_gap = if remark_width > 0.0 { 14.0 } else { 0.0 };
        let value_end = remark_start - remark_gap - interval_width - 6.0;
        if is_stacked {
            return Columns {
                is_stacked,
                label_start: 0.0,
                label_width: value_end - value_width - 8.0,
                bars: (14.0, svg.width - 18.0),
                value_end,
                remark_start,
            };
        }
        let label_start = if self.groups.len() > 1 { 12.0 } else { 0.0 };
        let label_width = widest(|row| row.label.clone()).min(svg.width * 0.36);
        Columns {
            is_stacked,
            label_start,
            label_width,
            bars: (
                label_start + label_width + GAP,
                value_end - value_width - GAP,
            ),
            value_end,
            remark_start,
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
        let has_zero_line = self.rows().any(|row| row.figure.unit == Unit::Points);
        let grid = |svg: &mut Svg, top: f64, bottom: f64| {
            for (x, _) in axis.ticks() {
                svg.line((x, top), (x, bottom), Ink::Grid);
            }
            if has_zero_line {
                svg.line(
                    (axis.position(0.0), top),
                    (axis.position(0.0), bottom),
                    Ink::Text,
                );
            }
        };
        let mut y = 2.0;
        for Group { heading, rows } in self.groups.iter().filter(|group| !group.rows.is_empty()) {
            if self.groups.len() > 1 {
                svg.heading((0.0, y + LINE / 2.0), &fitted(heading, svg.width * 0.9));
                y += LINE;
            }
            if !columns.is_stacked {
                let lines = rows.len() + rows.iter().filter(|row| row.divider.is_some()).count();
                grid(svg, y, y + LINE * lines as f64 + 4.0);
            }
            for row in rows {
                let text_y = y + LINE / 2.0;
                if columns.is_stacked {
                    grid(svg, y + LINE - 2.0, y + LINE + 14.0);
                    y += 17.0;
                }
                svg.linked(&row.label, &row.figure, |svg| {
                    row.draw(svg, &columns, &axis, text_y, y + LINE / 2.0)
                });
                y += LINE;
                if let Some(words) = &row.divider {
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
    fn draw(&self, svg: &mut Svg, columns: &Columns, axis: &Axis, text_y: f64, y: f64) {
        let figure = &self.figure;
        svg.text(
            (columns.label_start, text_y),
            &fitted(&self.label, columns.label_width),
            Anchor::Start,
            Ink::Text,
        );
        svg.text(
            (columns.value_end, text_y),
            &figure.value(),
            Anchor::End,
            Ink::Text,
        );
        svg.text(
            (columns.value_end + 6.0, text_y),
            &figure.interval(),
            Anchor::Start,
            Ink::Muted,
        );
        if !columns.is_stacked && !self.remark.is_empty() {
            svg.text(
                (columns.remark_start, text_y),
                &self.remark,
                Anchor::Start,
                Ink::Text,
            );
        }
        if let Some((low, high)) = figure.estimate.interval {
            svg.bar(
                (axis.position(low), y),
                (axis.position(high), y),
                self.mark.ink(),
                figure,
                false,
            );
        }
        if let Some(value) = figure.estimate.value {
            svg.mark((axis.position(value), y), self.mark);
        }
    }
}
