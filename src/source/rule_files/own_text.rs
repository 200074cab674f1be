//! A condition's own text, such as an AGENTS.md. People wrote it, so it is exported whole, and its links still work.

use std::path::PathBuf;

use pulldown_cmark::{Event, Parser, Tag};

use super::record::{self, HEADING};
use super::section::{self, Slot};
use crate::error::{Error, Result};
use crate::model::rules::{Rule, one_line};

/// The level of the headings just below [`HEADING`].
const TOP_LEVEL: usize = 3;
const LOWEST_LEVEL: usize = 6;

pub struct OwnText {
    /// What messages call it, such as "the rules in AGENTS.md".
    pub name: String,
    /// The file that it was read from, unless it is built in.
    pub path: Option<PathBuf>,
    /// All of the text, as the reviewer gets it.
    pub rule: Rule,
}

impl OwnText {
    pub fn new(name: String, path: Option<PathBuf>, text: String) -> Self {
        let rule = Rule {
            text,
            ..Rule::default()
        };
        Self { name, path, rule }
    }

    /// The text as it stands in a section: without the marks of an earlier export, and below our heading.
    pub(super) fn markdown(&self) -> Result<String> {
        let mut text = self.rule.text.clone();
        let is_unprintable = |c: char| c.is_control() && c != '\t';
        if let Some(index) = text.lines().position(|line| line.contains(is_unprintable)) {
            let problem = format!("{}: line {} has a control character", self.name, index + 1);
            return Err(Error::input(problem).hint("remove it, since not every tool can read one"));
        }
        if let Some(range) = section::marked(&text).map_err(|error| error.at(&self.name))? {
            let inside = record::without_our_comments(&text[range.clone()]);
            text.replace_range(range, inside.trim());
        }
        let text = with_lower_headings(&text);
        // This fails if the text leaves a fence open, which would swallow the end mark.
        Slot::find(&text, "\n").map_err(|error| error.at(&self.name))?;
        Ok(text.trim_matches('\n').to_owned())
    }
}

/// A heading of the top two levels would end the part that a tool takes for review rules.
fn with_lower_headings(text: &str) -> String {
    let mut headings = Vec::new();
    for (event, range) in Parser::new(text).into_offset_iter() {
        let is_at_margin = range.start == 0 || text[..range.start].ends_with('\n');
        if let Event::Start(Tag::Heading { level, .. }) = event
            && is_at_margin
        {
            let source = text[range.clone()].trim_end();
            let title = match source.rsplit_once('\n') {
                Some((title, _underline)) => one_line(title),
                None => source.trim_start_matches('#').trim().to_owned(),
            };
            headings.push((
                range.start..range.start + source.len(),
                level as usize,
                title,
            ));
        }
    }
    let own = headings.iter().filter(|(_, _, title)| title != HEADING);
    let top = own.map(|(_, level, _)| *level).min().unwrap_or(TOP_LEVEL);
    let mut text = text.to_owned();
    for (range, level, title) in headings.into_iter().rev() {
        if title == HEADING {
            let end = text.len() - text[range.end..].trim_start_matches('\n').len();
            text.replace_range(range.start..end, "");
        } else {
            let level = LOWEST_LEVEL.min(level + TOP_LEVEL.saturating_sub(top));
            text.replace_range(range, &format!("{} {title}", "#".repeat(level)));
        }
    }
    text
}
