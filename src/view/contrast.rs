//! What `diff` found, as Markdown that can be posted on a PR.

mod room;
mod summary;

use self::room::Room;
use super::conclusions::Statement;
use super::document::Document;
use super::figures::shortened;
use super::formats::terminal;
use super::leaderboard::scoring_notes;
use super::tables::ranking;
use super::{changed_lines, notes};
use crate::error::counted;
use crate::model::case::place;
use crate::model::contrast::{Contrast, Moved, SYSTEM_PROMPT, SettingChange};
use crate::model::rules::one_line;

const QUOTED_CHARACTERS: usize = 200;
const DIFF_LINES: usize = 16;

/// A summary, and then the details of each comparison, as far as a PR comment has room for them.
pub fn markdown(contrasts: &[Contrast], warnings: &[String]) -> String {
    // Whatever is cut, a failed gate is the last to go.
    let mut ordered: Vec<&Contrast> = contrasts.iter().collect();
    ordered.sort_by_key(|contrast| contrast.gates.iter().all(|gate| gate.passed));
    room::fit(|room| {
        let mut document = Document::default();
        summary::write(&mut document, &ordered, warnings, room.summary_items);
        for contrast in ordered.iter().take(room.sections) {
            section(&mut document, contrast, room);
        }
        if ordered.len() > room.sections {
            let left_out = counted(ordered.len() - room.sections, "comparison");
            document.paragraph(format!("The details of {left_out} are left out."));
        }
        document.markdown()
    })
}

fn section(document: &mut Document, contrast: &Contrast, room: Room) {
    let first = code(&contrast.comparison.baseline);
    let second = code(&contrast.comparison.condition);
    let projects = contrast.projects.join(", ");
    document.heading(format_args!("{second} against {first} on {projects}"));
    if let Some(precision) = &contrast.precision {
        terminal::grid(document, &ranking::two_sides(precision));
        let scoring = &precision.scoring;
        // That sentence is about all golden comments, and adds nothing where the conclusion is on recall already.
        if !scoring.is_partial() && scoring.profile.is_none() {
            document.paragraph(Statement::on_recall(&contrast.comparison).figures());
        }
        document.list(scoring_notes(scoring));
    }
    let mut cases = counted(contrast.shared_cases, "shared case");
    if let Some(budget) = contrast.comparison.budget {
        cases += &format!(", within {budget}");
    }
    document.paragraph(format!(
        "On {cases}: {} gained, {} lost.",
        contrast.gained.len(),
        contrast.lost.len(),
    ));
    left_out(document, contrast, room);
    changes(
        document,
        "What changed in the reviewer",
        &contrast.reviewer_changes,
        room,
    );
    changes(
        document,
        "What changed in the judge, which can move recall by itself",
        &contrast.judge_changes,
        room,
    );
    for (heading, comments) in [("Lost", &contrast.lost), ("Gained", &contrast.gained)] {
        if !comments.is_empty() {
            document.paragraph(format!("### {heading}"));
            document.list(room::first(comments.iter().map(moved_comment), room.items));
        }
    }
}

/// The cases and PRs that are in no figure.
fn left_out(document: &mut Document, contrast: &Contrast, room: Room) {
    let first = code(&contrast.comparison.baseline);
    let second = code(&contrast.comparison.condition);
    let mut lines = Vec::new();
    let mut add = |cases: &[String], why: &str| {
        if !cases.is_empty() {
            let shown = room::first(cases.iter().cloned(), room.items);
            lines.push(format!("Left out, {why}: {}", shown.join(", ")));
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
    let mut exclusions = Vec::new();
    for (project, reasons) in &contrast.excluded {
        let quoted = reasons
            .iter()
            .map(|(pr, reason)| (pr.clone(), code(reason)))
            .collect();
        exclusions.extend(notes::exclusions(project, &quoted));
    }
    document.list(room::first(exclusions.into_iter(), room.items));
}

fn changes(document: &mut Document, heading: &str, changes: &[SettingChange], room: Room) {
    if changes.is_empty() {
        return;
    }
    document.paragraph(format!("### {heading}"));
    let (prompts, values): (Vec<_>, Vec<_>) = changes
        .iter()
        .partition(|change| change.setting == SYSTEM_PROMPT);
    let values = values.iter().map(|change| {
        format!(
            "{}: {} to {} ({})",
            change.setting,
            setting(&change.first),
            setting(&change.second),
            change.projects.join(", ")
        )
    });
    document.list(room::first(values, room.items));
    for paragraph in room::first(prompts.into_iter().map(prompt_change), room.items) {
        document.paragraph(paragraph);
    }
}

fn prompt_change(change: &SettingChange) -> String {
    let lines: Vec<String> = changed_lines(&change.first, &change.second, DIFF_LINES)
        .iter()
        .map(|line| shortened(line, QUOTED_CHARACTERS))
        .collect();
    let lines = lines.join("\n");
    let fence = backticks(&lines, 3);
    format!(
        "The system prompt ({}):\n\n{fence}diff\n{lines}\n{fence}",
        change.projects.join(", ")
    )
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
    code_span(&shortened(&one_line(text), QUOTED_CHARACTERS))
}

/// `text` must be one line.
fn code_span(text: &str) -> String {
    let marks = backticks(text, 1);
    let space = if text.contains('`') { " " } else { "" };
    format!("{marks}{space}{text}{space}{marks}")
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
