//! Keys, and the hashes behind them.

use std::fmt;

use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::canonical;
use crate::workspace::json;

/// The hash of a [`Request`](super::Request): 64 lower-case hex digits.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Key(pub(super) String);

impl Key {
    /// The 64 digits.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let is_key = text.len() == 64
            && text
                .bytes()
                .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        is_key.then(|| Self(text.to_owned()))
    }

    pub(crate) fn short(&self) -> &str {
        &self.0[..8]
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// SHA-256 of a value as RFC 8785 canonical JSON.
pub fn hash_json(value: &impl Serialize) -> String {
    hash_value(&json::value(value))
}

/// The same as [`hash_json`], without a copy of the value.
pub fn hash_value(value: &Value) -> String {
    let mut canonical = Vec::new();
    canonical::write(value, &mut canonical);
    hash_bytes(&canonical)
}

pub fn hash_text(text: &str) -> String {
    hash_bytes(text.as_bytes())
}

pub fn hash_bytes(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::metrics::seeded())]

        /// For ASCII names, that is what Python's `json.dumps` gives with sorted keys and no spaces.
        #[test]
        fn canonical_json_is_compact_and_sorted(fields in prop::collection::btree_map("[ -~]{0,4}", any::<(String, u32)>(), 0..6)) {
            let reversed: indexmap::IndexMap<_, _> = fields.iter().rev().collect();
            prop_assert_eq!(hash_json(&reversed), hash_text(&serde_json::to_string(&fields).unwrap()));
        }
    }
}
