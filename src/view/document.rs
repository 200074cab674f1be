//! A report as headings, sentences and tables. Its Markdown is aligned, so it also reads well in a terminal.

const NARROWEST_COLUMN: usize = 3;

#[derive(Debug, Default)]
pub struct Document {
    blocks: Vec<String>,
}

impl Document {
    pub fn heading(&mut self, text: impl std::fmt::Display) {
        self.blocks.push(format!("## {text}"));
    }

    pub fn paragraph(&mut self, text: impl Into<String>) {
        self.blocks.push(text.into());
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = impl std::fmt::Display>) {
        let lines: Vec<String> = items.into_iter().map(|item| format!("- {item}")).collect();
        if !lines.is_empty() {
            self.blocks.push(lines.join("\n"));
        }
    }

    /// The first `label_columns` columns are aligned left. The others hold figures, and are aligned right.
    pub fn table(
        &mut self,
        header: &[&str],
        label_columns: usize,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        let mut grid: Vec<Vec<String>> = vec![header.iter().map(|name| escaped(name)).collect()];
        for row in rows {
            grid.push(row.iter().map(|cell| escaped(cell)).collect());
        }
        let mut widths = vec![NARROWEST_COLUMN; header.len()];
        for row in &grid {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.chars().count().max(*width);
            }
        }
        let mut rule = Vec::new();
        for (column, width) in widths.iter().enumerate() {
            let end = if column < label_columns { "-" } else { ":" };
            rule.push("-".repeat(width - 1) + end);
        }
        grid.insert(1, rule);
        let lines: Vec<String> = grid
            .iter()
            .map(|row| aligned(row, &widths, label_columns))
            .collect();
        self.blocks.push(lines.join("\n"));
    }

    /// A heading and its table, or nothing if there are no rows.
    pub fn section(
        &mut self,
        heading: &str,
        header: &[&str],
        label_columns: usize,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        let mut rows = rows.into_iter().peekable();
        if rows.peek().is_some() {
            self.heading(heading);
            self.table(header, label_columns, rows);
        }
    }

    pub fn markdown(&self) -> String {
        if self.blocks.is_empty() {
            return String::new();
        }
        self.blocks.join("\n\n") + "\n"
    }
}

/// A bar would end the cell, and a line break the row.
fn escaped(cell: &str) -> String {
    cell.replace('|', "\\|").replace('\n', " ")
}

fn aligned(row: &[String], widths: &[usize], label_columns: usize) -> String {
    let mut cells = Vec::new();
    for (column, (cell, width)) in row.iter().zip(widths).enumerate() {
        // The padding is made by hand, because `format!` panics at a width above 65,535.
        let padding = " ".repeat(width - cell.chars().count());
        if column < label_columns {
            cells.push(format!("{cell}{padding}"));
        } else {
            cells.push(format!("{padding}{cell}"));
        }
    }
    format!("| {} |", cells.join(" | "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_of_any_length_is_aligned() {
        let mut document = Document::default();
        document.table(
            &["Files", "Count"],
            1,
            [vec!["é".repeat(70_000), "1".to_owned()]],
        );
        assert_eq!(
            Vec::from_iter(document.markdown().lines().map(|line| line.chars().count())),
            [70_012; 3]
        );
    }
}
