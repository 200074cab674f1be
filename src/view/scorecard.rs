//! One project's scorecard: its names, its linked figures, and what can be said of it in words.

use super::link::Link;
use super::plot::{Figure, Unit};
use crate::model::estimate::Estimate;
use crate::model::evaluation::Metrics;
use crate::model::results::Results;
use crate::model::scorecard::{Average, Row, Scorecard};

pub const SCORE_UNIT: Unit = Unit::Plain(3);

pub struct ProjectScorecard<'a> {
    pub project: &'a str,
    pub scores: &'a Scorecard,
}

impl<'a> ProjectScorecard<'a> {
    /// `None` if no judge of the project scores whole reviews.
    pub fn new(project: &'a str, metrics: &'a Metrics) -> Option<Self> {
        let scores = metrics.scorecard.as_ref()?;
        Some(Self { project, scores })
    }

    pub fn all(results: &'a Results) -> impl Iterator<Item = Self> {
        results
            .scorecards()
            .map(|(project, scores)| Self { project, scores })
    }

    pub fn table_name(&self, kind: &str) -> String {
        format!("{kind}-{}", self.project)
    }

    pub fn title(&self) -> String {
        format!("Scores of {}", self.project)
    }

    pub fn figure(&self, estimate: Estimate) -> Figure {
        Figure::new(estimate, SCORE_UNIT, self.scores.n_prs)
    }

    pub fn link(&self, row: &Row) -> Link {
        Link::to(self.project, &[&row.condition])
    }

    pub fn score(&self, row: &Row) -> Figure {
        self.figure(row.score).linked(self.link(row))
    }

    /// Who leads, and whether that lead is real.
    pub fn headline(&self) -> String {
        let project = self.project;
        let rows = &self.scores.rows;
        let Some(score) = rows.first().and_then(|row| row.score.value) else {
            return format!("Nothing in {project} has a score yet.");
        };
        let first = &rows[0];
        let name = &first.condition;
        let score = SCORE_UNIT.written(score);
        let others: Vec<&Row> = rows[1..].iter().filter(|row| row.rank.is_some()).collect();
        if others.is_empty() {
            return format!(
                "{name} scores {score} on {project}, and there is no other condition to rank it against."
            );
        }
        let tied: Vec<&str> = others
            .iter()
            .filter(|row| row.rank == first.rank)
            .map(|row| row.condition.as_str())
            .collect();
        if !tied.is_empty() {
            return format!(
                "{name} shares the lead of {project} with {}, at a score of {score}.",
                tied.join(" and ")
            );
        }
        // If the leader could rank third, two others could be ahead of it.
        let rivals = first.rank_range.map_or(0, |(_, worst)| worst - 1);
        let standing = if rivals == 0 {
            "and is apart from every other".to_owned()
        } else if let [only] = others[..] {
            format!("but this sample cannot tell it from {}", only.condition)
        } else if rivals == others.len() {
            format!("but this sample cannot tell it from any of the {rivals} others")
        } else {
            format!(
                "but this sample cannot tell it from {rivals} of the {} others",
                others.len()
            )
        };
        format!("{name} leads {project} with a score of {score}, {standing}.")
    }

    /// What the score is made of, and what it leaves out.
    pub fn definition(&self) -> String {
        let published = "half the rule's score plus a quarter of the rubric's, with 0 for the reward model and for a \
                         judge that is absent";
        if self.scores.average == Average::AsPublished {
            return format!("The score is SWE-CARE's average as published: {published}.");
        }
        let judges: Vec<&str> = self
            .scores
            .rule_judge
            .iter()
            .chain(&self.scores.rubric_judge)
            .map(String::as_str)
            .collect();
        let source = match judges[..] {
            [only] => format!("that of the judge {only}"),
            _ => format!("the mean of the judges {}", judges.join(" and ")),
        };
        format!(
            "The score is {source}. SWE-CARE's reward model was never released, and is left out of the mean. \
             As published, the average is {published}."
        )
    }
}
