//! A file's content, divided into lines once, however many patches it is compared with.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use git2::Oid;
use sha1::{Digest, Sha1};

use super::parse::Hunk;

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

    /// The blob `id`, if applying `hunks` to this text gives exactly that. Making it so is much faster than reading it.
    pub fn patched_to(&self, hunks: &[Hunk], id: Oid) -> Option<Self> {
        let start_of = |line: usize| self.lines.get(line).map_or(self.text.len(), |it| it.start);
        let mut text = String::with_capacity(self.text.len());
        let mut passed = 0;
        for hunk in hunks {
            text += self.text.get(start_of(passed)..start_of(hunk.old_offset))?;
            passed = hunk.old_offset;
            for line in &hunk.lines {
                if !line.text.starts_with('+') {
                    passed = passed.checked_add(1)?;
                }
                if !line.text.starts_with('-') {
                    text.extend([line.text.get(1..).unwrap_or_default(), "\n"]);
                }
            }
        }
        text += &self.text[start_of(passed)..];
        let header = format!("blob {}\0", text.len());
        let hash = Sha1::new()
            .chain_update(header)
            .chain_update(&text)
            .finalize();
        (*hash == *id.as_bytes()).then(|| Self::new(text.into()))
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

    #[test]
    fn a_patched_text_stands_for_a_blob_only_if_it_has_its_hash() {
        let patch = "--- a/f\n+++ b/f\n@@ -2,2 +2,2 @@\n b\n-c\n+x\n";
        let files = super::super::parse::files(patch).ok().unwrap();
        let patched_to = |new: &str| {
            let id = Oid::hash_object(git2::ObjectType::Blob, new.as_bytes()).unwrap();
            let old = FileText::new("a\nb\nc\nd\n".into());
            old.patched_to(&files[0].hunks, id).map(|file| file.text)
        };
        assert_eq!(patched_to("a\nb\nx\nd\n").unwrap(), "a\nb\nx\nd\n");
        assert_eq!(patched_to("a\nb\nx\ne\n"), None);
    }

    proptest! {
        #![proptest_config(crate::metrics::seeded())]

        #[test]
        fn its_lines_are_the_standard_library_s_without_their_trailing_space(text in "[aé \r\n]{0,12}") {
            let file = FileText::new(text.clone().into());
            prop_assert_eq!(file.lines(), Vec::from_iter(text.lines().map(str::trim_end)));
        }
    }
}
