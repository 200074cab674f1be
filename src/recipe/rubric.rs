//! How good is this review of this change, by the rubric? The model sees no reference comment.

use std::ops::RangeInclusive;

use serde::Serialize;
use serde_json::Value;

use super::review::issue;
use super::{Question, Recipe, Unusable};
use crate::model::case::Change;
use crate::model::localization::FullName;
use crate::model::pull_request::Sha;
use crate::model::role::Role;
use crate::model::rubric::{FIELDS, Rubric};
use crate::prompt::{Templates, answer, templates};

pub const SCALE: RangeInclusive<f64> = 0.0..=1.0;

/// Only a task instance has the optional values.
#[derive(Serialize)]
pub struct RateReview<'a> {
    title: &'a str,
    repository: Option<&'a FullName>,
    statement: &'a str,
    commit: Option<&'a Sha>,
    commit_message: Option<&'a str>,
    diff: &'a str,
    review: &'a str,
}

impl<'a> RateReview<'a> {
    pub fn new(change: &'a Change, review: &'a str) -> Self {
        let task = change.task.as_ref();
        let statement = match issue(change) {
            "" => &change.description,
            issue => issue,
        };
        Self {
            title: &change.title,
            repository: task.map(|task| &task.repo),
            statement,
            commit: task.map(|task| &task.commit),
            commit_message: task.map(|task| task.commit_message.trim()),
            diff: change.shown_diff().trim_end_matches('\n'),
            review: review.trim(),
        }
    }
}

impl Question for RateReview<'_> {
    type Answer = Rubric;
    const ROLE: Role = Role::Judge;

    fn templates(_: Recipe) -> Templates {
        templates!("judge_rubric", "judge_rubric_user")
    }

    fn read(&self, _: Recipe, reply: &str) -> Result<Rubric, Unusable> {
        read(reply)
    }
}

fn read(reply: &str) -> Result<Rubric, Unusable> {
    let answer: Value = answer::parse(reply, &FIELDS)?;
    Rubric::from_ratings(|field, dimension| {
        let rating = &answer[field][dimension];
        if rating.is_null() {
            return Err(format!("it does not rate {field}.{dimension}"));
        }
        match rating.as_f64() {
            Some(rating) if SCALE.contains(&rating) => Ok(rating),
            _ => Err(format!("{field}.{dimension} is not a number from 0 to 1")),
        }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn answer(change: impl FnOnce(&mut Value)) -> Result<Rubric, String> {
        let field = |rating: f64| json!({"correctness": rating, "relevance": rating, "clarity": rating, "consistency": rating, "language": rating});
        let mut answer = json!({"function": field(1.0), "quality": field(0.5), "style": field(0.0), "documentation": field(0.0)});
        change(&mut answer);
        read(&format!("Some thought.\n```json\n{answer}\n```"))
    }

    #[test]
    fn the_score_is_the_mean_of_the_weighted_fields() {
        let rubric = answer(|answer| {
            answer["style"] = json!({"correctness": 1, "relevance": 0.8, "clarity": 0.5, "consistency": 0.2, "language": 0, "wit": 1});
            answer["score"] = json!(1.0);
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
            problem(|answer| drop(answer.as_object_mut().unwrap().remove("style"))),
            "it does not rate style.correctness"
        );
        assert_eq!(
            problem(|answer| answer["quality"]["language"] = Value::Null),
            "it does not rate quality.language"
        );
        assert_eq!(
            problem(|answer| answer["function"] = json!(0.9)),
            "it does not rate function.correctness"
        );
        assert_eq!(
            problem(|answer| answer["style"]["clarity"] = json!(8)),
            "style.clarity is not a number from 0 to 1"
        );
        assert_eq!(
            problem(|answer| answer["style"]["clarity"] = json!(-0.1)),
            "style.clarity is not a number from 0 to 1"
        );
        assert_eq!(
            problem(|answer| answer["style"]["clarity"] = json!("high")),
            "style.clarity is not a number from 0 to 1"
        );
    }
}
