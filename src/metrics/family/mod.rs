//! From the tests of comparisons that are made together to the word for each: better, worse or cannot tell.

#[cfg(test)]
mod simulation;

use super::holm;
use super::permutation::{self, Trials};
use crate::model::estimate::{Conclusion, Inference};

/// One comparison, before any correction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    /// Positive if the condition did better than its baseline. Only the sign counts.
    pub gain: f64,
    /// By the test that allows for unequal trials.
    pub p_value: f64,
    /// By recipe 1's test.
    pub first_p_value: f64,
}

impl Test {
    /// Tests recall. `prs` holds, for each PR, how many reference comments each trial caught.
    pub fn from_catches(prs: &[Trials<usize>]) -> Self {
        Self {
            gain: prs.iter().map(Trials::net_gain).sum::<i64>() as f64,
            p_value: permutation::p_value(prs),
            first_p_value: permutation::sign_flip_p_value(prs),
        }
    }

    /// Tests a figure that rises with the sum of the PRs' scores.
    pub fn from_scores(prs: &[Trials<f64>]) -> Self {
        let p_value = permutation::p_value_of_scores(prs);
        Self {
            gain: prs.iter().map(Trials::mean_gain).sum(),
            p_value,
            first_p_value: p_value,
        }
    }
}

/// What one comparison of a family comes to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Decision {
    pub inference: Inference,
    pub test: Test,
    /// This and the next are the p-values of the inference's own test.
    pub p_value: f64,
    pub adjusted_p_value: f64,
    pub conclusion: Conclusion,
    /// The size of the whole family.
    pub comparisons: usize,
    /// What the corrected inference goes by, whichever was used.
    pub corrected_p_value: f64,
}

/// A decision for each of the `tests`. `unshown` holds the p-values of the family's other comparisons, so that leaving
/// some out of a command does not change the conclusions of the rest.
pub(crate) fn decide(tests: &[Test], unshown: &[f64], inference: Inference) -> Vec<Decision> {
    let mut p_values: Vec<f64> = tests.iter().map(|test| test.p_value).collect();
    p_values.extend(unshown);
    let corrected = holm(&p_values);
    let first_p_values: Vec<f64> = tests.iter().map(|test| test.first_p_value).collect();
    let first_adjusted = holm(&first_p_values);

    let mut decisions = Vec::new();
    for (index, &test) in tests.iter().enumerate() {
        let corrected_p_value = corrected[index];
        let decision = Decision {
            inference,
            test,
            p_value: test.p_value,
            adjusted_p_value: corrected_p_value,
            conclusion: Conclusion::from_test(test.gain, corrected_p_value),
            comparisons: p_values.len(),
            corrected_p_value,
        };
        decisions.push(match inference {
            Inference::Corrected => decision,
            Inference::Uncorrected => Decision {
                p_value: test.first_p_value,
                adjusted_p_value: first_adjusted[index],
                conclusion: Conclusion::from_test(test.gain, test.first_p_value),
                ..decision
            },
        });
    }
    decisions
}

impl Decision {
    /// How many comparisons share the 5% chance of a false conclusion.
    pub fn sharing_the_level(&self) -> usize {
        match self.inference {
            Inference::Uncorrected => 1,
            Inference::Corrected => self.comparisons,
        }
    }
}
