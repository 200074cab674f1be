//! What the recall took, and whether something cheaper could stand in for the judge.

use super::exhibit::{Cell, Exhibit, cells};
use super::link::{Link, Show};
use super::recall;
use crate::model::report::Report;
use crate::model::results::POOLED;
use crate::view::figures::TEXT_METRICS;
use crate::view::plot::{Figure, Plot, Point, Scatter, Unit};

pub fn of_recall(report: &Report) -> Exhibit {
    let scores = &report.results.pooled;
    let figure = |estimate, unit| Figure::new(estimate, unit, scores.n_prs);
    let judged = scores
        .estimates
        .iter()
        .filter(|(condition, _)| scores.counts[*condition].cases > 0);
    let (priced, unpriced): (Vec<_>, Vec<_>) = judged
        .clone()
        .partition(|(_, it)| it.cost_per_case.value.is_some());
    let rows = judged.clone().map(|(condition, it)| {
        let link = Link::to(POOLED, &[condition]);
        let mut row = cells![
            "Condition" => &**condition,
            "Recall" => recall::of(POOLED, scores, condition),
            "Comments a case" => figure(it.comments_per_case, Unit::Plain(1)).linked(&link),
            "Matched" => figure(it.matched_share, Unit::Percent).linked(link.show(Show::Caught)),
            "Cost a case" => figure(it.cost_per_case, Unit::Dollars).linked(&link),
            "Cost a catch" => figure(it.cost_per_catch, Unit::Dollars).linked(link.show(Show::Caught)),
        ];
        row.truncate(if priced.is_empty() { 4 } else { 6 });
        row
    });
    let points = judged.map(|(condition, it)| Point {
        label: condition.clone(),
        x: match unpriced.is_empty() {
            true => figure(it.cost_per_case, Unit::Dollars),
            false => figure(it.comments_per_case, Unit::Plain(1)),
        },
        y: recall::of(POOLED, scores, condition),
        mark: recall::mark(scores, condition),
    });
    let (heading, x_axis, basis) = if unpriced.is_empty() {
        (
            "Recall against cost",
            "Cost of a review, in US dollars",
            "Costs are of the reviews alone.".to_owned(),
        )
    } else {
        let names: Vec<&str> = unpriced.iter().map(|(name, _)| name.as_str()).collect();
        let whose = if priced.is_empty() {
            "the reviews".to_owned()
        } else {
            names.join(", ")
        };
        let basis =
            format!("The cost of {whose} is unknown, so the number of comments stands in for it.");
        (
            "Recall against comments a case",
            "AI comments a case",
            basis,
        )
    };
    let caption = format!(
        "Over all histories, with 95% intervals. {basis} Matched is the share of AI comments that matched a reference \
         comment. The rest are unmatched, and need not be wrong."
    );
    let plot = Scatter {
        x_axis: x_axis.to_owned(),
        y_axis: "Recall".to_owned(),
        contours: None,
        points: points.collect(),
    };
    Exhibit::new("cost", heading, &caption, rows).with_plot(Plot::Scatter(plot))
}

pub fn calibration(report: &Report) -> Exhibit {
    let scores = &report.results.pooled;
    let metrics = scores.threshold_calibration.values().zip(TEXT_METRICS);
    let rows = metrics.filter_map(|(calibration, metric)| {
        let it = calibration.as_ref()?;
        Some(cells![
            "Metric" => metric,
            "Best threshold" => Cell::number(Some(it.threshold), Unit::Plain(3)),
            "Kappa" => Cell::number(Some(it.kappa), Unit::Plain(2)),
            "Cross-validated kappa" => Figure::new(it.cross_validated_kappa, Unit::Plain(2), scores.n_prs),
            "AUC" => Cell::number(Some(it.auc), Unit::Plain(2)),
            "Verdicts" => Cell::from(it.n_verdicts).linked(Link::default()),
        ])
    });
    let caption = "How well a threshold on text similarity agrees with the judge's verdicts. Kappa is measured on \
                   the verdicts that chose the threshold, so go by the cross-validated one.";
    Exhibit::new(
        "calibration",
        "Text similarity in place of the judge",
        caption,
        rows,
    )
}
