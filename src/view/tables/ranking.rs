//! A leaderboard's ranking, and the same counts and rates for the two sides of a `diff`.

use crate::error::counted;
use crate::model::comment_budget::within;
use crate::model::contrast::Precision;
use crate::model::estimate::{Conclusion, Inference, ROUGH_BELOW};
use crate::model::leaderboard::{Row, Scoring};
use crate::view::conclusions::Measure;
use crate::view::figures::rank_range;
use crate::view::leaderboard::{LinkedTally, ProjectLeaderboard};
use crate::view::link::{Link, Show};
use crate::view::plot::{self, Intervals, Mark, Plot};
use crate::view::table::{Cell, Columns, Layout, Placement, Spelling, Table};

pub fn table(leaderboard: &ProjectLeaderboard, layout: Layout) -> Table {
    let mut columns = Columns::new(&leaderboard.scores.rows);
    if layout.is_terminal() {
        columns.add("#", |row| Cell::count(row.rank));
    }
    columns.add("Condition", |row| &row.condition);
    if layout.is_report() {
        columns.add("Rank", |row| Cell::count(row.rank));
        columns.add("Could rank", |row| Cell::RankRange(row.rank_range));
    }
    add_tally(&mut columns, &leaderboard.scores.scoring, |row| {
        leaderboard.tally(row)
    });
    if layout.is_terminal() {
        columns.add("Could rank", |row| Cell::RankRange(row.rank_range));
    }
    let cases = |row: &Row, count: usize, show: Show| {
        Cell::linked_count(
            count,
            leaderboard.link_to_cases(&[&row.condition]).show(show),
        )
    };
    columns.add("Silent", |row| {
        cases(row, row.silent_cases.len(), Show::Silent)
    });
    columns.add("Not run", |row| {
        cases(row, row.not_run_cases.len(), Show::NotRun)
    });
    columns.add("Failed", |row| {
        cases(row, row.failed_cases.len(), Show::Failed)
    });

    let table = Table::new(
        leaderboard.table_name("leaderboard"),
        leaderboard.title(),
        columns,
    );
    match layout {
        Layout::Terminal => table
            .with_label_columns(2)
            .with_caption(short_caption(leaderboard)),
        Layout::Report(_) => table
            .with_caption(long_caption(leaderboard))
            .with_plot(plot(leaderboard))
            .placed(Placement::Section(contents_entry(leaderboard)))
            .marked_as_ranking(),
    }
}

/// The two sides of a `diff`, the baseline first.
pub fn two_sides(precision: &Precision) -> Table {
    let gap = &precision.gap;
    let [first, second] = &precision.tallies;
    let rows = [(&gap.other, first), (&gap.condition, second)];
    let mut columns = Columns::new(&rows);
    columns.add("", |(name, _)| *name);
    add_tally(&mut columns, &precision.scoring, |(_, tally)| LinkedTally {
        tally,
        prs: gap.n_prs,
        link: Link::default(),
    });
    Table::new("sides", "The two sides", columns)
}

fn add_tally<'a, R>(
    columns: &mut Columns<'a, R>,
    scoring: &Scoring,
    tally: impl Fn(&'a R) -> LinkedTally<'a>,
) {
    let [caught, unmatched, missed] = if scoring.is_partial() {
        ["Caught", "Unmatched", "Missed"]
    } else {
        ["TP", "FP", "FN"]
    };
    columns.add(caught, |row| {
        let LinkedTally { tally, link, .. } = tally(row);
        Cell::linked_count(tally.tp, link.show(Show::Caught))
    });
    columns.add(unmatched, |row| {
        let LinkedTally { tally, link, .. } = tally(row);
        Cell::Count {
            count: tally.fp,
            link: Some(link.show(Show::Unmatched)),
        }
    });
    columns.add(missed, |row| {
        let LinkedTally { tally, link, .. } = tally(row);
        Cell::linked_count(tally.missed, link.show(Show::Missed))
    });
    if !scoring.is_partial() {
        columns
            .add("Precision", |row| tally(row).precision())
            .spell(Spelling::WithoutPercentSign);
    }
    columns
        .add("Recall", |row| tally(row).recall())
        .spell(Spelling::WithoutPercentSign);
    if !scoring.is_partial() {
        columns
            .add(Measure::from(scoring).name(), |row| tally(row).score())
            .spell(Spelling::WithoutPercentSign);
    }
}

fn contents_entry(leaderboard: &ProjectLeaderboard) -> String {
    let mut entry = format!("Leaderboard of {}", leaderboard.project);
    if leaderboard.n_judges > 1 {
        entry += &format!(" by {}", leaderboard.judge);
    }
    entry
}

fn short_caption(leaderboard: &ProjectLeaderboard) -> String {
    let prs = leaderboard.scores.n_prs;
    let rough = if prs < ROUGH_BELOW { "rough " } else { "" };
    let mut sentences = vec![format!(
        "Rates are in percent, with {rough}95% intervals from resampling the {}.",
        counted(prs, "PR")
    )];
    sentences.extend(leaderboard.which_are_apart());
    sentences.join(" ")
}

/// How the range of possible ranks is found.
pub(super) fn correction(inference: Inference) -> &'static str {
    match inference {
        Inference::Uncorrected => "with no correction for many comparisons",
        Inference::Corrected => "corrected for the comparisons of all pairs",
    }
}

fn long_caption(leaderboard: &ProjectLeaderboard) -> String {
    let counts = if leaderboard.is_partial() {
        "Caught and Missed count reference comments, Unmatched"
    } else {
        "TP counts the reference comments that were caught, FN those that were missed, FP"
    };
    let mut sentences = vec![format!(
        "A 95% interval shows how far a figure could move with other PRs. One condition can be better than the next \
         though their intervals overlap. Could rank gives the ranks that chance leaves open, {}. {counts} \
         counts AI comments that matched none, and the last three columns count cases.",
        correction(leaderboard.inference)
    )];
    if !leaderboard.is_benchmark && !leaderboard.is_partial() {
        sentences.push(
            "People's comments are no full list of flaws, so an FP need not be wrong.".to_owned(),
        );
    }
    sentences.extend(leaderboard.omissions(true));
    sentences.join(" ")
}

fn plot(leaderboard: &ProjectLeaderboard) -> Plot {
    let scores = leaderboard.scores;
    let mut rows = Vec::new();
    for row in scores.rows.iter().filter(|row| row.rank.is_some()) {
        let mut plotted = plot::Row::new(&row.condition, leaderboard.tally(row).score(), Mark::Dot)
            .with_remark(format!("rank {}", rank_range(row.rank_range)));
        let gap_below = scores.gaps.iter().find(|gap| {
            gap.condition == row.condition
                && matches!(gap.conclusion, Conclusion::Better | Conclusion::Ahead)
        });
        if let Some(gap) = gap_below {
            let difference = leaderboard.difference(gap);
            plotted.divider = Some(format!(
                "{}: {} {}",
                leaderboard.statement(gap).short_word(),
                difference.value(),
                difference.interval()
            ));
        }
        rows.push(plotted);
    }
    let axis = within(&leaderboard.score_heading(), scores.scoring.budget);
    Plot::Intervals(Intervals::ungrouped(axis, rows))
}
