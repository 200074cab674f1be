//! Some texts overflow the state of the Python and Ruby scanners, which aborts the process. This
//! module keeps such texts from the parser.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::Language;

/// The state has 1,024 bytes: two for each open block, and up to 257 for open strings.
const MAX_INDENTS: usize = 380;

/// The state holds the length of a heredoc's name in one byte, and takes four bytes besides the name.
const MAX_HEREDOC_BYTES: usize = 255;

/// A text to parse in place of `text`, with everything at the same offset. `None` if there is none.
pub fn parsable(language: Language, text: &str) -> Option<Cow<'_, str>> {
    match language {
        Language::Python if indent_widths(text) > MAX_INDENTS => None,
        Language::Ruby => Some(without_long_heredocs(text)),
        _ => Some(text.into()),
    }
}

/// Counts the different widths of indentation. No more blocks than that can be open at once.
fn indent_widths(text: &str) -> usize {
    let width = |line: &str| -> usize {
        line.bytes()
            .take_while(|byte| b" \t".contains(byte))
            .map(|byte| if byte == b' ' { 1 } else { 8 })
            .sum()
    };
    text.lines().map(width).collect::<BTreeSet<_>>().len()
}

/// Turns `<<` into `<=` once the heredocs of a line are too long. In a string or a comment that changes no node.
fn without_long_heredocs(text: &str) -> Cow<'_, str> {
    let mut parsable = Cow::from(text);
    let mut bytes = 0;
    let mut previous = 0;
    for offset in (0..text.len()).filter(|&offset| text.as_bytes()[offset..].starts_with(b"<<")) {
        if text[previous..offset].contains('\n') {
            bytes = 0;
        }
        previous = offset;
        let after = &text[offset + 2..];
        let mut letters = after
            .strip_prefix(['-', '~'])
            .unwrap_or(after)
            .chars()
            .take(MAX_HEREDOC_BYTES)
            .peekable();
        let name = match letters.next_if(|first| matches!(first, '"' | '\'' | '`')) {
            Some(quote) => letters.take_while(|&letter| letter != quote).count(),
            None => letters
                .take_while(|&letter| letter.is_alphanumeric() || letter == '_')
                .count(),
        };
        bytes += 4 + name;
        if name > 0 && bytes > MAX_HEREDOC_BYTES {
            parsable.to_mut().replace_range(offset + 1..offset + 2, "=");
        }
    }
    parsable
}

#[cfg(test)]
mod tests {
    use crate::retrieval::outline;

    #[test]
    fn python_is_read_up_to_a_depth() {
        let nested = |depth: usize| {
            (0..depth)
                .map(|offset| " ".repeat(offset) + "class A:\n")
                .collect::<String>()
                + &" ".repeat(depth)
                + "'a'"
        };
        assert_eq!(outline("a.py", &nested(379), 9), ["A"]);
        assert_eq!(outline("a.py", &nested(600), 9), [""; 0]);
    }

    #[test]
    fn ruby_is_read_around_what_could_be_a_long_heredoc() {
        let long = "A".repeat(300);
        let several = vec![format!("<<{}", "A".repeat(89)); 11].join(",");
        for code in [
            format!("<<~{long}"),
            format!("x = <<'{long}'"),
            format!("x = \"<<\" + {long}"),
            format!("g({several})"),
        ] {
            assert_eq!(
                outline("a.rb", &format!("def f; end\n{code}\n"), 9),
                ["f"],
                "{code}"
            );
        }
    }
}
