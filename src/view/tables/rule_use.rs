//! How often each rule stood behind a comment, and how often that comment matched.

use std::cmp::Reverse;

use crate::model::results::Results;
use crate::model::rule_use::Uses;
use crate::view::figures::shortened;
use crate::view::table::{Cell, Columns, Placement, Table};

/// The list of the rules has their whole text.
const SHOWN_CHARACTERS: usize = 71;

struct Row<'a> {
    project: &'a str,
    condition: &'a str,
    id: &'a str,
    source_prs: Option<usize>,
    uses: Uses,
    text: &'a str,
}

/// The rules whose comments matched most often come first.
pub fn table(results: &Results) -> Table {
    let mut rows = Vec::new();
    for (project, metrics) in &results.projects {
        for (condition, counts) in &metrics.rule_use {
            let row = |id, source_prs, uses, text| Row {
                project,
                condition,
                id,
                source_prs,
                uses,
                text,
            };
            let mut rules: Vec<_> = counts.rules.iter().collect();
            rules.sort_by_key(|rule| Reverse((rule.uses.matched, rule.uses.comments)));
            for rule in rules {
                rows.push(row(&rule.id, Some(rule.source_prs), rule.uses, &rule.text));
            }
            rows.push(row("", None, counts.precedents, "(any precedent)"));
            rows.push(row("", None, counts.nothing, "(no rule and no precedent)"));
        }
    }
    let mut columns = Columns::new(&rows);
    columns.add("Project", |row| row.project);
    columns.add("Condition", |row| row.condition);
    columns.add("Id", |row| row.id);
    columns.add("Rule", |row| shortened(row.text, SHOWN_CHARACTERS));
    columns.add("From PRs", |row| Cell::count(row.source_prs));
    columns.add("Comments", |row| row.uses.comments);
    columns.add("Matched", |row| row.uses.matched);
    Table::new("rule-use", "The use of each rule", columns).placed(Placement::Section("use of rules".to_owned())).with_caption(
        "The reviewer says which rules and precedents a comment is based on, and no judge sees that. \
         A comment can name several, and it might have been written without any of them.",
    )
}
