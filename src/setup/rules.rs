//! The rule set that an export takes, and what has been measured of it.

use std::slice;

use crate::config::Config;
use crate::error::{Error, Result};
use crate::model::baseline;
use crate::model::condition::{Condition, Rules};
use crate::model::evaluation::Comparison;
use crate::model::rule_set_name::{RuleSetName, Volume};
use crate::model::rules::RuleSet;
use crate::review::cases;
use crate::score::measure::measure;
use crate::score::results;
use crate::stage::Project;
use crate::tune::in_use::RulesInUse;

/// The snapshot that was learned from the most PRs. It is not the one that scored best, because choosing by the test
/// cases would make its score too good.
pub fn most_learned(config: &Config) -> Result<RuleSetName> {
    let prs = |rule_set: &RuleSetName| match rule_set.volume()? {
        Volume::MostRecent(count) => Some(count),
        Volume::All => Some(usize::MAX),
    };
    config.learned_snapshots().into_iter().max_by_key(prs).ok_or_else(|| {
        Error::input("no condition is a tuned one")
            .hint("add `lore` (in recipe 1, `tuned_all`) to `conditions:` and run `relo run`, or name a rule set with `--snapshot`")
    })
}

/// The rules in daily use.
pub fn learned(project: &Project, rule_set: &RuleSetName) -> Result<RuleSet> {
    let rules = RulesInUse::load(project, rule_set)?.edited.kept();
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

/// Compares a reviewer that has the snapshot's rules with the control, or else with the same reviewer without rules.
/// The rules can be exported whether or not there are usable results, so an error only means that nothing was measured.
pub fn measured_effect(project: &Project, snapshot: &RuleSetName) -> Option<Comparison> {
    let conditions = &project.config().conditions;
    let (without_rules, with_rules) = conditions
        .iter()
        .filter(|condition| condition.snapshot() == Some(snapshot) && !condition.is_lore())
        .find_map(|condition| Some((counterpart(conditions, condition)?, condition)))?;
    let mut trials = Vec::new();
    for set_up in [without_rules.set_up(), with_rules.set_up()] {
        trials.extend(
            conditions
                .iter()
                .filter(|trial| trial.set_up() == set_up)
                .cloned(),
        );
    }
    let cases = cases::cases(project).ok()?;
    let evaluation = measure(project, &cases, &trials).ok()?;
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
    conditions.iter().find(|other| {
        other.rules == Rules::None
            && other.built_in.is_none()
            && other.agent == reviewer.agent
            && other.model == reviewer.model
            && other.prompt == reviewer.prompt
    })
}
