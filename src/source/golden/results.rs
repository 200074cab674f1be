//! The `results` folder of the public benchmark: the PRs' labels, and for each judge the tools' comments and its judgments.
//!
//! Saved counts are kept as published. They depend on the order of a tool's comments, because a second match counts
//! as a false positive unless the judge was surer of it than of the first.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::{self, DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::Benchmark;
use super::fields::add_labels;
use crate::error::{Error, Result};
use crate::model::case::CaseId;
use crate::model::folder_name::check_folder_name;
use crate::model::imported::{FORMAT, ImportedCase, ImportedReview, SavedJudgment, SavedJudgments};
use crate::model::review::AiComment;
use crate::model::spelling::{line, path};
use crate::model::verdict::{Finding, Verdict};
use crate::source::records;
use crate::workspace::{json, text};

#[derive(Deserialize)]
struct PrLabels {
    #[serde(default)]
    derived: Value,
    #[serde(default)]
    llm_pr_labels: Value,
    #[serde(default)]
    comment_bug_types: Vec<Value>,
}

#[derive(Deserialize)]
struct Candidate {
    text: String,
    path: Option<String>,
    #[serde(default, deserialize_with = "line_number")]
    line: Option<u64>,
    severity: Option<String>,
}

fn line_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    let value = Value::deserialize(deserializer)?;
    line::from_value(&value).map_err(|_| de::Error::custom(format!("{value} is not a line number")))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Evaluation {
    skipped: bool,
    true_positives: Vec<Golden>,
    false_negatives: Vec<Golden>,
    false_positives: Vec<Unmatched>,
    errors: Vec<IgnoredAny>,
    /// The number of false positives that the benchmark's own scripts go by.
    fp: Option<usize>,
}

#[derive(Deserialize)]
struct Golden {
    golden_comment: String,
    category: Option<String>,
    matched_candidate: Option<String>,
    reasoning: Option<String>,
}

#[derive(Deserialize)]
struct Unmatched {
    candidate: String,
}

/// By case and then by tool, the groups of candidates that say the same.
type Duplicates = BTreeMap<CaseId, BTreeMap<String, Vec<Vec<usize>>>>;

pub fn add(benchmark: &mut Benchmark, folder: &Path) -> Result<()> {
    for judge in text::names_in(folder)? {
        let judge_folder = folder.join(&judge);
        if judge_folder.is_dir() {
            add_judge(benchmark, &judge_folder, judge)?;
        }
    }
    // These come last, since a comment's bug type serves only where nothing has given it a category.
    for (url, labels) in by_url::<PrLabels>(&folder.join("pr_labels.json"))? {
        // Labels of a PR that has no golden comments enter no figure, so they are no error.
        let Some(case) = records::case_id(&url)
            .ok()
            .and_then(|id| benchmark.cases.get_mut(&id))
        else {
            continue;
        };
        add_labels(case, "language", &labels.derived["language"]);
        add_labels(case, "labels", &labels.llm_pr_labels);
        if labels.comment_bug_types.len() == case.references.len() {
            for (reference, kind) in case.references.iter_mut().zip(&labels.comment_bug_types) {
                if reference.category.is_none() {
                    reference.category = kind["bug_type"].as_str().map(str::to_owned);
                }
            }
        }
    }
    Ok(())
}

/// Reads a JSON object whose keys are the addresses of PRs. A file that is absent counts as empty.
fn by_url<T: DeserializeOwned>(path: &Path) -> Result<BTreeMap<String, T>> {
    match text::read(path)? {
        Some(content) => json::parse(path, &content),
        None => Ok(BTreeMap::new()),
    }
}

fn by_case<T: DeserializeOwned>(benchmark: &Benchmark, path: &Path) -> Result<BTreeMap<CaseId, T>> {
    let mut values = BTreeMap::new();
    for (url, value) in by_url(path)? {
        if let Ok(id) = records::case_id(&url)
            && benchmark.cases.contains_key(&id)
        {
            values.insert(id, value);
        } else {
            let problem = format!("{url} is not among the PRs with golden comments");
            return Err(Error::in_file(path, problem));
        }
    }
    Ok(values)
}

impl From<Candidate> for AiComment {
    fn from(candidate: Candidate) -> Self {
        Self {
            line_number: candidate.path.as_ref().and(candidate.line),
            file_path: candidate.path.as_deref().map(path::plain),
            importance: candidate.severity.map(|severity| severity.to_lowercase()),
            comment: candidate.text,
            ..Self::default()
        }
    }
}

fn add_judge(benchmark: &mut Benchmark, folder: &Path, judge: String) -> Result<()> {
    let mut comments = BTreeMap::<(String, CaseId), Vec<AiComment>>::new();
    let path = folder.join("candidates.json");
    for (id, tools) in by_case::<BTreeMap<String, Vec<Candidate>>>(benchmark, &path)? {
        for (tool, candidates) in tools {
            let review = candidates.into_iter().map(AiComment::from).collect();
            comments.insert((tool, id.clone()), review);
        }
    }

    let mut duplicates = duplicates(benchmark, folder, &comments)?;

    let mut saved = SavedJudgments {
        format: FORMAT,
        judgments: BTreeMap::new(),
        skipped: BTreeMap::new(),
    };
    let path = folder.join("evaluations.json");
    for (id, tools) in by_case::<BTreeMap<String, Evaluation>>(benchmark, &path)? {
        for (tool, evaluation) in tools {
            if evaluation.skipped {
                saved.skipped.entry(tool).or_default().insert(id.clone());
                continue;
            }
            let review = comments.entry((tool.clone(), id.clone())).or_default();
            let judged = if evaluation.errors.is_empty() {
                let in_file = |problem| Error::in_file(&path, format!("{tool} on {id}: {problem}"));
                let case = &mut benchmark.cases[&id];
                Some(judgment(case, review, &evaluation).map_err(in_file)?)
            } else {
                None
            };
            let by_case = saved.judgments.entry(tool).or_default();
            by_case.insert(id.clone(), judged);
        }
    }

    // Each judge splits a review into comments in its own way. The first judge's split is stored as the tool's review.
    for ((tool, id), comments) in comments {
        check_folder_name("condition", &tool).map_err(|problem| Error::in_file(folder, problem))?;
        let groups = duplicates
            .get_mut(&id)
            .and_then(|tools| tools.remove(&tool));
        let reviews = benchmark.reviews.entry(tool).or_default();
        reviews.reviews.entry(id).or_insert(ImportedReview {
            comments,
            duplicates: groups.unwrap_or_default(),
            ..ImportedReview::default()
        });
    }
    if !saved.judgments.is_empty() {
        check_folder_name("judge", &judge).map_err(|problem| Error::in_file(folder, problem))?;
        benchmark.judgments.insert(judge, saved);
    }
    Ok(())
}

/// Reads `dedup_groups.json`, without the groups that have just one candidate.
fn duplicates(
    benchmark: &Benchmark,
    folder: &Path,
    candidates: &BTreeMap<(String, CaseId), Vec<AiComment>>,
) -> Result<Duplicates> {
    let path = folder.join("dedup_groups.json");
    let mut duplicates: Duplicates = by_case(benchmark, &path)?;
    for (id, tools) in &mut duplicates {
        for (tool, groups) in tools {
            groups.retain(|group| group.len() > 1);
            // A review that has no candidates here was judged on its raw comments, whose order is not known.
            let Some(own) = candidates.get(&(tool.clone(), id.clone())) else {
                groups.clear();
                continue;
            };
            if let Some(index) = groups.iter().flatten().find(|index| **index >= own.len()) {
                let problem = format!("{tool} on {id}: candidates.json has no candidate {index}");
                return Err(Error::in_file(&path, problem)
                    .hint("the groups were made for other candidates; make them again, or remove the file"));
            }
        }
    }
    Ok(duplicates)
}

/// The index of the first comment with this text that is not `taken`. If there is none, the comment is added.
fn find_or_add(comments: &mut Vec<AiComment>, text: &str, taken: &[usize]) -> usize {
    for (index, comment) in comments.iter().enumerate() {
        if comment.comment == text && !taken.contains(&index) {
            return index;
        }
    }
    comments.push(AiComment {
        comment: text.to_owned(),
        ..AiComment::default()
    });
    comments.len() - 1
}

/// `comments` gains those that only the judgment names, as where a review was judged on its raw comments.
/// A golden comment without a category gains the one that the judgment states.
fn judgment(
    case: &mut ImportedCase,
    comments: &mut Vec<AiComment>,
    evaluation: &Evaluation,
) -> Result<SavedJudgment, String> {
    let caught = evaluation
        .true_positives
        .iter()
        .map(|golden| (golden, Finding::Match));
    let missed = evaluation
        .false_negatives
        .iter()
        .map(|golden| (golden, Finding::NoMatch));
    let mut unused: Vec<(&Golden, Finding)> = caught.chain(missed).collect();
    let lacks_candidate = |golden: &Golden| golden.matched_candidate.is_none();
    if unused.len() != case.references.len()
        || evaluation.true_positives.iter().any(lacks_candidate)
    {
        return Err(format!(
            "it does not give a verdict on each of the {} golden comments",
            case.references.len()
        ));
    }
    let listed = evaluation.false_positives.len();
    if let Some(stated) = evaluation.fp.filter(|stated| *stated != listed) {
        return Err(format!(
            "its `fp` is {stated}, but its `false_positives` lists {listed}"
        ));
    }
    let mut verdicts = Vec::new();
    let mut named = Vec::new();
    for (index, reference) in case.references.iter_mut().enumerate() {
        let position = unused.iter().position(|(golden, _)| {
            text::normalized(&golden.golden_comment).trim_start() == reference.body
        });
        let Some(position) = position else {
            return Err(format!(
                "it was made on another text of golden comment {}",
                index + 1
            ));
        };
        let (golden, finding) = unused.remove(position);
        if reference.category.is_none() {
            reference.category.clone_from(&golden.category);
        }
        let matched = match (&finding, &golden.matched_candidate) {
            (Finding::Match, Some(text)) => Some(find_or_add(comments, text, &[])),
            _ => None,
        };
        named.extend(matched);
        verdicts.push(Verdict {
            human_comment_index: index,
            human_file: reference.file_path.clone(),
            human_line: reference.line_number,
            human_summary: reference.body.clone(),
            verdict: finding,
            matched_ai_comment_index: matched,
            matched_ai_comment_indices: matched.into_iter().collect(),
            reasoning: golden.reasoning.clone().unwrap_or_default(),
        });
    }
    for unmatched in &evaluation.false_positives {
        named.push(find_or_add(comments, &unmatched.candidate, &named));
    }
    // The benchmark names only the best match of each golden comment, and counts neither a weaker match nor a
    // duplicate of a match as a false positive. So a comment that it names nowhere matched something.
    let also_matched = (0..comments.len())
        .filter(|index| !named.contains(index))
        .collect();
    Ok(SavedJudgment {
        comments: comments.clone(),
        verdicts,
        also_matched,
    })
}
