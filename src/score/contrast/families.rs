//! Which projects one comparison of `diff` pools, and which comparisons are corrected for together.

use super::MatchedCases;
use super::side::Side;
use crate::model::contrast::Contrast;
use crate::score::comparisons::{self, SetUp};
use crate::score::grid::Grid;
use crate::score::ranking::count_pairs;

/// Two sides with the same projects.
pub struct SidePair {
    /// The name of the second side's condition.
    pub condition: String,
    pub first: Side,
    pub second: Side,
}

/// The contrasts, each with the name of its second condition. Those on the same projects are one family.
pub fn compare_all(pairs: Vec<SidePair>) -> Vec<(String, Contrast)> {
    let pairs: Vec<SidePair> = pairs
        .into_iter()
        .flat_map(SidePair::split_by_judge)
        .collect();
    let matched: Vec<MatchedCases> = pairs
        .iter()
        .map(|pair| MatchedCases::new(&pair.first, &pair.second))
        .collect();
    let p_values: Vec<f64> = matched.iter().map(MatchedCases::p_value).collect();

    let mut contrasts = Vec::new();
    for (index, pair) in pairs.iter().enumerate() {
        let mut rivals = pair.unshown_p_values();
        for (other_index, other) in pairs.iter().enumerate() {
            if other_index != index && other.first.projects.keys().eq(pair.first.projects.keys()) {
                rivals.push(p_values[other_index]);
            }
        }
        contrasts.push((pair.condition.clone(), matched[index].contrast(&rivals)));
    }
    contrasts
}

impl SidePair {
    /// One pair for each set of projects that have the same judges, since different judges are never pooled.
    fn split_by_judge(mut self) -> Vec<Self> {
        let mut parts = Vec::new();
        while let Some(leader) = self.first.projects.keys().next() {
            let has_its_judges = |name: &&String| {
                self.first.judge_of(name) == self.first.judge_of(leader)
                    && self.second.judge_of(name) == self.second.judge_of(leader)
            };
            let names: Vec<String> = self
                .first
                .projects
                .keys()
                .filter(has_its_judges)
                .cloned()
                .collect();
            parts.push(Self {
                condition: self.condition.clone(),
                first: self.first.split_off(&names),
                second: self.second.split_off(&names),
            });
        }
        parts
    }

    /// The p-values of the workspace's other comparisons, if the first side has loaded its rivals.
    fn unshown_p_values(&self) -> Vec<f64> {
        let projects = self.first.projects.values();
        let grids: Vec<&Grid> = projects
            .filter_map(|project| project.whole_grid.as_ref())
            .collect();
        // A benchmark's family is all pairs of its leaderboard.
        if let (Some(_), Some(grid)) = (&self.second.scoring, grids.first()) {
            return vec![1.0; count_pairs(grid.conditions.len()).saturating_sub(1)];
        }
        let baseline = SetUp {
            name: self.first.label.clone(),
            trials: self.first.trials().to_vec(),
        };
        let shown = [self.first.trials(), self.second.trials()].concat();
        comparisons::unshown_p_values(&grids, &baseline, &shown)
    }
}
