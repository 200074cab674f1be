//! What `upgrade` would do to a workspace, and how far it has come.

use serde::Serialize;

use super::plan::Plan;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub state: State,
    /// The number of the recipe that the config named when the command began.
    pub from: u32,
    pub to: u32,
    /// Whether an earlier command began this upgrade.
    pub is_resumed: bool,
    /// The unedited copies of older built-in prompts.
    pub prompts_replaced: Vec<String>,
    /// The prompt files with the user's own wording.
    pub prompts_left: Vec<String>,
    /// The units that came from elsewhere, which stay as they are.
    pub adopted: Vec<String>,
    /// The calls that the new recipe makes and the store cannot answer.
    pub plan: Plan,
    /// The run digest under the new recipe, once the upgrade is done.
    pub digest: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// The workspace was on the newest recipe already.
    #[default]
    Current,
    /// Nothing has been written.
    Planned,
    /// The config names the new recipe, but the results do not follow it yet.
    Unfinished,
    Done,
}
