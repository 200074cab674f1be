//! Brings a tool's reviews into a project, each to the case that it is about.

use std::collections::BTreeMap;

use super::{Destination, Import, Summary, merged};
use crate::error::{Error, Result};
use crate::model::case::{Case, CaseId};
use crate::model::folder_name;
use crate::model::imported::ImportedReview;
use crate::model::task::flat_name;
use crate::source::records;
use crate::source::reviews::Found;
use crate::stage::Project;
use crate::workspace::layout;

pub struct Choices {
    pub condition: String,
    pub ran_on_all: bool,
    pub itemizes: bool,
    pub skips_unknown: bool,
}

pub fn reviews(
    found: Vec<Found>,
    project: &Project,
    to: &Destination,
    choices: &Choices,
) -> Result<(Import, Summary)> {
    let name = &choices.condition;
    let cases = crate::review::cases::cases(project)?.all;
    folder_name::check_folder_name("condition", name)
        .map_err(|problem| Error::input(problem).hint("name it with --condition"))?;
    let mut summary = Summary {
        conditions: vec![name.clone()],
        ..Summary::default()
    };
    let (mut import, _) = Import::listing(to, &summary.conditions, &[])?;
    let reviews = by_case(found, project, &cases, choices, &mut summary.skipped)?;
    if reviews.is_empty() {
        return Err(Error::input(format!(
            "none of the reviews is about a case of {}",
            project.name
        )));
    }
    let path = project.inputs.path(&layout::imported_reviews(name));
    let (mut merged, replaces) = merged(&path, reviews)?;
    let all = &mut merged.reviews;
    for case in cases {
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
    let mut reviews = BTreeMap::<CaseId, ImportedReview>::new();
    for Found {
        place,
        case,
        commit,
        review,
    } in found
    {
        let Some(id) =
            find(cases, repo, &case, commit.as_deref()).map_err(|error| error.at(&place))?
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

/// The one case that a name and perhaps a commit mean. `repo` is a history's repository.
fn find<'a>(
    cases: &'a [Case],
    repo: &str,
    name: &str,
    commit: Option<&str>,
) -> Result<Option<&'a CaseId>> {
    let Ok(id) = records::case_id(name) else {
        return Ok(None);
    };
    let own_prefix = format!("{}-", flat_name(repo).to_lowercase());
    let pr_name = id
        .as_str()
        .to_lowercase()
        .strip_prefix(&own_prefix)
        .map_or(id.to_string(), |number| format!("pr_{number}"));
    let is_meant = |case: &&Case| match case.revision() {
        Some(revision) if case.id.as_str() != name => {
            case.id.pr() == pr_name
                && commit.is_none_or(|commit| {
                    revision
                        .head_sha
                        .as_str()
                        .starts_with(&commit.to_lowercase())
                })
        }
        _ if case.id.as_str() == name => true,
        // A task instance's id ends in the start of its commit.
        _ => {
            let (pr, head) = case
                .id
                .as_str()
                .split_once('@')
                .unwrap_or((case.id.as_str(), ""));
            pr.to_lowercase() == id.as_str().to_lowercase()
                && commit.is_none_or(|commit| commit.to_lowercase().starts_with(head))
        }
    };
    match &cases.iter().filter(is_meant).collect::<Vec<_>>()[..] {
        [first, second, ..] => Err(Error::input(format!(
            "`{name}` could be {} or {}",
            first.id, second.id
        ))
        .hint("give the whole name, or the `commit`")),
        found => Ok(found.first().map(|case| &case.id)),
    }
}
