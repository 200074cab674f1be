//! Which rules does a batch of past comments ask for?

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::shown::{ShownPrecedent, ShownRule};
use super::{Question, Recipe, Unusable};
use crate::model::precedent::Precedent;
use crate::model::role::Role;
use crate::model::rules::{Distilled, Rule, RuleSet};
use crate::model::taxonomy;
use crate::prompt::{Templates, answer, templates};

/// Every rule that has been found so far, whether or not it fits into the size budget.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pool {
    pub rules: RuleSet,
    /// How many ids have been given out. Those of retired rules are among them.
    pub ids_used: usize,
    /// The comments that the author declined and the reviewer let go.
    pub declined: BTreeSet<String>,
}

/// A past comment with the replies to it, which say whether it stood.
pub struct PastThread {
    pub precedent: Precedent,
    pub replies: Vec<Reply>,
}

#[derive(Serialize)]
pub struct Reply {
    /// `author` or `reviewer`.
    pub by: &'static str,
    pub body: String,
}

#[derive(Serialize)]
pub struct Distill<'a> {
    project: &'a str,
    rules: Vec<ShownRule<'a>>,
    comments: Vec<ShownThread<'a>>,
    #[serde(skip)]
    pool: &'a Pool,
    #[serde(skip)]
    threads: &'a [PastThread],
}

#[derive(Serialize)]
struct ShownThread<'a> {
    #[serde(flatten)]
    opening: ShownPrecedent<'a>,
    replies: &'a [Reply],
}

#[derive(Deserialize)]
struct Answer {
    rules: Vec<Entry>,
    #[serde(default)]
    retired: Vec<String>,
    #[serde(default)]
    declined: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Entry {
    id: Option<String>,
    text: Option<String>,
    dimension: Option<String>,
    paths: Option<Vec<String>>,
    #[serde(default)]
    comments: Vec<String>,
}

impl<'a> Distill<'a> {
    pub const TEMPLATES: Templates = templates!("distill", "distill_user");

    pub fn new(project: &'a str, pool: &'a Pool, threads: &'a [PastThread]) -> Self {
        let show = |thread: &'a PastThread| ShownThread {
            opening: ShownPrecedent::new(&thread.precedent),
            replies: &thread.replies,
        };
        Self {
            project,
            rules: pool.rules.rules().iter().map(ShownRule::new).collect(),
            comments: threads.iter().map(show).collect(),
            pool,
            threads,
        }
    }

    fn precedent(&self, id: &str) -> Result<&Precedent, Unusable> {
        let mut precedents = self.threads.iter().map(|thread| &thread.precedent);
        precedents
            .find(|precedent| precedent.id == id)
            .ok_or_else(|| format!("it names `{id}`, which is no comment of this batch"))
    }

    /// Gives `rule` the entry's fields, and the comments that it cites.
    fn revise(
        &self,
        rule: &mut Rule,
        entry: Entry,
        declined: &BTreeSet<String>,
    ) -> Result<(), Unusable> {
        if let Some(text) = entry.text {
            rule.text = text;
        }
        if let Some(name) = entry.dimension {
            rule.dimension =
                taxonomy::dimension(&name).ok_or_else(|| format!("`{name}` is not a dimension"))?;
        }
        if let Some(paths) = entry.paths {
            rule.distilled.paths = paths;
        }
        if rule.text.trim().is_empty() || rule.dimension.is_empty() {
            return Err("a rule is blank, or has no dimension".to_owned());
        }
        for id in entry.comments {
            let pr_number = self.precedent(&id)?.pr_number;
            if !declined.contains(&id) && !rule.distilled.precedents.contains(&id) {
                rule.source_prs.insert(pr_number);
                rule.distilled.precedents.push(id);
            }
        }
        Ok(())
    }
}

fn position(rules: &[Rule], id: &str) -> Result<usize, Unusable> {
    let found = rules.iter().position(|rule| rule.distilled.id == id);
    found.ok_or_else(|| format!("it names `{id}`, which is no current rule"))
}

impl Question for Distill<'_> {
    /// The pool, with this batch folded in.
    type Answer = Pool;
    const ROLE: Role = Role::Consolidate;

    fn templates(_: Recipe) -> Templates {
        Self::TEMPLATES
    }

    fn read(&self, _: Recipe, reply: &str) -> Result<Pool, Unusable> {
        let answer: Answer = answer::parse(reply, &["rules", "retired", "declined"])?;
        let current = self.pool.rules.rules();
        for id in &answer.declined {
            self.precedent(id)?;
        }
        for id in &answer.retired {
            position(current, id)?;
        }
        let mut rules = current.to_vec();
        let mut ids_used = self.pool.ids_used;
        for entry in answer.rules {
            let index = match entry.id.as_deref() {
                Some(id) if !id.is_empty() => position(current, id)?,
                _ => {
                    ids_used += 1;
                    rules.push(Rule {
                        distilled: Distilled {
                            id: format!("R{ids_used}"),
                            ..Distilled::default()
                        },
                        ..Rule::default()
                    });
                    rules.len() - 1
                }
            };
            self.revise(&mut rules[index], entry, &answer.declined)?;
        }
        // A new rule that no comment asks for comes from the model's own taste.
        let is_founded = |rule: &Rule| {
            !rule.source_prs.is_empty() || position(current, &rule.distilled.id).is_ok()
        };
        rules.retain(|rule| !answer.retired.contains(&rule.distilled.id) && is_founded(rule));
        Ok(Pool {
            rules: RuleSet::new(rules),
            ids_used,
            declined: &self.pool.declined | &answer.declined,
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Folds in a batch with the first comment of each of these PRs.
    fn fold(pool: &Pool, prs: &[u64], answer: Value) -> Result<Pool, Unusable> {
        let thread = |&pr_number: &u64| PastThread {
            precedent: Precedent {
                id: format!("P{pr_number}.1"),
                pr_number,
                ..Precedent::default()
            },
            replies: Vec::new(),
        };
        let threads: Vec<PastThread> = prs.iter().map(thread).collect();
        Distill::new("demo", pool, &threads).read(Recipe::Two, &answer.to_string())
    }

    fn new_rule(text: &str, comment: &str) -> Value {
        json!({"text": text, "dimension": "Code Style", "comments": [comment]})
    }

    fn two_rules() -> Pool {
        let rules = [new_rule("Sort.", "P1.1"), new_rule("Wrap.", "P2.1")];
        fold(&Pool::default(), &[1, 2], json!({"rules": rules})).unwrap()
    }

    #[test]
    fn a_reworded_rule_keeps_its_id_and_a_retired_id_is_never_given_again() {
        let reworded =
            json!({"id": "R1", "text": "Sort imports.", "paths": ["src/**"], "comments": ["P3.1"]});
        let answer = json!({"rules": [reworded, new_rule("Quote.", "P4.1")], "retired": ["R2"]});
        let pool = fold(&two_rules(), &[3, 4], answer).unwrap();
        assert_eq!(
            json!(pool.rules)["Code Style"],
            json!([
                {"text": "Sort imports.", "source_prs": [1, 3], "id": "R1", "paths": ["src/**"], "precedents": ["P1.1", "P3.1"]},
                {"text": "Quote.", "source_prs": [4], "id": "R3", "precedents": ["P4.1"]},
            ])
        );
        let stored: RuleSet = serde_json::from_value(json!(pool.rules)).unwrap();
        assert_eq!(stored, pool.rules);
    }

    #[test]
    fn a_declined_comment_is_evidence_for_no_rule() {
        let rules = json!([{"id": "R1", "comments": ["P3.1"]}, new_rule("Quote.", "P3.1")]);
        let pool = fold(
            &two_rules(),
            &[3],
            json!({"rules": rules, "declined": ["P3.1"]}),
        )
        .unwrap();
        assert_eq!(pool.rules, two_rules().rules);
        assert!(pool.declined.contains("P3.1"));
    }

    #[test]
    fn an_answer_that_names_what_it_was_not_shown_is_unusable() {
        for answer in [
            json!({"rules": [{"id": "R9", "comments": ["P3.1"]}]}),
            json!({"rules": [new_rule("Quote.", "P9.1")]}),
            json!({"rules": [new_rule(" ", "P3.1")]}),
            json!({"rules": [{"text": "Quote.", "comments": ["P3.1"]}]}),
            json!({"rules": [], "retired": ["R9"]}),
            json!({"rules": [], "declined": ["P9.1"]}),
            json!({"retired": []}),
        ] {
            assert!(
                fold(&two_rules(), &[3], answer.clone()).is_err(),
                "{answer}"
            );
        }
    }
}
