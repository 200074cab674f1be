//! What an issue's text offers: terms, names, paths and stack frames.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::retrieval::paths::Language;
use crate::retrieval::terms::{self, Bag, Term, Tokenizer};

const LONGEST_TITLE: usize = 240;
/// How much a name counts if nothing marks it as code, since it may be plain English.
const PLAIN_WORD: f64 = 0.3;

pub struct Query {
    pub title: Vec<(Term, f64)>,
    /// The terms of the whole text, with those of the title added again at double weight.
    pub all: Vec<(Term, f64)>,
    /// Words as they are spelled, each with how sure it is to be a name from the code.
    pub names: BTreeMap<String, f64>,
    pub title_names: BTreeMap<String, f64>,
    /// Paths of source files, outside stack traces.
    pub paths: Vec<String>,
    /// Names such as `shop.cart.Cart`, written as paths.
    pub qualified: Vec<String>,
    /// The paths in stack traces, innermost first.
    pub frames: Vec<String>,
}

impl Query {
    pub fn new(text: &str, tokenizer: &mut Tokenizer) -> Self {
        // Comments hold the instructions of an issue template.
        static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?-->"));
        static PATH: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r#"([A-Za-z0-9_./\\-]+\.[a-z]+)(", line [0-9]|:[0-9]| in [A-Za-z_<]+[(>])?"#)
        });
        static QUALIFIED: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"[A-Za-z0-9_]+(?:(?:\.|::)[A-Za-z0-9_]+)+"));

        let text = COMMENT.replace_all(text, "");
        let title: String = text
            .trim_start()
            .lines()
            .next()
            .unwrap_or_default()
            .chars()
            .take(LONGEST_TITLE)
            .collect();
        let mut paths = Vec::new();
        let mut frames = Vec::new();
        for found in PATH.captures_iter(&text) {
            let path = found[1].replace('\\', "/");
            match Language::from_path(&path) {
                // Python alone prints the innermost frame last.
                Some(Language::Python) if found.get(2).is_some() => frames.insert(0, path),
                Some(_) if found.get(2).is_some() => frames.push(path),
                Some(_) => paths.push(path),
                None => {}
            }
        }
        let qualified = QUALIFIED
            .find_iter(&text)
            .map(|name| name.as_str().replace("::", "/").replace('.', "/"));
        let title_terms = damped(&tokenizer.bag(&title));
        let title_boost = title_terms
            .iter()
            .map(|(term, weight)| (*term, 2.0 * weight));
        Self {
            all: damped(&tokenizer.bag(&text))
                .into_iter()
                .chain(title_boost)
                .collect(),
            title: title_terms,
            names: names(&text),
            title_names: names(&title),
            qualified: qualified.collect(),
            paths,
            frames,
        }
    }
}

/// The text outside code fences: what the writer says, without the example's scaffolding.
pub fn prose(text: &str) -> String {
    text.split("```").step_by(2).collect::<Vec<_>>().join("\n")
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// A long log repeats its words, and should not drown the rest.
fn damped(bag: &Bag) -> Vec<(Term, f64)> {
    bag.counts
        .iter()
        .map(|(term, count)| (*term, 1.0 + libm::log(f64::from(*count))))
        .collect()
}

fn names(text: &str) -> BTreeMap<String, f64> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"([`.])?([A-Za-z_][A-Za-z0-9_]+)([`(])?"));
    let mut names = BTreeMap::new();
    for found in WORD.captures_iter(text) {
        let is_code =
            found.get(1).or(found.get(3)).is_some() || terms::parts(&found[2]) != [&found[2]];
        let confidence = names.entry(found[2].to_owned()).or_insert(PLAIN_WORD);
        if is_code {
            *confidence = 1.0;
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_come_innermost_first_in_every_language() {
        for (trace, frames) in [
            (
                "File \"C:\\app\\outer.py\", line 3, in f\nFile \"inner.py\", line 9",
                "inner.py /app/outer.py",
            ),
            (
                "at a.Inner.f(Inner.java:9)\nat a.Outer.g(Outer.java:3)",
                "Inner.java Outer.java",
            ),
            (
                "at f (/app/inner.js:9:1)\nat g (outer.ts:3:1)",
                "/app/inner.js outer.ts",
            ),
            ("panicked at src/inner.rs:9:5", "src/inner.rs"),
            (
                "\t/app/inner.go:9 +0x1d\n\t/app/outer.go:3",
                "/app/inner.go /app/outer.go",
            ),
            (
                "lib/inner.rb:9:in 'f'\nsee notes.txt:3 and cart.rb <!-- or a.rb:1 -->",
                "lib/inner.rb",
            ),
        ] {
            assert_eq!(
                Query::new(trace, &mut Tokenizer::for_parts())
                    .frames
                    .join(" "),
                frames
            );
        }
    }
}
