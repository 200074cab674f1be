//! Which answers a project's files rest on, by the ledgers in their metadata.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::model::metadata::Metadata;
use crate::workspace::files::Files;

/// The keys in the ledger of one metadata file, if it is there.
pub fn keys_in(files: &Files, metadata: &str) -> Result<Option<Vec<String>>> {
    let Some(metadata) = files.json::<Metadata>(metadata)? else {
        return Ok(None);
    };
    let ledger = metadata.ledger.unwrap_or_default();
    Ok(Some(
        ledger
            .into_iter()
            .filter_map(|charge| charge.envelope)
            .collect(),
    ))
}

/// The keys in all ledgers of a project.
pub fn all_keys(files: &Files) -> Result<BTreeSet<String>> {
    let mut keys = BTreeSet::new();
    for path in files.list("")? {
        if path.ends_with("metadata.json") {
            keys.extend(keys_in(files, &path)?.unwrap_or_default());
        }
    }
    Ok(keys)
}
