//! Notices that a server cut a prompt without saying so, from the number of tokens that it says it read.

use crate::envelope::Request;

/// No context is smaller than this. A lower count is a placeholder, or leaves out what was cached.
const SMALLEST_CONTEXT: u64 = 500;

/// What to do about a prompt that was cut.
pub const REMEDY: &str =
    "give the server a larger context, which for Ollama is OLLAMA_CONTEXT_LENGTH";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PromptCut {
    Certain,
    /// The count could also be chance, or come from a server that does not count what it had cached.
    Likely,
}

/// `counted` is the number of input tokens that the server reports, cached or not.
pub fn detect(request: &Request, counted: u64) -> Option<PromptCut> {
    let bytes = (request.system_prompt.len() + request.user_prompt.len()) as u64;
    if counted < SMALLEST_CONTEXT || counted >= bytes / 2 {
        return None;
    }
    let in_user_prompt = fewest_tokens(&request.user_prompt);
    let is_too_few = counted < fewest_tokens(&request.system_prompt) + in_user_prompt;
    // A context is a multiple of 1,024 tokens, and a server cuts a prompt to within a few tokens of that or of its half.
    let fills_a_context = (counted + 4) % 1024 <= 8;
    // A cached system prompt cannot explain this.
    let lacks_most_of_user_prompt = counted >= 2_000 && counted < in_user_prompt / 2;
    if (is_too_few && fills_a_context) || lacks_most_of_user_prompt {
        Some(PromptCut::Certain)
    } else if is_too_few || (fills_a_context && counted < bytes / 4) {
        Some(PromptCut::Likely)
    } else {
        None
    }
}

/// A lower bound for any usual tokenizer, which spends at least one token on each word, number or lone symbol.
fn fewest_tokens(text: &str) -> u64 {
    let mut tokens = 0;
    for word in text.split_whitespace() {
        let parts = word
            .split(|letter: char| letter.is_ascii_punctuation() && letter != '\'')
            .filter(|part| !part.is_empty());
        // Chinese and Japanese have no spaces, and take a token for every few characters.
        let ideographs = word
            .chars()
            .filter(|letter| ('\u{3040}'..='\u{9fff}').contains(letter));
        tokens += parts.count().max(ideographs.count() / 3).max(1);
    }
    tokens as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(system_words: usize, user_prompt: &str) -> Request {
        Request {
            system_prompt: "guideline ".repeat(system_words),
            user_prompt: user_prompt.to_owned(),
            ..Request::default()
        }
    }

    #[test]
    fn a_count_is_compared_with_the_least_that_the_prompt_can_take() {
        let long_rules = request(7_000, "A small diff.");
        let long_diff = request(10, &"+total = add(total, price)\n".repeat(3_000));
        let chinese = request(10, &"这个函数没有检查空的购物车".repeat(2_000));
        let indented = request(10, &format!("{}x\n", " ".repeat(200)).repeat(1_000));
        for (request, counted, expected) in [
            (&long_rules, 4_096, Some(PromptCut::Certain)),
            (&long_rules, 2_050, Some(PromptCut::Certain)),
            (&long_rules, 3_000, Some(PromptCut::Likely)),
            (&long_rules, 8_192, Some(PromptCut::Likely)),
            (&long_rules, 7_500, None),
            (&long_rules, 12, None),
            (&long_diff, 3_900, Some(PromptCut::Certain)),
            (&long_diff, 27_000, None),
            (&chinese, 4_095, Some(PromptCut::Certain)),
            (&indented, 3_500, None),
        ] {
            assert_eq!(detect(request, counted), expected, "{counted}");
        }
    }
}
