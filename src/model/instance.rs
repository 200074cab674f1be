//! SWE-CARE's task instance. It is stored as it came, so that an export gives it back field for field.

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::{Map, Value};

use super::case::CaseId;
use super::localization::FullName;
use super::pull_request::Sha;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instance {
    /// `owner__name-12@840d9ff`, which also names its case.
    pub instance_id: CaseId,
    pub repo: FullName,
    pub language: Option<String>,
    #[serde(deserialize_with = "number")]
    pub pull_number: u64,
    pub title: String,
    pub body: Option<String>,
    pub created_at: Option<String>,
    pub problem_statement: String,
    pub hints_text: Option<String>,
    #[serde(default)]
    pub resolved_issues: Vec<ResolvedIssue>,
    pub base_commit: Sha,
    pub commit_to_review: CommitToReview,
    pub reference_review_comments: Vec<ThreadComment>,
    /// The PR's last head, and its whole diff.
    pub merged_commit: Option<String>,
    pub merged_patch: Option<String>,
    #[serde(default)]
    pub metadata: Description,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResolvedIssue {
    #[serde(deserialize_with = "number")]
    pub number: u64,
    pub title: String,
    pub body: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommitToReview {
    pub head_commit: Sha,
    pub head_commit_message: String,
    pub patch_to_review: String,
}

/// A whole review thread as one text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ThreadComment {
    pub text: String,
    pub path: String,
    pub diff_hunk: Option<String>,
    /// In the PR's last head. Null once the thread is outdated.
    #[serde(default, deserialize_with = "number_or_null")]
    pub line: Option<u64>,
    #[serde(default, deserialize_with = "number_or_null")]
    pub start_line: Option<u64>,
    /// In the commit that it was written on.
    #[serde(default, deserialize_with = "number_or_null")]
    pub original_line: Option<u64>,
    #[serde(default, deserialize_with = "number_or_null")]
    pub original_start_line: Option<u64>,
}

/// The three fields that a model labels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub problem_domain: Option<String>,
    pub difficulty: Option<String>,
    #[serde(default, deserialize_with = "number_or_null")]
    pub estimated_review_effort: Option<u64>,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

impl ThreadComment {
    pub fn anchor(&self) -> Option<u64> {
        self.original_line
            .or(self.line)
            .or(self.start_line)
            .or(self.original_start_line)
    }
}

/// A data frame writes `11.0` in a column that also has nulls.
pub fn number_or_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let found = match &value {
        Value::Null => return Ok(None),
        Value::String(text) => text.trim().parse().ok(),
        number => number.as_u64().or_else(|| whole_number(number.as_f64()?)),
    };
    match found {
        Some(number) => Ok(Some(number)),
        None => Err(de::Error::custom(format!("{value} is not a whole number"))),
    }
}

fn whole_number(float: f64) -> Option<u64> {
    if float.fract() == 0.0 && (0.0..1e15).contains(&float) {
        Some(float as u64)
    } else {
        None
    }
}

pub fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    number_or_null(deserializer)?.ok_or_else(|| de::Error::custom("null is not a whole number"))
}
