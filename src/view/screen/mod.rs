//! A document as a terminal shows it: within its width, and with a little colour.

mod grid;

use console::Style;

use super::document::{Block, Document, Tone};
use super::wrapped::Wrapped;

#[derive(Clone, Copy)]
pub struct Screen {
    pub width: usize,
    pub has_colour: bool,
}

impl Screen {
    /// The only control characters in the result are line ends and those of its own colours.
    pub fn render(self, document: &Document) -> String {
        let mut text = String::new();
        let mut before: Option<&Block> = None;
        for block in &document.blocks {
            let is_attached = matches!(
                (before, block),
                (None | Some(Block::Heading(_)), _)
                    | (Some(Block::Answer { .. }), Block::Answer { .. })
            );
            if !is_attached {
                text.push('\n');
            }
            text += &self.block(block);
            before = Some(block);
        }
        text
    }

    fn block(self, block: &Block) -> String {
        match block {
            Block::Heading(text) => self.styled(Style::new().bold(), &self.wrapped("", text)),
            Block::Paragraph(text) => self.wrapped("", text),
            Block::Answer {
                tone,
                headline,
                grounds,
            } => {
                let style = match tone {
                    Tone::Good => Style::new().green(),
                    Tone::Bad => Style::new().red(),
                    Tone::Neutral => Style::new(),
                };
                self.styled(style.bold(), &self.wrapped("", headline))
                    + &self.wrapped("  ", grounds)
            }
            Block::List(items) => items.iter().map(|item| self.wrapped("- ", item)).collect(),
            Block::Table(table) => {
                let panels = grid::panels(table, self.width).into_iter();
                let panels = panels
                    .map(|panel| self.styled(Style::new().dim(), &panel.header) + &panel.rows);
                Vec::from_iter(panels).join("\n")
            }
        }
    }

    fn wrapped(self, label: &str, text: &str) -> String {
        let mut page = Wrapped::new(self.width);
        page.paragraph(label, &printable(text));
        page.finish()
    }

    fn styled(self, style: Style, lines: &str) -> String {
        let style = style.force_styling(self.has_colour);
        let lines = lines.lines();
        lines
            .map(|line| format!("{}\n", style.apply_to(line)))
            .collect()
    }
}

/// Data must not send commands to the terminal.
pub fn printable(text: &str) -> String {
    text.replace("\r\n", "\n").replace(
        |c: char| c.is_control() && !matches!(c, '\n' | '\t'),
        "\u{fffd}",
    )
}
