//! From each review's marks to the scorecard: means over all cases, their intervals, and the ranks.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::{leaderboard, marks};
use crate::cores;
use crate::metrics::bootstrap;
use crate::model::case::Case;
use crate::model::condition::{Condition, plain_name};
use crate::model::estimate::Estimate;
use crate::model::evaluation::ByName;
use crate::model::imported::DESCRIBED_BY;
use crate::model::judge::Method;
use crate::model::role::{Role, Scope};
use crate::model::scorecard::{self, Average, Group, Marks, Row, Scorecard};
use crate::stage::Project;

/// The setting of reviews from elsewhere that name none.
const UNKNOWN: &str = "unknown";

/// The cases, and their places by PR: the unit that every interval resamples.
struct Sample<'a> {
    cases: &'a [Case],
    prs: Vec<Vec<usize>>,
}

/// `marks` is by condition, and then by case. `None` without a judge that scores whole reviews.
pub fn of(project: &Project, cases: &[Case], conditions: &[Condition], marks: &[Vec<Marks>]) -> Option<Scorecard> {
    let evaluators: ByName<Method> =
        marks::evaluators(project).iter().map(|(_, it)| (it.name.clone(), it.method())).collect();
    if evaluators.is_empty() {
        return None;
    }
    let mut prs = IndexMap::<&str, Vec<usize>>::new();
    cases.iter().enumerate().for_each(|(at, case)| prs.entry(case.id.pr()).or_default().push(at));
    let (sample, scoring) = (Sample { cases, prs: prs.into_values().collect() }, &project.workspace.scoring);
    let first =
        |is_by_rule| evaluators.iter().find(|(_, it)| it.is_by_rule() == is_by_rule).map(|(name, _)| name.clone());
    let card = Scorecard {
        average: scoring.average,
        n_cases: cases.len(),
        n_prs: sample.prs.len(),
        rule_judge: first(true),
        rubric_judge: first(false),
        evaluators,
        rows: Vec::new(),
    };
    let others = scoring.by.iter().map(String::as_str).filter(|facet| !DESCRIBED_BY.contains(facet));
    let facets: Vec<&str> = DESCRIBED_BY.into_iter().chain(others).collect();
    let columns: Vec<_> = conditions.iter().zip(labels(project, conditions)).zip(marks).collect();
    let mut rows = cores::map(&columns, |((condition, labels), marks)| {
        let scores: Vec<Option<f64>> = marks.iter().map(|it| card.score(it, card.average)).collect();
        (row(&card, &sample, condition, labels.clone(), marks, &scores, &facets), scores)
    });
    rows.sort_by(|a, b| b.0.score.value.partial_cmp(&a.0.score.value).expect("scores are numbers"));
    rank(&sample, &mut rows);
    Some(Scorecard { rows: rows.into_iter().map(|(row, _)| row).collect(), ..card })
}

/// The model and the setting of each condition, which together tell it from the others.
pub fn labels(project: &Project, conditions: &[Condition]) -> Vec<[String; 2]> {
    let own = |it: &Condition| match it.is_imported {
        true => {
            let [model, setting] = project.imported_source(it);
            [model.unwrap_or_else(|| it.name().to_owned()), setting.unwrap_or_else(|| UNKNOWN.to_owned())]
        }
        false => [project.answerer(&Scope::within(Role::Review, it.name())), it.context.to_string()],
    };
    let all: Vec<[String; 2]> = project.config().conditions.iter().map(own).collect();
    // They also name files.
    let spelt = |labels: &[String; 2]| labels.each_ref().map(|label| plain_name(label).to_lowercase());
    let unique = |it: &Condition| match own(it) {
        [_, setting] if all.iter().filter(|other| spelt(other) == spelt(&own(it))).count() > 1 => {
            [it.name().to_owned(), setting]
        }
        labels => labels,
    };
    conditions.iter().map(unique).collect()
}

impl Sample<'_> {
    /// Each PR's sum and count of a figure of its cases. A case without it is left out.
    fn sums(&self, figure: impl Fn(usize) -> Option<f64>) -> Vec<[f64; 2]> {
        let sums = self.prs.iter().map(|pr| {
            pr.iter().filter_map(|at| figure(*at)).fold([0.0; 2], |[sum, count], figure| [sum + figure, count + 1.0])
        });
        sums.filter(|[_, count]| *count > 0.0).collect()
    }

    fn mean(&self, figure: impl Fn(usize) -> Option<f64>) -> Estimate {
        bootstrap::mean(&self.sums(figure))
    }

    fn groups(&self, facet: &str, scores: &[Option<f64>]) -> ByName<Group> {
        let values = |at: usize| self.cases[at].labels.get(facet).into_iter().flatten();
        let mut all = Vec::from_iter((0..self.cases.len()).flat_map(values).collect::<BTreeSet<_>>());
        all.sort_by_key(|value| ["low", "medium", "high"].iter().position(|level| value.eq_ignore_ascii_case(level)));
        let group = |value: &String| {
            let prs = self.sums(|at| scores[at].filter(|_| values(at).any(|own| own == value)));
            let n_cases = bootstrap::totals(&prs)[1] as usize;
            (value.clone(), Group { score: bootstrap::mean(&prs), n_cases, n_prs: prs.len() })
        };
        all.into_iter().map(group).collect()
    }
}

fn row(
    card: &Scorecard,
    sample: &Sample,
    condition: &Condition,
    [model, setting]: [String; 2],
    marks: &[Marks],
    scores: &[Option<f64>],
    facets: &[&str],
) -> Row {
    let evaluators = card.evaluators.iter().enumerate().map(|(evaluator, (judge, method))| {
        let figure = |part: &str| (part.to_owned(), sample.mean(|at| marks[at].figure(evaluator, part)));
        (judge.clone(), scorecard::parts(*method).into_iter().map(figure).collect())
    });
    let cases = |is: fn(&Marks) -> bool| {
        sample.cases.iter().zip(marks).filter(|it| is(it.1)).map(|it| it.0.id.clone()).collect()
    };
    let breakdowns = facets.iter().map(|facet| ((*facet).to_owned(), sample.groups(facet, scores)));
    Row {
        condition: condition.name().to_owned(),
        model,
        setting,
        rank: None,
        rank_range: None,
        score: sample.mean(|at| scores[at]),
        as_published: sample.mean(|at| card.score(&marks[at], Average::AsPublished)),
        of_reviewed: sample.mean(|at| scores[at].filter(|_| !matches!(marks[at], Marks::Missing))),
        evaluators: evaluators.collect(),
        missing_cases: cases(|it| matches!(it, Marks::Missing)),
        failed_cases: cases(|it| matches!(it, Marks::Given(marks) if marks.iter().any(Option::is_none))),
        breakdowns: breakdowns.filter(|(_, groups)| !groups.is_empty()).collect(),
    }
}

/// Of rows in order, each with its cases' scores.
fn rank(sample: &Sample, rows: &mut [(Row, Vec<Option<f64>>)]) {
    let ranked = rows.iter().filter(|(row, _)| row.score.value.is_some()).count();
    let ranges = leaderboard::rank_ranges(ranked, |above, below| {
        let prs = sample.sums(|at| Some(rows[above].1[at]? - rows[below].1[at]?));
        (bootstrap::mean(&prs), prs.len())
    });
    for (at, range) in ranges.into_iter().enumerate() {
        rows[at].0.rank = rows.iter().position(|it| it.0.score.value == rows[at].0.score.value).map(|first| first + 1);
        rows[at].0.rank_range = Some(range);
    }
}
