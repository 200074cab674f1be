//! The grid: what each judge found in each condition's review of each case of one project.
//!
//! A cell is reached by name: `grid.cases(judge)` gives the cases, and `case.cell(condition)` gives the cell.
//! The budget of comments is applied as a cell is loaded, so every figure that is read from a grid is within it.

mod judged_review;
mod load;
mod review_scores;

use std::collections::{BTreeMap, BTreeSet};

use crate::model::baseline::Primary;
use crate::model::case::{Case, ReferenceComment};
use crate::model::comment_budget::CommentBudget;
use crate::model::condition::Condition;
use crate::model::evaluation::paired::Catches;
use crate::model::judge::JudgeIdentity;
use crate::model::scorecard::ReviewScores;
use crate::model::verdict::Verdict;
#[cfg(test)]
use crate::model::{review::Review, verdict::Judgment};

pub use judged_review::JudgedReview;
pub use review_scores::evaluators;

#[derive(Debug)]
pub struct Grid {
    pub project: String,
    pub conditions: Vec<Condition>,
    pub budget: Option<CommentBudget>,
    /// This and the next are about all the project's conditions, of which the grid may have only some.
    pub has_control: bool,
    pub primary: Option<Primary>,
    /// The name of the judge whose verdicts count for recall.
    pub first_judge: String,
    /// By the name of the condition, who gave those verdicts. It is empty if only the verdicts were loaded.
    judged_by: BTreeMap<String, JudgeIdentity>,
    rows: Vec<Row>,
}

/// All that is known of one case.
#[derive(Debug)]
struct Row {
    case: Case,
    /// The files that the change touches, if its diff is at hand.
    touched_files: Option<BTreeSet<String>>,
    /// By the name of the judge.
    cells: BTreeMap<String, Cells>,
    /// By the name of the condition. It is empty unless some judge scores whole reviews.
    review_scores: BTreeMap<String, ReviewScores>,
}

/// One judge's cells of one case, by the name of the condition.
type Cells = BTreeMap<String, Cell>;

/// One condition's review of one case, as one judge found it.
#[derive(Debug)]
pub enum Cell {
    Judged(Box<JudgedReview>),
    /// A review or a judgment is missing that should be there. The case does not count as a miss.
    Failed,
    /// The condition was not meant to review the case, or its reviews were never shown to this judge.
    NotRun,
}

/// The best score of each text metric among a review's comments, against one reference comment.
#[derive(Clone, Copy, Debug)]
pub struct Similarities {
    pub rouge_l: f64,
    pub chrf: f64,
    pub dice: f64,
}

/// One case of a grid, as one judge found it.
#[derive(Clone, Copy)]
pub struct GridCase<'a> {
    pub grid: &'a Grid,
    pub case: &'a Case,
    row: &'a Row,
    cells: &'a Cells,
}

/// One reference comment of such a case.
#[derive(Clone, Copy)]
pub struct GridReference<'a> {
    pub case: GridCase<'a>,
    pub index: usize,
    pub comment: &'a ReferenceComment,
}

impl Grid {
    pub fn judged_by(&self, condition: &Condition) -> Option<&JudgeIdentity> {
        self.judged_by.get(condition.name())
    }

    pub fn has_judge(&self, judge: &str) -> bool {
        self.rows.iter().all(|row| row.cells.contains_key(judge))
    }

    /// The cases in their order, as this judge found them. The judge must have been loaded.
    pub fn cases(&self, judge: &str) -> impl Iterator<Item = GridCase<'_>> {
        self.rows.iter().map(move |row| GridCase {
            grid: self,
            case: &row.case,
            row,
            cells: &row.cells[judge],
        })
    }

    pub fn cases_under_first_judge(&self) -> impl Iterator<Item = GridCase<'_>> {
        self.cases(&self.first_judge)
    }

    /// The reference comments of all cases in their order, under the first judge.
    pub fn references(&self) -> impl Iterator<Item = GridReference<'_>> {
        self.cases_under_first_judge()
            .flat_map(GridCase::references)
    }
}

impl Row {
    fn new(case: &Case) -> Self {
        Self {
            case: case.clone(),
            touched_files: None,
            cells: BTreeMap::new(),
            review_scores: BTreeMap::new(),
        }
    }
}

impl Cell {
    pub fn judged(&self) -> Option<&JudgedReview> {
        match self {
            Self::Judged(judged) => Some(judged),
            Self::Failed | Self::NotRun => None,
        }
    }
}

impl<'a> GridCase<'a> {
    /// The same case as another judge found it.
    pub fn under_judge(self, judge: &str) -> Self {
        Self {
            cells: &self.row.cells[judge],
            ..self
        }
    }

    /// The condition must be one of the grid's.
    pub fn cell(self, condition: &Condition) -> &'a Cell {
        &self.cells[condition.name()]
    }

    pub fn judged(self, condition: &Condition) -> Option<&'a JudgedReview> {
        self.cell(condition).judged()
    }

    pub fn is_judged_under_every_condition(self) -> bool {
        self.cells.values().all(|cell| cell.judged().is_some())
    }

    /// The project must have a judge that scores whole reviews.
    pub fn review_scores(self, condition: &Condition) -> &'a ReviewScores {
        &self.row.review_scores[condition.name()]
    }

    pub fn reference(self, index: usize) -> GridReference<'a> {
        GridReference {
            case: self,
            index,
            comment: &self.case.references[index],
        }
    }

    pub fn references(self) -> impl Iterator<Item = GridReference<'a>> {
        (0..self.case.references.len()).map(move |index| self.reference(index))
    }
}

/// A method that takes a condition gives `None` if the case was not judged under it.
impl<'a> GridReference<'a> {
    pub fn verdict(self, condition: &Condition) -> Option<&'a Verdict> {
        Some(&self.case.judged(condition)?.judgment.verdicts[self.index])
    }

    pub fn is_caught(self, condition: &Condition) -> Option<bool> {
        Some(self.verdict(condition)?.is_match())
    }

    /// Whether any comment of the review caught it, within the budget or beyond.
    pub fn is_caught_at_all(self, condition: &Condition) -> Option<bool> {
        Some(self.case.judged(condition)?.catch_ranks[self.index].is_some())
    }

    /// Whether each of these conditions caught the comment. All of them must have been judged.
    pub fn outcomes(self, conditions: &[Condition]) -> Option<Vec<bool>> {
        conditions
            .iter()
            .map(|condition| self.is_caught(condition))
            .collect()
    }

    /// How many of these conditions caught the comment. All of them must have been judged.
    pub fn catches(self, conditions: &[Condition]) -> Option<Catches> {
        let mut caught = 0;
        for condition in conditions {
            if self.is_caught(condition)? {
                caught += 1;
            }
        }
        Some(Catches {
            caught,
            trials: conditions.len(),
        })
    }

    pub fn has_ai_comment_on_its_line(self, condition: &Condition) -> Option<bool> {
        let judged = self.case.judged(condition)?;
        if self.comment.line_number.is_none() {
            return Some(false);
        }
        Some(judged.counted_comments().any(|(_, comment)| {
            comment.line_number == self.comment.line_number
                && comment.file_path == self.comment.file_path
        }))
    }

    pub fn similarities(self, condition: &Condition) -> Option<Similarities> {
        let judged = self.case.judged(condition)?;
        judged.similarities.get(&self.index).copied()
    }

    /// Whether the change touches the comment's file. It is `None` if the diff is not at hand.
    pub fn is_reachable(self) -> Option<bool> {
        let Some(file) = &self.comment.file_path else {
            return Some(true);
        };
        Some(self.case.row.touched_files.as_ref()?.contains(file))
    }
}

#[cfg(test)]
type ReviewsByCondition = BTreeMap<String, (Review, Judgment)>;

#[cfg(test)]
impl Grid {
    /// A made-up grid with one judge. Each case comes with its judged reviews, by the name of the condition, and has
    /// failed under the other conditions. Every change touches `touched_file`.
    pub fn made_up(
        conditions: Vec<Condition>,
        cases: Vec<(Case, ReviewsByCondition)>,
        touched_file: &str,
        similarities: Similarities,
    ) -> Self {
        let judge = crate::model::judge::USUAL.to_owned();
        let mut rows = Vec::new();
        for (case, mut reviews) in cases {
            let mut cells = Cells::new();
            for condition in &conditions {
                let cell = match reviews.remove(condition.name()) {
                    Some((review, judgment)) => {
                        let ranked = review.ranked_as_written();
                        let mut judged = JudgedReview::new(review, judgment, &ranked, None);
                        judged.similarities.insert(0, similarities);
                        Cell::Judged(Box::new(judged))
                    }
                    None => Cell::Failed,
                };
                cells.insert(condition.name().to_owned(), cell);
            }
            let mut row = Row::new(&case);
            row.touched_files = Some(BTreeSet::from([touched_file.to_owned()]));
            row.cells.insert(judge.clone(), cells);
            rows.push(row);
        }
        Self {
            project: "p".to_owned(),
            conditions,
            budget: None,
            has_control: false,
            primary: None,
            first_judge: judge,
            judged_by: BTreeMap::new(),
            rows,
        }
    }
}
