//! Finds the cases of one pool that repeat a change. A test takes each PR as fresh evidence, and a copy is none.

use indexmap::IndexMap;

use super::Subject;
use crate::cores;
use crate::envelope::hash_text;
use crate::error::{Result, counted};
use crate::model::disclosure::{Disclosure, Kind, listed};

/// A case, and what it has in common with every other case of the same change.
struct Fingerprint<'a> {
    project: &'a str,
    case: String,
    change: String,
}

/// The histories are one pool, and each benchmark is a pool of its own.
pub fn changes(subjects: &[Subject]) -> Result<Vec<Disclosure>> {
    let mut found = Vec::new();
    let mut of_histories = Vec::new();
    for subject in subjects {
        let fingerprints = fingerprints(subject)?;
        if subject.project.is_benchmark() {
            found.extend(in_pool(&fingerprints));
        } else {
            of_histories.extend(fingerprints);
        }
    }
    found.extend(in_pool(&of_histories));
    Ok(found)
}

fn in_pool(pool: &[Fingerprint]) -> Vec<Disclosure> {
    let mut first_cases: IndexMap<&str, &Fingerprint> = IndexMap::new();
    let mut repeats_by_project: IndexMap<&str, Vec<String>> = IndexMap::new();
    for fingerprint in pool {
        let Some(first) = first_cases.get(fingerprint.change.as_str()) else {
            first_cases.insert(&fingerprint.change, fingerprint);
            continue;
        };
        let mut original = first.case.clone();
        if first.project != fingerprint.project {
            original = format!("{}/{original}", first.project);
        }
        let repeats = repeats_by_project.entry(fingerprint.project).or_default();
        repeats.push(format!("{} repeats {original}", fingerprint.case));
    }
    let mut found = Vec::new();
    for (project, repeats) in repeats_by_project {
        let text = format!(
            "{project}: a change counts more than once, through {}: {}",
            counted(repeats.len(), "case"),
            listed(&repeats)
        );
        let disclosure = Disclosure::new(Kind::RepeatedChange, format!("{project}/repeats"), &text);
        found.push(disclosure.about(repeats));
    }
    found
}

/// Where a diff is not at hand the commit serves, and where that is unknown too, the reference comments do.
fn fingerprints<'a>(subject: &Subject<'a>) -> Result<Vec<Fingerprint<'a>>> {
    let Subject { project, cases } = subject;
    let mut changes = Vec::new();
    if project.is_benchmark() {
        for (_, change) in cases.with_any_changes()? {
            changes.push(change.and_then(|change| changed_lines_hash(&change.diff)));
        }
    } else {
        changes = cores::try_map(&cases.all, |case| {
            let diff = project.saved_diff(&case.id);
            diff.map(|diff| changed_lines_hash(&diff?))
        })?;
    }
    let mut fingerprints = Vec::new();
    for (case, change) in cases.all.iter().zip(changes) {
        let commit = case
            .revision()
            .map(|revision| revision.head_sha.to_string());
        let references = || {
            let bodies = case
                .references
                .iter()
                .map(|reference| reference.body.as_str());
            Some(bodies.collect::<String>()).filter(|bodies| !bodies.is_empty())
        };
        if let Some(change) = change.or(commit).or_else(references) {
            fingerprints.push(Fingerprint {
                project: project.name,
                case: case.id.to_string(),
                change,
            });
        }
    }
    Ok(fingerprints)
}

/// Only the files' names and the added and removed lines count, so that a change is known again after a rebase.
fn changed_lines_hash(diff: &str) -> Option<String> {
    let changed: Vec<&str> = diff
        .lines()
        .filter(|line| line.starts_with(['+', '-']))
        .map(str::trim_end)
        .collect();
    if changed.is_empty() {
        return None;
    }
    Some(hash_text(&changed.join("\n")))
}
