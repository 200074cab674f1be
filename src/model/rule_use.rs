//! How often the comments of one condition named each rule as their ground, and how often those comments matched.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RuleUse {
    /// In the order of the rule set.
    pub rules: Vec<UsedRule>,
    /// The comments that name at least one precedent.
    pub precedents: Uses,
    /// The comments that name neither a rule nor a precedent.
    pub nothing: Uses,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UsedRule {
    pub id: String,
    pub text: String,
    /// How many tuning PRs it was raised in.
    pub source_prs: usize,
    #[serde(flatten)]
    pub uses: Uses,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Uses {
    pub comments: usize,
    /// Those of them that matched a reference comment.
    pub matched: usize,
}

impl Uses {
    pub fn count(&mut self, is_matched: bool) {
        self.comments += 1;
        if is_matched {
            self.matched += 1;
        }
    }
}
