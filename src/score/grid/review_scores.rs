//! Adds to a grid the scores that rule judges and rubric judges gave to whole reviews.

use super::{Grid, GridCase};
use crate::cores;
use crate::error::Result;
use crate::judge::rubric;
use crate::model::case::Case;
use crate::model::condition::Condition;
use crate::model::judge::{Judge, ReviewScoreKind};
use crate::model::judging::Judging;
use crate::model::metadata::{Failure, Reason};
use crate::model::scorecard::{JudgeScore, ReviewScores};
use crate::review;
use crate::stage::Project;

/// The judges that score whole reviews.
pub fn evaluators<'a>(project: &'a Project) -> Vec<&'a Judge> {
    let judges = project.config().judges.iter();
    judges
        .filter(|judge| judge.method().properties().review_score.is_some())
        .collect()
}

impl Grid {
    /// The verdicts of every judge must have been loaded, because a rule judge's score is stored with its verdicts.
    /// `failures` gains one for each missing score that it does not account for yet.
    pub fn load_review_scores(
        &mut self,
        project: &Project,
        failures: &mut Vec<Failure>,
    ) -> Result<()> {
        let evaluators = evaluators(project);
        if evaluators.is_empty() {
            return Ok(());
        }
        for condition in &self.conditions {
            let under_evaluators: Vec<Judging> = evaluators
                .iter()
                .map(|judge| Judging::new(condition, judge))
                .collect();
            let cases: Vec<GridCase> = self.cases_under_first_judge().collect();
            let all_scores = cores::try_map(&cases, |case| {
                read_scores(project, condition, &under_evaluators, *case)
            })?;
            for (row, scores) in self.rows.iter_mut().zip(all_scores) {
                list_missing_scores(project, &under_evaluators, &row.case, &scores, failures);
                row.review_scores
                    .insert(condition.name().to_owned(), scores);
            }
        }
        Ok(())
    }
}

fn read_scores(
    project: &Project,
    condition: &Condition,
    under_evaluators: &[Judging],
    case: GridCase,
) -> Result<ReviewScores> {
    let mut scores = Vec::new();
    for &judging in under_evaluators {
        scores.push(read_score(project, judging, case)?);
    }
    if scores.iter().all(Option::is_none)
        && review::as_written(project, condition, case.case)?.is_none()
    {
        return Ok(ReviewScores::Missing);
    }
    Ok(ReviewScores::Given(scores))
}

fn read_score(
    project: &Project,
    judging: Judging<'_>,
    case: GridCase,
) -> Result<Option<JudgeScore>> {
    match judging.judge.method().properties().review_score {
        Some(ReviewScoreKind::Rubric) => {
            let rubric = rubric::stored(project, judging, case.case)?;
            Ok(rubric.map(JudgeScore::Rubric))
        }
        Some(ReviewScoreKind::Rule) => {
            let judged = case
                .under_judge(&judging.judge.name)
                .judged(judging.condition);
            let score = judged.and_then(|judged| judged.judgment.rule.clone());
            Ok(score.map(JudgeScore::Rule))
        }
        None => Ok(None),
    }
}

fn list_missing_scores(
    project: &Project,
    under_evaluators: &[Judging],
    case: &Case,
    scores: &ReviewScores,
    failures: &mut Vec<Failure>,
) {
    let ReviewScores::Given(scores) = scores else {
        return;
    };
    for (&judging, score) in under_evaluators.iter().zip(scores) {
        // The failures of a judge that gives verdicts were listed when its cells were loaded.
        if score.is_some() || project.is_judged(judging) {
            continue;
        }
        let slot = judging.scope().slot(project.name, case.id.as_str());
        if !Failure::is_listed(&slot, failures) {
            failures.push(Failure::new(&slot, Reason::NotRun));
        }
    }
}
