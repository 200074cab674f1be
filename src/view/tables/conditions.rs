//! The rows of the tables that have one for each condition of each project, and how plots show those rows.

use crate::model::condition::set_up_and_trial;
use crate::model::estimate::Estimate;
use crate::model::evaluation::{Counts, Estimates, Scores};
use crate::model::results::{POOLED, Results};
use crate::view::link::{Link, Show};
use crate::view::plot::{Figure, Mark, Unit};
use crate::view::table::{Fraction, Layout};

pub struct ConditionRow<'a> {
    pub project: &'a str,
    pub condition: &'a str,
    pub scores: &'a Scores,
    pub counts: &'a Counts,
    pub estimates: &'a Estimates,
}

impl<'a> ConditionRow<'a> {
    pub fn in_project(project: &'a str, scores: &'a Scores) -> impl Iterator<Item = Self> {
        scores.conditions.iter().map(move |condition| Self {
            project,
            condition,
            scores,
            counts: &scores.counts[condition],
            estimates: &scores.estimates[condition],
        })
    }

    /// The rows of each history, and then those of the pool if there are several histories.
    pub fn all(results: &'a Results) -> Vec<Self> {
        results
            .scores()
            .flat_map(|(project, scores)| Self::in_project(project, scores))
            .collect()
    }

    pub fn link(&self) -> Link {
        Link::to(self.project, &[self.condition])
    }

    pub fn figure(&self, estimate: Estimate, unit: Unit) -> Figure {
        Figure::new(estimate, unit, self.scores.n_prs)
    }

    pub fn fraction(&self, part: usize, whole: usize, rate: Estimate) -> Fraction {
        Fraction::new(part, whole, rate, self.scores.n_prs)
    }

    pub fn missed(&self) -> usize {
        self.counts.total - self.counts.matches
    }

    pub fn recall(&self) -> Fraction {
        self.fraction(
            self.counts.matches,
            self.counts.total,
            self.estimates.recall,
        )
        .linked(self.link().show(Show::Caught))
    }

    pub fn reachable_recall(&self) -> Fraction {
        let reachable = &self.scores.reachable_recall[self.condition];
        self.fraction(
            reachable.matches_reachable,
            reachable.n_reachable,
            self.estimates.reachable_recall,
        )
    }

    pub fn mark(&self) -> Mark {
        mark(self.scores, self.condition)
    }
}

/// For the tables that give every project in the terminal, and only the pool in the report.
pub fn projects_or_pool<'a>(results: &'a Results, layout: Layout) -> Vec<(&'a str, &'a Scores)> {
    match layout {
        Layout::Report(_) if results.different_judges.is_empty() => vec![(POOLED, &results.pooled)],
        Layout::Report(_) | Layout::Terminal => results.scores().collect(),
    }
}

/// A plot draws the trials of every baseline as rings.
pub fn mark(scores: &Scores, condition: &str) -> Mark {
    let (set_up, _) = set_up_and_trial(condition);
    let mut comparisons = scores.comparisons.values();
    if set_up == scores.baseline || comparisons.any(|it| it.baseline == set_up) {
        Mark::Ring
    } else {
        Mark::Dot
    }
}

/// The heading of a project's rows in a plot.
pub fn group_heading(project: &str) -> String {
    if project == POOLED {
        "All histories, pooled".to_owned()
    } else {
        project.to_owned()
    }
}
