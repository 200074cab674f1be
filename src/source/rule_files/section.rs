//! Our marked section of a Markdown text: where it is or goes, and what it says.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};

use super::inert::inert;
use super::record::{self, HEADING};
use super::scope::Scope;
use crate::error::{Error, Result};
use crate::model::rules::Rule;

const MARK: &str = "reviewlore:rules";
pub const BEGIN: &str = "<!-- reviewlore:rules:begin -->";
pub const END: &str = "<!-- reviewlore:rules:end -->";

/// A text with a gap where the section goes.
pub struct Slot {
    before: String,
    after: String,
    /// What stands there now, with its marks.
    pub section: Option<String>,
    newline: &'static str,
    /// Whether the gap lies under the user's own [`HEADING`].
    has_heading: bool,
}

/// A rule as it is written.
pub struct Item<'a> {
    pub rule: &'a Rule,
    /// Its scope, if the tool is to apply that.
    pub scope: Option<Scope>,
    markdown: String,
    /// What the record says of it.
    entries: String,
}

impl<'a> Item<'a> {
    /// PRs are cited by number, since a link could count against a tool's limit.
    pub fn listed(rule: &'a Rule, scope: Option<Scope>, is_cited: bool) -> Self {
        let text = match scope {
            Some(_) => inert(&rule.text),
            None => inert(&rule.instruction()),
        };
        let numbers: Vec<String> = rule.source_prs.iter().map(u64::to_string).collect();
        let markdown = match &numbers[..] {
            [number] if is_cited => format!("- {text} (PR {number})"),
            [_, ..] if is_cited => format!("- {text} (PRs {})", numbers.join(", ")),
            _ => format!("- {text}"),
        };
        Self {
            rule,
            scope,
            markdown,
            entries: record::entry(rule, &text),
        }
    }

    pub fn whole_text(rule: &'a Rule, markdown: String) -> Self {
        let lines = record::lines(&markdown);
        let checksums: Vec<String> = lines.iter().map(|line| record::checksum(line)).collect();
        Self {
            rule,
            scope: None,
            markdown,
            entries: checksums.join(" "),
        }
    }

    pub fn key(&self) -> Option<String> {
        self.scope.as_ref().map(Scope::key)
    }
}

/// What goes between the marks.
pub struct Section<'a> {
    pub origin: &'a str,
    /// The key of the scope that its items share.
    pub key: Option<&'a str>,
    pub items: &'a [&'a Item<'a>],
}

impl Section<'_> {
    fn markdown(&self, has_heading: bool) -> String {
        let mut text = format!(
            "{BEGIN}\n<!-- From {}. `relo export rules` replaces this section. -->\n",
            self.origin
        );
        let mut entries = Vec::new();
        match self.items.first().map(|item| &item.scope) {
            // A tool uses the scope to load the rules, and need not tell the model of it. So the heading does.
            Some(Some(scope)) => {
                let heading = format!("{HEADING} for {}", scope.in_markdown());
                text += &format!("\n## {heading}\n");
                entries.push(record::checksum(&heading));
            }
            Some(None) if !has_heading => text += &format!("\n## {HEADING}\n"),
            _ => {}
        }
        for group in self
            .items
            .chunk_by(|a, b| a.rule.dimension == b.rule.dimension)
        {
            let dimension = group[0].rule.dimension;
            if !dimension.is_empty() {
                text += &format!("\n### {dimension}\n");
            }
            text += "\n";
            for item in group {
                text += &format!("{}\n", item.markdown);
            }
        }
        entries.extend(self.items.iter().map(|item| item.entries.clone()));
        format!("{text}\n{}\n{END}", record::comment(self.key, &entries))
    }
}

/// A file with its sections filled.
pub struct Rendered {
    /// The whole file.
    pub text: String,
    /// The most characters of Markdown in one place: the whole file, or one of CodeRabbit's entries.
    pub characters: usize,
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
            section: marked.map(|range| text[range].to_owned()),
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

    /// The whole text, with this section.
    pub fn filled(&self, section: &Section) -> String {
        let section = section
            .markdown(self.has_heading)
            .replace('\n', self.newline);
        [&*self.before, &section, &self.after].concat()
    }

    pub fn text_around(&self) -> String {
        [&*self.before, &self.after].concat()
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
            let is_inside = begin.is_some() && end.is_none();
            let is_in_rule = is_inside && (line.starts_with("- ") || !line.contains("<!--"));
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
