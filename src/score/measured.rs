//! What the stored results say of one reviewer, if they were made by that very reviewer.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::envelope::hash_text;
use crate::error::Result;
use crate::model::comment_budget::CommentBudget;
use crate::model::condition::Condition;
use crate::model::daily_rules::{Measurement, RuleInUse, Unmeasured};
use crate::model::metadata::{Metadata, entries};
use crate::model::role::Role;
use crate::model::rule_use::RuleUse;
use crate::model::rules::Rule;
use crate::model::slot::Scope;
use crate::review::reviewer;
use crate::stage::Project;
use crate::workspace::layout::{self, Unit};

/// The parts of `metrics.json` that are needed here. Scoring every case again would take longer than a review may.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Stored {
    budget: Option<CommentBudget>,
    counts: BTreeMap<String, Counts>,
    rule_use: BTreeMap<String, RuleUse>,
}

#[derive(Deserialize)]
struct Counts {
    matches: usize,
    total: usize,
    cases: usize,
}

/// Results that cannot be read measure nothing. `verify` says what is wrong with them.
fn stored(project: &Project) -> Stored {
    let read = project.files.json(layout::METRICS);
    read.ok().flatten().unwrap_or_default()
}

/// `in_use` has the condition as it reviews now, with the agent that answers. It may be `experiment` itself.
pub fn measurement(
    experiment: &Project,
    in_use: &Project,
    condition: &Condition,
) -> Result<Measurement> {
    let not_measured = |why| Ok(Measurement::NotMeasured { why });
    let stored = stored(experiment);
    let counts = stored.counts.get(condition.name());
    let Some(counts) = counts.filter(|counts| counts.total > 0) else {
        return not_measured(Unmeasured::NoResults);
    };
    let reviews = experiment.files.json(&Unit::reviews(condition).metadata);
    let reviews = reviews.ok().flatten().unwrap_or_default();
    let has_same_budget = stored.budget == in_use.config().comment_budget;
    if !has_same_budget || !were_made_by(&reviews, in_use, condition)? {
        return not_measured(Unmeasured::OtherSetUp);
    }
    Ok(Measurement::Measured {
        condition: condition.name().to_owned(),
        caught: counts.matches,
        reference_comments: counts.total,
        cases: counts.cases,
        budget: stored.budget,
    })
}

fn were_made_by(reviews: &Metadata, project: &Project, condition: &Condition) -> Result<bool> {
    let answerer = project.answerer(&Scope::within(Role::Review, condition.name()));
    let rules = reviewer::rules(project, condition)?;
    let wording = reviewer::wording_hash(project, condition)?;
    let mut context = None;
    if condition.context.has_files() {
        context = Some(condition.context.to_string());
    }
    Ok(reviews.get(entries::ANSWERED_BY) == Some(answerer)
        && reviews.get(entries::RULES_HASH).flatten() == rules.as_deref().map(hash_text)
        && reviews.get(entries::CONTEXT) == context
        && reviews.prompt_sha256.values().all(|hash| *hash == wording))
}

/// Gives each rule the count of the condition's comments that named it, if it still has the wording that they saw.
pub fn add_uses(project: &Project, condition: &Condition, rules: &mut [RuleInUse]) {
    let Some(counted) = stored(project).rule_use.remove(condition.name()) else {
        return;
    };
    for in_use in rules {
        let instruction = Rule::from(in_use.rule.clone()).instruction();
        let mut used = counted.rules.iter();
        let used = used.find(|used| used.id == in_use.rule.id && used.text == instruction);
        in_use.uses = used.map(|used| used.uses);
    }
}
