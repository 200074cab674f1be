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
    let without = |fold: Option<usize>| {
        let kept = prs
            .iter()
            .enumerate()
            .filter(|(at, _)| Some(at % FOLDS) != fold);
        let mut all: Vec<Scored> = kept.flat_map(|(_, pr)| pr.iter().copied()).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        all
    };
    let all = without(None);
    let (threshold, kappa_here) = best(&all)?;
    // A PR's verdicts are never in the fold that chooses its threshold.
    let thresholds: Option<Vec<f64>> = (0..FOLDS)
        .map(|fold| Some(best(&without(Some(fold)))?.0))
        .collect();
    let held_out = thresholds.iter().flat_map(|by_fold| {
        prs.iter()
            .enumerate()
            .map(|(at, pr)| table(pr, by_fold[at % FOLDS]))
    });
    Some(Calibration {
        threshold,
        kappa: kappa_here,
        cross_validated_kappa: bootstrap::estimate(&held_out.collect::<Vec<_>>(), kappa),
        auc: auc(&all),
        n_verdicts: all.len(),
    })
}

/// Both say match, only the threshold, only the judge, neither.
fn table(verdicts: &[Scored], threshold: f64) -> [f64; 4] {
    let count = |cell| {
        verdicts
            .iter()
            .filter(|(score, is_match)| (*score >= threshold, *is_match) == cell)
            .count()
    };
    [(true, true), (true, false), (false, true), (false, false)].map(|cell| count(cell) as f64)
}

/// The lowest threshold with the highest kappa, halfway between two scores.
fn best(sorted: &[Scored]) -> Option<(f64, f64)> {
    let [matches, misses, ..] = table(sorted, f64::MIN);
    let (mut below, mut best) = ([0.0; 2], None::<(f64, f64)>);
    for pair in sorted.windows(2).filter(|_| matches > 0.0 && misses > 0.0) {
        below[usize::from(pair[0].1)] += 1.0;
        let kappa = kappa(&[matches - below[1], misses - below[0], below[1], below[0]])?;
        if pair[0].0 < pair[1].0 && best.is_none_or(|(_, best)| kappa > best) {
            best = Some(((pair[0].0 + pair[1].0) / 2.0, kappa));
        }
    }
    best
}

/// The chance that a match scores above a miss. A tie counts half.
fn auc(sorted: &[Scored]) -> f64 {
    let (mut matches, mut misses, mut wins) = (0.0, 0.0, 0.0);
    for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
        let [tied_matches, tied_misses, ..] = table(tied, f64::MIN);
        wins += tied_matches * (misses + tied_misses / 2.0);
        (matches, misses) = (matches + tied_matches, misses + tied_misses);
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
        let (mut fitted, mut held_out) = (0.0, 0.0);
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
