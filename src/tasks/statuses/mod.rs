//! What became of each test in one run, from pytest's output or from JUnit XML.

pub mod junit;
mod pytest;

use std::collections::BTreeMap;

/// The order matters: a test that is reported twice, as after an error in its teardown, gets the
/// status that comes later here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed,
    /// The test was skipped, or was expected to fail.
    Skipped,
    /// The test failed, and then passed when its runner tried it again.
    PassedOnRerun,
    Failed,
}

/// The status of each test, by its id.
#[derive(Debug, Default)]
pub struct Statuses(pub BTreeMap<String, Status>);

impl Statuses {
    fn add(&mut self, id: &str, status: Status) {
        let known = self.0.entry(id.to_owned()).or_insert(status);
        *known = status.max(*known);
    }

    #[cfg(test)]
    fn listed(&self) -> Vec<(&str, Status)> {
        self.0
            .iter()
            .map(|(id, status)| (id.as_str(), *status))
            .collect()
    }
}
