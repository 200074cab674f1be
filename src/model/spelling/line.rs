//! The ways to write a line number. Of a range or a list, the first line counts.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::is_placeholder;

/// A value that names no line, and does not say that there is none.
#[derive(Debug, PartialEq, Eq)]
pub struct NotALine;

/// `Ok(None)` where the value says that there is no line, as null and `N/A` do.
pub fn from_value(value: &Value) -> Result<Option<u64>, NotALine> {
    match value {
        Value::Null => Ok(None),
        Value::String(text) => from_text(text),
        Value::Number(number) => from_text(&number.to_string()),
        Value::Array(lines) => lines.first().map_or(Ok(None), from_value),
        Value::Object(range) => {
            let start = ["start", "start_line", "from", "line"]
                .into_iter()
                .find_map(|name| range.get(name));
            from_value(start.ok_or(NotALine)?)
        }
        Value::Bool(_) => Err(NotALine),
    }
}

/// `1,400` and `1.400` are refused, since each could be one number or two.
pub fn from_text(text: &str) -> Result<Option<u64>, NotALine> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?xi) \A
            [\#~+:]? (?: (?: lines? | ln | l | r | 第 ) [.:]? \s* [\#l]? )?
            ([0-9]+) (?: [.,]0{1,2} )?
            # The end of a range, a column, or further lines.
            (?: \s* (?: [-‐‑–—−~〜～:;&、] | \.{2,3} | … | to | through | and | , ) \s* (?: [lr]?[0-9]+ | end ) )*
            (?: \s* 行目? | \+ | \s+ \( [^()]* \) )?
            \z";
        Regex::new(pattern).expect("the pattern is valid")
    });
    static GROUPED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\A[^0-9]*[0-9]{1,3},[0-9]{3}\b").expect("the pattern is valid")
    });
    if is_placeholder(text) {
        return Ok(None);
    }
    let is_wrapping = |c: char| c.is_whitespace() || "`[]".contains(c);
    let text: String = text
        .trim_matches(is_wrapping)
        .chars()
        .map(ascii_digit)
        .collect();
    if GROUPED.is_match(&text) {
        return Err(NotALine);
    }
    let found = LINE.captures(&text).ok_or(NotALine)?;
    found[1].parse().map(Some).map_err(|_| NotALine)
}

/// East Asian keyboards type digits of full width. Any other character stays as it is.
fn ascii_digit(c: char) -> char {
    match c {
        '０'..='９' => char::from_digit(c as u32 - '０' as u32, 10).unwrap_or(c),
        _ => c,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_spelling_gives_the_first_line() {
        let spellings = json!([
            12, 12.0, "12", " 12 ", "012", "12.0", "12,00", "+12", "~12", "12+", "`12`", "１２",
            "L12", "l12", "#L12", "R12", "line 12", "Line: 12", "Ln. 12", "第12行", "12行目",
            "12-15", "12 – 15", "12—15", "L12-L15", "lines 12 to 15", "12..15", "12~15", "12-end",
            "12:5", "12:5-14:1", "12,15", "12, 150", "12 and 20", "[12, 15]", "12 (new file)",
            [12, 15], ["L12"], {"start": 12, "end": 15}, {"start": {"line": 12}},
        ]);
        for value in spellings.as_array().unwrap() {
            assert_eq!(from_value(value), Ok(Some(12)), "{value}");
        }
    }

    #[test]
    fn no_line_is_told_from_one_that_cannot_be_read() {
        for value in json!([null, "", "N/A", "—", "(none)", []])
            .as_array()
            .unwrap()
        {
            assert_eq!(from_value(value), Ok(None), "{value}");
        }
        let unclear = json!([
            -1, 12.5, true, "1,400", "1.400", "1 400", "12-Jan", "1/12/2024", "the top",
            "99999999999999999999999", {"end": 15},
        ]);
        for value in unclear.as_array().unwrap() {
            assert_eq!(from_value(value), Err(NotALine), "{value}");
        }
    }
}
