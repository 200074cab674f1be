//! How often made-up experiments end in "better" or "worse", from their catches to the word.

use super::{Test, decide};
use crate::cores;
use crate::metrics::permutation::Trials;
use crate::metrics::random::Random;
use crate::model::estimate::Inference::{self, Corrected, Uncorrected};

const SIMULATIONS: usize = 2_000;
const MOST_FALSE: f64 = 0.06;

#[derive(Clone, Copy, Debug)]
struct Experiment {
    /// How many conditions are compared with the baseline.
    conditions: usize,
    baseline_trials: usize,
    other_trials: usize,
    /// The baseline's recall, in percent.
    recall: usize,
    /// The points by which the first condition is truly better. The others are like the baseline.
    effect: usize,
    prs: usize,
}

const ALIKE: Experiment = Experiment {
    conditions: 1,
    baseline_trials: 1,
    other_trials: 1,
    recall: 50,
    effect: 0,
    prs: 60,
};

struct MadeUpPr {
    comments: usize,
    /// Its chance of a catch, in percent. A PR is hard, middling or easy for every condition.
    chance: usize,
}

impl MadeUpPr {
    /// It has 1 to 8 comments, and most have few.
    fn draw(random: &mut Random, recall: usize) -> Self {
        let spread = recall.min(100 - recall) / 2;
        Self {
            comments: 1 + random.below(8).min(random.below(8)),
            chance: recall - spread + spread * random.below(3),
        }
    }

    /// The catches of each trial. One review in three catches all of the PR's comments or none.
    fn catches(&self, random: &mut Random, trials: usize, effect: usize) -> Vec<usize> {
        let chance = self.chance + effect;
        let mut catches = vec![0; trials];
        for caught in &mut catches {
            if random.below(3) == 0 {
                *caught = self.comments * usize::from(random.below(100) < chance);
            } else {
                *caught = (0..self.comments)
                    .filter(|_| random.below(100) < chance)
                    .count();
            }
        }
        catches
    }
}

impl Experiment {
    /// Each condition's test against the one baseline.
    fn run(self, random: &mut Random) -> Vec<Test> {
        let mut by_condition = vec![Vec::new(); self.conditions];
        for _ in 0..self.prs {
            let pr = MadeUpPr::draw(random, self.recall);
            let baseline = pr.catches(random, self.baseline_trials, 0);
            for (condition, prs) in by_condition.iter_mut().enumerate() {
                let effect = if condition == 0 { self.effect } else { 0 };
                prs.push(Trials {
                    baseline: baseline.clone(),
                    other: pr.catches(random, self.other_trials, effect),
                });
            }
        }
        by_condition
            .iter()
            .map(|prs| Test::from_catches(prs))
            .collect()
    }

    fn simulate(self) -> Vec<Vec<Test>> {
        let mut random = Random::seeded(1);
        (0..SIMULATIONS).map(|_| self.run(&mut random)).collect()
    }
}

/// The share of runs in which any of the first `conditions` is called better or worse.
fn share_settled(runs: &[Vec<Test>], conditions: usize, inference: Inference) -> f64 {
    let settled = runs.iter().filter(|tests| {
        let decisions = decide(&tests[..conditions], &[], inference);
        decisions
            .iter()
            .any(|decision| decision.conclusion.is_settled())
    });
    settled.count() as f64 / runs.len() as f64
}

#[track_caller]
fn assert_only_recipe_1_is_fooled(experiment: Experiment) {
    let runs = experiment.simulate();
    let uncorrected = share_settled(&runs, experiment.conditions, Uncorrected);
    let corrected = share_settled(&runs, experiment.conditions, Corrected);
    println!("{experiment:?}: recipe 1 {uncorrected}, recipe 2 {corrected}");
    assert!(uncorrected > MOST_FALSE, "{uncorrected}");
    assert!(corrected <= MOST_FALSE, "{corrected}");
}

#[test]
fn twelve_identical_conditions_are_seldom_told_apart() {
    assert_only_recipe_1_is_fooled(Experiment {
        conditions: 11,
        prs: 20,
        ..ALIKE
    });
}

#[test]
fn one_trial_is_seldom_told_from_five_of_the_same() {
    assert_only_recipe_1_is_fooled(Experiment {
        baseline_trials: 5,
        recall: 90,
        prs: 20,
        ..ALIKE
    });
}

#[test]
fn a_true_difference_is_still_found() {
    let better = Experiment {
        recall: 40,
        effect: 25,
        ..ALIKE
    };
    let five_trials = Experiment {
        baseline_trials: 5,
        ..better
    };
    let among_four = Experiment {
        conditions: 4,
        ..better
    };
    let experiments = [better, five_trials, among_four];
    let all_runs = cores::map(&experiments, |experiment| experiment.simulate());
    for (experiment, runs) in experiments.iter().zip(all_runs) {
        let power = |inference| {
            let found = runs.iter().filter(|tests| {
                let first = decide(tests, &[], inference)[0];
                first.conclusion.is_settled() && first.test.gain > 0.0
            });
            found.count() as f64 / SIMULATIONS as f64
        };
        let corrected = power(Corrected);
        println!(
            "{experiment:?}: power of recipe 1 {}, of recipe 2 {corrected}",
            power(Uncorrected)
        );
        assert!(corrected >= 0.8, "{corrected} in {experiment:?}");
    }
}

/// Each experiment has 12 conditions, and is read again with only its first 1, 2 and so on.
#[test]
#[ignore = "takes minutes"]
fn no_experiment_of_the_whole_grid_is_fooled_often() {
    let mut experiments = Vec::new();
    for (baseline_trials, other_trials) in
        [(1, 1), (2, 1), (5, 1), (10, 1), (1, 2), (1, 5), (1, 10)]
    {
        for recall in [10, 50, 90] {
            for prs in [10, 20, 60] {
                experiments.push(Experiment {
                    conditions: 12,
                    baseline_trials,
                    other_trials,
                    recall,
                    effect: 0,
                    prs,
                });
            }
        }
    }
    let worst_shares = cores::map(&experiments, |experiment| {
        let runs = experiment.simulate();
        let worst = |inference| {
            let shares = (1..=12).map(|conditions| share_settled(&runs, conditions, inference));
            shares.fold(0.0, f64::max)
        };
        let corrected = worst(Corrected);
        println!(
            "{experiment:?}: at worst, recipe 1 {}, recipe 2 {corrected}",
            worst(Uncorrected)
        );
        corrected
    });
    let worst = worst_shares.into_iter().fold(0.0, f64::max);
    assert!(worst <= MOST_FALSE, "{worst}");
}
