//! Recall by who wrote the reference comment. The table has rows only if bots wrote some.

use crate::model::case::AuthorKind;
use crate::model::results::Results;
use crate::view::table::{Columns, Fraction, Table};

pub fn table(results: &Results) -> Table {
    let scores = &results.pooled;
    let has_bots = scores
        .recall_by_author_kind
        .values()
        .any(|by_kind| by_kind.contains_key(&AuthorKind::Bot));
    let mut rows = Vec::new();
    if has_bots {
        rows.extend([("people", AuthorKind::Human), ("bots", AuthorKind::Bot)]);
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
