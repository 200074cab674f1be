//! The issues that a PR closes: those that the forge names, and those after a keyword in its texts.
//!
//! Each issue costs 1 or 2 more requests. The issues enter no model request but those of `export swe-care`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::error::Result;
use crate::model::pull_request::{Closing, Issue, PullRequest};
use crate::model::time::Moment;
use crate::source::forge::fetched::WantedIssue;
use crate::source::forge::{Forge, Site};

/// Fetches the issues that the PR closes. Those of its own repository come first, and each repository's are in the
/// order of their numbers.
pub async fn closing(forge: &Forge<'_>, pr: &PullRequest) -> Result<Closing> {
    let links = forge.links(&pr.project, pr.number).await?;
    let first_commit_at = links.authored.into_iter().min_by_key(Moment::instant);
    let mut closing = Closing {
        created_at: links.created_at,
        first_commit_at,
        base_sha: None,
        issues: Vec::new(),
        course: None,
    };
    let texts = [&pr.title]
        .into_iter()
        .chain(&pr.body)
        .chain(links.course.commits.iter().map(|commit| &commit.message));
    let named = texts
        .flat_map(|text| after_keywords(text, &forge.api().site, &pr.project))
        .chain(links.issues);
    let is_foreign = |repo: &str| !repo.eq_ignore_ascii_case(&pr.project);
    let named: BTreeSet<_> = named
        .map(|(repo, number)| (is_foreign(&repo), repo.to_lowercase(), number))
        .collect();
    for (is_foreign, repo, number) in named {
        let repo = if is_foreign { &repo } else { &pr.project };
        let wanted = WantedIssue {
            repo,
            number,
            is_foreign,
            at: closing.fix_began(),
        };
        let Some(issue) = forge.issue(wanted).await? else {
            continue;
        };
        // A repository that was renamed answers to both names.
        let is_known = |known: &Issue| known.repo == issue.repo && known.number == number;
        if !closing.issues.iter().any(is_known) {
            closing.issues.push(issue);
        }
    }
    Ok(Closing {
        course: Some(links.course),
        ..closing
    })
}

/// The repository and number of each reference after a closing keyword. Some may prove to be PRs, or not to exist.
fn after_keywords(text: &str, site: &Site, own: &str) -> Vec<(String, u64)> {
    // A PR template gives its example in a comment.
    static HIDDEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("(?s)<!--.*?-->").expect("the pattern is valid"));
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        let keyword = r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?::\s*|\s+)";
        let place = r"(?<repo>[\w.-]+(?:/[\w.-]+)+)?#|gh-|<?https?://(?<url>\S+?)/(?:-/)?(?:issues|work_items)/";
        Regex::new(&format!(
            r"(?i){keyword}(?:{place})(?<number>[0-9]{{1,9}})\b"
        ))
        .expect("the pattern is valid")
    });
    let address = site.clone_url("").to_lowercase();
    let root = address
        .split_once("://")
        .map_or("", |(_, rest)| rest.trim_end_matches(".git"));
    let read = |found: Captures| {
        let repo = match found.name("url") {
            Some(url) => url
                .as_str()
                .to_lowercase()
                .trim_start_matches("www.")
                .strip_prefix(root)?
                .to_owned(),
            None => found
                .name("repo")
                .map_or(own, |repo| repo.as_str())
                .to_owned(),
        };
        site.check_repo(&repo).ok()?;
        Some((repo, found["number"].parse().ok()?))
    };
    REFERENCE
        .captures_iter(&HIDDEN.replace_all(text, ""))
        .filter_map(read)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(text: &str, site: &Site) -> String {
        let found = after_keywords(text, site, "a/b");
        found
            .iter()
            .map(|(repo, number)| format!("{repo}#{number}"))
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn a_keyword_names_an_issue() {
        let github = Site::new("github", None).unwrap();
        for (text, expected) in [
            (
                "Fixes #1, and CLOSED:#2. resolve: GH-3",
                "a/b#1 a/b#2 a/b#3",
            ),
            ("fix c/d.js#4", "c/d.js#4"),
            (
                "Closes https://www.GitHub.com/c/d/issues/5#issuecomment-6",
                "c/d#5",
            ),
            (
                "See #1, prefix #2, fixing #3, fix #4a <!-- e.g.\nfixes #5 -->",
                "",
            ),
            (
                "Fixes https://example.com/c/d/issues/5, fixes https://github.com/c/d/pull/5",
                "",
            ),
            ("Fixes ../d#1, fixes #12345678901", ""),
        ] {
            assert_eq!(named(text, &github), expected, "{text}");
        }
        let gitlab = Site::new("gitlab", Some("https://example.com/git")).unwrap();
        assert_eq!(
            named(
                "Closes https://example.com/git/c/d/e/-/issues/5, closes !6",
                &gitlab
            ),
            "c/d/e#5"
        );
    }
}
