//! Recall by who wrote the reference comment. The table has rows only if people did not write them all.

use crate::model::case::AuthorKind;
use crate::model::results::Results;
use crate::view::table::{Columns, Fraction, Table};

pub fn table(results: &Results) -> Table {
    let scores = &results.pooled;
    let has = |kind| {
        let mut by_condition = scores.recall_by_author_kind.values();
        by_condition.any(|by_kind| by_kind.contains_key(&kind))
    };
    let mut rows = vec![
        ("bots", AuthorKind::Bot),
        ("a condition, and promoted", AuthorKind::Promoted),
    ];
    rows.retain(|(_, kind)| has(*kind));
    if !rows.is_empty() {
        rows.insert(0, ("people", AuthorKind::Human));
    }
    let mut columns = Columns::new(&rows);
    columns.add("Written by", |(name, _)| *name);
    for (condition, by_kind) in &scores.recall_by_author_kind {
        columns.add(condition, |(_, kind)| match by_kind.get(kind) {
            Some(recall) => Fraction::from_recall(recall, scores.n_prs),
            None => Fraction::undefined(),
        });
    }
    Table::new(
        "authors",
        "Recall by who wrote the reference comment",
        columns,
    )
}
