//! Turns a tool's own JSON into records with our names, by the paths that its `fields` give.

use serde_json::{Value, json};

use crate::config::tool::Fields;

/// A finding, and then the objects that it stands in, from the nearest outwards.
type Lineage<'a> = Vec<&'a Value>;

pub struct Mapped {
    pub records: Vec<Value>,
    /// The keys of `fields` whose path no finding has.
    pub unmatched: Vec<&'static str>,
}

/// `values` are the JSON values of one output.
pub fn map(values: &[Value], fields: &Fields) -> Result<Mapped, String> {
    let steps: Vec<&str> = match &fields.comments {
        Some(path) => path.split('.').collect(),
        None => Vec::new(),
    };
    let mut findings = Vec::new();
    for value in values {
        collect(value, &steps, &[], &mut findings)?;
    }

    let mut records = Vec::new();
    for (finding, number) in findings.iter().zip(1..) {
        let text = |path: &str| {
            find(finding, path)?
                .as_str()
                .map(str::trim)
                .filter(|text| !text.is_empty())
        };
        let Some(comment) = text(&fields.comment) else {
            let path = &fields.comment;
            return Err(format!(
                "finding {number} has no text at `{path}`, which `fields.comment` names"
            ));
        };
        let comment = match fields.title.as_deref().and_then(text) {
            Some(title) => format!("{title}: {comment}"),
            None => comment.to_owned(),
        };
        let value = |path: &Option<String>| find(finding, path.as_deref()?);
        records.push(json!({
            "comment": comment,
            "file": value(&fields.file),
            "line": value(&fields.line),
            "end_line": value(&fields.end_line),
            "severity": value(&fields.severity),
        }));
    }

    let mut unmatched = Vec::new();
    for (key, path) in [
        ("title", &fields.title),
        ("file", &fields.file),
        ("line", &fields.line),
        ("end_line", &fields.end_line),
        ("severity", &fields.severity),
    ] {
        if let Some(path) = path
            && !findings.is_empty()
            && findings.iter().all(|finding| find(finding, path).is_none())
        {
            unmatched.push(key);
        }
    }
    Ok(Mapped { records, unmatched })
}

/// Follows `steps` down from `value`, and into every item of each list on the way.
fn collect<'a>(
    value: &'a Value,
    steps: &[&str],
    around: &[&'a Value],
    findings: &mut Vec<Lineage<'a>>,
) -> Result<(), String> {
    if let Value::Array(items) = value {
        return items
            .iter()
            .try_for_each(|item| collect(item, steps, around, findings));
    }
    let lineage = [&[value], around].concat();
    let Some((step, rest)) = steps.split_first() else {
        findings.push(lineage);
        return Ok(());
    };
    // A tool that failed may still write an object, so only an empty list means that it found nothing.
    match value.get(step) {
        Some(inner @ (Value::Array(_) | Value::Object(_))) => {
            collect(inner, rest, &lineage, findings)
        }
        _ => Err(format!(
            "it has no list of findings at `{step}`, which `fields.comments` names"
        )),
    }
}

/// The value at `path` in the finding, or else in the nearest object around it that has one.
fn find<'a>(lineage: &Lineage<'a>, path: &str) -> Option<&'a Value> {
    let pointer = format!("/{}", path.replace('.', "/"));
    lineage
        .iter()
        .copied()
        .find_map(|value| value.pointer(&pointer))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mapped(output: Value, fields: Value) -> Result<Mapped, String> {
        map(&[output], &serde_json::from_value(fields).unwrap())
    }

    #[test]
    fn a_finding_takes_what_it_lacks_from_the_objects_around_it() {
        let output = json!([
            {"name": "a.js", "messages": [{"says": "One.", "rule": "R1", "spans": [{"row": 3}]}]},
            {"name": "b.js", "messages": []},
            {"name": "c.js", "messages": [{"says": "Two.", "rule": null}]},
        ]);
        let fields = json!({"comments": "messages", "comment": "says", "title": "rule", "file": "name",
            "line": "spans.0.row", "severity": "levle"});
        let Mapped { records, unmatched } = mapped(output, fields).unwrap();
        let found: Vec<Value> = records
            .iter()
            .map(|record| json!([record["file"], record["line"], record["comment"]]))
            .collect();
        assert_eq!(
            found,
            [
                json!(["a.js", 3, "R1: One."]),
                json!(["c.js", null, "Two."])
            ]
        );
        assert_eq!(unmatched, ["severity"]);
    }

    #[test]
    fn only_an_empty_list_is_silence() {
        let fields = json!({"comments": "review.issues", "comment": "says"});
        let silent = mapped(json!({"review": {"issues": []}}), fields.clone());
        assert!(silent.unwrap().records.is_empty());
        for output in [
            json!({}),
            json!({"error": "no credit"}),
            json!({"review": {"issues": null}}),
            json!({"review": {"issues": "none"}}),
            json!({"review": {"issues": [{"text": "Elsewhere."}]}}),
        ] {
            assert!(mapped(output.clone(), fields.clone()).is_err(), "{output}");
        }
    }
}
