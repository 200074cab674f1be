//! How much a condition's recall varies from trial to trial.

use crate::model::condition::set_up_and_trial;
use crate::model::evaluation::{Scores, Trials};
use crate::model::results::Results;
use crate::view::link::{Link, Show};
use crate::view::plot::{Figure, Unit};
use crate::view::table::{Cell, Columns, Fraction, Layout, Spelling, Table};

struct Row<'a> {
    project: &'a str,
    condition: &'a str,
    scores: &'a Scores,
    trials: &'a Trials,
}

impl Row<'_> {
    /// To the comments under all the trials.
    fn link(&self) -> Link {
        let is_own_trial = |name: &&String| set_up_and_trial(name).0 == self.condition;
        let names: Vec<&String> = self.scores.conditions.iter().filter(is_own_trial).collect();
        Link::to(self.project, &names)
    }

    fn mean(&self) -> Figure {
        Figure::new(self.trials.mean, Unit::Percent, self.scores.n_prs).linked(self.link())
    }

    fn unstable(&self) -> Fraction {
        let trials = self.trials;
        Fraction::new(
            trials.unstable,
            trials.n_comments,
            trials.unstable_share,
            self.scores.n_prs,
        )
        .linked(self.link().show(Show::Varied))
    }
}

pub fn table(results: &Results, layout: Layout) -> Table {
    let mut rows = Vec::new();
    for (project, scores) in results.scores() {
        for (condition, trials) in &scores.trials {
            rows.push(Row {
                project,
                condition,
                scores,
                trials,
            });
        }
    }
    let mut columns = Columns::new(&rows);
    columns.add("Project", |row| row.project);
    columns.add("Condition", |row| row.condition);
    columns.add("Trials", |row| match layout {
        Layout::Terminal => Cell::Rates(row.trials.recalls.clone()),
        Layout::Report(_) => Cell::from(row.trials.recalls.len()),
    });
    columns
        .add(layout.choose("Mean", "Mean recall"), Row::mean)
        .spell(Spelling::IntervalApart);
    columns.add(layout.choose("SD, points", "SD"), |row| {
        Cell::Number(row.trials.standard_deviation, Unit::UnsignedPoints)
    });
    columns.add("Caught only sometimes", Row::unstable);
    let table = Table::new("trials", "Run-to-run noise", columns);
    match layout {
        Layout::Terminal => table.with_label_columns(3),
        Layout::Report(_) => table.with_caption(
            "The same condition, asked again. SD is the standard deviation of its recall over the trials, in points.",
        ),
    }
}
