//! Samples for a reward model: a commit's comments that were acted on, and those that were not.
//!
//! A search among the changed files uses Okapi BM25. A search among all files uses the `bm25` ranker, where SWE-CARE
//! searches only `.py` files. The query is the comment's hunk, or its text if it has none. Binary files are not
//! shown.

use std::path::Path;

use serde::Serialize;

use super::classify::ScoredCommit;
use super::comments::Labelled;
use super::patches::Patch;
use super::{Dataset, instances};
use crate::error::{Error, Result};
use crate::model::instance::ThreadComment;
use crate::model::localization::Ranker;
use crate::model::pull_request::Sha;
use crate::retrieval::{self, Index, Options};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum FileSource {
    /// No files
    #[default]
    None,
    /// Every file that the patch changes
    BaseChangedFiles,
    /// The file that the comment is on
    ReviewedFile,
    /// Of the changed files, those most like the comment's hunk
    RetrievedBaseChangedFiles,
    /// Of all source files, those most like the comment's hunk
    RetrievedAllFiles,
}

#[derive(Debug, Serialize)]
pub struct Sample {
    problem_statement: String,
    patch_to_review: String,
    pos_review: Vec<String>,
    neg_review: Vec<String>,
    metadata: Origin,
}

#[derive(Debug, Serialize)]
struct Origin {
    repo: String,
    pr_number: u64,
    url: String,
    commit_to_review: Sha,
    file_source: FileSource,
}

/// The files that go with a comment, as they are at the PR's base.
pub struct Files {
    source: FileSource,
    /// How many files a search gives.
    top_k: usize,
    index: Option<Index>,
}

impl Files {
    pub fn open(
        source: FileSource,
        top_k: usize,
        clone: Option<&Path>,
        threads: Option<usize>,
    ) -> Result<Self> {
        let index = if source == FileSource::None {
            None
        } else {
            let clone = clone.ok_or_else(|| {
                Error::input("the project has no `subject_repo` to read files from")
                    .hint("set it to a clone of the repository, or pass `--file-source none`")
            })?;
            Some(Index::open(clone, threads)?)
        };
        Ok(Self {
            source,
            top_k,
            index,
        })
    }

    /// The path and text of each file that goes with this comment. A file that the PR adds is not among them.
    fn for_comment(
        &mut self,
        base: &Sha,
        patch: &Patch,
        comment: &ThreadComment,
    ) -> Result<Vec<(String, String)>> {
        let Some(index) = &mut self.index else {
            return Ok(Vec::new());
        };
        let query = comment
            .diff_hunk
            .as_deref()
            .filter(|hunk| !hunk.is_empty())
            .unwrap_or(&comment.text);
        let paths: Vec<String> = match self.source {
            FileSource::ReviewedFile => {
                let changed = patch
                    .files()
                    .iter()
                    .find(|file| file.new_path == comment.path);
                vec![changed.map_or(&comment.path, |file| &file.old_path).clone()]
            }
            FileSource::RetrievedAllFiles => {
                let options = Options {
                    top_k: self.top_k,
                    ..Options::default()
                };
                index
                    .rank(base, query, Ranker::Bm25, &options)?
                    .into_iter()
                    .map(|ranked| ranked.file)
                    .collect()
            }
            FileSource::None
            | FileSource::BaseChangedFiles
            | FileSource::RetrievedBaseChangedFiles => patch
                .files()
                .iter()
                .map(|file| file.old_path.clone())
                .collect(),
        };
        let mut files = Vec::new();
        for path in paths {
            if let Some(text) = index.text(base, &path)?
                && !text.contains('\0')
            {
                files.push((path, text));
            }
        }
        if self.source == FileSource::RetrievedBaseChangedFiles {
            let order = retrieval::okapi_order(
                &Vec::from_iter(files.iter().map(|(_, text)| &**text)),
                query,
            );
            files = order
                .into_iter()
                .take(self.top_k)
                .map(|position| std::mem::take(&mut files[position]))
                .collect();
        }
        Ok(files)
    }
}

/// One for each commit that has a patch, and comments of both kinds.
pub fn reward_samples(dataset: &Dataset, files: &mut Files) -> Result<Vec<Sample>> {
    let mut samples = Vec::new();
    for (pr, classified) in &dataset.classified {
        let issues = pr
            .closing
            .as_ref()
            .map(|closing| instances::statement(&closing.issues));
        let statement = issues.filter(|text| !text.is_empty()).unwrap_or_else(|| {
            format!("{}\n{}", pr.title, pr.body.as_deref().unwrap_or_default())
                .trim()
                .to_owned()
        });
        for ScoredCommit {
            commit_sha,
            labeled_review_comments,
            patch,
            ..
        } in &classified.classification.commits
        {
            let is_positive = |comment: &&Labelled| {
                comment.labels.referenced_line_changed_in_merged_commit
                    && comment.labels.is_resolved
            };
            let (positive, negative): (Vec<_>, Vec<_>) =
                labeled_review_comments.iter().partition(is_positive);
            if patch.is_empty() || positive.is_empty() || negative.is_empty() {
                continue;
            }
            let changed = Patch::parse(patch);
            let mut texts = |comments: Vec<&Labelled>| -> Result<Vec<String>> {
                let mut texts = Vec::new();
                for Labelled { comment, .. } in comments {
                    let shown = files
                        .for_comment(&classified.base, &changed, comment)
                        .map_err(|error| error.at(format_args!("PR {}", pr.number)))?;
                    texts.push(review(&shown, comment));
                }
                Ok(texts)
            };
            samples.push(Sample {
                problem_statement: statement.clone(),
                patch_to_review: patch.clone(),
                pos_review: texts(positive)?,
                neg_review: texts(negative)?,
                metadata: Origin {
                    repo: dataset.repo.to_string(),
                    pr_number: pr.number,
                    url: classified.classification.url.clone(),
                    commit_to_review: commit_sha.clone(),
                    file_source: files.source,
                },
            });
        }
    }
    Ok(samples)
}

fn review(files: &[(String, String)], comment: &ThreadComment) -> String {
    let block = |tag: &str, text: &str| format!("<{tag}>\n{text}\n</{tag}>");
    let listing = |(path, text): &(String, String)| {
        let lines: String = text
            .lines()
            .zip(1..)
            .map(|(line, number)| format!("{number:>4} {line}\n"))
            .collect();
        format!("[start of {path}]\n{lines}[end of {path}]")
    };
    let mut parts = Vec::new();
    if !files.is_empty() {
        let listings: Vec<String> = files.iter().map(listing).collect();
        parts.push(block("code", &listings.join("\n")));
    }
    if let Some(hunk) = &comment.diff_hunk
        && !hunk.is_empty()
    {
        parts.push(block("diff_hunk", hunk));
    }
    let line = comment
        .anchor()
        .map(|line| line.to_string())
        .unwrap_or_default();
    parts.push(format!("<path>{}</path>", comment.path));
    parts.push(format!("<line>{line}</line>"));
    parts.push(block("review_comment", &comment.text));
    parts.join("\n")
}
