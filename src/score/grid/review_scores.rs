//! Adds to a grid the scores that rule judges and rubric judges gave to whole reviews.

use super::{Grid, GridCase};
use crate::cores;
use crate::error::Result;
use crate::judge::rubric;
use crate::model::case::Case;
use crate::model::condition::Condition;
use crate::model::judge::{Judge, Method};
use crate::model::metadata::{Failure, Reason};
use crate::model::scorecard::{JudgeScore, ReviewScores};
use crate::stage::Project;
use crate::{judge, review};

/// The judges that score whole reviews.
pub fn evaluators<'a>(project: &'a Project) -> Vec<&'a Judge> {
    let judges = project.config().judges.iter();
    judges
        .filter(|judge| judge.method().is_by_rule() || judge.method() == Method::Rubric)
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
            let under_evaluators: Vec<Condition> = evaluators
                .iter()
                .map(|judge| condition.judged_by(judge))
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
    under_evaluators: &[Condition],
    case: GridCase,
) -> Result<ReviewScores> {
    let mut scores = Vec::new();
    for evaluated in under_evaluators {
        scores.push(read_score(project, evaluated, case)?);
    }
    if scores.iter().all(Option::is_none)
        && review::as_written(project, condition, case.case)?.is_none()
    {
        return Ok(ReviewScores::Missing);
    }
    Ok(ReviewScores::Given(scores))
}

/// The score that the condition's judge gave.
fn read_score(
    project: &Project,
    condition: &Condition,
    case: GridCase,
) -> Result<Option<JudgeScore>> {
    if condition.judge.method() == Method::Rubric {
        let rubric = rubric::stored(project, condition, case.case)?;
        return Ok(rubric.map(JudgeScore::Rubric));
    }
    let judged = case.under_judge(&condition.judge.name).judged(condition);
    let score = judged.and_then(|judged| judged.judgment.rule.clone());
    Ok(score.map(JudgeScore::Rule))
}

fn list_missing_scores(
    project: &Project,
    under_evaluators: &[Condition],
    case: &Case,
    scores: &ReviewScores,
    failures: &mut Vec<Failure>,
) {
    let ReviewScores::Given(scores) = scores else {
        return;
    };
    for (condition, score) in under_evaluators.iter().zip(scores) {
        // The failures of a judge that gives verdicts were listed when its cells were loaded.
        if score.is_some() || project.is_judged(condition) {
            continue;
        }
        let slot = judge::scope_of(condition).slot(project.name, case.id.as_str());
        if !Failure::is_listed(&slot, failures) {
            failures.push(Failure::new(&slot, Reason::NotRun));
        }
    }
}
