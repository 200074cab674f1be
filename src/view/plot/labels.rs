//! Finds room for the labels of points.

use super::svg::FONT_SIZE;

#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Area {
    pub fn around((x, y): (f64, f64), half_width: f64, half_height: f64) -> Self {
        Self {
            left: x - half_width,
            top: y - half_height,
            right: x + half_width,
            bottom: y + half_height,
        }
    }

    fn meets(&self, other: &Self) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
    }

    fn holds(&self, other: &Self) -> bool {
        self.left <= other.left
            && other.right <= self.right
            && self.top <= other.top
            && other.bottom <= self.bottom
    }

    pub fn middle(&self) -> (f64, f64) {
        (
            f64::midpoint(self.left, self.right),
            f64::midpoint(self.top, self.bottom),
        )
    }

    pub fn nearest_to(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (
            x.clamp(self.left, self.right),
            y.clamp(self.top, self.bottom),
        )
    }

    pub fn distance_to(&self, point: (f64, f64)) -> f64 {
        let (x, y) = self.nearest_to(point);
        ((x - point.0) * (x - point.0) + (y - point.1) * (y - point.1)).sqrt()
    }
}

/// A place for each label, given its point and its width: inside `frame`, clear of points and other labels,
/// near its point, and off the `bars` where that costs little.
pub fn place(labels: &[((f64, f64), f64)], bars: &[Area], frame: &Area) -> Vec<Area> {
    let mut taken: Vec<Area> = labels
        .iter()
        .map(|(point, _)| Area::around(*point, 5.0, 5.0))
        .collect();
    for &(point, width) in labels {
        let (half_width, half_height) = (width / 2.0, FONT_SIZE * 0.6);
        let sides = [1.0, -1.0]
            .into_iter()
            .flat_map(|side| [6.0, 20.0, 44.0].map(|gap| side * (half_width + gap)));
        let heights = (0..30).flat_map(|step| {
            [-1.0, 1.0].map(|side| side * (half_height + 3.0 + f64::from(step) * 8.0))
        });
        let offsets = sides
            .chain([0.0])
            .flat_map(|dx| heights.clone().chain([0.0]).map(move |dy| (dx, dy)));
        let cost = |area: &Area| {
            let met =
                |others: &[Area]| others.iter().filter(|other| area.meets(other)).count() as f64;
            let distance = area.distance_to(point);
            let nearer_points = labels
                .iter()
                .filter(|(other, _)| area.distance_to(*other) < distance)
                .count() as f64;
            1e4 * (met(&taken) + f64::from(!frame.holds(area)))
                + 14.0 * met(bars)
                + 40.0 * nearer_points
                + distance
        };
        let areas = offsets
            .map(|(dx, dy)| Area::around((point.0 + dx, point.1 + dy), half_width, half_height));
        let best = areas.min_by(|a, b| cost(a).total_cmp(&cost(b)));
        taken.extend(best);
    }
    taken.split_off(labels.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(24))]
        #[test]
        fn twelve_labels_do_not_collide_however_close_their_points(
            spread in 0.0..1.0_f64,
            labels in prop::collection::vec((0.0..280.0, 0.0..300.0, 20.0..130.0), 12),
        ) {
            let frame = Area { left: 0.0, top: 0.0, right: 280.0, bottom: 300.0 };
            let labels: Vec<_> = labels.iter().map(|(x, y, width)| ((x * spread, y * spread), *width)).collect();
            let placed = place(&labels, &[], &frame);
            for (at, area) in placed.iter().enumerate() {
                prop_assert!(frame.holds(area) && !placed[..at].iter().any(|other| area.meets(other)));
            }
        }
    }
}
