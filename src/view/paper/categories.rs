//! Recall by the category of the reference comment, over all histories.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::exhibit::{Cell, Exhibit, cells, rate_of};
use super::link::{Link, Show};
use super::recall;
use crate::model::evaluation::Recall;
use crate::model::report::Report;
use crate::model::results::POOLED;
use crate::view::plot::{Intervals, Plot, Row};

const PLOTTED_ROWS: usize = 24;
const PLOTTED_FROM: usize = 5;
const UNJUDGED: Recall = Recall {
    recall: None,
    matches: 0,
    total: 0,
    low_sample: true,
    interval: None,
};

pub fn exhibit(report: &Report) -> Exhibit {
    let scores = &report.results.pooled;
    let mut sizes = BTreeMap::<&str, usize>::new();
    for reference in report
        .cases_of(POOLED)
        .filter(|_| !scores.conditions.is_empty())
        .flat_map(|it| &it.case.references)
    {
        *sizes.entry(&reference.category).or_default() += 1;
    }
    let mut sizes: Vec<_> = sizes.into_iter().collect();
    sizes.sort_by_key(|(_, size)| Reverse(*size));

    let by_condition = |category: &str| {
        let prs = report.prs_with(category);
        let all = scores.per_category_recall.iter().map(|(condition, by)| {
            let recall = by.get(category).unwrap_or(&UNJUDGED);
            let link = Link::to(POOLED, &[condition])
                .category(category)
                .show(Show::Caught);
            (condition, recall, rate_of(recall, prs).linked(link))
        });
        all.collect::<Vec<_>>()
    };
    let rows = sizes.iter().map(|&(category, size)| {
        let mut row =
            cells!["Category" => category, "Comments" => Cell::from(size).linked(Link::within(POOLED).category(category))];
        let recalls = by_condition(category).into_iter();
        row.extend(recalls.map(|(name, it, rate)| (name.clone(), Cell::fraction(it.matches, it.total, rate))));
        row
    });
    let common = sizes.iter().filter(|(_, size)| *size >= PLOTTED_FROM);
    let groups = common
        .take((PLOTTED_ROWS / scores.conditions.len().max(1)).max(2))
        .map(|(category, size)| {
            let rows = by_condition(category).into_iter();
            let rows = rows.map(|(name, _, rate)| Row::new(name, rate, recall::mark(scores, name)));
            (format!("{category} ({size} comments)"), rows.collect())
        });
    let groups: Vec<_> = groups.collect();

    let mut caption =
        "Reference comments caught, over all histories, with 95% intervals.".to_owned();
    let is_plotted = groups.len() > 1;
    if is_plotted && groups.len() < sizes.len() {
        caption += &format!(
            " The plot has the {} commonest of {} categories.",
            groups.len(),
            sizes.len()
        );
    }
    let exhibit = Exhibit::new("categories", "Recall by category", &caption, rows);
    let plot = Plot::Intervals(Intervals {
        axis: "Recall".to_owned(),
        groups,
    });
    if is_plotted {
        exhibit.with_plot(plot)
    } else {
        exhibit
    }
}
