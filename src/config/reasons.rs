//! `reasons:`: what the author says about each disclosure.

use indexmap::IndexMap;
use serde::Deserialize;

use crate::model::rules::one_line;

/// The reasons, by a disclosure's name or by its first parts.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Option<IndexMap<String, Option<String>>>")]
pub struct Reasons(IndexMap<String, String>);

impl TryFrom<Option<IndexMap<String, Option<String>>>> for Reasons {
    type Error = String;

    fn try_from(written: Option<IndexMap<String, Option<String>>>) -> Result<Self, String> {
        let mut reasons = IndexMap::new();
        for (name, reason) in written.unwrap_or_default() {
            let reason = one_line(&reason.unwrap_or_default());
            // The hint of `verify --strict` has dots in its place.
            if !reason.contains(char::is_alphanumeric) {
                return Err(format!("`reasons` gives no reason for {name}"));
            }
            reasons.insert(name.trim().trim_end_matches('/').to_owned(), reason);
        }
        Ok(Self(reasons))
    }
}

impl Reasons {
    /// The reason under the name itself, or else under the most of its first parts, such as `widgets/unused`.
    pub fn get(&self, name: &str) -> Option<&str> {
        let mut name = name;
        loop {
            if let Some(reason) = self.0.get(name) {
                return Some(reason);
            }
            name = name.rsplit_once('/')?.0;
        }
    }
}
