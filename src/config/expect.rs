//! An entry of `expect:`: what a condition must achieve.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

use crate::model::estimate::Conclusion;
use crate::model::words::AnyOf;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, remote = "Self")]
pub struct Expectation {
    /// What a paper calls this claim, such as `Table 2`.
    pub name: Option<String>,
    #[schemars(with = "Option<Written>")]
    pub recall: Option<RecallBound>,
    /// Reference comments, as `pr_12/rev_840d9ffe/idx_0`.
    pub catches: Vec<String>,
    pub max_comments_per_case: Option<f64>,
    /// Of its comparison with its baseline.
    pub conclusion: Option<Conclusion>,
}

/// For the JSON Schema.
pub(super) type Entry = AnyOf<Written, Expectation>;

/// Reads either a recall alone or a mapping. It is written by hand because an untagged enum would
/// hide the error for a misspelt key.
impl<'de> Deserialize<'de> for Expectation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct RecallOrMapping;
        impl<'de> de::Visitor<'de> for RecallOrMapping {
            type Value = Expectation;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a recall such as `7/22` or `30%`, or `recall`, `catches` and `max_comments_per_case`")
            }
            fn visit_str<E: de::Error>(self, text: &str) -> Result<Expectation, E> {
                let recall = Written::Text(text.to_owned())
                    .try_into()
                    .map_err(E::custom)?;
                Ok(Expectation {
                    recall: Some(recall),
                    ..Expectation::default()
                })
            }
            fn visit_f64<E: de::Error>(self, number: f64) -> Result<Expectation, E> {
                self.visit_str(&number.to_string())
            }
            fn visit_u64<E: de::Error>(self, number: u64) -> Result<Expectation, E> {
                self.visit_str(&number.to_string())
            }
            fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Expectation, A::Error> {
                let found = Expectation::deserialize(de::value::MapAccessDeserializer::new(map))?;
                let is_empty = found.recall.is_none()
                    && found.conclusion.is_none()
                    && found.catches.is_empty()
                    && found.max_comments_per_case.is_none();
                if is_empty {
                    Err(de::Error::invalid_length(0, &self))
                } else {
                    Ok(found)
                }
            }
        }
        deserializer.deserialize_any(RecallOrMapping)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub struct RecallBound {
    text: String,
    bound: Bound,
}

#[derive(Clone, Copy, Debug)]
enum Bound {
    Exactly { matches: usize, total: usize },
    AtLeast(f64),
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a recall: exact as `7/22`, or a minimum as `0.3`, `30%` or `\">= 7/22\"`"
)]
pub(super) enum Written {
    Number(f64),
    Text(String),
}

impl RecallBound {
    pub fn is_minimum(&self) -> bool {
        matches!(self.bound, Bound::AtLeast(_))
    }

    pub fn is_met_by(&self, matches: usize, total: usize) -> bool {
        match self.bound {
            Bound::Exactly {
                matches: expected_matches,
                total: expected_total,
            } => matches == expected_matches && total == expected_total,
            // The margin absorbs the rounding of a percentage, and is far below one comment.
            Bound::AtLeast(minimum) => {
                total > 0 && matches as f64 / total as f64 >= minimum - 1e-12
            }
        }
    }
}

impl TryFrom<Written> for RecallBound {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let text = match written {
            Written::Number(number) => number.to_string(),
            Written::Text(text) => text,
        };
        let figure = text.trim().trim_start_matches(">=").trim();
        let bound = parse_bound(figure, text.trim().starts_with(">=")).ok_or_else(|| {
            format!(
                "`{text}` is not a recall: write it exact as `7/22`, or as a minimum: `0.3`, `30%` or `\">= 7/22\"`"
            )
        })?;
        Ok(Self {
            text: figure.to_owned(),
            bound,
        })
    }
}

fn parse_bound(figure: &str, is_minimum: bool) -> Option<Bound> {
    let share = if let Some((matches, total)) = figure.split_once('/') {
        let matches = matches.trim().parse().ok()?;
        let total = total.trim().parse().ok()?;
        if !is_minimum {
            if matches > total {
                return None;
            }
            return Some(Bound::Exactly { matches, total });
        }
        matches as f64 / total as f64
    } else if let Some(percent) = figure.strip_suffix('%') {
        percent.trim().parse::<f64>().ok()? / 100.0
    } else {
        figure.parse().ok()?
    };
    if (0.0..=1.0).contains(&share) {
        Some(Bound::AtLeast(share))
    } else {
        None
    }
}

impl fmt::Display for RecallBound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.bound {
            Bound::Exactly { .. } => write!(f, "exactly {}", self.text),
            Bound::AtLeast(_) => write!(f, "at least {}", self.text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_draws_its_line_where_it_says() {
        for (yaml, met, unmet) in [
            ("7/22", (7, 22), (14, 44)),
            ("7/22", (7, 22), (8, 22)),
            ("'>= 7/22'", (14, 44), (6, 22)),
            ("0.3", (3, 10), (29, 100)),
            ("7%", (7, 100), (6, 100)),
            ("0", (0, 1), (0, 0)),
        ] {
            let expectation: RecallBound = serde_saphyr::from_str(yaml).unwrap();
            assert!(expectation.is_met_by(met.0, met.1), "{yaml}");
            assert!(!expectation.is_met_by(unmet.0, unmet.1), "{yaml}");
        }
    }

    #[test]
    fn what_cannot_be_a_recall_is_refused() {
        for yaml in ["30", "23/22", "'>= 1/0'", "most", "-0.1", "[1]"] {
            assert!(
                serde_saphyr::from_str::<RecallBound>(yaml).is_err(),
                "{yaml}"
            );
        }
    }
}
