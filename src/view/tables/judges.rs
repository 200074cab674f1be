//! How far the judges of a project agree, and how the ranking moves between them.

use indexmap::IndexSet;

use crate::model::leaderboard::{JudgeAgreement, Row};
use crate::model::report::Report;
use crate::view::leaderboard::{ProjectLeaderboard, agreement_sentence, judges_heading};
use crate::view::link::{Link, Show};
use crate::view::plot::{Figure, Unit};
use crate::view::table::{Cell, Columns, Placement, Table};

/// What two judges differ in, on one condition. Each array has the first judge's entry, and then the second's.
struct Dispute<'a> {
    condition: &'a String,
    judges: &'a [String; 2],
    leaderboards: [&'a ProjectLeaderboard<'a>; 2],
    /// How many reference comments only that judge found caught.
    caught_only_under: [usize; 2],
}

impl Dispute<'_> {
    fn n_verdicts(&self) -> usize {
        self.caught_only_under.iter().sum()
    }

    /// How many AI comments matched nothing under one of the two.
    fn unmatched(&self, judge: usize) -> Option<usize> {
        find_row(self.leaderboards[judge], self.condition)?.tally.fp
    }

    fn is_empty(&self) -> bool {
        let unmatched = self.unmatched(0).zip(self.unmatched(1));
        self.n_verdicts() == 0 && unmatched.is_none_or(|(first, second)| first == second)
    }

    fn caught_cell(&self, judge: usize) -> Cell {
        let link = self.leaderboards[judge]
            .link_to_cases(&[self.condition])
            .other_judge(&self.judges[1 - judge])
            .show(Show::OneJudge);
        Cell::linked_count(self.caught_only_under[judge], link)
    }

    fn unmatched_cell(&self, judge: usize) -> Cell {
        let link = self.leaderboards[judge].link_to_comments(&[self.condition]);
        Cell::Count {
            count: self.unmatched(judge),
            link: Some(link.show(Show::Unmatched)),
        }
    }
}

/// `leaderboards` are those of one project. There are tables only if it has several judges.
pub fn tables(
    report: &Report,
    leaderboards: &[ProjectLeaderboard],
    agreements: &[JudgeAgreement],
) -> Vec<Table> {
    let [first, _, ..] = leaderboards else {
        return Vec::new();
    };
    let disputes = disputes(report, leaderboards, agreements);
    vec![
        agreement(first, agreements, &disputes),
        by_condition(first.project, agreements, &disputes),
        ranks(leaderboards),
    ]
}

fn disputes<'a>(
    report: &'a Report,
    leaderboards: &'a [ProjectLeaderboard<'a>],
    agreements: &'a [JudgeAgreement],
) -> Vec<Dispute<'a>> {
    let project = leaderboards[0].project;
    let leaderboard_of = |judge: &String| {
        let own = leaderboards.iter().find(|it| it.judge == judge);
        own.expect("only judges with a leaderboard are compared")
    };
    let mut disputes = Vec::new();
    for condition in &report.results.projects[project].scores.conditions {
        for JudgeAgreement { judges, .. } in agreements {
            let [first, second] = judges;
            disputes.push(Dispute {
                condition,
                judges,
                leaderboards: judges.each_ref().map(leaderboard_of),
                caught_only_under: [
                    report.caught_only_under(project, condition, first, second),
                    report.caught_only_under(project, condition, second, first),
                ],
            });
        }
    }
    disputes.retain(|dispute| !dispute.is_empty());
    disputes
}

fn by_condition(project: &str, agreements: &[JudgeAgreement], disputes: &[Dispute]) -> Table {
    let mut caption = "Judges can differ on which reference comments were caught, and on how many AI comments matched \
                       nothing. An imported judge has its own list of each tool's comments, so the scores can be far \
                       apart though the verdicts agree."
        .to_owned();
    let mut columns = Columns::new(disputes);
    columns.add("Condition", |dispute| dispute.condition);
    if let [only] = agreements {
        let [first, second] = &only.judges;
        caption += &format!(" The first is {first}, and the second is {second}.");
    } else {
        columns.add("Judges", |dispute| dispute.judges.join(" and "));
    }
    columns.add("Only the first says caught", |it| it.caught_cell(0));
    columns.add("Only the second says caught", |it| it.caught_cell(1));
    columns.add("Unmatched under the first", |it| it.unmatched_cell(0));
    columns.add("Unmatched under the second", |it| it.unmatched_cell(1));
    Table::new(
        format!("disputes-{project}"),
        "Where the judges differ",
        columns,
    )
    .with_caption(caption)
    .placed(Placement::Subsection)
}

fn agreement(
    first: &ProjectLeaderboard,
    agreements: &[JudgeAgreement],
    disputes: &[Dispute],
) -> Table {
    let project = first.project;
    let prs = first.scores.n_prs;
    let mut columns = Columns::new(agreements);
    columns.add("Judges", |pair| pair.judges.join(" and "));
    columns.add("Verdicts", |pair| pair.n_verdicts);
    columns.add("Agreement", |pair| {
        Figure::new(pair.agreement, Unit::Percent, prs)
    });
    columns.add("Kappa", |pair| Figure::new(pair.kappa, Unit::Plain(2), prs));
    columns.add("Tau", |pair| Cell::Number(pair.kendall_tau, Unit::Plain(2)));
    columns.add("Verdicts that differ", |pair| {
        let own = disputes.iter().filter(|it| *it.judges == pair.judges);
        let link = Link::within(project)
            .judge(&pair.judges[0])
            .other_judge(&pair.judges[1])
            .show(Show::Disputed);
        Cell::linked_count(own.map(Dispute::n_verdicts).sum(), link)
    });
    let sentences: Vec<String> = agreements.iter().map(agreement_sentence).collect();
    let caption = format!(
        "A verdict is whether one condition caught one reference comment. Kappa is 1 if two judges always agree, and 0 \
         if they agree only by chance. Tau is 1 if they rank the conditions alike. {}",
        sentences.join(" ")
    );
    Table::new(
        format!("judges-{project}"),
        judges_heading(project),
        columns,
    )
    .with_caption(caption)
    .placed(Placement::Section(format!("Judges of {project}")))
}

fn ranks(leaderboards: &[ProjectLeaderboard]) -> Table {
    let conditions: IndexSet<&str> = leaderboards
        .iter()
        .flat_map(|leaderboard| &leaderboard.scores.rows)
        .map(|row| row.condition.as_str())
        .collect();
    let conditions = Vec::from_iter(conditions);
    let mut columns = Columns::new(&conditions);
    columns.add("Condition", |condition| *condition);
    for leaderboard in leaderboards {
        columns.add(leaderboard.judge, |condition| {
            let row = find_row(leaderboard, condition);
            Cell::RankWithScore {
                rank: row.and_then(|row| row.rank),
                score: row.and_then(|row| row.tally.score().value),
                is_recall: leaderboard.is_partial(),
            }
        });
    }
    columns.add("Places moved", |condition| {
        Cell::count(places_moved(leaderboards, condition))
    });
    let first = &leaderboards[0];
    let caption = format!(
        "Each condition's rank among those that the judge scored, with its {}.",
        first.score_name()
    );
    Table::new(
        format!("ranks-{}", first.project),
        "Ranks under each judge",
        columns,
    )
    .with_caption(caption)
    .placed(Placement::Subsection)
}

fn find_row<'a>(leaderboard: &ProjectLeaderboard<'a>, condition: &str) -> Option<&'a Row> {
    leaderboard
        .scores
        .rows
        .iter()
        .find(|row| row.condition == condition)
}

/// `None` unless at least two judges rank the condition.
fn places_moved(leaderboards: &[ProjectLeaderboard], condition: &str) -> Option<usize> {
    let mut ranks: Vec<usize> = leaderboards
        .iter()
        .filter_map(|leaderboard| find_row(leaderboard, condition)?.rank)
        .collect();
    ranks.sort_unstable();
    match ranks[..] {
        [best, .., worst] => Some(worst - best),
        _ => None,
    }
}
