//! Dates as forges and people write them.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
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

    /// Reads ISO 8601. Without a zone, the time is in UTC.
    fn from_str(text: &str) -> Result<Self, String> {
        let trimmed = text.trim();
        let utc = |civil: DateTime| TimeZone::UTC.to_timestamp(civil);
        let span = trimmed.parse::<Timestamp>().map(|at| (at, at)).or_else(|_| {
            let civil: DateTime = trimmed.parse()?;
            let has_time = trimmed.contains(['T', 't', ' ']);
            let end = if has_time { civil } else { civil.date().to_datetime(Time::MAX) };
            Ok::<_, jiff::Error>((utc(civil)?, utc(end)?))
        });
        match span {
            Ok((start, end)) => Ok(Self { text: text.to_owned(), start, end }),
            Err(_) => Err(format!("`{text}` is not an ISO 8601 date such as 2026-03-31 or 2026-03-31T12:00:00Z")),
        }
    }
}

impl TryFrom<String> for Moment {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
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
        for text in ["2026-03-31T12:00:00.000Z", "2026-03-31T14:00:00+02:00", "2026-03-31 12:00:00"] {
            assert_eq!(moment(text).instant(), moment("2026-03-31T12:00:00Z").instant(), "{text}");
            assert_eq!(moment(text).end(), moment(text).instant(), "{text}");
        }
    }

    #[test]
    fn a_bare_date_covers_its_whole_day() {
        let day = moment("2026-03-31");
        assert!(day.end() >= moment("2026-03-31T23:59:59.9Z").instant());
        assert!(day.end() < moment("2026-04-01").instant());
    }

    #[test]
    fn an_ambiguous_date_is_refused() {
        assert!("01/02/2026".parse::<Moment>().unwrap_err().contains("ISO 8601"));
    }
}
