//! Localisation instances, from SWE-bench's task instances or mcp-brain's records.

pub mod clones;

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::model::diff::Diff;
use crate::model::localization::{FullName, Instance};
use crate::model::pull_request::Sha;
use crate::retrieval::is_test;

#[derive(Deserialize)]
struct Fields {
    instance_id: String,
    repo: FullName,
    base_commit: Sha,
    problem_statement: String,
    patch: Option<String>,
    gold_patch: Option<String>,
    gold_files: Option<BTreeSet<String>>,
}

/// An instance whose gold files may be tests, or none.
#[derive(Deserialize)]
#[serde(try_from = "Fields")]
pub struct Record {
    instance: Instance,
    /// Gold files that the dataset lists are taken as they are, even if they are tests.
    lists_gold_files: bool,
}

impl TryFrom<Fields> for Record {
    type Error = &'static str;

    fn try_from(fields: Fields) -> Result<Self, Self::Error> {
        let Fields {
            instance_id,
            repo,
            base_commit,
            problem_statement,
            patch,
            gold_patch,
            gold_files,
        } = fields;
        let lists_gold_files = gold_files.is_some();
        let as_in_git = |path: &String| path.replace('\\', "/").trim_start_matches("./").to_owned();
        let gold_files: BTreeSet<String> = match (gold_files, patch.or(gold_patch)) {
            (Some(listed), _) => listed.iter().map(as_in_git).collect(),
            (None, Some(patch)) => changed_files(&patch),
            (None, None) => return Err("it has neither `patch` nor `gold_files`"),
        };
        let query = problem_statement.trim().to_owned();
        Ok(Self {
            instance: Instance {
                instance_id,
                repo,
                base_commit,
                query,
                gold_files: gold_files.into_iter().collect(),
            },
            lists_gold_files,
        })
    }
}

/// A renamed file counts once, by the name that it has at the base commit.
fn changed_files(patch: &str) -> BTreeSet<String> {
    let renames = patch
        .lines()
        .filter(|line| line.starts_with("rename to "))
        .collect::<Vec<_>>()
        .join("\n");
    Diff::parse(patch)
        .files()
        .difference(&Diff::parse(&renames).files())
        .map(|path| (*path).to_owned())
        .collect()
}

pub struct Dataset {
    pub instances: Vec<Instance>,
    /// How many were passed over for having no gold file.
    pub skipped: usize,
}

/// The first `limit` instances that have a gold file.
pub fn select(records: Vec<Record>, includes_tests: bool, limit: Option<usize>) -> Result<Dataset> {
    let mut dataset = Dataset {
        instances: Vec::new(),
        skipped: 0,
    };
    let mut ids = BTreeSet::new();
    for Record {
        mut instance,
        lists_gold_files,
    } in records
    {
        if Some(dataset.instances.len()) == limit {
            break;
        }
        if !ids.insert(instance.instance_id.clone()) {
            return Err(Error::input(format!(
                "instance `{}` is there twice",
                instance.instance_id
            ))
            .hint("remove one, since it would count double"));
        }
        if !includes_tests && !lists_gold_files {
            instance.gold_files.retain(|path| !is_test(path));
        }
        if instance.gold_files.is_empty() {
            dataset.skipped += 1;
        } else {
            dataset.instances.push(instance);
        }
    }
    match (dataset.instances.len(), dataset.skipped) {
        (0, 0) => Err(Error::input("it has no instances")),
        (0, _) => Err(Error::input("no instance has a gold file")
            .hint("if the patches change only tests, use --include-tests")),
        _ => Ok(dataset),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gold_files_keep_dots_lose_quotes_and_count_a_rename_once() {
        let patch = "diff --git a/.github/x.yml b/.github/x.yml\n--- a/.github/x.yml\n+++ b/.github/x.yml\n\
                     @@ -1 +1 @@\n-a\n+rename to old.py\n\
                     diff --git a/old.py b/new.py\nrename from old.py\nrename to new.py\n--- a/old.py\n+++ b/new.py\n\
                     @@ -1 +1 @@\n-a\n+b\n\
                     diff --git \"a/caf\\303\\251.py\" \"b/caf\\303\\251.py\"\n";
        assert_eq!(
            Vec::from_iter(changed_files(patch)),
            [".github/x.yml", "café.py", "old.py"]
        );
    }
}
