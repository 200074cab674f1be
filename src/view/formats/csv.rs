//! A table as CSV. Each number of a cell gets a field of its own.

use super::typeset;
use crate::view::plot::Figure;
use crate::view::table::{Cell, Table};

struct Field {
    /// Added to the name of the cell's column, as in `recall_low`.
    suffix: &'static str,
    text: String,
}

pub fn render(table: &Table) -> String {
    let mut header = Vec::new();
    for column in &table.columns {
        let name = typeset::single_line(&column.heading)
            .to_lowercase()
            .replace([' ', '-'], "_");
        let name = without_formula(&name);
        for field in column.cells.first().map(fields).unwrap_or_default() {
            header.push(format!("{name}{}", field.suffix));
        }
    }
    let mut records = vec![header];
    for row in table.rows() {
        records.push(row.flat_map(fields).map(|field| field.text).collect());
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    for record in records {
        writer
            .write_record(record)
            .expect("all cells of a column have the same fields");
    }
    let bytes = writer.into_inner().expect("memory can be written to");
    String::from_utf8_lossy(&bytes).into_owned()
}

fn fields(cell: &Cell) -> Vec<Field> {
    match cell {
        Cell::Count { count, .. } => vec![count_field("", *count)],
        Cell::Number(value, _) | Cell::PValue(value) => vec![number_field("", *value)],
        Cell::Figure(figure) | Cell::MeanCost { figure, .. } => figure_fields(figure),
        Cell::Rate(fraction) => figure_fields(&fraction.rate),
        Cell::Fraction(fraction) => {
            let mut fields = figure_fields(&fraction.rate);
            fields.push(count_field("_count", Some(fraction.part)));
            fields.push(count_field("_of", Some(fraction.whole)));
            fields
        }
        Cell::RankRange(range) => {
            let (best, worst) = range.unzip();
            vec![count_field("_best", best), count_field("_worst", worst)]
        }
        Cell::RankWithScore {
            rank,
            score,
            is_recall,
        } => {
            let suffix = if *is_recall { "_recall" } else { "_f_score" };
            vec![count_field("", *rank), number_field(suffix, *score)]
        }
        Cell::ToSettle(needed) => vec![
            number_field("", needed.map(|needed| needed.comments as f64)),
            number_field("_difference", needed.map(|needed| needed.difference)),
        ],
        Cell::Words(_)
        | Cell::NamedFraction(..)
        | Cell::Rates(_)
        | Cell::Cases { .. }
        | Cell::TotalCost { .. }
        | Cell::Total(_) => vec![Field {
            suffix: "",
            text: without_formula(&typeset::spell(cell).line()),
        }],
    }
}

fn figure_fields(figure: &Figure) -> Vec<Field> {
    let interval = figure.estimate.interval;
    let (low, high) = interval.unzip();
    vec![
        number_field("", figure.estimate.value),
        number_field("_low", low),
        number_field("_high", high),
        number_field("_rough", interval.map(|_| f64::from(figure.is_rough))),
    ]
}

fn count_field(suffix: &'static str, count: Option<usize>) -> Field {
    number_field(suffix, count.map(|count| count as f64))
}

fn number_field(suffix: &'static str, number: Option<f64>) -> Field {
    Field {
        suffix,
        text: number.map(six_digits).unwrap_or_default(),
    }
}

/// A whole number is written in full, and any other to six significant digits.
fn six_digits(number: f64) -> String {
    let rounded = if number.fract() == 0.0 {
        number
    } else {
        format!("{number:.5e}").parse().unwrap_or(number)
    };
    // Adding zero turns a negative zero into a positive one.
    (rounded + 0.0).to_string()
}

/// A spreadsheet would run text that starts like a formula.
fn without_formula(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}
