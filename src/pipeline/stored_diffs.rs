//! Compares the diffs that the PR files store with the commits in the subject repository.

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

/// Finds how each diff agrees with its repository. That takes half as long as a replay, so it runs beside one.
pub fn compare_ahead(diffs: &[GivenDiff]) {
    // Much of a replay is one step after another, so it needs a core to itself.
    let threads = (cores::count() - 1).max(1);
    // What cannot be compared here is left for `compare` to try again and report.
    let _ = agreements(diffs, threads);
}

/// Every stored diff is compared if it can be, but only those that a result rests on count as not compared.
/// It reads the split and the extractions, so `project` is one that has been derived. `collected` are the diffs in its
/// PR files, if they have been read already.
pub fn compare(project: &Project, collected: Option<Vec<GivenDiff>>) -> Result<Comparison> {
    let diffs = given_diffs::list(project, &project.inputs, collected)?;
    let mut comparison = Comparison {
        not_compared: diffs.iter().filter(|diff| diff.is_used).count(),
        ..Comparison::default()
    };
    for (diff, claim, agreement) in agreements(&diffs, cores::count())? {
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

fn agreements(
    diffs: &[GivenDiff],
    threads: usize,
) -> Result<Vec<(&GivenDiff, &Claim, &Agreement)>> {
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
                let find = || agreement(repository, diff, claim);
                (diff, claim, diff.agreement.get_or_init(find))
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
