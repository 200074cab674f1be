//! A table as Markdown, CSV and LaTeX. In each, text from the data stays text.

use super::exhibit::{Cell, Cells, Exhibit};
use crate::model::rules::one_line;
use crate::view::document::Document;
use crate::view::plot::ROUGH_SIGN;

fn plain(text: &str) -> String {
    one_line(&text.replace(char::is_control, " "))
}

fn whole(cell: &Cell) -> String {
    plain(&format!("{} {}", cell.text, cell.aside))
}

fn table(document: &mut Document, exhibit: &Exhibit, words: fn(&str) -> String) {
    let written = |cell: &Cell| {
        if cell.is_words() {
            words(&whole(cell))
        } else {
            whole(cell)
        }
    };
    let header: Vec<String> = exhibit
        .columns()
        .iter()
        .map(|(name, _)| words(&plain(name)))
        .collect();
    document.table(
        &header.iter().map(String::as_str).collect::<Vec<_>>(),
        exhibit
            .columns()
            .iter()
            .take_while(|(_, cell)| cell.is_words())
            .count(),
        exhibit
            .rows
            .iter()
            .map(|row| row.iter().map(|(_, cell)| written(cell)).collect()),
    );
}

pub fn markdown(exhibit: &Exhibit) -> String {
    let mut document = Document::default();
    table(&mut document, exhibit, markdown_text);
    document.paragraph(markdown_text(&format!(
        "{}. {}",
        exhibit.heading,
        exhibit.caption(false)
    )));
    document.markdown()
}

impl Exhibit {
    /// As a section of what a command prints.
    pub fn write(&self, document: &mut Document) {
        document.heading(&self.heading);
        table(document, self, str::to_owned);
        document.paragraph(self.caption(false));
    }
}

fn markdown_text(text: &str) -> String {
    let (mut escaped, mut previous) = (String::new(), ' ');
    for c in text.chars() {
        // An underscore within a word opens no emphasis, and most conditions have one.
        if "\\`*[]<>&~$".contains(c) || c == '_' && !previous.is_alphanumeric() {
            escaped.push('\\');
        }
        escaped.push(c);
        previous = c;
    }
    escaped
}

pub fn csv(exhibit: &Exhibit) -> String {
    let names = |(name, cell): &(String, Cell)| {
        let name = csv_text(&plain(name).to_lowercase().replace([' ', '-'], "_"));
        let endings = cell
            .numbers
            .iter()
            .map(|(ending, _)| *ending)
            .chain(cell.is_words().then_some(""));
        endings
            .map(|ending| format!("{name}{ending}"))
            .collect::<Vec<_>>()
    };
    let fields = |(_, cell): &(String, Cell)| {
        let numbers = cell
            .numbers
            .iter()
            .map(|(_, number)| number.map(csv_number).unwrap_or_default());
        numbers
            .chain(cell.is_words().then(|| csv_text(&whole(cell))))
            .collect::<Vec<_>>()
    };
    let header: Vec<String> = exhibit.columns().iter().flat_map(names).collect();
    let mut writer = csv::Writer::from_writer(Vec::new());
    for record in [header].into_iter().chain(
        exhibit
            .rows
            .iter()
            .map(|row| row.iter().flat_map(fields).collect()),
    ) {
        writer
            .write_record(record)
            .expect("all rows have the same columns");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("memory can be written to")).into_owned()
}

/// To six significant digits. Adding zero takes the sign from a negative zero.
fn csv_number(number: f64) -> String {
    let rounded = if number.fract() == 0.0 {
        number
    } else {
        format!("{number:.5e}").parse().unwrap_or(number)
    };
    (rounded + 0.0).to_string()
}

/// A spreadsheet would run what starts like a formula.
fn csv_text(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

/// A `tabular` alone: the float, its caption and its size are the author's.
pub fn latex(exhibit: &Exhibit) -> String {
    let line = |cells: Vec<String>| format!("{} \\\\\n", cells.join(" & "));
    let row = |row: &Cells| line(row.iter().map(|(_, cell)| latex_cell(cell)).collect());
    let columns = exhibit.columns().iter();
    format!(
        "% {}\n% Needs \\usepackage{{booktabs}}.\n\\begin{{tabular}}{{{}}}\n\\toprule\n{}\\midrule\n{}\\bottomrule\n\\end{{tabular}}\n",
        latex_text(&one_line(&format!(
            "{}. {}",
            exhibit.heading,
            exhibit.caption(false)
        ))),
        columns
            .clone()
            .map(|(_, cell)| if cell.is_words() { 'l' } else { 'r' })
            .collect::<String>(),
        line(columns.map(|(name, _)| latex_text(&plain(name))).collect()),
        exhibit.rows.iter().map(row).collect::<String>(),
    )
}

fn latex_cell(cell: &Cell) -> String {
    match cell.aside.as_str() {
        "" => latex_text(&whole(cell)),
        aside => format!(
            "{} {{\\footnotesize {}}}",
            latex_text(&cell.text),
            latex_text(aside)
        ),
    }
}

fn latex_text(text: &str) -> String {
    let escaped = |c: char| match c {
        '\\' => r"\textbackslash{}".to_owned(),
        '~' => r"\textasciitilde{}".to_owned(),
        '^' => r"\textasciicircum{}".to_owned(),
        '<' | '>' | '|' => format!("${c}$"),
        '{' | '}' | '$' | '&' | '#' | '%' | '_' => format!("\\{c}"),
        // At the start of a row, these would be read as an option of the line break before it.
        '[' | '*' => format!("{{{c}}}"),
        '−' => "$-$".to_owned(),
        '–' => "--".to_owned(),
        ROUGH_SIGN => r"$^\dagger$".to_owned(),
        _ => c.to_string(),
    };
    text.chars().map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::paper::exhibit::cells;

    #[test]
    fn a_label_that_names_a_column_stays_on_its_line() {
        let with =
            |label: &str| Exhibit::new("language", "By language", "", [cells![label => 1_usize]]);
        for format in [markdown, csv, latex] {
            assert_eq!(
                format(&with("Objective\r\n\r\n\u{1b}C")),
                format(&with("Objective C"))
            );
        }
    }
}
