//! Reads who reviewed a project, who judged the reviews, and where its PRs are.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::model::condition::Condition;
use crate::model::judge::{Judge, JudgeIdentity};
use crate::model::judging::Judging;
use crate::model::metadata::{Metadata, entries};
use crate::model::report::{Design, GivenRules, Reviewer, RulesContent};
use crate::score::grid::Grid;
use crate::stage::Project;
use crate::workspace::layout::Unit;

pub fn read(project: &Project, grid: &Grid, rules: &[GivenRules]) -> Result<Design> {
    let mut reviewers = Vec::new();
    for condition in &grid.conditions {
        reviewers.push(reviewer(project, condition)?);
    }
    let mut judges = Vec::new();
    for judge in &project.config().judges {
        judges.push(JudgeIdentity {
            name: judge.name.clone(),
            method: judge.method(),
            model: judging_model(project, grid, judge),
        });
    }
    Ok(Design {
        reviewers,
        judges,
        pr_urls: pr_urls(project, grid, rules),
    })
}

fn reviewer(project: &Project, condition: &Condition) -> Result<Reviewer> {
    let mut answered_by = None;
    if !condition.is_imported {
        let path = Unit::reviews(condition).metadata;
        let metadata = project.files.json::<Metadata>(&path)?;
        answered_by = metadata.and_then(|metadata| metadata.get(entries::ANSWERED_BY));
    }
    let tool = answered_by
        .as_ref()
        .and_then(|agent| project.config().tool_named(agent));
    Ok(Reviewer {
        condition: condition.clone(),
        is_tool: tool.is_some(),
        answered_by,
    })
}

/// Adopted verdicts name no recorded answer, so the config's model need not be the one that gave them.
fn judging_model(project: &Project, grid: &Grid, judge: &Judge) -> Option<String> {
    if !judge.method().asks_for_verdicts() || !grid.has_judge(&judge.name) {
        return None;
    }
    let was_asked_about = |condition: &&Condition| {
        grid.cases(&judge.name)
            .filter_map(|case| case.judged(condition))
            .any(|judged| judged.judgment.provenance.envelope.is_some())
    };
    let condition = grid.conditions.iter().find(was_asked_about)?;
    match grid.judged_by(condition) {
        Some(first) if first.name == judge.name => first.model.clone(),
        _ => Some(project.answerer(&Judging::new(condition, judge).scope())),
    }
}

fn pr_urls(project: &Project, grid: &Grid, rules: &[GivenRules]) -> BTreeMap<u64, String> {
    let mut numbers = Vec::new();
    for case in grid.cases_under_first_judge() {
        numbers.extend(case.case.revision().map(|revision| revision.pr_number));
    }
    for given in rules {
        if let RulesContent::Snapshot(snapshot) = &given.content {
            numbers.extend(snapshot.rules().iter().flat_map(|rule| &rule.source_prs));
        }
    }
    let settings = &project.config().projects[project.name];
    numbers
        .into_iter()
        .filter_map(|number| Some((number, settings.pr_url(number)?)))
        .collect()
}
