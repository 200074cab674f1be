//! The difference in recall between two conditions that were judged on the same comments.

use super::family::Decision;
use super::power::Level;
use super::wilson::Z;
use super::{bootstrap, power};
use crate::model::estimate::{Conclusion, Evidence, Inference, ROUGH_BELOW};

/// `prs` holds each comment's change, PR by PR, in units of which `scale` make one comment gained.
/// With one trial of each condition the scale is 1, and a change is -1, 0 or 1.
pub(crate) fn evidence(prs: &[Vec<i64>], scale: i64, decision: &Decision) -> Evidence {
    let prs: Vec<&Vec<i64>> = prs.iter().filter(|pr| !pr.is_empty()).collect();
    let nets: Vec<i64> = prs.iter().map(|pr| pr.iter().sum()).collect();
    let comments: usize = prs.iter().map(|pr| pr.len()).sum();
    let n = comments as f64;
    let scale = scale as f64;
    let sums: Vec<[f64; 2]> = nets
        .iter()
        .zip(&prs)
        .map(|(net, pr)| [*net as f64, pr.len() as f64 * scale])
        .collect();

    let squares = |changes: &[i64]| {
        changes.iter().map(|change| change * change).sum::<i64>() as f64 / (scale * scale)
    };
    let net = nets.iter().sum::<i64>() as f64 / scale;
    let squared_changes = prs.iter().map(|pr| squares(pr)).sum::<f64>();
    let mut difference = bootstrap::mean(&sums);
    if comments > 0 {
        difference = difference.widened_to(agresti_min(net, squared_changes, n));
    }
    let seen = difference.value.unwrap_or(0.0);
    let conclusion = decision.conclusion;
    let level = Level::shared_by(decision.sharing_the_level());

    // Gains and losses that cancel within a PR do so by luck. So the variance is never taken to be
    // less than that of independent comments.
    let residual = |[net, count]: &[f64; 2]| (net - seen * count) / scale;
    let between_prs = sums
        .iter()
        .map(|pr| residual(pr) * residual(pr))
        .sum::<f64>();
    let variance = (between_prs / n + seen * seen).max(squared_changes / n);
    let sizes: Vec<usize> = prs.iter().map(|pr| pr.len()).collect();
    let to_settle = if conclusion == Conclusion::CannotTell && comments > 0 {
        // The larger variance keeps us from calling a sample large enough when it settled nothing.
        let cautious_variance = variance.max(squares(&nets) / n);
        let at_least = match decision.inference {
            Inference::Uncorrected => 0.0,
            Inference::Corrected => n * level.least_growth(),
        };
        Some(power::needed(
            cautious_variance,
            seen,
            n / prs.len() as f64,
            level,
            at_least,
        ))
    } else {
        None
    };
    Evidence {
        n_prs: prs.len(),
        n_comments: comments,
        difference,
        is_rough: prs.len() < ROUGH_BELOW,
        p_value: decision.p_value,
        conclusion,
        smallest_detectable: power::smallest_detectable(variance, seen, &sizes, level),
        to_settle,
    }
}

/// Agresti and Min's interval for independent pairs. Unlike a bootstrap interval, it stays wide
/// when few comments differ.
fn agresti_min(net: f64, changed: f64, n: f64) -> (f64, f64) {
    let margin = Z * (changed + 1.0 - net * net / (n + 2.0)).sqrt();
    (
        ((net - margin) / (n + 2.0)).max(-1.0),
        ((net + margin) / (n + 2.0)).min(1.0),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::family::{Test, decide};
    use crate::metrics::random::Random;
    use crate::metrics::sign_flip;

    /// The evidence of a comparison that stands alone.
    fn evidence(prs: &[Vec<i64>], scale: i64) -> Evidence {
        let nets: Vec<i64> = prs.iter().map(|pr| pr.iter().sum()).collect();
        let p_value = sign_flip::p_value(&nets);
        let test = Test {
            gain: nets.iter().sum::<i64>() as f64,
            p_value,
            first_p_value: p_value,
        };
        super::evidence(prs, scale, &decide(&[test], &[], Inference::Uncorrected)[0])
    }

    fn independent(lost: usize, gained: usize, total: usize) -> Evidence {
        evidence(
            &[
                vec![vec![-1]; lost],
                vec![vec![1]; gained],
                vec![vec![0]; total - lost - gained],
            ]
            .concat(),
            1,
        )
    }

    #[test]
    fn the_original_study_needs_about_1100_comments() {
        let evidence = independent(18, 27, 242);
        assert_eq!(
            (evidence.conclusion, evidence.is_rough),
            (Conclusion::CannotTell, false)
        );
        assert_eq!(evidence.to_settle.unwrap().comments, 1_100);
        assert_eq!(evidence.smallest_detectable, Some(23.0 / 242.0));
    }

    #[test]
    fn it_takes_six_prs_to_tell_however_many_comments_they_hold() {
        let five = evidence(&vec![vec![1; 20]; 5], 1);
        assert_eq!(
            (five.conclusion, five.smallest_detectable),
            (Conclusion::CannotTell, None)
        );
        assert!(five.to_settle.unwrap().comments > 100);
        assert_eq!(independent(0, 6, 29).conclusion, Conclusion::Better);
        assert_eq!(independent(6, 0, 29).conclusion, Conclusion::Worse);
        assert!(independent(6, 0, 29).is_rough && !independent(6, 0, 30).is_rough);
    }

    #[test]
    fn no_change_is_not_certainty_and_no_comment_is_no_figure() {
        let same = independent(0, 0, 40);
        let nothing = evidence(&[], 1);
        let (low, high) = same.difference.interval.unwrap();
        assert!(low < -0.04 && high > 0.04, "{same:?}");
        assert_eq!(
            (same.smallest_detectable, same.to_settle.unwrap().difference),
            (Some(9.0 / 40.0), 0.05)
        );
        assert_eq!(
            (
                nothing.difference.value,
                nothing.smallest_detectable,
                nothing.to_settle
            ),
            (None, None, None)
        );
    }

    #[test]
    fn the_scale_is_only_a_unit() {
        let prs = |unit: i64| {
            (0..40)
                .map(|index| vec![(index % 3 - 1) * unit, index % 2 * unit])
                .collect::<Vec<_>>()
        };
        assert_eq!(
            format!("{:?}", evidence(&prs(1), 1)),
            format!("{:?}", evidence(&prs(4), 4))
        );
    }

    /// PRs of 1 to 8 comments, most of them small. Each PR leans one way, which all its comments feel.
    /// `effect` is the true difference, in points.
    fn simulated(random: &mut Random, prs: usize, effect: usize) -> Vec<Vec<i64>> {
        let pr = |_| {
            let size = 1 + random.below(8).min(random.below(8));
            let (gains, losses) = [(30, 0), (0, 30), (2, 2)][random.below(3)];
            let change = |_| match random.below(100) {
                draw if draw < losses => -1,
                draw => i64::from(draw < losses + gains + effect),
            };
            (0..size).map(change).collect()
        };
        (0..prs).map(pr).collect()
    }

    const SIMULATIONS: usize = 2_000;

    fn share(mut holds: impl FnMut() -> bool) -> f64 {
        (0..SIMULATIONS).filter(|_| holds()).count() as f64 / SIMULATIONS as f64
    }

    #[test]
    fn at_60_prs_the_interval_covers_the_truth() {
        let mut random = Random::seeded(60);
        let covered = share(|| {
            let (low, high) = evidence(&simulated(&mut random, 60, 5), 1)
                .difference
                .interval
                .unwrap();
            (low..=high).contains(&0.05)
        });
        println!("coverage {covered}");
        assert!((0.90..=0.98).contains(&covered), "{covered}");
    }

    #[test]
    fn alike_conditions_are_seldom_called_better_or_worse() {
        for prs in [10, 20, 60] {
            let mut random = Random::seeded(prs as u64);
            let wrong = share(|| {
                evidence(&simulated(&mut random, prs, 0), 1).conclusion != Conclusion::CannotTell
            });
            println!("false conclusions at {prs} PRs: {wrong}");
            assert!(wrong <= 0.06, "{wrong} at {prs} PRs");
        }
    }

    #[test]
    fn the_smallest_detectable_difference_is_detected_about_four_times_in_five() {
        for (prs, seen) in [(20, 0), (60, 0), (60, 10)] {
            let mut random = Random::seeded(3);
            let claims = (0..50).map(|_| {
                evidence(&simulated(&mut random, prs, seen), 1)
                    .smallest_detectable
                    .unwrap()
            });
            let effect = (claims.sum::<f64>() * 2.0).round() as usize;
            let nets =
                |prs: Vec<Vec<i64>>| prs.iter().map(|pr| pr.iter().sum()).collect::<Vec<i64>>();
            let power =
                share(|| sign_flip::p_value(&nets(simulated(&mut random, prs, effect))) < 0.05);
            println!("power {power} at {effect} points and {prs} PRs");
            assert!(
                (0.72..=0.95).contains(&power),
                "{power} at {effect} points and {prs} PRs"
            );
        }
    }
}
