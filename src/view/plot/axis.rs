//! A linear axis that ends on round numbers.

use super::figure::{Figure, Unit};

pub struct Axis {
    unit: Unit,
    step: f64,
    places: usize,
    /// These two are counted in steps from zero.
    first_tick: i32,
    last_tick: i32,
    /// Where the first and the last tick are drawn.
    ends: (f64, f64),
}

impl Axis {
    /// An axis of at most `steps` steps that holds the figures and `origin`. An axis of differences also holds zero.
    /// `steps` must be three or more.
    pub fn holding<'a>(
        figures: impl Iterator<Item = &'a Figure> + Clone,
        origin: Option<f64>,
        ends: (f64, f64),
        steps: i32,
    ) -> Self {
        let unit = figures
            .clone()
            .next()
            .map_or(Unit::Plain(0), |figure| figure.unit);
        let values = figures
            .flat_map(Figure::extent)
            .chain(origin)
            .filter(|value| value.is_finite());
        let low = values.clone().reduce(f64::min).unwrap_or(0.0);
        let high = values.reduce(f64::max).unwrap_or(0.0);
        let (low, high) = match unit {
            Unit::Points => (low.min(-0.01), high.max(0.01)),
            _ if high == 0.0 && low == 0.0 => (0.0, 1.0),
            _ if high - low < high.abs() * 1e-3 => (low.min(0.0), high.max(0.0)),
            _ => (low, high),
        };
        let mut decade = 1e-4 / unit.scale();
        let mut places = 4_usize;
        loop {
            for factor in [1.0, 2.0, 5.0] {
                let step = factor * decade;
                // The margin keeps a rounding error from adding a step.
                let first = (low / step + 1e-9).floor();
                let last = (high / step - 1e-9).ceil();
                if last - first <= f64::from(steps) {
                    let first_tick = first as i32;
                    let last_tick = (last as i32).max(first_tick + 1);
                    return Self {
                        unit,
                        step,
                        places,
                        first_tick,
                        last_tick,
                        ends,
                    };
                }
            }
            decade *= 10.0;
            places = places.saturating_sub(1);
        }
    }

    /// The least and the greatest value on it.
    pub fn range(&self) -> (f64, f64) {
        (
            f64::from(self.first_tick) * self.step,
            f64::from(self.last_tick) * self.step,
        )
    }

    /// Where a value is drawn.
    pub fn position(&self, value: f64) -> f64 {
        let (start, end) = self.ends;
        let steps = f64::from(self.last_tick - self.first_tick);
        let share = (value / self.step - f64::from(self.first_tick)) / steps;
        start + share * (end - start)
    }

    /// Each tick's place and label.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let places = if self.unit == Unit::Dollars && self.places == 1 {
            2
        } else {
            self.places
        };
        let values = (self.first_tick..=self.last_tick).map(|tick| f64::from(tick) * self.step);
        values.map(move |value| {
            (
                self.position(value),
                self.unit.rounded(value, places) + self.unit.suffix(),
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::estimate::Estimate;

    #[test]
    fn ticks_are_round_and_hold_every_interval() {
        let ticks = |low, high, unit| {
            let figure = Figure::new(
                Estimate {
                    value: Some(low),
                    interval: Some((low, high)),
                },
                unit,
                30,
            );
            Axis::holding([&figure].into_iter(), Some(0.0), (0.0, 1.0), 5)
                .ticks()
                .map(|(_, label)| label)
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert_eq!(ticks(0.2, 1.0, Unit::Percent), "0% 20% 40% 60% 80% 100%");
        assert_eq!(ticks(-0.12, 0.29, Unit::Points), "−20 −10 0 +10 +20 +30");
        assert_eq!(ticks(0.1, 0.55, Unit::Dollars), "$0.00 $0.20 $0.40 $0.60");
        assert_eq!(ticks(0.0, 0.0, Unit::Plain(1)), "0.0 0.2 0.4 0.6 0.8 1.0");
    }

    #[test]
    fn large_figures_far_from_zero_have_an_axis() {
        let figure = Figure::new(
            Estimate {
                value: Some(6e5),
                interval: Some((5e5, 8e5)),
            },
            Unit::Dollars,
            30,
        );
        let ticks = Vec::from_iter(
            Axis::holding([&figure].into_iter(), None, (0.0, 1.0), 3)
                .ticks()
                .map(|(_, label)| label),
        );
        assert_eq!(ticks, ["$500000", "$600000", "$700000", "$800000"]);
    }
}
