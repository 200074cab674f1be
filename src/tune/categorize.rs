//! Describes the rules of a snapshot: their category, how general they are, and whether a linter would do.

use std::collections::BTreeMap;

use serde_json::json;

use crate::model::metadata::{Reason, entries};
use crate::model::role::Role;
use crate::model::rule_set_name::RuleSetName;
use crate::model::rules::{Categorization, CategorySummary, tally};
use crate::model::slot::Scope;
use crate::recipe::categorize::Categorize;
use crate::stage::{Answered, Halt, Project, Snapshot, Tally};
use crate::view;
use crate::workspace::files::{Origin, Output};
use crate::workspace::layout::{self, Unit};

const TRIAL_RULES: usize = 5;

/// The name that a snapshot's categorisation is stored under.
pub fn label(project: &Project, rule_set: &RuleSetName) -> String {
    if project.is_trial() {
        format!("{}_trial", rule_set.name())
    } else {
        rule_set.name().to_string()
    }
}

pub async fn derive(project: &Project<'_>, rule_set: &RuleSetName) -> Result<(), Halt> {
    let label = label(project, rule_set);
    let unit = Unit::categorization(&label);
    let scope = Scope::within(Role::Categorize, &label);
    if project.keeps(&unit)? {
        return Ok(());
    }
    let slot = scope.slot(project.name, "");
    let answered = match project.snapshot(rule_set)? {
        Snapshot::Absent
            if project.files.origin(&Unit::consolidation(rule_set))? == Origin::Foreign =>
        {
            project.warn(format!(
                "{} is adopted, and this copy has no snapshot of it to categorize",
                rule_set.name()
            ));
            return Ok(());
        }
        Snapshot::Absent => return Err(project.no_snapshot(rule_set).into()),
        Snapshot::Failed => Answered::without_call(slot, Err(Reason::InputFailed)),
        Snapshot::Learned(rules) if rules.rules().is_empty() => {
            Answered::without_call(slot, Ok(Vec::new()))
        }
        Snapshot::Learned(rules) => {
            let count = if project.is_trial() {
                rules.rules().len().min(TRIAL_RULES)
            } else {
                rules.rules().len()
            };
            let question = Categorize::new(project.name, &rules.rules()[..count]);
            project.asker.ask(&scope, "", &question).await?
        }
    };

    let mut output = Output::default();
    let mut calls = Tally::default();
    let outcome = calls.count(answered);
    let mut metadata = project
        .metadata("categorize", &scope, calls)?
        .param("snapshot", &label)
        .field("snapshot", &label);
    if let Ok((categorizations, provenance)) = outcome {
        let summary = summary(&categorizations);
        let content = json!({
            "project": project.name,
            "snapshot_label": label,
            "n_rules": summary.n_rules,
            "categorizations": categorizations,
            "summary": summary,
            "parse_ok": true,
            "envelope": provenance.envelope,
            "cost_usd": provenance.cost_usd,
            "duration_seconds": provenance.duration_seconds,
        });
        output.json(layout::categorized(&label, ".json"), &content);
        output.text(
            layout::categorized(&label, ".md"),
            view::rules::categorized(project.name, &label, &summary, &categorizations).markdown(),
        );
        metadata = metadata
            .with(entries::CATEGORIZED_RULES, summary.n_rules)
            .output("summary", summary);
    }
    project.finish(unit, output, &metadata);
    Ok(())
}

fn summary(all: &[Categorization]) -> CategorySummary {
    let by_dimension = |axis: fn(&Categorization) -> &'static str| {
        let mut tallies = BTreeMap::new();
        for group in all.chunk_by(|left, right| left.dimension == right.dimension) {
            tallies.insert(group[0].dimension, tally(group.iter().map(axis)));
        }
        json!(tallies)
    };
    CategorySummary {
        n_rules: all.len(),
        by_category: tally(all.iter().map(|rule| rule.category)),
        by_generalizability: tally(all.iter().map(|rule| rule.generalizability)),
        by_lintability: tally(all.iter().map(|rule| rule.lintability)),
        by_dimension_x_lintability: by_dimension(|rule| rule.lintability),
        by_dimension_x_generalizability: by_dimension(|rule| rule.generalizability),
    }
}
