//! Compares the checked block of the expected output with a derivation, or writes it.
//!
//! `view::checked` writes the lines. A benchmark has no `recall` or `_vs_` lines, and enters only the digest of the
//! pooled ones. The conclusion of two neighbours in a ranking is followed by its measure: `f_score by JUDGE`, `recall
//! by JUDGE` or `score`. With a budget of 5, the `lost`, `judge` and `conclusion` lines end in `within_5`, except
//! those of a scorecard. Recipe 1 has `caught_within` only with a budget.

use std::path::PathBuf;

use super::digest::{cases_hash, digest};
use super::{Derivation, repair};
use crate::error::{Result, shown};
use crate::model::results::Results;
use crate::view::checked;
use crate::workspace::changes::unified_diff;
use crate::workspace::layout::EXPECTED_OUTPUT;
use crate::workspace::{conflict, text};

/// What the block says in place of a digest if no answer was used.
const NO_DIGEST: &str = "none";

/// The checked block, as a derivation gives it.
pub struct Block<'a> {
    pub derivation: &'a Derivation<'a>,
    pub results: &'a Results,
    /// Whether every project was derived. If not, the lines of the others are left as they are.
    pub is_whole: bool,
}

pub enum Outcome {
    Holds,
    Rewritten,
    /// With the unified diff, or a line.
    Differs(String),
    Absent,
}

impl Block<'_> {
    pub fn compare_or_update(&self, updates: bool) -> Result<Outcome> {
        let path = self.path();
        let page = text::read(&path)?.map(|page| text::normalized(&page));
        let one_side = page.as_deref().and_then(repair::page_without_conflict);
        let has_conflict = one_side.is_some();
        if has_conflict && !updates {
            let line = format!("{}: {}\n", shown(&path), conflict::PROBLEM);
            return Ok(Outcome::Differs(line));
        }
        let page = one_side.or(page);
        let stored = page.as_deref().and_then(checked::stored);
        let lines = self.with_other_projects(stored.as_deref().unwrap_or_default())?;
        if stored.as_ref() == Some(&lines) && !has_conflict {
            return Ok(Outcome::Holds);
        }
        if updates {
            text::write(&path, &checked::page_with(page.as_deref(), &lines))?;
            return Ok(Outcome::Rewritten);
        }
        let Some(stored) = stored else {
            return Ok(Outcome::Absent);
        };
        let difference = unified_diff(
            &shown(&path),
            &(stored.join("\n") + "\n"),
            &(lines.join("\n") + "\n"),
        );
        Ok(difference.map_or(Outcome::Holds, Outcome::Differs))
    }

    pub fn path(&self) -> PathBuf {
        let config = &self.derivation.workspace.config;
        config.folder.join(EXPECTED_OUTPUT)
    }

    fn with_other_projects(&self, stored: &[String]) -> Result<Vec<String>> {
        let mut lines = self.lines()?;
        if self.is_whole {
            return Ok(lines);
        }
        for line in stored {
            if !self.results.projects.contains_key(checked::owner(line)) {
                lines.push(line.clone());
            }
        }
        let projects = &self.derivation.workspace.config.projects;
        lines.sort_by_key(|line| {
            projects
                .get_index_of(checked::owner(line))
                .unwrap_or(usize::MAX)
        });
        Ok(lines)
    }

    fn lines(&self) -> Result<Vec<String>> {
        let derivation = self.derivation;
        let mut lines = Vec::new();
        for (project, evaluation) in derivation.projects.iter().zip(&derivation.evaluations) {
            let name = project.name;
            let cases = cases_hash(project, evaluation)?;
            let digest = digest(&project.log().used, cases.iter().cloned().collect());
            lines.extend(checked::project_lines(
                name,
                &self.results.projects[name],
                digest.as_deref().unwrap_or(NO_DIGEST),
            ));
            lines.extend(cases.map(|hash| format!("{name} cases_sha256 {hash}")));
        }
        if self.is_whole && self.results.projects.len() > 1 {
            let digest = derivation.digest()?;
            lines.extend(checked::pool_lines(
                self.results,
                digest.as_deref().unwrap_or(NO_DIGEST),
            ));
        }
        Ok(lines)
    }
}
