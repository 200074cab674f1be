//! A project's reviews with their verdicts, each checked against the other.

use crate::error::{Error, Result, counted};
use crate::judge::verdicts;
use crate::model::case::Case;
use crate::model::condition::Condition;
use crate::model::judging::Judging;
use crate::model::review::Review;
use crate::model::verdict::Verdict;
use crate::review::cases::{self, Cases};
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
        let cases = cases::cases(project)?;
        let mut all = Vec::new();
        let mut failures = Vec::new();
        for condition in conditions {
            let judging = Judging::by_first_judge(condition);
            for case in &cases.all {
                let stored = verdicts::stored(project, judging, case, &[], &mut failures)?;
                if let Some((review, judgment)) = stored {
                    all.push(Judged {
                        condition: condition.clone(),
                        case: case.clone(),
                        review,
                        verdicts: judgment.verdicts,
                    });
                }
            }
        }
        Ok(Self {
            project,
            cases,
            conditions: conditions.to_vec(),
            all,
            lacking: failures.into_iter().map(|failure| failure.slot).collect(),
        })
    }

    /// As [`Self::load`], for a command that has nothing to do without verdicts.
    pub fn require(project: &'a Project<'a>, conditions: &[Condition]) -> Result<Self> {
        let judgments = Self::load(project, conditions)?;
        let has_verdicts = !judgments.all.is_empty();
        require_verdicts(project, conditions, has_verdicts, &judgments.lacking)?;
        Ok(judgments)
    }
}

/// Fails if there are no verdicts at all, and warns of the slots that are `lacking` them.
pub fn require_verdicts(
    project: &Project,
    conditions: &[Condition],
    has_verdicts: bool,
    lacking: &[String],
) -> Result<()> {
    if !has_verdicts {
        let names: Vec<&str> = conditions.iter().map(Condition::name).collect();
        let problem = format!("there are no verdicts for {}", names.join(", "));
        let folder = project.files.path(layout::JUDGMENTS);
        return Err(Error::in_file(&folder, problem).hint(project.run_first("run")));
    }
    if !lacking.is_empty() {
        let count = counted(lacking.len(), "review");
        let slots = lacking.join(", ");
        project.warn(format!("{count} left out for want of verdicts: {slots}"));
    }
    Ok(())
}
