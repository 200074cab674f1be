//! The recall of several reviews together, beside a control: as many trials of one condition.

use indexmap::IndexMap;

use super::conditions::projects_or_pool;
use crate::model::condition::set_up_and_trial;
use crate::model::evaluation::Ensemble;
use crate::model::results::Results;
use crate::view::link::{Link, Show};
use crate::view::plot::{self, Group, Intervals, Mark, Plot};
use crate::view::table::{Cell, Columns, Fraction, Layout, Table};

/// A dozen conditions make 67 ensembles, which is too many for a plot.
const MOST_PLOTTED: usize = 8;

#[derive(Clone, Copy)]
struct Row<'a> {
    project: &'a str,
    prs: usize,
    ensemble: &'a Ensemble,
}

impl Row<'_> {
    fn size(&self) -> usize {
        self.ensemble.members.len()
    }

    fn label(&self) -> String {
        self.ensemble.members.join(" + ")
    }

    fn recall(&self) -> Fraction {
        let link = Link::to(self.project, &self.ensemble.members).show(Show::Caught);
        Fraction::from_recall(&self.ensemble.recall, self.prs).linked(link)
    }

    fn control(&self) -> Option<Self> {
        let ensemble = self.ensemble.repeated.as_deref()?;
        Some(Self { ensemble, ..*self })
    }

    /// The name of an ensemble that is a control, such as `3 trials of generic`.
    fn control_label(&self, layout: Layout) -> String {
        format!(
            "{} {} {}",
            self.size(),
            layout.choose("x", "trials of"),
            self.ensemble.members[0]
        )
    }

    /// Whether it has more than the trials of one condition.
    fn is_mixed(&self) -> bool {
        let members = &self.ensemble.members;
        members
            .iter()
            .any(|member| set_up_and_trial(member).0 != members[0])
    }
}

pub fn table(results: &Results, layout: Layout) -> Table {
    let mut rows = Vec::new();
    for (project, scores) in projects_or_pool(results, layout) {
        for ensemble in &scores.ensembles {
            rows.push(Row {
                project,
                prs: scores.n_prs,
                ensemble,
            });
        }
    }
    if layout.is_report() {
        rows.retain(Row::is_mixed);
    }
    let mut columns = Columns::new(&rows);
    if layout.is_terminal() {
        columns.add("Project", |row| row.project);
    }
    columns.add("Caught by any of", Row::label);
    columns.add("Recall", Row::recall);

    if layout.is_terminal() {
        if results.pooled.trials.is_empty() {
            return Table::new("ensembles", "Ensembles", columns).with_caption(
                "An ensemble also gains from mere repetition. To see how much, give a condition `trials`.",
            );
        }
        columns.add("As many trials of one condition", |row| {
            match row.control() {
                Some(control) => {
                    Cell::NamedFraction(control.control_label(layout), control.recall())
                }
                None => Cell::Fraction(Fraction::undefined()),
            }
        });
        return Table::new("ensembles", "Ensembles", columns);
    }
    let has_controls = rows.iter().any(|row| row.control().is_some());
    if has_controls {
        columns.add("Control", |row| match row.control() {
            Some(control) => control.control_label(layout),
            None => "none".to_owned(),
        });
        columns.add("Recall of the control", |row| match row.control() {
            Some(control) => control.recall(),
            None => Fraction::undefined(),
        });
    }
    Table::new("ensembles", "Ensembles", columns)
        .with_caption(caption(rows.len(), has_controls))
        .with_plot(plot(&rows, layout))
}

fn caption(ensembles: usize, has_controls: bool) -> String {
    let mut caption =
        "A comment counts as caught if any member caught it, over all histories.".to_owned();
    if ensembles > MOST_PLOTTED {
        caption += &format!(
            " The plot has the {MOST_PLOTTED} highest of {ensembles}, which flatters them."
        );
    }
    if has_controls {
        caption
            + " Mere repetition also raises recall, so the control is as many trials of one condition."
    } else {
        caption
            + " Mere repetition also raises recall, and no condition has the trials to show by how much."
    }
}

fn plot(rows: &[Row], layout: Layout) -> Plot {
    let mut plotted = rows.to_vec();
    if plotted.len() > MOST_PLOTTED {
        let recall = |row: &Row| row.ensemble.recall.recall.unwrap_or(0.0);
        plotted.sort_by(|first, second| recall(second).total_cmp(&recall(first)));
        plotted.truncate(MOST_PLOTTED);
        plotted.sort_by_key(Row::size);
    }
    let groups = plotted
        .chunk_by(|first, second| first.size() == second.size())
        .map(|same_size| plot_group(same_size, layout))
        .collect();
    Plot::Intervals(Intervals {
        axis: "Recall".to_owned(),
        groups,
    })
}

/// The ensembles of one size, after their controls. A control that several share is drawn once.
fn plot_group(same_size: &[Row], layout: Layout) -> Group {
    let mut controls = IndexMap::new();
    for control in same_size.iter().filter_map(Row::control) {
        controls.insert(control.control_label(layout), control);
    }
    let mut rows = Vec::new();
    for (label, control) in controls {
        rows.push(plot::Row::new(label, control.recall().rate, Mark::Ring));
    }
    for row in same_size {
        rows.push(plot::Row::new(row.label(), row.recall().rate, Mark::Dot));
    }
    Group {
        heading: format!("{} reviews", same_size[0].size()),
        rows,
    }
}
