//! Reads the records of a golden set, and finds the case that each of them belongs to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::commits::{self, COMMIT, Clones, HEAD, Lookup};
use super::names::{self, Named};
use super::{Benchmark, Entry, Options, aacr, fields};
use crate::error::{Error, Result};
use crate::model::case::CaseId;
use crate::model::imported::Commits;
use crate::source::records::{self, CASE, Oddities, Record, TEXT};

const EXTENSIONS: [&str; 5] = ["json", "jsonl", "ndjson", "csv", "tsv"];
/// What a list of commits and their bugs may call its comments, if it has no column with a usual name.
const BUG: &[&str] = &["bug", "description", "note"];
/// Beside a commit, these are more likely a bug's ticket than a PR, unless they hold a PR's address.
const LINK: &[&str] = &["url", "link"];

/// An entry whose case is not known yet. It has a name, or else commits that were read.
struct Found {
    file: PathBuf,
    record: Record,
    name: Option<String>,
    lookup: Option<Lookup>,
}

/// Adds its warnings, and the records that it leaves out, to `benchmark`.
pub fn read(
    source: &Path,
    options: &Options,
    benchmark: &mut Benchmark,
    oddities: &mut Oddities,
) -> Result<Vec<Entry>> {
    let mut clones = Clones::new(options.subject_repo);
    let mut found = Vec::new();
    let mut skipped_names = Vec::new();
    for (file, record) in all_records(source, &mut benchmark.warnings)? {
        if record.is_total() {
            oddities.total_rows.push(record.place.clone());
            continue;
        }
        let commits = commits::named_by(&record, oddities)?;
        let name = name(&record, commits.is_some(), oddities)?;
        let looked_up = commits.map(|commits| clones.look_up(&record, commits, name.is_some()));
        let problem = match &looked_up {
            Some(Err(error)) => Some(error.message.clone()),
            Some(Ok(Lookup::Absent(commits))) => Some(format!("no clone has `{commits}`")),
            Some(Ok(Lookup::Read(_))) | None => None,
        };
        if options.skips_unreadable
            && let Some(problem) = problem
        {
            benchmark
                .skipped
                .push(format!("{}: {problem}", record.place));
            skipped_names.extend(name.map(|name| (record, name)));
            continue;
        }
        let lookup = looked_up
            .transpose()
            .map_err(|error| with_way_out(error).at(&record.place))?;
        found.push(Found {
            file,
            record,
            name,
            lookup,
        });
    }
    with_cases(found, &skipped_names, benchmark)
}

fn with_way_out(error: Error) -> Error {
    let way_out = "--skip-unreadable leaves such cases out";
    let hint = match &error.hint {
        Some(own) => format!("{own}; {way_out}"),
        None => way_out.to_owned(),
    };
    error.hint(hint)
}

fn all_records(source: &Path, warnings: &mut Vec<String>) -> Result<Vec<(PathBuf, Record)>> {
    let case_columns = [CASE, COMMIT, HEAD].concat();
    let text_columns = [TEXT, BUG].concat();
    let mut all = Vec::new();
    for file in records::files(source, &EXTENSIONS, 0)? {
        let content = records::content(&file)?;
        let records = records::read(&file, &content, &[&case_columns, &text_columns])?;
        if aacr::is_left_out(source, &file, &records, warnings)? {
            continue;
        }
        for mut record in records {
            take_bug_as_comment(&mut record)?;
            all.push((file.clone(), record));
        }
    }
    Ok(all)
}

fn take_bug_as_comment(record: &mut Record) -> Result<()> {
    let is_about_commits = record.has(COMMIT) || record.has(HEAD);
    if !is_about_commits || record.has(&["comment", "golden_comment", "comments"]) {
        return Ok(());
    }
    // A `message` or a `body` may as well be the commit's own.
    if let Some(other) = TEXT.iter().find(|name| record.has(&[name])) {
        if record.has(&["bug"]) {
            return Err(ambiguous(record, "bug", other));
        }
        return Ok(());
    }
    let present: Vec<&str> = BUG
        .iter()
        .copied()
        .filter(|name| record.has(&[name]))
        .collect();
    match present[..] {
        [] => {}
        [only] => record.rename(only, TEXT[0]),
        [first, second, ..] => return Err(ambiguous(record, first, second)),
    }
    Ok(())
}

fn ambiguous(record: &Record, first: &str, second: &str) -> Error {
    record
        .error(format!("`{first}` or `{second}` could be its comment"))
        .hint("call one of them `comment`")
}

/// `None` if its commits are to name the case.
fn name(record: &Record, has_commits: bool, oddities: &mut Oddities) -> Result<Option<String>> {
    if has_commits {
        let is_given = |field: &&str| matches!(record.optional(&[field]), Ok(Some(_)));
        let mut own_fields = CASE.iter().copied().filter(|field| !LINK.contains(field));
        if record.pr_url().is_some() || own_fields.any(|field| is_given(&field)) {
            return record.case();
        }
        oddities.note_unused(record, LINK);
        return Ok(None);
    }
    // A title can name the case only in a record of a whole PR. In a record of one comment, it may be the comment's own.
    let mut name = record.case()?;
    if name.is_none() && record.list("comments")?.is_some() {
        name = record.text(fields::TITLE)?;
    }
    if name.is_some() {
        return Ok(name);
    }
    Err(if record.has(&[COMMIT, HEAD].concat()) {
        record
            .error("it does not say which change it is about")
            .hint("give every row its `commit`, or both `base_sha` and `head_sha`, also where cells were merged")
    } else {
        record
            .error("it does not say which PR it is about")
            .hint("give every row its PR, also where cells were merged")
    })
}

/// Records with the same commits are one case. If one record of a case was skipped, so are the others.
fn with_cases(
    found: Vec<Found>,
    skipped: &[(Record, String)],
    benchmark: &mut Benchmark,
) -> Result<Vec<Entry>> {
    let kept = found
        .iter()
        .filter_map(|entry| Some((&entry.record, entry.name.as_ref()?)));
    let named: Vec<Named> = kept
        .chain(skipped.iter().map(|(record, name)| (record, name)))
        .map(|(record, name)| Named {
            record,
            name: name.clone(),
        })
        .collect();
    let ids = names::case_ids(&named, &mut benchmark.warnings)?;
    let skipped_ids: BTreeSet<&CaseId> = skipped.iter().map(|(_, name)| &ids[name]).collect();

    let mut by_range = BTreeMap::new();
    for entry in &found {
        if let (Some(name), Some(Lookup::Read(read))) = (&entry.name, &entry.lookup) {
            let id = &ids[name];
            let earlier = *by_range.entry(read.commits.to_string()).or_insert(id);
            if earlier != id {
                let problem = format!("{id} has the same commits as {earlier}");
                let hint = "a change is one case, so give its rows the same name, or none";
                return Err(entry.record.error(problem).hint(hint));
            }
        }
    }

    let mut entries = Vec::new();
    for entry in found {
        let case = match (&entry.name, &entry.lookup) {
            (Some(name), _) => ids[name].clone(),
            (None, Some(lookup)) => match by_range.get(&lookup.commits().to_string()) {
                Some(&named) => named.clone(),
                None => id_of(lookup.commits()),
            },
            (None, None) => unreachable!("a record without commits has a name"),
        };
        if skipped_ids.contains(&case) {
            let place = &entry.record.place;
            benchmark
                .skipped
                .push(format!("{place}: it belongs to {case}"));
            continue;
        }
        entries.push(Entry {
            file: entry.file,
            record: entry.record,
            case,
            lookup: entry.lookup,
        });
    }
    Ok(entries)
}

/// `commit_840d9ffe`, or `range_1b2c3d4e_840d9ffe`. The commits have their full ids.
fn id_of(commits: &Commits) -> CaseId {
    let id = match &commits.base {
        Some(base) => format!("range_{base:.8}_{:.8}", commits.head),
        None => format!("commit_{:.8}", commits.head),
    };
    id.try_into().expect("hexadecimal digits can name a folder")
}
