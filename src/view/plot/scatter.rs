//! Labelled points with error bars both ways.

use super::axis::Axis;
use super::figure::Figure;
use super::labels::{self, Area};
use super::svg::{Anchor, Ink, Mark, Medium, Svg, fitted, width_of};

pub struct Scatter {
    pub x_axis: String,
    pub y_axis: String,
    /// For precision against recall: the beta of the F-score whose curves take the place of the grid.
    pub contours: Option<f64>,
    pub points: Vec<Point>,
}

/// It leads where `y` links to.
pub struct Point {
    pub label: String,
    pub x: Figure,
    pub y: Figure,
    pub mark: Mark,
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
        let (steps, label_room) = if svg.medium == Medium::Phone {
            (4, 120.0)
        } else {
            (8, 200.0)
        };
        let tall = if self.contours.is_some() && svg.medium != Medium::Phone {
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
        self.contours
            .into_iter()
            .for_each(|beta| draw_contours(svg, beta, &across, &up));

        let points: Vec<_> = self
            .defined()
            .map(|(point, (x, y))| (point, (across.at(x), up.at(y))))
            .collect();
        let mut bars = Vec::new();
        for &(point, (x, y)) in &points {
            let level = point
                .x
                .estimate
                .interval
                .map(|(low, high)| ((across.at(low), y), (across.at(high), y)));
            let upright = point
                .y
                .estimate
                .interval
                .map(|(low, high)| ((x, up.at(high)), (x, up.at(low))));
            for (ends, figure) in [(level, &point.x), (upright, &point.y)] {
                let Some((from, to)) = ends else { continue };
                svg.bar(from, to, point.mark.ink(), figure, true);
                bars.push(Area {
                    left: from.0 - 1.0,
                    top: from.1 - 1.0,
                    right: to.0 + 1.0,
                    bottom: to.1 + 1.0,
                });
            }
        }
        let texts: Vec<String> = points
            .iter()
            .map(|(point, _)| fitted(&point.label, label_room))
            .collect();
        let sized: Vec<_> = points
            .iter()
            .zip(&texts)
            .map(|((_, at), text)| (*at, width_of(text)))
            .collect();
        for ((&(point, at), text), area) in points
            .iter()
            .zip(&texts)
            .zip(labels::place(&sized, &bars, &frame))
        {
            svg.linked(&point.label, &point.y, |svg| {
                if area.distance_to(at) > LEADER_FROM {
                    svg.line(at, area.nearest_to(at), Ink::Text);
                }
                svg.mark(at, point.mark);
                svg.text(area.middle(), text, Anchor::Middle, Ink::Text);
            });
        }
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

fn contour_name(beta: f64, score: f64) -> String {
    format!("F{beta} {:.0}%", score * 100.0)
}

/// A curve for each tenth of F-score, named where it meets the right edge.
fn draw_contours(svg: &mut Svg, beta: f64, across: &Axis, up: &Axis) {
    const STEPS: u32 = 60;
    let ((left, right), (low, high), weight) = (across.range(), up.range(), beta * beta);
    for score in (1..10).map(|tenth| f64::from(tenth) / 10.0) {
        // Each curve falls as recall rises. It comes in at the top, or at the left edge.
        let at_top = weight * score * high / ((1.0 + weight) * high - score);
        if (1.0 + weight) * high <= score || at_top >= right {
            continue;
        }
        let at = |step: u32| {
            let (first, share) = (at_top.max(left), f64::from(step) / f64::from(STEPS));
            // The steps are shortest where the curve is steepest.
            let recall = first + (right - first) * share * share;
            let precision = score * recall / ((1.0 + weight) * recall - weight * score);
            (precision >= low).then(|| (across.at(recall), up.at(precision.min(high))))
        };
        let points: Vec<_> = (0..=STEPS).filter_map(at).collect();
        if points.len() > 1 {
            svg.curve(&points, Ink::Grid);
        }
        if let Some((x, y)) = at(STEPS) {
            svg.text(
                (x + 5.0, y),
                &fitted(&contour_name(beta, score), 80.0),
                Anchor::Start,
                Ink::Muted,
            );
        }
    }
}
