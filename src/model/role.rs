//! The jobs that a model is asked to do, and the table of their properties.

use super::recipe::Recipe;

/// Ends the name of a model for which Claude Code is to use a context of a million tokens.
pub const LONG_CONTEXT: &str = "[1m]";

const SONNET: &str = "claude-sonnet-4-6";
const SONNET_LONG_CONTEXT: &str = "claude-sonnet-4-6[1m]";
const OPUS: &str = "claude-opus-4-6";
const OPUS_LONG_CONTEXT: &str = "claude-opus-4-6[1m]";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Filter,
    Label,
    Extract,
    Consolidate,
    Categorize,
    Review,
    /// Divides a review in prose into single issues.
    Itemize,
    Judge,
    /// Sorts the comments that matched no reference comment.
    Triage,
    /// A second opinion on a sample of the judge's verdicts.
    Rate,
    /// Reorders the files that a ranker found.
    Rerank,
    /// Labels a task instance for `export swe-care`.
    Describe,
}

/// A row of the roles' table. The name, the default model, the effort and the tools enter requests, so
/// they are part of the recipe.
pub struct Properties {
    pub name: &'static str,
    /// As recipe 1 has it. See [`Role::default_model`].
    default_model: &'static str,
    /// The most that one call may cost, unless the config says otherwise.
    pub default_budget_usd: f64,
    pub default_timeout_seconds: u64,
    pub effort: &'static str,
    pub tools: Tools,
    /// Whether each condition has a scope of its own.
    pub is_per_condition: bool,
    pub pool: Pool,
    /// Whether other work waits for its calls, which therefore go first in their pool.
    pub is_urgent: bool,
    /// Whether `relo run` derives it. `gc` spares the envelopes of all other roles.
    pub is_derived_by_run: bool,
    /// The roles whose requests rest directly on its answers.
    pub feeds: &'static [Role],
}

/// Whether a role's calls may read a checkout.
#[derive(Clone, Copy)]
pub enum Tools {
    Never,
    Always,
    /// The judge's method decides.
    ByMethod,
}

/// The workers that make a role's calls.
#[derive(Clone, Copy)]
pub enum Pool {
    /// `concurrency.extraction_workers`
    Tuning,
    /// `concurrency.review_workers`
    Review,
}

impl Role {
    /// In the order in which listings show them.
    pub const ALL: [Role; 12] = [
        Role::Filter,
        Role::Label,
        Role::Extract,
        Role::Consolidate,
        Role::Categorize,
        Role::Review,
        Role::Itemize,
        Role::Judge,
        Role::Triage,
        Role::Rate,
        Role::Rerank,
        Role::Describe,
    ];

    pub fn properties(self) -> Properties {
        match self {
            Role::Filter => Properties {
                name: "filter",
                default_model: SONNET,
                default_budget_usd: 50.0,
                default_timeout_seconds: 300,
                effort: "low",
                tools: Tools::Never,
                is_per_condition: false,
                pool: Pool::Tuning,
                is_urgent: false,
                is_derived_by_run: true,
                feeds: &[Role::Label],
            },
            Role::Label => Properties {
                name: "label",
                default_model: SONNET,
                default_budget_usd: 50.0,
                default_timeout_seconds: 300,
                effort: "low",
                tools: Tools::Never,
                is_per_condition: false,
                pool: Pool::Tuning,
                is_urgent: false,
                is_derived_by_run: true,
                feeds: &[Role::Extract],
            },
            Role::Extract => Properties {
                name: "extract",
                default_model: SONNET,
                default_budget_usd: 25.0,
                default_timeout_seconds: 600,
                effort: "high",
                tools: Tools::Never,
                is_per_condition: false,
                pool: Pool::Tuning,
                is_urgent: false,
                is_derived_by_run: true,
                feeds: &[Role::Consolidate],
            },
            Role::Consolidate => Properties {
                name: "consolidate",
                default_model: OPUS,
                default_budget_usd: 50.0,
                default_timeout_seconds: 900,
                effort: "high",
                tools: Tools::Never,
                is_per_condition: true,
                pool: Pool::Tuning,
                is_urgent: true,
                is_derived_by_run: true,
                feeds: &[Role::Categorize, Role::Review],
            },
            Role::Categorize => Properties {
                name: "categorize",
                default_model: SONNET,
                default_budget_usd: 50.0,
                default_timeout_seconds: 900,
                effort: "low",
                tools: Tools::Never,
                is_per_condition: true,
                pool: Pool::Tuning,
                is_urgent: false,
                is_derived_by_run: true,
                feeds: &[],
            },
            Role::Review => Properties {
                name: "review",
                default_model: SONNET_LONG_CONTEXT,
                default_budget_usd: 100.0,
                default_timeout_seconds: 3600,
                effort: "high",
                tools: Tools::Always,
                is_per_condition: true,
                pool: Pool::Review,
                is_urgent: false,
                is_derived_by_run: true,
                feeds: &[Role::Itemize, Role::Judge],
            },
            Role::Itemize => Properties {
                name: "itemize",
                default_model: SONNET,
                default_budget_usd: 50.0,
                default_timeout_seconds: 600,
                effort: "low",
                tools: Tools::Never,
                is_per_condition: true,
                pool: Pool::Review,
                is_urgent: false,
                is_derived_by_run: true,
                feeds: &[Role::Judge],
            },
            Role::Judge => Properties {
                name: "judge",
                default_model: OPUS_LONG_CONTEXT,
                default_budget_usd: 50.0,
                default_timeout_seconds: 3600,
                effort: "high",
                tools: Tools::ByMethod,
                is_per_condition: true,
                pool: Pool::Review,
                is_urgent: true,
                is_derived_by_run: true,
                feeds: &[Role::Triage, Role::Rate],
            },
            Role::Triage => Properties {
                name: "triage",
                default_model: OPUS,
                default_budget_usd: 50.0,
                default_timeout_seconds: 3600,
                effort: "high",
                tools: Tools::Always,
                is_per_condition: true,
                pool: Pool::Review,
                is_urgent: false,
                is_derived_by_run: true,
                feeds: &[],
            },
            Role::Rate => Properties {
                name: "rate",
                default_model: SONNET_LONG_CONTEXT,
                default_budget_usd: 50.0,
                default_timeout_seconds: 3600,
                effort: "high",
                tools: Tools::ByMethod,
                is_per_condition: false,
                pool: Pool::Review,
                is_urgent: false,
                is_derived_by_run: false,
                feeds: &[],
            },
            Role::Rerank => Properties {
                name: "rerank",
                default_model: SONNET,
                default_budget_usd: 50.0,
                default_timeout_seconds: 600,
                effort: "high",
                tools: Tools::Never,
                is_per_condition: false,
                pool: Pool::Review,
                is_urgent: false,
                is_derived_by_run: false,
                feeds: &[],
            },
            Role::Describe => Properties {
                name: "describe",
                default_model: SONNET,
                default_budget_usd: 50.0,
                default_timeout_seconds: 300,
                effort: "high",
                tools: Tools::Never,
                is_per_condition: false,
                pool: Pool::Review,
                is_urgent: false,
                is_derived_by_run: false,
                feeds: &[],
            },
        }
    }

    pub fn name(self) -> &'static str {
        self.properties().name
    }

    /// It applies to Claude Code alone. The long context needs usage credits on every subscription, so only
    /// recipe 1 asks for it.
    pub fn default_model(self, recipe: Recipe) -> &'static str {
        let model = self.properties().default_model;
        match recipe {
            Recipe::One => model,
            _ => model.trim_end_matches(LONG_CONTEXT),
        }
    }

    pub fn named(name: &str) -> Option<Role> {
        Role::ALL.into_iter().find(|role| role.name() == name)
    }

    /// Its place in [`Self::ALL`], for sorting a listing.
    pub fn position(self) -> usize {
        let position = Role::ALL.iter().position(|role| *role == self);
        position.expect("ALL lists every role")
    }

    /// Whether `other` is this role, or rests on its answers directly or through other roles.
    pub fn leads_to(self, other: Role) -> bool {
        self == other
            || self
                .properties()
                .feeds
                .iter()
                .any(|fed| fed.leads_to(other))
    }
}
