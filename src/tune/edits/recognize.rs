//! Knows a learned rule again, after an update has reworded it or it has been learned anew under another id.

use std::collections::BTreeSet;

use crate::model::rule_edits::LearnedRule;
use crate::model::rules::Rule;

/// Two texts that share this much of their words are one rule, wherever they came from.
const SAME_WORDING: f64 = 0.8;
/// This much is enough if both came from the same place.
const SIMILAR_WORDING: f64 = 0.4;

/// Notes `rule`, and those of `all` that must not be taken for it.
pub fn note(rule: &Rule, all: &[Rule]) -> LearnedRule {
    let mut noted = LearnedRule {
        id: rule.distilled.id.clone(),
        text: rule.text.clone(),
        precedents: rule.distilled.precedents.clone(),
        ..LearnedRule::default()
    };
    if noted.precedents.is_empty() {
        noted.source_prs.clone_from(&rule.source_prs);
    }
    for other in all {
        let could_pass = has_same_wording(&noted, other) || has_same_origin(&noted, other);
        if could_pass && !is_itself(&noted, other) {
            noted.unlike.push(other.text.clone());
        }
    }
    noted
}

/// The places in `rules` of the noted rule, and of those that say the same. The likeliest comes first.
pub fn find(noted: &LearnedRule, rules: &[Rule]) -> Vec<usize> {
    let mut candidates: Vec<usize> = (0..rules.len()).collect();
    candidates.retain(|&index| !noted.unlike.contains(&rules[index].text));
    let alike = |index: usize| likeness(&noted.text, &rules[index].text);
    candidates.sort_by(|&left, &right| alike(right).total_cmp(&alike(left)));

    let (mut found, mut others): (Vec<usize>, Vec<usize>) = candidates
        .into_iter()
        .partition(|&index| is_itself(noted, &rules[index]));
    if found.is_empty()
        && let Some(position) = others
            .iter()
            .position(|&index| has_same_origin(noted, &rules[index]))
    {
        found.push(others.remove(position));
    }
    others.retain(|&index| has_same_wording(noted, &rules[index]));
    found.extend(others);
    found
}

/// Whether it has the very words of the noted rule, or is what updates have made of it.
pub fn is_itself(noted: &LearnedRule, rule: &Rule) -> bool {
    if words(&noted.text) == words(&rule.text) {
        return true;
    }
    // An update keeps a rule's id and only adds to its sources.
    let cites = |id: &String| rule.distilled.precedents.contains(id);
    let has_sources = if noted.precedents.is_empty() {
        let is_updated = !rule.distilled.precedents.is_empty();
        is_updated && noted.source_prs.is_subset(&rule.source_prs)
    } else {
        noted.precedents.iter().all(cites)
    };
    noted.id == rule.distilled.id && has_sources
}

fn has_same_wording(noted: &LearnedRule, rule: &Rule) -> bool {
    likeness(&noted.text, &rule.text) >= SAME_WORDING
}

/// Whether the two rest on mostly the same comments, or share a source and much of their wording.
fn has_same_origin(noted: &LearnedRule, rule: &Rule) -> bool {
    let comments = BTreeSet::from_iter(&noted.precedents);
    let cited = BTreeSet::from_iter(&rule.distilled.precedents);
    let shares_a_source =
        !comments.is_disjoint(&cited) || !noted.source_prs.is_disjoint(&rule.source_prs);
    overlap(&comments, &cited) > 0.5
        || (shares_a_source && likeness(&noted.text, &rule.text) >= SIMILAR_WORDING)
}

fn words(text: &str) -> Vec<String> {
    let plain = text.to_lowercase().replace(['`', '*'], "");
    let words = plain.split_whitespace();
    words
        .map(|word| word.trim_end_matches(['.', ',', ';', ':']).to_owned())
        .collect()
}

fn likeness(one: &str, other: &str) -> f64 {
    overlap(
        &BTreeSet::from_iter(words(one)),
        &BTreeSet::from_iter(words(other)),
    )
}

/// Dice's coefficient, from 0 to 1.
fn overlap<T: Ord>(one: &BTreeSet<T>, other: &BTreeSet<T>) -> f64 {
    let shared = one.intersection(other).count();
    (2 * shared) as f64 / (one.len() + other.len()).max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::rules::Distilled;

    const QUOTES: &str = "Write every string in Python code with single quotes.";
    const SHELL_QUOTES: &str = "Write every string in shell code with single quotes.";

    fn rule(id: &str, text: &str, precedents: &[&str]) -> Rule {
        Rule {
            text: text.to_owned(),
            distilled: Distilled {
                id: id.to_owned(),
                precedents: precedents.iter().map(|id| (*id).to_owned()).collect(),
                ..Distilled::default()
            },
            ..Rule::default()
        }
    }

    fn found_in(later: &[Rule]) -> Vec<&str> {
        let before = [
            rule("R1", QUOTES, &["P1.1", "P2.1"]),
            rule("R2", SHELL_QUOTES, &["P3.1"]),
            rule("R3", "Sort the imports.", &["P1.1", "P2.1"]),
        ];
        let found = find(&note(&before[0], &before), later).into_iter();
        found.map(|index| &*later[index].distilled.id).collect()
    }

    #[test]
    fn a_rule_is_known_again_by_its_id_its_words_or_its_comments() {
        let reworded = rule("R1", "Avoid double quotes.", &["P1.1", "P2.1", "P9.1"]);
        let said_again = rule(
            "R8",
            "write every string in Python with single quotes",
            &["P9.2"],
        );
        assert_eq!(found_in(&[said_again, reworded]), ["R1", "R8"]);
        let learned_anew = rule("R5", "Prefer 'this' to \"that\".", &["P1.1", "P2.1"]);
        assert_eq!(found_in(&[learned_anew]), ["R5"]);
    }

    #[test]
    fn neither_its_neighbours_nor_a_stranger_with_its_id_are_taken_for_it() {
        let later = [
            rule("R1", "Close files.", &["P4.1"]),
            rule("R2", SHELL_QUOTES, &["P3.1"]),
            rule("R3", "Sort the imports.", &["P1.1", "P2.1"]),
        ];
        assert_eq!(found_in(&later), [""; 0]);
    }

    #[test]
    fn a_rule_that_cites_no_comment_is_known_by_its_pr_only_if_the_wording_is_similar() {
        let from_pr_7 = |id, text| Rule {
            source_prs: [7].into(),
            ..rule(id, text, &[])
        };
        let noted = note(&from_pr_7("R1", "Close each file that you open."), &[]);
        let later = [
            from_pr_7("R1", "Name tests after behaviour."),
            from_pr_7("R2", "Always close a file that is open."),
        ];
        assert_eq!(find(&noted, &later), [1]);
    }
}
