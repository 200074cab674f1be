//! The options of the commands that show a leaderboard.

use crate::error::Result;
use crate::model::leaderboard::{RankedBy, SeverityRule};
use crate::model::profile::Profile;
use crate::pipeline::open;
use crate::stage::Workspace;

#[derive(clap::Args)]
pub struct ScoringArgs {
    /// Only this judge's verdicts, and so only the projects that have it
    #[arg(long, value_name = "NAME")]
    judge: Option<String>,
    /// On a leaderboard: all, or low-neutral, where low golden comments and low AI comments count for nothing
    #[arg(long, value_name = "RULE", default_value = "all")]
    severity: SeverityRule,
    /// On a leaderboard: how many times as much recall counts as precision in the F-score, unless the list is partial
    #[arg(long, value_name = "B", default_value = "1", value_parser = beta)]
    beta: f64,
    /// On a benchmark with Martian's categories: strict, core or all, which choose the golden comments that count
    #[arg(long, value_name = "NAME")]
    profile: Option<Profile>,
}

fn beta(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|beta| (0.0..=1e6).contains(beta))
        .ok_or("expected a number from 0 up, as in 0.5 or 2")
}

impl ScoringArgs {
    pub fn apply(&self, workspace: &mut Workspace) -> Result<()> {
        workspace.scoring.severity = self.severity;
        workspace.scoring.ranked_by = RankedBy::FScore { beta: self.beta };
        workspace.scoring.profile = self.profile;
        open::choose_judge(workspace, self.judge.as_deref())
    }
}
