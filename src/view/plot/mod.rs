//! Plots as SVG, for the page and for a paper. Shapes and labels carry the meaning, and colour only repeats it.

mod axis;
mod curves;
mod figure;
mod intervals;
mod labels;
mod scatter;
mod svg;

pub use curves::{Curves, Line};
pub use figure::{Figure, NO_VALUE, ROUGH_SIGN, Unit};
pub use intervals::{Group, Intervals, Row};
pub use scatter::{Point, Scatter};
pub use svg::{Mark, Medium};

pub enum Plot {
    Curves(Curves),
    Intervals(Intervals),
    Scatter(Scatter),
}

impl Plot {
    pub fn svg(&self, title: &str, medium: Medium) -> String {
        let mut svg = svg::Svg::new(medium);
        let height = match self {
            Self::Curves(plot) => plot.draw(&mut svg),
            Self::Intervals(plot) => plot.draw(&mut svg),
            Self::Scatter(plot) => plot.draw(&mut svg),
        };
        svg.finish(title, height)
    }

    /// The name of the axis that shows what is measured.
    pub fn measure_mut(&mut self) -> &mut String {
        match self {
            Self::Curves(plot) => &mut plot.y_axis,
            Self::Intervals(plot) => &mut plot.axis,
            Self::Scatter(plot) => &mut plot.y_axis,
        }
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Curves(plot) => plot.n_points() < 2,
            Self::Intervals(plot) => plot.rows().all(|row| row.figure.estimate.value.is_none()),
            Self::Scatter(plot) => plot.defined().next().is_none(),
        }
    }
}
