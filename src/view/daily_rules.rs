//! The rules in daily use, on a terminal.

use super::figures::percent;
use super::wrapped::Wrapped;
use crate::error::counted;
use crate::model::comment_budget::within;
use crate::model::daily_rules::{
    Measurement, Origin, PastComment, RuleChanges, RuleInUse, Unmeasured,
};
use crate::model::rules::{Rule, one_line};

/// Its text, and where it applies.
pub fn instruction(rule: &RuleInUse) -> String {
    Rule::from(rule.rule.clone()).instruction()
}

/// `raised in 5 PRs`
pub fn origin(rule: &RuleInUse) -> String {
    let raised = format!("raised in {}", counted(rule.rule.source_prs.len(), "PR"));
    match rule.origin {
        Origin::Added => "your own".to_owned(),
        Origin::Edited if rule.rule.source_prs.is_empty() => "edited".to_owned(),
        Origin::Edited => format!("edited, {raised}"),
        _ if rule.rule.source_prs.is_empty() => "its PRs are not known".to_owned(),
        Origin::Learned | Origin::Dropped => raised,
    }
}

fn evidence(rule: &RuleInUse) -> String {
    let origin = origin(rule);
    match rule.uses {
        None => origin,
        Some(uses) if uses.comments == 0 => format!("{origin}; behind no comment in the test"),
        Some(uses) => format!(
            "{origin}; behind {} in the test, of which {} matched",
            counted(uses.comments, "comment"),
            uses.matched
        ),
    }
}

pub fn measurement(measurement: &Measurement) -> String {
    match measurement {
        Measurement::Measured {
            condition,
            caught,
            reference_comments,
            cases,
            budget,
        } => format!(
            "On {}, {condition} had a {} of {} ({caught} of {reference_comments}).",
            counted(*cases, "held-out change"),
            within("recall", *budget),
            percent(Some(*caught as f64 / *reference_comments as f64)),
        ),
        Measurement::NotMeasured { why } => {
            let why = match why {
                Unmeasured::NoResults => " on this project",
                Unmeasured::Edited => ", since its rules are edited",
                Unmeasured::Updated => ", since its rules are updated",
                Unmeasured::EditedAndUpdated => ", since its rules are edited and updated",
                Unmeasured::OtherSetUp => {
                    ", since its model, prompt, rules or budget are not those of the last run"
                }
            };
            format!("This reviewer is not yet measured{why}.")
        }
    }
}

/// Each rule under its id, with a line on its evidence.
fn entries<'a>(page: &mut Wrapped, heading: &str, rules: impl IntoIterator<Item = &'a RuleInUse>) {
    let mut rules = rules.into_iter().peekable();
    if rules.peek().is_some() {
        page.gap();
        page.line(heading);
    }
    for rule in rules {
        entry(page, rule);
    }
}

fn entry(page: &mut Wrapped, rule: &RuleInUse) {
    let label = label(rule);
    page.paragraph(&label, &instruction(rule));
    page.paragraph(&" ".repeat(label.len()), &format!("({})", evidence(rule)));
}

fn label(rule: &RuleInUse) -> String {
    format!("  {:<4} ", one_line(&rule.rule.id))
}

/// `name` is `project/rule set`. `rules` are in the order of their dimensions.
pub fn list(name: &str, rules: &[RuleInUse], measured: &Measurement, width: usize) -> String {
    let mut page = Wrapped::new(width);
    let (dropped, kept): (Vec<_>, Vec<_>) = rules
        .iter()
        .partition(|rule| rule.origin == Origin::Dropped);
    for group in kept.chunk_by(|one, other| one.rule.dimension.0 == other.rule.dimension.0) {
        let mut by_id = group.to_vec();
        by_id.sort_by_key(|it| (it.origin == Origin::Added, it.rule.id.len(), &it.rule.id));
        entries(&mut page, group[0].rule.dimension.0, by_id);
    }
    entries(&mut page, "Dropped", dropped);
    page.gap();
    let count = counted(kept.len(), "rule");
    page.paragraph(
        "",
        &format!("{name} has {count}. {}", measurement(measured)),
    );
    page.finish()
}

pub fn one(rule: &RuleInUse, sources: &[PastComment], width: usize) -> String {
    let mut page = Wrapped::new(width);
    let heading = match rule.origin {
        Origin::Dropped => "Dropped",
        _ => rule.rule.dimension.0,
    };
    entries(&mut page, heading, [rule]);
    if let Some(learned) = &rule.learned_text {
        page.paragraph("  Learned as: ", learned);
    }
    for source in sources {
        page.gap();
        page.line(one_line(&format!(
            "PR {}, {} {}",
            source.pr_number,
            source.place,
            source.url.as_deref().unwrap_or_default()
        )));
        if !source.line.is_empty() {
            page.line(format!("  | {}", one_line(&source.line)));
        }
        page.paragraph("  ", &source.body);
    }
    page.finish()
}

/// The rules that a command has just changed, under a heading that says how.
pub fn after_edit(heading: &str, rules: &[RuleInUse], width: usize) -> String {
    let mut page = Wrapped::new(width);
    entries(&mut page, heading, rules);
    page.finish()
}

pub fn update(name: &str, new_prs: usize, changes: &RuleChanges, width: usize) -> String {
    let mut page = Wrapped::new(width);
    entries(&mut page, "Added", &changes.added);
    if !changes.changed.is_empty() {
        page.gap();
        page.line("Changed");
    }
    for changed in &changes.changed {
        entry(&mut page, &changed.after);
        let margin = " ".repeat(label(&changed.after).len());
        page.paragraph(&format!("{margin}was: "), &instruction(&changed.before));
    }
    entries(&mut page, "Retired", &changes.retired);
    entries(
        &mut page,
        "Raised again, and still dropped",
        &changes.still_dropped,
    );
    let counts = format!(
        "{} added, {} changed, {} retired, and {} raised again",
        counted(changes.added.len(), "rule"),
        changes.changed.len(),
        changes.retired.len(),
        changes.raised_again.len()
    );
    let summary = if new_prs > 0 {
        format!(
            "{name} learned from {}: {counts}.",
            counted(new_prs, "more PR")
        )
    } else if page.is_empty() {
        format!("{name} has learned from every collected PR. `relo collect` fetches newer ones.")
    } else {
        format!("{name} learned its updates again: {counts}.")
    };
    page.gap();
    page.paragraph("", &summary);
    page.finish()
}
