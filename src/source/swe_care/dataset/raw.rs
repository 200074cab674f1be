//! Reads one repository's raw PRs, with the patches that their classifications hold.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::comments::Labelled;
use super::evidence::Evidence;
use super::patches::Patch;
use super::{collected, nodes};
use crate::error::{Error, Result};
use crate::model::instance::number;
use crate::model::localization::FullName;
use crate::model::pull_request::{PullRequest, Sha};
use crate::model::timeline::LineFate;
use crate::source::dataset::Record;
use crate::source::records::pr_address;

#[derive(Default)]
pub struct RawPrs {
    pub repo: String,
    pub prs: Vec<PullRequest>,
    /// The places of the records that are left out because they repeat a PR.
    pub duplicates: Vec<String>,
    /// The places of the classifications that are left out because there is no such raw PR.
    pub unknown_prs: Vec<String>,
    /// The other repositories, whose records are left out.
    pub other_repos: BTreeSet<String>,
    /// Where a PR's list is shorter than its own count of it.
    pub cut_short: Vec<String>,
}

#[derive(Deserialize)]
struct Classification {
    repo_owner: String,
    repo_name: String,
    #[serde(deserialize_with = "number")]
    pr_number: u64,
    commits: Vec<ClassifiedCommit>,
}

#[derive(Deserialize)]
struct ClassifiedCommit {
    commit_sha: Sha,
    labeled_review_comments: Vec<Labelled>,
    patch: Option<String>,
}

impl RawPrs {
    /// `repo` is the one to read, if the project has one already. Of a repeated PR, the first counts.
    pub fn read(raw: &[Record], classifications: &[Record], repo: Option<&str>) -> Result<Self> {
        let nodes = raw.iter().map(node).collect::<Result<Vec<_>>>()?;
        let repos: BTreeMap<String, &str> = nodes
            .iter()
            .map(|(repo, _)| (repo.to_lowercase(), &**repo))
            .collect();
        let mut found = Self {
            repo: choose_repo(&Vec::from_iter(repos.into_values()), repo)?,
            ..Self::default()
        };
        let mut prs = BTreeMap::new();
        for ((repo, node), Record { place, .. }) in nodes.iter().zip(raw) {
            if !repo.eq_ignore_ascii_case(&found.repo) {
                found.other_repos.insert(repo.clone());
                continue;
            }
            let place = format!("{place}: PR {}", node.number);
            if prs.contains_key(&node.number) {
                found.duplicates.push(place);
                continue;
            }
            prs.insert(node.number, collected::pull_request(node, &found.repo));
            let lacking = collected::lacking(node);
            if !lacking.is_empty() {
                found
                    .cut_short
                    .push(format!("{place} lacks {}", lacking.join(", ")));
            }
        }
        let mut classified = BTreeSet::new();
        for record in classifications {
            let Classification {
                repo_owner,
                repo_name,
                pr_number,
                commits,
            } = record.typed()?;
            let repo = format!("{repo_owner}/{repo_name}");
            if !repo.eq_ignore_ascii_case(&found.repo) {
                found.other_repos.insert(repo);
                continue;
            }
            let place = format!("{}: PR {pr_number}", record.place);
            let Some(pr) = prs.get_mut(&pr_number) else {
                found.unknown_prs.push(place);
                continue;
            };
            if classified.insert(pr_number) {
                add_patches(pr, commits).map_err(|error| error.at(place))?;
            } else {
                found.duplicates.push(place);
            }
        }
        found.prs = prs.into_values().collect();
        Ok(found)
    }

    /// The numbers of the PRs that need the clone for a patch.
    pub fn without_patches(&self) -> Vec<u64> {
        let lacks_one = |pr: &&PullRequest| {
            pr.course().is_some_and(|course| {
                let evidence = Evidence {
                    pr,
                    course,
                    repository: None,
                };
                course
                    .commits
                    .iter()
                    .any(|commit| !matches!(evidence.patch(&commit.sha), Ok(Some(_))))
            })
        };
        self.prs
            .iter()
            .filter(lacks_one)
            .map(|pr| pr.number)
            .collect()
    }
}

/// Reads a raw PR, and the repository that its address names.
fn node(record: &Record) -> Result<(String, nodes::PullRequest)> {
    let node: nodes::PullRequest = record.typed()?;
    let address = pr_address(&node.url).filter(|address| address.number == node.number);
    match address.and_then(|address| FullName::try_from(address.repo).ok()) {
        Some(repo) => Ok((repo.to_string(), node)),
        None => Err(Error::input(format!(
            "url: `{}` is not the address of PR {}",
            node.url, node.number
        ))
        .at(&record.place)),
    }
}

fn choose_repo(repos: &[&str], own: Option<&str>) -> Result<String> {
    match (repos, own) {
        (_, Some(own)) if repos.iter().any(|repo| repo.eq_ignore_ascii_case(own)) => {
            Ok(own.to_owned())
        }
        ([only], None) => Ok((*only).to_owned()),
        (_, Some(own)) => {
            let problem = format!(
                "the project is {own}, and the PRs are of {}",
                repos.join(", ")
            );
            Err(Error::input(problem).hint("give each repository a project of its own"))
        }
        _ => {
            let problem = format!("the PRs are of several repositories: {}", repos.join(", "));
            let hint = "import each `_graphql_prs_data.jsonl` into a project of its own; \
                        the classifications beside it come along";
            Err(Error::input(problem).hint(hint))
        }
    }
}

/// SWE-CARE writes an empty patch where it could not fetch one, and then its labels say nothing either.
fn add_patches(pr: &mut PullRequest, commits: Vec<ClassifiedCommit>) -> Result<()> {
    let closing = pr.closing.as_mut();
    let course = closing.and_then(|closing| closing.course.as_mut());
    let own = &mut course.expect("a raw PR has a course").commits;
    for ClassifiedCommit {
        commit_sha,
        labeled_review_comments,
        patch,
    } in commits
    {
        let Some(commit) = own.iter_mut().find(|commit| commit.sha == commit_sha) else {
            return Err(Error::input(format!(
                "commit {} is not among the raw PR's",
                commit_sha.short()
            ))
            .hint("use the classifications that were made from this raw file"));
        };
        let Some(patch) = patch.filter(|patch| !patch.trim().is_empty()) else {
            continue;
        };
        if Patch::parse(&patch).files().is_empty() {
            return Err(Error::input(format!(
                "the patch of commit {} is not a diff",
                commit_sha.short()
            )));
        }
        let fate = |Labelled { comment, labels }: Labelled| {
            let is_changed = labels.referenced_line_changed_in_merged_commit;
            Some(LineFate {
                line: comment.anchor()?,
                path: comment.path,
                is_changed,
            })
        };
        commit.line_fates = labeled_review_comments
            .into_iter()
            .filter_map(fate)
            .collect();
        commit.patch = Some(patch);
    }
    Ok(())
}
