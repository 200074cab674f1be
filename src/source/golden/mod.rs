//! A golden set: PRs, each with the comments that a review of it ought to make.

mod results;

use std::collections::BTreeMap;
use std::path::Path;

use indexmap::IndexMap;
use serde_json::Value;

use super::records::{self, CASE, FILE, Record, SEVERITY, TEXT};
use crate::error::{Error, Result};
use crate::model::case::CaseId;
use crate::model::imported::{
    FORMAT, GoldenComment, ImportedCase, ImportedChange, ImportedReviews, SavedJudgments,
    unify_spellings,
};

const EXTENSIONS: [&str; 5] = ["json", "jsonl", "ndjson", "csv", "tsv"];
const TITLE: &[&str] = &["pr_title", "title"];

#[derive(Default)]
pub struct Benchmark {
    pub cases: IndexMap<CaseId, ImportedCase>,
    /// By tool.
    pub reviews: BTreeMap<String, ImportedReviews>,
    /// By judge.
    pub judgments: BTreeMap<String, SavedJudgments>,
}

/// `path` is a file, a folder of files, or a benchmark's folder with `golden_comments` and perhaps `results`.
pub fn read(path: &Path) -> Result<Benchmark> {
    let mut benchmark = Benchmark::default();
    let golden_comments = path.join("golden_comments");
    let is_published = golden_comments.is_dir();
    let source = if is_published { &golden_comments } else { path };
    for file in records::files(source, &EXTENSIONS, 0)? {
        // The public benchmark has a file for each repository. The name serves better than a PR's address, since
        // many of its PRs are in forks.
        let repository = match file.file_stem() {
            Some(stem) if is_published => Some(stem.to_string_lossy()),
            _ => None,
        };
        for record in records::read(&file, &records::content(&file)?, &[CASE, TEXT])? {
            add_record(&mut benchmark.cases, &record, repository.as_deref())?;
        }
    }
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

/// A record is one comment, or a PR with a list of `comments`.
fn add_record(
    cases: &mut IndexMap<CaseId, ImportedCase>,
    record: &Record,
    repository: Option<&str>,
) -> Result<()> {
    let title = record.text(TITLE)?;
    let comments = record.list("comments")?;
    // A title can name the case only in a record of a whole PR. In a record of one comment, it may be the comment's own.
    let mut name = record.case()?;
    if name.is_none() && comments.is_some() {
        name = title.clone();
    }
    let name = name.ok_or_else(|| {
        record
            .error("it does not say which PR it is about")
            .hint("give every row its PR, also where cells were merged")
    })?;
    let url = record.pr_url().map(str::to_owned);
    let own_repository = record.text(records::REPOSITORY)?;
    let id = records::case_id(&name).map_err(|problem| record.error(problem))?;
    if comments.is_some() && cases.contains_key(&id) {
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
    let labels = match record.value(&["labels", "label"]) {
        Some(Value::String(text)) => text.split([',', ';']).map(Value::from).collect(),
        other => other.cloned().unwrap_or_default(),
    };
    let repository = own_repository
        .or(repository.map(str::to_owned))
        .or(address.map(|address| address.repo));
    add_labels(case, "repository", &repository.into());
    add_labels(case, "language", &record.text(&["language"])?.into());
    add_labels(case, "labels", &labels);
    if let Some(diff) = record.value(&["diff", "patch"]).and_then(Value::as_str) {
        case.change = Some(ImportedChange {
            task: None,
            description: record.text(&["description"])?,
            diff: diff.to_owned(),
            ..ImportedChange::default()
        });
    }
    for record in comments.as_deref().unwrap_or(std::slice::from_ref(record)) {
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
    Ok(GoldenComment {
        position: None,
        body: record
            .text(TEXT)?
            .ok_or_else(|| record.error("it has no comment"))?,
        severity: record.parsed(SEVERITY)?,
        category: record.text(&["category", "bug_type"])?,
        file_path: record.text(FILE)?,
        line_number: record.line()?,
    })
}
