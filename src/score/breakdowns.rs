//! A leaderboard's scores within each repository, language, severity or label.

use std::collections::BTreeSet;

use super::leaderboard::{counts, tally_of};
use super::observations::ObservedCase;
use super::sample::Sample;
use crate::cores;
use crate::error::{Error, Result};
use crate::model::case::{ReferenceComment, Severity};
use crate::model::estimate::Estimate;
use crate::model::evaluation::ByName;
use crate::model::leaderboard::{Row, Scoring, Tally};
use crate::model::taxonomy::UNKNOWN;
use crate::pipeline::report::BREAKDOWNS;

type Facet = fn(&ReferenceComment) -> Option<String>;

/// The facets of golden comments. A false positive has none of them, so they give recall alone.
const OF_COMMENTS: [(&str, Facet); 2] = [
    ("severity", |it| {
        it.severity.map(|severity| format!("{severity:?}"))
    }),
    ("category", |it| {
        Some(it.category.clone()).filter(|category| category != UNKNOWN)
    }),
];

/// Each row comes with the place of its condition.
pub fn of(
    sample: &Sample,
    rows: &[(usize, Row)],
    scoring: &Scoring,
) -> Result<ByName<ByName<ByName<Tally>>>> {
    let of_cases: BTreeSet<&str> = sample
        .cases()
        .flat_map(|it| it.case.labels.keys().map(String::as_str))
        .collect();
    let known: Vec<&str> = BREAKDOWNS
        .into_iter()
        .chain(["category"])
        .chain(of_cases.into_iter().filter(|it| !BREAKDOWNS.contains(it)))
        .collect();
    if let Some(unknown) = scoring
        .by
        .iter()
        .find(|it| *it != "label" && !known.contains(&it.as_str()))
    {
        return Err(Error::unknown(
            "breakdown",
            unknown,
            known.iter().copied().chain(["label"]),
        ));
    }
    let is_wanted = |facet: &&&str| {
        scoring
            .by
            .iter()
            .any(|it| it == **facet || it == "label" && !BREAKDOWNS.contains(facet))
    };
    let mut all = ByName::new();
    for facet in known.iter().filter(is_wanted) {
        let of_comment = OF_COMMENTS
            .iter()
            .find(|(name, _)| name == facet)
            .map(|(_, value)| value);
        let values = |it: &ObservedCase| match of_comment {
            Some(value) => it.case.references.iter().filter_map(value).collect(),
            None => it.case.labels.get(*facet).cloned().unwrap_or_default(),
        };
        let mut found: Vec<String> = sample
            .cases()
            .flat_map(values)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        found.sort_by_key(|value| value.parse::<Severity>().ok());
        let within = |value: &String| {
            let is_wanted = |it: &ReferenceComment| {
                of_comment.is_none_or(|own| own(it).as_ref() == Some(value))
            };
            let has = |it: &ObservedCase| match of_comment {
                Some(_) => it.case.references.iter().any(is_wanted),
                None => it
                    .case
                    .labels
                    .get(*facet)
                    .is_some_and(|own| own.contains(value)),
            };
            let tallies = rows.iter().map(|(at, row)| {
                let prs = sample.case_sums(|case| {
                    has(case).then(|| counts(case, &[*at], scoring, &is_wanted))?
                });
                let (tally, none) = (tally_of(&prs, scoring.beta), Estimate::default());
                (
                    row.condition.clone(),
                    if of_comment.is_some() {
                        Tally {
                            fp: None,
                            precision: none,
                            f_score: none,
                            ..tally
                        }
                    } else {
                        tally
                    },
                )
            });
            (value.clone(), tallies.collect())
        };
        all.extend((!found.is_empty()).then(|| {
            (
                (*facet).to_owned(),
                cores::map(&found, within).into_iter().collect(),
            )
        }));
    }
    Ok(all)
}
