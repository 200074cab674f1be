//! Gerrit keeps its reviews inside the repository (NoteDb), so git alone reads them: no API and no token.
//!
//! Patch set k of change N is at `refs/changes/<last two digits>/N/k`. The ref that ends in `meta` in place of k
//! is a chain of events, whose last tree holds the comments.
//!
//! Draft comments are kept outside these refs, so they are never read. A project's `url` and `token_env`, and the
//! collection's `linked_issues` and delays, do not apply.

mod change;
mod events;
mod message;
mod notes;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use self::events::MergedChange;
use self::notes::Discussion;
use super::local_clone::LocalClone;
use super::page::{Listed, Page};
use crate::error::{Error, Result};
use crate::git::Repository;
use crate::model::pull_request::{PullRequest, Sha};

/// How many PRs are made at once, and held in memory until they are stored.
const BATCH_SIZE: usize = 64;

pub struct Gerrit {
    local_clone: LocalClone,
    /// The repository's name, for the PR files.
    repo: String,
    /// By number.
    changes: BTreeMap<u64, Change>,
    prefetched: RefCell<Prefetched>,
}

/// Making diffs takes most of the time, so the PRs that will be asked for next are made together, on every core.
#[derive(Default)]
struct Prefetched {
    /// The PRs that will be asked for, in order. Their patch sets are already in the clone.
    expected: Vec<u64>,
    made: BTreeMap<u64, Result<PullRequest>>,
}

struct Change {
    merged: MergedChange,
    /// Damaged notes are an error only once their change is wanted.
    discussion: Result<Discussion>,
    /// The refs of the patch sets that the PR file needs and the host offers, each with its commit.
    refs_to_read: Vec<(String, Sha)>,
}

impl Change {
    /// The threads on files that someone other than the owner opened.
    fn review_threads(&self) -> usize {
        self.discussion.as_ref().map_or(usize::MAX, |discussion| {
            discussion.threads_not_by(&self.merged.owner)
        })
    }
}

/// What the host offers of one change.
#[derive(Default)]
struct Offered {
    has_meta: bool,
    /// By number, the ref and its commit.
    patch_sets: BTreeMap<u32, (String, Sha)>,
}

impl Gerrit {
    /// Fetches every change's `meta` ref, and reads the merged ones.
    pub async fn open(local_clone: LocalClone, repo: &str) -> Result<Self> {
        let metas = "refs/changes/*/meta";
        local_clone.fetch_refs(&[(metas, metas)]).await?;
        // The list comes second, so that it has every patch set that the fetched events name.
        let mut offered = offered_changes(local_clone.remote_refs("refs/changes/*").await?)?;
        let mut candidates = Vec::new();
        for (name, meta) in local_clone
            .repository
            .refs_matching(&Repository::own_ref(metas))?
        {
            let Some((number, _)) = parse_ref(&name) else {
                continue;
            };
            // A change that was deleted or made private since an earlier run is still in the clone.
            if let Some(offer) = offered.remove(&number).filter(|offer| offer.has_meta) {
                candidates.push((number, meta, offer));
            }
        }
        let read = local_clone
            .repository
            .map_on_cores(&candidates, |repository, (number, meta, offer)| {
                (*number, read_change(repository, meta, offer))
            })?;
        let mut changes = BTreeMap::new();
        for (number, change) in read {
            if let Some(change) = change.map_err(|error| error.at(format_args!("PR {number}")))? {
                changes.insert(number, change);
            }
        }
        Ok(Self {
            local_clone,
            repo: repo.to_owned(),
            changes,
            prefetched: RefCell::default(),
        })
    }

    /// All merged changes, on one page.
    pub fn merged(&self) -> Page {
        let listed = |(number, change): (&u64, &Change)| Listed {
            number: *number,
            merged_at: Some(change.merged.merged_at),
            updated_at: change.merged.merged_at,
            threads_at_most: change.review_threads(),
        };
        Page {
            prs: self.changes.iter().map(listed).collect(),
            next: None,
        }
    }

    /// Announces the changes that will be fetched, in their order. Their patch sets are fetched now, in one go.
    pub async fn prepare(&self, numbers: Vec<u64>) -> Result<()> {
        self.fetch_patch_sets(&numbers).await?;
        self.prefetched.borrow_mut().expected = numbers;
        Ok(())
    }

    async fn fetch_patch_sets(&self, numbers: &[u64]) -> Result<()> {
        let changes = numbers.iter().filter_map(|number| self.changes.get(number));
        let wanted = changes.flat_map(|change| &change.refs_to_read);
        let missing = wanted.filter(|(_, commit)| !self.local_clone.repository.has_commit(commit));
        // By id, since git would look each name up among all of the host's refs.
        let refspecs: Vec<(&str, &str)> = missing
            .map(|(name, commit)| (commit.as_str(), name.as_str()))
            .collect();
        if refspecs.is_empty() {
            return Ok(());
        }
        self.local_clone.fetch_refs(&refspecs).await
    }

    pub async fn fetch(&self, number: u64) -> Result<PullRequest> {
        self.fetch_patch_sets(&[number]).await?;
        let mut prefetched = self.prefetched.borrow_mut();
        if !prefetched.made.contains_key(&number) {
            let following = prefetched
                .expected
                .iter()
                .copied()
                .skip_while(|expected| *expected != number)
                .skip(1);
            let numbers: Vec<u64> = [number]
                .into_iter()
                .chain(following)
                .take(BATCH_SIZE)
                .collect();
            let changes = &self.changes;
            let repo = &self.repo;
            let made =
                self.local_clone
                    .repository
                    .map_on_cores(&numbers, |repository, number| {
                        let change = changes.get(number).ok_or_else(no_such_change)?;
                        let discussion = change.discussion.as_ref().map_err(Error::clone)?;
                        change::pull_request(repository, &change.merged, discussion, repo, *number)
                    })?;
            prefetched.made = numbers.into_iter().zip(made).collect();
        }
        prefetched
            .made
            .remove(&number)
            .expect("it has just been made")
    }

    /// The comments of a change that are on its message, or on the change as a whole.
    pub fn comments_on_no_file(&self, number: u64) -> usize {
        let discussion = self
            .changes
            .get(&number)
            .and_then(|change| change.discussion.as_ref().ok());
        discussion.map_or(0, |discussion| discussion.comments_on_no_file)
    }
}

fn no_such_change() -> Error {
    Error::input("the git remote has no such merged change")
        .hint("check that `clone_url` is this repository, and up to date")
}

/// The number of a change, and the last part of its ref: `meta`, or the number of a patch set.
fn parse_ref(name: &str) -> Option<(u64, &str)> {
    let mut parts = name.rsplit('/');
    let last = parts.next()?;
    Some((parts.next()?.parse().ok()?, last))
}

fn offered_changes(refs: Vec<(String, Sha)>) -> Result<HashMap<u64, Offered>> {
    let mut offered: HashMap<u64, Offered> = HashMap::new();
    for (name, commit) in refs {
        let Some((number, last)) = parse_ref(&name) else {
            continue;
        };
        let change = offered.entry(number).or_default();
        change.has_meta |= last == "meta";
        if let Ok(patch_set) = last.parse() {
            change.patch_sets.insert(patch_set, (name, commit));
        }
    }
    if offered.is_empty() {
        return Err(Error::input("the git remote has no refs/changes, where Gerrit keeps its reviews")
            .hint("set `clone_url` to Gerrit itself or to a `git clone --mirror` of it; an ordinary clone has none"));
    }
    if !offered.values().any(|change| change.has_meta) {
        return Err(Error::input(
            "the host offers the patch sets but withholds their `meta` refs, which hold the reviews",
        )
        .hint("set `clone_url` to an address where you are signed in, or to a mirror that has refs/changes/*/meta"));
    }
    Ok(offered)
}

/// `None` for a change that is not merged.
fn read_change(repository: &Repository, meta: &Sha, offer: &Offered) -> Result<Option<Change>> {
    let Some(mut merged) = MergedChange::from_events(&repository.log(meta)?) else {
        return Ok(None);
    };
    // The events of changes from before NoteDb do not name every patch set.
    for (number, (_, commit)) in &offer.patch_sets {
        merged.patch_sets.insert(*number, commit.clone());
    }
    let discussion = Discussion::read(repository, meta);
    let to_read = discussion
        .iter()
        .flat_map(|discussion| change::patch_sets_to_read(&merged, discussion));
    let refs_to_read = to_read
        .filter_map(|number| offer.patch_sets.get(&number).cloned())
        .collect();
    Ok(Some(Change {
        merged,
        discussion,
        refs_to_read,
    }))
}
