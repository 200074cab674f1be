//! Dates as forges and people write them.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::{rfc2822, strtime::BrokenDownTime};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

/// An instant that keeps its spelling, so that it is written back as it was read.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Moment {
    text: String,
    start: Timestamp,
    end: Timestamp,
}

impl Moment {
    pub fn instant(&self) -> Timestamp {
        self.start
    }

    /// The last instant that it covers: for a bare date, the end of that day.
    pub fn end(&self) -> Timestamp {
        self.end
    }

    /// The day, in UTC.
    pub fn date(&self) -> Date {
        TimeZone::UTC.to_datetime(self.start).date()
    }
}

impl std::str::FromStr for Moment {
    type Err = String;

    /// Without a zone, the time is in UTC.
    fn from_str(text: &str) -> Result<Self, String> {
        match parse_iso_8601(text.trim()).or_else(|| parse_other_formats(text.trim())) {
            Some(Period { start, end }) => Ok(Self {
                text: text.to_owned(),
                start,
                end,
            }),
            None => Err(format!(
                "`{text}` is not an ISO 8601 date such as 2026-03-31 or 2026-03-31T12:00:00Z"
            )),
        }
    }
}

/// The first and the last instant that a text covers. They differ only for a bare date.
struct Period {
    start: Timestamp,
    end: Timestamp,
}

impl Period {
    fn from_instant(instant: Timestamp) -> Self {
        Self {
            start: instant,
            end: instant,
        }
    }
}

fn parse_iso_8601(text: &str) -> Option<Period> {
    if let Ok(instant) = text.parse() {
        return Some(Period::from_instant(instant));
    }
    let start: DateTime = text.parse().ok()?;
    let has_time = text.contains(['T', 't', ' ']);
    let end = if has_time {
        start
    } else {
        start.date().to_datetime(Time::MAX)
    };
    Some(Period {
        start: TimeZone::UTC.to_timestamp(start).ok()?,
        end: TimeZone::UTC.to_timestamp(end).ok()?,
    })
}

/// Accepts only formats in which the day cannot be mistaken for the month.
fn parse_other_formats(text: &str) -> Option<Period> {
    const DATES: [&str; 9] = [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%d %B %Y",
        "%d %b %Y",
        "%d-%b-%Y",
        "%B %d, %Y",
        "%b %d, %Y",
        "%d.%m.%Y",
    ];
    if let Ok(instant) = rfc2822::DateTimeParser::new().parse_timestamp(text) {
        return Some(Period::from_instant(instant));
    }
    DATES
        .iter()
        .find_map(|format| parse_with_date_format(format, text))
}

/// Reads a date in `format`, which a time may follow. The year must be written in full.
fn parse_with_date_format(format: &str, text: &str) -> Option<Period> {
    let (fields, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
    let date = fields.to_date().ok()?;
    if date.year() < 1000 {
        return None;
    }
    let rest = text.get(length..)?;
    if rest.is_empty() {
        return parse_iso_8601(&date.to_string());
    }
    let time = rest
        .strip_prefix([' ', 'T', ','])?
        .trim_end_matches("UTC")
        .trim_end_matches("GMT");
    if !time.contains(':') {
        return None;
    }
    parse_iso_8601(&format!("{date}T{}", time.replace(' ', "")))
}

impl TryFrom<String> for Moment {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl std::fmt::Display for Moment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

impl From<Timestamp> for Moment {
    fn from(instant: Timestamp) -> Self {
        Self {
            text: instant.to_string(),
            start: instant,
            end: instant,
        }
    }
}

impl From<Moment> for String {
    fn from(moment: Moment) -> Self {
        moment.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moment(text: &str) -> Moment {
        text.parse().unwrap()
    }

    #[test]
    fn spellings_of_one_instant_agree() {
        for text in [
            "2026-03-31T12:00:00.000Z",
            "2026-03-31T14:00:00+02:00",
            "2026-03-31 12:00:00",
            "2026-03-31 12:00:00 UTC",
            "2026-03-31 14:00:00 +0200",
            "2026/3/31 12:00",
            "Tue, 31 Mar 2026 12:00:00 GMT",
            "March 31, 2026, 12:00",
        ] {
            assert_eq!(
                moment(text).instant(),
                moment("2026-03-31T12:00:00Z").instant(),
                "{text}"
            );
            assert_eq!(moment(text).end(), moment(text).instant(), "{text}");
        }
    }

    #[test]
    fn a_bare_date_covers_its_whole_day() {
        for day in [
            "2026-03-31",
            "2026/03/31",
            "31 March 2026",
            "31-MAR-2026",
            "Mar 31, 2026",
            "31.3.2026",
        ]
        .map(moment)
        {
            assert_eq!(
                day.instant(),
                moment("2026-03-31T00:00:00Z").instant(),
                "{day:?}"
            );
            assert!(day.end() >= moment("2026-03-31T23:59:59.9Z").instant());
            assert!(day.end() < moment("2026-04-01").instant());
        }
    }

    #[test]
    fn an_ambiguous_date_is_refused() {
        for text in [
            "01/02/2026",
            "01/02/03",
            "01-02-03",
            "1.2.26",
            "1 Feb 26",
            "2026/03/31 12:00 CST",
            "2026/02/30",
        ] {
            assert!(
                text.parse::<Moment>().unwrap_err().contains("ISO 8601"),
                "{text}"
            );
        }
    }
}
