//! How far a project has come.

use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Status {
    pub stages: Vec<StageStatus>,
    pub known_cost_usd: f64,
    /// Null if any call's cost is unknown.
    pub cost_usd: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct StageStatus {
    pub stage: String,
    pub state: State,
    /// Such as `27 PRs`.
    pub holds: String,
    pub failures: usize,
    /// Why its files no longer follow from the prompts.
    pub stale: Option<String>,
    pub take: u32,
    /// If it is not the config's.
    pub agent: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Pending,
    Input,
    Derived,
    Adopted,
}
