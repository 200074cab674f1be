//! What a team has changed in its learned rules, as `rule-edits.json` holds it for one project.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::listed_rule::{self, DimensionName};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RuleEdits {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dropped: Vec<LearnedRule>,
    /// The rules that the team has added or reworded.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub own: Vec<OwnRule>,
}

impl RuleEdits {
    pub fn is_empty(&self) -> bool {
        self.dropped.is_empty() && self.own.is_empty()
    }
}

/// What is noted of a learned rule, to know it again when it has been reworded or learned anew.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LearnedRule {
    #[serde(default)]
    pub id: String,
    #[serde(deserialize_with = "listed_rule::words")]
    pub text: String,
    /// The ids of the comments that it came from. Only a rule that cites none has its PRs noted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub precedents: Vec<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub source_prs: BTreeSet<u64>,
    /// The texts of other rules that could be taken for it, and are not meant.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unlike: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OwnRule {
    /// Such as `U3`. A reworded rule goes by the learned rule's id for as long as that is there.
    pub id: String,
    #[serde(deserialize_with = "listed_rule::words")]
    pub text: String,
    pub dimension: DimensionName,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<LearnedRule>,
}
