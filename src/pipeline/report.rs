//! Gathers what a report shows, from the files of the stages. It asks no model.

use std::collections::HashMap;

use crate::error::{Error, Result};
use crate::judge;
use crate::model::condition::{self, Condition, Rules};
use crate::model::metadata::{Failure, Reason};
use crate::model::report::{GivenRules, Report, ReportedCase, RulesContent, Unjudged};
use crate::model::results::Results;
use crate::model::role::{Role, Scope};
use crate::review::cases::Cases;
use crate::review::reviewer;
use crate::score::evaluate;
use crate::score::evaluate::Evaluation;
use crate::score::observations::ObservedCase;
use crate::score::results;
use crate::stage::{Asking, Project, Snapshot, Workspace};
use crate::workspace::layout;

/// What a report breaks each leaderboard down by.
pub const BREAKDOWNS: [&str; 3] = ["repository", "language", "severity"];

/// The page for these projects under every configured condition.
pub fn html(workspace: &Workspace, names: &[String], asking: &Asking) -> Result<String> {
    Ok(crate::view::html::page(&gather(
        workspace,
        names,
        &workspace.config.all_conditions(),
        asking,
    )?))
}

pub fn gather(
    workspace: &Workspace,
    names: &[String],
    conditions: &[Condition],
    asking: &Asking,
) -> Result<Report> {
    let projects = names
        .iter()
        .map(|name| Project::open(workspace, name, asking.clone()));
    let projects = projects.collect::<Result<Vec<_>>>()?;
    let (projects, left_out): (Vec<_>, Vec<_>) = projects
        .into_iter()
        .partition(|it| !it.own(conditions).is_empty());
    let left_out = left_out
        .iter()
        .map(|it| it.name)
        .collect::<Vec<_>>()
        .join(", ");
    if projects.is_empty() && !left_out.is_empty() {
        return Err(
            Error::input(format!("none of the chosen conditions is in {left_out}"))
                .hint("name a project that has them, or leave out --conditions"),
        );
    }
    let (mut evaluations, mut reported, mut given) = (Vec::new(), Vec::new(), Vec::new());
    let mut notes = synthetic(&projects)?;
    for project in &projects {
        let (all, conditions) = (
            crate::review::cases::cases(project)?,
            &project.own(conditions),
        );
        let evaluation = evaluate::measure(project, &all, conditions)?;
        notes.extend(crate::pipeline::selection::notes(project, &all.all)?);
        notes.extend(retaken(project, conditions));
        given.extend(rules(project, conditions)?);
        reported.extend(cases(project, &all, &evaluation)?);
        evaluations.push(evaluation);
    }
    let mut results = results::of(&evaluations.iter().collect::<Vec<_>>());
    results.judge_check = crate::judge::validation::agreement(&projects)?;
    notes.extend(unpooled(&results));
    notes.extend(
        (!left_out.is_empty())
            .then(|| format!("left out, with none of the chosen conditions: {left_out}")),
    );
    Ok(Report {
        results,
        notes,
        rules: given,
        cases: reported,
    })
}

fn synthetic(projects: &[Project]) -> Result<Vec<String>> {
    #[derive(serde::Deserialize)]
    struct Source {
        synthetic: Option<bool>,
    }
    let mut notes = Vec::new();
    for (is_benchmark, stage, what) in [
        (
            false,
            layout::COLLECTED,
            "the history and the reference comments",
        ),
        (
            true,
            layout::IMPORTED,
            "the benchmark's cases and golden comments",
        ),
    ] {
        let mut names = Vec::new();
        for project in projects
            .iter()
            .filter(|it| it.is_benchmark() == is_benchmark)
        {
            let source = project.inputs.json::<Source>(&layout::metadata(stage))?;
            names.extend(
                source
                    .filter(|it| it.synthetic == Some(true))
                    .map(|_| project.name),
            );
        }
        notes.extend((!names.is_empty()).then(|| {
            let names = names.join(", ");
            format!(
                "{names}: {what} are synthetic and model-written, so the figures say nothing about real code review"
            )
        }));
    }
    Ok(notes)
}

fn unpooled(results: &Results) -> impl Iterator<Item = String> {
    results.histories().filter_map(|(project, metrics)| {
        let own = metrics
            .scores
            .conditions
            .iter()
            .filter(|it| !results.pooled.conditions.contains(it));
        let own = own.map(String::as_str).collect::<Vec<_>>().join(", ");
        (!own.is_empty()).then(|| {
            format!("{project}: no pooled figure includes {own}, which another history lacks")
        })
    })
}

fn retaken(project: &Project, conditions: &[Condition]) -> Option<String> {
    let takes = project.units(conditions).into_iter().filter_map(|unit| {
        let take = project.takes.get(&unit.name).number().get();
        (take > 1).then(|| format!("{} is on take {take}", unit.name))
    });
    let takes = takes.collect::<Vec<_>>().join(", ");
    (!takes.is_empty())
        .then(|| format!("{}: {takes}; earlier takes are in no figure", project.name))
}

fn rules(project: &Project, conditions: &[Condition]) -> Result<Vec<GivenRules>> {
    let from_files = conditions
        .iter()
        .filter(|it| it.trial() == 1 && matches!(it.rules, Rules::File(_)));
    let given = |condition: &Condition| {
        let content = match condition.rules {
            Rules::File(_) => reviewer::rules(project, condition)?
                .map_or(RulesContent::NotAtHand, RulesContent::File),
            _ => match project.snapshot(condition)? {
                Snapshot::Learned(rules) => RulesContent::Snapshot(rules),
                Snapshot::Failed | Snapshot::Absent => RulesContent::NotAtHand,
            },
        };
        Ok(GivenRules {
            project: project.name.to_owned(),
            name: condition.name().to_owned(),
            content,
        })
    };
    condition::snapshots(conditions)
        .iter()
        .chain(from_files)
        .map(given)
        .collect()
}

fn cases(project: &Project, all: &Cases, evaluation: &Evaluation) -> Result<Vec<ReportedCase>> {
    let failures = evaluation
        .metrics
        .failures
        .iter()
        .map(|it| (it.slot.as_str(), it))
        .collect();
    let imported = project
        .is_benchmark()
        .then(|| all.with_changes())
        .transpose()?
        .into_iter()
        .flatten();
    let mut diffs: HashMap<_, _> = imported
        .map(|(case, change)| (&case.id, change.diff.clone()))
        .collect();
    let mut reported = Vec::new();
    for case in &all.all {
        let diff = match diffs
            .remove(&case.id)
            .filter(|diff| !diff.trim().is_empty())
        {
            None => project.saved_diff(&case.id)?,
            imported => imported,
        };
        reported.push(ReportedCase {
            project: project.name.to_owned(),
            case: case.clone(),
            diff,
            judged: Vec::new(),
        });
    }
    let observed = [&evaluation.cases]
        .into_iter()
        .chain(&evaluation.by_later_judges);
    for (judge, observed) in project.config().judges.iter().zip(observed) {
        let conditions: Vec<_> = evaluation
            .conditions
            .iter()
            .map(|it| it.judged_by(judge))
            .collect();
        for (
            case,
            ObservedCase {
                judged, is_not_run, ..
            },
        ) in reported.iter_mut().zip(observed)
        {
            let judged = judged.iter().cloned().zip(is_not_run).zip(&conditions).map(
                |((it, is_not_run), condition)| {
                    it.ok_or_else(|| match is_not_run {
                        true => Unjudged::NotRun,
                        false => Unjudged::Failed(failure(case, condition, &failures)),
                    })
                },
            );
            let judged = judged.collect();
            case.judged.push(judged);
        }
    }
    Ok(reported)
}

/// The first step that failed. An imported judge brings its own reviews, and so rests on no other step.
fn failure(of: &ReportedCase, condition: &Condition, listed: &HashMap<&str, &Failure>) -> Failure {
    let slot = |scope: Scope| scope.slot(&of.project, of.case.id.as_str());
    let steps = [Role::Review, Role::Itemize]
        .into_iter()
        .filter(|_| !condition.judge.is_imported());
    let steps = steps
        .map(|role| Scope::within(role, condition.name()))
        .chain([judge::scope_of(condition)]);
    let found = steps
        .map(slot)
        .find_map(|slot| listed.get(slot.as_str()).copied().cloned());
    found.unwrap_or_else(|| Failure {
        slot: slot(judge::scope_of(condition)),
        reason: Reason::NotRun,
    })
}
