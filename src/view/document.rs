//! A report as headings, sentences and tables. Its Markdown is aligned, so it also reads well in a terminal.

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

    /// The first `labels` columns are aligned left, and the others, which hold figures, right.
    pub fn table(
        &mut self,
        header: &[&str],
        labels: usize,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        let header = header.iter().map(|name| (*name).to_owned()).collect();
        let escaped = |row: Vec<String>| {
            row.iter()
                .map(|cell| cell.replace('|', "\\|").replace('\n', " "))
                .collect()
        };
        let mut rows: Vec<Vec<String>> = [header].into_iter().chain(rows).map(escaped).collect();
        let width = |column: usize| {
            rows.iter()
                .map(|row| row[column].chars().count())
                .max()
                .unwrap_or(0)
                .max(3)
        };
        let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
        let rule = |(column, width): (usize, &usize)| {
            "-".repeat(width - 1) + if column < labels { "-" } else { ":" }
        };
        rows.insert(1, widths.iter().enumerate().map(rule).collect());
        let line = |row: &Vec<String>| {
            let cells = row.iter().zip(&widths).enumerate();
            // `format!` panics at a width above 65,535.
            let padded = cells.map(|(column, (cell, width))| {
                let padding = " ".repeat(width - cell.chars().count());
                if column < labels {
                    format!("{cell}{padding}")
                } else {
                    format!("{padding}{cell}")
                }
            });
            format!("| {} |", padded.collect::<Vec<_>>().join(" | "))
        };
        self.blocks
            .push(rows.iter().map(line).collect::<Vec<_>>().join("\n"));
    }

    /// A heading and its table, or nothing if there are no rows.
    pub fn section(
        &mut self,
        heading: &str,
        header: &[&str],
        labels: usize,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> bool {
        let rows: Vec<_> = rows.into_iter().collect();
        let has_rows = !rows.is_empty();
        if has_rows {
            self.heading(heading);
            self.table(header, labels, rows);
        }
        has_rows
    }

    pub fn markdown(&self) -> String {
        self.blocks
            .iter()
            .map(|block| format!("{block}\n"))
            .collect::<Vec<_>>()
            .join("\n")
    }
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
