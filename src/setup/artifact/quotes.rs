//! Finds where some texts quote others.
//!
//! A quotation seldom keeps its form: it is indented, wrapped, escaped as JSON, or has a diff's signs or line numbers
//! before its lines. So only letters and digits are compared.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

/// Texts are indexed in blocks of this many bytes, so any run of twice as many holds a whole block.
const BLOCK: usize = 16;
/// A block is indexed this often in one text. Without a bound, a long run of one letter would take quadratic time.
const REPEATS: usize = 8;

/// A line's start with any line number, another escape, or an escaped character. An escape can be escaped again.
static NOT_CONTENT: LazyLock<Regex> = LazyLock::new(|| {
    let line_start = r"(?:\A|\n|\\+n)(?:[ +>-]*[0-9]+(?:\t|\\+t|→|\\+u2192|[:|-]| \|))?";
    Regex::new(&format!(
        r"{line_start}|\\+[rt]|\\+u(?<code>[[:xdigit:]]{{4}})"
    ))
    .expect("the pattern is valid")
});

/// A text with its letters and digits.
struct Letters<'a> {
    text: &'a str,
    bytes: Vec<u8>,
    /// For each of `bytes`, where in `text` its character is written.
    places: Vec<Range<usize>>,
}

impl<'a> Letters<'a> {
    fn new(text: &'a str) -> Self {
        let mut letters = Self {
            text,
            bytes: Vec::new(),
            places: Vec::new(),
        };
        let mut start = 0;
        for found in NOT_CONTENT.captures_iter(text) {
            let whole = found.get_match().range();
            letters.push_plain(start..whole.start);
            let code = found
                .name("code")
                .and_then(|code| u32::from_str_radix(code.as_str(), 16).ok());
            if let Some(character) = code.and_then(char::from_u32) {
                letters.push(character, whole.clone());
            }
            start = whole.end;
        }
        letters.push_plain(start..text.len());
        letters
    }

    fn push_plain(&mut self, span: Range<usize>) {
        for (offset, character) in self.text[span.clone()].char_indices() {
            let start = span.start + offset;
            self.push(character, start..start + character.len_utf8());
        }
    }

    fn push(&mut self, character: char, place: Range<usize>) {
        if character.is_alphanumeric() {
            self.bytes
                .extend(character.encode_utf8(&mut [0; 4]).bytes());
            self.places.resize(self.bytes.len(), place);
        }
    }

    /// The part of the text that a run of `bytes` is from.
    fn span(&self, start: usize, length: usize) -> Range<usize> {
        self.places[start].start..self.places[start + length - 1].end
    }
}

pub struct Quote {
    /// The index of the text that quotes.
    pub text: usize,
    pub span: Range<usize>,
    /// Its length there or in its source, whichever is less.
    pub characters: usize,
    pub source: String,
}

pub struct Finder<'a> {
    texts: Vec<Letters<'a>>,
    /// Where each block stands: the index of a text, and the place among its letters.
    blocks: HashMap<[u8; BLOCK], Vec<(usize, usize)>>,
    /// For each text, the runs of its letters that are known to be quotations.
    quoted: Vec<Vec<Range<usize>>>,
    shortest: usize,
    quotes: Vec<Quote>,
}

impl<'a> Finder<'a> {
    /// Looks in `texts` for quotations of `shortest` characters or more.
    pub fn new(texts: impl Iterator<Item = &'a str>, shortest: usize) -> Self {
        let texts: Vec<Letters> = texts.map(Letters::new).collect();
        let mut blocks: HashMap<[u8; BLOCK], Vec<(usize, usize)>> = HashMap::default();
        for (index, letters) in texts.iter().enumerate() {
            for (number, block) in letters.bytes.as_chunks().0.iter().enumerate() {
                let places = blocks.entry(*block).or_default();
                let in_this_text = places.iter().rev().take_while(|(text, _)| *text == index);
                if in_this_text.count() < REPEATS {
                    places.push((index, number * BLOCK));
                }
            }
        }
        Self {
            quoted: vec![Vec::new(); texts.len()],
            texts,
            blocks,
            shortest,
            quotes: Vec::new(),
        }
    }

    /// Notes the quotations of `source`, which is called `name`.
    pub fn search(&mut self, name: &str, source: &str) {
        if source.len() < self.shortest {
            return;
        }
        let source = Letters::new(source);
        for (source_place, block) in source.bytes.windows(BLOCK).enumerate() {
            for &(text, place) in self.blocks.get(block).into_iter().flatten() {
                if self.quoted[text]
                    .iter()
                    .any(|run| run.start <= place && place + BLOCK <= run.end)
                {
                    continue;
                }
                let Run {
                    letters,
                    span,
                    characters,
                } = shared_run(&self.texts[text], place, &source, source_place);
                if characters >= self.shortest {
                    self.quoted[text].push(letters);
                    self.quotes.push(Quote {
                        text,
                        span,
                        characters,
                        source: name.to_owned(),
                    });
                }
            }
        }
    }

    /// In the order of the texts. One that lies within another is left out.
    pub fn quotes(mut self) -> Vec<Quote> {
        self.quotes.sort_by_key(|quote| {
            (
                quote.text,
                quote.span.start,
                std::cmp::Reverse(quote.span.end),
            )
        });
        self.quotes.dedup_by(|later, earlier| {
            later.text == earlier.text && later.span.end <= earlier.span.end
        });
        self.quotes
    }
}

/// A part of a text that its source has too.
struct Run {
    /// Among the text's letters.
    letters: Range<usize>,
    /// In the text itself.
    span: Range<usize>,
    characters: usize,
}

/// The whole run around a block that both have.
fn shared_run(text: &Letters, place: usize, source: &Letters, source_place: usize) -> Run {
    let before = common_prefix(
        text.bytes[..place].iter().rev(),
        source.bytes[..source_place].iter().rev(),
    )
    .count();
    let length =
        before + common_prefix(&text.bytes[place..], &source.bytes[source_place..]).count();
    let span = text.span(place - before, length);
    let source_span = source.span(source_place - before, length);
    let inner = text.text[span.clone()]
        .chars()
        .count()
        .min(source.text[source_span.clone()].chars().count());

    // The spaces and signs at its two ends are part of it, as far as they are the same.
    let leading = common_prefix(
        text.text[..span.start].chars().rev(),
        source.text[..source_span.start].chars().rev(),
    );
    let trailing = common_prefix(
        text.text[span.end..].chars(),
        source.text[source_span.end..].chars(),
    );
    let leading: String = leading.collect();
    let trailing: String = trailing.collect();
    Run {
        letters: place - before..place - before + length,
        span: span.start - leading.len()..span.end + trailing.len(),
        characters: leading.chars().count() + inner + trailing.chars().count(),
    }
}

/// The items with which both begin.
fn common_prefix<T: PartialEq>(
    one: impl IntoIterator<Item = T>,
    other: impl IntoIterator<Item = T>,
) -> impl Iterator<Item = T> {
    one.into_iter()
        .zip(other)
        .take_while(|(left, right)| left == right)
        .map(|(left, _)| left)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Twelve lines of code, each of 41 characters with its line end.
    fn source() -> String {
        (10..22)
            .map(|number| format!("    total_{number} = price(\"café\", {number}) * 1.25;\n"))
            .collect()
    }

    fn lengths(text: &str, source: &str) -> Vec<usize> {
        let mut finder = Finder::new([text].into_iter(), 200);
        finder.search("source", source);
        finder
            .quotes()
            .iter()
            .map(|quote| quote.characters)
            .collect()
    }

    #[test]
    fn a_passage_counts_from_exactly_the_shortest_length() {
        for start in 0..45 {
            let quoting = |length| {
                format!(
                    "X{}X",
                    source()
                        .chars()
                        .skip(start)
                        .take(length)
                        .collect::<String>()
                )
            };
            assert_eq!(lengths(&quoting(200), &source()), [200], "{start}");
            assert!(lengths(&quoting(199), &source()).is_empty(), "{start}");
        }
    }

    #[test]
    fn a_quotation_is_found_in_the_forms_that_answers_give_it() {
        let source = source();
        let prefixed = |prefix: &dyn Fn(usize) -> String| -> String {
            source
                .lines()
                .zip(8..)
                .map(|(line, number)| format!("{}{line}\n", prefix(number)))
                .collect()
        };
        let escaped = |text: &str| serde_json::to_string(text).unwrap();
        let numbered = prefixed(&|number| format!("{number:>6}\t"));
        for text in [
            prefixed(&|_| "> +".to_owned()),
            prefixed(&|number| format!("{number:>6}→")),
            source.replace('\n', "\r\n"),
            source.replace('\n', " "),
            escaped(&source).replace('é', "\\u00e9"),
            escaped(&escaped(&numbered)),
        ] {
            let found = lengths(&format!("It says: \n{text} So it is wrong."), &source);
            assert!(matches!(found[..], [480..=492]), "{found:?} in {text}");
        }
    }

    #[test]
    fn short_quotations_do_not_add_up_and_a_repeated_letter_is_one_passage() {
        let interleaved: String = source()
            .lines()
            .map(|line| format!("{line} is wrong.\n"))
            .collect();
        assert!(lengths(&interleaved, &source()).is_empty());
        let letters = "a".repeat(50_000);
        assert_eq!(lengths(&letters, &letters), [50_000]);
    }
}
