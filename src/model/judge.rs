//! A judge: one way to decide which reference comments a review caught.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::words::spelt;

/// The name of the judge that a project has unless it lists its own.
pub const USUAL: &str = "judge";

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Judge {
    pub name: String,
    /// Without it, the kind of project decides.
    pub method: Option<Method>,
    pub calls: Calls,
    pub agent: Option<String>,
    pub model: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Sees the code and the places of the comments.
    SameConcern,
    /// Sees the texts alone, as golden-comment benchmarks judge.
    SameIssue,
    /// Its judgments came with a benchmark. It is never asked.
    Imported,
    /// SWE-CARE's rule: the place and the BLEU score of each comment. It asks no model.
    Rule,
    /// The same without the rule's known faults.
    StrictRule,
    /// Rates a review without seeing the reference comments, and so gives no verdicts.
    Rubric,
}

impl Method {
    pub fn is_by_rule(self) -> bool {
        matches!(self, Self::Rule | Self::StrictRule)
    }

    pub fn gives_verdicts(self) -> bool {
        self != Self::Rubric
    }
}
spelt!(Method, "same_concern" => SameConcern, "same_issue" => SameIssue, "imported" => Imported,
    "rule" => Rule, "strict_rule" => StrictRule, "rubric" => Rubric);

/// What one call of a same-issue judge covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Calls {
    Review,
    Pair,
}
spelt!(Calls, "review" => Review, "pair" => Pair);

impl Default for Judge {
    fn default() -> Self {
        Self {
            name: USUAL.to_owned(),
            method: None,
            calls: Calls::Review,
            agent: None,
            model: None,
        }
    }
}

impl Judge {
    pub fn method(&self) -> Method {
        self.method.unwrap_or(Method::SameConcern)
    }

    pub fn is_imported(&self) -> bool {
        self.method() == Method::Imported
    }
}
