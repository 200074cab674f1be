//! Builds one case from the fields of its records.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Entry;
use super::commits::{BASE, COMMIT, HEAD, Lookup};
use crate::error::{Result, counted};
use crate::model::case::CaseId;
use crate::model::imported::{FORMAT, GoldenComment, ImportedCase, ImportedChange};
use crate::model::spelling::is_placeholder;
use crate::source::records::{self, Oddities, Record, TEXT};

pub const TITLE: &[&str] = &["pr_title", "title"];
const DESCRIPTION: &[&str] = &["pr_description", "description"];
const LABELS: &[&str] = &["labels", "label"];
const DIFF: &[&str] = &["diff", "patch"];
const CATEGORY: &[&str] = &["category", "bug_type"];
/// The fields that only a golden set has, of a case and of a comment.
const OF_CASE: &[&[&str]] = &[
    TITLE,
    DESCRIPTION,
    LABELS,
    DIFF,
    COMMIT,
    BASE,
    HEAD,
    &["comments", "language"],
];
const OF_COMMENT: &[&[&str]] = &[CATEGORY];

/// A case, as far as its records have been read.
pub struct Draft {
    case: ImportedCase,
    n_records: usize,
    lookup: Option<Lookup>,
    description: Option<String>,
    diff: Option<String>,
    /// The first record with a title or a description that the reviewer is not shown.
    withheld: Option<String>,
}

impl Draft {
    pub fn new(id: &CaseId) -> Self {
        Self {
            case: ImportedCase {
                format: FORMAT,
                id: id.clone(),
                url: None,
                title: id.to_string(),
                labels: BTreeMap::new(),
                references: Vec::new(),
                change: None,
                commits: None,
            },
            n_records: 0,
            lookup: None,
            description: None,
            diff: None,
            withheld: None,
        }
    }

    /// A record is one comment, or a whole case with a list of `comments`.
    pub fn add(
        &mut self,
        entry: &Entry,
        repository: Option<&str>,
        oddities: &mut Oddities,
    ) -> Result<()> {
        let record = &entry.record;
        let comments = record.list("comments")?;
        if comments.is_some() && self.n_records > 0 {
            return Err(record.error(format!("PR {} is listed twice", self.case.id)));
        }
        self.n_records += 1;
        let diff = record.value(DIFF).and_then(Value::as_str);
        let diff = diff.filter(|diff| !is_placeholder(diff));
        if let Some(diff) = diff {
            self.diff = Some(diff.to_owned());
        }
        if let Some(lookup) = &entry.lookup {
            self.add_commits(record, lookup)?;
        }
        let may_be_a_bug = self.lookup.is_some() && comments.is_none() && diff.is_none();
        self.add_texts(record, may_be_a_bug)?;
        self.add_case_labels(record, repository)?;
        match &comments {
            None => {
                oddities.note_unread(record, &[OF_CASE, OF_COMMENT].concat());
                self.add_comment(record, BTreeMap::new(), oddities)?;
            }
            Some(comments) => {
                oddities.note_unread(record, OF_CASE);
                for comment in comments {
                    let labels = comment_labels(comment);
                    let read = if labels.is_empty() { &[] } else { LABELS };
                    oddities.note_unread(comment, &[OF_COMMENT, &[read]].concat());
                    self.add_comment(comment, labels, oddities)?;
                }
            }
        }
        Ok(())
    }

    fn add_commits(&mut self, record: &Record, lookup: &Lookup) -> Result<()> {
        let earlier = self.lookup.get_or_insert_with(|| lookup.clone());
        let earlier = earlier.commits().to_string();
        let here = lookup.commits().to_string();
        if here == earlier {
            return Ok(());
        }
        let id = &self.case.id;
        Err(record
            .error(format!("{id} is `{here}` here, and `{earlier}` earlier"))
            .hint("a case is one change, so give each change a `case` of its own, or no name"))
    }

    /// In a list of bugs, a plain `title` or `description` may be the bug's own, and would give it away.
    fn add_texts(&mut self, record: &Record, may_be_a_bug: bool) -> Result<()> {
        let mut read = |names: &[&str]| {
            let (of_the_pr, plain) = names.split_at(1);
            if !may_be_a_bug {
                return record.optional(names);
            }
            if record.optional(plain)?.is_some() {
                self.withheld.get_or_insert_with(|| record.place.clone());
            }
            record.optional(of_the_pr)
        };
        let title = read(TITLE)?;
        let description = read(DESCRIPTION)?;
        if description.is_some() {
            self.description = description;
        }
        let Some(title) = title else { return Ok(()) };
        let case = &mut self.case;
        if case.has_own_title() && case.title != title {
            return Err(record.error(format!(
                "PR {} has the title `{title}` here, and `{}` earlier",
                case.id, case.title
            )));
        }
        case.title = title;
        Ok(())
    }

    fn add_case_labels(&mut self, record: &Record, repository: Option<&str>) -> Result<()> {
        let case = &mut self.case;
        let url = record.pr_url().map(str::to_owned);
        let address = url.as_deref().and_then(records::pr_address);
        case.url = case.url.take().or(url);
        let labels = match record.value(LABELS) {
            Some(Value::String(text)) if is_placeholder(text) => Value::Null,
            Some(Value::String(text)) => text.split([',', ';']).map(Value::from).collect(),
            other => other.cloned().unwrap_or_default(),
        };
        let repository = record
            .optional(records::REPOSITORY)?
            .or(repository.map(str::to_owned))
            .or(address.map(|address| address.repo));
        add_labels(case, "repository", &repository.into());
        add_labels(case, "language", &record.optional(&["language"])?.into());
        add_labels(case, "labels", &labels);
        Ok(())
    }

    fn add_comment(
        &mut self,
        record: &Record,
        labels: BTreeMap<String, String>,
        oddities: &mut Oddities,
    ) -> Result<()> {
        if record.says_nothing(TEXT) {
            oddities.rows_without_comment.push(record.place.clone());
            return Ok(());
        }
        let body = record
            .text(TEXT)?
            .ok_or_else(|| record.error("it has no comment"))?;
        let severity = record
            .severity()?
            .map(|severity| severity.parse())
            .transpose();
        let place = record.file_and_line()?;
        if place.is_reversed {
            oddities.reversed_ranges.push(record.place.clone());
        }
        let comment = GoldenComment {
            position: None,
            body,
            severity: severity.map_err(|problem| record.error(format!("severity: {problem}")))?,
            category: record.optional(CATEGORY)?,
            file_path: place.file,
            line_number: place.line,
            span: place.span,
            labels,
        };
        if self.case.references.contains(&comment) {
            return Err(record
                .error(format!("PR {} has this very comment already", self.case.id))
                .hint("remove the repeat, which would count twice"));
        }
        self.case.references.push(comment);
        Ok(())
    }

    fn is_read_from_commits(&self) -> bool {
        matches!(self.lookup, Some(Lookup::Read(_)))
    }

    pub fn finish(self) -> ImportedCase {
        let has_change = self.diff.is_some() || self.is_read_from_commits();
        let mut case = self.case;
        if has_change {
            case.change = Some(ImportedChange {
                description: self.description,
                diff: self.diff.unwrap_or_default(),
                ..ImportedChange::default()
            });
        }
        match self.lookup {
            Some(Lookup::Read(read)) => read.give_to(&mut case),
            Some(Lookup::Absent(commits)) => case.commits = Some(commits),
            None => {}
        }
        case
    }
}

/// One warning for each kind of field that was read, and that no reviewer will be shown.
pub fn warnings<'a>(drafts: impl Iterator<Item = &'a Draft> + Clone) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Some(place) = drafts.clone().find_map(|draft| draft.withheld.as_ref()) {
        warnings.push(format!(
            "left out `title` and `description` beside a commit, from {place} on, as they may give the bug away; \
             a reviewer is shown `pr_title` and `pr_description`, or else the commit's message"
        ));
    }
    let mut warn = |is_affected: fn(&Draft) -> bool, what: &str, why: &str| {
        let affected: Vec<&Draft> = drafts.clone().filter(|draft| is_affected(draft)).collect();
        if let Some(first) = affected.first() {
            let cases = counted(affected.len(), "case");
            let id = &first.case.id;
            warnings.push(format!(
                "left out the `{what}` of {cases}, such as {id}: {why}"
            ));
        }
    };
    warn(
        |draft| draft.diff.is_some() && draft.is_read_from_commits(),
        "diff",
        "the change is read from its commits",
    );
    warn(
        |draft| {
            draft.description.is_some() && draft.diff.is_none() && !draft.is_read_from_commits()
        },
        "description",
        "it is stored only with a diff",
    );
    warnings
}

/// A comment in a list may have `labels` of its own, as an object with one text for each facet.
fn comment_labels(comment: &Record) -> BTreeMap<String, String> {
    let mut labels = BTreeMap::new();
    let given = comment.value(LABELS).and_then(Value::as_object);
    for (facet, value) in given.into_iter().flatten() {
        if let Some(text) = value.as_str().filter(|text| !is_placeholder(text)) {
            labels.insert(records::column_name(facet), text.trim().to_owned());
        }
    }
    labels
}

/// Adds a text, each text of a list, or each field of an object as a facet of its own.
pub fn add_labels(case: &mut ImportedCase, facet: &str, value: &Value) {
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
