//! The pool's comparisons, tested with the projects as strata.

use super::baselines::Baselines;
use crate::model::evaluation::Overlap;
use crate::model::results::{Results, Stratified};
use crate::view::plot::Unit;
use crate::view::table::{Cell, Columns, Table};

struct Row<'a> {
    pooled: &'a Overlap,
    stratified: &'a Stratified,
}

pub fn table(results: &Results) -> Table {
    let baselines = Baselines::new(results);
    let mut rows = Vec::new();
    if results.histories().count() > 1 {
        for (key, stratified) in &results.stratified {
            rows.push(Row {
                pooled: &results.pooled.paired_overlap[key],
                stratified,
            });
        }
    }
    let mut columns = Columns::new(&rows);
    columns.add("Condition", |row| {
        baselines.row_label(&row.pooled.condition, &row.pooled.baseline)
    });
    columns.add("Odds", |row| {
        Cell::Number(row.stratified.odds_ratio, Unit::Plain(2))
    });
    columns.add("Exact p", |row| Cell::p_value(row.pooled.test.p_value));
    columns.add("CMH p", |row| Cell::p_value(row.stratified.cmh_p_value));
    columns.add("Homogeneity p", |row| {
        Cell::PValue(row.stratified.homogeneity_p_value)
    });
    Table::new("stratified", "Stratified by project", columns).with_caption(
        "CMH approximates the exact test. A small homogeneity p says that the effect differs between projects.",
    )
}
