//! A model labels each task instance's domain, difficulty and review effort.

use crate::model::instance::Instance;
use crate::model::metadata::Reason;
use crate::recipe::describe::{Describe, Field, Label};
use crate::stage::NamedQuestion;

pub struct Describing {
    /// One for each field that is still null.
    pub questions: Vec<NamedQuestion<Describe>>,
    /// For each question, the index of the instance that it is about.
    instance_indices: Vec<usize>,
}

impl Describing {
    pub fn new(instances: &[Instance]) -> Self {
        let mut questions = Vec::new();
        let mut instance_indices = Vec::new();
        for (index, instance) in instances.iter().enumerate() {
            let mut fields = vec![Field::Domain, Field::Difficulty];
            if instance.metadata.estimated_review_effort.is_none() {
                fields.push(Field::Effort);
            }
            for field in fields {
                questions.push(NamedQuestion {
                    item: format!("{}/{}", instance.instance_id, field.name()),
                    question: Describe::new(instance, field),
                });
                instance_indices.push(index);
            }
        }
        Self {
            questions,
            instance_indices,
        }
    }

    /// Takes one answer for each question. Returns how many fields stay null because their calls failed.
    pub fn apply(&self, answers: Vec<Result<Label, Reason>>, instances: &mut [Instance]) -> usize {
        let mut failed = 0;
        for (index, answer) in self.instance_indices.iter().zip(answers) {
            let metadata = &mut instances[*index].metadata;
            match answer {
                Ok(Label::Domain(domain)) => metadata.problem_domain = Some(domain.to_owned()),
                Ok(Label::Difficulty(difficulty)) => {
                    metadata.difficulty = Some(difficulty.to_owned())
                }
                Ok(Label::Effort(effort)) => metadata.estimated_review_effort = Some(effort),
                Err(_) => failed += 1,
            }
        }
        failed
    }
}
