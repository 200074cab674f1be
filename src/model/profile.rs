//! The profiles of Martian's benchmark: which categories of golden comments count.

use serde::Serialize;

use super::words::parse_from_words;

/// Each profile has the categories of those before it, and some more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Profile {
    Strict,
    Core,
    All,
}
parse_from_words!(Profile, "strict" => Strict, "core" => Core, "all" => All);

/// Each category, with the first profile that has it.
const CATEGORIES: [(&str, Profile); 10] = [
    ("bug", Profile::Strict),
    ("security", Profile::Strict),
    ("concurrency", Profile::Strict),
    ("data", Profile::Strict),
    ("api", Profile::Strict),
    ("perf", Profile::Core),
    ("test_gap", Profile::Core),
    ("doc_defect", Profile::Core),
    ("style", Profile::All),
    ("speculative", Profile::All),
];

impl Profile {
    pub fn name(self) -> &'static str {
        match self {
            Self::Strict => "strict",
            Self::Core => "core",
            Self::All => "all",
        }
    }

    pub fn categories(self) -> Vec<&'static str> {
        let own = CATEGORIES.iter().filter(|(_, first)| *first <= self);
        own.map(|(category, _)| *category).collect()
    }

    /// The category may be in any letter case, and have `-` or a space for `_`.
    pub fn has(self, category: &str) -> bool {
        let category = category.to_lowercase().replace(['-', ' '], "_");
        self.categories().contains(&category.as_str())
    }
}
