//! Which of a PR's threads ask for a change, and which only point to another?

use serde::{Deserialize, Serialize};
use serde_json::Value;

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

pub struct Classification {
    pub actionable: bool,
    pub reasoning: String,
    pub concern: Concern,
}

/// Where a comment's concern is stated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concern {
    Own,
    /// In the comment at this index, which has a concern of its own.
    In(usize),
    /// In a comment that is not among the threads.
    Unknown,
}

#[derive(Deserialize)]
struct Entry {
    index: usize,
    actionable: bool,
    #[serde(default)]
    reasoning: String,
    #[serde(default)]
    repeats: Value,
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

    fn read(&self, recipe: Recipe, reply: &str) -> Result<Self::Answer, Unusable> {
        #[derive(Deserialize)]
        struct Answer {
            classifications: Vec<Entry>,
        }
        let answer: Answer = answer::parse(reply, &["classifications"])?;
        let entries = answer::one_for_each(answer.classifications, self.thread_count, |entry| {
            entry.index
        })?;
        let mut classifications = Vec::new();
        for entry in &entries {
            classifications.push(Classification {
                actionable: entry.actionable,
                reasoning: entry.reasoning.clone(),
                concern: match recipe {
                    Recipe::One => Concern::Own,
                    _ => concern(&entries, entry)?,
                },
            });
        }
        Ok(classifications)
    }
}

/// Follows `repeats` to a comment that repeats no other.
fn concern(entries: &[Entry], start: &Entry) -> Result<Concern, Unusable> {
    let mut entry = start;
    // A chain that is longer than the list runs in a circle.
    for _ in entries {
        let meant = match &entry.repeats {
            Value::Null if entry.index == start.index => return Ok(Concern::Own),
            Value::Null => return Ok(Concern::In(entry.index)),
            Value::String(word) if word.eq_ignore_ascii_case("unknown") => break,
            Value::String(digits) => digits.parse().ok(),
            other => usize::deserialize(other).ok(),
        };
        entry = meant.and_then(|index| entries.get(index)).ok_or_else(|| {
            format!(
                "comment {} repeats {}, which is no comment's index",
                entry.index, entry.repeats
            )
        })?;
    }
    Ok(Concern::Unknown)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn concerns(recipe: Recipe, repeats: &[Value]) -> Result<Vec<Concern>, Unusable> {
        let entry =
            |(index, repeats)| json!({"index": index, "actionable": true, "repeats": repeats});
        let entries: Vec<Value> = repeats.iter().enumerate().map(entry).collect();
        let question = Filter {
            title: "",
            comments: Vec::new(),
            thread_count: repeats.len(),
        };
        let read = question.read(recipe, &json!({"classifications": entries}).to_string())?;
        Ok(read.iter().map(|entry| entry.concern).collect())
    }

    #[test]
    fn a_chain_of_repeats_leads_to_the_comment_that_states_the_concern() {
        use Concern::*;
        let repeats = [
            json!(null),
            json!(0),
            json!("1"),
            json!("Unknown"),
            json!(3),
            json!(5),
        ];
        assert_eq!(
            concerns(Recipe::Two, &repeats).unwrap(),
            [Own, In(0), In(0), Unknown, Unknown, Unknown]
        );
        assert_eq!(concerns(Recipe::One, &repeats).unwrap(), [Own; 6]);
    }

    #[test]
    fn a_comment_cannot_repeat_one_that_the_list_lacks() {
        for repeats in [json!(1), json!(-1), json!("above"), json!(true)] {
            assert!(concerns(Recipe::Two, &[repeats]).is_err());
        }
    }
}
