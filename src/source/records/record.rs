//! One record, whose fields go by any of their usual names.

use serde_json::{Map, Value};

use super::pr::{pr_address, pr_number};
use super::pr_name::PrName;
use crate::error::{Error, Result};
use crate::model::case::Severity;
use crate::model::span::{Side, Span};
use crate::model::spelling::{is_placeholder, line};
use crate::model::task::flat_name;
use crate::workspace::text;

/// The names that a field may go by. Of each list, the first name that a record has counts.
pub const CASE: &[&str] = &[
    "case",
    "case_id",
    "pr",
    "pr_url",
    "pr_link",
    "pr_number",
    "pr_id",
    "pull_request",
    "pull_request_url",
    "mr",
    "merge_request",
    "url",
    "link",
];
pub const TEXT: &[&str] = &["comment", "golden_comment", "text", "body", "message"];
pub const REPOSITORY: &[&str] = &["repository", "repo"];
pub const FILE: &[&str] = &[
    "file_path",
    "file",
    "path",
    "filepath",
    "file_name",
    "filename",
];
const LINE: &[&str] = &[
    "original_line",
    "line_number",
    "line",
    "linenumber",
    "line_no",
    "lineno",
    "line_num",
    "lines",
    "line_s",
    "line_numbers",
    "line_range",
    "start_line",
    "startline",
    "line_start",
    "from_line",
];
const LAST_LINE: &[&str] = &["to_line", "end_line", "endline", "line_end"];
/// It is read only if it is `left` or `right`.
const SIDE: &[&str] = &["side"];
const SEVERITY: &[&str] = &["severity", "importance"];
/// It is read as the severity only if it is one, since teams also rank by `P1` or `2`.
const PRIORITY: &[&str] = &["priority"];
/// It is read as the file only if it is one word, such as `src/a.py:14`.
const LOCATION: &[&str] = &["location"];

/// Where a comment sits, as its record writes it.
pub struct FileAndLine {
    pub file: Option<String>,
    pub line: Option<u64>,
    pub span: Option<Span>,
    /// Whether the record gives its last line first. `line` and `span` have them in order.
    pub is_reversed: bool,
}

pub struct Record {
    /// The file and the row.
    pub place: String,
    pub is_from_aacr: bool,
    fields: Map<String, Value>,
}

/// `PR Title` and `pr-title` are `pr_title`.
pub fn column_name(name: &str) -> String {
    let words = name
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

impl Record {
    /// A bare string is a comment's text.
    pub(super) fn new(place: String, value: Value) -> Result<Self> {
        let fields = match value {
            Value::Object(fields) => fields
                .into_iter()
                .map(|(name, value)| (column_name(&name), value))
                .collect(),
            text @ Value::String(_) => Map::from_iter([(TEXT[0].to_owned(), text)]),
            _ => return Err(Error::input("it is not an object").at(place)),
        };
        Ok(Self {
            place,
            is_from_aacr: false,
            fields,
        })
    }

    /// From now on, the field `name` goes by `new_name`.
    pub fn rename(&mut self, name: &str, new_name: &str) {
        if let Some(value) = self.fields.remove(name) {
            self.fields.insert(new_name.to_owned(), value);
        }
    }

    pub fn error(&self, problem: impl Into<String>) -> Error {
        Error::input(problem).at(&self.place)
    }

    pub fn has(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.fields.contains_key(*name))
    }

    pub fn is_null(&self, names: &[&str]) -> bool {
        names
            .iter()
            .any(|name| self.fields.get(*name).is_some_and(Value::is_null))
    }

    /// `None` if it is absent, null or blank.
    pub fn value(&self, names: &[&str]) -> Option<&Value> {
        let mut found = names.iter().filter_map(|name| self.fields.get(*name));
        found.find(|value| {
            !value.is_null() && value.as_str().is_none_or(|text| !text.trim().is_empty())
        })
    }

    pub fn text(&self, names: &[&str]) -> Result<Option<String>> {
        match self.value(names) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text::normalized(text).trim_start().to_owned())),
            Some(Value::Number(number)) => Ok(Some(number.to_string())),
            Some(_) => Err(self.error(format!("its {} is not text", names[0]))),
        }
    }

    /// As [`Self::text`], and also `None` for a placeholder such as `N/A`.
    pub fn optional(&self, names: &[&str]) -> Result<Option<String>> {
        Ok(self.text(names)?.filter(|text| !is_placeholder(text)))
    }

    /// As it is written.
    pub fn severity(&self) -> Result<Option<String>> {
        Ok(self
            .optional(SEVERITY)?
            .or(self.priority().map(str::to_owned)))
    }

    fn priority(&self) -> Option<&str> {
        let priority = self.value(PRIORITY)?.as_str()?.trim();
        priority.parse::<Severity>().is_ok().then_some(priority)
    }

    fn location(&self) -> Option<&str> {
        let location = self.value(LOCATION)?.as_str()?.trim();
        let is_path =
            location.contains(['/', '\\', '.']) && !location.contains(char::is_whitespace);
        (is_path && !is_placeholder(location)).then_some(location)
    }

    /// Its first field that holds any text.
    pub(super) fn first_text(&self) -> Option<&str> {
        let mut texts = self.fields.values().filter_map(Value::as_str);
        texts.find(|text| !text.trim().is_empty())
    }

    /// The names of the fields that have a value, but that neither this type reads nor `known` lists.
    pub(super) fn unread(&self, known: &[&[&str]]) -> impl Iterator<Item = &str> {
        let url = self.pr_url();
        let is_read = move |name: &str, value: &Value| {
            let own_lists = [CASE, TEXT, REPOSITORY, FILE, LINE, LAST_LINE, SEVERITY];
            own_lists
                .iter()
                .chain(known)
                .any(|names| names.contains(&name))
                || (PRIORITY.contains(&name) && self.priority().is_some())
                || (SIDE.contains(&name) && self.side().is_some())
                || (LOCATION.contains(&name) && self.location().is_some())
                || value.as_str().is_some_and(|text| Some(text.trim()) == url)
        };
        self.fields
            .iter()
            .filter(|(name, value)| {
                !name.is_empty() && !value.is_null() && !value.as_str().is_some_and(is_placeholder)
            })
            .filter(move |(name, value)| !is_read(name, value))
            .map(|(name, _)| name.as_str())
    }

    /// A field that holds a PR's address, whatever it is called. The PR that fixed a bug is not the one to review.
    pub fn pr_url(&self) -> Option<&str> {
        let others = self
            .fields
            .keys()
            .map(String::as_str)
            .filter(|name| !TEXT.contains(name) && !name.starts_with("original"))
            .filter(|name| !name.split('_').any(|word| word.starts_with("fix")));
        let mut texts = CASE
            .iter()
            .copied()
            .chain(others)
            .filter_map(|name| Some(self.fields.get(name)?.as_str()?.trim()));
        texts.find(|text| pr_address(text).is_some() && !text.contains(char::is_whitespace))
    }

    /// Which case it is about. A bare number names a PR only within its repository, if it gives one.
    pub fn case(&self) -> Result<Option<String>> {
        let name = self.text(CASE)?;
        let has_own_id = self.value(&["case", "case_id"]).is_some();
        if !has_own_id && let Some(url) = self.pr_url() {
            return Ok(Some(url.to_owned()));
        }
        let Some(name) = name else {
            return Ok(None);
        };
        // An id such as `pr_12` is the user's own choice, so it gets no repository before it.
        let number = match PrName::parse(&name) {
            Some(pr) if pr.repo.is_empty() && !has_own_id => Some(pr.number),
            _ => pr_number(&name),
        };
        let repo = self
            .value(REPOSITORY)
            .and_then(Value::as_str)
            .filter(|repo| !is_placeholder(repo));
        match (number, repo) {
            (Some(number), Some(repo)) => Ok(Some(format!("{}#{number}", flat_name(repo.trim())))),
            (None, _) if is_broken_cell(&name) => {
                let error = self.error(format!("`{name}` does not name a PR"));
                Err(error.hint("give its URL, or its number in plain digits"))
            }
            _ => Ok(Some(name)),
        }
    }

    pub fn file_and_line(&self) -> Result<FileAndLine> {
        let file = self.optional(FILE)?.or(self.location().map(str::to_owned));
        let mut line = self.line(LINE)?;
        let mut last_line = self.line(LAST_LINE)?;
        let is_reversed = last_line.is_some() && last_line < line;
        if is_reversed || line.is_none() {
            std::mem::swap(&mut line, &mut last_line);
        }
        let span = Span {
            last_line,
            side: self.side(),
        };
        Ok(FileAndLine {
            file,
            line,
            span: (span != Span::default()).then_some(span),
            is_reversed,
        })
    }

    fn line(&self, names: &[&str]) -> Result<Option<u64>> {
        let written = self.value(names).unwrap_or(&Value::Null);
        line::from_value(written).map_err(|_| {
            let text = written
                .as_str()
                .map_or_else(|| written.to_string(), str::to_owned);
            self.error(format!("`{text}` is not a line number"))
                .hint("write plain digits, as in 1400 or 1400-1410")
        })
    }

    fn side(&self) -> Option<Side> {
        self.value(SIDE)?.as_str()?.parse().ok()
    }

    /// The records in its list of this name.
    pub fn list(&self, name: &str) -> Result<Option<Vec<Record>>> {
        match self.fields.get(name) {
            Some(Value::Array(items)) => {
                let mut records = Vec::new();
                for (item, number) in items.iter().zip(1..) {
                    let place = format!("{}, {name} {number}", self.place);
                    records.push(Record::new(place, item.clone())?);
                }
                Ok(Some(records))
            }
            Some(_) if self.has(TEXT) => Ok(None),
            Some(_) => Err(self.error(format!("its `{name}` is not a list"))),
            None => Ok(None),
        }
    }
}

/// Whether this is what a spreadsheet or a data frame leaves in a cell that has gone wrong, such as `#REF!` or `1.2E+05`.
fn is_broken_cell(text: &str) -> bool {
    let ungrouped = text.replace(|c: char| c.is_whitespace() || matches!(c, ',' | '\''), "");
    text.starts_with('#')
        || ungrouped.parse::<f64>().is_ok()
        || text.chars().all(char::is_numeric)
        || is_placeholder(text)
}
