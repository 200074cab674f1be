//! Finds the lines of a long text. The standard library looks at a word at a time, and `memchr` at a whole vector.

use memchr::{memchr, memchr_iter};

/// How many bytes have their line ends counted in one step.
const BLOCK: usize = 1024;

/// The same as [`str::lines`].
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (line, after) = split_first(rest)?;
        rest = after;
        Some(line)
    })
}

/// The first line without its end, and the lines after it. `None` if the text is empty.
pub fn split_first(text: &str) -> Option<(&str, &str)> {
    match memchr(b'\n', text.as_bytes()) {
        Some(end) => {
            let line = &text[..end];
            Some((line.strip_suffix('\r').unwrap_or(line), &text[end + 1..]))
        }
        None if text.is_empty() => None,
        None => Some((text, "")),
    }
}

/// The first `count` lines with their ends, and the rest. `None` if there are fewer.
pub fn split_after(text: &str, count: usize) -> Option<(&str, &str)> {
    if count == 0 {
        return Some(("", text));
    }
    let mut left = count;
    for (index, block) in text.as_bytes().chunks(BLOCK).enumerate() {
        let ends = memchr_iter(b'\n', block).count();
        if ends >= left {
            let end = memchr_iter(b'\n', block).nth(left - 1)?;
            return Some(text.split_at(index * BLOCK + end + 1));
        }
        left -= ends;
    }
    let has_unended_line = !text.is_empty() && !text.ends_with('\n');
    (left == 1 && has_unended_line).then_some((text, ""))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::metrics::seeded())]

        #[test]
        fn the_lines_are_those_of_the_standard_library(text in "[aé \r\n]{0,12}") {
            prop_assert_eq!(Vec::from_iter(split(&text)), Vec::from_iter(text.lines()));
        }

        #[test]
        fn a_text_is_split_after_any_of_its_lines(text in "[aé\n]{0,6}|([aé]{0,200}\n){0,20}a?") {
            let lines: Vec<&str> = text.split_inclusive('\n').collect();
            for count in 0..=lines.len() {
                let length = lines[..count].concat().len();
                prop_assert_eq!(split_after(&text, count), Some(text.split_at(length)));
            }
            prop_assert_eq!(split_after(&text, lines.len() + 1), None);
        }
    }
}
