//! SWE-CARE's twelve rules for how well a commit lends itself to review.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;
use serde::Serialize;

use super::comments::Labelled;
use crate::model::timeline::Commit;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum RuleValue {
    Holds(bool),
    Degree(f64),
}

pub struct Score {
    /// The weighted mean of the rules' values.
    pub total: f64,
    pub by_rule: IndexMap<&'static str, RuleValue>,
}

pub struct Candidate<'a> {
    pub commit: &'a Commit,
    pub comments: &'a [Labelled],
    pub is_base_or_head: bool,
    pub has_comments_shown_on_it: bool,
    /// The commit's size. SWE-CARE itself never measures it, and takes both as 0. An unknown size rates as the worst.
    pub lines: Option<usize>,
    pub files: Option<usize>,
}

const VAGUE: [&str; 5] = ["fix", "update", "change", "modify", "improve"];
const ACTIONS: &str =
    "add remove fix update implement refactor optimize improve enhance create delete modify";

impl Candidate<'_> {
    pub fn score(&self) -> Score {
        static CONVENTIONAL: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(
                r"\A(?:feat|fix|docs|style|refactor|test|chore|perf|ci|build|revert)(?:\(.+\))?: .",
            )
            .expect("the pattern is valid")
        });
        use RuleValue::{Degree, Holds};
        let message = self.commit.message.trim();
        let lower = message.to_lowercase();
        let is_merge = self.commit.parents.len() > 1
            || ["merge branch", "merge pull request"]
                .iter()
                .any(|start| lower.starts_with(start))
            || lower.contains("merge remote-tracking branch");
        let labels = || self.comments.iter().map(|comment| comment.labels);
        let has_changed_line =
            labels().any(|labels| labels.referenced_line_changed_in_merged_commit);
        let names_issue = message
            .split('#')
            .skip(1)
            .any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let rules = [
            (
                "has_resolved_review_comments",
                3.0,
                Holds(labels().any(|labels| labels.is_resolved)),
            ),
            (
                "has_referenced_line_changed_comments",
                3.0,
                Holds(has_changed_line),
            ),
            ("exclude_merge_commit", 3.0, Holds(!is_merge)),
            (
                "exclude_base_merge_commit",
                3.0,
                Holds(!self.is_base_or_head),
            ),
            ("clear_commit_message", 2.0, Degree(clarity(message))),
            (
                "conventional_commit",
                2.0,
                Holds(CONVENTIONAL.is_match(message)),
            ),
            (
                "reasonable_commit_size",
                2.0,
                Degree(size(self.lines, self.files)),
            ),
            (
                "has_associated_review_comments",
                1.5,
                Holds(self.has_comments_shown_on_it),
            ),
            ("issue_reference", 1.0, Holds(names_issue)),
            (
                "semantic_commit_message",
                1.0,
                Holds(ACTIONS.split(' ').any(|word| lower.contains(word))),
            ),
            ("focused_file_changes", 1.0, Degree(focus(self.files))),
            ("descriptive_commit_content", 1.0, Degree(detail(message))),
        ];
        let mut weighted_sum = 0.0;
        let mut total_weight = 0.0;
        let mut by_rule = IndexMap::new();
        for (name, weight, value) in rules {
            weighted_sum += match value {
                Holds(holds) => weight * f64::from(holds),
                Degree(degree) => weight * degree,
            };
            total_weight += weight;
            by_rule.insert(name, value);
        }
        Score {
            total: weighted_sum / total_weight,
            by_rule,
        }
    }

    /// Whether the size rules had to do without a figure that could have raised them.
    pub fn is_size_unknown(&self) -> bool {
        if self.files.is_none() {
            return true;
        }
        // Ten lines lie in the best band. If even they would rate as the worst, the number of files alone decides.
        self.lines.is_none() && size(Some(10), self.files) > size(None, None)
    }
}

fn points(parts: &[(bool, f64)]) -> f64 {
    parts
        .iter()
        .filter(|(holds, _)| *holds)
        .fold(0.0, |sum, (_, points)| sum + points)
}

fn clarity(message: &str) -> f64 {
    let length = message.chars().count();
    let lower = message.to_lowercase();
    if length == 0 {
        return 0.0;
    }
    points(&[
        ((10..=200).contains(&length), 0.3),
        (length > 200, 0.1),
        (message.starts_with(char::is_uppercase), 0.2),
        (message.contains('\n') || !message.ends_with('.'), 0.2),
        (!VAGUE.iter().any(|word| lower.contains(word)), 0.3),
    ])
}

fn detail(message: &str) -> f64 {
    let has_list = ["*", "-", "1.", "2.", "##"]
        .iter()
        .any(|mark| message.contains(mark));
    points(&[
        (message.contains('\n'), 0.4),
        (message.chars().count() > 100, 0.3),
        (has_list, 0.3),
    ])
}

fn size(lines: Option<usize>, files: Option<usize>) -> f64 {
    match lines.zip(files) {
        Some((10..=200, 1..=10)) => 1.0,
        Some((5..=500, 1..=20)) => 0.7,
        Some((1..=1000, 1..=50)) => 0.4,
        _ => 0.1,
    }
}

fn focus(files: Option<usize>) -> f64 {
    match files {
        Some(..=1) => 1.0,
        Some(2..=3) => 0.8,
        Some(4..=10) => 0.4,
        _ => 0.1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(rule: &str, message: &str) -> RuleValue {
        let commit = Commit::listed(
            "1".repeat(40).try_into().unwrap(),
            message.to_owned(),
            "2026-01-01".parse().unwrap(),
        );
        let candidate = Candidate {
            commit: &commit,
            comments: &[],
            is_base_or_head: false,
            has_comments_shown_on_it: false,
            lines: None,
            files: None,
        };
        candidate.score().by_rule[rule]
    }

    #[test]
    fn messages_are_read_as_the_rules_say() {
        for (rule, holds, fails) in [
            ("conventional_commit", "fix(cart): round", "Fix: round"),
            ("conventional_commit", "ci: cache", "ci:cache"),
            (
                "exclude_merge_commit",
                "Undo merge branch",
                "Merge Branch 'main'",
            ),
            (
                "exclude_merge_commit",
                "Merge carts",
                "Oops, merge remote-tracking branch",
            ),
            ("issue_reference", "## See #1", "See #a and gh-1"),
            ("semantic_commit_message", "PADDING", "Round"),
        ] {
            assert_eq!(
                [value(rule, holds), value(rule, fails)],
                [true, false].map(RuleValue::Holds),
                "{rule}"
            );
        }
        let long = "É".repeat(200);
        for (message, clear, detailed) in [
            ("", 0.0, 0.0),
            ("fix.", 0.0, 0.0),
            ("Prefix it.\n- a.", 0.7, 0.7),
            (&long, 1.0, 0.3),
        ] {
            assert_eq!(
                (clarity(message), detail(message)),
                (clear, detailed),
                "{message}"
            );
        }
        assert!((clarity(&format!("{long}.")) - 0.6).abs() < 1e-12);
    }

    #[test]
    fn sizes_fall_in_their_bands() {
        for (lines, files, expected) in [
            (0, 0, (0.1, 1.0)),
            (4, 1, (0.4, 1.0)),
            (9, 3, (0.7, 0.8)),
            (200, 10, (1.0, 0.4)),
            (200, 11, (0.7, 0.1)),
            (501, 2, (0.4, 0.8)),
            (1000, 51, (0.1, 0.1)),
        ] {
            assert_eq!(
                (size(Some(lines), Some(files)), focus(Some(files))),
                expected,
                "{lines} in {files}"
            );
        }
    }
}
