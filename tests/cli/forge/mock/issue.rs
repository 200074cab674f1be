//! An issue as a test describes it, and as each forge's API returns it. It is opened before any PR.

use serde_json::{Value, json};

use super::{REPO, github, gitlab, time};

/// A second repository that is public, and one that only the token may read.
pub const OTHER: &str = "example/library";
pub const SECRET: &str = "example/secret";

pub struct Issue {
    pub repo: &'static str,
    pub number: u64,
    pub body: &'static str,
    /// The day on which its title and body were replaced by ones that tell the fix.
    pub edited: Option<u64>,
    /// Authors, texts, and the day on which each was last edited.
    pub comments: Vec<(&'static str, String, u64)>,
}

const SPOILER: &str = "The fix is to mend the line";

impl Issue {
    pub fn new(number: u64) -> Self {
        Self {
            repo: REPO,
            number,
            body: "It breaks.",
            edited: None,
            comments: Vec::new(),
        }
    }

    fn title(&self) -> String {
        format!("Bug {}", self.number)
    }

    fn current_title_and_body(&self) -> (String, &str) {
        match self.edited {
            Some(_) => (SPOILER.to_owned(), SPOILER),
            None => (self.title(), self.body),
        }
    }

    pub(super) fn on_github(&self) -> Value {
        let comment = |(id, (author, body, day)): (usize, &(&str, String, u64))| {
            let edited_at = if *day > 0 { Some(time(*day, 1)) } else { None };
            json!({
                "id": id, "author": github::account(author), "body": body,
                "createdAt": time(0, 1), "lastEditedAt": edited_at,
            })
        };
        let edit = |(day, body)| json!({"id": day, "editedAt": time(day, 0), "deletedAt": null, "diff": body});
        let edits = self
            .edited
            .into_iter()
            .flat_map(|day| [(day, SPOILER), (0, self.body)]);
        let rename = |day| json!({"__typename": "RenamedTitleEvent", "id": 1, "createdAt": time(day, 0), "previousTitle": self.title()});
        let (title, body) = self.current_title_and_body();
        json!({
            "__typename": "Issue", "id": format!("I_{}_{}", self.repo, self.number), "repo": self.repo, "number": self.number,
            "title": title, "body": body, "author": github::account("reporter-1"),
            "comments": Value::from_iter(self.comments.iter().enumerate().map(comment)),
            "userContentEdits": Value::from_iter(edits.map(edit)), "timelineItems": Value::from_iter(self.edited.map(rename)),
        })
    }

    /// The issue and its notes. One of the notes is for members only.
    pub(super) fn on_gitlab(&self) -> (Value, Vec<Value>) {
        let note = |author: &str, body: &str, created: u64, updated: u64| json!({"id": 1, "author": gitlab::account(author), "body": body, "created_at": time(created, 1), "updated_at": time(updated, 1)});
        let marked = |mut note: Value, mark: &str| {
            note[mark] = true.into();
            note
        };
        let mut notes = vec![marked(
            note("reviewer-1", "For members only", 0, 0),
            "internal",
        )];
        notes.extend(
            self.comments
                .iter()
                .map(|(author, body, day)| note(author, body, 0, *day)),
        );
        if let Some(day) = self.edited {
            let rename = format!("changed title from **{}** to **{SPOILER}**", self.title());
            for body in [&rename, "changed the description"] {
                notes.push(marked(note("reporter-1", body, day, day), "system"));
            }
        }
        let (title, body) = self.current_title_and_body();
        (
            json!({"title": title, "description": body, "author": gitlab::account("reporter-1"), "confidential": false}),
            notes,
        )
    }
}
