//! Makes a rule's text safe as one item of a Markdown list. A model wrote it from strangers' comments, so
//! it must not import a file, link to one, or open anything that outlasts its line.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::model::rules::one_line;

/// Code spans and emphasis stay. As little else as possible is escaped, since the tools read the Markdown's source.
pub fn inert(text: &str) -> String {
    // YAML can hold none of these.
    let is_unprintable =
        |c: char| c.is_control() || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let text = one_line(text).replace(is_unprintable, "\u{fffd}");
    let mut line = String::new();
    let mut rest = text.as_str();
    while let Some(start) = rest.find('`') {
        push_prose(&mut line, &rest[..start]);
        rest = &rest[start..];
        let ticks = ticks_at(rest);
        let end = end_of_span(rest, ticks);
        match end {
            Some(end) => push_code(&mut line, &rest[..end]),
            // A backslash would not do: a simple reader would still pair this backtick with the next one.
            None => line.push_str(&"&#96;".repeat(ticks)),
        }
        rest = &rest[end.unwrap_or(ticks)..];
    }
    push_prose(&mut line, rest);
    if let Some(offset) = block_opener(&line) {
        line.insert(offset, '\\');
    }
    line
}

/// The text of a rule for a line of Markdown, so that it is not escaped twice when it is exported.
pub fn unescaped(line: &str) -> String {
    static CODE_OR_ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"``.+?``|`[^`]+`|\\[[:punct:]]|&lt;").expect("the pattern is valid")
    });
    let plain = CODE_OR_ESCAPE.replace_all(line, |found: &Captures| match &found[0] {
        "&lt;" => "<".to_owned(),
        other => other.strip_prefix('\\').unwrap_or(other).to_owned(),
    });
    plain.into_owned()
}

fn ticks_at(text: &str) -> usize {
    text.len() - text.trim_start_matches('`').len()
}

/// A span ends with the next run of just as many backticks as opened it.
fn end_of_span(text: &str, ticks: usize) -> Option<usize> {
    let mut offset = ticks;
    loop {
        offset += text[offset..].find('`')?;
        let run = ticks_at(&text[offset..]);
        offset += run;
        if run == ticks {
            return Some(offset);
        }
    }
}

fn push_code(line: &mut String, span: &str) {
    // Two spans that touch would be read as one longer run of backticks.
    if line.ends_with('`') {
        line.push(' ');
    }
    line.push_str(span);
}

/// A word with `@` becomes code, which is the one place where Claude Code imports nothing.
fn push_prose(line: &mut String, text: &str) {
    for piece in text.split_inclusive(' ') {
        let word = if piece.contains('@') {
            piece.trim_end_matches([' ', '.', ',', ';', ':', '?'])
        } else {
            ""
        };
        if !word.is_empty() {
            push_code(line, &format!("`{word}`"));
        }
        push_escaped(line, &piece[word.len()..]);
    }
}

fn push_escaped(line: &mut String, text: &str) {
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let next = chars.peek().copied();
        let is_before_word = next.is_some_and(char::is_alphanumeric);
        match c {
            '<' if !matches!(next, Some(' ' | '=')) => line.push_str("&lt;"),
            '[' => line.push_str("\\["),
            '(' if line.ends_with(']') => line.push_str("\\("),
            '&' if is_before_word || next == Some('#') => line.push_str("\\&"),
            '\\' if !is_before_word => line.push_str("\\\\"),
            _ => line.push(c),
        }
    }
}

/// The offset of the sign that would start a heading, quote, list, ruler or fence.
fn block_opener(line: &str) -> Option<usize> {
    let digits = line.len() - line.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    if digits > 0 {
        return match line[digits..].split(' ').next() {
            Some("." | ")") => Some(digits),
            _ => None,
        };
    }
    let is_emphasis = line
        .trim_start_matches(['*', '_'])
        .starts_with(char::is_alphanumeric);
    if line.starts_with(['#', '>', '-', '+', '*', '_', '~']) && !is_emphasis {
        Some(0)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_could_act_is_changed() {
        let kept = [
            "Use `@Override`, `a[i](x)` and ``a`b``.",
            "**Never** let a <= b && c < d.",
            "1.5 is \\d+.",
        ];
        assert_eq!(kept.map(inert), kept);
        for (text, expected) in [
            ("See @docs/secret.md.", "See `@docs/secret.md`."),
            ("`a`@b", "`a` `@b`"),
            ("[guide](guide.md)", "\\[guide]\\(guide.md)"),
            ("<!-- hide", "&lt;!-- hide"),
            ("&#64;file", "\\&#64;file"),
            ("```sh\nrm", "&#96;&#96;&#96;sh rm"),
            ("~~~", "\\~~~"),
            ("1. First", "1\\. First"),
        ] {
            assert_eq!(inert(text), expected);
        }
    }
}
