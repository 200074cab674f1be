//! What is a task instance's domain, difficulty or review effort? Each call asks for one of them.

use serde::Serialize;
use serde_json::Value;

use super::{Question, Recipe, Unusable};
use crate::model::instance::Instance;
use crate::model::role::Role;
use crate::prompt::{self, Templates, answer, templates};
use crate::source::swe_care::dataset::file_count;
use crate::workspace::text;

const DOMAINS: [&str; 9] = [
    "Bug Fixes",
    "New Feature Additions",
    "Code Refactoring / Architectural Improvement",
    "Documentation Updates",
    "Test Suite / CI Enhancements",
    "Performance Optimizations",
    "Security Patches / Vulnerability Fixes",
    "Dependency Updates & Env Compatibility",
    "Code Style, Linting, Formatting Fixes",
];
/// The model names them by number, from 1.
const DIFFICULTIES: [&str; 3] = ["low", "medium", "high"];
const MOST_EFFORT: u64 = 5;
const TEXT_LIMIT: usize = 12_000;
const PATCH_LIMIT: usize = 60_000;

#[derive(Serialize)]
pub struct Describe {
    field: Field,
    #[serde(flatten)]
    evidence: Evidence,
}

/// The domain is judged from the problem, and the other fields from the change.
#[derive(Serialize)]
#[serde(untagged)]
enum Evidence {
    Problem {
        statement: String,
        domains: &'static [&'static str],
    },
    Change {
        title: String,
        description: String,
        commit_message: String,
        patch: String,
        is_cut: bool,
        file_count: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(into = "&'static str")]
pub enum Field {
    Domain,
    Difficulty,
    Effort,
}

#[derive(Debug, PartialEq)]
pub enum Label {
    Domain(&'static str),
    Difficulty(&'static str),
    Effort(u64),
}

impl Describe {
    pub fn new(instance: &Instance, field: Field) -> Self {
        let evidence = match field {
            Field::Domain => Evidence::Problem {
                statement: shortened(&instance.problem_statement),
                domains: &DOMAINS,
            },
            Field::Difficulty | Field::Effort => {
                let commit = &instance.commit_to_review;
                let whole_patch = text::normalized(&commit.patch_to_review);
                let (patch, is_cut) = prompt::cut(&whole_patch, PATCH_LIMIT);
                Evidence::Change {
                    title: instance.title.clone(),
                    description: shortened(instance.body.as_deref().unwrap_or_default()),
                    commit_message: shortened(&commit.head_commit_message),
                    patch: patch.to_owned(),
                    is_cut,
                    file_count: file_count(
                        instance.merged_patch.as_deref().unwrap_or(&whole_patch),
                    ),
                }
            }
        };
        Self { field, evidence }
    }
}

fn shortened(text: &str) -> String {
    let whole = text::normalized(text);
    let (start, _) = prompt::cut(&whole, TEXT_LIMIT);
    start.to_owned()
}

impl Question for Describe {
    type Answer = Label;
    const ROLE: Role = Role::Describe;

    fn templates(_: Recipe) -> Templates {
        templates!("describe", "describe_user")
    }

    fn read(&self, _: Recipe, reply: &str) -> Result<Label, Unusable> {
        self.field.read(reply)
    }
}

impl Field {
    pub fn name(self) -> &'static str {
        match self {
            Self::Domain => "problem_domain",
            Self::Difficulty => "difficulty",
            Self::Effort => "estimated_review_effort",
        }
    }

    fn read(self, reply: &str) -> Result<Label, Unusable> {
        let name = self.name();
        let answer: Value = answer::parse(reply, &[name])?;
        let value = &answer[name];
        let label = match self {
            Self::Domain => DOMAINS
                .into_iter()
                .find(|domain| value == domain)
                .map(Label::Domain),
            Self::Difficulty => DIFFICULTIES
                .into_iter()
                .zip(1..)
                .find(|(_, level)| value == level)
                .map(|(difficulty, _)| Label::Difficulty(difficulty)),
            Self::Effort => value
                .as_u64()
                .filter(|effort| (1..=MOST_EFFORT).contains(effort))
                .map(Label::Effort),
        };
        label.ok_or_else(|| format!("{value} is none of the values offered for `{name}`"))
    }
}

impl From<Field> for &'static str {
    fn from(field: Field) -> Self {
        field.name()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_an_offered_value_is_an_answer() {
        let read =
            |field: Field, value: Value| field.read(&json!({field.name(): value}).to_string()).ok();
        assert_eq!(
            read(Field::Domain, json!("Bug Fixes")),
            Some(Label::Domain("Bug Fixes"))
        );
        assert_eq!(
            read(Field::Difficulty, json!(3)),
            Some(Label::Difficulty("high"))
        );
        assert_eq!(read(Field::Effort, json!(5)), Some(Label::Effort(5)));
        for field in [Field::Domain, Field::Difficulty, Field::Effort] {
            for value in [
                json!("Bug"),
                json!(0),
                json!(6),
                json!(2.5),
                json!(null),
                json!([1]),
            ] {
                assert_eq!(read(field, value), None);
            }
        }
        assert_eq!(read(Field::Difficulty, json!(4)), None);
    }
}
