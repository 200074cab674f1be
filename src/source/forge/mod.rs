//! GitHub, GitLab and Gerrit: merged PRs with their review threads, each comment on the revision that it was written on.

mod anchor;
mod api;
mod changes;
mod collect;
mod collected_prs;
mod fetched;
mod gerrit;
mod github;
mod gitlab;
mod linked;
mod listing;
mod local_clone;
mod missing_commits;
mod options;
mod origin;
mod page;
mod pseudonyms;
mod restore;
mod revisions;
mod site;
mod survey;
mod token;

use std::path::Path;

pub use changes::{Changes, fetch_changes};
pub use collect::collect;
pub use collected_prs::import_prs;
pub use fetched::{GHOST, comment, fields};
pub use missing_commits::{FetchedCommits, MissingCommits};
pub use options::CollectOptions;
pub use restore::{Restored, cautions, restore};
pub use site::Site;

use self::api::Api;
use self::fetched::{FetchedPr, Links, WantedIssue};
use self::github::GitHub;
use self::gitlab::GitLab;
use self::page::Page;
use self::site::ForgeKind;
use self::token::Token;
use crate::config::Collection;
use crate::error::Result;
use crate::model::pull_request::Issue;

/// A callback that shows one line of progress.
pub type Tell<'a> = &'a dyn Fn(String);

pub enum Forge<'a> {
    GitHub(GitHub<'a>),
    GitLab(GitLab<'a>),
}

impl<'a> Forge<'a> {
    /// `folder` is where `.env` is looked for.
    pub async fn connect(
        site: Site,
        token_env: Option<&str>,
        folder: &Path,
        settings: &Collection,
        tell: Tell<'a>,
    ) -> Result<Self> {
        let token = Token::find(&site, token_env, folder).await?;
        let api = Api::new(site, token, settings.clone(), tell)?;
        Ok(match api.site.platform {
            ForgeKind::GitHub => Self::GitHub(GitHub::new(api)?),
            ForgeKind::GitLab => Self::GitLab(GitLab::new(api)),
        })
    }

    fn api(&self) -> &Api<'a> {
        match self {
            Self::GitHub(github) => &github.api,
            Self::GitLab(gitlab) => &gitlab.api,
        }
    }

    /// How many issues and search results were passed over so far, because the token may not read them.
    pub fn withheld(&self) -> usize {
        match self {
            Self::GitHub(github) => github.withheld(),
            // GitLab does not list what it will not show.
            Self::GitLab(_) => 0,
        }
    }

    async fn is_public(&self, repo: &str) -> Result<bool> {
        match self {
            Self::GitHub(github) => github.is_public(repo).await,
            Self::GitLab(gitlab) => gitlab.is_public(repo).await,
        }
    }

    /// A page of the merged PRs, the last updated first.
    async fn merged(&self, repo: &str, after: Option<&str>) -> Result<Page> {
        let page = match self {
            Self::GitHub(github) => github.merged(repo, after).await?,
            Self::GitLab(gitlab) => gitlab.merged(repo, after).await?,
        };
        if after.is_some() && page.next.as_deref() == after {
            return Err(api::incomplete("the list of merged PRs does not advance"));
        }
        Ok(page)
    }

    /// One PR in full, as the forge's API gives it. [`FetchedPr::complete_from_git`] adds what git knows.
    async fn fetch(&self, repo: &str, number: u64) -> Result<FetchedPr> {
        let fetched = match self {
            Self::GitHub(github) => github.fetch(repo, number).await,
            Self::GitLab(gitlab) => gitlab.fetch(repo, number).await,
        };
        fetched.map_err(|error| error.at(format_args!("PR {number}")))
    }

    async fn links(&self, repo: &str, number: u64) -> Result<Links> {
        match self {
            Self::GitHub(github) => github.links(repo, number).await,
            Self::GitLab(gitlab) => gitlab.links(repo, number).await,
        }
    }

    /// `None` if the number names no issue, or the issue is confidential, or it is in another repository that is
    /// not public.
    async fn issue(&self, wanted: WantedIssue<'_>) -> Result<Option<Issue>> {
        let issue = match self {
            Self::GitHub(github) => github.issue(wanted).await,
            Self::GitLab(gitlab) => gitlab.issue(wanted).await,
        };
        issue.map_err(|error| error.at(format_args!("issue {}#{}", wanted.repo, wanted.number)))
    }
}
