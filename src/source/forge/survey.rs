//! Finds the most starred repositories of a language, and samples how much each is reviewed.

use super::Forge;
use crate::error::{Error, Result};
use crate::model::collection::Surveyed;
use crate::model::pull_request::Thread;

/// How many of a repository's latest merged PRs a survey reads.
const SAMPLE: usize = 30;

pub struct Starred {
    pub repo: String,
    pub(super) stars: u64,
}

impl Forge<'_> {
    pub async fn most_starred(&self, language: &str, limit: usize) -> Result<Vec<Starred>> {
        let mut found = match self {
            Self::GitHub(github) => github.most_starred(language, limit).await?,
            Self::GitLab(gitlab) => gitlab.most_starred(language, limit).await?,
        };
        found.truncate(limit);
        if found.is_empty() && self.withheld() == 0 {
            return Err(
                Error::input(format!("no repository in `{language}` was found"))
                    .hint("spell the language as the forge does"),
            );
        }
        Ok(found)
    }

    pub async fn survey(&self, Starred { repo, stars }: &Starred) -> Result<Surveyed> {
        let mut sample = Vec::new();
        let mut after = None;
        loop {
            let page = self.merged(repo, after.as_deref()).await?;
            sample.extend(page.prs);
            after = page.next;
            if after.is_none() || sample.len() >= SAMPLE {
                break;
            }
        }
        sample.truncate(SAMPLE);
        let mut reviewed_prs = 0;
        let mut human_threads = 0;
        for listed in sample.iter().filter(|listed| listed.threads_at_most > 0) {
            let fetched = self.fetch(repo, listed.number).await?;
            let openings = fetched.inline_threads().filter_map(Thread::opening);
            let count = openings
                .filter(|comment| !comment.is_by_bot(&[]) && !comment.is_by(&fetched.pr.author))
                .count();
            human_threads += count;
            if count > 0 {
                reviewed_prs += 1;
            }
        }
        Ok(Surveyed {
            repo: repo.clone(),
            stars: *stars,
            sampled_prs: sample.len(),
            reviewed_prs,
            human_threads,
        })
    }
}
