//! Reads what earlier stages left, and says which command makes what is missing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Mutex;

use super::Project;
use crate::cores;
use crate::error::{Error, Result};
use crate::model::case::{CaseId, TestableRevision};
use crate::model::condition::Condition;
use crate::model::metadata::Metadata;
use crate::model::precedent::Precedent;
use crate::model::pull_request::PullRequest;
use crate::model::rule_set_name::RuleSetName;
use crate::model::rules::RuleSet;
use crate::workspace::layout::{self, Unit};
use crate::workspace::{conflict, json, text};

pub enum Snapshot {
    Learned(RuleSet),
    /// Consolidation ran and could not finish.
    Failed,
    Absent,
}

/// A rule set with its precedents.
#[derive(Clone)]
pub struct GivenRules {
    pub rules: RuleSet,
    pub precedents: Vec<Precedent>,
}

/// The rule sets that have been read, by the text of their file. A run asks for each about ten times.
#[derive(Default)]
pub(super) struct RuleSets(Mutex<BTreeMap<String, RuleSet>>);

impl RuleSets {
    fn parse(&self, path: &Path, content: String) -> Result<RuleSet> {
        let mut known = self.0.lock().expect("no holder of the lock panics");
        if let Some(rules) = known.get(&content) {
            return Ok(rules.clone());
        }
        let rules: RuleSet = json::parse(path, &content)?;
        known.insert(content, rules.clone());
        Ok(rules)
    }
}

impl Project<'_> {
    /// The PRs of an earlier stage that are not excluded, by number. `hint` says how to make them.
    pub fn pull_requests(&self, folder: &str, hint: &str) -> Result<Vec<PullRequest>> {
        let files = if folder == layout::COLLECTED {
            &self.inputs
        } else {
            &self.files
        };
        let mut paths = files.list(folder)?;
        paths.retain(|path| path.ends_with(".json") && *path != layout::metadata(folder));
        if paths.is_empty() {
            return Err(
                Error::in_file(&files.path(folder), "it holds no pr_<number>.json").hint(hint),
            );
        }
        for number in self.exclusions().numbers() {
            paths.remove(&layout::pull_request(folder, number));
        }
        let read = cores::try_map(&Vec::from_iter(paths), |path| {
            let Some(pr) = files.json::<PullRequest>(path)? else {
                return Ok(None);
            };
            check_name(&files.path(path), &pr).map(|()| Some(pr))
        })?;
        let mut prs: Vec<PullRequest> = read.into_iter().flatten().collect();
        if prs.is_empty() {
            return Err(Error::input(format!("{}: every PR is excluded", self.name)));
        }
        prs.sort_by_key(|pr| pr.number);
        if folder == layout::COLLECTED {
            for pr in &prs {
                self.revisions.note(pr);
            }
            self.warn_of_uncollected_exclusions();
        }
        Ok(prs)
    }

    pub fn labeled(&self, number: u64) -> Result<PullRequest> {
        let path = layout::pull_request(layout::LABELED, number);
        let hint = || {
            format!(
                "the split names this PR; restore the file, or run `relo run {}`",
                self.name
            )
        };
        let pr = self
            .files
            .json(&path)?
            .ok_or_else(|| self.files.missing(&path, hint()))?;
        check_name(&self.files.path(&path), &pr)?;
        Ok(pr)
    }

    /// The PR numbers in `tuning.txt` or `test.txt`. An adopted list can hold excluded ones, which are left out.
    pub fn split_list(&self, path: &str) -> Result<Vec<u64>> {
        let list = self
            .files
            .text(path)?
            .ok_or_else(|| self.files.missing(path, self.run_first("split")))?;
        if conflict::is_in(&list) {
            return Err(conflict::error(&self.files.path(path)));
        }
        let list = text::normalized(&list);
        let mut numbers = Vec::new();
        for (line, line_number) in list.lines().map(str::trim).zip(1..) {
            if line.is_empty() {
                continue;
            }
            let Ok(number) = line.parse::<u64>() else {
                let problem = format!("line {line_number}: `{line}` is not a PR number");
                return Err(Error::in_file(&self.files.path(path), problem));
            };
            if !self.exclusions().has_pr(number) {
                numbers.push(number);
            }
        }
        Ok(numbers)
    }

    pub fn testable_revisions(&self) -> Result<Vec<TestableRevision>> {
        let path = layout::TESTABLE_REVISIONS;
        let mut revisions: Vec<TestableRevision> = self
            .files
            .json(path)?
            .ok_or_else(|| self.files.missing(path, self.run_first("split")))?;
        revisions.retain(|revision| !self.exclusions().has_pr(revision.pr_number));
        Ok(revisions)
    }

    /// The diff that some condition's reviewer was given, or that a bot had before it.
    pub fn saved_diff(&self, case: &CaseId) -> Result<Option<String>> {
        #[derive(serde::Deserialize)]
        struct Context {
            #[serde(default)]
            diff: String,
        }
        for condition in &self.config().conditions {
            let context = self.files.json::<Context>(&layout::case_file(
                layout::REVIEWS,
                condition,
                case,
                layout::CONTEXT,
            ))?;
            if let Some(context) = context.filter(|context| !context.diff.trim().is_empty()) {
                return Ok(Some(context.diff));
            }
        }
        Ok(self.bots.diff(case).cloned())
    }

    /// The rules of a snapshot.
    pub fn snapshot(&self, rule_set: &RuleSetName) -> Result<Snapshot> {
        if let Some(given) = &self.given_rules {
            return Ok(Snapshot::Learned(given.rules.clone()));
        }
        let path = layout::snapshot(rule_set, "json");
        if let Some(content) = self.files.text(&path)? {
            let rules = self.rule_sets.parse(&self.files.path(&path), content)?;
            return Ok(Snapshot::Learned(rules));
        }
        let path = layout::snapshot(rule_set, "md");
        if let Some(list) = self.files.text(&path)? {
            let rules = RuleSet::from_markdown(&text::normalized(&list))
                .map_err(|problem| Error::in_file(&self.files.path(&path), problem))?;
            return Ok(Snapshot::Learned(rules));
        }
        let metadata = self
            .files
            .json::<Metadata>(&Unit::consolidation(rule_set).metadata)?;
        if metadata.is_some_and(|metadata| !metadata.failures.is_empty()) {
            Ok(Snapshot::Failed)
        } else {
            Ok(Snapshot::Absent)
        }
    }

    /// The past comments that `lore` was learned from, oldest first.
    pub fn precedents(&self) -> Result<Vec<Precedent>> {
        if let Some(given) = &self.given_rules {
            return Ok(given.precedents.clone());
        }
        let missing = || {
            self.files
                .missing(layout::PRECEDENTS, self.run_first("optimize"))
        };
        self.files.json(layout::PRECEDENTS)?.ok_or_else(missing)
    }

    /// Refuses rules and precedents that come from a PR which is now held out or excluded.
    pub fn check_held_out(&self, condition: &Condition) -> Result<()> {
        // The review of a branch is not scored, so its rules may draw on all history.
        if self.given_rules.is_some() {
            return Ok(());
        }
        let Some(rule_set) = condition.snapshot() else {
            return Ok(());
        };
        let Snapshot::Learned(rules) = self.snapshot(rule_set)? else {
            return Ok(());
        };
        let mut sources: BTreeSet<u64> = BTreeSet::new();
        for rule in rules.rules() {
            sources.extend(&rule.source_prs);
        }
        if condition.is_lore() {
            sources.extend(self.precedents()?.iter().map(|it| it.pr_number));
        }
        self.check_not_learned_from_excluded(rule_set, &sources)?;
        if !self.has_tuning_stages() {
            return Ok(());
        }
        let extractions = if rule_set.needs_extraction() {
            self.files.list(layout::EXTRACTION)?
        } else {
            Default::default()
        };
        let is_learned_from = |number: &u64| {
            sources.contains(number)
                || extractions.contains(&layout::pull_request(layout::EXTRACTION, *number))
        };
        let Some(number) = self
            .testable_revisions()?
            .iter()
            .map(|revision| revision.pr_number)
            .find(is_learned_from)
        else {
            return Ok(());
        };
        let problem = format!(
            "tuning for {} has seen PR {number}, which is a test PR",
            rule_set.name()
        );
        Err(
            Error::in_file(&self.files.path(layout::OPTIMIZATION), problem).hint(format!(
                "learn the rules again with `relo optimize {}`, or restore the split",
                self.name
            )),
        )
    }

    pub fn no_snapshot(&self, rule_set: &RuleSetName) -> Error {
        let path = self.files.path(&layout::snapshot(rule_set, "json"));
        Error::in_file(&path, format!("there is no snapshot `{}`", rule_set.name()))
            .hint(self.run_first("optimize"))
    }

    /// A hint to run the command that makes a missing input.
    pub fn run_first(&self, command: &str) -> String {
        let is_listed = self.files.path(layout::INPUT_LIST).exists();
        if is_listed && command != "collect" && !self.files.path(layout::FILTERED).exists() {
            return "run `relo run` first, which writes this study's files from its answers and calls no model".to_owned();
        }
        format!("run `relo {command} {}` first", self.name)
    }
}

fn check_name(path: &Path, pr: &PullRequest) -> Result<()> {
    if path.file_stem().is_some_and(|stem| *stem == *pr.name()) {
        return Ok(());
    }
    let hint = format!(
        "each PR has one file, named by its number: rename this to {}.json, or move it away",
        pr.name()
    );
    Err(Error::in_file(path, format!("it holds PR {}", pr.number)).hint(hint))
}
