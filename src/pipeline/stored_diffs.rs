//! Compares the diffs that the PR files store with the commits in the subject repository.

use std::collections::HashMap;

use crate::cores;
use crate::error::{Result, shown};
use crate::git::{Agreement, Repository};
use crate::review::given_diffs::{self, Claim, GivenDiff};
use crate::stage::Project;

#[derive(Debug, Default)]
pub struct Comparison {
    /// Each is a unified diff or a line, and ends with a line end.
    pub differences: Vec<String>,
    /// How many stored diffs were compared.
    pub compared: usize,
    /// How many could not be, because the repository or their commits are not here.
    pub not_compared: usize,
}

/// The diffs that were found to be as they claim. Finding that takes as long as a replay, so it runs beside one.
#[derive(Default)]
pub struct Confirmed(HashMap<Claim, String>);

impl Confirmed {
    /// Whatever is not confirmed here, for any reason, is left for [`compare`] to look at again and report.
    pub fn among(diffs: &[GivenDiff]) -> Self {
        // Much of a replay is one step after another, so it needs a core to itself.
        let threads = (cores::count() - 1).max(1);
        let mut confirmed = HashMap::new();
        for (diff, claim, agreement) in
            agreements(diffs, &Self::default(), threads).unwrap_or_default()
        {
            if agreement == Agreement::Same {
                confirmed.insert(claim.clone(), diff.text.clone());
            }
        }
        Self(confirmed)
    }
}

/// Every stored diff is compared if it can be, but only those that a result rests on count as not compared.
/// It reads the split and the extractions, so `project` is one that has been derived.
pub fn compare(project: &Project, confirmed: &Confirmed) -> Result<Comparison> {
    let diffs = given_diffs::list(project, &project.inputs)?;
    let mut comparison = Comparison {
        not_compared: diffs.iter().filter(|diff| diff.is_used).count(),
        ..Comparison::default()
    };
    for (diff, claim, agreement) in agreements(&diffs, confirmed, cores::count())? {
        match agreement {
            Agreement::Unknown => continue,
            Agreement::Same => {}
            Agreement::Differs(problem) => comparison.differences.push(format!(
                "{}: the change from {} to {} is not the repository's: {problem}\n",
                shown(&diff.file),
                claim.base.short(),
                claim.head.short()
            )),
        }
        comparison.compared += 1;
        if diff.is_used {
            comparison.not_compared -= 1;
        }
    }
    Ok(comparison)
}

fn agreements<'a>(
    diffs: &'a [GivenDiff],
    confirmed: &Confirmed,
    threads: usize,
) -> Result<Vec<(&'a GivenDiff, &'a Claim, Agreement)>> {
    let mut all = Vec::new();
    for (path, claimed) in given_diffs::by_repository(diffs) {
        // Replay needs no repository, so one that does not open is as good as absent.
        let Ok(repository) = Repository::open(path) else {
            continue;
        };
        all.extend(repository.map_on_threads(
            threads,
            &claimed,
            |repository, &(diff, claim)| {
                if confirmed.0.get(claim) == Some(&diff.text) {
                    (diff, claim, Agreement::Same)
                } else {
                    (diff, claim, agreement(repository, diff, claim))
                }
            },
        )?);
    }
    Ok(all)
}

fn agreement(repository: &Repository, diff: &GivenDiff, claim: &Claim) -> Agreement {
    let compared = claim.compare(repository, &diff.text);
    // The head alone settles the tree, even if the base is not here.
    let head = compared
        .as_ref()
        .map_or(&claim.head, |compared| &compared.ends.new);
    if let Some(stated) = &claim.tree
        && let Ok(tree) = repository.tree_of(head)
        && tree != *stated
    {
        return Agreement::Differs(format!("its tree is {tree}, and not {stated}"));
    }
    compared.map_or(Agreement::Unknown, |compared| compared.agreement)
}
