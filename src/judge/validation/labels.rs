//! A sample's `verdicts.json`, which a rater fills in by key or by hand.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::Folder;
use crate::error::{Error, Result};
use crate::model::review::Review;
use crate::model::validation::Label;
use crate::model::validation::manifest::class_name;
use crate::model::verdict::Finding;
use crate::workspace::{json, layout, text};

/// Labels by the index of their reference comment. Unrated comments have no entry.
pub(super) type Labels = BTreeMap<usize, Label>;

#[derive(Deserialize)]
struct LabelsFile {
    verdicts: Vec<Entry>,
}

/// `verdict` has no default, so that a misspelt field name is an error and not a blank label.
#[derive(Deserialize)]
struct Entry {
    human_comment_index: Value,
    verdict: Value,
    #[serde(default)]
    matched_ai_comment_index: Value,
}

impl Folder<'_> {
    /// The reference comments to rate.
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.sample
            .verdicts
            .iter()
            .map(|drawn| drawn.human_comment_index)
    }

    pub(super) fn blank_labels(&self) -> Value {
        json!({"verdicts": self.indices().map(|index| self.blank_label(index)).collect::<Vec<_>>()})
    }

    /// `human_summary` holds the comment itself, because a rater must not see the judge's summary.
    fn blank_label(&self, index: usize) -> Value {
        let reference = &self.judged.case.references[index];
        json!({
            "human_comment_index": index, "human_file": reference.file_path, "human_line": reference.line_number,
            "human_summary": reference.body, "verdict": null, "matched_ai_comment_index": null, "reasoning": null,
        })
    }

    pub fn labels(&self) -> Result<Labels> {
        let with_format_hint = |error: Error| {
            error.hint(
                "write \"match\" with the index of an AI comment, or \"no_match\" with null; two nulls leave it unrated",
            )
        };
        let Some(file) = self
            .read::<LabelsFile>(layout::VERDICTS)
            .map_err(with_format_hint)?
        else {
            return Ok(Labels::new());
        };
        let mut labels = Labels::new();
        let mut seen = Vec::new();
        for entry in file.verdicts {
            let fault = |problem: &str| {
                Error::in_file(
                    &self.path.join(layout::VERDICTS),
                    format!("comment {}: {problem}", entry.human_comment_index),
                )
            };
            let is_free =
                |index: &usize| !seen.contains(index) && *index < self.judged.case.references.len();
            let Some(index) = number(&entry.human_comment_index).filter(is_free) else {
                return Err(fault("it is listed twice, or there is no such reference comment")
                    .hint("keep one entry for each reference comment, with the `human_comment_index` that it had"));
            };
            seen.push(index);
            let label = parse_label(&entry, &self.judged.review)
                .map_err(|problem| with_format_hint(fault(&problem)))?;
            if label == Some(Label::Match(None)) {
                self.pool.project.warn(format!(
                    "{}: the match for comment {index} names no AI comment",
                    self.sample.name()
                ));
            }
            if let Some(label) = label {
                labels.insert(index, label);
            }
        }
        Ok(labels)
    }

    /// Reads the file again and changes one entry, so that edits made by hand are kept.
    pub fn save_label(&self, index: usize, label: Label) -> Result<()> {
        // A file with a mistake in it is reported, and not overwritten.
        self.labels()?;
        let path = self.path.join(layout::VERDICTS);
        let mut file = self
            .read(layout::VERDICTS)?
            .unwrap_or_else(|| self.blank_labels());
        let entries = match file.get_mut("verdicts") {
            Some(Value::Array(entries)) if entries.iter().all(Value::is_object) => entries,
            _ => return Err(Error::in_file(&path, "`verdicts` is not a list of objects")),
        };
        let existing = entries
            .iter()
            .position(|entry| number(&entry["human_comment_index"]) == Some(index));
        let entry = match existing {
            Some(position) => &mut entries[position],
            None => {
                entries.push(self.blank_label(index));
                entries.last_mut().expect("an entry was just added")
            }
        };
        let (verdict, matched) = match label {
            Label::Match(matched) => (Finding::Match, matched),
            Label::NoMatch => (Finding::NoMatch, None),
        };
        entry["verdict"] = json!(class_name(verdict));
        entry["matched_ai_comment_index"] = json!(matched);
        text::write(&path, &json::pretty(&file))
    }
}

/// What was typed, whether in quotes or not. `None` for a blank.
fn typed(value: &Value) -> Option<String> {
    let text = match value.as_str() {
        Some(text) => text.trim().to_lowercase(),
        None => value.to_string(),
    };
    if text.is_empty() || text == "null" {
        None
    } else {
        Some(text)
    }
}

fn number(value: &Value) -> Option<usize> {
    typed(value)?.trim_end_matches(".0").parse().ok()
}

/// The AI comment that the entry names, if it names one.
fn matched_comment(entry: &Entry, review: &Review) -> Result<Option<usize>, String> {
    let Some(text) = typed(&entry.matched_ai_comment_index) else {
        return Ok(None);
    };
    match number(&entry.matched_ai_comment_index) {
        Some(index) if review.has_comment(index) => Ok(Some(index)),
        _ => Err(format!("the review has no AI comment {text}")),
    }
}

fn parse_label(entry: &Entry, review: &Review) -> Result<Option<Label>, String> {
    let matched = matched_comment(entry, review)?;
    let verdict =
        typed(&entry.verdict).map(|text| text.replace([' ', '\u{a0}', '_', '-', '.'], ""));
    match (verdict.as_deref(), matched) {
        (None, None) => Ok(None),
        (Some("match"), _) => Ok(Some(Label::Match(matched))),
        (Some("nomatch"), None) => Ok(Some(Label::NoMatch)),
        (None | Some("nomatch"), Some(index)) => {
            Err(format!("it names AI comment {index}, but is not a match"))
        }
        (Some(_), _) => Err(format!("{} is not a verdict", entry.verdict)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(verdict: Value, matched_ai_comment_index: Value) -> Result<Option<Label>, String> {
        let review = crate::recipe::review::reply::read(
            r#"{"general_comments": [{"comment": "a"}, {"comment": "b"}]}"#,
        );
        parse_label(
            &Entry {
                human_comment_index: json!(0),
                verdict,
                matched_ai_comment_index,
            },
            &review.unwrap(),
        )
    }

    #[test]
    fn a_label_is_read_as_people_type_it() {
        for (verdict, matched, expected) in [
            (json!(null), json!(null), None),
            (json!(" "), json!(""), None),
            (json!("Match "), json!("1"), Some(Label::Match(Some(1)))),
            (json!("match"), json!(0.0), Some(Label::Match(Some(0)))),
            (json!("No match"), json!(null), Some(Label::NoMatch)),
            (json!("no-match."), json!("null"), Some(Label::NoMatch)),
        ] {
            assert_eq!(read(verdict, matched), Ok(expected));
        }
    }

    #[test]
    fn a_label_that_could_mean_anything_is_refused() {
        for (verdict, matched) in [
            (json!("partial"), json!(null)),
            (json!("match?"), json!(0)),
            (json!("!match"), json!(null)),
            (json!(true), json!(0)),
            (json!("match"), json!(2)),
            (json!("match"), json!(-1)),
            (json!("match"), json!([0, 1])),
            (json!("no_match"), json!(0)),
            (json!(null), json!(0)),
        ] {
            assert!(
                read(verdict.clone(), matched.clone()).is_err(),
                "{verdict} {matched}"
            );
        }
    }
}
