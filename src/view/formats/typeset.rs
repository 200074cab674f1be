//! A cell as the page and the paper spell it: `7/22, 31.8% [16.4, 52.7]†`.

use serde::Serialize;

use super::plain;
use crate::model::estimate::ROUGH_BELOW;
use crate::model::rules::one_line;
use crate::view::figures;
use crate::view::plot::{Figure, NO_VALUE, ROUGH_SIGN, Unit};
use crate::view::table::{Cell, Fraction, Spelling, Table};

#[derive(Default, Serialize)]
pub struct Typeset {
    pub text: String,
    /// Set more lightly, after the text. Most often it is an interval.
    pub aside: String,
    pub link: Option<String>,
}

impl Typeset {
    fn from_text(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }

    fn from_figure(figure: &Figure) -> Self {
        Self {
            text: figure.value(),
            aside: figure.interval(),
            link: figure.link.clone(),
        }
    }

    /// The text and the aside together.
    pub fn line(&self) -> String {
        single_line(&format!("{} {}", self.text, self.aside))
    }
}

pub fn spell(cell: &Cell) -> Typeset {
    match cell {
        Cell::Count { count, link } => Typeset {
            text: spell_count(count.map(|count| count as u64)),
            aside: String::new(),
            link: link.as_ref().map(ToString::to_string),
        },
        Cell::Number(value, unit) => {
            Typeset::from_text(value.map_or(NO_VALUE.to_owned(), |value| unit.written(value)))
        }
        Cell::PValue(p_value) => Typeset::from_text(spell_p_value(*p_value)),
        Cell::Figure(figure)
        | Cell::MeanCost { figure, .. }
        | Cell::Rate(Fraction { rate: figure, .. }) => Typeset::from_figure(figure),
        Cell::Fraction(Fraction { part, whole, rate }) => {
            let mut typeset = Typeset::from_figure(rate);
            if *whole > 0 {
                typeset.text = format!("{part}/{whole}, {}", typeset.text);
            }
            typeset
        }
        Cell::RankWithScore { rank, score, .. } => Typeset {
            text: spell_count(rank.map(|rank| rank as u64)),
            aside: score
                .map(|score| format!("({})", Unit::Percent.written(score)))
                .unwrap_or_default(),
            link: None,
        },
        Cell::ToSettle(needed) => Typeset {
            text: spell_count(needed.map(|needed| needed.comments)),
            aside: needed
                .map(|needed| format!("for {}", Unit::UnsignedPoints.written(needed.difference)))
                .unwrap_or_default(),
            link: None,
        },
        Cell::Words(_)
        | Cell::NamedFraction(..)
        | Cell::Rates(_)
        | Cell::RankRange(_)
        | Cell::Cases { .. }
        | Cell::TotalCost { .. }
        | Cell::Total(_) => Typeset::from_text(plain::spell(cell, Spelling::WithInterval)),
    }
}

fn spell_count(count: Option<u64>) -> String {
    count.map_or(NO_VALUE.to_owned(), figures::thousands)
}

fn spell_p_value(p_value: Option<f64>) -> String {
    match p_value {
        None => NO_VALUE.to_owned(),
        Some(p_value) if p_value < 0.001 => "<0.001".to_owned(),
        Some(p_value) => format!("{p_value:.3}"),
    }
}

/// Text from the data may hold line breaks and other control characters, which would break a row.
pub fn single_line(text: &str) -> String {
    one_line(&text.replace(char::is_control, " "))
}

/// The table's caption. If the sign for a rough interval is used, the caption explains it.
pub fn caption(table: &Table) -> String {
    explaining_rough_sign(table, "Rough")
}

/// The same under the table's plot, which has its own way to mark a rough interval.
pub fn plot_caption(table: &Table) -> String {
    explaining_rough_sign(table, "Rough, and drawn dashed")
}

fn explaining_rough_sign(table: &Table, meaning: &str) -> String {
    let caption = &table.caption;
    if table.has_rough_interval() {
        format!("{caption} {ROUGH_SIGN} {meaning}: it rests on fewer than {ROUGH_BELOW} PRs.")
    } else {
        caption.clone()
    }
}
