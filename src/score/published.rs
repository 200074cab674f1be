//! Compares a `metrics.json` from elsewhere with what the files at hand give, by the original
//! artifact's definitions.
//!
//! The original takes differences of rounded percentages, and counts only the main model's tokens in the last
//! attempt. Its `evaluate` corrects over the conditions, and its results scripts over the projects.

use serde_json::{Value, json};

use super::costs;
use super::measure::{Evaluation, measure};
use crate::backend::reply::ClaudeResult;
use crate::error::{Error, Result, shown};
use crate::model::condition;
use crate::model::evaluation::{ByName, Metrics, StepSpend};
use crate::review::cases::Cases;
use crate::stage::Project;
use crate::workspace::changes::unified_diff;
use crate::workspace::{json, layout};

pub struct Comparison {
    pub difference: Option<String>,
    /// Fields that the files at hand do not determine.
    pub unchecked: Vec<String>,
}

pub fn compare(project: &Project, cases: &Cases, ours: &Evaluation) -> Result<Comparison> {
    let path = project.files.path(layout::METRICS);
    let mut stored: Value = project.files.json(layout::METRICS)?.ok_or_else(|| {
        project
            .files
            .missing(layout::METRICS, project.run_first("evaluate"))
    })?;
    let conditions = condition::deserialize_list(&stored["conditions"])
        .map_err(|error| Error::in_file(&path, format!("conditions: {error}")))?;
    let mut fresh = if conditions == project.config().conditions {
        as_published(&ours.metrics)
    } else {
        as_published(&measure(project, cases, &conditions)?.metrics)
    };

    let steps = costs::by_step(project, &conditions, ClaudeResult::main_model_tokens)?;
    let mut unchecked = Vec::new();
    complete_costs(&mut fresh, &stored, &mut unchecked);
    complete_tokens(&mut fresh, &stored, steps, &mut unchecked);
    remove_prose(&mut stored);

    // No command reads this file, so a figure that it does not state is shown nowhere. Recall is its main result.
    let fresh = json::aligned(&stored, &fresh, |place| place[0] != "judge_recall");
    Ok(Comparison {
        difference: unified_diff(&shown(&path), &json::pretty(&stored), &json::pretty(&fresh)),
        unchecked,
    })
}

/// Takes over each stated cost that the files at hand do not give, and sums the steps that `stored` lists.
fn complete_costs(fresh: &mut Value, stored: &Value, unchecked: &mut Vec<String>) {
    let mut total = 0.0;
    for (step, stated) in stored["costs"].as_object().into_iter().flatten() {
        if step == "grand_total" {
            continue;
        }
        if fresh["costs"][step].is_null() {
            unchecked.push(format!("costs.{step}"));
            fresh["costs"][step] = stated.clone();
        }
        total += fresh["costs"][step].as_f64().unwrap_or_default();
    }
    fresh["costs"]["grand_total"] = json!(total);
}

/// Sets the tokens of reviewing and judging, and takes over each stated count that the files at hand do not give.
fn complete_tokens(
    fresh: &mut Value,
    stored: &Value,
    mut steps: ByName<StepSpend>,
    unchecked: &mut Vec<String>,
) {
    steps.retain(|step, _| matches!(step.as_str(), "review" | "judge"));
    steps.insert("grand_total".to_owned(), StepSpend::joined(steps.values()));
    for (step, spend) in &steps {
        let Some(stated) = stored["tokens"].get(step) else {
            continue;
        };
        let tokens = spend.tokens();
        if tokens.total_tokens.is_some() {
            fresh["tokens"][step] = json::value(&tokens);
        } else {
            unchecked.push(format!("tokens.{step}"));
            fresh["tokens"][step] = stated.clone();
        }
    }
}

/// Removes the fields that hold a sentence and no figure.
fn remove_prose(stored: &mut Value) {
    let Some(fields) = stored.as_object_mut() else {
        return;
    };
    fields.shift_remove("threshold_calibration");
    if let Some(Value::Object(tests)) = fields.get_mut("mcnemar") {
        for test in tests.values_mut().filter_map(Value::as_object_mut) {
            test.shift_remove("note");
        }
    }
}

/// In the original artifact, reachable recall excludes nothing, and the odds ratio is lost over gained.
fn as_published(metrics: &Metrics) -> Value {
    let mut value = json::value(metrics);
    for (condition, counts) in &metrics.scores.counts {
        value["reachable_recall"][condition] = json!({
            "reachable_recall": metrics.scores.judge_recall[condition],
            "n_reachable": counts.total,
            "unreachable_excluded": 0,
            "matches_reachable": counts.matches,
        });
    }
    for (comparison, test) in &metrics.scores.mcnemar {
        let ratio = crate::metrics::odds_ratio(test.discordant_c, test.discordant_b);
        let is_tied = test.discordant_b + test.discordant_c == 0;
        value["mcnemar"][comparison]["odds_ratio"] = json!(ratio);
        value["paired_overlap"][comparison]["odds_ratio"] =
            json!(if is_tied { Some(1.0) } else { ratio });
    }
    value
}
