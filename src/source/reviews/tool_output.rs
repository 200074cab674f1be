//! Reads what one run of a tool printed or wrote as its review of one change.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::{PROSE, diagnostics, fields, review_in};
use crate::backend::{CHECKOUT, CREDENTIAL};
use crate::config::tool::{Fields, OutputForm, ToolSettings};
use crate::error::{Error, Result};
use crate::model::imported::ImportedReview;
use crate::model::recipe::Recipe;
use crate::model::review::{self, AiComment};
use crate::model::spelling::path::Locator;
use crate::source::records::{self, Oddities, Record, TEXT};
use crate::workspace::text;

pub struct ToolReview {
    pub review: ImportedReview,
    pub warnings: Vec<String>,
}

/// Its paths start at the top of the repository, which has at least `known_files`. Its most severe findings come
/// first, because a budget of comments counts only the first ones.
pub fn read(
    recipe: Recipe,
    tool: &ToolSettings,
    output: &str,
    known_files: &BTreeSet<String>,
) -> Result<ToolReview> {
    // With a slash before it, the checkout is an absolute path to every reader, as it was to the tool.
    let root = format!("/{CHECKOUT}");
    let output = console::strip_ansi_codes(output).replace(CHECKOUT, &root);
    let ToolReview {
        mut review,
        warnings,
    } = parse(tool, &output)?;
    if review::paths(&review.comments).any(|path| path.contains(CREDENTIAL)) {
        return Err(Error::input(
            "a finding's path held the value of a variable in `env`, which was taken for a credential; \
             set a plain value in `argv`, as in [env, NAME=VALUE, ...]",
        ));
    }

    let roots = std::slice::from_ref(&root);
    let locator = Locator::new(known_files, review::paths(&review.comments), roots);
    let relative = |text: &str| text.replace(&format!("{root}/"), "").replace(&root, ".");
    for comment in &mut review.comments {
        // A finding on the checkout itself is on no file.
        if comment
            .file_path
            .take_if(|path| path.trim_end_matches('/').ends_with(&root))
            .is_some()
        {
            comment.line_number = None;
        }
        locator.locate(&mut comment.file_path, &mut comment.line_number);
        // In JSON, colours are escaped, so they show only now.
        comment.comment = relative(&console::strip_ansi_codes(&comment.comment));
    }
    review.text = review.text.as_deref().map(relative);
    match recipe {
        Recipe::One => review.comments.sort_by(|a, b| order(a).cmp(&order(b))),
        // Within a severity, the tool's own order stands. It is read from the recorded output, so replay keeps it.
        _ => review.comments.sort_by_key(AiComment::severity_rank),
    }
    Ok(ToolReview { review, warnings })
}

/// Recipe 1's order, which takes nothing from the tool's own.
fn order(comment: &AiComment) -> impl Ord {
    let rank = match comment.importance.as_deref() {
        Some("critical") => 0,
        Some("high" | "error") => 1,
        Some("medium" | "warning") => 2,
        _ => 3,
    };
    (
        rank,
        &comment.file_path,
        comment.line_number,
        &comment.comment,
        &comment.importance,
    )
}

fn parse(tool: &ToolSettings, output: &str) -> Result<ToolReview> {
    let file = Path::new(tool.output.file_name());
    let whole = |review| ToolReview {
        review,
        warnings: Vec::new(),
    };
    if output.trim().is_empty() {
        if tool.output.may_be_empty() {
            return Ok(whole(ImportedReview::default()));
        }
        return Err(Error::in_file(file, "it is empty"));
    }
    if let Some(fields) = &tool.fields {
        return with_fields(file, output, fields);
    }
    match tool.output {
        OutputForm::Markdown => Ok(whole(ImportedReview {
            text: Some(text::normalized(output)),
            ..ImportedReview::default()
        })),
        OutputForm::Sarif | OutputForm::Rdjson | OutputForm::Rdjsonl => {
            let findings = diagnostics::read(file, output)?
                .ok_or_else(|| Error::in_file(file, "it is neither SARIF nor rdjson"))?;
            Ok(whole(ImportedReview {
                comments: findings.comments,
                ..ImportedReview::default()
            }))
        }
        OutputForm::Json | OutputForm::Jsonl | OutputForm::Csv | OutputForm::Tsv => {
            joined(&records::read(file, output, &[&[TEXT, PROSE].concat()])?)
        }
    }
}

fn with_fields(file: &Path, output: &str, fields: &Fields) -> Result<ToolReview> {
    let values = records::json_values(file, output)?.unwrap_or_default();
    let values: Vec<Value> = values.into_iter().map(|(_, value)| value).collect();
    let mapped = fields::map(&values, fields).map_err(|problem| Error::in_file(file, problem))?;
    let records = records::read(file, &Value::from(mapped.records).to_string(), &[])?;
    let mut read = joined(&records)?;
    for key in mapped.unmatched {
        read.warnings.push(format!(
            "no finding of a review has what `fields.{key}` names"
        ));
    }
    Ok(read)
}

/// All records are about the one change that the tool ran on, whatever case they name.
fn joined(records: &[Record]) -> Result<ToolReview> {
    let mut oddities = Oddities::default();
    let mut review = ImportedReview::default();
    for record in records.iter().filter(|record| !record.is_total()) {
        let part = review_in(record, &mut oddities)?;
        if part.text.is_some() {
            return Err(
                record.error("it is a review in prose, for which a tool needs `output: markdown`")
            );
        }
        review.comments.extend(part.comments);
    }
    Ok(ToolReview {
        review,
        warnings: oddities.warnings("that is taken for no finding"),
    })
}
