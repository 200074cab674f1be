//! `exclude:` under a project: the PRs that no stage uses, each with the reason.

use indexmap::IndexMap;
use serde::Deserialize;

use crate::model::case::CaseId;

/// The reasons, by a PR's number. Among imported cases, the key can also be a case's id.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Option<IndexMap<String, Option<String>>>")]
pub struct Exclusions(IndexMap<String, String>);

impl TryFrom<Option<IndexMap<String, Option<String>>>> for Exclusions {
    type Error = String;

    fn try_from(written: Option<IndexMap<String, Option<String>>>) -> Result<Self, String> {
        let mut reasons = IndexMap::new();
        for (key, reason) in written.unwrap_or_default() {
            // People copy a number from a forge's page, or from the name of a file.
            let number = key
                .trim()
                .trim_start_matches(['#', '!'])
                .trim_start_matches("pr_")
                .parse::<u64>();
            let key = number.map_or(key, |number| number.to_string());
            let reason = reason
                .unwrap_or_default()
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            if reason.is_empty() {
                return Err(format!(
                    "`exclude` gives no reason for {key}, and every report shows one"
                ));
            }
            if reasons.insert(key.clone(), reason).is_some() {
                return Err(format!("`exclude` lists {key} twice"));
            }
        }
        Ok(Self(reasons))
    }
}

impl Exclusions {
    pub fn reasons(&self) -> &IndexMap<String, String> {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn numbers(&self) -> impl Iterator<Item = u64> {
        self.0.keys().filter_map(|key| key.parse().ok())
    }

    pub fn has_pr(&self, number: u64) -> bool {
        self.0.contains_key(&number.to_string())
    }

    pub fn has_case(&self, case: &CaseId) -> bool {
        self.0.keys().any(|key| case.is_named_by(key))
    }
}
