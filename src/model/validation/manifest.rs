//! `manifest.json`: which verdicts were drawn, and from what. Fields that nothing reads pass through in `other`.
//!
//! No path in it is ever opened. A sample's folder follows from its number, and its review is looked
//! up by name among those of the configured projects.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::model::evaluation::ByName;
use crate::model::verdict::Finding;

pub const SPEC_VERSION: &str = "2.0";
pub const SCHEME: &str = "verdict_level_case_cohort";
/// In the order in which a project's strata are drawn.
pub const CLASSES: [Finding; 2] = [Finding::Match, Finding::NoMatch];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub spec_version: String,
    pub scheme: String,
    pub master_seed: i64,
    pub pooled_target: usize,
    #[serde(flatten)]
    pub other: Map<String, Value>,
    /// By `<project>/<verdict>`.
    pub strata: ByName<Stratum>,
    pub samples: Vec<Sample>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stratum {
    #[serde(flatten)]
    pub other: Map<String, Value>,
    pub pool_size: usize,
    pub sample_keys: Vec<String>,
}

/// One review, all of whose verdicts are rated.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sample {
    pub sample_id: u32,
    pub project: String,
    pub condition: String,
    #[serde(flatten)]
    pub other: Map<String, Value>,
    /// The hashes of the review and of its reference comments when drawn. Absent if drawn elsewhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review_sha256: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub references_sha256: Option<String>,
    pub verdicts: Vec<Drawn>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Drawn {
    pub sample_key: String,
    pub human_comment_index: usize,
    pub judge_verdict_at_sampling: Finding,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

pub fn class_name(class: Finding) -> &'static str {
    match class {
        Finding::Match => "match",
        Finding::NoMatch => "no_match",
    }
}

pub fn stratum_name(project: &str, class: Finding) -> String {
    format!("{project}/{}", class_name(class))
}

/// `review` is `<project>/<condition>/<case>`.
pub fn sample_key(review: &str, index: usize) -> String {
    format!("{review}/idx_{index}")
}

pub fn sample_name(id: u32) -> String {
    format!("sample_{id:03}")
}

impl Sample {
    pub fn name(&self) -> String {
        sample_name(self.sample_id)
    }

    /// `<project>/<condition>/<case>`
    pub fn review(&self) -> &str {
        let Some(drawn) = self.verdicts.first() else {
            return "";
        };
        match drawn.sample_key.rsplit_once("/idx_") {
            Some((review, _)) => review,
            None => "",
        }
    }
}

impl Manifest {
    /// Checks that the strata and the samples are consistent, since the weights are computed from both.
    pub fn check(&self) -> Result<(), String> {
        if self.scheme != SCHEME {
            return Err(format!(
                "its scheme is `{}`, and only `{SCHEME}` is known",
                self.scheme
            ));
        }
        // The keys that were drawn, and that no sample has been seen to hold yet.
        let mut unsampled = BTreeSet::new();
        for (name, stratum) in &self.strata {
            if stratum.sample_keys.len() > stratum.pool_size {
                return Err(format!("stratum {name} has more keys than its pool_size"));
            }
            for key in &stratum.sample_keys {
                if !unsampled.insert(key) {
                    return Err(format!("it draws {key} twice"));
                }
            }
        }
        let mut ids = BTreeSet::new();
        let mut keys = BTreeSet::new();
        for sample in &self.samples {
            let name = sample.name();
            let unsampled_before = unsampled.len();
            if !ids.insert(sample.sample_id) {
                return Err(format!("it lists {name} twice"));
            }
            for drawn in &sample.verdicts {
                let key = &drawn.sample_key;
                let is_own = key.starts_with(&format!("{}/{}/", sample.project, sample.condition))
                    && *key == sample_key(sample.review(), drawn.human_comment_index);
                if !is_own || !keys.insert(key) {
                    return Err(format!(
                        "{name}: the key {key} is repeated, or does not fit its sample"
                    ));
                }
                let stratum = stratum_name(&sample.project, drawn.judge_verdict_at_sampling);
                if self
                    .strata
                    .get(&stratum)
                    .is_none_or(|stratum| stratum.sample_keys.is_empty())
                {
                    return Err(format!(
                        "{name}: nothing was drawn from its stratum {stratum}"
                    ));
                }
                unsampled.remove(key);
            }
            if unsampled.len() == unsampled_before {
                return Err(format!(
                    "{name}: none of its verdicts is among the keys of a stratum"
                ));
            }
        }
        if let Some(key) = unsampled.first() {
            return Err(format!("it draws {key}, which no sample holds"));
        }
        Ok(())
    }
}
