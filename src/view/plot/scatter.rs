//! Labelled points with error bars both ways.

use super::axis::Axis;
use super::figure::Figure;
use super::labels::{self, Area, Label};
use super::svg::{Anchor, Ink, Mark, Medium, Svg, fitted, width_of};

pub struct Scatter {
    pub x_axis: String,
    pub y_axis: String,
    /// For precision against recall: the beta of the F-score whose curves take the place of the grid.
    pub contours: Option<f64>,
    pub points: Vec<Point>,
}

/// On the page, a point has the link of its `y`.
pub struct Point {
    pub label: String,
    pub x: Figure,
    pub y: Figure,
    pub mark: Mark,
}

/// A point and where it is drawn.
struct Placed<'a> {
    point: &'a Point,
    centre: (f64, f64),
}

/// A label further from its point than this gets a line to it.
const LEADER_FROM: f64 = 10.0;

impl Scatter {
    pub(super) fn defined(&self) -> impl Iterator<Item = (&Point, (f64, f64))> {
        self.points
            .iter()
            .filter_map(|point| Some((point, point.x.estimate.value.zip(point.y.estimate.value)?)))
    }

    /// Returns the height.
    pub(super) fn draw(&self, svg: &mut Svg) -> f64 {
        let is_phone = svg.medium == Medium::Phone;
        let steps = if is_phone { 4 } else { 8 };
        let label_room = if is_phone { 120.0 } else { 200.0 };
        let tall = if self.contours.is_some() && !is_phone {
            520.0
        } else {
            420.0
        };
        let bottom = if self.points.len() > 6 { tall } else { 320.0 };
        let margin = self.contours.map_or(22.0, |beta| {
            width_of(&contour_name(beta, 0.5)).min(80.0) + 6.0
        });
        let frame = Area {
            left: 60.0,
            top: 10.0,
            right: svg.width - margin,
            bottom,
        };
        let across = Axis::holding(
            self.points.iter().map(|point| &point.x),
            None,
            (frame.left, frame.right),
            steps,
        );
        let up = Axis::holding(
            self.points.iter().map(|point| &point.y),
            None,
            (frame.bottom, frame.top),
            8,
        );
        self.draw_axes(svg, &frame, &across, &up);
        if let Some(beta) = self.contours {
            draw_contours(svg, beta, &across, &up);
        }

        let points: Vec<Placed> = self
            .defined()
            .map(|(point, (x, y))| Placed {
                point,
                centre: (across.position(x), up.position(y)),
            })
            .collect();
        let bars = draw_bars(svg, &points, &across, &up);
        draw_labelled_marks(svg, &points, &bars, &frame, label_room);
        bottom + 46.0
    }

    fn draw_axes(&self, svg: &mut Svg, frame: &Area, across: &Axis, up: &Axis) {
        for (y, label) in up.ticks() {
            match self.contours {
                Some(_) => svg.line((frame.left - 4.0, y), (frame.left, y), Ink::Muted),
                None => svg.line((frame.left, y), (frame.right, y), Ink::Grid),
            }
            svg.text((frame.left - 7.0, y), &label, Anchor::End, Ink::Muted);
        }
        if self.contours.is_some() {
            svg.line(
                (frame.left, frame.top),
                (frame.left, frame.bottom),
                Ink::Muted,
            );
        }
        svg.line(
            (frame.left, frame.bottom),
            (frame.right, frame.bottom),
            Ink::Muted,
        );
        for (x, label) in across.ticks() {
            svg.line((x, frame.bottom), (x, frame.bottom + 4.0), Ink::Muted);
            svg.text((x, frame.bottom + 14.0), &label, Anchor::Middle, Ink::Muted);
        }
        svg.text(
            (frame.middle().0, frame.bottom + 35.0),
            &self.x_axis,
            Anchor::Middle,
            Ink::Text,
        );
        svg.upright((8.0, frame.middle().1), &self.y_axis);
    }
}

/// Returns the areas that the bars cover.
fn draw_bars(svg: &mut Svg, points: &[Placed], across: &Axis, up: &Axis) -> Vec<Area> {
    let mut areas = Vec::new();
    for &Placed {
        point,
        centre: (x, y),
    } in points
    {
        let mut draw = |from: (f64, f64), to: (f64, f64), figure: &Figure| {
            svg.bar(from, to, point.mark.ink(), figure, true);
            areas.push(Area {
                left: from.0 - 1.0,
                top: from.1 - 1.0,
                right: to.0 + 1.0,
                bottom: to.1 + 1.0,
            });
        };
        if let Some((low, high)) = point.x.estimate.interval {
            draw(
                (across.position(low), y),
                (across.position(high), y),
                &point.x,
            );
        }
        if let Some((low, high)) = point.y.estimate.interval {
            draw((x, up.position(high)), (x, up.position(low)), &point.y);
        }
    }
    areas
}

/// `label_room` is the greatest width of a label.
fn draw_labelled_marks(
    svg: &mut Svg,
    points: &[Placed],
    bars: &[Area],
    frame: &Area,
    label_room: f64,
) {
    let mut texts = Vec::new();
    let mut labels = Vec::new();
    for placed in points {
        let text = fitted(&placed.point.label, label_room);
        labels.push(Label {
            point: placed.centre,
            width: width_of(&text),
        });
        texts.push(text);
    }
    let areas = labels::place(&labels, bars, frame);
    for (index, &Placed { point, centre }) in points.iter().enumerate() {
        let area = areas[index];
        svg.linked(&point.label, &point.y, |svg| {
            if area.distance_to(centre) > LEADER_FROM {
                svg.line(centre, area.nearest_to(centre), Ink::Text);
            }
            svg.mark(centre, point.mark);
            svg.text(area.middle(), &texts[index], Anchor::Middle, Ink::Text);
        });
    }
}

fn contour_name(beta: f64, score: f64) -> String {
    format!("F{beta} {:.0}%", score * 100.0)
}

/// A curve for each tenth of F-score, named where it meets the right edge.
fn draw_contours(svg: &mut Svg, beta: f64, across: &Axis, up: &Axis) {
    const STEPS: u32 = 60;
    let (left, right) = across.range();
    let (low, high) = up.range();
    let weight = beta * beta;
    for score in (1..10).map(|tenth| f64::from(tenth) / 10.0) {
        // Each curve falls as recall rises. It comes in at the top, or at the left edge.
        let recall_at_top = weight * score * high / ((1.0 + weight) * high - score);
        if (1.0 + weight) * high <= score || recall_at_top >= right {
            continue;
        }
        let curve_point = |step: u32| {
            let first = recall_at_top.max(left);
            let share = f64::from(step) / f64::from(STEPS);
            // The steps are shortest where the curve is steepest.
            let recall = first + (right - first) * share * share;
            let precision = score * recall / ((1.0 + weight) * recall - weight * score);
            if precision >= low {
                Some((across.position(recall), up.position(precision.min(high))))
            } else {
                None
            }
        };
        let points: Vec<_> = (0..=STEPS).filter_map(curve_point).collect();
        if points.len() > 1 {
            svg.curve(&points, Ink::Grid);
        }
        if let Some((x, y)) = curve_point(STEPS) {
            svg.text(
                (x + 5.0, y),
                &fitted(&contour_name(beta, score), 80.0),
                Anchor::Start,
                Ink::Muted,
            );
        }
    }
}
