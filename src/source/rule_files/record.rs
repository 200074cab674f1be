//! The record that a section keeps of its own lines, and those lines as they are once a formatter's work is taken off.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::Regex;
use sha2::{Digest, Sha256};

use crate::model::rules::{Rule, one_line};
use crate::model::taxonomy;
use crate::workspace::text;

/// Codex looks for this heading. Every target gets it, since one file often serves several.
pub const HEADING: &str = "Code Review Rules";

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

static RECORD: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?m)^[ \t]*<!--\s*Checksums(?:\s+for\s+(\w+))?:([\w\s+/:]*)-->"));
static MARK_OR_NOTE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?m)^[ \t]*<!--\s*(?:(?i:reviewlore:rules:)\s*\w+|From\s[^>]*replaces\s+this\s+section\.)\s*-->",
    )
});

/// What the record says of one line.
pub struct Entry {
    pub checksum: String,
    /// The id of its rule, if learning may reword that rule.
    pub id: Option<String>,
}

/// A section as it is now.
pub struct Found {
    pub lines: Vec<String>,
    /// The first release wrote none.
    pub record: Option<Vec<Entry>>,
    /// The key of its scope, if it has one.
    pub key: Option<String>,
}

impl Found {
    pub fn read(section: &str) -> Self {
        let section = text::normalized(section);
        let mut record = None;
        let mut key = None;
        // A merge of two exports can leave two records.
        for parts in RECORD.captures_iter(&section) {
            key = parts.get(1).map(|key| key.as_str().to_owned());
            let entries = parts[2].split_whitespace().map(|word| {
                let (id, checksum) = word.split_once(':').unzip();
                Entry {
                    checksum: checksum.unwrap_or(word).to_owned(),
                    id: id.map(str::to_owned),
                }
            });
            record.get_or_insert_with(Vec::new).extend(entries);
        }
        Self {
            lines: lines(&without_our_comments(&section)),
            record,
            key,
        }
    }
}

/// The line that holds the record.
pub fn comment(key: Option<&str>, entries: &[String]) -> String {
    let scope = key.map_or(String::new(), |key| format!(" for {key}"));
    one_line(&format!("<!-- Checksums{scope}: {} -->", entries.join(" ")))
}

/// What the record says of a rule that is written as this line.
pub fn entry(rule: &Rule, line: &str) -> String {
    match lasting_id(rule) {
        Some(id) => format!("{id}:{}", checksum(line)),
        None => checksum(line),
    }
}

/// Only a distilled rule keeps its id when it is reworded, so no other id is worth its room.
pub fn lasting_id(rule: &Rule) -> Option<&str> {
    let id = rule.distilled.id.as_str();
    let is_word = !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric());
    (is_word && !rule.distilled.precedents.is_empty()).then_some(id)
}

pub fn without_our_comments(section: &str) -> String {
    let without_record = RECORD.replace_all(section, "");
    MARK_OR_NOTE.replace_all(&without_record, "").into_owned()
}

/// Each list item, paragraph and heading on one line, without its sign. The headings that any section may have are left out.
pub fn lines(markdown: &str) -> Vec<String> {
    static ITEM: LazyLock<Regex> = LazyLock::new(|| regex(r"^(?:[-*+]|\d+[.)])\s+(.+)"));
    static ATX_HEADING: LazyLock<Regex> = LazyLock::new(|| regex(r"^#+\s+(.*?)(?:\s+#+)?$"));
    // A blank line, a ruler, the line under a heading or a table's head, or a fence.
    static WORDLESS: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^(?:[-=*_|:>\s]*|(?:```+|~~~+)\s*\w*)$"));

    let mut lines: Vec<String> = Vec::new();
    let mut is_continued = false;
    for line in markdown.lines().map(one_line) {
        let line = line.as_str();
        if let Some(item) = ITEM.captures(line) {
            lines.push(item[1].to_owned());
            is_continued = true;
        } else if WORDLESS.is_match(line) {
            is_continued = false;
        } else if let Some(heading) = ATX_HEADING.captures(line) {
            if !is_our_heading(&heading[1]) {
                lines.push(heading[1].to_owned());
            }
            is_continued = false;
        } else if is_continued && let Some(above) = lines.last_mut() {
            let is_quote = above.starts_with('>');
            let rest = if is_quote {
                line.trim_start_matches('>')
            } else {
                line
            };
            *above = one_line(&format!("{above} {rest}"));
        } else if !is_our_heading(line) {
            lines.push(line.to_owned());
            is_continued = true;
        }
    }
    lines
}

fn is_our_heading(title: &str) -> bool {
    let is_dimension = taxonomy::DIMENSIONS
        .iter()
        .any(|dimension| dimension.name == title);
    title == HEADING || is_dimension
}

pub fn without_citation(line: &str) -> &str {
    static CITATION: LazyLock<Regex> = LazyLock::new(|| regex(r"(?: \(PRs? [\d, ]+\))+$"));
    CITATION
        .find(line)
        .map_or(line, |citation| &line[..citation.start()])
}

/// Four characters that stay the same when a formatter changes the line's escapes, its signs of emphasis, the length of
/// its runs of backticks, or its spaces other than those between words. The PRs that it cites do not count either.
pub fn checksum(line: &str) -> String {
    let unescaped = without_citation(line)
        .replace('\\', "")
        .replace("&lt;", "<")
        .replace("&#96;", "`")
        .replace('_', "*");
    let is_in_word = |c: char| c.is_ascii_alphanumeric();
    let mut plain = String::new();
    for word in unescaped.split_whitespace() {
        if plain.ends_with(is_in_word) && word.starts_with(is_in_word) {
            plain.push(' ');
        }
        for c in word.chars() {
            if c != '`' || !plain.ends_with('`') {
                plain.push(c);
            }
        }
    }
    STANDARD.encode(&Sha256::digest(plain)[..3])
}
