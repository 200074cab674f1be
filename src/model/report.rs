//! All that a report shows: the results, and the cases and rules behind them.

use std::cmp::Ordering;
use std::collections::HashSet;

use super::case::Case;
use super::condition::set_up_and_trial;
use super::metadata::Failure;
use super::results::{POOLED, Results};
use super::review::Review;
use super::rules::RuleSet;
use super::verdict::Judgment;

pub struct Report {
    pub results: Results,
    /// What a reader must know that the results do not hold.
    pub notes: Vec<String>,
    pub rules: Vec<GivenRules>,
    pub cases: Vec<ReportedCase>,
}

/// The rules that reviewers were given in one project.
pub struct GivenRules {
    pub project: String,
    /// Of the snapshot, or of the condition that names the file.
    pub name: String,
    pub content: RulesContent,
}

pub enum RulesContent {
    Snapshot(RuleSet),
    File(String),
    NotAtHand,
}

pub struct ReportedCase {
    pub project: String,
    pub case: Case,
    pub diff: Option<String>,
    /// By the project's judges, and then by its own conditions.
    pub judged: Vec<Vec<Result<(Review, Judgment), Unjudged>>>,
}

/// Why a case has no verdicts. Neither is a miss.
pub enum Unjudged {
    NotRun,
    Failed(Failure),
}

impl Report {
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.results
            .projects
            .values()
            .flat_map(|metrics| &metrics.failures)
    }

    /// Of a project, or of the pool.
    pub fn cases_of<'a>(&'a self, project: &'a str) -> impl Iterator<Item = &'a ReportedCase> {
        self.cases.iter().filter(move |it| match project {
            POOLED => !self.results.projects[&it.project].is_benchmark,
            _ => it.project == project,
        })
    }

    /// How many reference comments of a project, or of the pool, a larger and a smaller share of the condition's
    /// trials caught than of the baseline's. Every trial of both must have been judged, by the first judge.
    pub fn gained_and_lost(&self, project: &str, baseline: &str, condition: &str) -> [usize; 2] {
        let shifts = self.cases_of(project).flat_map(|it| {
            let names = &self.results.projects[&it.project].scores.conditions;
            let catches = move |name: &str, at: usize| {
                let trials = names.iter().zip(&it.judged[0]);
                let mut trials =
                    trials.filter(|(own, _)| set_up_and_trial(own).0 == set_up_and_trial(name).0);
                trials.try_fold((0, 0), |(caught, all), (_, judged)| {
                    Some((
                        caught + usize::from(judged.as_ref().ok()?.1.verdicts[at].is_match()),
                        all + 1,
                    ))
                })
            };
            (0..it.case.references.len()).filter_map(move |at| {
                let ((old, old_trials), (new, new_trials)) =
                    (catches(baseline, at)?, catches(condition, at)?);
                Some((new * old_trials).cmp(&(old * new_trials)))
            })
        });
        let shifts: Vec<Ordering> = shifts.collect();
        [Ordering::Greater, Ordering::Less]
            .map(|wanted| shifts.iter().filter(|shift| **shift == wanted).count())
    }

    /// How many PRs of the pool have a reference comment of this category.
    pub fn prs_with(&self, category: &str) -> usize {
        let cases = self
            .cases_of(POOLED)
            .filter(|it| it.case.references.iter().any(|it| it.category == category));
        cases
            .map(|it| (&it.project, it.case.id.pr()))
            .collect::<HashSet<_>>()
            .len()
    }
}
