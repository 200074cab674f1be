//! A golden set: changes, each with the comments that a review of it ought to make.

mod aacr;
mod commits;
mod entries;
mod fields;
mod names;
mod results;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use self::commits::Lookup;
use self::fields::Draft;
use super::records::{Oddities, Record};
use crate::error::{Error, Result, counted};
use crate::model::case::CaseId;
use crate::model::diff::Diff;
use crate::model::imported::{ImportedCase, ImportedReviews, SavedJudgments, unify_spellings};
use crate::model::spelling::path::{self, Locator};

pub struct Options<'a> {
    /// Where commits are read: a clone, or a folder of clones.
    pub subject_repo: Option<&'a Path>,
    /// Whether to leave out each case whose change cannot be read from its commits.
    pub skips_unreadable: bool,
}

/// A record of the set, with the case that it belongs to.
pub struct Entry {
    file: PathBuf,
    record: Record,
    case: CaseId,
    lookup: Option<Lookup>,
}

#[derive(Default)]
pub struct Benchmark {
    pub cases: IndexMap<CaseId, ImportedCase>,
    /// By tool.
    pub reviews: BTreeMap<String, ImportedReviews>,
    /// By judge.
    pub judgments: BTreeMap<String, SavedJudgments>,
    /// Whether it is AACR-Bench, which has its own way of matching.
    pub is_aacr: bool,
    /// The place of each record that was left out, with the cause.
    pub skipped: Vec<String>,
    pub warnings: Vec<String>,
}

/// `path` is a file, a folder of files, or a benchmark's folder with `golden_comments` and perhaps `results`.
pub fn read(path: &Path, options: &Options) -> Result<Benchmark> {
    let mut benchmark = Benchmark::default();
    let golden_comments = path.join("golden_comments");
    let is_published = golden_comments.is_dir();
    let source = if is_published { &golden_comments } else { path };
    let mut oddities = Oddities::default();
    let mut drafts = IndexMap::<CaseId, Draft>::new();
    for entry in entries::read(source, options, &mut benchmark, &mut oddities)? {
        // The public benchmark has a file for each repository. The name serves better than a PR's address, since
        // many of its PRs are in forks.
        let repository = match entry.file.file_stem() {
            Some(stem) if is_published => Some(stem.to_string_lossy()),
            _ => None,
        };
        benchmark.is_aacr |= entry.record.is_from_aacr;
        let draft = drafts
            .entry(entry.case.clone())
            .or_insert_with(|| Draft::new(&entry.case));
        draft.add(&entry, repository.as_deref(), &mut oddities)?;
    }
    if !is_published {
        let warnings = oddities.warnings("such a row adds its PR, and no golden comment");
        benchmark.warnings.extend(warnings);
    }
    benchmark.warnings.extend(fields::warnings(drafts.values()));
    for (id, draft) in drafts {
        benchmark.cases.insert(id, draft.finish());
    }
    let cases = &mut benchmark.cases;
    benchmark.warnings.extend(locate_references(cases));
    benchmark.warnings.extend(untouched_files(cases));
    check_not_empty(&benchmark, path)?;
    if is_published {
        results::add(&mut benchmark, &path.join("results"))?;
    }
    unify_spellings(benchmark.cases.values_mut());
    Ok(benchmark)
}

/// Commits without any golden comment are a set too, since there is something to review.
fn check_not_empty(benchmark: &Benchmark, path: &Path) -> Result<()> {
    let is_of_use = |case: &ImportedCase| !case.references.is_empty() || case.commits.is_some();
    if benchmark.cases.values().any(is_of_use) {
        return Ok(());
    }
    Err(match benchmark.skipped.first() {
        Some(first) => Error::input(format!("no case is left to import: {first}"))
            .hint("name the clone with --subject-repo DIR, and fetch the commits into it"),
        None => Error::in_file(path, "it holds no golden comment")
            .hint("give a JSON, JSON lines or CSV file, or a folder of them"),
    })
}

/// Makes the golden comments' paths start at the top of the repository. Returns a warning if some cannot.
fn locate_references(cases: &mut IndexMap<CaseId, ImportedCase>) -> Option<String> {
    let mut warning = None;
    for case in cases.values_mut() {
        let diff = case.change.as_ref().map_or("", |change| &change.diff);
        let known_files = Diff::parse(diff).into_files();
        let paths = case
            .references
            .iter()
            .filter_map(|reference| reference.file_path.as_deref());
        let locator = Locator::new(&known_files, paths, &[]);
        for reference in &mut case.references {
            locator.locate(&mut reference.file_path, &mut reference.line_number);
            if let Some(file) = &reference.file_path
                && path::is_absolute(file)
            {
                warning.get_or_insert(format!(
                    "some paths do not start at the top of the repository, such as {file} in {}, so no comment may be found in their files",
                    case.id
                ));
            }
        }
    }
    warning
}

/// A bug in a file that its commit does not touch often means that the wrong commit was blamed.
fn untouched_files(cases: &IndexMap<CaseId, ImportedCase>) -> Option<String> {
    let mut untouched = Vec::new();
    for case in cases.values().filter(|case| case.commits.is_some()) {
        let Some(change) = &case.change else { continue };
        let touched = Diff::parse(&change.diff).into_files();
        for reference in &case.references {
            if let Some(file) = &reference.file_path
                && !touched.contains(file)
            {
                untouched.push(format!("{file} in {}", case.id));
            }
        }
    }
    let first = untouched.first()?;
    Some(format!(
        "found {} on a file that the case's commits do not change, such as {first}",
        counted(untouched.len(), "golden comment")
    ))
}
