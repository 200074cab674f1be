//! A judge: one way to decide which reference comments a review caught.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::words::parse_from_words;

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

/// Who gave some verdicts. Verdicts are pooled only if all of this is the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct JudgeIdentity {
    pub name: String,
    pub method: Method,
    /// The model, or the agent if it names none. Null if no model is asked.
    pub model: Option<String>,
}

/// Every decision on a method is an exhaustive `match`, so a new one does not compile until it has its
/// word and its properties here, its templates in `recipe/mod.rs`, and its arms in `judge/mod.rs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Sees the code and the places of the comments.
    SameConcern,
    /// Sees the texts alone, as golden-comment benchmarks judge.
    SameIssue,
    /// AACR-Bench's way: the same issue at the same place, and no comment is matched twice.
    SamePlace,
    /// Its judgments came with a benchmark. It is never asked.
    Imported,
    /// SWE-CARE's rule: the place and the BLEU score of each comment. It asks no model.
    Rule,
    /// The same without the rule's known faults.
    StrictRule,
    /// Rates a review without seeing the reference comments, and so gives no verdicts.
    Rubric,
}

/// As `parse_from_words!`, but it does not compile if a method has no word.
macro_rules! method_words {
    ($($word:literal => $variant:ident,)+) => {
        parse_from_words!(Method, $($word => $variant),+);

        const _: fn(Method) = |method| match method {
            $(Method::$variant => (),)+
        };
    };
}

// What the config calls each method. Results store the variant's name in snake case, so the word is that too.
method_words! {
    "same_concern" => SameConcern,
    "same_issue" => SameIssue,
    "same_place" => SamePlace,
    "imported" => Imported,
    "rule" => Rule,
    "strict_rule" => StrictRule,
    "rubric" => Rubric,
}

/// All that the rest of the program needs to know of a method, apart from how it judges.
pub struct MethodProperties {
    pub decided_by: DecidedBy,
    /// Whether it says of each reference comment if it was caught. A method that does not rates the
    /// review as it was written.
    pub gives_verdicts: bool,
    /// Whether its agent may read a checkout.
    pub reads_code: bool,
    /// Whether the config may say `calls: pair`.
    pub can_ask_by_pair: bool,
    /// The score that it gives a review as a whole, for the scorecard. A method that only gives verdicts has none.
    pub review_score: Option<ReviewScoreKind>,
    /// Whether it gets a leaderboard even as the only judge, under the usual name, of a project that is no benchmark.
    pub always_has_leaderboard: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReviewScoreKind {
    /// SWE-CARE's figures, which the method must store in each judgment's `rule`.
    Rule,
    Rubric,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DecidedBy {
    Model,
    /// The program itself, which asks no model.
    Computation,
    /// The judgments were made elsewhere.
    Import,
}

impl Method {
    /// Whether it pairs each reference comment with one AI comment at most, so that a verdict names no other match.
    pub fn pairs_one_to_one(self) -> bool {
        self.gives_rule_score() || self == Self::SamePlace
    }

    /// The method of a judge that names none, until a project's view of the config chooses one.
    pub const DEFAULT: Self = Self::SameConcern;

    pub fn properties(self) -> MethodProperties {
        match self {
            Self::SameConcern => MethodProperties {
                decided_by: DecidedBy::Model,
                gives_verdicts: true,
                reads_code: true,
                can_ask_by_pair: false,
                review_score: None,
                always_has_leaderboard: false,
            },
            Self::SameIssue | Self::SamePlace => MethodProperties {
                decided_by: DecidedBy::Model,
                gives_verdicts: true,
                reads_code: false,
                can_ask_by_pair: true,
                review_score: None,
                always_has_leaderboard: true,
            },
            Self::Imported => MethodProperties {
                decided_by: DecidedBy::Import,
                gives_verdicts: true,
                reads_code: false,
                can_ask_by_pair: false,
                review_score: None,
                always_has_leaderboard: true,
            },
            Self::Rule | Self::StrictRule => MethodProperties {
                decided_by: DecidedBy::Computation,
                gives_verdicts: true,
                reads_code: false,
                can_ask_by_pair: false,
                review_score: Some(ReviewScoreKind::Rule),
                always_has_leaderboard: true,
            },
            Self::Rubric => MethodProperties {
                decided_by: DecidedBy::Model,
                gives_verdicts: false,
                reads_code: false,
                can_ask_by_pair: false,
                review_score: Some(ReviewScoreKind::Rubric),
                always_has_leaderboard: false,
            },
        }
    }

    pub fn is_computed(self) -> bool {
        self.properties().decided_by == DecidedBy::Computation
    }

    pub fn gives_rule_score(self) -> bool {
        self.properties().review_score == Some(ReviewScoreKind::Rule)
    }

    pub fn gives_rubric_score(self) -> bool {
        self.properties().review_score == Some(ReviewScoreKind::Rubric)
    }

    pub fn gives_verdicts(self) -> bool {
        self.properties().gives_verdicts
    }

    pub fn asks_for_verdicts(self) -> bool {
        self.gives_verdicts() && self.properties().decided_by == DecidedBy::Model
    }
}

/// What one call of a same-issue judge covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Calls {
    Review,
    Pair,
}
parse_from_words!(Calls, "review" => Review, "pair" => Pair);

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
        self.method.unwrap_or(Method::DEFAULT)
    }

    pub fn is_imported(&self) -> bool {
        self.method().properties().decided_by == DecidedBy::Import
    }
}
