//! Stage 6: one condition reviews each case.

pub mod branch;
pub mod by_tool;
pub mod cases;
pub mod context;
pub mod given_diffs;
pub mod itemize;
mod lore;
pub mod promoted;
pub mod reviewer;
pub mod saved_context;

use serde::Serialize;
use serde_json::Value;

use self::cases::Cases;
use self::context::Preface;
use self::lore::Lore;
use crate::error::{Error, Result};
use crate::model::case::{Case, Change, ReferenceComment};
use crate::model::condition::{self, Condition};
use crate::model::context::ShownFile;
use crate::model::metadata::{Reason, entries};
use crate::model::pull_request::Sha;
use crate::model::review::Review;
use crate::model::role::Role;
use crate::model::slot::Scope;
use crate::recipe::Attachments;
use crate::recipe::review::reply::LISTS;
use crate::recipe::review::{DefectsReview, JsonReview, MarkdownReview, ShownChange};
use crate::stage::{Answered, Halt, Project, Tally};
use crate::workspace::files::Output;
use crate::workspace::layout::{self, Unit};

/// A review, with all that its reviewer was given.
struct ReviewedCase<'a> {
    case: &'a Case,
    change: &'a Change,
    preface: &'a Preface,
    review: Review,
}

/// `on_review` is given each review as soon as there is one.
pub async fn derive(
    project: &Project<'_>,
    cases: &Cases<'_>,
    condition: &Condition,
    on_review: impl AsyncFn(&Case, &Change, &Review) + Sync,
) -> Result<(), Halt> {
    let unit = Unit::reviews(condition);
    let scope = &Scope::within(Role::Review, condition.name());
    if condition.is_imported || project.keeps(&unit)? {
        return Ok(());
    }
    project.check_held_out(condition)?;
    let reviewable = cases.with_changes()?.count();
    if reviewable == 0 && !cases.all.is_empty() {
        let problem = format!(
            "{}: no case has a diff for {} to review",
            project.name,
            condition.name()
        );
        return Err(Error::input(problem)
            .hint(format!("fetch them with `relo collect {}`", project.name))
            .into());
    }
    if let Some(tool) = project.config().tool_of(condition) {
        return by_tool::derive(project, cases, condition, &tool, on_review).await;
    }
    let briefing = reviewer::briefing(project, condition)?;
    let system_prompt = briefing.as_ref().map(|briefing| &*briefing.system_prompt);
    let lore = if condition.is_lore() {
        Lore::load(project)?
    } else {
        None
    };
    let limit = condition.context_limit();
    let prefaces =
        context::prefaces_without_blocking(project, cases, condition.context, limit).await?;
    let asked: Vec<_> = cases.with_changes()?.zip(&prefaces).collect();
    let ask = async |&((case, change), preface): &((&Case, &Change), &Preface)| {
        let answered = review(
            project,
            scope,
            system_prompt,
            lore.as_ref(),
            case,
            change,
            &preface.text,
        )
        .await?;
        if let Some(review) = answered.valid() {
            on_review(case, change, review).await;
        }
        Ok(answered)
    };
    let answers = project.each(&asked, ask).await?;

    let mut output = Output::default();
    let mut tally = Tally::default();
    let mut reviewed = Vec::new();
    let path = |case: &Case, file| layout::case_file(layout::REVIEWS, condition, &case.id, file);
    for (&((case, change), preface), answered) in asked.iter().zip(answers) {
        if let Ok((review, provenance)) = tally.count(answered) {
            output.text(
                path(case, layout::SYSTEM_PROMPT),
                format!("{}\n", system_prompt.unwrap_or_default()),
            );
            let review = Review {
                provenance,
                ..review
            };
            reviewed.push(ReviewedCase {
                case,
                change,
                preface,
                review,
            });
        }
    }
    output.json_of_each(&reviewed, |ReviewedCase { case, review, .. }| {
        (path(case, layout::REVIEW), review)
    });
    output.json_of_each(&reviewed, |reviewed| {
        let context = context_file(condition, reviewed.case, reviewed.change, reviewed.preface);
        (path(reviewed.case, layout::CONTEXT), context)
    });
    let failed = tally.failures.len();
    let mut metadata = project
        .metadata("review", scope, tally)?
        .param("conditions", [condition.name()])
        .with(entries::ANSWERED_BY, project.answerer(scope))
        .with(
            entries::RULES_HASH,
            briefing.and_then(|briefing| briefing.rules_hash),
        )
        .with(entries::REVISIONS_PROCESSED, reviewable - failed)
        .with(entries::REVISIONS_FAILED, failed);
    if condition.context.has_files() {
        let cut = asked.iter().filter(|(_, preface)| preface.is_cut());
        metadata = metadata
            .with(entries::CONTEXT, condition.context.to_string())
            .with(entries::CONTEXT_LIMIT, condition.context_limit())
            .with(
                entries::CUT_CASES,
                cut.map(|((case, _), _)| case.id.clone()).collect(),
            );
    }
    let wording = reviewer::wording_hash(project, condition)?;
    for hash in metadata.prompt_sha256.values_mut() {
        hash.clone_from(&wording);
    }
    project.finish(unit, output, &metadata);
    Ok(())
}

/// Of the case, only its name is used here. All that the reviewer learns is in `change` and `preface`.
async fn review(
    project: &Project<'_>,
    scope: &Scope,
    system_prompt: Option<&str>,
    lore: Option<&Lore>,
    case: &Case,
    change: &Change,
    preface: &str,
) -> Result<Answered<Review>, Halt> {
    if system_prompt.is_none() {
        return Ok(Answered::without_call(
            scope.slot(project.name, case.id.as_str()),
            Err(Reason::InputFailed),
        ));
    }
    let asker = &project.asker;
    let attachments = Attachments {
        system_prompt,
        preface,
        tree: asker.readable_tree(scope, change),
    };
    let shown = ShownChange::new(change, attachments);
    let item = case.id.as_str();
    if let Some(lore) = lore {
        return asker.ask(scope, item, &lore.question(change, shown)).await;
    }
    match project.config().review_output(scope) {
        condition::Output::Json => asker.ask(scope, item, &JsonReview(shown)).await,
        condition::Output::Markdown => asker.ask(scope, item, &MarkdownReview(shown)).await,
        condition::Output::Defects => asker.ask(scope, item, &DefectsReview(shown)).await,
    }
}

/// A `context.json`. An instance's diff is not repeated for each condition, since it is an input.
#[derive(Serialize)]
struct ContextFile<'a> {
    pr_number: Option<u64>,
    head_sha: Option<&'a Sha>,
    merge_base_sha: Option<&'a Sha>,
    tree: Option<&'a Sha>,
    title: &'a str,
    description: &'a str,
    diff: &'a str,
    human_comments: &'a [ReferenceComment],
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<&'a [ShownFile]>,
}

fn context_file<'a>(
    condition: &Condition,
    case: &'a Case,
    change: &'a Change,
    preface: &'a Preface,
) -> ContextFile<'a> {
    let revision = case.revision();
    ContextFile {
        pr_number: revision.map(|revision| revision.pr_number),
        head_sha: revision.map(|revision| &revision.head_sha),
        merge_base_sha: revision.map(|revision| &revision.merge_base_sha),
        tree: change.tree.as_ref(),
        title: &change.title,
        description: &change.description,
        diff: if change.task.is_some() {
            ""
        } else {
            change.shown_diff()
        },
        human_comments: &case.references,
        files: condition.context.has_files().then_some(&preface.files),
    }
}

/// A condition's comments on a case. Of a review in prose, they are the issues that it was divided into.
pub fn stored(project: &Project, condition: &Condition, case: &Case) -> Result<Option<Review>> {
    match as_written(project, condition, case)? {
        Some(review) if review.text.is_some() => itemize::stored(project, condition, case, review),
        other => Ok(other),
    }
}

pub fn as_written(project: &Project, condition: &Condition, case: &Case) -> Result<Option<Review>> {
    if condition.is_imported {
        project.check_is_no_reference(condition, case)?;
        return Ok(project
            .imported_review(condition, case)
            .map(|imported| Review {
                text: imported.text.clone(),
                full_text: imported.full_text.clone(),
                ..Review::from_comments(&imported.comments)
            }));
    }
    let path = layout::case_file(layout::REVIEWS, condition, &case.id, layout::REVIEW);
    let review = project.files.json::<Review>(&path)?;
    if review
        .as_ref()
        .is_some_and(|review| review.comments().next().is_none())
    {
        let file: Value = project.files.json(&path)?.unwrap_or_default();
        if !LISTS.iter().any(|list| file.get(list).is_some()) {
            return Err(Error::in_file(
                &project.files.path(&path),
                "it has no `inline_comments`, so it is not a review",
            ));
        }
    }
    Ok(review)
}
