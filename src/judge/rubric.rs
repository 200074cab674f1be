//! The rubric judge: a model rates each review against its change. It sees no reference comment.

use super::Reviewed;
use crate::envelope::hash_text;
use crate::error::{Error, Result};
use crate::model::case::Case;
use crate::model::judging::Judging;
use crate::model::metadata::Metadata;
use crate::model::rubric::Rubric;
use crate::recipe::rubric::{RateReview, SCALE};
use crate::review;
use crate::stage::{Answered, Halt, Project, Tally};
use crate::workspace::files::Output;
use crate::workspace::layout;

pub async fn rate(
    project: &Project<'_>,
    judging: Judging<'_>,
    reviewed: &[Reviewed<'_>],
) -> Result<(Output, Metadata), Halt> {
    let scope = &judging.scope();
    let ask = async |(case, change, review): &Reviewed| {
        let change = change.ok_or_else(|| {
            Error::input(format!(
                "{}: {} has no diff for a rubric judge to read",
                project.name, case.id
            ))
            .hint(format!("fetch it with `relo collect {}`", project.name))
        })?;
        let text = review.as_text();
        // An empty review scores 0 in every field, so no model is asked.
        if text.trim().is_empty() {
            return Ok(Answered::without_call(
                scope.slot(project.name, case.id.as_str()),
                Rubric::from_ratings(|_, _| Ok(0.0)),
            ));
        }
        let question = RateReview::new(change, &text);
        project.asker.ask(scope, case.id.as_str(), &question).await
    };
    let mut output = Output::default();
    let mut tally = Tally::default();
    for ((case, _, review), answered) in reviewed.iter().zip(project.each(reviewed, ask).await?) {
        if let Ok((rubric, provenance)) = tally.count(answered) {
            let review_sha256 = hash_text(&review.as_text());
            output.json(
                path(judging, case),
                &Rubric {
                    review_sha256,
                    provenance,
                    ..rubric
                },
            );
        }
    }
    Ok((output, project.metadata("judge", scope, tally)?))
}

fn path(judging: Judging<'_>, case: &Case) -> String {
    layout::judgment_file(judging, &case.id, layout::RUBRIC)
}

/// The stored ratings of the current review. Ratings of any other review are an error.
pub fn stored(project: &Project, judging: Judging<'_>, case: &Case) -> Result<Option<Rubric>> {
    let path = path(judging, case);
    let Some(rubric) = project.files.json::<Rubric>(&path)? else {
        return Ok(None);
    };
    let fault = |problem| {
        Error::in_file(&project.files.path(&path), problem).hint(project.run_first("judge"))
    };
    let review = review::as_written(project, judging.condition, case)?;
    if review.is_none_or(|review| hash_text(&review.as_text()) != rubric.review_sha256) {
        return Err(fault("stale: it rated another review"));
    }
    if !rubric
        .field_scores
        .values()
        .chain([&rubric.score])
        .all(|score| SCALE.contains(score))
    {
        return Err(fault("it has a score that is not from 0 to 1"));
    }
    Ok(Some(rubric))
}
