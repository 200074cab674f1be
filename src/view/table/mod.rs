//! The one type of table that every format renders.

mod cell;

pub use self::cell::{Cell, Fraction};
use super::plot::Plot;
use crate::model::comment_budget::CommentBudget;
use crate::model::report::Report;

/// Whom a table is laid out for. That decides which of its columns are shown, and under which headings.
#[derive(Clone, Copy)]
pub enum Layout<'a> {
    /// What a command prints. It needs only the results.
    Terminal,
    /// The page and the paper's files, which can also count the cases behind the results.
    Report(&'a Report),
}

impl Layout<'_> {
    pub fn is_terminal(self) -> bool {
        matches!(self, Self::Terminal)
    }

    pub fn is_report(self) -> bool {
        matches!(self, Self::Report(_))
    }

    /// The wording for this layout, where the two differ.
    pub fn choose<T>(self, in_terminal: T, in_report: T) -> T {
        match self {
            Self::Terminal => in_terminal,
            Self::Report(_) => in_report,
        }
    }
}

/// Where the page puts a table.
pub enum Placement {
    /// In a section of its own, which has this entry in the contents.
    Section(String),
    /// In the section before it.
    Subsection,
    /// In the section before it, and hidden until the reader opens it.
    Folded,
}

/// How the terminal writes the figures of a column.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// `7/22  31.8% (16 to 53)`
    WithInterval,
    /// `7/22  31.8%`
    WithoutInterval,
    /// The intervals follow in a column of their own.
    IntervalApart,
    /// `7/22 31.8 (16 to 53)`, like the other rates of a leaderboard.
    WithoutPercentSign,
}

pub struct Column {
    pub heading: String,
    pub spelling: Spelling,
    /// One for each row.
    pub cells: Vec<Cell>,
}

impl Column {
    pub fn spell(&mut self, spelling: Spelling) {
        self.spelling = spelling;
    }

    pub fn is_words(&self) -> bool {
        matches!(self.cells.first(), Some(Cell::Words(_)))
    }
}

/// Makes a table's columns from its rows, so that every column has a cell for every row.
pub struct Columns<'a, Row> {
    rows: &'a [Row],
    columns: Vec<Column>,
}

impl<'a, Row> Columns<'a, Row> {
    pub fn new(rows: &'a [Row]) -> Self {
        Self {
            rows,
            columns: Vec::new(),
        }
    }

    pub fn add<C: Into<Cell>>(
        &mut self,
        heading: impl Into<String>,
        cell: impl Fn(&'a Row) -> C,
    ) -> &mut Column {
        let index = self.columns.len();
        self.columns.push(Column {
            heading: heading.into(),
            spelling: Spelling::WithInterval,
            cells: self.rows.iter().map(|row| cell(row).into()).collect(),
        });
        &mut self.columns[index]
    }
}

pub struct Table {
    /// The stem of its files' names, and its anchor in the page.
    pub name: String,
    pub heading: String,
    /// Empty if the table needs no explanation.
    pub caption: String,
    pub columns: Vec<Column>,
    pub row_count: usize,
    /// So many of the first columns say what a row is about, and are aligned left.
    pub label_columns: usize,
    pub placement: Placement,
    /// Readers come for a ranking's table, so the page never folds it under its plot.
    pub is_ranking: bool,
    pub plot: Option<Plot>,
}

impl Table {
    pub fn new<Row>(
        name: impl Into<String>,
        heading: impl Into<String>,
        columns: Columns<Row>,
    ) -> Self {
        let name = name.into();
        let Columns { rows, columns } = columns;
        Self {
            placement: Placement::Section(name.clone()),
            name,
            heading: heading.into(),
            caption: String::new(),
            row_count: rows.len(),
            label_columns: columns
                .iter()
                .take_while(|column| column.is_words())
                .count(),
            columns,
            is_ranking: false,
            plot: None,
        }
    }

    pub fn with_caption(mut self, caption: impl Into<String>) -> Self {
        self.caption = caption.into();
        self
    }

    /// Says in its heading, and on its plot, that its figures are within the budget of comments.
    pub fn within(mut self, budget: Option<CommentBudget>) -> Self {
        if let Some(budget) = budget {
            let label = format!(", within {budget}");
            self.heading += &label;
            if let Some(plot) = &mut self.plot {
                *plot.measure_mut() += &label;
            }
        }
        self
    }

    pub fn with_label_columns(mut self, count: usize) -> Self {
        self.label_columns = count;
        self
    }

    pub fn placed(mut self, placement: Placement) -> Self {
        self.placement = placement;
        self
    }

    pub fn marked_as_ranking(mut self) -> Self {
        self.is_ranking = true;
        self
    }

    /// A plot with nothing to draw is dropped.
    pub fn with_plot(mut self, plot: Plot) -> Self {
        if !plot.is_empty() {
            self.plot = Some(plot);
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.row_count == 0
    }

    pub fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = &Cell>> {
        (0..self.row_count)
            .map(move |index| self.columns.iter().map(move |column| &column.cells[index]))
    }

    pub fn has_rough_interval(&self) -> bool {
        self.rows()
            .flatten()
            .filter_map(Cell::figure)
            .any(|figure| figure.is_rough)
    }
}
