//! The `<defect>` blocks of a review in SWE-CARE's answer format.

use super::spelling::line;

const OPEN: &str = "<defect>";
const CLOSE: &str = "</defect>";
const PATH: &str = "file_path:";
const LINE: &str = "line:";
const SUGGESTION: &str = "suggestion:";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Defect {
    pub path: String,
    pub line: Option<u64>,
    pub text: String,
}

/// The blocks that have a path and a suggestion, wherever they stand. They are read as SWE-CARE reads them, so a line
/// must start with a digit.
pub fn parse(review_text: &str) -> Vec<Defect> {
    read_blocks(review_text, |block| {
        values(block, LINE).find_map(leading_number)
    })
}

/// The same blocks, with their lines in any usual spelling.
pub fn parse_any_spelling(review_text: &str) -> Vec<Defect> {
    read_blocks(review_text, |block| {
        let value = [LINE, "lines:", "line_number:"]
            .into_iter()
            .flat_map(|key| values(block, key))
            // Each value runs to the end of the block, so the longest is the first.
            .max_by_key(|value| value.len())?;
        line::from_text(value.lines().next()?).unwrap_or_else(|_| leading_number(value))
    })
}

fn read_blocks(review_text: &str, line_in: fn(&str) -> Option<u64>) -> Vec<Defect> {
    let mut defects = Vec::new();
    let mut rest = review_text;
    while let Some((_, opened)) = rest.split_once(OPEN)
        && let Some((block, after)) = opened.split_once(CLOSE)
    {
        defects.extend(read_block(block, line_in(block)));
        rest = after;
    }
    defects
}

fn read_block(block: &str, line: Option<u64>) -> Option<Defect> {
    let path = values(block, PATH).next()?.lines().next()?;
    let text = values(block, SUGGESTION).next()?;
    Some(Defect {
        path: path.trim_end().to_owned(),
        line,
        text: text.trim_end().to_owned(),
    })
}

/// The text from each occurrence of `key` to the end of the block, without leading whitespace.
/// An occurrence with nothing after it is skipped.
fn values<'a>(block: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    block
        .match_indices(key)
        .map(|(start, _)| block[start + key.len()..].trim_start())
        .filter(|value| !value.is_empty())
}

/// A number that overflows becomes `u64::MAX`, so the defect still has a line, but one far from any real line.
fn leading_number(value: &str) -> Option<u64> {
    let digits = value.bytes().take_while(u8::is_ascii_digit).count();
    if digits == 0 {
        return None;
    }
    Some(value[..digits].parse().unwrap_or(u64::MAX))
}

/// A whole answer that [`parse`] reads back to `defects`.
///
/// The format has no escapes. Where a defect would be misread, a space breaks up the key or the closing tag that it
/// quotes, and a blank path becomes `unknown`. A defect with no text cannot be written, and is left out.
pub fn write(defects: &[Defect]) -> String {
    let blocks: String = defects
        .iter()
        .filter(|defect| !defect.text.trim().is_empty())
        .map(readable_block)
        .collect();
    format!(
        "<review>\n## Defects\n{}</review>",
        if blocks.is_empty() { "None\n" } else { &blocks }
    )
}

fn readable_block(defect: &Defect) -> String {
    let plain = block(&defect.path, defect.line, &defect.text);
    if parse(&plain) == std::slice::from_ref(defect) {
        return plain;
    }
    let break_up_markers = |text: &str| {
        text.trim()
            .replace(CLOSE, "</defect >")
            .replace(LINE, "line :")
            .replace(SUGGESTION, "suggestion :")
    };
    let path = break_up_markers(&defect.path).replace('\n', " ");
    block(
        if path.is_empty() { "unknown" } else { &path },
        defect.line,
        &break_up_markers(&defect.text),
    )
}

fn block(path: &str, line: Option<u64>, text: &str) -> String {
    let line = line
        .map(|line| format!("{LINE} {line}\n"))
        .unwrap_or_default();
    format!("{OPEN}\n{PATH} {path}\n{line}{SUGGESTION} {text}\n{CLOSE}\n")
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn defect(path: &str, line: Option<u64>, text: &str) -> Defect {
        Defect {
            path: path.into(),
            line,
            text: text.into(),
        }
    }

    #[test]
    fn a_block_is_read_by_the_first_usable_keys() {
        for (block, expected) in [
            (
                "file_path: a.py\nline: 3\nsuggestion: x\ny ",
                Some(("a.py", Some(3), "x\ny")),
            ),
            (
                "file_path: a.py \r\nline: 10-11\r\nsuggestion:\r\n x\r\n",
                Some(("a.py", Some(10), "x")),
            ),
            (
                "file_path:\n `é.py`\nline: L3\nsuggestion: x",
                Some(("`é.py`", None, "x")),
            ),
            (
                "file_path: a\nline: none\nsuggestion: inline: 7",
                Some(("a", Some(7), "inline: 7")),
            ),
            (
                "suggestion: x\nfile_path: a\nfile_path: b",
                Some(("a", None, "x\nfile_path: a\nfile_path: b")),
            ),
            (
                "file_path: a\nline: 99999999999999999999999\nsuggestion: x",
                Some(("a", Some(u64::MAX), "x")),
            ),
            (
                "file_path: a\n<defect>file_path: b\nsuggestion: x",
                Some(("a", None, "x")),
            ),
            ("line: 3\nsuggestion: x", None),
            ("file_path: a\nsuggestion: \n", None),
            ("File_Path: a\nsuggestion: x", None),
        ] {
            let expected =
                Vec::from_iter(expected.map(|(path, line, text)| defect(path, line, text)));
            assert_eq!(
                parse(&format!("</defect> <defect>{block}</defect>")),
                expected,
                "{block:?}"
            );
        }
        assert_eq!(parse("<defect>file_path: a\nsuggestion: never closed"), []);
    }

    #[test]
    fn an_answer_holds_blocks_or_none() {
        assert_eq!(write(&[]), "<review>\n## Defects\nNone\n</review>");
        assert_eq!(write(&[defect("a.py", None, " ")]), write(&[]));
        assert_eq!(
            write(&[defect("a.py", Some(3), "See line: 4")]),
            "<review>\n## Defects\n<defect>\nfile_path: a.py\nline: 3\nsuggestion: See line: 4\n</defect>\n</review>"
        );
    }

    #[test]
    fn what_would_be_misread_is_made_inert() {
        let written = write(&[
            defect("a.py", None, "See line: 4"),
            defect("", Some(1), "Drop </defect> here"),
        ]);
        let expected = [
            defect("a.py", None, "See line : 4"),
            defect("unknown", Some(1), "Drop </defect > here"),
        ];
        assert_eq!(parse(&written), expected);
    }

    const SCRAPS: &str =
        "(<defect>|</defect>|file_path:|line:|suggestion:|[0-9]{1,25}|[ \r\n]|\\PC){0,40}";

    proptest! {
        #![proptest_config(Config { failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..Config::default() })]

        #[test]
        fn any_text_gives_trimmed_values(text in SCRAPS) {
            for Defect { path, text, .. } in parse(&text) {
                prop_assert!([path, text].iter().all(|value| !value.is_empty() && value == value.trim()));
            }
        }

        #[test]
        fn written_defects_are_read_back(
            fields in vec(("[a-z/.é]{1,9}", any::<Option<u64>>(), "[a-z][a-z0-9:<> \n]{0,30}[.é]"), 0..4),
        ) {
            let defects: Vec<_> = fields.into_iter().map(|(path, line, text)| Defect { path, line, text }).collect();
            prop_assert_eq!(parse(&write(&defects)), defects);
        }

        #[test]
        fn no_value_adds_a_defect_or_moves_a_line(fields in vec((SCRAPS, any::<Option<u64>>(), SCRAPS), 0..4)) {
            let defects: Vec<_> = fields.iter().map(|(path, line, text)| defect(path, *line, &format!("{text}."))).collect();
            let lines = |defects: &[Defect]| defects.iter().map(|defect| defect.line).collect::<Vec<_>>();
            prop_assert_eq!(lines(&parse(&write(&defects))), lines(&defects));
        }
    }
}
