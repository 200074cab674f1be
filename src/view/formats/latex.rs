//! A table as a LaTeX `tabular`. The float around it, its caption and its size are left to the author.

use super::typeset;
use crate::model::rules::one_line;
use crate::view::plot::ROUGH_SIGN;
use crate::view::table::{Cell, Table};

pub fn render(table: &Table) -> String {
    let comment = escaped(&one_line(&format!(
        "{}. {}",
        table.heading,
        typeset::caption(table)
    )));
    let alignments: String = table
        .columns
        .iter()
        .map(|column| if column.is_words() { 'l' } else { 'r' })
        .collect();
    let header = line(
        table
            .columns
            .iter()
            .map(|column| escaped(&typeset::single_line(&column.heading))),
    );
    let rows: String = table.rows().map(|row| line(row.map(written))).collect();
    format!(
        "% {comment}\n\
         % Needs \\usepackage{{booktabs}}.\n\
         \\begin{{tabular}}{{{alignments}}}\n\
         \\toprule\n\
         {header}\\midrule\n\
         {rows}\\bottomrule\n\
         \\end{{tabular}}\n"
    )
}

fn line(cells: impl Iterator<Item = String>) -> String {
    let cells: Vec<String> = cells.collect();
    format!("{} \\\\\n", cells.join(" & "))
}

fn written(cell: &Cell) -> String {
    let cell = typeset::spell(cell);
    if cell.aside.is_empty() {
        escaped(&cell.line())
    } else {
        format!(
            "{} {{\\footnotesize {}}}",
            escaped(&cell.text),
            escaped(&cell.aside)
        )
    }
}

fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        '\\' => r"\textbackslash{}".to_owned(),
        '~' => r"\textasciitilde{}".to_owned(),
        '^' => r"\textasciicircum{}".to_owned(),
        '<' | '>' | '|' => format!("${character}$"),
        '{' | '}' | '$' | '&' | '#' | '%' | '_' => format!("\\{character}"),
        // At the start of a row, these would be read as an option of the line break before it.
        '[' | '*' => format!("{{{character}}}"),
        '−' => "$-$".to_owned(),
        '–' => "--".to_owned(),
        ROUGH_SIGN => r"$^\dagger$".to_owned(),
        _ => character.to_string(),
    };
    text.chars().map(escape).collect()
}
