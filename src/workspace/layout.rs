//! Where things are. Paths are relative to `data/<project>/` and always use `/`.

use crate::model::case::CaseId;
use crate::model::condition::{self, Condition, Output};
use crate::model::judging::Judging;
use crate::model::pull_request::pr_name;
use crate::model::role::Role;
use crate::model::rule_set_name::RuleSetName;
use crate::model::slot::Scope;

/// Beside the config.
pub const EXPECTED_OUTPUT: &str = "EXPECTED-OUTPUT.md";
pub const RULE_EDITS: &str = "rule-edits.json";
pub const SUBJECT_REPOS: &str = "subject-repos";

/// Beside the projects, in the data root.
pub const ENVELOPES: &str = "envelopes";
pub const ANSWERS: &str = "answers.jsonl";
pub const UNRECORDED_COSTS: &str = "unrecorded-costs.txt";

pub const VALIDATION: &str = "judge_validation";

pub const RATINGS: &str = "ratings";
pub const TAKES: &str = "takes.json";
pub const PIN: &str = "split.json";
/// These two are people's own: a rater's labels of triaged comments, and the finds that became reference comments.
pub const TRIAGE_LABELS: &str = "triage_labels.json";
pub const PROMOTED: &str = "promoted.json";
/// In a study that came without its inputs, the list of them.
pub const INPUT_LIST: &str = "inputs.json";
/// What `rules update` learns, with its own answers and takes. It is no part of the experiment.
pub const DAILY: &str = "daily";
pub const DAILY_TAKES: &str = "daily/takes.json";
/// Where adopted files go when ours replace them.
pub const SUPERSEDED: &str = "superseded";
pub const COLLECTED: &str = "1_collected";
pub const IMPORTED: &str = "1_imported";
pub const IMPORTED_CASES: &str = "1_imported/cases";
pub const IMPORTED_INSTANCES: &str = "1_imported/instances";
pub const FILTERED: &str = "2_filtered";
pub const LABELED: &str = "3_labeled";
pub const SPLIT: &str = "4_split";
pub const TUNING_LIST: &str = "4_split/tuning.txt";
pub const TEST_LIST: &str = "4_split/test.txt";
pub const TESTABLE_REVISIONS: &str = "4_split/testable_revisions.json";
pub const OPTIMIZATION: &str = "5_optimization";
pub const EXTRACTION: &str = "5_optimization/extraction";
const SNAPSHOTS: &str = "5_optimization/snapshots";
pub const FULL_PASS: &str = "5_optimization/snapshots/full_pass";
/// It belongs to the unit that learns the rules of `lore`.
pub const PRECEDENTS: &str = "5_optimization/consolidation_lore/precedents.json";
pub const REVIEWS: &str = "6_reviews";
pub const ISSUES: &str = "6_issues";
pub const JUDGMENTS: &str = "7_judgments";
pub const TRIAGE: &str = "7_triage";
pub const CASE_STUDIES: &str = "8_case_studies";
pub const EVALUATION: &str = "9_evaluation";
pub const METRICS: &str = "9_evaluation/metrics.json";
pub const COMPARISON: &str = "9_evaluation/comparison.md";

pub const REVIEW: &str = "review.json";
pub const ISSUES_FILE: &str = "issues.json";
pub const CONTEXT: &str = "context.json";
pub const SYSTEM_PROMPT: &str = "system_prompt.md";
pub const VERDICTS: &str = "verdicts.json";
pub const RUBRIC: &str = "rubric.json";
pub const TRIAGE_FILE: &str = "triage.json";
pub const RAW: &str = "raw.json";

pub fn metadata(folder: &str) -> String {
    format!("{folder}/metadata.json")
}

pub fn pull_request(folder: &str, number: u64) -> String {
    format!("{folder}/{}.json", pr_name(number))
}

pub fn consolidation(rule_set: &RuleSetName) -> String {
    format!(
        "{OPTIMIZATION}/consolidation_{}",
        rule_set.name().trim_start_matches("tuned_")
    )
}

pub fn snapshot(rule_set: &RuleSetName, extension: &str) -> String {
    format!("{SNAPSHOTS}/{}.{extension}", rule_set.name())
}

/// `ending` is `.json`, `.md`, `_metadata.json` or `_raw.json`.
pub fn categorized(snapshot: &str, ending: &str) -> String {
    format!("{SNAPSHOTS}/{snapshot}_categorized{ending}")
}

fn updates(rule_set: &RuleSetName) -> String {
    format!("{DAILY}/rules/{}", rule_set.name())
}

pub fn updated_rules(rule_set: &RuleSetName) -> String {
    format!("{}/updated.json", updates(rule_set))
}

pub fn imported_case(case: &CaseId) -> String {
    format!("{IMPORTED_CASES}/{case}.json")
}

pub fn imported_instance(case: &CaseId) -> String {
    format!("{IMPORTED_INSTANCES}/{case}.json")
}

pub fn imported_reviews(condition: &str) -> String {
    format!("{IMPORTED}/reviews/{condition}.json")
}

pub fn imported_judgments(judge: &str) -> String {
    format!("{IMPORTED}/judgments/{judge}.json")
}

/// `stage` is [`REVIEWS`], [`ISSUES`] or [`TRIAGE`]. Verdicts also depend on the judge, so they are in [`judgments`].
pub fn condition_folder(stage: &str, condition: &Condition) -> String {
    format!("{stage}/{}", condition.name())
}

pub fn judgments(judging: Judging) -> String {
    format!("{JUDGMENTS}/{}", judging.scope().folder())
}

pub fn judgment_file(judging: Judging, case: &CaseId, file: &str) -> String {
    format!("{}/{case}/{file}", judgments(judging))
}

pub fn case_file(stage: &str, condition: &Condition, case: &CaseId, file: &str) -> String {
    format!("{}/{case}/{file}", condition_folder(stage, condition))
}

/// Whether a file only presents what other files hold. `verify` does not compare such a file.
pub fn is_rendering(path: &str) -> bool {
    path == COMPARISON || path.ends_with("_categorized.md")
}

/// Files that are derived together or adopted together: a stage, or one condition within it.
#[derive(Clone, Debug)]
pub struct Unit {
    /// As reports call it: `filter`, `review/generic`.
    pub name: String,
    /// Its calls, if it makes any.
    pub scope: Option<Scope>,
    pub metadata: String,
    /// Its folders and files.
    pub paths: Vec<String>,
    /// No stage makes it, so it is an input even if it was copied from one of ours.
    pub is_supplied: bool,
}

impl Unit {
    pub fn folder(name: &str, folder: &str) -> Self {
        Self {
            name: name.to_owned(),
            scope: None,
            metadata: metadata(folder),
            paths: vec![folder.to_owned()],
            is_supplied: false,
        }
    }

    fn with_calls(scope: Scope, folder: &str) -> Self {
        Self {
            scope: Some(scope.clone()),
            ..Self::folder(&scope.to_string(), folder)
        }
    }

    pub fn filter() -> Self {
        Self::with_calls(Scope::for_role(Role::Filter), FILTERED)
    }

    pub fn label() -> Self {
        Self::with_calls(Scope::for_role(Role::Label), LABELED)
    }

    pub fn split() -> Self {
        Self::folder("split", SPLIT)
    }

    pub fn extraction() -> Self {
        Self::with_calls(Scope::for_role(Role::Extract), EXTRACTION)
    }

    pub fn consolidation(rule_set: &RuleSetName) -> Self {
        let mut unit = Self::with_calls(
            Scope::within(Role::Consolidate, rule_set.name()),
            &consolidation(rule_set),
        );
        unit.paths
            .extend(["json", "md"].map(|extension| snapshot(rule_set, extension)));
        Self {
            is_supplied: !rule_set.is_learned(),
            ..unit
        }
    }

    /// The updates of a rule set.
    pub fn update(rule_set: &RuleSetName) -> Self {
        Self::with_calls(
            Scope::within(Role::Consolidate, rule_set.name()),
            &updates(rule_set),
        )
    }

    /// The calls that filter the PRs of those updates. It has no files but theirs.
    pub fn filter_for_update(rule_set: &RuleSetName) -> Self {
        Self::with_calls(Scope::for_role(Role::Filter), &updates(rule_set))
    }

    pub fn categorization(snapshot: &str) -> Self {
        Self {
            metadata: categorized(snapshot, "_metadata.json"),
            paths: [".json", ".md", "_metadata.json", "_raw.json"]
                .map(|ending| categorized(snapshot, ending))
                .into(),
            ..Self::with_calls(Scope::within(Role::Categorize, snapshot), SNAPSHOTS)
        }
    }

    pub fn reviews(condition: &Condition) -> Self {
        Self::with_calls(
            Scope::within(Role::Review, condition.name()),
            &condition_folder(REVIEWS, condition),
        )
    }

    pub fn issues(condition: &Condition) -> Self {
        Self::with_calls(
            Scope::within(Role::Itemize, condition.name()),
            &condition_folder(ISSUES, condition),
        )
    }

    pub fn judgments(judging: Judging) -> Self {
        Self::with_calls(judging.scope(), &judgments(judging))
    }

    pub fn triage(condition: &Condition) -> Self {
        Self::with_calls(
            Scope::within(Role::Triage, condition.name()),
            &condition_folder(TRIAGE, condition),
        )
    }

    /// The `metadata.json` above the conditions of [`REVIEWS`] or [`JUDGMENTS`].
    pub fn summary(name: &str, stage: &str) -> Self {
        Self {
            paths: vec![metadata(stage)],
            ..Self::folder(name, stage)
        }
    }

    pub fn reranking() -> Self {
        Self::with_calls(Scope::for_role(Role::Rerank), "reranked")
    }

    pub fn descriptions() -> Self {
        Self::with_calls(Scope::for_role(Role::Describe), "described")
    }

    pub fn ratings() -> Self {
        Self::with_calls(Scope::for_role(Role::Rate), RATINGS)
    }

    pub fn evaluation() -> Self {
        Self::folder("evaluate", EVALUATION)
    }

    pub fn for_snapshot(snapshot: &RuleSetName) -> [Self; 2] {
        [
            Self::consolidation(snapshot),
            Self::categorization(snapshot.name()),
        ]
    }

    /// Imported reviews and verdicts are inputs, so they have no unit.
    fn for_judging(judging: Judging) -> Vec<Self> {
        let Judging { condition, judge } = judging;
        let mut units = Vec::new();
        if !condition.is_imported {
            units.push(Self::reviews(condition));
        }
        if condition.output == Output::Markdown {
            units.push(Self::issues(condition));
        }
        if !judge.is_imported() {
            units.push(Self::judgments(judging));
        }
        units
    }

    /// The stages that make cases of a repository's history.
    pub fn for_history() -> [Self; 4] {
        [
            Self::filter(),
            Self::label(),
            Self::split(),
            Self::extraction(),
        ]
    }

    /// The units that these judgings rest on from the snapshots onwards, each once, in the order of the pipeline.
    pub fn for_judgings(judgings: &[Judging]) -> Vec<Self> {
        let conditions = judgings.iter().map(|judging| judging.condition);
        let mut units: Vec<Self> = condition::snapshots(conditions)
            .iter()
            .flat_map(Self::for_snapshot)
            .collect();
        units.extend(judgings.iter().copied().flat_map(Self::for_judging));
        units.sort_by_key(|unit| unit.role().map(Role::position));
        units.dedup_by(|a, b| a.name == b.name);
        units
    }

    pub fn role(&self) -> Option<Role> {
        self.scope.as_ref().map(|scope| scope.role)
    }

    pub fn holds(&self, path: &str) -> bool {
        self.paths.iter().any(|own| is_within(path, own))
    }
}

pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
