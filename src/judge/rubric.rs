//! The rubric judge: a model rates each review against its change. It sees no reference comment.

use std::ops::RangeInclusive;

use serde_json::{Value, json};

use super::Reviewed;
use crate::envelope::hash_text;
use crate::error::{Error, Result};
use crate::judge;
use crate::model::case::Case;
use crate::model::condition::Condition;
use crate::model::rubric::{FIELDS, Rubric};
use crate::prompt::answer;
use crate::review;
use crate::stage::{Answered, Halt, Project, Question, Tally};
use crate::workspace::files::Output;
use crate::workspace::layout;

const SCALE: RangeInclusive<f64> = 0.0..=1.0;

pub async fn rate(
    project: &Project<'_>,
    condition: &Condition,
    reviewed: &[Reviewed<'_>],
) -> Result<(Output, Tally), Halt> {
    let scope = &judge::scope_of(condition);
    let ask = async |(case, change, review): &Reviewed| {
        let change = change.ok_or_else(|| {
            Error::input(format!(
                "{}: {} has no diff for a rubric judge to read",
                project.name, case.id
            ))
            .hint(format!("fetch it with `relo collect {}`", project.name))
        })?;
        let (text, task) = (review.as_text(), change.task.as_ref());
        // It omits every field, and no model is needed to say so.
        if text.trim().is_empty() {
            return Ok(Answered::without_call(
                scope.slot(project.name, case.id.as_str()),
                Rubric::of(|_, _| Ok(0.0)),
            ));
        }
        let values = json!({
            "title": change.title,
            "repository": task.map(|it| &it.repo),
            "statement": task.map(|it| it.statement.trim()).filter(|it| !it.is_empty()).unwrap_or(&change.description),
            "commit": task.map(|it| &it.commit),
            "commit_message": task.map(|it| it.commit_message.trim()),
            "diff": change.diff.trim_end_matches('\n'),
            "review": text.trim(),
        });
        project
            .ask(Question::new(scope, case.id.as_str(), values), read)
            .await
    };
    let (mut output, mut tally) = (Output::default(), Tally::default());
    for ((case, _, review), answered) in reviewed.iter().zip(project.each(reviewed, ask).await?) {
        if let Ok((rubric, provenance)) = tally.count(answered) {
            let review_sha256 = hash_text(&review.as_text());
            output.json(
                path(condition, case),
                &Rubric {
                    review_sha256,
                    provenance,
                    ..rubric
                },
            );
        }
    }
    Ok((output, tally))
}

fn path(condition: &Condition, case: &Case) -> String {
    layout::of_case(layout::JUDGMENTS, condition, &case.id, layout::RUBRIC)
}

fn read(reply: &str) -> Result<Rubric, String> {
    let answer: Value = answer::parse(reply, &FIELDS)?;
    Rubric::of(|field, dimension| match &answer[field][dimension] {
        Value::Null => Err(format!("it does not rate {field}.{dimension}")),
        rating => (rating.as_f64().filter(|rating| SCALE.contains(rating)))
            .ok_or_else(|| format!("{field}.{dimension} is not a number from 0 to 1")),
    })
}

/// The ratings of the review at hand. Those of another are an error, and never a score.
pub fn stored(project: &Project, condition: &Condition, case: &Case) -> Result<Option<Rubric>> {
    let path = path(condition, case);
    let Some(rubric) = project.files.json::<Rubric>(&path)? else {
        return Ok(None);
    };
    let fault = |problem| {
        Error::in_file(&project.files.path(&path), problem).hint(project.run_first("judge"))
    };
    let review = review::as_written(project, condition, case)?;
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

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(change: impl FnOnce(&mut Value)) -> Result<Rubric, String> {
        let field = |rating: f64| json!({"correctness": rating, "relevance": rating, "clarity": rating, "consistency": rating, "language": rating});
        let mut answer = json!({"function": field(1.0), "quality": field(0.5), "style": field(0.0), "documentation": field(0.0)});
        change(&mut answer);
        read(&format!("Some thought.\n```json\n{answer}\n```"))
    }

    #[test]
    fn the_score_is_the_mean_of_the_weighted_fields() {
        let rubric = answer(|it| {
            it["style"] = json!({"correctness": 1, "relevance": 0.8, "clarity": 0.5, "consistency": 0.2, "language": 0, "wit": 1});
            it["score"] = json!(1.0);
        })
        .unwrap();
        assert!(
            (rubric.field_scores["style"] - 0.63).abs() < 1e-12,
            "{rubric:?}"
        );
        assert!(
            (rubric.score - (1.0 + 0.5 + 0.63) / 4.0).abs() < 1e-12,
            "{rubric:?}"
        );
    }

    #[test]
    fn an_answer_must_rate_everything_within_the_scale() {
        let problem = |change: fn(&mut Value)| answer(change).unwrap_err();
        assert_eq!(
            problem(|it| drop(it.as_object_mut().unwrap().remove("style"))),
            "it does not rate style.correctness"
        );
        assert_eq!(
            problem(|it| it["quality"]["language"] = Value::Null),
            "it does not rate quality.language"
        );
        assert_eq!(
            problem(|it| it["function"] = json!(0.9)),
            "it does not rate function.correctness"
        );
        assert_eq!(
            problem(|it| it["style"]["clarity"] = json!(8)),
            "style.clarity is not a number from 0 to 1"
        );
        assert_eq!(
            problem(|it| it["style"]["clarity"] = json!(-0.1)),
            "style.clarity is not a number from 0 to 1"
        );
        assert_eq!(
            problem(|it| it["style"]["clarity"] = json!("high")),
            "style.clarity is not a number from 0 to 1"
        );
    }
}
