//! Where a project's PRs come from: a forge's API together with a clone, or Gerrit's refs in a clone alone.

use std::path::Path;

use super::gerrit::Gerrit;
use super::local_clone::LocalClone;
use super::page::Page;
use super::site::ForgeKind;
use super::token::Token;
use super::{CollectOptions, Forge, Site, Tell, linked};
use crate::config::Platform;
use crate::error::{Error, Result};
use crate::model::pull_request::PullRequest;
use crate::workspace::temporary::TemporaryFolder;

pub enum Origin<'a> {
    Api {
        forge: Box<Forge<'a>>,
        repo: &'a str,
        is_public: bool,
        /// A dry run has none.
        local_clone: Option<LocalClone>,
    },
    Gerrit {
        gerrit: Gerrit,
        /// A dry run must fetch too, since the list of changes is in git. It does so into this folder.
        _scratch: Option<TemporaryFolder>,
    },
}

impl<'a> Origin<'a> {
    pub async fn open(options: &CollectOptions<'a>, tell: Tell<'a>) -> Result<Self> {
        let clone = options.config.subject_repo(options.name).ok_or_else(|| {
            Error::input("the project has no `subject_repo`").hint(format!(
                "set it to your clone, or to a folder for a new one such as subject-repos/{}",
                options.name
            ))
        })?;
        match options.project().platform() {
            Platform::GitHub => Self::open_api(ForgeKind::GitHub, options, &clone, tell).await,
            Platform::GitLab => Self::open_api(ForgeKind::GitLab, options, &clone, tell).await,
            Platform::Gerrit => Self::open_gerrit(options, &clone, tell).await,
            Platform::Imported => Err(Error::input(
                "its cases are imported, so it has no PRs to collect",
            )),
        }
    }

    async fn open_gerrit(
        options: &CollectOptions<'a>,
        clone: &Path,
        tell: Tell<'a>,
    ) -> Result<Self> {
        let project = options.project();
        let scratch = if options.is_dry_run {
            let cannot_make =
                |error| Error::input(format!("cannot make a temporary folder: {error}"));
            Some(TemporaryFolder::new().map_err(cannot_make)?)
        } else {
            None
        };
        let path = scratch.as_ref().map_or(clone, TemporaryFolder::path);
        let remote = project.clone_url.as_deref().ok_or_else(|| {
            Error::input("a project on Gerrit needs a `clone_url`")
                .hint("set it to the address that you clone from, or to the path of a mirror")
        })?;
        let local_clone = LocalClone::open(path, remote, &options.config.folder, Token::none())?;
        tell("fetching the reviews".to_owned());
        Ok(Self::Gerrit {
            gerrit: Gerrit::open(local_clone, &project.repo).await?,
            _scratch: scratch,
        })
    }

    async fn open_api(
        kind: ForgeKind,
        options: &CollectOptions<'a>,
        clone: &Path,
        tell: Tell<'a>,
    ) -> Result<Self> {
        let config = options.config;
        let project = options.project();
        let site = Site::on_platform(kind, project.url.as_deref())?;
        site.check_repo(&project.repo)?;
        let remote = project
            .clone_url
            .clone()
            .unwrap_or_else(|| site.clone_url(&project.repo));
        let forge = Forge::connect(
            site,
            project.token_env.as_deref(),
            &config.folder,
            &config.collection,
            tell,
        )
        .await?;
        let is_public = forge.is_public(&project.repo).await?;
        let local_clone = if options.is_dry_run {
            None
        } else {
            let token = forge.api().token.clone();
            Some(LocalClone::open(clone, &remote, &config.folder, token)?)
        };
        Ok(Self::Api {
            forge: Box::new(forge),
            repo: &project.repo,
            is_public,
            local_clone,
        })
    }

    /// Git does not tell who else may read a repository, so one on Gerrit counts as private.
    pub fn is_public(&self) -> bool {
        match self {
            Self::Api { is_public, .. } => *is_public,
            Self::Gerrit { .. } => false,
        }
    }

    pub fn withheld_issues(&self) -> usize {
        match self {
            Self::Api { forge, .. } => forge.withheld(),
            Self::Gerrit { .. } => 0,
        }
    }

    pub fn gerrit(&self) -> Option<&Gerrit> {
        match self {
            Self::Api { .. } => None,
            Self::Gerrit { gerrit, .. } => Some(gerrit),
        }
    }

    /// The token in use, which must be kept out of the stored files.
    pub fn token(&self) -> Token {
        match self {
            Self::Api { forge, .. } => forge.api().token.clone(),
            Self::Gerrit { .. } => Token::none(),
        }
    }

    /// A page of the merged PRs, the last updated first.
    pub async fn merged(&self, after: Option<&str>) -> Result<Page> {
        match self {
            Self::Api { forge, repo, .. } => forge.merged(repo, after).await,
            Self::Gerrit { gerrit, .. } => Ok(gerrit.merged()),
        }
    }

    /// One PR as it is stored. `None` if it has fewer than `min_threads` and closes no issue.
    /// That never happens on Gerrit, whose listing counts threads exactly.
    pub async fn fetch(
        &self,
        number: u64,
        min_threads: usize,
        with_issues: bool,
    ) -> Result<Option<PullRequest>> {
        match self {
            Self::Gerrit { gerrit, .. } => {
                let pr = gerrit.fetch(number).await.map_err(at_pr(number))?;
                Ok(Some(pr))
            }
            Self::Api {
                forge,
                repo,
                local_clone,
                ..
            } => {
                let local_clone = local_clone.as_ref().expect("a dry run takes no PR");
                let mut fetched = forge.fetch(repo, number).await?;
                if with_issues {
                    let closing = linked::closing(forge, &fetched.pr).await;
                    fetched.pr.closing = Some(closing.map_err(at_pr(number))?);
                }
                let closing = fetched.pr.closing.as_ref();
                let closes_issue = closing.is_some_and(|closing| !closing.issues.is_empty());
                if fetched.inline_threads().count() < min_threads && !closes_issue {
                    return Ok(None);
                }
                fetched.complete_from_git(local_clone).await.map(Some)
            }
        }
    }
}

fn at_pr(number: u64) -> impl Fn(Error) -> Error {
    move |error| error.at(format_args!("PR {number}"))
}
