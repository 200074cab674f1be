//! A file's content, divided into lines once, however many patches it is compared with.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use git2::Oid;

/// Git looks this far into a file for a zero byte, which makes it binary.
const BINARY_PROBE: usize = 8000;

/// The revisions of one PR and of its neighbours share most of their files, so the recent ones are enough.
const MOST_KEPT: usize = 256;

#[derive(Default)]
pub struct FileText {
    pub is_binary: bool,
    text: String,
    lines: Vec<Range<usize>>,
}

impl FileText {
    pub fn new(content: Vec<u8>) -> Self {
        let is_binary = is_binary(&content);
        let text = String::from_utf8(content)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        let mut lines = Vec::new();
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
            if start < text.len() {
                lines.push(start..start + text[start..end].trim_end().len());
            }
            start = end + 1;
        }
        Self {
            is_binary,
            text,
            lines,
        }
    }

    /// White space at the end of a line does not count, since many tools drop it or change the line ends.
    pub fn lines(&self) -> Vec<&str> {
        let line = |range: &Range<usize>| &self.text[range.clone()];
        self.lines.iter().map(line).collect()
    }
}

/// The files that were read last, by the id of their blob.
#[derive(Default)]
pub struct RecentFiles(RefCell<HashMap<Oid, Arc<FileText>>>);

impl RecentFiles {
    pub fn get(&self, id: Oid) -> Option<Arc<FileText>> {
        self.0.borrow().get(&id).cloned()
    }

    pub fn keep(&self, id: Oid, file: FileText) -> Arc<FileText> {
        let mut files = self.0.borrow_mut();
        if files.len() == MOST_KEPT {
            files.clear();
        }
        files.entry(id).or_insert(Arc::new(file)).clone()
    }
}

pub fn is_binary(content: &[u8]) -> bool {
    content[..content.len().min(BINARY_PROBE)].contains(&0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::metrics::seeded())]

        #[test]
        fn its_lines_are_the_standard_library_s_without_their_trailing_space(text in "[aé \r\n]{0,12}") {
            let file = FileText::new(text.clone().into());
            prop_assert_eq!(file.lines(), Vec::from_iter(text.lines().map(str::trim_end)));
        }
    }
}
