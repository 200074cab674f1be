//! Lists the misses that have an AI comment on their very line, where a judge is most likely to be too strict.

use super::judged::{Judged, Judgments};
use crate::model::case_studies::{
    Candidate, CommentKey, Misses, OnTheLine, SameLine, SameLineAudit,
};
use crate::model::condition::Condition;
use crate::model::evaluation::ByName;
use crate::model::verdict::Verdict;

pub const SAME_LINE_AUDIT: &str = "same_line_no_match_audit.json";

pub fn same_line_audit(judgments: &Judgments) -> SameLineAudit {
    let mut by_condition = ByName::new();
    for condition in &judgments.conditions {
        by_condition.insert(condition.name().to_owned(), audit(judgments, condition));
    }
    SameLineAudit {
        project: judgments.project.name.to_owned(),
        conditions: by_condition.keys().cloned().collect(),
        pooled: by_condition.values().map(|audit| audit.counts).sum(),
        by_condition,
    }
}

fn audit(judgments: &Judgments, condition: &Condition) -> SameLine {
    let mut n_no_match = 0;
    let mut candidates = Vec::new();
    for judged in judgments
        .all
        .iter()
        .filter(|judged| judged.condition == *condition)
    {
        for miss in judged.verdicts.iter().filter(|verdict| !verdict.is_match()) {
            n_no_match += 1;
            candidates.extend(candidate(judged, miss));
        }
    }
    SameLine {
        counts: Misses {
            n_no_match,
            n_same_line_candidates: candidates.len(),
        },
        candidates,
    }
}

fn candidate(judged: &Judged, miss: &Verdict) -> Option<Candidate> {
    let line = miss.human_line?;
    let mut on_the_line = Vec::new();
    for (index, comment) in judged.review.comments() {
        if comment.file_path == miss.human_file && comment.line_number == Some(line) {
            on_the_line.push(OnTheLine {
                ai_comment_index: index,
                ai_comment: comment.comment.clone(),
            });
        }
    }
    if on_the_line.is_empty() {
        return None;
    }
    Some(Candidate {
        key: CommentKey::new(&judged.case, miss.human_comment_index),
        human_text: judged.case.references[miss.human_comment_index]
            .body
            .clone(),
        human_summary: miss.human_summary.clone(),
        judge_reasoning: miss.reasoning.clone(),
        same_line_ai_comments: on_the_line,
    })
}
