//! The mean score of each condition under the judges that score whole reviews: by rule, and by rubric.

use serde::Serialize;

use super::case::CaseId;
use super::estimate::Estimate;
use super::evaluation::by_name::ByName;
use super::gap::Gap;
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

    /// A score is `None` if the project has no judge of that kind.
    fn combine(self, rule: Option<f64>, rubric: Option<f64>) -> f64 {
        let has_both = rule.is_some() && rubric.is_some();
        let rule = rule.unwrap_or(0.0);
        let rubric = rubric.unwrap_or(0.0);
        match self {
            Self::Mean if has_both => (rule + rubric) / 2.0,
            Self::Mean => rule + rubric,
            Self::AsPublished => (rule + rubric / 2.0) / 2.0,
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
    /// Between each ranked row and the next. Recipe 1 does not store them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub condition: String,
    /// Where two conditions have the same model and setting, each goes by its name.
    pub model: String,
    pub setting: String,
    /// Null without a score. Equal scores share a rank.
    pub rank: Option<usize>,
    /// The best and the worst rank that its gaps to all others allow.
    pub rank_range: Option<(usize, usize)>,
    pub score: Estimate,
    pub as_published: Estimate,
    /// The score without the missing cases.
    pub of_reviewed: Estimate,
    /// By judge: its `score`, and then the parts of that.
    pub evaluators: ByName<ByName<Estimate>>,
    /// The cases that have no review, and so score 0.
    pub missing_cases: Vec<CaseId>,
    /// The cases whose review a judge failed on. They count with the mean of the reviews that were judged.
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
pub enum JudgeScore {
    Rule(RuleScore),
    Rubric(Rubric),
}

/// What the evaluators made of one condition's review of one case.
#[derive(Clone, Debug)]
pub enum ReviewScores {
    /// There is no review, so every figure is 0.
    Missing,
    /// One score for each of the scorecard's evaluators, in their order. `None` is a judgment that failed.
    Given(Vec<Option<JudgeScore>>),
}

pub const SCORE: &str = "score";
const F1: &str = "f1";
const LOCATION: &str = "location";
const DESCRIPTION: &str = "description";

/// The names of the figures that a judge of this method gives.
pub fn parts(method: Method) -> Vec<&'static str> {
    if method.gives_rule_score() {
        vec![SCORE, F1, LOCATION, DESCRIPTION]
    } else {
        [SCORE].into_iter().chain(super::rubric::FIELDS).collect()
    }
}

impl JudgeScore {
    /// `part` is one of the names that [`parts`] gives.
    pub fn figure(&self, part: &str) -> Option<f64> {
        match (self, part) {
            (Self::Rule(rule), SCORE) => Some(rule.score),
            (Self::Rule(rule), F1) => Some(rule.f1),
            (Self::Rule(rule), LOCATION) => Some(rule.average_location_similarity),
            (Self::Rule(rule), DESCRIPTION) => Some(rule.average_description_similarity),
            (Self::Rule(_), _) => None,
            (Self::Rubric(rubric), SCORE) => Some(rubric.score),
            (Self::Rubric(rubric), field) => rubric.field_scores.get(field).copied(),
        }
    }
}

impl ReviewScores {
    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Missing)
    }

    pub fn has_failed_judge(&self) -> bool {
        matches!(self, Self::Given(scores) if scores.iter().any(Option::is_none))
    }

    /// `evaluator` is an index into the scorecard's evaluators.
    pub fn figure(&self, evaluator: usize, part: &str) -> Option<f64> {
        match self {
            Self::Missing => Some(0.0),
            Self::Given(scores) => scores[evaluator].as_ref()?.figure(part),
        }
    }
}

impl Scorecard {
    /// The indices of the rule judge and of the rubric judge among the evaluators.
    pub fn averaged(&self) -> [Option<usize>; 2] {
        [&self.rule_judge, &self.rubric_judge]
            .map(|name| self.evaluators.get_index_of(name.as_ref()?))
    }

    /// The score of one review. It is `None` if one of the averaged judges failed on it.
    pub fn score(&self, scores: &ReviewScores, average: Average) -> Option<f64> {
        let [rule_judge, rubric_judge] = self.averaged();
        let rule = match rule_judge {
            Some(evaluator) => Some(scores.figure(evaluator, SCORE)?),
            None => None,
        };
        let rubric = match rubric_judge {
            Some(evaluator) => Some(scores.figure(evaluator, SCORE)?),
            None => None,
        };
        Some(average.combine(rule, rubric))
    }

    /// The rows of each model by falling score. The models are in the order of their best scores.
    pub fn by_model(&self) -> ByName<Vec<&Row>> {
        let mut models = ByName::<Vec<&Row>>::new();
        for row in &self.rows {
            models.entry(row.model.clone()).or_default().push(row);
        }
        models
    }
}
