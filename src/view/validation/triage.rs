//! What `relo validate` shows about triage: the rater's screen, the agreement, and the finds.

use super::question::{excerpt, quoted};
use crate::error::counted;
use crate::model::case::place;
use crate::model::diff::Diff;
use crate::model::review::Review;
use crate::model::triage::{Find, Kind, Label, NamedComment, TriageAgreement};
use crate::view::document::Document;
use crate::view::figures;

/// One comment for the rater, with the review that it is from.
pub struct Question<'a> {
    pub title: &'a str,
    pub review: &'a Review,
    pub index: usize,
    pub comment: &'a NamedComment,
}

/// The earlier comments come first, so that the rater can see a repeat.
pub fn screen(
    question: &Question,
    position: usize,
    count: usize,
    diff: &Diff,
    given: Option<Label>,
) -> String {
    let title = question.title.replace('\n', " ");
    let mut blocks = vec![format!("\n==== {position} of {count}: {title}")];
    for (index, other) in question.review.comments() {
        if index < question.index {
            let place = place(other.file_path.as_deref(), other.line_number);
            blocks.push(format!("Earlier, {place}\n{}", quoted(&other.comment)));
        }
    }
    let file = question.comment.file_path.as_deref();
    let line = question.comment.line_number;
    blocks.push(format!("---- The comment, {}", place(file, line)));
    blocks.push(excerpt(Some(diff), file, line));
    blocks.push(quoted(&question.comment.comment));
    if let Some(label) = given {
        blocks.push(format!("Your label so far: {label}."));
    }
    blocks.join("\n\n") + "\n"
}

pub fn progress(found: &TriageAgreement) -> String {
    format!(
        "Labelled: {} of {}.\n",
        found.labeled,
        counted(found.triaged, "triaged comment")
    )
}

pub fn agreement(found: &TriageAgreement) -> Document {
    let mut document = Document::default();
    document.heading("Triage against the rater's labels");
    let mut rows = Vec::new();
    for (label, kinds) in &found.by_label {
        let mut row = vec![label.to_string()];
        row.extend(Kind::ALL.map(|kind| kinds.get(kind).to_string()));
        rows.push(row);
    }
    document.table(&["Label", "Real", "Minor", "Wrong", "Repeat"], 1, rows);
    let holding = found.both_hold + found.only_rater_holds;
    let wrong = found.only_triage_holds + found.both_wrong;
    document.list([
        format!(
            "On whether a comment holds or is wrong, they agree on {} of {}: {} ({}). Kappa is {}.",
            found.both_hold + found.both_wrong,
            holding + wrong,
            figures::percent(found.agreement.value),
figures::percent_range(found.agreement.interval),
            figures::estimate(found.kappa, 2)
        ),
        format!(
            "Triage calls wrong {} of the {wrong} that the rater does, and {} of the {holding} that hold.",
            found.both_wrong, found.only_rater_holds
        ),
    ]);
    document.paragraph(format!(
        "{} A repeat counts as the comment that it repeats. The 95% intervals resample {}.",
        progress(found).trim_end(),
        counted(found.n_prs, "PR")
    ));
    document
}

pub fn finds(project: &str, finds: &[Find]) -> String {
    let Some(first) = finds.first() else {
        return format!("No unmatched comment of {project} was found to be a real problem.\n");
    };
    let mut blocks = Vec::new();
    for find in finds {
        let comment = &find.comment;
        let mut block = format!(
            "{}, {}\n{}\n  Triage ({}):\n{}",
            find.name,
            place(comment.file_path.as_deref(), comment.line_number),
            quoted(&comment.comment),
            find.kind,
            quoted(&find.reasoning)
        );
        if let Some(label) = find.label {
            block += &format!("\n  The rater's label: {label}.");
        }
        blocks.push(block);
    }
    blocks.push(format!(
        "{}. To make one a reference comment: relo validate promote {project} {}",
        counted(finds.len(), "find"),
        first.name
    ));
    blocks.join("\n\n") + "\n"
}
