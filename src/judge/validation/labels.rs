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

/// By the index of the reference comment. Unrated ones are absent.
pub(super) type Labels = BTreeMap<usize, Label>;

#[derive(Deserialize)]
struct Typed {
    verdicts: Vec<Entry>,
}

/// A misspelt field is a missing one, and not a blank label.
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

    /// Where the judge put its summary, a rater gets the comment itself.
    fn blank_label(&self, index: usize) -> Value {
        let reference = &self.judged.case.references[index];
        json!({
            "human_comment_index": index, "human_file": reference.file_path, "human_line": reference.line_number,
            "human_summary": reference.body, "verdict": null, "matched_ai_comment_index": null, "reasoning": null,
        })
    }

    pub fn labels(&self) -> Result<Labels> {
        let mend = |error: Error| {
            error.hint(
                "write \"match\" with the index of an AI comment, or \"no_match\" with null; two nulls leave it unrated",
            )
        };
        let (mut labels, mut seen) = (Labels::new(), Vec::new());
        for entry in self
            .read::<Typed>(layout::VERDICTS)
            .map_err(mend)?
            .into_iter()
            .flat_map(|file| file.verdicts)
        {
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
            let label =
                label(&entry, &self.judged.review).map_err(|problem| mend(fault(&problem)))?;
            if label == Some(Label::Match(None)) {
                self.pool.project.warn(format!(
                    "{}: the match for comment {index} names no AI comment",
                    self.sample.name()
                ));
            }
            labels.extend(label.map(|label| (index, label)));
        }
        Ok(labels)
    }

    /// Changes one entry of the file as it is now, and keeps all else that it holds.
    pub fn save_label(&self, index: usize, label: Label) -> Result<()> {
        self.labels()?;
        let path = self.path.join(layout::VERDICTS);
        let mut file = self
            .read(layout::VERDICTS)?
            .unwrap_or_else(|| self.blank_labels());
        let entries = file.get_mut("verdicts").and_then(Value::as_array_mut);
        let entries = entries.filter(|entries| entries.iter().all(Value::is_object));
        let entries =
            entries.ok_or_else(|| Error::in_file(&path, "`verdicts` is not a list of objects"))?;
        let at = entries
            .iter()
            .position(|entry| number(&entry["human_comment_index"]) == Some(index))
            .unwrap_or_else(|| {
                entries.push(self.blank_label(index));
                entries.len() - 1
            });
        let (verdict, matched) = match label {
            Label::Match(matched) => (Finding::Match, matched),
            Label::NoMatch => (Finding::NoMatch, None),
        };
        entries[at]["verdict"] = json!(class_name(verdict));
        entries[at]["matched_ai_comment_index"] = json!(matched);
        text::write(&path, &json::pretty(&file))
    }
}

/// What was typed, whether in quotes or not. `None` for a blank.
fn typed(value: &Value) -> Option<String> {
    let text = value
        .as_str()
        .map_or_else(|| value.to_string(), |text| text.trim().to_lowercase());
    (!matches!(&*text, "" | "null")).then_some(text)
}

fn number(value: &Value) -> Option<usize> {
    typed(value)?.trim_end_matches(".0").parse().ok()
}

fn label(entry: &Entry, review: &Review) -> Result<Option<Label>, String> {
    let known = number(&entry.matched_ai_comment_index).filter(|index| review.has_comment(*index));
    let named = typed(&entry.matched_ai_comment_index);
    let matched = named
        .map(|text| known.ok_or(format!("the review has no AI comment {text}")))
        .transpose()?;
    match (
        typed(&entry.verdict)
            .map(|text| text.replace([' ', '\u{a0}', '_', '-', '.'], ""))
            .as_deref(),
        matched,
    ) {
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
        label(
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
