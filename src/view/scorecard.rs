//! One project's scorecard: its names, its linked figures, and what can be said of it in words.

use super::conclusions::{self, Measure, Statement};
use super::link::Link;
use super::plot::{Figure, Unit};
use crate::model::estimate::{Estimate, Inference};
use crate::model::evaluation::Metrics;
use crate::model::results::Results;
use crate::model::scorecard::{Average, Row, Scorecard};

pub const SCORE_UNIT: Unit = Unit::Plain(3);

pub struct ProjectScorecard<'a> {
    pub project: &'a str,
    pub scores: &'a Scorecard,
    pub inference: Inference,
}

impl<'a> ProjectScorecard<'a> {
    /// `None` if no judge of the project scores whole reviews.
    pub fn new(project: &'a str, metrics: &'a Metrics) -> Option<Self> {
        let scores = metrics.scorecard.as_ref()?;
        Some(Self {
            project,
            scores,
            inference: metrics.inference,
        })
    }

    pub fn all(results: &'a Results) -> impl Iterator<Item = Self> {
        results
            .projects
            .iter()
            .filter_map(|(project, metrics)| Self::new(project, metrics))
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

    /// Who ranks first, and whether it is better than the next.
    pub fn headline(&self) -> String {
        let rows = &self.scores.rows;
        let Some(score) = rows.first().and_then(|row| row.score.value) else {
            return format!("Nothing in {} has a score yet.", self.project);
        };
        let score = format!("a score of {}", SCORE_UNIT.written(score));
        let leaders: Vec<&str> = rows
            .iter()
            .filter(|row| row.rank == Some(1))
            .map(|row| row.condition.as_str())
            .collect();
        let first_gap = self.scores.gaps.first();
        let next = first_gap.map(|gap| Statement::on_gap(gap, Measure::Score));
        conclusions::first_rank(self.project, &leaders, &score, next)
    }

    pub fn conclusions(&self) -> Vec<String> {
        conclusions::of_ranking(&self.scores.gaps, Measure::Score)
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
