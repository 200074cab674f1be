//! What `diff` found, as Markdown that can be posted on a PR.

use super::conclusions::Statement;
use super::document::Document;
use super::formats::terminal;
use super::tables::ranking;
use super::{changed_lines, conclusions, notes};
use crate::error::counted;
use crate::model::case::place;
use crate::model::contrast::{Contrast, Gate, Moved, SYSTEM_PROMPT, SettingChange};
use crate::model::rules::one_line;
use crate::prompt;

const QUOTED_CHARACTERS: usize = 200;
const DIFF_LINES: usize = 16;

pub fn section(document: &mut Document, contrast: &Contrast) {
    let comparison = &contrast.comparison;
    let first = code(&comparison.baseline);
    let second = code(&comparison.condition);
    let projects = contrast.projects.join(", ");
    let (_, _, smallest_detectable) = contrast.headline();
    let statement = Statement::on_contrast(contrast);
    let conclusion = statement.word();
    match &contrast.precision {
        // Each benchmark has a section of its own, so the heading names it.
        Some(precision) => {
            document.heading(format_args!(
                "{second} against {first} on {projects}: {conclusion}"
            ));
            terminal::grid(document, &ranking::two_sides(precision));
            document.paragraph(Statement::on_recall(comparison).figures());
        }
        None => document.heading(format_args!("{second} against {first}: {conclusion}")),
    }
    document.paragraph(format!(
        "{} On {} of {projects}: {} gained, {} lost.",
        statement.grounds(),
        counted(contrast.shared_cases, "shared case"),
        contrast.gained.len(),
        contrast.lost.len(),
    ));
    document.list(
        contrast
            .gates
            .iter()
            .map(|gate| gate_sentence(gate, smallest_detectable)),
    );
    left_out(document, contrast, &first, &second);
    changes(
        document,
        "What changed in the reviewer",
        &contrast.reviewer_changes,
    );
    changes(
        document,
        "What changed in the judge, which can move recall by itself",
        &contrast.judge_changes,
    );
    for (heading, comments) in [("Lost", &contrast.lost), ("Gained", &contrast.gained)] {
        if !comments.is_empty() {
            document.paragraph(format!("### {heading}"));
            document.list(comments.iter().map(moved_comment));
        }
    }
}

fn gate_sentence(gate: &Gate, smallest_detectable: Option<f64>) -> String {
    let name = &gate.name;
    if !gate.passed {
        format!("Gate `{name}` **failed**.")
    } else if gate.is_statistical {
        format!(
            "Gate `{name}` passed. {}",
            conclusions::sensitivity(smallest_detectable, "drop")
        )
    } else {
        format!("Gate `{name}` passed.")
    }
}

/// The cases and PRs that are in no figure. `first` and `second` name the two sides.
fn left_out(document: &mut Document, contrast: &Contrast, first: &str, second: &str) {
    let mut lines = Vec::new();
    let mut add = |cases: &[String], why: &str| {
        if !cases.is_empty() {
            lines.push(format!("Left out, {why}: {}", cases.join(", ")));
        }
    };
    add(&contrast.failed_cases, "without a valid review or verdict");
    add(&contrast.only_in_first, &format!("only in {first}"));
    add(&contrast.only_in_second, &format!("only in {second}"));
    add(
        &contrast.changed_references,
        "in part, as their reference comments differ",
    );
    document.list(lines);
    for (project, reasons) in &contrast.excluded {
        let quoted = reasons
            .iter()
            .map(|(pr, reason)| (pr.clone(), code(reason)))
            .collect();
        document.list(notes::exclusions(project, &quoted));
    }
}

fn changes(document: &mut Document, heading: &str, changes: &[SettingChange]) {
    if changes.is_empty() {
        return;
    }
    document.paragraph(format!("### {heading}"));
    let (prompts, values): (Vec<_>, Vec<_>) = changes
        .iter()
        .partition(|change| change.setting == SYSTEM_PROMPT);
    document.list(values.iter().map(|change| {
        format!(
            "{}: {} to {} ({})",
            change.setting,
            setting(&change.first),
            setting(&change.second),
            change.projects.join(", ")
        )
    }));
    for change in prompts {
        let lines: Vec<String> = changed_lines(&change.first, &change.second, DIFF_LINES)
            .iter()
            .map(|line| shortened(line))
            .collect();
        let lines = lines.join("\n");
        let fence = backticks(&lines, 3);
        document.paragraph(format!(
            "The system prompt ({}):\n\n{fence}diff\n{lines}\n{fence}",
            change.projects.join(", ")
        ));
    }
}

pub fn setting(value: &str) -> String {
    if value.is_empty() {
        "not set".to_owned()
    } else {
        code(value)
    }
}

fn moved_comment(moved: &Moved) -> String {
    let [(caught_before, trials_before), (caught_after, trials_after)] = moved.caught;
    let location = code(&place(moved.file_path.as_deref(), moved.line_number));
    let mut text = format!("{} {} at {location}", moved.project, code(&moved.id));
    if trials_before + trials_after > 2 {
        text += &format!(
            ", from {caught_before} of {trials_before} trials to {caught_after} of {trials_after}"
        );
    }
    text += &format!("\n  - said: {}", code(&moved.body));
    if let Some(comment) = &moved.ai_comment {
        text += &format!("\n  - caught by: {}", code(comment));
    }
    text
}

/// In a code span, a stranger's text can neither notify anyone nor become HTML, a link or an image.
fn code(text: &str) -> String {
    let text = shortened(&one_line(text));
    let marks = backticks(&text, 1);
    let space = if text.contains('`') { " " } else { "" };
    format!("{marks}{space}{text}{space}{marks}")
}

fn shortened(text: &str) -> String {
    let (start, is_cut) = prompt::cut(text, QUOTED_CHARACTERS);
    format!("{start}{}", if is_cut { "…" } else { "" })
}

/// A run of backticks that is longer than any in `text`, so that the text cannot close it.
fn backticks(text: &str, fewest: usize) -> String {
    let runs = text.split(|character| character != '`');
    let longest = runs.map(str::len).max().unwrap_or(0);
    "`".repeat(fewest.max(longest + 1))
}

#[cfg(test)]
mod tests {
    #[test]
    fn quoted_text_cannot_leave_its_code_span() {
        assert_eq!(
            super::code("@team <img>\n\n``x`"),
            "``` @team <img> ``x` ```"
        );
    }
}
