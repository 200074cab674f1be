//! Conditions side by side: against the baseline, trial against trial, and in ensembles.

use super::sample::Sample;
use crate::cores;
use crate::metrics::{self, bootstrap, difference};
use crate::model::condition::Condition;
use crate::model::evaluation::{Comparison, Ensemble, McNemar, Overlap, Trials, rate};

/// With more conditions than this, only pairs and the whole set form ensembles.
const ALL_SUBSETS_UP_TO: usize = 8;

/// A condition as the config names it, with the places of its trials in the lists by condition.
#[derive(Clone, Debug)]
pub struct SetUp {
    pub name: String,
    pub trials: Vec<usize>,
}

pub fn set_ups(conditions: &[Condition]) -> Vec<SetUp> {
    let mut set_ups = indexmap::IndexMap::<&str, Vec<usize>>::new();
    conditions
        .iter()
        .enumerate()
        .for_each(|(at, condition)| set_ups.entry(condition.set_up()).or_default().push(at));
    set_ups
        .into_values()
        .map(|trials| SetUp {
            name: conditions[trials[0]].name().to_owned(),
            trials,
        })
        .collect()
}

pub fn compare(sample: &Sample, baseline: &SetUp, other: &SetUp) -> Comparison {
    let (old_trials, new_trials) = (baseline.trials.len(), other.trials.len());
    let pairs =
        sample.by_reference(|it| it.catches(&baseline.trials).zip(it.catches(&other.trials)));
    let change =
        |(old, new): &(usize, usize)| (new * old_trials) as i64 - (old * new_trials) as i64;
    let changes: Vec<Vec<i64>> = pairs
        .iter()
        .map(|pr| pr.iter().map(change).collect())
        .collect();
    let evidence = difference::evidence(&changes, (old_trials * new_trials) as i64);
    Comparison {
        baseline: baseline.name.clone(),
        condition: other.name.clone(),
        baseline_recall: rate(
            pairs.iter().flatten().map(|pair| pair.0).sum(),
            evidence.n_comments * old_trials,
        ),
        recall: rate(
            pairs.iter().flatten().map(|pair| pair.1).sum(),
            evidence.n_comments * new_trials,
        ),
        adjusted_p_value: evidence.p_value,
        evidence,
    }
}

/// Of the first trials, over the comments that both were judged on.
pub fn overlap(sample: &Sample, baseline: &SetUp, other: &SetUp) -> Overlap {
    let pairs = sample.references().filter_map(|it| {
        it.is_caught(baseline.trials[0])
            .zip(it.is_caught(other.trials[0]))
    });
    let count = |wanted| pairs.clone().filter(|pair| *pair == wanted).count();
    let (lost, gained, paired) = (
        count((true, false)) as u64,
        count((false, true)) as u64,
        pairs.clone().count(),
    );
    let p_value = metrics::mcnemar_exact(lost, gained);
    Overlap {
        baseline: baseline.name.clone(),
        condition: other.name.clone(),
        both: count((true, true)),
        neither: count((false, false)),
        test: McNemar {
            n_complete: paired,
            discordant_b: lost,
            discordant_c: gained,
            difference: (paired > 0).then(|| (gained as f64 - lost as f64) / paired as f64),
            p_value,
            odds_ratio: metrics::odds_ratio(lost, gained),
            adjusted_p_value: p_value,
        },
    }
}

pub fn trials(sample: &Sample, trials: &[usize]) -> Trials {
    let count = trials.len() as f64;
    let whole: Vec<_> = sample
        .references()
        .filter(|it| it.catches(trials).is_some())
        .collect();
    let recall = |at: &usize| {
        rate(
            whole
                .iter()
                .filter(|it| it.is_caught(*at) == Some(true))
                .count(),
            whole.len(),
        )
    };
    let recalls: Vec<Option<f64>> = trials.iter().map(recall).collect();
    let mean =
        bootstrap::rate(&sample.reference_sums(|it| Some(it.catches(trials)? as f64 / count)));
    let squares = |mean: f64| {
        recalls
            .iter()
            .flatten()
            .map(|recall| (recall - mean) * (recall - mean))
            .sum::<f64>()
    };
    let unstable =
        sample.reference_sums(|it| Some(f64::from(it.catches(trials)? % trials.len() > 0)));
    Trials {
        standard_deviation: mean
            .value
            .map(|mean| (squares(mean) / (count - 1.0)).sqrt()),
        recalls,
        mean,
        unstable: bootstrap::totals(&unstable)[0] as usize,
        unstable_share: bootstrap::rate(&unstable),
        n_comments: whole.len(),
    }
}

/// Each set of first trials, beside as many trials of one condition: of a member if it can be, and the first that has them.
pub fn ensembles(sample: &Sample, conditions: &[Condition], set_ups: &[SetUp]) -> Vec<Ensemble> {
    let of = |members: &[usize], repeated| Ensemble {
        members: members
            .iter()
            .map(|at| conditions[*at].name().to_owned())
            .collect(),
        recall: sample.recall(|it| Some(it.catches(members)? > 0)),
        repeated,
    };
    let mixed = cores::map(&subsets(set_ups.len()), |members| {
        let members: Vec<&SetUp> = members.iter().map(|at| &set_ups[*at]).collect();
        let repeated = members
            .iter()
            .copied()
            .chain(set_ups)
            .find_map(|it| it.trials.get(..members.len()));
        let first_trials: Vec<usize> = members.iter().map(|it| it.trials[0]).collect();
        of(
            &first_trials,
            repeated.map(|trials| Box::new(of(trials, None))),
        )
    });
    mixed
        .into_iter()
        .chain(
            set_ups
                .iter()
                .filter(|it| it.trials.len() > 1)
                .map(|it| of(&it.trials, None)),
        )
        .collect()
}

/// The sets of two or more, smallest first.
fn subsets(count: usize) -> Vec<Vec<usize>> {
    let mut subsets: Vec<Vec<usize>> = if count <= ALL_SUBSETS_UP_TO {
        (0..1_usize << count)
            .map(|bits| (0..count).filter(|at| bits >> at & 1 == 1).collect())
            .collect()
    } else {
        (0..count)
            .flat_map(|a| (a + 1..count).map(move |b| vec![a, b]))
            .chain([(0..count).collect()])
            .collect()
    };
    subsets.retain(|members| members.len() > 1);
    subsets.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    subsets
}

#[cfg(test)]
mod tests {
    use super::subsets;

    #[test]
    fn ensembles_do_not_grow_without_bound() {
        assert_eq!(
            subsets(3),
            [vec![0, 1], vec![0, 2], vec![1, 2], vec![0, 1, 2]]
        );
        assert_eq!(subsets(70).len(), 70 * 69 / 2 + 1);
    }
}
