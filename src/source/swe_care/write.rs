//! Evaluation results and the report, in SWE-CARE's schemas.

use serde_json::{Map, Value, json};

use super::names::DATASET;
use crate::model::case::CaseId;
use crate::model::imported::DESCRIBED_BY;
use crate::model::rubric::Rubric;
use crate::model::scorecard::{Average, JudgeScore, ReviewScores, Row, SCORE, Scorecard};

pub const EVALUATION: &str = "evaluation";
/// How many of the missing instances the report names.
const NAMED: usize = 10;

/// `None` where there is no review, or one of the averaged judges failed on it.
pub fn result(card: &Scorecard, case: &CaseId, scores: &ReviewScores) -> Option<Value> {
    let (ReviewScores::Given(given), Some(score)) = (scores, card.score(scores, Average::Mean))
    else {
        return None;
    };
    let evaluation = |judge_score: &JudgeScore| match judge_score {
        JudgeScore::Rule(score) => json!({"evaluator": "RuleBasedEvaluator", "evaluation": score}),
        JudgeScore::Rubric(rubric) => {
            json!({"evaluator": "LLMEvaluator", "evaluation": ratings(rubric)})
        }
    };
    let evaluations: Value = card
        .averaged()
        .into_iter()
        .flatten()
        .filter_map(|judge| given[judge].as_ref().map(evaluation))
        .collect();
    Some(json!({"instance_id": case, "score": score, "evaluations": evaluations}))
}

fn ratings(rubric: &Rubric) -> Value {
    let ratings = rubric
        .ratings
        .iter()
        .map(|(field, ratings)| (field.clone(), json!(ratings)));
    let scores = rubric
        .field_scores
        .iter()
        .map(|(field, score)| (format!("{field}_score"), json!(score)));
    ratings
        .chain(scores)
        .chain([(SCORE.to_owned(), json!(rubric.score))])
        .collect()
}

pub fn report(card: &Scorecard) -> Value {
    let evaluated = |row: &Row| card.n_cases - row.missing_cases.len() - row.failed_cases.len();
    let setting = |row: &&Row| {
        let results = json!({
            "average_score": row.score.value,
            "evaluated_instances": evaluated(row),
            "missing_instances": row.missing_cases.len(),
            "missing_instance_ids": row.missing_cases.iter().take(NAMED).collect::<Vec<_>>(),
            "evaluator_scores": evaluator_scores(card, row),
            "metadata_scores": metadata_scores(row),
        });
        (row.setting.clone(), results)
    };
    let ranked = |row: &Row| {
        let ratio = evaluated(row) as f64 / card.n_cases as f64;
        json!({"model": row.model, "setting": row.setting, "average_score": row.score.value, "evaluated_ratio": ratio})
    };
    let models = card.by_model();
    let results = models.iter().map(|(model, rows)| {
        (
            model.clone(),
            json!({"settings": rows.iter().map(setting).collect::<Value>()}),
        )
    });
    json!({
        "metadata": {
            "dataset_name_or_path": format!("{DATASET}.jsonl"),
            "eval_output_dir": EVALUATION,
            "total_instances": card.n_cases,
            "generation_timestamp": null,
            "average": card.average,
        },
        "model_results": results.collect::<Value>(),
        "rankings": {
            "by_average_score": card.rows.iter().map(ranked).collect::<Value>(),
            "best_setting_per_model": models.values().map(|rows| ranked(rows[0])).collect::<Value>(),
        },
    })
}

/// An evaluator that was not run scores null, or 0 if the average is taken as published.
fn evaluator_scores(card: &Scorecard, row: &Row) -> Value {
    let not_run = if card.average == Average::AsPublished {
        Some(0.0)
    } else {
        None
    };
    let figure = |judge: &Option<String>, part: &str| match judge {
        Some(judge) => row.evaluators[judge][part].value,
        None => not_run,
    };
    let rule = figure(&card.rule_judge, SCORE);
    let f1 = figure(&card.rule_judge, "f1");
    let location = figure(&card.rule_judge, "location");
    let description = figure(&card.rule_judge, "description");
    let rubric = figure(&card.rubric_judge, SCORE);
    let mean = |a: Option<f64>, b: Option<f64>| Some((a? + b?) / 2.0);
    json!({
        "RuleBasedEvaluator": rule,
        "LLMEvaluator": rubric,
        "reward_model": not_run,
        "ModelBasedEvaluator": mean(rubric, not_run.or(rubric)),
        "ActionableSuggestionMatchingEvaluator": f1,
        "LocationSimilarityEvaluator": location,
        "SemanticsSimilarityEvaluator": description,
        "MatchScoreEvaluator": mean(location, description),
    })
}

fn metadata_scores(row: &Row) -> Value {
    let fields = [
        ("problem_domain", ""),
        ("difficulty", ""),
        ("estimated_review_effort", "effort_"),
    ];
    let mut scores = Map::new();
    for (facet, (field, prefix)) in DESCRIBED_BY.into_iter().zip(fields) {
        let mut groups = Map::new();
        for (value, group) in row.breakdowns.get(facet).into_iter().flatten() {
            let score = json!({"average_score": group.score.value, "count": group.n_cases});
            groups.insert(format!("{prefix}{value}"), score);
        }
        scores.insert(field.to_owned(), Value::Object(groups));
    }
    Value::Object(scores)
}
