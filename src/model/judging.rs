//! A condition together with one judge of its reviews.

use super::condition::Condition;
use super::judge::Judge;
use super::slot::Scope;

/// One judge's work on one condition's reviews. Verdicts and ratings are asked for and stored by this pair.
#[derive(Clone, Copy, Debug)]
pub struct Judging<'a> {
    pub condition: &'a Condition,
    pub judge: &'a Judge,
}

impl<'a> Judging<'a> {
    pub fn new(condition: &'a Condition, judge: &'a Judge) -> Self {
        Self { condition, judge }
    }

    pub fn by_first_judge(condition: &'a Condition) -> Self {
        Self::new(condition, &condition.first_judge)
    }

    pub fn scope(self) -> Scope {
        Scope::judging(self.condition.name(), &self.judge.name)
    }
}
