//! A golden set: PRs, each with the comments that a review of it ought to make.

mod names;
mod results;

use std::collections::BTreeMap;
use std::path::Path;

use indexmap::IndexMap;
use serde_json::Value;

use self::names::Named;
use super::records::{self, CASE, Oddities, Record, TEXT};
use crate::error::{Error, Result};
use crate::model::case::CaseId;
use crate::model::diff::Diff;
use crate::model::imported::{
    FORMAT, GoldenComment, ImportedCase, ImportedChange, ImportedReviews, SavedJudgments,
    unify_spellings,
};
use crate::model::spelling::is_placeholder;
use crate::model::spelling::path::{self, Locator};

const EXTENSIONS: [&str; 5] = ["json", "jsonl", "ndjson", "csv", "tsv"];
const TITLE: &[&str] = &["pr_title", "title"];
const LABELS: &[&str] = &["labels", "label"];
const DIFF: &[&str] = &["diff", "patch"];
const CATEGORY: &[&str] = &["category", "bug_type"];
/// The fields that only a golden set has.
const OWN_FIELDS: &[&[&str]] = &[
    TITLE,
    LABELS,
    DIFF,
    CATEGORY,
    &["comments", "language", "description"],
];

#[derive(Default)]
pub struct Benchmark {
    pub cases: IndexMap<CaseId, ImportedCase>,
    /// By tool.
    pub reviews: BTreeMap<String, ImportedReviews>,
    /// By judge.
    pub judgments: BTreeMap<String, SavedJudgments>,
    pub warnings: Vec<String>,
}

/// `path` is a file, a folder of files, or a benchmark's folder with `golden_comments` and perhaps `results`.
pub fn read(path: &Path) -> Result<Benchmark> {
    let mut benchmark = Benchmark::default();
    let golden_comments = path.join("golden_comments");
    let is_published = golden_comments.is_dir();
    let source = if is_published { &golden_comments } else { path };
    let mut oddities = Oddities::default();
    let mut files = Vec::new();
    for file in records::files(source, &EXTENSIONS, 0)? {
        let records = records::read(&file, &records::content(&file)?, &[CASE, TEXT])?;
        files.push((file, records));
    }
    let mut named = Vec::new();
    let mut repositories = Vec::new();
    for (file, records) in &files {
        // The public benchmark has a file for each repository. The name serves better than a PR's address, since
        // many of its PRs are in forks.
        let repository = match file.file_stem() {
            Some(stem) if is_published => Some(stem.to_string_lossy()),
            _ => None,
        };
        for record in records {
            if record.is_total() {
                oddities.total_rows.push(record.place.clone());
            } else {
                named.push(Named {
                    record,
                    name: pr_name(record)?,
                });
                repositories.push(repository.clone());
            }
        }
    }
    let ids = names::case_ids(&named, &mut benchmark.warnings)?;
    for (Named { record, name }, repository) in named.iter().zip(&repositories) {
        add_record(
            &mut benchmark.cases,
            &ids[name],
            record,
            repository.as_deref(),
            &mut oddities,
        )?;
    }
    if !is_published {
        benchmark
            .warnings
            .extend(oddities.warnings("such a row adds its PR, and no golden comment"));
    }
    benchmark
        .warnings
        .extend(locate_references(&mut benchmark.cases));
    if benchmark
        .cases
        .values()
        .all(|case| case.references.is_empty())
    {
        return Err(Error::in_file(path, "it holds no golden comment")
            .hint("give a JSON, JSON lines or CSV file, or a folder of them"));
    }
    if is_published {
        results::add(&mut benchmark, &path.join("results"))?;
    }
    unify_spellings(benchmark.cases.values_mut());
    Ok(benchmark)
}

fn pr_name(record: &Record) -> Result<String> {
    // A title can name the case only in a record of a whole PR. In a record of one comment, it may be the comment's own.
    let mut name = record.case()?;
    if name.is_none() && record.list("comments")?.is_some() {
        name = record.text(TITLE)?;
    }
    name.ok_or_else(|| {
        record
            .error("it does not say which PR it is about")
            .hint("give every row its PR, also where cells were merged")
    })
}

/// Makes the golden comments' paths start at the top of the repository. Returns a warning if some cannot.
fn locate_references(cases: &mut IndexMap<CaseId, ImportedCase>) -> Option<String> {
    let mut warning = None;
    for case in cases.values_mut() {
        let diff = case.change.as_ref().map_or("", |change| &change.diff);
        let known_files = Diff::parse(diff).into_files();
        let paths = case
            .references
            .iter()
            .filter_map(|reference| reference.file_path.as_deref());
        let locator = Locator::new(&known_files, paths, &[]);
        for reference in &mut case.references {
            locator.locate(&mut reference.file_path, &mut reference.line_number);
            if let Some(file) = &reference.file_path
                && path::is_absolute(file)
            {
                warning.get_or_insert(format!(
                    "some paths do not start at the top of the repository, such as {file} in {}, so no comment may be found in their files",
                    case.id
                ));
            }
        }
    }
    warning
}

/// A record is one comment, or a PR with a list of `comments`.
fn add_record(
    cases: &mut IndexMap<CaseId, ImportedCase>,
    id: &CaseId,
    record: &Record,
    repository: Option<&str>,
    oddities: &mut Oddities,
) -> Result<()> {
    let title = record.optional(TITLE)?;
    let comments = record.list("comments")?;
    let url = record.pr_url().map(str::to_owned);
    let own_repository = record.optional(records::REPOSITORY)?;
    oddities.note_unread(record, OWN_FIELDS);
    if comments.is_some() && cases.contains_key(id) {
        return Err(record.error(format!("PR {id} is listed twice")));
    }
    let blank = || ImportedCase {
        format: FORMAT,
        id: id.clone(),
        url: None,
        title: String::new(),
        labels: BTreeMap::new(),
        references: Vec::new(),
        change: None,
    };
    let case = cases.entry(id.clone()).or_insert_with(blank);
    if let Some(title) = title {
        if !case.title.is_empty() && case.title != id.as_str() && case.title != title {
            return Err(record.error(format!(
                "PR {id} has the title `{title}` here, and `{}` earlier",
                case.title
            )));
        }
        case.title = title;
    } else if case.title.is_empty() {
        case.title = id.to_string();
    }
    let address = url.as_deref().and_then(records::pr_address);
    case.url = case.url.take().or(url);
    let labels = match record.value(LABELS) {
        Some(Value::String(text)) if is_placeholder(text) => Value::Null,
        Some(Value::String(text)) => text.split([',', ';']).map(Value::from).collect(),
        other => other.cloned().unwrap_or_default(),
    };
    let repository = own_repository
        .or(repository.map(str::to_owned))
        .or(address.map(|address| address.repo));
    add_labels(case, "repository", &repository.into());
    add_labels(case, "language", &record.optional(&["language"])?.into());
    add_labels(case, "labels", &labels);
    if let Some(diff) = record.value(DIFF).and_then(Value::as_str)
        && !is_placeholder(diff)
    {
        case.change = Some(ImportedChange {
            task: None,
            description: record.optional(&["description"])?,
            diff: diff.to_owned(),
            ..ImportedChange::default()
        });
    }
    for record in comments.as_deref().unwrap_or(std::slice::from_ref(record)) {
        oddities.note_unread(record, OWN_FIELDS);
        if record.says_nothing(TEXT) {
            oddities.rows_without_comment.push(record.place.clone());
            continue;
        }
        let comment = comment(record)?;
        if case.references.contains(&comment) {
            return Err(record
                .error(format!("PR {id} has this very comment already"))
                .hint("remove the repeat, which would count twice"));
        }
        case.references.push(comment);
    }
    Ok(())
}

/// Adds a text, each text of a list, or each field of an object as a facet of its own.
fn add_labels(case: &mut ImportedCase, facet: &str, value: &Value) {
    match value {
        Value::String(text) if !text.trim().is_empty() => {
            case.labels
                .entry(records::column_name(facet))
                .or_default()
                .push(text.trim().to_owned());
        }
        Value::Array(items) => {
            for item in items {
                add_labels(case, facet, item);
            }
        }
        Value::Object(fields) => {
            for (facet, value) in fields {
                add_labels(case, facet, value);
            }
        }
        _ => {}
    }
}

fn comment(record: &Record) -> Result<GoldenComment> {
    let body = record
        .text(TEXT)?
        .ok_or_else(|| record.error("it has no comment"))?;
    let severity = record
        .severity()?
        .map(|severity| severity.parse())
        .transpose();
    let place = record.file_and_line()?;
    Ok(GoldenComment {
        position: None,
        body,
        severity: severity.map_err(|problem| record.error(format!("severity: {problem}")))?,
        category: record.optional(CATEGORY)?,
        file_path: place.file,
        line_number: place.line,
    })
}
