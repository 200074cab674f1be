//! Each condition against its baseline: the difference in recall, and what it allows one to conclude.

use super::baselines::{Baselines, compared};
use super::conditions::group_heading;
use crate::model::comment_budget::{CommentBudget, within};
use crate::model::estimate::Inference;
use crate::model::evaluation::{Comparison, Scores};
use crate::model::results::{POOLED, Results};
use crate::view::conclusions::{self, Statement};
use crate::view::link::{Link, Show};
use crate::view::plot::{self, Figure, Group, Intervals, Mark, Plot, Unit};
use crate::view::table::{Cell, Columns, Layout, Spelling, Table};

struct Row<'a> {
    project: &'a str,
    label: String,
    comparison: &'a Comparison,
    /// How many comments were gained and how many lost. Only a report has the cases to count them.
    gained: usize,
    lost: usize,
}

impl Row<'_> {
    fn link(&self, show: Show) -> Link {
        Link::to(self.project, &[&self.comparison.condition]).show(show)
    }

    fn statement(&self) -> Statement<'_> {
        Statement::on_recall(self.comparison)
    }

    fn difference(&self) -> Figure {
        let evidence = &self.comparison.evidence;
        Figure::new(evidence.difference, Unit::Points, evidence.n_prs)
            .linked(self.link(Show::Changed))
    }
}

pub fn table(results: &Results, layout: Layout) -> Table {
    let baselines = Baselines::new(results);
    let mut rows = Vec::new();
    for (project, scores) in compared(results) {
        rows.extend(project_rows(project, scores, &baselines, layout));
    }
    let mut columns = Columns::new(&rows);
    columns.add("Project", |row| row.project);
    columns.add("Condition", |row| &row.label);
    add_conclusion(&mut columns, &rows, results.budget(), Row::statement);
    columns
        .add(layout.choose("Points", "Difference"), Row::difference)
        .spell(Spelling::IntervalApart);
    if layout.is_report() {
        columns.add("Gained", |row| {
            Cell::linked_count(row.gained, row.link(Show::Gained))
        });
        columns.add("Lost", |row| {
            Cell::linked_count(row.lost, row.link(Show::Lost))
        });
    }
    columns.add("p", |row| Cell::p_value(row.comparison.evidence.p_value));
    columns.add("Holm p", |row| {
        Cell::p_value(row.comparison.adjusted_p_value)
    });
    columns.add("Detectable", |row| {
        Cell::Number(row.statement().detectable(), Unit::UnsignedPoints)
    });
    columns.add("To settle", |row| {
        Cell::ToSettle(row.comparison.evidence.to_settle)
    });

    let heading = format!(
        "{} {}",
        layout.choose("Against", "Differences from"),
        baselines.in_heading()
    );
    let table = Table::new("differences", heading, columns);
    let mut caption = match layout {
        Layout::Terminal => short_caption(&baselines, results.inference()),
        Layout::Report(_) => long_caption(&baselines, results.inference()),
    };
    if rows.iter().any(|row| row.comparison.is_primary) {
        caption += " The config names the primary comparison in advance, so its p is not adjusted.";
    }
    let table = table.with_caption(caption);
    match layout {
        Layout::Terminal => table,
        Layout::Report(_) => table.with_plot(forest_plot(&rows)),
    }
}

/// Adds the column of conclusions, and beside it one of reservations if any row has some.
pub(super) fn add_conclusion<'a, R>(
    columns: &mut Columns<'a, R>,
    rows: &'a [R],
    budget: Option<CommentBudget>,
    statement: impl Fn(&'a R) -> Statement<'a>,
) {
    columns.add(within("Conclusion", budget), |row| {
        statement(row).conclusion.to_string()
    });
    if rows
        .iter()
        .any(|row| statement(row).reservations().is_some())
    {
        columns.add("But", |row| {
            statement(row).reservations().unwrap_or_default()
        });
    }
}

fn project_rows<'a>(
    project: &'a str,
    scores: &'a Scores,
    baselines: &Baselines,
    layout: Layout,
) -> Vec<Row<'a>> {
    let mut rows = Vec::new();
    for comparison in scores.primary_first() {
        let Comparison {
            baseline,
            condition,
            ..
        } = comparison;
        let [gained, lost] = match layout {
            Layout::Terminal => [0, 0],
            Layout::Report(report) => report.gained_and_lost(project, baseline, condition),
        };
        let mut label = baselines.row_label(condition, baseline);
        if comparison.is_primary {
            label += " (primary)";
        }
        rows.push(Row {
            project,
            label,
            comparison,
            gained,
            lost,
        });
    }
    rows
}

/// The conclusions in words. The pool speaks for all projects, unless they have different baselines or judges.
pub fn sentences(results: &Results) -> Vec<String> {
    if Baselines::new(results).are_alike_in_all_projects && results.different_judges.is_empty() {
        return results
            .pooled
            .primary_first()
            .into_iter()
            .map(conclusions::sentence)
            .collect();
    }
    let mut sentences = Vec::from_iter(conclusions::why_not_pooled(results));
    for (project, scores) in compared(results) {
        for comparison in scores.primary_first() {
            sentences.push(format!("{project}: {}", conclusions::sentence(comparison)));
        }
    }
    sentences
}

fn short_caption(baselines: &Baselines, inference: Inference) -> String {
    let trials = if baselines.has_trials {
        ", on the mean of each condition's trials"
    } else {
        ""
    };
    match inference {
        Inference::Uncorrected => format!("p is a sign-flip test over PRs{trials}."),
        Inference::Corrected => {
            format!("p is a permutation test over PRs{trials}. The conclusion goes by Holm p.")
        }
    }
}

fn long_caption(baselines: &Baselines, inference: Inference) -> String {
    let trials = if baselines.has_trials {
        " A comment counts by the share of trials that caught it, and is gained if that share is larger."
    } else {
        ""
    };
    let rule = match inference {
        Inference::Uncorrected => {
            "p is how often chance alone would give so large a difference, by a sign-flip test over PRs, and it \
             decides the conclusion. Holm p allows for making several comparisons."
        }
        Inference::Corrected => {
            "p is how often chance alone would give so large a difference, by a permutation test over PRs. Holm p \
             allows for making several comparisons, and it decides the conclusion."
        }
    };
    format!(
        "How much more of the same reference comments one condition caught than another, in percentage points, with \
         95% intervals.{trials} {rule} Detectable is the smallest difference that a study of this size would find \
         four times in five. To settle is about how many reference comments it would take to find so many points."
    )
}

fn forest_plot(rows: &[Row]) -> Plot {
    let mut groups = Vec::new();
    for project_rows in rows.chunk_by(|first, second| first.project == second.project) {
        let project = project_rows[0].project;
        let mark = if project == POOLED {
            Mark::Diamond
        } else {
            Mark::Dot
        };
        let rows = project_rows
            .iter()
            .map(|row| {
                plot::Row::new(&row.label, row.difference(), mark)
                    .with_remark(row.statement().short_word())
            })
            .collect();
        groups.push(Group {
            heading: group_heading(project),
            rows,
        });
    }
    Plot::Intervals(Intervals {
        axis: "Difference in recall, in points".to_owned(),
        groups,
    })
}
