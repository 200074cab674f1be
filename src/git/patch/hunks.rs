//! Whether the hunks of one file's patch turn its old text into its new text.

use memchr::memmem;

use super::parse::{Fault, FilePatch, Hunk};
use crate::model::lines;

const LEAVES_OUT: &str = "leaves out or misplaces some changed lines";

/// A text, and how many of its lines the hunks so far have passed.
struct Side<'a> {
    text: &'a str,
    /// What follows those lines.
    rest: &'a str,
    passed: usize,
}

impl<'a> Side<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            rest: text,
            passed: 0,
        }
    }

    /// Passes the lines up to `offset`, and returns them. `None` if that is behind, or past the end.
    fn skip_to(&mut self, offset: usize) -> Option<&'a str> {
        let (skipped, rest) = lines::split_after(self.rest, offset.checked_sub(self.passed)?)?;
        self.rest = rest;
        self.passed = offset;
        Some(skipped)
    }

    /// Passes the next line, and returns whether it is `text`.
    fn continues_with(&mut self, text: &str) -> bool {
        let Some((line, rest)) = lines::split_first(self.rest) else {
            return false;
        };
        self.rest = rest;
        self.passed += 1;
        line.trim_end() == text
    }

    /// Whether a line that was passed starts with `heading`, after any indentation.
    fn has_passed(&self, heading: &str) -> bool {
        let mut above = &self.text[..self.text.len() - self.rest.len()];
        let finder = memmem::Finder::new(heading);
        while let Some(found) = finder.find(above.as_bytes()) {
            let line_start = above[..found].rfind('\n').map_or(0, |end| end + 1);
            let (line, below) = lines::split_first(&above[line_start..]).unwrap_or_default();
            if line.trim().starts_with(heading) {
                return true;
            }
            above = below;
        }
        false
    }
}

/// White space at the end of a line does not count, since many tools drop it or change the line ends.
fn have_same_lines(old: &str, new: &str) -> bool {
    let trimmed = |text| lines::split(text).map(str::trim_end);
    old == new || trimmed(old).eq(trimmed(new))
}

pub fn check(file: &FilePatch, old: &str, new: &str) -> Result<(), Fault> {
    let mut old = Side::new(old);
    let mut new = Side::new(new);
    for hunk in &file.hunks {
        check_hunk(hunk, &mut old, &mut new)?;
    }
    if !have_same_lines(old.rest, new.rest) {
        return Err(file.header.fault(LEAVES_OUT));
    }
    Ok(())
}

fn check_hunk(hunk: &Hunk, old: &mut Side, new: &mut Side) -> Result<(), Fault> {
    let old_gap = old.skip_to(hunk.old_offset);
    let new_gap = new.skip_to(hunk.new_offset);
    let gaps = old_gap.zip(new_gap);
    if !gaps.is_some_and(|(old, new)| have_same_lines(old, new)) {
        return Err(hunk.header.fault(LEAVES_OUT));
    }
    // A heading is the start of a line above the hunk. Cutting it short may have split a character.
    let heading = hunk.heading.trim_end_matches(char::REPLACEMENT_CHARACTER);
    if !heading.is_empty() && !old.has_passed(heading) {
        return Err(hunk.header.fault("has a heading that is not in the file"));
    }
    if !hunk
        .lines
        .iter()
        .any(|line| line.text.starts_with(['+', '-']))
    {
        return Err(hunk.header.fault("opens a hunk that changes nothing"));
    }
    for line in &hunk.lines {
        // An empty line is a blank line of context that has lost its space.
        let text = line.text.get(1..).unwrap_or_default().trim_end();
        let fits_old = line.text.starts_with('+') || old.continues_with(text);
        let fits_new = line.text.starts_with('-') || new.continues_with(text);
        if !fits_old || !fits_new {
            return Err(line.fault("is not in the file there"));
        }
    }
    Ok(())
}
