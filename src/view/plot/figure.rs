//! A figure as tables and plots take it: with its unit, its interval, and a link to the comments behind it.

use crate::model::estimate::{Estimate, ROUGH_BELOW};

/// Stands for a figure that is not defined.
pub const NO_VALUE: &str = "–";
/// Follows an interval that rests on few PRs.
pub const ROUGH_SIGN: char = '†';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A rate, written `31.8%`.
    Percent,
    /// A difference of rates, written `+9.1`.
    Points,
    /// The size of such a difference, written `9.1`.
    UnsignedPoints,
    Dollars,
    /// With so many decimal places.
    Plain(usize),
}

impl Unit {
    pub fn written(self, value: f64) -> String {
        self.rounded(value, self.places(value)) + self.suffix()
    }

    pub(super) fn scale(self) -> f64 {
        if matches!(self, Self::Percent | Self::Points | Self::UnsignedPoints) {
            100.0
        } else {
            1.0
        }
    }

    pub(super) fn suffix(self) -> &'static str {
        if self == Self::Percent { "%" } else { "" }
    }

    fn places(self, value: f64) -> usize {
        match self {
            Self::Percent | Self::Points | Self::UnsignedPoints => 1,
            Self::Dollars if value > 0.0 && value < 0.1 => 4,
            Self::Dollars => 2,
            Self::Plain(places) => places,
        }
    }

    pub(super) fn rounded(self, value: f64, places: usize) -> String {
        let digits = format!("{:.places$}", value.abs() * self.scale());
        let is_zero = digits.trim_matches(['0', '.']).is_empty();
        let sign = match self {
            Self::Dollars => "$",
            _ if is_zero => "",
            _ if value < 0.0 => "−",
            Self::Points => "+",
            _ => "",
        };
        format!("{sign}{digits}")
    }
}

#[derive(Clone, Debug)]
pub struct Figure {
    pub estimate: Estimate,
    pub unit: Unit,
    pub is_rough: bool,
    pub link: Option<String>,
}

impl Figure {
    /// `prs` is the number of PRs that the estimate rests on.
    pub fn new(estimate: Estimate, unit: Unit, prs: usize) -> Self {
        Self {
            estimate,
            unit,
            is_rough: prs < ROUGH_BELOW && estimate.interval.is_some(),
            link: None,
        }
    }

    pub fn linked(self, link: impl ToString) -> Self {
        Self {
            link: Some(link.to_string()),
            ..self
        }
    }

    pub fn value(&self) -> String {
        self.estimate
            .value
            .map_or(NO_VALUE.to_owned(), |value| self.unit.written(value))
    }

    /// `[16.4, 52.7]†`, or nothing.
    pub fn interval(&self) -> String {
        let Some((low, high)) = self.estimate.interval else {
            return String::new();
        };
        let places = self.unit.places(self.estimate.value.unwrap_or(high));
        let [low, high] = [low, high].map(|end| self.unit.rounded(end, places).replace('$', ""));
        let mut text = format!("[{low}, {high}]");
        if self.is_rough {
            text.push(ROUGH_SIGN);
        }
        text
    }

    /// The value and the ends of the interval, as far as they are defined.
    pub(super) fn extent(&self) -> Vec<f64> {
        let mut values = Vec::from_iter(self.estimate.value);
        if let Some((low, high)) = self.estimate.interval {
            values.extend([low, high]);
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_is_written_in_its_unit_and_zero_has_no_sign() {
        let written = |value, low, high, unit, prs| {
            let figure = Figure::new(
                Estimate {
                    value: Some(value),
                    interval: Some((low, high)),
                },
                unit,
                prs,
            );
            format!("{} {}", figure.value(), figure.interval())
        };
        assert_eq!(
            written(0.091, -0.12, -0.0001, Unit::Points, 29),
            "+9.1 [−12.0, 0.0]†"
        );
        assert_eq!(
            written(0.5, 0.25, 1.0, Unit::Percent, 30),
            "50.0% [25.0, 100.0]"
        );
        assert_eq!(
            written(0.004, 0.0031, 0.2, Unit::Dollars, 30),
            "$0.0040 [0.0031, 0.2000]"
        );
    }
}
