//! Fits a table to a terminal. One that is too wide is cut into panels, each of which repeats the rows' labels.

use console::{Alignment, measure_text_width, pad_str};

use super::printable;
use crate::view::document::Grid;
use crate::view::wrapped::{Wrapped, ends_a_word};

const GAP: &str = "  ";

/// The labels are wrapped if they would leave less than this for the figures.
const ROOM_FOR_FIGURES: usize = 24;

pub struct Panel {
    pub header: String,
    pub rows: String,
}

struct Column {
    heading: String,
    cells: Vec<String>,
    width: usize,
    /// The width of its longest word, which is never broken.
    narrowest: usize,
    alignment: Alignment,
}

impl Column {
    fn new(grid: &Grid, index: usize) -> Self {
        let one_line = |text: &String| printable(text).replace(['\n', '\t'], " ");
        let heading = one_line(&grid.header[index]);
        let cell = |row: &Vec<String>| row.get(index).map(one_line).unwrap_or_default();
        let cells: Vec<String> = grid.rows.iter().map(cell).collect();
        let words = cells
            .iter()
            .chain([&heading])
            .flat_map(|text| text.split_inclusive(ends_a_word));
        let narrowest = words
            .map(|word| measure_text_width(word.trim_end()))
            .max()
            .unwrap_or(0);
        let widest_cell = cells.iter().map(|cell| measure_text_width(cell)).max();
        Self {
            width: widest_cell.unwrap_or(0).max(narrowest),
            narrowest,
            heading,
            cells,
            alignment: if index < grid.label_columns {
                Alignment::Left
            } else {
                Alignment::Right
            },
        }
    }

    fn lines(&self, text: &str) -> Vec<String> {
        let mut page = Wrapped::new(self.width);
        page.paragraph("", text);
        page.finish().lines().map(str::to_owned).collect()
    }
}

fn total_width<'a>(columns: impl IntoIterator<Item = &'a Column>) -> usize {
    let with_gaps: usize = columns
        .into_iter()
        .map(|column| column.width + GAP.len())
        .sum();
    with_gaps.saturating_sub(GAP.len())
}

pub fn panels(grid: &Grid, width: usize) -> Vec<Panel> {
    let mut labels: Vec<Column> = (0..grid.header.len())
        .map(|index| Column::new(grid, index))
        .collect();
    let mut figures = labels.split_off(grid.label_columns.min(labels.len()));
    let wanted = (total_width(&figures) + GAP.len()).min(ROOM_FOR_FIGURES);
    narrow(&mut labels, width.saturating_sub(wanted));
    let room = width.saturating_sub(total_width(&labels) + GAP.len());
    for column in &mut figures {
        column.width = column.width.min(room).max(column.narrowest);
    }
    // Where there is room, a heading need not be wrapped.
    let mut spare = width.saturating_sub(total_width(labels.iter().chain(&figures)));
    for column in labels.iter_mut().chain(&mut figures) {
        let lacking = measure_text_width(&column.heading).saturating_sub(column.width);
        if lacking <= spare {
            column.width += lacking;
            spare -= lacking;
        }
    }

    let mut panels = Vec::new();
    let mut columns: Vec<&Column> = labels.iter().collect();
    for column in &figures {
        let has_figures = columns.len() > labels.len();
        if has_figures && total_width(columns.iter().copied().chain([column])) > width {
            panels.push(panel(&columns, grid.rows.len()));
            columns.truncate(labels.len());
        }
        columns.push(column);
    }
    panels.push(panel(&columns, grid.rows.len()));
    panels
}

/// Takes from the widest columns until all fit in `width`, or only single words are left.
fn narrow(columns: &mut [Column], width: usize) {
    while total_width(columns.iter()) > width {
        let can_give = columns
            .iter_mut()
            .filter(|column| column.width > column.narrowest);
        match can_give.max_by_key(|column| column.width) {
            Some(widest) => widest.width -= 1,
            None => break,
        }
    }
}

fn panel(columns: &[&Column], row_count: usize) -> Panel {
    let mut headings: Vec<Vec<String>> = columns
        .iter()
        .map(|column| column.lines(&column.heading))
        .collect();
    // Each heading ends just above its cells.
    let height = headings.iter().map(Vec::len).max().unwrap_or(0);
    for lines in &mut headings {
        lines.splice(0..0, vec![String::new(); height - lines.len()]);
    }
    let mut rows = String::new();
    for row in 0..row_count {
        let cells: Vec<Vec<String>> = columns
            .iter()
            .map(|column| column.lines(&column.cells[row]))
            .collect();
        rows += &side_by_side(columns, &cells);
    }
    Panel {
        header: side_by_side(columns, &headings),
        rows,
    }
}

/// `cells` has the lines of each column's cell.
fn side_by_side(columns: &[&Column], cells: &[Vec<String>]) -> String {
    let mut text = String::new();
    for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
        let mut parts = Vec::new();
        for (column, lines) in columns.iter().zip(cells) {
            let part = lines.get(line).map_or("", String::as_str);
            parts.push(pad_str(part, column.width, column.alignment, None));
        }
        text += parts.join(GAP).trim_end();
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(rows: &[[&str; 3]], width: usize) -> String {
        let owned = |row: &[&str; 3]| row.map(str::to_owned).to_vec();
        let grid = Grid {
            header: owned(&["Name", "All comments", "Share"]),
            label_columns: 1,
            rows: rows.iter().map(owned).collect(),
        };
        let panels = panels(&grid, width).into_iter();
        Vec::from_iter(panels.map(|panel| panel.header + &panel.rows)).join("\n")
    }

    #[test]
    fn a_wide_character_takes_two_columns() {
        assert_eq!(
            shown(&[["日本語", "1", "5%"], ["plain", "22", "50%"]], 80),
            "Name    All comments  Share\n日本語             1     5%\nplain             22    50%\n"
        );
    }

    #[test]
    fn a_table_that_is_too_wide_is_wrapped_and_cut_with_nothing_lost() {
        assert_eq!(
            shown(&[["one long label", "1", "50.0% (40 to 60)"]], 28),
            "            All\nName   comments\none           1\nlong\nlabel\n\n\
             Name              Share\none    50.0% (40 to 60)\nlong\nlabel\n"
        );
    }
}
