//! All that a report shows: the results, and the cases and rules behind them.

use std::collections::HashSet;

use super::case::Case;
use super::condition::set_up_and_trial;
use super::disclosure::Disclosure;
use super::evaluation::paired::{Catches, Paired, ShiftCounts};
use super::metadata::Failure;
use super::miss_reason::MissReason;
use super::results::{POOLED, Results};
use super::review::Review;
use super::rules::RuleSet;
use super::triage::SortedComment;
use super::verdict::Judgment;

pub struct Report {
    pub results: Results,
    pub disclosures: Vec<Disclosure>,
    /// What else a reader must know that the results do not hold.
    pub notes: Vec<String>,
    pub rules: Vec<GivenRules>,
    pub cases: Vec<ReportedCase>,
}

/// The rules that reviewers were given in one project.
pub struct GivenRules {
    pub project: String,
    /// The name of the snapshot, or of the condition that names the file.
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
    /// By the case's reference comments.
    pub misses: Vec<ReasonsByJudge>,
    /// By the project's own conditions, the comments that triage sorted.
    pub triage: Vec<Vec<SortedComment>>,
}

/// By the project's judges, and then by its own conditions. Where a comment was not missed, there is no reason.
pub type ReasonsByJudge = Vec<Vec<Option<MissReason>>>;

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

    /// The cases of a project, or of the pool.
    pub fn cases_of<'a>(&'a self, project: &'a str) -> impl Iterator<Item = &'a ReportedCase> {
        self.cases.iter().filter(move |reported| match project {
            POOLED => !self.results.projects[&reported.project].is_benchmark,
            _ => reported.project == project,
        })
    }

    /// How many reference comments of a project, or of the pool, the condition gained and lost against the baseline.
    /// A comment counts only if the first judge has judged it in every trial of both.
    pub fn gained_and_lost(&self, project: &str, baseline: &str, condition: &str) -> [usize; 2] {
        let mut counts = ShiftCounts::default();
        for reported in self.cases_of(project) {
            for reference in 0..reported.case.references.len() {
                if let Some(baseline) = self.catches(reported, baseline, reference)
                    && let Some(other) = self.catches(reported, condition, reference)
                {
                    counts.add(Paired { baseline, other });
                }
            }
        }
        [counts.gained, counts.lost]
    }

    /// How often the trials of a condition caught one reference comment. It is `None` if the first judge has not
    /// judged them all.
    fn catches(
        &self,
        reported: &ReportedCase,
        condition: &str,
        reference: usize,
    ) -> Option<Catches> {
        let (set_up, _) = set_up_and_trial(condition);
        let names = &self.results.projects[&reported.project].scores.conditions;
        let mut catches = Catches {
            caught: 0,
            trials: 0,
        };
        for (name, judged) in names.iter().zip(&reported.judged[0]) {
            let (own_set_up, _) = set_up_and_trial(name);
            if own_set_up != set_up {
                continue;
            }
            let (_, judgment) = judged.as_ref().ok()?;
            catches.trials += 1;
            if judgment.verdicts[reference].is_match() {
                catches.caught += 1;
            }
        }
        Some(catches)
    }

    /// How many PRs of the pool have a reference comment of this category.
    pub fn prs_with(&self, category: &str) -> usize {
        let mut prs = HashSet::new();
        for reported in self.cases_of(POOLED) {
            let references = &reported.case.references;
            if references
                .iter()
                .any(|reference| reference.category == category)
            {
                prs.insert((&reported.project, reported.case.id.pr()));
            }
        }
        prs.len()
    }
}
