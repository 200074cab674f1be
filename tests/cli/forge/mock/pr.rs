//! A PR as a test describes it. PR N is opened and merged on day N, with a push every two hours.

use jiff::{SignedDuration, Timestamp};

/// An account of the bot type, whose name does not show it.
pub const BOT: &str = "helper-app";
/// An account that was deleted.
pub const DELETED: &str = "deleted";
pub const MERGE_HOUR: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Workflow {
    Merge,
    Squash,
    Rebase,
    FastForward,
}

/// Paths with their new content. An empty one deletes the file.
pub type Files = Vec<(String, String)>;

#[derive(Clone)]
pub struct Pr {
    pub number: u64,
    pub author: &'static str,
    /// The first title, and then one for each later push. The same goes for `bodies`.
    pub titles: Vec<String>,
    pub bodies: Vec<String>,
    pub workflow: Workflow,
    /// Committed to the target branch before the PR branches off.
    pub before: Files,
    /// Each push is one commit.
    pub pushes: Vec<Files>,
    /// The push that replaces the commit before it.
    pub forced: Option<usize>,
    pub threads: Vec<Thread>,
    /// The day of its last update, if later than the merge.
    pub updated: Option<u64>,
    /// The message that the API reports for each of its commits.
    pub message: &'static str,
    /// The issues of its repository that the forge itself says it closes.
    pub closes: Vec<u64>,
    pub labels: Vec<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum On {
    New(u32),
    /// A line of the old side.
    Old(u32),
    File,
    /// A comment outside the diff. GitHub does not count it as a review thread.
    Conversation,
}

#[derive(Clone)]
pub struct Thread {
    pub push: usize,
    pub path: String,
    pub on: On,
    /// Written while viewing the push's commit alone.
    pub is_on_commit: bool,
    /// In a review that is not submitted.
    pub is_pending: bool,
    /// Authors and texts.
    pub comments: Vec<(&'static str, String)>,
}

pub fn files(files: &[(&str, &str)]) -> Files {
    files
        .iter()
        .map(|(path, content)| ((*path).to_owned(), (*content).to_owned()))
        .collect()
}

pub fn time(day: u64, hour: usize) -> String {
    let start: Timestamp = "2025-12-31T00:00:00Z".parse().unwrap();
    (start + SignedDuration::from_hours(day as i64 * 24 + hour as i64)).to_string()
}

impl Pr {
    /// As in the tiny project: a flawed file, one comment on it, and a second push that mends it.
    pub fn new(number: u64, workflow: Workflow) -> Self {
        let file = format!("f{number}.txt");
        let mut thread = Thread::new(0, &file, On::New(1));
        thread.comments = vec![
            (
                "reviewer-1",
                format!("Line {number} is flawed, please mend it."),
            ),
            ("author-1", "Done".to_owned()),
        ];
        Self {
            number,
            author: "author-1",
            titles: vec![format!("Add file {number}")],
            bodies: vec!["Adds a file.".to_owned()],
            workflow,
            before: Vec::new(),
            pushes: ["flawed", "fixed"]
                .map(|state| vec![(file.clone(), format!("{state} {number}\n"))])
                .into(),
            forced: None,
            threads: vec![thread],
            updated: None,
            message: "Push",
            closes: Vec::new(),
            labels: Vec::new(),
        }
    }

    pub fn unreviewed(number: u64) -> Self {
        Self {
            threads: Vec::new(),
            ..Self::new(number, Workflow::Squash)
        }
    }

    /// The pushes that no force push replaced.
    pub fn kept_pushes(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.pushes.len()).filter(|push| self.forced != Some(push + 1))
    }

    pub fn updated_at(&self) -> String {
        time(self.updated.unwrap_or(self.number), MERGE_HOUR + 1)
    }
}

impl Thread {
    pub fn new(push: usize, path: &str, on: On) -> Self {
        let comments = vec![("reviewer-1", "This needs another look.".to_owned())];
        Self {
            push,
            path: path.to_owned(),
            on,
            is_on_commit: false,
            is_pending: false,
            comments,
        }
    }

    pub fn by(self, author: &'static str, body: &str) -> Self {
        Self {
            comments: vec![(author, body.to_owned())],
            ..self
        }
    }
}
