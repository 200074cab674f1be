//! Which of a PR's threads ask for a change?

use serde::{Deserialize, Serialize};

use super::openings::{Opening, openings};
use super::{Question, Recipe, Unusable};
use crate::model::pull_request::PullRequest;
use crate::model::role::Role;
use crate::prompt::{Templates, answer, templates};

#[derive(Serialize)]
pub struct Filter<'a> {
    title: &'a str,
    comments: Vec<Opening<'a>>,
    #[serde(skip)]
    thread_count: usize,
}

#[derive(Deserialize)]
pub struct Classification {
    index: usize,
    pub actionable: bool,
    #[serde(default)]
    pub reasoning: String,
}

impl<'a> Filter<'a> {
    pub fn new(pr: &'a PullRequest) -> Self {
        Self {
            title: &pr.title,
            comments: openings(pr),
            thread_count: pr.review_threads.len(),
        }
    }
}

impl Question for Filter<'_> {
    /// One for each thread, in order.
    type Answer = Vec<Classification>;
    const ROLE: Role = Role::Filter;

    fn templates(_: Recipe) -> Templates {
        templates!("filter_actionability", "filter_actionability_user")
    }

    fn read(&self, _: Recipe, reply: &str) -> Result<Self::Answer, Unusable> {
        #[derive(Deserialize)]
        struct Answer {
            classifications: Vec<Classification>,
        }
        let answer: Answer = answer::parse(reply, &["classifications"])?;
        answer::one_for_each(answer.classifications, self.thread_count, |entry| {
            entry.index
        })
    }
}
