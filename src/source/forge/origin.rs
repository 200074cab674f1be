//! Where a project's PRs come from: a forge's API together with a clone, or Gerrit's refs in a clone alone.

use tempfile::TempDir;

use super::gerrit::Gerrit;
use super::listing::Page;
use super::subject::Subject;
use super::token::Token;
use super::{Forge, Order, Site, Tell, linked};
use crate::error::{Error, Result};
use crate::model::pull_request::PullRequest;

pub enum Origin<'a> {
    Api {
        forge: Box<Forge<'a>>,
        repo: &'a str,
        is_public: bool,
        /// A dry run has none.
        subject: Option<Subject>,
    },
    Gerrit {
        gerrit: Gerrit,
        /// A dry run must fetch too, since the list of changes is in git. It does so into this folder.
        _scratch: Option<TempDir>,
    },
}

impl<'a> Origin<'a> {
    pub async fn open(order: &Order<'a>, tell: Tell<'a>) -> Result<Self> {
        let config = order.config;
        let project = &config.projects[order.name];
        let clone = config.subject_repo(order.name).ok_or_else(|| {
            Error::input("the project has no `subject_repo`").hint(format!(
                "set it to your clone, or to a folder for a new one such as subject-repos/{}",
                order.name
            ))
        })?;
        if project.is_on_gerrit() {
            let scratch = order.is_dry_run.then(TempDir::new).transpose();
            let scratch = scratch.map_err(|error| {
                Error::input(format!("cannot make a temporary folder: {error}"))
            })?;
            let path = scratch.as_ref().map_or(&*clone, TempDir::path);
            let remote = project.clone_url.as_deref().ok_or_else(|| {
                Error::input("a project on Gerrit needs a `clone_url`")
                    .hint("set it to the address that you clone from, or to the path of a mirror")
            })?;
            let subject = Subject::open(path, remote, &config.folder, Token::none())?;
            tell("fetching the reviews".to_owned());
            return Ok(Self::Gerrit {
                gerrit: Gerrit::open(subject, &project.repo).await?,
                _scratch: scratch,
            });
        }
        let site = Site::new(&project.platform, project.url.as_deref())?;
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
        let open_subject =
            || Subject::open(&clone, &remote, &config.folder, forge.api().token.clone());
        let subject = (!order.is_dry_run).then(open_subject).transpose()?;
        Ok(Self::Api {
            forge: Box::new(forge),
            repo: &project.repo,
            is_public,
            subject,
        })
    }

    /// Git does not tell who else may read a repository, so one on Gerrit counts as private.
    pub fn is_public(&self) -> bool {
        matches!(
            self,
            Self::Api {
                is_public: true,
                ..
            }
        )
    }

    /// What must not be stored.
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
        let at_pr = |error: Error| error.at(format_args!("PR {number}"));
        let (forge, repo, subject) = match self {
            Self::Gerrit { gerrit, .. } => {
                return gerrit.fetch(number).await.map(Some).map_err(at_pr);
            }
            Self::Api {
                forge,
                repo,
                subject,
                ..
            } => (
                forge,
                repo,
                subject.as_ref().expect("a dry run takes no PR"),
            ),
        };
        let mut fetched = forge.fetch(repo, number).await?;
        if with_issues {
            fetched.pr.closing = Some(linked::closing(forge, &fetched.pr).await.map_err(at_pr)?);
        }
        let closes_issue = fetched
            .pr
            .closing
            .as_ref()
            .is_some_and(|closing| !closing.issues.is_empty());
        if fetched.inline_threads().count() < min_threads && !closes_issue {
            return Ok(None);
        }
        fetched.settle(subject).await.map(Some)
    }
}
