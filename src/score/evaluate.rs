//! The evaluation stage: stores a project's metrics, or checks the ones that were adopted.

pub use super::measure::Evaluation;
use super::measure::measure;
use super::{published, results};
use crate::error::Result;
use crate::judge::scripts;
use crate::model::judging::Judging;
use crate::model::metadata::{Metadata, entries};
use crate::review::cases::Cases;
use crate::stage::Project;
use crate::view;
use crate::view::results::Reading;
use crate::workspace::files::{Origin, Output};
use crate::workspace::layout::{self, Unit};

pub fn derive(project: &Project, cases: &Cases) -> Result<Evaluation> {
    let evaluation = measure(project, cases, &project.config().conditions)?;
    for warning in scripts::warnings(project.config(), &cases.all) {
        project.warn(warning);
    }
    if keeps_adopted_metrics(project)? {
        check_adopted_metrics(project, cases, &evaluation)?;
    } else {
        store(project, &evaluation);
    }
    Ok(evaluation)
}

/// Adopted metrics describe the adopted reviews and verdicts. They are replaced as soon as any of those is, or when
/// the experiment has gained imported reviews, exclusions or a budget of comments. If they are missing, they are
/// written.
fn keeps_adopted_metrics(project: &Project) -> Result<bool> {
    let conditions = &project.config().conditions;
    let mut is_any_ours = false;
    for condition in conditions {
        for unit in [
            Unit::reviews(condition),
            Unit::judgments(Judging::by_first_judge(condition)),
        ] {
            is_any_ours |= project.files.origin(&unit)? == Origin::Ours;
        }
    }
    let has_imports = conditions.iter().any(|condition| condition.is_imported);
    let is_missing = !project.files.path(layout::METRICS).exists();
    let is_narrowed = !project.exclusions().is_empty() || project.config().comment_budget.is_some();
    if is_missing || is_any_ours || has_imports || is_narrowed {
        return Ok(false);
    }
    project.keeps(&Unit::evaluation())
}

fn check_adopted_metrics(project: &Project, cases: &Cases, evaluation: &Evaluation) -> Result<()> {
    let failures = evaluation.metrics.failures.iter().cloned();
    project.log().failures.extend(failures);
    let comparison = published::compare(project, cases, evaluation)?;
    if comparison.difference.is_some() {
        project.warn(format!(
            "the adopted {} does not follow from the verdicts; `relo verify` shows how",
            layout::METRICS
        ));
    }
    Ok(())
}

fn store(project: &Project, evaluation: &Evaluation) {
    let metrics = &evaluation.metrics;
    let results = results::combine(&[evaluation]);
    let mut output = Output::default();
    output.json(layout::METRICS, metrics);
    output.text(
        layout::COMPARISON,
        view::results::full(&results, Reading::Corrected).markdown(),
    );
    let complete_sets = evaluation
        .grid
        .references()
        .filter(|reference| reference.case.is_judged_under_every_condition())
        .count();
    let metadata = Metadata::new("evaluate", project.name, metrics.failures.clone())
        .param("trial", project.is_trial())
        .with(
            entries::REFERENCE_COMMENTS,
            metrics.scores.n_reference_comments,
        )
        .output("complete_sets", complete_sets);
    project.finish(Unit::evaluation(), output, &metadata);
}
