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
    let numbers: Vec<String> = rule
        .source_prs
        .iter()
        .filter(|_| is_cited)
        .map(u64::to_string)
        .collect();
    match numbers.len() {
        0 => inert(&rule.text),
        1 => format!("{} (PR {})", inert(&rule.text), numbers[0]),
        _ => format!("{} (PRs {})", inert(&rule.text), numbers.join(", ")),
    }
}

impl Slot {
    /// Between the marks. Without marks: the end of the user's own section of that name, or of the text.
    pub fn find(text: &str, newline: &'static str) -> Result<Self> {
        let plain = with_line_feeds(text);
        let headings = headings(&plain);
        let (mut before, mut after);
        let start = if let Some(section) = marked(text)? {
            (before, after) = (
                text[..section.start].to_owned(),
                text[section.end..].to_owned(),
            );
            section.start
        } else {
            let next = headings.iter().skip_while(|(_, is_ours)| !is_ours).nth(1);
            let at = next.map_or(text.len(), |(at, _)| *at);
            (before, after) = (text[..at].to_owned(), text[at..].to_owned());
            let ends = plain[..at]
                .chars()
                .rev()
                .take_while(|c| c.is_whitespace())
                .filter(|c| *c == '\n')
                .count();
            // After a last line of spaces, the mark would be indented, and perhaps be taken for code.
            let fewest = usize::from(!plain[..at].ends_with('\n'));
            before += &newline.repeat(if at == 0 {
                0
            } else {
                2_usize.saturating_sub(ends).max(fewest)
            });
            after.insert_str(0, &newline.repeat(if after.is_empty() { 1 } else { 2 }));
            at
        };
        let has_heading = headings
            .iter()
            .rfind(|(at, _)| *at < start)
            .is_some_and(|(_, is_ours)| *is_ours);
        let slot = Self {
            before,
            after,
            newline,
            has_heading,
        };
        slot.check_visible().map(|()| slot)
    }

    fn check_visible(&self) -> Result<()> {
        let probe = with_line_feeds(&format!("{}{BEGIN}\n\n# probe\n", self.before));
        if headings(&probe)
            .last()
            .is_some_and(|(at, _)| *at > self.before.len())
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

/// From the start of the first mark to the end of the second. Marks in code are only quoted.
pub fn marked(text: &str) -> Result<Option<Range<usize>>> {
    let text = with_line_feeds(text).to_ascii_lowercase();
    let code: Vec<Range<usize>> = Parser::new(&text)
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))))
        .map(|(_, range)| range)
        .collect();
    let refusal = |at: usize, problem: &str| {
        Error::input(format!("line {}: {problem}", text[..at].split('\n').count()))
            .hint(format!("keep one `{BEGIN}` line and then one `{END}` line, or delete the section with its marks"))
    };
    let (mut begin, mut end) = (None, None);
    for (at, _) in text
        .match_indices(MARK)
        .filter(|(at, _)| !code.iter().any(|range| range.contains(at)))
    {
        let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        let line = text[start..].lines().next().unwrap_or_default().trim_end();
        let is = |mark: &str| line.split_whitespace().collect::<String>() == mark.replace(' ', "");
        match (is(BEGIN), is(END)) {
            (true, _) if begin.is_none() => begin = Some(start),
            (true, _) => return Err(refusal(at, "a second begin mark")),
            (_, true) if begin.is_none() => {
                return Err(refusal(at, "an end mark without a begin mark"));
            }
            (_, true) if end.is_none() => end = Some(start + line.len()),
            (_, true) => return Err(refusal(at, "a second end mark")),
            // A rule may name a mark, which is then escaped.
            _ if begin.is_some() && end.is_none() && line.starts_with("- ") => {}
            _ => return Err(refusal(at, "a damaged mark")),
        }
    }
    begin
        .map(|begin| {
            Ok(begin..end.ok_or_else(|| refusal(begin, "a begin mark without an end mark"))?)
        })
        .transpose()
}

/// The same offsets, with each lone CR as LF.
pub fn with_line_feeds(text: &str) -> String {
    text.split("\r\n")
        .map(|part| part.replace('\r', "\n"))
        .collect::<Vec<_>>()
        .join("\r\n")
}

/// Where each heading of the top two levels starts, and whether it is [`HEADING`].
fn headings(text: &str) -> Vec<(usize, bool)> {
    let heading = |(event, range): (Event, Range<usize>)| {
        let Event::Start(Tag::Heading {
            level: level @ (HeadingLevel::H1 | HeadingLevel::H2),
            ..
        }) = event
        else {
            return None;
        };
        let start = text[..range.start].rfind('\n').map_or(0, |end| end + 1);
        let title = text[range.clone()]
            .lines()
            .next()?
            .trim_matches(|c: char| c == '#' || c.is_whitespace());
        let is_ours = level == HeadingLevel::H2 && title.eq_ignore_ascii_case(HEADING);
        text[start..range.start]
            .trim()
            .is_empty()
            .then_some((start, is_ours))
    };
    Parser::new(text)
        .into_offset_iter()
        .filter_map(heading)
        .collect()
}
