//! All that a report shows: the results, and the cases and rules behind them.

use std::collections::{BTreeMap, HashSet};

use super::case::{Case, CaseOrigin};
use super::condition::{Condition, set_up_and_trial};
use super::disclosure::{Disclosure, Kind};
use super::evaluation::ByName;
use super::evaluation::paired::{Catches, Paired, ShiftCounts};
use super::judge::JudgeIdentity;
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
    /// By project.
    pub designs: ByName<Design>,
    pub rules: Vec<GivenRules>,
    pub cases: Vec<ReportedCase>,
}

/// Who reviewed a project and who judged the reviews, which its figures do not say.
pub struct Design {
    /// One for each trial.
    pub reviewers: Vec<Reviewer>,
    /// A model is named only if it is known to have given the verdicts.
    pub judges: Vec<JudgeIdentity>,
    /// By number, the pages of the PRs that its cases and rules come from.
    pub pr_urls: BTreeMap<u64, String>,
}

pub struct Reviewer {
    pub condition: Condition,
    /// The model, or else the agent. Reviews from elsewhere do not say.
    pub answered_by: Option<String>,
    /// Whether that agent is a program with its own way to review, such as a linter.
    pub is_tool: bool,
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

    pub fn is_synthetic(&self, project: &str) -> bool {
        self.disclosures.iter().any(|disclosure| {
            disclosure.kind == Kind::Synthetic && disclosure.items.iter().any(|it| it == project)
        })
    }

    /// The PRs of a synthetic project are on no forge, whatever its config says.
    pub fn pr_url(&self, project: &str, number: u64) -> Option<&str> {
        if self.is_synthetic(project) {
            return None;
        }
        let url = self.designs[project].pr_urls.get(&number)?;
        Some(url)
    }

    /// The page of the PR that a case comes from.
    pub fn case_url<'a>(&'a self, reported: &'a ReportedCase) -> Option<&'a str> {
        match &reported.case.origin {
            CaseOrigin::HeldOut { revision, .. } => {
                self.pr_url(&reported.project, revision.pr_number)
            }
            CaseOrigin::Imported { url, .. } => url.as_deref(),
        }
    }

    /// How many reference comments of a project the condition caught under the judge `granting`, and missed under the
    /// judge `denying`.
    pub fn caught_only_under(
        &self,
        project: &str,
        condition: &str,
        granting: &str,
        denying: &str,
    ) -> usize {
        let metrics = &self.results.projects[project];
        let conditions = &metrics.scores.conditions;
        let (Some(granting), Some(denying), Some(condition)) = (
            metrics.leaderboards.get_index_of(granting),
            metrics.leaderboards.get_index_of(denying),
            conditions.iter().position(|name| name == condition),
        ) else {
            return 0;
        };
        let mut count = 0;
        for reported in self.cases_of(project) {
            if let Ok((_, granted)) = &reported.judged[granting][condition]
                && let Ok((_, denied)) = &reported.judged[denying][condition]
            {
                let verdicts = granted.verdicts.iter().zip(&denied.verdicts);
                count += verdicts
                    .filter(|(granted, denied)| granted.is_match() && !denied.is_match())
                    .count();
            }
        }
        count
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
