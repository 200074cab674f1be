//! File localisation: an issue, the files ranked for it, and the results file.
//! The results file has all the fields of mcp-brain's, and some of its own.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::estimate::Estimate;
use super::pull_request::Sha;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Ranker {
    /// Word statistics alone, with SWE-CARE's settings
    Bm25,
    /// Also identifiers, paths, stack traces, definitions, imports and history
    #[default]
    Code,
}

impl fmt::Display for Ranker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bm25 => "bm25",
            Self::Code => "code",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RankedFile {
    pub file: String,
    pub score: f64,
    /// The signals whose weighted sum is the score. Empty if the ranker does not combine signals.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub signals: IndexMap<&'static str, f64>,
}

/// `owner/name`, of a repository or a dataset. It is safe in a path, a URL and a command line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct FullName(String);

impl FullName {
    /// Its folder in a cache.
    pub fn folder(&self) -> String {
        self.0.replace('/', "__")
    }

    /// Whether `text` is valid as an owner or as a name.
    pub fn is_part(text: &str) -> bool {
        !text.starts_with('-')
            && text.contains(|c| c != '.')
            && text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    }
}

impl TryFrom<String> for FullName {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.trim().split_once('/') {
            Some((owner, name)) if Self::is_part(owner) && Self::is_part(name) => {
                Ok(Self(format!("{owner}/{name}")))
            }
            _ => Err(format!("`{text}` is not of the form owner/name")),
        }
    }
}

impl fmt::Display for FullName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Instance {
    pub instance_id: String,
    pub repo: FullName,
    pub base_commit: Sha,
    /// The issue, with its title on the first line.
    #[serde(skip)]
    pub query: String,
    /// Sorted, and never empty.
    pub gold_files: Vec<String>,
}

/// An instance's files, best first, or why it has none.
pub struct Ranking {
    pub instance: Instance,
    pub files: Result<Vec<RankedFile>, String>,
}

#[derive(Serialize)]
pub struct Results {
    pub config: Settings,
    /// By mcp-brain's definition, in which an instance with an error scores 0.
    pub summary: Summary,
    /// Over the instances without an error.
    pub scored: Scored,
    pub results: Vec<Outcome>,
    pub elapsed_seconds: f64,
}

#[derive(Serialize)]
pub struct Settings {
    pub dataset: String,
    pub repo_cache: String,
    pub limit: Option<usize>,
    pub top_k: usize,
    pub max_hops: usize,
    pub use_semantic: bool,
    pub ranker: Ranker,
    pub include_tests: bool,
}

#[derive(Serialize)]
pub struct Summary {
    pub instances: usize,
    #[serde(flatten)]
    pub means: IndexMap<String, f64>,
    pub avg_gold_files: f64,
    pub avg_predicted_files: f64,
    pub errors: usize,
    pub skipped_no_gold_files: usize,
}

#[derive(Serialize)]
pub struct Scored {
    pub instances: usize,
    pub cutoffs: Vec<AtCutoff>,
}

#[derive(Serialize)]
pub struct AtCutoff {
    pub k: usize,
    pub hit: Estimate,
    pub recall: Estimate,
    pub map: Estimate,
}

#[derive(Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    pub instance: Instance,
    pub predicted_files: Vec<String>,
    pub predictions: Vec<RankedFile>,
    /// `hit@1` and so on.
    pub metrics: IndexMap<String, f64>,
    pub error: Option<String>,
}
