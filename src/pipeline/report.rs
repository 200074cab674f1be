//! Gathers what a report shows, from the files of the stages. It asks no model.

mod design;

use std::collections::HashMap;

use super::{disclosures, open, selection};
use crate::error::{Error, Result};
use crate::judge::triage::{self, Triaged};
use crate::model::case::CaseId;
use crate::model::condition::{self, Condition, Rules};
use crate::model::disclosure::Disclosure;
use crate::model::evaluation::ByName;
use crate::model::judge::Judge;
use crate::model::judging::Judging;
use crate::model::metadata::{Failure, Reason};
use crate::model::report::{
    GivenRules, ReasonsByJudge, Report, ReportedCase, RulesContent, Unjudged,
};
use crate::model::results::Results;
use crate::model::review::Review;
use crate::model::role::Role;
use crate::model::slot::{Scope, Slot};
use crate::model::triage::SortedComment;
use crate::model::verdict::Judgment;
use crate::review::cases::{self, Cases};
use crate::review::reviewer;
use crate::score::grid::{Cell, GridCase, GridReference};
pub use crate::score::leaderboard::BREAKDOWNS;
use crate::score::measure::{Evaluation, measure};
use crate::score::misses::Misses;
use crate::score::{acted_on, results};
use crate::stage::{Asking, Project, Snapshot, Workspace};
use crate::view;
use crate::workspace::manifest::Manifest;

/// The page for these projects under every configured condition.
pub fn html(workspace: &Workspace, names: &[String], asking: &Asking) -> Result<String> {
    let conditions = workspace.config.all_conditions();
    let report = gather(workspace, names, &conditions, asking)?;
    Ok(view::html::page(&report))
}

pub fn gather(
    workspace: &Workspace,
    names: &[String],
    conditions: &[Condition],
    asking: &Asking,
) -> Result<Report> {
    let mut projects = Vec::new();
    let mut left_out = Vec::new();
    for name in names {
        let project = Project::open(workspace, name, asking.clone())?;
        if project.own(conditions).is_empty() {
            left_out.push(project.name);
        } else {
            projects.push(project);
        }
    }
    let left_out = left_out.join(", ");
    if projects.is_empty() && !left_out.is_empty() {
        return Err(
            Error::input(format!("none of the chosen conditions is in {left_out}"))
                .hint("name a project that has them, or leave out --conditions"),
        );
    }

    let mut notes = Vec::new();
    let mut evaluations = Vec::new();
    let mut rules = Vec::new();
    let mut reported = Vec::new();
    let mut miss_counts = ByName::new();
    let mut designs = ByName::new();
    for project in &projects {
        let cases = cases::cases(project)?;
        let conditions = project.own(conditions);
        let evaluation = measure(project, &cases, &conditions)?;
        notes.extend(selection::notes(project, &cases.all)?);
        let given = given_rules(project, &conditions)?;
        let design = design::read(project, &evaluation.grid, &given)?;
        designs.insert(project.name.to_owned(), design);
        rules.extend(given);
        let misses = Misses::load(project, &cases, &evaluation.grid)?;
        miss_counts.insert(project.name.to_owned(), misses.counts());
        reported.extend(reported_cases(project, &cases, &evaluation, &misses)?);
        evaluations.push(evaluation);
    }
    let mut results = results::conclude(&projects, &evaluations)?;
    results.misses = miss_counts;
    results::add_curves(&mut results, &evaluations);
    // An artifact's page must be the same on every machine, and the artifact does not carry the merged revisions.
    if Manifest::load(&workspace.config.folder)?.is_none() {
        results.acted_on = acted_on::by_project(&projects)?;
    }
    if results.different_judges.is_empty() {
        notes.extend(unpooled_notes(&results));
    }
    if !left_out.is_empty() {
        notes.push(format!(
            "left out, with none of the chosen conditions: {left_out}"
        ));
    }
    Ok(Report {
        results,
        disclosures: disclosures_about(workspace, &projects)?,
        notes,
        designs,
        rules,
        cases: reported,
    })
}

/// They concern the whole of each project, whichever judge and conditions the report shows.
fn disclosures_about(workspace: &Workspace, shown: &[Project]) -> Result<Vec<Disclosure>> {
    let whole = open::again(workspace)?;
    let names: Vec<String> = shown
        .iter()
        .map(|project| project.name.to_owned())
        .collect();
    disclosures::gather(&whole, &open::for_reading(&whole, &names)?)
}

fn unpooled_notes(results: &Results) -> Vec<String> {
    let mut notes = Vec::new();
    for (project, metrics) in results.histories() {
        let mut unpooled = metrics.scores.conditions.clone();
        unpooled.retain(|condition| !results.pooled.conditions.contains(condition));
        if !unpooled.is_empty() {
            let unpooled = unpooled.join(", ");
            notes.push(format!(
                "{project}: the figures over all projects leave out {unpooled}, which another project lacks"
            ));
        }
    }
    notes
}

/// The snapshots come first, and then the rules that conditions take from files.
fn given_rules(project: &Project, conditions: &[Condition]) -> Result<Vec<GivenRules>> {
    let given = |name: &str, content| GivenRules {
        project: project.name.to_owned(),
        name: name.to_owned(),
        content,
    };
    let mut all = Vec::new();
    for snapshot in &condition::snapshots(conditions) {
        let content = match project.snapshot(snapshot)? {
            Snapshot::Learned(rules) => RulesContent::Snapshot(rules),
            Snapshot::Failed | Snapshot::Absent => RulesContent::NotAtHand,
        };
        all.push(given(snapshot.name(), content));
    }
    for condition in conditions {
        if condition.trial() == 1 && matches!(condition.rules, Rules::File(_)) {
            let text = reviewer::rules(project, condition)?;
            all.push(given(
                condition.name(),
                text.map_or(RulesContent::NotAtHand, RulesContent::File),
            ));
        }
    }
    Ok(all)
}

/// A project's failures, by their slots.
type Failures<'a> = HashMap<Slot, &'a Failure>;

fn reported_cases(
    project: &Project,
    cases: &Cases,
    evaluation: &Evaluation,
    misses: &Misses,
) -> Result<Vec<ReportedCase>> {
    let Evaluation { metrics, grid, .. } = evaluation;
    let failures: Failures = metrics
        .failures
        .iter()
        .filter_map(|failure| Some((Slot::parse(&failure.slot)?, failure)))
        .collect();
    let mut imported_diffs = HashMap::new();
    if project.is_benchmark() {
        for (case, change) in cases.with_changes()? {
            imported_diffs.insert(&case.id, &change.diff);
        }
    }
    let mut judges: Vec<&Judge> = project.config().judges.iter().collect();
    judges.retain(|judge| grid.has_judge(&judge.name));
    let mut triaged = Vec::new();
    for condition in &grid.conditions {
        triaged.push(triage::stored(project, cases, condition, &mut Vec::new())?);
    }

    let mut reported = Vec::new();
    for case in grid.cases_under_first_judge() {
        let diff = match imported_diffs.remove(&case.case.id) {
            Some(diff) if !diff.trim().is_empty() => Some(diff.clone()),
            _ => project.saved_diff(&case.case.id)?,
        };
        reported.push(ReportedCase {
            project: project.name.to_owned(),
            case: case.case.clone(),
            diff,
            judged: judges
                .iter()
                .map(|judge| reported_cells(case, judge, &failures))
                .collect(),
            misses: case
                .references()
                .map(|reference| miss_reasons(reference, &judges, misses))
                .collect(),
            triage: triaged
                .iter()
                .map(|reviews| sorted_comments(reviews, &case.case.id))
                .collect(),
        });
    }
    Ok(reported)
}

fn sorted_comments(reviews: &[Triaged], case: &CaseId) -> Vec<SortedComment> {
    let review = reviews.iter().find(|review| review.case.id == *case);
    review
        .map(|review| review.sorted.clone())
        .unwrap_or_default()
}

fn miss_reasons(reference: GridReference, judges: &[&Judge], misses: &Misses) -> ReasonsByJudge {
    let mut by_judge = Vec::new();
    for judge in judges {
        let case = reference.case.under_judge(&judge.name);
        let reason = |condition| misses.reason(case.reference(reference.index), condition);
        by_judge.push(case.grid.conditions.iter().map(reason).collect());
    }
    by_judge
}

/// What one judge found in each condition's review of the case.
fn reported_cells(
    case: GridCase,
    judge: &Judge,
    failures: &Failures,
) -> Vec<Result<(Review, Judgment), Unjudged>> {
    let case = case.under_judge(&judge.name);
    let report = |condition: &Condition| match case.cell(condition) {
        Cell::Judged(judged) => Ok((judged.review.clone(), judged.judgment.clone())),
        Cell::NotRun => Err(Unjudged::NotRun),
        Cell::Failed => {
            let failure = first_failure(case, Judging::new(condition, judge), failures);
            Err(Unjudged::Failed(failure))
        }
    };
    case.grid.conditions.iter().map(report).collect()
}

/// The failure of the first step that failed on the case.
fn first_failure(case: GridCase, judging: Judging<'_>, failures: &Failures) -> Failure {
    let slot = |scope: Scope| scope.slot(&case.grid.project, case.case.id.as_str());
    let mut steps = Vec::new();
    // An imported judge brings its own reviews, and so rests on no other step.
    if !judging.judge.is_imported() {
        steps.push(Scope::within(Role::Review, judging.condition.name()));
        steps.push(Scope::within(Role::Itemize, judging.condition.name()));
    }
    steps.push(judging.scope());
    for step in steps {
        if let Some(&failure) = failures.get(&slot(step)) {
            return failure.clone();
        }
    }
    Failure::new(&slot(judging.scope()), Reason::NotRun)
}
