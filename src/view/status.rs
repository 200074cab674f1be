//! The table of a project's stages.

use super::document::Document;
use super::figures::cost;
use crate::model::status::{State, Status};

pub fn project(document: &mut Document, name: &str, status: &Status) {
    let rows = status.stages.iter().map(|stage| {
        let state = match stage.state {
            State::Pending => "pending",
            State::Input => "input",
            State::Derived => "derived",
            State::Adopted => "adopted",
        };
        let notes = [
            Some(state.to_owned()),
            (stage.failures > 0).then(|| format!("{} failed", stage.failures)),
            (stage.take > 1).then(|| format!("take {}", stage.take)),
            stage.agent.as_ref().map(|agent| format!("by {agent}")),
            stage.stale.as_ref().map(|why| format!("STALE: {why}")),
        ];
        vec![
            stage.stage.clone(),
            notes.into_iter().flatten().collect::<Vec<_>>().join(", "),
            stage.holds.clone(),
        ]
    });
    document.section(name, &["Stage", "State", "Holds"], 3, rows);
    document.paragraph(format!(
        "Cost: {}",
        cost(status.cost_usd, status.known_cost_usd)
    ));
}
