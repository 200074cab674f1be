//! Which of the files that a ranker found must change to resolve this issue?

use serde::{Deserialize, Serialize};

use super::{Question, Recipe, Unusable};
use crate::model::localization::{FullName, Instance};
use crate::model::role::Role;
use crate::prompt::{self, Templates, answer, templates};
use crate::retrieval;
use crate::workspace::text;

/// How many files the model is shown, whatever `--top-k` is.
pub const FILES: usize = 20;
const NAMES_PER_FILE: usize = 60;
const ISSUE_LIMIT: usize = 12_000;

#[derive(Serialize)]
pub struct Rerank {
    repo: FullName,
    issue: String,
    files: Vec<ShownFile>,
}

#[derive(Serialize)]
struct ShownFile {
    index: usize,
    path: String,
    /// The names that the file defines.
    names: Vec<String>,
}

impl Rerank {
    /// It has no files until [`Self::add_file`] adds them.
    pub fn new(instance: &Instance) -> Self {
        let whole_issue = text::normalized(&instance.query);
        let (issue, _) = prompt::cut(&whole_issue, ISSUE_LIMIT);
        Self {
            repo: instance.repo.clone(),
            issue: issue.to_owned(),
            files: Vec::new(),
        }
    }

    pub fn add_file(&mut self, path: &str, source: &str) {
        self.files.push(ShownFile {
            index: self.files.len(),
            path: path.to_owned(),
            names: retrieval::outline(path, source, NAMES_PER_FILE),
        });
    }
}

impl Question for Rerank {
    /// The indices of some of the files, with the likeliest first.
    type Answer = Vec<usize>;
    const ROLE: Role = Role::Rerank;

    fn templates(_: Recipe) -> Templates {
        templates!("rerank", "rerank_user")
    }

    fn read(&self, _: Recipe, reply: &str) -> Result<Self::Answer, Unusable> {
        #[derive(Deserialize)]
        struct Answer {
            ranking: Vec<usize>,
        }
        let Answer { ranking } = answer::parse(reply, &["ranking"])?;
        if ranking.is_empty() {
            return Err("it ranks no file".to_owned());
        }
        for (rank, index) in ranking.iter().enumerate() {
            if *index >= self.files.len() || ranking[..rank].contains(index) {
                return Err(format!("file {index} is unknown, or is listed twice"));
            }
        }
        Ok(ranking)
    }
}
