//! How does a batch of candidates change the rule set?

mod fold;

use serde::Serialize;

pub use self::fold::Folded;
use self::fold::Input;
use super::{Question, Recipe, Unusable};
use crate::model::role::Role;
use crate::model::rules::RuleSet;
use crate::model::taxonomy::{DIMENSIONS, Dimension};
use crate::prompt::{Templates, templates};

#[derive(Serialize)]
pub struct Consolidate<'a> {
    project: &'a str,
    batch: usize,
    batches: usize,
    dates: Option<String>,
    taxonomy: &'static [Dimension],
    rules: Vec<ShownRule<'a>>,
    candidates: Vec<ShownRule<'a>>,
    /// The rules and then the candidates, with the PRs that each came from.
    #[serde(skip)]
    inputs: Vec<Input<'a>>,
}

#[derive(Serialize)]
struct ShownRule<'a> {
    id: String,
    text: &'a str,
    dimension: Option<&'static str>,
    pull_requests: usize,
}

/// The candidates that one call folds into the rule set.
pub struct CandidateBatch<'a> {
    /// The first batch has the number 1.
    pub number: usize,
    pub batch_count: usize,
    /// When its PRs were merged.
    pub dates: Option<String>,
    /// Each text, after the number of the PR that it came from.
    pub candidates: Vec<(u64, &'a str)>,
}

impl<'a> Consolidate<'a> {
    pub fn new(project: &'a str, rules: &'a RuleSet, batch: CandidateBatch<'a>) -> Self {
        let inputs = fold::inputs(rules, &batch.candidates);
        let (current, candidates) = inputs.split_at(rules.rules().len());
        Self {
            project,
            batch: batch.number,
            batches: batch.batch_count,
            dates: batch.dates,
            taxonomy: &DIMENSIONS,
            rules: current.iter().map(ShownRule::new).collect(),
            candidates: candidates.iter().map(ShownRule::new).collect(),
            inputs,
        }
    }
}

impl<'a> ShownRule<'a> {
    fn new(input: &Input<'a>) -> Self {
        Self {
            id: input.id.clone(),
            text: input.text,
            dimension: input.dimension,
            pull_requests: input.source_prs.len(),
        }
    }
}

impl Question for Consolidate<'_> {
    type Answer = Folded;
    const ROLE: Role = Role::Consolidate;

    fn templates(_: Recipe) -> Templates {
        templates!("optimizer_consolidate", "optimizer_consolidate_user")
    }

    fn read(&self, recipe: Recipe, reply: &str) -> Result<Folded, Unusable> {
        fold::read(recipe, reply, &self.inputs)
    }
}
