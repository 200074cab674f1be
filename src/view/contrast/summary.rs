//! What `diff`'s Markdown opens with: whether the gates passed, the warnings, and each conclusion.

use super::{code_span, room};
use crate::error::counted;
use crate::model::contrast::{Contrast, Gate};
use crate::model::rules::one_line;
use crate::view::conclusions::{self, Statement};
use crate::view::document::Document;
use crate::view::figures::points;

/// Each list has at most `most` items.
pub(super) fn write(
    document: &mut Document,
    contrasts: &[&Contrast],
    warnings: &[String],
    most: usize,
) {
    document.heading(format_args!("Summary: {}", counts(contrasts, warnings)));
    let conclusions = contrasts.iter().map(|contrast| item(contrast));
    document.list(room::first(conclusions, most));
    if !warnings.is_empty() {
        // A warning can quote a prompt or a path from the pull request.
        let quoted = warnings.iter().map(|warning| code_span(&one_line(warning)));
        document.paragraph("### Warnings");
        document.list(room::first(quoted, most));
    }
}

fn counts(contrasts: &[&Contrast], warnings: &[String]) -> String {
    let gates: Vec<&Gate> = contrasts
        .iter()
        .flat_map(|contrast| &contrast.gates)
        .collect();
    let n_failed = gates.iter().filter(|gate| !gate.passed).count();
    let mut n_uncompared = 0;
    for contrast in contrasts {
        n_uncompared += contrast.failed_cases.len() + contrast.only_in_first.len();
    }

    let mut counts = vec![counted(contrasts.len(), "comparison")];
    if n_failed > 0 {
        counts.push(format!(
            "{n_failed} of {} failed",
            counted(gates.len(), "gate")
        ));
    } else if !gates.is_empty() {
        counts.push(format!("{} passed", counted(gates.len(), "gate")));
    }
    if n_uncompared > 0 {
        counts.push(format!("{} not compared", counted(n_uncompared, "case")));
    }
    if !warnings.is_empty() {
        counts.push(counted(warnings.len(), "warning"));
    }
    counts.join(", ")
}

fn item(contrast: &Contrast) -> String {
    let sentence = Statement::on_contrast(contrast).sentence();
    let mut text = format!("On {}, {sentence}", contrast.projects.join(", "));
    let (_, _, smallest_detectable) = contrast.headline();
    for gate in &contrast.gates {
        text += &format!("\n  - {}", gate_sentence(gate, smallest_detectable));
    }
    text
}

fn gate_sentence(gate: &Gate, smallest_detectable: Option<f64>) -> String {
    let outcome = if gate.passed { "passed" } else { "**failed**" };
    let mut sentence = format!(
        "Gate `{}` {outcome}. It goes by {}, which changes by {} points.",
        gate.name,
        gate.measure,
        points(gate.difference)
    );
    if gate.passed && gate.is_statistical {
        sentence += " ";
        sentence += &conclusions::sensitivity(smallest_detectable, "drop");
    }
    sentence
}
