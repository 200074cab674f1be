//! Lays two reviewers' results side by side, comment by comment. They may come from different workspaces.

mod settings;
mod shared_case;
mod side;

use indexmap::IndexMap;

pub use side::Side;

use self::settings::Settings;
use self::shared_case::SharedCase;
use self::side::ProjectResults;
use super::comparisons;
use super::grid::GridCase;
use super::leaderboard::tally;
use super::sample::Sample;
use crate::model::contrast::{Contrast, Precision, SettingChange};
use crate::model::evaluation::paired::Shift;
use crate::model::evaluation::{ByName, rate};
use crate::model::leaderboard::Scoring;

/// `first` is the baseline. Both sides must have the same projects.
pub fn between(first: &Side, second: &Side) -> Contrast {
    let old_cases = first.cases();
    let new_cases = second.cases();
    let mut shared = Vec::new();
    let mut failed_cases = Vec::new();
    let mut changed_references = Vec::new();
    for (name, old) in &old_cases {
        let Some(new) = new_cases.get(name) else {
            continue;
        };
        let Some(case) = SharedCase::new(*old, *new) else {
            failed_cases.push(name.clone());
            continue;
        };
        if case.has_changed_references() {
            changed_references.push(name.clone());
        }
        shared.push(case);
    }

    let mut gained = Vec::new();
    let mut lost = Vec::new();
    for reference in shared.iter().flat_map(|case| &case.references) {
        match reference.paired.shift() {
            Shift::Gained => gained.push(reference.describe()),
            Shift::Lost => lost.push(reference.describe()),
            Shift::Both | Shift::Neither => {}
        }
    }

    let sample = Sample::group(&shared, |case| case.new);
    let prs = sample.by_pr(|case| case.references.iter().map(|reference| reference.paired));
    let scoring = second.scoring.as_ref();
    Contrast {
        comparison: comparisons::compare(&first.label, &second.label, &prs),
        precision: scoring.map(|scoring| precision(first, second, &shared, scoring)),
        projects: first.projects.keys().cloned().collect(),
        shared_cases: shared.len(),
        only_in_first: only_in(&old_cases, &new_cases),
        only_in_second: only_in(&new_cases, &old_cases),
        failed_cases,
        excluded: excluded(first, second),
        comments_per_case: [
            comments_per_review(shared.iter().map(|case| case.old)),
            comments_per_review(shared.iter().map(|case| case.new)),
        ],
        reviewer_changes: setting_changes(first, second, |project| &project.reviewer),
        judge_changes: setting_changes(first, second, |project| &project.judge),
        changed_references,
        gained,
        lost,
        gates: Vec::new(),
    }
}

fn precision(first: &Side, second: &Side, shared: &[SharedCase], scoring: &Scoring) -> Precision {
    // Each side's false positives were found against its own golden comments, so those must be the same.
    let comparable = shared
        .iter()
        .filter(|case| case.has_same_references_in_order());
    let sample = Sample::group(comparable, |case| case.new);
    let count = |case: GridCase| tally::count(case, &case.grid.conditions, scoring);
    let old_sums = sample.case_sums(|case| count(case.old));
    let new_sums = sample.case_sums(|case| count(case.new));

    // Each side is weighted by the other's number of trials, so that swapping them exchanges like for like.
    let weighted = |own: GridCase, other: GridCase| {
        let weight = other.grid.conditions.len() as f64;
        Some(count(own)?.map(|count| count * weight))
    };
    let paired_sums = sample.case_sums(|case| {
        Some(tally::side_by_side(
            weighted(case.new, case.old)?,
            weighted(case.old, case.new)?,
        ))
    });
    Precision {
        scoring: scoring.clone(),
        tallies: [
            tally::from_sums(&old_sums, scoring.beta),
            tally::from_sums(&new_sums, scoring.beta),
        ],
        gap: tally::gap(&second.label, &first.label, &paired_sums, scoring.beta),
    }
}

fn only_in(cases: &ByName<GridCase>, others: &ByName<GridCase>) -> Vec<String> {
    cases
        .keys()
        .filter(|name| !others.contains_key(*name))
        .cloned()
        .collect()
}

fn comments_per_review<'a>(cases: impl Iterator<Item = GridCase<'a>>) -> Option<f64> {
    let mut n_comments = 0;
    let mut n_reviews = 0;
    for case in cases {
        for judged in case
            .grid
            .conditions
            .iter()
            .filter_map(|trial| case.judged(trial))
        {
            n_comments += judged.n_comments();
            n_reviews += 1;
        }
    }
    rate(n_comments, n_reviews)
}

fn excluded(first: &Side, second: &Side) -> ByName<ByName<String>> {
    let mut by_project: ByName<ByName<String>> = ByName::new();
    for (name, project) in first.projects.iter().chain(&second.projects) {
        if !project.excluded.is_empty() {
            let reasons = by_project.entry(name.clone()).or_default();
            reasons.extend(project.excluded.clone());
        }
    }
    by_project
}

/// A change that is the same in several projects is listed once.
fn setting_changes(
    first: &Side,
    second: &Side,
    settings_of: fn(&ProjectResults) -> &Settings,
) -> Vec<SettingChange> {
    let mut changes = IndexMap::new();
    for (name, project) in &first.projects {
        let new_settings = settings_of(&second.projects[name]);
        for (setting, old) in settings_of(project) {
            if let Some(new) = new_settings.get(setting)
                && new != old
            {
                let change = changes
                    .entry((setting, old, new))
                    .or_insert_with(|| SettingChange {
                        projects: Vec::new(),
                        setting,
                        first: old.clone(),
                        second: new.clone(),
                    });
                change.projects.push(name.clone());
            }
        }
    }
    changes.into_values().collect()
}
