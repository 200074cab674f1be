//! What is each learned rule about, how general is it, and could a linter check it?

use serde::{Deserialize, Serialize};

use super::{Question, Recipe, Unusable};
use crate::model::role::Role;
use crate::model::rules::{Categorization, Rule};
use crate::model::taxonomy::{self, DIMENSIONS, Dimension};
use crate::prompt::{Templates, answer, templates};

const GENERALIZABILITIES: [&str; 2] = ["project_specific", "generalizable"];
const LINTABILITIES: [&str; 3] = ["lintable", "partially_lintable", "requires_llm"];

#[derive(Serialize)]
pub struct Categorize<'a> {
    project: &'a str,
    taxonomy: &'static [Dimension],
    rules: Vec<ShownRule<'a>>,
    #[serde(skip)]
    learned: &'a [Rule],
}

#[derive(Serialize)]
struct ShownRule<'a> {
    index: usize,
    dimension: &'static str,
    text: &'a str,
}

impl<'a> Categorize<'a> {
    pub fn new(project: &'a str, rules: &'a [Rule]) -> Self {
        let shown = rules.iter().enumerate().map(|(index, rule)| ShownRule {
            index,
            dimension: rule.dimension,
            text: &rule.text,
        });
        Self {
            project,
            taxonomy: &DIMENSIONS,
            rules: shown.collect(),
            learned: rules,
        }
    }
}

impl Question for Categorize<'_> {
    /// One for each rule, in order.
    type Answer = Vec<Categorization>;
    const ROLE: Role = Role::Categorize;

    fn templates(_: Recipe) -> Templates {
        templates!("categorize_rules", "categorize_rules_user")
    }

    fn read(&self, _: Recipe, reply: &str) -> Result<Self::Answer, Unusable> {
        #[derive(Deserialize)]
        struct Answer {
            categorizations: Vec<Entry>,
        }
        #[derive(Deserialize)]
        struct Entry {
            index: usize,
            category: String,
            generalizability: String,
            lintability: String,
            #[serde(default)]
            reasoning: String,
        }
        let rules = self.learned;
        let answer: Answer = answer::parse(reply, &["categorizations"])?;
        let entries =
            answer::one_for_each(answer.categorizations, rules.len(), |entry| entry.index)?;
        let mut categorizations = Vec::new();
        for (entry, rule) in entries.into_iter().zip(rules) {
            let (_, category) = taxonomy::category(&entry.category)
                .ok_or_else(|| format!("`{}` is not a category", entry.category))?;
            let within_dimension_index = rules[..entry.index]
                .iter()
                .filter(|earlier| earlier.dimension == rule.dimension)
                .count();
            categorizations.push(Categorization {
                index: entry.index,
                dimension: rule.dimension,
                within_dimension_index,
                rule: rule.text.clone(),
                source_prs: rule.source_prs.clone(),
                category,
                generalizability: answer::one_of(&entry.generalizability, &GENERALIZABILITIES)?,
                lintability: answer::one_of(&entry.lintability, &LINTABILITIES)?,
                reasoning: entry.reasoning,
            });
        }
        Ok(categorizations)
    }
}
