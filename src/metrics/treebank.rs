//! Splits text into the tokens that NLTK's `word_tokenize` gives for its lower-cased form: Penn Treebank tokens, with
//! a period split off where Punkt (Kiss and Strunk, 2006) would end a sentence.
//!
//! It is one pass with fixed rules, where Punkt also has trained word statistics, so a few texts differ.
//! `benches/tokens_peer.py` counts them.

/// The words that the English Punkt model of NLTK Data takes for abbreviations, in order.
const ABBREVIATIONS: &[&str] = &[
    "a.a", "a.c", "a.d", "a.g", "a.h", "a.m", "a.m.e", "a.s", "a.t", "adm", "ala", "ariz", "aug",
    "ave", "b.f", "b.v", "bros", "c", "c.i.t", "c.o.m.b", "c.v", "calif", "chg", "cie", "co",
    "col", "colo", "conn", "corp", "cos", "ct", "d", "d.c", "d.h", "d.w", "dec", "dr", "e", "e.f",
    "e.h", "e.l", "e.m", "f", "f.g", "f.j", "feb", "fla", "fri", "ft", "g", "g.d", "g.f", "g.k",
    "ga", "gen", "h", "h.c", "h.f", "h.m", "i.m.s", "ill", "inc", "j.b", "j.c", "j.j", "j.k",
    "j.p", "j.r", "jan", "jr", "k", "kan", "ky", "l", "l.a", "l.f", "l.p", "lt", "ltd", "m",
    "m.b.a", "m.d.c", "m.j", "maj", "messrs", "mg", "mich", "minn", "mr", "mrs", "ms", "n", "n.c",
    "n.d", "n.h", "n.j", "n.m", "n.v", "n.y", "nev", "nov", "oct", "ok", "okla", "ore", "p",
    "p.a.m", "p.m", "pa", "ph.d", "prof", "r", "r.a", "r.h", "r.i", "r.j", "r.k", "r.t", "rep",
    "reps", "s", "s.a", "s.a.y", "s.c", "s.g", "s.p.a", "s.s", "sen", "sep", "sept", "sr", "st",
    "sw", "t", "t.j", "tenn", "tues", "u.k", "u.n", "u.s", "u.s.a", "u.s.s.r", "v", "va", "vs",
    "vt", "w", "w.c", "w.r", "w.va", "w.w", "wash", "wed", "wis", "yr",
];

/// Words that are split into two tokens, after their third letter.
const FUSED: [&str; 6] = ["cannot", "gimme", "gonna", "gotta", "lemme", "wanna"];

/// What may stand between the last period and the end of the text.
const CLOSERS: [char; 9] = [')', ']', '}', '>', '"', '\'', '»', '”', '’'];

/// Calls `emit` with each token in turn.
pub(super) fn each_token(text: &str, mut emit: impl FnMut(&str)) {
    let text = text.trim().to_lowercase();
    // The word being read is `text[start..offset]`.
    let mut start = 0;
    let mut offset = 0;
    while let Some(letter) = text[offset..].chars().next() {
        let cut = if letter.is_ascii_alphanumeric() {
            None
        } else {
            cut(&text, offset, letter)
        };
        let Some(Cut { length, token }) = cut else {
            offset += letter.len_utf8();
            continue;
        };
        emit_word(&text[start..offset], &mut emit);
        if let Some(token) = token {
            emit(token);
        }
        offset += length;
        start = offset;
        // The second of two such marks starts a word: `a::b` is `a`, `:` and `:b`.
        if matches!(letter, ':' | ',') && text[offset..].starts_with([':', ',']) {
            offset += 1;
        }
    }
    emit_word(&text[start..], &mut emit);
}

#[cfg(test)]
pub(super) fn tokens(text: &str) -> Vec<String> {
    let mut tokens = Vec::new();
    each_token(text, |token| tokens.push(token.to_owned()));
    tokens
}

/// Some bytes that end a word, and the token that they are.
struct Cut<'a> {
    length: usize,
    token: Option<&'a str>,
}

fn cut(text: &str, offset: usize, letter: char) -> Option<Cut<'_>> {
    let (before, rest) = text.split_at(offset);
    let after = &rest[letter.len_utf8()..];
    let itself = |length| {
        Some(Cut {
            length,
            token: Some(&rest[..length]),
        })
    };
    let quote = |length| {
        Some(Cut {
            length,
            token: Some(if opens_quote(before) { "``" } else { "''" }),
        })
    };
    match letter {
        ';' | '@' | '#' | '$' | '%' | '&' | '?' | '!' | '*' | '(' | ')' | '[' | ']' | '{' | '}'
        | '<' | '>' => itself(1),
        '“' | '”' | '‘' | '’' | '„' | '«' | '»' => itself(letter.len_utf8()),
        '`' | '-' if after.starts_with(letter) => itself(2),
        '`' => itself(1),
        ':' | ',' if !after.starts_with(|next: char| next.is_ascii_digit()) => itself(1),
        '"' => quote(1),
        '\'' if after.starts_with('\'') => quote(2),
        '.' if after.starts_with('.') => itself(rest.len() - rest.trim_start_matches('.').len()),
        '.' if ends_sentence(before, after) => itself(1),
        _ if letter.is_whitespace() => Some(Cut {
            length: letter.len_utf8(),
            token: None,
        }),
        _ => None,
    }
}

fn opens_quote(before: &str) -> bool {
    before.is_empty() || before.ends_with([' ', '(', '[', '{', '<', '`', '“', '‘', '„', '«'])
}

/// Whether the period between `before` and `after` ends a sentence.
fn ends_sentence(before: &str, after: &str) -> bool {
    if after.trim_start_matches(CLOSERS).is_empty() {
        return true;
    }
    if !after.starts_with(ends_word) {
        return false;
    }
    // If several marks between two spaces could end a sentence, only the last is considered.
    let run = after
        .char_indices()
        .take_while(|(_, letter)| !letter.is_whitespace());
    let mut later_marks = run.filter(|(_, letter)| matches!(letter, '.' | '?' | '!'));
    if later_marks.any(|(offset, _)| after[offset + 1..].starts_with(ends_word)) {
        return false;
    }
    let word = before
        .rsplit(ends_word)
        .next()
        .unwrap_or_default()
        .trim_start_matches(['`', '#', '&', ',']);
    let goes_on = after
        .trim_start()
        .starts_with(|next: char| next.is_alphabetic() || ";:,.!?".contains(next));
    !(is_abbreviation(word) || (goes_on && (is_number(word) || is_lone_letter(word))))
}

/// Whether Punkt ends a word at this character. Treebank's tokens end at other ones.
fn ends_word(letter: char) -> bool {
    letter.is_whitespace() || "()[]{}\";:*@'?!".contains(letter)
}

fn is_abbreviation(word: &str) -> bool {
    let last_part = word.rsplit('-').next().unwrap_or(word);
    ABBREVIATIONS.binary_search(&last_part).is_ok()
}

fn is_number(word: &str) -> bool {
    let word = word.strip_prefix('-').unwrap_or(word);
    let word = word.strip_prefix(['.', ',']).unwrap_or(word);
    word.starts_with(|first: char| first.is_ascii_digit())
        && word
            .bytes()
            .all(|byte| byte.is_ascii_digit() || b",.-".contains(&byte))
}

fn is_lone_letter(word: &str) -> bool {
    word.strip_prefix(char::is_alphabetic) == Some("")
}

fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Splits an apostrophe from a word of one letter after it, unless that could be a clitic.
fn emit_word(word: &str, emit: &mut impl FnMut(&str)) {
    let mut start = 0;
    for (offset, _) in word.bytes().enumerate().filter(|&(_, byte)| byte == b'\'') {
        let beyond =
            word[offset + 1..].strip_prefix(|next| is_word_letter(next) && !"mtsdn".contains(next));
        if beyond.is_some_and(|beyond| !beyond.starts_with(is_word_letter)) {
            emit_with_clitics(&word[start..=offset], emit);
            start = offset + 1;
        }
    }
    emit_with_clitics(&word[start..], emit);
}

fn emit_with_clitics(word: &str, emit: &mut impl FnMut(&str)) {
    let (word, short) = split_ending(word, &["'s", "'m", "'d", "'"]);
    let (word, long) = split_ending(word, &["'ll", "'re", "'ve", "n't"]);
    let (head, tail) = word.split_at(if FUSED.contains(&word) { 3 } else { 0 });
    [head, tail, long, short]
        .into_iter()
        .filter(|token| !token.is_empty())
        .for_each(emit);
}

fn split_ending<'a>(word: &'a str, endings: &[&str]) -> (&'a str, &'a str) {
    let stem = endings
        .iter()
        .find_map(|ending| word.strip_suffix(ending))
        .unwrap_or(word);
    word.split_at(stem.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::metrics::seeded;

    #[test]
    fn tokens_are_those_of_nltk() {
        for (text, expected) in [
            (" \n", ""),
            (
                "F(x)[0]{a}<b>;@#$%&?!*",
                "f ( x ) [ 0 ] { a } < b > ; @ # $ % & ? ! *",
            ),
            ("a--b---c a-b a/b x=y+1", "a -- b -- -c a-b a/b x=y+1"),
            ("wait... so..on", "wait ... so .. on"),
            (
                "1,000 at 10:30, a,b key: v:",
                "1,000 at 10:30 , a , b key : v :",
            ),
            ("A::B::c a:: b", "a : :b : :c a : : b"),
            (
                "**Bold.** [Link.](x) and (etc.). So",
                "* * bold . * * [ link . ] ( x ) and ( etc. ) . so",
            ),
            ("`a` ```b", "` a ` `` ` b"),
            (
                "\"a\" f(\"b\") x=\"c\" ''d''",
                "`` a '' f ( `` b '' ) x= '' c '' `` d ''",
            ),
            ("“É” «b» it’s 税率", "“ é ” « b » it ’ s 税率"),
            (
                "Use self.items. (Or not.) Done.",
                "use self.items . ( or not . ) done .",
            ),
            (
                "int vs. float, e.g. here etc. vs.",
                "int vs. float , e.g . here etc . vs .",
            ),
            (
                "Step 1. then plan b. or 2. `x`",
                "step 1. then plan b. or 2 . ` x `",
            ),
            (
                "It's I'm we'd he'll you're I've don't",
                "it 's i 'm we 'd he 'll you 're i 've do n't",
            ),
            (
                "the users' 'x' and 'name' o'clock",
                "the users ' ' x ' and 'name ' o'clock",
            ),
            (
                "Cannot gimme gonna gotta lemme wanna",
                "can not gim me gon na got ta lem me wan na",
            ),
        ] {
            assert_eq!(tokens(text).join(" "), expected, "{text:?}");
        }
    }

    #[test]
    fn the_abbreviations_can_be_searched() {
        assert!(ABBREVIATIONS.is_sorted());
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn only_spaces_are_lost_and_only_quotes_change(text in "([a-c1 .,:'\"`()\n-]|n't|\\PC){0,40}") {
            let tokens = tokens(&text);
            prop_assert!(tokens.iter().all(|token| !token.is_empty() && !token.contains(char::is_whitespace)));
            let kept = |text: &str| text.replace(|letter: char| letter.is_whitespace() || "\"'`".contains(letter), "");
            prop_assert_eq!(kept(&tokens.concat()), kept(&text.to_lowercase()));
        }
    }
}
