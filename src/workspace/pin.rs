//! `split.json`: the split as it was first made, so that collecting more voids no rule and no paid review.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{json, text};
use crate::error::Result;
use crate::model::time::Moment;

const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pin {
    format: u32,
    #[serde(flatten)]
    pub boundary: Boundary,
    /// When the last tuning PR was merged.
    pub cutoff: Option<Moment>,
    /// Oldest first, with those that are excluded.
    pub tuning_prs: Vec<u64>,
    /// When the experiment's last PR was merged. `rules update` sets it, so that the newer PRs which it learns from
    /// do not become cases. The config's `split.test_until` outranks it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test_until: Option<Moment>,
}

/// Where tuning ends, as the config says it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Boundary {
    TuningRatio(f64),
    TuningUntil(Moment),
}

/// Two spellings of one date are the same boundary.
impl PartialEq for Boundary {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::TuningRatio(one), Self::TuningRatio(other)) => one == other,
            (Self::TuningUntil(one), Self::TuningUntil(other)) => one.end() == other.end(),
            _ => false,
        }
    }
}

impl Pin {
    pub fn new(boundary: Boundary, cutoff: Option<Moment>, tuning_prs: Vec<u64>) -> Self {
        Self {
            format: FORMAT,
            boundary,
            cutoff,
            tuning_prs,
            test_until: None,
        }
    }

    pub fn load(path: &Path) -> Result<Option<Self>> {
        text::read(path)?
            .map(|content| json::parse_versioned(path, &content, FORMAT))
            .transpose()
    }

    pub fn store(&self, path: &Path) -> Result<()> {
        text::write(path, &json::pretty(self))
    }
}
