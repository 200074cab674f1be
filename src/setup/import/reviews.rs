//! Brings a tool's reviews into a project, each to the case that it is about.

use std::collections::{BTreeMap, BTreeSet};

use super::case_finder::CaseFinder;
use super::{Destination, Import, Summary, merged, paths};
use crate::error::{Error, Result};
use crate::model::case::{Case, CaseId};
use crate::model::finding_scope::{FindingScope, OutOfScope};
use crate::model::folder_name;
use crate::model::imported::ImportedReview;
use crate::review::cases::Cases;
use crate::source::reviews::{Found, Reviews};
use crate::stage::Project;
use crate::workspace::layout;

pub struct Choices {
    pub condition: String,
    pub ran_on_all: bool,
    pub itemizes: bool,
    pub skips_unknown: bool,
    /// Where the repository lay when the tool ran.
    pub root: Option<String>,
    pub scope: FindingScope,
}

pub fn reviews(
    Reviews { found, warnings }: Reviews,
    project: &Project,
    to: &Destination,
    choices: &Choices,
) -> Result<(Import, Summary)> {
    let name = &choices.condition;
    let cases = crate::review::cases::cases(project)?;
    folder_name::check_folder_name("condition", name)
        .map_err(|problem| Error::input(problem).hint("name it with --condition"))?;
    let mut summary = Summary {
        conditions: vec![name.clone()],
        warnings,
        ..Summary::default()
    };
    let (mut import, _) = Import::listing(to, &summary.conditions, &[])?;
    let roots: BTreeSet<&String> = match &choices.root {
        Some(root) => [root].into(),
        None => found.iter().flat_map(|found| &found.roots).collect(),
    };
    let roots: Vec<String> = roots.into_iter().cloned().collect();
    let mut reviews = by_case(found, project, &cases.all, choices, &mut summary.skipped)?;
    let diffs = match choices.scope {
        FindingScope::All => BTreeMap::new(),
        _ => diffs_of(&reviews, project, &cases)?,
    };
    summary.warnings.extend(paths::locate(
        &mut reviews,
        project,
        &cases,
        &diffs,
        &roots,
    )?);
    let out_of_scope = narrow(&mut reviews, &diffs, choices.scope);
    if choices.scope != FindingScope::All {
        summary.out_of_scope = Some(out_of_scope);
    }
    if reviews.is_empty() {
        return Err(Error::input(format!(
            "none of the reviews is about a case of {}",
            project.name
        )));
    }
    let path = project.inputs.path(&layout::imported_reviews(name));
    let (mut merged, replaces) = merged(&path, reviews)?;
    let all = &mut merged.reviews;
    for case in &cases.all {
        let review = if choices.ran_on_all {
            Some(&*all.entry(case.id.clone()).or_default())
        } else {
            all.get(&case.id)
        };
        let Some(review) = review else {
            summary.not_run_cases += 1;
            continue;
        };
        summary.cases += 1;
        summary.comments += review.comments.len();
        if review.text.is_some() {
            summary.in_prose += 1;
        }
        if *review == ImportedReview::default() {
            summary.silent_cases += 1;
        }
    }
    import.file(path, &merged, replaces)?;
    Ok((import, summary))
}

/// The diff of each case that has a review.
fn diffs_of<'a>(
    reviews: &BTreeMap<CaseId, ImportedReview>,
    project: &Project,
    cases: &'a Cases,
) -> Result<BTreeMap<&'a CaseId, &'a str>> {
    let mut diffs = BTreeMap::new();
    for (case, change) in cases.with_any_changes()? {
        if !reviews.contains_key(&case.id) {
            continue;
        }
        let Some(change) = change else {
            let problem = format!(
                "{} has no diff, so --scope cannot tell which findings count",
                case.id
            );
            return Err(Error::input(problem).hint(format!(
                "fetch it with `relo collect {}`, or leave --scope out",
                project.name
            )));
        };
        diffs.insert(&case.id, change.diff.as_str());
    }
    Ok(diffs)
}

/// Leaves out the findings that are not in `scope`. Prose keeps the scope, for when it is divided into issues.
fn narrow(
    reviews: &mut BTreeMap<CaseId, ImportedReview>,
    diffs: &BTreeMap<&CaseId, &str>,
    scope: FindingScope,
) -> OutOfScope {
    let mut counts = OutOfScope::new(scope);
    for (id, review) in reviews {
        let diff = diffs.get(id).copied().unwrap_or_default();
        counts.left_out += scope.narrow(&mut review.comments, diff);
        counts.kept += review.comments.len();
        if review.text.is_some() && scope != FindingScope::All {
            review.scope = Some(scope);
        }
    }
    counts
}

/// Joins all entries about one case into one review. The place of each entry that is about no case
/// is added to `skipped`.
fn by_case(
    found: Vec<Found>,
    project: &Project,
    cases: &[Case],
    choices: &Choices,
    skipped: &mut Vec<String>,
) -> Result<BTreeMap<CaseId, ImportedReview>> {
    let repo = &project.config().projects[project.name].repo;
    let mut finder = CaseFinder::new(cases, repo);
    let mut reviews = BTreeMap::<CaseId, ImportedReview>::new();
    for Found {
        place,
        case,
        commit,
        review,
        ..
    } in found
    {
        let Some(id) = finder
            .find(&case, commit.as_deref())
            .map_err(|error| error.at(&place))?
        else {
            if !choices.skips_unknown {
                let at_commit =
                    commit.map_or(String::new(), |commit| format!(" at commit {commit}"));
                let example = cases.first().map_or(String::new(), |first| {
                    format!(", which have names such as {}", first.id)
                });
                let hint = format!(
                    "name one of the project's cases{example}, in the file or with --case; --skip-unknown leaves such entries out"
                );
                return Err(Error::input(format!(
                    "`{case}`{at_commit} is no case of {}",
                    project.name
                ))
                .at(place)
                .hint(hint));
            }
            skipped.push(place);
            continue;
        };
        let whole = reviews.entry(id.clone()).or_default();
        let mut texts = Vec::new();
        texts.extend(whole.text.take());
        texts.extend(review.text);
        if choices.itemizes {
            texts.extend(review.comments.into_iter().map(|comment| comment.comment));
        } else {
            whole.comments.extend(review.comments);
        }
        if !texts.is_empty() {
            whole.text = Some(texts.join("\n\n"));
        }
    }
    Ok(reviews)
}
