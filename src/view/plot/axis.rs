//! A linear axis that ends on round numbers.

use super::figure::{Figure, Unit};

pub struct Axis {
    unit: Unit,
    step: f64,
    places: usize,
    /// The first and the last tick, in steps.
    ticks: (i32, i32),
    /// Where those two are drawn.
    ends: (f64, f64),
}

impl Axis {
    /// With at most `steps` steps, which is three or more. It also holds `origin`, and a difference's zero.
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
        let [low, high] =
            [f64::min, f64::max].map(|pick| values.clone().reduce(pick).unwrap_or(0.0));
        let (low, high) = match unit {
            Unit::Points => (low.min(-0.01), high.max(0.01)),
            _ if high == 0.0 && low == 0.0 => (0.0, 1.0),
            _ if high - low < high.abs() * 1e-3 => (low.min(0.0), high.max(0.0)),
            _ => (low, high),
        };
        // The margin keeps a rounding error from adding a step.
        let ticks = |step: f64| ((low / step + 1e-9).floor(), (high / step - 1e-9).ceil());
        let (mut decade, mut places) = (1e-4 / unit.scale(), 4_usize);
        loop {
            for step in [1.0, 2.0, 5.0].map(|factor| factor * decade) {
                let (first, last) = ticks(step);
                if last - first <= f64::from(steps) {
                    let (first, last) = (first as i32, last as i32);
                    return Self {
                        unit,
                        step,
                        places,
                        ticks: (first, last.max(first + 1)),
                        ends,
                    };
                }
            }
            (decade, places) = (decade * 10.0, places.saturating_sub(1));
        }
    }

    /// The least and the greatest value on it.
    pub fn range(&self) -> (f64, f64) {
        (
            f64::from(self.ticks.0) * self.step,
            f64::from(self.ticks.1) * self.step,
        )
    }

    pub fn at(&self, value: f64) -> f64 {
        let (first, last) = self.ticks;
        let share = (value / self.step - f64::from(first)) / f64::from(last - first);
        self.ends.0 + share * (self.ends.1 - self.ends.0)
    }

    /// Each tick's place and label.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let places = if self.unit == Unit::Dollars && self.places == 1 {
            2
        } else {
            self.places
        };
        let values = (self.ticks.0..=self.ticks.1).map(|tick| f64::from(tick) * self.step);
        values.map(move |value| {
            (
                self.at(value),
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
                .map(|it| it.1)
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
                .map(|it| it.1),
        );
        assert_eq!(ticks, ["$500000", "$600000", "$700000", "$800000"]);
    }
}
