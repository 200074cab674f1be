//! How each kind of figure is written. Rounding happens here and nowhere earlier.

use crate::model::estimate::Estimate;
use crate::model::evaluation::rate;

/// A figure that is not defined, such as a rate of nothing.
pub const UNDEFINED: &str = "-";
pub const UNKNOWN: &str = "unknown";

/// `7/22 31.8%`
pub fn share(part: usize, whole: usize) -> String {
    rate(part, whole).map_or(UNDEFINED.to_owned(), |rate| {
        format!("{part}/{whole} {:>5.1}%", rate * 100.0)
    })
}

pub fn decimal(value: Option<f64>, places: usize) -> String {
    value.map_or(UNDEFINED.to_owned(), |value| format!("{value:.places$}"))
}

/// A difference of rates, in percentage points.
pub fn points(difference: Option<f64>) -> String {
    difference.map_or(UNDEFINED.to_owned(), |difference| {
        format!("{:+.1}", difference * 100.0)
    })
}

pub fn percent(rate: Option<f64>) -> String {
    rate.map_or(UNDEFINED.to_owned(), |rate| format!("{:.1}%", rate * 100.0))
}

/// The interval of a rate: `16 to 53`.
pub fn percent_range(interval: Option<(f64, f64)>) -> String {
    interval.map_or(UNDEFINED.to_owned(), |(low, high)| {
        format!("{:.0} to {:.0}", low * 100.0, high * 100.0)
    })
}

/// The interval of a difference: `-2.1 to +9.4`.
pub fn points_range(interval: Option<(f64, f64)>) -> String {
    interval.map_or(UNDEFINED.to_owned(), |(low, high)| {
        format!("{} to {}", points(Some(low)), points(Some(high)))
    })
}

/// `3.5 to 5.0`
pub fn decimal_range(interval: Option<(f64, f64)>, places: usize) -> String {
    interval.map_or(UNDEFINED.to_owned(), |(low, high)| {
        format!("{low:.places$} to {high:.places$}")
    })
}

/// `4.2 (3.5 to 5.0)`
pub fn estimate(estimate: Estimate, places: usize) -> String {
    let value = decimal(estimate.value, places);
    match estimate.interval {
        Some(_) => format!("{value} ({})", decimal_range(estimate.interval, places)),
        None => value,
    }
}

/// The best and the worst rank: `2 to 4`, or `2` if they are the same.
pub fn rank_range(range: Option<(usize, usize)>) -> String {
    match range {
        None => UNDEFINED.to_owned(),
        Some((best, worst)) if best == worst => best.to_string(),
        Some((best, worst)) => format!("{best} to {worst}"),
    }
}

/// `1,100`
pub fn thousands(count: u64) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", thousands(count / 1000), count % 1000)
    }
}

/// A count with its noun: `1,100 cases`.
pub fn amount(count: usize, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", thousands(count as u64))
}

/// Up to five places, so that the exact p-values of small samples show whole.
pub fn p_value(p: f64) -> String {
    if p < 0.0001 {
        format!("{p:.1e}")
    } else {
        format!("{p:.5}")
            .trim_end_matches('0')
            .trim_end_matches('.')
            .to_owned()
    }
}

/// A total that may be known only in part.
pub fn cost(total: Option<f64>, known: f64) -> String {
    match total {
        Some(total) => format!("${total:.2}"),
        None if known > 0.0 => format!("at least ${known:.2}"),
        None => UNKNOWN.to_owned(),
    }
}

pub fn count(count: Option<impl ToString>) -> String {
    count.map_or(UNKNOWN.to_owned(), |count| count.to_string())
}

/// The first `limit` characters of a text, with an ellipsis if there are more.
pub fn shortened(text: &str, limit: usize) -> String {
    match crate::prompt::cut(text, limit) {
        (start, true) => format!("{start}…"),
        (whole, false) => whole.to_owned(),
    }
}
