//! The lines in which two texts differ.

use similar::{ChangeTag, TextDiff};

use crate::error::counted;

/// At most `most` lines, each after `-` or `+`, and then a line that counts the rest.
pub fn changed_lines(old: &str, new: &str, most: usize) -> Vec<String> {
    let old = format!("{old}\n");
    let new = format!("{new}\n");
    let diff = TextDiff::from_lines(&old, &new);
    let changes: Vec<_> = diff
        .iter_all_changes()
        .filter(|change| change.tag() != ChangeTag::Equal)
        .collect();
    let added = changes
        .iter()
        .filter(|change| change.tag() == ChangeTag::Insert)
        .count();
    let removed = changes.len() - added;
    // A long removal must not crowd out what replaced it, so each kind of line can claim half of the room.
    let mut room_for_removed = most - added.min(most / 2);
    let mut room_for_added = most - removed.min(most - most / 2);
    let mut shown = Vec::new();
    for change in &changes {
        let room = match change.tag() {
            ChangeTag::Insert => &mut room_for_added,
            _ => &mut room_for_removed,
        };
        if *room > 0 {
            *room -= 1;
            shown.push(format!(
                "{}{}",
                change.tag(),
                change.value().trim_end_matches('\n')
            ));
        }
    }
    let hidden = changes.len() - shown.len();
    if hidden > 0 {
        shown.push(format!("and {}", counted(hidden, "more changed line")));
    }
    shown
}
