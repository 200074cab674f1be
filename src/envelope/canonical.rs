//! RFC 8785 canonical JSON.
//!
//! Most of what a replay hashes is long strings, which the library copies piece by piece, and again for each object
//! around them. So it is left to write only the numbers, and a test holds the rest to what it would write.

use serde_json::Value;

pub fn write(value: &Value, json: &mut Vec<u8>) {
    match value {
        Value::String(text) => write_string(text, json),
        Value::Array(items) => {
            json.push(b'[');
            for (index, item) in items.iter().enumerate() {
                if index > 0 {
                    json.push(b',');
                }
                write(item, json);
            }
            json.push(b']');
        }
        Value::Object(fields) => {
            let mut sorted = Vec::from_iter(fields);
            sorted.sort_by(|(left, _), (right, _)| left.encode_utf16().cmp(right.encode_utf16()));
            json.push(b'{');
            for (index, (name, field)) in sorted.into_iter().enumerate() {
                if index > 0 {
                    json.push(b',');
                }
                write_string(name, json);
                json.push(b':');
                write(field, json);
            }
            json.push(b'}');
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {
            serde_json_canonicalizer::to_writer(value, json).expect("a JSON number is finite");
        }
    }
}

fn write_string(text: &str, json: &mut Vec<u8>) {
    let bytes = text.as_bytes();
    json.reserve(bytes.len() + bytes.len() / 8);
    // A fold has no early exit, so the compiler can look at many bytes at once.
    let has_other_control = bytes
        .iter()
        .fold(false, |found, &byte| found | (byte < b' ' && byte != b'\n'));
    if has_other_control {
        return serde_json::to_writer(json, text).expect("a vector takes any bytes");
    }
    json.push(b'"');
    let mut start = 0;
    for index in memchr::memchr3_iter(b'\n', b'"', b'\\', bytes) {
        json.extend_from_slice(&bytes[start..index]);
        match bytes[index] {
            b'\n' => json.extend_from_slice(b"\\n"),
            other => json.extend_from_slice(&[b'\\', other]),
        }
        start = index + 1;
    }
    json.extend_from_slice(&bytes[start..]);
    json.push(b'"');
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// U+FB33 sorts before U+1F600 in UTF-8, and after it in UTF-16.
    const NAME: &str = "[ab\"\n\u{fb33}\u{1f600}]{0,2}";
    const TEXT: &str = "[a/é\"\\\\\n\u{7f}\u{2028}]{0,40}|[a\"\\x00-\\x20]{0,6}";

    fn values() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            any::<Option<bool>>().prop_map(Value::from),
            any::<u64>().prop_map(Value::from),
            any::<f64>().prop_map(Value::from),
            TEXT.prop_map(Value::from),
        ];
        leaf.prop_recursive(3, 24, 6, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..6).prop_map(Value::from),
                prop::collection::vec((NAME, inner), 0..6).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(crate::metrics::seeded())]

        #[test]
        fn it_is_what_the_library_writes(value in values()) {
            let mut json = Vec::new();
            write(&value, &mut json);
            prop_assert_eq!(json, serde_json_canonicalizer::to_vec(&value).unwrap());
        }
    }
}
