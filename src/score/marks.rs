//! Gathers what the rule judges and the rubric judges made of each review.

use super::observations::ObservedCase;
use crate::cores;
use crate::error::Result;
use crate::judge::rubric;
use crate::model::condition::Condition;
use crate::model::judge::{Judge, Method};
use crate::model::metadata::{Failure, Reason};
use crate::model::scorecard::{Mark, Marks};
use crate::stage::Project;
use crate::{judge, review};

/// The judges that score whole reviews, each with its place among the project's.
pub fn evaluators<'a>(project: &'a Project) -> Vec<(usize, &'a Judge)> {
    let all = project.config().judges.iter().enumerate();
    all.filter(|(_, it)| it.method().is_by_rule() || it.method() == Method::Rubric)
        .collect()
}

/// By condition, and then by case. `observed` is by judge. `failures` gains each rating that nothing accounts for.
pub fn of(
    project: &Project,
    conditions: &[Condition],
    observed: &[Vec<ObservedCase>],
    failures: &mut Vec<Failure>,
) -> Result<Vec<Vec<Marks>>> {
    let (evaluators, mut all) = (evaluators(project), Vec::new());
    for (column, condition) in conditions
        .iter()
        .enumerate()
        .filter(|_| !evaluators.is_empty())
    {
        let judged: Vec<Condition> = evaluators
            .iter()
            .map(|(_, judge)| condition.judged_by(judge))
            .collect();
        let marks = cores::each(observed[0].len(), |at| {
            let case = &observed[0][at].case;
            let mark =
                |((place, judge), judged): (&(usize, &Judge), &Condition)| match judge.method() {
                    Method::Rubric => Ok(rubric::stored(project, judged, case)?.map(Mark::Rubric)),
                    _ => Ok(observed[*place][at].judged[column]
                        .as_ref()
                        .and_then(|it| it.1.rule.clone())
                        .map(Mark::Rule)),
                };
            let marks = evaluators
                .iter()
                .zip(&judged)
                .map(mark)
                .collect::<Result<Vec<_>>>()?;
            let is_missing = marks.iter().all(Option::is_none)
                && review::as_written(project, condition, case)?.is_none();
            Ok(if is_missing {
                Marks::Missing
            } else {
                Marks::Given(marks)
            })
        });
        let marks = marks.into_iter().collect::<Result<Vec<_>>>()?;
        for (case, marks) in observed[0].iter().zip(&marks) {
            let Marks::Given(marks) = marks else { continue };
            for (judged, _) in judged
                .iter()
                .zip(marks)
                .filter(|(it, mark)| mark.is_none() && !project.is_judged(it))
            {
                let slot = judge::scope_of(judged).slot(project.name, case.case.id.as_str());
                if failures.iter().all(|failure| failure.slot != slot) {
                    failures.push(Failure {
                        slot,
                        reason: Reason::NotRun,
                    });
                }
            }
        }
        all.push(marks);
    }
    Ok(all)
}
