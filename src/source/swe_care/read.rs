//! Reads task instances, predictions and raw PRs. What a file holds is told by its first record.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Prediction, names};
use crate::error::{Error, Result, shown};
use crate::model::case::CaseId;
use crate::model::folder_name;
use crate::model::instance::Instance;
use crate::model::time::Moment;
use crate::source::dataset::{self, Record};
use crate::source::records;

/// `predictions/{model}/` lies two folders deep in a run's folder, which may itself lie in the one that is named.
const DEPTH: usize = 4;

#[derive(Default)]
pub struct Found {
    /// Each as it came, with the number of its reference comments.
    pub instances: BTreeMap<CaseId, (Value, usize)>,
    /// By the name of their condition.
    pub predictions: BTreeMap<String, Predictions>,
    /// The place of each record that repeats an earlier id. The earlier record counts.
    pub duplicates: Vec<String>,
    /// The place of each prediction whose text is null.
    pub without_text: Vec<String>,
    /// Files that hold nothing to import, such as results.
    pub skipped_files: Vec<String>,
    /// These make a repository's history, which never shares a project with instances and predictions.
    pub raw_prs: Vec<Record>,
    pub classifications: Vec<Record>,
    /// The files of each of those two kinds, so that a message can name the ones that were not imported.
    pub history_files: Vec<String>,
    pub benchmark_files: Vec<String>,
}

#[derive(Default)]
pub struct Predictions {
    file: String,
    pub model: Option<String>,
    pub setting: Option<String>,
    /// By instance id, each with its place.
    pub all: BTreeMap<String, (String, Prediction)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Instances,
    /// Instances once more, each with a prompt.
    Texts,
    Predictions,
    RawPrs,
    Classifications,
    /// What is made from the others.
    Output,
}

fn kind(first: &Record) -> Result<Kind> {
    let has = |key: &str| first.value.get(key).is_some();
    let is_instance = has("commit_to_review") || has("reference_review_comments");
    if is_instance && has("text") {
        Ok(Kind::Texts)
    } else if is_instance {
        Ok(Kind::Instances)
    } else if has("review_text") {
        Ok(Kind::Predictions)
    } else if has("headRefOid") || has("reviewThreads") {
        Ok(Kind::RawPrs)
    } else if has("repo_owner") && has("commits") {
        Ok(Kind::Classifications)
    } else if has("evaluations") || has("pos_review") || has("stars") {
        Ok(Kind::Output)
    } else {
        let hint = "a task instance has `commit_to_review`, a prediction `review_text`, and a raw PR `reviewThreads`";
        Err(Error::input("it is none of SWE-CARE's records")
            .at(&first.place)
            .hint(hint))
    }
}

struct File {
    path: PathBuf,
    kind: Kind,
    records: Vec<Record>,
}

/// The files at `path`, sorted by their kind.
fn read_files(path: &Path) -> Result<Vec<File>> {
    let mut paths = records::files(path, &["jsonl", "ndjson", "parquet", "json"], DEPTH)?;
    paths.extend(classifications_beside(path));
    let mut files = Vec::new();
    for file in paths {
        // In a run's folder, a `.json` file is a report or a config. So one is read only if the user names it.
        let records = if path.is_dir() && records::extension(&file) == "json" {
            Vec::new()
        } else {
            dataset::records(&file)?
        };
        let kind = match records.first() {
            Some(first) => kind(first)?,
            None => Kind::Output,
        };
        files.push(File {
            path: file,
            kind,
            records,
        });
    }
    files.sort_by_key(|file| file.kind);
    Ok(files)
}

/// For a file of raw PRs, the one that holds their patches.
fn classifications_beside(path: &Path) -> Option<PathBuf> {
    let repo = path
        .file_name()?
        .to_str()?
        .strip_suffix("_graphql_prs_data.jsonl")?;
    let beside = path.with_file_name(format!("{repo}_pr_classification.jsonl"));
    if beside.is_file() { Some(beside) } else { None }
}

impl Found {
    /// `condition` names the predictions, in place of their file's name.
    pub fn in_files(path: &Path, condition: Option<&str>) -> Result<Self> {
        let files = read_files(path)?;
        let predicting = files
            .iter()
            .filter(|file| file.kind == Kind::Predictions)
            .count();
        if condition.is_some() && predicting != 1 {
            let problem = format!(
                "--condition needs exactly one file with predictions, and here are {predicting}"
            );
            return Err(Error::in_file(path, problem));
        }
        let mut found = Self::default();
        for File {
            path: file,
            kind,
            records,
        } in files
        {
            match kind {
                Kind::Instances | Kind::Texts | Kind::Predictions => {
                    found.benchmark_files.push(shown(&file))
                }
                Kind::RawPrs | Kind::Classifications => found.history_files.push(shown(&file)),
                Kind::Output => found.skipped_files.push(shown(&file)),
            }
            match kind {
                Kind::Instances | Kind::Texts => {
                    found.add_instances(records, kind == Kind::Texts)?
                }
                Kind::Predictions => found.add_predictions(&file, records, condition)?,
                Kind::RawPrs => found.raw_prs.extend(records),
                Kind::Classifications => found.classifications.extend(records),
                Kind::Output => {}
            }
        }
        Ok(found)
    }

    pub fn from_instances(records: Vec<Record>) -> Result<Self> {
        let mut found = Self::default();
        found.add_instances(records, false)?;
        Ok(found)
    }

    fn add_instances(&mut self, records: Vec<Record>, are_texts: bool) -> Result<()> {
        for mut record in records {
            respell_date(&mut record.value);
            if are_texts && let Some(fields) = record.value.as_object_mut() {
                fields.shift_remove("text");
            }
            let instance: Instance = record.typed()?;
            if instance.commit_to_review.patch_to_review.trim().is_empty() {
                return Err(Error::input("its `patch_to_review` is empty").at(record.place));
            }
            match self.instances.entry(instance.instance_id) {
                Entry::Vacant(new) => {
                    new.insert((record.value, instance.reference_review_comments.len()));
                }
                // Each file of texts repeats the dataset.
                Entry::Occupied(known) if are_texts && known.get().0 == record.value => {}
                Entry::Occupied(known) => {
                    self.duplicates
                        .push(format!("{}: {}", record.place, known.key()))
                }
            }
        }
        Ok(())
    }

    fn add_predictions(
        &mut self,
        file: &Path,
        records: Vec<Record>,
        condition: Option<&str>,
    ) -> Result<()> {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let (model, setting) = names::model_and_setting(&stem).unzip();
        let usual = match model.as_ref().zip(setting.as_ref()) {
            Some((model, setting)) => folder_name::plain_name(&format!("{model}__{setting}")),
            None => folder_name::plain_name(&stem),
        };
        let name = condition.map_or(usual, str::to_owned);
        folder_name::check_folder_name("condition", &name)
            .map_err(|problem| Error::in_file(file, problem).hint("name it with --condition"))?;
        if let Some((_, other)) = self
            .predictions
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(&name))
        {
            return Err(Error::in_file(
                file,
                format!(
                    "it would be the condition `{name}`, and so would {}",
                    other.file
                ),
            )
            .hint("import each file on its own, and name it with --condition"));
        }
        let own = Predictions {
            file: shown(file),
            model,
            setting,
            all: BTreeMap::new(),
        };
        let own = self.predictions.entry(name).or_insert(own);
        for record in records {
            let prediction: Prediction = record.typed()?;
            if prediction.review_text.is_none() {
                self.without_text
                    .push(format!("{}: {}", record.place, prediction.instance_id));
                continue;
            }
            match own.all.entry(prediction.instance_id.trim().to_owned()) {
                Entry::Vacant(new) => {
                    new.insert((record.place, prediction));
                }
                Entry::Occupied(known) => {
                    self.duplicates
                        .push(format!("{}: {}", record.place, known.key()))
                }
            }
        }
        Ok(())
    }
}

/// The hub stores `created_at` as a timestamp, which Parquet's reader spells `2023-11-17 12:29:55 +00:00`.
fn respell_date(instance: &mut Value) {
    let stored = instance["created_at"]
        .as_str()
        .and_then(|text| text.strip_suffix(" +00:00"));
    if let Some(moment) = stored.and_then(|text| text.parse::<Moment>().ok()) {
        instance["created_at"] = moment.instant().to_string().into();
    }
}
