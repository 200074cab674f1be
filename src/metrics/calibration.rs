//! How well a threshold on a text score reproduces the judge's verdicts.

use super::bootstrap;
use super::kappa::kappa;
use crate::model::estimate::Calibration;

/// A score, and whether the judge found a match.
type Scored = (f64, bool);

const FOLDS: usize = 5;

/// `prs` holds the verdicts PR by PR. `None` unless there are both matches and misses, and two different scores.
pub(crate) fn calibrate(prs: &[Vec<Scored>]) -> Option<Calibration> {
    let prs: Vec<&Vec<Scored>> = prs.iter().filter(|pr| !pr.is_empty()).collect();
    let all = sorted_without_fold(&prs, None);
    let best = best_threshold(&all)?;
    Some(Calibration {
        threshold: best.threshold,
        kappa: best.kappa,
        cross_validated_kappa: bootstrap::estimate(&held_out_tables(&prs), kappa),
        auc: auc(&all),
        n_verdicts: all.len(),
    })
}

/// The verdicts of all PRs outside `fold`, from the lowest score to the highest.
fn sorted_without_fold(prs: &[&Vec<Scored>], fold: Option<usize>) -> Vec<Scored> {
    let mut verdicts: Vec<Scored> = Vec::new();
    for (index, pr) in prs.iter().enumerate() {
        if Some(index % FOLDS) != fold {
            verdicts.extend_from_slice(pr);
        }
    }
    verdicts.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    verdicts
}

/// Each PR's [`table`] at a threshold that was chosen without the PR's own fold. The result is
/// empty if no threshold can be chosen for some fold.
fn held_out_tables(prs: &[&Vec<Scored>]) -> Vec<[f64; 4]> {
    let mut thresholds = Vec::new();
    for fold in 0..FOLDS {
        match best_threshold(&sorted_without_fold(prs, Some(fold))) {
            Some(best) => thresholds.push(best.threshold),
            None => return Vec::new(),
        }
    }
    prs.iter()
        .enumerate()
        .map(|(index, pr)| table(pr, thresholds[index % FOLDS]))
        .collect()
}

/// Counts the verdicts by who says match: both, only the threshold, only the judge, and neither.
fn table(verdicts: &[Scored], threshold: f64) -> [f64; 4] {
    let count = |cell| {
        verdicts
            .iter()
            .filter(|(score, is_match)| (*score >= threshold, *is_match) == cell)
            .count()
    };
    [(true, true), (true, false), (false, true), (false, false)].map(|cell| count(cell) as f64)
}

/// A threshold, and how well it agrees with the judge.
#[derive(Clone, Copy)]
struct Fit {
    threshold: f64,
    kappa: f64,
}

/// The lowest threshold with the highest kappa. It lies halfway between two scores.
fn best_threshold(sorted: &[Scored]) -> Option<Fit> {
    let [matches, misses, ..] = table(sorted, f64::MIN);
    if matches == 0.0 || misses == 0.0 {
        return None;
    }
    let mut matches_below = 0.0;
    let mut misses_below = 0.0;
    let mut best: Option<Fit> = None;
    for pair in sorted.windows(2) {
        let (score, is_match) = pair[0];
        let (next_score, _) = pair[1];
        if is_match {
            matches_below += 1.0;
        } else {
            misses_below += 1.0;
        }
        let kappa = kappa(&[
            matches - matches_below,
            misses - misses_below,
            matches_below,
            misses_below,
        ])?;
        if score < next_score && best.is_none_or(|best| kappa > best.kappa) {
            best = Some(Fit {
                threshold: (score + next_score) / 2.0,
                kappa,
            });
        }
    }
    best
}

/// The chance that a match scores above a miss. A tie counts half.
fn auc(sorted: &[Scored]) -> f64 {
    let mut matches = 0.0;
    let mut misses = 0.0;
    let mut wins = 0.0;
    for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
        let [tied_matches, tied_misses, ..] = table(tied, f64::MIN);
        wins += tied_matches * (misses + tied_misses / 2.0);
        matches += tied_matches;
        misses += tied_misses;
    }
    wins / (matches * misses)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::random::Random;

    #[test]
    fn a_worked_example() {
        let verdicts = [
            (0.1, false),
            (0.2, false),
            (0.3, true),
            (0.3, false),
            (0.5, true),
            (0.7, true),
        ];
        let found = calibrate(&verdicts.map(|verdict| vec![verdict])).unwrap();
        assert_eq!(
            (found.threshold, found.kappa, found.auc),
            (0.25, 2.0 / 3.0, 8.5 / 9.0)
        );
    }

    #[test]
    fn cross_validation_shows_that_noise_predicts_nothing() {
        let mut random = Random::seeded(5);
        let mut fitted = 0.0;
        let mut held_out = 0.0;
        for _ in 0..40 {
            let prs: Vec<_> = (0..30)
                .map(|_| vec![(random.below(1000) as f64, random.below(2) == 0)])
                .collect();
            let found = calibrate(&prs).unwrap();
            (fitted, held_out) = (
                fitted + found.kappa / 40.0,
                held_out + found.cross_validated_kappa.value.unwrap() / 40.0,
            );
        }
        assert!(
            fitted > 0.15 && held_out.abs() < 0.08,
            "{fitted} {held_out}"
        );
    }

    #[test]
    fn it_needs_both_verdicts_and_more_than_one_pr_to_validate() {
        assert!(calibrate(&[vec![(0.1, true), (0.2, true)]]).is_none());
        assert_eq!(
            calibrate(&[vec![(0.1, false), (0.2, true)]])
                .unwrap()
                .cross_validated_kappa
                .value,
            None
        );
    }
}
