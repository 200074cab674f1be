//! Finds the JSON answer in a model's reply. It never guesses: a reply that is cut off, or that
//! holds two different answers, is refused, and nothing is salvaged from it.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// What follows the last line like this is the answer, and what precedes it is reasoning.
const MARKER: &str = "===FINAL_OUTPUT_BEGIN===";

/// Reads the one object in `reply` that has any of `fields`.
pub fn parse<T: DeserializeOwned>(reply: &str, fields: &[&str]) -> Result<T, String> {
    let answer = Value::Object(object(reply, fields)?);
    // Keeping track of the place of a fault is slow, so that is done only once there is one.
    T::deserialize(&answer)
        .or_else(|_| serde_path_to_error::deserialize(answer))
        .map_err(|error| error.to_string())
}

fn object(reply: &str, fields: &[&str]) -> Result<Map<String, Value>, String> {
    let text = after_marker(reply);
    let mut found = None;
    let mut span = 0..0;
    // This collects all the text that is not part of a complete object.
    let mut prose = String::new();
    let mut position = 0;
    while let Some(start) = text[position..].find('{').map(|offset| position + offset) {
        let mut values =
            serde_json::Deserializer::from_str(&text[start..]).into_iter::<Map<String, Value>>();
        let Some(Ok(object)) = values.next() else {
            prose.push_str(&text[position..=start]);
            position = start + 1;
            continue;
        };
        prose.push_str(&text[position..start]);
        position = start + values.byte_offset();
        if fields.iter().any(|field| object.contains_key(*field)) {
            if found.as_ref().is_some_and(|earlier| *earlier != object) {
                return Err("it holds two different answers".to_owned());
            }
            found = Some(object);
            span = start..position;
        }
    }
    prose.push_str(&text[position..]);
    if names_a_field(&prose, fields) || ends_in_an_object(&text[span.end..]) {
        return Err("its JSON is invalid or cut off".to_owned());
    }
    let found = found.ok_or_else(|| format!("it holds no JSON object with `{}`", fields[0]))?;
    if is_quoted_in_passing(&text[..span.start], &text[span.end..]) {
        return Err("its only JSON is quoted in passing".to_owned());
    }
    Ok(found)
}

/// Whether an object with this text before and after it stands in the middle of a sentence.
fn is_quoted_in_passing(before: &str, after: &str) -> bool {
    let has_words = |text: &str| text.replace("```json", "").contains(char::is_alphanumeric);
    let start_of_line = before.rsplit('\n').next().unwrap_or_default();
    let rest_of_line = after.lines().next().unwrap_or_default();
    (has_words(start_of_line) && has_words(after)) || has_words(rest_of_line)
}

fn after_marker(reply: &str) -> &str {
    let mut line_start = reply.len();
    for line in reply.split_inclusive('\n').rev() {
        line_start -= line.len();
        // A marker that follows a quotation mark on its line may be inside a JSON string.
        let unquoted = line.split('"').next().unwrap_or_default();
        if let Some(offset) = unquoted.rfind(MARKER) {
            return &reply[line_start + offset + MARKER.len()..];
        }
    }
    reply
}

/// Whether one of `fields` appears as a JSON key outside every complete object. If so, the real
/// answer is broken, and any complete object is only a draft or a part of it.
fn names_a_field(prose: &str, fields: &[&str]) -> bool {
    fields.iter().any(|field| {
        let quoted = format!("\"{field}\"");
        prose
            .match_indices(&quoted)
            .any(|(start, _)| prose[start + quoted.len()..].trim_start().starts_with(':'))
    })
}

fn ends_in_an_object(text: &str) -> bool {
    text.rfind('{').is_some_and(|start| {
        serde_json::from_str::<Value>(&text[start..]).is_err_and(|error| error.is_eof())
    })
}

/// Puts the entries of an answer in order, if there is exactly one for each of `count` items.
pub fn one_for_each<T>(
    mut entries: Vec<T>,
    count: usize,
    index: impl Fn(&T) -> usize,
) -> Result<Vec<T>, String> {
    entries.sort_by_key(&index);
    if entries.iter().map(index).eq(0..count) {
        Ok(entries)
    } else {
        Err(format!(
            "it does not have exactly one entry for each of the {count} items"
        ))
    }
}

/// The one of `allowed` that `value` spells, in any letter case.
pub fn one_of(value: &str, allowed: &[&'static str]) -> Result<&'static str, String> {
    let spelt = value.trim().to_lowercase().replace([' ', '-'], "_");
    allowed
        .iter()
        .find(|known| **known == spelt)
        .copied()
        .ok_or_else(|| format!("`{value}` is not one of: {}", allowed.join(", ")))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn read(reply: &str) -> Result<Value, String> {
        parse(reply, &["verdicts"])
    }

    #[test]
    fn an_answer_is_found_however_it_is_wrapped() {
        let answer = json!({"verdicts": ["use ```x``` and } or ===FINAL_OUTPUT_BEGIN==="]});
        for reply in [
            format!("{answer}"),
            format!("```json\r\n{answer:#}\r\n```\r\nDone."),
            format!("The code `fn f() {{ g({{\"a\": 1}}) }}` is fine.\n{answer}"),
            format!("Draft: {{\"verdicts\": []}}\n**{MARKER}**\n```\n{answer}\n```"),
            format!("{answer}\nOnce more: {answer}"),
        ] {
            assert_eq!(read(&reply).as_ref(), Ok(&answer), "{reply}");
        }
    }

    #[test]
    fn no_prefix_of_an_answer_is_taken_for_one() {
        let answer = r#"{"verdicts": [{"verdict": "match", "reasoning": "as in {\"verdicts\": []}"}, {"verdict": "match"}]}"#;
        for before in [
            "",
            "A draft: {\"verdicts\": []}\n",
            "A draft: {\"verdicts\": []}\n===FINAL_OUTPUT_BEGIN===\n",
        ] {
            for end in 1..answer.len() {
                assert!(
                    read(&format!("{before}{}", &answer[..end])).is_err(),
                    "{before}{}",
                    &answer[..end]
                );
            }
        }
    }

    #[test]
    fn what_is_not_one_clear_answer_is_refused() {
        for (reply, problem) in [
            ("No findings.", "it holds no JSON object with `verdicts`"),
            ("{}", "it holds no JSON object with `verdicts`"),
            (r#"{"verdicts": [1,]}"#, "its JSON is invalid or cut off"),
            (
                r#"{"verdicts": ["say "x""]} {"verdicts": []}"#,
                "its JSON is invalid or cut off",
            ),
            (
                r#"With nothing, I say {"verdicts": []}. Now, line 12 has a bug where the"#,
                "its only JSON is quoted in passing",
            ),
            (
                "With nothing, I say {\"verdicts\": []}\nNow, line 12",
                "its only JSON is quoted in passing",
            ),
            (
                r#"{"verdicts": [1]} for example {"verdicts": [2]}"#,
                "it holds two different answers",
            ),
        ] {
            assert_eq!(read(reply).unwrap_err(), problem);
        }
    }

    proptest! {
        #![proptest_config(crate::metrics::seeded())]

        #[test]
        fn an_answer_after_the_marker_is_read_whole_or_not_at_all(
            before in r#"([a-z {}"\n:]|\{"verdicts": 1\}|===FINAL_OUTPUT_BEGIN===){0,20}"#,
            inside in r#"([é🦀 {}"`\\\n]|===FINAL_OUTPUT_BEGIN===){0,12}"#,
            cut: prop::sample::Index,
        ) {
            let answer = json!({"verdicts": [inside, {"nested": inside}]});
            let reply = |answer: &str| read(&format!("{before}\n{MARKER}\n```json\n{answer}"));
            let whole = answer.to_string();
            prop_assert_eq!(reply(&whole), Ok(answer));
            let start: String = whole.chars().take(cut.index(whole.chars().count())).collect();
            prop_assert!(reply(&start).is_err(), "{start}");
        }
    }
}
