//! Stage 7: a judge says which reference comments a review caught.
//!
//! It is told neither the condition, nor who wrote a comment, nor what became of it. Each method has
//! a file, and this one chooses between them.

pub mod case_studies;
pub mod rubric;
mod rule;
mod same_concern;
mod same_issue;
mod same_place;
pub mod scripts;
pub mod triage;
pub mod validation;
pub mod verdicts;

use serde_json::{Value, json};

use crate::cores;
use crate::envelope::hash_value;
use crate::error::Result;
use crate::metrics::defect_match::Rule;
use crate::model::case::{Case, Change, ReferenceComment};
use crate::model::judge::{Judge, Method};
use crate::model::judging::Judging;
use crate::model::metadata::{Failure, Metadata, entries};
use crate::model::review::Review;
use crate::model::role::Role;
use crate::model::slot::Scope;
use crate::model::span::Span;
use crate::model::verdict::{Judgment, Verdict};
use crate::recipe::verdicts::missed;
use crate::review;
use crate::review::cases::Cases;
use crate::stage::{Answered, Halt, Project, Tally};
use crate::workspace::files::Output;
use crate::workspace::layout::{self, Unit};

/// A case with the review that is to be judged.
pub type Reviewed<'a> = (&'a Case, Option<&'a Change>, Review);

pub async fn derive(
    project: &Project<'_>,
    cases: &Cases<'_>,
    judging: Judging<'_>,
) -> Result<(), Halt> {
    let unit = Unit::judgments(judging);
    if judging.judge.is_imported() || project.keeps(&unit)? {
        return Ok(());
    }
    let reviewed = reviewed(project, cases, judging)?;
    warn_of_unread_paths(project, judging, &reviewed);
    let (output, metadata) = match judging.judge.method() {
        Method::SameConcern | Method::SameIssue | Method::SamePlace => {
            by_model(project, judging, &reviewed).await?
        }
        Method::Rule => computed(project, judging, &reviewed, |case, change, review| {
            rule::judge(Rule::Published, case, change, review)
        }),
        Method::StrictRule => computed(project, judging, &reviewed, |case, change, review| {
            rule::judge_strictly(project.config().recipe, case, change, review)
        }),
        Method::Rubric => rubric::rate(project, judging, &reviewed).await?,
        Method::Imported => unreachable!("imported judgments are never derived"),
    };
    let failed = metadata.failures.len();
    let metadata = metadata
        .param("conditions", [judging.condition.name()])
        .with(entries::REVISIONS_PROCESSED, reviewed.len() - failed)
        .with(entries::REVISIONS_FAILED, failed);
    project.finish(unit, output, &metadata);
    Ok(())
}

fn warn_of_unread_paths(project: &Project, judging: Judging<'_>, reviewed: &[Reviewed]) {
    if !rule::is_literal(judging.judge.method(), project.config().recipe) {
        return;
    }
    let unread = reviewed
        .iter()
        .find_map(|(case, change, review)| rule::unread_path(case, *change, review));
    if let Some(path) = unread {
        project.warn(format!(
            "judge `{}` takes paths of {} such as {path} for other files than they mean; \
             `strict_rule` reads them under recipe 2",
            judging.judge.name,
            judging.condition.name()
        ));
    }
}

/// A review that failed is left out, and one that is just absent is an error.
fn reviewed<'a>(
    project: &Project,
    cases: &'a Cases,
    judging: Judging<'_>,
) -> Result<Vec<Reviewed<'a>>> {
    let mut failed = Vec::new();
    for unit in [
        Unit::reviews(judging.condition),
        Unit::issues(judging.condition),
    ] {
        if let Some(metadata) = project.files.json::<Metadata>(&unit.metadata)? {
            failed.extend(metadata.failures);
        }
    }
    let run: Vec<_> = cases
        .with_any_changes()?
        .filter(|(case, _)| !project.is_not_run(judging, case))
        .collect();
    let found = cores::try_map(&run, |&(case, change)| {
        let slots = [Role::Review, Role::Itemize].map(|role| {
            Scope::within(role, judging.condition.name()).slot(project.name, case.id.as_str())
        });
        let review = if judging.judge.method().gives_verdicts() {
            review::stored(project, judging.condition, case)?
        } else {
            review::as_written(project, judging.condition, case)?
        };
        if review.is_none() && !slots.iter().any(|slot| Failure::is_listed(slot, &failed)) {
            let path =
                layout::case_file(layout::REVIEWS, judging.condition, &case.id, layout::REVIEW);
            return Err(project.files.missing(&path, project.run_first("review")));
        }
        Ok(review.map(|review| (case, change, review)))
    });
    Ok(found?.into_iter().flatten().collect())
}

/// Verdicts that `judge_case` computes without a model.
fn computed(
    project: &Project,
    judging: Judging<'_>,
    reviewed: &[Reviewed],
    judge_case: impl Fn(&Case, Option<&Change>, &Review) -> Judgment + Sync,
) -> (Output, Metadata) {
    let mut output = Output::default();
    output.json_of_each(reviewed, |(case, change, review)| {
        file(judging, case, review, judge_case(case, *change, review))
    });
    let metadata = Metadata::new("judge", project.name, Vec::new())
        .with(entries::JUDGE_METHOD, judging.judge.method())
        .param("trial", project.is_trial())
        .charged(Vec::new());
    (output, metadata)
}

/// Verdicts that [`judge`] asks a model for.
async fn by_model(
    project: &Project<'_>,
    judging: Judging<'_>,
    reviewed: &[Reviewed<'_>],
) -> Result<(Output, Metadata), Halt> {
    let scope = judging.scope();
    let mut tally = Tally::default();
    let ask = async |(case, change, review): &Reviewed| {
        judge(project, &scope, case.id.as_str(), case, *change, review).await
    };
    let answers = project.each(reviewed, ask).await?;
    let mut judged = Vec::new();
    for (reviewed, answered) in reviewed.iter().zip(answers) {
        if let Ok(answer) = tally.count(answered) {
            judged.push((reviewed, answer));
        }
    }
    let mut output = Output::default();
    output.json_of_each(&judged, |((case, _, review), (verdicts, provenance))| {
        let judgment = Judgment {
            verdicts: verdicts.clone(),
            provenance: provenance.clone(),
            ..Judgment::default()
        };
        file(judging, case, review, judgment)
    });
    Ok((output, project.metadata("judge", &scope, tally)?))
}

/// The path and the content of a case's verdicts.
fn file(
    judging: Judging<'_>,
    case: &Case,
    review: &Review,
    judgment: Judgment,
) -> (String, Judgment) {
    let path = layout::judgment_file(judging, &case.id, layout::VERDICTS);
    let judgment = Judgment {
        review_sha256: Some(review_hash(review)),
        references_sha256: Some(references_hash(case)),
        ..judgment
    };
    (path, judgment)
}

/// Has one case judged ahead of the stage, which then finds the answer in the store.
pub async fn ahead(
    project: &Project<'_>,
    judging: Judging<'_>,
    case: &Case,
    change: &Change,
    review: &Review,
) -> Result<(), Halt> {
    judge(
        project,
        &judging.scope(),
        case.id.as_str(),
        case,
        Some(change),
        review,
    )
    .await
    .map(drop)
}

/// These two hashes are stored, so they name their fields and do not grow with the types.
pub fn review_hash(review: &Review) -> String {
    let comments = review.comments().map(|(index, comment)| {
        let fields = json!([
            index,
            comment.file_path,
            comment.line_number,
            comment.comment
        ]);
        with_span(fields, comment.span)
    });
    hash_value(&comments.collect())
}

/// A comment without a span keeps the hash that it had before comments could have one.
fn with_span(fields: Value, span: Option<Span>) -> Value {
    match span {
        Some(span) => json!([fields, span]),
        None => fields,
    }
}

pub fn references_hash(case: &Case) -> String {
    let hashed = |reference: &ReferenceComment| match &reference.position {
        None => with_span(
            json!([reference.file_path, reference.line_number, reference.body]),
            reference.span,
        ),
        Some(position) => json!([
            reference.file_path,
            reference.line_number,
            reference.body,
            position.line,
            position.diff_hunk
        ]),
    };
    hash_value(&case.references.iter().map(hashed).collect())
}

/// Asks a model for the verdicts on one review, as the scope's judge or as the rater who stands in for it.
pub async fn judge(
    project: &Project<'_>,
    scope: &Scope,
    item: &str,
    case: &Case,
    change: Option<&Change>,
    review: &Review,
) -> Result<Answered<Vec<Verdict>>, Halt> {
    // A review without comments caught nothing, and no model is needed to say so.
    if review.comments().next().is_none() || case.references.is_empty() {
        let verdicts = case
            .references
            .iter()
            .enumerate()
            .map(|(index, reference)| missed(index, reference, "The review has no comments."));
        return Ok(Answered::without_call(
            scope.slot(project.name, item),
            Ok(verdicts.collect()),
        ));
    }
    match project
        .config()
        .judge(scope)
        .map_or(Method::DEFAULT, Judge::method)
    {
        Method::SameConcern => {
            same_concern::judge(project, scope, item, case, change, review).await
        }
        Method::SameIssue => {
            same_issue::judge(project, scope, item, &case.references, review).await
        }
        Method::SamePlace => {
            same_place::judge(project, scope, item, &case.references, review).await
        }
        // These ask no model for verdicts, so only their rater gets here.
        Method::Imported | Method::Rule | Method::StrictRule | Method::Rubric => {
            same_issue::judge(project, scope, item, &case.references, review).await
        }
    }
}
