//! GitHub, GitLab and Gerrit: merged PRs with their review threads, each comment on the revision that it was written on.

mod anchor;
mod api;
mod changes;
mod collect;
mod fetched;
mod gerrit;
mod github;
mod gitlab;
mod linked;
mod listing;
mod origin;
mod pseudonyms;
mod restore;
mod settle;
mod shelf;
mod site;
mod subject;
mod survey;
mod token;

use std::path::Path;

pub use changes::{Changes, fetch_changes};
pub use collect::{Order, collect};
pub use fetched::{GHOST, comment, fields};
pub use restore::{Restored, cautions, restore};
pub use shelf::brought_in;
pub use site::Site;

use self::api::Api;
use self::fetched::{Fetched, Links, WantedIssue};
use self::github::GitHub;
use self::gitlab::GitLab;
use self::listing::Page;
use self::site::Platform;
use self::token::Token;
use crate::config::Collection;
use crate::error::Result;
use crate::model::pull_request::Issue;

/// Takes a line of progress.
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
        pace: &Collection,
        tell: Tell<'a>,
    ) -> Result<Self> {
        let token = Token::find(&site, token_env, folder).await?;
        let api = Api::new(site, token, pace.clone(), tell)?;
        Ok(match api.site.platform {
            Platform::GitHub => Self::GitHub(GitHub::new(api)?),
            Platform::GitLab => Self::GitLab(GitLab::new(api)),
        })
    }

    fn api(&self) -> &Api<'a> {
        match self {
            Self::GitHub(github) => &github.api,
            Self::GitLab(gitlab) => &gitlab.api,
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

    /// One PR in full, as the forge tells it. [`Fetched::settle`] adds what git knows.
    async fn fetch(&self, repo: &str, number: u64) -> Result<Fetched> {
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

    /// `None` for what is no issue, is not there, is confidential, or is in another repository that is not public.
    async fn issue(&self, wanted: WantedIssue<'_>) -> Result<Option<Issue>> {
        let issue = match self {
            Self::GitHub(github) => github.issue(wanted).await,
            Self::GitLab(gitlab) => gitlab.issue(wanted).await,
        };
        issue.map_err(|error| error.at(format_args!("issue {}#{}", wanted.repo, wanted.number)))
    }
}
