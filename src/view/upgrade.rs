//! What an upgrade would do.

use super::document::Document;
use super::plan;
use super::results::Detail;
use crate::error::counted;
use crate::model::upgrade::Report;

pub fn intention(report: &Report, lists_calls: bool) -> String {
    let mut document = Document::default();
    if report.is_resumed {
        document.heading(format_args!("Going on to recipe {}", report.to));
    } else {
        document.heading(format_args!(
            "From recipe {} to recipe {}",
            report.from, report.to
        ));
    }
    let mut items = Vec::new();
    for path in &report.prompts_replaced {
        items.push(format!(
            "{path} is replaced, as it is an unedited copy of an older built-in prompt."
        ));
    }
    for path in &report.prompts_left {
        items.push(format!("{path} is left, as it has your own wording."));
    }
    if !report.adopted.is_empty() {
        items.push(format!(
            "What is adopted stays as it is, so the new recipe does not reach {}: {}.",
            counted(report.adopted.len(), "stage"),
            report.adopted.join(", ")
        ));
    }
    document.list(items);
    if report.plan.calls.is_empty() {
        document.paragraph("No call has to be asked again.");
        return document.markdown();
    }
    document.paragraph("These calls have no answer under the new recipe. Every recorded answer stays in the store.");
    let detail = if lists_calls {
        Detail::All
    } else {
        Detail::Brief
    };
    document.append(plan::table(&report.plan, detail));
    document.markdown()
}
