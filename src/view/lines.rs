//! The lines in which two texts differ.

use similar::{ChangeTag, TextDiff};

use crate::error::counted;

pub fn changed_lines(old: &str, new: &str, most: usize) -> Vec<String> {
    let (old, new) = (format!("{old}\n"), format!("{new}\n"));
    let diff = TextDiff::from_lines(&old, &new);
    let changed = diff
        .iter_all_changes()
        .filter(|change| change.tag() != ChangeTag::Equal);
    let lines: Vec<String> = changed
        .map(|change| format!("{}{}", change.tag(), change.value().trim_end_matches('\n')))
        .collect();
    // A long removal must not crowd out what replaced it.
    let added = lines.iter().filter(|line| line.starts_with('+')).count();
    let mut room = [
        most - added.min(most / 2),
        most - (lines.len() - added).min(most - most / 2),
    ];
    let mut fits = |line: &&String| {
        let left = &mut room[usize::from(line.starts_with('+'))];
        std::mem::replace(left, left.saturating_sub(1)) > 0
    };
    let mut shown: Vec<String> = lines.iter().filter(&mut fits).cloned().collect();
    if shown.len() < lines.len() {
        shown.push(format!(
            "and {}",
            counted(lines.len() - shown.len(), "more changed line")
        ));
    }
    shown
}
