//! A project of task instances as the files of a SWE-CARE run: instances, prompt texts, predictions and results.

use serde::Serialize;
use serde_json::Value;

use crate::error::{Result, counted};
use crate::model::case::CaseId;
use crate::model::condition::{Condition, plain_name};
use crate::model::context::{Context, USUAL_LIMIT};
use crate::model::metadata::Reason;
use crate::model::scorecard::Scorecard;
use crate::prompt;
use crate::review::cases::Cases;
use crate::review::context;
use crate::score::evaluate;
use crate::score::evaluate::Evaluation;
use crate::source::dataset;
use crate::source::swe_care::{Prediction, names, write};
use crate::stage::{self, Project};
use crate::workspace::json;
use crate::{judge, review};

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

/// `contexts` are those to write prompts for, if not the conditions' own. A file without records is left out.
/// Also says whether nothing is lacking but what has not been run.
pub fn files(project: &Project, contexts: Option<&[Context]>) -> Result<(Vec<File>, bool)> {
    let cases = crate::review::cases::cases(project)?;
    let mut instances = stage::imported_instances(&project.inputs)?;
    instances.retain(|instance| {
        let id = instance["instance_id"]
            .as_str()
            .and_then(|id| CaseId::try_from(id.to_owned()).ok());
        id.is_none_or(|id| !project.exclusions().has_case(&id))
    });
    let conditions = &project.config().conditions;
    let mut files = vec![File::lines(format!("{}.jsonl", names::DATASET), &instances)];
    let mut is_whole = true;
    let own = conditions.iter().filter(|it| !it.is_imported);
    let own_contexts: indexmap::IndexSet<Context> = own.clone().map(|it| it.context).collect();
    for context in contexts.map_or(own_contexts, |chosen| chosen.iter().copied().collect()) {
        let limit = own
            .clone()
            .find(|it| it.context == context)
            .map_or(USUAL_LIMIT, Condition::context_limit);
        match texts(project, &cases, &instances, context, limit) {
            Ok(file) => files.push(file),
            Err(error) if contexts.is_some() => return Err(error),
            // Nothing else needs the repositories.
            Err(error) => {
                project.warn(format!("no texts are written for {context}: {error}"));
                is_whole = false;
            }
        }
    }
    let evaluation = evaluate::measure(project, &cases, conditions)?;
    if let Some(first) = evaluation.metrics.failures.first() {
        let count = counted(evaluation.metrics.failures.len(), "item");
        project.warn(format!("the files lack {count}, such as {first}"));
    }
    for (condition, [model, setting]) in conditions
        .iter()
        .zip(crate::score::scorecard::labels(project, conditions)?)
    {
        let (model, stem) = (plain_name(&model), names::text_stem(&setting));
        let path = format!("predictions/{model}/{stem}__{model}.jsonl");
        files.push(File::lines(path, &predictions(project, &cases, condition)?));
        if let Some(card) = &evaluation.metrics.scorecard {
            let judge = plain_name(&judge_name(project, card, condition));
            let path = format!(
                "{}/{judge}/{model}/{stem}__{model}_report.jsonl",
                write::EVALUATION
            );
            files.push(File::lines(path, &results(&evaluation, card, condition)));
        }
    }
    let has_results = files
        .iter()
        .any(|file| file.records > 0 && file.path.starts_with(write::EVALUATION));
    files.extend(
        evaluation
            .metrics
            .scorecard
            .iter()
            .filter(|_| has_results)
            .map(|card| File {
                path: "evaluation_report.json".to_owned(),
                records: card.rows.len(),
                text: json::pretty(&json::rounded(&write::report(card))),
            }),
    );
    files.retain(|file| file.records > 0);
    Ok((
        files,
        is_whole
            && evaluation
                .metrics
                .failures
                .iter()
                .all(|it| it.reason == Reason::NotRun),
    ))
}

/// The prompt of a reviewer who answers in the defects format. Its first line is the system prompt.
fn texts(
    project: &Project,
    cases: &Cases,
    instances: &[Value],
    context: Context,
    limit: usize,
) -> Result<File> {
    let (prompts, prefaces) = (
        &project.workspace.prompts,
        context::prefaces(project, cases, context, limit)?,
    );
    let cut = prefaces.iter().filter(|it| it.is_cut()).count();
    if cut > 0 {
        project.warn(format!(
            "the files of {context} were cut to fit in {cut} of the texts"
        ));
    }
    let mut texts = Vec::new();
    for ((instance, (_, change)), preface) in
        instances.iter().zip(cases.with_changes()?).zip(prefaces)
    {
        let user = prompts.user(prompt::DEFECTS, &review::values(change, false))?;
        let mut instance = instance.clone();
        instance["text"] = format!(
            "{}\n{}{user}",
            prompts.system(prompt::DEFECTS)?,
            preface.text
        )
        .into();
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
        predictions.extend(review::stored(project, condition, case)?.map(|review| {
            Prediction {
                instance_id: case.id.to_string(),
                review_text: Some(review.as_text()),
                review_trajectory: project
                    .imported_review(condition, case)
                    .and_then(|it| it.trajectory.clone()),
            }
        }));
    }
    Ok(predictions)
}

/// The rubric judge's model, or without one, the rule judge's name.
fn judge_name(project: &Project, card: &Scorecard, condition: &Condition) -> String {
    match project
        .config()
        .judges
        .iter()
        .find(|it| Some(&it.name) == card.rubric_judge.as_ref())
    {
        Some(rubric) => project.answerer(&judge::scope_of(&condition.judged_by(rubric))),
        None => card.rule_judge.clone().unwrap_or_default(),
    }
}

fn results(evaluation: &Evaluation, card: &Scorecard, condition: &Condition) -> Vec<Value> {
    let own = evaluation
        .conditions
        .iter()
        .zip(&evaluation.marks)
        .filter(|(it, _)| *it == condition);
    let marks = own.flat_map(|(_, marks)| evaluation.cases.iter().zip(marks));
    marks
        .filter_map(|(it, marks)| write::result(card, &it.case.id, marks))
        .map(|it| json::rounded(&it))
        .collect()
}
