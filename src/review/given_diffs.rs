//! The diffs that a project holds as inputs, each with the commits that it claims to show.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::OnceLock;

use serde::Deserialize;

use super::context;
use super::saved_context::SavedContext;
use crate::config::CaseSource;
use crate::cores;
use crate::error::Result;
use crate::git::{Agreement, Ends, Repository};
use crate::model::case::TestableRevision;
use crate::model::judge::Method;
use crate::model::pull_request::{Revision, Sha};
use crate::stage::{self, Project};
use crate::workspace::files::{Files, Origin};
use crate::workspace::layout::{self, Unit};

pub struct GivenDiff {
    /// The file that holds it.
    pub file: PathBuf,
    pub text: String,
    /// `None` if it names no commits, or the project has no repository for it.
    pub claim: Option<Claim>,
    /// Whether a result rests on it.
    pub is_used: bool,
    /// How it agrees with its claim, once someone has found that out.
    pub agreement: OnceLock<Agreement>,
    /// Set if it is in a PR's file: the PR's number, and the revision's head.
    revision: Option<(u64, Sha)>,
}

/// What a diff is said to be.
pub struct Claim {
    pub base: Sha,
    pub head: Sha,
    /// The head's tree.
    pub tree: Option<Sha>,
    repository: PathBuf,
    /// An adopted split chooses its own bases, and one need not be an ancestor of its head.
    has_free_base: bool,
}

/// How a diff compares with a repository.
pub struct Compared {
    /// The commits that it was compared with.
    pub ends: Ends,
    pub agreement: Agreement,
}

impl Claim {
    /// `None` if the repository lacks the commits, or some of their files.
    pub fn compare(&self, repository: &Repository, diff: &str) -> Option<Compared> {
        let compare_with = |ends: Ends| {
            let agreement = repository.compare_patch(&ends, diff).ok()?;
            Some(Compared { ends, agreement })
        };
        if !repository.has_commit(&self.base) || !repository.has_commit(&self.head) {
            return compare_with(repository.stand_in_ends(&self.base, &self.head)?);
        }
        let compare_from = |old: Sha| {
            let new = self.head.clone();
            compare_with(Ends { old, new })
        };
        // A dataset may name the target branch as the base, and a shallow clone knows no merge base.
        let merge_base = repository.merge_base(&self.base, &self.head);
        let compared = compare_from(merge_base.unwrap_or_else(|| self.base.clone()))?;
        if self.has_free_base && matches!(compared.agreement, Agreement::Differs(_)) {
            return compare_from(self.base.clone());
        }
        Some(compared)
    }
}

/// The diffs that name commits, with their claims, by the path of their repository.
pub fn by_repository(diffs: &[GivenDiff]) -> BTreeMap<&PathBuf, Vec<(&GivenDiff, &Claim)>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for diff in diffs {
        if let Some(claim) = &diff.claim {
            groups
                .entry(&claim.repository)
                .or_default()
                .push((diff, claim));
        }
    }
    groups
}

/// `inputs` is where the collected or imported files are read. Excluded PRs are left out.
/// `already_read` is what [`collected`] gave for them, if it has been called.
pub fn list(
    project: &Project,
    inputs: &Files,
    already_read: Option<Vec<GivenDiff>>,
) -> Result<Vec<GivenDiff>> {
    match project.case_source() {
        CaseSource::Imported => imported(project, inputs),
        CaseSource::History => {
            let cases = project.testable_revisions()?;
            let mut diffs = match already_read {
                Some(diffs) => diffs,
                None => collected(project, inputs)?,
            };
            let used = used_revisions(project, &cases, &diffs)?;
            for diff in &mut diffs {
                diff.is_used = diff.revision.as_ref().is_some_and(|it| used.contains(it));
            }
            let saved = saved_with_reviews(project, &cases, &diffs)?;
            diffs.extend(saved);
            Ok(diffs)
        }
    }
}

fn imported(project: &Project, inputs: &Files) -> Result<Vec<GivenDiff>> {
    let config = project.config();
    let is_used = config
        .conditions
        .iter()
        .any(|condition| !condition.is_imported)
        || config
            .judges
            .iter()
            .any(|judge| is_shown_the_diff(judge.method()));
    let mut diffs = Vec::new();
    for case in project.without_excluded(stage::imported_cases(inputs)?)? {
        let repository = context::clone_of(project, case.repo());
        let Some(change) = case.change else { continue };
        let path = match change.task {
            Some(_) => layout::imported_instance(&case.id),
            None => layout::imported_case(&case.id),
        };
        let claim = match (change.merge_base_sha, change.head_sha, repository) {
            (Some(base), Some(head), Ok(repository)) => Some(Claim {
                base,
                head,
                tree: change.tree,
                repository,
                has_free_base: false,
            }),
            _ => None,
        };
        diffs.push(GivenDiff {
            file: inputs.path(&path),
            text: change.diff,
            claim,
            is_used,
            agreement: OnceLock::new(),
            revision: None,
        });
    }
    Ok(diffs)
}

fn is_shown_the_diff(method: Method) -> bool {
    !matches!(
        method,
        Method::SameIssue | Method::SamePlace | Method::Imported
    )
}

/// Every revision in the PR files. It needs no stage to be derived, and so none is known to be used yet.
/// One that no result rests on may be unused just because its diff was emptied.
pub fn collected(project: &Project, inputs: &Files) -> Result<Vec<GivenDiff>> {
    #[derive(Deserialize)]
    struct Collected {
        number: u64,
        revisions: Option<Vec<Revision>>,
    }
    let mut paths = inputs.list(layout::COLLECTED)?;
    paths.retain(|path| path.ends_with(".json") && *path != layout::metadata(layout::COLLECTED));
    for number in project.exclusions().numbers() {
        paths.remove(&layout::pull_request(layout::COLLECTED, number));
    }
    let repository = project.config().subject_repo(project.name);
    let has_free_base = project.is_adopted(&Unit::split())?;
    let by_pr = cores::try_map(&Vec::from_iter(paths), |path| -> Result<Vec<GivenDiff>> {
        let Some(Collected {
            number,
            revisions: Some(revisions),
        }) = inputs.json(path)?
        else {
            return Ok(Vec::new());
        };
        let given = |revision: Revision| GivenDiff {
            file: inputs.path(path),
            text: revision.diff,
            is_used: false,
            agreement: OnceLock::new(),
            revision: Some((number, revision.head_sha.clone())),
            claim: repository.clone().map(|repository| Claim {
                base: revision.merge_base_sha,
                head: revision.head_sha,
                tree: Some(revision.tree),
                repository,
                has_free_base,
            }),
        };
        Ok(revisions.into_iter().map(given).collect())
    })?;
    Ok(by_pr.into_iter().flatten().collect())
}

/// The revisions that a case or an extraction rests on, each as its PR's number and its head.
fn used_revisions(
    project: &Project,
    cases: &[TestableRevision],
    collected: &[GivenDiff],
) -> Result<BTreeSet<(u64, Sha)>> {
    let extractions = extractions(project)?;
    let mut extracted = Vec::new();
    for (number, _) in collected.iter().filter_map(|diff| diff.revision.as_ref()) {
        if extractions.contains(&layout::pull_request(layout::EXTRACTION, *number)) {
            extracted.push(*number);
        }
    }
    extracted.dedup();
    let heads_by_pr = cores::try_map(&extracted, |&number| -> Result<Vec<_>> {
        let pr = project.labeled(number)?;
        let heads = pr.threads_by_head().into_keys();
        Ok(heads.map(|head| (number, head.clone())).collect())
    })?;
    let of_cases = cases
        .iter()
        .map(|case| (case.pr_number, case.head_sha.clone()));
    Ok(of_cases.chain(heads_by_pr.into_iter().flatten()).collect())
}

/// The files of the extractions that were made here, and so from the stored diffs.
fn extractions(project: &Project) -> Result<BTreeSet<String>> {
    if project.files.origin(&Unit::extraction())? == Origin::Ours {
        project.files.list(layout::EXTRACTION)
    } else {
        Ok(BTreeSet::new())
    }
}

/// The diffs in the `context.json` of adopted reviews, each once and without those that the PR files hold too.
/// Under an adopted split, our own reviews may have taken theirs from such a file, so all are read.
fn saved_with_reviews(
    project: &Project,
    cases: &[TestableRevision],
    collected: &[GivenDiff],
) -> Result<Vec<GivenDiff>> {
    let has_free_base = project.is_adopted(&Unit::split())?;
    let mut conditions = Vec::new();
    for condition in &project.config().conditions {
        if has_free_base || project.is_adopted(&Unit::reviews(condition))? {
            conditions.push(condition);
        }
    }
    let by_case = cores::try_map(cases, |case| -> Result<Vec<GivenDiff>> {
        let is_of_case = |diff: &&GivenDiff| {
            diff.claim
                .as_ref()
                .is_none_or(|claim| claim.head == case.head_sha)
        };
        let mut diffs = Vec::<GivenDiff>::new();
        for condition in &conditions {
            let path = layout::case_file(layout::REVIEWS, condition, &case.id(), layout::CONTEXT);
            let saved = project.files.json::<SavedContext>(&path)?;
            let text = saved.and_then(|saved| saved.diff).unwrap_or_default();
            let mut known = collected.iter().filter(is_of_case).chain(&diffs);
            if text.trim().is_empty() || known.any(|diff| diff.text == text) {
                continue;
            }
            let repository = project.config().subject_repo(project.name);
            diffs.push(GivenDiff {
                file: project.files.path(&path),
                text,
                is_used: true,
                agreement: OnceLock::new(),
                revision: None,
                claim: repository.map(|repository| Claim {
                    base: case.merge_base_sha.clone(),
                    head: case.head_sha.clone(),
                    tree: None,
                    repository,
                    has_free_base,
                }),
            });
        }
        Ok(diffs)
    })?;
    Ok(by_case.into_iter().flatten().collect())
}
