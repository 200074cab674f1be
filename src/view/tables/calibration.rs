//! Whether a threshold on text similarity could stand in for the judge.

use crate::model::estimate::Calibration;
use crate::model::results::Results;
use crate::view::link::Link;
use crate::view::plot::{Figure, Unit};
use crate::view::table::{Cell, Columns, Layout, Placement, Table};

/// In the order of `Scores::threshold_calibration`.
const TEXT_METRICS: [&str; 3] = ["ROUGE-L", "chrF++", "Dice"];

struct Row<'a> {
    metric: &'a str,
    calibration: &'a Calibration,
}

pub fn table(results: &Results, layout: Layout) -> Table {
    let scores = &results.pooled;
    let mut rows = Vec::new();
    for (calibration, metric) in scores.threshold_calibration.values().zip(TEXT_METRICS) {
        if let Some(calibration) = calibration {
            rows.push(Row {
                metric,
                calibration,
            });
        }
    }
    let number = |value, places| Cell::Number(Some(value), Unit::Plain(places));
    let mut columns = Columns::new(&rows);
    columns.add("Metric", |row| row.metric);
    columns.add("Best threshold", |row| number(row.calibration.threshold, 3));
    columns.add("Kappa", |row| number(row.calibration.kappa, 2));
    columns.add("Cross-validated kappa", |row| {
        Figure::new(
            row.calibration.cross_validated_kappa,
            Unit::Plain(2),
            scores.n_prs,
        )
    });
    columns.add("AUC", |row| number(row.calibration.auc, 2));
    columns.add("Verdicts", |row| {
        Cell::linked_count(row.calibration.n_verdicts, Link::default())
    });
    let table = Table::new(
        "calibration",
        "Text similarity in place of the judge",
        columns,
    );
    match layout {
        Layout::Terminal => table,
        Layout::Report(_) => table.with_caption(
            "Could a count of shared words replace the judge? Kappa is 1 if the two always agree, and 0 if they agree \
             only by chance. Go by the cross-validated one, which is measured on other verdicts than those that chose \
             the threshold. AUC is how often a caught comment has the higher similarity than a missed one.",
        )
        .placed(Placement::Section("text similarity".to_owned())),
    }
}
