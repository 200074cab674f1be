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

pub struct Label {
    /// The point that it names.
    pub point: (f64, f64),
    pub width: f64,
}

/// An area for each label. It lies inside `frame`, clear of points and other labels, and near its own point. It also
/// avoids the `bars` where that costs little.
pub fn place(labels: &[Label], bars: &[Area], frame: &Area) -> Vec<Area> {
    let mut taken: Vec<Area> = labels
        .iter()
        .map(|label| Area::around(label.point, 5.0, 5.0))
        .collect();
    for label in labels {
        let cost = |area: &Area| {
            let overlaps =
                |others: &[Area]| others.iter().filter(|other| area.meets(other)).count() as f64;
            let distance = area.distance_to(label.point);
            let nearer_points = labels
                .iter()
                .filter(|other| area.distance_to(other.point) < distance)
                .count() as f64;
            let outside = if frame.holds(area) { 0.0 } else { 1.0 };
            1e4 * (overlaps(&taken) + outside)
                + 14.0 * overlaps(bars)
                + 40.0 * nearer_points
                + distance
        };
        let best = candidates(label)
            .into_iter()
            .min_by(|first, second| cost(first).total_cmp(&cost(second)));
        taken.extend(best);
    }
    taken.split_off(labels.len())
}

/// The areas around its point where a label could go. Of two that cost the same, the earlier is taken.
fn candidates(label: &Label) -> Vec<Area> {
    let half_width = label.width / 2.0;
    let half_height = FONT_SIZE * 0.6;
    let mut across = Vec::new();
    for side in [1.0, -1.0] {
        across.extend([6.0, 20.0, 44.0].map(|gap| side * (half_width + gap)));
    }
    across.push(0.0);
    let mut down = Vec::new();
    for step in 0..30 {
        let offset = half_height + 3.0 + f64::from(step) * 8.0;
        down.extend([-offset, offset]);
    }
    down.push(0.0);
    let (x, y) = label.point;
    let mut areas = Vec::new();
    for dx in &across {
        for dy in &down {
            areas.push(Area::around((x + dx, y + dy), half_width, half_height));
        }
    }
    areas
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
            let labels: Vec<_> = labels.iter().map(|(x, y, width)| Label { point: (x * spread, y * spread), width: *width }).collect();
            let placed = place(&labels, &[], &frame);
            for (index, area) in placed.iter().enumerate() {
                prop_assert!(frame.holds(area) && !placed[..index].iter().any(|other| area.meets(other)));
            }
        }
    }
}
