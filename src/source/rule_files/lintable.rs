//! Which rules of a snapshot a linter could enforce, by its categorisation.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::model::rules::{Rule, one_line};
use crate::workspace::files::Files;
use crate::workspace::layout;

#[derive(Deserialize)]
struct Categorized {
    categorizations: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    rule: String,
    lintability: String,
}

/// The texts of the wholly lintable rules. A partly lintable one still needs a reviewer.
pub fn lintable(
    files: &Files,
    project: &str,
    snapshot: &str,
    rules: &[Rule],
) -> Result<BTreeSet<String>> {
    let path = layout::categorized(snapshot, ".json");
    let hint = format!(
        "`--skip-lintable` needs it: run `relo categorize {project} --snapshot {snapshot}`"
    );
    let stored: Categorized = files
        .json(&path)?
        .ok_or_else(|| files.missing(&path, &hint))?;
    let kinds: BTreeMap<String, String> = stored
        .categorizations
        .into_iter()
        .map(|entry| (one_line(&entry.rule), entry.lintability))
        .collect();
    let texts: BTreeSet<&String> = rules.iter().map(|rule| &rule.text).collect();
    if !kinds.keys().eq(texts) {
        let problem = format!("it describes other rules than those now in {snapshot}");
        return Err(Error::in_file(&files.path(&path), problem).hint(hint));
    }
    let mut lintable = BTreeSet::new();
    for (text, kind) in kinds {
        if kind.trim().eq_ignore_ascii_case("lintable") {
            lintable.insert(text);
        }
    }
    Ok(lintable)
}
