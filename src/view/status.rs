//! The table of a project's stages.

use super::document::Document;
use super::figures::cost;
use crate::model::status::{StageStatus, State, Status};

pub fn project(document: &mut Document, name: &str, status: &Status) {
    let rows = status
        .stages
        .iter()
        .map(|stage| vec![stage.stage.clone(), describe(stage), stage.holds.clone()]);
    document.section(name, &["Stage", "State", "Holds"], 3, rows);
    document.paragraph(format!(
        "Cost: {}",
        cost(status.cost_usd, status.known_cost_usd)
    ));
}

fn describe(stage: &StageStatus) -> String {
    let state = match stage.state {
        State::Pending => "pending",
        State::Input => "input",
        State::Derived => "derived",
        State::Adopted => "adopted",
    };
    let mut text = state.to_owned();
    if stage.failures > 0 {
        text += &format!(", {} failed", stage.failures);
    }
    if stage.take > 1 {
        text += &format!(", take {}", stage.take);
    }
    if let Some(agent) = &stage.agent {
        text += &format!(", by {agent}");
    }
    if let Some(reason) = &stage.stale {
        text += &format!(", STALE: {reason}");
    }
    text
}
