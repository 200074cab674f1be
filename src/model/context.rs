//! Which files of the repository a condition puts into its reviewer's prompt.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The default limit, in characters, on the issue, the diff and the files together. That is about 100,000 tokens.
pub const DEFAULT_LIMIT: usize = 400_000;

/// As the config spells it: `oracle`, `bm25_k5`, `all_k10_skeleton`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Context {
    pub source: Source,
    pub is_skeleton: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Source {
    #[default]
    None,
    /// The files that the change touches.
    Oracle,
    /// Also those that the PR touched later, which hints at what its reviewers asked for.
    OracleMerged,
    Bm25(usize),
    Code(usize),
    All(usize),
}

/// A file of a context, and how much of it was shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ShownFile {
    pub path: String,
    pub lines: usize,
    pub lines_left_out: usize,
}

impl Context {
    pub fn has_files(self) -> bool {
        self.source != Source::None
    }
}

impl FromStr for Context {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let normalized = text
            .trim()
            .to_lowercase()
            .replace(['-', ' '], "_")
            .replace("__", "_");
        let is_skeleton = normalized.ends_with("_skeleton");
        let name = normalized.strip_suffix("_skeleton").unwrap_or(&normalized);
        let source = match (name, split_file_count(name)) {
            ("none", _) if !is_skeleton => Source::None,
            ("oracle", _) => Source::Oracle,
            ("oracle_merged", _) => Source::OracleMerged,
            (_, Some(("bm25", k))) => Source::Bm25(k),
            (_, Some(("code", k))) => Source::Code(k),
            (_, Some(("all", k))) => Source::All(k),
            _ => {
                return Err(format!(
                    "`{text}` is not a context: write none, oracle, oracle_merged, or a number of files as in bm25_k5, \
                     code_k5 or all_k10; after any but none, `_skeleton` may follow"
                ));
            }
        };
        Ok(Self {
            source,
            is_skeleton,
        })
    }
}

/// Splits `bm25_k5` into `bm25` and 5. The number of files must be above 0.
fn split_file_count(text: &str) -> Option<(&str, usize)> {
    let (name, count) = text.split_once("_k")?;
    let count = count.parse().ok()?;
    if count > 0 { Some((name, count)) } else { None }
}

impl TryFrom<String> for Context {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.source {
            Source::None => write!(f, "none"),
            Source::Oracle => write!(f, "oracle"),
            Source::OracleMerged => write!(f, "oracle_merged"),
            Source::Bm25(k) => write!(f, "bm25_k{k}"),
            Source::Code(k) => write!(f, "code_k{k}"),
            Source::All(k) => write!(f, "all_k{k}"),
        }?;
        f.write_str(if self.is_skeleton { "_skeleton" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_context_has_one_name_however_it_is_typed() {
        for (typed, name) in [
            ("None", "none"),
            ("oracle-merged", "oracle_merged"),
            ("oracle skeleton", "oracle_skeleton"),
            ("BM25__k5__skeleton", "bm25_k5_skeleton"),
            (" code_k12", "code_k12"),
            ("all_k1", "all_k1"),
        ] {
            assert_eq!(typed.parse::<Context>().unwrap().to_string(), name);
        }
        for typed in [
            "",
            "bm25",
            "bm25_k0",
            "all_k-1",
            "oracle_k5",
            "none_skeleton",
            "skeleton",
        ] {
            assert!(typed.parse::<Context>().is_err(), "{typed}");
        }
    }
}
