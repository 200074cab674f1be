//! The rule set that an export takes, and what has been measured of it.

use crate::config::Config;
use crate::error::{Error, Result};
use crate::model::condition::{Condition, Rules, Volume};
use crate::model::evaluation::Comparison;
use crate::model::rules::RuleSet;
use crate::score::evaluate;
use crate::stage::{Project, Snapshot};

/// Never the one that scored best: choosing by the test cases would make its score too good.
pub fn most_learned(config: &Config) -> Result<Condition> {
    let prs = |condition: &Condition| match condition.volume()? {
        Volume::MostRecent(count) => Some(count),
        Volume::All => Some(usize::MAX),
    };
    config.learned_snapshots().into_iter().max_by_key(prs).ok_or_else(|| {
        Error::input("no condition is a tuned one")
            .hint("add `tuned_all` to `conditions:` and run `relo run`, or name a rule set with `--snapshot`")
    })
}

pub fn learned(project: &Project, condition: &Condition) -> Result<RuleSet> {
    let unusable = |problem: &str| {
        Error::input(format!(
            "snapshot `{}` of {} {problem}",
            condition.name(),
            project.name
        ))
        .hint(format!(
            "learn it again with `relo optimize {}`, or name another with `--snapshot`",
            project.name
        ))
    };
    match project.snapshot(condition)? {
        Snapshot::Learned(rules) if rules.rules().is_empty() => Err(unusable("has no rules")),
        Snapshot::Learned(rules) => Ok(rules),
        Snapshot::Failed => Err(unusable("could not be learned")),
        Snapshot::Absent => Err(project.no_snapshot(condition)),
    }
}

/// Against the same reviewer without rules. The rules can be exported whether or not there are usable results.
pub fn measured_effect(project: &Project, snapshot: &Condition) -> Option<Comparison> {
    let all = &project.config().conditions;
    let with = all
        .iter()
        .filter(|it| it.snapshot().as_ref() == Some(snapshot));
    let is_same_without_rules = |with: &Condition, it: &Condition| {
        it.rules == Rules::None
            && (&it.agent, &it.model, &it.prompt) == (&with.agent, &with.model, &with.prompt)
    };
    let pair = with
        .filter_map(|with| Some([all.iter().find(|it| is_same_without_rules(with, it))?, with]))
        .next()?;
    let trials = pair.map(|condition| {
        all.iter()
            .filter(|it| it.set_up() == condition.set_up())
            .cloned()
            .collect::<Vec<_>>()
    });
    let evaluation = evaluate::measure(
        project,
        &crate::review::cases::cases(project).ok()?,
        &trials.concat(),
    )
    .ok()?;
    evaluation
        .metrics
        .scores
        .comparisons
        .into_values()
        .next()
        .filter(|it| it.evidence.n_comments > 0)
}
