//! The run digest: one hash that names what the results were derived from.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Derivation;
use crate::envelope::{Key, hash_json, hash_text};
use crate::model::case::{Case, ReferenceComment};
use crate::model::recipe::Recipe;
use crate::score::measure::Evaluation;

impl Derivation<'_> {
    /// The digest of all its projects. There is none if no answer was used.
    pub fn digest(&self) -> Option<String> {
        let recipe = self.workspace.config.recipe;
        let cases = self
            .evaluations
            .iter()
            .filter_map(|evaluation| cases_hash(recipe, evaluation));
        digest(&self.used(), cases.collect())
    }
}

/// SHA-256 over a line `<key> <response hash>` for each answer that was used, and then a line `cases <hash>` for
/// each of `cases_hashes`. Both lists are sorted.
pub(super) fn digest(
    used: &BTreeMap<Key, String>,
    mut cases_hashes: Vec<String>,
) -> Option<String> {
    if used.is_empty() {
        return None;
    }
    let mut lines = String::new();
    for (key, response) in used {
        lines += &format!("{key} {response}\n");
    }
    cases_hashes.sort();
    for hash in cases_hashes {
        lines += &format!("cases {hash}\n");
    }
    Some(hash_text(&lines))
}

/// The hash of a project's cases with their reference comments, in a recipe whose digest covers them.
pub(super) fn cases_hash(recipe: Recipe, evaluation: &Evaluation) -> Option<String> {
    if recipe == Recipe::One {
        return None;
    }
    let cases: Vec<Value> = evaluation
        .grid
        .cases_under_first_judge()
        .map(|case| hashed_case(case.case))
        .collect();
    Some(hash_json(&cases))
}

/// The fields are named one by one, so that a field which a type gains later changes no digest.
fn hashed_case(case: &Case) -> Value {
    let revision = case.revision();
    json!({
        "id": case.id,
        "head": revision.map(|revision| &revision.head_sha),
        "base": revision.map(|revision| &revision.merge_base_sha),
        "labels": case.labels(),
        "references": case.references.iter().map(hashed_reference).collect::<Value>(),
    })
}

/// Whether a thread is resolved is left out, since that can change at the source after a study is published.
fn hashed_reference(reference: &ReferenceComment) -> Value {
    json!({
        "body": reference.body,
        "author_kind": reference.author_kind,
        "file": reference.file_path,
        "line": reference.line_number,
        "category": reference.category,
        "dimension": reference.dimension,
        "severity": reference.severity,
    })
}
