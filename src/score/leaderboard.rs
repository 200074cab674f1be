//! Ranks the conditions by precision and recall together, once for each judge.

use super::observations::ObservedCase;
use super::sample::Sample;
use crate::cores;
use crate::error::Result;
use crate::metrics::f_score::{self, Counts};
use crate::metrics::{self, bootstrap, power};
use crate::model::case::{ReferenceComment, Severity};
use crate::model::condition::Condition;
use crate::model::estimate::{Conclusion, Estimate};
use crate::model::evaluation::ByName;
use crate::model::judge::{self, Method};
use crate::model::leaderboard::{
    Gap, JudgeAgreement, Leaderboard, Row, Scoring, SeverityRule, Tally,
};
use crate::stage::Project;

/// `observed` is by judge. A history with just the usual judge has none: people's comments are no full list of a
/// change's flaws, so precision against them says little.
pub fn all(
    project: &Project,
    conditions: &[Condition],
    observed: &[Vec<ObservedCase>],
) -> Result<(ByName<Leaderboard>, Vec<JudgeAgreement>)> {
    let judges: Vec<_> = project
        .config()
        .judges
        .iter()
        .filter(|it| it.method().gives_verdicts())
        .collect();
    if !project.is_benchmark()
        && matches!(&judges[..], [only] if only.method() == Method::SameConcern && only.name == judge::USUAL)
    {
        return Ok(Default::default());
    }
    let mut boards = ByName::new();
    for (judge, cases) in judges.iter().zip(observed) {
        let conditions: Vec<Condition> = conditions.iter().map(|it| it.judged_by(judge)).collect();
        boards.insert(
            judge.name.clone(),
            of(project, &conditions, &Sample::of(cases), judge.method())?,
        );
    }
    let pairs = (0..judges.len()).flat_map(|a| (a + 1..judges.len()).map(move |b| [a, b]));
    let agreement = pairs
        .map(|pair| crate::score::judges::agreement(&boards, pair, pair.map(|at| &*observed[at])))
        .collect();
    Ok((boards, agreement))
}

fn of(
    project: &Project,
    conditions: &[Condition],
    sample: &Sample,
    method: Method,
) -> Result<Leaderboard> {
    let scoring = &project.workspace.scoring;
    let (judged, not_judged): (Vec<_>, Vec<_>) = conditions
        .iter()
        .enumerate()
        .partition(|(_, it)| project.is_judged(it));
    let mut rows: Vec<(usize, Row)> = cores::map(&judged, |(at, it)| {
        (*at, row(sample, *at, it.name(), scoring))
    });
    let score = |row: &Row| row.tally.f_score.value;
    rows.sort_by(|a, b| {
        score(&b.1)
            .partial_cmp(&score(&a.1))
            .expect("scores are numbers")
    });
    let ranked = rows.iter().filter(|(_, row)| score(row).is_some()).count();
    let ranges = rank_ranges(ranked, |above, below| {
        let prs = paired(sample, &[rows[above].0], &[rows[below].0], scoring);
        (f_score::difference(&prs, scoring.beta), prs.len())
    });
    for (at, range) in ranges.into_iter().enumerate() {
        rows[at].1.rank = rows
            .iter()
            .position(|(_, it)| score(it) == score(&rows[at].1))
            .map(|first| first + 1);
        rows[at].1.rank_range = Some(range);
    }
    let mut gaps: Vec<Gap> = cores::each(ranked.saturating_sub(1), |at| {
        let ((one, above), (other, below)) = (&rows[at], &rows[at + 1]);
        gap(
            sample,
            [(&above.condition, &[*one]), (&below.condition, &[*other])],
            scoring,
        )
    });
    let adjusted = metrics::holm(&gaps.iter().map(|gap| gap.p_value).collect::<Vec<_>>());
    gaps.iter_mut()
        .zip(adjusted)
        .for_each(|(gap, adjusted)| gap.adjusted_p_value = adjusted);
    Ok(Leaderboard {
        method,
        scoring: scoring.clone(),
        n_prs: sample.n_prs(),
        breakdowns: crate::score::breakdowns::of(sample, &rows, scoring)?,
        rows: rows.into_iter().map(|(_, row)| row).collect(),
        gaps,
        not_judged: not_judged
            .iter()
            .map(|(_, it)| it.name().to_owned())
            .collect(),
    })
}

/// For each of so many rows in order, the best and the worst rank that its gaps to all others allow. `gap` gives that
/// between a row and one below it, with the number of PRs behind it.
pub fn rank_ranges(
    rows: usize,
    gap: impl Fn(usize, usize) -> (Estimate, usize) + Sync,
) -> Vec<(usize, usize)> {
    let pairs: Vec<_> = (0..rows)
        .flat_map(|above| (above + 1..rows).map(move |below| (above, below)))
        .collect();
    let mut ranges = vec![(1, rows); rows];
    for (&(above, below), (gap, prs)) in pairs
        .iter()
        .zip(cores::map(&pairs, |&(above, below)| gap(above, below)))
    {
        if f_score::is_apart(gap, prs) && gap.value > Some(0.0) {
            (ranges[below].0, ranges[above].1) = (ranges[below].0 + 1, ranges[above].1 - 1);
        }
    }
    ranges
}

/// Of one case, summed over these conditions, with only the golden comments that are wanted. `None` unless all were judged.
pub fn counts(
    case: &ObservedCase,
    conditions: &[usize],
    scoring: &Scoring,
    is_wanted: &dyn Fn(&ReferenceComment) -> bool,
) -> Option<Counts> {
    let (is_neutral, mut counts) = (scoring.severity == SeverityRule::LowNeutral, [0.0; 3]);
    for at in conditions {
        let (review, judgment) = case.judged[*at].as_ref()?;
        for (reference, verdict) in case.case.references.iter().zip(&judgment.verdicts) {
            if is_wanted(reference) && !(is_neutral && reference.severity == Some(Severity::Low)) {
                counts[if verdict.is_match() { 0 } else { 2 }] += 1.0;
            }
        }
        let matched = judgment.matched();
        let unmatched = review
            .comments()
            .filter(|(index, _)| !matched.contains(index));
        counts[1] += unmatched
            .filter(|(_, it)| !is_neutral || it.importance.as_deref() != Some("low"))
            .count() as f64;
    }
    Some(counts)
}

pub fn tally_of(prs: &[Counts], beta: f64) -> Tally {
    let [tp, fp, missed] = bootstrap::totals(prs).map(|sum| sum as usize);
    let rate = |other: usize| {
        bootstrap::rate(
            &prs.iter()
                .map(|pr| [pr[0], pr[0] + pr[other]])
                .collect::<Vec<_>>(),
        )
    };
    Tally {
        tp,
        fp: Some(fp),
        missed,
        precision: rate(1),
        recall: rate(2),
        f_score: f_score::estimate(prs, beta),
    }
}

pub fn tally(sample: &Sample, conditions: &[usize], scoring: &Scoring) -> Tally {
    tally_of(
        &sample.case_sums(|case| counts(case, conditions, scoring, &|_| true)),
        scoring.beta,
    )
}

fn row(sample: &Sample, at: usize, name: &str, scoring: &Scoring) -> Row {
    let cases = |is: &dyn Fn(&ObservedCase) -> bool| {
        sample
            .cases()
            .filter(|it| is(it))
            .map(|it| it.case.id.clone())
            .collect::<Vec<_>>()
    };
    Row {
        condition: name.to_owned(),
        rank: None,
        rank_range: None,
        tally: tally(sample, &[at], scoring),
        cases: cases(&|it| it.judged[at].is_some()).len(),
        silent_cases: cases(&|it| {
            it.judged[at]
                .as_ref()
                .is_some_and(|(review, _)| review.comments().next().is_none())
        }),
        not_run_cases: cases(&|it| it.is_not_run[at]),
        failed_cases: cases(&|it| it.judged[at].is_none() && !it.is_not_run[at]),
    }
}

/// Each side is weighed by the other's number of trials, so that a swap exchanges like for like.
fn paired(sample: &Sample, one: &[usize], other: &[usize], scoring: &Scoring) -> Vec<[f64; 6]> {
    sample.case_sums(|case| {
        let side = |own: &[usize], weight: usize| {
            Some(counts(case, own, scoring, &|_| true)?.map(|count| count * weight as f64))
        };
        let ([a, b, c], [d, e, f]) = (side(one, other.len())?, side(other, one.len())?);
        Some([a, b, c, d, e, f])
    })
}

/// Each side is a name with the places of its trials.
pub fn gap(
    sample: &Sample,
    [(condition, one), (other, others)]: [(&str, &[usize]); 2],
    scoring: &Scoring,
) -> Gap {
    let prs = paired(sample, one, others, scoring);
    let (difference, p_value) = (
        f_score::difference(&prs, scoring.beta),
        f_score::p_value(&prs, scoring.beta),
    );
    Gap {
        condition: condition.to_owned(),
        other: other.to_owned(),
        n_prs: prs.len(),
        difference,
        is_apart: f_score::is_apart(difference, prs.len()),
        p_value,
        adjusted_p_value: p_value,
        conclusion: Conclusion::of(difference.value.unwrap_or(0.0), p_value),
        smallest_detectable: difference
            .interval
            .and_then(|interval| power::detectable_from(interval, prs.len())),
    }
}
