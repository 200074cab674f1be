//! Stage 3: gives the opening comment of each kept thread a category.

use serde_json::json;

use crate::model::metadata::entries;
use crate::model::pull_request::PullRequest;
use crate::model::role::Role;
use crate::model::rules::tally;
use crate::model::slot::Scope;
use crate::recipe::label::{CommentLabel, Label};
use crate::stage::{Answered, Halt, Project, Tally};
use crate::workspace::files::Output;
use crate::workspace::layout::{self, Unit};

pub async fn derive(project: &Project<'_>) -> Result<(), Halt> {
    let unit = Unit::label();
    if project.keeps(&unit)? {
        return Ok(());
    }
    let mut prs = project.pull_requests(layout::FILTERED, &project.run_first("filter"))?;
    for pr in &mut prs {
        pr.review_threads
            .retain(|thread| thread.opening().is_some());
    }
    let answers = project
        .each(&prs, async |pr| label(project, pr).await)
        .await?;

    let mut output = Output::default();
    let mut calls = Tally::default();
    let mut categories = Vec::new();
    for (pr, answered) in prs.iter_mut().zip(answers) {
        match calls.count(answered) {
            Ok((labels, provenance)) => {
                categories.extend(labels.iter().map(|label| label.category));
                let openings = pr
                    .review_threads
                    .iter_mut()
                    .filter_map(|thread| thread.comments.first_mut());
                for (comment, label) in openings.zip(labels) {
                    comment.dimension = Some(label.dimension.to_owned());
                    comment.category = Some(label.category.to_owned());
                    comment.label_confidence = Some(label.confidence.to_owned());
                    comment.label_reasoning = Some(label.reasoning);
                }
                pr.other
                    .insert("label_envelope".to_owned(), json!(provenance.envelope));
            }
            Err(reason) => pr.fail(reason, "label_failed"),
        }
    }
    output.json_of_each(&prs, |pr| {
        (layout::pull_request(layout::LABELED, pr.number), pr)
    });
    let metadata = project
        .metadata("label", &Scope::for_role(Role::Label), calls)?
        .with(entries::PR_COUNT, prs.len())
        .output("total_labeled_comments", categories.len())
        .output("category_distribution", tally(categories));
    project.finish(unit, output, &metadata);
    Ok(())
}

async fn label(
    project: &Project<'_>,
    pr: &PullRequest,
) -> Result<Answered<Vec<CommentLabel>>, Halt> {
    let scope = Scope::for_role(Role::Label);
    let item = pr.name();
    if pr.review_threads.is_empty() {
        return Ok(Answered::without_call(
            scope.slot(project.name, &item),
            Ok(Vec::new()),
        ));
    }
    project.asker.ask(&scope, &item, &Label::new(pr)).await
}
