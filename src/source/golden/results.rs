//! The `results` folder of the public benchmark: the PRs' labels, and for each judge the tools' comments and its judgments.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::{Benchmark, label};
use crate::error::{Error, Result};
use crate::model::case::CaseId;
use crate::model::condition::check_folder_name;
use crate::model::imported::{FORMAT, ImportedCase, ImportedReview, SavedJudgment, SavedJudgments};
use crate::model::instance::number_or_null;
use crate::model::review::AiComment;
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
    #[serde(default, deserialize_with = "number_or_null")]
    line: Option<u64>,
    severity: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Evaluation {
    skipped: bool,
    true_positives: Vec<Golden>,
    false_negatives: Vec<Golden>,
    false_positives: Vec<Unmatched>,
    errors: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
struct Golden {
    golden_comment: String,
    matched_candidate: Option<String>,
    reasoning: Option<String>,
}

#[derive(Deserialize)]
struct Unmatched {
    candidate: String,
}

pub fn add(benchmark: &mut Benchmark, folder: &Path) -> Result<()> {
    for (url, labels) in by_url::<PrLabels>(&folder.join("pr_labels.json"))? {
        // The labels of another PR enter no figure, so they do no harm.
        let Some(case) = records::case_id(&url)
            .ok()
            .and_then(|id| benchmark.cases.get_mut(&id))
        else {
            continue;
        };
        label(case, "language", &labels.derived["language"]);
        label(case, "labels", &labels.llm_pr_labels);
        if labels.comment_bug_types.len() == case.references.len() {
            for (reference, kind) in case.references.iter_mut().zip(&labels.comment_bug_types) {
                reference.category = reference
                    .category
                    .take()
                    .or(kind["bug_type"].as_str().map(str::to_owned));
            }
        }
    }
    for judge in text::names_in(folder)?
        .into_iter()
        .filter(|name| folder.join(name).is_dir())
    {
        add_judge(benchmark, &folder.join(&judge), judge)?;
    }
    Ok(())
}

/// A file that is an object by PR, which may be absent.
fn by_url<T: DeserializeOwned>(path: &Path) -> Result<BTreeMap<String, T>> {
    text::read(path)?.map_or(Ok(BTreeMap::new()), |content| json::parse(path, &content))
}

fn by_case<T: DeserializeOwned>(benchmark: &Benchmark, path: &Path) -> Result<BTreeMap<CaseId, T>> {
    let known = |(url, value): (String, T)| match records::case_id(&url) {
        Ok(id) if benchmark.cases.contains_key(&id) => Ok((id, value)),
        _ => Err(Error::in_file(
            path,
            format!("{url} is not among the PRs with golden comments"),
        )),
    };
    by_url(path)?.into_iter().map(known).collect()
}

fn add_judge(benchmark: &mut Benchmark, folder: &Path, judge: String) -> Result<()> {
    let mut comments = BTreeMap::<(String, CaseId), Vec<AiComment>>::new();
    for (id, tools) in
        by_case::<BTreeMap<String, Vec<Candidate>>>(benchmark, &folder.join("candidates.json"))?
    {
        let comment = |it: Candidate| AiComment {
            line_number: it.line.filter(|_| it.path.is_some()),
            file_path: it.path,
            importance: it.severity.map(|severity| severity.to_lowercase()),
            comment: it.text,
            ..AiComment::default()
        };
        comments.extend(
            tools.into_iter().map(|(tool, found)| {
                ((tool, id.clone()), found.into_iter().map(comment).collect())
            }),
        );
    }
    let (path, mut saved) = (
        folder.join("evaluations.json"),
        SavedJudgments {
            format: FORMAT,
            judgments: BTreeMap::new(),
        },
    );
    for (id, tools) in by_case::<BTreeMap<String, Evaluation>>(benchmark, &path)? {
        for (tool, evaluation) in tools.into_iter().filter(|(_, it)| !it.skipped) {
            let own = comments.entry((tool.clone(), id.clone())).or_default();
            let judged = evaluation
                .errors
                .is_empty()
                .then(|| judgment(&benchmark.cases[&id], own, &evaluation))
                .transpose();
            let judged = judged
                .map_err(|problem| Error::in_file(&path, format!("{tool} on {id}: {problem}")))?;
            saved
                .judgments
                .entry(tool)
                .or_default()
                .insert(id.clone(), judged);
        }
    }
    // Each judge has its own division of a review. The first that has one stands for the tool.
    for ((tool, id), comments) in comments {
        check_folder_name("condition", &tool).map_err(|problem| Error::in_file(folder, problem))?;
        let reviews = benchmark.reviews.entry(tool).or_default();
        reviews.reviews.entry(id).or_insert(ImportedReview {
            comments,
            ..ImportedReview::default()
        });
    }
    if !saved.judgments.is_empty() {
        check_folder_name("judge", &judge).map_err(|problem| Error::in_file(folder, problem))?;
        benchmark.judgments.insert(judge, saved);
    }
    Ok(())
}

/// `comments` gains those that only the judgment names, as where a review was judged on its raw comments.
fn judgment(
    case: &ImportedCase,
    comments: &mut Vec<AiComment>,
    evaluation: &Evaluation,
) -> Result<SavedJudgment, String> {
    let mut place_of = |text: &str, taken: &[usize]| {
        let known =
            (0..comments.len()).find(|at| comments[*at].comment == text && !taken.contains(at));
        known.unwrap_or_else(|| {
            comments.push(AiComment {
                comment: text.to_owned(),
                ..AiComment::default()
            });
            comments.len() - 1
        })
    };
    let mut unused: Vec<&Golden> = evaluation
        .true_positives
        .iter()
        .chain(&evaluation.false_negatives)
        .collect();
    if unused.len() != case.references.len()
        || evaluation
            .true_positives
            .iter()
            .any(|it| it.matched_candidate.is_none())
    {
        return Err(format!(
            "it does not give a verdict on each of the {} golden comments",
            case.references.len()
        ));
    }
    let (mut verdicts, mut named) = (Vec::new(), Vec::new());
    for (index, reference) in case.references.iter().enumerate() {
        let found = unused
            .iter()
            .position(|it| text::normalized(&it.golden_comment).trim_start() == reference.body);
        let found = unused.remove(found.ok_or(format!(
            "it was made on another text of golden comment {}",
            index + 1
        ))?);
        let is_match = evaluation
            .true_positives
            .iter()
            .any(|it| std::ptr::eq(it, found));
        let matched = found
            .matched_candidate
            .as_deref()
            .filter(|_| is_match)
            .map(|text| place_of(text, &[]));
        named.extend(matched);
        verdicts.push(Verdict {
            human_comment_index: index,
            human_file: reference.file_path.clone(),
            human_line: reference.line_number,
            human_summary: reference.body.clone(),
            verdict: if is_match {
                Finding::Match
            } else {
                Finding::NoMatch
            },
            matched_ai_comment_index: matched,
            matched_ai_comment_indices: matched.into_iter().collect(),
            reasoning: found.reasoning.clone().unwrap_or_default(),
        });
    }
    for unmatched in &evaluation.false_positives {
        named.push(place_of(&unmatched.candidate, &named));
    }
    // The benchmark names only the last and best match of each golden comment, and counts an earlier one as no false positive.
    let also_matched = (0..comments.len())
        .filter(|at| !named.contains(at))
        .collect();
    Ok(SavedJudgment {
        comments: comments.clone(),
        verdicts,
        also_matched,
    })
}
