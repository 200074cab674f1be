//! One judge's leaderboard of one project: its names, its linked figures, and what can be said of it in words.

use super::conclusions::{self, Measure, Statement};
use super::figures::{decimal, estimate, percent, percent_range, points_range};
use super::link::{Link, Show};
use super::plot::{Figure, Unit};
use crate::error::counted;
use crate::model::comment_budget::within;
use crate::model::estimate::{Estimate, Inference, SIGNIFICANCE_LEVEL};
use crate::model::evaluation::Metrics;
use crate::model::judge;
use crate::model::leaderboard::{
    Gap, JudgeAgreement, Leaderboard, Row, Scoring, SeverityRule, Tally,
};
use crate::model::results::Results;

pub struct ProjectLeaderboard<'a> {
    pub project: &'a str,
    pub judge: &'a str,
    pub scores: &'a Leaderboard,
    pub is_benchmark: bool,
    pub inference: Inference,
    /// How many judges the project has.
    pub n_judges: usize,
}

impl<'a> ProjectLeaderboard<'a> {
    fn new(
        project: &'a str,
        metrics: &'a Metrics,
        judge: &'a str,
        scores: &'a Leaderboard,
    ) -> Self {
        Self {
            project,
            judge,
            scores,
            is_benchmark: metrics.is_benchmark,
            inference: metrics.inference,
            n_judges: metrics.leaderboards.len(),
        }
    }

    /// One for each of the project's judges.
    pub fn in_project(project: &'a str, metrics: &'a Metrics) -> Vec<Self> {
        metrics
            .leaderboards
            .iter()
            .map(|(judge, scores)| Self::new(project, metrics, judge, scores))
            .collect()
    }

    pub fn all(results: &'a Results) -> impl Iterator<Item = Self> {
        results.leaderboards().map(|(project, judge, scores)| {
            Self::new(project, &results.projects[project], judge, scores)
        })
    }

    /// The name of one of its tables: `gaps-ours`, or `gaps-ours+second` if the judge has a name of its own.
    pub fn table_name(&self, kind: &str) -> String {
        match self.judge {
            judge::USUAL => format!("{kind}-{}", self.project),
            judge => format!("{kind}-{}+{judge}", self.project),
        }
    }

    pub fn title(&self) -> String {
        let mut title = format!("Leaderboard of {}", self.project);
        if self.judge != judge::USUAL {
            title += &format!(", judged by {}", self.judge);
        }
        if self.is_low_neutral() {
            title += ", low-neutral";
        }
        if let Some(profile) = self.scores.scoring.profile {
            title += &format!(", {} profile", profile.name());
        }
        if let Some(budget) = self.scores.scoring.budget {
            title += &format!(", within {budget}");
        }
        title
    }

    /// The title is added, so that a table still names its subject when it stands alone in a paper.
    pub fn caption(&self, text: &str) -> String {
        format!("{text} {}.", self.title())
    }

    /// What it is ranked by, as a heading: `F1`, or `Recall`.
    pub fn score_heading(&self) -> String {
        Measure::from(&self.scores.scoring).name()
    }

    /// The same within a sentence.
    pub fn score_name(&self) -> String {
        if self.is_partial() {
            "recall".to_owned()
        } else {
            self.score_heading()
        }
    }

    /// `an F1 of 53.8%`
    fn score_in_words(&self, score: Option<f64>) -> String {
        let article = if self.is_partial() { "a" } else { "an" };
        let words = format!("{article} {} of {}", self.score_name(), percent(score));
        within(&words, self.scores.scoring.budget)
    }

    pub fn is_partial(&self) -> bool {
        self.scores.scoring.is_partial()
    }

    pub fn is_low_neutral(&self) -> bool {
        self.scores.scoring.severity == SeverityRule::LowNeutral
    }

    pub fn link_to_cases(&self, conditions: &[&String]) -> Link {
        let link = Link::to(self.project, conditions);
        if self.n_judges > 1 {
            link.judge(self.judge)
        } else {
            link
        }
    }

    /// Only to the comments that count in the score.
    pub fn link_to_comments(&self, conditions: &[&String]) -> Link {
        let link = self.link_to_cases(conditions);
        if self.is_low_neutral() {
            link.severity("not-low")
        } else {
            link
        }
    }

    pub fn tally(&self, row: &'a Row) -> LinkedTally<'a> {
        LinkedTally {
            tally: &row.tally,
            prs: row.cases.min(self.scores.n_prs),
            link: self.link_to_comments(&[&row.condition]),
        }
    }

    pub fn difference(&self, gap: &Gap) -> Figure {
        let link = self
            .link_to_comments(&[&gap.condition, &gap.other])
            .show(Show::Varied);
        Figure::new(gap.difference, Unit::Points, gap.n_prs).linked(link)
    }

    pub fn statement(&self, gap: &'a Gap) -> Statement<'a> {
        Statement::on_gap(gap, Measure::from(&self.scores.scoring))
    }

    /// Who ranks first, and whether it is better than the next. It can follow other words.
    pub fn headline(&self) -> String {
        let rows = &self.scores.rows;
        let Some(first) = rows.first().filter(|row| row.rank.is_some()) else {
            return format!("nothing in {} has a score yet.", self.project);
        };
        let mut score = self.score_in_words(first.ranking_score());
        if first.score_if_silent().is_some() {
            score += " if the cases that it lacks count as missed";
        }
        let leaders: Vec<&str> = rows
            .iter()
            .filter(|row| row.rank == first.rank)
            .map(|row| row.condition.as_str())
            .collect();
        let next = self.scores.gaps.first().map(|gap| self.statement(gap));
        conclusions::first_rank(self.project, &leaders, &score, next)
    }

    pub fn conclusions(&self) -> Vec<String> {
        conclusions::of_ranking(&self.scores.gaps, Measure::from(&self.scores.scoring))
    }

    /// Whether this is for recipe 1's stored `comparison.md`, which speaks of rows being apart and has no conclusions.
    pub fn is_in_first_form(&self) -> bool {
        self.scores.gaps.iter().any(|gap| gap.basis.is_none())
    }

    /// Which neighbours have an interval that excludes zero. Only the first form says so.
    pub fn which_are_apart(&self) -> Option<String> {
        let gaps = &self.scores.gaps;
        if !self.is_in_first_form() {
            return None;
        }
        let mut apart = Vec::new();
        for gap in gaps.iter().filter(|gap| gap.is_apart) {
            let interval = points_range(gap.difference.interval);
            apart.push(format!(
                "{} over {}, {interval} {} points",
                gap.condition,
                gap.other,
                self.score_name()
            ));
        }
        if apart.is_empty() {
            return Some("No two neighbours are really apart.".to_owned());
        }
        let verb = if apart.len() == 1 { "has" } else { "have" };
        let surviving = match gaps.iter().filter(|gap| survives_correction(gap)).count() {
            0 => "none".to_owned(),
            count => count.to_string(),
        };
        Some(format!(
            "Of the {} between neighbours, {} {verb} an interval that excludes zero: {}. \
             After correcting for many comparisons, {surviving} would stand.",
            counted(gaps.len(), "gap"),
            apart.len(),
            apart.join("; "),
        ))
    }

    /// What the rows leave out. Unless it is brief, it names each case that a tool was not run on.
    pub fn omissions(&self, is_brief: bool) -> Vec<String> {
        let rows = &self.scores.rows;
        let mut notes = scoring_notes(&self.scores.scoring);
        let lacks_a_case = |row: &Row| {
            !(row.silent_cases.is_empty()
                && row.not_run_cases.is_empty()
                && row.failed_cases.is_empty())
        };
        if rows.iter().any(lacks_a_case) {
            notes.push(
                "Where a tool was silent, the golden comments are missed. A PR that it was not run on, or whose \
                 review or judgment failed, is in none of its figures."
                    .to_owned(),
            );
        }
        for row in rows.iter().filter(|row| row.score_if_silent().is_some()) {
            notes.push(format!(
                "{} lacks cases that others have, so it is ranked as if it had been silent on them, by {}.",
                row.condition,
                self.score_in_words(row.score_if_silent())
            ));
        }
        if !is_brief {
            for row in rows.iter().filter(|row| !row.not_run_cases.is_empty()) {
                let cases: Vec<&str> = row.not_run_cases.iter().map(|case| case.as_str()).collect();
                notes.push(format!(
                    "{} was not run on {}",
                    row.condition,
                    cases.join(", ")
                ));
            }
        }
        if !self.scores.not_judged.is_empty() {
            notes.push(format!(
                "This judge's saved judgments do not cover {}. To rank them too, add a judge of your own under \
                 `judges:`.",
                self.scores.not_judged.join(", ")
            ));
        }
        notes
    }
}

fn survives_correction(gap: &Gap) -> bool {
    gap.adjusted_p_value < SIGNIFICANCE_LEVEL
}

/// A condition's tally, with the link to the comments that it counts.
pub struct LinkedTally<'a> {
    pub tally: &'a Tally,
    /// How many PRs its intervals rest on.
    pub prs: usize,
    pub link: Link,
}

impl LinkedTally<'_> {
    pub fn precision(&self) -> Figure {
        self.rate(self.tally.precision)
            .linked(self.link.show(Show::Unmatched))
    }

    pub fn recall(&self) -> Figure {
        self.rate(self.tally.recall)
            .linked(self.link.show(Show::Caught))
    }

    /// What it is ranked by.
    pub fn score(&self) -> Figure {
        self.rate(self.tally.score()).linked(&self.link)
    }

    fn rate(&self, estimate: Estimate) -> Figure {
        Figure::new(estimate, Unit::Percent, self.prs)
    }
}

/// What a reader must know of which comments count, wherever a tally is shown.
pub fn scoring_notes(scoring: &Scoring) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(budget) = scoring.budget {
        notes.push(format!(
            "These figures are within {budget} of each review. A later comment neither catches anything nor counts \
             against it."
        ));
    }
    if scoring.is_partial() {
        notes.push(
            "The list of flaws is partial, so an unmatched comment need not be wrong, and only recall is scored. \
             More comments can raise recall, so read it beside the unmatched ones."
                .to_owned(),
        );
    }
    if let Some(profile) = scoring.profile {
        notes.push(format!(
            "The {} profile counts the golden comments of these categories: {}. An AI comment that matches only \
             others counts for nothing.",
            profile.name(),
            profile.categories().join(", ")
        ));
    }
    notes
}

pub fn judges_heading(project: &str) -> String {
    format!("The judges of {project}")
}

/// How far two judges agree, and which ranks differ between them.
pub fn agreement_sentence(agreement: &JudgeAgreement) -> String {
    let [first, second] = &agreement.judges;
    if agreement.n_verdicts == 0 {
        return format!("{first} and {second} have no verdict in common.");
    }
    let moves: Vec<String> = agreement
        .moves
        .iter()
        .map(|(name, [from, to])| format!("{name} {from} to {to}"))
        .collect();
    let moves = if moves.is_empty() {
        "No rank moves".to_owned()
    } else {
        format!("Ranks that move: {}", moves.join(", "))
    };
    format!(
        "{first} and {second} agree on {} of {} ({}), with kappa {}. {moves}; Kendall's tau is {}.",
        percent(agreement.agreement.value),
        counted(agreement.n_verdicts, "verdict"),
        percent_range(agreement.agreement.interval),
        estimate(agreement.kappa, 2),
        decimal(agreement.kendall_tau, 2),
    )
}
