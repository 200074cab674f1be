//! Whether the hunks of one file's patch turn its old text into its new text.

use super::parse::{Fault, FilePatch, Hunk};

const LEAVES_OUT: &str = "leaves out or misplaces some changed lines";

/// A text, and how many of its lines the hunks so far have passed.
struct Side<'a> {
    lines: Vec<&'a str>,
    passed: usize,
}

impl<'a> Side<'a> {
    fn new(lines: Vec<&'a str>) -> Self {
        Self { lines, passed: 0 }
    }

    /// Passes the lines up to `offset`, and returns them. `None` if that is behind, or past the end.
    fn skip_to(&mut self, offset: usize) -> Option<&[&'a str]> {
        let start = std::mem::replace(&mut self.passed, offset);
        self.lines.get(start..offset)
    }

    /// Passes the next line, and returns whether it is `text`.
    fn continues_with(&mut self, text: &str) -> bool {
        self.passed += 1;
        self.lines.get(self.passed - 1) == Some(&text)
    }

    fn rest(&self) -> &[&'a str] {
        &self.lines[self.passed..]
    }
}

/// `old` and `new` are the lines of the two texts, without white space at their ends.
pub fn check(file: &FilePatch, old: Vec<&str>, new: Vec<&str>) -> Result<(), Fault> {
    let mut old = Side::new(old);
    let mut new = Side::new(new);
    for hunk in &file.hunks {
        check_hunk(hunk, &mut old, &mut new)?;
    }
    if old.rest() != new.rest() {
        return Err(file.header.fault(LEAVES_OUT));
    }
    Ok(())
}

fn check_hunk(hunk: &Hunk, old: &mut Side, new: &mut Side) -> Result<(), Fault> {
    let old_gap = old.skip_to(hunk.old_offset);
    let new_gap = new.skip_to(hunk.new_offset);
    if old_gap.is_none() || old_gap != new_gap {
        return Err(hunk.header.fault(LEAVES_OUT));
    }
    // A heading is the start of a line above the hunk. Cutting it short may have split a character.
    let heading = hunk.heading.trim_end_matches(char::REPLACEMENT_CHARACTER);
    let mut above = old.lines[..old.passed].iter().rev();
    if !heading.is_empty() && !above.any(|line| line.trim_start().starts_with(heading)) {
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
