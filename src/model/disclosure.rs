//! A disclosure: a fact that `verify` reports beside a pass, because it could mislead.

use serde::{Deserialize, Serialize};

use super::rules::one_line;

/// The names of the disclosures about an artifact's pages, and about a missing checked block.
pub const PAGES: &str = "pages";
pub const BLOCK: &str = "block";

/// How many items a sentence lists. The JSON has them all.
const MOST_LISTED: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Disclosure {
    /// What the config's `reasons` calls it, such as `widgets/unused/generic`. Several can share a name.
    pub name: String,
    pub kind: Kind,
    /// A sentence without its full stop.
    pub text: String,
    /// The calls, PRs, cases or files that it is about.
    pub items: Vec<String>,
    /// What the config says about it.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    UnusedAnswers,
    RepeatedChange,
    LackingInputs,
    Exclusion,
    Promotion,
    Take,
    NotChecked,
    Synthetic,
}

impl Disclosure {
    /// The text can quote a stored file, so it is put on one line, where it cannot pass for other output.
    pub fn new(kind: Kind, name: impl Into<String>, text: &str) -> Self {
        Self {
            name: plain_line(&name.into()),
            kind,
            text: plain_line(text),
            items: Vec::new(),
            reason: None,
        }
    }

    /// Names what it is about in the JSON alone.
    pub fn about(self, items: Vec<String>) -> Self {
        Self { items, ..self }
    }

    /// Ends the sentence with the items.
    pub fn listing(self, items: Vec<String>) -> Self {
        let listed = listed(&items);
        Self {
            text: format!("{}: {listed}", self.text),
            items,
            ..self
        }
    }

    /// No reason of the author's can stand in for a check of the pages, or for the checked block.
    pub fn can_have_a_reason(&self) -> bool {
        ![PAGES, BLOCK].contains(&self.name.as_str())
    }

    /// Whether `verify --strict` fails on it.
    pub fn wants_a_reason(&self) -> bool {
        self.kind != Kind::Synthetic && self.reason.is_none()
    }
}

/// One line, without the characters that steer a terminal.
pub fn plain_line(text: &str) -> String {
    one_line(&text.replace(char::is_control, " "))
}

/// `a, b, c`, or the first few `and 20 more`.
pub fn listed(items: &[String]) -> String {
    let shown = items.len().min(MOST_LISTED);
    let mut text = plain_line(&items[..shown].join(", "));
    if items.len() > shown {
        text += &format!(" and {} more", items.len() - shown);
    }
    text
}
