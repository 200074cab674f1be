//! Which single issues does a review in prose raise?

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::review::reply::{line, relative};
use super::{Question, Recipe, Unusable};
use crate::model::review::AiComment;
use crate::model::role::Role;
use crate::prompt::{Templates, answer, templates};

#[derive(Serialize)]
pub struct Itemize<'a> {
    pub review: &'a str,
}

#[derive(Default)]
pub struct Items {
    pub comments: Vec<AiComment>,
    /// Those that the review marks as optional.
    pub optional: Vec<AiComment>,
}

impl Question for Itemize<'_> {
    type Answer = Items;
    const ROLE: Role = Role::Itemize;

    fn templates(recipe: Recipe) -> Templates {
        match recipe {
            Recipe::One | Recipe::Two => templates!("itemize", "itemize_user"),
            #[cfg(test)]
            Recipe::Test => templates!("itemize", "itemize_user_test"),
        }
    }

    fn read(&self, recipe: Recipe, reply: &str) -> Result<Items, Unusable> {
        #[derive(Deserialize)]
        struct Answer {
            issues: Vec<Entry>,
        }
        #[derive(Deserialize)]
        struct Entry {
            comment: String,
            file_path: Option<String>,
            #[serde(default)]
            line_number: Value,
            severity: Option<String>,
            optional: bool,
        }
        let answer: Answer = answer::parse(reply, &["issues"])?;
        let mut items = Items::default();
        for (index, entry) in answer.issues.into_iter().enumerate() {
            if entry.comment.trim().is_empty() {
                return Err(format!("issue {index} is blank"));
            }
            let line_number = line(recipe, &entry.line_number)
                .map_err(|problem| format!("issue {index} {problem}"))?;
            let file_path = entry.file_path.map(|path| relative(recipe, &path));
            let file_path = file_path.filter(|path| !path.is_empty());
            let comment = AiComment {
                line_number: if file_path.is_some() {
                    line_number
                } else {
                    None
                },
                file_path,
                importance: entry
                    .severity
                    .map(|severity| severity.trim().to_lowercase()),
                comment: entry.comment,
                ..AiComment::default()
            };
            if entry.optional {
                items.optional.push(comment);
            } else {
                items.comments.push(comment);
            }
        }
        Ok(items)
    }
}
