//! Parses the config, and says what is wrong with it in a user's words and not a deserialiser's.

use super::Settings;
use crate::error::{Error, Result};

/// Phrases in the parser's messages, and what a user is shown in their place.
const REWORDINGS: [(&str, &str); 13] = [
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

/// The parser's limits, which docs/limits.md states. The first entry that matches is used.
const LIMITS: [(&str, &str); 4] = [
    ("recursion limit", "it is nested too deeply"),
    ("budget breached: Depth", "it is nested too deeply"),
    ("budget breached: Alias", "it has too many aliases"),
    (
        "budget breached",
        "it has too many values, or aliases that expand to too many",
    ),
];
/// How much of the faulty line an error shows.
const MAX_SHOWN_CHARACTERS: usize = 200;

pub fn parse(file: &str, yaml: &str) -> Result<Settings> {
    serde_saphyr::from_str(yaml).map_err(|error| explain(&error, file, yaml))
}

fn explain(error: &serde_saphyr::Error, file: &str, yaml: &str) -> Error {
    let location = error.location();
    let place = match location {
        Some(location) => format!("{file}:{}:{}", location.line(), location.column()),
        None => file.to_owned(),
    };
    if let serde_saphyr::Error::SerdeUnknownField {
        field, expected, ..
    } = error.without_snippet()
    {
        return Error::unknown("key", field, expected.iter().copied()).at(place);
    }
    let mut problem = reword(&error.without_snippet().to_string());
    if let Some(location) = location
        && let Ok(line_number) = usize::try_from(location.line())
        && let Some(line) = shown_line(yaml, line_number)
    {
        problem.push_str("\n  ");
        problem.push_str(&line);
    }
    let has_unquoted_bot = problem.contains("flow mapping")
        && ["[bot]}", "[bot] ", "[bot],"]
            .iter()
            .any(|end| problem.contains(end));
    let error = Error::input(problem).at(place);
    if has_unquoted_bot {
        return error.hint("put a login that ends in [bot] in quotes");
    }
    error
}

fn reword(message: &str) -> String {
    let mut problem = match message.rsplit_once(" at line ") {
        Some((problem, _)) => problem,
        None => message,
    };
    if let Some((_, ours)) = LIMITS.iter().find(|(theirs, _)| problem.contains(theirs)) {
        problem = ours;
    }
    let mut problem = problem.to_owned();
    for (theirs, ours) in REWORDINGS {
        problem = problem.replace(theirs, ours);
    }
    problem
}

fn shown_line(yaml: &str, line_number: usize) -> Option<String> {
    let line = yaml.lines().nth(line_number.checked_sub(1)?)?;
    let shortened: String = line.trim().chars().take(MAX_SHOWN_CHARACTERS).collect();
    // A no-break space is shown as an escape, since it looks like the space that YAML wants.
    Some(shortened.replace('\u{a0}', "\\u{a0}"))
}
