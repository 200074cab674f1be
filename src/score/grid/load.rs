//! Fills a grid from a project's stored reviews and verdicts.
//!
//! Each function takes the `failures` that the stages have listed, and adds one for each failed cell that none of
//! them accounts for.

use std::collections::{BTreeMap, BTreeSet};

use super::{Cell, Cells, Grid, JudgedReview, Row, Similarities};
use crate::cores;
use crate::envelope::Key;
use crate::error::Result;
use crate::judge::verdicts;
use crate::metrics;
use crate::model::case::Case;
use crate::model::comment_budget::CommentBudget;
use crate::model::condition::Condition;
use crate::model::diff::Diff;
use crate::model::judge::{self, JudgeIdentity};
use crate::model::judging::Judging;
use crate::model::metadata::Failure;
use crate::model::review::Review;
use crate::review::cases::Cases;
use crate::stage::Project;

impl Grid {
    /// Loads the first judge's verdicts, with the text similarities and the files that each change touches.
    pub fn load(
        project: &Project,
        cases: &Cases,
        conditions: &[Condition],
        failures: &mut Vec<Failure>,
    ) -> Result<Self> {
        check_rules(project, conditions)?;
        let mut grid = Self::without_cases(project, conditions);
        // The conditions that an adopted `metrics.json` names can have another judge than the project's first.
        let measures_similarity = conditions
            .iter()
            .all(|condition| condition.first_judge.name == grid.first_judge);

        let judgings: Vec<Judging> = conditions.iter().map(Judging::by_first_judge).collect();
        let loaded = cores::each(cases.all.len(), |index| -> Result<_> {
            let case = &cases.all[index];
            let mut unlisted = Vec::new();
            let mut cells = read_cells(project, &judgings, case, failures, &mut unlisted)?;
            let mut row = Row::new(case);
            row.touched_files = cases.known_diff(index)?.map(|diff| touched_files(&diff));
            if measures_similarity {
                measure_similarities(case, &mut cells);
            }
            row.cells.insert(grid.first_judge.clone(), cells);
            Ok((row, unlisted))
        });
        for outcome in loaded {
            let (row, unlisted) = outcome?;
            grid.rows.push(row);
            failures.extend(unlisted);
        }
        for condition in conditions {
            let judge = grid.identify_judge(project, condition);
            grid.judged_by.insert(condition.name().to_owned(), judge);
        }
        Ok(grid)
    }

    fn identify_judge(&self, project: &Project, condition: &Condition) -> JudgeIdentity {
        let judging = Judging::by_first_judge(condition);
        let method = judging.judge.method();
        let model = method.asks_for_verdicts().then(|| {
            self.recorded_model(project, condition)
                .unwrap_or_else(|| project.answerer(&judging.scope()))
        });
        JudgeIdentity {
            name: judging.judge.name.clone(),
            method,
            model,
        }
    }

    /// The model that gave a condition's verdicts, which today's config may no longer name. It is `None` if their
    /// answers are not at hand.
    fn recorded_model(&self, project: &Project, condition: &Condition) -> Option<String> {
        let key = self.cases_under_first_judge().find_map(|case| {
            let provenance = &case.judged(condition)?.judgment.provenance;
            Key::parse(provenance.envelope.as_ref()?)
        })?;
        let envelope = project.workspace.store.get(&key).ok()??;
        let request = envelope.request();
        if request.model.is_empty() {
            Some(request.agent.clone())
        } else {
            Some(request.model.clone())
        }
    }

    /// Loads the first judge's verdicts under every condition of the project, for a command that shows only some.
    /// The others need not have been run, so a cell that cannot be read counts as failed.
    pub fn load_every_condition(project: &Project, cases: &Cases) -> Self {
        let conditions = &project.config().conditions;
        let mut grid = Self::without_cases(project, conditions);
        let budget = grid.budget;
        grid.rows = cores::map(&cases.all, |case| {
            let mut cells = Cells::new();
            for condition in conditions {
                let judging = Judging::by_first_judge(condition);
                let cell = read_cell(project, judging, case, budget, &[], &mut Vec::new());
                cells.insert(condition.name().to_owned(), cell.unwrap_or(Cell::Failed));
            }
            let mut row = Row::new(case);
            row.cells.insert(grid.first_judge.clone(), cells);
            row
        });
        grid
    }

    /// Adds the cells of every other judge that gives verdicts.
    pub fn load_later_judges(
        &mut self,
        project: &Project,
        failures: &mut Vec<Failure>,
    ) -> Result<()> {
        for judge in project.config().judges.iter().skip(1) {
            if !judge.method().gives_verdicts() {
                continue;
            }
            let judgings: Vec<Judging> = self
                .conditions
                .iter()
                .map(|condition| Judging::new(condition, judge))
                .collect();
            let loaded = cores::try_map(&self.rows, |row| -> Result<_> {
                let mut unlisted = Vec::new();
                let cells = read_cells(project, &judgings, &row.case, failures, &mut unlisted)?;
                Ok((cells, unlisted))
            })?;
            for (row, (cells, unlisted)) in self.rows.iter_mut().zip(loaded) {
                row.cells.insert(judge.name.clone(), cells);
                failures.extend(unlisted);
            }
        }
        Ok(())
    }

    /// Loads the first judge's verdicts and nothing else, for a reader that computes no score. Every comment counts.
    pub fn load_verdicts(
        project: &Project,
        cases: &Cases,
        conditions: &[Condition],
        failures: &mut Vec<Failure>,
    ) -> Result<Self> {
        let mut grid = Self::without_cases(project, conditions);
        grid.budget = None;
        grid.rows = cases.all.iter().map(Row::new).collect();
        let mut unlisted = Vec::new();
        for condition in conditions {
            let judging = Judging::by_first_judge(condition);
            for row in &mut grid.rows {
                let cell = read_cell(project, judging, &row.case, None, failures, &mut unlisted)?;
                let cells = row.cells.entry(grid.first_judge.clone()).or_default();
                cells.insert(condition.name().to_owned(), cell);
            }
        }
        failures.extend(unlisted);
        Ok(grid)
    }

    fn without_cases(project: &Project, conditions: &[Condition]) -> Self {
        let config = project.config();
        let first_judge = match config.judges.first() {
            Some(judge) => judge.name.clone(),
            None => judge::USUAL.to_owned(),
        };
        Self {
            project: project.name.to_owned(),
            conditions: conditions.to_vec(),
            budget: config.comment_budget,
            has_control: config.conditions.iter().any(Condition::is_control),
            primary: config.primary_comparison(),
            first_judge,
            judged_by: BTreeMap::new(),
            rows: Vec::new(),
        }
    }
}

fn check_rules(project: &Project, conditions: &[Condition]) -> Result<()> {
    for condition in conditions {
        verdicts::check_rules(project, condition)?;
    }
    Ok(())
}

fn read_cells(
    project: &Project,
    judgings: &[Judging],
    case: &Case,
    listed: &[Failure],
    unlisted: &mut Vec<Failure>,
) -> Result<Cells> {
    let mut cells = Cells::new();
    for &judging in judgings {
        let budget = project.config().comment_budget;
        let cell = read_cell(project, judging, case, budget, listed, unlisted)?;
        cells.insert(judging.condition.name().to_owned(), cell);
    }
    Ok(cells)
}

fn read_cell(
    project: &Project,
    judging: Judging<'_>,
    case: &Case,
    budget: Option<CommentBudget>,
    listed: &[Failure],
    unlisted: &mut Vec<Failure>,
) -> Result<Cell> {
    if project.is_not_run(judging, case) || !project.is_judged(judging) {
        return Ok(Cell::NotRun);
    }
    let Some((review, judgment)) = verdicts::stored(project, judging, case, listed, unlisted)?
    else {
        return Ok(Cell::Failed);
    };
    let ranked = ranked(project, judging.condition, case, &review);
    let mut judged = JudgedReview::new(review, judgment, &ranked, budget);
    if judging.judge.method().pairs_one_to_one() {
        judged.doubt_every_rank();
    }
    Ok(Cell::Judged(Box::new(judged)))
}

/// An imported list of comments goes by severity. A tool's findings were put in that order when they were read.
fn ranked(project: &Project, condition: &Condition, case: &Case, review: &Review) -> Vec<usize> {
    let is_prose = project
        .imported_review(condition, case)
        .is_some_and(|imported| imported.text.is_some());
    if condition.is_imported && !is_prose {
        review.ranked_by_severity()
    } else {
        review.ranked_as_written()
    }
}

fn touched_files(diff: &str) -> BTreeSet<String> {
    let diff = Diff::parse(diff);
    diff.files().into_iter().map(String::from).collect()
}

/// Scores all the reviews of a case in one call, so that each reference comment is prepared only once.
fn measure_similarities(case: &Case, cells: &mut Cells) {
    let mut indices = Vec::new();
    let mut references = Vec::new();
    for (index, reference) in case.references.iter().enumerate() {
        // A task instance's references are whole threads with their speakers' tags, and have a measure of their own.
        if reference.position.is_none() {
            indices.push(index);
            references.push(reference.body.as_str());
        }
    }
    let mut reviews: Vec<&mut JudgedReview> = Vec::new();
    for cell in cells.values_mut() {
        if let Cell::Judged(judged) = cell {
            reviews.push(judged);
        }
    }
    let texts: Vec<Vec<&str>> = reviews.iter().map(|judged| comment_texts(judged)).collect();

    let best_scores = metrics::best_scores(&references, &texts);
    for (index, by_review) in indices.into_iter().zip(best_scores) {
        for (judged, [rouge_l, chrf, dice]) in reviews.iter_mut().zip(by_review) {
            let similarities = Similarities {
                rouge_l,
                chrf,
                dice,
            };
            judged.similarities.insert(index, similarities);
        }
    }
}

fn comment_texts(judged: &JudgedReview) -> Vec<&str> {
    judged
        .counted_comments()
        .map(|(_, comment)| comment.comment.as_str())
        .collect()
}
