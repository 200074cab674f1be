//! `collection:`: how many PRs are collected, and how gently.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Collection {
    /// Before each request.
    pub rate_limit_delay: Seconds,
    pub min_review_threads: usize,
    pub target_mrs: usize,
    /// How often a request that failed is sent again, and the first pause.
    pub retry_max: u32,
    pub retry_base_delay: Seconds,
    pub pseudonymize: bool,
    /// Fetch the issues that each PR closes, and keep such a PR whatever its threads.
    pub linked_issues: bool,
}

impl Default for Collection {
    fn default() -> Self {
        Self {
            rate_limit_delay: Seconds(Duration::from_secs(1)),
            min_review_threads: 1,
            target_mrs: 250,
            retry_max: 3,
            retry_base_delay: Seconds(Duration::from_secs(2)),
            pseudonymize: false,
            linked_issues: false,
        }
    }
}

impl Collection {
    /// For a few hundred requests, which are within every forge's limits.
    pub fn without_delay() -> Self {
        Self {
            rate_limit_delay: Seconds(Duration::ZERO),
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Seconds(pub Duration);

impl TryFrom<f64> for Seconds {
    type Error = String;

    fn try_from(seconds: f64) -> Result<Self, String> {
        Duration::try_from_secs_f64(seconds)
            .map(Self)
            .map_err(|_| format!("a delay is 0 seconds or more, not {seconds}"))
    }
}
