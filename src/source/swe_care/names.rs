//! SWE-CARE's file names, which are all that says whose predictions a file holds.

use crate::model::folder_name::plain_name;

/// The model and the setting in `{dataset}__{source}[__k{k}][__skeleton]__{model}`.
pub fn model_and_setting(stem: &str) -> Option<(String, String)> {
    let parts: Vec<&str> = stem.split("__").collect();
    let is_count = |part: &str| {
        part.strip_prefix('k')
            .is_some_and(|count| count.parse::<u32>().is_ok())
    };
    let (start, mut end) = (1..parts.len()).find_map(|index| match parts[index..] {
        ["none" | "oracle" | "oracle_merged" | "unknown", ..] => Some((index, index + 1)),
        ["bm25" | "all" | "code", count, ..] if is_count(count) => Some((index, index + 2)),
        _ => None,
    })?;
    if parts.get(end) == Some(&"skeleton") {
        end += 1;
    }
    let model = parts[end..].join("__");
    if model.is_empty() {
        return None;
    }
    Some((model, parts[start..end].join("_")))
}

pub const DATASET: &str = "code_review_task_instances";

/// `{dataset}__{source}[__k{k}][__skeleton]`
pub fn text_stem(setting: &str) -> String {
    format!(
        "{DATASET}__{}",
        plain_name(setting)
            .replace("_k", "__k")
            .replace("_skeleton", "__skeleton")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_the_model_and_the_setting() {
        for (stem, expected) in [
            (
                "min__oracle__deepseek-reasoner",
                Some(("deepseek-reasoner", "oracle")),
            ),
            (
                "own__set__bm25__k5__skeleton__org_model__v2",
                Some(("org_model__v2", "bm25_k5_skeleton")),
            ),
            ("all__all__k10__none", Some(("none", "all_k10"))),
            ("set__none__kimi", Some(("kimi", "none"))),
            ("set__code__review__none__m2", Some(("m2", "none"))),
            ("set__bm25__k5", None),
            ("oracle__model", None),
            ("predictions", None),
        ] {
            let found = model_and_setting(stem);
            if let Some((model, setting)) = &found {
                assert_eq!(
                    model_and_setting(&format!("{}__{model}", text_stem(setting))),
                    found
                );
            }
            assert_eq!(
                found
                    .as_ref()
                    .map(|(model, setting)| (&**model, &**setting)),
                expected,
                "{stem}"
            );
        }
    }
}
