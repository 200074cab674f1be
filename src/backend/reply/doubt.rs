//! What a user must be told about a recorded answer, because its result alone could mislead.

use std::fmt;

use super::{Reply, prompt_cut};
use crate::model::metadata::Reason;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    PromptCut,
    PromptLikelyCut,
    /// The finish reason is none that is known, so the answer does not count as whole.
    UnknownFinish(String),
    // The rest say how recipe 1 misreads an answer.
    ThinkingRead,
    ListUnread,
    TakenAsWhole,
    OutputLimit,
    Mispriced,
}

/// How recipe 1's reading of an answer differs from the right one.
pub(super) fn misreadings(first: &Reply, right: &Reply) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    match (&first.text, &right.text) {
        _ if first.text == right.text || right.doubts.contains(&Doubt::PromptCut) => {}
        (_, Err(Reason::OutputLimit)) => doubts.push(Doubt::OutputLimit),
        (Ok(_), Ok(_) | Err(Reason::Empty)) => doubts.push(Doubt::ThinkingRead),
        (Ok(_), Err(_)) => doubts.push(Doubt::TakenAsWhole),
        (Err(_), Ok(_)) => doubts.push(Doubt::ListUnread),
        (Err(_), Err(_)) => {}
    }
    let is_counted_alike = first.charge.tokens == right.charge.tokens
        && first.charge.cost_usd == right.charge.cost_usd;
    if !is_counted_alike && right.charge.tokens.is_some() {
        doubts.push(Doubt::Mispriced);
    }
    doubts
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let remedy = prompt_cut::REMEDY;
        let misreading = match self {
            Doubt::PromptCut => {
                return write!(
                    f,
                    "the server cut the prompt, as its count of tokens shows; {remedy}, and ask again with --force"
                );
            }
            Doubt::PromptLikelyCut => {
                return write!(
                    f,
                    "the server counted so few tokens that it may have cut the prompt; if so, {remedy}, and ask again with --force"
                );
            }
            Doubt::UnknownFinish(reason) => {
                return write!(
                    f,
                    "the finish reason {reason:?} does not say that the answer is whole, so it is not used"
                );
            }
            Doubt::ThinkingRead => "recipe 1 reads the model's thinking as part of its answer",
            Doubt::ListUnread => "recipe 1 takes content that is a list of parts for empty",
            Doubt::TakenAsWhole => "recipe 1 takes an answer that was broken off for whole",
            Doubt::OutputLimit => {
                "the answer reached `max_tokens`, which includes thinking, so raise that in the agent's `parameters`; recipe 1 takes it for any other answer"
            }
            Doubt::Mispriced => "recipe 1 miscounts the cost of thinking or of the prompt cache",
        };
        write!(f, "{misreading}, which `relo upgrade` mends")
    }
}
