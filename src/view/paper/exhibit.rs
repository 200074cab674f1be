//! A table, and perhaps its plot, in a form that every format can render.

use serde::Serialize;

use crate::model::estimate::{Estimate, ROUGH_BELOW};
use crate::model::evaluation::Recall;
use crate::model::results::POOLED;
use crate::view::figures::thousands;
use crate::view::leaderboard::possible_ranks;
use crate::view::plot::{Figure, Plot, ROUGH_SIGN, Unit};

/// Each cell with the name of its column. All rows of a table have the same columns.
pub type Cells = Vec<(String, Cell)>;

/// `cells!["Condition" => name, "Recall" => figure]`
macro_rules! cells {
    ($($column:expr => $cell:expr),+ $(,)?) => {
        vec![$(($column.to_string(), $crate::view::paper::exhibit::Cell::from($cell))),+]
    };
}
pub(crate) use cells;

/// How the page sets an exhibit.
pub enum Standing {
    /// With its name in the contents.
    Section(String),
    /// Of the section before it.
    Part,
    Folded,
}

pub struct Exhibit {
    /// Of its files, and of its place in the page.
    pub name: String,
    pub standing: Standing,
    pub heading: String,
    caption: String,
    pub rows: Vec<Cells>,
    pub plot: Option<Plot>,
}

impl Exhibit {
    pub fn new(
        name: &str,
        heading: &str,
        caption: &str,
        rows: impl IntoIterator<Item = Cells>,
    ) -> Self {
        let rows = rows.into_iter().collect();
        let standing = Standing::Section(name.to_owned());
        Self {
            name: name.to_owned(),
            standing,
            heading: heading.to_owned(),
            caption: caption.to_owned(),
            rows,
            plot: None,
        }
    }

    pub fn standing(self, standing: Standing) -> Self {
        Self { standing, ..self }
    }

    pub fn with_plot(self, plot: Plot) -> Self {
        Self {
            plot: (!plot.is_empty()).then_some(plot),
            ..self
        }
    }

    /// With the meaning of the sign for a rough interval, if it is used.
    pub fn caption(&self, is_plot_shown: bool) -> String {
        if !self
            .rows
            .iter()
            .flatten()
            .any(|(_, cell)| cell.aside.ends_with(ROUGH_SIGN))
        {
            return self.caption.clone();
        }
        let dashed = if is_plot_shown {
            ", and drawn dashed"
        } else {
            ""
        };
        format!(
            "{} {ROUGH_SIGN} Rough{dashed}: it rests on fewer than {ROUGH_BELOW} PRs.",
            self.caption
        )
    }

    /// The first row, which stands for the columns.
    pub fn columns(&self) -> &[(String, Cell)] {
        self.rows.first().map_or(&[], Vec::as_slice)
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Cell {
    pub text: String,
    /// Set more lightly, after the text: most often an interval.
    pub aside: String,
    pub link: Option<String>,
    /// Its columns in a CSV file: the ending of each one's name, and a plain number. Words have none.
    #[serde(skip)]
    pub numbers: Vec<(&'static str, Option<f64>)>,
}

impl Cell {
    pub fn number(value: Option<f64>, unit: Unit) -> Self {
        Self::written(value, |value| unit.written(value))
    }

    pub fn count(count: Option<u64>) -> Self {
        Self::written(count.map(|count| count as f64), |count| {
            thousands(count as u64)
        })
    }

    pub fn p_value(p: f64) -> Self {
        Self::written(Some(p), |p| {
            if p < 0.001 {
                "<0.001".to_owned()
            } else {
                format!("{p:.3}")
            }
        })
    }

    /// The best and the worst rank: `2 to 4`.
    pub fn ranks(range: Option<(usize, usize)>) -> Self {
        let (best, worst) = range
            .map(|(best, worst)| (best as f64, worst as f64))
            .unzip();
        Self {
            text: possible_ranks(range),
            numbers: vec![("_best", best), ("_worst", worst)],
            ..Self::default()
        }
    }

    fn written(value: Option<f64>, write: impl Fn(f64) -> String) -> Self {
        Self {
            text: value.map_or("–".to_owned(), write),
            numbers: vec![("", value)],
            ..Self::default()
        }
    }

    /// `7/22`, with the interval of the rate.
    pub fn fraction(part: usize, whole: usize, rate: Figure) -> Self {
        let mut cell = Self::from(rate);
        cell.numbers
            .extend([("_count", Some(part as f64)), ("_of", Some(whole as f64))]);
        if whole > 0 {
            Self {
                text: format!("{part}/{whole}, {}", cell.text),
                ..cell
            }
        } else {
            cell
        }
    }

    pub fn linked(self, link: impl ToString) -> Self {
        Self {
            link: Some(link.to_string()),
            ..self
        }
    }

    pub fn is_words(&self) -> bool {
        self.numbers.is_empty()
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            ..Self::default()
        }
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::count(Some(count as u64))
    }
}

impl From<Figure> for Cell {
    fn from(figure: Figure) -> Self {
        let (low, high) = figure.estimate.interval.unzip();
        let is_rough = low.map(|_| f64::from(figure.is_rough));
        let numbers = vec![
            ("", figure.estimate.value),
            ("_low", low),
            ("_high", high),
            ("_rough", is_rough),
        ];
        Self {
            text: figure.value(),
            aside: figure.interval(),
            link: figure.link,
            numbers,
        }
    }
}

pub fn rate_of(recall: &Recall, prs: usize) -> Figure {
    Figure::new(
        Estimate {
            value: recall.recall,
            interval: recall.interval,
        },
        Unit::Percent,
        prs,
    )
}

/// A project's name as the heading of its rows in a plot.
pub fn group_heading(project: &str) -> String {
    if project == POOLED {
        "All histories, pooled"
    } else {
        project
    }
    .to_owned()
}
