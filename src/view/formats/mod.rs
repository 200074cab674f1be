//! One file for each format of a table. They decide how a value is written, and never which value it is.
//!
//! A figure has two spellings: `plain` for the terminal, and `typeset` for the page and the paper.

pub mod csv;
pub mod html;
pub mod latex;
pub mod markdown;
mod plain;
pub mod terminal;
mod typeset;

#[cfg(test)]
mod tests {
    use super::{csv, latex, markdown};
    use crate::view::table::{Columns, Table};

    #[test]
    fn a_label_that_names_a_column_stays_on_its_line() {
        let with = |label: &str| {
            let mut columns = Columns::new(&[1_usize]);
            columns.add(label, |count| *count);
            Table::new("language", "By language", columns)
        };
        for format in [markdown::render, csv::render, latex::render] {
            assert_eq!(
                format(&with("Objective\r\n\r\n\u{1b}C")),
                format(&with("Objective C"))
            );
        }
    }
}
