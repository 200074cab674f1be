//! Reachable recall and text similarity, with their intervals.

use super::conditions::ConditionRow;
use crate::model::results::Results;
use crate::view::plot::Unit;
use crate::view::table::{Columns, Table};

const SIMILARITY: Unit = Unit::Plain(3);

pub fn table(results: &Results) -> Table {
    let rows = ConditionRow::all(results);
    let mut columns = Columns::new(&rows);
    columns.add("Project", |row| row.project);
    columns.add("Condition", |row| row.condition);
    columns.add("Reachable", ConditionRow::reachable_recall);
    columns.add("ROUGE-L", |row| {
        row.figure(row.estimates.rouge_l, SIMILARITY)
    });
    columns.add("chrF++", |row| row.figure(row.estimates.chrf, SIMILARITY));
    columns.add("Dice", |row| row.figure(row.estimates.dice, SIMILARITY));
    Table::new("measures", "Other measures, with intervals", columns)
}
