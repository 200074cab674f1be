//! Each condition against the baseline, with a forest plot.

use super::exhibit::{Cell, Exhibit, cells, group_heading};
use super::link::{Link, Show};
use crate::model::estimate::Needed;
use crate::model::evaluation::{Comparison, Scores};
use crate::model::report::Report;
use crate::model::results::POOLED;
use crate::view::plot::{Figure, Intervals, Mark, Plot, Row, Unit};

pub fn exhibit(report: &Report) -> Exhibit {
    let results = &report.results;
    let compared = || {
        results
            .scores()
            .filter(|(_, scores)| !scores.comparisons.is_empty())
    };
    let first = compared()
        .next()
        .map(|(_, scores)| scores.baseline.as_str());
    let shared = first.filter(|first| compared().all(|(_, scores)| scores.baseline == *first));
    let baseline = shared.unwrap_or("each project's baseline");
    let name = |it: &Comparison| match shared {
        Some(_) => it.condition.clone(),
        None => format!("{} against {}", it.condition, it.baseline),
    };
    let all = results
        .scores()
        .flat_map(|(project, scores)| scores.comparisons.values().map(move |it| (project, it)));
    let rows = all.map(|(project, it)| {
        let (evidence, link) = (&it.evidence, Link::to(project, &[&it.condition]));
        let [gained, lost] = report.gained_and_lost(project, &it.baseline, &it.condition);
        cells![
            "Project" => project,
            "Condition" => &*name(it),
            "Conclusion" => &*evidence.conclusion.to_string(),
            "Difference" => difference(project, it),
            "Gained" => Cell::from(gained).linked(link.show(Show::Gained)),
            "Lost" => Cell::from(lost).linked(link.show(Show::Lost)),
            "p" => Cell::p_value(evidence.p_value),
            "Holm p" => Cell::p_value(it.adjusted_p_value),
            "Detectable" => Cell::number(evidence.smallest_detectable, Unit::UnsignedPoints),
            "To settle" => to_settle(evidence.to_settle),
        ]
    });
    let group = |(project, scores): (&str, &Scores)| {
        let mark = if project == POOLED {
            Mark::Diamond
        } else {
            Mark::Dot
        };
        let row = |it: &Comparison| Row {
            remark: it.evidence.conclusion.to_string(),
            ..Row::new(name(it), difference(project, it), mark)
        };
        (
            group_heading(project),
            scores.comparisons.values().map(row).collect(),
        )
    };
    let plot = Intervals {
        axis: format!("Recall against {baseline}, in points"),
        groups: compared().map(group).collect(),
    };
    let trials = match compared().all(|(_, scores)| scores.trials.is_empty()) {
        true => "",
        false => {
            " A comment counts by the share of trials that caught it, and is gained if that share is larger."
        }
    };
    let caption = format!(
        "Paired differences in recall, in percentage points, with 95% intervals.{trials} The conclusion goes by p, \
         a sign-flip test over PRs. Holm adjusts p over the conditions. Detectable is the smallest difference that \
         the sample would find with 80% power. To settle is about how many reference comments it would take to find \
         so many points."
    );
    Exhibit::new(
        "differences",
        &format!("Differences from {baseline}"),
        &caption,
        rows,
    )
    .with_plot(Plot::Intervals(plot))
}

fn to_settle(needed: Option<Needed>) -> Cell {
    let (mut cell, size) = (
        Cell::count(needed.map(|it| it.comments)),
        needed.map(|it| it.difference),
    );
    cell.aside = size
        .map(|size| format!("for {}", Unit::UnsignedPoints.written(size)))
        .unwrap_or_default();
    cell.numbers.push(("_difference", size));
    cell
}

fn difference(project: &str, comparison: &Comparison) -> Figure {
    let (evidence, link) = (
        &comparison.evidence,
        Link::to(project, &[&comparison.condition]),
    );
    Figure::new(evidence.difference, Unit::Points, evidence.n_prs).linked(link.show(Show::Changed))
}
