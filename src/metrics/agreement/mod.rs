//! How far a rater agrees with the judge, estimated from a sample of unequal chances.
//!
//! Verdicts are drawn within strata, and then every verdict on a drawn review is rated. So a review
//! is in the sample unless all of its verdicts were passed over, and it weighs the inverse of that chance.

pub mod draw;
#[cfg(test)]
mod simulation;

use crate::model::validation::Weighted;

/// The square of the 97.5th percentile of the standard normal distribution.
const Z_SQUARED: f64 = 3.841_458_820_694_124;

/// One review's part in one stratum.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    /// How many of the stratum's verdicts are on this review.
    pub own: usize,
    /// How many verdicts are drawn from the stratum.
    pub drawn: usize,
    /// How many verdicts the stratum has.
    pub pool: usize,
}

/// The chance that at least one of a review's verdicts is drawn.
pub fn inclusion(shares: impl IntoIterator<Item = Share>) -> f64 {
    let passed_over = |Share { own, drawn, pool }| {
        let undrawn = pool.saturating_sub(drawn);
        (0..own.min(pool))
            .map(|seen| undrawn.saturating_sub(seen) as f64 / (pool - seen) as f64)
            .product::<f64>()
    };
    1.0 - shares.into_iter().map(passed_over).product::<f64>()
}

/// One review's rated verdicts.
#[derive(Clone, Debug)]
pub struct Cluster {
    pub inclusion: f64,
    /// Whether the judge says match, and whether the rater does.
    pub pairs: Vec<(bool, bool)>,
}

impl Cluster {
    /// How many verdicts of the whole pool this review's counted verdicts stand for.
    fn weight_where(&self, is_counted: impl Fn(bool, bool) -> bool) -> f64 {
        let counted = self
            .pairs
            .iter()
            .filter(|(judge, rater)| is_counted(*judge, *rater));
        counted.count() as f64 / self.inclusion
    }

    fn weight(&self) -> f64 {
        self.pairs.len() as f64 / self.inclusion
    }

    fn agreeing_weight(&self) -> f64 {
        self.weight_where(|judge, rater| judge == rater)
    }
}

/// Estimates the agreement and kappa of the whole pool. Returns `None` if nothing is rated.
///
/// The interval of the agreement is Wilson's, at the [`effective_size`] of the sample. Kappa's
/// interval converts both of its ends at the estimated chance agreement.
pub fn weighted(clusters: &[Cluster]) -> Option<Weighted> {
    let clusters: Vec<&Cluster> = clusters
        .iter()
        .filter(|cluster| !cluster.pairs.is_empty() && cluster.inclusion > 0.0)
        .collect();
    let total = sum(&clusters, Cluster::weight);
    if total <= 0.0 {
        return None;
    }
    let agreement = sum(&clusters, Cluster::agreeing_weight) / total;
    let by_judge = sum(&clusters, |cluster| cluster.weight_where(|judge, _| judge)) / total;
    let by_rater = sum(&clusters, |cluster| cluster.weight_where(|_, rater| rater)) / total;

    let size = effective_size(&clusters, total, agreement);
    let margin = (Z_SQUARED * (size * agreement * (1.0 - agreement) + Z_SQUARED / 4.0)).sqrt();
    let bound = |margin: f64| (size * agreement + Z_SQUARED / 2.0 + margin) / (size + Z_SQUARED);
    let agreement_95 = [
        bound(-margin).clamp(0.0, agreement),
        bound(margin).clamp(agreement, 1.0),
    ];

    let disagreement_by_chance = by_judge * (1.0 - by_rater) + by_rater * (1.0 - by_judge);
    let kappa = |agreement: f64| (1.0 - (1.0 - agreement) / disagreement_by_chance).max(-1.0);
    let has_kappa = disagreement_by_chance > 0.0;
    Some(Weighted {
        agreement,
        agreement_95,
        kappa: has_kappa.then(|| kappa(agreement)),
        kappa_95: has_kappa.then(|| agreement_95.map(kappa)),
        effective_n: size,
    })
}

/// The size of a simple random sample that would be as precise as this one.
///
/// It is the smaller of what the weights allow (Kish) and what the variance between reviews shows.
/// Kish's size keeps the interval from having no width when every verdict agrees.
fn effective_size(clusters: &[&Cluster], total: f64, agreement: f64) -> f64 {
    let kish_size = total * total / sum(clusters, |cluster| cluster.weight() / cluster.inclusion);
    let squares = sum(clusters, |cluster| {
        let residual = (cluster.agreeing_weight() - agreement * cluster.weight()) / total;
        residual * residual
    });
    let count = clusters.len() as f64;
    if squares > 0.0 && count > 1.0 {
        let variance = squares * count / (count - 1.0);
        kish_size.min(agreement * (1.0 - agreement) / variance)
    } else {
        kish_size
    }
}

fn sum(clusters: &[&Cluster], value: impl Fn(&Cluster) -> f64) -> f64 {
    clusters.iter().map(|cluster| value(cluster)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::{assert_close, cohen_kappa, wilson_95};

    fn singles(inclusion: f64, pair: (bool, bool), count: usize) -> Vec<Cluster> {
        vec![
            Cluster {
                inclusion,
                pairs: vec![pair]
            };
            count
        ]
    }

    #[test]
    fn a_review_with_more_verdicts_is_likelier_drawn() {
        let share = |own, drawn, pool| Share { own, drawn, pool };
        assert_close(inclusion([share(1, 3, 12)]), 0.25);
        assert_close(
            inclusion([share(2, 2, 5), share(1, 1, 4)]),
            1.0 - 0.3 * 0.75,
        );
        assert_eq!(inclusion([share(1, 4, 4), share(0, 0, 0)]), 1.0);
    }

    #[test]
    fn fifty_of_fifty_leave_room_for_doubt() {
        let found = weighted(
            &[
                singles(0.1, (true, true), 25),
                singles(0.1, (false, false), 25),
            ]
            .concat(),
        )
        .unwrap();
        let low = wilson_95(50, 50).unwrap().0;
        assert_eq!((found.agreement, found.kappa), (1.0, Some(1.0)));
        assert_close(found.agreement_95[0], low);
        assert_close(found.kappa_95.unwrap()[0], 2.0 * low - 1.0);
    }

    #[test]
    fn a_rarely_drawn_verdict_stands_for_more() {
        let sample = [
            singles(1.0, (true, true), 4),
            singles(0.25, (false, false), 3),
            singles(0.25, (false, true), 1),
        ];
        let found = weighted(&sample.concat()).unwrap();
        assert_close(found.agreement, 16.0 / 20.0);
        assert_close(found.kappa.unwrap(), cohen_kappa(4, 0, 4, 12).unwrap());
    }

    #[test]
    fn what_cannot_be_known_is_none() {
        assert!(
            weighted(&[Cluster {
                inclusion: 0.5,
                pairs: Vec::new()
            }])
            .is_none()
        );
        assert_eq!(
            weighted(&singles(0.3, (false, false), 7)).unwrap().kappa,
            None
        );
    }
}
