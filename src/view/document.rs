//! A report as headings, sentences and tables. It is written as aligned Markdown, or by `screen` for a terminal.

const NARROWEST_COLUMN: usize = 3;

#[derive(Debug, Default)]
pub struct Document {
    pub(super) blocks: Vec<Block>,
}

#[derive(Debug)]
pub(super) enum Block {
    Heading(String),
    Paragraph(String),
    /// An answer to the reader's question, and the figures under it.
    Answer {
        tone: Tone,
        headline: String,
        grounds: String,
    },
    List(Vec<String>),
    Table(Grid),
}

#[derive(Clone, Copy, Debug)]
pub enum Tone {
    Good,
    Bad,
    Neutral,
}

#[derive(Debug)]
pub(super) struct Grid {
    pub header: Vec<String>,
    /// So many columns are aligned left. The others hold figures, and are aligned right.
    pub label_columns: usize,
    pub rows: Vec<Vec<String>>,
}

impl Document {
    pub fn heading(&mut self, text: impl std::fmt::Display) {
        self.blocks.push(Block::Heading(text.to_string()));
    }

    pub fn paragraph(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Paragraph(text.into()));
    }

    /// `grounds` can be empty.
    pub fn answer(&mut self, tone: Tone, headline: String, grounds: String) {
        self.blocks.push(Block::Answer {
            tone,
            headline,
            grounds,
        });
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = impl std::fmt::Display>) {
        let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
        if !items.is_empty() {
            self.blocks.push(Block::List(items));
        }
    }

    /// The first `label_columns` columns are aligned left. The others hold figures, and are aligned right.
    pub fn table(
        &mut self,
        header: &[&str],
        label_columns: usize,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        self.blocks.push(Block::Table(Grid {
            header: header.iter().map(|name| (*name).to_owned()).collect(),
            label_columns,
            rows: rows.into_iter().collect(),
        }));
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

    pub fn append(&mut self, other: Document) {
        self.blocks.extend(other.blocks);
    }

    pub fn markdown(&self) -> String {
        if self.blocks.is_empty() {
            return String::new();
        }
        let blocks: Vec<String> = self.blocks.iter().map(Block::markdown).collect();
        blocks.join("\n\n") + "\n"
    }
}

impl Block {
    fn markdown(&self) -> String {
        match self {
            Self::Heading(text) => format!("## {text}"),
            Self::Paragraph(text) => text.clone(),
            Self::Answer {
                headline, grounds, ..
            } => format!("{headline} {grounds}").trim_end().to_owned(),
            Self::List(items) => format!("- {}", items.join("\n- ")),
            Self::Table(grid) => grid.markdown(),
        }
    }
}

impl Grid {
    fn markdown(&self) -> String {
        let mut grid: Vec<Vec<String>> = Vec::new();
        for row in [&self.header].into_iter().chain(&self.rows) {
            grid.push(row.iter().map(|cell| escaped(cell)).collect());
        }
        let mut widths = vec![NARROWEST_COLUMN; self.header.len()];
        for row in &grid {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.chars().count().max(*width);
            }
        }
        let mut rule = Vec::new();
        for (column, width) in widths.iter().enumerate() {
            let end = if column < self.label_columns {
                "-"
            } else {
                ":"
            };
            rule.push("-".repeat(width - 1) + end);
        }
        grid.insert(1, rule);
        let lines: Vec<String> = grid
            .iter()
            .map(|row| aligned(row, &widths, self.label_columns))
            .collect();
        lines.join("\n")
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
