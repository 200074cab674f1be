//! Lays two reviewers' results side by side, comment by comment. They may come from different workspaces.

mod families;
mod settings;
mod shared_case;
mod side;

use indexmap::IndexMap;

pub use families::{SidePair, compare_all};
pub use side::Side;

use self::settings::Settings;
use self::shared_case::{SharedCase, SharedReference};
use self::side::ProjectResults;
use super::comparisons::{self, Pairing, recall_over_all_comments};
use super::grid::{Grid, GridCase};
use super::leaderboard::tally::{self, PairedTallies};
use super::sample::Sample;
use super::{control, judge_check};
use crate::metrics::family::{self, Decision, Test};
use crate::metrics::permutation::Trials;
use crate::model::basis::{Caveat, Coverage, Sides};
use crate::model::contrast::{Contrast, Precision, SettingChange};
use crate::model::estimate::Inference;
use crate::model::evaluation::paired::Shift;
use crate::model::evaluation::{ByName, rate};
use crate::model::leaderboard::Scoring;

/// The cases of two sides, matched up. `first` is the baseline, and both have the same projects.
struct MatchedCases<'a> {
    first: &'a Side,
    second: &'a Side,
    shared: Vec<SharedCase<'a>>,
    only_in_first: Vec<String>,
    only_in_second: Vec<String>,
    failed: Vec<String>,
    changed_references: Vec<String>,
}

impl<'a> MatchedCases<'a> {
    fn new(first: &'a Side, second: &'a Side) -> Self {
        let old_cases = first.cases();
        let new_cases = second.cases();
        let mut matched = Self {
            first,
            second,
            shared: Vec::new(),
            only_in_first: only_in(&old_cases, &new_cases),
            only_in_second: only_in(&new_cases, &old_cases),
            failed: Vec::new(),
            changed_references: Vec::new(),
        };
        for (name, old) in &old_cases {
            let Some(new) = new_cases.get(name) else {
                continue;
            };
            let Some(case) = SharedCase::new(*old, *new) else {
                matched.failed.push(name.clone());
                continue;
            };
            if case.has_changed_references() {
                matched.changed_references.push(name.clone());
            }
            matched.shared.push(case);
        }
        matched
    }

    /// The p-value of the measure that the conclusion goes by, before any correction.
    fn p_value(&self) -> f64 {
        match &self.second.scoring {
            Some(scoring) => self.tallies(scoring).test().p_value,
            None => self.pairing().test().p_value,
        }
    }

    /// `rivals` are the p-values of the other comparisons of its family.
    fn contrast(&self, rivals: &[f64]) -> Contrast {
        let Self { first, second, .. } = self;
        let mut gained = Vec::new();
        let mut lost = Vec::new();
        for reference in self.shared.iter().flat_map(|case| &case.references) {
            match reference.paired.shift() {
                Shift::Gained => gained.push(reference.describe()),
                Shift::Lost => lost.push(reference.describe()),
                Shift::Both | Shift::Neither => {}
            }
        }
        let decide = |test: Test| family::decide(&[test], rivals, second.inference)[0];
        let pairing = self.pairing();
        let mut comparison = pairing.compare(&decide(pairing.test()));
        let mut precision = second
            .scoring
            .as_ref()
            .map(|scoring| self.precision(scoring, &pairing, decide));
        let mut projects = second.projects.values().chain(first.projects.values());
        if let Some(failure) = projects.find_map(|project| project.failed_validation.as_ref()) {
            judge_check::note(&mut comparison.basis, failure);
            if let Some(precision) = &mut precision {
                judge_check::note(&mut precision.gap.basis, failure);
            }
        }
        let comments = pairing.coverage.comments_per_case;
        Contrast {
            comparison,
            precision,
            projects: first.projects.keys().cloned().collect(),
            shared_cases: self.shared.len(),
            only_in_first: self.only_in_first.clone(),
            only_in_second: self.only_in_second.clone(),
            failed_cases: self.failed.clone(),
            excluded: excluded(first, second),
            comments_per_case: [comments.baseline, comments.condition],
            reviewer_changes: setting_changes(first, second, |project| &project.reviewer),
            judge_changes: self.judge_changes(),
            changed_references: self.changed_references.clone(),
            gained,
            lost,
            gates: Vec::new(),
        }
    }

    fn judge_changes(&self) -> Vec<SettingChange> {
        setting_changes(self.first, self.second, |project| &project.judge)
    }

    fn pairing(&self) -> Pairing {
        let sample = Sample::group(&self.shared, |case| case.new);
        let references = || self.shared.iter().flat_map(|case| &case.references);
        let baseline = &self.first.trials()[0];
        let condition = &self.second.trials()[0];
        // Only two conditions of one workspace have these, and only they can make its primary comparison.
        let projects = self.first.projects.values();
        let whole_grids: Vec<&Grid> = projects
            .filter_map(|project| project.whole_grid.as_ref())
            .collect();
        let mut projects = self.second.projects.values();
        let has_control = projects.any(|project| project.grid.has_control);
        Pairing {
            baseline: self.first.label.clone(),
            condition: self.second.label.clone(),
            prs: sample.by_pr(|case| case.references.iter().filter_map(SharedReference::outcomes)),
            coverage: Coverage {
                compared_cases: self.shared.len(),
                failed_cases: self.failed.len(),
                not_run_cases: self.only_in_first.len() + self.only_in_second.len(),
                promoted_references: self
                    .shared
                    .iter()
                    .map(SharedCase::promoted_references)
                    .sum(),
                comments_per_case: Sides {
                    condition: comments_per_review(self.shared.iter().map(|case| case.new)),
                    baseline: comments_per_review(self.shared.iter().map(|case| case.old)),
                },
            },
            has_different_judges: !self.judge_changes().is_empty(),
            budget: self.second.projects[0].grid.budget,
            recall_over_all_comments: Sides {
                condition: recall_over_all_comments(references().map(SharedReference::new_side)),
                baseline: recall_over_all_comments(references().map(SharedReference::old_side)),
            },
            is_primary: comparisons::is_primary(&whole_grids, baseline, condition),
            control_caveat: control::caveat(baseline, condition, has_control),
        }
    }

    /// Each side's false positives were found against its own golden comments, so those must be the same.
    fn with_same_references(&self) -> Sample<&SharedCase<'a>> {
        let cases = self
            .shared
            .iter()
            .filter(|case| case.has_same_references_in_order());
        Sample::group(cases, |case| case.new)
    }

    fn tallies(&self, scoring: &Scoring) -> PairedTallies {
        let count = |case: GridCase| tally::count_each(case, &case.grid.conditions, scoring);
        let prs = self.with_same_references().by_pr(|case| {
            Some(Trials {
                baseline: count(case.old)?,
                other: count(case.new)?,
            })
        });
        PairedTallies::new(&prs, scoring.ranked_by)
    }

    fn precision(
        &self,
        scoring: &Scoring,
        pairing: &Pairing,
        decide: impl Fn(Test) -> Decision,
    ) -> Precision {
        let sample = self.with_same_references();
        let count = |case: GridCase| tally::count(case, &case.grid.conditions, scoring);
        let old_sums = sample.case_sums(|case| count(case.old));
        let new_sums = sample.case_sums(|case| count(case.new));

        let tallies = self.tallies(scoring);
        let test = match self.second.inference {
            Inference::Uncorrected => tallies.with_first_test(tallies.test()),
            Inference::Corrected => tallies.test(),
        };
        // Where the golden comments differ, neither side was run on the other's case.
        let mut coverage = pairing.coverage;
        coverage.compared_cases = sample.cases().count();
        coverage.not_run_cases += self.shared.len() - coverage.compared_cases;
        let lead = tallies.lead(&pairing.condition, &pairing.baseline, coverage);
        let mut gap = lead.into_gap(&decide(test));
        if pairing.has_different_judges
            && let Some(basis) = &mut gap.basis
        {
            basis.caveats.push(Caveat::DifferentJudges);
        }
        Precision {
            scoring: scoring.clone(),
            tallies: [
                tally::from_sums(&old_sums, scoring.ranked_by),
                tally::from_sums(&new_sums, scoring.ranked_by),
            ],
            gap,
        }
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
