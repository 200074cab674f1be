//! Tells whether two names, however they are spelled, can mean the same PR.

use std::sync::LazyLock;

use regex::Regex;

use super::pr::{pr_address, pr_number};

/// A PR's number, and as much of its repository's name as was given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PrName {
    pub number: u64,
    /// In lower case: the owner and the name, the name alone, or nothing.
    pub repo: Vec<String>,
}

impl PrName {
    /// Reads an address, `owner/repo#12`, a case's id such as `owner__repo-12`, or a number such as `PR-12`.
    pub fn parse(text: &str) -> Option<Self> {
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?i)\A(?:[pm]r|pull|(?:pull|merge)[ _-]request)[\s_:./#!-]*(?:no\.?\s*)?([0-9]+)\z";
            Regex::new(pattern).expect("the pattern is valid")
        });
        static IN_REPO: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"\A(?:([\w./-]+) ?[#!]|([\w.-]+__[\w.-]+)-|([\w./-]+)/pull/)([0-9]+)\z";
            Regex::new(pattern).expect("the pattern is valid")
        });
        let text = text.trim();
        if let Some(number) = pr_number(text).or_else(|| NUMBER.captures(text)?[1].parse().ok()) {
            return Some(Self::new("", number));
        }
        // A browser's address bar hides the scheme.
        if let Some(address) = pr_address(text).or_else(|| pr_address(&format!("https://{text}"))) {
            return Some(Self::new(&address.repo, address.number));
        }
        let (_, [repo, number]) = IN_REPO.captures(text)?.extract();
        Some(Self::new(repo, number.parse().ok()?))
    }

    pub fn new(repo: &str, number: u64) -> Self {
        let repo = repo.to_lowercase().replace("__", "/");
        let parts = repo.split('/').filter(|part| !part.is_empty());
        Self {
            number,
            repo: parts.map(str::to_owned).collect(),
        }
    }

    /// Whether `fuller` is this name, perhaps with more of the repository.
    pub fn is_short_for(&self, fuller: &Self) -> bool {
        self.number == fuller.number && fuller.repo.ends_with(&self.repo)
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        self.is_short_for(other) || other.is_short_for(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_number_and_what_it_has_of_the_repository() {
        for text in [
            "7",
            "007",
            "#7",
            "PR-7",
            "pr7",
            "pr_7",
            "PR: #7",
            "MR!7",
            "Pull request 7",
            "pull/7",
            "PR no. 7",
        ] {
            assert_eq!(PrName::parse(text), Some(PrName::new("", 7)), "{text}");
        }
        for text in [
            "https://github.com/Example/web/pull/7/files",
            "github.com/example/web/pull/7",
            "example/web/pull/7",
            "example/web#7",
            "example/web!7",
            "example__web-7",
        ] {
            assert_eq!(
                PrName::parse(text),
                Some(PrName::new("example/web", 7)),
                "{text}"
            );
        }
        for text in [
            "BUG-7",
            "price7",
            "pr_7/rev_840d9ffe",
            "example__web-7@840d9ff",
        ] {
            assert_eq!(PrName::parse(text), None, "{text}");
        }
    }
}
