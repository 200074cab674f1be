//! `split:`: which PRs are for tuning and which for testing, and which of their revisions are cases.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::pull_request::PullRequest;
use crate::model::time::Moment;
use crate::model::words::parse_from_words;

const USUAL_RATIO: f64 = 0.8;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Split {
    /// The share of PRs, oldest first, that rules are learned from. The default is 0.8.
    pub tuning_ratio: Option<Ratio>,
    /// In place of the ratio: the PRs merged up to this date are for tuning.
    #[schemars(with = "Option<String>")]
    pub tuning_until: Option<Moment>,
    /// No stage uses a PR that was merged after this date.
    #[schemars(with = "Option<String>")]
    pub test_until: Option<Moment>,
    pub cases: Cases,
    /// Where the experiment ends if `test_until` does not say. Only a project's own view of the config has it.
    #[serde(skip)]
    pub implied_end: Option<Moment>,
}

impl Split {
    /// Whether the PR was merged too late to be in the experiment.
    pub fn is_after_end(&self, pr: &PullRequest) -> bool {
        match (&self.test_until, &self.implied_end) {
            (Some(end), _) => !pr.is_merged_by(end),
            (None, Some(end)) => pr.merged_at.is_some() && !pr.is_merged_by(end),
            (None, None) => false,
        }
    }

    pub fn ratio(&self) -> f64 {
        self.tuning_ratio.map_or(USUAL_RATIO, |ratio| ratio.0)
    }
}

/// Which commented revisions of a test PR are cases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cases {
    #[default]
    All,
    First,
}
parse_from_words!(Cases, "all" => All, "first" => First);

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Ratio(f64);

impl TryFrom<f64> for Ratio {
    type Error = String;

    fn try_from(ratio: f64) -> Result<Self, String> {
        if (0.0..=1.0).contains(&ratio) {
            Ok(Self(ratio))
        } else {
            Err(format!("a ratio lies from 0 to 1, and {ratio} does not"))
        }
    }
}
