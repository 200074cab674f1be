//! Which line of one text is which line of another.

use super::ChangedLines;

/// Lines are numbered from 0.
pub struct Alignment {
    /// By old line.
    new_lines: Vec<Option<usize>>,
    /// By new line.
    old_lines: Vec<Option<usize>>,
}

impl Alignment {
    pub fn between(old: &[impl AsRef<str>], new: &[impl AsRef<str>]) -> Self {
        let changed = ChangedLines::between(&joined(old), &joined(new));
        let kept_old = (0..old.len()).filter(|line| !changed.removed.contains(&(*line as u64 + 1)));
        let kept_new = (0..new.len()).filter(|line| !changed.added.contains(&(*line as u64 + 1)));
        let mut alignment = Self {
            new_lines: vec![None; old.len()],
            old_lines: vec![None; new.len()],
        };
        for (old_line, new_line) in kept_old.zip(kept_new) {
            alignment.new_lines[old_line] = Some(new_line);
            alignment.old_lines[new_line] = Some(old_line);
        }
        alignment
    }

    /// `None` if the line was removed.
    pub fn new_line(&self, old_line: usize) -> Option<usize> {
        *self.new_lines.get(old_line)?
    }

    /// `None` if the line was added.
    pub fn old_line(&self, new_line: usize) -> Option<usize> {
        *self.old_lines.get(new_line)?
    }
}

fn joined(lines: &[impl AsRef<str>]) -> String {
    lines
        .iter()
        .flat_map(|line| [line.as_ref(), "\n"])
        .collect()
}
