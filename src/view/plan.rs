//! The plan of a live run.

use super::document::Document;
use super::figures::{UNKNOWN, thousands};
use crate::error::counted;
use crate::model::plan::Plan;

pub fn table(plan: &Plan) -> Document {
    let mut document = Document::default();
    let rows = plan.stages.iter().map(|stage| {
        let basis = if stage.is_from_earlier_calls {
            "earlier calls"
        } else {
            "prompt sizes"
        };
        vec![
            stage.project.clone(),
            stage.stage.clone(),
            format!("{} {}", stage.agent, stage.model).trim().to_owned(),
            stage.calls.to_string(),
            if stage.later_calls == 0 {
                String::new()
            } else {
                format!("about {}", stage.later_calls)
            },
            stage
                .estimated_cost_usd
                .map_or(UNKNOWN.to_owned(), |usd| format!("${usd:.2} from {basis}")),
        ]
    });
    document.section(
        "Plan",
        &["Project", "Stage", "Agent", "Calls", "Later", "Estimate"],
        3,
        rows,
    );
    let mut sentence = format!(
        "A live run would make {}",
        counted(plan.calls.len(), "call")
    );
    if let later @ 1.. = plan.all_calls() - plan.calls.len() {
        sentence += &format!(", and later about {later} more that depend on answers not yet known");
    }
    let priced = plan
        .stages
        .iter()
        .filter(|stage| stage.estimated_cost_usd.is_some())
        .count();
    if priced > 0 {
        let rest = if priced < plan.stages.len() {
            " and what has no price"
        } else {
            ""
        };
        sentence += &format!(", for about ${:.2}{rest}", plan.estimated_cost_usd);
    }
    document.paragraph(format!(
        "{sentence}. The recorded answers change {}.",
        counted(plan.files_changed, "file")
    ));
    if let Some(power) = &plan.power {
        let reach = power.smallest_detectable.map_or(
            "will probably end in \"cannot tell\"".to_owned(),
            |size| {
                format!(
                    "can detect a difference of about {:.0} points of recall or more",
                    size * 100.0
                )
            },
        );
        document.paragraph(format!(
            "With at most {} in {}, a comparison {reach}. To detect {:.0} points takes about {} comments. \
         This assumes that two conditions differ by chance on one comment in five.",
            counted(power.n_comments, "reference comment"),
            counted(power.n_prs, "PR"),
            power.to_detect.difference * 100.0,
            thousands(power.to_detect.comments),
        ));
    }
    document
}
