//! Recall: of each condition, from trial to trial, and of ensembles.

use super::exhibit::{Cell, Exhibit, cells, group_heading, rate_of};
use super::link::{Link, Show};
use crate::model::condition::set_up_and_trial;
use crate::model::evaluation::{Ensemble, Scores};
use crate::model::report::Report;
use crate::model::results::POOLED;
use crate::view::plot::{Figure, Intervals, Mark, Plot, Row, Unit};

/// A dozen conditions make 67 ensembles.
const PLOTTED_ENSEMBLES: usize = 8;

pub fn of(project: &str, scores: &Scores, condition: &str) -> Figure {
    Figure::new(
        scores.estimates[condition].recall,
        Unit::Percent,
        scores.n_prs,
    )
    .linked(Link::to(project, &[condition]).show(Show::Caught))
}

/// The baseline's trials are rings.
pub fn mark(scores: &Scores, condition: &str) -> Mark {
    if set_up_and_trial(condition).0 == scores.baseline {
        Mark::Ring
    } else {
        Mark::Dot
    }
}

pub fn by_condition(report: &Report) -> Exhibit {
    let all: Vec<_> = report.results.scores().collect();
    let all = all
        .iter()
        .flat_map(|&(project, scores)| scores.counts.iter().map(move |it| (project, scores, it)));
    let is_any_not_run = all
        .clone()
        .any(|(_, _, (_, counts))| counts.not_run_cases > 0);
    let rows = all.map(|(project, scores, (condition, counts))| {
        let link = Link::to(project, &[condition]);
        let mut row = cells![
            "Project" => project,
            "Condition" => &**condition,
            "Recall" => of(project, scores, condition),
            "Caught" => Cell::from(counts.matches).linked(link.show(Show::Caught)),
            "Missed" => Cell::from(counts.total - counts.matches).linked(link.show(Show::Missed)),
            "Reachable" => Figure::new(scores.estimates[condition].reachable_recall, Unit::Percent, scores.n_prs),
            "Cases" => counts.cases,
            "Failed cases" => Cell::from(counts.failed_cases).linked(link.show(Show::Failed)),
            "Not run" => Cell::from(counts.not_run_cases).linked(link.show(Show::NotRun)),
        ];
        row.truncate(row.len() - usize::from(!is_any_not_run));
        row
    });
    let group = |(project, scores): (&str, &Scores)| {
        let row = |condition: &String| {
            Row::new(
                condition,
                of(project, scores, condition),
                mark(scores, condition),
            )
        };
        (
            group_heading(project),
            scores.conditions.iter().map(row).collect(),
        )
    };
    let plot = Intervals {
        axis: "Recall".to_owned(),
        groups: report.results.scores().map(group).collect(),
    };
    let has_trials = report
        .results
        .scores()
        .any(|(_, scores)| !scores.trials.is_empty());
    let trials = if has_trials {
        " A name ending in @2 is a second trial."
    } else {
        ""
    };
    let caption = format!(
        "The share of reference comments that a review caught, with 95% intervals that resample whole PRs. \
         Reachable leaves out comments on files that the change does not touch. \
         A failed case is neither caught nor missed.{trials}"
    );
    Exhibit::new("recall", "Recall", &caption, rows).with_plot(Plot::Intervals(plot))
}

pub fn trials(report: &Report) -> Exhibit {
    let all = report.results.scores();
    let all =
        all.flat_map(|(project, scores)| scores.trials.iter().map(move |it| (project, scores, it)));
    let rows = all.map(|(project, scores, (condition, trials))| {
        let names: Vec<_> = scores
            .conditions
            .iter()
            .filter(|name| set_up_and_trial(name).0 == condition)
            .collect();
        let (link, rate) = (Link::to(project, &names), |it| {
            Figure::new(it, Unit::Percent, scores.n_prs)
        });
        let unstable = rate(trials.unstable_share).linked(link.show(Show::Varied));
        cells![
            "Project" => project,
            "Condition" => &**condition,
            "Trials" => names.len(),
            "Mean recall" => rate(trials.mean).linked(link),
            "SD" => Cell::number(trials.standard_deviation, Unit::UnsignedPoints),
            "Caught only sometimes" => Cell::fraction(trials.unstable, trials.n_comments, unstable),
        ]
    });
    let caption = "The same condition, asked again. SD is the standard deviation of its recall over the trials, in points.";
    Exhibit::new("trials", "Run-to-run noise", caption, rows)
}

pub fn ensembles(report: &Report) -> Exhibit {
    let scores = &report.results.pooled;
    let recall = |it: &Ensemble| {
        rate_of(&it.recall, scores.n_prs).linked(Link::to(POOLED, &it.members).show(Show::Caught))
    };
    let fraction = |it: &Ensemble| Cell::fraction(it.recall.matches, it.recall.total, recall(it));
    let repeated = |it: &Ensemble| format!("{} trials of {}", it.members.len(), it.members[0]);
    let is_mixed = |it: &&Ensemble| {
        it.members
            .iter()
            .any(|name| set_up_and_trial(name).0 != it.members[0])
    };
    let mixed: Vec<&Ensemble> = scores.ensembles.iter().filter(is_mixed).collect();
    let has_controls = mixed.iter().any(|it| it.repeated.is_some());
    let rows = mixed.iter().map(|it| {
        let (control, nothing) = (
            it.repeated.as_deref(),
            Figure::new(Default::default(), Unit::Percent, 0),
        );
        let mut row = cells![
            "Caught by any of" => &*it.members.join(" + "),
            "Recall" => fraction(it),
            "Control" => &*control.map_or("none".to_owned(), repeated),
            "Recall of the control" => control.map_or(Cell::fraction(0, 0, nothing), fraction),
        ];
        row.truncate(if has_controls { 4 } else { 2 });
        row
    });

    let mut plotted = mixed.clone();
    let mut caption =
        "A comment counts as caught if any member caught it, over all histories.".to_owned();
    if plotted.len() > PLOTTED_ENSEMBLES {
        plotted.sort_by(|a, b| {
            b.recall
                .recall
                .unwrap_or(0.0)
                .total_cmp(&a.recall.recall.unwrap_or(0.0))
        });
        plotted.truncate(PLOTTED_ENSEMBLES);
        plotted.sort_by_key(|it| it.members.len());
        caption += &format!(
            " The plot has the {PLOTTED_ENSEMBLES} highest of {}, which flatters them.",
            mixed.len()
        );
    }
    caption += match has_controls {
        true => {
            " Mere repetition also raises recall, so the control is as many trials of one condition."
        }
        false => {
            " Mere repetition also raises recall, and no condition has the trials to show by how much."
        }
    };
    let group = |same_size: &[&Ensemble]| {
        let controls: indexmap::IndexMap<_, _> = same_size
            .iter()
            .filter_map(|it| it.repeated.as_deref())
            .map(|it| (repeated(it), it))
            .collect();
        let controls = controls
            .into_iter()
            .map(|(name, it)| Row::new(name, recall(it), Mark::Ring));
        let rows = same_size
            .iter()
            .map(|it| Row::new(it.members.join(" + "), recall(it), Mark::Dot));
        (
            format!("{} reviews", same_size[0].members.len()),
            controls.chain(rows).collect(),
        )
    };
    let groups = plotted
        .chunk_by(|a, b| a.members.len() == b.members.len())
        .map(group)
        .collect();
    Exhibit::new("ensembles", "Ensembles", &caption, rows).with_plot(Plot::Intervals(Intervals {
        axis: "Recall".to_owned(),
        groups,
    }))
}
