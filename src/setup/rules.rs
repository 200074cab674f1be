//! The rules or the text that an export takes, and what has been measured of them.

use std::collections::BTreeSet;
use std::slice;

use serde::Serialize;

use crate::config::Config;
use crate::envelope::hash_text;
use crate::error::{Error, Result, shown};
use crate::model::baseline;
use crate::model::condition::{Condition, Rules};
use crate::model::evaluation::Comparison;
use crate::model::metadata::{Metadata, entries};
use crate::model::rule_set_name::{RuleSetName, Volume};
use crate::model::rules::RuleSet;
use crate::review::{cases, reviewer};
use crate::score::measure::measure;
use crate::score::results;
use crate::source::rule_files::{self, Content, OwnText};
use crate::stage::{Project, Snapshot};
use crate::tune::in_use::RulesInUse;
use crate::workspace::layout::Unit;

/// Why no effect is quoted.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NoEffect {
    NotMeasured,
    /// The reviews were made with other rules, or with another prompt.
    OtherRules,
    /// The reviewer that had the rules was shown precedents too.
    WithPrecedents,
    NoBaseline,
    RulesLeftOut,
}

/// The snapshot of the config's `default_condition`, or else the one that was learned from the most PRs. It is not the
/// one that scored best, because choosing by the test cases would make its score too good.
pub fn usual_snapshot(config: &Config) -> Result<RuleSetName> {
    let is_default =
        |condition: &&Condition| Some(condition.name()) == config.default_condition.as_deref();
    let default = config.conditions.iter().find(is_default);
    if let Some(snapshot) = default.and_then(Condition::snapshot) {
        return Ok(snapshot.clone());
    }
    let prs = |rule_set: &RuleSetName| match rule_set.volume()? {
        Volume::MostRecent(count) => Some(count),
        Volume::All => Some(usize::MAX),
    };
    config.learned_snapshots().into_iter().max_by_key(prs).ok_or_else(|| {
        Error::input("no condition is a tuned one")
            .hint("add `lore` (in recipe 1, `tuned_all`) to `conditions:` and run `relo run`, or name another with `--condition`")
    })
}

/// The rules in daily use, or with `is_as_learned` the snapshot's own.
pub fn learned(project: &Project, rule_set: &RuleSetName, is_as_learned: bool) -> Result<RuleSet> {
    let rules = RulesInUse::new(project, rule_set, is_as_learned)?
        .edited
        .kept();
    if rules.rules().is_empty() {
        let problem = format!(
            "snapshot `{}` of {} has no rules",
            rule_set.name(),
            project.name
        );
        return Err(Error::input(problem).hint(format!(
            "learn it again with `relo optimize {}`, or name another with `--snapshot`",
            project.name
        )));
    }
    Ok(rules)
}

/// The texts of the snapshot's lintable rules. A rule that has been reworded or added since is not among them.
pub fn lintable(project: &Project, rule_set: &RuleSetName) -> Result<BTreeSet<String>> {
    let Snapshot::Learned(stored) = project.snapshot(rule_set)? else {
        return Err(project.no_snapshot(rule_set));
    };
    rule_files::lintable(
        &project.files,
        project.name,
        rule_set.name(),
        stored.rules(),
    )
}

/// What a condition without a snapshot tells its reviewer: the text of its rules file, or else its own prompt.
pub fn own_text(project: &Project, condition: &Condition) -> Result<OwnText> {
    let folder = &project.config().folder;
    if let Rules::File(path) = &condition.rules
        && let Some(text) = reviewer::rules(project, condition)?
    {
        let path = folder.join(path);
        return Ok(OwnText::new(
            format!("the rules in {}", shown(&path)),
            Some(path),
            text,
        ));
    }
    let is_prompted = !condition.is_imported && project.config().tool_of(condition).is_none();
    let has_own_prompt = condition.prompt.is_some() || condition.is_control();
    if is_prompted
        && has_own_prompt
        && let Some(briefing) = reviewer::briefing(project, condition)?
    {
        let path = condition.prompt.as_ref().map(|path| folder.join(path));
        let name = match &path {
            Some(path) => format!("the instructions in {}", shown(path)),
            None => "the control's instructions".to_owned(),
        };
        return Ok(OwnText::new(name, path, briefing.system_prompt));
    }
    let problem = format!(
        "condition {} has no rules and no prompt of its own, so there is nothing to export",
        condition.set_up()
    );
    Err(Error::input(problem)
        .hint("name a learned condition, the control, or one with `rules` or `prompt`"))
}

/// The condition whose results say most about a snapshot's rules.
pub fn reviewer_with<'a>(project: &'a Project, snapshot: &RuleSetName) -> Option<&'a Condition> {
    let conditions = &project.config().conditions;
    conditions
        .iter()
        .filter(|condition| condition.snapshot() == Some(snapshot))
        .min_by_key(|condition| {
            (
                condition.is_lore(),
                counterpart(conditions, condition).is_none(),
            )
        })
}

/// Compares a condition with the control, or else with the same reviewer without its rules, if its reviews were made
/// with just this content. That can be exported whether or not there are usable results, so an error only means that
/// nothing was measured.
pub fn measured_effect(
    project: &Project,
    condition: &Condition,
    content: &Content,
) -> Result<Comparison, NoEffect> {
    let conditions = &project.config().conditions;
    let trials_of = |set_up: &Condition| -> Vec<Condition> {
        let trials = conditions
            .iter()
            .filter(|trial| trial.set_up() == set_up.set_up());
        trials.cloned().collect()
    };
    for trial in trials_of(condition) {
        if !was_reviewed_with(project, &trial, content).map_err(|_| NoEffect::NotMeasured)? {
            return Err(NoEffect::OtherRules);
        }
    }
    if condition.is_lore() {
        return Err(NoEffect::WithPrecedents);
    }
    let without = counterpart(conditions, condition).ok_or(NoEffect::NoBaseline)?;
    compare(
        project,
        &[trials_of(without), trials_of(condition)].concat(),
    )
    .ok_or(NoEffect::NotMeasured)
}

/// Reviews that were adopted do not say what they were made with. They are taken to have had what the condition has now.
fn was_reviewed_with(project: &Project, trial: &Condition, content: &Content) -> Result<bool> {
    let path = Unit::reviews(trial).metadata;
    let metadata = project.files.json::<Metadata>(&path)?.unwrap_or_default();
    if trial.rules == Rules::None {
        let wording = reviewer::wording_hash(project, trial)?;
        let is_ours = metadata.get(entries::RULES_HASH).is_some();
        return Ok(!is_ours || metadata.prompt_sha256.values().all(|used| *used == wording));
    }
    let text = match content {
        Content::Rules(rules) => rules.markdown(),
        Content::Text(text) => text.rule.text.clone(),
    };
    Ok(match metadata.get(entries::RULES_HASH).flatten() {
        Some(used) => used == hash_text(&text),
        None => reviewer::rules(project, trial)? == Some(text),
    })
}

fn compare(project: &Project, trials: &[Condition]) -> Option<Comparison> {
    let cases = cases::cases(project).ok()?;
    let evaluation = measure(project, &cases, trials).ok()?;
    let results = results::conclude(slice::from_ref(project), &[evaluation]).ok()?;
    let metrics = results.projects.into_values().next()?;
    let comparison = metrics.scores.comparisons.into_values().next()?;
    (comparison.evidence.n_comments > 0).then_some(comparison)
}

fn counterpart<'a>(conditions: &'a [Condition], reviewer: &Condition) -> Option<&'a Condition> {
    let control = baseline::for_condition(reviewer, conditions).filter(|other| other.is_control());
    if control.is_some() {
        return control;
    }
    // Of a reviewer without rules, it is the prompt that is exported.
    let prompt = match reviewer.rules {
        Rules::None => &None,
        _ => &reviewer.prompt,
    };
    conditions.iter().find(|other| {
        other.rules == Rules::None
            && other.built_in.is_none()
            && !other.is_imported
            && other.agent == reviewer.agent
            && other.model == reviewer.model
            && other.prompt == *prompt
    })
}
