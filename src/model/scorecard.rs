//! The mean score of each condition under the judges that score whole reviews: by rule, and by rubric.

use serde::Serialize;

use super::case::CaseId;
use super::estimate::Estimate;
use super::evaluation::ByName;
use super::judge::Method;
use super::rubric::Rubric;
use super::rule_score::RuleScore;

/// How a case's score follows from its evaluators.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Average {
    /// The mean of those that the project has.
    #[default]
    Mean,
    /// SWE-CARE's: half the rule, a quarter the rubric, and a quarter a reward model that counts 0.
    AsPublished,
}

impl Average {
    pub fn chosen(is_as_published: bool) -> Self {
        if is_as_published {
            Self::AsPublished
        } else {
            Self::Mean
        }
    }

    /// `None` is an evaluator that the project does not have.
    pub fn of(self, rule: Option<f64>, rubric: Option<f64>) -> f64 {
        let (sum, count) = (
            rule.unwrap_or(0.0),
            if rule.is_some() && rubric.is_some() {
                2.0
            } else {
                1.0
            },
        );
        match self {
            Self::Mean => (sum + rubric.unwrap_or(0.0)) / count,
            Self::AsPublished => (sum + rubric.unwrap_or(0.0) / 2.0) / 2.0,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Scorecard {
    pub average: Average,
    pub n_cases: usize,
    pub n_prs: usize,
    /// By judge.
    pub evaluators: ByName<Method>,
    /// The two whose scores are averaged: the first of each kind.
    pub rule_judge: Option<String>,
    pub rubric_judge: Option<String>,
    /// By falling score.
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub condition: String,
    /// Where two conditions have the same model and setting, each goes by its name.
    pub model: String,
    pub setting: String,
    /// Null without a score. Equal scores share a rank.
    pub rank: Option<usize>,
    /// The best and the worst rank that the intervals of its gaps to all others allow.
    pub rank_range: Option<(usize, usize)>,
    pub score: Estimate,
    pub as_published: Estimate,
    /// The score without the missing cases.
    pub of_reviewed: Estimate,
    /// By judge: its `score`, and then the parts of that.
    pub evaluators: ByName<ByName<Estimate>>,
    /// They have no review, and score 0.
    pub missing_cases: Vec<CaseId>,
    /// A judge has no answer on their review. In a figure that needs it, the other reviewed cases stand for them.
    pub failed_cases: Vec<CaseId>,
    /// By facet, such as `difficulty`, and then by its value.
    pub breakdowns: ByName<ByName<Group>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Group {
    pub score: Estimate,
    pub n_cases: usize,
    pub n_prs: usize,
}

/// What one judge made of one review.
#[derive(Clone, Debug)]
pub enum Mark {
    Rule(RuleScore),
    Rubric(Rubric),
}

/// One case under one condition.
#[derive(Clone, Debug)]
pub enum Marks {
    Missing,
    /// In the order of the evaluators. `None` is a judgment that failed.
    Given(Vec<Option<Mark>>),
}

pub const SCORE: &str = "score";
const OF_RULE: [&str; 4] = [SCORE, "f1", "location", "description"];

/// The names of the figures that a judge of this method gives.
pub fn parts(method: Method) -> Vec<&'static str> {
    if method.is_by_rule() {
        OF_RULE.into()
    } else {
        [SCORE].into_iter().chain(super::rubric::FIELDS).collect()
    }
}

impl Mark {
    /// One of [`parts`].
    pub fn figure(&self, part: &str) -> Option<f64> {
        match self {
            Self::Rule(it) => {
                let figures = [
                    it.score,
                    it.f1,
                    it.average_location_similarity,
                    it.average_description_similarity,
                ];
                OF_RULE
                    .iter()
                    .position(|name| *name == part)
                    .map(|at| figures[at])
            }
            Self::Rubric(it) if part == SCORE => Some(it.score),
            Self::Rubric(it) => it.field_scores.get(part).copied(),
        }
    }
}

impl Marks {
    pub fn figure(&self, evaluator: usize, part: &str) -> Option<f64> {
        match self {
            Self::Missing => Some(0.0),
            Self::Given(marks) => marks[evaluator].as_ref()?.figure(part),
        }
    }
}

impl Scorecard {
    /// The places among the evaluators of the rule judge and the rubric judge.
    pub fn averaged(&self) -> [Option<usize>; 2] {
        [&self.rule_judge, &self.rubric_judge]
            .map(|name| self.evaluators.get_index_of(name.as_ref()?))
    }

    /// `None` if one of its two judgments failed.
    pub fn score(&self, marks: &Marks, average: Average) -> Option<f64> {
        let [rule, rubric] = self
            .averaged()
            .map(|at| at.map(|at| marks.figure(at, SCORE)));
        (rule != Some(None) && rubric != Some(None))
            .then(|| average.of(rule.flatten(), rubric.flatten()))
    }

    /// Each model once, by its best score, with its rows by falling score.
    pub fn by_model(&self) -> ByName<Vec<&Row>> {
        let mut models = ByName::<Vec<&Row>>::new();
        self.rows
            .iter()
            .for_each(|row| models.entry(row.model.clone()).or_default().push(row));
        models
    }
}
