//! One leaderboard: its ranking, the gaps between neighbours, and precision against recall.

use super::exhibit::{Cell, Cells, Exhibit, Standing, cells};
use super::link::{Link, Show};
use crate::model::estimate::Estimate;
use crate::model::judge;
use crate::model::leaderboard::{self, Gap, Leaderboard, SeverityRule};
use crate::model::results::Results;
use crate::view::leaderboard::{exceptions, f_name, possible_ranks, title};
use crate::view::plot::{Figure, Intervals, Mark, Plot, Point, Row, Scatter, Unit};

pub struct Board<'a> {
    pub project: &'a str,
    pub judge: &'a str,
    pub scores: &'a Leaderboard,
    is_benchmark: bool,
    pub n_judges: usize,
}

impl<'a> Board<'a> {
    pub fn all(results: &'a Results) -> impl Iterator<Item = Self> {
        results.leaderboards().map(|(project, judge, scores)| {
            let metrics = &results.projects[project];
            Self {
                project,
                judge,
                scores,
                is_benchmark: metrics.is_benchmark,
                n_judges: metrics.leaderboards.len(),
            }
        })
    }

    /// Of one of its exhibits: `gaps-ours`, or `gaps-ours+second` for a judge with a name of its own.
    pub fn name(&self, kind: &str) -> String {
        match self.judge {
            judge::USUAL => format!("{kind}-{}", self.project),
            judge => format!("{kind}-{}+{judge}", self.project),
        }
    }

    pub fn title(&self) -> String {
        title(self.project, self.judge, self.scores)
    }

    pub fn f_name(&self) -> String {
        f_name(&self.scores.scoring)
    }

    pub fn is_low_neutral(&self) -> bool {
        self.scores.scoring.severity == SeverityRule::LowNeutral
    }

    /// So that a table still says what it is of when it stands alone in a paper.
    pub(super) fn caption(&self, text: &str) -> String {
        format!("{text} {}.", self.title())
    }

    /// To the cases of these conditions.
    fn cases(&self, conditions: &[&String]) -> Link {
        let link = Link::to(self.project, conditions);
        if self.n_judges > 1 {
            link.judge(self.judge)
        } else {
            link
        }
    }

    /// To those of their comments that count.
    pub(super) fn comments(&self, conditions: &[&String]) -> Link {
        let link = self.cases(conditions);
        if self.is_low_neutral() {
            link.severity("not-low")
        } else {
            link
        }
    }

    /// Precision, recall and F-score.
    fn rates(&self, row: &leaderboard::Row) -> [Figure; 3] {
        let (link, tally) = (self.comments(&[&row.condition]), &row.tally);
        let rate = |it: Estimate| Figure::new(it, Unit::Percent, row.cases.min(self.scores.n_prs));
        [
            rate(tally.precision).linked(link.show(Show::Unmatched)),
            rate(tally.recall).linked(link.show(Show::Caught)),
            rate(tally.f_score).linked(link),
        ]
    }

    fn difference(&self, gap: &Gap) -> Figure {
        let link = self
            .comments(&[&gap.condition, &gap.other])
            .show(Show::Varied);
        Figure::new(gap.difference, Unit::Points, gap.n_prs).linked(link)
    }

    fn cells(&self, row: &leaderboard::Row) -> Cells {
        let (comments, cases) = (
            self.comments(&[&row.condition]),
            self.cases(&[&row.condition]),
        );
        let [precision, recall, f_score] = self.rates(row);
        cells![
            "Condition" => &*row.condition,
            "Rank" => Cell::count(row.rank.map(|rank| rank as u64)),
            "Could rank" => Cell::ranks(row.rank_range),
            "TP" => Cell::from(row.tally.tp).linked(comments.show(Show::Caught)),
            "FP" => Cell::count(row.tally.fp.map(|fp| fp as u64)).linked(comments.show(Show::Unmatched)),
            "FN" => Cell::from(row.tally.missed).linked(comments.show(Show::Missed)),
            "Precision" => precision,
            "Recall" => recall,
            self.f_name() => f_score,
            "Silent" => Cell::from(row.silent_cases.len()).linked(cases.show(Show::Silent)),
            "Not run" => Cell::from(row.not_run_cases.len()).linked(cases.show(Show::NotRun)),
            "Failed" => Cell::from(row.failed_cases.len()).linked(cases.show(Show::Failed)),
        ]
    }

    pub(super) fn ranking(&self) -> Exhibit {
        let plotted = self
            .scores
            .rows
            .iter()
            .filter(|row| row.rank.is_some())
            .map(|row| {
                let [_, _, f_score] = self.rates(row);
                let gap = self
                    .scores
                    .gaps
                    .iter()
                    .find(|gap| gap.condition == row.condition && gap.is_apart);
                let parting = gap.map(|gap| {
                    let figure = self.difference(gap);
                    format!("apart: {} {}", figure.value(), figure.interval())
                });
                Row {
                    remark: format!("rank {}", possible_ranks(row.rank_range)),
                    parting,
                    ..Row::new(&row.condition, f_score, Mark::Dot)
                }
            });
        let plot = Intervals {
            axis: self.f_name(),
            groups: vec![(String::new(), plotted.collect())],
        };
        let mut caption = vec![
            "Intervals are at 95% and resample whole PRs. Neighbours are apart if the interval of their paired gap \
             excludes zero, which it can do though their own intervals overlap. A condition could hold any rank that \
             its gaps to all others allow. Neither is corrected for many comparisons. TP and FN count reference \
             comments, FP counts AI comments that matched none, and the last three columns count cases."
                .to_owned(),
        ];
        if !self.is_benchmark {
            caption.push(
                "People's comments are no full list of flaws, so an FP need not be wrong."
                    .to_owned(),
            );
        }
        caption.extend(exceptions(self.scores, true));
        let entry = if self.n_judges > 1 {
            format!("{} by {}", self.project, self.judge)
        } else {
            self.project.into()
        };
        let rows = self.scores.rows.iter().map(|row| self.cells(row));
        Exhibit::new(
            &self.name("leaderboard"),
            &self.title(),
            &caption.join(" "),
            rows,
        )
        .with_plot(Plot::Intervals(plot))
        .standing(Standing::Section(format!("Leaderboard of {entry}")))
    }

    pub(super) fn gaps(&self) -> Exhibit {
        let rows = self.scores.gaps.iter().map(|gap| {
            cells![
                "Above" => &*gap.condition,
                "Below" => &*gap.other,
                "Apart" => if gap.is_apart { "yes" } else { "no" },
                "Gap" => self.difference(gap),
                "PRs" => gap.n_prs,
                "p" => Cell::p_value(gap.p_value),
                "Holm p" => Cell::p_value(gap.adjusted_p_value),
            ]
        });
        let plotted = self.scores.gaps.iter().map(|gap| {
            let (mark, remark) = if gap.is_apart {
                (Mark::Dot, "apart")
            } else {
                (Mark::Ring, "")
            };
            let label = format!("{} over {}", gap.condition, gap.other);
            Row {
                remark: remark.to_owned(),
                ..Row::new(label, self.difference(gap), mark)
            }
        });
        let axis = format!("Gap in {}, in points", self.f_name());
        let caption = self.caption(&format!(
            "Paired gaps in {}, in points, over the PRs that both were judged on, with 95% intervals. Apart makes no \
             allowance for many comparisons; Holm p does.",
            self.f_name()
        ));
        Exhibit::new(
            &self.name("gaps"),
            "Gaps between neighbours",
            &caption,
            rows,
        )
        .with_plot(Plot::Intervals(Intervals {
            axis,
            groups: vec![(String::new(), plotted.collect())],
        }))
        .standing(Standing::Part)
    }

    pub(super) fn scatter(&self) -> Exhibit {
        let rates = self
            .scores
            .rows
            .iter()
            .map(|row| (&row.condition, self.rates(row)));
        let rows = rates.clone().map(
            |(name, [y, x, _])| cells!["Condition" => &**name, "Precision" => y, "Recall" => x],
        );
        let points = rates
            .map(|(name, [y, x, _])| Point {
                label: name.clone(),
                x,
                y,
                mark: Mark::Dot,
            })
            .collect();
        let contours = Some(self.scores.scoring.beta);
        let plot = Scatter {
            x_axis: "Recall".to_owned(),
            y_axis: "Precision".to_owned(),
            contours,
            points,
        };
        let caption = self.caption(&format!(
            "With 95% intervals. A curve joins points of equal {}.",
            self.f_name()
        ));
        Exhibit::new(
            &self.name("precision"),
            "Precision against recall",
            &caption,
            rows,
        )
        .with_plot(Plot::Scatter(plot))
        .standing(Standing::Part)
    }
}
