//! A project's reviews with their verdicts, each checked against the other.

use crate::error::{Error, Result, counted};
use crate::judge::verdicts;
use crate::model::case::{Case, CaseId};
use crate::model::condition::Condition;
use crate::model::review::Review;
use crate::model::verdict::Verdict;
use crate::review::cases::Cases;
use crate::stage::Project;
use crate::workspace::layout;

/// One case under one condition.
pub struct Judged {
    pub condition: Condition,
    pub case: Case,
    pub review: Review,
    /// One for each reference comment, in their order.
    pub verdicts: Vec<Verdict>,
}

pub struct Judgments<'a> {
    pub project: &'a Project<'a>,
    pub cases: Cases<'a>,
    pub(super) conditions: Vec<Condition>,
    /// By condition, and then by case.
    pub all: Vec<Judged>,
    /// The slots of the reviews and judgments that failed or were never made.
    pub lacking: Vec<String>,
}

impl<'a> Judgments<'a> {
    pub fn load(project: &'a Project<'a>, conditions: &[Condition]) -> Result<Self> {
        let (cases, mut all, mut failures) = (
            crate::review::cases::cases(project)?,
            Vec::new(),
            Vec::new(),
        );
        for condition in conditions {
            for case in &cases.all {
                if let Some((review, judgment)) =
                    verdicts::stored(project, condition, case, &[], &mut failures)?
                {
                    let (condition, case) = (condition.clone(), case.clone());
                    all.push(Judged {
                        condition,
                        case,
                        review,
                        verdicts: judgment.verdicts,
                    });
                }
            }
        }
        let lacking = failures.into_iter().map(|failure| failure.slot).collect();
        Ok(Self {
            project,
            cases,
            conditions: conditions.to_vec(),
            all,
            lacking,
        })
    }

    /// As [`Self::load`], for a command that has nothing to do without verdicts. It warns of those that lack.
    pub fn require(project: &'a Project<'a>, conditions: &[Condition]) -> Result<Self> {
        let judgments = Self::load(project, conditions)?;
        if judgments.all.is_empty() {
            let names: Vec<&str> = conditions.iter().map(Condition::name).collect();
            let problem = format!("there are no verdicts for {}", names.join(", "));
            return Err(
                Error::in_file(&project.files.path(layout::JUDGMENTS), problem)
                    .hint(project.run_first("run")),
            );
        }
        if !judgments.lacking.is_empty() {
            let (count, slots) = (
                counted(judgments.lacking.len(), "review"),
                judgments.lacking.join(", "),
            );
            project.warn(format!("{count} left out for want of verdicts: {slots}"));
        }
        Ok(judgments)
    }

    pub(super) fn under(&self, condition: &Condition) -> impl Iterator<Item = &Judged> {
        self.all
            .iter()
            .filter(move |judged| judged.condition == *condition)
    }

    pub(super) fn find(&self, condition: &Condition, case: &CaseId) -> Option<&Judged> {
        self.under(condition).find(|judged| judged.case.id == *case)
    }

    pub(super) fn condition_names(&self) -> Vec<String> {
        self.conditions
            .iter()
            .map(|condition| condition.name().to_owned())
            .collect()
    }
}
