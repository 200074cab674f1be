//! The results of several projects, side by side and pooled.

use serde::Serialize;

use super::acted_on::ActedOn;
use super::comment_budget::CommentBudget;
use super::estimate::Inference;
use super::evaluation::{ByName, Metrics, Scores};
use super::judge::JudgeIdentity;
use super::leaderboard::Leaderboard;
use super::miss_reason::MissCounts;
use super::scorecard::Scorecard;
use super::validation::JudgeCheck;

#[derive(Clone, Debug, Serialize)]
pub struct Results {
    pub projects: ByName<Metrics>,
    /// The reference comments of all projects but the benchmarks as one sample, under the conditions that they share.
    /// It is empty if their judges differ.
    pub pooled: Scores,
    /// The judge of each history, if they differ and so nothing is pooled.
    #[serde(skip_serializing_if = "ByName::is_empty")]
    pub different_judges: ByName<JudgeIdentity>,
    /// Recipe 1's checked block has lines that pool different judges. This is for those lines, and is shown nowhere.
    #[serde(skip)]
    pub pooled_across_judges: Option<Scores>,
    /// By `<baseline>_vs_<condition>`, with the projects as strata.
    pub stratified: ByName<Stratified>,
    /// By project and then by condition, under the first judge. Only `results` and the report fill this and the next.
    #[serde(skip_serializing_if = "ByName::is_empty")]
    pub misses: ByName<ByName<MissCounts>>,
    /// By project.
    #[serde(skip_serializing_if = "ByName::is_empty")]
    pub acted_on: ByName<ActedOn>,
    /// How far the judge agrees with its raters, where that was looked up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge_check: Option<JudgeCheck>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Stratified {
    /// Cochran-Mantel-Haenszel for matched pairs. It is asymptotic: the pooled exact test is its exact form.
    pub cmh_p_value: f64,
    pub odds_ratio: Option<f64>,
    /// The exact test of whether the effect is the same in every project.
    pub homogeneity_p_value: Option<f64>,
    /// Each project's p-value, adjusted by Holm over the projects.
    pub adjusted_over_projects: ByName<f64>,
}

impl Results {
    /// The projects that are pooled: all but the benchmarks.
    pub fn histories(&self) -> impl Iterator<Item = (&str, &Metrics)> {
        self.projects
            .iter()
            .filter(|(_, metrics)| !metrics.is_benchmark)
            .map(|(name, metrics)| (name.as_str(), metrics))
    }

    pub fn has_history(&self) -> bool {
        self.histories().next().is_some()
    }

    /// Whether there are several histories, and they are pooled.
    pub fn has_pool(&self) -> bool {
        self.histories().count() > 1 && self.different_judges.is_empty()
    }

    /// All projects of a workspace have the same recipe.
    pub fn inference(&self) -> Inference {
        let first = self.projects.values().next();
        first.map_or(Inference::Corrected, |metrics| metrics.inference)
    }

    /// All projects of a workspace have the same budget of comments.
    pub fn budget(&self) -> Option<CommentBudget> {
        self.projects.values().next()?.scores.budget
    }

    /// The scores of each history, and then those of the pool if there is one.
    pub fn scores(&self) -> impl Iterator<Item = (&str, &Scores)> {
        let projects = self
            .histories()
            .map(|(name, metrics)| (name, &metrics.scores));
        projects.chain(self.has_pool().then_some((POOLED, &self.pooled)))
    }

    /// Each scorecard, with the name of its project.
    pub fn scorecards(&self) -> impl Iterator<Item = (&str, &Scorecard)> {
        self.projects
            .iter()
            .filter_map(|(project, metrics)| Some((project.as_str(), metrics.scorecard.as_ref()?)))
    }

    /// Each leaderboard, with the names of its project and its judge.
    pub fn leaderboards(&self) -> impl Iterator<Item = (&str, &str, &Leaderboard)> {
        self.projects.iter().flat_map(|(project, metrics)| {
            metrics
                .leaderboards
                .iter()
                .map(move |(judge, board)| (project.as_str(), judge.as_str(), board))
        })
    }
}

/// No project can have this name.
pub const POOLED: &str = "(pooled)";
