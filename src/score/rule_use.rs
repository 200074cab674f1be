//! Counts the comments behind which each rule of `lore` stood, under the first judge and within the budget.

use super::grid::Grid;
use crate::error::Result;
use crate::model::condition::Condition;
use crate::model::evaluation::ByName;
use crate::model::rule_set_name::RuleSetName;
use crate::model::rule_use::{RuleUse, UsedRule, Uses};
use crate::model::rules::RuleSet;
use crate::stage::{Project, Snapshot};

pub fn by_condition(project: &Project, grid: &Grid) -> Result<ByName<RuleUse>> {
    let mut by_condition = ByName::new();
    for condition in &grid.conditions {
        if condition.is_lore()
            && let Snapshot::Learned(rules) = project.snapshot(&RuleSetName::lore())?
        {
            by_condition.insert(condition.name().to_owned(), count(grid, condition, &rules));
        }
    }
    Ok(by_condition)
}

fn count(grid: &Grid, condition: &Condition, rules: &RuleSet) -> RuleUse {
    let mut counts = RuleUse::default();
    for rule in rules.rules() {
        counts.rules.push(UsedRule {
            id: rule.distilled.id.clone(),
            text: rule.instruction(),
            source_prs: rule.source_prs.len(),
            uses: Uses::default(),
        });
    }
    let cases = grid.cases_under_first_judge();
    for judged in cases.filter_map(|case| case.judged(condition)) {
        let matched = judged.judgment.matched();
        for (index, comment) in judged.counted_comments() {
            let is_matched = matched.contains(&index);
            let mut names_a_precedent = false;
            for id in &comment.based_on {
                match counts.rules.iter_mut().find(|rule| rule.id == *id) {
                    Some(rule) => rule.uses.count(is_matched),
                    None => names_a_precedent = true,
                }
            }
            if names_a_precedent {
                counts.precedents.count(is_matched);
            }
            if comment.based_on.is_empty() {
                counts.nothing.count(is_matched);
            }
        }
    }
    counts
}
