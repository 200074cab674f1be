//! GitHub and GitLab: merged PRs with their review threads, each comment on the revision that it was written on.

mod anchor;
mod api;
mod changes;
mod collect;
mod fetched;
mod github;
mod gitlab;
mod listing;
mod pseudonyms;
mod settle;
mod shelf;
mod site;
mod subject;
mod token;

use std::path::Path;

pub use changes::{Changes, fetch_changes};
pub use collect::{Order, collect};
pub use fetched::{GHOST, comment, fields};
pub use shelf::brought_in;
pub use site::Site;

use self::api::Api;
use self::fetched::Fetched;
use self::github::GitHub;
use self::gitlab::GitLab;
use self::listing::Page;
use self::site::Platform;
use self::token::Token;
use crate::config::Collection;
use crate::error::{Error, Result};
use crate::model::collection::Surveyed;
use crate::model::pull_request::Thread;

/// Takes a line of progress.
pub type Tell<'a> = &'a dyn Fn(String);

/// How many of a repository's latest merged PRs a survey reads.
const SAMPLE: usize = 30;

pub enum Forge<'a> {
    GitHub(GitHub<'a>),
    GitLab(GitLab<'a>),
}

pub struct Starred {
    pub repo: String,
    stars: u64,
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

    pub async fn most_starred(&self, language: &str, limit: usize) -> Result<Vec<Starred>> {
        let mut found = match self {
            Self::GitHub(github) => github.most_starred(language, limit).await?,
            Self::GitLab(gitlab) => gitlab.most_starred(language, limit).await?,
        };
        found.truncate(limit);
        if found.is_empty() {
            return Err(Error::input(format!("no repository in `{language}` was found"))
                .hint("spell the language as the forge does"));
        }
        Ok(found)
    }

    pub async fn survey(&self, Starred { repo, stars }: &Starred) -> Result<Surveyed> {
        let (mut sample, mut after) = (Vec::new(), None);
        loop {
            let page = self.merged(repo, after.as_deref()).await?;
            sample.extend(page.prs);
            after = page.next;
            if after.is_none() || sample.len() >= SAMPLE {
                break;
            }
        }
        sample.truncate(SAMPLE);
        let (mut reviewed_prs, mut human_threads) = (0, 0);
        for listed in sample.iter().filter(|listed| listed.threads_at_most > 0) {
            let fetched = self.fetch(repo, listed.number).await?;
            let openings = fetched.inline_threads().filter_map(Thread::opening);
            let count = openings.filter(|it| !it.is_by_bot(&[]) && !it.is_by(&fetched.pr.author)).count();
            (reviewed_prs, human_threads) = (reviewed_prs + usize::from(count > 0), human_threads + count);
        }
        Ok(Surveyed { repo: repo.clone(), stars: *stars, sampled_prs: sample.len(), reviewed_prs, human_threads })
    }
}
