//! Text in scripts that the published tokenisers were not made for.

use std::sync::LazyLock;

use regex::Regex;

/// The scripts that put no spaces between words, as a character class.
const UNSPACED: &str = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]";

/// Whether ROUGE-L, which reads only ASCII, drops so much of the text that its score means nothing.
pub(crate) fn is_beyond_ascii(text: &str) -> bool {
    let dropped = text.chars().filter(|c| !c.is_ascii() && c.is_alphabetic());
    !text.is_ascii() && is_much_of(text, dropped.count())
}

/// Whether much of the text has no spaces between its words, so that splitting at spaces gives whole clauses.
pub(crate) fn is_unspaced(text: &str) -> bool {
    static LETTER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(UNSPACED).expect("the pattern is valid"));
    !text.is_ascii() && is_much_of(text, LETTER.find_iter(text).count())
}

/// More than a fifth of its letters. That is no majority, since a review comment quotes code in ASCII.
fn is_much_of(text: &str, letters: usize) -> bool {
    5 * letters > text.chars().filter(|c| c.is_alphabetic()).count()
}

/// Divides a token into pieces that are about as telling as an English word, with no dictionary.
///
/// Chinese characters give each pair of neighbours, and Thai, Lao, Khmer and Burmese each run of four. A run of one
/// Japanese syllabary is one piece, and so is a punctuation mark.
pub(super) fn each_piece(token: &str, emit: &mut impl FnMut(&str)) {
    static RUN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x)
            [\p{P}--\p{ASCII}]
            | (?<pairs> \p{Han}+ )
            | (?<fours> [\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}--\p{P}]+ )
            | \p{Hiragana}+
            | [\p{Katakana}ー]+";
        Regex::new(pattern).expect("the pattern is valid")
    });
    if token.is_ascii() {
        return emit(token);
    }
    let mut end = 0;
    for found in RUN.captures_iter(token) {
        let run = found.get_match();
        if end < run.start() {
            emit(&token[end..run.start()]);
        }
        end = run.end();
        if found.name("pairs").is_some() {
            each_window(run.as_str(), 2, emit);
        } else if found.name("fours").is_some() {
            each_window(run.as_str(), 4, emit);
        } else {
            emit(run.as_str());
        }
    }
    if end < token.len() {
        emit(&token[end..]);
    }
}

/// Each stretch of `width` characters. A run that is shorter than that is emitted whole.
fn each_window(run: &str, width: usize, emit: &mut impl FnMut(&str)) {
    let starts = run.char_indices().map(|(start, _)| start);
    let ends = starts.clone().skip(width).chain([run.len()]);
    for (start, end) in starts.zip(ends) {
        emit(&run[start..end]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unspaced_text_is_divided_and_other_text_is_not() {
        for (token, expected) in [
            ("空指针。", "空指 指针 。"),
            ("把size改名，好", "把 size 改名 ， 好"),
            ("ユーザーが存在しません", "ユーザー が 存在 しません"),
            ("ตัวแปร", "ตัวแ ัวแป วแปร"),
            ("변수는", "변수는"),
            ("пуст", "пуст"),
            ("naïve_name", "naïve_name"),
        ] {
            let mut pieces = Vec::new();
            each_piece(token, &mut |piece: &str| pieces.push(piece.to_owned()));
            assert_eq!(pieces.join(" "), expected);
        }
    }

    #[test]
    fn an_accent_or_an_emoji_is_no_other_script() {
        for (text, beyond_ascii, unspaced) in [
            ("A naïve check — really 🎉", false, false),
            ("", false, false),
            ("Переменная `total` не нужна", true, false),
            ("변수가 필요 없습니다", true, false),
            ("变量 `item_count` 没有用到", true, true),
            ("ตัวแปรนี้ไม่ได้ใช้", true, true),
        ] {
            assert_eq!(is_beyond_ascii(text), beyond_ascii, "{text}");
            assert_eq!(is_unspaced(text), unspaced, "{text}");
        }
    }
}
