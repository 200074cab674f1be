//! Every key of reviewlore.yaml, with its default. An unknown key is an error.

use std::num::{NonZeroU16, NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use indexmap::IndexMap;
use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::agents::AgentSettings;
use super::reasons::Reasons;
use super::triage::{self, Triage};
use super::{CaseSource, Collection, Exclusions, Expectation, Platform, Prices, Split};
use crate::model::comment_budget::CommentBudget;
use crate::model::condition::{self, Condition};
use crate::model::judge::Judge;
use crate::model::time::Moment;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The version of all in the program that decides which requests are made.
    #[serde(rename = "recipe")]
    pub recipe_number: NonZeroU32,
    pub output_dir: PathBuf,
    pub agent: String,
    pub agents: IndexMap<String, AgentSettings>,
    /// By role, the agent that answers in place of `agent`.
    pub roles: IndexMap<String, String>,
    pub prices: Prices,
    /// For all that is ever recorded in this data root.
    pub total_budget: Option<Budget>,
    /// How often a call is asked in all before its unusable answers count as a failure.
    pub attempts: NonZeroU16,
    pub backend: Backend,
    pub models: PerRole<String>,
    pub budgets: PerRole<Budget>,
    /// By the name of a built-in prompt.
    pub prompts: IndexMap<String, PromptFile>,
    pub optimizer: Optimizer,
    pub concurrency: Concurrency,
    pub filter: FilterSettings,
    pub label: ModelAndBudget,
    pub collection: Collection,
    pub split: Split,
    #[schemars(with = "Vec<condition::Written>")]
    #[serde(deserialize_with = "condition::deserialize_list")]
    pub conditions: Vec<Condition>,
    /// How many of a review's first comments count, for conclusions and gates. It enters no request.
    #[serde(rename = "budget")]
    pub comment_budget: Option<CommentBudget>,
    /// The condition whose comparison with its baseline was chosen in advance, and is not adjusted for the others.
    pub primary: Option<String>,
    /// The condition that reviews a branch. The default is the control.
    pub default_condition: Option<String>,
    /// The first is the one whose verdicts the recall tables show.
    pub judges: Vec<Judge>,
    /// Whether a model sorts the comments that matched no reference comment.
    #[schemars(with = "triage::Written")]
    pub triage: Triage,
    pub projects: IndexMap<String, Project>,
    /// By project, then by condition.
    #[schemars(with = "IndexMap<String, IndexMap<String, super::expect::Entry>>")]
    pub expect: IndexMap<String, IndexMap<String, Expectation>>,
    /// By the name of a disclosure, why it is no cause for doubt. `verify --strict` wants one for each.
    #[schemars(with = "Option<IndexMap<String, String>>")]
    pub reasons: Reasons,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            recipe_number: NonZeroU32::MIN,
            output_dir: "data".into(),
            agent: super::CLAUDE_CODE.to_owned(),
            agents: IndexMap::new(),
            roles: IndexMap::new(),
            prices: Prices::default(),
            total_budget: None,
            attempts: const { NonZeroU16::new(3).unwrap() },
            backend: Backend::default(),
            models: PerRole::default(),
            budgets: PerRole::default(),
            prompts: IndexMap::new(),
            optimizer: Optimizer::default(),
            concurrency: Concurrency::default(),
            filter: FilterSettings::default(),
            label: ModelAndBudget::default(),
            collection: Collection::default(),
            split: Split::default(),
            conditions: vec![Condition::generic()],
            comment_budget: None,
            primary: None,
            default_condition: None,
            judges: vec![Judge::default()],
            triage: Triage::default(),
            projects: IndexMap::new(),
            expect: IndexMap::new(),
            reasons: Reasons::default(),
        }
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Backend {
    pub name: String,
    /// How often a call that got no answer is sent again, and the first pause in seconds.
    pub retries: u8,
    pub retry_delay: u16,
    /// The most seconds that one call waits for rate and usage limits.
    pub max_wait: u32,
    /// Seconds for one call, in place of each role's own limit.
    pub timeout: Option<NonZeroU32>,
    pub claude_code: ClaudeCode,
    pub relay: Relay,
    pub replay: Replay,
}

impl Default for Backend {
    fn default() -> Self {
        Self {
            name: "replay".to_owned(),
            retries: 3,
            retry_delay: 5,
            max_wait: 86_400,
            timeout: None,
            claude_code: ClaudeCode::default(),
            relay: Relay {
                dir: "relay".into(),
            },
            replay: Replay { strict: true },
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ClaudeCode {
    pub oauth_token_file: Option<String>,
    /// Never honoured: the agent always runs confined.
    pub dangerously_skip_permissions: bool,
    #[serde(rename = "output_format")]
    #[schemars(with = "serde_json::Value")]
    _output_format: IgnoredAny,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Relay {
    pub dir: PathBuf,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Replay {
    pub strict: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PerRole<T> {
    pub optimizer_extract: Option<T>,
    pub optimizer_consolidate: Option<T>,
    pub reviewer: Option<T>,
    pub judge: Option<T>,
    pub triager: Option<T>,
    pub rater: Option<T>,
    pub reranker: Option<T>,
    pub itemizer: Option<T>,
    pub describer: Option<T>,
}

impl<T> Default for PerRole<T> {
    fn default() -> Self {
        Self {
            optimizer_extract: None,
            optimizer_consolidate: None,
            reviewer: None,
            judge: None,
            triager: None,
            rater: None,
            reranker: None,
            itemizer: None,
            describer: None,
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelAndBudget {
    pub model: Option<String>,
    pub budget: Option<Budget>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PromptFile {
    pub path: Option<PathBuf>,
    pub version: Option<u32>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Optimizer {
    pub batch_size: NonZeroUsize,
    pub snapshot_interval: NonZeroUsize,
    /// The most that the rules of `lore` may take up.
    pub max_rule_bytes: NonZeroUsize,
    #[schemars(with = "Option<String>")]
    pub merged_before: Option<Moment>,
    #[schemars(with = "Option<String>")]
    pub merged_after: Option<Moment>,
}

impl Default for Optimizer {
    fn default() -> Self {
        Self {
            batch_size: const { NonZeroUsize::new(10).unwrap() },
            snapshot_interval: const { NonZeroUsize::new(25).unwrap() },
            max_rule_bytes: const { NonZeroUsize::new(8_000).unwrap() },
            merged_before: None,
            merged_after: None,
        }
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Concurrency {
    pub extraction_workers: NonZeroU16,
    pub review_workers: NonZeroU16,
    #[serde(rename = "worker_stagger_delay")]
    #[schemars(with = "serde_json::Value")]
    _worker_stagger_delay: IgnoredAny,
}

impl Default for Concurrency {
    fn default() -> Self {
        let two = const { NonZeroU16::new(2).unwrap() };
        Self {
            extraction_workers: two,
            review_workers: two,
            _worker_stagger_delay: IgnoredAny,
        }
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FilterSettings {
    pub bot_usernames: Vec<String>,
    pub min_word_count: usize,
    #[schemars(with = "Vec<String>")]
    pub exclude_patterns: Vec<Pattern>,
    pub actionability: ModelAndBudget,
}

impl Default for FilterSettings {
    fn default() -> Self {
        Self {
            bot_usernames: Vec::new(),
            min_word_count: 3,
            exclude_patterns: Vec::new(),
            actionability: ModelAndBudget::default(),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Project {
    // It is kept as text so that the check of the config can suggest the platform that a misspelling meant.
    #[serde(rename = "platform")]
    pub platform_as_written: String,
    #[serde(default)]
    pub repo: String,
    #[serde(rename = "language")]
    _language: Option<String>,
    /// Where a self-hosted forge is, such as `https://git.example.com`.
    pub url: Option<String>,
    /// What git fetches from, as an address or a path. Only Gerrit has no default for it.
    pub clone_url: Option<String>,
    /// The variable that holds the forge's token.
    pub token_env: Option<String>,
    #[serde(default)]
    pub subject_repo: String,
    /// PRs that `collect` is not to fetch.
    #[serde(default)]
    pub skip_prs: Vec<u64>,
    /// PRs that no stage uses, each with the reason that the reports give.
    #[serde(default)]
    #[schemars(with = "Option<IndexMap<String, String>>")]
    pub exclude: Exclusions,
    /// These two are in place of the config's own lists.
    #[schemars(with = "Option<Vec<condition::Written>>")]
    #[serde(default, deserialize_with = "condition::deserialize_optional_list")]
    pub conditions: Option<Vec<Condition>>,
    pub judges: Option<Vec<Judge>>,
    /// In place of the config's own.
    #[schemars(with = "Option<triage::Written>")]
    pub triage: Option<Triage>,
    /// Further conditions, whose reviews came from elsewhere.
    #[serde(default)]
    pub imported: Vec<String>,
    /// `false` says that a golden set lists only some of each change's flaws, as a list of escaped bugs does.
    /// Conditions are then ranked, compared and gated by recall.
    pub complete: Option<bool>,
}

impl Project {
    /// The web page of one of its PRs. On Gerrit that takes `url`: the address that git fetches from does not tell it.
    pub fn pr_url(&self, number: u64) -> Option<String> {
        let repo = &self.repo;
        let (usual_root, page) = match self.platform() {
            Platform::Gerrit => (None, format!("c/{number}")),
            Platform::Imported => return None,
            // A data root without a config names no repository.
            _ if repo.is_empty() => return None,
            Platform::GitHub => (Some("https://github.com"), format!("{repo}/pull/{number}")),
            Platform::GitLab => (
                Some("https://gitlab.com"),
                format!("{repo}/-/merge_requests/{number}"),
            ),
        };
        let root = url::Url::parse(self.url.as_deref().or(usual_root)?).ok()?;
        // The origin has no login.
        let root = root.origin().ascii_serialization() + root.path().trim_end_matches('/');
        let page = url::Url::parse(&format!("{root}/{page}"));
        page.ok().map(String::from)
    }

    /// A config with an unknown platform is refused. Only the projects of [`super::Config::assumed`] have none,
    /// and those count as being on GitHub.
    pub fn platform(&self) -> Platform {
        Platform::from_name(&self.platform_as_written).unwrap_or(Platform::GitHub)
    }

    pub fn case_source(&self) -> CaseSource {
        self.platform().case_source()
    }

    pub fn is_partial(&self) -> bool {
        self.complete == Some(false)
    }

    /// Whether its cases were imported, and not cut from a repository's history.
    pub fn is_benchmark(&self) -> bool {
        self.case_source() == CaseSource::Imported
    }
}

/// US dollars, above zero.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Budget(pub f64);

impl TryFrom<f64> for Budget {
    type Error = String;

    fn try_from(usd: f64) -> Result<Self, String> {
        if usd > 0.0 && usd.is_finite() {
            Ok(Self(usd))
        } else {
            Err(format!("a budget must be above 0, not {usd}"))
        }
    }
}

/// A regular expression that ignores case, and whose `.` also matches a line end.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(pub Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, String> {
        let built = RegexBuilder::new(&pattern)
            .case_insensitive(true)
            .dot_matches_new_line(true)
            .build();
        built.map(Self).map_err(|error| {
            let error = error.to_string();
            let cause = error
                .lines()
                .last()
                .unwrap_or_default()
                .trim_start_matches("error: ");
            format!("`{pattern}` is not a regular expression: {cause}")
        })
    }
}
