//! Builds a SWE-CARE dataset from collected PRs, and collected PRs from SWE-CARE's raw files.

mod classify;
mod collected;
mod comments;
mod evidence;
mod instances;
mod nodes;
mod patches;
mod raw;
mod reward;
mod score;

pub use raw::RawPrs;
pub use reward::{FileSource, Files, reward_samples};

use self::classify::{Classification, Classified};
use self::evidence::Evidence;
use crate::error::Result;
use crate::git::Repository;
use crate::model::dataset::Funnel;
use crate::model::instance::Instance;
use crate::model::localization::FullName;
use crate::model::pull_request::PullRequest;

#[derive(Clone, Copy, Default)]
pub struct Choices {
    /// Score commits as if each changed nothing, which is what SWE-CARE does.
    pub is_as_published: bool,
    /// Make an instance of a PR even if its best commit has no comments.
    pub keeps_uncommented: bool,
}

/// In the order of the raw files: the highest PR number first.
pub struct Dataset<'a> {
    pub repo: FullName,
    classified: Vec<(&'a PullRequest, Classified)>,
    pub instances: Vec<Instance>,
    pub funnel: Funnel,
    pub warnings: Vec<String>,
}

impl<'a> Dataset<'a> {
    /// `prs` are those of `repo`, by rising number.
    pub fn build(
        repo: &str,
        prs: &'a [PullRequest],
        clone: Option<&Repository>,
        choices: Choices,
    ) -> Result<Self> {
        let mut funnel = Funnel {
            prs: prs.len(),
            ..Funnel::default()
        };
        let mut warnings = Vec::new();
        let mut all = Vec::new();
        let mut instances = Vec::new();
        for pr in prs.iter().rev() {
            let (Some(closing), Some(course)) = (&pr.closing, pr.course()) else {
                funnel.commits_not_collected += 1;
                continue;
            };
            let evidence = Evidence {
                pr,
                course,
                repository: clone,
            };
            let classified = match classify::classify(&evidence, choices.is_as_published)? {
                Ok(classified) => classified,
                Err(lack) => {
                    warnings.push(format!("PR {} is left out: {lack}", pr.number));
                    funnel.patches_missing += 1;
                    continue;
                }
            };
            for warning in &classified.warnings {
                warnings.push(format!("PR {}: {warning}", pr.number));
            }
            let best = &classified.classification.commits[0];
            if closing.issues.is_empty() {
                funnel.no_issue += 1;
            } else if best.patch.is_empty() {
                funnel.no_change += 1;
            } else if best.labeled_review_comments.is_empty() && !choices.keeps_uncommented {
                funnel.no_comments += 1;
            } else {
                instances.push(instances::instance(pr, closing, course, &classified)?);
            }
            all.push((pr, classified));
        }
        funnel.instances = instances.len();
        Ok(Self {
            repo: instances::full_name(repo)?,
            classified: all,
            instances,
            funnel,
            warnings,
        })
    }

    pub fn classifications(&self) -> Vec<&Classification> {
        self.classified
            .iter()
            .map(|(_, classified)| &classified.classification)
            .collect()
    }
}

/// How many files a patch changes.
pub fn file_count(patch: &str) -> usize {
    patches::Patch::parse(patch).files().len()
}
