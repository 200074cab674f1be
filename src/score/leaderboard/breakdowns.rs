//! A leaderboard's scores within each repository, language, severity or label.

use std::collections::BTreeSet;
use std::slice;

use super::tally;
use crate::cores;
use crate::error::{Error, Result};
use crate::metrics::f_score::Counts;
use crate::model::case::{Case, ReferenceComment, Severity};
use crate::model::condition::Condition;
use crate::model::estimate::Estimate;
use crate::model::evaluation::ByName;
use crate::model::leaderboard::{Scoring, Tally};
use crate::model::taxonomy::UNKNOWN;
use crate::score::grid::GridCase;
use crate::score::sample::GridSample;

/// What a report breaks each leaderboard down by.
pub const BREAKDOWNS: [&str; 3] = ["repository", "language", "severity"];

/// In `--by`, this stands for every facet that is not among the [`BREAKDOWNS`].
const EVERY_LABEL: &str = "label";

/// Something to break the scores down by.
#[derive(Clone, Copy)]
enum Facet<'a> {
    /// A label of the cases, by its name.
    Label(&'a str),
    /// A property of golden comments. A false positive has no such property, so this gives recall alone.
    Property(Property<'a>),
}

#[derive(Clone, Copy)]
enum Property<'a> {
    Severity,
    Category,
    Label(&'a str),
}

/// The tallies by facet, then by the facet's value, and then by condition.
pub fn measure(
    sample: &GridSample,
    conditions: &[&Condition],
    scoring: &Scoring,
) -> Result<ByName<ByName<ByName<Tally>>>> {
    let mut breakdowns = ByName::new();
    for name in chosen_facets(sample, &scoring.by)? {
        let facet = Facet::named(name, sample);
        let mut values = facet.values_in(sample);
        if let (Facet::Property(Property::Category), Some(profile)) = (facet, scoring.profile) {
            values.retain(|category| profile.has(category));
        }
        if values.is_empty() {
            continue;
        }
        let by_value = cores::map(&values, |value| {
            let mut tallies = ByName::new();
            for condition in conditions {
                let tally = facet.tally(value, sample, condition, scoring);
                tallies.insert(condition.name().to_owned(), tally);
            }
            (value.clone(), tallies)
        });
        breakdowns.insert(name.to_owned(), by_value.into_iter().collect());
    }
    Ok(breakdowns)
}

fn chosen_facets<'a>(sample: &GridSample<'a>, chosen: &[String]) -> Result<Vec<&'a str>> {
    let mut labels: BTreeSet<&str> = sample
        .cases()
        .flat_map(|case| case.case.labels().keys().map(String::as_str))
        .collect();
    labels.extend(labels_of_comments(sample));
    let mut facets = BREAKDOWNS.to_vec();
    facets.push("category");
    facets.extend(
        labels
            .into_iter()
            .filter(|label| !BREAKDOWNS.contains(label)),
    );

    for name in chosen {
        if name != EVERY_LABEL && !facets.contains(&name.as_str()) {
            let known = facets.iter().copied().chain([EVERY_LABEL]);
            return Err(Error::unknown("breakdown", name, known));
        }
    }
    let is_chosen = |facet: &str| chosen.iter().any(|name| name == facet);
    facets.retain(|facet| {
        is_chosen(facet) || (is_chosen(EVERY_LABEL) && !BREAKDOWNS.contains(facet))
    });
    Ok(facets)
}

fn labels_of_comments<'a>(sample: &GridSample<'a>) -> BTreeSet<&'a str> {
    let references = sample.cases().flat_map(|case| &case.case.references);
    references
        .flat_map(|reference| reference.labels.keys().map(String::as_str))
        .collect()
}

impl Property<'_> {
    fn value_of(self, comment: &ReferenceComment) -> Option<String> {
        match self {
            Self::Severity => comment.severity.map(|severity| format!("{severity:?}")),
            Self::Category => (comment.category != UNKNOWN).then(|| comment.category.clone()),
            Self::Label(label) => comment.labels.get(label).cloned(),
        }
    }
}

impl<'a> Facet<'a> {
    fn named(name: &'a str, sample: &GridSample) -> Self {
        match name {
            "severity" => Self::Property(Property::Severity),
            "category" => Self::Property(Property::Category),
            label if labels_of_comments(sample).contains(label) => {
                Self::Property(Property::Label(label))
            }
            label => Self::Label(label),
        }
    }

    fn values_of(self, case: &Case) -> Vec<String> {
        match self {
            Self::Label(label) => case.labels().get(label).cloned().unwrap_or_default(),
            Self::Property(property) => {
                let comments = case.references.iter();
                comments
                    .filter_map(|comment| property.value_of(comment))
                    .collect()
            }
        }
    }

    /// Severities are sorted by their level, and other values by their text.
    fn values_in(self, sample: &GridSample) -> Vec<String> {
        let values: BTreeSet<String> = sample
            .cases()
            .flat_map(|case| self.values_of(case.case))
            .collect();
        let mut values = Vec::from_iter(values);
        values.sort_by_key(|value| value.parse::<Severity>().ok());
        values
    }

    fn tally(
        self,
        value: &String,
        sample: &GridSample,
        condition: &Condition,
        scoring: &Scoring,
    ) -> Tally {
        let prs = sample.case_sums(|case| self.count(value, case, condition, scoring));
        let tally = tally::from_sums(&prs, scoring.ranked_by);
        match self {
            Self::Label(_) => tally,
            Self::Property(_) => Tally {
                fp: None,
                precision: Estimate::default(),
                f_score: Estimate::default(),
                ..tally
            },
        }
    }

    /// It is `None` for a case that has nothing with this value.
    fn count(
        self,
        value: &String,
        case: GridCase,
        condition: &Condition,
        scoring: &Scoring,
    ) -> Option<Counts> {
        let trials = slice::from_ref(condition);
        match self {
            Self::Label(label) => {
                if !case.case.labels().get(label)?.contains(value) {
                    return None;
                }
                tally::count(case, trials, scoring)
            }
            Self::Property(property) => {
                let has_value =
                    |comment: &ReferenceComment| property.value_of(comment).as_ref() == Some(value);
                if !case.case.references.iter().any(has_value) {
                    return None;
                }
                tally::count_only(case, trials, scoring, has_value)
            }
        }
    }
}
