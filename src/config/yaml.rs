//! Parses the config, and says what is wrong with it in a user's words and not a deserialiser's.

use super::Settings;
use crate::error::{Error, Result};

const PLAINER: [(&str, &str); 13] = [
    (", set DuplicateKeyPolicy in Options if acceptable", ""),
    (
        "cannot deserialize null into string; use Option<String>",
        "a value is missing",
    ),
    ("expected mapping start", "expected `key: value` lines here"),
    ("expected sequence start", "expected a list here"),
    ("a nonzero usize", "a whole number above 0"),
    ("a nonzero u8", "a whole number above 0"),
    ("a nonzero u16", "a whole number above 0"),
    ("a nonzero u32", "a whole number above 0"),
    ("invalid u8", "expected a whole number up to 255"),
    ("invalid u16", "expected a whole number up to 65535"),
    ("invalid u32", "expected a whole number"),
    ("invalid u64", "expected a whole number"),
    ("invalid floating point", "expected a number"),
];

/// The parser's limits, which docs/limits.md states. The first that fits counts.
const LIMITS: [(&str, &str); 4] = [
    ("recursion limit", "it is nested too deeply"),
    ("budget breached: Depth", "it is nested too deeply"),
    ("budget breached: Alias", "it has too many aliases"),
    (
        "budget breached",
        "it has too many values, or aliases that expand to too many",
    ),
];
/// Of the line at fault, so many characters are shown.
const SHOWN: usize = 200;

pub fn parse(file: &str, yaml: &str) -> Result<Settings> {
    serde_saphyr::from_str(yaml).map_err(|error| {
        let at = error.location();
        let place = at.map_or(file.to_owned(), |at| {
            format!("{file}:{}:{}", at.line(), at.column())
        });
        if let serde_saphyr::Error::SerdeUnknownField {
            field, expected, ..
        } = error.without_snippet()
        {
            return Error::unknown("key", field, expected.iter().copied()).at(place);
        }
        let message = error.without_snippet().to_string();
        let problem = message
            .rsplit_once(" at line ")
            .map_or(&*message, |(problem, _)| problem);
        let problem = LIMITS
            .iter()
            .find(|(theirs, _)| problem.contains(theirs))
            .map_or(problem, |(_, ours)| ours);
        let problem = PLAINER
            .iter()
            .fold(problem.to_owned(), |problem, (theirs, ours)| {
                problem.replace(theirs, ours)
            });
        let line = at.and_then(|at| {
            yaml.lines()
                .nth(usize::try_from(at.line()).ok()?.checked_sub(1)?)
        });
        let line = line.map(|line| line.trim().chars().take(SHOWN).collect::<String>());
        // Shown as an escape, since it looks like the space that YAML wants.
        let line = line.map_or(String::new(), |line| {
            format!("\n  {}", line.replace('\u{a0}', "\\u{a0}"))
        });
        Error::input(problem + &line).at(place)
    })
}
