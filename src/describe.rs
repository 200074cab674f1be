//! A model labels each task instance's domain, difficulty and review effort. It is asked like any other role,
//! so it replays.

use std::sync::Mutex;

use serde_json::{Value, json};

use crate::model::instance::Instance;
use crate::model::role::{Role, Scope};
use crate::prompt::{self, answer};
use crate::source::swe_care::dataset::file_count;
use crate::stage::{self, Halt, Project, Question, Tally};
use crate::workspace::files::Output;
use crate::workspace::layout::Unit;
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
const DIFFICULTIES: [&str; 3] = ["low", "medium", "high"];
const MOST_EFFORT: u64 = 5;
const TEXT_LIMIT: usize = 12_000;
const PATCH_LIMIT: usize = 60_000;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Field {
    Domain,
    Difficulty,
    Effort,
}

#[derive(Debug, PartialEq)]
enum Label {
    Domain(&'static str),
    Difficulty(&'static str),
    Effort(u64),
}

#[derive(Debug)]
pub struct Describing {
    /// For each field that is still null: its instance's place, its slot's item, and the template's values.
    questions: Vec<(usize, Field, String, Value)>,
    /// One for each question, once all are settled. `None` where no attempt gave a valid answer.
    labels: Mutex<Option<Vec<Option<Label>>>>,
}

impl Describing {
    pub fn of(instances: &[Instance]) -> Self {
        let mut questions = Vec::new();
        for (at, instance) in instances.iter().enumerate() {
            let effort = instance
                .metadata
                .estimated_review_effort
                .is_none()
                .then_some(Field::Effort);
            for field in [Field::Domain, Field::Difficulty].into_iter().chain(effort) {
                let item = format!("{}/{}", instance.instance_id, field.name());
                questions.push((at, field, item, field.values(instance)));
            }
        }
        Self {
            questions,
            labels: Mutex::default(),
        }
    }

    pub async fn derive(&self, project: &Project<'_>) -> Result<(), Halt> {
        let scope = &Scope::of(Role::Describe);
        let answers = stage::all(self.questions.iter().map(|(_, field, item, values)| {
            project.ask(Question::new(scope, item, values), move |reply| {
                field.read(reply)
            })
        }));
        let mut tally = Tally::default();
        let labels = answers
            .await?
            .into_iter()
            .map(|answered| Some(tally.count(answered).ok()?.0))
            .collect();
        *self.labels.lock().expect("no holder of the lock panics") = Some(labels);
        project.finish(
            Unit::descriptions(),
            Output::default(),
            &project.metadata("describe", scope, tally)?,
        );
        Ok(())
    }

    /// How many fields stay null because their calls failed. `None` if answers are still missing.
    pub fn apply(&self, instances: &mut [Instance]) -> Option<usize> {
        let (labels, mut failed) = (
            self.labels
                .lock()
                .expect("no holder of the lock panics")
                .take()?,
            0,
        );
        for ((at, ..), label) in self.questions.iter().zip(labels) {
            let metadata = &mut instances[*at].metadata;
            match label {
                Some(Label::Domain(domain)) => metadata.problem_domain = Some(domain.to_owned()),
                Some(Label::Difficulty(difficulty)) => {
                    metadata.difficulty = Some(difficulty.to_owned())
                }
                Some(Label::Effort(effort)) => metadata.estimated_review_effort = Some(effort),
                None => failed += 1,
            }
        }
        Some(failed)
    }
}

impl Field {
    fn name(self) -> &'static str {
        match self {
            Self::Domain => "problem_domain",
            Self::Difficulty => "difficulty",
            Self::Effort => "estimated_review_effort",
        }
    }

    fn values(self, instance: &Instance) -> Value {
        let short = |text: &str| {
            prompt::cut(&text::normalized(text), TEXT_LIMIT)
                .0
                .to_owned()
        };
        if self == Self::Domain {
            return json!({"field": self.name(), "statement": short(&instance.problem_statement), "domains": DOMAINS});
        }
        let whole = text::normalized(&instance.commit_to_review.patch_to_review);
        let (patch, is_cut) = prompt::cut(&whole, PATCH_LIMIT);
        json!({
            "field": self.name(),
            "title": instance.title,
            "description": short(instance.body.as_deref().unwrap_or_default()),
            "commit_message": short(&instance.commit_to_review.head_commit_message),
            "patch": patch,
            "is_cut": is_cut,
            "file_count": file_count(instance.merged_patch.as_deref().unwrap_or(&whole)),
        })
    }

    fn read(self, reply: &str) -> Result<Label, String> {
        let answer: Value = answer::parse(reply, &[self.name()])?;
        let value = &answer[self.name()];
        let label = match self {
            Self::Domain => DOMAINS
                .into_iter()
                .find(|domain| value == domain)
                .map(Label::Domain),
            Self::Difficulty => DIFFICULTIES
                .into_iter()
                .zip(1..)
                .find(|(_, level)| value == level)
                .map(|it| Label::Difficulty(it.0)),
            Self::Effort => value
                .as_u64()
                .filter(|effort| (1..=MOST_EFFORT).contains(effort))
                .map(Label::Effort),
        };
        label.ok_or_else(|| {
            format!(
                "{value} is none of the values offered for `{}`",
                self.name()
            )
        })
    }
}

#[cfg(test)]
mod tests {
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
