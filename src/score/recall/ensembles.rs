//! The recall of several reviews taken together, where a comment is caught if any of them caught it.

use crate::cores;
use crate::model::condition::Condition;
use crate::model::evaluation::Ensemble;
use crate::score::comparisons::SetUp;
use crate::score::sample::GridSample;

/// With more conditions than this, only pairs and the whole set form ensembles.
const ALL_SUBSETS_UP_TO: usize = 8;

/// The ensembles of different set-ups come first, and then one of all trials for each set-up that has several.
pub fn measure(sample: &GridSample, set_ups: &[SetUp]) -> Vec<Ensemble> {
    let mut ensembles = cores::map(&subsets(set_ups.len()), |subset| {
        let members: Vec<&SetUp> = subset.iter().map(|index| &set_ups[*index]).collect();
        mixed_ensemble(sample, &members, set_ups)
    });
    for set_up in set_ups {
        if set_up.trials.len() > 1 {
            ensembles.push(ensemble(sample, &set_up.trials));
        }
    }
    ensembles
}

/// Joins the first trials of `members`. To show what mere repetition gives, it also joins as many trials of a single
/// set-up: the first member that has enough trials, or else the first other set-up that has.
fn mixed_ensemble(sample: &GridSample, members: &[&SetUp], set_ups: &[SetUp]) -> Ensemble {
    let first_trials: Vec<Condition> = members
        .iter()
        .map(|member| member.first_trial().clone())
        .collect();
    let mut candidates = members.iter().copied().chain(set_ups);
    let repeated = candidates.find_map(|set_up| set_up.trials.get(..members.len()));
    Ensemble {
        repeated: repeated.map(|trials| Box::new(ensemble(sample, trials))),
        ..ensemble(sample, &first_trials)
    }
}

fn ensemble(sample: &GridSample, members: &[Condition]) -> Ensemble {
    Ensemble {
        members: members
            .iter()
            .map(|member| member.name().to_owned())
            .collect(),
        recall: sample.recall(|reference| Some(reference.catches(members)?.caught > 0)),
        repeated: None,
    }
}

/// The sets of two or more indices below `count`, smallest first.
fn subsets(count: usize) -> Vec<Vec<usize>> {
    let mut subsets: Vec<Vec<usize>> = Vec::new();
    if count <= ALL_SUBSETS_UP_TO {
        for bits in 0..1_usize << count {
            subsets.push((0..count).filter(|index| bits >> index & 1 == 1).collect());
        }
    } else {
        for first in 0..count {
            subsets.extend((first + 1..count).map(|second| vec![first, second]));
        }
        subsets.push((0..count).collect());
    }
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
