//! A cell in plain ASCII, as the terminal spells it: `7/22  31.8% (16 to 53)`.

use crate::model::estimate::Estimate;
use crate::view::figures::{self, UNDEFINED, UNKNOWN};
use crate::view::plot::{Figure, Unit};
use crate::view::table::{Cell, Fraction, Spelling};

pub fn spell(cell: &Cell, spelling: Spelling) -> String {
    match cell {
        Cell::Words(words) => words.clone(),
        Cell::Count { count, .. } | Cell::RankWithScore { rank: count, .. } => {
            count.map_or(UNDEFINED.to_owned(), |count| count.to_string())
        }
        Cell::Number(value, unit) => spell_number(*value, *unit),
        Cell::PValue(p_value) => p_value.map_or(UNDEFINED.to_owned(), figures::p_value),
        Cell::Figure(figure)
        | Cell::MeanCost {
            figure,
            is_known: true,
        } => spell_figure(figure, spelling),
        Cell::MeanCost {
            is_known: false, ..
        } => UNKNOWN.to_owned(),
        Cell::Fraction(fraction) | Cell::Rate(fraction) => spell_fraction(fraction, spelling),
        Cell::NamedFraction(name, fraction) => {
            format!("{name}: {}", spell_fraction(fraction, spelling))
        }
        Cell::Rates(rates) => {
            let rates: Vec<String> = rates.iter().copied().map(figures::percent).collect();
            rates.join(", ")
        }
        Cell::RankRange(range) => figures::rank_range(*range),
        Cell::ToSettle(needed) => needed.map_or(UNDEFINED.to_owned(), |needed| {
            figures::thousands(needed.comments)
        }),
        Cell::Cases {
            judged,
            failed,
            not_run,
        } => spell_cases(*judged, *failed, *not_run),
        Cell::TotalCost { total, known } => figures::cost(*total, *known),
        Cell::Total(total) => figures::count(*total),
    }
}

/// A cell's interval, for a column of its own.
pub fn spell_interval(cell: &Cell) -> String {
    match cell.figure() {
        Some(figure) if figure.is_rough => format!("{} (rough)", spell_range(figure)),
        Some(figure) => spell_range(figure),
        None => UNDEFINED.to_owned(),
    }
}

fn spell_number(value: Option<f64>, unit: Unit) -> String {
    match unit {
        Unit::Percent => figures::percent(value),
        Unit::Points => figures::points(value),
        Unit::UnsignedPoints => hundredths(value),
        Unit::Dollars => figures::decimal(value, 2),
        Unit::Plain(places) => figures::decimal(value, places),
    }
}

fn hundredths(value: Option<f64>) -> String {
    figures::decimal(value.map(|value| value * 100.0), 1)
}

fn spell_range(figure: &Figure) -> String {
    let Estimate { interval, .. } = figure.estimate;
    match figure.unit {
        Unit::Percent | Unit::UnsignedPoints => figures::percent_range(interval),
        Unit::Points => figures::points_range(interval),
        Unit::Dollars => figures::decimal_range(interval, 2),
        Unit::Plain(places) => figures::decimal_range(interval, places),
    }
}

/// ` (16 to 53)`, or nothing if the figure has no interval or the column does not show it.
fn interval_suffix(figure: &Figure, spelling: Spelling) -> String {
    let is_shown = matches!(
        spelling,
        Spelling::WithInterval | Spelling::WithoutPercentSign
    );
    if is_shown && figure.estimate.interval.is_some() {
        format!(" ({})", spell_range(figure))
    } else {
        String::new()
    }
}

fn spell_figure(figure: &Figure, spelling: Spelling) -> String {
    let value = if spelling == Spelling::WithoutPercentSign {
        hundredths(figure.estimate.value)
    } else {
        spell_number(figure.estimate.value, figure.unit)
    };
    value + &interval_suffix(figure, spelling)
}

fn spell_fraction(fraction: &Fraction, spelling: Spelling) -> String {
    let Fraction { part, whole, rate } = fraction;
    if spelling == Spelling::WithoutPercentSign {
        format!("{part}/{whole} {}", spell_figure(rate, spelling))
    } else {
        figures::share(*part, *whole) + &interval_suffix(rate, spelling)
    }
}

fn spell_cases(judged: usize, failed: usize, not_run: usize) -> String {
    let mut text = judged.to_string();
    if failed > 0 {
        text += &format!(" ({failed} failed)");
    }
    if not_run > 0 {
        text += &format!(" ({not_run} not run)");
    }
    text
}
