//! Any tool's review comments: JSON, JSON lines, CSV, GitHub's review comments, SARIF, rdjson or Markdown.

mod diagnostics;
mod fields;
pub mod tool_output;

use std::collections::BTreeSet;
use std::path::Path;

use super::records::{self, CASE, FILE, Oddities, Record, TEXT};
use crate::error::{Error, Result, shown};
use crate::model::imported::ImportedReview;
use crate::model::review::AiComment;
use crate::workspace::text;

const EXTENSIONS: [&str; 11] = [
    "json", "jsonl", "ndjson", "csv", "tsv", "sarif", "rdjson", "rdjsonl", "md", "markdown", "txt",
];
/// A whole review as one text.
const PROSE: &[&str] = &["review", "review_text"];
const COMMIT: &[&str] = &["original_commit_id", "commit_id", "commit", "head_sha"];
/// The fields that only a review has, and a title, which is there for people.
const OWN_FIELDS: &[&[&str]] = &[
    PROSE,
    COMMIT,
    &["comments", "error", "user", "title", "pr_title"],
];

/// Some or all of a review, with what its source says of the case.
pub struct Found {
    /// For an error about it.
    pub place: String,
    pub case: String,
    pub commit: Option<String>,
    pub review: ImportedReview,
    /// The folders that its source says its paths start from.
    pub roots: Vec<String>,
}

pub struct Reviews {
    pub found: Vec<Found>,
    pub warnings: Vec<String>,
}

/// A review that names no case is about `case`. Without that, it is about the case that its file is named after.
pub fn read(path: &Path, case: Option<&str>, author: Option<&str>) -> Result<Reviews> {
    let mut oddities = Oddities::default();
    let mut found = Vec::new();
    let mut authors = BTreeSet::new();
    for file in records::files(path, &EXTENSIONS, 1)? {
        let name = name_below(path, &file);
        let case = case.unwrap_or(name.trim_end_matches(".sarif").trim_end_matches(".rdjson"));
        let whole = |review| Found {
            place: shown(&file),
            case: case.to_owned(),
            commit: None,
            review,
            roots: Vec::new(),
        };
        if diagnostics::is_named_rdjson(&file)
            && text::read(&file)?.is_some_and(|content| content.trim().is_empty())
        {
            found.push(whole(ImportedReview::default()));
            continue;
        }
        let content = records::content(&file)?;
        if matches!(&*records::extension(&file), "md" | "markdown" | "txt") {
            found.push(whole(ImportedReview {
                text: Some(text::normalized(&content)),
                ..ImportedReview::default()
            }));
        } else if let Some(findings) = diagnostics::read(&file, &content)? {
            let review = ImportedReview {
                comments: findings.comments,
                ..ImportedReview::default()
            };
            found.push(Found {
                roots: findings.roots,
                ..whole(review)
            });
        } else {
            let records = records::read(&file, &content, &[&[TEXT, PROSE].concat()])?;
            if records.is_empty() {
                found.push(whole(ImportedReview::default()));
            }
            for record in &records {
                if record.is_total() {
                    oddities.total_rows.push(record.place.clone());
                    continue;
                }
                let login = record
                    .value(&["user"])
                    .and_then(|user| user["login"].as_str());
                authors.extend(login.map(str::to_owned));
                let is_wanted = author
                    .is_none_or(|author| login.is_some_and(|login| is_same_login(login, author)));
                // A reply raises no new issue.
                if is_wanted && record.value(&["in_reply_to_id"]).is_none() {
                    found.push(read_record(record, case, &mut oddities)?);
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
        _ => Ok(Reviews {
            found,
            warnings: oddities
                .warnings("the tool counts as silent there, so remove the row if it was not run"),
        }),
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

fn read_record(record: &Record, case: &str, oddities: &mut Oddities) -> Result<Found> {
    let review = review_in(record, oddities)?;
    let named = record.case()?;
    if named.is_none() && record.has(CASE) {
        return Err(record
            .error("it does not say which PR it is about")
            .hint("give every row its PR, also where cells were merged"));
    }
    Ok(Found {
        roots: Vec::new(),
        place: record.place.clone(),
        case: named.unwrap_or_else(|| case.to_owned()),
        commit: record.optional(COMMIT)?,
        review,
    })
}

/// A record is one comment, a case with its `comments`, or a case with its `review`. With a blank comment, the tool said nothing.
fn review_in(record: &Record, oddities: &mut Oddities) -> Result<ImportedReview> {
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
    let mut comments = Vec::new();
    for record in listed.as_deref().unwrap_or(std::slice::from_ref(record)) {
        // GitHub's comments have many fields that nobody expects us to read.
        if !record.has(&["pull_request_url", "issue_url"]) {
            oddities.note_unread(record, OWN_FIELDS);
        }
        if record.says_nothing(TEXT) {
            oddities.rows_without_comment.push(record.place.clone());
            continue;
        }
        let importance = record.severity()?.map(|severity| severity.to_lowercase());
        let place = record.file_and_line()?;
        let file_path = place.file;
        let line_number = file_path.as_ref().and(place.line);
        if place.is_reversed {
            oddities.reversed_ranges.push(record.place.clone());
        }
        // GitHub's `line` is the last of a range and not the first, so its comments keep just that line.
        let has_span = file_path.is_some() && !record.has(&["pull_request_url"]);
        match record.text(TEXT)? {
            Some(comment) => comments.push(AiComment {
                file_path,
                line_number,
                span: if has_span { place.span } else { None },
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
    let mut text = record.text(PROSE)?;
    if record.says_nothing(PROSE) {
        oddities.rows_without_comment.push(record.place.clone());
        text = None;
    }
    Ok(ImportedReview {
        comments,
        text,
        ..ImportedReview::default()
    })
}
