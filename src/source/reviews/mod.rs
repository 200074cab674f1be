//! Any tool's review comments: JSON, JSON lines, CSV, GitHub's review comments, SARIF, rdjson or Markdown.

mod diagnostics;

use std::collections::BTreeSet;
use std::path::Path;

use super::records::{self, CASE, FILE, Record, SEVERITY, TEXT};
use crate::error::{Error, Result, shown};
use crate::model::imported::ImportedReview;
use crate::model::review::AiComment;
use crate::workspace::text;

const EXTENSIONS: [&str; 11] = [
    "json", "jsonl", "ndjson", "csv", "tsv", "sarif", "rdjson", "rdjsonl", "md", "markdown", "txt",
];
/// A whole review as one text.
const PROSE: &[&str] = &["review", "review_text"];

/// Some or all of a review, with what its source says of the case.
pub struct Found {
    /// For an error about it.
    pub place: String,
    pub case: String,
    pub commit: Option<String>,
    pub review: ImportedReview,
}

/// A review that names no case is about `case`. Without that, it is about the case that its file is named after.
pub fn read(path: &Path, case: Option<&str>, author: Option<&str>) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    let mut authors = BTreeSet::new();
    for file in records::files(path, &EXTENSIONS, 1)? {
        let name = name_below(path, &file);
        let case = case.unwrap_or(name.trim_end_matches(".sarif"));
        let whole = |review| Found {
            place: shown(&file),
            case: case.to_owned(),
            commit: None,
            review,
        };
        let content = records::content(&file)?;
        if matches!(&*records::extension(&file), "md" | "markdown" | "txt") {
            found.push(whole(ImportedReview {
                text: Some(text::normalized(&content)),
                ..ImportedReview::default()
            }));
        } else if let Some(comments) = diagnostics::read(&file, &content)? {
            found.push(whole(ImportedReview {
                comments,
                ..ImportedReview::default()
            }));
        } else {
            let records = records::read(&file, &content, &[&[TEXT, PROSE].concat()])?;
            if records.is_empty() {
                found.push(whole(ImportedReview::default()));
            }
            for record in &records {
                let login = record
                    .value(&["user"])
                    .and_then(|user| user["login"].as_str());
                authors.extend(login.map(str::to_owned));
                let is_wanted = author
                    .is_none_or(|author| login.is_some_and(|login| is_same_login(login, author)));
                // A reply raises no new issue.
                if is_wanted && record.value(&["in_reply_to_id"]).is_none() {
                    found.push(read_record(record, case)?);
                }
            }
        }
    }
    let names = || authors.iter().map(String::as_str);
    match author {
        None if authors.len() > 1 => {
            Err(
                Error::in_file(path, "its comments are by several accounts").hint(format!(
                    "choose one with --author: {}",
                    names().collect::<Vec<_>>().join(", ")
                )),
            )
        }
        Some(author) if !names().any(|login| is_same_login(login, author)) => {
            Err(Error::unknown("author", author, names()))
        }
        _ if found.is_empty() => Err(Error::in_file(path, "it holds no review")),
        _ => Ok(found),
    }
}

/// The path of `file` below the folder `path`, or else its name, without the extension.
fn name_below(path: &Path, file: &Path) -> String {
    let relative = match file.strip_prefix(path) {
        Ok(relative) if path.is_dir() => relative,
        _ => file.file_name().map_or(file, Path::new),
    };
    relative
        .with_extension("")
        .to_string_lossy()
        .replace('\\', "/")
}

fn is_same_login(a: &str, b: &str) -> bool {
    a.trim_end_matches("[bot]")
        .eq_ignore_ascii_case(b.trim_end_matches("[bot]"))
}

/// A record is one comment, a case with its `comments`, or a case with its `review`. With a blank comment, the tool said nothing.
fn read_record(record: &Record, case: &str) -> Result<Found> {
    let listed = record.list("comments")?;
    if listed.is_none() && !record.has(&[TEXT, PROSE].concat()) {
        return Err(record.error("it has no `comment`, `comments` or `review`"));
    }
    let is_refusal = record.has(&["message"])
        && record.has(&["status", "documentation_url"])
        && !record.has(FILE);
    let has_error = record
        .value(&["error"])
        .is_some_and(|error| *error != false);
    let has_null_review = record.is_null(PROSE) && listed.is_none();
    if is_refusal || has_error || has_null_review {
        return Err(record
            .error("it tells of a failure, and is no review")
            .hint("remove it, and the case counts as not run"));
    }
    let named = record.case()?;
    if named.is_none() && record.has(CASE) {
        return Err(record
            .error("it does not say which PR it is about")
            .hint("give every row its PR, also where cells were merged"));
    }
    let mut comments = Vec::new();
    for record in listed.as_deref().unwrap_or(std::slice::from_ref(record)) {
        let file_path = record.text(FILE)?;
        let importance = record
            .text(SEVERITY)?
            .map(|severity| severity.to_lowercase());
        let line = record.line()?;
        let line_number = file_path.as_ref().and(line);
        match record.text(TEXT)? {
            Some(comment) => comments.push(AiComment {
                file_path,
                line_number,
                importance,
                comment,
                ..AiComment::default()
            }),
            None if listed.is_some() || file_path.is_some() => {
                return Err(record.error("it has no comment"));
            }
            None => {}
        }
    }
    Ok(Found {
        place: record.place.clone(),
        case: named.unwrap_or_else(|| case.to_owned()),
        commit: record.text(&["original_commit_id", "commit_id", "commit", "head_sha"])?,
        review: ImportedReview {
            comments,
            text: record.text(PROSE)?,
            ..ImportedReview::default()
        },
    })
}
