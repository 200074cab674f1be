//! The filter's first pass, which needs no model: threads that plainly ask for nothing.

use std::sync::LazyLock;

use regex::Regex;

use crate::config::FilterSettings;
use crate::model::pull_request::Thread;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Removal {
    Empty,
    Bot,
    SelfComment,
    TooShort,
    NonSubstantive,
}

/// Text that is made of nothing but stock phrases, mentions, emoji and punctuation.
static PLEASANTRIES: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = "looks good(?: to me| now)?|ship it|lgtm|approved|n?ack|done|fixed|addressed|will do|good catch\
        |(?:great|nice)(?: work)?|thanks|thank you";
    Regex::new(&format!(
        r"(?i)\A(?:\b(?:{phrases})\b|:[a-z0-9_+-]+:|\+1\b|@[\w-]+|[^\w?`])*\z|\A[^\w?`]*\z"
    ))
    .expect("the pattern is valid")
});

static ACKNOWLEDGMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(\bnot |n't )?\b(?:fixed|done|addressed|good catch|will do|applied|updated|resolved|changed)\b")
        .expect("the pattern is valid")
});

/// In scripts that put no spaces between words, two characters count as one word.
static UNSPACED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{2}").expect("the pattern is valid")
});

pub fn removal(thread: &Thread, pr_author: &str, settings: &FilterSettings) -> Option<Removal> {
    let Some(comment) = thread
        .opening()
        .filter(|comment| !comment.body.trim().is_empty())
    else {
        return Some(Removal::Empty);
    };
    // The variation selector that follows some emoji counts as a letter in a regular expression.
    let text = comment.body.trim().replace(['\u{fe0f}', '\u{200d}'], "");
    if comment.is_by_bot(&settings.bot_usernames) {
        Some(Removal::Bot)
    } else if comment.is_by(pr_author) {
        Some(Removal::SelfComment)
    } else if is_too_short(&text, settings.min_word_count) {
        Some(Removal::TooShort)
    } else if is_non_substantive(&text, settings) {
        Some(Removal::NonSubstantive)
    } else {
        None
    }
}

/// Code or a suggested edit can say enough in any length.
fn is_too_short(text: &str, minimum: usize) -> bool {
    if text.contains('`') {
        return false;
    }
    let spaced_words = text.split_whitespace().count();
    let unspaced_words = UNSPACED.find_iter(text).count();
    spaced_words.max(unspaced_words) < minimum
}

/// Whether the text holds only pleasantries, possibly after an excluded pattern at its start. The
/// whole text must match, so that "LGTM, but…" stays.
fn is_non_substantive(text: &str, settings: &FilterSettings) -> bool {
    for pattern in &settings.exclude_patterns {
        if let Some(found) = pattern.0.find(text)
            && found.start() == 0
            && PLEASANTRIES.is_match(&text[found.end()..])
        {
            return true;
        }
    }
    PLEASANTRIES.is_match(text)
}

/// Notes how the thread ended. No stage acts on these.
pub fn tag(thread: &mut Thread) {
    let signal = match (thread.is_resolved, thread.is_outdated) {
        (Some(true), _) => "resolved",
        (_, Some(true)) => "outdated",
        (Some(false), _) => "unresolved",
        (None, _) => "unknown",
    };
    // The first group captures a negation, as in "not done".
    let acknowledges = |text: &str| {
        ACKNOWLEDGMENT
            .captures_iter(text)
            .any(|found| found.get(1).is_none())
    };
    thread.resolution_signal = Some(signal.to_owned());
    let mut replies = thread.comments.iter().skip(1);
    thread.has_acknowledgment = Some(replies.any(|reply| acknowledges(&reply.body)));
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn thread(comments: Value) -> Thread {
        serde_json::from_value(json!({ "comments": comments })).unwrap()
    }

    fn settings() -> FilterSettings {
        serde_saphyr::from_str(
            "{bot_usernames: [Renovate], exclude_patterns: ['^LGTM', '^/run .*']}",
        )
        .unwrap()
    }

    #[test]
    fn only_a_text_that_asks_for_nothing_is_removed() {
        use Removal::*;
        for (body, expected) in [
            (" \n", Some(Empty)),
            ("Nice one", Some(TooShort)),
            ("Looks good to me, thanks! 🎉 ❤️", Some(NonSubstantive)),
            ("lgtm :tada: @author-1", Some(NonSubstantive)),
            ("/run all the\ntests", Some(NonSubstantive)),
            ("Looks good, but this leaks.", None),
            ("LGTM once the test is added", None),
            ("Is this done?", None),
            ("```suggestion\n```", None),
            ("`const`?", None),
            ("ここは空の場合に落ちます", None),
        ] {
            let thread = thread(json!([{"author": "reviewer-1", "body": body}]));
            assert_eq!(
                removal(&thread, "author-1", &settings()),
                expected,
                "{body}"
            );
        }
    }

    #[test]
    fn bots_are_known_by_account_type_and_exact_name() {
        for (author, kind, pr_author, expected) in [
            ("talbot", None, "a", None),
            ("plain-name", Some("Bot"), "a", Some(Removal::Bot)),
            ("renovate", Some("user"), "a", Some(Removal::Bot)),
            ("anything[bot]", None, "a", Some(Removal::Bot)),
            ("coderabbitai", None, "a", Some(Removal::Bot)),
            ("Author-1", None, "author-1", Some(Removal::SelfComment)),
            ("ghost", None, "ghost", None),
        ] {
            let thread = thread(
                json!([{"author": author, "author_type": kind, "body": "This can overflow."}]),
            );
            assert_eq!(
                removal(&thread, pr_author, &settings()),
                expected,
                "{author}"
            );
        }
    }

    #[test]
    fn an_acknowledgment_is_a_whole_word_and_not_denied() {
        for (reply, expected) in [
            ("Fixed in the next push", true),
            ("Still unresolved", false),
            ("Not done yet", false),
        ] {
            let mut thread = thread(
                json!([{"author": "a", "body": "Is this fixed?"}, {"author": "b", "body": reply}]),
            );
            tag(&mut thread);
            assert_eq!(thread.has_acknowledgment, Some(expected), "{reply}");
        }
    }
}
