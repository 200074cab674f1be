//! What `diff` found, as Markdown that can be posted on a PR.

use super::conclusions;
use super::document::Document;
use super::figures::decimal;
use crate::error::counted;
use crate::model::case::place;
use crate::model::contrast::{Contrast, Moved, SYSTEM_PROMPT, SettingChange};
use crate::model::rules::one_line;
use crate::prompt;

const QUOTED_CHARACTERS: usize = 200;
const DIFF_LINES: usize = 16;

pub fn section(document: &mut Document, contrast: &Contrast) {
    let comparison = &contrast.comparison;
    let [first, second] = [&comparison.baseline, &comparison.condition].map(|name| code(name));
    let (conclusion, _, detectable) = contrast.headline();
    // Each benchmark has a section of its own.
    let place = contrast.precision.as_ref().map_or(String::new(), |_| {
        format!(" on {}", contrast.projects.join(", "))
    });
    document.heading(format_args!(
        "{second} against {first}{place}: {conclusion}"
    ));
    contrast
        .precision
        .iter()
        .for_each(|precision| super::leaderboard::pair(document, precision));
    let [before, after] = contrast.comments_per_case.map(|mean| decimal(mean, 1));
    document.paragraph(format!(
        "{} On {} of {}: {} gained, {} lost, and {after} AI comments a case against {before}.",
        conclusions::grounds(comparison),
        counted(contrast.shared_cases, "shared case"),
        contrast.projects.join(", "),
        contrast.gained.len(),
        contrast.lost.len(),
    ));
    document.list(contrast.gates.iter().map(|gate| match gate.passed {
        true if gate.is_statistical => {
            format!(
                "Gate `{}` passed. This sample {}.",
                gate.name,
                conclusions::reach(detectable, "drop")
            )
        }
        true => format!("Gate `{}` passed.", gate.name),
        false => format!("Gate `{}` **failed**.", gate.name),
    }));
    let left_out = [
        (
            &contrast.failed_cases,
            "without a valid review or verdict".to_owned(),
        ),
        (&contrast.only_in_first, format!("only in {first}")),
        (&contrast.only_in_second, format!("only in {second}")),
        (
            &contrast.changed_references,
            "in part, as their reference comments differ".to_owned(),
        ),
    ];
    let left_out = left_out.iter().filter(|(cases, _)| !cases.is_empty());
    document.list(left_out.map(|(cases, why)| format!("Left out, {why}: {}", cases.join(", "))));
    for (project, reasons) in &contrast.excluded {
        let quoted = reasons
            .iter()
            .map(|(pr, reason)| (pr.clone(), code(reason)))
            .collect();
        document.list(super::notes::exclusions(project, &quoted));
    }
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
    for (heading, moved) in [("Lost", &contrast.lost), ("Gained", &contrast.gained)]
        .into_iter()
        .filter(|(_, it)| !it.is_empty())
    {
        document.paragraph(format!("### {heading}"));
        document.list(moved.iter().map(item));
    }
}

fn changes(document: &mut Document, heading: &str, changes: &[SettingChange]) {
    if changes.is_empty() {
        return;
    }
    document.paragraph(format!("### {heading}"));
    let (texts, values): (Vec<_>, Vec<_>) = changes
        .iter()
        .partition(|change| change.setting == SYSTEM_PROMPT);
    document.list(values.iter().map(|it| {
        format!(
            "{}: {} to {} ({})",
            it.setting,
            setting(&it.first),
            setting(&it.second),
            it.projects.join(", ")
        )
    }));
    for change in texts {
        let lines: Vec<String> = super::changed_lines(&change.first, &change.second, DIFF_LINES)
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

fn item(moved: &Moved) -> String {
    let [(was, of_old), (is, of_new)] = moved.caught;
    let trials = if of_old + of_new > 2 {
        format!(", from {was} of {of_old} trials to {is} of {of_new}")
    } else {
        String::new()
    };
    let at = code(&place(moved.file_path.as_deref(), moved.line_number));
    let mut lines = vec![
        format!("{} {} at {at}{trials}", moved.project, code(&moved.id)),
        format!("said: {}", code(&moved.body)),
    ];
    lines.extend(
        moved
            .ai_comment
            .iter()
            .map(|comment| format!("caught by: {}", code(comment))),
    );
    lines.join("\n  - ")
}

/// In a code span, a stranger's text can neither notify anyone nor become HTML, a link or an image.
fn code(text: &str) -> String {
    let text = shortened(&one_line(text));
    let (marks, space) = (
        backticks(&text, 1),
        if text.contains('`') { " " } else { "" },
    );
    format!("{marks}{space}{text}{space}{marks}")
}

fn shortened(text: &str) -> String {
    let (start, is_cut) = prompt::cut(text, QUOTED_CHARACTERS);
    format!("{start}{}", if is_cut { "…" } else { "" })
}

/// More than any run in `text`.
fn backticks(text: &str, fewest: usize) -> String {
    "`".repeat(
        text.split(|c| c != '`')
            .map(|run| run.len() + 1)
            .fold(fewest, usize::max),
    )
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
