//! The plan of a live run.

use indexmap::IndexMap;

use super::document::Document;
use super::figures::{UNKNOWN, thousands};
use super::results::Detail;
use crate::error::counted;
use crate::model::plan::{OversizedCall, Plan, PlannedStage, Power};

/// It ends with the cost. A summary has a row for each role, and only `Detail::All` lists the calls.
pub fn table(plan: &Plan, detail: Detail) -> Document {
    let mut document = Document::default();
    if detail == Detail::Summary {
        let header = ["Stage", "Agent", "Calls", "Estimate"];
        document.section("Plan", &header, 2, role_rows(plan));
    } else {
        let header = ["Project", "Stage", "Agent", "Calls", "Later", "Estimate"];
        document.section("Plan", &header, 3, plan.stages.iter().map(stage_row));
    }
    if detail == Detail::All {
        document.list(plan.calls.iter().map(|call| &call.slot));
    }
    for tool in &plan.tools {
        document.paragraph(format!(
            "{tool} is a tool. Each of its calls is one run in a case's checkout, which needs --allow-exec. \
             A cap on cost counts a run only at the `per_call` that `prices` gives it."
        ));
    }
    if !plan.too_large.is_empty() {
        document.paragraph(
            "These requests are probably too large for their model. Choose a model with a larger context, \
             or put the PR in the project's `exclude`:"
                .to_owned(),
        );
        document.list(plan.too_large.iter().map(overflow));
    }
    if let Some(power) = &plan.power {
        document.paragraph(sensitivity(power));
    }
    document.paragraph(totals(plan));
    document
}

fn answerer(stage: &PlannedStage) -> String {
    format!("{} {}", stage.agent, stage.model).trim().to_owned()
}

/// The stages of all projects and conditions, added up by their role and who answers.
fn role_rows(plan: &Plan) -> Vec<Vec<String>> {
    let mut by_role: IndexMap<(&str, String), Vec<&PlannedStage>> = IndexMap::new();
    for stage in &plan.stages {
        let role = stage.stage.split('/').next().unwrap_or_default();
        by_role
            .entry((role, answerer(stage)))
            .or_default()
            .push(stage);
    }
    let mut rows = Vec::new();
    for ((role, answerer), stages) in by_role {
        let calls: usize = stages.iter().map(|stage| stage.calls).sum();
        let later: usize = stages.iter().map(|stage| stage.later_calls).sum();
        let calls = match later {
            0 => calls.to_string(),
            _ => format!("about {}", calls + later),
        };
        let cost: Option<f64> = stages.iter().map(|stage| stage.estimated_cost_usd).sum();
        let cost = cost.map_or(UNKNOWN.to_owned(), |usd| format!("${usd:.2}"));
        rows.push(vec![role.to_owned(), answerer, calls, cost]);
    }
    rows
}

fn stage_row(stage: &PlannedStage) -> Vec<String> {
    let later_calls = match stage.later_calls {
        0 => String::new(),
        calls => format!("about {calls}"),
    };
    let estimate = match stage.estimated_cost_usd {
        Some(usd) if stage.is_from_earlier_calls => format!("${usd:.2} from earlier calls"),
        Some(usd) => format!("${usd:.2} from prompt sizes"),
        None => UNKNOWN.to_owned(),
    };
    vec![
        stage.project.clone(),
        stage.stage.clone(),
        answerer(stage),
        stage.calls.to_string(),
        later_calls,
        estimate,
    ]
}

fn overflow(call: &OversizedCall) -> String {
    format!(
        "{}: about {} tokens, where {} is taken to hold {}",
        call.slot,
        thousands(call.estimated_tokens),
        call.model,
        thousands(call.context_tokens)
    )
}

fn totals(plan: &Plan) -> String {
    let mut sentence = format!(
        "A live run would make {}",
        counted(plan.calls.len(), "call")
    );
    let later = plan.all_calls() - plan.calls.len();
    if later > 0 {
        sentence += &format!(", and later about {later} more that depend on answers not yet known");
    }
    let priced = plan
        .stages
        .iter()
        .filter(|stage| stage.estimated_cost_usd.is_some())
        .count();
    if priced > 0 {
        sentence += &format!(", for about ${:.2}", plan.estimated_cost_usd);
        if priced < plan.stages.len() {
            sentence += " and what has no price";
        }
    } else if !plan.calls.is_empty() {
        sentence += ", at a cost that is not known";
    }
    if plan.files_changed == 0 && !plan.calls.is_empty() {
        return format!("{sentence}.");
    }
    let files = counted(plan.files_changed, "file");
    format!("The recorded answers change {files}. {sentence}.")
}

/// How small a difference the planned comparisons could detect.
fn sensitivity(power: &Power) -> String {
    let prospect = match power.smallest_detectable {
        Some(size) => format!(
            "can detect a difference of about {:.0} points of recall or more",
            size * 100.0
        ),
        None => "will probably end in \"cannot tell\"".to_owned(),
    };
    format!(
        "With at most {} in {}, a comparison {prospect}. To detect {:.0} points takes about {} comments. \
         This assumes that two conditions differ by chance on one comment in five.",
        counted(power.n_comments, "reference comment"),
        counted(power.n_prs, "PR"),
        power.to_detect.difference * 100.0,
        thousands(power.to_detect.comments),
    )
}
