//! A project of task instances as the files of a SWE-CARE run: instances, prompt texts, predictions and results.
//!
//! - `code_review_task_instances.jsonl` has the instances as they came, in the order of their ids.
//! - `code_review_text/` has a file for each context, in which each instance has the `text` of its prompt.
//! - `predictions/MODEL/` has each condition's reviews, with their comments as `<defect>` blocks.
//! - `evaluation/JUDGE/MODEL/` has each review's results under the two judges that are averaged.
//! - `evaluation_report.json` is the report. Its `generation_timestamp` is null.
//!
//! What failed is left out with a warning, as are texts whose repository is missing. The exit code is then 4.

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::Value;

use crate::error::{Result, counted};
use crate::model::case::CaseId;
use crate::model::condition::Condition;
use crate::model::context::{Context, DEFAULT_LIMIT};
use crate::model::folder_name::plain_name;
use crate::model::judging::Judging;
use crate::model::metadata::Reason;
use crate::model::scorecard::Scorecard;
use crate::recipe::review::{DefectsReview, ShownChange};
use crate::recipe::{Attachments, Question};
use crate::review;
use crate::review::cases::Cases;
use crate::review::context;
use crate::score::grid::Grid;
use crate::score::measure::{Evaluation, measure};
use crate::score::scorecard::labels;
use crate::source::dataset;
use crate::source::swe_care::{Prediction, names, write};
use crate::stage::{self, Project};
use crate::workspace::json;

pub struct File {
    /// Within the folder, with `/`.
    pub path: String,
    pub records: usize,
    pub text: String,
}

impl File {
    fn lines(path: String, records: &[impl Serialize]) -> Self {
        Self {
            path,
            records: records.len(),
            text: dataset::lines(records),
        }
    }
}

/// The files to write, and whether they are complete apart from what has not been run. A file without records is left
/// out. Prompts are written for the `chosen` contexts, or else for those of the project's conditions.
pub fn files(project: &Project, chosen: Option<&[Context]>) -> Result<(Vec<File>, bool)> {
    let cases = review::cases::cases(project)?;
    let instances = included_instances(project)?;
    let conditions = &project.config().conditions;
    let mut files = vec![File::lines(format!("{}.jsonl", names::DATASET), &instances)];

    let mut has_all_texts = true;
    let reviewers: Vec<&Condition> = conditions
        .iter()
        .filter(|condition| !condition.is_imported)
        .collect();
    let contexts: IndexSet<Context> = match chosen {
        Some(chosen) => chosen.iter().copied().collect(),
        None => reviewers.iter().map(|reviewer| reviewer.context).collect(),
    };
    for context in contexts {
        let reviewer = reviewers
            .iter()
            .find(|reviewer| reviewer.context == context);
        let limit = reviewer.map_or(DEFAULT_LIMIT, |reviewer| reviewer.context_limit());
        match texts(project, &cases, &instances, context, limit) {
            Ok(file) => files.push(file),
            Err(error) if chosen.is_some() => return Err(error),
            // Only the texts need the repositories, so the other files can still be written.
            Err(error) => {
                project.warn(format!("no texts are written for {context}: {error}"));
                has_all_texts = false;
            }
        }
    }

    let evaluation = measure(project, &cases, conditions)?;
    let failures = &evaluation.metrics.failures;
    if let Some(first) = failures.first() {
        let count = counted(failures.len(), "item");
        project.warn(format!("the files lack {count}, such as {first}"));
    }
    files.extend(predictions_and_results(project, &cases, &evaluation)?);
    files.retain(|file| file.records > 0);
    let has_failed = failures
        .iter()
        .any(|failure| failure.reason != Reason::NotRun);
    Ok((files, has_all_texts && !has_failed))
}

/// The imported instances that the project does not exclude.
fn included_instances(project: &Project) -> Result<Vec<Value>> {
    let mut instances = stage::imported_instances(&project.inputs)?;
    instances.retain(|instance| {
        let id = instance["instance_id"]
            .as_str()
            .and_then(|id| CaseId::try_from(id.to_owned()).ok());
        id.is_none_or(|id| !project.exclusions().has_case(&id))
    });
    Ok(instances)
}

/// Each condition's predictions and results, and then the report on all results if there are any.
fn predictions_and_results(
    project: &Project,
    cases: &Cases,
    evaluation: &Evaluation,
) -> Result<Vec<File>> {
    let Evaluation { metrics, grid, .. } = evaluation;
    let mut files = Vec::new();
    let mut has_results = false;
    for (condition, labels) in labels::label(project, &grid.conditions)? {
        let model = plain_name(&labels.model);
        let stem = names::text_stem(&labels.setting);
        let path = format!("predictions/{model}/{stem}__{model}.jsonl");
        files.push(File::lines(path, &predictions(project, cases, condition)?));
        if let Some(card) = &metrics.scorecard {
            let judge = plain_name(&judge_name(project, card, condition));
            let path = format!(
                "{}/{judge}/{model}/{stem}__{model}_report.jsonl",
                write::EVALUATION
            );
            let results = results(grid, card, condition);
            has_results |= !results.is_empty();
            files.push(File::lines(path, &results));
        }
    }
    if let Some(card) = &metrics.scorecard
        && has_results
    {
        files.push(File {
            path: "evaluation_report.json".to_owned(),
            records: card.rows.len(),
            text: json::pretty(&json::rounded(&write::report(card))),
        });
    }
    Ok(files)
}

/// The prompt of a reviewer who answers in the defects format. Its first line is the system prompt.
fn texts(
    project: &Project,
    cases: &Cases,
    instances: &[Value],
    context: Context,
    limit: usize,
) -> Result<File> {
    let prompts = &project.workspace.prompts;
    let templates = DefectsReview::templates(project.config().recipe);
    let prefaces = context::prefaces(project, cases, context, limit)?;
    let cut = prefaces.iter().filter(|preface| preface.is_cut()).count();
    if cut > 0 {
        project.warn(format!(
            "the files of {context} were cut to fit in {cut} of the texts"
        ));
    }
    let mut texts = Vec::new();
    for ((instance, (_, change)), preface) in
        instances.iter().zip(cases.with_changes()?).zip(prefaces)
    {
        let shown = ShownChange::new(change, Attachments::default());
        let user = prompts.user(templates, &shown)?;
        let mut instance = instance.clone();
        instance["text"] = format!("{}\n{}{user}", prompts.system(templates)?, preface.text).into();
        texts.push(instance);
    }
    Ok(File::lines(
        format!(
            "code_review_text/{}.jsonl",
            names::text_stem(&context.to_string())
        ),
        &texts,
    ))
}

fn predictions(project: &Project, cases: &Cases, condition: &Condition) -> Result<Vec<Prediction>> {
    let mut predictions = Vec::new();
    for case in &cases.all {
        let Some(review) = review::stored(project, condition, case)? else {
            continue;
        };
        let imported = project.imported_review(condition, case);
        predictions.push(Prediction {
            instance_id: case.id.to_string(),
            review_text: Some(review.as_text()),
            review_trajectory: imported.and_then(|imported| imported.trajectory.clone()),
        });
    }
    Ok(predictions)
}

/// The rubric judge's model, or without one, the rule judge's name.
fn judge_name(project: &Project, card: &Scorecard, condition: &Condition) -> String {
    let mut judges = project.config().judges.iter();
    match judges.find(|judge| Some(&judge.name) == card.rubric_judge.as_ref()) {
        Some(rubric) => project.answerer(&Judging::new(condition, rubric).scope()),
        None => card.rule_judge.clone().unwrap_or_default(),
    }
}

fn results(grid: &Grid, card: &Scorecard, condition: &Condition) -> Vec<Value> {
    grid.cases_under_first_judge()
        .filter_map(|case| write::result(card, &case.case.id, case.review_scores(condition)))
        .map(|result| json::rounded(&result))
        .collect()
}
