//! Plots as SVG, for the page and for a paper. Shapes and labels carry the meaning, and colour only repeats it.

mod axis;
mod figure;
mod intervals;
mod labels;
mod scatter;
mod svg;

pub use figure::{Figure, NO_VALUE, ROUGH_SIGN, Unit};
pub use intervals::{Group, Intervals, Row};
pub use scatter::{Point, Scatter};
pub use svg::{Mark, Medium};

pub enum Plot {
    Intervals(Intervals),
    Scatter(Scatter),
}

impl Plot {
    pub fn svg(&self, title: &str, medium: Medium) -> String {
        let mut svg = svg::Svg::new(medium);
        let height = match self {
            Self::Intervals(plot) => plot.draw(&mut svg),
            Self::Scatter(plot) => plot.draw(&mut svg),
        };
        svg.finish(title, height)
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Intervals(plot) => plot.rows().all(|row| row.figure.estimate.value.is_none()),
            Self::Scatter(plot) => plot.defined().next().is_none(),
        }
    }
}
