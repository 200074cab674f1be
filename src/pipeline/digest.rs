//! The run digest: one hash that names what the results were derived from.
//!
//! Recipe 1's covers only the answers. It stays the same if cases are copied, conditions swap names, another judge
//! comes first, or an imported case gets another title, label, severity or place. Later recipes cover all of that.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Derivation;
use crate::envelope::{Key, hash_text, hash_value};
use crate::error::Result;
use crate::judge::review_hash;
use crate::model::case::{Case, ReferenceComment};
use crate::model::judge::Judge;
use crate::model::recipe::Recipe;
use crate::model::review::Review;
use crate::score::grid::GridCase;
use crate::score::measure::Evaluation;
use crate::source::input_list::file_hash;
use crate::stage::Project;
use crate::workspace::layout;

impl Derivation<'_> {
    /// The digest of all its projects. There is none if no answer was used.
    pub fn digest(&self) -> Result<Option<String>> {
        let mut cases_hashes = Vec::new();
        for (project, evaluation) in self.projects.iter().zip(&self.evaluations) {
            cases_hashes.extend(cases_hash(project, evaluation)?);
        }
        Ok(digest(&self.used(), cases_hashes))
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

/// The hash of a project's cases and reference comments, who caught which, and the reviews and verdicts that were
/// imported for them or that bots wrote. There is none in recipe 1.
pub(super) fn cases_hash(project: &Project, evaluation: &Evaluation) -> Result<Option<String>> {
    let config = project.config();
    if config.recipe == Recipe::One {
        return Ok(None);
    }
    let mut cases = Vec::new();
    for case in evaluation.grid.cases_under_first_judge() {
        let mut hashed = hashed_case(case.case);
        hashed["caught"] = catches(case, &config.judges);
        for condition in &config.conditions {
            if let Some(bot) = project.bot_review(condition, case.case) {
                let review = Review::from_comments(&bot.review.comments);
                hashed["bots"][condition.name()] = review_hash(&review).into();
            }
        }
        cases.push(hashed);
    }
    let mut paths = Vec::new();
    for condition in &config.conditions {
        if condition.has_imported_file() {
            paths.push(layout::imported_reviews(condition.name()));
        }
    }
    for judge in &config.judges {
        if judge.is_imported() {
            paths.push(layout::imported_judgments(&judge.name));
        }
    }
    let mut imports = BTreeMap::new();
    for path in &paths {
        imports.insert(path, file_hash(&project.inputs, path)?);
    }
    let mut hashed = json!({"imports": imports});
    hashed["cases"] = Value::Array(cases);
    Ok(Some(hash_value(&hashed)))
}

/// Which reference comments each condition caught under each judge, with the judges in their order. The answers alone
/// do not say that: two conditions could swap names, or another judge could come first. The budget of comments changes
/// no answer, and so no digest.
fn catches(case: GridCase, judges: &[Judge]) -> Value {
    let mut by_judge = Vec::new();
    for judge in judges {
        if !case.grid.has_judge(&judge.name) {
            continue;
        }
        let case = case.under_judge(&judge.name);
        let mut by_condition = BTreeMap::new();
        for condition in &case.grid.conditions {
            let caught: Vec<Option<bool>> = case
                .references()
                .map(|reference| reference.is_caught_at_all(condition))
                .collect();
            by_condition.insert(condition.name(), caught);
        }
        by_judge.push(json!([judge.name, by_condition]));
    }
    by_judge.into()
}

/// The fields are named one by one, so that a field which a type gains later changes no digest.
fn hashed_case(case: &Case) -> Value {
    let revision = case.revision();
    json!({
        "id": case.id,
        "title": case.title,
        "head": revision.map(|revision| &revision.head_sha),
        "base": revision.map(|revision| &revision.merge_base_sha),
        "labels": case.labels(),
        "references": case.references.iter().map(hashed_reference).collect::<Value>(),
    })
}

/// Whether a thread is resolved is left out, since that can change at the source after a study is published.
fn hashed_reference(reference: &ReferenceComment) -> Value {
    let mut hashed = json!({
        "body": reference.body,
        "author_kind": reference.author_kind,
        "file": reference.file_path,
        "line": reference.line_number,
        "category": reference.category,
        "dimension": reference.dimension,
        "severity": reference.severity,
    });
    if let Some(span) = reference.span {
        hashed["span"] = json!(span);
    }
    if !reference.labels.is_empty() {
        hashed["labels"] = json!(reference.labels);
    }
    hashed
}
