//! Our marked section of a Markdown text: where it is or goes, and what it says.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};

use super::inert::inert;
use crate::error::{Error, Result};
use crate::model::rules::Rule;

const MARK: &str = "reviewlore:rules";
const BEGIN: &str = "<!-- reviewlore:rules:begin -->";
const END: &str = "<!-- reviewlore:rules:end -->";
/// Codex looks for this heading. Every target gets it, since one file often serves several.
const HEADING: &str = "Code Review Rules";

/// A text with a gap where the section goes.
pub struct Slot {
    before: String,
    after: String,
    newline: &'static str,
    /// Whether the gap lies under the user's own [`HEADING`].
    has_heading: bool,
}

/// A rule as it is listed. PRs are cited by number, since a link could count against a tool's limit.
pub fn item(rule: &Rule, is_cited: bool) -> String {
    let text = inert(&rule.instruction());
    if !is_cited {
        return text;
    }
    let numbers: Vec<String> = rule.source_prs.iter().map(u64::to_string).collect();
    match &numbers[..] {
        [] => text,
        [number] => format!("{text} (PR {number})"),
        _ => format!("{text} (PRs {})", numbers.join(", ")),
    }
}

impl Slot {
    /// The slot is between the marks. Without marks, it is at the end of the user's own section under [`HEADING`], or
    /// else at the end of the text.
    pub fn find(text: &str, newline: &'static str) -> Result<Self> {
        let plain = with_line_feeds(text);
        let headings = headings(&plain);
        let marked = marked(text)?;
        let gap = marked.clone().unwrap_or_else(|| {
            let next = headings
                .iter()
                .skip_while(|heading| !heading.is_ours)
                .nth(1);
            let end = next.map_or(text.len(), |heading| heading.start);
            end..end
        });
        let mut before = text[..gap.start].to_owned();
        let mut after = text[gap.end..].to_owned();
        if marked.is_none() {
            before += &newline.repeat(line_breaks_to_add(&plain[..gap.start]));
            after.insert_str(0, &newline.repeat(if after.is_empty() { 1 } else { 2 }));
        }
        let heading_above = headings.iter().rfind(|heading| heading.start < gap.start);
        let slot = Self {
            before,
            after,
            newline,
            has_heading: heading_above.is_some_and(|heading| heading.is_ours),
        };
        slot.check_visible()?;
        Ok(slot)
    }

    /// Puts a heading into the slot, to see whether a Markdown reader would take it for one.
    fn check_visible(&self) -> Result<()> {
        let probe = with_line_feeds(&format!("{}{BEGIN}\n\n# probe\n", self.before));
        if let Some(last) = headings(&probe).last()
            && last.start > self.before.len()
        {
            return Ok(());
        }
        Err(
            Error::input("a code fence or HTML block is never closed, and would swallow the rules")
                .hint("close it"),
        )
    }

    /// The whole text, with these items under their dimensions.
    pub fn filled<'a>(
        &self,
        origin: &str,
        items: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> String {
        let mut section = format!(
            "{BEGIN}\n<!-- From {origin}. `relo export rules` replaces this section. -->\n"
        );
        if !self.has_heading {
            section += &format!("\n## {HEADING}\n");
        }
        let mut last = None;
        for (dimension, item) in items {
            if last.replace(dimension) != Some(dimension) {
                section += &format!("\n### {dimension}\n\n");
            }
            section += &format!("- {item}\n");
        }
        section += &format!("\n{END}");
        [
            &*self.before,
            &section.replace('\n', self.newline),
            &self.after,
        ]
        .concat()
    }
}

/// How many line breaks must follow `before`, so that a blank line sets the section apart from it.
fn line_breaks_to_add(before: &str) -> usize {
    if before.is_empty() {
        return 0;
    }
    let trailing_space = &before[before.trim_end().len()..];
    let missing = 2_usize.saturating_sub(trailing_space.matches('\n').count());
    if before.ends_with('\n') {
        missing
    } else {
        // After a last line of spaces, the mark would be indented, and perhaps be taken for code.
        missing.max(1)
    }
}

/// The range from the start of the first mark to the end of the second. Marks inside code do not count.
pub fn marked(text: &str) -> Result<Option<Range<usize>>> {
    let text = with_line_feeds(text).to_ascii_lowercase();
    let code: Vec<Range<usize>> = Parser::new(&text)
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))))
        .map(|(_, range)| range)
        .collect();
    let refusal = |offset: usize, problem: &str| {
        let line = text[..offset].split('\n').count();
        let hint = format!(
            "keep one `{BEGIN}` line and then one `{END}` line, or delete the section with its marks"
        );
        Err(Error::input(format!("line {line}: {problem}")).hint(hint))
    };
    let mut begin = None;
    let mut end = None;
    for (offset, _) in text.match_indices(MARK) {
        if code.iter().any(|range| range.contains(&offset)) {
            continue;
        }
        let start = line_start(&text, offset);
        let line = text[start..].lines().next().unwrap_or_default().trim_end();
        if is_mark(line, BEGIN) {
            if begin.is_some() {
                return refusal(offset, "a second begin mark");
            }
            begin = Some(start);
        } else if is_mark(line, END) {
            if begin.is_none() {
                return refusal(offset, "an end mark without a begin mark");
            }
            if end.is_some() {
                return refusal(offset, "a second end mark");
            }
            end = Some(start + line.len());
        } else {
            // A rule may name a mark, which is then escaped.
            let is_in_rule = begin.is_some() && end.is_none() && line.starts_with("- ");
            if !is_in_rule {
                return refusal(offset, "a damaged mark");
            }
        }
    }
    match (begin, end) {
        (Some(begin), Some(end)) => Ok(Some(begin..end)),
        (Some(begin), None) => refusal(begin, "a begin mark without an end mark"),
        (None, _) => Ok(None),
    }
}

/// Spaces do not matter.
fn is_mark(line: &str, mark: &str) -> bool {
    line.split_whitespace().collect::<String>() == mark.replace(' ', "")
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |end| end + 1)
}

/// The text with each lone CR replaced by LF, which keeps all offsets.
pub fn with_line_feeds(text: &str) -> String {
    text.split("\r\n")
        .map(|part| part.replace('\r', "\n"))
        .collect::<Vec<_>>()
        .join("\r\n")
}

struct Heading {
    /// The offset of its line.
    start: usize,
    /// Whether it is [`HEADING`].
    is_ours: bool,
}

/// The headings of the top two levels, apart from those that follow the sign of a quote or a list item.
fn headings(text: &str) -> Vec<Heading> {
    let mut headings = Vec::new();
    for (event, range) in Parser::new(text).into_offset_iter() {
        let Event::Start(Tag::Heading { level, .. }) = event else {
            continue;
        };
        let start = line_start(text, range.start);
        let starts_line = text[start..range.start].trim().is_empty();
        if starts_line
            && level <= HeadingLevel::H2
            && let Some(line) = text[range].lines().next()
        {
            let title = line.trim_matches(|c: char| c == '#' || c.is_whitespace());
            let is_ours = level == HeadingLevel::H2 && title.eq_ignore_ascii_case(HEADING);
            headings.push(Heading { start, is_ours });
        }
    }
    headings
}
