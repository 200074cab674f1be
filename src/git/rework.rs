//! Which lines of a revision its author changed before the merge. What a rebase brought in is not the author's.
//!
//! Nor is what a merge of the target branch brought in, or the renaming of a file. A conflict that was resolved on a
//! line does count as a change of that line.

use super::{Alignment, Ends, Repository};
use crate::error::Result;
use crate::model::pull_request::Sha;

impl Repository {
    /// For each line of a file of the `reviewed` change, whether the `merged` change reworks it. A line is reworked if
    /// it was replaced or removed, or if lines were inserted right beside it.
    pub fn reworked_lines(&self, reviewed: &Ends, merged: &Ends, path: &str) -> Result<Vec<bool>> {
        let before = self.lines(&reviewed.new, path)?;
        let merged_path = self.path_in(&reviewed.new, &merged.new, path)?;
        let after = self.lines(&merged.new, &merged_path)?;
        if before == after {
            return Ok(vec![false; before.len()]);
        }
        let mut rebase = None;
        if reviewed.old != merged.old {
            let old_base = self.lines_in_base(reviewed, path)?;
            let new_base = self.lines_in_base(merged, &merged_path)?;
            if old_base != new_base {
                rebase = Some(Rebase::new(&old_base, &before, &new_base, &after));
            }
        }
        Ok(reworked(&before, &after, rebase.as_ref()))
    }

    fn lines_in_base(&self, change: &Ends, path: &str) -> Result<Vec<String>> {
        let old_path = self.path_in(&change.new, &change.old, path)?;
        self.lines(&change.old, &old_path)
    }

    /// Whether `head` is `start` with only ordinary commits on top, so that nothing was rebased or merged in.
    pub fn continues(&self, start: &Sha, head: &Sha) -> bool {
        if self.merge_base(start, head).as_ref() != Some(start) {
            return false;
        }
        let mut commit = head.clone();
        while commit != *start {
            match (self.parent_count(&commit), self.first_parent(&commit)) {
                (Some(1), Some(parent)) => commit = parent,
                _ => return false,
            }
        }
        true
    }
}

/// What the target branch did to a file between the bases of two revisions.
struct Rebase {
    old_base_to_before: Alignment,
    old_base_to_new_base: Alignment,
    new_base_to_after: Alignment,
}

impl Rebase {
    fn new(old_base: &[String], before: &[String], new_base: &[String], after: &[String]) -> Self {
        Self {
            old_base_to_before: Alignment::between(old_base, before),
            old_base_to_new_base: Alignment::between(old_base, new_base),
            new_base_to_after: Alignment::between(new_base, after),
        }
    }

    fn removed(&self, line_before: usize) -> bool {
        let in_base = self.old_base_to_before.old_line(line_before);
        in_base.is_some_and(|line| self.old_base_to_new_base.new_line(line).is_none())
    }

    fn added(&self, line_after: usize) -> bool {
        let in_base = self.new_base_to_after.old_line(line_after);
        in_base.is_some_and(|line| self.old_base_to_new_base.old_line(line).is_none())
    }
}

fn reworked(before: &[String], after: &[String], rebase: Option<&Rebase>) -> Vec<bool> {
    let alignment = Alignment::between(before, after);
    let kept = (0..before.len()).filter_map(|line| Some((line, alignment.new_line(line)?)));
    let mut is_reworked = vec![false; before.len()];
    // Each edit lies between two kept lines, or between one and an end of the file.
    let mut start_before = 0;
    let mut start_after = 0;
    for (end_before, end_after) in kept.chain([(before.len(), after.len())]) {
        let mut lines: Vec<usize> = (start_before..end_before)
            .filter(|line| !rebase.is_some_and(|rebase| rebase.removed(*line)))
            .collect();
        let has_insertion =
            (start_after..end_after).any(|line| !rebase.is_some_and(|rebase| rebase.added(line)));
        if lines.is_empty() && has_insertion {
            lines.extend(start_before.checked_sub(1));
            if end_before < before.len() {
                lines.push(end_before);
            }
        }
        for line in lines {
            is_reworked[line] = true;
        }
        start_before = end_before + 1;
        start_after = end_after + 1;
    }
    is_reworked
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is a line. Gives the letters of `before` that were reworked.
    fn reworked_letters(old_base: &str, before: &str, new_base: &str, after: &str) -> String {
        let file = |letters: &str| Vec::from_iter(letters.chars().map(String::from));
        let rebase = Rebase::new(
            &file(old_base),
            &file(before),
            &file(new_base),
            &file(after),
        );
        let marks = reworked(&file(before), &file(after), Some(&rebase));
        let marked = before.chars().zip(marks).filter(|(_, mark)| *mark);
        marked.map(|(letter, _)| letter).collect()
    }

    #[test]
    fn a_line_is_reworked_if_it_goes_or_gets_a_new_neighbour() {
        for (after, expected) in [
            ("aXYb", ""),
            ("aZYb", "X"),
            ("aYb", "X"),
            ("aXZYb", "XY"),
            ("ZaXYb", "a"),
            ("aXYbZ", "b"),
            ("", "aXYb"),
        ] {
            assert_eq!(reworked_letters("ab", "aXYb", "ab", after), expected);
        }
    }

    #[test]
    fn what_the_target_branch_did_is_no_rework() {
        for (new_base, after, expected) in [
            ("ubc", "uXbc", ""),
            ("aubc", "aXubc", ""),
            ("ac", "aXc", ""),
            ("ubc", "uZbc", "X"),
            ("uabc", "uaXbZ", "c"),
            ("uabc", "uabc", "X"),
        ] {
            let found = reworked_letters("abc", "aXbc", new_base, after);
            assert_eq!(found, expected, "{after}");
        }
    }

    #[test]
    fn bringing_a_removed_line_back_is_rework() {
        assert_eq!(reworked_letters("abc", "ac", "abcu", "abcu"), "ac");
    }
}
