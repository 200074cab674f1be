//! Stage 7: a judge says which reference comments a review caught.
//!
//! It is told neither the condition, nor who wrote a comment, nor what became of it.

pub mod case_studies;
mod reply;
pub mod rubric;
mod rule;
mod same_issue;
pub mod validation;
pub mod verdicts;

use serde_json::{Value, json};

pub use self::reply::{missed, read};
use crate::cores;
use crate::envelope::hash_json;
use crate::error::Result;
use crate::model::case::{Case, Change, ReferenceComment, place};
use crate::model::condition::Condition;
use crate::model::diff::Diff;
use crate::model::judge::Method;
use crate::model::metadata::Metadata;
use crate::model::review::Review;
use crate::model::role::{Role, Scope};
use crate::model::verdict::{Judgment, Verdict};
use crate::review;
use crate::review::cases::Cases;
use crate::stage::{Answered, Halt, Project, Question, Tally};
use crate::workspace::files::Output;
use crate::workspace::layout::{self, Unit};

/// A case with the review that is to be judged.
pub type Reviewed<'a> = (&'a Case, Option<&'a Change>, Review);

pub async fn derive(
    project: &Project<'_>,
    cases: &Cases<'_>,
    condition: &Condition,
) -> Result<(), Halt> {
    let (unit, scope, method) = (
        Unit::judgments(condition),
        scope_of(condition),
        condition.judge.method(),
    );
    if condition.judge.is_imported() || project.keeps(&unit)? {
        return Ok(());
    }
    let reviewed = reviewed(project, cases, condition)?;
    let (output, metadata) = if method.is_by_rule() {
        let mut output = Output::default();
        output.json_of_each(&reviewed, |(case, change, review)| {
            file(
                condition,
                case,
                review,
                rule::judge(method, case, *change, review),
            )
        });
        let metadata = Metadata::new("judge", project.name, Vec::new()).param("method", method);
        (
            output,
            metadata
                .param("trial", project.is_trial())
                .charged(Vec::new()),
        )
    } else {
        let (output, tally) = match method {
            Method::Rubric => rubric::rate(project, condition, &reviewed).await?,
            _ => by_model(project, condition, &reviewed).await?,
        };
        (output, project.metadata("judge", &scope, tally)?)
    };
    let failed = metadata.failures.len();
    let metadata = metadata
        .param("conditions", [condition.name()])
        .output("revisions_processed", reviewed.len() - failed)
        .output("revisions_failed", failed);
    project.finish(unit, output, &metadata);
    Ok(())
}

/// A review that failed is left out, and one that is just absent is an error.
fn reviewed<'a>(
    project: &Project,
    cases: &'a Cases,
    condition: &Condition,
) -> Result<Vec<Reviewed<'a>>> {
    let mut failed = Vec::new();
    for unit in [Unit::reviews(condition), Unit::issues(condition)] {
        failed.extend(
            project
                .files
                .json::<Metadata>(&unit.metadata)?
                .unwrap_or_default()
                .failures,
        );
    }
    let run: Vec<_> = cases
        .with_any_changes()?
        .filter(|(case, _)| !project.is_not_run(condition, case))
        .collect();
    let found = cores::try_map(&run, |&(case, change)| {
        let slots = [Role::Review, Role::Itemize]
            .map(|role| Scope::within(role, condition.name()).slot(project.name, case.id.as_str()));
        let review = match condition.judge.method() {
            Method::Rubric => review::as_written(project, condition, case)?,
            _ => review::stored(project, condition, case)?,
        };
        if review.is_none() && !failed.iter().any(|failure| slots.contains(&failure.slot)) {
            let path = layout::of_case(layout::REVIEWS, condition, &case.id, layout::REVIEW);
            return Err(project.files.missing(&path, project.run_first("review")));
        }
        Ok(review.map(|review| (case, change, review)))
    });
    Ok(found?.into_iter().flatten().collect())
}

async fn by_model(
    project: &Project<'_>,
    condition: &Condition,
    reviewed: &[Reviewed<'_>],
) -> Result<(Output, Tally), Halt> {
    let (scope, mut tally) = (scope_of(condition), Tally::default());
    let ask = async |(case, change, review): &Reviewed| {
        judge(project, &scope, case.id.as_str(), case, *change, review).await
    };
    let answers = reviewed.iter().zip(project.each(reviewed, ask).await?);
    let judged: Vec<_> = answers
        .filter_map(|(reviewed, answered)| Some((reviewed, tally.count(answered).ok()?)))
        .collect();
    let mut output = Output::default();
    output.json_of_each(&judged, |((case, _, review), (verdicts, provenance))| {
        let (verdicts, provenance) = (verdicts.clone(), provenance.clone());
        file(
            condition,
            case,
            review,
            Judgment {
                verdicts,
                provenance,
                ..Judgment::default()
            },
        )
    });
    Ok((output, tally))
}

/// The path and the content of a case's verdicts.
fn file(
    condition: &Condition,
    case: &Case,
    review: &Review,
    judgment: Judgment,
) -> (String, Judgment) {
    let (review_sha256, references_sha256) =
        (Some(review_hash(review)), Some(references_hash(case)));
    let path = layout::of_case(layout::JUDGMENTS, condition, &case.id, layout::VERDICTS);
    (
        path,
        Judgment {
            review_sha256,
            references_sha256,
            ..judgment
        },
    )
}

/// Has one case judged ahead of the stage, which then finds the answer in the store.
pub async fn ahead(
    project: &Project<'_>,
    condition: &Condition,
    case: &Case,
    change: &Change,
    review: &Review,
) -> Result<(), Halt> {
    judge(
        project,
        &scope_of(condition),
        case.id.as_str(),
        case,
        Some(change),
        review,
    )
    .await
    .map(drop)
}

pub fn scope_of(condition: &Condition) -> Scope {
    Scope::within(Role::Judge, &condition.verdicts_name())
}

/// These two hashes are stored, so they name their fields and do not grow with the types.
pub fn review_hash(review: &Review) -> String {
    let comments = review.comments().map(|(index, comment)| {
        (
            index,
            &comment.file_path,
            comment.line_number,
            &comment.comment,
        )
    });
    hash_json(&comments.collect::<Vec<_>>())
}

pub fn references_hash(case: &Case) -> String {
    let hashed = |it: &ReferenceComment| match &it.position {
        None => json!([it.file_path, it.line_number, it.body]),
        Some(position) => json!([
            it.file_path,
            it.line_number,
            it.body,
            position.line,
            position.diff_hunk
        ]),
    };
    hash_json(&case.references.iter().map(hashed).collect::<Vec<_>>())
}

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
    if project
        .config()
        .judge(scope)
        .is_some_and(|it| it.method() != Method::SameConcern)
    {
        return same_issue::judge(project, scope, item, &case.references, review).await;
    }
    let diff = Diff::parse(change.map_or("", |it| &it.diff));
    let shown = |index: usize, file: Option<&str>, line, body: &str| {
        let code = file
            .zip(line)
            .and_then(|(file, line)| diff.excerpt(file, line));
        json!({"index": index, "place": place(file, line), "code": code, "body": body.trim()})
    };
    let references = case.references.iter().enumerate();
    let references: Vec<Value> = references
        .map(|(index, it)| shown(index, it.file_path.as_deref(), it.line_number, &it.body))
        .collect();
    let ai_comments: Vec<Value> = review
        .comments()
        .map(|(index, it)| shown(index, it.file_path.as_deref(), it.line_number, &it.comment))
        .collect();
    let tree = change
        .and_then(|it| it.tree.as_ref())
        .filter(|_| project.has_tools(scope));
    let values = json!({"title": change.map_or(&case.title, |it| &it.title), "references": references, "ai_comments": ai_comments, "has_checkout": tree.is_some()});
    let question = Question {
        tree,
        ..Question::new(scope, item, values)
    };
    project
        .ask(question, |reply| read(reply, &case.references, review))
        .await
}
