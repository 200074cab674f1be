//! The questions that are put to a model, one in each file, and the list of all that a recipe fixes.
//!
//! A [`Recipe`] is all in the program that decides which requests are made and which values are
//! stored. A workspace names its recipe, and a released recipe never changes. To change any of the
//! following, add a recipe, and `match` on it in the one file that the change concerns.
//!
//! | What a recipe fixes | Where it is |
//! |---|---|
//! | Each question's templates, values, limits on length, and reading of its answer | This module |
//! | The built-in prompts | `prompts/`, listed in `prompt/mod.rs`, and `prompt/revised.rs` |
//! | How templates are rendered, and how rules enter a system prompt | `prompt/mod.rs`, `prompt/rules_section.rs` |
//! | How text, tokens and cost are read from an agent's output | `backend/reply/` |
//! | How the JSON answer is found in a reply | `prompt/answer.rs` |
//! | Which parts of a PR's description count as a bot's | `prompt/description.rs` |
//! | Each role's default model, effort and tools | `model/role.rs` |
//! | Which judge methods get a checkout | `model/judge.rs` |
//! | Each agent's default parameters, and which of its settings enter a key | `config/agents.rs`, `config/argv.rs` |
//! | The defaults of the config's keys | `config/schema.rs` |
//! | The other fields of a request, and the request of a retry | `stage/answerer.rs`, `stage/ask.rs` |
//! | The taxonomy, the numbered diff and the defects format | `model/taxonomy.rs`, `model/diff.rs`, `model/defects.rs` |
//! | The spellings of lines and paths in an answer | `model/spelling/` |
//! | What a tool is given, and how its findings are read, sorted and narrowed | `review/by_tool.rs`, `git/two_commits.rs`, `source/reviews/`, `model/finding_scope.rs` |
//! | The filter's rules | `tune/screen.rs` |
//! | The split, and the order and batches in which rules are learned | `tune/partition.rs`, `tune/split.rs`, `tune/consolidate.rs` |
//! | What a precedent holds, and which rules of `lore` are kept | `tune/past_threads.rs`, `tune/distill.rs` |
//! | Which precedents a review is shown | `review/lore.rs`, `retrieval/precedents.rs` |
//! | How cases are built | `review/cases.rs`, `stage/history.rs` |
//! | Which files are left out of a diff | `model/generated.rs`, `git/attributes.rs` |
//! | The context builder | `review/context/` |
//! | The rankers | `retrieval/` |
//! | The order in which a same-issue judge sees comments | `judge/same_issue.rs` |
//! | Which cases and comments are triaged | `judge/triage/sample.rs` |
//! | Which comments are at the same place | `judge/same_place.rs` |
//! | The rule judge and the rubric's weights | `metrics/defect_match/`, `model/rubric.rs` |
//! | The statistics | `metrics/`, `score/` |

pub mod categorize;
pub mod consolidate;
pub mod describe;
pub mod distill;
pub mod extract;
pub mod filter;
pub mod itemize;
pub mod label;
mod openings;
pub mod rerank;
pub mod review;
pub mod rubric;
pub mod same_concern;
pub mod same_issue;
mod shown;
pub mod triage;
pub mod verdicts;

use serde::Serialize;

use crate::config::Config;
use crate::model::condition::{BuiltIn, Output};
use crate::model::judge::{Judge, Method};
use crate::model::pull_request::Sha;
pub use crate::model::recipe::Recipe;
use crate::model::role::Role;
use crate::model::rule_set_name::LORE;
use crate::model::slot::Scope;
use crate::prompt::Templates;

/// Something to ask a model. The fields that it serialises are its user template's values. Users'
/// own templates rely on their names, which docs/prompts.md lists.
pub trait Question: Serialize {
    type Answer;
    const ROLE: Role;

    fn templates(recipe: Recipe) -> Templates;

    fn read(&self, recipe: Recipe, reply: &str) -> Result<Self::Answer, Unusable>;

    fn attachments(&self) -> Attachments<'_> {
        Attachments::default()
    }
}

/// What is wrong with a reply. It is shown to the user and never to the model, so its wording can
/// change no key.
pub type Unusable = String;

/// What a request holds besides the question's templates.
#[derive(Clone, Copy, Default)]
pub struct Attachments<'a> {
    /// It replaces the system prompt that the question names.
    pub system_prompt: Option<&'a str>,
    /// It stands before the user prompt.
    pub preface: &'a str,
    /// The files that the agent may read.
    pub tree: Option<&'a Sha>,
}

/// The templates of the question that a scope's calls ask. `config` is the project's own.
pub fn templates(config: &Config, scope: &Scope) -> Templates {
    let recipe = config.recipe;
    match scope.role {
        Role::Filter => filter::Filter::templates(recipe),
        Role::Label => label::Label::templates(recipe),
        Role::Extract => extract::Extract::templates(recipe),
        Role::Consolidate if scope.condition.as_deref() == Some(LORE) => {
            distill::Distill::templates(recipe)
        }
        Role::Consolidate => consolidate::Consolidate::templates(recipe),
        Role::Categorize => categorize::Categorize::templates(recipe),
        Role::Review => review_templates(config, scope),
        Role::Itemize => itemize::Itemize::templates(recipe),
        Role::Judge | Role::Rate => judge_templates(config, scope),
        Role::Triage => triage::Triage::templates(recipe),
        Role::Rerank => rerank::Rerank::templates(recipe),
        Role::Describe => describe::Describe::templates(recipe),
    }
}

fn review_templates(config: &Config, scope: &Scope) -> Templates {
    let recipe = config.recipe;
    let built_in = config
        .reviewer(scope)
        .and_then(|condition| condition.built_in);
    match (built_in, config.review_output(scope)) {
        (Some(BuiltIn::Thorough), _) => Templates {
            system: review::THOROUGH_PROMPT,
            ..review::JsonReview::templates(recipe)
        },
        (Some(BuiltIn::Lore), _) => review::lore::LoreReview::templates(recipe),
        (None, Output::Json) => review::JsonReview::templates(recipe),
        (None, Output::Markdown) => review::MarkdownReview::templates(recipe),
        (None, Output::Defects) => review::DefectsReview::templates(recipe),
    }
}

/// A rater must give verdicts. If its judge asks no model for them, it asks the same-issue question.
fn judge_templates(config: &Config, scope: &Scope) -> Templates {
    let recipe = config.recipe;
    match config.judge(scope).map_or(Method::DEFAULT, Judge::method) {
        Method::SameConcern => same_concern::SameConcern::templates(recipe),
        Method::SameIssue | Method::SamePlace => same_issue::SameIssue::templates(recipe),
        Method::Rubric if scope.role == Role::Judge => rubric::RateReview::templates(recipe),
        Method::Rubric | Method::Imported | Method::Rule | Method::StrictRule => {
            same_issue::SameIssue::templates(recipe)
        }
    }
}
