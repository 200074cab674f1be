//! The ways to name a PR, and the case that each means.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::case::CaseId;
use crate::model::task::flat_name;

/// In bytes. File systems allow 255 for a name, with its ending.
pub const LONGEST_CASE_ID: usize = 200;

/// The address of a PR on a forge, or in its API.
#[derive(Debug, PartialEq, Eq)]
pub struct PrAddress {
    pub root: String,
    pub repo: String,
    pub number: u64,
    pub is_gitlab: bool,
}

pub fn pr_address(text: &str) -> Option<PrAddress> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\A(https?://[^/@]+)/(?:(?:api/v3/)?repos/)?([\w.-]+(?:/[\w.-]+)+?)/(pulls?|(?:-/)?merge_requests)/([0-9]+)(?:[/?#].*)?\z").expect("the pattern is valid")
    });
    let found = ADDRESS.captures(text.trim())?;
    Some(PrAddress {
        root: found[1].to_lowercase(),
        repo: found[2].to_owned(),
        number: found[4].parse().ok()?,
        // The two spellings of `pull` are shorter than those of `merge_requests`.
        is_gitlab: found[3].len() > "pulls".len(),
    })
}

/// `12`, `#12`, `!12`, `PR 12`, or a spreadsheet's `12.0`.
pub fn pr_number(text: &str) -> Option<u64> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\A(?:[pm]r\b\s*)?[#!]?([0-9]+)(?:[.,]0{1,2})?\z")
            .expect("the pattern is valid")
    });
    NUMBER.captures(text.trim())?[1].parse().ok()
}

/// `owner__repo-12` for a PR's address, `pr_12` for a number, and else the text with `-` for all that cannot name a folder.
pub fn case_id(text: &str) -> Result<CaseId, String> {
    let name = match (pr_address(text), pr_number(text)) {
        (Some(address), _) => format!("{}-{}", flat_name(&address.repo), address.number),
        (None, Some(number)) => format!("pr_{number}"),
        (None, None) => text.to_owned(),
    };
    let words = name
        .split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.'))
        .filter(|word| !word.is_empty());
    let id = words
        .collect::<Vec<_>>()
        .join("-")
        .trim_matches(['.', '_', '-'])
        .to_owned();
    if id.is_empty() || id.len() > LONGEST_CASE_ID {
        return Err(format!(
            "`{}` cannot name a case: give a PR's URL, its number or a short name",
            crate::prompt::cut(text, 60).0
        ));
    }
    id.try_into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_pr_names_the_same_case() {
        for (text, id) in [
            (
                "https://github.com/example/cal.com/pull/87/files#diff",
                "example__cal.com-87",
            ),
            (
                "https://api.github.com/repos/example/cal.com/pulls/87",
                "example__cal.com-87",
            ),
            (
                "https://git.example.com/a/b/c/-/merge_requests/3",
                "a__b__c-3",
            ),
            ("#12", "pr_12"),
            ("12.0", "pr_12"),
            ("12,00", "pr_12"),
            ("PR #12", "pr_12"),
            ("mr 12", "pr_12"),
            ("PR-12", "PR-12"),
            ("../../Crash on é/x", "Crash-on-é-x"),
        ] {
            assert_eq!(case_id(text).unwrap().as_str(), id);
            assert_eq!(case_id(id).unwrap().as_str(), id);
        }
        assert!(case_id("../..").is_err());
    }
}
