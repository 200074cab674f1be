//! Applies a consolidation answer to a rule set, so that each rule keeps the PRs that it came from.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::metrics;
use crate::model::recipe::Recipe;
use crate::model::rules::{Rule, RuleEntry, RuleSet, one_line};
use crate::model::taxonomy::{self, DIMENSIONS};
use crate::prompt::answer;

/// A current rule (`R1`) or a candidate (`C1`), as the model is shown it.
pub struct Input<'a> {
    pub id: String,
    pub text: &'a str,
    pub source_prs: BTreeSet<u64>,
    /// Candidates have none yet.
    pub dimension: Option<&'static str>,
}

pub fn inputs<'a>(rules: &'a RuleSet, candidates: &[(u64, &'a str)]) -> Vec<Input<'a>> {
    let rules = rules.rules().iter().zip(1..).map(|(rule, number)| Input {
        id: format!("R{number}"),
        text: &rule.text,
        source_prs: rule.source_prs.clone(),
        dimension: Some(rule.dimension),
    });
    let candidates = candidates
        .iter()
        .zip(1..)
        .map(|((pr, text), number)| Input {
            id: format!("C{number}"),
            text,
            source_prs: [*pr].into(),
            dimension: None,
        });
    rules.chain(candidates).collect()
}

#[derive(Debug)]
pub struct Folded {
    pub rules: RuleSet,
    /// The answer cited no ids, so each rule's sources were found by likeness of text.
    pub sources_inferred: bool,
}

/// An answer either lists changes, each citing what it was made from, or is the whole new rule set
/// in plain strings, as the original artifact's prompt asks.
pub fn read(recipe: Recipe, reply: &str, inputs: &[Input]) -> Result<Folded, String> {
    let fields: Vec<&str> = DIMENSIONS
        .iter()
        .map(|dimension| dimension.name)
        .chain(["dropped"])
        .collect();
    let answer: Map<String, Value> = answer::parse(reply, &fields)?;
    let is_misspelt = |key: &&String| {
        taxonomy::dimension(key).is_none()
            && DIMENSIONS
                .iter()
                .any(|dimension| likeness(recipe, key, dimension.name) >= 0.5)
    };
    if let Some(key) = answer.keys().find(is_misspelt) {
        return Err(format!("`{key}` is not a dimension"));
    }
    let entries = RuleEntry::by_dimension(&answer)?;
    let sources_inferred =
        !entries.is_empty() && entries.iter().all(|(_, entry)| cited(entry).is_none());
    let rules = if sources_inferred {
        whole_set(recipe, &entries, inputs)
    } else {
        changed(&entries, &answer, inputs)?
    };
    let before = inputs
        .iter()
        .filter(|input| input.dimension.is_some())
        .count();
    // A few rules can fairly be merged into fewer. Losing half of many is a truncated answer.
    if rules.rules().len() * 2 < before && (before >= 6 || rules.rules().is_empty()) {
        return Err(format!(
            "it shrinks {before} rules to {}",
            rules.rules().len()
        ));
    }
    // Plain strings that leave most rules out are additions, and taking them for the whole would lose the rest.
    let is_kept = |old: &&Input| {
        rules
            .rules()
            .iter()
            .any(|new| new.text == old.text || likeness(recipe, &new.text, old.text) >= 0.7)
    };
    if sources_inferred
        && before >= 4
        && inputs[..before].iter().filter(is_kept).count() * 2 < before
    {
        return Err("it cites no ids, and leaves out most of the current rules".to_owned());
    }
    Ok(Folded {
        rules,
        sources_inferred,
    })
}

fn likeness(recipe: Recipe, a: &str, b: &str) -> f64 {
    match recipe {
        // This counts lengths in bytes, so two rules in Chinese are never more than a third alike.
        Recipe::One => strsim::sorensen_dice(&a.to_lowercase(), &b.to_lowercase()),
        _ => metrics::dice(a, b),
    }
}

fn cited(entry: &RuleEntry) -> Option<&[String]> {
    match entry {
        RuleEntry::Object { from, .. } => from.as_deref(),
        RuleEntry::Text(_) => None,
    }
}

fn changed(
    entries: &[(&'static str, RuleEntry)],
    answer: &Map<String, Value>,
    inputs: &[Input],
) -> Result<RuleSet, String> {
    #[derive(Deserialize)]
    struct Dropped {
        id: String,
    }
    let mut used = BTreeSet::new();
    let mut sources = |id: &String| {
        let input = inputs
            .iter()
            .find(|input| input.id.eq_ignore_ascii_case(id.trim()))
            .ok_or(format!("it cites the unknown id `{id}`"))?;
        used.insert(&input.id);
        Ok::<_, String>(&input.source_prs)
    };
    let mut made = Vec::new();
    for (dimension, entry) in entries {
        let from = cited(entry).filter(|from| !from.is_empty() && !entry.text().trim().is_empty());
        let from = from.ok_or("a rule is blank, or does not say what it was made from")?;
        let mut source_prs = BTreeSet::new();
        for id in from {
            source_prs.extend(sources(id)?);
        }
        made.push(Rule {
            dimension,
            text: entry.text().to_owned(),
            source_prs,
            ..Rule::default()
        });
    }
    let dropped =
        Option::<Vec<Dropped>>::deserialize(answer.get("dropped").unwrap_or(&Value::Null));
    for dropped in dropped
        .map_err(|error| format!("dropped: {error}"))?
        .unwrap_or_default()
    {
        sources(&dropped.id)?;
    }
    let mut rules = Vec::new();
    for input in inputs.iter().filter(|input| !used.contains(&input.id)) {
        let Some(dimension) = input.dimension else {
            return Err(format!(
                "it does not say what became of candidate {}",
                input.id
            ));
        };
        rules.push(Rule {
            dimension,
            text: input.text.to_owned(),
            source_prs: input.source_prs.clone(),
            ..Rule::default()
        });
    }
    rules.extend(made);
    Ok(RuleSet::new(rules))
}

/// Each input goes to the rule that is most like it, if that is like it at all, and each rule has at
/// least the input that is most like it.
fn whole_set(recipe: Recipe, entries: &[(&'static str, RuleEntry)], inputs: &[Input]) -> RuleSet {
    let texts: Vec<String> = entries
        .iter()
        .map(|(_, entry)| one_line(entry.text()))
        .collect();
    let mut sources = vec![BTreeSet::new(); texts.len()];
    for input in inputs {
        let nearest = match texts.iter().position(|text| text == input.text) {
            Some(index) => Some((index, 1.0)),
            None => highest(texts.iter().map(|text| likeness(recipe, text, input.text))),
        };
        if let Some((index, 0.5..)) = nearest {
            sources[index].extend(&input.source_prs);
        }
    }
    for (text, sources) in texts.iter().zip(&mut sources) {
        if sources.is_empty()
            && let Some((index, _)) = highest(
                inputs
                    .iter()
                    .map(|input| likeness(recipe, text, input.text)),
            )
        {
            sources.extend(&inputs[index].source_prs);
        }
    }
    let rules = entries.iter().zip(texts).zip(sources);
    RuleSet::new(rules.map(|(((dimension, _), text), source_prs)| Rule {
        dimension,
        text,
        source_prs,
        ..Rule::default()
    }))
}

/// The highest score, after its index. The first one wins a tie.
fn highest(scores: impl Iterator<Item = f64>) -> Option<(usize, f64)> {
    scores.enumerate().min_by(|(_, a), (_, b)| b.total_cmp(a))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fold(answer: Value) -> Result<Vec<(String, Vec<u64>)>, String> {
        let rules: RuleSet = serde_json::from_value(json!({
            "Code Defect": [{"text": "Close every file.", "source_prs": [1, 2]}],
            "Code Style": [{"text": "Name units in identifiers.", "source_prs": [3]}],
        }))
        .unwrap();
        let folded = read(
            Recipe::One,
            &answer.to_string(),
            &inputs(
                &rules,
                &[(7, "Close every socket."), (8, "Add a changelog entry.")],
            ),
        )?;
        Ok(folded
            .rules
            .rules()
            .iter()
            .map(|rule| (rule.text.clone(), rule.source_prs.iter().copied().collect()))
            .collect())
    }

    fn rule(text: &str, prs: &[u64]) -> (String, Vec<u64>) {
        (text.to_owned(), prs.to_vec())
    }

    #[test]
    fn a_merged_rule_has_all_its_sources_and_an_unnamed_one_stays() {
        let answer = json!({"Code Defect": [{"text": "Release resources.", "from": ["R1", "c1"]}], "dropped": [{"id": "C2"}]});
        assert_eq!(
            fold(answer).unwrap(),
            [
                rule("Release resources.", &[1, 2, 7]),
                rule("Name units in identifiers.", &[3])
            ]
        );
    }

    #[test]
    fn a_whole_set_in_plain_strings_keeps_sources_by_likeness() {
        let answer = json!({"Code Defect": ["Close every file and socket."], "Code Style": ["Name units in identifiers.", "Mind the changelog."]});
        let expected = [
            rule("Close every file and socket.", &[1, 2, 7]),
            rule("Name units in identifiers.", &[3]),
            rule("Mind the changelog.", &[8]),
        ];
        assert_eq!(fold(answer).unwrap(), expected);
    }

    #[test]
    fn plain_additions_are_not_taken_for_the_whole_set() {
        let current = [
            "Close files.",
            "Name units.",
            "Avoid globals.",
            "Test bounds.",
        ];
        let rules: RuleSet = serde_json::from_value(json!({ "Code Defect": current })).unwrap();
        let inputs = inputs(&rules, &[(7, "Pin versions.")]);
        let additions = json!({"Code Defect": ["Pin versions.", "Sort imports."]}).to_string();
        assert_eq!(
            read(Recipe::One, &additions, &inputs).unwrap_err(),
            "it cites no ids, and leaves out most of the current rules"
        );
        let whole = json!({"Code Defect": current, "Code Style": ["Pin versions."]}).to_string();
        assert_eq!(
            read(Recipe::One, &whole, &inputs)
                .unwrap()
                .rules
                .rules()
                .len(),
            5
        );
        assert_eq!(
            read(Recipe::One, &whole.replace("Style", "Styles"), &inputs).unwrap_err(),
            "`Code Styles` is not a dimension"
        );
    }

    #[test]
    fn an_answer_that_loses_something_is_refused() {
        let dropped = ["R1", "R2", "C1", "C2"].map(|id| json!({ "id": id }));
        for (answer, problem) in [
            (
                json!({"Code Defect": []}),
                "it does not say what became of candidate C1",
            ),
            (
                json!({"Code Defect": [{"text": "x", "from": ["C1", "C2", "C3"]}]}),
                "it cites the unknown id `C3`",
            ),
            (
                json!({"Code Defect": [{"text": "x", "from": ["C1", "C2"]}, "y"]}),
                "a rule is blank, or does not say what it was made from",
            ),
            (json!({ "dropped": dropped }), "it shrinks 2 rules to 0"),
        ] {
            assert_eq!(fold(answer).unwrap_err(), problem);
        }
    }

    #[test]
    fn a_reworded_rule_in_chinese_keeps_its_sources_from_recipe_2_on() {
        let candidates = [(1, "用完文件后要关闭文件"), (2, "用完文件之后要关闭文件")];
        let rules = RuleSet::new([]);
        let reply = r#"{"Code Defect": ["用完文件后一定要关闭文件"]}"#;
        let sources = |recipe| {
            let folded = read(recipe, reply, &inputs(&rules, &candidates)).unwrap();
            folded.rules.rules()[0].source_prs.clone()
        };
        assert_eq!(sources(Recipe::One), [1].into());
        assert_eq!(sources(Recipe::Two), [1, 2].into());
    }
}
