//! Reads a judge's reply into verdicts. The same-concern and same-issue questions share this form of answer.

use serde::Deserialize;

use crate::model::case::ReferenceComment;
use crate::model::review::Review;
use crate::model::verdict::{self, Finding, Verdict};
use crate::prompt::answer;

/// The verdict that no comment matches the reference comment at `index`.
pub fn missed(index: usize, reference: &ReferenceComment, reasoning: &str) -> Verdict {
    Verdict {
        human_comment_index: index,
        human_file: reference.file_path.clone(),
        human_line: reference.line_number,
        human_summary: String::new(),
        verdict: Finding::NoMatch,
        matched_ai_comment_index: None,
        matched_ai_comment_indices: Vec::new(),
        reasoning: reasoning.to_owned(),
    }
}

pub fn read(
    reply: &str,
    references: &[ReferenceComment],
    review: &Review,
) -> Result<Vec<Verdict>, String> {
    #[derive(Deserialize)]
    struct Answer {
        verdicts: Vec<Entry>,
    }
    #[derive(Deserialize)]
    struct Entry {
        human_comment_index: usize,
        human_summary: String,
        verdict: String,
        matched_ai_comment_index: Option<usize>,
        matched_ai_comment_indices: Option<Vec<usize>>,
        reasoning: String,
    }
    let answer: Answer = answer::parse(reply, &["verdicts"])?;
    let entries = answer::one_for_each(answer.verdicts, references.len(), |entry| {
        entry.human_comment_index
    })?;
    let mut verdicts = Vec::new();
    for (entry, reference) in entries.into_iter().zip(references) {
        let index = entry.human_comment_index;
        if entry.reasoning.trim().is_empty() {
            return Err(format!("verdict {index} gives no reasoning"));
        }
        let finding = match answer::one_of(&entry.verdict, &["match", "no_match"])? {
            "match" => Finding::Match,
            _ => Finding::NoMatch,
        };
        let mut all_matches = entry.matched_ai_comment_indices.unwrap_or_default();
        all_matches.extend(entry.matched_ai_comment_index);
        all_matches.sort_unstable();
        all_matches.dedup();
        verdicts.push(Verdict {
            human_summary: entry.human_summary,
            verdict: finding,
            matched_ai_comment_index: entry.matched_ai_comment_index,
            matched_ai_comment_indices: all_matches,
            reasoning: entry.reasoning,
            ..missed(index, reference, "")
        });
    }
    verdict::check(&verdicts, references, review)?;
    Ok(verdicts)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::model::case::AuthorKind;
    use crate::recipe::review::reply;

    fn judged(changes: Value) -> Result<Vec<Verdict>, String> {
        let reference = ReferenceComment {
            position: None,
            body: "Leak?".into(),
            author: "reviewer-1".into(),
            author_kind: AuthorKind::Human,
            file_path: Some("a.rs".into()),
            line_number: Some(3),
            is_resolved: None,
            category: String::new(),
            dimension: String::new(),
            severity: None,
            span: None,
            labels: Default::default(),
        };
        let review =
            reply::read(r#"{"general_comments": [{"comment": "a"}, {"comment": "b"}]}"#).unwrap();
        let mut verdict = json!({"human_comment_index": 0, "human_file": "wrong.rs", "human_summary": "s", "reasoning": "r",
            "verdict": "match", "matched_ai_comment_index": 1});
        verdict
            .as_object_mut()
            .unwrap()
            .extend(changes.as_object().unwrap().clone());
        read(
            &json!({"verdicts": [verdict]}).to_string(),
            &[reference],
            &review,
        )
    }

    #[test]
    fn all_matches_are_kept_beside_the_strongest_and_the_place_is_ours() {
        let verdict =
            &judged(json!({"matched_ai_comment_indices": [0], "verdict": "Match"})).unwrap()[0];
        assert_eq!(
            (
                verdict.matched_ai_comment_index,
                &*verdict.matched_ai_comment_indices
            ),
            (Some(1), &[0, 1][..])
        );
        assert_eq!(verdict.human_file.as_deref(), Some("a.rs"));
    }

    #[test]
    fn a_verdict_that_does_not_fit_is_refused() {
        for changes in [
            json!({"matched_ai_comment_index": null}),
            json!({"matched_ai_comment_index": 2}),
            json!({"matched_ai_comment_indices": [1, 2]}),
            json!({"verdict": "no_match"}),
            json!({"verdict": "partial"}),
            json!({"human_comment_index": 1}),
            json!({"reasoning": " "}),
        ] {
            assert!(judged(changes.clone()).is_err(), "{changes}");
        }
    }
}
