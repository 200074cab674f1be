//! The judge that goes by rule: it pairs comments with reference comments by their places and their words.

use crate::metrics::defect_match::{Reference, Remark, Rule, Target};
use crate::model::case::{Case, Change, ReferenceComment};
use crate::model::judge::Method;
use crate::model::recipe::Recipe;
use crate::model::review::{self, Review};
use crate::model::spelling::path::{self, Locator};
use crate::model::verdict::{Finding, Judgment, Verdict};
use crate::recipe::verdicts::missed;

/// Whether a method splits text only as NLTK does, and reads neither absolute paths nor git's escapes.
pub fn is_literal(method: Method, recipe: Recipe) -> bool {
    method == Method::Rule || (method == Method::StrictRule && recipe == Recipe::One)
}

/// A path in the review that means a file of the case, but is absolute or has git's escapes.
pub fn unread_path<'a>(
    case: &Case,
    change: Option<&Change>,
    review: &'a Review,
) -> Option<&'a str> {
    let is_unusual = |path: &&str| path::is_absolute(&path::plain(path)) || path.contains("\\3");
    let unusual: Vec<&str> = review::paths(&review.inline_comments)
        .filter(is_unusual)
        .collect();
    if unusual.is_empty() {
        return None;
    }
    let known_files = case.known_files(change.map_or("", |change| &change.diff));
    let locator = Locator::new(&known_files, unusual.iter().copied(), &[]);
    unusual
        .into_iter()
        .find(|path| !known_files.contains(*path) && known_files.contains(&locator.path(path)))
}

/// From recipe 2 on, the strict rule reads any script, and any spelling of a path.
pub fn judge_strictly(
    recipe: Recipe,
    case: &Case,
    change: Option<&Change>,
    review: &Review,
) -> Judgment {
    if recipe == Recipe::One {
        return judge(Rule::Strict, case, change, review);
    }
    let known_files = case.known_files(change.map_or("", |change| &change.diff));
    let mut located_review = review.clone();
    review::locate(&mut located_review.inline_comments, &known_files);
    let mut located_case = case.clone();
    let paths = case
        .references
        .iter()
        .filter_map(|reference| reference.file_path.as_deref());
    let locator = Locator::new(&known_files, paths, &[]);
    for reference in &mut located_case.references {
        locator.locate(&mut reference.file_path, &mut reference.line_number);
    }

    let mut judgment = judge(
        Rule::StrictInAnyScript,
        &located_case,
        change,
        &located_review,
    );
    // A verdict names its reference comment by the place that the case stores.
    for (verdict, reference) in judgment.verdicts.iter_mut().zip(&case.references) {
        verdict.human_file.clone_from(&reference.file_path);
        verdict.human_line = reference.line_number;
    }
    judgment
}

pub fn judge(rule: Rule, case: &Case, change: Option<&Change>, review: &Review) -> Judgment {
    let references: Vec<Reference> = case.references.iter().map(to_reference).collect();
    let diff = change.map_or("", |change| &change.diff);
    let target = Target::new(diff, &references, rule);

    let mut numbers = Vec::new();
    let mut remarks = Vec::new();
    for (number, comment) in review.comments() {
        numbers.push(number);
        remarks.push(Remark {
            path: comment.file_path.as_deref(),
            line: comment.line_number,
            text: &comment.comment,
        });
    }
    let score = target.score(&remarks);

    let mut verdicts = Vec::new();
    for (index, reference) in case.references.iter().enumerate() {
        let pair = score
            .matches
            .iter()
            .find(|pair| usize::try_from(pair.reference_idx) == Ok(index));
        let Some(pair) = pair else {
            verdicts.push(missed(index, reference, "No comment was paired with it."));
            continue;
        };
        let number = numbers[pair.predicted_idx];
        let reasoning = format!(
            "Paired with comment {number}: location {:.2}, description {:.2}, combined {:.2}.",
            pair.location_similarity, pair.description_similarity, pair.combined_score
        );
        let mut verdict = missed(index, reference, &reasoning);
        if pair.true_positive().is_some() {
            verdict = Verdict {
                verdict: Finding::Match,
                matched_ai_comment_index: Some(number),
                matched_ai_comment_indices: vec![number],
                ..verdict
            };
        }
        verdicts.push(verdict);
    }
    Judgment {
        verdicts,
        rule: Some(score),
        ..Judgment::default()
    }
}

fn to_reference(comment: &ReferenceComment) -> Reference<'_> {
    let position = comment.position.as_ref();
    Reference {
        path: comment.file_path.as_deref(),
        line: position.map_or(comment.line_number, |position| position.line),
        original_line: comment.line_number,
        diff_hunk: position.and_then(|position| position.diff_hunk.as_deref()),
        text: &comment.body,
    }
}
