//! Why a review missed a reference comment, as far as the stored files tell.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;

use super::grid::{Grid, GridReference};
use crate::cores;
use crate::error::Result;
use crate::model::case::{Case, CaseId};
use crate::model::condition::Condition;
use crate::model::diff::Diff;
use crate::model::evaluation::ByName;
use crate::model::generated;
use crate::model::miss_reason::{MissCounts, MissReason};
use crate::model::spelling::path::Locator;
use crate::review::cases::Cases;
use crate::stage::Project;
use crate::workspace::layout;

/// Explains the misses of one project.
pub struct Misses<'a> {
    grid: &'a Grid,
    unshown: HashMap<CaseId, UnshownFiles>,
}

/// Pairs of a condition's name and a reference comment's file that it was not shown.
type UnshownFiles = BTreeSet<(String, String)>;

impl<'a> Misses<'a> {
    pub fn load(project: &Project, cases: &Cases, grid: &'a Grid) -> Result<Self> {
        let found = cores::each(cases.all.len(), |index| -> Result<_> {
            let case = &cases.all[index];
            let unshown = match cases.known_diff(index)? {
                Some(diff) => unshown_files(project, &grid.conditions, case, &diff)?,
                None => UnshownFiles::new(),
            };
            Ok((case.id.clone(), unshown))
        });
        Ok(Self {
            grid,
            unshown: found.into_iter().collect::<Result<_>>()?,
        })
    }

    /// `None` if the condition caught the comment, or was not judged on it.
    pub fn reason(&self, reference: GridReference, condition: &Condition) -> Option<MissReason> {
        if reference.is_caught(condition)? {
            return None;
        }
        let mut catchers = self.grid.conditions.iter().collect::<Vec<_>>();
        catchers.retain(|other| reference.is_caught(other) == Some(true));
        let reason = if reference.is_caught_at_all(condition)? {
            MissReason::BeyondBudget
        } else if self.is_not_shown(reference, condition) {
            MissReason::FileNotShown
        } else if reference.has_ai_comment_on_its_line(condition)? {
            MissReason::CommentOnLine
        } else if catchers.iter().any(|it| it.set_up() == condition.set_up()) {
            MissReason::CaughtByOtherTrial
        } else if !catchers.is_empty() {
            MissReason::CaughtByOtherCondition
        } else {
            MissReason::NoneOfThese
        };
        Some(reason)
    }

    /// A reviewer with tools can open any file. If it commented on the file, it has seen it.
    fn is_not_shown(&self, reference: GridReference, condition: &Condition) -> bool {
        let (Some(file), Some(judged)) = (
            &reference.comment.file_path,
            reference.case.judged(condition),
        ) else {
            return false;
        };
        let mut comments = judged.review.comments();
        let has_seen = comments.any(|(_, comment)| comment.file_path.as_ref() == Some(file));
        let pair = (condition.name().to_owned(), file.clone());
        !has_seen && self.unshown[&reference.case.case.id].contains(&pair)
    }

    /// By condition, under the first judge. One that was judged on no reference comment is left out.
    pub fn counts(&self) -> ByName<MissCounts> {
        let mut by_condition = ByName::new();
        for condition in &self.grid.conditions {
            let mut references = self.grid.references();
            if references.all(|reference| reference.verdict(condition).is_none()) {
                continue;
            }
            let reasons = MissReason::possible(self.grid.budget);
            let mut counts: MissCounts = reasons.map(|reason| (reason, 0)).collect();
            for reference in self.grid.references() {
                if let Some(reason) = self.reason(reference, condition) {
                    counts[&reason] += 1;
                }
            }
            by_condition.insert(condition.name().to_owned(), counts);
        }
        by_condition
    }
}

/// `diff` is whole, or as a reviewer was given it.
fn unshown_files(
    project: &Project,
    conditions: &[Condition],
    case: &Case,
    diff: &str,
) -> Result<UnshownFiles> {
    let touched = Diff::parse(diff).into_files();
    let shortened = generated::shorten(project.config().recipe, diff, &[]);
    let shown_diff = shortened.as_ref().map_or(diff, |it| &it.text);
    let references = case.references.iter();
    let written: Vec<&str> = references
        .filter_map(|it| it.file_path.as_deref())
        .collect();
    let locator = Locator::new(&touched, written.iter().copied(), &[]);

    let mut unshown = UnshownFiles::new();
    for file in written {
        let path = locator.path(file);
        let is_touched = touched.contains(&path);
        if is_touched && !generated::says_left_out(shown_diff, &path) {
            continue;
        }
        for condition in conditions {
            // A reviewer from elsewhere had the whole change before it.
            let was_shown = if condition.is_imported {
                is_touched
            } else {
                is_in_context(project, condition, case, &path)?
            };
            if !was_shown {
                unshown.insert((condition.name().to_owned(), file.to_owned()));
            }
        }
    }
    Ok(unshown)
}

fn is_in_context(
    project: &Project,
    condition: &Condition,
    case: &Case,
    path: &str,
) -> Result<bool> {
    #[derive(Default, Deserialize)]
    struct Given {
        #[serde(default)]
        files: Vec<GivenFile>,
    }
    #[derive(Deserialize)]
    struct GivenFile {
        path: String,
        lines: usize,
    }
    let stored = layout::case_file(layout::REVIEWS, condition, &case.id, layout::CONTEXT);
    let given: Given = project.files.json(&stored)?.unwrap_or_default();
    let mut files = given.files.iter();
    Ok(files.any(|file| file.path == path && file.lines > 0))
}
