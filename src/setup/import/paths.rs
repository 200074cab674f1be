//! Makes the paths in a tool's comments start at the top of the repository.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::{Result, counted};
use crate::model::case::CaseId;
use crate::model::imported::ImportedReview;
use crate::model::review;
use crate::model::spelling::path::{self, Locator};
use crate::review::cases::Cases;
use crate::stage::Project;

/// `stated_roots` are the folders that the user or the tool's files say the paths start from. `diffs` are those
/// that have been loaded already. Returns a warning if some paths stay absolute.
pub fn locate(
    reviews: &mut BTreeMap<CaseId, ImportedReview>,
    project: &Project,
    cases: &Cases,
    diffs: &BTreeMap<&CaseId, &str>,
    stated_roots: &[String],
) -> Result<Option<String>> {
    let mut all_roots = BTreeSet::new();
    let mut located = Vec::new();
    let known_files = known_files(reviews, project, cases, diffs)?;
    for (id, review) in reviews.iter_mut() {
        if let Some(files) = known_files.get(id) {
            let locator = Locator::new(files, review::paths(&review.comments), stated_roots);
            all_roots.extend(locator.roots.iter().cloned());
            located.push((review, locator));
        }
    }

    let mut absolute = Vec::new();
    for (review, mut locator) in located {
        // A review may name no known file, but the tool will have run in the same folder as for the others.
        locator.roots.extend(all_roots.iter().cloned());
        for comment in &mut review.comments {
            locator.locate(&mut comment.file_path, &mut comment.line_number);
        }
        let paths = review::paths(&review.comments);
        absolute.extend(
            paths
                .filter(|path| path::is_absolute(path))
                .map(str::to_owned),
        );
    }
    Ok(absolute.first().map(|first| {
        format!(
            "kept the absolute path of {}, such as {first}; if that is in the repository, name its top folder with --root",
            counted(absolute.len(), "comment")
        )
    }))
}

/// For each case whose review names a file. This needs no clone, so a history's diff is one that a reviewer was given.
fn known_files(
    reviews: &BTreeMap<CaseId, ImportedReview>,
    project: &Project,
    cases: &Cases,
    diffs: &BTreeMap<&CaseId, &str>,
) -> Result<BTreeMap<CaseId, BTreeSet<String>>> {
    let names_a_file = |id: &CaseId| {
        reviews
            .get(id)
            .is_some_and(|review| review::paths(&review.comments).next().is_some())
    };
    let mut known = BTreeMap::new();
    if project.is_benchmark() {
        for (case, change) in cases
            .with_any_changes()?
            .filter(|(case, _)| names_a_file(&case.id))
        {
            let diff = change.map_or("", |change| &change.diff);
            known.insert(case.id.clone(), case.known_files(diff));
        }
    } else {
        for case in cases.all.iter().filter(|case| names_a_file(&case.id)) {
            let diff = match diffs.get(&case.id) {
                Some(diff) => (*diff).to_owned(),
                None => project.saved_diff(&case.id)?.unwrap_or_default(),
            };
            known.insert(case.id.clone(), case.known_files(&diff));
        }
    }
    Ok(known)
}
