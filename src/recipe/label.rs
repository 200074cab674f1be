//! Which category does the opening comment of each of a PR's threads belong to?

use serde::{Deserialize, Serialize};

use super::openings::{Opening, openings};
use super::{Question, Recipe, Unusable};
use crate::model::pull_request::PullRequest;
use crate::model::role::Role;
use crate::model::taxonomy::{self, DIMENSIONS, Dimension};
use crate::prompt::{Templates, answer, templates};

const CONFIDENCES: [&str; 3] = ["high", "medium", "low"];

#[derive(Serialize)]
pub struct Label<'a> {
    project: &'a str,
    title: &'a str,
    taxonomy: &'static [Dimension],
    comments: Vec<Opening<'a>>,
}

pub struct CommentLabel {
    pub dimension: &'static str,
    pub category: &'static str,
    pub confidence: &'static str,
    pub reasoning: String,
}

impl<'a> Label<'a> {
    pub fn new(pr: &'a PullRequest) -> Self {
        Self {
            project: &pr.project,
            title: &pr.title,
            taxonomy: &DIMENSIONS,
            comments: openings(pr),
        }
    }
}

impl Question for Label<'_> {
    /// One for each opening comment, in order.
    type Answer = Vec<CommentLabel>;
    const ROLE: Role = Role::Label;

    fn templates(_: Recipe) -> Templates {
        templates!("label_bitsai", "label_bitsai_user")
    }

    fn read(&self, _: Recipe, reply: &str) -> Result<Self::Answer, Unusable> {
        #[derive(Deserialize)]
        struct Answer {
            labels: Vec<Entry>,
        }
        #[derive(Deserialize)]
        struct Entry {
            index: usize,
            category: String,
            confidence: String,
            #[serde(default)]
            reasoning: String,
        }
        let answer: Answer = answer::parse(reply, &["labels"])?;
        let entries =
            answer::one_for_each(answer.labels, self.comments.len(), |entry| entry.index)?;
        let mut labels = Vec::new();
        for entry in entries {
            // A category has just one dimension, so the one in the answer is not needed.
            let (dimension, category) = taxonomy::category(&entry.category)
                .ok_or_else(|| format!("`{}` is not a category", entry.category))?;
            labels.push(CommentLabel {
                dimension,
                category,
                confidence: answer::one_of(&entry.confidence, &CONFIDENCES)?,
                reasoning: entry.reasoning,
            });
        }
        Ok(labels)
    }
}
