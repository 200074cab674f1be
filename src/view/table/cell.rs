//! What stands in a cell of a table. Each format has its own way to write these values.

use crate::model::estimate::{Estimate, Needed};
use crate::model::evaluation::Recall;
use crate::view::link::Link;
use crate::view::plot::{Figure, Unit};

/// `None` is a figure that is not defined, unless a variant says otherwise.
pub enum Cell {
    Words(String),
    Count {
        count: Option<usize>,
        link: Option<Link>,
    },
    /// A figure that has no interval.
    Number(Option<f64>, Unit),
    PValue(Option<f64>),
    Figure(Figure),
    /// A rate with the counts that it comes from.
    Fraction(Fraction),
    /// The same, except that the report leaves the counts out.
    Rate(Fraction),
    /// A fraction after the name of what it measures.
    NamedFraction(String, Fraction),
    /// One rate for each trial.
    Rates(Vec<Option<f64>>),
    /// The best and the worst rank that a condition could hold.
    RankRange(Option<(usize, usize)>),
    RankWithScore {
        rank: Option<usize>,
        score: Option<f64>,
        /// Otherwise the score is an F-score.
        is_recall: bool,
    },
    /// The sample that would settle a comparison.
    ToSettle(Option<Needed>),
    Cases {
        judged: usize,
        failed: usize,
        not_run: usize,
    },
    /// A mean cost. It is unknown if some call had no price, which is not the same as undefined.
    MeanCost {
        figure: Figure,
        is_known: bool,
    },
    /// A sum in US dollars. If the total is unknown, a part of it may still be known.
    TotalCost {
        total: Option<f64>,
        known: f64,
    },
    /// A sum of calls or tokens. `None` is unknown.
    Total(Option<u128>),
}

impl Cell {
    pub fn count(count: Option<usize>) -> Self {
        Self::Count { count, link: None }
    }

    pub fn linked_count(count: usize, link: Link) -> Self {
        Self::Count {
            count: Some(count),
            link: Some(link),
        }
    }

    pub fn p_value(p_value: f64) -> Self {
        Self::PValue(Some(p_value))
    }

    /// The figure with an interval, if the cell has one.
    pub fn figure(&self) -> Option<&Figure> {
        match self {
            Self::Figure(figure) | Self::MeanCost { figure, .. } => Some(figure),
            Self::Fraction(fraction) | Self::Rate(fraction) | Self::NamedFraction(_, fraction) => {
                Some(&fraction.rate)
            }
            _ => None,
        }
    }
}

impl From<&str> for Cell {
    fn from(words: &str) -> Self {
        Self::Words(words.to_owned())
    }
}

impl From<&String> for Cell {
    fn from(words: &String) -> Self {
        Self::Words(words.clone())
    }
}

impl From<String> for Cell {
    fn from(words: String) -> Self {
        Self::Words(words)
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::count(Some(count))
    }
}

impl From<Figure> for Cell {
    fn from(figure: Figure) -> Self {
        Self::Figure(figure)
    }
}

impl From<Fraction> for Cell {
    fn from(fraction: Fraction) -> Self {
        Self::Fraction(fraction)
    }
}

pub struct Fraction {
    pub part: usize,
    pub whole: usize,
    pub rate: Figure,
}

impl Fraction {
    /// `prs` is the number of PRs that the rate's interval rests on.
    pub fn new(part: usize, whole: usize, rate: Estimate, prs: usize) -> Self {
        Self {
            part,
            whole,
            rate: Figure::new(rate, Unit::Percent, prs),
        }
    }

    /// Nothing out of nothing.
    pub fn undefined() -> Self {
        Self::new(0, 0, Estimate::default(), 0)
    }

    pub fn from_recall(recall: &Recall, prs: usize) -> Self {
        let rate = Estimate {
            value: recall.recall,
            interval: recall.interval,
        };
        Self::new(recall.matches, recall.total, rate, prs)
    }

    pub fn linked(mut self, link: Link) -> Self {
        self.rate = self.rate.linked(link);
        self
    }
}
