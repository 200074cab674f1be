//! Each commenter's acted-on rate, beside the rate for the other lines of the same revisions.

use crate::model::acted_on::{ChangedShare, Commenter};
use crate::model::case::AuthorKind;
use crate::model::disclosure::plain_line;
use crate::model::results::Results;
use crate::view::plot::{Figure, Unit};
use crate::view::table::{Columns, Fraction, Placement, Table};

/// Of the people, only so many have a row of their own.
const MOST_PEOPLE: usize = 5;

struct Row<'a> {
    project: &'a str,
    commenter: &'a Commenter,
}

impl Row<'_> {
    fn fraction(&self, share: ChangedShare) -> Fraction {
        Fraction::new(share.changed, share.total, share.rate, self.commenter.n_prs)
    }
}

pub fn table(results: &Results) -> Table {
    let mut rows = Vec::new();
    let mut has_more_people = false;
    for (project, acted_on) in &results.acted_on {
        if !acted_on.has_rate() {
            continue;
        }
        let commenters = acted_on.commenters.iter();
        let (bots, people): (Vec<_>, Vec<_>) =
            commenters.partition(|it| it.kind == AuthorKind::Bot);
        has_more_people |= people.len() > MOST_PEOPLE;
        let shown = bots
            .into_iter()
            .chain(&acted_on.people)
            .chain(people.into_iter().take(MOST_PEOPLE));
        rows.extend(shown.map(|commenter| Row { project, commenter }));
    }
    let mut columns = Columns::new(&rows);
    columns.add("Project", |row| row.project);
    columns.add("Commenter", |row| {
        let name = plain_line(&row.commenter.name);
        if row.commenter.kind == AuthorKind::Bot && !name.contains("bot") {
            format!("{name} (bot)")
        } else {
            name
        }
    });
    columns.add("PRs", |row| row.commenter.n_prs);
    columns.add("Acted on", |row| row.fraction(row.commenter.acted_on));
    columns.add("Other lines changed", |row| {
        row.fraction(row.commenter.other_lines)
    });
    columns.add("Per comment", |row| {
        let commenter = row.commenter;
        Figure::new(
            commenter.other_lines_by_comment,
            Unit::Percent,
            commenter.n_prs,
        )
    });
    columns.add("Unknown", |row| {
        row.commenter.no_line + row.commenter.code_not_at_hand
    });

    let mut caption = "Over all collected PRs. A comment counts as acted on if its lines changed before the merge, \
                       other than by a rebase. That is only a proxy: a fix can land elsewhere, and lines change for \
                       other reasons too, as the other added lines of the same revisions show. Per comment is their \
                       rate with each revision weighted by its comments, and is the one to compare with. Unknown \
                       comments are on no line or on code that is not at hand, and are in no rate. The 95% intervals \
                       resample whole PRs."
        .to_owned();
    if has_more_people {
        caption += &format!(
            " The {MOST_PEOPLE} most active people are shown, and `relo results --json` has all."
        );
    }
    Table::new("acted-on", "Comments that were acted on, a proxy", columns)
        .with_caption(caption)
        .placed(Placement::Section("acted on".to_owned()))
}
