//! The pages of an artifact, apart from the report.

use super::document::Document;
use super::results::{self, Reading};
use crate::model::disclosure::Disclosure;
use crate::model::results::Results;

/// The last line that is generated in the README.
pub const END_OF_README: &str =
    "<!-- `relo verify` checks all above this line. Your own text can go below it. -->";

/// How the README begins, in every release.
pub const README_TITLES: [&str; 2] = ["# A ReviewLore artifact", "# A ReviewLore study"];

pub const CHECK_SCRIPT: &str = include_str!("check.py");

/// What the pages show.
pub struct Study<'a> {
    pub results: &'a Results,
    pub digest: Option<&'a str>,
    pub disclosures: &'a [Disclosure],
    /// Whether it holds only answers, and no inputs.
    pub is_answers_only: bool,
}

impl Study<'_> {
    /// `release` is the version of the program that is said to have written it.
    pub fn readme(&self, release: &str) -> String {
        let template = if self.is_answers_only {
            include_str!("README-answers-only.md")
        } else {
            include_str!("README.md")
        };
        let projects: Vec<&str> = self.results.projects.keys().map(String::as_str).collect();
        let digest = self.digest.unwrap_or("none, as no answer is recorded here");
        let results = self.with_disclosures(results::before_disclosures(
            self.results,
            results::Detail::Brief,
        ));
        let readme = template
            .replace("{install}", include_str!("install.md").trim_end())
            .replace("{release}", release)
            .replace("{projects}", &projects.join(", "))
            .replace("{digest}", digest)
            .replace("{results}", &results);
        format!("{}\n\n{END_OF_README}\n", readme.trim_end())
    }

    pub fn all_results(&self) -> String {
        self.with_disclosures(results::full(self.results, Reading::Corrected))
    }

    fn with_disclosures(&self, mut document: Document) -> String {
        super::disclosures::section(&mut document, self.disclosures);
        document.markdown()
    }
}
