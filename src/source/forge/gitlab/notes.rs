//! What GitLab says of a merge request, and where a note was before pushes moved it.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::model::pull_request::Sha;
use crate::model::time::Moment;
use crate::source::forge::anchor::{Anchor, ReportedPosition};
use crate::source::forge::fetched::EditHistory;

#[derive(Deserialize)]
pub struct MergeRequest {
    pub iid: u64,
    pub title: String,
    pub description: Option<String>,
    pub author: Option<Account>,
    pub merged_at: Option<Moment>,
    pub updated_at: Moment,
    pub target_branch: String,
    pub sha: Option<Sha>,
    pub merge_commit_sha: Option<Sha>,
    pub squash_commit_sha: Option<Sha>,
    pub user_notes_count: Option<usize>,
    pub diff_refs: Option<DiffRefs>,
}

#[derive(Deserialize)]
pub struct DiffRefs {
    pub base_sha: Option<Sha>,
}

#[derive(Deserialize)]
pub struct Account {
    pub id: u64,
    pub username: String,
}

/// The diff after one push.
#[derive(Deserialize)]
pub struct Version {
    pub head_commit_sha: Option<Sha>,
    pub base_commit_sha: Option<Sha>,
    pub created_at: Moment,
}

#[derive(Deserialize)]
pub struct Discussion {
    pub id: String,
    pub notes: Vec<Note>,
}

#[derive(Deserialize)]
pub struct Note {
    pub id: u64,
    pub body: String,
    pub author: Option<Account>,
    pub created_at: Moment,
    pub updated_at: Option<Moment>,
    system: Option<bool>,
    /// Only the project's members see it. Older releases call that `confidential`.
    internal: Option<bool>,
    confidential: Option<bool>,
    pub resolved: Option<bool>,
    pub position: Option<Position>,
}

#[derive(Deserialize)]
pub struct Position {
    start_sha: Option<Sha>,
    base_sha: Option<Sha>,
    head_sha: Option<Sha>,
    old_path: Option<String>,
    new_path: Option<String>,
    old_line: Option<u64>,
    new_line: Option<u64>,
}

impl Discussion {
    /// Every reply in a thread that opens with an internal note is internal too, whatever its own mark says.
    pub fn drop_internal_notes(&mut self) {
        if self.notes.first().is_some_and(Note::is_internal) {
            self.notes.clear();
        }
        self.notes.retain(|note| !note.is_internal());
    }
}

impl Note {
    pub fn is_internal(&self) -> bool {
        self.internal == Some(true) || self.confidential == Some(true)
    }

    pub fn is_system(&self) -> bool {
        self.system == Some(true)
    }

    pub fn anchor(&self, versions: &[Version]) -> Option<Anchor> {
        let position = self.position.as_ref()?;
        let reported = position.head_sha.as_ref()?;
        let path = position.new_path.clone().or(position.old_path.clone())?;
        let (earlier, later): (Vec<_>, Vec<_>) = versions
            .iter()
            .partition(|version| version.created_at.instant() <= self.created_at.instant());
        let is_reported = |version: &&Version| version.head_commit_sha.as_ref() == Some(reported);
        // If the reported head was pushed only after the note, GitLab has moved the note, and it was written on the
        // newest version of its time. Any other head is trusted: the reviewer may have been looking at an older
        // version or a single commit.
        let was_moved = later.iter().any(is_reported) && !earlier.iter().any(is_reported);
        let head = match earlier
            .iter()
            .max_by_key(|version| version.created_at.instant())
        {
            Some(newest) if was_moved => newest.head_commit_sha.as_ref().unwrap_or(reported),
            _ => reported,
        };
        // Where two versions are compared, the old side is the earlier one's head.
        let is_head = |sha: &&Sha| {
            versions
                .iter()
                .any(|version| version.head_commit_sha.as_ref() == Some(sha))
        };
        let old_side = position
            .start_sha
            .as_ref()
            .filter(is_head)
            .or(position.base_sha.as_ref());
        let reported_position = match (position.new_line, position.old_line.zip(old_side)) {
            (Some(line), _) => ReportedPosition::Line {
                commit: reported.clone(),
                path: path.clone(),
                line,
                is_old: false,
            },
            (None, Some((line, commit))) => {
                let path = position.old_path.clone().unwrap_or(path.clone());
                ReportedPosition::Line {
                    commit: commit.clone(),
                    path,
                    line,
                    is_old: true,
                }
            }
            (None, None) => ReportedPosition::File,
        };
        Some(Anchor {
            head: Some(head.clone()),
            path,
            reported_position,
        })
    }
}

/// The titles that were replaced, as the system's notes report them.
pub fn titles<'a>(notes: impl IntoIterator<Item = &'a Note>) -> EditHistory {
    let mut replaced = Vec::new();
    for note in notes {
        if note.is_system()
            && let Some(title) = previous_title(&note.body)
        {
            replaced.push((note.created_at.instant(), title));
        }
    }
    EditHistory(replaced)
}

/// Older releases write the note in Markdown, and newer ones in HTML. Both mark the words that changed.
fn previous_title(note: &str) -> Option<String> {
    static MARKS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{-|-\}|\\([[:punct:]])").expect("the pattern is valid"));
    static SPANS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("</?span[^>]*>").expect("the pattern is valid"));
    let titles = note
        .trim_start_matches("<p>")
        .strip_prefix("changed title from ")?;
    if let Some(markdown) = titles.strip_prefix("**") {
        let (marked_title, _) = markdown.split_once("** to **")?;
        return Some(MARKS.replace_all(marked_title, "$1").into_owned());
    }
    let (_, after_tag) = titles.split_once('>')?;
    let (marked_title, _) = after_tag.split_once("</code>")?;
    let mut title = SPANS.replace_all(marked_title, "").into_owned();
    let entities = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&#39;", "'"),
        ("&amp;", "&"),
    ];
    for (entity, plain) in entities {
        title = title.replace(entity, plain);
    }
    Some(title)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_of_a_title_note_give_the_old_title() {
        let html = r#"<p>changed title from <code class="idiff">Use <span class="idiff left deletion">a_b</span> &amp; c</code> to <code class="idiff">Use</code></p>"#;
        for note in [
            r"changed title from **Use {-a\_b-} & c** to **Use {+d+} & c**",
            html,
        ] {
            assert_eq!(previous_title(note).as_deref(), Some("Use a_b & c"));
        }
        assert_eq!(previous_title("changed the description"), None);
    }
}
