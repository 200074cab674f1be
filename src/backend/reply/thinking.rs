//! Takes a model's thinking out of its reply, where the server has left it in.
//!
//! A review can also be about code that handles these tags. So a tag counts only where a model would write it, and not
//! in quotation marks, in a code block or in the middle of a sentence.

struct Tags {
    open: &'static str,
    close: &'static str,
}

const fn tags(open: &'static str, close: &'static str) -> Tags {
    Tags { open, close }
}

const TAGS: [Tags; 10] = [
    tags("<think>", "</think>"),
    tags("<thinking>", "</thinking>"),
    tags("<thought>", "</thought>"),
    tags("<reasoning>", "</reasoning>"),
    tags("<seed:think>", "</seed:think>"),
    tags("[THINK]", "[/THINK]"),
    tags("◁think▷", "◁/think▷"),
    tags("<|begin_of_thought|>", "<|end_of_thought|>"),
    tags("<|channel>thought", "<channel|>"),
    tags("<|channel|>analysis", "<|channel|>final<|message|>"),
];

/// The reply without its thinking. `None` if the thinking never ends, so that the reply was cut off before its answer.
pub fn remove(reply: &str) -> Option<String> {
    let mut answer = String::new();
    let mut rest = after_unopened_thinking(reply);
    while let Some((start, tags)) = first_opening(rest) {
        answer.push_str(&rest[..start]);
        let inside = &rest[start + tags.open.len()..];
        let end = closing(inside, tags.close)?;
        rest = inside[end + tags.close.len()..].trim_start();
    }
    Some(answer + rest)
}

/// Some chat templates write the opening tag themselves, so the reply has only the closing one.
fn after_unopened_thinking(reply: &str) -> &str {
    // Few replies have a tag, and `contains` is many times faster than a search for its place.
    for tags in TAGS.iter().filter(|tags| reply.contains(tags.close)) {
        for (start, _) in reply.match_indices(tags.close) {
            let before = &reply[..start];
            if before.contains(tags.open) {
                break;
            }
            let after = &reply[start + tags.close.len()..];
            let ends_its_line = after.lines().next().unwrap_or_default().trim().is_empty();
            let is_quoted = !ends_its_line && is_in_quotes(before);
            if !is_quoted && !is_in_a_sentence(before) && !is_in_code_block(before) {
                return after.trim_start();
            }
        }
    }
    reply
}

/// The first opening tag that starts a line, and where it is.
fn first_opening(text: &str) -> Option<(usize, &'static Tags)> {
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        let unindented = line.trim_start();
        let start = line_start + line.len() - unindented.len();
        if let Some(tags) = TAGS.iter().find(|tags| unindented.starts_with(tags.open))
            && !is_in_code_block(&text[..start])
        {
            return Some((start, tags));
        }
        line_start += line.len();
    }
    None
}

/// Where thinking ends. A closing tag that the thinking itself quotes is passed over.
fn closing(inside: &str, close: &str) -> Option<usize> {
    let is_quoted = |start: usize| {
        let quotes = ['`', '"', '\''];
        inside[..start].ends_with(quotes) && inside[start + close.len()..].starts_with(quotes)
    };
    let mut starts = inside.match_indices(close).map(|(start, _)| start);
    starts
        .find(|start| !is_quoted(*start))
        .or_else(|| inside.rfind(close))
}

fn last_line(text: &str) -> &str {
    text.rsplit('\n').next().unwrap_or_default()
}

/// Whether what follows `before` is the next word of a sentence.
fn is_in_a_sentence(before: &str) -> bool {
    let line = last_line(before).trim_start();
    line.ends_with(' ') && !line.trim_end().ends_with(['.', '!', '?', '}'])
}

/// Whether what follows `before` is in a string or in inline code.
fn is_in_quotes(before: &str) -> bool {
    let line = last_line(before).replace("\\\"", "").replace("```", "");
    let is_open = |quote: char| line.matches(quote).count() % 2 == 1;
    is_open('"') || is_open('`') || line.ends_with('\'')
}

fn is_in_code_block(before: &str) -> bool {
    let fences = before
        .lines()
        .filter(|line| line.trim_start().starts_with("```"));
    fences.count() % 2 == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinking_is_removed_however_it_is_marked() {
        for reply in [
            "<think>A draft.</think>The answer.",
            "\n <thinking>\r\nA draft.\r\n</thinking>\r\n\r\nThe answer.",
            "<think></think>\n<think>Again.</think>\nThe answer.",
            "<think>It splits at `</think>`. A draft.</think>The answer.",
            "<think>\n```json\n{\"draft\":\n</think>\nThe answer.",
            "A draft:\n```\n{}\n```\n</think>\n\nThe answer.",
            "A \"draft\".</think>The answer.",
            "A draft. </think> The answer.",
            "A 5\" draft.</think>\nThe answer.",
            "[THINK]A draft.[/THINK]The answer.",
            "◁think▷A draft.◁/think▷The answer.",
            "<|channel|>analysis<|message|>A draft.<|end|><|start|>assistant<|channel|>final<|message|>The answer.",
            "The answer.\n<think>A second thought.</think>",
        ] {
            assert_eq!(remove(reply).unwrap().trim(), "The answer.", "{reply}");
        }
    }

    #[test]
    fn thinking_that_never_ends_has_no_answer() {
        assert_eq!(remove("<think>\nA draft: {\"verdicts\": []}"), None);
    }

    #[test]
    fn an_answer_about_the_tags_is_left_whole() {
        for reply in [
            r#"{"comment": "It drops <think> and keeps </think>."}"#,
            r#"{"comment": "It splits at \"</think>\" twice."}"#,
            "The parser misses </think> at the end.",
            "The parser misses `</think>` and '</think>'.",
            "This input breaks it:\n```\n<think>\nx\n</think>\n```\nMend it.",
            "This input breaks it:\n```\n</think>\n```\nMend it.",
        ] {
            assert_eq!(remove(reply).as_deref(), Some(reply));
            let after_thinking = format!("<think>A draft.</think>\n{reply}");
            assert_eq!(remove(&after_thinking).as_deref(), Some(reply));
        }
    }
}
