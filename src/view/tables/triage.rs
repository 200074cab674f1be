//! What each condition's unmatched comments are. The table has rows only if the config asks for triage.

use crate::model::results::Results;
use crate::model::triage::{Kind, TriageScores};
use crate::view::plot::{Figure, Unit};
use crate::view::table::{Columns, Table};

struct Row<'a> {
    project: &'a str,
    condition: &'a str,
    scores: &'a TriageScores,
}

pub fn table(results: &Results) -> Table {
    let mut rows = Vec::new();
    for (project, metrics) in &results.projects {
        for (condition, scores) in &metrics.triage {
            rows.push(Row {
                project,
                condition,
                scores,
            });
        }
    }
    let mut columns = Columns::new(&rows);
    columns.add("Project", |row| row.project);
    columns.add("Condition", |row| row.condition);
    columns.add("Cases", |row| row.scores.cases);
    columns.add("Matched", |row| row.scores.matched);
    for (heading, kind) in ["Real", "Minor", "Wrong", "Repeat"]
        .into_iter()
        .zip(Kind::ALL)
    {
        columns.add(heading, |row| row.scores.kinds.get(kind));
    }
    columns.add("Useful a case", |row| {
        Figure::new(row.scores.useful_per_case, Unit::Plain(1), row.scores.n_prs)
    });
    columns.add("Wrong a case", |row| {
        Figure::new(row.scores.wrong_per_case, Unit::Plain(1), row.scores.n_prs)
    });
    Table::new("triage", "What the unmatched comments are", columns).with_caption(caption(&rows))
}

fn caption(rows: &[Row]) -> String {
    let mut caption = "A model sorted the unmatched comments of a seeded sample of cases, so these figures are \
         model-labelled. A person may see them quite differently: `relo validate rate --triage` checks that. \
         Useful comments are the real problems, and the best match of each reference comment that was caught."
        .to_owned();
    if rows
        .iter()
        .any(|row| row.scores.kinds.total() < row.scores.unmatched)
    {
        caption += " Of a very long review it sorted a sample, which stands for the whole in the figures a case.";
    }
    caption
}
