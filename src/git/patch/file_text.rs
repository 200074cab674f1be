//! A file's content, as a patch is compared with it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use git2::Oid;
use sha1::{Digest, Sha1};

use super::parse::Hunk;
use crate::model::lines;

/// Git looks this far into a file for a zero byte, which makes it binary.
const BINARY_PROBE: usize = 8000;

/// The revisions of one PR and of its neighbours share most of their files, so the recent ones are enough.
const MOST_KEPT: usize = 64;

#[derive(Default)]
pub struct FileText {
    pub is_binary: bool,
    pub text: String,
}

impl FileText {
    pub fn new(content: Vec<u8>) -> Self {
        let is_binary = is_binary(&content);
        let text = String::from_utf8(content)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        Self { is_binary, text }
    }

    /// The blob `id`, if applying `hunks` to this text gives exactly that. Making it so is much faster than reading it.
    pub fn patched_to(&self, hunks: &[Hunk], id: Oid) -> Option<Self> {
        let mut text = String::with_capacity(self.text.len());
        let mut rest = self.text.as_str();
        let mut passed = 0;
        for hunk in hunks {
            let (unchanged, from_hunk) =
                lines::split_after(rest, hunk.old_offset.checked_sub(passed)?)?;
            text += unchanged;
            let mut old_length = 0;
            for line in &hunk.lines {
                if !line.text.starts_with('+') {
                    old_length += 1;
                }
                if !line.text.starts_with('-') {
                    text.extend([line.text.get(1..).unwrap_or_default(), "\n"]);
                }
            }
            (_, rest) = lines::split_after(from_hunk, old_length)?;
            passed = hunk.old_offset + old_length;
        }
        text += rest;
        let header = format!("blob {}\0", text.len());
        let hash = Sha1::new()
            .chain_update(header)
            .chain_update(&text)
            .finalize();
        let is_binary = is_binary(text.as_bytes());
        (*hash == *id.as_bytes()).then_some(Self { is_binary, text })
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
}
