//! Divides each review in prose into single issues, so that it can be judged like any other.

use serde::{Deserialize, Serialize};

use super::cases::Cases;
use crate::envelope::hash_text;
use crate::error::{Error, Result};
use crate::model::case::Case;
use crate::model::condition::{self, Condition};
use crate::model::finding_scope::{FindingScope, OutOfScope};
use crate::model::metadata::entries;
use crate::model::review::{AiComment, Review, locate};
use crate::model::role::Role;
use crate::model::slot::Scope;
use crate::model::spend::Provenance;
use crate::recipe::Recipe;
use crate::recipe::itemize::Itemize;
use crate::review;
use crate::stage::{self, Halt, Project, Tally};
use crate::workspace::files::Output;
use crate::workspace::layout::{self, Unit};

/// `6_issues/<condition>/<case>/issues.json`
#[derive(Serialize, Deserialize)]
struct Issues {
    comments: Vec<AiComment>,
    /// Those that the review marks as optional. They are not judged.
    optional: Vec<AiComment>,
    text_sha256: String,
    #[serde(flatten)]
    provenance: Provenance,
}

pub async fn derive(
    project: &Project<'_>,
    cases: &Cases<'_>,
    condition: &Condition,
) -> Result<(), Halt> {
    let unit = Unit::issues(condition);
    let scope = Scope::within(Role::Itemize, condition.name());
    if condition.output != condition::Output::Markdown || project.keeps(&unit)? {
        return Ok(());
    }
    let mut texts = Vec::new();
    for case in &cases.all {
        if let Some(review) = review::as_written(project, condition, case)?
            && let Some(text) = review.text
        {
            texts.push((case, text));
        }
    }
    let asked = texts.iter().map(async |(case, text)| {
        let question = Itemize { review: text };
        project.asker.ask(&scope, case.id.as_str(), &question).await
    });
    let mut output = Output::default();
    let mut tally = Tally::default();
    let mut out_of_scope = None;
    for ((case, text), answered) in texts.iter().zip(stage::all(asked).await?) {
        if let Ok((mut items, provenance)) = tally.count(answered) {
            let finding_scope = finding_scope(project, condition, case);
            if project.config().recipe != Recipe::One || finding_scope.is_some() {
                let files = case.known_files(diff_of(cases, case)?);
                locate(&mut items.comments, &files);
                locate(&mut items.optional, &files);
            }
            if let Some(finding_scope) = finding_scope {
                let counts = out_of_scope.get_or_insert(OutOfScope::new(finding_scope));
                counts.left_out += finding_scope.narrow(&mut items.comments, diff_of(cases, case)?);
                counts.kept += items.comments.len();
            }
            output.json(
                path(condition, case),
                &Issues {
                    comments: items.comments,
                    optional: items.optional,
                    text_sha256: hash_text(text),
                    provenance,
                },
            );
        }
    }
    let processed = texts.len() - tally.failures.len();
    let mut metadata = project
        .metadata("itemize", &scope, tally)?
        .with(entries::REVISIONS_PROCESSED, processed);
    if let Some(out_of_scope) = out_of_scope {
        metadata = metadata.with(entries::OUT_OF_SCOPE, out_of_scope);
    }
    project.finish(unit, output, &metadata);
    Ok(())
}

/// Which issues of a tool's prose count. `None` for a model's review, and for an import that named no scope.
fn finding_scope(project: &Project, condition: &Condition, case: &Case) -> Option<FindingScope> {
    match project.config().tool_of(condition) {
        Some(tool) => Some(tool.scope),
        None => project.imported_review(condition, case)?.scope,
    }
}

fn diff_of<'a>(cases: &'a Cases, case: &Case) -> Result<&'a str> {
    let found = cases.with_changes()?.find(|(other, _)| other.id == case.id);
    Ok(found.map_or("", |(_, change)| &change.diff))
}

fn path(condition: &Condition, case: &Case) -> String {
    layout::case_file(layout::ISSUES, condition, &case.id, layout::ISSUES_FILE)
}

/// `review` with its issues after any comments that it had. `None` if its text has not been divided.
pub fn stored(
    project: &Project,
    condition: &Condition,
    case: &Case,
    review: Review,
) -> Result<Option<Review>> {
    let Some(issues) = project.files.json::<Issues>(&path(condition, case))? else {
        return Ok(None);
    };
    if review.text.as_deref().map(hash_text) != Some(issues.text_sha256) {
        let error = Error::in_file(
            &project.files.path(&path(condition, case)),
            "stale: these are the issues of another review",
        );
        return Err(error.hint(project.run_first("review")));
    }
    let comments: Vec<AiComment> = review
        .comments()
        .map(|(_, comment)| comment.clone())
        .chain(issues.comments)
        .collect();
    Ok(Some(Review {
        provenance: review.provenance,
        ..Review::from_comments(&comments)
    }))
}
